//! Replay from a pack, alone and against its source.

use crate::cost::{self, least, of_success};
use anyhow::Result;
use clap::Parser;
use serde_json::Value;
use treecert_bench::{KINDS, generate};

#[derive(Parser)]
pub(crate) struct Replay {
    /// The claims of the smaller pack
    #[arg(long, default_value_t = 10_000)]
    claims: usize,
    /// Take the best of this many runs
    #[arg(long, default_value_t = 5)]
    runs: usize,
}

impl Replay {
    pub(crate) fn run(self) -> Result<()> {
        println!(
            "| replay | claims | certificates | CPU s | certificates a second | MiB | gain on two jobs |\n|---|--:|--:|--:|--:|--:|--:|"
        );
        for claims in [self.claims, 10 * self.claims] {
            let folder = tempfile::tempdir()?;
            generate(folder.path(), claims, &KINDS)?;
            let run = |line: &str| Ok(of_success(&mut cost::treecert(folder.path(), line)?)?.cost);
            run("check -q . --pack all.pack")?;
            run("import all.pack --store counted")?;
            let stats = of_success(&mut cost::treecert(folder.path(), "store stats --store counted --format json")?)?;
            let certificates =
                serde_json::from_str::<Value>(&stats.output)?["certificates"].as_f64().unwrap_or(f64::NAN);
            for (name, line) in
                [("pack alone", "import --dry-run all.pack"), ("with source", "replay -q . --pack all.pack")]
            {
                let [one, two] = [1, 2].map(|jobs| least(self.runs, || run(&format!("{line} --jobs {jobs}"))));
                let (one, two) = (one?, two?);
                let (rate, gain) = (certificates / one.cpu, one.wall / two.wall);
                println!(
                    "| {name} | {claims} | {certificates} | {:.3} | {rate:.0} | {:.0} | {gain:.2}x |",
                    one.cpu, one.mebibytes
                );
            }
        }
        Ok(())
    }
}
