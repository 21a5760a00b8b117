//! Moves between a claim at an arrow, which has no variable to recurse on, and its pointwise form.

use super::{Record, Role};
use crate::expr::{Exprs, equation, sides};
use crate::graph::Line;
use crate::lemmas::LemmaId;
use crate::prover::Prover;
use crate::types::Types;
use treecert_kernel::{Atom, Claim, Former, Tree};

impl Prover {
    /// Proves the pointwise form, then introduces each argument and uses it.
    pub(super) fn prove_pointwise(&mut self, claim: &Claim, role: Role, depth: u8) -> Option<LemmaId> {
        let stages = self.stages(claim);
        let lemma = self.prove(stages.last()?, role, depth)?;
        let (mut names, mut lines) = (self.forest.variables(claim.variables), Vec::new());
        for (index, stage) in stages[..stages.len() - 1].iter().enumerate() {
            if sides(&stage.conclusions).any(|side| self.forest.has_call(side)) {
                lines.push(match self.least_arguments(&stages[index + 1..]) {
                    Some(rest) => Line::Use(lemma, [&names[..], &rest].concat()),
                    None => {
                        let conclusions = sides(&stage.conclusions).map(|side| equation(side, side)).collect();
                        Line::Use(
                            self.prove(&Claim { conclusions, ..stage.clone() }, Role::Lemma, depth)?,
                            names.clone(),
                        )
                    }
                });
            }
            let first = claim.variables + 2 * index as u32;
            lines.push(Line::Intro(first));
            names.extend(
                (first..).take((stages[index + 1].variables - stage.variables) as usize).map(|n| self.forest.symbol(n)),
            );
        }
        lines.push(Line::Use(lemma, names));
        self.conclude_by(claim, lines)
    }

    /// Learns the pointwise form of a lemma at an arrow.
    pub(super) fn learn_pointwise(&mut self, lemma: LemmaId) {
        let stages = self.stages(&self.lemmas.claim(lemma).clone());
        let [first, .., last] = &stages[..] else { return };
        if matches!(self.records.get(last), Some(Record::Proved(_))) {
            return;
        }
        let mut lines = vec![Line::Use(lemma, self.forest.variables(first.variables))];
        for (stage, argument) in stages.iter().zip(&last.premises[first.premises.len()..]) {
            lines.push(Line::Apply(stage.conclusions[0], argument.left, argument.right));
        }
        if let Some(pointwise) = self.conclude_by(last, lines) {
            self.learn(pointwise);
        }
    }

    /// A claim, then the claim about its sides on one more argument, for as long as they are functions.
    /// An argument is two variables unless its type is discrete.
    pub fn stages(&mut self, claim: &Claim) -> Vec<Claim> {
        let mut stages = vec![claim.clone()];
        while let Some(mut next) = stages.last().cloned()
            && let [atom] = next.conclusions[..]
            && let Former::Arrow(domain, codomain) = *self.forest.former(atom.ty)
        {
            let x = self.forest.symbol(next.variables);
            next.variables += if self.forest.is_discrete(domain) { 1 } else { 2 };
            let y = self.forest.symbol(next.variables - 1);
            next.premises.push(Atom::new(domain, x, y));
            next.conclusions =
                vec![Atom::new(codomain, self.forest.call(atom.left, x), self.forest.call(atom.right, y))];
            stages.push(next);
        }
        stages
    }

    /// A member for the last argument of each stage, if the kernel can see by shapes alone that they are members.
    fn least_arguments(&mut self, stages: &[Claim]) -> Option<Vec<Tree>> {
        let domains = stages.iter().map(|stage| stage.premises.last().map(|argument| argument.ty));
        domains
            .map(|domain| domain.filter(|&ty| self.forest.is_plain(ty)).and_then(|ty| self.tester().least_member(ty)))
            .collect()
    }
}
