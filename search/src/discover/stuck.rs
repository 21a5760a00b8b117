//! Reads guesses off a goal that is stuck: the goal itself, its hypotheses' clash, and any two of
//! its terms that tests cannot tell apart.

use super::Picture;
use crate::branch::{Standing, Stuck};
use crate::expr::{Exprs, equation, sides};
use crate::graph::{Graph, Op, Term};

use crate::prover::Prover;
use crate::testing::Guess;
use treecert_kernel::{Atom, Forest, Map, Tree, Type};

/// The most hypotheses that are considered as premises.
const MAX_CONDITIONS: usize = 7;

/// The most guesses that are read off one pair of classes.
const MAX_PER_PAIR: usize = 4;

/// The most pairs of classes, other than the goal's, that are guessed to be equal.
const MAX_LOOKALIKES: usize = 5;

/// The most classes that are compared.
const MAX_CLASSES: usize = 100;

/// What a branch assumes.
pub struct Context {
    /// What tests find true only in some rows.
    pub conditions: Vec<Atom>,
    /// What they find true in all, and so may serve as a premise about a term made general.
    pub laws: Vec<Atom>,
}

impl Prover {
    /// Proves a new lemma that bears on a stuck goal, and tells whether it could.
    pub fn find_lemma(&mut self, g: &mut Graph, standing: &Standing, depth: u8) -> bool {
        let (ty, left, right) = match *standing {
            Standing::Unequal(_, Stuck::Atom(ty, left, right), _)
            | Standing::Undefined(Stuck::Atom(ty, left, right))
            | Standing::Unequal((ty, left, right), ..) => (ty, left, right),
            _ => return false,
        };
        let picture = Picture::of(self, g);
        let context = self.context(g, &picture);
        let mut exprs = vec![picture.expr(g, left), picture.expr(g, right)];
        trace!(self, "stuck {} if {}", self.show_all(&exprs), self.show_atoms(&context.conditions));
        self.charge(g);
        let (most, mut tried) = (1 + usize::from(self.level), Vec::new());
        exprs.extend(context.conditions.iter().map(|condition| condition.left));
        // Even levels start from the laws of the functions, and odd ones from the goal.
        if self.level.is_multiple_of(2) {
            let simplifying = self.composition_guesses(&exprs).0;
            if self.prove_outright(simplifying, &[], 2 * most, &mut tried) {
                return true;
            }
        }
        let mut guesses = self.clashes(&context);
        for pair in differences(g, left, right).into_iter().filter(|_| ty == Type::TREE) {
            guesses.extend(self.pair_guesses(g, &picture, &context, pair, MAX_PER_PAIR));
        }
        let mut lookalikes = Vec::new();
        let always = self.lookalikes(g, &picture, &[]);
        for &pair in always.iter().take(MAX_LOOKALIKES) {
            lookalikes.extend(self.pair_guesses(g, &picture, &Context { conditions: vec![], laws: vec![] }, pair, 2));
        }
        lookalikes.retain(|guess| !guesses.contains(guess));
        let laws = context
            .laws
            .iter()
            .copied()
            .filter(|law| self.level > 1 || self.forest.is_closed(law.right))
            .collect::<Vec<_>>();
        if self.prove_outright(guesses, &laws, most, &mut tried)
            || self.prove_outright(lookalikes, &laws, most, &mut tried)
        {
            return true;
        }
        if self.level > 1 && !context.conditions.is_empty() {
            let mut pairs = self.lookalikes(g, &picture, &context.conditions);
            pairs.retain(|pair| !always.contains(pair));
            let guesses = pairs
                .into_iter()
                .take(MAX_LOOKALIKES)
                .flat_map(|pair| self.pair_guesses(g, &picture, &context, pair, 1))
                .collect();
            if self.prove_outright(guesses, &laws, most, &mut tried) {
                return true;
            }
        }
        // A law that only moves terms about makes every later graph larger, so those come last.
        let (simplifying, others) = self.composition_guesses(&exprs);
        if self.prove_outright(simplifying, &[], 2 * most, &mut tried)
            || self.prove_deeply(std::mem::take(&mut tried), depth)
        {
            return true;
        }
        self.prove_outright(others, &[], most, &mut tried) || self.prove_deeply(tried, depth - 1)
    }

    /// Proves a lemma that the branch's assumptions contradict, and tells whether it could.
    pub fn find_clash_lemma(&mut self, g: &mut Graph, depth: u8) -> bool {
        let picture = Picture::of(self, g);
        let context = self.context(g, &picture);
        let guesses = self.clashes(&context);
        self.prove_one_of(guesses, depth)
    }

    /// What the branch assumes, the simplest first.
    pub fn context(&mut self, g: &Graph, picture: &Picture) -> Context {
        let mut context = Context { conditions: vec![], laws: vec![] };
        for atom in picture.equations(&mut self.forest, g) {
            let is_law = (0..2).all(|block| self.tester().truth(atom, block).fails == 0);
            if is_law { &mut context.laws } else { &mut context.conditions }.push(atom);
        }

        context.conditions.truncate(MAX_CONDITIONS);

        context
    }

    /// Ways to write that two classes are equal, each under as few conditions as make it true.
    fn pair_guesses(
        &mut self,
        g: &Graph,
        picture: &Picture,
        context: &Context,
        (left, right): (Term, Term),
        most: usize,
    ) -> Vec<Guess> {
        let [lefts, rights] = [(left, right), (right, left)].map(|(side, other)| {
            // A leaf is true, zero and the empty list at once, so its class mixes terms of all types.
            let (mut forms, opposite) = (picture.variants(&mut self.forest, g, side), picture.expr(g, other));
            forms.retain(|&form| {
                g.value(side).is_none()
                    || self.forest.is_closed(form)
                    || self.type_of_term(form) == self.type_of_term(opposite)
            });
            forms
        });
        let mut pairs: Vec<(usize, usize)> =
            (0..lefts.len()).flat_map(|l| (0..rights.len()).map(move |r| (l, r))).collect();
        pairs.sort_by_cached_key(|&(l, r)| (difficulty(&self.forest, lefts[l], rights[r]), l + r));
        self.steps += 20 * pairs.len() as u64;
        let mut found = Vec::new();
        for (l, r) in pairs.into_iter().take(3 * most) {
            let (mut one, mut other) = (lefts[l], rights[r]);
            if self.forest.weight(one) < self.forest.weight(other) {
                (one, other) = (other, one);
            }
            if found.len() < most && !self.forest.is_closed(one) | !self.forest.is_closed(other) {
                found.extend(self.with_fewest_premises(equation(one, other), &context.conditions, 3));
            }
        }
        found
    }

    /// The guess that some of these conditions, as few as will do, imply an atom.
    fn with_fewest_premises(&mut self, conclusion: Atom, conditions: &[Atom], most: u32) -> Option<Guess> {
        let conditions: Vec<Atom> = conditions
            .iter()
            .copied()
            .filter(|atom| atom.left != conclusion.left && atom.left != conclusion.right)
            .collect();
        let all = Guess { premises: conditions.clone(), conclusion };
        self.tester().support(&all, 2, u32::MAX)?;
        let mut subsets: Vec<u32> =
            (0..1 << conditions.len()).filter(|subset: &u32| subset.count_ones() <= most).collect();
        subsets.sort_by_key(|subset| subset.count_ones());
        subsets.into_iter().find_map(|subset| {
            let premises =
                (0..conditions.len()).filter(|index| subset >> index & 1 == 1).map(|index| conditions[index]).collect();
            Some(Guess { premises, conclusion }).filter(|guess| {
                self.tester().passes(guess, false) && (conditions.is_empty() || self.tester().passes(guess, true))
            })
        })
    }

    /// Guesses that a condition is ruled out by others, or makes two variables equal.
    fn clashes(&mut self, context: &Context) -> Vec<Guess> {
        let (no, mut found) = (self.forest.stem(Tree::LEAF), Vec::<Guess>::new());
        let denial = Guess { premises: context.conditions.clone(), conclusion: equation(no, Tree::LEAF) };
        let is_impossible = !context.conditions.is_empty() && self.tester().support(&denial, 4, 1).is_some();
        let mut heaviest_first = context.conditions.clone();
        heaviest_first.sort_by_cached_key(|condition| self.forest.weight(condition.left));
        for condition in heaviest_first.into_iter().rev().filter(|_| is_impossible) {
            let opposite = match condition.right {
                Tree::LEAF => no,
                other if other == no => Tree::LEAF,
                _ => continue,
            };
            if found.len() < usize::from(self.level).min(2) {
                found.extend(self.with_fewest_premises(equation(condition.left, opposite), &context.conditions, 3));
            }
        }
        if is_impossible && found.is_empty() {
            found.extend(self.with_fewest_premises(equation(no, Tree::LEAF), &context.conditions, 2));
        }
        let variables = self.forest.symbols(sides(&context.conditions));
        for (index, &first) in variables.iter().enumerate() {
            for &second in &variables[..index] {
                let (x, y) = (self.forest.symbol(second), self.forest.symbol(first));
                let mentions_both =
                    |atom: &Atom| [x, y].iter().all(|&variable| self.forest.mentions(atom.left, variable));
                let relevant: Vec<Atom> = context.conditions.iter().copied().filter(mentions_both).collect();
                if !relevant.is_empty() && self.tester().variable_type(x) == self.tester().variable_type(y) {
                    found.extend(self.with_fewest_premises(equation(x, y), &relevant, 2));
                }
            }
        }
        found
    }

    /// Pairs of classes of the goal's own terms that agree on every test that meets some conditions,
    /// the smallest first.
    fn lookalikes(&mut self, g: &Graph, picture: &Picture, conditions: &[Atom]) -> Vec<(Term, Term)> {
        let mut classes: Vec<Term> =
            g.terms().filter(|&term| g[term].generation <= 1).map(|term| g.class(term)).collect();
        classes.sort_unstable();
        classes.dedup();
        classes.retain(|&class| {
            g.partial_in(class).is_none() && g.value(class).is_none_or(|tree| self.forest.size(tree) < 16)
        });
        classes.sort_by_cached_key(|&class| self.forest.weight(picture.expr(g, class)));
        let (mut firsts, mut pairs) = (Map::default(), Vec::new());
        for class in classes.into_iter().take(MAX_CLASSES) {
            let expr = picture.expr(g, class);
            let values = self.tester().values_where(expr, conditions);
            if values.iter().flatten().count() > values.len().max(12) / 2 {
                let first = *firsts.entry(values).or_insert(class);
                pairs.extend((first != class && !(g.has_shape(first) && g.has_shape(class))).then_some((class, first)));
            }
        }
        pairs
    }
}

/// How much would be left of an equation if each call that both sides have became a variable.
/// Each different function counts for more than another call of the same.
fn difficulty(forest: &Forest, left: Tree, right: Tree) -> usize {
    let (mut calls, mut heads, mut pending) = (0, Vec::new(), vec![(left, right), (right, left)]);
    while let Some((part, other)) = pending.pop() {
        let (head, arguments) = forest.spine(part);
        if !forest.has_call(part) || (!arguments.is_empty() && forest.mentions(other, part)) {
            continue;
        } else if arguments.is_empty() {
            pending.extend(forest.node(part).children().map(|child| (child, other)));
        } else {
            calls += 1;
            heads.extend((!heads.contains(&head)).then_some(head));
            pending.extend(arguments.into_iter().map(|argument| (argument, other)));
        }
    }
    calls + 3 * heads.len()
}

/// Two nodes, then each pair of their parts that alone keeps them from being equal, the innermost first.
fn differences(g: &Graph, left: Term, right: Term) -> Vec<(Term, Term)> {
    let (mut found, mut next) = (vec![(left, right)], 0);
    while let Some(&(left, right)) = found.get(next).filter(|_| next < 6) {
        let forms = |term| g.members(term).filter(|&member| g[member].is_stuck() || g[member].op() == Op::Shape);
        for (one, other) in forms(left).flat_map(|one| forms(right).map(move |other| (one, other))) {
            let (ours, theirs) = (g[one].parts(), g[other].parts());
            let apart: Vec<(Term, Term)> =
                ours.iter().zip(theirs).map(|(&a, &b)| (g.class(a), g.class(b))).filter(|(a, b)| a != b).collect();
            let is_shape = g[one].op() == Op::Shape;
            if g[one].op() == g[other].op()
                && ours.len() == theirs.len()
                && (is_shape || (apart.len() == 1 && g.equal(ours[0], theirs[0])))
            {
                let new: Vec<_> = apart.into_iter().filter(|pair| !found.contains(pair)).collect();
                found.extend(new);
            }
        }
        next += 1;
    }
    let is_plain = |&(left, right): &(Term, Term)| g.open_children(left).is_none() || g.open_children(right).is_none();
    found.retain(is_plain);
    found.truncate(4);
    found.reverse();
    found
}
