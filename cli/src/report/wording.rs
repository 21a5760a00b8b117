//! What is said of a claim or a test, in whichever format.

use crate::terminal::plain;
use treecert::lang::{Location, Origin, TestOutcome, TestResult};
use treecert::{Absence, Argument, ClaimReport, Counterexample, Finding, Obstacle, Report, Status};

/// A claim or a test, in lines that are safe to print anywhere.
pub(super) struct Item<'a> {
    pub(super) location: &'a Location,
    pub(super) status: Status,
    /// `Proved`, `Failed` and so on.
    pub(super) verdict: &'static str,
    pub(super) name: String,
    /// What follows the name.
    pub(super) remarks: Vec<String>,
    pub(super) details: Vec<String>,
    /// `None` for a test.
    pub(super) claim: Option<&'a ClaimReport>,
}

/// The claims and the tests of each file, in source order.
pub(super) fn by_file(report: &Report) -> Vec<(String, Vec<Item<'_>>)> {
    let (mut files, mut indexes) = (Vec::<(String, Vec<Item>)>::new(), treecert::kernel::Map::default());
    for item in report.claims.iter().map(Item::of_claim).chain(report.tests.iter().map(Item::of_test)) {
        let index = *indexes.entry(&item.location.path).or_insert_with(|| {
            files.push((plain(item.location.path.display()), Vec::new()));
            files.len() - 1
        });
        files[index].1.push(item);
    }
    files.iter_mut().for_each(|(_, items)| items.sort_by_key(|item| item.location.line));
    files
}

impl<'a> Item<'a> {
    pub(super) fn of_claim(claim: &'a ClaimReport) -> Self {
        let (verdict, details) = match &claim.finding {
            Finding::Proved(_) => ("Proved", Vec::new()),
            Finding::Refuted(_, counterexample) => ("Refuted", refutation(counterexample)),
            Finding::Open(obstacle) => ("Open", stuck(obstacle)),
            Finding::Missing(absence) => ("Missing", vec![absence_detail(*absence).into()]),
            Finding::Rejected(fault) => ("Rejected", vec![format!("{fault}; run `treecert check` to replace it")]),
        };
        let mut remarks = Vec::new();
        if claim.origin == Origin::Refute && claim.finding.settled().is_some() {
            remarks.push(if claim.status() == Status::Holds { "as stated" } else { "but stated as `refute`" }.into());
        }
        if !claim.type_parameters.is_empty() {
            remarks.push(plain(format!("with {} at Tree", claim.type_parameters.join(", "))));
        }
        remarks.extend(claim.from_battery.then(|| "by the battery".into()));
        let (location, name, details) = (&claim.location, plain(&claim.name), details.iter().map(plain).collect());
        Item { location, status: claim.status(), verdict, name, remarks, details, claim: Some(claim) }
    }

    fn of_test(test: &'a TestResult) -> Self {
        let sides = vec![plain(format!("left:  {}", test.left)), plain(format!("right: {}", test.right))];
        let (status, verdict, details) = match test.outcome {
            TestOutcome::Passed => (Status::Holds, "Passed", Vec::new()),
            TestOutcome::Failed | TestOutcome::Unfinished => (Status::Fails, "Failed", sides),
        };
        let name = plain(format!("test {}", test.text));
        Item { location: &test.location, status, verdict, name, remarks: Vec::new(), details, claim: None }
    }

    /// The name with its remarks.
    pub(super) fn title(&self) -> String {
        if self.remarks.is_empty() { self.name.clone() } else { format!("{} ({})", self.name, self.remarks.join("; ")) }
    }
}

pub(super) fn absence_detail(absence: Absence) -> &'static str {
    match absence {
        Absence::Stale => "its certificate is stale: the claim or a program in it has changed; run `treecert check`",
        Absence::PerhapsStale => {
            "its certificate is stale or was never made: the pack holds some for claims that are not in this source; \
             run `treecert check --pack`"
        }
        Absence::NeverMade => "its certificate was never made; run `treecert check`",
    }
}

/// Its value, or both of its values.
pub(crate) fn show_argument(argument: &Argument) -> String {
    match &argument.other_shown {
        Some(other) => format!("{} on the left, {other} on the right", argument.shown),
        None => argument.shown.clone(),
    }
}

fn refutation(Counterexample { witness, results, prefixes }: &Counterexample) -> Vec<String> {
    let mut lines: Vec<String> =
        witness.iter().map(|value| format!("{} = {}", value.name, show_argument(value))).collect();
    let (left, ty) = (&results.left, &results.ty);
    match (prefixes, &results.right) {
        (Some(prefixes), right) => {
            let start = if prefixes.omitted == 0 { String::new() } else { format!("({} steps), ", prefixes.omitted) };
            let steps = |steps: &[String]| format!("{start}{}", steps.join(", "));
            match right {
                Some(_) => lines.extend([
                    format!("left stream:  {}", steps(&prefixes.left)),
                    format!("right stream: {}", steps(&prefixes.right)),
                ]),
                None => lines.push(format!("the stream leaves {ty} at the last of: {}", steps(&prefixes.left))),
            }
        }
        (None, None) => lines.push(format!("gives {left}, which is not in {ty}")),
        (None, Some(right)) if ty == "Tree" => lines.push(format!("gives {left}, not {right}")),
        (None, Some(right)) => lines.push(format!("gives {left} and {right}, which are not the same at {ty}")),
    }
    lines
}

fn stuck(obstacle: &Obstacle) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", obstacle.reason, obstacle.detail)];
    lines.extend(obstacle.stuck.iter().map(|goal| format!("stuck: {goal}")));
    lines.extend(obstacle.guesses.iter().map(|lemma| format!("guess: {lemma}")));
    lines.push(format!("try: {}", obstacle.advice));
    lines
}
