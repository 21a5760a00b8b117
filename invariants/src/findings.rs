//! What the checks report.

use std::fmt;

/// Something that must hold throughout search and replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Invariant {
    /// Each instance of a split falls in one of its cases.
    CasesCover,
    /// No instance of a split falls in two of its cases.
    CasesDisjoint,
    /// A step and the substitutions that follow from it leave every fact true.
    FactsStayTrue,
    /// A symbolic run gives what the real run gives.
    RunIsReal,
    /// A licensed call is smaller than the call that makes it.
    CallIsSmaller,
    /// A branch starts from the state in which it was made.
    BranchRestores,
    /// A goal that is closed is true.
    GoalIsTrue,
    /// A witness, and each value on the way from it to the clash, is a plain tree.
    WitnessIsClosed,
    /// Neither the prover nor the refuter waits for long while the other works.
    NoStarvation,
}

impl fmt::Display for Invariant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Invariant::CasesCover => "a split's cases cover the type",
            Invariant::CasesDisjoint => "a split's cases do not overlap",
            Invariant::FactsStayTrue => "substitution keeps every fact true",
            Invariant::RunIsReal => "a run equals the real run",
            Invariant::CallIsSmaller => "a licensed call is smaller",
            Invariant::BranchRestores => "leaving a branch restores the state",
            Invariant::GoalIsTrue => "a closed goal is true",
            Invariant::WitnessIsClosed => "a witness holds no symbol",
            Invariant::NoStarvation => "no waiting task starves",
        })
    }
}

/// An invariant that was seen to fail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// What failed.
    pub invariant: Invariant,
    /// What had just happened, such as "step 3 (run)".
    pub event: String,
    /// Where that was, such as "member 0, branch 1.0".
    pub place: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\"{}\" fails at {}, in {}", self.invariant, self.event, self.place)
    }
}

/// The outcome of some checks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// Checks that held.
    pub passed: u64,
    /// Checks that were too large for their budget, or that no sampled instance reached.
    pub undecided: u64,
    /// Checks that failed, each event once.
    pub violations: Vec<Violation>,
}

impl Findings {
    /// Adds other findings to these.
    pub fn add(&mut self, other: Findings) {
        self.passed += other.passed;
        self.undecided += other.undecided;
        self.violations.extend(other.violations);
    }

    /// Counts a check that held or failed, or that was not decided.
    pub(super) fn count(&mut self, invariant: Invariant, held: Option<bool>, (event, place): &(String, String)) {
        match held {
            Some(true) => self.passed += 1,
            None => self.undecided += 1,
            Some(false) => {
                let violation = Violation { invariant, event: event.clone(), place: place.clone() };
                if self.violations.last() != Some(&violation) {
                    self.violations.push(violation);
                }
            }
        }
    }
}
