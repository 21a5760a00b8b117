//! Times treecert. `docs/performance.md` gives the method and the figures.

mod claims;
mod cost;
mod evaluator;
mod features;
mod replay;
mod report;
mod tip;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Times treecert. With no benchmark named, it runs those that need no input files.
#[derive(Parser)]
#[command(bin_name = "bench/run")]
struct Arguments {
    #[command(subcommand)]
    benchmark: Option<Benchmark>,
}

#[derive(Subcommand)]
enum Benchmark {
    /// Every feature, through the command and the library, at one size and at ten times that
    Features(features::Features),
    /// Replay from a pack: its rate, its gain on two threads, and its growth
    Replay(replay::Replay),
    /// The HTML report for a large project, beside its replay
    Report(report::Report),
    /// The median times to find and to replay the claims of some files
    Claims(claims::Claims),
    /// A folder of TIP problems, each as one process, beside other provers
    Tip(tip::Tip),
    /// `eval --ternary` on a folder of workloads, beside other evaluators
    Eval(evaluator::Eval),
}

fn main() -> Result<()> {
    match Arguments::parse().benchmark {
        Some(Benchmark::Features(benchmark)) => benchmark.run(),
        Some(Benchmark::Replay(benchmark)) => benchmark.run(),
        Some(Benchmark::Report(benchmark)) => benchmark.run(),
        Some(Benchmark::Claims(benchmark)) => benchmark.run(),
        Some(Benchmark::Tip(benchmark)) => benchmark.run(),
        Some(Benchmark::Eval(benchmark)) => benchmark.run(),
        None => {
            // Memory is measured first, while this process is still small.
            replay::Replay::parse_from(["replay"]).run()?;
            println!();
            features::Features::parse_from(["features"]).run()
        }
    }
}
