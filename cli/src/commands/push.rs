//! `treecert push`

use crate::{Exit, Settings, report};
use clap::Args;
use treecert::Error;

#[derive(Args)]
pub(crate) struct Push {
    /// A folder or an s3:// URL [default: the remote in treecert.toml]
    remote: Option<String>,
}

impl Push {
    pub(crate) fn run(self, settings: Settings) -> Result<Exit, Error> {
        report::print_moved("pushed", &treecert::push(&settings.remote(self.remote)?, &settings.options)?, &settings)?;
        // What was damaged on the remote has been sent again, if this store has it.
        Ok(Exit::Holds)
    }
}
