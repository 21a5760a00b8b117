//! Laws of types, enumerations, encodings and packs, on ten thousand cases each.

use crate::forgeries::moved;
use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::path::Path;
use treecert::eval::Evaluator;
use treecert::lang::{FileId, Workspace};
use treecert::packs::merge;
use treecert_invariants::{Judge, Truth};
use treecert_kernel::{Atom, Claim, Evidence, Forest, Former, Node, Refutation, Reject, Set, Tree, Type, check};
use treecert_problem::Transfer;
use treecert_replay::{Encoder, Id, Pack, Replayer};
use treecert_testkit::classify::{deep, judge};
use treecert_testkit::mutate::{Pool, pick};
use treecert_testkit::script::{Script, corpus};

const CASES: usize = 10_000;
const TYPES: usize = 200;

const SOURCE: &str = "
open use \"std/stream\"
rec even := {n} => if (is_zero n) { true } else { not (even (nat_pred n)) }
bit := {n} => if (even n) { 0 } else { 1 }
rec bits := {xs} => if (is_nil xs) { nil } else { cons (bit (head xs)) (bits (tail xs)) }
nothing := {_} => t
data Rose := bloom (label : Bool) (kids : Bed)
data Bed := bare | planted (first : Rose) (rest : Bed)
";

fn workspace() -> (Workspace, FileId) {
    let mut workspace = Workspace::default();
    let file = workspace.load_text(Path::new("laws.disp"), SOURCE).unwrap();
    (workspace, file)
}

/// The text of a type, at any former.
fn any_type(random: &mut Rng, depth: u32) -> String {
    let tips = ["Tree", "Nat", "Bool", "Unit", "Empty", "Rose", "(refine Nat even)", "(subquotient Nat bit)"];
    let forms = ["(List @)", "(Pair @ @)", "(Option @)", "(@ -> @)", "(Items @)", "(refine @ is_fork)"];
    let quotients = ["(subquotient @ id)", "(subquotient @ nothing)", "(subquotient @ snd)"];
    if depth == 0 || random.u8(..4) == 0 {
        return pick(random, &tips).into();
    }
    let form = pick(random, &[&forms[..], &quotients].concat());
    form.replacen('@', &any_type(random, depth - 1), 1).replacen('@', &any_type(random, depth - 1), 1)
}

/// Tries a law on three trees, mostly members, at each of some random types. It must bite now and then.
fn at_random_types(law: fn(&mut Judge, Type, [Tree; 3]) -> bool) {
    deep(|| {
        let ((mut workspace, file), mut random, mut bites) = (workspace(), Rng::with_seed(1), 0);
        let texts: Vec<String> = (0..TYPES).map(|_| any_type(&mut random, 2)).collect();
        let types: Vec<Type> = texts.iter().map(|text| workspace.compile_type(file, text).unwrap()).collect();
        let mut judge = judge(workspace.forest().clone());
        for (ty, text) in types.into_iter().zip(texts) {
            let (pairs, strangers) = (judge.sample(ty).0, judge.trees(4));
            let trees: Vec<Tree> = pairs.iter().flat_map(|&(x, y)| [x, y]).chain(strangers).collect();
            for _ in 0..CASES / TYPES {
                let (x, y) = if pairs.is_empty() || random.bool() {
                    (pick(&mut random, &trees), pick(&mut random, &trees))
                } else {
                    pick(&mut random, &pairs)
                };
                let next =
                    pairs.iter().filter(|pair| pair.0 == y).map(|pair| pair.1).chain([pick(&mut random, &trees)]);
                let z = random.choice(Vec::from_iter(next)).unwrap();
                let held = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| law(&mut judge, ty, [x, y, z])));
                bites += usize::from(held.unwrap_or_else(|_| panic!("at the type {text}")));
            }
        }
        assert!(bites > CASES / 10, "the law's premises held only {bites} times");
    });
}

/// Whether the kernel takes two closed trees to be the same, when a refutation has that as its premise.
fn kernel_holds(forest: &mut Forest, ty: Type, left: Tree, right: Tree) -> bool {
    let claim = Claim { variables: 0, premises: vec![Atom::new(ty, left, right)], conclusions: vec![] };
    forest.allowance = 20_000;
    let evidence = Evidence::Refutation(Refutation { claim, witness: vec![], conclusion: 0, path: vec![] });
    check(forest, &evidence, &[], None).unwrap_err().reject == Reject::NoSuchPart
}

/// Whether either the honest checker or the kernel knows the trees to be the same. Then neither may deny it.
fn known(judge: &mut Judge, ty: Type, x: Tree, y: Tree) -> bool {
    let (truth, by_kernel) = (judge.same(ty, x, y), kernel_holds(&mut judge.forest, ty, x, y));
    assert!(!(by_kernel && truth == Truth::False));
    by_kernel || truth == Truth::True
}

#[test]
fn every_type_is_symmetric() {
    at_random_types(|judge, ty, [x, y, _]| {
        assert_eq!(kernel_holds(&mut judge.forest, ty, x, y), kernel_holds(&mut judge.forest, ty, y, x));
        let bites = known(judge, ty, x, y);
        assert!(!bites || !judge.same(ty, y, x).fails());
        bites
    });
}

#[test]
fn every_type_is_transitive() {
    at_random_types(|judge, ty, [x, y, z]| {
        let bites = known(judge, ty, x, y) && known(judge, ty, y, z);
        assert!(!bites || !judge.same(ty, x, z).fails());
        bites
    });
}

#[test]
fn a_quotient_only_coarsens() {
    at_random_types(|judge, ty, [x, y, z]| {
        // Each sampled function from the type to itself is a normalizer that respects it.
        let arrow = judge.forest.add_type(Former::Arrow(ty, ty)).unwrap();
        let normalizers = judge.sample(arrow).0;
        let quotient = Former::Quotient(ty, normalizers[z.index() % normalizers.len()].0);
        let (quotient, bites) = (judge.forest.add_type(quotient).unwrap(), known(judge, ty, x, y));
        assert!(!bites || !judge.same(quotient, x, y).fails());
        bites
    });
}

#[test]
fn the_identity_quotient_changes_nothing() {
    at_random_types(|judge, ty, [x, y, _]| {
        let one = judge.forest.fork(Tree::LEAF, Tree::LEAF);
        let identity = judge.forest.fork(one, Tree::LEAF);
        let quotient = judge.forest.add_type(Former::Quotient(ty, identity)).unwrap();
        assert_eq!(judge.same(ty, x, y).fails(), judge.same(quotient, x, y).fails());
        assert_eq!(kernel_holds(&mut judge.forest, ty, x, y), kernel_holds(&mut judge.forest, quotient, x, y));
        known(judge, ty, x, y)
    });
}

/// The trees of up to 13 nodes, by the Motzkin numbers.
const TREES_BY_SIZE: [usize; 13] = [1, 1, 2, 4, 9, 21, 51, 127, 323, 835, 2188, 5798, 15511];

/// Trees that differ, come in order of size, and are as many of each size as there are, are each tree once.
fn assert_lists_each_tree_once(forest: &Forest, trees: &[Tree]) {
    let sizes = (1..).zip(TREES_BY_SIZE).flat_map(|(size, count)| std::iter::repeat_n(size, count));
    assert!(trees.iter().map(|&tree| forest.size(tree)).eq(sizes.take(CASES)));
    assert_eq!(trees.iter().collect::<Set<_>>().len(), CASES);
}

#[test]
fn each_enumeration_lists_each_tree_exactly_once() {
    let (mut workspace, file) = workspace();
    let mut honest = judge(Forest::default());
    let trees = honest.trees(13);
    assert_lists_each_tree_once(&honest.forest, &trees[..CASES]);

    let [mut stream, step] = ["Trees", "e_step"].map(|name| workspace.compile_expression(file, name).unwrap().0);
    let (forest, mut evaluator) = (workspace.forest_mut(), Evaluator::default());
    let mut next = |_| {
        let call = forest.call(step, stream);
        let answer = evaluator.evaluate(forest, call, &mut 100_000_000).unwrap();
        let Node::Fork(item, rest) = forest.node(answer) else { panic!("an emitter does not end") };
        stream = rest;
        item
    };
    let trees: Vec<Tree> = (0..CASES).map(&mut next).collect();
    assert_lists_each_tree_once(workspace.forest(), &trees);
}

#[test]
fn decoding_undoes_encoding() {
    let (scripts, mut random) = (corpus("rules"), Rng::with_seed(1));
    for (_, text) in &scripts {
        let (mut script, mut replayer, mut encoder) = (Script::new(text, 0), Replayer::default(), Encoder::default());
        let pool = Pool::of(&mut script);
        for _ in 0..CASES.div_ceil(scripts.len()) {
            let mut evidence = pick(&mut random, &script.certificates).evidence;
            pool.change_claim(script.forest(), &mut evidence, &mut random);
            (0..3).for_each(|_| pool.change_evidence(script.forest(), &mut evidence, &mut random));
            let id = encoder.certificate(script.forest(), &evidence, &[]);
            let read = replayer.read(&encoder.objects, id).unwrap();
            assert_eq!(moved(&read, &mut Transfer::new(replayer.forest()), script.forest()), evidence);
        }
    }
}

#[test]
fn parsing_undoes_printing() {
    deep(|| {
        let ((mut workspace, file), mut random, mut evaluator) = (workspace(), Rng::with_seed(2), Evaluator::default());
        let types: Vec<Type> =
            (0..TYPES).map(|_| workspace.compile_type(file, &any_type(&mut random, 2)).unwrap()).collect();
        let mut judge = judge(workspace.forest().clone());
        for ty in types {
            let text = workspace.printer(file, workspace.forest()).ty(ty);
            assert_eq!(workspace.compile_type(file, &text).ok(), Some(ty), "the type {text}");
            let trees = [Vec::from_iter(judge.sample(ty).0.iter().map(|pair| pair.1)), judge.trees(8)];
            for _ in 0..CASES / TYPES {
                let among = &trees[usize::from(trees[0].is_empty() || random.bool())];
                let tree = Transfer::new(&judge.forest).tree(workspace.forest_mut(), pick(&mut random, among));
                let text =
                    workspace.printer(file, workspace.forest()).tree(tree, Some(ty).filter(|_| random.u8(..4) > 0));
                let (read, _) = workspace.compile_expression(file, &text).unwrap_or_else(|error| panic!("{error}"));
                assert_eq!(
                    evaluator.evaluate(workspace.forest_mut(), read, &mut 1_000_000),
                    Ok(tree),
                    "the tree {text}"
                );
            }
        }
    });
}

#[test]
fn merging_packs_is_associative_commutative_and_idempotent() {
    // Few ids, so that packs overlap; an object is its own bytes or is damaged.
    let id = |number: u8| Id::of(&[number]);
    let pack = (prop::collection::vec((0..3u8, 0..3u8), 0..4), prop::collection::vec((0..3u8, 0..4u8), 0..4));
    let pack = pack.prop_map(move |(entries, objects)| Pack {
        entries: entries.into_iter().map(|(claim, certificate)| (id(claim), id(certificate))).collect(),
        objects: objects.into_iter().map(|(name, byte)| (id(name), vec![byte])).collect(),
    });
    let config =
        Config { cases: CASES as u32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let laws = |[a, b, c]: [Pack; 3]| {
        let both = |one: &Pack, other: &Pack| merge(one.clone(), other.clone());
        prop_assert_eq!(both(&both(&a, &b), &c), both(&a, &both(&b, &c)));
        prop_assert_eq!(both(&a, &b).to_bytes(), both(&b, &a).to_bytes());
        prop_assert_eq!(&both(&a, &a), &a);
        prop_assert_eq!(Pack::from_bytes(&a.to_bytes()), Ok(a));
        Ok(())
    };
    TestRunner::new(config).run(&[pack.clone(), pack.clone(), pack], laws).unwrap();
}
