//! Every feature on a generated project, through the command and through the library.

use crate::cost::{self, Cost, of_call, of_success, one_job};
use anyhow::{Result, ensure};
use clap::Parser;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use treecert::explain::{self, Detail};
use treecert::{Checker, Options, Project, Report, Status, battery, packs, upkeep};
use treecert_bench::{KINDS, edit, generate};

const SHARDS: usize = 4;

#[derive(Parser)]
pub(crate) struct Features {
    /// The claims of the smaller project
    #[arg(long, default_value_t = 1000)]
    claims: usize,
}

/// The costs of each feature at one size. The command works in `command/`, and the library in `library/`.
struct Run {
    folder: PathBuf,
    rows: Vec<(String, Cost, Cost)>,
}

fn holds(report: &Report) -> Result<()> {
    ensure!(report.status() == Some(Status::Holds), "a generated claim does not hold");
    Ok(())
}

impl Run {
    /// Times a command and the same job through the library, both with the store of this name.
    fn time<T>(&mut self, name: &str, store: &str, line: &str, call: impl FnOnce(Options) -> Result<T>) -> Result<()> {
        let mut command = cost::treecert(&self.folder.join("command"), line)?;
        let by_command = of_success(command.args(["--jobs", "1", "--store", store]))?.cost;
        let options = Options { store: Some(self.folder.join("library").join(store)), ..one_job() };
        let (by_library, result) = of_call(|| call(options).map(drop));
        self.rows.push((name.into(), by_command, by_library));
        result
    }

    fn all(folder: &Path, claims: usize) -> Result<Run> {
        let mut run = Run { folder: folder.into(), rows: Vec::new() };
        ["command", "library"].iter().try_for_each(|side| std::fs::create_dir(folder.join(side)))?;
        let checker = |source: &str, options| {
            Ok::<_, treecert::Error>(Checker::new(Project::load(&[folder.join(source)])?, options))
        };
        for kind in KINDS {
            generate(&folder.join(kind.name), claims / KINDS.len(), &[kind])?;
            let (name, line) = (format!("check, {} only", kind.name), format!("check -q ../{}", kind.name));
            run.time(&name, kind.name, &line, |options| holds(&checker(kind.name, options)?.check()))?;
        }

        generate(&folder.join("all"), claims, &KINDS)?;
        let (pack, remote) = (folder.join("library/all.pack"), folder.join("library/remote").display().to_string());
        let check = |options| holds(&checker("all", options)?.check());
        let replay = |options| holds(&checker("all", options)?.replay()?);
        // A shard past the last claim reads the source and has nothing else to do.
        let empty_shard = format!("replay -q ../all --shard {0}/{0}", claims + 1);
        run.time("compile", "a", &empty_shard, |options| Ok(checker("all", options)?))?;
        run.time(COLD, "a", "check -q ../all", check)?;
        run.time("check again", "a", "check -q ../all", check)?;
        edit(&folder.join("all"), 1)?;
        run.time(EDITED, "a", "check -q ../all", check)?;
        run.time("check --pack", "a", "check -q ../all --pack all.pack", |options| {
            let mut checker = checker("all", options)?;
            let report = checker.check();
            Ok(packs::write(&pack, &checker.pack(&report.claims))?)
        })?;
        run.time("replay from the store", "a", "replay -q ../all", replay)?;
        run.time("replay --pack", "a", "replay -q ../all --pack all.pack", |options| {
            replay(Options { pack: Some(pack.clone()), ..options })
        })?;
        run.time("explain", "a", "explain ../all", |options| {
            let mut checker = checker("all", options)?;
            let report = checker.check();
            Ok(Vec::from_iter(checker.explain(&report.claims, Detail::Words).iter().map(explain::text)))
        })?;
        run.time(PACK_ALONE, "a", "import --dry-run all.pack", |options| Ok(treecert::replay_pack(&pack, &options)?))?;
        run.time("import", "b", "import all.pack", |options| Ok(treecert::import(&[&pack], &options)?))?;
        for name in ["push", "push again"] {
            run.time(name, "a", "push remote", |options| Ok(treecert::push(&remote, &options)?))?;
        }
        for name in [PULL, "pull again"] {
            run.time(name, "c", "pull remote", |options| Ok(treecert::pull(&remote, &options)?))?;
        }
        run.time("check --remote", "d", "check -q ../all --remote remote", |options| {
            check(Options { remote: Some(remote.clone()), ..options })
        })?;
        run.time("battery", "a", "battery", |options| Ok(battery::list(Project::default(), &options)?))?;
        run.time("store stats", "a", "store stats", |options| Ok(upkeep::stats(&options)?))?;
        run.time("store verify", "a", "store verify", |options| Ok(upkeep::verify(&options)?))?;
        run.time("store repair", "a", "store repair", |options| Ok(upkeep::repair(&options)?))?;
        run.time("store gc", "a", "store gc ../all", |options| Ok(checker("all", options)?.gc(false)?))?;
        run.require_shards_to_cover(claims)?;
        Ok(run)
    }

    fn require_shards_to_cover(&self, claims: usize) -> Result<()> {
        let mut ids = Vec::new();
        for shard in 1..=SHARDS {
            let line = format!("check ../all --store a --format json --shard {shard}/{SHARDS}");
            for row in of_success(&mut cost::treecert(&self.folder.join("command"), &line)?)?.output.lines() {
                ids.push(serde_json::from_str::<serde_json::Value>(row)?["claim"].to_string());
            }
        }
        ensure!(ids.len() == claims && BTreeSet::from_iter(ids).len() == claims, "the shards miss or repeat a claim");
        Ok(())
    }

    fn command_cpu(&self, name: &str) -> f64 {
        self.rows.iter().find(|row| row.0 == name).map_or(f64::NAN, |row| row.1.cpu)
    }
}

const COLD: &str = "check, empty store";
const EDITED: &str = "check after one edit";
const PACK_ALONE: &str = "import --dry-run";
const PULL: &str = "pull";

impl Features {
    pub(crate) fn run(self) -> Result<()> {
        let measure = |claims| Run::all(tempfile::tempdir()?.path(), claims);
        let (few, many) = (self.claims, 10 * self.claims);
        let (small, large) = (measure(few)?, measure(many)?);
        println!("| CPU ms, one job | command, {few} | {many} | growth | library, {few} | {many} | growth |");
        println!("|---|--:|--:|--:|--:|--:|--:|");
        let cells = |few: Cost, many: Cost| {
            format!("{:.1} | {:.0} | {:.1}x", few.cpu * 1e3, many.cpu * 1e3, many.cpu / few.cpu)
        };
        for (few, many) in small.rows.iter().zip(&large.rows) {
            println!("| {} | {} | {} |", few.0, cells(few.1, many.1), cells(few.2, many.2));
        }
        let ratio = |one, other| large.command_cpu(one) / large.command_cpu(other);
        println!("\nAt {many} claims:");
        println!("- a check after one edit takes {:.3} of the time of the first", ratio(EDITED, COLD));
        println!("- a pull takes {:.2}x the replay of what it fetched", ratio(PULL, PACK_ALONE));
        println!("- {SHARDS} shards cover each claim exactly once");
        Ok(())
    }
}
