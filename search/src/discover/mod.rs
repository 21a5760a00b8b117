//! Guesses lemmas. Every guess is screened by testing, and then proved like any other claim.

mod explore;
mod generalize;
mod picture;
mod stuck;
mod widen;

pub use picture::Picture;

use crate::branch::Rule;
use crate::expr::{Exprs, claim_weight, equation, variable_types};
use crate::prove::{Record, Role};
use crate::prover::Prover;
use crate::testing::Guess;
use crate::types::Types;
use treecert_kernel::{Claim, Tree, Type};

/// A function with the types at which a proof has used it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sort {
    /// A call over the variables `0..arguments.len()`.
    pub call: Tree,
    pub arguments: Vec<Type>,
    pub result: Type,
}

impl Prover {
    /// Notes the function of a signature that was used.
    pub fn note_sort(&mut self, rule: &Rule) {
        if !self.sorted.insert(rule.id) {
            return;
        }
        let atom = rule.claim.conclusions[0];
        let (numbers, types) = (self.forest.symbols([atom.left]), variable_types(&self.forest, &rule.claim));
        let arguments = numbers.iter().map(|&number| self.tester().sampled(types[number as usize])).collect();
        let call = crate::expr::close_over(&mut self.forest, &numbers, &[], &[equation(atom.left, atom.left)])
            .conclusions[0]
            .left;
        let sort = Sort { call, arguments, result: self.tester().sampled(atom.ty) };
        if !self.sorts.contains(&sort) && self.forest.call_subterms(call).len() == 1 {
            self.sorts.push(sort);
        }
    }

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
                        self.attempt(claim, Role::Lemma, 0);
                    }
                }
            }
        }
    }

    /// Tries guesses, the lightest first and shallow proofs before deep ones, until one is proved.
    fn prove_any(&mut self, guesses: &[Guess], depth: u8) -> bool {
        let mut claims: Vec<Claim> = Vec::new();
        for guess in guesses {
            let claim = self.tester().claim(guess);
            if !claims.contains(&claim)
                && !matches!(self.records.get(&claim), Some(Record::Proved(_)))
                && !self.is_special_case(&claim)
            {
                claims.push(claim);
            }
        }
        claims.sort_by_cached_key(|claim| claim_weight(&self.forest, claim));
        for (inner, most) in [(0, 12), (depth - 1, 3 + usize::from(self.level))].into_iter().take(depth.into()) {
            for claim in claims.iter().take(most) {
                if self.attempt(claim, Role::Lemma, inner).is_some() {
                    return true;
                }
            }
        }
        self.note_guesses(claims);
        false
    }

    /// Whether a claim says no more than one that is being proved, so that it would get no further.
    fn is_special_case(&self, claim: &Claim) -> bool {
        let ours = claim.conclusions[0];
        self.tasks.iter().flat_map(|task| &task.claims).any(|general| {
            let [theirs] = general.conclusions[..] else { return false };
            [(ours.left, ours.right), (ours.right, ours.left)].into_iter().any(|(left, right)| {
                let mut found = Vec::new();
                let covers = self.forest.instance_of(theirs.left, left, &mut found)
                    && self.forest.instance_of(theirs.right, right, &mut found);
                let is_renaming = found.iter().all(|&(_, part)| self.forest.number(part).is_some());
                let conditions = |claim: &Claim| {
                    claim.premises.iter().filter(|atom| !crate::expr::is_typing(&self.forest, atom)).count()
                };
                covers && (is_renaming || conditions(general) == 0) && conditions(claim) >= conditions(general)
            })
        })
    }
}
