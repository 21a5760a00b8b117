//! Recursion that is not on a piece of the input: a new variable bounds the input, and falls.

use super::Role;
use crate::branch::Standing;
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
        let hinted =
            self.hints.1.first().copied().filter(|_| self.tasks.last().is_some_and(|task| task.role == Role::Goal));
        let bounded: Vec<Tree> = match hinted {
            Some(measure) => vec![measure],
            None if self.task().no_descent => variables.to_vec(),
            None => vec![],
        };
        bounded.into_iter().find_map(|size| self.prove_within(claim, size, depth))
    }

    fn prove_within(&mut self, claim: &Claim, size: Tree, depth: u8) -> Option<LemmaId> {
        let ty = self.type_of(claim, size);
        let (no_longer, bound) = (self.forest.ternary(NO_LONGER), self.forest.symbol(claim.variables));
        self.programs.add(no_longer, 2);
        let within = |prover: &mut Prover, bound| equation(prover.forest.calls(no_longer, &[size, bound]), Tree::LEAF);
        let mut bounded = Claim { variables: claim.variables + 1, ..claim.clone() };
        bounded.premises.extend([Atom::new(ty, bound, bound), within(self, bound)]);
        let mut measure = vec![bound];
        measure.extend(if self.task().role == Role::Goal { self.hints.1.get(1..).unwrap_or_default() } else { &[] });
        measure.retain(|&part| !self.forest.has_call(part));
        let lemma = self.induct_by(&bounded, measure, depth)?;
        let own_bound = Claim { conclusions: vec![Atom::new(ty, size, size), within(self, size)], ..claim.clone() };
        let variables = self.forest.variables(claim.variables);
        let first = Line::Use(self.prove(&own_bound, Role::Lemma, depth)?, variables.clone());
        self.conclude_by(claim, vec![first, Line::Use(lemma, [&variables[..], &[size]].concat())])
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

    /// Whether a claim follows from the lemmas at hand, with no split.
    pub fn follows(&mut self, claim: &Claim) -> bool {
        let measures = self.tasks.last_mut().map(|task| std::mem::take(&mut task.measures));
        let (mut graph, mut goal) = self.start(claim);
        let standing = self.settle(&mut graph, &mut goal);
        self.charge(&mut graph);
        self.tasks.last_mut().zip(measures).into_iter().for_each(|(task, measures)| task.measures = measures);
        matches!(standing, Standing::Holds(_))
    }
}
