//! The refuter by itself, with the kernel as the judge of what it finds.

use std::path::Path;
use std::sync::atomic::Ordering;
use treecert_kernel::{Claim, Evidence, Former, Move, Tree, Verdict, check};
use treecert_lang::{ClaimId, Workspace};
use treecert_problem::{Budget, Lemma, Problem, Witness};
use treecert_refute::{Certifier, Members, Refuted, Refuter, premises_can_hold};

const PRELUDE: &str = "open use \"std/nat\"\nopen use \"std/list\"\n\
                       rec stalls := {n} => if (is_zero n) { zero } else { succ (stalls n) }\n";

/// Notes what it is asked for, and vouches for all of it or for none.
#[derive(Default)]
struct Clerk {
    vouches: bool,
    asked: Vec<Claim>,
}

impl Certifier for Clerk {
    fn certify(&mut self, _: &mut Problem, claim: &Claim, _: u64) -> Option<Lemma> {
        self.asked.push(claim.clone());
        let certificate = treecert_replay::Id::of(&self.asked.len().to_le_bytes());
        self.vouches.then(|| Lemma { claim: claim.clone(), certificate })
    }
}

struct Case {
    workspace: Workspace,
    claim: ClaimId,
    problem: Problem,
    refuter: Refuter,
    clerk: Clerk,
}

impl Case {
    /// The last claim of a file.
    fn of_file(name: &str, text: &str) -> Case {
        let mut workspace = Workspace::default();
        let file = workspace.load_text(Path::new(name), text).unwrap_or_else(|error| panic!("{error}"));
        let claim = *workspace.file(file).claims.last().unwrap();
        let problem = workspace.problem(claim);
        Case { workspace, claim, problem, refuter: Refuter::default(), clerk: Clerk::default() }
    }

    fn of(claim: &str) -> Case {
        Case::of_file("a.disp", &format!("{PRELUDE}claim it := {claim}"))
    }

    fn search(&mut self, turns: u64, steps: u64) -> Option<Refuted> {
        (0..turns).find_map(|_| self.refuter.advance(&mut self.problem, &mut self.clerk, &Budget::of(steps)))
    }

    fn shown(&self, tree: Tree) -> String {
        self.workspace.claim_printer(self.claim, &self.problem.forest).tree(tree, None)
    }

    /// The witness as users see it, once the kernel has accepted it with no lemma.
    fn accepted(&mut self, Refuted { refutation, .. }: Refuted) -> String {
        let verified = check(&mut self.problem.forest, &Evidence::Refutation(refutation.clone()), &[], None);
        assert_eq!(verified.map(|verified| verified.verdict()), Ok(Verdict::Refuted));
        let printer = self.workspace.claim_printer(self.claim, &self.problem.forest);
        let variables = refutation.witness.iter().zip(&refutation.claim.premises);
        let mut arguments: Vec<_> = variables.map(|(&tree, premise)| (premise.ty, tree, tree)).collect();
        let mut ty = refutation.claim.conclusions[0].ty;
        for step in refutation.path {
            if let (Move::Apply(x, y), &Former::Arrow(domain, codomain)) = (step, self.problem.forest.former(ty)) {
                arguments.push((domain, x, y));
                ty = codomain;
            }
        }
        let show = |(index, (ty, x, y))| {
            let [left, right] = [x, y].map(|side| printer.witness(index, side, ty));
            if x == y { left } else { format!("{left} ~ {right}") }
        };
        arguments.into_iter().enumerate().map(show).collect::<Vec<_>>().join(" | ")
    }

    fn numbers(&mut self, numbers: &[usize]) -> Witness {
        let (ty, forest) = (self.problem.claim.premises[0].ty, &mut self.problem.forest);
        let trees = numbers.iter().map(|&n| (0..n).fold(Tree::LEAF, |below, _| forest.fork(Tree::LEAF, below)));
        Witness { arguments: trees.map(|tree| (ty, tree, tree)).collect(), lemmas: Vec::new() }
    }
}

#[test]
fn each_false_claim_gets_its_smallest_witness() {
    let text = include_str!("false.disp");
    let mut case = Case::of_file("false.disp", text);
    let claims = case.workspace.file(case.workspace.statement(case.claim).file).claims.clone();
    for claim in claims {
        let line = text.lines().nth(case.workspace.statement(claim).location.line as usize - 1).unwrap();
        if line.starts_with("claim") {
            (case.claim, case.problem, case.refuter) = (claim, case.workspace.problem(claim), Refuter::default());
            let refuted = case.search(30, 1_000_000).unwrap_or_else(|| panic!("no witness for {line}"));
            let witness = case.accepted(refuted);
            assert_eq!(witness, line.split_once(" // ").map_or(&*witness, |(_, note)| note), "{line}");
        }
    }
}

#[test]
fn a_witness_that_only_a_lazy_run_would_finish_is_passed_over() {
    // A negative count gives an endless list, of which the claim needs only the start.
    let text = "(declare-datatype L ((nil) (cons (rest L))))
        (define-fun-rec ones ((n Int)) L (ite (= n 0) nil (cons (ones (- n 1)))))
        (define-fun-rec longer ((xs L) (n Int)) Bool (match xs ((nil false) ((cons r) (or (= n 0) (longer r (- n 1)))))))
        (prove (forall ((a Int) (b Int)) (not (and (longer (ones a) 70) (longer (ones b) 90)))))";
    let mut case = Case::of_file("a.smt2", text);
    let refuted = case.search(30, 1_000_000).unwrap();
    assert!(!case.accepted(refuted).contains('-'));
}

#[test]
fn true_claims_get_no_witness_and_ask_for_no_lemma() {
    for claim in [
        "forall {xs : List Nat} => sorted (sort xs)",
        "forall {f : Nat -> Nat, xs : List Nat} => length (map xs f) = length xs",
        "({k} => k succ) : ((Nat -> Nat) -> Nat) -> Nat",
        "forall {n : Nat} => fst (pair 0 (stalls (succ n))) = 1",
        "id : Empty -> Nat",
    ] {
        let mut case = Case::of(claim);
        case.clerk.vouches = true;
        assert!(case.search(4, 500_000).is_none() && case.clerk.asked.is_empty(), "{claim}");
    }
}

#[test]
fn a_function_is_used_only_with_a_lemma() {
    let mut case = Case::of("id : (Nat -> Nat) -> Tree");
    assert!(case.search(4, 500_000).is_none());
    assert!(case.clerk.asked.len() > 1, "other pairs are tried when one is refused");

    let mut case = Case::of("id : (Nat -> Nat) -> Tree");
    case.clerk.vouches = true;
    let Refuted { refutation, lemmas } = case.search(1, 20_000).unwrap();
    let pair = lemmas[0].claim.conclusions[0];
    assert_eq!((&refutation.path[..], lemmas.len()), (&[Move::Apply(pair.left, pair.right)][..], 1));
    assert_ne!(pair.left, pair.right);
}

#[test]
fn the_smallest_run_that_is_cut_off_is_named_and_a_merely_long_one_is_not() {
    let mut case = Case::of("stalls : Nat -> Nat");
    assert!(case.search(10, 200_000).is_none());
    assert_eq!(case.shown(case.refuter.unfinished_run().unwrap()), "stalls 1");

    let mut case = Case::of("({b} => even (pow (if (b) { 2 } else { 2 }) 7)) : Bool -> Bool");
    assert!(case.search(10, 200_000).is_none());
    assert_eq!(case.refuter.unfinished_run(), None);
    assert!(case.refuter.is_exhausted());
}

#[test]
fn a_search_is_repeatable_and_stops_when_told() {
    let claim = "forall {xs : List Nat, ys : List Nat} => not (sum xs == 17 && length ys == 13)";
    let [one, other] = [(); 2].map(|()| Case::of(claim).search(100, 50_000).unwrap().refutation);
    assert_eq!(one, other);

    let (mut case, endless) = (Case::of(claim), Budget::of(u64::MAX));
    assert!(case.search(1, 1000).is_none());
    endless.cancelled.store(true, Ordering::Relaxed);
    assert!(case.refuter.advance(&mut case.problem, &mut case.clerk, &endless).is_none());
}

#[test]
fn a_recalled_witness_is_shrunk_and_may_change_places() {
    let mut case = Case::of("forall {a : Nat, b : Nat} => lt b 60");
    assert!(case.refuter.recall(&mut case.problem, &[]).is_none());
    let battery = [case.numbers(&[5, 7])];
    assert!(case.refuter.recall(&mut case.problem, &battery).is_none());
    for numbers in [&[9, 200][..], &[200]] {
        let battery = [case.numbers(numbers)];
        let refuted = case.refuter.recall(&mut case.problem, &battery).unwrap();
        assert_eq!(case.accepted(refuted), "0 | 60");
    }
}

#[test]
fn a_battery_entry_that_is_no_member_refutes_nothing() {
    let mut case = Case::of("forall {a : Nat} => not (is_stem a)");
    let (ty, stem) = (case.problem.claim.premises[0].ty, case.problem.forest.stem(Tree::LEAF));
    let battery = [Witness { arguments: vec![(ty, stem, stem)], lemmas: Vec::new() }];
    assert!(case.refuter.recall(&mut case.problem, &battery).is_none());
}

#[test]
fn vacuous_claims_are_told_from_those_with_rare_instances() {
    for (claim, expected) in [
        ("forall {a : Nat} => a = 90 ==> even a", true),
        ("forall {f : Nat -> Nat} => f 0 = 1 ==> f 0 = 1", true),
        ("succ : Nat -> Nat", true),
        ("forall {a : Nat} => lt a a ==> even a", false),
        ("({_a, b} => b) : Nat -> Empty -> Nat", false),
    ] {
        let mut case = Case::of(claim);
        let stated = case.problem.claim.clone();
        assert_eq!(premises_can_hold(&mut case.problem, 500_000), expected, "{claim}");
        assert_eq!(case.problem.claim, stated);
    }
}

#[test]
fn members_come_in_order_or_at_a_size_and_meet_their_predicate() {
    let mut case = Case::of_file(
        "a.disp",
        &format!("{PRELUDE}type Odd := refine Nat odd\nclaim it := forall {{n : Odd}} => odd n"),
    );
    let (ty, mut members) = (case.problem.claim.premises[0].ty, Members::default());
    let found = [members.smallest(&mut case.problem, ty, 3), members.of_size(&mut case.problem, ty, 41, 2)];
    let [smallest, large] =
        found.map(|trees| trees.into_iter().map(|tree| case.shown(tree).parse().unwrap()).collect::<Vec<u32>>());
    assert_eq!(smallest, [1, 3, 5]);
    assert!(large.len() == 2 && large.iter().all(|n| n % 2 == 1 && n.abs_diff(41) < 5), "{large:?}");
}

#[test]
fn tables_are_built_as_far_as_a_claim_looks_into_a_function() {
    for claim in [
        "forall {f : Nat -> Nat} => f 5 = f 6 ==> f 6 = f 7",
        "forall {f : List Nat -> Nat, xs : List Nat} => f (reverse xs) = f xs",
        "forall {k : (Nat -> Nat) -> Bool, f : Nat -> Nat} => k f ==> k ({n} => f (succ n))",
    ] {
        let mut case = Case::of(claim);
        case.clerk.vouches = true;
        assert!(case.search(10, 500_000).is_some_and(|refuted| !refuted.lemmas.is_empty()), "{claim}");
    }
}
