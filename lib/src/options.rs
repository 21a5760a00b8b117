//! How a job is to be done, and how it tells of its progress.

use crate::Error;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use treecert_problem::Budget;
use treecert_replay::Id;
use treecert_store::Store;

/// The steps of search that a claim gets unless the user says otherwise.
pub const DEFAULT_BUDGET: u64 = Budget::DEFAULT_STEPS;

/// The folder of the store unless the user names another.
pub const DEFAULT_STORE: &str = ".treecert";

/// Certificates and programs, each under its id. Nothing in it is trusted.
pub type ObjectMap = BTreeMap<Id, Vec<u8>>;

/// News from a job that is still running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// Something went wrong that changes no verdict.
    Warning(String),
    /// Of the claims that need a search, this many are done with.
    Progress {
        /// Claims that are settled, or have had their whole budget.
        done: usize,
        /// Claims that needed a search.
        total: usize,
    },
}

/// Where certificates are kept, and how hard to search. The default touches no file.
#[derive(Clone)]
pub struct Options {
    /// The store's folder. With none, nothing is kept between runs.
    pub store: Option<PathBuf>,
    /// A pack file to take certificates from.
    pub pack: Option<PathBuf>,
    /// A remote to ask before any search.
    pub remote: Option<String>,
    /// How many threads search or replay. No verdict and no certificate depends on it.
    pub jobs: NonZeroUsize,
    /// Steps of search for each claim.
    pub budget: u64,
    /// Time of search for each claim. It makes Open depend on the machine.
    pub timeout: Option<Duration>,
    /// Search again for the claims that are remembered as Open.
    pub retry: bool,
    /// Set it to stop searching. What was finished is kept.
    pub cancelled: Arc<AtomicBool>,
    /// Is told of warnings and progress.
    pub listener: Arc<dyn Fn(Event) + Send + Sync>,
    /// Test on sampled instances what each search and replay does. It changes no verdict and no certificate.
    pub check_invariants: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            store: None,
            pack: None,
            remote: None,
            jobs: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            budget: DEFAULT_BUDGET,
            timeout: None,
            retry: false,
            cancelled: Arc::default(),
            listener: Arc::new(drop),
            check_invariants: false,
        }
    }
}

impl Options {
    /// The defaults, with a store in this folder.
    pub fn with_store(folder: impl Into<PathBuf>) -> Options {
        Options { store: Some(folder.into()), ..Options::default() }
    }

    pub(crate) fn warn(&self, message: impl ToString) {
        (self.listener)(Event::Warning(message.to_string()));
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    pub(crate) fn open_store(&self) -> Result<Store, Error> {
        let listener = self.listener.clone();
        let store = Store::at(self.store.as_ref().ok_or(Error::NoStore)?);
        Ok(store.on_wait(move |message| listener(Event::Warning(message))))
    }
}
