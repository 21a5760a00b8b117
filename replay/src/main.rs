//! `treecert-replay`: checks a pack with the trusted crates alone.
#![forbid(unsafe_code)]

use clap::Parser;
use std::io::{self, ErrorKind::BrokenPipe, Write};
use std::{path::PathBuf, process::ExitCode};
use treecert_kernel::{Set, Verdict};
use treecert_replay::{Id, Pack};

/// Checks every certificate in a pack, and prints the verdict and the id of each claim settled.
#[derive(Parser)]
#[command(name = "treecert-replay", version)]
struct Arguments {
    /// The pack to check.
    pack: PathBuf,
    /// Fail unless the claim with this id is Proved.
    #[arg(long, value_name = "CLAIM", num_args = 1..)]
    proved: Vec<Id>,
    /// Fail unless the claim with this id is Refuted.
    #[arg(long, value_name = "CLAIM", num_args = 1..)]
    refuted: Vec<Id>,
}

const FAILED: u8 = 1;
const UNUSABLE: u8 = 2;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let Err((code, message)) = run(&arguments) else { return ExitCode::SUCCESS };
    eprintln!("error: {:?}: {message}", arguments.pack);
    ExitCode::from(code)
}

fn run(arguments: &Arguments) -> Result<(), (u8, String)> {
    let bytes = std::fs::read(&arguments.pack).map_err(|error| (UNUSABLE, error.to_string()))?;
    let pack = Pack::from_bytes(&bytes).map_err(|cause| (UNUSABLE, format!("not a readable pack: {cause}")))?;
    let settled = pack.replay().map_err(|fault| (FAILED, fault.to_string()))?;
    let word = |verdict| if verdict == Verdict::Proved { "proved" } else { "refuted" };
    let lines: String = settled.iter().map(|found| format!("{} {}\n", word(found.verdict()), found.claim())).collect();
    let failure = io::stdout().write_all(lines.as_bytes()).err().filter(|error| error.kind() != BrokenPipe);
    failure.map_or(Ok(()), |error| Err((UNUSABLE, error.to_string())))?;
    let found: Set<_> = settled.iter().map(|found| (found.claim(), found.verdict())).collect();
    for (claims, verdict) in [(&arguments.proved, Verdict::Proved), (&arguments.refuted, Verdict::Refuted)] {
        if let Some(claim) = claims.iter().find(|&&claim| !found.contains(&(claim, verdict))) {
            return Err((FAILED, format!("the claim {claim} is not {} here", word(verdict))));
        }
    }
    if settled.is_empty() { Err((UNUSABLE, "the pack settles no claim".into())) } else { Ok(()) }
}
