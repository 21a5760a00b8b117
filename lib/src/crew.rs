//! Threads that each keep a replayer, so that a program or a lemma is checked once on each.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;
use treecert_replay::Replayer;
use treecert_search::STACK_BYTES;

/// Neighbouring claims share programs and lemmas, so replay hands them out in runs of this many.
const RUN: usize = 64;
/// How long the caller is left waiting before it is called with no result.
const TICK: Duration = Duration::from_millis(500);

pub(crate) struct Crew {
    replayers: Vec<Replayer>,
    pub(crate) jobs: usize,
}

/// Freeing a replayer takes a tenth of the time that filling it did, so that too is shared out.
impl Drop for Crew {
    fn drop(&mut self) {
        thread::scope(|scope| {
            for replayer in self.replayers.drain(1..) {
                // If no thread starts, it is freed here.
                let _ = thread::Builder::new().spawn_scoped(scope, || drop(replayer));
            }
            self.replayers.clear();
        });
    }
}

impl Crew {
    pub(crate) fn new(jobs: NonZeroUsize) -> Crew {
        Crew { replayers: vec![Replayer::default()], jobs: jobs.get() }
    }

    /// The replayer for work on the calling thread.
    pub(crate) fn first(&mut self) -> &mut Replayer {
        &mut self.replayers[0]
    }

    /// Does short work on each item. The results are in the order of the items.
    pub(crate) fn map<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        work: impl Fn(&mut Replayer, &T) -> R + Sync,
    ) -> Vec<R> {
        let work_on = |replayer: &mut Replayer, run: &&[T]| run.iter().map(|item| work(replayer, item)).collect();
        if self.jobs == 1 || items.len() <= RUN {
            return work_on(self.first(), &items);
        }
        let runs: Vec<&[T]> = items.chunks(RUN).collect();
        self.map_each::<_, Vec<R>>(&runs, work_on).into_iter().flatten().collect()
    }

    /// Does long work on each item. The results are in the order of the items.
    pub(crate) fn map_each<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        work: impl Fn(&mut Replayer, &T) -> R + Sync,
    ) -> Vec<R> {
        let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
        self.stream(items, work, |done| done.into_iter().for_each(|(index, result)| results[index] = Some(result)));
        results.into_iter().flatten().collect()
    }

    /// Does long work on each item, on threads that may search. Each result goes to `receive` with
    /// its item's index as soon as it is ready, and `None` goes there while none is.
    pub(crate) fn stream<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        work: impl Fn(&mut Replayer, &T) -> R + Sync,
        mut receive: impl FnMut(Option<(usize, R)>),
    ) {
        let threads = self.jobs.min(items.len());
        self.replayers.resize_with(threads.max(self.replayers.len()), Replayer::default);
        let (next, work) = (&AtomicUsize::new(0), &work);
        let (sender, results) = mpsc::channel();
        thread::scope(|scope| {
            for (number, replayer) in self.replayers[..threads].iter_mut().enumerate() {
                let sender = sender.clone();
                let worker = move || {
                    let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                    for (index, item) in indexes.map_while(|index| Some((index, items.get(index)?))) {
                        let _ = sender.send((index, work(replayer, item)));
                    }
                };
                // Fewer threads give the same results, so only the first must start.
                let started = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
                assert!(number > 0 || started.is_ok(), "the system refused a thread");
            }
            drop(sender);
            loop {
                match results.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    result => receive(result.ok()),
                }
            }
        });
    }
}
