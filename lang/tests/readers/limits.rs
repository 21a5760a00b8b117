//! Input at and past each limit, on a small stack.

use crate::{disp, load, refuses};
use treecert_lang::limits::{FILE_BYTES, NESTING, NUMERAL, SPELLED_OUT};

fn on_a_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

fn nested(open: &str, core: &str, close: &str, levels: usize) -> String {
    format!("{}{core}{}", open.repeat(levels), close.repeat(levels))
}

#[test]
fn deep_disp_is_read_up_to_the_limit() {
    on_a_small_stack(|| {
        let forms = [
            ("succ (", ")"),
            ("[", "]"),
            ("x.fst == (", ")"),
            ("if x then x else ", ""),
            ("match x { _ => ", " }"),
            ("{ let y := x; ", " }"),
        ];
        for (open, close) in forms {
            let text = |levels| format!("claim c := forall {{x : Nat}} => ({}) = t", nested(open, "x", close, levels));
            let loaded = disp(&text(NESTING - 5));
            assert!(loaded.printed(loaded.claim("c")).len() < 2010);
            refuses("a.disp", &[(&text(NESTING + 1), "nested more than"), (&text(200_000), "nested more than")]);
        }
        let arrows = |levels| format!("claim c := t : {}", nested("Nat -> ", "Nat", "", levels));
        let loaded = disp(&arrows(NESTING - 5));
        assert!(loaded.printed(loaded.claim("c")).ends_with('…'));
        let chain = |link: &str| format!("a := {{x}} => x{}", link.repeat(200_000));
        refuses(
            "a.disp",
            &[
                (&arrows(200_000), "nested"),
                (&chain(" && x"), "nested"),
                (&chain(".fst"), "nested"),
                ("a := t[2000]", "nested"),
            ],
        );
    });
}

#[test]
fn deep_tip_is_read_up_to_the_limit() {
    on_a_small_stack(|| {
        for (open, close) in
            [("(not ", ")"), ("(ite x x ", ")"), ("(= x ", ")"), ("(and x (or x ", "))"), ("(let ((x x)) ", ")")]
        {
            let text = |levels: usize| {
                format!("(prove (forall ((x Bool)) {}))", nested(open, "x", close, levels / close.len()))
            };
            let loaded = load("a.smt2", &text(NESTING - 6));
            assert!(loaded.printed(loaded.claim("goal")).len() < 2010);
            refuses("a.smt2", &[(&text(NESTING), "nested more than")]);
        }
        refuses("a.smt2", &[(&format!("(prove (= 0 (+ {})))", "1 ".repeat(100_000)), "more than")]);
    });
}

#[test]
fn long_flat_input_is_read_or_refused() {
    on_a_small_stack(|| {
        let list = |item: &str, count| format!("claim c := forall {{x : Nat}} => [{}] = t", item.repeat(count));
        for text in [
            list("pair 1 2, ", 50_000),
            list("x, ", SPELLED_OUT - 5),
            format!("claim c := forall {{x}} => x{}", " x".repeat(50_000)),
        ] {
            let loaded = disp(&text);
            assert!(loaded.printed(loaded.claim("c")).ends_with('…'));
        }
        refuses("a.disp", &[(&list("x, ", SPELLED_OUT + 1), "levels deep in lists")]);
    });
}

#[test]
fn numerals_files_and_types_have_a_largest_size() {
    let doubling: String = (0..40).map(|level| format!("type T{} := Pair T{level} T{level}\n", level + 1)).collect();
    refuses(
        "a.disp",
        &[
            (&format!("a := {}", NUMERAL + 1), "may be at most"),
            (&format!("a := {}", "9".repeat(1000)), "may be at most"),
            (&" ".repeat(FILE_BYTES + 1), "larger than 32 MiB"),
            (&format!("type T0 := Nat\n{doubling}"), "more than 2000 parts"),
        ],
    );
    refuses("a.smt2", &[(&format!("(prove (= 0 {}))", "9".repeat(40)), "more than 128 bits")]);
}
