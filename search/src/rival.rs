//! The refuter's side of a search. The prover gives it a turn whenever its own work has doubled, so
//! neither starves and neither has to start again.

use crate::prove::Role;
use crate::prover::Prover;
use crate::{Side, Turn};
use treecert_kernel::{Claim, Evidence, Forest};
use treecert_problem::{Budget, Found, Lemma, Problem, Transfer};
use treecert_refute::{Certifier, Refuted, Refuter};

/// The first turn of the refuter. Most false claims fail on a small input.
const FIRST_TURN: u64 = 10_000;

/// What the prover spends before the refuter's second turn. Most true claims take less.
const FIRST_PAUSE: u64 = 800_000;

/// The refuter, with its own copy of the problem, since the prover takes the original's forest.
pub struct Rival {
    pub problem: Problem,
    pub refuter: Refuter,
    /// The steps that it has been given.
    pub spent: u64,
    /// What the prover will have spent when the next turn is due.
    pub due: u64,
    pub turns: Vec<Turn>,
    pub found: Option<Found>,
    witnesses: Witnesses,
}

/// Proves that the functions and streams of a witness are members.
struct Witnesses {
    given: Vec<Lemma>,
    prover: Option<Box<Prover>>,
}

impl Rival {
    /// A refuter that has not started. Its lemmas are in the problem's forest.
    pub fn new(problem: Problem, lemmas: &[Lemma]) -> Rival {
        let witnesses = Witnesses { given: lemmas.to_vec(), prover: None };
        Rival { problem, refuter: Refuter::default(), spent: 0, due: 0, turns: vec![], found: None, witnesses }
    }

    /// Takes the turn that is due now that the prover has spent this much, and sets the time of the next.
    pub fn interleave(&mut self, proving: u64, budget: &Budget) {
        // The longer a claim resists proof, the likelier it is false.
        let share = match proving / FIRST_PAUSE {
            _ if proving == 0 => FIRST_TURN,
            pauses @ 0..100 => proving / (16 / pauses.max(1)).max(3),
            _ => proving,
        };
        self.advance(share.min(budget.steps.saturating_sub(self.spent + proving).div_ceil(3)), true, budget);
        self.due = proving.saturating_mul(2).max(FIRST_PAUSE);
        self.turns.push(Turn {
            side: Side::Prover,
            steps: self.due - proving,
            other_waits: !self.refuter.is_exhausted(),
        });
    }

    /// Takes the rest of the budget, when the prover has nothing more to try.
    pub fn finish(&mut self, proving: u64, budget: &Budget) {
        while self.found.is_none() && !self.refuter.is_exhausted() && !budget.interrupted() {
            match budget.steps.saturating_sub(self.spent + proving) {
                0 => break,
                left => self.advance(left.min(self.spent.max(FIRST_PAUSE)), false, budget),
            }
        }
    }

    /// Whether a short search finds a counterexample to a claim of another forest, which tests did not.
    pub fn refutes(&mut self, forest: &Forest, claim: &Claim, budget: &Budget) -> bool {
        self.problem.claim = Transfer::new(forest).claim(&mut self.problem.forest, claim);
        let turn = Budget { steps: budget.steps.min(Budget::DEFAULT_STEPS) / 200, deadline: None, ..budget.clone() };
        Refuter::default().advance(&mut self.problem, &mut self.witnesses, &turn).is_some()
    }

    /// Turns a refutation into a certificate.
    pub fn certify(&mut self, refuted: Refuted, from_battery: bool) {
        let cited: Vec<_> = refuted.lemmas.iter().map(|lemma| lemma.certificate).collect();
        let mut lemmas = self.witnesses.prover.take().map(|prover| prover.lemmas).unwrap_or_default();
        let certificate = lemmas.encode(&self.problem.forest, &Evidence::Refutation(refuted.refutation), &cited);
        let objects = lemmas.take_objects(certificate);
        self.found = Some(Found { certificate, objects, discovered: vec![], from_battery });
    }

    fn advance(&mut self, steps: u64, other_waits: bool, budget: &Budget) {
        if steps > 0 && !self.refuter.is_exhausted() {
            self.turns.push(Turn { side: Side::Refuter, steps, other_waits });
            self.spent += steps;
            let turn = Budget { steps, ..budget.clone() };
            if let Some(refuted) = self.refuter.advance(&mut self.problem, &mut self.witnesses, &turn) {
                self.certify(refuted, false);
            }
        }
    }
}

impl Certifier for Witnesses {
    fn certify(&mut self, problem: &mut Problem, claim: &Claim, steps: u64) -> Option<Lemma> {
        let prover = self.prover.get_or_insert_with(|| Box::new(Prover::new(problem, &self.given)));
        std::mem::swap(&mut prover.forest, &mut problem.forest);
        let found = prover.capped(steps, |prover| {
            (0..2).find_map(|level| {
                prover.level = level;
                prover.prove(claim, Role::Lemma, prover.full_depth())
            })
        });
        std::mem::swap(&mut prover.forest, &mut problem.forest);
        Some(Lemma { claim: claim.clone(), certificate: prover.lemmas.certificate(&problem.forest, found?) })
    }
}
