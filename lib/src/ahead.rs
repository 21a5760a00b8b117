//! Replays a pack while the source is still being compiled, which takes one thread only.

use crate::crew::Crew;
use crate::{Checker, Error, Options, Project};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use treecert_kernel::Map;
use treecert_replay::{Pack, Settled};
use treecert_store::{Entry, packs};

/// A smaller pack is replayed before another thread could help.
const LEAST_BYTES: u64 = 1 << 16;

/// Replays entries until told to stop. What fails is met again later, and reported then.
fn replay_while(going: &AtomicBool, file: &Path, jobs: NonZeroUsize) -> Option<(Pack, Crew, Map<Entry, Settled>)> {
    let (pack, mut crew) = (packs::read(file).ok()?, Crew::new(jobs));
    let replayed = crew.map(&Vec::from_iter(&pack.entries), |replayer, &&(claim, certificate)| {
        let settled = going.load(Ordering::Relaxed).then(|| replayer.replay(&pack.objects, certificate, claim));
        Some(((claim, certificate), settled?.ok()?))
    });
    Some((pack, crew, replayed.into_iter().flatten().collect()))
}

impl Checker {
    /// The same as [`Checker::new`] on the project that `load` gives. If the options name a pack,
    /// the other threads start on it meanwhile.
    pub fn load(load: impl FnOnce() -> Result<Project, Error>, options: Options) -> Result<Checker, Error> {
        let is_large = |file: &&Path| file.metadata().is_ok_and(|found| found.len() >= LEAST_BYTES);
        let work = options.pack.as_deref().filter(is_large).zip(NonZeroUsize::new(options.jobs.get() - 1));
        let Some((file, spare_jobs)) = work else { return Ok(Checker::new(load()?, options)) };
        let going = AtomicBool::new(true);
        thread::scope(|scope| {
            let helper = scope.spawn(|| replay_while(&going, file, spare_jobs));
            let loaded = load().map(|project| {
                let (claims, mut checker) = (project.claims().to_vec(), Checker::new(project, options.clone()));
                checker.unsettled(&claims);
                checker
            });
            going.store(false, Ordering::Relaxed);
            let mut checker = loaded?;
            if let Ok(Some((mut pack, mut crew, replayed))) = helper.join() {
                crew.jobs = checker.crew.jobs;
                checker.objects = std::mem::take(&mut pack.objects);
                (checker.packed, checker.crew, checker.ahead) = (Some(pack), crew, replayed);
            }
            Ok(checker)
        })
    }
}
