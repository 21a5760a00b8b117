//! The store as a check uses it. It is only a cache, so its failure is a warning and stops nothing.

use crate::Options;
use std::time::{Duration, Instant};
use treecert_store::{Changes, Error, Store, View};

/// Results wait at least this long to be written, and at least 20 times as long as the last write took.
const CHECKPOINT: Duration = Duration::from_secs(1);

pub(crate) struct Keeper {
    /// What is still to be written.
    pub(crate) changes: Changes,
    store: Option<Store>,
    options: Options,
    due: Instant,
}

impl Keeper {
    pub(crate) fn new(options: &Options) -> Keeper {
        let (store, due) = (options.open_store().ok(), Instant::now() + CHECKPOINT);
        Keeper { changes: Changes::default(), store, options: options.clone(), due }
    }

    pub(crate) fn read(&mut self, job: impl FnOnce(&View) -> Result<(), Error>) {
        self.with_store(|store| if store.exists() { store.read(job) } else { Ok(()) });
    }

    /// Returns once the changes are on disk.
    pub(crate) fn save(&mut self) {
        let (changes, start) = (std::mem::take(&mut self.changes), Instant::now());
        self.with_store(|store| store.write(&changes));
        self.due = Instant::now() + CHECKPOINT.max(20 * start.elapsed());
    }

    pub(crate) fn save_if_due(&mut self) {
        if Instant::now() >= self.due && !self.changes.is_empty() {
            self.save();
        }
    }

    fn with_store(&mut self, job: impl FnOnce(&Store) -> Result<(), Error>) {
        if let Some(Err(error)) = self.store.as_ref().map(job) {
            self.options.warn(format!("{error}. This check goes on without it"));
            self.store = None;
        }
    }
}
