//! Prints what a check, a replay or a transfer found, in each format.

mod github;
mod invariants;
mod json;
mod junit;
mod text;
mod wording;

pub(crate) use json::claim_json;
pub(crate) use text::claim_entry;
pub(crate) use wording::show_argument;

use crate::settings::Format;
use crate::terminal::{self, count, json_line};
use crate::{Exit, Settings};
use clap::Args;
use std::path::PathBuf;
use treecert::{Error, Moved, Report};

/// The flags that shape a report.
#[derive(Args, Default)]
pub(crate) struct Reporting {
    /// Also write a JUnit XML report to this file
    #[arg(long, value_name = "FILE", value_parser = crate::settings::report_file)]
    junit: Option<PathBuf>,
    /// In text, list only what does not hold as stated
    #[arg(long, short)]
    quiet: bool,
    /// Also print the time that each search took
    #[arg(long)]
    timings: bool,
    /// Test on sampled instances what each search and replay does, and fail on a violation
    #[arg(long)]
    pub(crate) check_invariants: bool,
}

impl Reporting {
    pub(crate) fn print(&self, report: &Report, settings: &Settings) -> Result<Exit, Error> {
        settings.listener.clear();
        terminal::print(&match settings.shared.format {
            Format::Json => json::render(report, self.timings),
            Format::Junit => junit::render(report),
            Format::Github => github::render(report) + &github::inert(&text::render(report, self)),
            _ => text::render(report, self),
        })?;
        if self.check_invariants {
            invariants::print(report);
        }
        if let Some(path) = &self.junit {
            let failed = |cause: std::io::Error| Error::File { path: path.clone(), cause: cause.to_string() };
            std::fs::write(path, junit::render(report)).map_err(failed)?;
        }
        // A shard may be empty though its project is not.
        Ok(report.status().map_or(Exit::Holds, Exit::from))
    }
}

pub(crate) fn print_moved(verb: &str, moved: &Moved, settings: &Settings) -> Result<(), Error> {
    if settings.shared.format == Format::Json {
        return terminal::print(&json_line(moved));
    }
    moved.faults.iter().for_each(|fault| terminal::warning(fault));
    terminal::print(&format!("{verb} {}\n", count(moved.certificates, "certificate")))
}
