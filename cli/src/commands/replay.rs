//! `treecert replay`

use crate::report::Reporting;
use crate::settings::Selection;
use crate::{Exit, Settings};
use clap::Args;
use std::path::PathBuf;
use treecert::{Checker, Error, Options};

#[derive(Args)]
pub(crate) struct Replay {
    #[command(flatten)]
    selection: Selection,
    /// Take the certificates from this file, and leave the store alone [default: the pack in treecert.toml]
    #[arg(long, value_name = "FILE")]
    pack: Option<PathBuf>,
    #[command(flatten)]
    reporting: Reporting,
}

impl Replay {
    pub(crate) fn run(self, settings: Settings) -> Result<Exit, Error> {
        let pack = self.pack.or(settings.config.pack.clone().filter(|_| settings.shared.store.is_none()));
        let options = Options { pack, check_invariants: self.reporting.check_invariants, ..settings.options.clone() };
        let mut checker = Checker::load(|| self.selection.load(&settings), options)?;
        let report = checker.replay()?;
        // The process is about to end, which frees a large project faster than dropping it does.
        std::mem::forget(checker);
        self.reporting.print(&report, &settings)
    }
}
