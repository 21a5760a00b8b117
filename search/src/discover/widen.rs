//! Guesses a stronger claim than one that would not go through: with a variable for an
//! accumulator's starting value, or with a quotient's normalizer in place of a second variable.

use super::Picture;
use super::generalize::{is_code, rename};
use crate::expr::{Exprs, equation, sides};
use crate::graph::{Graph, Status, Term};
use crate::prover::Prover;
use crate::testing::{Guess, is_too_long};
use treecert_kernel::{Atom, Claim, Former, Map, Node, Tree, Type};
use treecert_problem::is_typing;

/// Sides heavier than this have too many places to try.
const MAX_WEIGHT: u32 = 16;

impl Prover {
    /// Proves a lemma of which an equation is a special case, and tells whether it could.
    pub fn find_wider_lemma(&mut self, claim: &Claim, depth: u8) -> bool {
        let [guess] = &self.tester().guesses(claim)[..] else { return false };
        let Atom { ty, left, right } = guess.conclusion;
        if left == right || !self.forest.is_discrete(ty) {
            return false;
        }
        let [left, right] = [left, right].map(|side| self.programs.simplify(&mut self.forest, side));
        let guess = Guess { premises: guess.premises.clone(), conclusion: equation(left, right) };
        let guesses = self.with_accumulator(&guess).into_iter().chain([guess]).collect();
        self.prove_one_of(guesses, depth)
    }

    /// Proves what would spare a claim a long way round by cases, and tells whether it could: that a
    /// function on a quotient gives the same for a value and its normal form, or the claim itself with a
    /// variable for a large constant.
    pub fn find_shortcut(&mut self, claim: &Claim, depth: u8) -> bool {
        let mut guesses = self.through_normalizers(claim);
        let calls = sides(&claim.conclusions).flat_map(|side| self.forest.call_subterms(side));
        let is_long_list = |x: Tree| self.forest.is_closed(x) && is_too_long(&self.forest, x);
        if claim.variables > 0 && calls.flat_map(|call| self.forest.spine(call).1).any(is_long_list) {
            guesses.extend(self.tester().guesses(claim));
        }
        guesses.into_iter().fold(false, |found, guess| self.prove_one_of(vec![guess], depth) | found)
    }

    /// Proves that a call on a stream's state does not depend on the count that it waits for, as
    /// when it passes over that many skips.
    pub fn find_skipping_lemma(&mut self, g: &mut Graph, depth: u8) -> bool {
        let waits = |call: Term| match g[call].status {
            Status::Blocked(count, _) if self.is_recursive(g, g[call].parts()[0]) && g.variable_in(count).is_some() => {
                Some((call, count))
            }
            _ => None,
        };
        let waiting: Vec<(Term, Term)> = g
            .terms()
            .filter_map(waits)
            .filter(|&(call, _)| g[call].parts()[1..].iter().any(|&part| g.holds_code(&self.forest, part)))
            .collect();
        if waiting.is_empty() {
            return false;
        }
        let (picture, mut guesses) = (Picture::of(self, g), Vec::new());
        for (call, count) in waiting {
            let (call, count) = (picture.node(&mut self.forest, g, call), picture.expr(g, count));
            for occurrence in 0..3 {
                let used = self.tester().variables_of(&Guess { premises: vec![], conclusion: equation(call, call) });
                let ty = self.type_of_term(count);
                let [any, none] = [self.tester().fresh(ty, &used), Tree::LEAF]
                    .map(|new| rename(&mut self.forest, call, (count, new), 1 << occurrence, &mut 0, false));
                let guess = Guess { premises: vec![], conclusion: equation(any, none) };
                guesses.extend((any != none && self.tester().passes(&guess, false)).then_some(guess));
            }
        }
        self.prove_one_of(guesses, depth)
    }

    pub(super) fn prove_one_of(&mut self, guesses: Vec<Guess>, depth: u8) -> bool {
        let mut tried = Vec::new();
        self.prove_outright(guesses, &[], 3 + usize::from(self.level), &mut tried) || self.prove_deeply(tried, depth)
    }

    /// For `f x ~ f y` where `x` and `y` are the same in a quotient: `f x = f (nf x)`, also under
    /// the normalizer of the result.
    fn through_normalizers(&mut self, claim: &Claim) -> Vec<Guess> {
        let (variables, atom, mut found) = (self.tester().stand_ins(claim), claim.conclusions[0], Vec::new());
        for premise in
            claim.premises.iter().filter(|premise| is_typing(&self.forest, premise)).copied().collect::<Vec<_>>()
        {
            let Former::Quotient(_, normalizer) = *self.forest.former(premise.ty) else { continue };
            let (x, mut side) = (self.forest.fill(premise.left, &variables), self.forest.fill(atom.left, &variables));
            if let Former::Quotient(_, outer) = *self.forest.former(atom.ty) {
                side = self.forest.call(outer, side);
            }
            let changes = Map::from_iter([(x, self.forest.call(normalizer, x))]);
            let guess = Guess { premises: vec![], conclusion: equation(side, self.forest.replace(side, &changes)) };
            found.extend(self.tester().passes(&guess, true).then_some(guess));
        }
        found
    }

    /// The equation with a new variable worked into one place of each side.
    fn with_accumulator(&mut self, guess: &Guess) -> Vec<Guess> {
        let (Atom { left, right, .. }, used) = (guess.conclusion, self.tester().variables_of(guess));
        let (mut types, mut found): (Vec<Type>, _) =
            (self.sorts.iter().flat_map(|sort| sort.arguments.clone()).collect(), Vec::new());
        types.retain(|&ty| {
            self.forest.is_discrete(ty) && self.forest.weight(left).max(self.forest.weight(right)) <= MAX_WEIGHT
        });
        types.sort_unstable();
        types.dedup();
        for ty in types {
            let fresh = self.tester().fresh(ty, &used);
            let [lefts, rights] = [left, right].map(|side| self.insertions(side, fresh, ty, true));
            let rows = self.tester().rows_where(&guess.premises, 0);
            let mut fingerprint = |expr: Tree| -> Vec<Option<Tree>> {
                self.tester()
                    .column(expr, 0)
                    .iter()
                    .enumerate()
                    .filter(|(row, _)| rows >> row & 1 == 1)
                    .take(12)
                    .map(|(_, &cell)| cell)
                    .collect()
            };
            let unchanged = fingerprint(left);
            let (lefts, rights): (Vec<_>, Vec<_>) = (
                lefts.iter().map(|&l| (l, fingerprint(l))).collect(),
                rights.iter().map(|&r| (r, fingerprint(r))).collect(),
            );
            for (one, ours) in lefts.iter().filter(|(_, ours)| *ours != unchanged) {
                for (other, _) in rights.iter().filter(|(_, theirs)| theirs == ours) {
                    // The same context around both sides adds nothing.
                    let is_congruent = self.forest.mentions(*one, left) && self.forest.mentions(*other, right);
                    let wider = Guess { premises: guess.premises.clone(), conclusion: equation(*one, *other) };
                    if !is_congruent && found.len() < 8 && self.tester().passes(&wider, true) {
                        found.push(wider);
                    }
                }
            }
        }
        found
    }

    /// The expression with one constant replaced by a variable, or one part combined with it.
    fn insertions(&mut self, expr: Tree, fresh: Tree, ty: Type, is_whole: bool) -> Vec<Tree> {
        let mut found = Vec::new();
        if is_code(&self.forest, expr) {
            return found;
        }
        let (values, actual) = (self.tester().values(expr), self.type_of_term(expr));
        if self.forest.is_closed(expr) && self.tester().fits(ty, &values) {
            found.push(fresh);
        }
        for sort in
            self.sorts.clone().into_iter().filter(|_| !self.forest.is_closed(expr) || is_whole).collect::<Vec<_>>()
        {
            let [first, second] = sort.arguments[..] else { continue };
            for (own, other, arguments) in [(first, second, [expr, fresh]), (second, first, [fresh, expr])] {
                if other == ty && (own == sort.result || is_whole) && own == actual {
                    found.push(self.forest.fill(sort.call, &arguments));
                }
            }
        }
        let (head, mut parts) = match self.forest.node(expr) {
            _ if self.forest.is_closed(expr) => return found,
            Node::Call(..) => self.forest.spine(expr),
            node => (Tree::LEAF, node.children().collect()),
        };
        for index in 0..parts.len() {
            let part = parts[index];
            for changed in self.insertions(part, fresh, ty, false) {
                parts[index] = changed;
                found.push(self.forest.calls(head, &parts));
            }
            parts[index] = part;
        }
        found
    }
}
