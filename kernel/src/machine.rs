//! The five rules of the tree calculus, fired on trees that may hold symbols.
//!
//! A rule fires only on shapes that are known, so it fires the same way in every instance.

use crate::state::State;
use crate::{Node, Reject, Tree, limits};

/// What waits for the result of the call in hand.
enum Frame {
    /// It is `a·x` of the sharing rule, and this is `b·x`.
    Share(Tree, Tree),
    /// It is `b·x` of the sharing rule, and this is `a·x`.
    Feed(Tree),
    /// It is `c·u` of the rule for forks, and this is `v`.
    Apply(Tree),
}

/// One firing leaves a value, or another call.
enum Next {
    Value(Tree),
    Call(Tree, Tree),
}

impl State<'_> {
    /// The result of `f·x`. Each inner call is first looked up among the facts. Given an `inner`
    /// call, this instead checks that wherever `f·x` finishes, so does that.
    pub(crate) fn run(&mut self, f: Tree, x: Tree, inner: Option<[Tree; 2]>) -> Result<Tree, Reject> {
        let mut stack = Vec::with_capacity(32);
        let mut next = self.fire(f, x, &mut stack)?;
        loop {
            next = match next {
                Next::Call(f, x) if inner == Some([f, x]) => {
                    self.forest.spend(stack.len())?;
                    let optional = |frame: &Frame| matches!(*frame, Frame::Feed(g) if self.may_be_constant(g));
                    return Reject::MaySkip.unless(!stack.iter().any(optional)).map(|()| x);
                }
                Next::Call(f, x) if self.concrete || self.builds(f) => self.fire(f, x, &mut stack)?,
                Next::Call(f, x) => match self.known_result(f, x)? {
                    Some(result) => Next::Value(result),
                    None => self.fire(f, x, &mut stack)?,
                },
                Next::Value(value) => match (stack.pop(), self.forest.node(value)) {
                    (None, _) => return Reject::NotCalled.unless(inner.is_none()).map(|()| value),
                    (Some(Frame::Share(..)), Node::Fork(Tree::LEAF, constant)) => Next::Value(constant),
                    (Some(Frame::Share(b, x)), _) => {
                        stack.push(Frame::Feed(value));
                        Next::Call(b, x)
                    }
                    (Some(Frame::Feed(g)), _) => Next::Call(g, value),
                    (Some(Frame::Apply(v)), _) => Next::Call(value, v),
                },
            };
        }
    }

    fn fire(&mut self, f: Tree, x: Tree, stack: &mut Vec<Frame>) -> Result<Next, Reject> {
        self.forest.spend(1)?;
        Reject::TooManyNodes.unless(stack.len() <= limits::NODES)?;
        let (left, right) = match self.forest.node(f) {
            Node::Leaf | Node::Stem(_) => return Ok(Next::Value(self.forest.call(f, x))),
            Node::Fork(left, right) => (left, right),
            _ => return Err(Reject::NeedsShape),
        };
        if let Some(observer) = &mut self.observer {
            observer.fired(self.forest, f, x);
        }
        Ok(match (self.forest.node(left), self.forest.node(x)) {
            (Node::Leaf, _) => Next::Value(right),
            (Node::Stem(a), _) => {
                stack.push(Frame::Share(right, x));
                Next::Call(a, x)
            }
            // Each of the three arms would rebuild the argument, so its shape is not needed.
            (Node::Fork(Tree::LEAF, Tree::LEAF), _) if right == Tree::LEAF => Next::Value(x),
            (Node::Fork(a, _), Node::Leaf) => Next::Value(a),
            (Node::Fork(_, b), Node::Stem(u)) => Next::Call(b, u),
            (Node::Fork(..), Node::Fork(u, v)) => {
                stack.push(Frame::Apply(v));
                Next::Call(right, u)
            }
            _ => return Err(Reject::NeedsShape),
        })
    }

    /// Whether some instance of this value, which is not known to be `t t k`, is.
    fn may_be_constant(&self, value: Tree) -> bool {
        let decider = if let Node::Fork(left, _) = self.forest.node(value) { left } else { value };
        matches!(self.forest.node(decider), Node::Symbol(_))
    }
}
