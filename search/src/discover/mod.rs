//! Guesses lemmas. Every guess is screened by testing, and then proved like any other claim.

mod compose;
mod explore;
mod generalize;
mod picture;
mod sorts;
mod stuck;
mod widen;

pub use picture::Picture;
pub use sorts::Sort;

use crate::expr::{Exprs, claim_weight, equation, sides};
use crate::order::highest_function;
use crate::prove::{Record, Role};
use crate::prover::Prover;
use crate::testing::Guess;
use crate::types::Types;
use std::cmp::Reverse;
use treecert_kernel::{Atom, Claim, Tree, Type};
use treecert_problem::is_typing;

/// A guess that waits for its turn.
struct Candidate {
    /// The guess as it was read off a goal.
    source: Guess,
    general: Guess,
    claim: Claim,
    weight: u32,
    /// Whether each step from the source to the general form was tested on many rows.
    is_thorough: bool,
}

impl Prover {
    /// Proves of each two-place predicate that tests find to be equality that it is.
    /// Proofs by cases on a comparison are stuck without that, and far from where it shows.
    pub fn learn_about_comparisons(&mut self) {
        let boolean = self.forest.boolean();
        for Sort { call, arguments, result } in self.sorts.clone() {
            let [ty, other] = arguments[..] else { continue };
            if ty == other && result == boolean && self.forest.is_discrete(ty) {
                let [x, y] = [0, 1].map(|index| self.tester().variable(ty, index));
                let [itself, both] = [[x, x], [x, y]].map(|pair| equation(self.forest.fill(call, &pair), Tree::LEAF));
                let guesses = [
                    Guess { premises: vec![], conclusion: itself },
                    Guess { premises: vec![both], conclusion: equation(x, y) },
                ];
                if guesses.iter().all(|guess| self.tester().passes(guess, true)) {
                    let claims: Vec<Claim> = guesses.iter().map(|guess| self.tester().claim(guess)).collect();
                    for claim in &claims {
                        self.attempt(claim, Role::Guess, 0);
                    }
                }
            }
        }
    }

    /// Makes guesses general and tries the lightest with no further lemma, until one is proved.
    /// Those that fail are added to `tried`.
    fn prove_outright(
        &mut self,
        guesses: Vec<Guess>,
        laws: &[Atom],
        most: usize,
        tried: &mut Vec<(u32, Claim)>,
    ) -> bool {
        let mut candidates: Vec<Candidate> = Vec::new();
        for source in guesses {
            if !self.must_stop() {
                candidates.extend(self.candidate(source, laws, false));
            }
        }
        let end = tried.len() + most;
        while let Some(index) = (0..candidates.len()).min_by_key(|&index| candidates[index].weight) {
            let Candidate { source, general, claim, weight, is_thorough } = candidates.remove(index);
            if tried.len() >= end || self.must_stop() {
                break;
            } else if tried.iter().any(|(_, earlier)| self.subsumes(earlier, &claim)) || self.is_by_definition(&claim) {
                continue;
            } else if !self.tester().passes(&general, true) {
                candidates.extend((!is_thorough).then(|| self.candidate(source, laws, true)).flatten());
            } else if self.attempt(&claim, Role::Guess, 0).is_some() {
                return true;
            } else {
                tried.push((weight, claim));
            }
        }
        false
    }

    /// Tries claims again with lemmas of their own. The lightest is usually the right one, so each
    /// later one may nest those less deeply. A claim about simpler functions than the one in hand
    /// is progress in itself, and costs no depth.
    fn prove_deeply(&mut self, mut tried: Vec<(u32, Claim)>, depth: u8) -> bool {
        let own = self.tasks.last().map_or(0, |task| highest_function(&self.forest, &task.claims[0]));
        let is_simpler = |prover: &Prover, claim: &Claim| highest_function(&prover.forest, claim) < own;
        tried.sort_by_key(|(weight, claim)| weight + if is_simpler(self, claim) { 0 } else { 5 });
        let claims: Vec<Claim> = tried.into_iter().map(|(_, claim)| claim).collect();
        // A guess that is much larger than the claim that it came from is that claim again, one step on.
        // Odd levels try it all the same.
        let limit = self.tasks.last().map_or(0, |task| claim_weight(&self.forest, &task.claims[0]))
            + 2
            + 2 * u32::from(self.level);
        let is_progress = |claim: &&Claim| {
            self.level % 2 == 1 || is_simpler(self, claim) || claim_weight(&self.forest, claim) <= limit
        };
        let promising: Vec<&Claim> = claims.iter().filter(is_progress).collect();
        let found = promising.into_iter().zip((0..depth).rev()).any(|(claim, inner)| {
            let inner = inner + u8::from(is_simpler(self, claim));
            inner > 0 && self.attempt(claim, Role::Guess, inner).is_some()
        });
        if !found {
            self.note_guesses(claims);
        }
        found
    }

    fn candidate(&mut self, source: Guess, laws: &[Atom], is_thorough: bool) -> Option<Candidate> {
        let general = self.generalize(&source, laws, is_thorough)?;
        let Atom { ty, left, right } = general.conclusion;
        let mirrored = Guess { conclusion: Atom::new(ty, right, left), ..general.clone() };
        let forms = [&general, &mirrored].map(|form| self.tester().claim(form));
        let rank = |claim: &Claim| {
            (
                Reverse(self.forest.weight(claim.conclusions[0].left)),
                claim.conclusions[0].left,
                claim.conclusions[0].right,
            )
        };
        let claim = forms.into_iter().min_by_key(rank)?;
        let is_under_way = self.tasks.iter().flat_map(|task| &task.claims).any(|outer| self.subsumes(outer, &claim));
        if is_under_way || matches!(self.records.get(&claim), Some(Record::Proved(_))) {
            return None;
        }
        // Calls inside calls are what makes an induction hard.
        let calls = sides(general.atoms()).map(|side| self.forest.call_subterms(side).len() as u32).sum::<u32>();
        Some(Candidate { weight: claim_weight(&self.forest, &claim) + 2 * calls, source, general, claim, is_thorough })
    }

    /// Whether a claim is only a special case of another, and so no easier to prove by induction.
    fn subsumes(&self, general: &Claim, special: &Claim) -> bool {
        let ([theirs], ours) = (&general.conclusions[..], special.conclusions[0]) else { return false };
        let conditions = |claim: &Claim| -> Vec<Atom> {
            claim
                .premises
                .iter()
                .copied()
                .filter(|atom| !is_typing(&self.forest, atom) || self.forest.base(atom.ty) != atom.ty)
                .collect()
        };
        let covers = |one: &Atom, other: &Atom, found: &mut Vec<_>| {
            self.forest.narrows(other.ty, one.ty) | (self.forest.is_plain(one.ty) && other.ty == Type::TREE)
                && self.forest.instance_of(one.left, other.left, found)
                && self.forest.instance_of(one.right, other.right, found)
        };
        [ours, Atom::new(ours.ty, ours.right, ours.left)].iter().any(|ours| {
            let mut found = Vec::new();
            covers(theirs, ours, &mut found)
                && conditions(general)
                    .iter()
                    .all(|needed| conditions(special).iter().any(|given| covers(needed, given, &mut found.clone())))
        })
    }
}
