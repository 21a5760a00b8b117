//! The time to find and to replay each claim of some files, without the start of a process.

use crate::cost::{self, median, of_call, one_job};
use anyhow::Result;
use clap::Parser;
use std::path::PathBuf;
use treecert::replay::{Kind, Object, Replayer};
use treecert::{Checker, Project, source_files};

#[derive(Parser)]
pub(crate) struct Claims {
    /// Source files and folders, such as tests/conformance
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Take the best of this many runs
    #[arg(long, default_value_t = 3)]
    runs: usize,
}

impl Claims {
    pub(crate) fn run(self) -> Result<()> {
        println!(
            "| file | decided | median find, ms | median replay, ms | alone, ms | certificates a second | slowest Open, s |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|");
        for file in source_files(&self.paths)? {
            let fresh = || Project::load(&[&file]).map(|project| Checker::new(project, one_job()));
            let mut checker = fresh()?;
            let mut claims = checker.check().claims;
            for _ in 1..self.runs {
                for (best, again) in claims.iter_mut().zip(fresh()?.check().claims) {
                    best.search_time = best.search_time.min(again.search_time);
                }
            }
            let (decided, open): (Vec<_>, Vec<_>) = claims.iter().partition(|claim| claim.finding.settled().is_some());
            let certificates = || decided.iter().filter_map(|claim| Some(claim.finding.settled()?.certificate()));
            let alone = certificates().map(|id| cost::of_replay(checker.objects(), id)).collect::<Result<_>>()?;
            let mut in_turn = vec![f64::INFINITY; decided.len()];
            for _ in 0..self.runs {
                let mut replayer = Replayer::default();
                for (best, id) in in_turn.iter_mut().zip(certificates()) {
                    *best = best.min(of_call(|| replayer.settle(checker.objects(), id)).0.cpu);
                }
            }
            let pack = checker.pack(&claims);
            let is_certificate =
                |&(&id, bytes): &(&_, &Vec<u8>)| Object::read(id, bytes).is_ok_and(|found| found.kind != Kind::Program);
            let rate = pack.objects.iter().filter(is_certificate).count() as f64 / in_turn.iter().sum::<f64>();
            let find = median(decided.iter().map(|claim| claim.search_time.as_secs_f64()).collect());
            let [find, in_turn, alone] = [find, median(in_turn), median(alone)].map(|seconds| seconds * 1e3);
            let slowest = open.iter().map(|claim| claim.search_time).max().unwrap_or_default().as_secs_f64();
            let (name, decided, all) = (file.file_name().unwrap_or_default().display(), decided.len(), claims.len());
            println!(
                "| {name} | {decided} of {all} | {find:.2} | {in_turn:.3} | {alone:.3} | {rate:.0} | {slowest:.2} |"
            );
        }
        Ok(())
    }
}
