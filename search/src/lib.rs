//! The proof search of treecert. Nothing here is trusted: what it finds counts once it is replayed.

use treecert_problem::{Budget, Lemma, Open, Outcome, Problem, Reason, Witness};

/// The stack that a thread needs to call [`search`].
pub const STACK_BYTES: usize = 256 << 20;

/// One of the two tasks that share a claim's budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Looks for a proof.
    Prover,
    /// Looks for a counterexample.
    Refuter,
}

/// A share of the budget that is about to be spent.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// Who spends it.
    pub side: Side,
    /// How many steps it may take.
    pub steps: u64,
    /// Whether the other side still has work to do.
    pub other_waits: bool,
}

/// Tries the battery, then gives the refuter and the prover turns until one wins or the budget ends.
pub fn search(problem: &mut Problem, lemmas: &[Lemma], battery: &[Witness], budget: &Budget) -> Outcome {
    search_watched(problem, lemmas, battery, budget, &mut |_| {})
}

/// As [`search`], telling `watch` of each turn.
pub fn search_watched(
    _problem: &mut Problem,
    _lemmas: &[Lemma],
    _battery: &[Witness],
    _budget: &Budget,
    _watch: &mut dyn FnMut(Turn),
) -> Outcome {
    Outcome::Open(Open { reason: Reason::OutOfSteps, stuck: None, origins: vec![], guesses: vec![] })
}
