//! `treecert store`

use crate::settings::Format;
use crate::terminal::{count, json_line, plain, print};
use crate::{Exit, Settings};
use clap::Subcommand;
use serde_json::json;
use std::path::PathBuf;
use treecert::upkeep::{self, Stats, Upkeep};
use treecert::{Checker, Error, Project};

#[derive(Subcommand)]
pub(crate) enum Store {
    /// Count what the store holds
    Stats,
    /// Rehash every object and replay every certificate
    Verify,
    /// Build the store anew from what can be read and replayed
    Repair,
    /// Keep only what these sources need, and the battery
    Gc {
        /// Source files and folders [default: the paths in treecert.toml]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Say what would go, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

impl Store {
    pub(crate) fn run(self, settings: Settings) -> Result<Exit, Error> {
        let options = &settings.options;
        let (upkeep, text) = match &self {
            Store::Stats => return print_stats(&settings),
            Store::Verify => {
                let upkeep = upkeep::verify(options)?;
                let (found, faults) = (contents(&upkeep.found), count(upkeep.faults.len(), "fault"));
                let advice = if upkeep.faults.is_empty() { "" } else { "; run `treecert store repair`" };
                (upkeep, format!("verified {found}: {faults}{advice}\n"))
            }
            Store::Repair => with_summary(upkeep::repair(options)?, "kept"),
            Store::Gc { paths, dry_run } => {
                let project = Project::load(settings.paths(paths)?)?;
                if project.files().is_empty() {
                    return Err(Error::Request("there is no .disp or .smt2 file whose certificates to keep".into()));
                }
                let upkeep = Checker::new(project, options.clone()).gc(*dry_run)?;
                with_summary(upkeep, if *dry_run { "would keep" } else { "kept" })
            }
        };
        print(&match settings.shared.format {
            Format::Json => json_line(&upkeep),
            _ => upkeep.faults.iter().map(|fault| plain(fault) + "\n").chain([text]).collect(),
        })?;
        Ok(if matches!(self, Store::Verify) && !upkeep.faults.is_empty() { Exit::Fails } else { Exit::Holds })
    }
}

fn contents(stats: &Stats) -> String {
    format!("{} in {}", count(stats.claims, "claim"), count(stats.objects, "object"))
}

fn with_summary(upkeep: Upkeep, verb: &str) -> (Upkeep, String) {
    let text = format!("{verb} {}, of {}\n", contents(&upkeep.kept), contents(&upkeep.found));
    (upkeep, text)
}

fn print_stats(settings: &Settings) -> Result<Exit, Error> {
    let (stats, file_bytes) = upkeep::stats(&settings.options)?;
    let Stats { claims, certificates, objects, object_bytes, lemmas, witnesses, open } = stats;
    let mut row = json!(stats);
    row["file_bytes"] = file_bytes.into();
    print(&match settings.shared.format {
        Format::Json => json_line(&row),
        _ => format!(
            "claims     {claims}\nlemmas     {lemmas}\nwitnesses  {witnesses}\nopen       {open}\n\
             objects    {objects}, of {object_bytes} bytes; {certificates} are certificates\non disk    {file_bytes} bytes\n"
        ),
    })?;
    Ok(Exit::Holds)
}
