//! The one way to a verified verdict.

use crate::state::State;
use crate::{Atom, Claim, Evidence, Forest, Member, Proof, Reject, Rejected, Step, Tree, refutation};

/// What evidence shows of its claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// The claim is true, termination included.
    Proved,
    /// The claim is false on concrete trees.
    Refuted,
}

/// A claim with its verdict. Only [`check`] builds one.
#[derive(Clone, Debug)]
pub struct Verified {
    claim: Claim,
    verdict: Verdict,
    stamp: u64,
}

impl Verified {
    /// The claim, in the forest in which it was checked.
    pub fn claim(&self) -> &Claim {
        &self.claim
    }

    /// Whether it is true or false.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }
}

/// Watches a check and cannot affect it. The trees that a check builds last only until it ends.
pub trait Observer {
    /// A goal has come up: that of a member, or of a branch, whose facts may already clash.
    fn entered(&mut self, _proof: &Proof) {}
    /// A step was accepted. The proof is still at the place where it was taken.
    fn stepped(&mut self, _proof: &Proof, _step: &Step) {}
    /// A rule is about to fire on `f·x`, where `f` is a fork.
    fn fired(&mut self, _forest: &Forest, _f: Tree, _x: Tree) {}
    /// A refutation has run both sides of the next atom on its path.
    fn reached(&mut self, _forest: &Forest, _values: Atom) {}
}

/// Checks evidence, given the lemmas that it cites.
pub fn check(
    forest: &mut Forest,
    evidence: &Evidence,
    lemmas: &[&Verified],
    observer: Option<&mut dyn Observer>,
) -> Result<Verified, Rejected> {
    let claim = evidence.claim().ok_or(Reject::NoSuchMember)?.clone();
    let at_home = claim.premises.iter().chain(&claim.conclusions).all(|atom| forest.has(atom.left.max(atom.right)));
    Reject::Foreign.unless(at_home && lemmas.iter().all(|lemma| lemma.stamp == forest.stamp()))?;
    Reject::RefutedLemma.unless(lemmas.iter().all(|lemma| lemma.verdict == Verdict::Proved))?;
    let lemmas: Vec<&Claim> = lemmas.iter().map(|lemma| &lemma.claim).collect();
    let verdict = forest.scratch(|forest| match evidence {
        Evidence::Proof(members) => prove(forest, members, &lemmas, observer),
        Evidence::Refutation(refutation) => {
            let mut state = State::new(forest, observer.map(|observer| observer as _), true);
            refutation::check(&mut state, refutation, &lemmas).map(|()| Verdict::Refuted).map_err(Rejected::from)
        }
    })?;
    Ok(Verified { claim, verdict, stamp: forest.stamp() })
}

fn prove(
    forest: &mut Forest,
    members: &[Member],
    lemmas: &[&Claim],
    mut observer: Option<&mut dyn Observer>,
) -> Result<Verdict, Rejected> {
    let steps = || members.iter().flat_map(|member| &member.steps);
    let coinductive = steps().any(|step| matches!(step, Step::Again(..)));
    Reject::MixedRecursion.unless(!(coinductive && steps().any(|step| matches!(step, Step::Recurse(..)))))?;
    for (index, member) in members.iter().enumerate() {
        let observer = observer.as_deref_mut().map(|observer| observer as _);
        let mut proof = Proof::new(forest, members, index, lemmas, observer)?;
        for (position, step) in member.steps.iter().enumerate() {
            proof.step(step).map_err(|reject| Rejected { reject, step: Some((index, position)) })?;
        }
        Reject::Unfinished.unless(proof.is_finished())?;
    }
    Ok(Verdict::Proved)
}
