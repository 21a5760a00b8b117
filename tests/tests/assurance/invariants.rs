//! `--check-invariants` finds nothing wrong, and changes nothing. `tests/disarmed` shows that it can find something.

use crate::sandbox::{Sandbox, root};
use treecert_invariants::{Invariant, Turns};

const SOURCE: &str = "
rec plus := {a, b} => if (is_zero a) { b } else { succ (plus (nat_pred a) b) }
rec stalls := {n} => if (is_zero n) { zero } else { succ (stalls n) }
claim total := plus : Nat -> Nat -> Nat
claim commutes := forall {a : Nat, b : Nat} => plus a b = plus b a
claim composes := ({f, g, x} => f (g x)) : (Nat -> Nat) -> (Nat -> Nat) -> Nat -> Nat
refute idempotent := forall {a : Nat} => plus a a = a
claim stuck := stalls : Nat -> Nat
";

/// The checks that held and those that were undecided, from a summary with no violation.
fn counts(err: &str) -> [u64; 2] {
    let words: Vec<&str> = err.lines().find(|line| line.starts_with("invariants:")).unwrap().split(' ').collect();
    assert!(matches!(words[..], ["invariants:", _, "checks", "held,", _, "undecided,", "0", "violations"]), "{err}");
    [1, 4].map(|index| words[index].parse().unwrap())
}

#[test]
fn watching_changes_no_verdict_and_no_byte() {
    let sandbox = Sandbox::with(&[("a.disp", SOURCE)]);
    let plain = sandbox.json("check a.disp --budget 3000000 --store plain --pack plain.pack").exits(3);
    let watched =
        sandbox.json("check a.disp --budget 3000000 --store watched --pack watched.pack --check-invariants").exits(3);
    assert_eq!((&watched.out, sandbox.read("watched.pack")), (&plain.out, sandbox.read("plain.pack")));
    assert!(plain.err.is_empty());
    let replayed = sandbox.run("replay a.disp --only commutes --pack plain.pack --check-invariants").exits(0);
    assert!(counts(&watched.err)[0] > counts(&replayed.err)[0] && counts(&replayed.err)[0] > 100);
}

#[test]
fn a_check_that_no_sample_reaches_is_counted_and_not_passed() {
    let sandbox = Sandbox::with(&[("a.disp", "claim far := forall {n : Nat} => n = 500 ==> is_zero n = false")]);
    assert!(counts(&sandbox.run("check a.disp --check-invariants").exits(0).err)[1] > 0);
}

#[test]
fn the_invariants_hold_on_the_conformance_files() {
    for name in &["1-membership", "2-types", "3-streams", "4-laws"][..treecert_testkit::cases(2, 4)] {
        let sandbox = Sandbox::with(&[]);
        sandbox.write("a.disp", std::fs::read(root().join(format!("tests/conformance/{name}.disp"))).unwrap());
        let budget = treecert_testkit::cases(1_000_000, treecert::DEFAULT_BUDGET);
        let [held, undecided] = counts(&sandbox.run(&format!("check a.disp --budget {budget} --check-invariants")).err);
        println!("invariants on {name}: {held} held, {undecided} undecided");
        assert!(held > 10 * undecided);
    }
}

#[test]
fn a_task_that_never_gets_a_turn_is_seen_to_starve() {
    let starved = |refuter_share: Option<u64>, other_waits, budget| {
        let mut turns = Turns::within(budget);
        for round in 0..12 {
            refuter_share.into_iter().for_each(|share| turns.turn(false, share << round, true));
            turns.turn(true, 400_000 << round, other_waits);
        }
        turns.findings.violations.first().map(|violation| violation.invariant)
    };
    assert_eq!(starved(Some(100_000), true, u64::MAX), None);
    assert_eq!(starved(None, false, u64::MAX), None);
    assert_eq!(starved(None, true, 1_000_000), None);
    assert_eq!(starved(None, true, u64::MAX), Some(Invariant::NoStarvation));
    assert_eq!(starved(Some(1), true, u64::MAX), Some(Invariant::NoStarvation));
}
