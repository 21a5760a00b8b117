//! Guesses what a function does to the result of another: `length (append a b)` is stuck, but is
//! equal to something built from `length a` and `length b`. Such laws are small, and usually
//! provable outright.

use super::Sort;
use super::generalize::is_code;
use crate::expr::{Exprs, equation};
use crate::order::is_above;
use crate::prover::Prover;
use crate::testing::Guess;
use treecert_kernel::{Atom, Map, Node, Set, Tree, Type};

/// How many rows tell candidate terms apart.
const PROBES: usize = 4;

/// The most terms that are looked at for one pattern, at the first level.
const MAX_TERMS: usize = 500;

/// The most patterns that are taken from one goal.
const MAX_PATTERNS: usize = 10;

type Probe = [Tree; PROBES];

/// A term with its type and its values in the probed rows.
type Entry = (Type, Tree, Probe);

/// The search for a term that is equal to one pattern.
struct Synthesis {
    pattern: Tree,
    wanted: (Type, Probe),
    /// By size, where a variable, a constant and a simpler form of the pattern each count as one.
    terms: Vec<Vec<Entry>>,
    seen: Set<(Type, Probe)>,
    budget: usize,
    found: Option<Tree>,
}

impl Prover {
    /// A law for each nesting of calls in these expressions for which one is found: those that
    /// simplify, and the others.
    pub(super) fn composition_guesses(&mut self, exprs: &[Tree]) -> (Vec<Guess>, Vec<Guess>) {
        let mut patterns = Vec::new();
        for call in exprs.iter().flat_map(|&expr| self.forest.call_subterms(expr)).collect::<Vec<_>>() {
            for path in self.paths(call, 0) {
                let pattern = self.pattern(call, &path, &mut Vec::new());
                if !patterns.contains(&pattern) {
                    patterns.push(pattern);
                }
            }
        }
        patterns.sort_by_cached_key(|&pattern| self.forest.weight(pattern));
        let mut guesses = Vec::new();
        for pattern in patterns.into_iter().take(MAX_PATTERNS) {
            let key = (pattern, self.level.min(3), self.sorts.len());
            if !self.synthesized.contains_key(&key) && !self.must_stop() {
                let found = self.synthesize(pattern);
                self.synthesized.insert(key, found);
            }
            let found = self.synthesized.get(&key).copied().flatten();
            guesses.extend(found.map(|term| Guess { premises: vec![], conclusion: equation(pattern, term) }));
        }
        guesses.into_iter().partition(|guess| {
            let Atom { left, right, .. } = guess.conclusion;
            is_above(&self.forest, left, right) || is_above(&self.forest, right, left)
        })
    }

    /// The ways down from a call to an argument that is no variable, and on to a constructor inside that.
    fn paths(&mut self, call: Tree, depth: usize) -> Vec<Vec<usize>> {
        let mut found = if depth == 0 { vec![vec![]] } else { vec![] };
        for (index, argument) in self.forest.spine(call).1.into_iter().enumerate() {
            let is_call = matches!(self.forest.node(argument), Node::Call(..));
            if self.forest.number(argument).is_none() && !is_code(&self.forest, argument) && !(is_call && depth > 0) {
                found.push(vec![index]);
                if is_call {
                    found
                        .extend(self.paths(argument, depth + 1).into_iter().map(|rest| [&[index], &rest[..]].concat()));
                }
            }
        }
        found
    }

    /// The expression along a path, with a new variable for everything beside it.
    fn pattern(&mut self, expr: Tree, path: &[usize], used: &mut Vec<Tree>) -> Tree {
        let (head, mut arguments) = self.forest.spine(expr);
        let function = if self.forest.number(head).is_some() { self.variable_like(head, None, used) } else { head };
        for (index, argument) in arguments.iter_mut().enumerate() {
            let ty = self.type_in(&[expr], *argument);
            *argument = match self.forest.node(*argument) {
                _ if is_code(&self.forest, *argument) => *argument,
                Node::Call(..) if !self.is_full_call(*argument) => *argument,
                _ if path.first() != Some(&index) => self.variable_like(*argument, ty, used),
                Node::Call(..) => self.pattern(*argument, &path[1..], used),
                _ => self.constructor_pattern(*argument, ty, used),
            };
        }
        self.forest.calls(function, &arguments)
    }

    fn constructor_pattern(&mut self, expr: Tree, ty: Option<Type>, used: &mut Vec<Tree>) -> Tree {
        let ty = ty.unwrap_or_else(|| self.type_of_term(expr));
        let Some(case) = self.forest.cases(ty).iter().find(|case| self.forest.fields(case, expr).is_some()).cloned()
        else {
            return self.variable_like(expr, Some(ty), used);
        };
        let fields: Vec<Tree> = case.fields.iter().map(|&field| self.variable_like(expr, Some(field), used)).collect();
        self.forest.fill(case.shape, &fields)
    }

    fn variable_like(&mut self, expr: Tree, ty: Option<Type>, used: &mut Vec<Tree>) -> Tree {
        let ty = ty.unwrap_or_else(|| self.type_of_term(expr));
        used.push(self.tester().fresh(ty, used));
        used[used.len() - 1]
    }

    fn synthesize(&mut self, pattern: Tree) -> Option<Tree> {
        let (column, ty) = (self.tester().column(pattern, 0), self.type_of_term(pattern));
        let variables: Vec<Tree> =
            self.forest.symbols([pattern]).into_iter().map(|number| self.forest.symbol(number)).collect();
        let rows = self.telling_rows(&column[..], &variables)?;
        let most = 4 + usize::from(self.level > 1) + usize::from(self.level > 2);
        let wanted = (ty, rows.map(|row| column[row].unwrap_or(Tree::LEAF)));
        let budget = MAX_TERMS << (2 * (most - 4));
        let mut search =
            Synthesis { pattern, wanted, terms: vec![vec![]; most + 1], seen: Set::default(), budget, found: None };
        let sorts = self.vocabulary();
        let constants =
            sorts.iter().filter(|sort| sort.arguments.is_empty()).map(|sort| (Some(sort.result), sort.call));
        let atoms = variables.into_iter().chain(self.simpler_forms(pattern, true)).map(|atom| (None, atom));
        for (ty, atom) in constants.chain(atoms) {
            let (ty, column) = (ty.unwrap_or_else(|| self.type_of_term(atom)), self.tester().column(atom, 0));
            if rows.iter().all(|&row| column[row].is_some()) {
                self.offer(&mut search, (ty, atom, rows.map(|row| column[row].unwrap_or(Tree::LEAF))), 1);
            }
        }
        for size in 2..=most {
            for sort in sorts.iter().filter(|sort| !sort.arguments.is_empty() && (size < most || sort.result == ty)) {
                self.extend(&mut search, sort, &mut Vec::new(), (size, size - 1));
            }
        }
        search.found
    }

    /// Rows in which the pattern has different values, and its variables are not small.
    fn telling_rows(&mut self, column: &[Option<Tree>], variables: &[Tree]) -> Option<[usize; PROBES]> {
        let columns: Vec<_> = variables.iter().map(|&variable| self.tester().column(variable, 0)).collect();
        let bulk = |row: usize| {
            columns.iter().map(|column| column[row].map_or(0, |value| self.forest.size(value).min(7))).sum::<u64>()
        };
        let mut rows: Vec<usize> =
            (0..column.len()).filter(|&row| column[row].is_some_and(|value| self.forest.size(value) < 100)).collect();
        rows.sort_by_key(|&row| std::cmp::Reverse(bulk(row)));
        let mut times: Map<Option<Tree>, usize> = Map::default();
        let mut ranked: Vec<(usize, usize)> =
            rows.into_iter().map(|row| (*times.entry(column[row]).and_modify(|n| *n += 1).or_default(), row)).collect();
        ranked.sort_by_key(|&(repeats, _)| repeats);
        ranked.into_iter().map(|(_, row)| row).take(PROBES).collect::<Vec<_>>().try_into().ok()
    }

    /// The expression with one inner call or constructor replaced by one of its own parts of the same type.
    fn simpler_forms(&mut self, expr: Tree, is_whole: bool) -> Vec<Tree> {
        let (head, mut parts) = match self.forest.node(expr) {
            _ if self.forest.is_closed(expr) || is_code(&self.forest, expr) => return vec![],
            Node::Call(..) => self.forest.spine(expr),
            _ => (Tree::LEAF, vec![]),
        };
        let mut found = Vec::new();
        if !is_whole {
            let ty = self.type_of_term(expr);
            let pieces =
                self.forest.subterms(expr).into_iter().skip(1).filter(|&piece| self.forest.number(piece).is_some());
            found.extend(pieces.collect::<Vec<_>>().into_iter().filter(|&piece| self.type_of_term(piece) == ty));
        }
        for index in 0..parts.len() {
            let part = parts[index];
            for simpler in self.simpler_forms(part, false) {
                parts[index] = simpler;
                found.push(self.forest.calls(head, &parts));
            }
            parts[index] = part;
        }
        found
    }

    /// Offers each call of a function whose remaining arguments have `left` nodes between them.
    fn extend(&mut self, search: &mut Synthesis, sort: &Sort, chosen: &mut Vec<Entry>, (size, left): (usize, usize)) {
        let Some(&ty) = sort.arguments.get(chosen.len()) else {
            search.budget = search.budget.saturating_sub(1);
            let mut probe = [Tree::LEAF; PROBES];
            for (row, cell) in probe.iter_mut().enumerate() {
                let values: Vec<Tree> = chosen.iter().map(|entry| entry.2[row]).collect();
                match self.tester().value(sort.call, &values) {
                    Some(value) if size + 1 < search.terms.len() || value == search.wanted.1[row] => *cell = value,
                    _ => return,
                }
            }
            let term = self.forest.fill(sort.call, &chosen.iter().map(|entry| entry.1).collect::<Vec<_>>());
            return self.offer(search, (sort.result, term, probe), size);
        };
        let later = sort.arguments.len() - chosen.len() - 1;
        for share in (1..=left.saturating_sub(later)).filter(|&share| later > 0 || share == left) {
            for index in 0..search.terms[share].len() {
                if search.terms[share][index].0 == ty && search.budget > 0 && search.found.is_none() {
                    chosen.push(search.terms[share][index]);
                    self.extend(search, sort, chosen, (size, left - share));
                    chosen.pop();
                }
            }
        }
    }

    fn offer(&mut self, search: &mut Synthesis, (ty, term, probe): Entry, size: usize) {
        self.steps += 12;
        if self.forest.mentions(term, search.pattern) {
            return;
        }
        let guess = Guess { premises: vec![], conclusion: equation(search.pattern, term) };
        if (ty, probe) == search.wanted && search.found.is_none() && self.tester().passes(&guess, true) {
            search.found = Some(term);
        } else if search.seen.insert((ty, probe)) || size == 1 {
            search.terms[size].push((ty, term, probe));
        }
    }
}
