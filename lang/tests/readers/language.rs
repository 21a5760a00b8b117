//! What the forms of disp mean.

use crate::{Loaded, disp};
use std::fs;
use treecert_lang::{Origin, TestOutcome, Workspace};

#[test]
fn later_syntax_compiles_as_its_plain_spelling() {
    disp(
        r#"
        f := {a, b} => pair b a
        test ({x} => f(x, 1,)) = {x} => f x 1
        test ({x} => x.f(1).fst) = {x} => pair_fst (f x 1)
        test f() = f
        test ({xs} => xs[2]) = {xs} => pair_fst (pair_snd (pair_snd xs))
        test ({a, b, c} => a == b && b || c) = {a, b, c} => if (if (tree_eq a b) then b else false) then true else c
        test △ △ = false
        test "A" = [65]
        g :: {a : Nat} -> {b : Nat} -> Nat -> Nat :=> f a b
        test g = {a, b} => f a b
        rec h :: {p : Nat} -> {n : Nat} -> Nat :=> if (is_zero n) { p } else { h (nat_pred n) }
        test h = {p} => fix ({h, n} => if (is_zero n) { p } else { h (nat_pred n) })
        rec k := {n} => if n then 0 else k (nat_pred n)
        test k = fix ({self, n} => if n then 0 else self (nat_pred n))
    "#,
    )
    .passes();
}

#[test]
fn an_application_ends_where_the_next_item_starts() {
    let mut loaded = disp("a := pair\n  1\n  2\nb : Nat := 3; c := /* one\ntwo */ 4\npair_fst a = 1\n(succ b) = c");
    assert_eq!(loaded.workspace.file(loaded.file).tests, 2);
    loaded.passes();
}

#[test]
fn numerals_use_the_names_in_scope() {
    disp("before := 2; succ := t; zero := t t\ntest 2 = t (t (t t))\ntest before = t t (t t t)").passes();
}

#[test]
fn match_runs_only_the_arm_that_fits() {
    disp(
        "
        data Shape := dot | line (n : Nat) | box (w : Nat) (h : Nat) | blank
        data Rope A := end as t | knot (x : A) (rest : Rope A) as t x rest | fray (x : A)
        rec loop := {x} => loop x
        width := {s} => match s { dot => 0; line n => loop n; box w _ => w; _ => 9 }
        test [width dot, width (box 2 3), width blank] = [0, 2, 9]
        test knot 1 end = [1]
        test match fray 3 { fray x => x; _ => 0 } = 3
        test match t t { zero => 1; succ n => 2 } = t
    ",
    )
    .passes();
}

#[test]
fn declarations_and_functions_may_be_mutual() {
    disp("
        type Bed := List Rose
        data Rose := bloom (label : Nat) (kids : Bed)
        data Even := none_left | one_more (odd : Odd)
        data Odd := another (even : Even)
        rec a := {n} => if (is_zero n) { 0 } else { b (nat_pred n) }
        with b := {n} => if (is_zero n) { 1 } else { c (nat_pred n) }
        with c := {n} => if (is_zero n) { 2 } else { a (nat_pred n) }
        test [a 3, a 4, a 5, c 2] = [0, 1, 2, 1]
        test [Rose (bloom 1 [bloom 0 []]), Rose (bloom 1 [t t]), Odd (another none_left), Odd none_left] = [true, false, true, false]
    ")
    .passes();
}

#[test]
fn a_discrete_type_is_its_recognizer() {
    disp(
        "
        type Small := refine Nat ({n} => is_zero (nat_pred n))
        test [Nat 3, Nat (t t), Tree (t t), Empty t, Unit t, Bool 1] = [true, false, true, false, true, false]
        test [List Small [0, 1], List Small [2], Small (t t), Option Bool (some false)] = [true, false, false, true]
    ",
    )
    .passes();
}

#[test]
fn a_claim_does_not_depend_on_names_layout_or_the_order_of_declarations() {
    let mut workspace = Workspace::default();
    let mut claim = |text: &str| {
        let file = workspace.load_text("a.disp".as_ref(), text).unwrap();
        workspace.statement(workspace.file(file).claims[0]).claim.clone()
    };
    let first = claim(
        "data A := a (b : B) | z\ndata B := b (x : A) (y : B)\nf := {x} => t x\nclaim c := forall {x : A} => f x : B",
    );
    let second = claim(
        "\u{feff}data Q := q (i : P) (j : Q)\r\n// π\r\ndata P :=\tp (q : Q) | e\r\nclaim d := forall {y : P} => t y : Q",
    );
    assert_eq!(first, second);
}

#[test]
fn signatures_quotients_and_hints_make_statements() {
    let loaded = disp("
        twice :: {n : A} -> Pair A A :=> pair n n
        type Flat := quotient Nat ({_} => 0)
        type Weak := subquotient Nat ({_} => 0)
        refute no := 0 = 1
        claim c := forall {a : Nat, b : Nat} => is_zero a ==> a = 0 /\\ b : Nat by induction b by measure a, b using twice, Flat
    ");
    let statements: Vec<_> =
        loaded.workspace.file(loaded.file).claims.iter().map(|&id| loaded.workspace.statement(id)).collect();
    let origins: Vec<_> = statements.iter().map(|statement| (&*statement.name, statement.origin)).collect();
    assert_eq!(
        origins,
        [("twice", Origin::Signature), ("Flat", Origin::Quotient), ("no", Origin::Refute), ("c", Origin::Claim)]
    );
    assert_eq!((&statements[0].arguments, &statements[0].type_parameters), (&vec!["n".into()], &vec!["A".into()]));
    let last = statements[3];
    assert_eq!(
        (last.claim.premises.len(), last.claim.conclusions.len(), last.induction, last.measure.len()),
        (3, 2, Some(1), 2)
    );
    assert_eq!(last.using, [loaded.claim("twice"), loaded.claim("Flat")]);
}

#[test]
fn a_claim_keeps_its_calls_even_if_they_never_finish() {
    let loaded = disp(
        "
        rec loop := {x} => loop x
        claim dropped := fst (pair 0 (loop 0)) = 0
        claim inside := ({n} => loop 0) : Nat -> Nat
    ",
    );
    for name in ["dropped", "inside"] {
        let left = loaded.workspace.statement(loaded.claim(name)).claim.conclusions[0].left;
        assert!(loaded.workspace.forest().has_call(left), "{name}");
    }
}

#[test]
fn a_failed_test_shows_both_values() {
    let mut loaded = disp("test [succ 1, 0] =\n  [3] // no");
    let result = loaded.workspace.run_tests(loaded.file).remove(0);
    assert_eq!(
        (result.outcome, &*result.text, &*result.left, &*result.right),
        (TestOutcome::Failed, "[succ 1, 0] = [3]", "[2, 0]", "[3]")
    );
}

fn project(files: &[(&str, &str)]) -> Result<Loaded, treecert_lang::Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("lib")).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let mut loaded = disp("");
    loaded.file = loaded.workspace.load(&folder.path().join(files[0].0))?;
    Ok(loaded)
}

#[test]
fn imports_are_relative_read_once_and_may_be_shadowed() {
    let mut loaded = project(&[
        ("main.disp", "open use \"lib/a\"\nopen use \"b.disp\" {}\nopen use raw \"lib/c.disp\"\none := succ one\ntest [one, two, three] = [2, 2, 3]"),
        ("lib/a.disp", "open use \"../b.disp\"\nlet hidden := 1\ntwo : Nat := succ hidden"),
        ("b.disp", "one : Nat := 1"),
        ("lib/c.disp", "three : NoSuchType := 3\ntest nothing = 1"),
    ])
    .unwrap();
    loaded.passes();
    assert_eq!(loaded.workspace.imported_claims(loaded.file).len(), 2);
    assert!(loaded.workspace.find_definition(loaded.file, "hidden").is_err());
}

#[test]
fn a_cycle_or_a_missing_file_is_an_error_at_the_import() {
    let cycle = project(&[("a.disp", "open use \"b.disp\""), ("b.disp", "\nopen use \"a.disp\"")]).err().unwrap();
    assert!(cycle.message.starts_with("import cycle"), "{cycle}");
    assert!(cycle.location.is_some_and(|place| place.path.ends_with("b.disp") && place.line == 2));
    let missing = project(&[("a.disp", "open use \"gone.disp\"")]).err().unwrap();
    assert!(missing.message.contains("gone.disp") && missing.location.is_some_and(|place| place.column == 10));
}

#[test]
fn programs_come_in_as_ternary_or_dag_text() {
    let main = "open use \"p.dag\"\nflip := use \"not.ternary\"\ntest [flip true, k, main] = [false, t t, id]\nclaim c := flip : Bool -> Bool";
    let dag = "k △ △\n0 k △\n1 △ 0\n2 1 △\n2\n";
    project(&[("main.disp", main), ("not.ternary", "221020020200\r\n"), ("p.dag", dag)]).unwrap().passes();
}

#[test]
fn a_constructor_named_zero_leaves_numerals_alone() {
    disp("data Sign := minus | zero | plus\ntest 1 = t t t\ntest 0 = t").passes();
}

#[test]
fn a_let_in_a_claim_keeps_its_call() {
    let loaded = disp(
        "rec spin := {n} => spin (succ n)
         claim bound := forall {n : Nat} => { let x := spin n; 0 } = 0
         claim passed := forall {n : Nat} => ({x} => 0) (spin n) = 0",
    );
    let claim = |name| &loaded.workspace.statement(loaded.claim(name)).claim;
    assert_eq!(claim("bound"), claim("passed"));
}

#[test]
fn a_slow_branch_of_a_claim_does_not_change_the_lambda_in_the_other() {
    let mut loaded = disp(
        "rec dbl := {n} => if (is_zero n) { 0 } else { succ (succ (dbl (nat_pred n))) }
         f := {x} => if x then not else id
         claim c := forall {b : Bool} => (if b { {x} => if x then not else id } else { dbl 300000 }) = f",
    );
    let atom = loaded.workspace.statement(loaded.claim("c")).claim.conclusions[0];
    let forest = loaded.workspace.forest_mut();
    let chosen = forest.substitute(atom.left, &[treecert_kernel::Tree::LEAF]).unwrap();
    assert_eq!(loaded.evaluator.evaluate(forest, chosen, &mut 1_000_000_000).ok(), Some(atom.right));
}
