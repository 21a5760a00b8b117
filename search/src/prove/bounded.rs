//! Recursion that is not on a piece of the input: a new variable bounds the input, and falls.

use super::Role;
use crate::expr::{Exprs, equation, variable_types};
use crate::graph::Line;
use crate::lemmas::LemmaId;
use crate::prover::Prover;
use treecert_kernel::{Atom, Claim, Tree, Type};

/// The prelude's `no_longer xs ys`: whether the right spine of `xs` is at most as long as that of `ys`.
/// On numbers that is their order, and on lists that of their lengths.
const NO_LONGER: &str = "\
    21212011212200022000102021202121202120002120112021200021201121202120002121212021201121202120002121202120002121\
    20212000212010212011200020102021201010212010102202010202010202020200202121202120002120112021200021212120212011\
    21202120002121202120002121202120002120102120112000201020212010102120101022020102020102020202010202121202120002\
    12011202120002120112010212120212000102022022000202200020202202200020220002120101021201010201021201121201121220\
    00220001010";

impl Prover {
    /// Proves a claim for all inputs within a bound, then takes an input as its own bound.
    pub(super) fn prove_bounded(&mut self, claim: &Claim, variables: &[Tree], depth: u8) -> Option<LemmaId> {
        if !self.hints.1.is_empty() && self.task().role == Role::Goal {
            return self.prove_within(claim, &self.hints.1.clone(), depth);
        }
        let together = (variables.len() > 1).then_some(variables);
        variables.chunks(1).chain(together).find_map(|sizes| self.prove_within(claim, sizes, depth))
    }

    /// Takes a bound for each of these expressions. The bounds fall lexicographically.
    fn prove_within(&mut self, claim: &Claim, sizes: &[Tree], depth: u8) -> Option<LemmaId> {
        let no_longer = self.forest.ternary(NO_LONGER);
        self.programs.add(no_longer, 2);
        let (mut bounded, mut own_bounds) = (claim.clone(), Claim { conclusions: vec![], ..claim.clone() });
        let mut measure = Vec::new();
        for &size in sizes {
            let (ty, bound) = (self.type_of(claim, size), self.forest.symbol(bounded.variables));
            let mut within = |bound| {
                [Atom::new(ty, bound, bound), equation(self.forest.calls(no_longer, &[size, bound]), Tree::LEAF)]
            };
            bounded.variables += 1;
            bounded.premises.extend(within(bound));
            own_bounds.conclusions.extend(within(size));
            measure.push(bound);
        }
        let lemma = self.induct_by(&bounded, measure, depth)?;
        let variables = self.forest.variables(claim.variables);
        let first = Line::Use(self.prove(&own_bounds, Role::Lemma, depth)?, variables.clone());
        self.conclude_by(claim, vec![first, Line::Use(lemma, [&variables[..], sizes].concat())])
    }

    /// The type of an expression over a claim's variables.
    fn type_of(&mut self, claim: &Claim, expr: Tree) -> Type {
        if let Some(number) = self.forest.number(expr) {
            let ty = variable_types(&self.forest, claim)[number as usize];
            return self.tester().sampled(ty);
        }
        let variables = self.tester().stand_ins(claim);
        let instance = self.forest.fill(expr, &variables);
        let values = self.tester().values(instance);
        self.tester().infer(&values, None)
    }
}
