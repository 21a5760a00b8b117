//! Shows that the checks can fail: with a side condition off, its attacks pass and the checks notice.
#![allow(dead_code, unused_imports, reason = "the shared modules hold more than these tests need")]

extern crate self as treecert_invariants;
extern crate treecert_disarmed as treecert_kernel;

#[path = "../../kit/src/classify.rs"]
mod classify;
#[path = "../../kit/src/expression.rs"]
mod expression;
#[path = "../../kit/src/forge.rs"]
mod forge;
#[path = "../../../invariants/src/lib.rs"]
mod invariants;
#[path = "../../kit/src/mutate.rs"]
mod mutate;
#[path = "../../kit/src/reference.rs"]
mod reference;
#[path = "../../kit/src/script.rs"]
mod script;
#[path = "../../kit/src/walk.rs"]
mod walk;

use classify::{Class, assess, evaluator, judge};
use invariants::{Evaluate, Invariant, Judge, Truth, Violation, Watcher};
use script::{Script, corpus};
use std::collections::BTreeSet;
use treecert_kernel::{conditions, without};

fn removed(text: &str) -> String {
    let script = Script::new(text, 0);
    script.labels["removes"].clone()
}

#[test]
fn each_attack_gives_a_false_verdict_once_its_condition_is_off() {
    for (path, text) in corpus("attacks") {
        without(&removed(&text), || {
            for variation in 0..4 {
                let mut script = Script::new(&text, variation);
                assert_eq!(script.check().1, script::Rejections::new(), "{path:?} is dead weight");
                let (mut judge, last) = (judge(script.forest().clone()), script.certificates.last().unwrap());
                assert!(assess(&mut judge, &last.evidence) > Class::Sound, "{path:?} shows nothing false");
            }
        });
    }
}

#[test]
fn each_condition_has_an_attack() {
    let attacked: BTreeSet<String> = corpus("attacks").iter().map(|(_, text)| removed(text)).collect();
    assert_eq!(conditions().filter(|&name| !attacked.contains(name)).collect::<Vec<_>>(), ["hashing"]);
}

#[test]
fn no_verdict_changes_when_every_hash_collides() {
    without("hashing", || {
        use std::hash::BuildHasher;
        assert_eq!(treecert_kernel::Set::<u32>::default().hasher().hash_one(7), 0);
        for (path, text) in [corpus("rules"), corpus("attacks")].concat() {
            let mut script = Script::new(&text, 0);
            assert_eq!(script.check().1, script.expected, "in {path:?}");
        }
    });
}

/// Only the odd seeds count here, since those start from true certificates and know of no attack.
#[test]
fn mutations_and_walks_find_false_verdicts_in_a_broken_kernel() {
    let broken = ["descent", "guard", "every_goal", "states_end", "facts_hold", "premises_hold", "known_shapes"];
    for condition in broken.into_iter().chain(["calls_are_known", "two_symbols", "discrete_only", "clash"]) {
        let finds = |seed: u64| !forge::campaign(2 * seed + 1..2 * seed + 2).false_verdicts.is_empty();
        assert!(without(condition, || (0..200).any(finds)), "nothing was found without `{condition}`");
    }
}

/// What the watcher sees in the last certificate of an attack, with the attack's condition off.
fn violations(attack: &str) -> Vec<Violation> {
    let text = corpus("attacks").into_iter().find(|(path, _)| path.file_stem().unwrap() == attack).unwrap().1;
    watch(&removed(&text), &text)
}

fn watch(condition: &str, text: &str) -> Vec<Violation> {
    without(condition, || {
        let mut script = Script::new(text, 0);
        let (accepted, last) = (script.check().0, script.certificates.last().unwrap().clone());
        let mut watcher = Watcher::new(script.forest(), &last.evidence, evaluator());
        script.check_one(&last, &accepted, Some(&mut watcher)).unwrap().unwrap();
        watcher.finish().violations
    })
}

#[test]
fn the_watcher_sees_each_invariant_fail_in_a_broken_kernel() {
    let expected = [
        ("split-a-function", Invariant::CasesCover),
        ("a-premise-left-out", Invariant::FactsStayTrue),
        ("inspect-a-symbol", Invariant::RunIsReal),
        ("recurse-on-the-whole", Invariant::CallIsSmaller),
        ("a-fact-from-a-closed-intro", Invariant::BranchRestores),
        ("again-at-once", Invariant::GoalIsTrue),
        ("refute-by-a-symbol", Invariant::WitnessIsClosed),
        ("refute-by-a-symbolic-argument", Invariant::WitnessIsClosed),
    ];
    for (attack, invariant) in expected {
        let found = violations(attack);
        assert!(found.iter().any(|violation| violation.invariant == invariant), "{attack}: {found:?}");
    }
    let overlapping = "data Both = t $0 : Bool | t $0 : Nat
prove split | forall x. x : Both => t = t\n  split x : Both\n  close\n  close";
    assert_eq!(watch("disjoint_shapes", overlapping)[0].invariant, Invariant::CasesDisjoint);
    let first = violations("inspect-a-symbol")[0].to_string();
    assert_eq!(first, "\"a run equals the real run\" fails at step 0 (run), in member 0");
}
