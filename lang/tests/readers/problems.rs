//! What the search is handed.

use crate::disp;
use treecert_problem::{Definition, Problem, Source};

fn definition<'p>(problem: &'p Problem, name: &str) -> &'p Definition {
    problem.definitions.iter().find(|definition| definition.name == name).unwrap_or_else(|| panic!("no {name}"))
}

#[test]
fn a_problem_holds_only_what_its_claim_reaches() {
    let others: String = (0..300).map(|index| format!("f{index} : Nat -> Nat := {{n}} => pair {index} n\n")).collect();
    let loaded = disp(&format!("{others}claim c := forall {{n : Nat}} => f2 n = n"));
    let problem = loaded.workspace.problem(loaded.claim("c"));
    assert_eq!(problem.definitions.iter().map(|definition| &*definition.name).collect::<Vec<_>>(), ["f2"]);
    assert!(problem.spares.is_empty());
}

#[test]
fn every_kind_of_recursion_is_marked_and_has_its_source() {
    let loaded = disp(
        "
        rec plus := {a, b} => if (is_zero a) { b } else { succ (plus (nat_pred a) b) }
        step := {self, n} => if (is_zero n) { 0 } else { self (nat_pred n) }
        tied := fix step
        rec ping := {n} => n == 0 || pong (nat_pred n)
        with pong := {n} => ping n
        plain := {n} => plus 2 (fix ({go, k} => if k { k } else { go k.snd }) (tied n))
        claim c := forall {n : Nat} => ping (plain n)
    ",
    );
    let problem = loaded.workspace.problem(loaded.claim("c"));
    let recursive = problem.definitions.iter().filter(|definition| definition.recursive);
    let mut recursive: Vec<_> =
        recursive.map(|definition| (definition.name.split(' ').next().unwrap(), definition.arity)).collect();
    recursive.sort_unstable();
    assert_eq!(recursive, [("fix", 1), ("ping", 1), ("plus", 2), ("pong", 1), ("tied", 1), ("tree_eq", 2)]);
    assert!(matches!(definition(&problem, "tied").source, Some(Source::Lambda(1, _))));
    assert!(problem.folded.iter().any(|folded| folded.function == definition(&problem, "plus").tree));
}

#[test]
fn generic_signatures_come_at_the_instances_in_use() {
    let loaded = disp("open use \"std/list\"\nclaim c := forall {xs : List Nat} => reverse xs = xs");
    let (claim, problem) = (loaded.claim("c"), loaded.workspace.problem(loaded.claim("c")));
    let printer = loaded.workspace.claim_printer(claim, &problem.forest);
    let shown: Vec<String> = definition(&problem, "append").signatures.iter().map(|&ty| printer.ty(ty)).collect();
    assert_eq!(shown, ["List Nat -> List Nat -> List Nat", "List Tree -> List Tree -> List Tree"]);
}
