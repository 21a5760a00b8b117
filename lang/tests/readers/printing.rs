//! The printer, and reading back what it writes.

use crate::{disp, seeded, ternary};
use proptest::prelude::*;
use treecert_kernel::{Forest, Tree};
use treecert_lang::Printer;
use treecert_problem::Transfer;

const FILE: &str = r#"
    open use "std/stream"
    rec plus := {a, b} => if (is_zero a) { b } else { succ (plus (nat_pred a) b) }
    rec join := {xs, ys} => if (is_nil xs) { ys } else { cons (head xs) (join (tail xs) ys) }
    data Shape := dot | box (w : Nat) (h : Nat) | group (parts : List Shape)
    data Light := red | green
    type Zero := refine Nat is_zero
    add_two := {n} => pair (plus 2) n
"#;

/// The value of an expression as it prints, from a forest of its own, at a type or at none.
fn shown(expression: &str, ty: Option<&str>) -> String {
    let mut loaded = disp(FILE);
    let (tree, ty) = (loaded.value(expression), ty.map(|ty| loaded.workspace.compile_type(loaded.file, ty).unwrap()));
    let (mut forest, mut transfer) = (Forest::default(), Transfer::new(loaded.workspace.forest()));
    let (tree, ty) = (transfer.tree(&mut forest, tree), ty.map(|ty| transfer.ty(&mut forest, ty)));
    loaded.workspace.printer(loaded.file, &forest).tree(tree, ty)
}

#[test]
fn values_print_as_they_were_written() {
    let typed = [
        ("3", "Nat"),
        ("0", "Zero"),
        ("true", "Bool"),
        ("[]", "List Nat"),
        ("[0]", "List Nat"),
        ("[[true], []]", "List (List Bool)"),
        ("pair (some 0) none", "Pair (Option Nat) (Option Nat)"),
        ("group [box 0 1, dot]", "Shape"),
        ("t t", "Nat"),
        ("succ", "Nat -> Nat"),
        ("box", "Nat -> Nat -> Shape"),
        ("plus 2", "Nat -> Nat"),
        ("{_} => 0", "Nat -> Nat"),
        ("{n} => plus n n", "Nat -> Nat"),
        ("s_new s_next t", "Items Nat"),
    ];
    for (text, ty) in typed {
        assert_eq!(shown(text, Some(ty)), text);
    }
    for text in ["t", "t t", "3", "[1, 0, 2]", "\"Refuted\"", "plus", "plus 2", "t join 4"] {
        assert_eq!(shown(text, None), text);
    }
}

#[test]
fn claims_print_as_they_were_written() {
    let claims = [
        "plus : Nat -> Nat -> Nat",
        "forall {a : Nat} => plus a 0 = a",
        "forall {a : Nat, b : Nat} => a == b ==> is_zero a ==> plus (succ a) b = 1 /\\ b : Zero",
        "forall {xs : List A, x : A} => join (cons x xs) [] = join [x] xs",
        "forall {l : Light} => (match l { red => 0; green => 1 }) : Nat",
        "forall {l : Light} => l = green",
        "forall {f : Nat -> Nat, s : WeakItems Nat} => s_map s ({n} => f (f n)) ~[Items Nat] s",
        "forall {x, y} => x ~[(Nat -> Nat) -> Nat] y ==> x id = y id",
        "({n} => plus n 1) ~[refine Nat ({n} => n == 1) -> is_fork] succ",
    ];
    for text in claims {
        let mut loaded = disp(FILE);
        let claim = loaded.workspace.compile_claim(loaded.file, "c", text).unwrap();
        assert_eq!(loaded.printed(claim), text);
    }
}

#[test]
fn the_claims_of_the_library_read_back_as_themselves() {
    for name in ["std/nat", "std/list", "std/stream", "std/int"] {
        let mut loaded = disp("");
        loaded.file = loaded.workspace.load(name.as_ref()).unwrap();
        for claim in loaded.workspace.file(loaded.file).claims.clone() {
            let text = loaded.printed(claim);
            let again = loaded.workspace.compile_claim(loaded.file, "again", &text).unwrap();
            assert_eq!(loaded.workspace.statement(again).claim, loaded.workspace.statement(claim).claim, "{text}");
        }
    }
}

#[test]
fn new_variables_are_named_after_their_types_and_hide_nothing() {
    let mut loaded = disp("n := 1");
    let claim = loaded
        .workspace
        .compile_claim(loaded.file, "c", "forall {a : Nat, b : List Nat, c : Nat} => cons a b = [c]")
        .unwrap();
    let (forest, claim) = (loaded.workspace.forest(), &loaded.workspace.statement(claim).claim);
    assert_eq!(
        loaded.workspace.printer(loaded.file, forest).claim(claim, &[]),
        "forall {m : Nat, xs : List Nat, k : Nat} => cons m xs = [k]"
    );
    assert!(Printer::bare(forest).claim(claim, &[]).starts_with("forall {n : Nat, xs : List Nat, m : Nat}"));
}

#[test]
fn a_nameless_function_in_a_witness_shows_its_cases() {
    let mut loaded = disp("claim c := forall {f : Nat -> Bool} => f 0");
    let (tree, claim) = (loaded.value("t (t false t) ({_, m} => is_leaf m)"), loaded.claim("c"));
    let ty = loaded.workspace.statement(claim).claim.premises[0].ty;
    let shown = loaded.workspace.claim_printer(claim, loaded.workspace.forest()).witness(0, tree, ty);
    assert_eq!(shown, "{n} => match n { zero => false; succ m => match m { zero => true; succ k => false } }");
}

#[test]
fn huge_and_deep_trees_print_within_the_limit() {
    let mut forest = Forest::default();
    let shared = (0..200).fold(Tree::LEAF, |tree, _| forest.fork(tree, tree));
    let deep = (0..1_000_000).fold(Tree::LEAF, |tree, _| forest.stem(tree));
    let unended = (0..1_000_000).fold(deep, |tree, _| forest.fork(Tree::LEAF, tree));
    let mut printer = Printer::bare(&forest);
    for tree in [shared, deep, unended] {
        let shown = printer.tree(tree, None);
        assert!(shown.len() == 2003 && shown.ends_with('…'));
    }
    printer.set_limit(usize::MAX);
    assert_eq!(printer.tree(deep, None).len(), 4 * 1_000_000 - 1);
}

fn expressions() -> impl Strategy<Value = String> {
    let atoms = ["t", "t t", "1", "3", "id", "plus", "plus 2", "not", "dot", "[1, 0]", "\"ab\"", "s_next", "box 0"];
    prop::sample::select(atoms.to_vec()).prop_map(String::from).prop_recursive(5, 24, 2, |inner| {
        (0..4, inner.clone(), inner).prop_map(|(form, a, b)| match form {
            0 => format!("t ({a})"),
            1 => format!("t t ({a})"),
            2 => format!("t (t ({a})) ({b})"),
            _ => format!("t ({a}) ({b})"),
        })
    })
}

#[test]
fn any_tree_at_any_type_reads_back_as_itself() {
    let types = [
        "Tree",
        "Nat",
        "List Nat",
        "List Shape",
        "Nat -> Nat",
        "Nat -> List Nat -> Bool",
        "Items Nat",
        "Pair (Tree -> Nat) Light",
    ];
    let loaded = std::cell::RefCell::new(disp(FILE));
    let cases = if std::env::var_os("TREECERT_LONG").is_some() { 10_000 } else { 1500 };
    proptest!(seeded(cases), |(expression in expressions(), ty in prop::option::of(prop::sample::select(types.to_vec())))| {
        let loaded = &mut *loaded.borrow_mut();
        let (tree, ty) = (loaded.value(&expression), ty.map(|ty| loaded.workspace.compile_type(loaded.file, ty).unwrap()));
        let mut printer = loaded.workspace.printer(loaded.file, loaded.workspace.forest());
        printer.set_limit(usize::MAX);
        let shown = printer.tree(tree, ty);
        let again = loaded.value(&shown);
        prop_assert_eq!(ternary(loaded.workspace.forest(), again), ternary(loaded.workspace.forest(), tree), "{}", shown);
    });
}
