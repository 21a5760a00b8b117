//! The TIP reader.

use crate::{Loaded, load, refuses, seeded};
use proptest::prelude::*;
use treecert_kernel::{Forest, Node, Tree};
use treecert_problem::Transfer;

const LISTS: &str = "
    (declare-datatype list (par (a) ((nil) (cons (head a) (tail (list a))))))
    (declare-datatypes ((Nat 0)) (((Z) (S (p Nat)))))
    (define-fun-rec len (par (a) (((x (list a))) Nat)) (match x ((nil Z) ((cons y ys) (S (len ys))))))
    (define-fun-rec elem (par (a) (((y a) (x (list a))) Bool)) (match x (((cons z zs) (or (= y z) (elem y zs))) (_ false))))
    (define-fun-rec spin ((x Nat)) Bool (spin x))
";

fn tip(text: &str) -> Loaded {
    load("a.smt2", &format!("{LISTS}{text}"))
}

impl Loaded {
    /// The value of a term as it prints.
    fn answer(&mut self, term: &str) -> String {
        let (value, ty) = (self.value(term), self.workspace.compile_expression(self.file, term).unwrap().1);
        let (mut forest, mut transfer) = (Forest::default(), Transfer::new(self.workspace.forest()));
        let (value, ty) = (transfer.tree(&mut forest, value), ty.map(|ty| transfer.ty(&mut forest, ty)));
        self.workspace.printer(self.file, &forest).tree(value, ty)
    }
}

#[test]
fn terms_have_their_smt_lib_values() {
    let mut loaded = tip("
        (set-logic ALL) (set-info :source |two
        lines; no comment|)
        (define-sort Row (b) (list b))
        (define-funs-rec
          ((par (a) (evens ((x (list a))) (Row a))) (odds (par (a) (((x (list a))) (list a)))))
          ((match x ((nil nil) ((cons y ys) (cons y (odds ys))))) (match x ((nil (as nil (list a))) ((cons _ ys) (evens ys))))))
        (define-fun |let| ((|a b| Int)) Int (let ((|a b| 1) (c |a b|)) (- c |a b|)))
        (define-fun larger (par (o) (((x o) (y o)) o)) (ite (<= x y) y x))
        (define-fun largest (par (o) (((x o) (y o) (z o)) o)) (larger x (larger y z)))
        (define-fun twice (par (a) (((f (=> a a))) (=> a a))) (lambda ((x a)) (@ f (@ f x))))
        (define-fun empty (par (a) (() (list a))) (_ nil a))
    ");
    let cases = [
        ("(evens (cons 1 (cons 2 (cons 3 nil))))", "(cons 1 (cons 3 (_ nil Int)))"),
        ("((_ len Int) (_ empty Int))", "Z"),
        ("(|let| 10)", "9"),
        ("(largest (- 3) 7 2)", "7"),
        ("(@ (twice (lambda ((n Nat)) (S n))) Z)", "(S (S Z))"),
        ("(match (S Z) ((Z Z) (other (S other)) ((S n) n)))", "(S (S Z))"),
        ("(match false ((true 1) (false 2)))", "2"),
        ("(and ((_ is S) (S Z)) (not (is-S Z)) (xor true false false) (=> false true false))", "true"),
        ("(or (distinct 1 2 1) (= 1 1 2) (< 1 2 2) (not (>= 3 3 1)))", "false"),
        ("(- 10 1 2 (abs (- 20)))", "(- 13)"),
        ("(* 18446744073709551616 3)", "55340232221128654848"),
        ("(or true (spin Z))", "true"),
    ];
    for (term, value) in cases {
        assert_eq!(loaded.answer(term), value, "{term}");
    }
}

#[test]
fn arithmetic_agrees_with_machine_integers() {
    let loaded = std::cell::RefCell::new(tip(""));
    let numeral = |n: i64| if n < 0 { format!("(- {})", -n) } else { n.to_string() };
    let operand = || prop_oneof![-9i64..9, -100_000i64..100_000];
    proptest!(seeded(200), |(a in operand(), b in operand())| {
        let mut cases = vec![("+", numeral(a + b)), ("-", numeral(a - b)), ("*", numeral(a * b))];
        cases.extend([("<", a < b), ("<=", a <= b), (">", a > b), (">=", a >= b)].map(|(name, value)| (name, value.to_string())));
        if b != 0 {
            cases.extend([("div", numeral(a.div_euclid(b))), ("mod", numeral(a.rem_euclid(b)))]);
        }
        for (operator, value) in cases {
            prop_assert_eq!(loaded.borrow_mut().answer(&format!("({operator} {} {})", numeral(a), numeral(b))), value);
        }
    });
}

#[test]
fn what_smt_lib_leaves_open_has_no_value() {
    let mut loaded = tip("
        (declare-const unknown (par (a) a))
        (define-fun bad () Int (div 1 0))
        (define-fun guarded ((b Bool)) Nat (ite b (p Z) Z))
    ");
    for term in ["(p Z)", "(mod 1 0)", "bad", "(_ unknown Int)", "(guarded true)"] {
        assert_eq!(loaded.try_value(term), None, "{term}");
    }
    assert_eq!(loaded.answer("(guarded false)"), "Z");
}

#[test]
fn no_function_works_before_it_has_all_its_arguments() {
    let mut loaded = tip("(define-fun-rec climb ((x Nat) (y Nat)) Nat (S (climb (S x) y)))");
    let call = loaded.workspace.compile_expression(loaded.file, "(climb Z Z)").unwrap().0;
    let Node::Call(partial, Tree::LEAF) = loaded.workspace.forest().node(call) else { panic!("a call") };
    assert!(loaded.evaluator.evaluate(loaded.workspace.forest_mut(), partial, &mut 1000).is_ok());
}

#[test]
fn only_hypotheses_that_surely_finish_become_premises() {
    let functions = "
        (define-fun-rec rising ((x (list Int))) Bool
          (match x (((cons y z) (match z (((cons w ws) (and (< y w) (rising (cons w ws)))) (nil true)))) (nil true))))
        (define-fun-rec down ((x Int)) Bool (ite (= x 0) true (down (- x 1))))
        (define-fun-rec swap ((x Nat) (y Nat)) Bool (match x ((Z true) ((S z) (swap (S y) z)))))
        (define-funs-rec ((ping ((x Nat)) Bool) (pong ((x Nat)) Bool)) ((pong x) (match x ((Z true) ((S y) (ping y))))))
        (define-funs-rec ((tick ((x Nat)) Bool) (tock ((x Nat)) Bool)) ((tock x) (match x ((Z true) ((S y) (tick x))))))
    ";
    let total = ["(elem i xs)", "(rising xs)", "(ping n)", "(= (div i 2) i)", "(not (= (len xs) n))"];
    let partial =
        ["(spin n)", "(down i)", "(swap n n)", "(tick n)", "(= (head xs) i)", "(= (div 2 i) i)", "(elem i (tail xs))"];
    for (hypotheses, premises) in [(&total[..], 1), (&partial[..], 0)] {
        for hypothesis in hypotheses {
            let loaded =
                tip(&format!("{functions}(prove (forall ((n Nat) (i Int) (xs (list Int))) (=> {hypothesis} false)))"));
            assert_eq!(
                loaded.workspace.statement(loaded.claim("goal")).claim.premises.len() - 3,
                premises,
                "{hypothesis}"
            );
        }
    }
}

#[test]
fn goals_are_split_into_atoms_and_read_back() {
    let cases = [
        (
            "(prove (forall ((x Nat)) (=> (= x Z) (forall ((x Nat)) (and (= x x) (spin x))))))",
            "(prove (forall ((x Nat) (x_2 Nat)) (=> (= x Z) (and (= x_2 x_2) (spin x_2)))))",
        ),
        (
            "(prove (not (exists ((x Int)) (and (< x 0) (distinct x (- 1))))))",
            "(prove (forall ((x Int)) (=> (< x 0) (= x (- 1)))))",
        ),
        (
            "(declare-sort U 0) (declare-fun f (U) U) (declare-const u U) (assert (not (= (f u) u))) (check-sat)",
            "(prove (forall ((f (=> U U)) (u U)) (= (@ f u) u)))",
        ),
        (
            "(prove (par (a) (forall ((f (=> a a)) (g (=> a a))) (=> (= f g) (= g (lambda ((y a)) (@ f y)))))))",
            "(prove (par (a) (forall ((f (=> a a)) (g (=> a a))) (=> (= f g) (= g (lambda ((y a)) (@ f y)))))))",
        ),
        ("(prove (par (a) (forall ((x a)) (<= x x))))", "(prove (forall ((x Int)) (<= x x)))"),
    ];
    for (written, printed) in cases {
        let mut loaded = tip(written);
        assert_eq!(loaded.printed(loaded.claim("goal")), printed);
        let again = loaded.workspace.compile_claim(loaded.file, "again", printed).unwrap();
        assert_eq!(loaded.workspace.statement(again).claim, loaded.workspace.statement(loaded.claim("goal")).claim);
    }
}

#[test]
fn what_is_unsupported_or_wrong_is_refused_by_name() {
    let cases = [
        ("(push 1)", "the command `push` is not supported"),
        ("(assert true) (prove true)", "`assert` is not supported"),
        ("(prove true) (prove true)", "a second goal"),
        ("(declare-sort U 1)", "`declare-sort` with parameters"),
        ("(declare-const r Real)", "the sort `Real` is not supported"),
        ("(declare-const r (_ BitVec 8))", "the sort `BitVec` is not supported"),
        ("(prove (= 1.5 1))", "a decimal is not supported"),
        ("(prove (exists ((x Nat)) true))", "`exists` is not supported here"),
        ("(prove (=> (forall ((x Nat)) (spin x)) false))", "`forall` is not supported here"),
        ("(prove (forall ((f (=> Nat Nat))) (distinct f f)))", "`=` at a sort that holds functions"),
        ("(prove (forall ((f (=> Nat Nat))) (elem f nil)))", "uses `=` at a sort parameter"),
        (
            "(define-fun has (par (b) (((y b)) Bool)) (elem (cons y nil) nil)) (prove (forall ((f (=> Nat Nat))) (has f)))",
            "uses `=` at a sort parameter",
        ),
        (
            "(prove (par (a) (forall ((c a)) (=> (= (lambda ((x a)) x) (lambda ((x a)) c)) false))))",
            "`=` at a sort that holds functions",
        ),
        ("(define-fun less (par (a) (((x a)) Bool)) (< x x)) (prove (less Z))", "expected a term of sort `Int`"),
        ("(declare-datatype Loop ((loop (again Loop))))", "no finite value"),
        ("(declare-datatype F ((none) (fn (run (=> F Nat)))))", "not under a function"),
        ("(declare-datatypes (a) ((box (put (get a)))))", "SMT-LIB 2.5"),
        ("(define-fun f ((x Nat)) Nat (f x))", "function `f`"),
        ("(define-fun f ((x Nat)) Nat (match x ((Z Z))))", "no case for `S`"),
        ("(define-fun f (par (a) (((x a)) Nat)) x)", "expected a term of sort `Nat`, but this is of sort `a`"),
        ("(define-fun len () Int 0)", "overloading is not supported"),
        ("(prove (= (len nil) Z))", "not determined"),
        ("(prove (= (lne (_ nil Nat)) Z))", "did you mean `len`?"),
        ("(prove (= Z 0))", "of sort `Int`"),
        ("(prove true", "never closed"),
    ];
    for (text, words) in cases {
        refuses("a.smt2", &[(&format!("{LISTS}{text}"), words)]);
    }
}

#[test]
fn nothing_after_exit_is_read() {
    let loaded = tip("(prove (= Z Z)) (exit) (assert false)");
    assert_eq!(loaded.workspace.file(loaded.file).claims.len(), 1);
}

#[test]
fn a_parameter_may_first_be_numeric_in_the_result_of_a_call() {
    let mut loaded = tip("(define-fun low (par (a) (((xs (list a)) (x a)) Bool)) (<= (head xs) x))");
    assert_eq!(loaded.answer("(low (cons 1 (_ nil Int)) 2)"), "true");
}
