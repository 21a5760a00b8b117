//! What the commands print, and how they exit.

use crate::samples::{ARITHMETIC, ARITHMETIC_VERDICTS, BRIEF, LOOPING};
use crate::sandbox::{Ran, Sandbox, TREECERT, TREECERT_REPLAY};
use serde_json::json;
use std::fs::File;
use std::io::{BufRead, BufReader};

fn check(source: &str, flags: &str) -> Ran {
    Sandbox::with(&[("a.disp", source)]).run(&format!("check a.disp {BRIEF} {flags}"))
}

#[test]
fn the_exit_code_is_that_of_the_worst_item() {
    check(ARITHMETIC, "").exits(0).prints("3 proved, 1 refuted as stated; 1 test passed; 4 searched");
    check("test succ 1 = 2", "").exits(0);
    check("test succ 1 = 3", "").exits(1).prints("Failed   test succ 1 = 3  at a.disp:1:").prints("left:  2");
    check("claim no := id : Tree -> Nat", "").exits(1);
    check("refute yes := succ : Nat -> Nat", "").exits(1).prints("but stated as `refute`");
    check(LOOPING, "").exits(3);
    check(&format!("{LOOPING}claim no := id : Tree -> Nat"), "").exits(1);
    check("two := 2", "").exits(2).says("nothing to check");
}

#[test]
fn json_has_a_line_for_each_claim_in_source_order() {
    let ran = check(&format!("{ARITHMETIC}{LOOPING}"), "--format json").exits(3);
    assert_eq!(ran.verdicts(), [&ARITHMETIC_VERDICTS[..], &["total open"]].concat());
    assert_eq!(ran.rows().len(), 5);
    let (proved, open) = (ran.row("right_zero"), ran.row("total"));
    assert_eq!([&proved["file"], &proved["searched"], &proved["line"]], [&json!("a.disp"), &json!(true), &json!(4)]);
    assert!(
        [&proved["claim"], &proved["certificate"], &open["claim"]].iter().all(|id| id.as_str().unwrap().len() == 64)
    );
    assert_eq!(ran.row("unchanged")["witness"], json!([{ "name": "a", "tree": "200", "shown": "1" }]));
    assert!(open["reason"].is_string() && open["detail"].is_string() && open["certificate"].is_null());
}

#[test]
fn a_witness_has_both_sides_where_they_differ() {
    let row = check("claim leaks := id : (Nat -> Nat) -> Tree", "--format json").exits(1).row("leaks");
    assert!(row["witness"][0]["other"].is_string());
    assert_ne!(row["witness"][0]["tree"], row["witness"][0]["other"]);
}

#[test]
fn a_stream_refutation_shows_both_prefixes() {
    let source = r#"open use "std/stream"
by := {step} => s_new ({n} => running (emit (yield n) (step n))) 0
claim same := by succ ~[Items Nat] by ({n} => if (n == 2) { 7 } else { succ n })"#;
    check(source, "")
        .exits(1)
        .prints("left stream:  yield 0, yield 1, yield 2, yield 3\n")
        .prints("right stream: yield 0, yield 1, yield 2, yield 7\n");
}

#[test]
fn bad_input_is_named_with_its_place() {
    check("claim c := sucx : Nat -> Nat", "").exits(2).says("a.disp:1:12").says("succ");
    check(ARITHMETIC, "--jobs 0").exits(2);
    check(ARITHMETIC, "--shard 3/2").exits(2).says("I from 1 to N");
    check(ARITHMETIC, "--timeout 0").exits(2).says("positive");
    check(ARITHMETIC, "--pack a.disp").exits(2).says("not a pack");
    check(ARITHMETIC, "--pack nowhere/a.pack").exits(2).says("nowhere/a.pack");
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC), ("empty/notes.txt", ""), ("bad.pack", "not a pack")]);
    sandbox.run("check absent.disp").exits(2).says("absent.disp");
    sandbox.run("check empty").exits(2).says("nothing to check");
    sandbox.run("check").exits(2).says("treecert init");
    sandbox.run("replay a.disp --pack bad.pack").exits(2).says("bad.pack is not a readable pack");
    sandbox.run("replay a.disp --pack absent.pack").exits(2).says("absent.pack");
    sandbox.run("store stats --format junit").exits(2).says("text, json");
}

#[test]
fn claims_are_chosen_by_name() {
    assert_eq!(
        check(ARITHMETIC, "--format json --only r* --only plus").verdicts(),
        ["plus proved", "right_zero proved"]
    );
    check(ARITHMETIC, "--only plus --only minus").exits(2).says("no claim is named `minus`");
}

#[test]
fn only_the_files_asked_for_are_reported() {
    let user = "open use \"lib/a.disp\"\nclaim again := forall {n : Nat} => plus (plus n 0) 0 = n using right_zero";
    let sandbox = Sandbox::with(&[("lib/a.disp", ARITHMETIC), ("b.disp", user)]);
    assert_eq!(sandbox.json("check b.disp --pack b.pack").exits(0).verdicts(), ["again proved"]);
    sandbox.run("replay b.disp --pack b.pack").exits(0);
    assert_eq!(sandbox.json("check . b.disp").exits(0).rows().len(), 5);
}

#[test]
fn a_tip_file_has_one_claim() {
    let problem = "(declare-datatype Nat ((Z) (S (p Nat))))\n(prove (forall ((n Nat)) (= n Z)))";
    let row = Sandbox::with(&[("a.smt2", problem)]).json("check a.smt2").exits(1).row("goal");
    assert_eq!(row["witness"][0]["shown"], "(S Z)");
}

#[test]
fn replay_from_a_pack_writes_nothing_and_needs_every_certificate() {
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC)]);
    let checked = sandbox.json("check a.disp --pack a.pack").exits(0);
    let elsewhere = Sandbox::with(&[("a.disp", ARITHMETIC)]);
    elsewhere.write("a.pack", sandbox.read("a.pack"));
    assert_eq!(elsewhere.json("replay a.disp --pack a.pack").exits(0).verdicts(), ARITHMETIC_VERDICTS);
    elsewhere.run("replay a.disp").exits(1).prints("4 missing");
    assert_eq!(elsewhere.path("").read_dir().unwrap().count(), 2);

    let id = checked.row("right_zero")["claim"].as_str().unwrap().to_owned();
    Ran::of(elsewhere.program(TREECERT_REPLAY).args(["a.pack", "--proved", &id])).exits(0).prints(&id);
    Ran::of(elsewhere.program(TREECERT_REPLAY).args(["a.pack", "--refuted", &id])).exits(1);

    elsewhere.write("a.disp", format!("{ARITHMETIC}claim more := succ : Nat -> Nat"));
    let row = elsewhere.json("replay a.disp --pack a.pack").exits(1).row("more");
    assert_eq!([&row["verdict"], &row["reason"]], ["missing", "never-made"]);
}

#[test]
fn eval_runs_expressions_and_ternary_text() {
    let sandbox =
        Sandbox::with(&[("a.disp", &format!("{ARITHMETIC}{LOOPING}")), ("trees", "10\n200\n0\n"), ("cut", "20\n")]);
    let eval = |words: &[&str]| Ran::of(sandbox.command("eval").args(words));
    assert_eq!(eval(&["a.disp", "plus 2 (double 3)"]).exits(0).out, "8\n");
    assert_eq!(eval(&["t t", "--as", "Bool"]).exits(0).out, "false\n");
    assert_eq!(eval(&["succ 1", "--tree"]).exits(0).out, "20200\n");
    assert_eq!(eval(&["t t 1 2", "--format", "json"]).rows(), [json!({ "shown": "1", "tree": "200", "steps": 1 })]);
    eval(&["a.disp", "stalls 1", "--budget", "100000"]).exits(3).says("did not finish");
    eval(&["plus 1 1"]).exits(2).says("plus");
    let ternary = |file| Ran::of(sandbox.command("eval --ternary").stdin(File::open(sandbox.path(file)).unwrap()));
    assert_eq!(ternary("trees").exits(0).out, "200\n");
    ternary("cut").exits(2).says("line 1, column 3");
}

#[test]
fn a_project_needs_no_arguments() {
    let sandbox = Sandbox::with(&[("src/a.disp", ARITHMETIC), ("src/b.disp", "claim one := 1 : Nat")]);
    sandbox.run("init").exits(0);
    sandbox.run("init").exits(2).says("treecert.toml");
    sandbox.run("check").exits(0);
    let pack = sandbox.read("proofs.pack");
    sandbox.run("check src/b.disp").exits(0);
    sandbox.run("check --only plus").exits(0);
    assert!(sandbox.read("proofs.pack") == pack, "a check of a part must leave the project's pack whole");
    std::fs::remove_dir_all(sandbox.path(".treecert")).unwrap();
    Ran::of(sandbox.command("replay").current_dir(sandbox.path("src"))).exits(0).prints("4 proved");
    sandbox.run("check").exits(0).prints("0 searched");

    sandbox.write("treecert.toml", "budget = 0\nstore = \"other\"");
    sandbox.run("check --only right_zero").exits(3);
    sandbox.run("check --only right_zero --timeout 60").exits(0);
    sandbox.write("treecert.toml", "\nbudgte = 5");
    sandbox.run("check").exits(2).says("treecert.toml: line 2").says("budgte");
}

#[test]
fn reports_for_ci_keep_text_as_text() {
    let name = "<b>&\u{1b}[2J,\n::error::x.disp";
    let sandbox = Sandbox::with(&[(name, &format!("{LOOPING}claim no := id : Tree -> Nat\ntest 1 = 1"))]);
    let text = sandbox.run(&format!("check . {BRIEF} --junit report.xml")).exits(1).out;
    assert!(text.starts_with("<b>&\\u{1b}[2J,\\n::error::x.disp\n") && !text.contains('\u{1b}'), "{text}");

    let xml = String::from_utf8(sandbox.read("report.xml")).unwrap();
    assert!(
        xml.contains(
            r#"<testsuite name="&lt;b&gt;&amp;\u{1b}[2J,\n::error::x.disp" tests="3" failures="1" errors="1">"#
        )
    );
    assert!(xml.contains(r#"<failure type="Refuted" message="Refuted: no">"#), "{xml}");

    let github = sandbox.run(&format!("check . {BRIEF} --format github")).exits(1).out;
    let commands: Vec<&str> = github.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    assert_eq!(commands.len(), 2, "{github}");
    assert!(
        commands[0].starts_with(
            "::warning file=<b>&\\u{1b}[2J%2C\\n%3A%3Aerror%3A%3Ax.disp,line=2,col=7,title=Open%3A total::"
        )
    );
    assert!(commands[1].starts_with("::error file="));
}

#[test]
fn colour_needs_a_terminal_and_no_objection() {
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC)]);
    let is_coloured = |variables: &[&str]| {
        Ran::of(sandbox.command("check a.disp").envs(variables.iter().map(|name| (name, "1")))).out.contains('\u{1b}')
    };
    assert!(!is_coloured(&[]) && is_coloured(&["CLICOLOR_FORCE"]) && !is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let (sandbox, (reader, writer)) = (Sandbox::with(&[("a.disp", ARITHMETIC)]), std::io::pipe().unwrap());
    drop(reader);
    assert_eq!(Ran::of(sandbox.command("check a.disp").stdout(writer)).exits(0).err, "");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        Ran::of(Sandbox::with(&[]).program(TREECERT).args(["completions", shell])).exits(0).prints("shard");
    }
}

#[test]
fn watch_checks_again_after_each_change() {
    let sandbox = Sandbox::with(&[("a.disp", "open use \"b.disp\"\nclaim c := value : Nat"), ("b.disp", "value := 1")]);
    let mut child = sandbox.command("check a.disp --watch").spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    for next in ["value := (", "value := false"] {
        assert!(notes.any(|line| line.starts_with("watching")));
        sandbox.write("next", next);
        std::fs::rename(sandbox.path("next"), sandbox.path("b.disp")).unwrap();
    }
    assert!(notes.any(|line| line.starts_with("watching")));
    sandbox.interrupt(&child);
    Ran::from(child.wait_with_output().unwrap()).exits(130).prints("1 proved").prints("1 refuted");
}

#[test]
fn ctrl_c_keeps_what_was_finished() {
    let fermat = "rec times := {a, b} => if (is_zero a) { 0 } else { plus b (times (nat_pred a) b) }
cube := {n} => times n (times n n)
claim hard := forall {a : Nat, b : Nat, c : Nat} => plus (cube (succ a)) (cube b) = cube c ==> b = 0";
    let sandbox = Sandbox::with(&[("a.disp", &format!("{ARITHMETIC}{fermat}"))]);
    let mut child = sandbox.command("check a.disp --timeout 60 --format json").spawn().unwrap();
    while sandbox.json("replay a.disp").verdicts()[..4] != ARITHMETIC_VERDICTS {
        assert_eq!(child.try_wait().unwrap(), None, "the search ended before anything was kept");
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    sandbox.interrupt(&child);
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(130);
    assert_eq!(ran.row("hard")["reason"], "interrupted");
    assert_eq!(sandbox.json(&format!("check a.disp {BRIEF}")).exits(3).searched(), ["hard"]);
    for _ in 0..2 {
        assert_eq!(sandbox.json("check a.disp --timeout 0.2").exits(3).searched(), ["hard"]);
    }
}

#[test]
fn a_report_never_replaces_source() {
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC), ("b.disp", ARITHMETIC)]);
    sandbox.run("check --junit a.disp b.disp").exits(2).says("may not replace source");
    assert!(sandbox.read("a.disp") == ARITHMETIC.as_bytes());
}

#[test]
fn a_linked_folder_is_checked_once() {
    let sandbox = Sandbox::with(&[("src/a.disp", ARITHMETIC), ("other/b.disp", "claim no := id : Tree -> Nat")]);
    for (target, link) in
        [("../other", "src/lib"), (".", "src/again"), ("absent", "src/.#a.disp"), ("absent", "src/out")]
    {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    assert_eq!(sandbox.json("check src").exits(1).rows().len(), 5);
}

#[test]
fn a_check_of_some_claims_keeps_the_others_in_its_pack() {
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC)]);
    sandbox.run("check a.disp --pack a.pack").exits(0);
    let pack = sandbox.read("a.pack");
    sandbox.run("check a.disp --only plus --pack a.pack --store fresh").exits(0);
    assert!(sandbox.read("a.pack") == pack);
}
