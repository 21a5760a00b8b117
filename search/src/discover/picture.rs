//! A graph as expressions over test variables, so that testing can say what is true in it.

use crate::expr::{Exprs, equation};
use crate::graph::{Graph, Op, Status, Term, Variable};
use crate::prover::Prover;
use treecert_kernel::{Atom, Forest, Tree, Type};

/// The most ways of writing one class that are kept.
const MAX_VARIANTS: usize = 10;

/// What counts against a call that is equal to its body.
const UNFOLDED_COST: u32 = 100;

/// The simplest expression of each class.
pub struct Picture {
    /// By the index of a class's leader: its cost, the node chosen, and the expression.
    best: Vec<Option<(u32, Term, Tree)>>,
    /// Each test variable, with the variable of the claim that it is a piece of.
    pub origins: Vec<(Tree, Option<u32>)>,
    /// The variables whose shapes hold calls on themselves.
    knots: Vec<Term>,
}

impl Picture {
    /// The picture of a graph.
    pub fn of(prover: &mut Prover, g: &mut Graph) -> Picture {
        let mut picture = Picture { best: vec![None; g.len()], origins: Vec::new(), knots: Vec::new() };
        for variable in g.variables.iter().filter(|variable| !g.has_shape(variable.term)) {
            picture.name(prover, g, variable);
        }
        picture.spread(&mut prover.forest, g);
        for variable in g.variables.clone().into_iter().rev() {
            if picture.name(prover, g, &variable) {
                picture.knots.push(variable.term);
                picture.spread(&mut prover.forest, g);
            }
        }
        picture
    }

    /// Gives a variable's class a test variable unless it has an expression, and tells whether it did.
    fn name(&mut self, prover: &mut Prover, g: &Graph, variable: &Variable) -> bool {
        let class = g.class(variable.term).index();
        if self.best[class].is_some() {
            return false;
        }
        let ty = prover.known_type(g, variable.term).unwrap_or(Type::TREE);
        let partners = if prover.forest.is_discrete(ty) { Default::default() } else { g.partners(ty, variable.term) };
        let shared = partners.iter().find_map(|&partner| self.best[g.class(partner).index()]).map(|best| best.2);
        let used: Vec<Tree> = self.origins.iter().map(|&(used, _)| used).collect();
        let stand_in = shared.unwrap_or_else(|| prover.tester().fresh(ty, &used));
        self.origins.push((stand_in, variable.origin));
        self.best[class] = Some((1, variable.term, stand_in));
        true
    }

    /// Gives each class that can have one its cheapest expression.
    fn spread(&mut self, forest: &mut Forest, g: &mut Graph) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for term in g.terms() {
                let Some(cost) = self.cost(g, term) else { continue };
                if self.best[g.class(term).index()].is_none_or(|best| cost < best.0) {
                    self.best[g.class(term).index()] = Some((cost, term, self.node(forest, g, term)));
                    changed = true;
                }
            }
            g.work += 3 * g.len() as u64;
        }
    }

    /// The simplest expression of a node's class.
    pub fn expr(&self, g: &Graph, term: Term) -> Tree {
        self.best[g.class(term).index()].map_or(Tree::LEAF, |best| best.2)
    }

    /// The expression of this very node, over the simplest expressions of its parts.
    pub fn node(&self, forest: &mut Forest, g: &Graph, term: Term) -> Tree {
        let parts: Vec<Tree> = g[term].parts().iter().map(|&part| self.expr(g, part)).collect();
        self.build(forest, g, term, &parts)
    }

    /// The simplest expression of a class, then those that differ from it in the choice at one class.
    pub fn variants(&self, forest: &mut Forest, g: &Graph, term: Term) -> Vec<Tree> {
        let mut found = self.deviations(forest, g, term, 0);
        found.sort_by_cached_key(|&(generation, expr)| (generation, forest.weight(expr)));
        let mut exprs = vec![self.expr(g, term)];
        for (_, expr) in found {
            if !exprs.contains(&expr) && exprs.len() < MAX_VARIANTS {
                exprs.push(expr);
            }
        }
        exprs
    }

    /// What the branch knows beyond definitions: each stuck call that equals something simpler.
    /// The goal's own come first, and then the lightest.
    pub fn equations(&self, forest: &mut Forest, g: &Graph) -> Vec<Atom> {
        let mut found: Vec<(u8, Atom)> = Vec::new();
        let knots =
            self.knots.iter().filter_map(|&variable| g.members(variable).find(|&member| g[member].op() == Op::Shape));
        for call in g.terms().filter(|&term| g[term].is_stuck() && g[term].generation <= 1).chain(knots) {
            let atom = equation(self.node(forest, g, call), self.expr(g, call));
            if atom.left != atom.right && found.iter().all(|known| known.1 != atom) {
                found.push((g[call].generation, atom));
            }
        }
        found.sort_by_cached_key(|&(generation, atom)| {
            (generation, forest.weight(atom.left) + 2 * forest.weight(atom.right))
        });
        found.into_iter().map(|(_, atom)| atom).collect()
    }

    fn deviations(&self, forest: &mut Forest, g: &Graph, term: Term, depth: u8) -> Vec<(u8, Tree)> {
        let Some((_, chosen, _)) = self.best[g.class(term).index()].filter(|_| depth < 8) else { return vec![] };
        if depth > 0 && g.value(term).is_some() {
            return vec![];
        }
        let others = g.members(term).filter(|&member| member != chosen && g[member].is_stuck());
        let mut found: Vec<(u8, Tree)> =
            others.map(|member| (g[member].generation, self.node(forest, g, member))).collect();
        let mut parts: Vec<Tree> = g[chosen].parts().iter().map(|&part| self.expr(g, part)).collect();
        for (index, &part) in g[chosen].parts().iter().enumerate() {
            let simplest = parts[index];
            for (generation, expr) in self.deviations(forest, g, part, depth + 1).into_iter().take(MAX_VARIANTS) {
                parts[index] = expr;
                found.push((generation, self.build(forest, g, chosen, &parts)));
            }
            parts[index] = simplest;
        }
        found.sort_by_key(|&(generation, _)| generation);
        found
    }

    fn build(&self, forest: &mut Forest, g: &Graph, term: Term, parts: &[Tree]) -> Tree {
        match g[term].op() {
            Op::Literal(tree) => tree,
            Op::Variable(_) => self.expr(g, term),
            Op::Shape => forest.calls(Tree::LEAF, parts),
            Op::Call => forest.calls(parts[0], &parts[1..]),
        }
    }

    /// A known shape is always preferred to a call, since that is what further definitions see.
    fn cost(&self, g: &Graph, term: Term) -> Option<u32> {
        let own = match (g[term].op(), g[term].status) {
            (Op::Literal(_), _) => 0,
            (Op::Variable(_), _) | (_, Status::Duplicate) => return None,
            (Op::Shape, _) => 1,
            (Op::Call, Status::Partial) => 1,
            (Op::Call, _) if g.has_shape(term) => return None,
            (Op::Call, Status::Unfolded) => UNFOLDED_COST,
            (Op::Call, _) => 3 + u32::from(g[term].generation.min(2)),
        };
        g[term]
            .parts()
            .iter()
            .try_fold(own, |sum: u32, &part| Some(sum.saturating_add(self.best[g.class(part).index()]?.0.max(1))))
    }
}
