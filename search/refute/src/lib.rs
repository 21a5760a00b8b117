//! The counterexample search of treecert. `docs/refuter.md` describes its strategies.
#![forbid(unsafe_code)]

mod functions;
mod judge;
mod lab;
mod members;
mod narrow;
mod recall;
mod sampling;
mod shrink;
mod survey;
mod suspects;

pub use survey::{Members, premises_can_hold};

use judge::Failure;
use lab::{Lab, Notes};
use narrow::{Narrowing, Policy};
use sampling::Sampling;
use treecert_kernel::{Atom, Claim, Evidence, Map, Refutation, Tree};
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

/// What a strategy did with a short share of the steps.
enum Progress {
    Found(Box<Failure>),
    Going,
    /// It has nothing more to try.
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Strategy {
    List,
    Retry,
    Draw,
    Narrow(Policy),
    /// The same without the constructor that makes runs diverge, once one is suspected.
    Avoid(Policy),
}

/// Each strategy with its share of the steps, and the steps that others spend before it starts.
const STRATEGIES: [(Strategy, u64, u64); 11] = [
    (Strategy::List, 2, 0),
    (Strategy::Retry, 3, 0),
    (Strategy::Draw, 1, 60_000),
    (Strategy::Narrow(Policy::Size), 4, 30_000),
    (Strategy::Narrow(Policy::Depth), 4, 60_000),
    (Strategy::Narrow(Policy::Length), 6, 60_000),
    (Strategy::Narrow(Policy::Chance), 3, 120_000),
    (Strategy::Avoid(Policy::Size), 12, 30_000),
    (Strategy::Avoid(Policy::Depth), 32, 60_000),
    (Strategy::Avoid(Policy::Length), 10, 60_000),
    (Strategy::Avoid(Policy::Chance), 10, 120_000),
];

/// The steps after which listing and drawing stop, since each instance adds to the forest.
const SAMPLING_STEPS: u64 = 15_000_000;
/// The nodes that the search may add to the forest, which never gives them back.
const PLANTED: usize = 2_500_000;
/// The least that the certifier is given for one lemma.
const LEMMA_STEPS: u64 = 400_000;
/// The stack that a turn may need.
const STACK_BYTES: usize = 24 << 20;

/// A search for a counterexample to one problem's claim, which goes on from turn to turn.
#[derive(Debug, Default)]
pub struct Refuter {
    notes: Notes,
    sampling: Sampling,
    narrowing: Narrowing,
    /// The steps of all turns so far. What one turn overspends, the next goes without.
    granted: u64,
    /// The steps that each strategy has spent, or `u64::MAX` once it is done.
    shares: [u64; STRATEGIES.len()],
    lemmas: Map<Atom, Lemma>,
    /// The steps that the certifier had for the atoms that it refused.
    lemma_steps: u64,
}

impl Refuter {
    /// Tries the witnesses of earlier claims, whatever the budget.
    pub fn recall(&mut self, problem: &mut Problem, battery: &[Witness]) -> Option<Refuted> {
        if battery.is_empty() {
            return None;
        }
        for lemma in battery.iter().flat_map(|witness| &witness.lemmas) {
            if lemma.claim.variables == 0 && lemma.claim.premises.is_empty() {
                for &Atom { ty, left, right } in &lemma.claim.conclusions {
                    for (x, y) in [(left, right), (right, left), (left, left), (right, right)] {
                        self.lemmas.entry(Atom::new(ty, x, y)).or_insert_with(|| lemma.clone());
                    }
                }
            }
        }
        // Notes of its own keep the later search the same, whatever the battery holds.
        let mut recalling = Refuter { lemmas: std::mem::take(&mut self.lemmas), ..Refuter::default() };
        with_stack(|| {
            let mut lab = Lab { problem, notes: &mut recalling.notes };
            let failure = recall::recall(&mut lab, battery, &|atom| recalling.lemmas.contains_key(atom))?;
            recalling.finish(problem, failure, true, &|| false)
        })
    }

    /// Searches for about `turn.steps` more steps, those given to the certifier included.
    pub fn advance(&mut self, problem: &mut Problem, certifier: &mut dyn Certifier, turn: &Budget) -> Option<Refuted> {
        self.granted = self.granted.saturating_add(turn.steps);
        with_stack(|| {
            loop {
                let (failure, strategy) = self.next_failure(problem, turn)?;
                if !self.certify(problem, certifier, &failure.owed) {
                    self.sampling.postpone(*failure);
                    continue;
                }
                let smallest = strategy == Strategy::List && self.sampling.is_sure();
                if let Some(refuted) = self.finish(problem, failure, !smallest, &|| turn.interrupted()) {
                    return Some(refuted);
                }
            }
        })
    }

    /// The smallest instance of a side of the claim whose run was cut off, as a closed expression.
    pub fn unfinished_run(&self) -> Option<Tree> {
        self.sampling.unfinished_run(&self.notes)
    }

    /// Whether every strategy has run its course, so that more turns would find nothing.
    pub fn is_exhausted(&self) -> bool {
        (0..STRATEGIES.len()).all(|index| self.price(index).is_none())
    }

    /// The steps that must be at hand before a strategy goes on, if it has anything to do.
    fn price(&self, index: usize) -> Option<u64> {
        match STRATEGIES[index].0 {
            _ if self.shares[index] == u64::MAX || self.notes.planted > PLANTED => None,
            // A run cannot be paused, so a long one waits until the turns have paid for it.
            Strategy::Retry => self.sampling.retry_cost(),
            Strategy::Avoid(_) => self.notes.suspects.prime.map(|_| 0),
            _ => Some(0),
        }
    }

    /// Gives short shares to the strategy that is furthest behind, until one finds a failure.
    fn next_failure(&mut self, problem: &mut Problem, turn: &Budget) -> Option<(Box<Failure>, Strategy)> {
        let mut looked = self.notes.spent;
        while self.notes.spent < self.granted {
            let (index, start) = (self.furthest_behind()?, self.notes.spent);
            if start >= looked {
                looked = start + 20_000;
                if turn.interrupted() {
                    return None;
                }
            }
            let (until, suspect) = (self.granted.min(start + 10_000), self.notes.suspects.prime);
            let (strategy, mut lab) = (STRATEGIES[index].0, Lab { problem, notes: &mut self.notes });
            let progress = match strategy {
                Strategy::List | Strategy::Draw if self.shares[index] > SAMPLING_STEPS => Progress::Done,
                Strategy::List => self.sampling.list(&mut lab),
                Strategy::Draw => self.sampling.draw(&mut lab),
                Strategy::Retry => self.sampling.retry(&mut lab),
                Strategy::Narrow(policy) => self.narrowing.advance(&mut lab, policy, None, until),
                Strategy::Avoid(policy) => self.narrowing.advance(&mut lab, policy, suspect, until),
            };
            self.notes.spent += 1;
            self.shares[index] += self.notes.spent - start;
            match progress {
                Progress::Found(failure) => return Some((failure, strategy)),
                Progress::Done => self.shares[index] = u64::MAX,
                Progress::Going => {}
            }
        }
        None
    }

    fn furthest_behind(&self) -> Option<usize> {
        let place = |index: usize| {
            let ((_, share, delay), price) = (STRATEGIES[index], self.price(index)?);
            (self.notes.spent + price <= self.granted)
                .then(|| ((self.shares[index] + price) / share + delay / 2, index))
        };
        (0..STRATEGIES.len()).filter_map(place).min().map(|(_, index)| index)
    }

    /// Gets a lemma for each of these atoms, or notes the first that has none.
    fn certify(&mut self, problem: &mut Problem, certifier: &mut dyn Certifier, owed: &[Atom]) -> bool {
        if self.lemma_steps < LEMMA_STEPS.max(self.notes.spent / 32) {
            self.lemma_steps = LEMMA_STEPS.max(4 * self.lemma_steps);
            self.notes.refused.clear();
        }
        for &atom in owed {
            if self.lemmas.contains_key(&atom) {
                continue;
            }
            // Testing is far cheaper than a proof that fails.
            self.notes.admitted.remove(&atom);
            let mut lab = Lab { problem, notes: &mut self.notes };
            let claim = Claim { variables: 0, premises: Vec::new(), conclusions: vec![atom] };
            let lemma = if lab.is_plausible(atom.ty, [atom.left, atom.right], judge::Effort(2)) {
                let lemma = certifier.certify(problem, &claim, self.lemma_steps);
                self.notes.spent += if lemma.is_some() { LEMMA_STEPS / 16 } else { self.lemma_steps };
                lemma
            } else {
                None
            };
            let Some(lemma) = lemma else {
                self.notes.refused.insert(atom);
                return false;
            };
            self.lemmas.insert(atom, lemma);
        }
        true
    }

    /// The refutation of a failure whose lemmas are at hand, unless it is past the kernel's limits.
    fn finish(
        &mut self,
        problem: &mut Problem,
        mut failure: Box<Failure>,
        shrink: bool,
        interrupted: &dyn Fn() -> bool,
    ) -> Option<Refuted> {
        if shrink {
            let (mut lab, has_lemma) =
                (Lab { problem, notes: &mut self.notes }, |atom: &Atom| self.lemmas.contains_key(atom));
            failure = shrink::smallest(&mut lab, &mut self.narrowing, failure, &has_lemma, interrupted);
        }
        let mut lemmas: Vec<Lemma> = Vec::new();
        for lemma in failure.owed.iter().map(|atom| &self.lemmas[atom]) {
            if lemmas.iter().all(|cited| cited.certificate != lemma.certificate) {
                lemmas.push(lemma.clone());
            }
        }
        if lemmas.is_empty() && failure.cost > treecert_kernel::limits::NODES as u64 / 4 {
            self.notes.spent += 8 * failure.cost;
            let evidence = Evidence::Refutation(failure.refutation.clone());
            treecert_kernel::check(&mut problem.forest, &evidence, &[], None).ok()?;
        }
        Some(Refuted { refutation: failure.refutation, lemmas })
    }
}

fn with_stack<T>(job: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES, STACK_BYTES, job)
}
