//! The order in which the prover's methods are tried on a claim, the cheapest first.

use crate::lemmas::LemmaId;
use crate::prove::Role;
use crate::prover::Prover;
use treecert_kernel::Claim;

/// One attempt on the claim.
#[derive(Clone, Copy)]
struct Stage {
    /// How hard it tries.
    level: u8,
    /// The size of the terms to explore beforehand, if any.
    explored: Option<usize>,
    /// The most steps, so that a hopeless stage does not starve a later one.
    steps: u64,
}

const STAGES: [Stage; 9] = [
    Stage { level: 0, explored: None, steps: 10_000_000 },
    Stage { level: 1, explored: None, steps: 3_000_000 },
    Stage { level: 2, explored: None, steps: 4_000_000 },
    Stage { level: 2, explored: Some(5), steps: 8_000_000 },
    Stage { level: 3, explored: None, steps: 16_000_000 },
    Stage { level: 3, explored: Some(7), steps: 40_000_000 },
    Stage { level: 4, explored: None, steps: 80_000_000 },
    Stage { level: 5, explored: None, steps: 160_000_000 },
    Stage { level: 6, explored: None, steps: 640_000_000 },
];

/// How far the prover has got with a claim. A stage that a turn cuts short starts again in the next,
/// and skips what it has already settled.
#[derive(Default)]
pub struct Progress {
    stage: usize,
    is_explored: bool,
}

impl Progress {
    /// Whether nothing is left to try.
    pub fn is_over(&self) -> bool {
        self.stage >= STAGES.len()
    }

    /// Goes on with a claim until it is proved or the turn ends.
    pub fn advance(&mut self, prover: &mut Prover, claim: &Claim) -> Option<LemmaId> {
        while let Some(&Stage { level, explored, steps }) = STAGES.get(self.stage) {
            prover.level = level;
            trace!(prover, "== stage {}", self.stage);
            if let Some(size) = explored.filter(|_| !self.is_explored) {
                prover.level = 1;
                prover.capped(steps, |prover| prover.explore(size, 2));
                prover.level = level;
                self.is_explored = !prover.must_stop();
                prover.forget_failures();
            }
            let found = prover.capped(steps, |prover| prover.prove(claim, Role::Goal, prover.full_depth()));
            if found.is_some() {
                return found;
            }
            if prover.is_full() || (self.stage == 0 && !prover.must_stop() && is_contradicted(prover, claim)) {
                self.stage = STAGES.len();
            } else if prover.must_stop() {
                return None;
            }
            (self.stage, self.is_explored) = (self.stage + 1, false);
        }
        None
    }
}

fn is_contradicted(prover: &mut Prover, claim: &Claim) -> bool {
    prover.stages(claim).last().is_some_and(|pointwise| prover.tester().contradicts(pointwise))
}
