//! Replays a certificate after the lemmas that it cites, each once.

use crate::decode::Reader;
use crate::{Cause, Encoder, Fault, Id, Kind, Object, Objects, encode, limits};
use treecert_kernel::{Claim, Evidence, Forest, Map, Observer, Reject, Tree, Verdict, Verified, check};

/// A verdict that was replayed in this process. Only a [`Replayer`] builds one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settled {
    claim: Id,
    certificate: Id,
    verdict: Verdict,
}

impl Settled {
    /// The claim that is settled.
    pub fn claim(&self) -> Id {
        self.claim
    }

    /// The certificate that settles it.
    pub fn certificate(&self) -> Id {
        self.certificate
    }

    /// Whether the claim is true or false.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }
}

#[derive(Debug)]
struct Accepted {
    verified: Verified,
    evidence: Evidence,
    lemmas: Vec<Id>,
    excess: u64,
}

/// Checks certificates, and remembers the programs and certificates that it has accepted.
#[derive(Debug, Default)]
pub struct Replayer {
    forest: Forest,
    encoder: Encoder,
    programs: Map<Id, Tree>,
    accepted: Map<Id, Accepted>,
    /// The excess work of the accepted certificates, each counted once.
    excess: u64,
}

impl Replayer {
    /// A replayer that gives up on a certificate after this much work, if the kernel has not by then.
    pub fn with_allowance(work: u64) -> Replayer {
        let mut replayer = Replayer::default();
        replayer.forest.allowance = work;
        replayer
    }

    /// Replays a certificate that must settle exactly this claim.
    pub fn replay(&mut self, objects: &dyn Objects, certificate: Id, claim: Id) -> Result<Settled, Fault> {
        let settled = self.settle(objects, certificate)?;
        if settled.claim == claim { Ok(settled) } else { Err(Cause::WrongClaim(settled.claim).of(certificate)) }
    }

    /// Replays a certificate, and tells which claim it settles.
    pub fn settle(&mut self, objects: &dyn Objects, certificate: Id) -> Result<Settled, Fault> {
        let excess_before = self.excess;
        // An id is the hash of bytes that hold the ids cited, so citations cannot form a cycle.
        let mut stack = vec![(certificate, None)];
        while let Some((id, object)) = stack.pop() {
            if let Some(object) = object {
                within_excess(self.excess - excess_before, certificate)?;
                self.accept(objects, id, object)?;
            } else if !self.accepted.contains_key(&id) {
                let object = fetch(objects, id)?;
                let lemmas: Vec<_> = object.lemmas.iter().rev().map(|&lemma| (lemma, None)).collect();
                stack.push((id, Some(object)));
                stack.extend(lemmas);
            }
        }
        let verified = &self.accepted[&certificate].verified;
        let claim = self.encoder.claim(&self.forest, verified.claim());
        Ok(Settled { claim, certificate, verdict: verified.verdict() })
    }

    /// The home of the trees and types of the accepted certificates.
    pub fn forest(&self) -> &Forest {
        &self.forest
    }

    /// The claim, the evidence and the cited lemmas of a certificate that was accepted.
    pub fn accepted(&self, certificate: Id) -> Option<(&Claim, &Evidence, &[Id])> {
        self.accepted.get(&certificate).map(|found| (found.verified.claim(), &found.evidence, &found.lemmas[..]))
    }

    /// Checks an accepted certificate once more, without its lemmas, in front of an observer.
    pub fn observe(&mut self, certificate: Id, observer: &mut dyn Observer) -> Result<(), Fault> {
        let found = self.accepted.get(&certificate).ok_or(Cause::Missing.of(certificate))?;
        let lemmas: Vec<_> = found.lemmas.iter().map(|lemma| &self.accepted[lemma].verified).collect();
        let checked = check(&mut self.forest, &found.evidence, &lemmas, Some(observer));
        checked.map(drop).map_err(|rejected| Cause::Rejected(rejected).of(certificate))
    }

    /// Reads a certificate into [`Replayer::forest`] and does not check it, so it shows nothing.
    pub fn read(&mut self, objects: &dyn Objects, certificate: Id) -> Result<Evidence, Fault> {
        self.decode(objects, certificate, &fetch(objects, certificate)?)
    }

    /// Checks a certificate whose lemmas are accepted.
    fn accept(&mut self, objects: &dyn Objects, id: Id, object: Object) -> Result<(), Fault> {
        let paid = self.forest.work() + limits::WORK_PER_BYTE * object.sections.iter().flatten().count() as u64;
        let evidence = self.decode(objects, id, &object)?;
        let lemmas: Vec<_> = object.lemmas.iter().map(|lemma| &self.accepted[lemma].verified).collect();
        let verified = check(&mut self.forest, &evidence, &lemmas, None).map_err(|at| Cause::Rejected(at).of(id))?;
        let own = self.forest.work().saturating_sub(paid);
        let excess = own + object.lemmas.iter().map(|lemma| self.accepted[lemma].excess).sum::<u64>();
        within_excess(excess, id)?;
        self.excess += own;
        self.accepted.insert(id, Accepted { verified, evidence, lemmas: object.lemmas, excess });
        Ok(())
    }

    fn decode(&mut self, objects: &dyn Objects, id: Id, object: &Object) -> Result<Evidence, Fault> {
        let programs = object.programs.iter().map(|&id| self.program(objects, id)).collect::<Result<Vec<_>, _>>()?;
        let evidence = Reader::new(&mut self.forest, object, &programs).and_then(|mut body| body.evidence(object.kind));
        let evidence = evidence.map_err(|cause| cause.of(id))?;
        let canonical = self.encoder.evidence(&self.forest, &evidence, &object.lemmas) == *object;
        if canonical { Ok(evidence) } else { Err(Cause::NotCanonical.of(id)) }
    }

    fn program(&mut self, objects: &dyn Objects, id: Id) -> Result<Tree, Fault> {
        if let Some(&tree) = self.programs.get(&id) {
            return Ok(tree);
        }
        let tree = self.read_program(&fetch(objects, id)?).map_err(|cause| cause.of(id))?;
        self.programs.insert(id, tree);
        self.encoder.programs.insert((self.forest.stamp(), tree), id);
        Ok(tree)
    }

    fn read_program(&mut self, object: &Object) -> Result<Tree, Cause> {
        Cause::WrongKind.unless(object.kind == Kind::Program)?;
        let tree = Reader::new(&mut self.forest, object, &[])?.tree()?;
        let canonical = encode::is_program(&self.forest, tree) && encode::program(&self.forest, tree) == *object;
        Cause::NotCanonical.unless(canonical).map(|()| tree)
    }
}

fn fetch(objects: &dyn Objects, id: Id) -> Result<Object, Fault> {
    objects.get(id).ok_or(Cause::Missing).and_then(|bytes| Object::read(id, &bytes)).map_err(|cause| cause.of(id))
}

pub(crate) fn within_excess(work: u64, certificate: Id) -> Result<(), Fault> {
    if work <= limits::EXCESS_WORK { Ok(()) } else { Err(Cause::from(Reject::TooMuchWork).of(certificate)) }
}
