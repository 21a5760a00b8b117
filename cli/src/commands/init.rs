//! `treecert init`

use crate::Exit;
use crate::terminal::{plain, print};
use clap::Args;
use std::path::PathBuf;
use treecert::Error;
use treecert::config::Config;

#[derive(Args)]
pub(crate) struct Init {
    /// The project's folder [default: the working folder]
    folder: Option<PathBuf>,
}

impl Init {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let file = Config::init(&self.folder.unwrap_or_default())?;
        print(&format!("wrote {}\n", plain(file.display()))).map(|()| Exit::Holds)
    }
}
