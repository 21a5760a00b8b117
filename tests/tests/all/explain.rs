//! `treecert explain`, through the command and the library.

use crate::samples::{ARITHMETIC, BRIEF, LOOPING};
use crate::sandbox::{Ran, Sandbox, TREECERT, root};
use serde_json::Value;
use treecert::explain::{Detail, Method, Role, Vacuity};
use treecert::kernel::{Atom, Claim, Evidence, Forest, Member, Step, Tree, Type};
use treecert::replay::{Encoder, Replayer};
use treecert::{Checker, Options, Pack, Project};
use treecert_testkit::bytes::pack_of;
use treecert_testkit::script::{Script, corpus};

fn conformance(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    names
        .iter()
        .for_each(|name| sandbox.write(name, std::fs::read(root().join("tests/conformance").join(name)).unwrap()));
    sandbox
}

/// Every paragraph of an argument, however deep.
fn paragraphs(argument: &Value) -> Vec<&Value> {
    let each = argument.as_array().into_iter().flatten();
    each.flat_map(|paragraph| [paragraph].into_iter().chain(paragraphs(&paragraph["under"]))).collect()
}

pub fn commands(row: &Value) -> Vec<String> {
    let commands = paragraphs(&row["argument"]).into_iter().filter(|paragraph| paragraph["kind"] == "command");
    commands.map(|command| command["says"][0]["code"].as_str().unwrap().into()).collect()
}

/// Has the shell run a line that starts with `treecert`.
pub fn shell(sandbox: &Sandbox, line: &str) -> Ran {
    Ran::of(sandbox.program("sh").args(["-c", &line.replacen("treecert", "\"$0\"", 1), TREECERT]))
}

fn explains_every_claim(name: &str) {
    let sandbox = conformance(&[name]);
    let checked = sandbox.json(&format!("check {name} --budget 10000000 --pack all.pack"));
    let explain = |more: &str| sandbox.run(&format!("explain {name} --pack all.pack {more}")).exits(1);
    let (explained, stepped) = (explain("--format json"), explain("--format json --steps"));
    ["", "--steps", "--lemmas", "--format dot", "--format html"].into_iter().for_each(|more| _ = explain(more));
    for claim in checked.rows().into_iter().filter(|row| row["certificate"].is_string()) {
        let (name, row) = (claim["name"].as_str().unwrap(), explained.row(claim["name"].as_str().unwrap()));
        assert_eq!(
            (&row["verdict"], &row["certificate"], &row["witness"]),
            (&claim["verdict"], &claim["certificate"], &claim["witness"])
        );
        assert!(paragraphs(&row["argument"]).len() > 1 && row["method"].is_string(), "{row}");

        let listing = stepped.row(name);
        let accounts = [&listing].into_iter().chain(listing["lemmas"].as_array().unwrap());
        let steps = accounts.flat_map(|account| paragraphs(&account["argument"])).filter(|step| step["kind"] == "step");
        for (number, step) in (1..).zip(steps) {
            assert!(step["says"][0].as_str().unwrap().starts_with(&format!("{number}. ")), "{name}: {step}");
        }

        let results: Vec<String> =
            commands(&row).iter().map(|line| shell(&sandbox, &format!("{line} --tree")).exits(0).out).collect();
        assert_eq!(results.is_empty(), row["verdict"] == "proved", "{name}");
        assert!(results.len() < 2 || results[0] != results[1], "{name} gives {results:?}");
        if let ([result], Some(shown)) =
            (&results[..], row["results"]["left"].as_str().filter(|_| row["results"]["type"] == "Nat"))
        {
            let value = Ran::of(sandbox.command("eval --tree").arg(row["file"].as_str().unwrap()).arg(shown)).exits(0);
            assert_eq!(*result, value.out, "{name}");
        }
    }
}

#[test]
fn every_membership_claim_explains() {
    explains_every_claim("1-membership.disp");
}

#[test]
fn every_claim_about_types_explains() {
    explains_every_claim("2-types.disp");
}

#[test]
fn every_stream_claim_explains() {
    explains_every_claim("3-streams.disp");
}

#[test]
fn every_law_explains() {
    explains_every_claim("4-laws.disp");
}

/// The certificates are fixed, so that a better search changes no snapshot. To make them anew, run
/// `treecert check tests/conformance --pack tests/tests/all/snapshots/claims.pack` with an `--only` for each name.
#[test]
fn snapshots() {
    let kinds: [(&str, &[&str]); 4] = [
        ("1-membership.disp", &["successor", "negation", "nodes_total", "nothing_to_check", "self_pair"]),
        ("2-types.disp", &["counting_is_nat", "petals_total", "each_total", "sniffs", "by_flips_respects"]),
        ("3-streams.disp", &["other_states", "other_items"]),
        ("4-laws.disp", &["plus_commutes", "sort_orders", "ackermann_total", "plus_undoes_minus"]),
    ];
    let sandbox = conformance(&kinds.map(|kind| kind.0));
    sandbox.write("claims.pack", include_bytes!("snapshots/claims.pack"));
    let explained = |words: &str| sandbox.run(&format!("explain {words} --pack claims.pack")).out;
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        for (file, name) in kinds.iter().flat_map(|(file, names)| names.iter().map(move |name| (file, *name))) {
            let text = explained(&format!("{file} {name}"));
            assert!(!text.contains("t (t (t") && !text.contains("(t t"), "{text}");
            insta::assert_snapshot!(name, text);
        }
        insta::assert_snapshot!("steps", explained("1-membership.disp negation --steps"));
        insta::assert_snapshot!("graph", explained("4-laws.disp sort_orders --format dot"));
    });
}

#[test]
fn source_that_spans_lines_is_shown_on_one_and_its_command_still_runs() {
    let source = "refute lines := ({n} => match n {\n  zero => false\n  succ m => m\n}) : Nat -> Nat\n";
    let sandbox = Sandbox::with(&[("a.disp", source)]);
    let text = sandbox.run("explain a.disp lines").exits(0).prints("match n { zero => false; succ m => m }").out;
    let line = text.lines().find_map(|line| line.trim().strip_prefix("$ ")).unwrap();
    assert_eq!(shell(&sandbox, &format!("{line} --tree")).exits(0).out, "10\n");
}

#[test]
fn an_open_claim_gives_its_reason_and_what_to_try() {
    let sandbox = Sandbox::with(&[("a.disp", LOOPING)]);
    let checked = sandbox.json(&format!("check a.disp {BRIEF}")).row("total");
    let ran = sandbox.run(&format!("explain a.disp total {BRIEF}")).exits(3).prints("Open total  at a.disp:2");
    ["reason", "detail", "advice"].into_iter().fold(ran, |ran, key| ran.prints(checked[key].as_str().unwrap()));
    assert_eq!(sandbox.json(&format!("explain a.disp total {BRIEF}")).row("total")["reason"], checked["reason"]);
}

/// Each whole program follows from the one before, by a certificate that cites it.
const TOWER: &str = "\
rec plus := {a, b} => if (is_zero a) { b } else { succ (plus (nat_pred a) b) }
rec copy := {n} => if (is_zero n) { 0 } else { succ (copy (nat_pred n)) }
type Fn := Nat -> Nat
twice := {f, n} => f (f n)
claim aside := plus : Nat -> Fn
claim fits := twice : Fn -> Fn
claim base := copy ~[Fn] id
claim one := twice copy ~[Fn] twice id using base, fits
claim two := twice (twice copy) ~[Fn] twice (twice id) using one, fits
claim three := twice (twice (twice copy)) ~[Fn] twice (twice (twice id)) using two, fits
";

#[test]
fn a_lemma_three_citations_down_is_in_the_audit() {
    let sandbox = Sandbox::with(&[("a.disp", TOWER)]);
    let (checked, row) = (sandbox.json("check a.disp").exits(0), sandbox.json("explain a.disp three").row("three"));
    let id = |name: &str| checked.row(name)["certificate"].clone();
    let lemma = |name: &str| row["lemmas"].as_array().unwrap().iter().find(|lemma| lemma["certificate"] == id(name));
    assert_eq!(row["cites"], serde_json::json!([id("fits"), id("two")]));
    assert_eq!((&lemma("base").unwrap()["name"], lemma("aside")), (&"base".into(), None));
    sandbox.run("explain a.disp three").prints("`base` (a.disp:7:7): copy ~[Fn] id");
    sandbox.run("explain a.disp three --lemmas").prints("base       copy ~[Fn] id").prints("equation");
    sandbox.run("explain a.disp three --format dot").prints("base\\ncopy ~[Fn] id");
    let users = sandbox.json("explain a.disp --uses copy").exits(0).verdicts();
    assert_eq!(users, ["base proved", "one proved", "two proved", "three proved"]);
    sandbox.run("explain a.disp --uses cpy").exits(2).says("cpy");
}

#[test]
fn a_claim_rests_on_a_definition_that_only_its_lemma_mentions() {
    let source = "\
rec double := {n} => if (is_zero n) { 0 } else { succ (succ (double (nat_pred n))) }
rec halve := {n} => if (is_zero n) { 0 } else if (is_zero (nat_pred n)) { 0 } else { succ (halve (nat_pred (nat_pred n))) }
rec plus := {a, b} => if (is_zero a) { b } else { succ (plus (nat_pred a) b) }
claim both := forall {n : Nat} => halve (double n) = n /\\ plus n 0 = n
claim half := forall {n : Nat} => halve (double n) = n
";
    let (sandbox, source) = (Sandbox::with(&[("a.disp", source)]), Project::from_text("a.disp", source).unwrap());
    let both = sandbox.json("check a.disp --only both --pack a.pack").exits(0).row("both")["certificate"].take();
    // The search would not cite a lemma that it does not need, so this proof is made here.
    let (claim, mut forest) =
        (source.workspace.statement(source.claims()[1]).claim.clone(), source.workspace.forest().clone());
    let steps = vec![Step::Use(0, vec![forest.symbol(0)]), Step::Close];
    let (mut encoder, mut pack) = (Encoder::default(), treecert::packs::read(&sandbox.path("a.pack")).unwrap());
    let id = encoder.claim(&forest, &claim);
    let proof = Evidence::Proof(vec![Member { claim, measure: vec![], steps }]);
    pack.entries.insert((id, encoder.certificate(&forest, &proof, &[both.as_str().unwrap().parse().unwrap()])));
    pack.objects.extend(encoder.objects);
    sandbox.write("a.pack", pack.to_bytes());
    let rows = sandbox.json("explain a.disp --uses plus --pack a.pack").exits(0);
    assert_eq!((&rows.row("both")["through"], &rows.row("half")["through"]), (&"statement".into(), &"lemma".into()));
}

#[test]
fn names_come_from_the_local_source_and_a_pack_alone_has_none() {
    let renamed = ARITHMETIC.replace("plus", "sum").replace("{a : Nat} => sum a 0 = a", "{k : Nat} => sum k 0 = k");
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC), ("b.disp", &renamed)]);
    let checked = sandbox.json("check a.disp --pack a.pack").exits(0).row("right_zero");
    let local = sandbox.run("explain b.disp right_zero --pack a.pack").exits(0).prints("By induction on `k`");
    assert!(!local.prints("by the definition of `sum`").out.contains("plus"));

    for key in ["claim", "certificate"] {
        let id = &checked[key].as_str().unwrap()[..12];
        let bare = sandbox.run(&format!("explain --pack a.pack {id} --store unused")).exits(0);
        let bare = bare.prints("forall {n : Nat} => p1 n").prints("By induction on `n`");
        let tree = sandbox.run("eval a.disp plus --tree").out;
        assert!(!bare.prints(&format!("Program p1: {tree}")).out.contains("plus"));
    }
    assert!(!sandbox.path("unused").exists());
    sandbox.run("explain a.pack 00000000").exits(2).says("no claim or certificate has an id");

    let lemma = sandbox.json("explain a.disp right_zero").row("right_zero")["cites"][0].take();
    sandbox.run(&format!("explain a.disp {}", &lemma.as_str().unwrap()[..10])).exits(0).prints("plus");
}

#[test]
fn a_damaged_or_absent_certificate_explains_nothing() {
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC), ("b.disp", &ARITHMETIC.replace("{ b }", "{ succ b }"))]);
    let id = sandbox.json("check a.disp --pack a.pack").row("right_zero")["certificate"].as_str().unwrap().to_owned();
    sandbox.run("explain b.disp right_zero --pack a.pack").exits(1).prints("Missing right_zero");
    let mut pack = treecert::packs::read(&sandbox.path("a.pack")).unwrap();
    *pack.objects.get_mut(&id.parse().unwrap()).unwrap().last_mut().unwrap() ^= 1;
    sandbox.write("a.pack", pack.to_bytes());
    assert!(!sandbox.run("explain a.disp right_zero --pack a.pack").exits(1).out.contains("induction"));
    assert_eq!(sandbox.run(&format!("explain a.pack {id}")).exits(1).says(&id).out, "");
}

#[test]
fn a_trace_lists_the_firings_of_one_run() {
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC)]);
    let steps = sandbox.run("explain a.disp double --steps").exits(0).out;
    let number = steps.lines().find_map(|line| line.trim().strip_suffix(". run `double 0`")).unwrap();
    let trace = sandbox.json(&format!("explain a.disp double --trace {number}")).exits(0).rows().remove(0);
    assert_eq!((&trace["firings"][0]["function"], &trace["firings"][0]["rule"]), (&"double".into(), &"share".into()));
    assert!(trace["count"].as_u64() > Some(10) && trace["count"] == trace["firings"].as_array().unwrap().len());
    sandbox.run("explain a.disp double --trace 1").exits(0).prints("Step 1 fires 0 rules.");
    sandbox.run("explain a.disp unchanged --trace 1").exits(0).prints("share     double  ·  1");
    sandbox.run("explain a.disp double --trace 9999").exits(2).says("there is no step 9999");
    sandbox.run("explain a.disp --trace 1").exits(2).says("needs one claim");
    sandbox.run("explain a.disp dubble").exits(2).says("no claim is named `dubble`");
}

const VACUOUS: &str = "\
rec less := {a, b} => if (is_zero b) { false } else if (is_zero a) { true } else { less (nat_pred a) (nat_pred b) }
rec hangs := {n} => if (is_zero n) { hangs n } else { hangs (nat_pred n) }
claim empty := id : Empty -> Bool
claim never := forall {a : Nat} => less a a ==> a = 7
claim unknown := forall {a : Nat} => hangs a ==> hangs a
claim sometimes := forall {a : Nat} => less 5 a ==> is_zero a = false
claim plain := succ : Nat -> Nat
";

#[test]
fn vacuous_claims_are_flagged() {
    let sandbox = Sandbox::with(&[("a.disp", VACUOUS)]);
    let checked = sandbox.run("check a.disp").exits(0).says("never at a.disp:4:7: it is vacuous");
    assert_eq!(checked.says("unknown at a.disp:5:7: it may be vacuous").err.matches("warning").count(), 3);
    sandbox.run("explain a.disp never").exits(0).prints("Warning: it is vacuous");
}

#[test]
fn the_library_explains_without_a_store() {
    let mut checker = Checker::new(Project::from_text("a.disp", VACUOUS).unwrap(), Options::default());
    let claims = checker.check().claims;
    let explanations = checker.explain(&claims, Detail::Words);
    let vacuities: Vec<_> = explanations.iter().map(|explanation| explanation.vacuity).collect();
    assert_eq!(vacuities, [Some(Vacuity::Vacuous), Some(Vacuity::Vacuous), Some(Vacuity::NoSmallInstance), None, None]);
    let methods = [1, 4].map(|index| explanations[index].account.method);
    assert_eq!(methods, [Some(Method::Induction), Some(Method::NeverLooked)]);
    assert_eq!(explanations[4].lemmas[0].role, Role::Pointwise);
}

/// The search makes only some of the proofs that the kernel accepts. The corpus has every kind of step.
#[test]
fn every_accepted_certificate_of_the_corpus_explains() {
    let (sandbox, mut words) = (Sandbox::with(&[]), String::new());
    for (_, text) in corpus("rules") {
        let (pack, entries) = pack_of(&Script::new(&text, 0));
        sandbox.write("rules.pack", pack.to_bytes());
        for (_, certificate) in entries {
            let options = Options { pack: Some(sandbox.path("rules.pack")), ..Options::default() };
            let mut checker = Checker::new(Project::default(), options);
            checker.find_certificate(&certificate.to_string()).unwrap();
            let is_accepted = Replayer::default().settle(&pack.objects, certificate).is_ok();
            for detail in [Detail::Words, Detail::Steps] {
                let explained = checker.explain_certificate(certificate, &[], detail);
                assert_eq!(explained.is_ok(), is_accepted);
                words.extend(explained.iter().map(treecert::explain::text));
            }
        }
    }
    let steps = [
        "run", "invert", "split", "use", "recurse", "apply", "open", "have", "each", "intro", "close", "observe",
        "again",
    ];
    assert_eq!(steps.iter().find(|step| !words.contains(&format!(". {step}"))), None);
}

#[test]
fn cases_past_the_limit_of_nesting_are_left_out() {
    let (depth, sandbox) = (5 * treecert::explain::limits::NESTING, Sandbox::with(&[]));
    let trivial = Atom::new(Type::TREE, Tree::LEAF, Tree::LEAF);
    let steps = [vec![Step::Have(trivial); depth], vec![Step::Close; depth + 1]].concat();
    let claim = Claim { variables: 0, premises: vec![], conclusions: vec![trivial] };
    let (proof, mut encoder) = (Evidence::Proof(vec![Member { claim, measure: vec![], steps }]), Encoder::default());
    let certificate = encoder.certificate(&Forest::default(), &proof, &[]);
    sandbox.write("deep.pack", Pack { objects: encoder.objects, ..Pack::default() }.to_bytes());
    let explain = |more: &str| sandbox.run(&format!("explain deep.pack {certificate} {more}")).exits(0);
    explain("").prints("Cases past a depth of 200 are not shown.");
    explain("--steps").prints(&format!("{}. close", 2 * depth + 1));
    explain("--format html");
}
