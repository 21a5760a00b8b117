//! What is searched again and what is not, and that threads change nothing.

use crate::samples::{ARITHMETIC, ARITHMETIC_VERDICTS, BRIEF, LOOPING};
use crate::sandbox::Sandbox;
use treecert_bench::{KINDS, edit, generate};

const NOTHING: [&str; 0] = [];

fn checked(source: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("a.disp", source)]);
    sandbox.run("check a.disp --pack a.pack").exits(0);
    sandbox
}

#[test]
fn renaming_reformatting_and_moving_search_nothing() {
    let sandbox = checked(ARITHMETIC);
    assert_eq!(sandbox.json("check a.disp").exits(0).searched(), NOTHING);
    let renamed = ARITHMETIC.replace("plus", "sum").replace("right_zero", "unit").replace(" :=> ", " :=> // why\n  ");
    let (functions, claims) = renamed.split_once("test ").unwrap();
    sandbox.write("lib/functions.disp", functions);
    sandbox.write("a.disp", format!("open use \"lib/functions.disp\"\ntest {claims}"));
    let ran = sandbox.json("check .").exits(0);
    assert_eq!((ran.rows().len(), ran.searched()), (4, vec![]));
}

#[test]
fn an_edit_searches_only_the_claims_that_reach_it() {
    let sandbox = checked(ARITHMETIC);
    sandbox.write("a.disp", ARITHMETIC.replace("{ 0 }", "{ nat_pred n }"));
    let replayed = sandbox.json("replay ./a.disp").exits(1);
    assert_eq!(replayed.verdicts(), ["plus proved", "double missing", "right_zero proved", "unchanged missing"]);
    assert_eq!(replayed.row("double")["reason"], "stale");
    assert_eq!(sandbox.json("replay a.disp --pack a.pack").exits(1).row("double")["reason"], "perhaps-stale");
    let ran = sandbox.json("check a.disp").exits(0);
    assert_eq!((ran.searched(), &ran.row("unchanged")["battery"]), (vec!["double".into()], &true.into()));
}

#[test]
fn a_certificate_counts_for_no_other_statement() {
    let source = "low := {n} => succ n\nmid := {n} => low n\ntop := {n} => succ (mid n)
claim c := forall {n : Nat} => is_zero n ==> top n ~[Nat] 2";
    let sandbox = checked(source);
    for (old, new) in [("=> succ n", "=> n"), ("succ (mid n)", "mid n"), ("~[Nat]", "~[Bool]"), ("is_zero n ==> ", "")]
    {
        sandbox.write("a.disp", source.replace(old, new));
        for replay in ["replay a.disp", "replay a.disp --pack a.pack"] {
            assert_eq!(sandbox.json(replay).exits(1).verdicts(), ["c missing"], "{old}");
        }
    }
}

#[test]
fn open_is_remembered_for_its_budget_hints_and_lemmas() {
    let sandbox = Sandbox::with(&[("a.disp", LOOPING)]);
    let check = |flags: &str| sandbox.json(&format!("check a.disp {flags}")).exits(3);
    let (first, second) = (check(BRIEF), check(BRIEF));
    assert_eq!((first.searched(), second.searched()), (vec!["total".into()], vec![]));
    assert_eq!(first.row("total")["detail"], second.row("total")["detail"]);
    assert_eq!(check(&format!("{BRIEF} --retry")).searched(), ["total"]);
    assert_eq!(check("--budget 2000001").searched(), ["total"]);

    sandbox.write("a.disp", LOOPING.replace("stalls", "hangs"));
    let renamed = check(BRIEF);
    assert_eq!(renamed.searched(), NOTHING);
    assert!(!renamed.out.contains("stalls") && renamed.out.contains("hangs"), "{}", renamed.out);

    sandbox.write("a.disp", format!("{LOOPING}claim base := stalls 0 = 0"));
    assert_eq!(check(BRIEF).searched(), ["total", "base"]);
    assert_eq!(check(BRIEF).searched(), NOTHING);

    let law = "claim same := forall {n : Nat} => stalls n = stalls n";
    for hint in ["", " by induction n"] {
        sandbox.write("a.disp", format!("{}\n{law}{hint}", LOOPING.lines().next().unwrap()));
        assert_eq!(check(BRIEF).searched(), ["same"]);
    }
}

#[test]
fn a_discovered_lemma_serves_later_runs() {
    let programs = "rec join := {xs, ys} => if (is_nil xs) { ys } else { cons (head xs) (join (tail xs) ys) }
rec reverse := {xs} => if (is_nil xs) { nil } else { join (reverse (tail xs)) [head xs] }\n";
    let sandbox = checked(&format!("{programs}claim twice := forall {{xs : List Nat}} => reverse (reverse xs) = xs"));
    assert!(sandbox.json("store stats").rows()[0]["lemmas"].as_u64() > Some(0));
    let later = "claim later := forall {x : Nat, xs : List Nat} => head (reverse (join xs [x])) = x";
    sandbox.write("b.disp", format!("{programs}{later}"));
    sandbox.run("check b.disp --pack b.pack").exits(0);
    let [first, second] = ["a.pack", "b.pack"].map(|name| treecert::packs::read(&sandbox.path(name)).unwrap());
    let rows = treecert_store::Store::at(sandbox.path(".treecert")).read(|view| view.rows()).unwrap();
    let is_shared = |id| first.objects.contains_key(id) && second.objects.contains_key(id);
    assert!(rows.iter().any(|row| matches!(row, treecert_store::Row::Lemma(lemma) if is_shared(&lemma.entry.1))));
}

#[test]
fn verdicts_and_pack_bytes_are_the_same_for_any_number_of_jobs() {
    let sandbox = Sandbox::with(&[("src/a.disp", &format!("{ARITHMETIC}{LOOPING}"))]);
    generate(&sandbox.path("src"), 160, &KINDS).unwrap();
    let [one, two, seven] = [1, 2, 7].map(|jobs| {
        let ran = sandbox.json(&format!("check src --jobs {jobs} --store store{jobs} --pack {jobs}.pack")).exits(3);
        (ran.out, sandbox.read(&format!("{jobs}.pack")))
    });
    assert_eq!(one.0.matches(r#""holds":true"#).count(), 164);
    assert!(one == two && one == seven);
    let [alone, shared] =
        [1, 3].map(|jobs| sandbox.json(&format!("replay src --pack 1.pack --jobs {jobs}")).exits(1).out);
    assert!(alone == shared && alone.matches(r#""holds":true"#).count() == 164);
}

#[test]
fn a_generated_project_searches_one_claim_after_one_edit() {
    let sandbox = Sandbox::with(&[]);
    generate(&sandbox.path(""), 120, &KINDS).unwrap();
    sandbox.run("check .").exits(0);
    edit(&sandbox.path(""), 1).unwrap();
    assert_eq!(sandbox.json("check .").exits(0).searched(), ["down0"]);
}

#[test]
fn gc_keeps_what_the_source_needs_and_the_battery() {
    let sandbox = checked(ARITHMETIC);
    sandbox.write("b.disp", ARITHMETIC.lines().next().unwrap());
    sandbox.run("store gc b.disp --dry-run").exits(0).prints("would keep 2 claims");
    assert_eq!(sandbox.json("replay a.disp").exits(0).verdicts(), ARITHMETIC_VERDICTS);
    sandbox.run("store gc b.disp").exits(0).prints("kept 2 claims");
    let left = sandbox.json("replay a.disp").exits(1).verdicts();
    assert_eq!(left, ["plus proved", "double missing", "right_zero missing", "unchanged refuted"]);
    sandbox.run("store verify").exits(0).prints("0 faults");
    sandbox.run("store gc absent.disp").exits(2);
    sandbox.run("replay b.disp").exits(0);
}

#[test]
fn import_merges_packs_in_any_order() {
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC)]);
    (1..=2)
        .for_each(|n| drop(sandbox.run(&format!("check a.disp --shard {n}/2 --store s{n} --pack {n}.pack")).exits(0)));
    sandbox.run("import 1.pack 2.pack --dry-run").exits(0).prints("replayed 4 certificates");
    assert!(!sandbox.path(".treecert").exists());
    for (store, packs) in [("x", "1.pack 2.pack"), ("y", "2.pack 1.pack 2.pack")] {
        sandbox.run(&format!("import {packs} --store {store}")).exits(0).prints("imported 4 certificates");
        sandbox.run(&format!("check a.disp --store {store} --pack {store}.pack")).exits(0).prints("0 searched");
    }
    assert!(sandbox.read("x.pack") == sandbox.read("y.pack"));
}
