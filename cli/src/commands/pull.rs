//! `treecert pull`

use crate::{Exit, Settings, report};
use clap::Args;
use treecert::Error;

#[derive(Args)]
pub(crate) struct Pull {
    /// A folder, or an s3://, http:// or https:// URL [default: the remote in treecert.toml]
    remote: Option<String>,
}

impl Pull {
    pub(crate) fn run(self, settings: Settings) -> Result<Exit, Error> {
        let moved = treecert::pull(&settings.remote(self.remote)?, &settings.options)?;
        report::print_moved("pulled", &moved, &settings)?;
        Ok(if moved.faults.is_empty() { Exit::Holds } else { Exit::Fails })
    }
}
