//! `treecert import`

use crate::{Exit, Settings, report};
use clap::Args;
use std::path::PathBuf;
use treecert::Error;

#[derive(Args)]
pub(crate) struct Import {
    /// Nothing is stored unless all of them replay
    #[arg(value_name = "PACK", required = true)]
    packs: Vec<PathBuf>,
}

impl Import {
    pub(crate) fn run(self, settings: Settings) -> Result<Exit, Error> {
        report::print_moved("imported", &treecert::import(&self.packs, &settings.options)?, &settings)?;
        Ok(Exit::Holds)
    }
}
