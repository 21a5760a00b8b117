//! What an observer is told, and that it changes nothing.

use crate::{SAMPLE, packed};
use treecert_invariants::{Findings, Watcher};
use treecert_kernel::{Atom, Evidence, Forest, Observer, Proof, Step, Tree};
use treecert_replay::{Cause, Fault, Id, Replayer};
use treecert_testkit::bytes::pack_of;
use treecert_testkit::classify::{deep, evaluator};
use treecert_testkit::script::{Script, corpus};

#[derive(Default)]
struct Log {
    events: Vec<String>,
    firings: u64,
}

impl Log {
    fn note(&mut self, event: &str, proof: &Proof) {
        let (state, place) = (proof.state(), proof.place());
        let (bound, absurd) =
            (state.bindings().iter().flatten().count(), if state.is_absurd() { " absurd" } else { "" });
        let sizes = [proof.goal().len(), proof.names().len(), bound, state.facts().count()];
        self.events.push(format!("{event} {} {place:?} {sizes:?}{absurd}", proof.member()));
    }
}

impl Observer for Log {
    fn entered(&mut self, proof: &Proof) {
        self.note("enter", proof);
    }
    fn stepped(&mut self, proof: &Proof, _: &Step) {
        self.note("step", proof);
    }
    fn fired(&mut self, _: &Forest, _: Tree, _: Tree) {
        self.firings += 1;
    }
    fn reached(&mut self, forest: &Forest, values: Atom) {
        self.events.push(format!("reach {} {}", forest.size(values.left), forest.size(values.right)));
    }
}

fn log(text: &str) -> Log {
    let ((pack, entries), mut replayer, mut log) = (packed(text), Replayer::default(), Log::default());
    let certificate = entries.last().unwrap().1;
    replayer.settle(&pack.objects, certificate).unwrap();
    replayer.observe(certificate, &mut log).unwrap();
    log
}

#[test]
fn an_observer_sees_each_goal_step_and_firing() {
    let log = log(
        "prove first | t = t\n  close\nand forall n. succ n : Nat => id n = n\n  split succ n : Nat\n  run id n\n  close",
    );
    // The sizes are those of the goal, the names, the bound symbols and the facts.
    let expected = [
        "enter 0 [] [1, 0, 0, 0]",
        "step 0 [] [1, 0, 0, 0]",
        "enter 1 [] [1, 1, 0, 1]",
        "step 1 [] [1, 1, 0, 1]",
        "enter 1 [0] [1, 1, 0, 1] absurd",
        "enter 1 [1] [1, 3, 2, 6]",
        "step 1 [1] [1, 3, 2, 7]",
        "step 1 [1] [1, 3, 2, 7]",
    ];
    assert_eq!((log.events, log.firings), (expected.map(String::from).into(), 1));
}

#[test]
fn an_observer_sees_the_path_of_a_refutation() {
    assert_eq!(log("refute late | 2 ~Nat 1\n  part 0").events, ["reach 5 3", "reach 3 1"]);
}

#[test]
fn of_two_symbols_the_newer_gives_way() {
    for premise in ["a = b", "b = a"] {
        let mut script = Script::new(&format!("prove same | forall a b. {premise} => t = t"), 0);
        let (older, Evidence::Proof(members)) = (script.expression("$0"), script.certificates[0].evidence.clone())
        else {
            unreachable!()
        };
        let proof = Proof::new(script.forest(), &members, 0, &[], None).unwrap();
        assert_eq!(proof.state().bindings(), [None, Some(older)]);
    }
}

#[test]
fn only_an_accepted_certificate_is_observed() {
    let (certificate, fault) = (packed(SAMPLE).1[0].1, |object: Id| Fault { object, cause: Cause::Missing });
    assert_eq!(Replayer::default().observe(certificate, &mut Log::default()), Err(fault(certificate)));
}

#[test]
fn the_invariants_hold_throughout_the_corpus_and_watching_changes_no_work() {
    let findings = deep(|| {
        let mut findings = Findings::default();
        for (path, text) in corpus("rules") {
            let (pack, entries) = pack_of(&Script::new(&text, 0));
            for (_, certificate) in entries {
                let mut replayer = Replayer::default();
                if replayer.settle(&pack.objects, certificate).is_ok() {
                    let mut watcher =
                        Watcher::new(replayer.forest(), replayer.accepted(certificate).unwrap().1, evaluator());
                    let works = [&mut Log::default() as &mut dyn Observer, &mut watcher].map(|observer| {
                        let before = replayer.forest().work();
                        replayer.observe(certificate, observer).unwrap();
                        replayer.forest().work() - before
                    });
                    assert_eq!(works[0], works[1]);
                    findings.add(watcher.finish());
                    assert_eq!(findings.violations, [], "in {path:?}: {:?}", replayer.accepted(certificate));
                }
            }
        }
        findings
    });
    assert!(findings.passed > 10 * findings.undecided, "{findings:?}");
}
