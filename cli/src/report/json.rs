//! One JSON object a line: each claim, and then each test that did not pass.

use super::wording::absence_detail;
use crate::terminal::json_line;
use serde::Serialize;
use serde_json::json;
use std::borrow::Cow;
use treecert::lang::{TestOutcome, TestResult};
use treecert::{Absence, ClaimReport, Counterexample, Finding, Obstacle, Report, Status};

#[derive(Serialize)]
struct Row<'a> {
    file: Cow<'a, str>,
    name: &'a str,
    verdict: &'static str,
    claim: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    certificate: Option<String>,
    searched: bool,
    line: u32,
    holds: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    type_parameters: &'a [String],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    battery: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<f64>,
    #[serde(flatten)]
    evidence: Option<Evidence<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Evidence<'a> {
    Refuted(&'a Counterexample),
    Open(&'a Obstacle),
    Missing { reason: Absence, detail: &'static str },
    Rejected { object: String, detail: String },
}

pub(super) fn render(report: &Report, timings: bool) -> String {
    let failed = report.tests.iter().filter(|test| test.outcome != TestOutcome::Passed);
    report.claims.iter().map(|claim| json_line(&row(claim, timings))).chain(failed.map(test_line)).collect()
}

/// The object for one claim.
pub(crate) fn claim_json(claim: &ClaimReport) -> serde_json::Value {
    json!(row(claim, false))
}

fn row(claim: &ClaimReport, timings: bool) -> Row<'_> {
    Row {
        file: claim.location.path.to_string_lossy(),
        name: &claim.name,
        verdict: claim.finding.word(),
        claim: claim.claim.to_string(),
        certificate: claim.finding.settled().map(|settled| settled.certificate().to_string()),
        searched: claim.searched,
        line: claim.location.line,
        holds: claim.status() == Status::Holds,
        type_parameters: &claim.type_parameters,
        battery: claim.from_battery,
        seconds: timings.then_some(claim.search_time.as_secs_f64()),
        evidence: match &claim.finding {
            Finding::Proved(_) => None,
            Finding::Refuted(_, counterexample) => Some(Evidence::Refuted(counterexample)),
            Finding::Open(obstacle) => Some(Evidence::Open(obstacle)),
            &Finding::Missing(reason) => Some(Evidence::Missing { reason, detail: absence_detail(reason) }),
            Finding::Rejected(fault) => {
                Some(Evidence::Rejected { object: fault.object.to_string(), detail: fault.to_string() })
            }
        },
    }
}

fn test_line(TestResult { location, text, outcome, left, right }: &TestResult) -> String {
    let (file, line) = (location.path.to_string_lossy(), location.line);
    let outcome = if *outcome == TestOutcome::Failed { "failed" } else { "unfinished" };
    json_line(&json!({ "file": file, "line": line, "test": text, "outcome": outcome, "left": left, "right": right }))
}
