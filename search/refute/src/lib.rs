//! The counterexample search of treecert.

use treecert_kernel::{Claim, Refutation, Tree};
use treecert_problem::{Budget, Lemma, Problem, Witness};

/// Proves that the functions and streams in a witness are the same as their partners.
pub trait Certifier {
    /// A lemma for a claim with no variables and no premises, if one is found in these steps.
    fn certify(&mut self, problem: &mut Problem, claim: &Claim, steps: u64) -> Option<Lemma>;
}

/// A refutation that the kernel will accept, and the lemmas for it to cite.
#[derive(Clone, Debug)]
pub struct Refuted {
    /// The witness and the path to the clash.
    pub refutation: Refutation,
    /// What shows its functions and streams to be the same.
    pub lemmas: Vec<Lemma>,
}

/// A search for a counterexample to one problem's claim, which goes on from turn to turn.
#[derive(Debug, Default)]
pub struct Refuter {}

impl Refuter {
    /// Tries the witnesses of earlier claims, whatever the budget.
    pub fn recall(&mut self, _problem: &mut Problem, _battery: &[Witness]) -> Option<Refuted> {
        None
    }

    /// Searches for about `turn.steps` more steps, those given to the certifier included.
    pub fn advance(
        &mut self,
        _problem: &mut Problem,
        _certifier: &mut dyn Certifier,
        _turn: &Budget,
    ) -> Option<Refuted> {
        None
    }

    /// The smallest instance of a side of the claim whose run was cut off, as a closed expression.
    pub fn unfinished_run(&self) -> Option<Tree> {
        None
    }
}
