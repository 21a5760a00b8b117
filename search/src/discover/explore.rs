//! Theory exploration: lists small terms over the functions in use, groups them by their values on
//! tests, and proves the equations that come out.

use super::Sort;
use crate::expr::{Exprs, equation};
use crate::prove::{Record, Role};
use crate::prover::Prover;
use crate::testing::{Column, Guess};
use crate::types::Types;
use treecert_kernel::{Claim, Map, Tree, Type};

/// No more terms of one size are listed than this.
const MAX_TERMS: usize = 12_000;

/// The terms so far, one for each vector of values.
#[derive(Default)]
struct Bank {
    /// By size, then in order of discovery.
    terms: Vec<Vec<(Type, Tree)>>,
    by_values: Map<(Type, Column), Vec<Tree>>,
    /// The equations found, each with its larger side first.
    laws: Vec<(Tree, Tree)>,
    unproved: Vec<Claim>,
}

impl Prover {
    /// Proves the equations between terms up to a size, each with lemmas nested up to `depth`.
    pub fn explore(&mut self, size: usize, depth: u8) {
        let (sorts, mut bank) = (self.vocabulary(), Bank::default());
        bank.terms.resize(size + 1, Vec::new());
        let mut types: Vec<Type> = sorts.iter().flat_map(|sort| sort.arguments.clone()).collect();
        types.sort_unstable();
        types.dedup();
        for ty in types {
            let count = if self.forest.is_data(ty) && self.forest.is_recursive(ty) {
                3
            } else {
                1 + usize::from(self.forest.is_discrete(ty))
            };
            for index in 0..count {
                let variable = self.tester().variable(ty, index);
                self.consider(&mut bank, ty, variable, 1);
            }
        }
        for size in 1..=size {
            let known = bank.laws.len();
            for sort in &sorts {
                let mut budget = MAX_TERMS / sorts.len();
                self.combine(&mut bank, sort, &mut Vec::new(), (size, size - 1), &mut budget);
            }
            self.prove_laws(&mut bank, known, depth);
        }
    }

    /// Considers each call of a function whose remaining arguments have `left` nodes between them.
    fn combine(
        &mut self,
        bank: &mut Bank,
        sort: &Sort,
        chosen: &mut Vec<Tree>,
        (size, left): (usize, usize),
        budget: &mut usize,
    ) {
        let Some(&ty) = sort.arguments.get(chosen.len()) else {
            if left == 0 {
                let term = self.forest.fill(sort.call, chosen);
                *budget = budget.saturating_sub(1);
                self.consider(bank, sort.result, term, size);
            }
            return;
        };
        let later = sort.arguments.len() - chosen.len() - 1;
        for share in (1..=left.saturating_sub(later)).filter(|&share| later > 0 || share == left) {
            for index in 0..bank.terms[share].len() {
                let (own, argument) = bank.terms[share][index];
                if own == ty && *budget > 0 && !self.must_stop() {
                    chosen.push(argument);
                    self.combine(bank, sort, chosen, (size, left - share), budget);
                    chosen.pop();
                }
            }
        }
    }

    /// Keeps a term if its values are new, and otherwise notes the equation with the term that has them.
    fn consider(&mut self, bank: &mut Bank, ty: Type, term: Tree, size: usize) {
        self.steps += 10 + bank.laws.len() as u64;
        let shrinks = |&(large, small): &(Tree, Tree)| {
            self.forest.weight(large) > self.forest.weight(small)
                && self.forest.instance_of(large, term, &mut Vec::new())
        };
        if bank.laws.iter().any(shrinks) {
            return;
        }
        let column = self.tester().column(term, 0);
        if column.iter().flatten().count() < column.len() / 2 {
            return;
        }
        let twins = bank.by_values.entry((ty, column)).or_default();
        let is_same =
            |twin: &&Tree| self.tester().passes(&Guess { premises: vec![], conclusion: equation(term, **twin) }, true);
        let Some(&twin) = twins.iter().find(is_same) else {
            twins.push(term);
            bank.terms[size].push((ty, term));
            return;
        };
        let implies = |&(a, b): &(Tree, Tree)| {
            [(term, twin), (twin, term)].into_iter().any(|(left, right)| {
                let mut found = Vec::new();
                self.forest.instance_of(a, left, &mut found) && self.forest.instance_of(b, right, &mut found)
            })
        };
        if term != twin && !bank.laws.iter().any(implies) {
            bank.laws.push((term, twin));
        }
    }

    /// Proves the laws from an index on, the most general first, and tries again those that failed before.
    fn prove_laws(&mut self, bank: &mut Bank, from: usize, depth: u8) {
        let mut laws = bank.laws[from..].to_vec();
        laws.sort_by_cached_key(|&(left, right)| {
            (std::cmp::Reverse(self.forest.symbols([left, right]).len()), self.forest.weight(right))
        });
        let claims = laws
            .into_iter()
            .map(|(left, right)| self.tester().claim(&Guess { premises: vec![], conclusion: equation(left, right) }));
        let mut claims: Vec<Claim> = claims.collect();
        claims.append(&mut bank.unproved);
        for depth in [0, 0, depth] {
            claims.retain(|claim| {
                let is_known = matches!(self.records.get(claim), Some(Record::Proved(_)));
                !(is_known
                    || self.must_stop()
                    || self.follows(claim)
                    || self.attempt(claim, Role::Guess, depth).is_some())
            });
            claims.truncate(40);
        }
        bank.unproved = claims;
    }
}
