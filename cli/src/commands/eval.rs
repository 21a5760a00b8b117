//! `treecert eval`

use crate::settings::Format;
use crate::terminal::{self, json_line, plain};
use crate::{Exit, Shared, complain};
use clap::Args;
use std::io;
use std::time::Duration;
use treecert::eval::{Evaluator, TernaryError};
use treecert::{Error, Evaluation, Project};

#[derive(Args)]
#[command(override_usage = "treecert eval [OPTIONS] [FILE] EXPRESSION\n       treecert eval [OPTIONS] --ternary")]
pub(crate) struct Eval {
    /// An expression, after the file whose names it uses, if any
    #[arg(value_name = "[FILE] EXPRESSION", num_args = 1..=2, required_unless_present = "ternary")]
    words: Vec<String>,
    /// Read one tree a line from standard input, apply the first to the rest, and print the result
    #[arg(long, conflicts_with_all = ["words", "ty", "tree"])]
    ternary: bool,
    /// Print the value as a member of this type
    #[arg(long = "as", value_name = "TYPE")]
    ty: Option<String>,
    /// Print the value in ternary text
    #[arg(long, conflicts_with = "ty")]
    tree: bool,
    /// Also print the number of rule firings, on standard error
    #[arg(long)]
    steps: bool,
    /// The most live data that the run may hold
    #[arg(long, value_name = "MIB", default_value_t = Evaluator::DEFAULT_MEMORY_LIMIT as u64 >> 20)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=Evaluator::LARGEST_MEMORY_LIMIT as u64 >> 20))]
    memory: u64,
}

impl Eval {
    pub(crate) fn run(self, shared: &Shared) -> Result<Exit, Error> {
        shared.format.require(if self.ternary { &[Format::Text] } else { super::PLAIN })?;
        shared.timeout.inspect(|&time| give_up_after(time));
        let (limit, memory) = (shared.budget.or(shared.timeout.map(|_| u64::MAX)), (self.memory << 20) as usize);
        let steps = match self.words.split_last() {
            None => apply_ternary(limit.unwrap_or(u64::MAX), memory)?,
            Some((expression, file)) => {
                let usual = Evaluation::of(expression);
                let evaluation =
                    Evaluation { ty: self.ty.as_deref(), steps: limit.unwrap_or(usual.steps), memory, ..usual };
                let value = Project::load(file)?.evaluate(evaluation)?;
                let too_long = || Error::Request("the value is too large for ternary text".into());
                terminal::print(&match shared.format {
                    Format::Json => json_line(&value),
                    _ if self.tree => value.tree.ok_or_else(too_long)? + "\n",
                    _ => plain(value.shown) + "\n",
                })?;
                value.steps
            }
        };
        if self.steps {
            terminal::note(&terminal::count(steps as usize, "step"));
        }
        Ok(Exit::Holds)
    }
}

fn apply_ternary(limit: u64, memory: usize) -> Result<u64, Error> {
    let unreadable = |cause: String| Error::File { path: "standard input".into(), cause };
    let (text, mut left) = (io::read_to_string(io::stdin()).map_err(|cause| unreadable(cause.to_string()))?, limit);
    match Evaluator::with_memory_limit(memory).apply_ternary(&text, &mut left, &mut io::stdout().lock()) {
        Ok(()) => {}
        Err(TernaryError::Stopped(stop)) => return Err(stop.into()),
        Err(TernaryError::Output(cause)) => terminal::written(Err(cause))?,
        Err(error) => return Err(unreadable(error.to_string())),
    }
    Ok(limit - left)
}

/// The evaluator counts steps and reads no clock, so another thread ends the process.
fn give_up_after(time: Duration) {
    std::thread::spawn(move || {
        std::thread::sleep(time);
        complain(Error::Request("the run did not finish within its time".into()));
        std::process::exit(Exit::Open as i32);
    });
}
