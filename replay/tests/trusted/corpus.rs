//! The hand-built certificates cover the kernel, are true, and fare the same from bytes.

use std::collections::BTreeSet;
use treecert_invariants::Truth;
use treecert_kernel::{Atom, Claim, Evidence, Forest, Member, Reject, Step, Tree, Type, Verdict, check};
use treecert_replay::{Cause, Replayer};
use treecert_testkit::bytes::pack_of;
use treecert_testkit::classify::{Class, assess, deep, judge, truth};
use treecert_testkit::script::{Script, corpus};

#[test]
fn the_honest_checker_agrees_with_each_accepted_certificate() {
    deep(|| {
        for (path, text) in corpus("rules") {
            let mut script = Script::new(&text, 0);
            let (accepted, mut judge) = (script.check().0, judge(script.forest().clone()));
            for (certificate, verified) in script.certificates.iter().zip(accepted) {
                let Some(verified) = verified else { continue };
                assert_eq!(assess(&mut judge, &certificate.evidence), Class::Sound, "{} in {path:?}", certificate.name);
                assert_eq!(Some(verified.claim()), certificate.evidence.claim());
                let refuted = truth(&mut judge, verified.claim()) == Truth::False;
                assert_eq!(verified.verdict() == Verdict::Refuted, refuted, "{} in {path:?}", certificate.name);
            }
        }
    });
}

#[test]
fn each_step_has_a_certificate_that_passes() {
    let mut kinds = std::collections::HashSet::new();
    for (_, text) in corpus("rules") {
        let mut script = Script::new(&text, 0);
        for (verified, certificate) in script.check().0.iter().zip(&script.certificates) {
            if let (Some(_), Evidence::Proof(members)) = (verified, &certificate.evidence) {
                kinds.extend(members.iter().flat_map(|member| &member.steps).map(std::mem::discriminant::<Step>));
            }
        }
    }
    assert_eq!(kinds.len(), 13);
}

#[test]
fn each_rejection_has_a_test() {
    let scripts = corpus("rules").into_iter().map(|(_, text)| Script::new(&text, 0));
    let marked: BTreeSet<String> = scripts.flat_map(|script| script.expected.into_values()).collect();
    let lines =
        include_str!("../../../kernel/src/reject.rs").lines().filter_map(|line| line.trim().split_once(" => \""));
    let unmarked: Vec<&str> = lines.map(|(name, _)| name).filter(|&name| !marked.contains(name)).collect();
    // A script cannot say these: the first is tested below, and the others in limits.rs.
    assert_eq!(unmarked, ["Foreign", "TooLarge", "TooMuchWork", "TooManyNodes"]);
}

#[test]
fn a_lemma_counts_only_in_its_own_forest() {
    let mut script = Script::new(crate::SAMPLE, 0);
    let (lemma, evidence) = (script.check().0.remove(0).unwrap(), script.certificates[1].evidence.clone());
    let mut clone = script.forest().clone();
    assert!(check(script.forest(), &evidence, &[&lemma], None).is_ok());
    assert_eq!(check(&mut clone, &evidence, &[&lemma], None).err(), Some(Reject::Foreign.into()));
}

/// The handle would mean one tree during the check, and whichever is added next after it.
#[test]
fn a_claim_names_only_trees_that_its_forest_has() {
    let mut forest = Forest::default();
    let stranger = forest.clone().stem(Tree::LEAF);
    for (left, right) in [(stranger, Tree::LEAF), (Tree::LEAF, stranger)] {
        let claim = Claim { variables: 0, premises: vec![Atom::new(Type::TREE, left, right)], conclusions: vec![] };
        let evidence = Evidence::Proof(vec![Member { claim, measure: vec![], steps: vec![] }]);
        assert_eq!(check(&mut forest, &evidence, &[], None).err(), Some(Reject::Foreign.into()));
    }
}

#[test]
fn a_proof_has_a_member() {
    let rejected = check(&mut Forest::default(), &Evidence::Proof(vec![]), &[], None).err();
    assert_eq!(rejected, Some(Reject::NoSuchMember.into()));
}

#[test]
fn no_step_of_a_proof_can_be_left_out_at_its_end() {
    for (path, text) in corpus("rules") {
        let mut script = Script::new(&text, 0);
        let accepted = script.check().0;
        for (mut certificate, _) in
            script.certificates.clone().into_iter().zip(&accepted).filter(|pair| pair.1.is_some())
        {
            while let Evidence::Proof(members) = &mut certificate.evidence
                && members[0].steps.pop().is_some()
            {
                let rejected = script.check_one(&certificate, &accepted, None).unwrap().err();
                assert_eq!(rejected, Some(Reject::Unfinished.into()), "{} in {path:?}", certificate.name);
            }
        }
    }
}

/// One replayer takes all the scripts, which use the same symbol numbers and types over and over.
#[test]
fn a_verdict_is_the_same_from_bytes_alone_and_after_others() {
    let mut shared = Replayer::default();
    for (path, text) in [corpus("rules"), corpus("attacks")].concat() {
        let mut script = Script::new(&text, 0);
        let ((pack, entries), accepted) = (pack_of(&script), script.check().0);
        for (certificate, (claim, id)) in script.certificates.clone().iter().zip(entries) {
            let direct = script.check_one(certificate, &accepted, None).unwrap_or(Err(Reject::NoSuchLemma.into()));
            let (mut fresh, work) = (Replayer::default(), shared.forest().work());
            let alone = fresh.replay(&pack.objects, id, claim);
            assert_eq!(shared.replay(&pack.objects, id, claim), alone, "{} in {path:?}", certificate.name);
            if certificate.lemmas.is_empty() && shared.forest().work() > work {
                assert_eq!(shared.forest().work() - work, fresh.forest().work(), "{} in {path:?}", certificate.name);
            }
            match alone {
                Ok(settled) => assert_eq!(Ok(settled.verdict()), direct.map(|verified| verified.verdict())),
                Err(fault) if fault.object == id => assert_eq!(fault.cause, Cause::Rejected(direct.unwrap_err())),
                Err(_) => assert!(direct.is_err()),
            }
        }
    }
}
