//! `treecert check`

use crate::report::Reporting;
use crate::settings::Selection;
use crate::watch::Watched;
use crate::{Exit, Settings, complain, terminal};
use clap::Args;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use treecert::{Checker, Error, Options, packs};

#[derive(Args)]
pub(crate) struct Check {
    #[command(flatten)]
    selection: Selection,
    /// Also write the certificates of these claims to this file. Those already there are used
    #[arg(long, value_name = "FILE")]
    pack: Option<PathBuf>,
    /// Ask this folder or URL before searching
    #[arg(long, value_name = "REMOTE")]
    remote: Option<String>,
    /// Do not ask the remote that treecert.toml names
    #[arg(long, conflicts_with = "remote")]
    offline: bool,
    /// Search again for the claims that are remembered as Open
    #[arg(long)]
    retry: bool,
    /// Check again whenever a source file changes, until Ctrl-C
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    reporting: Reporting,
}

impl Check {
    pub(crate) fn run(self, settings: Settings) -> Result<Exit, Error> {
        self.written_pack(&settings).map(|path| packs::require_replaceable(path)).transpose()?;
        if self.watch {
            return self.keep_checking(&settings);
        }
        let mut checker = self.checker(&settings)?;
        stop_on_signal(&settings.options);
        let exit = self.check(&mut checker, &settings);
        // The process is about to end, which frees a large project faster than dropping it does.
        std::mem::forget(checker);
        exit
    }

    fn keep_checking(&self, settings: &Settings) -> Result<Exit, Error> {
        let mut watched = Watched::new(settings.paths(&self.selection.paths)?);
        stop_on_signal(&settings.options);
        loop {
            let loaded = self.checker(settings);
            watched.add_imports(loaded.as_ref().map(|checker| &checker.project));
            loaded.and_then(|mut checker| self.check(&mut checker, settings)).unwrap_or_else(complain);
            terminal::note("watching for changes; Ctrl-C stops");
            if !watched.wait(&settings.options.cancelled) {
                return Ok(Exit::Interrupted);
            }
        }
    }

    /// The project's pack is for all its claims, so a check of only some leaves it alone.
    fn written_pack<'a>(&'a self, settings: &'a Settings) -> Option<&'a PathBuf> {
        self.pack.as_ref().or(settings.config.pack.as_ref().filter(|_| self.selection.is_whole_project(settings)))
    }

    fn checker(&self, settings: &Settings) -> Result<Checker, Error> {
        let options = Options {
            pack: self.pack.clone().or(settings.config.pack.clone()),
            remote: self.remote.clone().or(settings.config.remote.clone()).filter(|_| !self.offline),
            retry: self.retry,
            check_invariants: self.reporting.check_invariants,
            ..settings.options.clone()
        };
        Checker::load(|| self.selection.load(settings), options)
    }

    fn check(&self, checker: &mut Checker, settings: &Settings) -> Result<Exit, Error> {
        let report = checker.check();
        let packed = self.written_pack(settings).map(|path| packs::write(path, &checker.updated_pack(&report.claims)));
        let exit = self.reporting.print(&report, settings)?;
        super::explain::warn_of_vacuity(checker, &report.claims);
        packed.transpose()?;
        Ok(if settings.options.cancelled.load(Ordering::Relaxed) { Exit::Interrupted } else { exit })
    }
}

/// The first Ctrl-C or SIGTERM ends the searches and keeps their results. A second ends the process.
fn stop_on_signal(options: &Options) {
    let cancelled = options.cancelled.clone();
    // Without a handler a signal ends the process, which the store survives too.
    let _ = ctrlc::set_handler(move || {
        if cancelled.swap(true, Ordering::Relaxed) {
            std::process::exit(Exit::Interrupted as i32);
        }
    });
}
