//! `treecert optimize`, overlays, and the same through the library.

use crate::samples::BRIEF;
use crate::sandbox::{Ran, Sandbox};
use serde_json::{Value, json};
use treecert::optimize::{Context, Request};
use treecert::{Checker, Options, Project, Status};

const LISTS: &str = "\
type Turn := List Nat -> List Nat
rec join := {xs, ys} => if (is_nil xs) { ys } else { cons (head xs) (join (tail xs) ys) }
rec reverse := {xs} => if (is_nil xs) { nil } else { join (reverse (tail xs)) [head xs] }
rec pour := {xs, acc} => if (is_nil xs) { acc } else { pour (tail xs) (cons (head xs) acc) }
fast := {xs} => pour xs nil
slower := {xs} => join (reverse xs) nil
rec copy := {xs} => if (is_nil xs) { nil } else { cons (head xs) (copy (tail xs)) }
rec stalls := {xs} => if (is_nil xs) { nil } else { stalls xs }
palindrome := {rev, xs} => rev xs == xs
sniffs := {rev} => rev == id
";

const STREAMS: &str = "\
open use \"std/stream\"
type Weak := WeakItems Nat
give := {x, next} => running (emit (yield x) next)
counting := s_new ({n} => give n (succ n)) zero
hesitant := s_new ({p} => if (p.fst) { running (emit skip (pair false p.snd)) } else { give p.snd (pair true (succ p.snd)) }) (pair true zero)
first_item := {s} => { let step := s_step (unskip s); if (step.is_finished) { 0 } else if (step.step_draw.is_yield) { step.step_draw.yielded_item } else { 0 } }
two_steps := {s} => bounded s 2
";

fn lists() -> Sandbox {
    Sandbox::with(&[("a.disp", LISTS)])
}

fn optimize(sandbox: &Sandbox, words: &str, code: i32) -> Value {
    sandbox.json(&format!("optimize a.disp {words}")).exits(code).rows().remove(0)
}

fn each(found: &Value, key: &str) -> Value {
    found["candidates"].as_array().unwrap().iter().map(|candidate| candidate[key].clone()).collect()
}

#[test]
fn the_accumulator_is_chosen_over_the_quadratic_reverse() {
    let sandbox = lists();
    let found = optimize(&sandbox, "reverse slower fast --type Turn", 0);
    assert_eq!((&found["chosen"], each(&found, "name")), (&json!("fast"), json!(["fast", "slower"])));
    let gain =
        |size: usize| found["steps"][size].as_f64().unwrap() / found["candidates"][0]["steps"][size].as_f64().unwrap();
    assert!(gain(3) > 2.0 * gain(1) && gain(1) > 1.0, "{found}");
    assert_eq!(found["tree"].as_str(), Some(sandbox.run("eval a.disp fast --tree").out.trim()));

    let kept = optimize(&sandbox, "fast reverse --type Turn --write", 0);
    assert!(kept["chosen"].is_null() && !sandbox.path("a.opt.disp").exists());
    sandbox.run("optimize a.disp fast reverse --type Turn").prints("Keep fast: no Proved candidate takes fewer steps.");
}

#[test]
fn the_steps_on_given_inputs_are_exactly_those_of_eval() {
    let sandbox = lists();
    let found = optimize(&sandbox, "reverse fast --type Turn --input [1,2,3,4] --input []", 0);
    let steps = |expression: &str| sandbox.json(&format!("eval a.disp {expression}")).rows()[0]["steps"].clone();
    assert_eq!(found["steps"], json!([steps("reverse([1,2,3,4])"), steps("reverse([])")]));
    assert_eq!(each(&found, "steps"), json!([[steps("fast([1,2,3,4])"), steps("fast([])")]]));
}

#[test]
fn a_wrong_candidate_is_refuted_and_the_same_bug_then_falls_to_the_battery() {
    let found = optimize(&lists(), "reverse id copy fast --type Turn", 0);
    assert_eq!((&found["chosen"], each(&found, "verdict")), (&json!("fast"), json!(["proved", "refuted", "refuted"])));
    assert_eq!(
        (each(&found, "searched"), each(&found, "battery")),
        (json!([true, true, false]), json!([null, null, true]))
    );

    let later = lists();
    optimize(&later, "reverse id --type Turn", 1);
    assert_eq!(each(&optimize(&later, "reverse copy --type Turn", 1), "battery"), json!([true]));
}

#[test]
fn an_open_candidate_never_wins() {
    let sandbox = lists();
    let found = optimize(&sandbox, "reverse fast --type Turn --budget 10", 3);
    assert_eq!(
        (each(&found, "verdict"), &found["chosen"], &found["tree"]),
        (json!(["open"]), &json!(null), &json!(null))
    );
    assert_eq!(sandbox.run(&format!("optimize a.disp reverse stalls --type Turn --tree {BRIEF}")).exits(3).out, "");
}

#[test]
fn a_context_that_inspects_its_hole_is_refused_with_a_witness() {
    let sandbox = lists();
    let found = optimize(&sandbox, "reverse fast --type Turn --context sniffs --context-type Bool --write", 1);
    assert_eq!((&found["context"]["verdict"], &found["chosen"]), (&json!("refuted"), &json!(null)));
    assert!(found["context"]["witness"][0]["other"].is_string() && !sandbox.path("a.opt.disp").exists());
}

#[test]
fn removing_skips_is_licensed_for_a_reader_of_items_and_refused_under_bounded() {
    let sandbox = Sandbox::with(&[("a.disp", STREAMS)]);
    let licensed =
        optimize(&sandbox, "hesitant counting --type Weak --context first_item --context-type Nat --write", 0);
    assert_eq!(licensed["chosen"], "counting");
    assert_eq!(sandbox.json("check a.disp").exits(0).row("hesitant_whole")["certificate"], licensed["certificate"]);

    let refused = optimize(&sandbox, "hesitant counting --type Weak --context two_steps --context-type Weak", 1);
    assert_eq!((&refused["context"]["verdict"], &refused["chosen"]), (&json!("refuted"), &json!(null)));
    assert_eq!(each(&refused, "verdict"), json!(["proved"]));
    assert_eq!(each(&optimize(&sandbox, "hesitant counting --type Items(Nat)", 1), "verdict"), json!(["refuted"]));
}

#[test]
fn check_certifies_the_overlay_and_optimize_prints_its_tree() {
    let sandbox = lists();
    sandbox.run("optimize a.disp").exits(2).says("there is no a.opt.disp");
    let mut command = sandbox.command("optimize a.disp reverse fast --type Turn --write --context palindrome");
    command.args(["--context-type", "List Nat -> Bool"]);
    Ran::of(&mut command).exits(0).says("a.opt.disp");
    let overlay = sandbox.read("a.opt.disp");
    Ran::of(&mut command).exits(0);
    assert_eq!(sandbox.read("a.opt.disp"), overlay);

    let checked = sandbox.json("check a.disp --store fresh --pack a.pack").exits(0);
    assert_eq!(checked.verdicts(), ["reverse_replaced proved", "reverse_context proved", "reverse_whole proved"]);
    assert_eq!(sandbox.json("replay . --pack a.pack").exits(0).verdicts(), checked.verdicts());
    let tree = sandbox.run("optimize a.disp reverse_whole --tree").exits(0).out;
    assert_eq!(tree, sandbox.run("eval a.disp palindrome(fast) --tree").out);
    sandbox.run("optimize a.disp --tree").exits(2).says("name its claim");

    sandbox.write("a.opt.disp", "open use \"a.disp\"\nmine := {xs} => xs\nclaim wrong := reverse ~[Turn] mine");
    sandbox.run("check a.disp").exits(1).prints("Refuted  wrong");
    assert_eq!(sandbox.run("optimize a.disp reverse --tree").exits(1).out, "");
    assert_eq!(optimize(&sandbox, "reverse mine fast --type Turn --write", 0)["chosen"], "fast");
    assert_eq!(sandbox.json("optimize a.disp").exits(1).verdicts(), ["wrong refuted", "reverse_replaced proved"]);
}

#[test]
fn a_bad_request_names_its_fault() {
    let sandbox = lists();
    sandbox.run("optimize a.disp reverse fastt --type Turn").exits(2).says("fastt");
    sandbox.run("optimize a.disp reverse fast --type Trun").exits(2).says("Trun");
    sandbox.run("optimize a.disp reverse fast").exits(2).says("--type");
    sandbox.run("optimize a.disp reverse fast --type Turn --input [1,").exits(2).says("never closed");
    sandbox.run("optimize a.disp reverse fast --type Turn --context sniffs").exits(2).says("--context-type");
    sandbox.run("optimize . reverse fast --type Turn").exits(2).says("not a folder");
}

#[test]
fn the_library_gives_one_certificate_for_the_whole_program() {
    let mut checker = Checker::new(Project::from_text("a.disp", LISTS).unwrap(), Options::default());
    let context = Some(Context { function: "palindrome", ty: "List Nat -> Bool" });
    let request =
        Request { original: "reverse", ty: "Turn", candidates: &["{xs} => pour xs []"], context, inputs: &[] };
    let found = checker.optimize(request).unwrap();
    assert_eq!(found.status(), Status::Holds);
    let whole = found.rewrite.unwrap().whole;
    let settled = checker.pack(std::slice::from_ref(&whole)).replay().unwrap();
    assert_eq!(settled, Vec::from_iter(whole.finding.settled()));
    let (workspace, file) = (&mut checker.project.workspace, whole.statement);
    let file = workspace.statement(file).file;
    let stated =
        workspace.compile_claim(file, "whole", "palindrome reverse ~[List Nat -> Bool] palindrome fast").unwrap();
    assert_eq!(checker.claim_id(stated), whole.claim);
}
