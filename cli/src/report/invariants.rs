//! What `--check-invariants` found. It goes to standard error, so that the report is as without it.

use crate::terminal::{self, count, plain};
use treecert::Report;

pub(super) fn print(report: &Report) {
    let (mut passed, mut undecided, mut violations) = (0, 0, 0);
    for claim in &report.claims {
        for violation in &claim.invariants.violations {
            terminal::note(&plain(format!("{}: {}: the invariant {violation}", claim.location, claim.name)));
        }
        passed += claim.invariants.passed;
        undecided += claim.invariants.undecided;
        violations += claim.invariants.violations.len();
    }
    terminal::note(&format!(
        "invariants: {passed} checks held, {undecided} undecided, {}",
        count(violations, "violation")
    ));
}
