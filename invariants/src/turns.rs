//! Checks that the two tasks of a search share its budget.

use super::findings::{Findings, Invariant};

/// A task may wait while the other is given this many times what it has had itself, or `GRACE` steps.
const RATIO: u64 = 64;
const GRACE: u64 = 1 << 22;

/// Follows the turns of one search.
#[derive(Debug, Default)]
pub struct Turns {
    left: u64,
    given: [u64; 2],
    waited: [u64; 2],
    count: usize,
    /// What was found so far.
    pub findings: Findings,
}

impl Turns {
    /// Gets ready for a search of this many steps. A turn counts only as far as they reach.
    pub fn within(budget: u64) -> Turns {
        Turns { left: budget, ..Turns::default() }
    }

    /// The prover, or else the refuter, is given these steps.
    pub fn turn(&mut self, is_prover: bool, steps: u64, other_waits: bool) {
        let steps = steps.min(self.left);
        self.left -= steps;
        let (own, other) = (usize::from(is_prover), usize::from(!is_prover));
        self.given[own] = self.given[own].saturating_add(steps);
        self.waited[own] = 0;
        self.waited[other] = if other_waits { self.waited[other].saturating_add(steps) } else { 0 };
        let fair = self.waited[other] <= self.given[other].saturating_mul(RATIO).max(GRACE);
        let event = format!("turn {} ({steps} steps for the {})", self.count, ["refuter", "prover"][own]);
        self.findings.count(Invariant::NoStarvation, Some(fair), &(event, "the search".into()));
        self.count += 1;
    }
}
