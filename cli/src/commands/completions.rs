//! `treecert completions`

use crate::{Arguments, Exit, terminal};
use clap::{Args, CommandFactory};
use clap_complete::Shell;
use treecert::Error;

#[derive(Args)]
pub(crate) struct Completions {
    /// The shell to complete in
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "treecert", &mut script);
        terminal::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Holds)
    }
}
