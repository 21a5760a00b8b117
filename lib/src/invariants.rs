//! The invariant mode: watches searches and replays, and changes neither.

use treecert_eval::Evaluator;
use treecert_invariants::{Findings, Watcher};
use treecert_kernel::Set;
use treecert_replay::{Id, Replayer};

/// Checks an accepted certificate, and each lemma below it, once more in front of a [`Watcher`].
pub fn watch_replay(replayer: &mut Replayer, certificate: Id) -> Findings {
    let (mut findings, mut pending, mut seen) = (Findings::default(), vec![certificate], Set::default());
    while let Some(id) = pending.pop() {
        let Some((_, evidence, lemmas)) = replayer.accepted(id).filter(|_| seen.insert(id)) else { continue };
        pending.extend(lemmas);
        let mut evaluator = Evaluator::default();
        let evaluate =
            move |forest: &mut _, expression, mut steps| evaluator.evaluate(forest, expression, &mut steps).ok();
        let mut watcher = Watcher::new(replayer.forest(), evidence, Box::new(evaluate));
        replayer.observe(id, &mut watcher).expect("a certificate that was accepted is accepted again");
        let mut found = watcher.finish();
        found.violations.iter_mut().for_each(|violation| violation.place += &format!(" of certificate {id}"));
        findings.add(found);
    }
    findings
}
