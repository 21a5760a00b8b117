//! Turns nodes of a graph into expressions over the variables of a new claim.

use crate::expr::Exprs;
use crate::graph::{Graph, Op, Term, Terms};
use crate::prover::Prover;
use treecert_kernel::{Atom, Claim, Forest, Tree, Type};

/// Calls are kept down to this depth, which also ends the cycles that a graph may have.
const MAX_CALL_DEPTH: u8 = 3;

/// The nodes that have become variables so far.
#[derive(Default)]
pub struct Lifter {
    pub terms: Terms,
    /// Whether a call stays a call, and does not become a variable.
    pub keep_calls: bool,
    /// Whether data keeps the shape that it has in this branch.
    pub keep_shapes: bool,
}

impl Lifter {
    /// The expression of a node that is a closure, a stream or a call with too few arguments.
    pub fn whole(&mut self, forest: &mut Forest, g: &Graph, term: Term) -> Tree {
        self.structure(forest, g, term, 0).unwrap_or_else(|| self.variable(forest, g, term))
    }

    /// The variable for a node.
    pub fn variable(&mut self, forest: &mut Forest, g: &Graph, term: Term) -> Tree {
        let index = self.terms.iter().position(|&other| g.equal(other, term)).unwrap_or_else(|| {
            self.terms.push(term);
            self.terms.len() - 1
        });
        forest.symbol(index as u32)
    }

    fn part(&mut self, forest: &mut Forest, g: &Graph, term: Term, depth: u8) -> Tree {
        let is_abstract = g.facts_of(term).any(|fact| !forest.is_discrete(fact.ty) || !self.keep_shapes);
        let is_abstract = is_abstract && (g.variable_in(term).is_some() || !self.keep_calls) && g.value(term).is_none();
        let structure = if is_abstract { None } else { self.structure(forest, g, term, depth) };
        structure.unwrap_or_else(|| self.variable(forest, g, term))
    }

    fn structure(&mut self, forest: &mut Forest, g: &Graph, term: Term, depth: u8) -> Option<Tree> {
        if let Some(tree) = g.value(term) {
            return Some(tree);
        }
        let keeps = depth < MAX_CALL_DEPTH
            && (self.keep_calls || depth == 0)
            && !g.has_shape(term)
            && g.variable_in(term).is_none();
        let call = g.partial_in(term).or_else(|| g.members(term).find(|&member| keeps && g[member].op() == Op::Call));
        let (parts, depth) = match call {
            Some(call) => (g[call].parts(), depth + 1),
            None => (g.open_children(term)?, depth.max(1)),
        };
        let parts: Vec<Tree> = parts.iter().map(|&part| self.part(forest, g, part, depth)).collect();
        Some(if call.is_some() { forest.calls(parts[0], &parts[1..]) } else { forest.calls(Tree::LEAF, &parts) })
    }
}

impl Prover {
    /// The claim that an atom holds of any values with the types that its parts have here, and those parts.
    pub fn lift(&mut self, g: &mut Graph, (ty, left, right): (Type, Term, Term), keep_calls: bool) -> (Claim, Terms) {
        let mut lifter = Lifter { keep_calls, keep_shapes: self.forest.layer(ty).is_some(), terms: Terms::new() };
        let [left, right] = [left, right].map(|side| lifter.whole(&mut self.forest, g, side));
        let mut premises = Vec::new();
        for (index, &term) in lifter.terms.iter().enumerate() {
            self.give_type(g, term, crate::branch::Effort::Full);
            let own = self.forest.symbol(index as u32);
            let position = |other: Term| lifter.terms.iter().position(|&candidate| g.equal(candidate, other));
            let mut facts: Vec<_> =
                g.facts_of(term).map(|fact| (fact.ty, position(fact.right).filter(|&other| other != index))).collect();
            facts.sort_by_key(|&(_, partner)| partner.is_none());
            match facts.first() {
                Some(&(ty, Some(other))) if other > index => {
                    premises.push(Atom::new(ty, own, self.forest.symbol(other as u32)))
                }
                Some(&(ty, None)) => premises.push(Atom::new(ty, own, own)),
                _ => {}
            }
        }
        (
            Claim { variables: lifter.terms.len() as u32, premises, conclusions: vec![Atom::new(ty, left, right)] },
            lifter.terms,
        )
    }
}
