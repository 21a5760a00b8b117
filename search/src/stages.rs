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
    Stage { level: 0, explored: None, steps: 20_000_000 },
    Stage { level: 1, explored: None, steps: 12_000_000 },
    Stage { level: 2, explored: None, steps: 16_000_000 },
    Stage { level: 2, explored: Some(5), steps: 16_000_000 },
    Stage { level: 3, explored: None, steps: 32_000_000 },
    Stage { level: 3, explored: Some(7), steps: 80_000_000 },
    Stage { level: 4, explored: None, steps: 160_000_000 },
    Stage { level: 5, explored: None, steps: 320_000_000 },
    Stage { level: 6, explored: None, steps: 1_280_000_000 },
];

/// Tries each stage in turn, until the claim is proved, fails a test, or the budget ends.
pub fn prove(prover: &mut Prover, claim: &Claim) -> Option<LemmaId> {
    for Stage { level, explored, steps } in STAGES {
        trace!(prover, "== level {level}");
        if level > 1 {
            prover.shelve_special_lemmas();
            prover.forget_failures();
        }
        if let Some(size) = explored {
            prover.level = 1;
            prover.capped(steps, |prover| prover.explore(size, 2));
            prover.forget_failures();
        }
        prover.level = level;
        let found = prover.capped(steps, |prover| prover.prove(claim, Role::Goal, prover.full_depth()));
        // Lemmas that are true but beside the point can crowd out those that a proof needs.
        let found = found.or_else(|| {
            (level == 1).then(|| {
                prover.without_given_lemmas(|prover| {
                    prover.capped(steps, |prover| prover.prove(claim, Role::Goal, prover.full_depth()))
                })
            })?
        });
        if found.is_some() || prover.must_stop() || (level == 0 && is_contradicted(prover, claim)) {
            return found;
        }
    }
    None
}

fn is_contradicted(prover: &mut Prover, claim: &Claim) -> bool {
    prover.stages(claim).last().is_some_and(|pointwise| prover.tester().contradicts(pointwise))
}
