//! `eval --ternary` beside other evaluators.

use crate::cost::{self, Cost, least, of_success};
use anyhow::{Result, ensure};
use clap::Parser;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

#[derive(Parser)]
pub(crate) struct Eval {
    /// A folder in which NAME.program, applied to NAME[.SIZE].input, gives NAME[.SIZE].expected
    folder: PathBuf,
    /// A peer's command, which reads and writes as `eval --ternary` does. May be repeated
    #[arg(long, value_name = "COMMAND")]
    peer: Vec<String>,
    /// Take the best of this many runs
    #[arg(long, default_value_t = 3)]
    runs: usize,
}

impl Eval {
    pub(crate) fn run(self) -> Result<()> {
        let mut inputs = fs::read_dir(&self.folder)?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
        inputs.retain(|file| file.extension().is_some_and(|ending| ending == "input"));
        inputs.sort();
        println!(
            "| workload | CPU s | MiB | fastest peer, CPU s | its MiB | its time over ours |\n|---|--:|--:|--:|--:|--:|"
        );
        let scratch = tempfile::tempdir()?;
        for input in inputs {
            let name = input.file_stem().unwrap_or_default().display().to_string();
            let program = self.folder.join(format!("{}.program", name.split('.').next().unwrap_or_default()));
            let (trees, expected) =
                (scratch.path().join("trees"), fs::read_to_string(input.with_extension("expected"))?);
            fs::write(&trees, format!("{}\n{}", fs::read_to_string(program)?.trim_end(), fs::read_to_string(&input)?))?;
            let measure = |mut command: Command| {
                least(self.runs, || {
                    let ended = of_success(command.stdin(File::open(&trees)?))?;
                    ensure!(ended.output.trim() == expected.trim(), "{command:?} gave a wrong result for {name}");
                    Ok(ended.cost)
                })
            };
            // It starts through the shell, as the peers do.
            let mut ours = cost::shell(r#""$0" eval --ternary"#);
            ours.arg(cost::treecert(scratch.path(), "")?.get_program());
            let ours = measure(ours)?;
            let peers: Vec<Cost> = self.peer.iter().map(|line| measure(cost::shell(line))).collect::<Result<_>>()?;
            let fastest = peers.into_iter().min_by(|one, other| one.cpu.total_cmp(&other.cpu));
            let cells = |peer: Cost| format!("{:.4} | {:.0} | {:.1}x", peer.cpu, peer.mebibytes, peer.cpu / ours.cpu);
            println!("| {name} | {:.4} | {:.0} | {} |", ours.cpu, ours.mebibytes, fastest.map_or("| |".into(), cells));
        }
        Ok(())
    }
}
