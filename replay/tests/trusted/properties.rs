//! Properties of the kernel on random programs.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::cell::Cell;
use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};
use treecert_kernel::{Atom, Claim, Evidence, Fact, Forest, Member, Node, Proof, Reject, Set, Step, Tree, Type, check};
use treecert_testkit::classify::{Class, assess, deep, judge};
use treecert_testkit::forge::ALLOWANCE;
use treecert_testkit::script::Script;
use treecert_testkit::{cases, reference, walk::walk};

fn holds<S: Strategy>(count: u32, strategy: S, property: impl Fn(S::Value)) {
    let config = Config { cases: count, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    TestRunner::new(config)
        .run(&strategy, |value| {
            property(value);
            Ok(())
        })
        .unwrap();
}

/// The text of a tree with these at its tips.
fn tree(tips: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::sample::select(tips).prop_map(String::from).prop_recursive(5, 24, 2, |part| {
        prop_oneof![
            1 => part.clone().prop_map(|a| format!("(t {a})")),
            2 => (part.clone(), part).prop_map(|(a, b)| format!("(t {a} {b})")),
        ]
    })
}

/// The text of an expression over `n`, with calls and case analyses.
fn body() -> impl Strategy<Value = String> {
    let tips = prop::sample::select(&["n", "n", "n", "0", "1", "false"][..]);
    tips.prop_map(String::from).prop_recursive(3, 8, 2, |part| {
        let function = prop::sample::select(&["succ", "pred", "not", "is_leaf", "rebuild", "id", "t", "double"][..]);
        prop_oneof![
            (function, part.clone()).prop_map(|(f, x)| format!("({f} {x})")),
            (part.clone(), part.clone(), part).prop_map(|(a, b, x)| format!("(t (t {a} t) (\\_ n. {b}) {x})")),
        ]
    })
}

#[test]
fn a_symbolic_answer_instantiated_is_the_real_answer() {
    deep(|| {
        let (open, closed) =
            (&["t", "t", "$0", "$1", "id", "const", "fst", "not", "wrap"][..], &["t", "id", "succ"][..]);
        let (answered, count) = (Cell::new(0), cases(2_000, 200_000));
        holds(count, (tree(open), tree(open), [tree(closed), tree(closed)]), |(f, x, values)| {
            let mut script = Script::new("", 0);
            let ([f, x], values) =
                ([f, x].map(|text| script.expression(&text)), values.map(|text| script.expression(&text)));
            let forest = script.forest();
            if let Some(answer) = symbolic_run(forest, f, x) {
                let call = forest.call(f, x);
                let [call, answer] = [call, answer].map(|tree| forest.substitute(tree, &values).unwrap());
                assert_eq!(reference::evaluate(forest, call, &mut ALLOWANCE.clone()), Some(answer));
                answered.set(answered.get() + u32::from(!forest.is_closed(f) || !forest.is_closed(x)));
            }
        });
        assert!(answered.get() > count / 8, "only {} runs on symbols gave an answer", answered.get());
    });
}

fn symbolic_run(forest: &mut Forest, f: Tree, x: Tree) -> Option<Tree> {
    let claim = Claim { variables: 2, premises: vec![], conclusions: vec![] };
    let members = vec![Member { claim, measure: vec![], steps: vec![Step::Run(f, x)] }];
    forest.allowance = ALLOWANCE;
    let rejected = check(forest, &Evidence::Proof(members.clone()), &[], None).err()?;
    (rejected.reject == Reject::Unfinished && matches!(forest.node(f), Node::Fork(..))).then_some(())?;
    let mut proof = Proof::new(forest, &members, 0, &[], None).unwrap();
    proof.step(&members[0].steps[0]).unwrap();
    proof.state().facts().find(|&(fact, _)| fact == Fact::Call(f, x)).map(|(_, answer)| answer)
}

#[test]
fn no_proved_claim_fails_on_a_small_member() {
    deep(|| {
        let types = || prop::sample::select(&["Nat", "Bool", "Tree", "Unit", "Even", "Parity", "Nats"][..]);
        let (proved, count) = (Cell::new(0), cases(600, 60_000));
        holds(count, (body(), prop::option::of(body()), types(), types(), any::<u64>()), |(f, g, from, to, seed)| {
            let g = g.unwrap_or(f.clone());
            let Ok(mut script) =
                Script::read(&format!("let f = \\n. {f}\nlet g = \\n. {g}\ntype Fn = arrow {from} {to}"), 0)
            else {
                return;
            };
            let atom = Atom::new(script.types["Fn"], script.expression("f"), script.expression("g"));
            let (claim, forest) = (Claim { variables: 0, premises: vec![], conclusions: vec![atom] }, script.forest());
            forest.allowance = ALLOWANCE;
            let evidence = walk(forest, &claim, &[], &mut fastrand::Rng::with_seed(seed));
            if check(forest, &evidence, &[], None).is_ok() {
                assert_eq!(assess(&mut judge(forest.clone()), &evidence), Class::Sound);
                proved.set(proved.get() + 1);
            }
        });
        assert!(proved.get() > count / 30, "only {} claims were proved", proved.get());
    });
}

#[test]
fn a_forest_knows_what_its_trees_hold() {
    holds(300, tree(&["t", "t", "t", "$0", "$62", "$63", "(id t)"]), |text| {
        let mut script = Script::new("", 0);
        let (tree, forest) = (script.expression(&text), script.forest());
        assert_eq!(forest.has_call(tree), text.contains("id"));
        assert_eq!(forest.is_closed(tree), !text.contains(['$', 'i']));
        assert_eq!(forest.size(tree) as usize, text.matches(['t', '$']).count() + 6 * text.matches("id").count());
        assert!(forest.node(tree).children().all(|child| child < tree && child.index() < tree.index()));
    });
    assert!(Forest::default().is_discrete(Type::TREE));
}

/// A weak hasher would change no verdict, but a pack could then make every lookup slow.
#[test]
fn keys_that_differ_little_hash_far_apart() {
    fn assert_spread<K: Hash>(key: impl Fn(u32) -> K) {
        let hashes: Vec<u64> = (0..4096).map(|number| Set::<K>::default().hasher().hash_one(key(number))).collect();
        for shift in [0, 52] {
            let buckets: HashSet<u64> = hashes.iter().map(|hash| hash >> shift & 0xfff).collect();
            assert!(buckets.len() > 512, "{} buckets of 4096", buckets.len());
        }
        assert_eq!(hashes.iter().collect::<HashSet<_>>().len(), hashes.len());
    }
    assert_spread(|number| (number, 0u32));
    assert_spread(|number| (number << 20, 0u32));
    assert_spread(|number| (number as usize, 0u32));
    assert_spread(|number| u128::from(number) << 24);
}
