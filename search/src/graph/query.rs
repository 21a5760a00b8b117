//! Questions about the nodes and the facts of a graph.

use super::{Graph, Need, Same, Status, Term, Terms};
use treecert_kernel::{Forest, Node, Type};

/// A closed tree above this size, inside an open one, is taken for part of a program.
const CODE_SIZE: u64 = 24;

impl Graph {
    /// [`Graph::open_children`], noting why.
    pub fn open_shape(&self, term: Term, needs: &mut Vec<Need>) -> Option<&[Term]> {
        let children = self.open_children(term)?;
        needs.extend(self[self.class(term)].shape.map(|shape| Need::Equal(term, shape)));
        Some(children)
    }

    /// Whether a node is known to be a leaf or a stem, so that calling it only builds a tree.
    pub fn builds(&self, forest: &Forest, term: Term) -> bool {
        match self.value(term) {
            Some(tree) => matches!(forest.node(tree), Node::Leaf | Node::Stem(_)),
            None => self.open_children(term).is_some_and(|children| children.len() == 1),
        }
    }

    /// A call with too few arguments in a node's class.
    pub fn partial_in(&self, term: Term) -> Option<Term> {
        self.members(term).find(|&member| self[member].status == Status::Partial)
    }

    /// Whether a call has a node as an argument, and is blocked on something else.
    pub fn passes_over(&self, call: Term, argument: Term) -> bool {
        let waits_elsewhere =
            matches!(self[call].status, Status::Blocked(blocker, _) if !self.equal(blocker, argument));
        waits_elsewhere && self[call].parts()[1..].iter().any(|&part| self.equal(part, argument))
    }

    /// Whether a node looks like a closure or a stream, and not like plain data.
    pub fn holds_code(&self, forest: &Forest, term: Term) -> bool {
        let mut parts = Terms::from(self.open_children(term).unwrap_or_default());
        for _ in 0..64 {
            let Some(part) = parts.pop() else { break };
            if self.value(part).is_some_and(|tree| forest.size(tree) > CODE_SIZE) {
                return true;
            }
            parts.extend_from_slice(self.open_children(part).unwrap_or_default());
        }
        false
    }

    /// The fact that makes two nodes the same at a type.
    pub fn fact(&self, ty: Type, left: Term, right: Term) -> Option<Same> {
        let (left, right) = (self.class(left), self.class(right));
        let covers = |fact: &Same, class| self.class(fact.left) == class || self.class(fact.right) == class;
        self.same.iter().find(|fact| fact.ty == ty && covers(fact, left) && covers(fact, right)).copied()
    }

    /// The facts about a node, each turned so that the node's side is on the left.
    pub fn facts_of(&self, term: Term) -> impl Iterator<Item = Same> {
        self.same.iter().filter_map(move |&fact| match fact {
            _ if self.equal(fact.left, term) => Some(fact),
            _ if self.equal(fact.right, term) => Some(Same { left: fact.right, right: fact.left, ..fact }),
            _ => None,
        })
    }

    /// The other nodes that facts make the same as this one, or else the node itself.
    pub fn partners(&self, ty: Type, term: Term) -> Terms {
        let others = self.facts_of(term).filter(|fact| fact.ty == ty && !self.equal(fact.right, term));
        let found: Terms = others.map(|fact| fact.right).collect();
        if found.is_empty() { [term][..].into() } else { found }
    }

    /// Notes why a fact holds of a node on one of its sides.
    pub fn cite(&self, fact: &Same, term: Term, needs: &mut Vec<Need>) {
        needs.extend(self.reasons(fact.why));
        needs.push(Need::Equal(term, if self.equal(term, fact.left) { fact.left } else { fact.right }));
    }

    /// Whether an atom is a fact, noting why.
    pub fn cite_fact(&self, (ty, left, right): (Type, Term, Term), needs: &mut Vec<Need>) -> bool {
        let fact = self.fact(ty, left, right);
        fact.inspect(|fact| [left, right].into_iter().for_each(|side| self.cite(fact, side, needs))).is_some()
    }

    /// Remembers a condition that stands in the way of a hypothesis or of a lemma.
    pub fn postpone(&mut self, condition: Term, is_hypothesis: bool) {
        if !self.pending.contains(&(condition, is_hypothesis)) {
            self.pending.push((condition, is_hypothesis));
        }
    }
}
