//! What the disp reader says of bad input.

use crate::{refusal, refuses, seeded};
use proptest::prelude::*;
use treecert_lang::Workspace;

#[test]
fn an_error_shows_its_place_its_line_and_a_near_name() {
    let shown = refusal("a.disp", "double := {n} => n\n/* é */ x := duoble 2\n").to_string();
    let expected = "error: unknown name `duoble`\n  --> a.disp:2:14\n  |\n2 | /* é */ x := duoble 2\n  |              ^^^^^^\n  |\n  = help: did you mean `double`?";
    assert_eq!(shown, expected);
}

#[test]
fn each_mistake_is_named() {
    refuses(
        "a.disp",
        &[
            ("a := (t", "this `(` is never closed"),
            ("a := \"x", "this string is never closed"),
            ("a := 1 + 2", "unexpected character `+`"),
            ("a := 1\na := 2", "`a` is defined twice"),
            ("f := {x} => f x", "starts with `rec`"),
            ("a := b\nb := 1", "defined further down"),
            ("data Bool := false | true\nclaim c := false", "`true` is not the leaf"),
            ("claim c := id : Nat -> N\ntype N := Nat", "unknown type `N`"),
            ("a := add 1 2", "`open use \"std/nat\"` defines it"),
            ("open use \"std/lists\"", "did you mean `std/list`?"),
            ("a := { x := 1 }", "records are not supported"),
            ("open given { x : Nat }", "`given` is not supported"),
            ("a : Nta := 1", "did you mean `Nat`?"),
            ("a : List := []", "`List` takes 1 type, not 0"),
            ("a := (Nat -> Nat) 1", "a function type is not a value"),
            ("type F := Nat -> Nat\na := F 1", "no recognizer"),
            ("claim c := forall {n : Nat, m : refine Nat (tree_eq n)} => t", "cannot depend on a variable"),
            ("data D := c (f : D -> Nat)", "not under a function"),
            ("data D A := c (x : D (List A)) | e", "nested data type"),
            ("data D := a as t t | b (x : Nat) as t x", "both this shape and that of `a`"),
            ("data D := a (x : Nat) as t x x", "exactly once"),
            ("data D := a (x : A)", "a parameter is listed after the name"),
            ("data L R := c (x : List R)\ntype S := codata id (L S)", "only as a whole field"),
            ("f := {n} => match n { zero => 0 }", "no arm for `succ`"),
            ("f := {n} => match n { zero => 0; cons a b => 1 }", "of another type"),
            ("f := {n} => match n { succ zero => 0; _ => 1 }", "patterns do not nest"),
            ("f := {n} => match n { succ => 0; _ => 1 }", "`succ` has 1 field, not 0"),
            ("f : Nat := 1\nclaim f := t", "already has a claim named `f`"),
            ("claim c := forall {n : Nat} => t by induction m", "unknown variable `m`"),
            ("claim c := t using d\nclaim d := t", "must be stated before"),
            ("refute d := t t\nclaim c := t using d", "no lemma"),
            ("a := \u{1b}[31m", "unexpected character `\\u{1b}`"),
        ],
    );
    refuses(
        "a.ternary",
        &[
            ("2 0", "expected a tree"),
            ("20", "ends before"),
            ("000", "the tree has ended"),
            ("13", "expected 0, 1 or 2"),
        ],
    );
    refuses("a.dag", &[("a b △", "`b` is not bound"), ("a △ △ △", "at most three words")]);
}

#[test]
fn a_definition_that_never_finishes_compiling_is_an_error_with_its_place() {
    let error = refusal("a.disp", "rec grow := {n} => succ (grow (succ n))\nf := {x} => if x { grow 3 } else { 0 }");
    assert!(error.message.starts_with("cannot compile `f`: the call `grow 3` did not finish"), "{error}");
    assert_eq!(error.location.unwrap().line, 2);
}

const DISP_WORDS: &str = "a b A t 0 2 \"s\" ( ) { } [ ] , ; \n := :: :=> : = == ==> => -> ~ | . /\\ && _ rec with let test claim type data as \
    match if then else forall by induction measure using refine quotient codata Nat List succ pair fix";
const TIP_WORDS: &str = "( ( ( ) ) ) a b L Int Bool 0 1 _ par match let lambda forall exists as @ = + - <= ite and not => true \
    prove define-fun define-fun-rec define-funs-rec declare-datatype declare-datatypes declare-sort declare-const assert nil cons";

/// Some words of a well-formed text are replaced, dropped or doubled.
fn mutated(text: &'static str, words: &'static str) -> impl Strategy<Value = String> {
    let words: Vec<&str> = words.split(' ').chain([""]).collect();
    prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(words)), 1..4).prop_map(move |edits| {
        let mut tokens: Vec<&str> = text.split(' ').collect();
        edits.iter().for_each(|(place, word)| *place.get_mut(&mut tokens) = word);
        tokens.join(" ")
    })
}

/// A text is refused with a place, or else its claims can be cut out and printed.
fn is_handled(name: &str, text: &str) -> bool {
    let mut workspace = Workspace::default();
    match workspace.load_text(name.as_ref(), text) {
        Err(error) => error.location.is_some() && error.to_string().contains(name),
        Ok(file) => workspace.file(file).claims.iter().all(|&claim| {
            let problem = workspace.problem(claim);
            !workspace.claim_printer(claim, &problem.forest).claim(&problem.claim, &[]).is_empty()
        }),
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damaged_disp_never_panics(text in mutated(
        "data L A := e as t | c ( x : A ) ( r : L A ) \n type Q := quotient ( L Nat ) id \n \
         rec a :: { b : L A } -> Nat :=> match b { e => 0 ; c _ r => succ ( a r ) } \n \
         claim b := forall { b : Q , f : Nat -> Nat } => a b == 2 ==> f ( if b then 0 else 2 ) ~ [ Nat ] a [ t , b ] by induction b using a",
        DISP_WORDS,
    )) {
        prop_assert!(is_handled("a.disp", &text));
    }

    #[test]
    fn damaged_tip_never_panics(text in mutated(
        "( declare-datatype L ( par ( a ) ( ( nil ) ( cons ( h a ) ( r ( L a ) ) ) ) ) ) \
         ( define-fun-rec b ( par ( a ) ( ( ( x ( L a ) ) ) Int ) ) ( match x ( ( nil 0 ) ( ( cons a y ) ( + 1 ( b y ) ) ) ) ) ) \
         ( prove ( par ( a ) ( forall ( ( x ( L a ) ) ( f ( => Int Bool ) ) ) ( => ( @ f 1 ) ( let ( ( a ( r x ) ) ) ( <= ( b a ) ( b ( _ nil a ) ) ) ) ) ) ) )",
        TIP_WORDS,
    )) {
        prop_assert!(is_handled("a.smt2", &text));
    }
}
