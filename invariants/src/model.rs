//! Concrete instances of a proof state.

use super::judge::{Judge, Truth};
use treecert_kernel::{Atom, Fact, Forest, Map, State, Tree};

/// A closed tree for each symbol of a state, as far as they are known.
pub(super) type Model = Vec<Option<Tree>>;

/// Copies trees out of the forest of a check that is under way, whose new trees will not last.
#[derive(Default)]
pub(super) struct Copier(Map<Tree, Tree>);

impl Copier {
    pub(super) fn tree(&mut self, from: &Forest, to: &mut Forest, root: Tree) -> Tree {
        let mut stack = vec![root];
        while let Some(&tree) = stack.last() {
            match from.node(tree).children().find(|child| !self.0.contains_key(child)) {
                Some(child) => stack.push(child),
                None => {
                    let copy = to.add(from.node(tree).map(|child| self.0[&child]));
                    self.0.insert(tree, copy);
                    stack.pop();
                }
            }
        }
        self.0[&root]
    }
}

/// A state at one moment, in the judge's forest.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Snapshot {
    pub(super) bindings: Vec<Option<Tree>>,
    pub(super) facts: Vec<(Fact, Tree)>,
    pub(super) absurd: bool,
}

impl Snapshot {
    pub(super) fn of(state: &State, mut copy: impl FnMut(Tree) -> Tree) -> Snapshot {
        let bindings = state.bindings().iter().map(|binding| binding.map(&mut copy)).collect();
        let fact = |(fact, result)| match fact {
            Fact::Call(f, x) => (Fact::Call(copy(f), copy(x)), copy(result)),
            Fact::Same(ty, x, y) => (Fact::Same(ty, copy(x), copy(y)), result),
        };
        Snapshot { bindings, facts: state.facts().map(fact).collect(), absurd: state.is_absurd() }
    }

    /// Whether everything in an earlier state is still here.
    pub(super) fn extends(&self, earlier: &Snapshot) -> bool {
        let kept = |(old, new): (&Option<Tree>, &Option<Tree>)| old.is_none() || old == new;
        self.facts.starts_with(&earlier.facts)
            && self.bindings.len() >= earlier.bindings.len()
            && earlier.bindings.iter().zip(&self.bindings).all(kept)
    }

    /// Whether the facts name only symbols that this state has.
    pub(super) fn is_in_scope(&self, judge: &mut Judge) -> bool {
        let leaves = vec![Tree::LEAF; self.bindings.len()];
        let mut trees = self.facts.iter().flat_map(|&(Fact::Call(a, b) | Fact::Same(_, a, b), result)| [a, b, result]);
        trees.all(|tree| judge.forest.substitute(tree, &leaves).is_ok())
    }

    /// Whether a model of an earlier state is one of this state, whose new symbols it gives their values.
    pub(super) fn admits(&self, earlier: &Snapshot, judge: &mut Judge, model: &mut Model) -> Option<bool> {
        if self.absurd {
            return Some(false);
        }
        model.resize(self.bindings.len(), None);
        let is_new = |&(symbol, _): &(usize, Tree)| earlier.bindings.get(symbol) != Some(&self.bindings[symbol]);
        let bound = self.bindings.iter().enumerate().filter_map(|(symbol, tree)| Some((symbol, (*tree)?)));
        let mut bindings: Vec<_> = bound.filter(is_new).collect();
        let mut facts = self.facts[if self.extends(earlier) { earlier.facts.len() } else { 0 }..].to_vec();
        let (mut truth, mut waiting) = (Truth::True, usize::MAX);
        // A binding or a fact waits until others have given values to the symbols that it needs.
        while (1..waiting).contains(&(bindings.len() + facts.len())) && truth != Truth::False {
            waiting = bindings.len() + facts.len();
            bindings.retain(|&(symbol, tree)| match model[symbol] {
                Some(value) => {
                    truth = truth.min(Truth::of(judge.fits(tree, value, model)));
                    false
                }
                None => {
                    model[symbol] = judge.ground(tree, model);
                    model[symbol].is_none()
                }
            });
            facts.retain(|&(fact, result)| {
                truth != Truth::False
                    && test(judge, fact, result, model).map(|found| truth = truth.min(found)).is_none()
            });
        }
        match truth {
            Truth::False => Some(false),
            Truth::True if bindings.is_empty() && facts.is_empty() => Some(true),
            _ => None,
        }
    }
}

/// Tests a fact, unless one of its symbols has no value yet. One that passes every test counts as true.
fn test(judge: &mut Judge, fact: Fact, result: Tree, model: &mut Model) -> Option<Truth> {
    let (Fact::Call(left, right) | Fact::Same(_, left, right)) = fact;
    let (left, right) = (judge.ground(left, model)?, judge.ground(right, model)?);
    Some(match fact {
        Fact::Same(ty, ..) => match judge.atom(Atom::new(ty, left, right), &[]) {
            Truth::Unknown => Truth::True,
            truth => truth,
        },
        Fact::Call(..) => {
            let call = judge.forest.call(left, right);
            judge.value(call).map_or(Truth::Unfinished, |value| Truth::of(judge.fits(result, value, model)))
        }
    })
}
