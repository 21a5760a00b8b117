//! Makes a guess as general as tests allow, which is nearly always the easier to prove by induction.

use crate::expr::{Exprs, replace_in, sides};
use crate::prover::Prover;
use crate::testing::Guess;
use crate::types::Types;
use treecert_kernel::{Atom, Forest, Map, Node, Tree};

/// A variable with more occurrences than this is not taken apart.
const MAX_OCCURRENCES: u32 = 7;

impl Prover {
    /// The most general form of a guess that passes testing. `laws` are true of its terms.
    pub(super) fn generalize(&mut self, guess: &Guess, laws: &[Atom], thorough: bool) -> Option<Guess> {
        if let Some(known) = self.generalized.get(&(guess.clone(), thorough)) {
            return known.clone();
        }
        let general = if thorough && !self.tester().passes(guess, true) {
            None
        } else if let Some(next) = self.generalize_once(guess, laws, thorough) {
            self.generalize(&next, laws, thorough)
        } else {
            Some(guess.clone()).filter(|general| general.conclusion.left != general.conclusion.right)
        };
        self.generalized.insert((guess.clone(), thorough), general.clone());
        general
    }

    fn generalize_once(&mut self, guess: &Guess, laws: &[Atom], thorough: bool) -> Option<Guess> {
        for index in 0..guess.premises.len() {
            let mut fewer = guess.clone();
            fewer.premises.remove(index);
            if self.is_sound_step(&fewer, true) {
                return Some(fewer);
            }
        }
        let (exprs, used): (Vec<Tree>, _) = (sides(guess.atoms()).collect(), self.tester().variables_of(guess));
        let mut special = Vec::new();
        for term in self.replaceable_terms(guess, &exprs) {
            let Some(ty) = self.type_in(&exprs, term) else { continue };
            let fresh = self.tester().fresh(ty, &used);
            let general = replace_in_guess(&mut self.forest, guess, term, fresh);
            if self.is_sound_step(&general, thorough) {
                return Some(general);
            }
            // A condition on a call's argument may be what matters about its result.
            for argument in self.forest.spine(term).1 {
                let is_left_in = |atoms: &[Atom]| sides(atoms).any(|side| self.forest.mentions(side, argument));
                if is_left_in(&general.premises)
                    && !is_left_in(&[general.conclusion])
                    && self.tester().variable_type(argument) == Some(ty)
                {
                    let moved = replace_in_guess(&mut self.forest, &general, argument, fresh);
                    if self.is_sound_step(&moved, thorough) {
                        return Some(moved);
                    }
                }
            }
            special.extend((self.forest.has_call(term) && !exprs.contains(&term)).then_some((term, fresh)));
        }
        // What made a term special may be known, and can become a premise.
        for (term, fresh) in special {
            for &law in laws.iter().filter(|law| law.left != term && !exprs.contains(&law.left)) {
                if self.forest.mentions(law.left, term)
                    && !self.forest.mentions(law.right, term)
                    && self.forest.weight(law.right) <= self.forest.weight(law.left) + 1
                {
                    let stated =
                        Guess { premises: [&guess.premises[..], &[law]].concat(), conclusion: guess.conclusion };
                    let general = replace_in_guess(&mut self.forest, &stated, term, fresh);
                    if self.is_sound_step(&general, true) {
                        return Some(general);
                    }
                }
            }
        }
        let calls = exprs.iter().flat_map(|&expr| self.forest.call_subterms(expr));
        let arguments = calls.flat_map(|call| self.forest.spine(call).1);
        let mut constants: Vec<Tree> = arguments.filter(|&x| self.forest.is_closed(x)).collect();
        constants.dedup();
        used.iter().chain(&constants).find_map(|&leaf| self.take_apart(guess, leaf, &used, thorough))
    }

    /// Whether a more general guess still says something, and still looks true.
    fn is_sound_step(&mut self, guess: &Guess, thorough: bool) -> bool {
        let is_idle = |premise: &Atom| {
            *premise == guess.conclusion
                || !self.forest.has_call(premise.left)
                || self.forest.number(premise.right).is_some_and(|_| !self.forest.mentions(premise.left, premise.right))
        };
        !guess.premises.iter().any(is_idle)
            && self.tester().passes(guess, false)
            && (!thorough || self.tester().passes(guess, true))
    }

    /// The values in a guess that a variable could stand for: those that it repeats first, then the largest.
    fn replaceable_terms(&mut self, guess: &Guess, exprs: &[Tree]) -> Vec<Tree> {
        let mut terms: Vec<Tree> = exprs.iter().flat_map(|&expr| self.forest.subterms(expr)).collect();
        let closures: Vec<Tree> = terms.iter().copied().filter(|&term| is_code(&self.forest, term)).collect();
        terms.retain(|&term| match self.forest.node(term) {
            Node::Symbol(_) => false,
            Node::Call(..) => self.is_full_call(term),
            _ => !closures.iter().any(|&closure| self.forest.mentions(closure, term)),
        });
        terms.retain(|&term| !guess.atoms().any(|atom| atom.left == term && self.forest.is_closed(atom.right)));
        terms.sort_by_cached_key(|&term| {
            (self.occurrences(guess, term) < 2, std::cmp::Reverse(self.forest.weight(term)), term)
        });
        terms.dedup();
        terms
    }

    /// The guess with a new variable for some occurrences of a variable or a constant.
    fn take_apart(&mut self, guess: &Guess, leaf: Tree, used: &[Tree], thorough: bool) -> Option<Guess> {
        let (count, is_variable) = (self.occurrences(guess, leaf), !self.forest.is_closed(leaf));
        let exprs: Vec<Tree> = sides(guess.atoms()).collect();
        let ty = self.type_in(&exprs, leaf).filter(|&ty| is_variable || self.forest.is_plain(ty))?;
        if count > MAX_OCCURRENCES || (is_variable && (count < 3 || !self.forest.is_discrete(ty))) {
            return None;
        }
        let fresh = self.tester().fresh(ty, used);
        // A variable's last occurrence keeps its name, since the rest would only mirror each other.
        let mut subsets: Vec<u32> = (1..1 << (count - u32::from(is_variable))).collect();
        subsets.sort_by_key(|subset| subset.count_ones().abs_diff(2));
        subsets.into_iter().take(24).find_map(|subset| {
            let mut seen = 0;
            let mut rename = |atom: &Atom| {
                let [left, right] = [atom.left, atom.right]
                    .map(|side| rename(&mut self.forest, side, (leaf, fresh), subset, &mut seen, false));
                Atom::new(atom.ty, left, right)
            };
            let general =
                Guess { conclusion: rename(&guess.conclusion), premises: guess.premises.iter().map(rename).collect() };
            self.tester().passes(&general, thorough).then_some(general)
        })
    }

    fn occurrences(&mut self, guess: &Guess, term: Tree) -> u32 {
        let mut seen = 0;
        for side in sides(guess.atoms()) {
            rename(&mut self.forest, side, (term, term), 0, &mut seen, false);
        }
        seen
    }
}

fn replace_in_guess(forest: &mut Forest, guess: &Guess, old: Tree, new: Tree) -> Guess {
    let changes = Map::from_iter([(old, new)]);
    let mut replace = |atom: &Atom| replace_in(forest, *atom, &changes);
    Guess { conclusion: replace(&guess.conclusion), premises: guess.premises.iter().map(replace).collect() }
}

/// Whether an open tree is part of a closure.
pub(super) fn is_code(forest: &Forest, term: Tree) -> bool {
    match forest.node(term) {
        Node::Call(..) | Node::Symbol(_) => false,
        _ if forest.is_closed(term) => forest.size(term) > 24,
        node => node.children().any(|child| is_code(forest, child)),
    }
}

/// Replaces the occurrences of a term whose numbers are in `subset`. A constant counts only as an argument.
pub(super) fn rename(
    forest: &mut Forest,
    expr: Tree,
    change: (Tree, Tree),
    subset: u32,
    seen: &mut u32,
    is_argument: bool,
) -> Tree {
    if expr == change.0 && (is_argument || !forest.is_closed(expr)) {
        *seen += 1;
        return if subset.checked_shr(*seen - 1).is_some_and(|rest| rest & 1 == 1) { change.1 } else { expr };
    }
    let node = match forest.node(expr) {
        _ if forest.is_closed(expr) => return expr,
        Node::Call(f, x) => {
            Node::Call(rename(forest, f, change, subset, seen, false), rename(forest, x, change, subset, seen, true))
        }
        node => node.map(|child| rename(forest, child, change, subset, seen, false)),
    };
    if node == forest.node(expr) { expr } else { forest.add(node) }
}
