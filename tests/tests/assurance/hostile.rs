//! Small inputs that ask for a great deal are refused soon, within 1 GiB.
#![cfg(target_os = "linux")]

use crate::sandbox::{Ran, Sandbox, TREECERT, TREECERT_REPLAY};
use std::path::Path;
use treecert::lang::Workspace;
use treecert::lang::limits::{FILE_BYTES, NESTING, NUMERAL};
use treecert_kernel::Tree;
use treecert_testkit::bytes::pack_of;
use treecert_testkit::cases;
use treecert_testkit::script::Script;

/// `fans n t` builds over 2^n different nodes, and `spin n t` makes as many calls and builds next to none.
const PROGRAMS: &str = "
let fans = fix (\\fans. t (t id t) (\\_ p path. t (fans p (t path)) (fans p (t path t))))
let spin = fix (\\spin. t (t id t) (\\_ p x. spin p (spin p x)))
let grow = fix (\\grow x. grow (t x))
let sink = fix (\\sink x. t (sink x))
data Any = t | t $0 : Any | t $0 $1 : Any Any
";

/// Runs a program with 1 GiB of address space, and so many seconds of CPU time that only a runaway meets them.
fn capped(sandbox: &Sandbox, program: &str, arguments: &str) -> Ran {
    let script = format!("ulimit -v 1048576; ulimit -t 120; time \"$0\" {arguments}");
    Ran::of(sandbox.program("bash").env("TIMEFORMAT", "%U s + %S s").args(["-c", &script, program]))
}

#[test]
fn a_small_pack_cannot_make_replay_run_long_or_grow_large() {
    let refutations = [
        ("a run that piles up calls", "sink t = #"),
        ("a run that never ends", "loop t = #"),
        ("a run that piles up nodes", "grow t = #"),
        ("many long runs", "spin 17 t = t #"),
        ("many large results", "fans 17 t = #"),
        ("many large comparisons", "fans 17 t : Any => t = t #"),
    ];
    for (what, claim) in &refutations[..cases(2, refutations.len())] {
        let line = |number: usize| {
            format!("refute hostile | {}\n", claim.replace('#', &format!("(t {} {})", number / 10, number % 10)))
        };
        let bytes =
            pack_of(&Script::new(&(PROGRAMS.to_owned() + &(0..100).map(line).collect::<String>()), 0)).0.to_bytes();
        assert!(bytes.len() < 32 << 10);
        let sandbox = Sandbox::with(&[]);
        sandbox.write("hostile.pack", &bytes);
        let ran = capped(&sandbox, TREECERT_REPLAY, "hostile.pack").exits(1).says("is past the limit of");
        println!("{what}, {} bytes: {}", bytes.len(), ran.err.lines().last().unwrap());
    }
}

#[test]
fn a_tree_a_million_deep_is_read_printed_and_dropped_on_a_small_stack() {
    let job = || {
        let mut workspace = Workspace::default();
        let file = workspace.load_text(Path::new("deep.disp"), "").unwrap();
        let (number, ty) = workspace.compile_expression(file, "1000000").unwrap();
        let stems = (0..1_000_000).fold(Tree::LEAF, |tree, _| workspace.forest_mut().stem(tree));
        let printer = workspace.printer(file, workspace.forest());
        (printer.tree(number, ty), printer.tree(stems, None), treecert::to_ternary(workspace.forest(), stems))
    };
    let (number, stems, ternary) =
        std::thread::Builder::new().stack_size(256 << 10).spawn(job).unwrap().join().unwrap();
    assert_eq!(number, "1000000");
    assert!(stems.starts_with("t (t (") && stems.contains('…'), "{stems}");
    assert!(ternary.is_some_and(|text| text.len() == 1_000_001));
}

#[test]
fn a_program_that_inspects_its_variable_is_refuted() {
    let sandbox = Sandbox::with(&[("a.disp", "claim never := forall {n : Nat} => is_leaf n = false")]);
    assert_eq!(sandbox.json("check a.disp").exits(1).row("never")["witness"][0]["tree"], "0");
}

#[test]
fn source_past_a_limit_is_refused() {
    let nested = |open: &str, middle: &str, close: &str| {
        format!("{}{middle}{}", open.repeat(100 * NESTING), close.repeat(100 * NESTING))
    };
    let doubling: String = (0..80).map(|level| format!("type T{} := Pair T{level} T{level}\n", level + 1)).collect();
    let files = [
        ("size.disp", " ".repeat(FILE_BYTES + 1)),
        ("brackets.disp", format!("claim deep := {} : Tree", nested("(", "t", ")"))),
        ("lambdas.disp", format!("claim deep := ({}) : Tree", nested("{x} => ", "x", ""))),
        ("arrows.disp", format!("claim deep := t : {}", nested("Nat -> ", "Nat", ""))),
        ("numeral.disp", format!("claim large := {} : Nat", NUMERAL + 1)),
        ("types.disp", format!("type T0 := Nat\n{doubling}claim large := t : T80")),
        ("brackets.smt2", format!("(prove {})", nested("(not ", "true", ")"))),
    ];
    for (name, text) in files {
        capped(&Sandbox::with(&[(name, &text)]), TREECERT, &format!("check {name} --jobs 1")).exits(2).says(name);
    }
}
