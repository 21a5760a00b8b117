//! The HTML report for a large project, beside a replay of the same claims.

use crate::cost::{self, least, of_call, of_success, one_job};
use anyhow::Result;
use clap::Parser;
use std::path::PathBuf;
use treecert::explain::{Detail, html};
use treecert::{Checker, Options, Project};
use treecert_bench::{KINDS, generate};

#[derive(Parser)]
pub(crate) struct Report {
    /// The claims of the larger project
    #[arg(long, default_value_t = 10_000)]
    claims: usize,
    /// Take the best of this many runs
    #[arg(long, default_value_t = 5)]
    runs: usize,
    /// Keep the larger report in this file
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,
}

impl Report {
    pub(crate) fn run(self) -> Result<()> {
        println!("| through | claims | replay, CPU s | report, CPU s | ratio | page, MiB |\n|---|--:|--:|--:|--:|--:|");
        for claims in [self.claims / 10, self.claims] {
            let folder = tempfile::tempdir()?;
            generate(folder.path(), claims, &KINDS)?;
            let run = |line: &str| Ok(of_success(&mut cost::treecert(folder.path(), line)?)?.cost);
            run("check -q . --pack all.pack")?;
            let command = ["replay -q .", "explain . --format html --output report.html"]
                .map(|line| least(self.runs, || run(&format!("{line} --pack all.pack --jobs 1"))));
            let call = |writes: bool| -> Result<usize> {
                let options = Options { pack: Some(folder.path().join("all.pack")), ..one_job() };
                let mut checker = Checker::new(Project::load(&[folder.path()])?, options);
                let replayed = checker.replay()?.claims;
                Ok(if writes { html(&checker.explain(&replayed, Detail::Shared)).len() } else { 0 })
            };
            let measure = |writes| {
                let (cost, done) = of_call(|| call(writes));
                done.map(|_| cost)
            };
            let library = [false, true].map(|writes| least(self.runs, || measure(writes)));
            let page = folder.path().join("report.html");
            let size = page.metadata()?.len() as f64 / f64::from(1 << 20);
            for (name, [replay, report]) in [("command", command), ("library", library)] {
                let (replay, report) = (replay?.cpu, report?.cpu);
                println!("| {name} | {claims} | {replay:.3} | {report:.3} | {:.2}x | {size:.1} |", report / replay);
            }
            self.keep.as_ref().map(|path| std::fs::copy(&page, path)).transpose()?;
        }
        Ok(())
    }
}
