//! The proof search of treecert. Nothing here is trusted: what it finds counts once it is replayed.
//!
//! `docs/search.md` describes the methods.

/// Logs a line with the `trace` feature, and is nothing without it.
macro_rules! trace {
    ($prover:expr, $($line:tt)*) => {
        #[cfg(feature = "trace")]
        $prover.log(|| format!($($line)*));
    };
}

mod branch;
mod discover;
mod expr;
mod graph;
mod lemmas;
mod order;
mod program;
mod prove;
mod prover;
mod report;
mod rival;
mod stages;
mod testing;
#[cfg(feature = "trace")]
mod trace;
mod types;

use lemmas::{LemmaId, Lemmas};
use prover::Prover;
use rival::Rival;
use treecert_kernel::Forest;
use treecert_problem::{Budget, Found, Lemma, Open, Outcome, Problem, Reason, Transfer, Witness};

/// The stack that a thread needs to call [`search`].
pub const STACK_BYTES: usize = 256 << 20;

/// One of the two tasks that share a claim's budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Looks for a proof.
    Prover,
    /// Looks for a counterexample.
    Refuter,
}

/// A share of the budget that is about to be spent.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// Who spends it.
    pub side: Side,
    /// How many steps it may take.
    pub steps: u64,
    /// Whether the other side still has work to do.
    pub other_waits: bool,
}

/// Tries the battery, then gives the refuter and the prover turns until one wins or the budget ends.
pub fn search(problem: &mut Problem, lemmas: &[Lemma], battery: &[Witness], budget: &Budget) -> Outcome {
    search_watched(problem, lemmas, battery, budget, &mut |_| {})
}

/// As [`search`], then tells `watch` of each turn that was taken.
pub fn search_watched(
    problem: &mut Problem,
    lemmas: &[Lemma],
    battery: &[Witness],
    budget: &Budget,
    watch: &mut dyn FnMut(Turn),
) -> Outcome {
    let mut rival = Box::new(Rival::new(problem.clone(), lemmas));
    match rival.refuter.recall(&mut rival.problem, battery) {
        Some(refuted) => rival.certify(refuted, true),
        None if budget.steps == 0 => return Outcome::Open(Open::because(Reason::OutOfSteps)),
        None => rival.interleave(0, budget),
    }
    if let Some(found) = rival.found {
        rival.turns.into_iter().for_each(watch);
        return Outcome::Found(found);
    }
    let mut prover = Prover::new(problem, lemmas);
    std::mem::swap(&mut prover.forest, &mut problem.forest);
    let (proved, mut rival) = prover.against(rival, budget, |prover| stages::prove(prover, &problem.claim));
    if proved.is_none() {
        rival.finish(prover.spent(), budget);
    }
    rival.turns.drain(..).for_each(watch);
    let outcome = match proved.map(|lemma| proof(&mut prover.lemmas, &prover.forest, lemma)).or(rival.found.take()) {
        Some(found) => Outcome::Found(found),
        None => {
            let run = rival.refuter.unfinished_run();
            let run = run.map(|run| Transfer::new(&rival.problem.forest).tree(&mut prover.forest, run));
            let mut open = prover.explain_failure(&problem.claim, run, budget.steps.min(Budget::DEFAULT_STEPS) / 4);
            open.guesses.retain(|guess| !rival.refutes(&prover.forest, guess, budget));
            open.guesses.truncate(report::MAX_GUESSES);
            Outcome::Open(open)
        }
    };
    problem.forest = prover.forest;
    outcome
}

fn proof(lemmas: &mut Lemmas, forest: &Forest, lemma: LemmaId) -> Found {
    let certificate = lemmas.certificate(forest, lemma);
    let inductive: Vec<LemmaId> =
        lemmas.support(lemma).into_iter().filter(|&lemma| lemmas.is_inductive(lemma)).collect();
    let describe = |lemma| Lemma { claim: lemmas.claim(lemma).clone(), certificate: lemmas.certificate(forest, lemma) };
    let discovered = inductive.into_iter().map(describe).collect();
    Found { certificate, objects: lemmas.take_objects(certificate), discovered, from_battery: false }
}
