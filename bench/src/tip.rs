//! TIP problems, each checked by one process in an empty store.

use crate::cost::{self, median, of_process};
use anyhow::{Context, Result};
use clap::Parser;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use treecert::{packs, source_files};

#[derive(Parser)]
pub(crate) struct Tip {
    /// A folder of .smt2 files. Each folder in it is a suite
    folder: PathBuf,
    /// Seconds of search for each problem. With none, each gets the default budget
    #[arg(long)]
    timeout: Option<f64>,
    /// A table of suite, problem and a column of CPU seconds for each peer [default: peers.tsv in the folder]
    #[arg(long, value_name = "FILE")]
    peers: Option<PathBuf>,
    /// A peer's command, which gets a problem as $1 and exits with 0 if it solves it. May be repeated
    #[arg(long, value_name = "COMMAND")]
    peer: Vec<String>,
    /// Also print a line for each problem
    #[arg(long)]
    each: bool,
}

/// A suite and the name of a problem in it.
type Key = (String, String);
/// The CPU seconds for each problem that a prover solved.
type Times = BTreeMap<Key, f64>;

#[derive(Default)]
struct Suite {
    /// Each problem's name under its verdict.
    verdicts: BTreeMap<String, Vec<String>>,
    replays: Vec<f64>,
}

fn key(file: &Path) -> Key {
    let text = |name: Option<&OsStr>| name.unwrap_or_default().display().to_string();
    (text(file.parent().and_then(Path::file_name)), text(file.file_stem()))
}

fn read_peers(file: &Path) -> Result<Vec<(String, Times)>> {
    let text = std::fs::read_to_string(file).with_context(|| file.display().to_string())?;
    let mut rows = text.lines().map(|line| Vec::from_iter(line.split('\t')));
    let names = rows.next().unwrap_or_default().into_iter().enumerate().skip(2);
    let time = |row: Vec<&str>, column: usize| {
        let seconds = row.get(column)?.parse().ok()?;
        Some(((row[0].into(), row[1].into()), seconds))
    };
    let times = |column| rows.clone().filter_map(|row| time(row, column)).collect();
    Ok(names.map(|(column, name)| (name.trim_end_matches("_cpu_s").into(), times(column))).collect())
}

impl Tip {
    pub(crate) fn run(self) -> Result<()> {
        let mut files = source_files(&[self.folder.canonicalize()?])?;
        files.retain(|file| file.extension().is_some_and(|ending| ending == "smt2"));
        let table = self.peers.clone().or(Some(self.folder.join("peers.tsv")).filter(|file| file.exists()));
        let mut peers = table.as_deref().map(read_peers).transpose()?.unwrap_or_default();
        let (mut suites, mut ours) = (BTreeMap::<String, Suite>::new(), Times::new());
        for file in &files {
            let (key, scratch) = (key(file), tempfile::tempdir()?);
            let mut command = cost::treecert(scratch.path(), "check --jobs 1 --format json --pack goal.pack")?;
            let ended = of_process(command.arg(file).args(self.timeout.map(|time| format!("--timeout={time}"))))?;
            let row: serde_json::Value = serde_json::from_str(&ended.output).unwrap_or_default();
            let (verdict, suite) =
                (row["verdict"].as_str().unwrap_or("unreadable"), suites.entry(key.0.clone()).or_default());
            if self.each {
                println!("{}/{}\t{verdict}\t{:.4}", key.0, key.1, ended.cost.cpu);
            }
            suite.verdicts.entry(verdict.into()).or_default().push(key.1.clone());
            if let Some(certificate) = row["certificate"].as_str() {
                let pack = packs::read(&scratch.path().join("goal.pack"))?;
                suite.replays.push(cost::of_replay(&pack.objects, certificate.parse()?)?);
                ours.insert(key, ended.cost.cpu);
            }
        }
        for line in &self.peer {
            let mut times = Times::new();
            for file in &files {
                let ended = of_process(cost::shell(line).arg("peer").arg(file))?;
                times.extend(ended.status.success().then(|| (key(file), ended.cost.cpu)));
            }
            peers.push((format!("`{line}`"), times));
        }
        print(&suites, &ours, &peers);
        Ok(())
    }
}

fn print(suites: &BTreeMap<String, Suite>, ours: &Times, peers: &[(String, Times)]) {
    println!("| suite | problems | proved | refuted | CPU s on those | median replay, ms |\n|---|--:|--:|--:|--:|--:|");
    for (name, suite) in suites {
        let [proved, refuted] = ["proved", "refuted"].map(|verdict| suite.verdicts.get(verdict).map_or(0, Vec::len));
        let (all, replay) = (suite.verdicts.values().flatten().count(), median(suite.replays.clone()) * 1e3);
        let cpu: f64 = ours.iter().filter(|(key, _)| key.0 == *name).map(|(_, seconds)| seconds).sum();
        println!("| {name} | {all} | {proved} | {refuted} | {cpu:.2} | {replay:.3} |");
    }
    println!(
        "\n| peer | solved | solved by both | its CPU s on those | ours | ours over its |\n|---|--:|--:|--:|--:|--:|"
    );
    for (name, times) in peers {
        let both: Vec<(f64, f64)> = times.iter().filter_map(|(key, &theirs)| Some((theirs, *ours.get(key)?))).collect();
        let (theirs, own) = both.iter().fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
        println!("| {name} | {} | {} | {theirs:.2} | {own:.2} | {:.2} |", times.len(), both.len(), own / theirs);
    }
    println!();
    for (name, suite) in suites {
        for verdict in ["open", "unreadable"] {
            suite.verdicts.get(verdict).inspect(|problems| println!("{name}, {verdict}: {}", problems.join(" ")));
        }
    }
}
