//! The search through its own interface, on one claim at a time. Whole files of claims are checked
//! through the command, in `tests/`.

use std::collections::BTreeMap;
use std::path::Path;
use treecert_kernel::{Evidence, Step, Verdict};
use treecert_lang::Workspace;
use treecert_problem::{Budget, Found, Lemma, Outcome, Problem, Reason, Transfer};
use treecert_replay::{Encoder, Replayer};
use treecert_search::{STACK_BYTES, Side, search, search_watched};

const BRIEF: u64 = 3_000_000;

const LISTS: &str = "open use \"std/nat\"\nopen use \"std/list\"\n";

/// Runs a test on the problem of each claim of a file, with the stack that a search needs.
fn with_problems(source: &str, test: impl FnOnce(Vec<Problem>) + Send) {
    let work = || {
        let mut workspace = Workspace::default();
        let file = workspace.load_text(Path::new("test.disp"), &format!("{LISTS}{source}")).unwrap();
        test(workspace.file(file).claims.iter().map(|&claim| workspace.problem(claim)).collect());
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).unwrap().join().unwrap()
    });
}

fn found(problem: &mut Problem, lemmas: &[Lemma], steps: u64) -> Found {
    match search(problem, lemmas, &[], &Budget::of(steps)) {
        Outcome::Found(found) => found,
        Outcome::Open(open) => panic!("open: {:?}", open.reason),
    }
}

/// Proves a claim with no lemma given, and replays the proof.
fn prove(problem: &mut Problem, steps: u64) -> Found {
    let (found, claim) = (found(problem, &[], steps), Encoder::default().claim(&problem.forest, &problem.claim));
    assert_eq!(
        Replayer::default().replay(&found.objects, found.certificate, claim).unwrap().verdict(),
        Verdict::Proved
    );
    found
}

fn reason(problem: &mut Problem) -> Reason {
    match search(problem, &[], &[], &Budget::of(BRIEF)) {
        Outcome::Open(open) => open.reason,
        Outcome::Found(_) => panic!("settled"),
    }
}

#[test]
fn the_same_problem_gives_the_same_bytes() {
    with_problems("claim a := forall {xs : List Nat} => sum (reverse xs) = sum xs", |problems| {
        let [first, second] = [0, 1].map(|_| prove(&mut problems[0].clone(), Budget::DEFAULT_STEPS));
        assert_eq!((first.certificate, first.objects), (second.certificate, second.objects));
    });
}

#[test]
fn a_lemma_that_was_discovered_is_cited_and_not_proved_again() {
    let source = "claim a := forall {xs : List Nat} => reverse (reverse xs) = xs";
    with_problems(source, |problems| {
        let mut problem = problems[0].clone();
        let first = prove(&mut problem, BRIEF);
        let second = found(&mut problem, &first.discovered, BRIEF);
        assert!(!first.discovered.is_empty());
        assert!(first.discovered.iter().all(|lemma| !second.objects.contains_key(&lemma.certificate)));
        let objects = BTreeMap::from_iter(first.objects.into_iter().chain(second.objects));
        assert_eq!(Replayer::default().settle(&objects, second.certificate).unwrap().verdict(), Verdict::Proved);
    });
}

#[test]
fn a_lemma_that_applies_but_is_not_needed_is_not_cited() {
    let source = "claim swap := forall {a : Nat, b : Nat} => add a b = add b a
                  claim grouping := forall {a : Nat, b : Nat} => le a (add a b)";
    with_problems(source, |mut problems| {
        let (swap, mut problem) = (prove(&mut problems[0], BRIEF), problems[1].clone());
        let claim = Transfer::new(&problems[0].forest).claim(&mut problem.forest, &problems[0].claim);
        let proof = found(&mut problem, &[Lemma { claim, certificate: swap.certificate }], BRIEF);
        assert!(Replayer::default().settle(&proof.objects, proof.certificate).is_ok());
    });
}

#[test]
fn a_proof_keeps_no_split_that_it_does_not_use() {
    with_problems("claim a := forall {a : Nat, b : Nat} => fst (pair a (add b b)) = a", |mut problems| {
        let proof = prove(&mut problems[0], BRIEF);
        let Evidence::Proof(members) = Replayer::default().read(&proof.objects, proof.certificate).unwrap() else {
            panic!()
        };
        assert!(members[0].steps.iter().all(|step| matches!(step, Step::Use(..) | Step::Close)), "{members:?}");
    });
}

#[test]
fn a_measure_proves_what_is_open_without_it() {
    let source = "rec upto := {a, b} => if (lt a b) { cons a (upto (succ a) b) } else { nil }
                  claim bare := forall {a : Nat, b : Nat} => upto a b : List Nat
                  claim hinted := forall {a : Nat, b : Nat} => upto a b : List Nat by measure sub b a";
    with_problems(source, |mut problems| {
        assert!(matches!(reason(&mut problems[0]), Reason::NoDescent(outer, inner) if outer != inner));
        prove(&mut problems[1], Budget::DEFAULT_STEPS);
    });
}

#[test]
fn the_named_variable_leads_the_measure() {
    with_problems("claim a := forall {a : Nat, b : Nat} => add a b = add b a by induction b", |mut problems| {
        let (proof, mut replayer) = (prove(&mut problems[0], BRIEF), Replayer::default());
        let Evidence::Proof(members) = replayer.read(&proof.objects, proof.certificate).unwrap() else { panic!() };
        assert_eq!(replayer.forest().node(members[0].measure[0]), treecert_kernel::Node::Symbol(1));
    });
}

#[test]
fn the_bound_on_a_recursion_is_the_preludes_function() {
    let source = "rec log := {n} => if (le n 1) { 0 } else { succ (log (half n)) }
                  claim total := log : Nat -> Nat
                  claim named := no_longer 0 0";
    with_problems(source, |mut problems| {
        let named = problems[1].definitions.iter().find(|known| known.name == "no_longer").unwrap();
        let program = Encoder::default().program(&problems[1].forest, named.tree);
        assert!(prove(&mut problems[0], Budget::DEFAULT_STEPS).objects.contains_key(&program));
    });
}

#[test]
fn a_run_that_loops_starves_neither_side() {
    let source = "rec spin := {n} => if (is_zero n) { 0 } else { spin n }\nclaim a := spin : Nat -> Nat";
    with_problems(source, |mut problems| {
        let mut turns = Vec::new();
        let outcome = search_watched(&mut problems[0], &[], &[], &Budget::of(BRIEF), &mut |turn| turns.push(turn));
        assert!(matches!(outcome, Outcome::Open(open) if matches!(open.reason, Reason::RunDoesNotFinish(_))));
        assert_eq!([turns[0].side, turns[1].side, turns[2].side], [Side::Refuter, Side::Prover, Side::Refuter]);
        assert!(turns.iter().filter(|turn| turn.side == Side::Refuter).map(|turn| turn.steps).sum::<u64>() <= BRIEF);
    });
}

#[test]
fn no_budget_means_no_turn() {
    with_problems("claim a := succ : Nat -> Nat", |mut problems| {
        let outcome = search_watched(&mut problems[0], &[], &[], &Budget::of(0), &mut |turn| panic!("{turn:?}"));
        assert!(matches!(outcome, Outcome::Open(open) if open.reason == Reason::OutOfSteps));
    });
}
