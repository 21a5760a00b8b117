//! What a check or a replay found.

use crate::{Counterexample, Obstacle};
use std::time::Duration;
use treecert_lang::{ClaimId, Location, Origin, TestOutcome, TestResult};
use treecert_replay::{Fault, Id, Settled};

/// The claims and tests of a project, each in source order.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// What became of each claim.
    pub claims: Vec<ClaimReport>,
    /// What became of each `test` line.
    pub tests: Vec<TestResult>,
}

/// What became of one claim.
#[derive(Clone, Debug)]
pub struct ClaimReport {
    /// The claim in the project's workspace.
    pub statement: ClaimId,
    /// Its name.
    pub name: String,
    /// Where it is stated.
    pub location: Location,
    /// The kind of item that states it.
    pub origin: Origin,
    /// The type parameters that were taken at `Tree`.
    pub type_parameters: Vec<String>,
    /// Its id, computed from the source.
    pub claim: Id,
    /// Its verdict, and the evidence.
    pub finding: Finding,
    /// Whether this checker searched for it.
    pub searched: bool,
    /// Whether a witness from the battery refuted it, with no search.
    pub from_battery: bool,
    /// The time that its searches took, with the replay of what they found.
    pub search_time: Duration,
    /// What [`Options::check_invariants`](crate::Options::check_invariants) found in its searches and its replay.
    pub invariants: crate::Findings,
}

/// A verdict, or why there is none.
#[derive(Clone, Debug)]
pub enum Finding {
    /// The claim is true.
    Proved(Settled),
    /// The claim is false, on these trees.
    Refuted(Settled, Box<Counterexample>),
    /// A check found neither a proof nor a witness.
    Open(Box<Obstacle>),
    /// A replay found no certificate.
    Missing(Absence),
    /// A replay found only certificates that it could not accept.
    Rejected(Fault),
}

/// Why a claim has no certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Absence {
    /// The store has one for what the claim said before an edit.
    Stale,
    /// The pack, which knows no names, has some for claims that are not in the source.
    PerhapsStale,
    /// Nothing suggests that there ever was one.
    NeverMade,
}

/// Whether things are as the source states them, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// A `claim` is Proved, a `refute` is Refuted, or a test passes.
    Holds,
    /// It is not known.
    Open,
    /// It is not so, or its certificate is missing or rejected.
    Fails,
}

impl Finding {
    /// The replayer's word, if it is Proved or Refuted.
    pub fn settled(&self) -> Option<Settled> {
        match self {
            Finding::Proved(settled) | Finding::Refuted(settled, _) => Some(*settled),
            _ => None,
        }
    }

    /// `proved`, `refuted`, `open`, `missing` or `rejected`.
    pub fn word(&self) -> &'static str {
        match self {
            Finding::Proved(_) => "proved",
            Finding::Refuted(..) => "refuted",
            Finding::Open(_) => "open",
            Finding::Missing(_) => "missing",
            Finding::Rejected(_) => "rejected",
        }
    }
}

impl ClaimReport {
    /// Whether it is as the source states.
    pub fn status(&self) -> Status {
        match (&self.finding, self.origin == Origin::Refute) {
            _ if !self.invariants.violations.is_empty() => Status::Fails,
            (Finding::Proved(_), false) | (Finding::Refuted(..), true) => Status::Holds,
            (Finding::Open(_), _) => Status::Open,
            _ => Status::Fails,
        }
    }
}

impl Report {
    /// The worst status of any claim or test, or `None` if there was nothing to check.
    pub fn status(&self) -> Option<Status> {
        let of_test =
            |test: &TestResult| if test.outcome == TestOutcome::Passed { Status::Holds } else { Status::Fails };
        self.claims.iter().map(ClaimReport::status).chain(self.tests.iter().map(of_test)).max()
    }

    /// The first claim with this name.
    pub fn claim(&self, name: &str) -> Option<&ClaimReport> {
        self.claims.iter().find(|claim| claim.name == name)
    }
}
