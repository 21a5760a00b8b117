//! The `treecert` command: arguments and reports. The work is done by the `treecert` library.
#![forbid(unsafe_code)]

mod commands;
mod report;
mod settings;
mod terminal;
mod watch;

use clap::Parser;
use commands::Command;
use settings::{Settings, Shared};
use std::process::ExitCode;
use treecert::{Error, Status};

const EXIT_CODES: &str = "\
Exit codes:
  0  there is at least one claim or test, and each holds as stated
  1  a claim is Refuted, a refute is Proved, a test fails, or a certificate is missing or rejected
  2  bad usage, unreadable input, or nothing to check
  3  none of those, but something is Open";

/// Proves or refutes claims about tree-calculus programs, with certificates that anyone can replay.
#[derive(Parser)]
#[command(name = "treecert", version, after_help = EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

/// How the process ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Holds = 0,
    Fails = 1,
    Unusable = 2,
    Open = 3,
    /// What shells report for a process that Ctrl-C ended.
    Interrupted = 130,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Exit {
        match status {
            Status::Holds => Exit::Holds,
            Status::Open => Exit::Open,
            Status::Fails => Exit::Fails,
        }
    }
}

/// Prints an error, and tells which exit it calls for.
fn complain(error: Error) -> Exit {
    terminal::error(&error);
    match error {
        Error::Rejected { .. } => Exit::Fails,
        Error::Stopped(_) => Exit::Open,
        _ => Exit::Unusable,
    }
}

/// Runs the command with the arguments of this process.
pub fn main() -> ExitCode {
    let Arguments { command, shared } = Arguments::parse();
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !treecert::is_reported_panic() {
            usual_hook(panic)
        }
    }));
    ExitCode::from(command.run(shared).unwrap_or_else(complain) as u8)
}
