//! `treecert import`

use crate::{Exit, Settings, report};
use clap::Args;
use std::path::PathBuf;
use treecert::{Error, Moved};

#[derive(Args)]
pub(crate) struct Import {
    /// Nothing is stored unless all of them replay
    #[arg(value_name = "PACK", required = true)]
    packs: Vec<PathBuf>,
    /// Only replay them, and leave the store alone
    #[arg(long)]
    dry_run: bool,
}

impl Import {
    pub(crate) fn run(self, settings: Settings) -> Result<Exit, Error> {
        if self.dry_run {
            let mut replayed = Moved { packs: self.packs.len(), ..Moved::default() };
            for pack in &self.packs {
                replayed.certificates += treecert::replay_pack(pack, &settings.options)?.len();
            }
            report::print_moved("replayed", &replayed, &settings)?;
        } else {
            report::print_moved("imported", &treecert::import(&self.packs, &settings.options)?, &settings)?;
        }
        Ok(Exit::Holds)
    }
}
