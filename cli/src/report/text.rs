//! The report for people.

use super::Reporting;
use super::wording::{Item, by_file};
use crate::terminal::{BAD, GOOD, Palette, UNSURE, count, plain};
use treecert::lang::TestOutcome;
use treecert::{Report, Status};

pub(super) fn render(report: &Report, reporting: &Reporting) -> String {
    let (mut text, palette) = (String::new(), Palette::of(&std::io::stdout()));
    for (file, mut items) in by_file(report) {
        items.retain(|item| item.status != Status::Holds || (item.claim.is_some() && !reporting.quiet));
        if !items.is_empty() {
            text += &format!("{file}\n");
        }
        text.extend(items.iter().map(|item| entry(item, palette, reporting.timings)));
    }
    text + &summary(report)
}

/// The lines for one claim that has no place of its own, with more words after its name.
pub(crate) fn claim_entry(claim: &treecert::ClaimReport, more: &str) -> String {
    let mut item = Item::of_claim(claim);
    item.name += &plain(more);
    entry(&item, Palette::of(&std::io::stdout()), false).replacen(&format!("  at {}", plain(item.location)), "", 1)
}

fn entry(item: &Item, palette: Palette, timings: bool) -> String {
    let style = match item.status {
        Status::Holds => GOOD,
        Status::Open => UNSURE,
        Status::Fails => BAD,
    };
    let mut text = format!("  {} {}", palette.paint(style, &format!("{:8}", item.verdict)), item.title());
    if item.status != Status::Holds {
        text += &format!("  at {}", plain(item.location));
    }
    if let Some(claim) = item.claim.filter(|claim| timings && claim.searched) {
        text += &format!("  {:.1} ms", claim.search_time.as_secs_f64() * 1e3);
    }
    item.details.iter().fold(text + "\n", |text, line| text + "           " + line + "\n")
}

fn summary(Report { claims, tests }: &Report) -> String {
    let tally = |word: &str| {
        let found = || claims.iter().filter(|claim| claim.finding.word() == word);
        let stated = found().filter(|claim| word == "refuted" && claim.status() == Status::Holds).count();
        match found().count() {
            0 => None,
            all if stated == 0 => Some(format!("{all} {word}")),
            all if stated == all => Some(format!("{all} {word} as stated")),
            all => Some(format!("{all} {word} ({stated} as stated)")),
        }
    };
    let verdicts: Vec<String> =
        ["proved", "refuted", "open", "missing", "rejected"].into_iter().filter_map(tally).collect();
    let mut parts = vec![if claims.is_empty() { "no claims".into() } else { verdicts.join(", ") }];
    match tests.iter().filter(|test| test.outcome != TestOutcome::Passed).count() {
        _ if tests.is_empty() => {}
        0 => parts.push(format!("{} passed", count(tests.len(), "test"))),
        failed => parts.push(format!("{failed} of {} failed", count(tests.len(), "test"))),
    }
    parts.push(format!("{} searched\n", claims.iter().filter(|claim| claim.searched).count()));
    parts.join("; ")
}
