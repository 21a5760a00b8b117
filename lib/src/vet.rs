//! Replays what comes from outside, and makes the store's rows for what passes.

use crate::crew::Crew;
use crate::witness::Arguments;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use treecert_kernel::{Evidence, Reject};
use treecert_replay::{Cause, Fault, Id, Pack, Replayer, Settled, limits};
use treecert_store::{Changes, Row, packs};

/// The good part of a pack, and what is wrong with the rest.
#[derive(Default)]
pub(crate) struct Vetted {
    /// The entries that replayed, with just the objects that they need.
    pub(crate) pack: Pack,
    /// Their verdicts.
    pub(crate) settled: Vec<Settled>,
    /// The index rows of those entries.
    pub(crate) index: Vec<Row>,
    /// One fault for each object at fault.
    pub(crate) faults: Vec<Fault>,
}

impl Vetted {
    pub(crate) fn put(self, changes: &mut Changes) {
        changes.extend(self.pack.objects.into_iter().map(|(id, bytes)| Row::Object(id, bytes)).chain(self.index));
    }
}

/// The rows under which a settled claim is found again: its entry, and its place in the battery.
pub(crate) fn index_rows(replayer: &Replayer, settled: Settled) -> Vec<Row> {
    let entry = (settled.claim(), settled.certificate());
    let mut rows = vec![Row::Entry(entry)];
    if let Some((_, Evidence::Refutation(refutation), _)) = replayer.accepted(entry.1) {
        rows.extend(Arguments::of(replayer.forest(), refutation).rows(replayer.forest(), entry).map(Row::Witness));
    }
    rows
}

/// Where the certificates of a pack come from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// Every entry is tried, since one that is passed over would be lost.
    Store,
    /// Once bad entries have wasted an allowance of work, the rest are not tried.
    Outside,
}

/// Replays each entry of a pack, and does some work for those that pass. The replayers are new, so
/// that they know no object that it lacks.
pub(crate) fn replay_all<R: Send>(
    pack: &Pack,
    source: Source,
    jobs: NonZeroUsize,
    work: impl Fn(&Replayer, Settled) -> R + Sync,
) -> Vec<Result<R, Fault>> {
    let wasted = AtomicU64::new(0);
    Crew::new(jobs).map(&Vec::from_iter(&pack.entries), |replayer, &&(claim, certificate)| {
        if source == Source::Outside && wasted.load(Ordering::Relaxed) > limits::EXCESS_WORK {
            return Err(Fault { object: certificate, cause: Reject::TooMuchWork.into() });
        }
        let before = replayer.forest().work();
        let settled = replayer.replay(&pack.objects, certificate, claim);
        if settled.is_err() {
            wasted.fetch_add(replayer.forest().work() - before, Ordering::Relaxed);
        }
        settled.map(|settled| work(replayer, settled))
    })
}

/// Parts what replays of a pack from what does not.
pub(crate) fn vet(pack: Pack, source: Source, jobs: NonZeroUsize) -> Vetted {
    let results = replay_all(&pack, source, jobs, |replayer, settled| (settled, index_rows(replayer, settled)));
    let (mut vetted, mut good) = (Vetted::default(), Vec::new());
    for (&entry, result) in pack.entries.iter().zip(results) {
        match result {
            Ok((settled, rows)) => {
                vetted.settled.push(settled);
                good.push(entry);
                vetted.index.extend(rows);
            }
            Err(fault) => vetted.faults.push(fault),
        }
    }
    vetted.pack = packs::of(good, &pack.objects);
    let spare = pack.objects.iter().filter(|(id, _)| !vetted.pack.objects.contains_key(id));
    let damaged = spare.filter(|(id, bytes)| Id::of(bytes) != **id);
    vetted.faults.extend(damaged.map(|(&object, _)| Fault { object, cause: Cause::WrongHash }));
    let mut named = BTreeSet::new();
    vetted.faults.retain(|fault| named.insert(fault.object));
    vetted
}
