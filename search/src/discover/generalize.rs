//! Makes a guess as general as tests allow, which is nearly always the easier to prove by induction.

use crate::expr::{Exprs, replace_in, sides};
use crate::prover::Prover;
use crate::testing::Guess;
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
            if self.tester().passes(&fewer, false) && self.tester().passes(&fewer, true) {
                return Some(fewer);
            }
        }
        let (exprs, used): (Vec<Tree>, _) = (sides(guess.atoms()).collect(), self.tester().variables_of(guess));
        let mut terms: Vec<Tree> = exprs.iter().flat_map(|&expr| self.forest.subterms(expr)).collect();
        terms.retain(|&term| self.forest.number(term).is_none() && !is_code(&self.forest, term));
        terms.retain(|&term| !guess.atoms().any(|atom| atom.left == term && self.forest.is_closed(atom.right)));
        terms.sort_by_cached_key(|&term| {
            (self.occurrences(guess, term) < 2, std::cmp::Reverse(self.forest.weight(term)), term)
        });
        terms.dedup();
        let mut special = Vec::new();
        for term in terms {
            let Some(ty) = self.type_in(&exprs, term) else { continue };
            let changes = Map::from_iter([(term, self.tester().fresh(ty, &used))]);
            let mut replace = |atom: &Atom| replace_in(&mut self.forest, *atom, &changes);
            let general = Guess {
                premises: guess.premises.iter().map(&mut replace).collect(),
                conclusion: replace(&guess.conclusion),
            };
            if self.tester().passes(&general, thorough) {
                return Some(general);
            }
            // A condition on a call's argument may be what matters about its result.
            let in_conclusion = self.forest.symbols(sides([&general.conclusion]));
            for argument in self.forest.spine(term).1 {
                let is_gone = self.forest.number(argument).is_some_and(|number| !in_conclusion.contains(&number));
                if is_gone
                    && self.tester().variable_type(argument) == Some(ty)
                    && sides(&general.premises).any(|side| self.forest.mentions(side, argument))
                {
                    let moved = Map::from_iter([(argument, changes[&term])]);
                    let premises =
                        general.premises.iter().map(|&atom| replace_in(&mut self.forest, atom, &moved)).collect();
                    let moved = Guess { premises, conclusion: general.conclusion };
                    if self.tester().passes(&moved, thorough) {
                        return Some(moved);
                    }
                }
            }
            special.push((term, changes, general));
        }
        // What made a term special may be known, and can become a premise.
        for (term, changes, mut general) in
            special.into_iter().filter(|(term, ..)| self.forest.has_call(*term)).collect::<Vec<_>>()
        {
            let is_stated = |law: &Atom| guess.atoms().any(|atom| atom.left == law.left || atom.right == law.left);
            for &law in laws.iter().filter(|law| law.left != term && !is_stated(law)) {
                if self.forest.mentions(law.left, term) && !exprs.contains(&term) {
                    general.premises.push(replace_in(&mut self.forest, law, &changes));
                    if self.tester().passes(&general, false) && self.tester().passes(&general, true) {
                        return Some(general);
                    }
                    general.premises.pop();
                }
            }
        }
        let arguments =
            exprs.iter().flat_map(|&expr| self.forest.call_subterms(expr)).flat_map(|call| self.forest.spine(call).1);
        let mut constants: Vec<Tree> =
            arguments.filter(|&x| self.forest.is_closed(x) && self.forest.size(x) < 16).collect();
        constants.dedup();
        used.iter().chain(&constants).find_map(|&leaf| self.take_apart(guess, leaf, &used, thorough))
    }

    /// The guess with a new variable for some occurrences of a variable or a constant.
    fn take_apart(&mut self, guess: &Guess, leaf: Tree, used: &[Tree], thorough: bool) -> Option<Guess> {
        let (count, is_variable) = (self.occurrences(guess, leaf), !self.forest.is_closed(leaf));
        let exprs: Vec<Tree> = sides(guess.atoms()).collect();
        let ty = self.type_in(&exprs, leaf)?;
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

/// Whether an open tree is part of a closure.
pub(super) fn is_code(forest: &Forest, term: Tree) -> bool {
    match forest.node(term) {
        Node::Call(..) | Node::Symbol(_) => false,
        _ if forest.is_closed(term) => forest.size(term) > 24,
        node => node.children().any(|child| is_code(forest, child)),
    }
}

/// Replaces the occurrences of a term whose numbers are in `subset`. A constant counts only as an argument.
fn rename(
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
