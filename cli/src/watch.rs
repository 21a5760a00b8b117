//! Waits for a source file to change. It polls, which works on every file system and with every
//! way that editors save.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};
use treecert::{Error, Project, source_files};

const PERIOD: Duration = Duration::from_millis(150);

type Stamp = Option<(u64, SystemTime)>;

pub(crate) struct Watched<'a> {
    paths: &'a [PathBuf],
    /// Each file that was ever read, as it was then.
    stamps: BTreeMap<PathBuf, Stamp>,
}

fn stamp(file: &Path) -> Stamp {
    file.metadata().and_then(|found| Ok((found.len(), found.modified()?))).ok()
}

impl<'a> Watched<'a> {
    pub(crate) fn new(paths: &'a [PathBuf]) -> Self {
        let mut watched = Watched { paths, stamps: BTreeMap::new() };
        watched.stamps = watched.look();
        watched
    }

    /// Also watches the files that a project imports, or the one that stopped it from loading.
    pub(crate) fn add_imports(&mut self, loaded: Result<&Project, &Error>) {
        let files: Vec<&Path> = match loaded {
            Ok(Project { workspace, .. }) => workspace.files().map(|file| &*workspace.file(file).path).collect(),
            Err(Error::Source(error)) => error.location.iter().map(|location| &*location.path).collect(),
            Err(_) => Vec::new(),
        };
        for file in files {
            self.stamps.entry(file.into()).or_insert_with(|| stamp(file));
        }
    }

    /// Returns `true` at the next change, or `false` once it is cancelled.
    pub(crate) fn wait(&mut self, cancelled: &AtomicBool) -> bool {
        while !cancelled.load(Ordering::Relaxed) {
            std::thread::sleep(PERIOD);
            let stamps = self.look();
            if stamps != self.stamps {
                self.stamps = stamps;
                return true;
            }
        }
        false
    }

    fn look(&self) -> BTreeMap<PathBuf, Stamp> {
        let files = source_files(self.paths).unwrap_or_default().into_iter().chain(self.stamps.keys().cloned());
        files.map(|file| (file.clone(), stamp(&file))).collect()
    }
}
