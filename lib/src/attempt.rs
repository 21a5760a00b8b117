//! One search for one claim, and the replay of what it finds.

use crate::aids::mentioned;
use crate::open::Stall;
use crate::vet::index_rows;
use crate::witness::Arguments;
use crate::{ObjectMap, OpenKind};
use std::borrow::Cow;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use treecert_kernel::{Evidence, Forest, Tree, Verdict};
use treecert_problem::{Budget, Found, Lemma, Outcome, Problem, Transfer, Witness};
use treecert_replay::{Encoder, Id, Objects, Replayer, Settled, is_program};
use treecert_store::{Entry, LemmaRow, Row};

thread_local!(static IN_SEARCH: Cell<bool> = const { Cell::new(false) });

/// Whether a panic on this thread will be caught and reported, as an Open claim or a damaged store.
/// A panic hook need not print such a panic.
pub fn is_reported_panic() -> bool {
    IN_SEARCH.get() || treecert_store::is_store_panic()
}

/// What a search is given beside its claim. All of it is replayed first.
#[derive(Clone, Default)]
pub(crate) struct Offer {
    pub(crate) lemmas: Vec<Entry>,
    pub(crate) battery: Vec<Entry>,
}

/// A verdict, with what the store is to keep of it.
pub(crate) struct Success {
    pub(crate) settled: Settled,
    pub(crate) objects: ObjectMap,
    pub(crate) rows: Vec<Row>,
    pub(crate) from_battery: bool,
}

struct Both<'a>(&'a ObjectMap, &'a ObjectMap);

impl Objects for Both<'_> {
    fn get(&self, id: Id) -> Option<Cow<'_, [u8]>> {
        Objects::get(self.0, id).or_else(|| Objects::get(self.1, id))
    }
}

/// Searches, on a thread with the stack for it. Whatever the search does, this returns.
pub(crate) fn attempt(
    replayer: &mut Replayer,
    objects: &ObjectMap,
    (mut problem, claim): (Problem, Id),
    offer: &Offer,
    budget: &Budget,
    watch: &mut dyn FnMut(treecert_search::Turn),
) -> Result<Success, Stall> {
    let (lemmas, battery) = hand_over(replayer, objects, offer, &mut problem.forest);
    if let Some(found) = crate::optimize::by_congruence(&mut problem, &lemmas) {
        return accept(replayer, objects, found, &problem, claim);
    }
    IN_SEARCH.set(true);
    let ended = catch_unwind(AssertUnwindSafe(|| {
        match treecert_search::search_watched(&mut problem, &lemmas, &battery, budget, watch) {
            Outcome::Found(found) => Ok(found),
            Outcome::Open(open) => Err(Stall::of(open, &problem.forest)),
        }
    }));
    IN_SEARCH.set(false);
    let found = ended.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Stall::bare(OpenKind::SearchFault, format!("the search panicked: {}", text.unwrap_or("no message"))))
    })?;
    accept(replayer, objects, found, &problem, claim)
}

/// Copies what replays of an offer into the problem's forest.
fn hand_over(
    replayer: &mut Replayer,
    objects: &ObjectMap,
    offer: &Offer,
    to: &mut Forest,
) -> (Vec<Lemma>, Vec<Witness>) {
    let mut accepted = |entries: &[Entry], verdict: Verdict| -> Vec<Id> {
        let settled = entries.iter().flat_map(|&(claim, certificate)| replayer.replay(objects, certificate, claim));
        settled.filter(|settled| settled.verdict() == verdict).map(|settled| settled.certificate()).collect()
    };
    let (proofs, refutations) = (accepted(&offer.lemmas, Verdict::Proved), accepted(&offer.battery, Verdict::Refuted));
    let mut transfer = Transfer::new(replayer.forest());
    let lemmas = |certificates: &[Id], transfer: &mut Transfer, to: &mut Forest| -> Vec<Lemma> {
        let claims = certificates.iter().filter_map(|&id| Some((replayer.accepted(id)?.0, id)));
        claims.map(|(claim, certificate)| Lemma { claim: transfer.claim(to, claim), certificate }).collect()
    };
    let offered = lemmas(&proofs, &mut transfer, to);
    let witness = |certificate| {
        let Some((_, Evidence::Refutation(refutation), cited)) = replayer.accepted(certificate) else { return None };
        let atoms = Arguments::of(replayer.forest(), refutation).0.into_iter().map(|atom| transfer.atom(to, atom));
        let arguments = atoms.map(|atom| (atom.ty, atom.left, atom.right)).collect();
        Some(Witness { arguments, lemmas: lemmas(cited, &mut transfer, to) })
    };
    (offered, refutations.into_iter().filter_map(witness).collect())
}

fn accept(
    replayer: &mut Replayer,
    known: &ObjectMap,
    found: Found,
    problem: &Problem,
    claim: Id,
) -> Result<Success, Stall> {
    let objects = Both(&found.objects, known);
    let settled = replayer.replay(&objects, found.certificate, claim).map_err(|fault| {
        Stall::bare(OpenKind::SearchFault, format!("the replayer rejected what the search found: {}", fault.cause))
    })?;
    let (forest, mut encoder, mut rows) = (&problem.forest, Encoder::default(), index_rows(replayer, settled));
    let definitions = problem.definitions.iter().map(|definition| definition.tree);
    let programs: Vec<Tree> = definitions.filter(|&tree| is_program(forest, tree)).collect();
    for lemma in &found.discovered {
        let (mentions, size) = mentioned(forest, &lemma.claim, &programs);
        if let Ok(proved) = replayer.settle(&objects, lemma.certificate)
            && !mentions.is_empty()
        {
            let programs = mentions.into_iter().map(|tree| encoder.program(forest, tree)).collect();
            rows.push(Row::Lemma(LemmaRow { programs, size, entry: (proved.claim(), proved.certificate()) }));
        }
    }
    Ok(Success { settled, objects: found.objects, rows, from_battery: found.from_battery })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Checker, Options, Project};
    use treecert_kernel::{Claim, Member, Step};

    /// What becomes of a search that answers `0 = 1` by closing some claim at once.
    fn outcome(proved: impl Fn(&Claim) -> Claim) -> (OpenKind, String) {
        let mut checker = Checker::new(Project::from_text("a.disp", "claim c := 0 = 1").unwrap(), Options::default());
        let statement = checker.project.claims()[0];
        let (claim, workspace) = (checker.claim_id(statement), &checker.project.workspace);
        let (problem, mut encoder) = (workspace.problem(statement), Encoder::default());
        let proof = vec![Member { claim: proved(&problem.claim), measure: vec![], steps: vec![Step::Close] }];
        let certificate = encoder.certificate(&problem.forest, &Evidence::Proof(proof), &[]);
        let found = Found { certificate, objects: encoder.objects, discovered: vec![], from_battery: false };
        let stall = accept(&mut Replayer::default(), &ObjectMap::new(), found, &problem, claim).err().unwrap();
        let obstacle = stall.show(workspace, statement, 1);
        (obstacle.reason, obstacle.detail)
    }

    #[test]
    fn a_false_proof_from_the_search_is_open_and_says_so() {
        let (reason, detail) = outcome(Claim::clone);
        assert!(reason == OpenKind::SearchFault && detail.starts_with("the replayer rejected"), "{detail}");
    }

    #[test]
    fn a_true_proof_of_another_claim_is_open_too() {
        let (reason, detail) = outcome(|claim| Claim { conclusions: vec![], ..claim.clone() });
        assert!(reason == OpenKind::SearchFault && detail.contains("settles another claim"), "{detail}");
    }
}
