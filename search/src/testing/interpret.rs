//! Evaluates calls on sample values, by decision trees where a function has them.
//!
//! A value is a tree in which a symbol is an arbitrary function or stream, and a call is a function
//! that waits for more arguments. Inspecting either gives no answer.

use super::{Tester, Values};
use crate::program::Question;
use smallvec::SmallVec;
use treecert_kernel::{Forest, Former, Node, Set, Tree, Type};

/// The unfoldings and rule firings that one value may take.
pub const FUEL: u32 = 240;

/// The same for a step of a stream, whose code is run rule by rule.
const STEP_FUEL: u32 = 1_200;

/// The longest number or list that a call may give.
const MAX_LENGTH: usize = 64;

/// How many items of two streams are compared.
const PREFIX: u32 = 7;

/// What some runs did.
#[derive(Default)]
pub struct Trace {
    /// Each call of a named function, as an expression.
    pub calls: Vec<Tree>,
    /// The arguments that were used as functions.
    pub applied: Set<Tree>,
}

impl Tester<'_> {
    /// Runs the top call of an expression once more in each row of the first block, and tells what it did.
    pub fn trace(&mut self, head: Tree, arguments: &[Tree]) -> Trace {
        [&head].into_iter().chain(arguments).for_each(|&part| drop(self.column(part, 0)));
        let memo = std::mem::take(&mut self.tests.memo);
        self.tests.trace = Some(Trace::default());
        self.apply_columns(head, arguments, 0);
        self.tests.memo = memo;
        self.tests.trace.take().unwrap_or_default()
    }

    /// Whether two values are the same at a type, as far as a few samples show.
    pub fn same(&mut self, ty: Type, left: Tree, right: Tree) -> Option<bool> {
        self.same_within(ty, left, right, PREFIX)
    }

    /// The value of an expression with these values for its symbols, if the run is short.
    pub fn value(&mut self, expr: Tree, values: &[Tree]) -> Option<Tree> {
        self.tests.fuel = FUEL / 2;
        self.evaluate(expr, values)
    }

    /// The first value applied to the others.
    pub(super) fn run(&mut self, values: &[Tree], fuel: u32) -> Option<Tree> {
        let outer = std::mem::replace(&mut self.tests.fuel, fuel);
        let value = self.apply(values[0], &values[1..]);
        self.tests.fuel = outer;
        self.tests.newest = self.tests.newest.max(value);
        value
    }

    fn same_within(&mut self, ty: Type, left: Tree, right: Tree, depth: u32) -> Option<bool> {
        self.tests.work += 1;
        if ty == Type::TREE || (left != right && self.forest.is_discrete(ty)) {
            return (left == right || !(self.forest.has_call(left) || self.forest.has_call(right)))
                .then_some(left == right);
        }
        if left != right || depth < PREFIX && !self.forest.is_discrete(ty) {
            return self.same_by_definition(ty, left, right, depth);
        }
        if let Some(&known) = self.tests.members.get(&(ty, left)) {
            return known;
        }
        let found = self.same_by_definition(ty, left, right, depth);
        self.tests.members.insert((ty, left), found);
        found
    }

    fn same_by_definition(&mut self, ty: Type, left: Tree, right: Tree, depth: u32) -> Option<bool> {
        self.tests.work += 12;
        let mut parts: SmallVec<[(Type, Tree, Tree); 4]> = SmallVec::new();
        let fuel = if self.forest.is_discrete(ty) { FUEL } else { STEP_FUEL };
        let both = |tester: &mut Self, f| Some((tester.run(&[f, left], fuel)?, tester.run(&[f, right], fuel)?));
        match *self.forest.former(ty) {
            _ if left == right && self.opaque(left).is_some_and(|(own, _)| own == ty) => {}
            Former::Data(..) => {
                let cases = self.forest.cases(ty);
                let fields = |case| Some((case, self.forest.fields(case, left)?, self.forest.fields(case, right)?));
                let Some((case, lefts, rights)) = cases.iter().find_map(fields) else { return Some(false) };
                parts.extend((0..lefts.len()).map(|index| (case.fields[index], lefts[index], rights[index])));
            }
            Former::Refine(base, predicate) => {
                if !self.same_within(base, left, right, depth)? {
                    return Some(false);
                }
                return Some(both(self, predicate)? == (Tree::LEAF, Tree::LEAF));
            }
            Former::Quotient(base, normalizer) => {
                let (one, other) = both(self, normalizer)?;
                parts.extend([(base, left, left), (base, right, right), (base, one, other)]);
            }
            Former::Codata(step, _) if depth > 0 => {
                let (one, other) = both(self, step)?;
                return self.same_within(self.forest.layer(ty)?, one, other, depth - 1);
            }
            Former::Arrow(domain, codomain) => {
                for argument in self.few_members(domain) {
                    parts.push((codomain, self.run(&[left, argument], FUEL)?, self.run(&[right, argument], FUEL)?));
                }
            }
            _ => {}
        }
        for (ty, left, right) in parts {
            if !self.same_within(ty, left, right, depth)? {
                return Some(false);
            }
        }
        Some(true)
    }

    fn apply(&mut self, mut f: Tree, mut arguments: &[Tree]) -> Option<Tree> {
        while let [x, rest @ ..] = arguments {
            self.tests.work += 4;
            (f, arguments) = match self.forest.node(f) {
                Node::Leaf | Node::Stem(_) => (self.forest.call(f, *x), rest),
                Node::Symbol(_) => (self.remembered(&[f, *x], |tester| tester.opaque_result(f, *x))?, rest),
                Node::Call(g, y) => return self.apply(g, &[&[y], arguments].concat()),
                Node::Fork(left, right) => match self.programs.kept_arity(f) {
                    None => (self.fire(left, right, *x)?, rest),
                    Some(arity) if arguments.len() < arity => {
                        return Some(arguments.iter().fold(f, |f, &x| self.forest.call(f, x)));
                    }
                    Some(arity) => {
                        let values: Values = [f].into_iter().chain(arguments[..arity].iter().copied()).collect();
                        (self.remembered(&values, |tester| tester.decide(&values))?, &arguments[arity..])
                    }
                },
            };
        }
        Some(f)
    }

    fn remembered(&mut self, values: &[Tree], compute: impl FnOnce(&mut Self) -> Option<Tree>) -> Option<Tree> {
        if let Some(&value) = self.tests.memo.get(values) {
            return Some(value);
        }
        self.tests.fuel = self.tests.fuel.checked_sub(1)?;
        self.tests.work += 14;
        let value = compute(self).filter(|&value| !is_too_long(self.forest, value))?;
        self.tests.memo.insert(values.into(), value);
        Some(value)
    }

    fn decide(&mut self, values: &[Tree]) -> Option<Tree> {
        if let Some(trace) = &mut self.tests.trace {
            trace.calls.push(values[1..].iter().fold(values[0], |f, &x| self.forest.call(f, x)));
        }
        if self.programs.is_step(values[0]) && self.opaque(values[1]).is_some() {
            return self.opaque_result(values[1], Tree::LEAF);
        }
        let mut slots: SmallVec<[Tree; 16]> = values[1..].into();
        let mut at = self.programs.root(self.forest, values[0], 0, slots.len());
        loop {
            let subject = match self.programs.question(at) {
                Question::Shape(subject) => *subject,
                Question::Answer(answer) => return self.evaluate(answer.result, &slots),
                Question::Unknown => return None,
            };
            let (value, before) = (self.evaluate(subject, &slots)?, slots.len());
            match self.forest.node(value) {
                Node::Symbol(_) | Node::Call(..) => return None,
                node => slots.extend(node.children()),
            }
            at = self.programs.next(self.forest, at, slots.len() - before);
        }
    }

    fn evaluate(&mut self, expr: Tree, slots: &[Tree]) -> Option<Tree> {
        self.tests.work += 1;
        let node = match self.forest.node(expr) {
            Node::Symbol(number) => return Some(slots[number as usize]),
            _ if self.forest.is_closed(expr) => return Some(expr),
            Node::Call(..) => {
                let (mut head, mut arguments) = (expr, Values::new());
                while let Node::Call(f, x) = self.forest.node(head) {
                    arguments.insert(0, self.evaluate(x, slots)?);
                    head = f;
                }
                let function = self.evaluate(head, slots)?;
                if let Some(trace) = self.tests.trace.as_mut().filter(|_| function != head) {
                    trace.applied.insert(function);
                }
                return self.apply(function, &arguments);
            }
            Node::Stem(a) => Node::Stem(self.evaluate(a, slots)?),
            Node::Fork(a, b) => Node::Fork(self.evaluate(a, slots)?, self.evaluate(b, slots)?),
            Node::Leaf => Node::Leaf,
        };
        self.tests.work += 4;
        Some(self.forest.add(node))
    }

    fn fire(&mut self, left: Tree, right: Tree, x: Tree) -> Option<Tree> {
        // A firing does far less than an unfolding, so only some are charged.
        self.tests.firings = self.tests.firings.wrapping_add(1);
        self.tests.fuel = self.tests.fuel.checked_sub(u32::from(self.tests.firings.is_multiple_of(8)))?;
        match (self.forest.node(left), self.forest.node(x)) {
            (Node::Leaf, _) => Some(right),
            (Node::Stem(a), _) => {
                let g = self.apply(a, &[x])?;
                if let Node::Fork(Tree::LEAF, constant) = self.forest.node(g) {
                    return Some(constant);
                }
                let y = self.apply(right, &[x])?;
                self.apply(g, &[y])
            }
            (Node::Fork(Tree::LEAF, Tree::LEAF), _) if right == Tree::LEAF => Some(x),
            (Node::Fork(a, _), Node::Leaf) => Some(a),
            (Node::Fork(_, b), Node::Stem(u)) => self.apply(b, &[u]),
            (Node::Fork(..), Node::Fork(u, v)) => self.apply(right, &[u, v]),
            _ => None,
        }
    }
}

/// Whether a number or a list has grown so long that anything done with it would run out of fuel.
pub fn is_too_long(forest: &Forest, value: Tree) -> bool {
    let rest = |&tree: &Tree| if let Node::Fork(_, rest) = forest.node(tree) { Some(rest) } else { None };
    forest.size(value) > 2 * MAX_LENGTH as u64 && std::iter::successors(Some(value), rest).nth(MAX_LENGTH).is_some()
}
