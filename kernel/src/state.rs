//! The facts of one branch of a proof. A state stands for every way to put trees for its symbols
//! so that its facts hold.

use crate::forest::{CALLS, Visit, fold};
use crate::{Forest, Map, Node, Observer, Reject, Set, Tree, Type, limits};

/// The subject of a fact. Neither tree holds a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// `f·x` finishes.
    Call(Tree, Tree),
    /// The two trees are the same at the type.
    Same(Type, Tree, Tree),
}

/// Symbols, what unification has put for them, and facts. It only grows, until it is rolled back.
pub struct State<'a> {
    pub(crate) forest: &'a mut Forest,
    pub(crate) observer: Option<&'a mut dyn Observer>,
    /// In a refutation there are no symbols, and every call is really made.
    pub(crate) concrete: bool,
    pub(crate) absurd: bool,
    bindings: Vec<Option<Tree>>,
    bound: Vec<u32>,
    bound_marks: u64,
    pub(crate) facts: Map<Fact, Tree>,
    log: Vec<Fact>,
}

/// A point to roll a state back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    symbols: usize,
    bound: usize,
    bound_marks: u64,
    facts: usize,
}

impl<'a> State<'a> {
    pub(crate) fn new(forest: &'a mut Forest, observer: Option<&'a mut dyn Observer>, concrete: bool) -> Self {
        let (bindings, bound, facts, log) = Default::default();
        State { forest, observer, concrete, absurd: false, bindings, bound, bound_marks: 0, facts, log }
    }

    /// The home of this state's trees.
    pub fn forest(&self) -> &Forest {
        self.forest
    }

    /// For each symbol, the tree put for it, which may hold bound symbols in turn.
    pub fn bindings(&self) -> &[Option<Tree>] {
        &self.bindings
    }

    /// The facts, oldest first, each with its result (a leaf for [`Fact::Same`]).
    pub fn facts(&self) -> impl Iterator<Item = (Fact, Tree)> {
        self.log.iter().map(|fact| (*fact, self.facts[fact]))
    }

    /// Whether the facts were found to clash, so that the state stands for nothing.
    pub fn is_absurd(&self) -> bool {
        self.absurd
    }

    pub(crate) fn mark(&self) -> Mark {
        let (symbols, bound, facts) = (self.bindings.len(), self.bound.len(), self.log.len());
        Mark { symbols, bound, bound_marks: self.bound_marks, facts }
    }

    /// Goes back to a mark, which was taken when the state was not absurd.
    pub(crate) fn roll_back(&mut self, mark: Mark) {
        self.bound.drain(mark.bound..).for_each(|symbol| self.bindings[symbol as usize] = None);
        self.log.drain(mark.facts..).for_each(|fact| _ = self.facts.remove(&fact));
        self.bindings.truncate(mark.symbols);
        (self.bound_marks, self.absurd) = (mark.bound_marks, false);
    }

    pub(crate) fn fresh(&mut self) -> Result<Tree, Reject> {
        self.forest.spend(1)?;
        self.bindings.push(None);
        Ok(self.forest.symbol(u32::try_from(self.bindings.len() - 1).map_err(|_| Reject::TooManyNodes)?))
    }

    /// The value of an expression whose calls are all facts.
    pub(crate) fn value(&mut self, expression: Tree) -> Result<Tree, Reject> {
        self.evaluate(expression, false)
    }

    /// The value of an expression. If it is known to `finish`, its new calls become facts.
    pub(crate) fn evaluate(&mut self, expression: Tree, finish: bool) -> Result<Tree, Reject> {
        let visit = |state: &Self, tree| match state.forest.node(tree) {
            _ if state.forest.marks(tree) & (state.bound_marks | CALLS) == 0 => Ok(Visit::Done(tree)),
            Node::Symbol(n) => Ok(state.bindings[n as usize].map_or(Visit::Done(tree), Visit::Instead)),
            _ => Ok(Visit::Rebuild),
        };
        let build = |state: &mut Self, node| match node {
            Node::Call(f, x) if !state.builds(f) => state.result(f, x, finish),
            _ => Ok(state.forest.add(node)),
        };
        fold(self, |state| state.forest, expression, visit, build)
    }

    /// The result of `f·x`, for two values where `f` is neither a leaf nor a stem.
    fn result(&mut self, f: Tree, x: Tree, finish: bool) -> Result<Tree, Reject> {
        if self.concrete {
            return self.run(f, x, None);
        }
        if let Some(known) = self.known_result(f, x)? {
            return Ok(known);
        }
        Reject::UnknownCall.unless(finish)?;
        let result = self.fresh()?;
        self.insert(Fact::Call(f, x), result)
    }

    /// A call with this head is built at once, and is never a fact.
    pub(crate) fn builds(&self, f: Tree) -> bool {
        matches!(self.forest.node(f), Node::Leaf | Node::Stem(_))
    }

    pub(crate) fn known_result(&mut self, f: Tree, x: Tree) -> Result<Option<Tree>, Reject> {
        self.facts.get(&Fact::Call(f, x)).copied().map(|result| self.value(result)).transpose()
    }

    /// Adds a fact about values. A call has one result, so a second one is unified with the first.
    pub(crate) fn record(&mut self, fact: Fact, result: Tree) -> Result<(), Reject> {
        self.insert(fact, result).and_then(|earlier| self.unify(earlier, result))
    }

    /// Adds a fact unless its subject is known, and gives the result that the subject now has.
    fn insert(&mut self, fact: Fact, result: Tree) -> Result<Tree, Reject> {
        let result = match fact {
            Fact::Call(f, x) if self.builds(f) => self.forest.call(f, x),
            _ => *self.facts.entry(fact).or_insert_with(|| {
                self.log.push(fact);
                result
            }),
        };
        Reject::TooManyNodes.unless(self.log.len() <= limits::NODES).map(|()| result)
    }

    /// Makes two values identical, with all that follows by congruence, or finds the state absurd.
    pub(crate) fn unify(&mut self, one: Tree, other: Tree) -> Result<(), Reject> {
        let mut pairs = if one == other { vec![] } else { vec![(one, other)] };
        while !pairs.is_empty() && !self.absurd {
            let Some(changed) = self.solve(&mut pairs)? else {
                self.absurd = true;
                break;
            };
            self.forest.spend(self.log.len())?;
            // An old fact stays true of the symbols that it names, so it is kept beside the new.
            for index in 0..self.log.len() {
                let old = self.log[index];
                let (Fact::Call(a, b) | Fact::Same(_, a, b)) = old;
                if (self.forest.marks(a) | self.forest.marks(b)) & changed != 0 {
                    let (a, b, result) = (self.value(a)?, self.value(b)?, self.facts[&old]);
                    let new = if let Fact::Same(ty, ..) = old { Fact::Same(ty, a, b) } else { Fact::Call(a, b) };
                    let earlier = self.insert(new, result)?;
                    pairs.extend((earlier != result).then_some((earlier, result)));
                }
            }
        }
        Ok(())
    }

    /// Binds symbols until each pair is identical, and gives the marks of those bound, or finds a clash.
    fn solve(&mut self, pairs: &mut Vec<(Tree, Tree)>) -> Result<Option<u64>, Reject> {
        let mut changed = 0;
        while let Some((one, other)) = pairs.pop() {
            self.forest.spend(1)?;
            let (one, other) = (self.value(one)?, self.value(other)?);
            let (number, symbol, tree) = match (self.forest.node(one), self.forest.node(other)) {
                _ if one == other => continue,
                // The newer symbol goes, so that the claim's own variables are the last to.
                (Node::Symbol(m), Node::Symbol(n)) if m < n => (n, other, one),
                (Node::Symbol(m), _) => (m, one, other),
                (_, Node::Symbol(n)) => (n, other, one),
                (a @ Node::Stem(_), b @ Node::Stem(_)) | (a @ Node::Fork(..), b @ Node::Fork(..)) => {
                    pairs.extend(a.children().zip(b.children()));
                    continue;
                }
                _ => return Ok(None),
            };
            if self.contains(tree, symbol)? {
                return Ok(None);
            }
            self.bindings[number as usize] = Some(tree);
            self.bound.push(number);
            changed |= self.forest.marks(symbol);
            self.bound_marks |= changed;
        }
        Ok(Some(changed))
    }

    fn contains(&mut self, tree: Tree, symbol: Tree) -> Result<bool, Reject> {
        let (mut seen, mut parts) = (Set::default(), vec![tree]);
        while let Some(part) = parts.pop() {
            self.forest.spend(1)?;
            if part == symbol {
                return Ok(true);
            }
            if self.forest.marks(part) & self.forest.marks(symbol) != 0 && seen.insert(part) {
                parts.extend(self.forest.node(part).children());
            }
        }
        Ok(false)
    }
}
