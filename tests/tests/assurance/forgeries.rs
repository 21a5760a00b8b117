//! No forged or mutated certificate gets a false verdict.

use crate::programs::Case;
use crate::tiers::Reader;
use treecert_kernel::{Evidence, Forest};
use treecert_problem::{Budget, Outcome, Transfer};
use treecert_replay::{Encoder, Id, Pack, Replayer};
use treecert_testkit::bytes::{self, pack_of};
use treecert_testkit::classify::{Class, deep};
use treecert_testkit::forge::{self, Tally};
use treecert_testkit::mutate::{Slot, slots};
use treecert_testkit::script::{Certificate, Script, corpus};

fn conclude(title: &str, tally: &Tally) {
    println!("{title}: {} rejected, {} accepted and sound", tally.total(Class::Rejected), tally.total(Class::Sound));
    tally.counts.iter().for_each(|((family, class), count)| println!("  {family}: {count} {class:?}"));
    assert_eq!(tally.false_verdicts, [""; 0]);
    assert!(tally.total(Class::Rejected) > 0 && tally.total(Class::Sound) > 0, "the changes are all of one kind");
}

#[test]
fn forgeries_mutations_and_walks_get_no_false_verdict() {
    let tally = deep(|| forge::campaign(crate::seeds(100, 8_000)));
    conclude("forged from the corpus", &tally);
    let families = ["descent", "cases", "scope", "premises", "termination", "leaks", "coinduction", "witnesses"];
    for family in families.into_iter().chain(["wrong claim", "mutation", "walk"]) {
        assert!(tally.counts.contains_key(&(family.into(), Class::Rejected)), "no forgery of the family {family}");
    }
}

#[test]
fn the_generator_is_deterministic() {
    assert_eq!(deep(|| forge::campaign(40..44)), deep(|| forge::campaign(40..44)));
}

#[test]
fn changed_bytes_get_no_false_verdict() {
    let (scripts, mut tally) = (corpus("rules"), Tally::default());
    for seed in crate::seeds(30, 1_500) {
        let (pack, _) = pack_of(&Script::new(&scripts[seed as usize % scripts.len()].1, 0));
        deep(|| bytes::campaign(&pack, seed, 100, &mut tally));
    }
    conclude("changed bytes", &tally);
}

/// A certificate with all its lemmas, as a script.
fn as_script(pack: &Pack, root: Id) -> Script {
    fn add(replayer: &Replayer, id: Id, transfer: &mut Transfer, script: &mut Script) -> usize {
        if let Some(known) = script.certificates.iter().position(|known| known.name == id.to_string()) {
            return known;
        }
        let (_, evidence, lemmas) = replayer.accepted(id).unwrap();
        let lemmas = lemmas.iter().map(|&lemma| add(replayer, lemma, transfer, script)).collect();
        let evidence = moved(evidence, transfer, script.forest());
        script.certificates.push(Certificate::new(id.to_string(), evidence, lemmas));
        script.certificates.len() - 1
    }
    let (mut replayer, mut script) = (Replayer::default(), Script::new("", 0));
    replayer.settle(&pack.objects, root).unwrap();
    add(&replayer, root, &mut Transfer::new(replayer.forest()), &mut script);
    script
}

/// The same evidence in another forest.
pub fn moved(evidence: &Evidence, transfer: &mut Transfer, to: &mut Forest) -> Evidence {
    let mut evidence = evidence.clone();
    for slot in slots(&mut evidence, true) {
        match slot {
            Slot::Tree(tree) => *tree = transfer.tree(to, *tree),
            Slot::Type(ty) => *ty = transfer.ty(to, *ty),
            Slot::Number(_) => {}
        }
    }
    evidence
}

#[test]
fn changed_certificates_of_the_search_get_no_false_verdict() {
    let (mut tally, mut reader) = (Tally::default(), Reader::default());
    for seed in crate::seeds(30, 2_500) {
        deep(|| {
            let mut problem = reader.problem(&Case::generate(seed).source()).unwrap();
            let Outcome::Found(found) = treecert_search::search(&mut problem, &[], &[], &Budget::of(300_000)) else {
                return;
            };
            let entry = (Encoder::default().claim(&problem.forest, &problem.claim), found.certificate);
            let pack = Pack { entries: [entry].into(), objects: found.objects };
            forge::batch(as_script(&pack, found.certificate), seed, "the search", &mut tally);
            bytes::campaign(&pack, seed, 20, &mut tally);
        });
    }
    conclude("changed from the search's", &tally);
}
