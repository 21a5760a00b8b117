//! What a search may draw on, and what it reports.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;
use treecert_kernel::{Claim, Tree, Type};
use treecert_replay::Id;

/// How long a search may go on. One step is about as much work as ten nanoseconds allow.
#[derive(Clone, Debug)]
pub struct Budget {
    /// Steps for the prover and the refuter together.
    pub steps: u64,
    /// A time to give up at, which makes the outcome depend on the machine.
    pub deadline: Option<Instant>,
    /// Set from outside to give up at once.
    pub cancelled: Arc<AtomicBool>,
}

impl Budget {
    /// The steps that a claim gets unless the user says otherwise.
    pub const DEFAULT_STEPS: u64 = 100_000_000;

    /// A budget of steps alone.
    pub fn of(steps: u64) -> Budget {
        Budget { steps, deadline: None, cancelled: Arc::default() }
    }

    /// Whether the deadline has passed or the search was cancelled.
    pub fn interrupted(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed) || self.deadline.is_some_and(|end| Instant::now() >= end)
    }
}

/// A claim in the problem's forest, and the certificate that proves it.
#[derive(Clone, Debug)]
pub struct Lemma {
    /// What it states.
    pub claim: Claim,
    /// The certificate to cite.
    pub certificate: Id,
}

/// Arguments that refuted an earlier claim, in the problem's forest.
#[derive(Clone, Debug)]
pub struct Witness {
    /// The type and the two sides of each variable, then of the argument under each arrow.
    pub arguments: Vec<(Type, Tree, Tree)>,
    /// The lemmas that its refutation cited, which show its functions and streams to be the same.
    pub lemmas: Vec<Lemma>,
}

/// The end of a search.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// A proof or a refutation, which counts only once it is replayed.
    Found(Found),
    /// Neither.
    Open(Open),
}

/// A certificate and the new objects that it needs.
#[derive(Clone, Debug)]
pub struct Found {
    /// The certificate for the problem's claim.
    pub certificate: Id,
    /// That certificate, its new lemmas and their programs. Lemmas that were given are left out.
    pub objects: BTreeMap<Id, Vec<u8>>,
    /// The new lemmas that took an induction to prove, and so are worth offering to later claims.
    pub discovered: Vec<Lemma>,
    /// Whether a witness from the battery settled it, with no search.
    pub from_battery: bool,
}

/// Why a claim is still open. Its handles are in the problem's forest.
#[derive(Clone, Debug)]
pub struct Open {
    /// The main obstacle.
    pub reason: Reason,
    /// The smallest goal that the prover could not close.
    pub stuck: Option<Claim>,
    /// For each variable of the stuck goal, the variable of the claim that it is or is a piece of.
    pub origins: Vec<Option<u32>>,
    /// Guessed lemmas that passed testing but were not proved.
    pub guesses: Vec<Claim>,
}

impl Open {
    /// An obstacle with no goal to show.
    pub fn because(reason: Reason) -> Open {
        Open { reason, stuck: None, origins: vec![], guesses: vec![] }
    }
}

/// The closed set of obstacles. An expression here is over the variables of [`Open::stuck`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The budget ran out with nothing more specific to report.
    OutOfSteps,
    /// This closed expression did not finish within its share of the budget.
    RunDoesNotFinish(Tree),
    /// The first call makes the second, and no measure was found that falls.
    NoDescent(Tree, Tree),
    /// A program needs the shape of this function, stream or quotient value.
    Inspected(Tree),
    /// The stuck goal passes testing, but needs a lemma that was not found.
    MissingLemma,
}
