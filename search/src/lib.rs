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
mod program;
mod prove;
mod prover;
mod report;
mod stages;
mod testing;
#[cfg(feature = "trace")]
mod trace;
mod types;

use lemmas::LemmaId;
use prove::Role;
use prover::Prover;
use stages::Progress;
use treecert_kernel::{Claim, Evidence};
use treecert_problem::{Budget, Found, Lemma, Outcome, Problem, Witness};
use treecert_refute::{Certifier, Refuted, Refuter};

/// The stack that a thread needs to call [`search`].
pub const STACK_BYTES: usize = 256 << 20;

/// The first turns of the refuter and of the prover. Most claims are true, and most false ones
/// fail on a small input.
const FIRST_TURNS: (u64, u64) = (10_000, 1_000_000);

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

/// As [`search`], telling `watch` of each turn.
pub fn search_watched(
    problem: &mut Problem,
    lemmas: &[Lemma],
    battery: &[Witness],
    budget: &Budget,
    watch: &mut dyn FnMut(Turn),
) -> Outcome {
    let (mut prover, mut refuter, claim) = (Prover::new(problem), Refuter::default(), problem.claim.clone());
    if let Some(refuted) = refuter.recall(problem, battery) {
        return refutation(&mut prover, problem, refuted, true);
    }
    let (mut left, mut progress) = (budget.steps, Progress::default());
    let (mut refuter_share, mut prover_share) = FIRST_TURNS;
    if left > 0 {
        prover.take_turn(problem, budget, |prover| {
            let given: Vec<LemmaId> =
                lemmas.iter().map(|lemma| prover.lemmas.given(lemma.claim.clone(), lemma.certificate)).collect();
            given.into_iter().for_each(|lemma| prover.learn(lemma));
        });
    }
    while left > 0 && !budget.interrupted() {
        let steps = refuter_share.min(if progress.is_over() { left } else { left.div_ceil(3) });
        watch(Turn { side: Side::Refuter, steps, other_waits: !progress.is_over() });
        if let Some(refuted) = refuter.advance(problem, &mut prover, &Budget { steps, ..budget.clone() }) {
            return refutation(&mut prover, problem, refuted, false);
        }
        left -= steps;
        if !progress.is_over() && left > 0 {
            // A stage that is cut short starts again, so the last turn takes all that is left.
            let (steps, before) = (if left / 2 < prover_share { left } else { prover_share }, prover.spent());
            watch(Turn { side: Side::Prover, steps, other_waits: true });
            let turn = Budget { steps, ..budget.clone() };
            if let Some(lemma) = prover.take_turn(problem, &turn, |prover| progress.advance(prover, &claim)) {
                return proof(&mut prover, problem, lemma);
            }
            left -= (prover.spent() - before).min(steps);
        }
        prover_share = prover_share.saturating_mul(3);
        refuter_share = refuter_share.saturating_mul(5).min(prover_share);
    }
    Outcome::Open(prover.take_turn(problem, budget, |prover| prover.explain_failure(&claim, refuter.unfinished_run())))
}

impl Certifier for Prover {
    fn certify(&mut self, problem: &mut Problem, claim: &Claim, steps: u64) -> Option<Lemma> {
        let level = self.level;
        let found = self.take_turn(problem, &Budget::of(steps), |prover| {
            (0..2).find_map(|level| {
                prover.level = level;
                prover.prove(claim, Role::Lemma, prover.full_depth())
            })
        });
        self.level = level;
        Some(Lemma { claim: claim.clone(), certificate: self.lemmas.certificate(&problem.forest, found?) })
    }
}

fn proof(prover: &mut Prover, problem: &Problem, lemma: LemmaId) -> Outcome {
    let lemmas = &mut prover.lemmas;
    let certificate = lemmas.certificate(&problem.forest, lemma);
    let inductive: Vec<LemmaId> =
        lemmas.support(lemma).into_iter().filter(|&lemma| lemmas.is_inductive(lemma)).collect();
    let describe =
        |lemma| Lemma { claim: lemmas.claim(lemma).clone(), certificate: lemmas.certificate(&problem.forest, lemma) };
    let discovered = inductive.into_iter().map(describe).collect();
    Outcome::Found(Found { certificate, objects: lemmas.take_objects(certificate), discovered, from_battery: false })
}

fn refutation(prover: &mut Prover, problem: &Problem, refuted: Refuted, from_battery: bool) -> Outcome {
    let cited: Vec<_> = refuted.lemmas.iter().map(|lemma| lemma.certificate).collect();
    let certificate = prover.lemmas.encode(&problem.forest, &Evidence::Refutation(refuted.refutation), &cited);
    let objects = prover.lemmas.take_objects(certificate);
    Outcome::Found(Found { certificate, objects, discovered: vec![], from_battery })
}
