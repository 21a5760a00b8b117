//! The symbolic run behind one node of a decision tree. It follows the kernel's machine, but a
//! call that the kernel would look up among its facts stays in the value as an expression.

use super::{Answer, Programs, prefixes};
use crate::expr::Exprs;
use treecert_kernel::{Forest, Node, Tree};

/// Far more than one unfolding of any real function takes.
const MAX_FIRINGS: u64 = 60_000;

/// Why a run has no answer.
pub enum Halt {
    /// It needs the shape of this variable or call.
    Needs(Tree),
    /// It fired too many rules.
    TooLong,
}

pub struct Machine<'a> {
    forest: &'a mut Forest,
    programs: &'a Programs,
    shapes: &'a [(Tree, Tree)],
    calls: Vec<Tree>,
    runs: Vec<Tree>,
    /// A member of a `with` group reaches its own body through the group's `fix`.
    enter_fix: bool,
    pub firings: u64,
}

impl<'a> Machine<'a> {
    pub fn new(forest: &'a mut Forest, programs: &'a Programs, shapes: &'a [(Tree, Tree)]) -> Self {
        Machine { forest, programs, shapes, calls: Vec::new(), runs: Vec::new(), enter_fix: false, firings: 0 }
    }

    /// Unfolds a call once.
    pub fn answer(&mut self, call: Tree) -> Result<Answer, Halt> {
        let (head, arguments) = self.forest.spine(call);
        self.enter_fix = self.programs.recursive.contains(&head) && !self.programs.is_fix(self.forest, head);
        let mut result = head;
        for (index, (prefix, x)) in prefixes(self.forest, call).into_iter().zip(arguments).enumerate() {
            let f = self.look(result);
            let entered = index == 0 && !self.programs.folded.contains_key(&f);
            result = match self.forest.node(f) {
                Node::Fork(left, right) if entered || !self.stays(f) => {
                    let value = self.fire(left, right, x)?;
                    self.runs.push(prefix);
                    value
                }
                _ => self.call(f, x)?,
            };
        }
        // A call that is carried on with more arguments finishes when the longer one does.
        let extended =
            |call: Tree| self.calls.iter().any(|&c| matches!(self.forest.node(c), Node::Call(f, _) if f == call));
        let calls = self.calls.iter().copied().filter(|&call| !extended(call)).collect();
        Ok(Answer { result, calls, runs: std::mem::take(&mut self.runs) })
    }

    /// The shape assumed for a variable or a call, or else the tree itself.
    fn look(&self, tree: Tree) -> Tree {
        match self.forest.node(tree) {
            Node::Symbol(_) | Node::Call(..) => {
                self.shapes.iter().find(|(subject, _)| *subject == tree).map_or(tree, |&(_, shape)| shape)
            }
            _ => tree,
        }
    }

    /// Whether a call of this fork is left as it is.
    fn stays(&self, f: Tree) -> bool {
        let programs = self.programs;
        self.forest.size(f) > 16
            && (programs.is_fix(self.forest, f) || programs.kept.contains(&f) || programs.folded.contains_key(&f))
    }

    fn call(&mut self, f: Tree, x: Tree) -> Result<Tree, Halt> {
        let mut f = self.look(f);
        match self.forest.node(f) {
            Node::Leaf | Node::Stem(_) => return Ok(self.forest.call(f, x)),
            Node::Fork(left, right) if !self.stays(f) => return self.fire(left, right, x),
            Node::Fork(left, right) if self.enter_fix && self.programs.is_fix(self.forest, f) => {
                self.enter_fix = false;
                return self.fire(left, right, x);
            }
            _ => {}
        }
        if let Some(&made_by) = self.programs.folded.get(&f) {
            self.runs.splice(0..0, prefixes(self.forest, made_by));
            f = made_by;
        }
        let call = self.forest.call(f, x);
        if !self.calls.contains(&call) {
            self.calls.push(call);
        }
        Ok(call)
    }

    fn fire(&mut self, left: Tree, right: Tree, x: Tree) -> Result<Tree, Halt> {
        self.firings += 1;
        if self.firings > MAX_FIRINGS {
            return Err(Halt::TooLong);
        }
        match self.forest.node(self.look(left)) {
            Node::Leaf => Ok(right),
            Node::Stem(a) => {
                let g = self.call(a, x)?;
                if let Node::Fork(first, constant) = self.forest.node(self.look(g))
                    && self.look(first) == Tree::LEAF
                {
                    return Ok(constant);
                }
                let y = self.call(right, x)?;
                self.call(g, y)
            }
            Node::Fork(Tree::LEAF, Tree::LEAF) if right == Tree::LEAF => Ok(x),
            Node::Fork(a, b) => match self.forest.node(self.look(x)) {
                Node::Leaf => Ok(a),
                Node::Stem(u) => self.call(b, u),
                Node::Fork(u, v) => {
                    let g = self.call(right, u)?;
                    self.call(g, v)
                }
                _ => Err(Halt::Needs(x)),
            },
            _ => Err(Halt::Needs(left)),
        }
    }
}
