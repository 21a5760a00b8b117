//! Verdicts on TIP goals where the SMT-LIB meaning and a run of the program could part ways.

use crate::sandbox::Sandbox;
use serde_json::Value;

const DECLARATIONS: &str = "
    (declare-datatype list (par (a) ((nil) (cons (head a) (tail (list a))))))
    (declare-datatype Nat ((Z) (S (p Nat))))
    (define-fun-rec spin ((x Nat)) Bool (spin x))
    (define-fun-rec map (par (a b) (((f (=> a b)) (x (list a))) (list b)))
      (match x ((nil (_ nil b)) ((cons y ys) (cons (@ f y) (map f ys))))))
";

fn checked(goal: &str) -> Value {
    let sandbox = Sandbox::with(&[("a.smt2", &format!("{DECLARATIONS}(prove {goal})"))]);
    sandbox.json("check a.smt2 --budget 2000000").row("goal")
}

#[test]
fn a_goal_that_depends_on_an_unspecified_value_is_never_decided_by_it() {
    let goals = [
        "(forall ((x Nat)) (=> (= (p x) Z) (= x (S Z))))",
        "(forall ((x Nat)) (=> (spin x) false))",
        "(forall ((x Int) (y Int)) (=> (= (div x 0) y) false))",
        "(= (p Z) Z)",
        "(distinct (p Z) Z)",
        "(= (mod 1 0) 1)",
    ];
    for goal in goals {
        assert_eq!(checked(goal)["verdict"], "open", "{goal}");
    }
}

#[test]
fn true_goals_are_proved() {
    let goals = [
        "(forall ((x Nat)) (=> (distinct x Z) (= (S (p x)) x)))",
        "(= (ite true 1 (div 1 0)) 1)",
        "(par (a) (forall ((f (=> a a))) (= f (lambda ((x a)) (@ f x)))))",
        "(= (lambda ((x Nat)) x) (lambda ((x Nat)) (match x ((Z Z) ((S y) (S y))))))",
        "(par (a b) (forall ((f (=> a b)) (g (=> a b)) (xs (list a))) (=> (= f g) (= (map f xs) (map g xs)))))",
    ];
    for goal in goals {
        assert_eq!(checked(goal)["verdict"], "proved", "{goal}");
    }
}

#[test]
fn a_witness_is_in_tip_syntax() {
    let cases = [
        ("(forall ((x Int)) (>= x 0))", "(- 1)"),
        ("(forall ((xs (list Nat))) (= xs (_ nil Nat)))", "(cons Z (_ nil Nat))"),
        ("(par (a) (forall ((x a) (y a)) (= x y)))", "@leaf"),
        ("(forall ((f (=> Nat Bool))) (@ f Z))", "(lambda ((n Nat)) false)"),
    ];
    for (goal, witness) in cases {
        assert_eq!(checked(goal)["witness"][0]["shown"], witness, "{goal}");
    }
}
