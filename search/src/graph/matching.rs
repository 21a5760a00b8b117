//! Finds the instances of an expression in a graph.

use super::{Graph, Op, Status, Term, Terms};
use smallvec::SmallVec;
use treecert_kernel::{Forest, Node, Tree};

/// A node for some of a claim's variables.
pub type Binding = SmallVec<[Option<Term>; 8]>;

/// More matches of one pattern at one node than this are dropped.
const MAX_MATCHES: usize = 24;

/// Large classes can make one match take exponential time, so it stops at this much unpaid work.
const MAX_WORK: u64 = 30_000;

impl Graph {
    /// Each way to extend a binding so that the pattern is in a node's class.
    pub fn matches(
        &mut self,
        forest: &Forest,
        pattern: Tree,
        term: Term,
        mut binding: Binding,
        out: &mut Vec<Binding>,
    ) {
        self.work += 2;
        match forest.node(pattern) {
            _ if out.len() >= MAX_MATCHES || self.work > MAX_WORK => {}
            _ if forest.is_closed(pattern) => out.extend((self.value(term) == Some(pattern)).then_some(binding)),
            Node::Symbol(number) => {
                let bound = *binding[number as usize].get_or_insert(term);
                out.extend(self.equal(bound, term).then_some(binding));
            }
            Node::Call(..) => {
                let is_call =
                    |&member: &Term| self[member].op() == Op::Call && self[member].status != Status::Duplicate;
                for member in self.members(term).filter(is_call).collect::<Terms>() {
                    let vertex = self[member];
                    self.matches_call(forest, pattern, vertex.parts(), binding.clone(), out);
                }
            }
            node => {
                let patterns: SmallVec<[Tree; 2]> = node.children().collect();
                if let Some(children) = self.children(forest, term, &mut Vec::new())
                    && children.len() == patterns.len()
                {
                    self.matches_all(forest, &patterns, &children, binding, out);
                }
            }
        }
    }

    /// Each way to extend a binding so that the pattern is this head on these arguments.
    pub fn matches_call(
        &mut self,
        forest: &Forest,
        pattern: Tree,
        parts: &[Term],
        binding: Binding,
        out: &mut Vec<Binding>,
    ) {
        self.work += 1;
        let mut patterns = [pattern; crate::program::MAX_ARITY + 1];
        for index in (1..parts.len()).rev() {
            let Node::Call(f, x) = forest.node(patterns[0]) else { return };
            (patterns[0], patterns[index]) = (f, x);
        }
        if !forest.is_closed(patterns[0]) || self.value(parts[0]) == Some(patterns[0]) {
            self.matches_all(forest, &patterns[..parts.len()], parts, binding, out);
        }
    }

    /// Each way to extend a binding so that each pattern is in the class of its node.
    pub fn matches_all(
        &mut self,
        forest: &Forest,
        patterns: &[Tree],
        terms: &[Term],
        mut binding: Binding,
        out: &mut Vec<Binding>,
    ) {
        for (index, (&pattern, &term)) in patterns.iter().zip(terms).enumerate() {
            // Most parts are plain variables, which need no list of alternatives.
            match forest.node(pattern) {
                Node::Symbol(number) if self.equal(*binding[number as usize].get_or_insert(term), term) => {}
                _ if forest.is_closed(pattern) && self.value(term) == Some(pattern) => {}
                _ => {
                    let mut found = Vec::new();
                    self.matches(forest, pattern, term, binding, &mut found);
                    for binding in found {
                        self.matches_all(forest, &patterns[index + 1..], &terms[index + 1..], binding, out);
                    }
                    return;
                }
            }
        }
        out.push(binding);
    }
}
