//! The subcommands, one to a file.

mod battery;
mod check;
mod completions;
mod eval;
mod explain;
mod import;
mod init;
mod optimize;
mod pull;
mod push;
mod replay;
mod store;

use crate::settings::Format::{self, Github, Json, Junit, Text};
use crate::{Exit, Settings, Shared};
use clap::Subcommand;
use treecert::Error;

const PLAIN: &[Format] = &[Text, Json];
const REPORTS: &[Format] = &[Text, Json, Junit, Github];

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Search for the certificates that the store lacks, replay everything, and report
    Check(check::Check),
    /// Replay a certificate for every claim, from a pack or the store, with no search
    Replay(replay::Replay),
    /// Show why a claim is Proved, Refuted or Open, and what it rests on
    Explain(explain::Explain),
    /// Certify and rank replacements for a definition
    Optimize(optimize::Optimize),
    /// Run an expression, or trees in ternary text
    Eval(eval::Eval),
    /// List, run, export or forget the witnesses that refuted earlier claims
    Battery(battery::Battery),
    /// Send the certificates that a remote lacks
    Push(push::Push),
    /// Fetch and replay the certificates that the store lacks
    Pull(pull::Pull),
    /// Replay packs and merge them into the store
    Import(import::Import),
    /// Write a treecert.toml
    Init(init::Init),
    /// Count, verify, repair or trim the store
    #[command(subcommand)]
    Store(store::Store),
    /// Print a shell's completion script
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self, shared: Shared) -> Result<Exit, Error> {
        let settings = |formats| Settings::new(shared.clone(), formats);
        match self {
            Command::Check(command) => command.run(settings(REPORTS)?),
            Command::Replay(command) => command.run(settings(REPORTS)?),
            Command::Explain(command) => command.run(settings(explain::FORMATS)?),
            Command::Optimize(command) => command.run(settings(PLAIN)?),
            Command::Eval(command) => command.run(&shared),
            Command::Battery(command) => command.run(settings(PLAIN)?),
            Command::Push(command) => command.run(settings(PLAIN)?),
            Command::Pull(command) => command.run(settings(PLAIN)?),
            Command::Import(command) => command.run(settings(PLAIN)?),
            Command::Init(command) => command.run(),
            Command::Store(command) => command.run(settings(PLAIN)?),
            Command::Completions(command) => command.run(),
        }
    }
}
