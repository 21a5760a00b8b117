//! Uses a lemma or an induction hypothesis on some nodes.

use super::define::RECURSIVE_DEPTH;
use super::{Effort, Mode, Rule, Source, Stuck};
use crate::graph::{Action, Binding, Graph, Need, Term, Terms};
use crate::prove::Role;
use crate::prover::Prover;
use crate::types::Types;
use std::rc::Rc;
use treecert_kernel::{Claim, Tree, Type};
use treecert_problem::is_typing;

/// How many instances may wait on each other's premises.
const MAX_NESTING: u8 = 14;

/// More ways than this to fill in a rule's other variables are dropped.
const MAX_COMPLETIONS: usize = 8;

impl Prover {
    /// The induction hypotheses of the proof in hand.
    pub fn hypotheses(&self) -> Vec<Rc<Rule>> {
        self.tasks.last().filter(|task| !task.measures.is_empty()).map(|task| task.rules.clone()).unwrap_or_default()
    }

    /// Adds a rule's conclusions at these arguments, if its premises hold there.
    pub fn instantiate(
        &mut self,
        g: &mut Graph,
        rule: &Rc<Rule>,
        arguments: &[Term],
        effort: Effort,
    ) -> Result<(), Stuck> {
        let key = (rule.id, arguments.iter().map(|&argument| g.class(argument)).collect::<Terms>());
        let mut needs = Vec::new();
        g.work += 6;
        if g.tried.contains(&key) || self.nesting >= MAX_NESTING || g.absurd.is_some() {
            return Err(Stuck::Call);
        }
        let action = match rule.source {
            Source::Lemma(lemma) => Action::Use(lemma, arguments.into()),
            Source::Member(member) if self.falls(g, member, arguments, &mut needs) => {
                Action::Recurse(member, arguments.into())
            }
            Source::Member(_) => return Err(Stuck::Call),
        };
        g.tried.insert(key.clone());
        self.nesting += 1;
        let premises = self.meet_premises(g, rule, arguments, effort, &mut needs);
        self.nesting -= 1;
        if let Err((stuck, is_final)) = premises {
            if !is_final {
                g.tried.remove(&key);
            }
            return Err(stuck);
        }
        let event = g.log(action, &needs);
        if rule.is_signature && matches!(rule.source, Source::Lemma(_)) {
            self.note_sort(rule);
        }
        rule.claim.conclusions.iter().try_for_each(|&atom| self.assume_atom(g, atom, arguments, event))
    }

    /// Checks a rule's premises. A failure says whether it is of no use to try again in this branch.
    pub fn meet_premises(
        &mut self,
        g: &mut Graph,
        rule: &Rule,
        arguments: &[Term],
        effort: Effort,
        needs: &mut Vec<Need>,
    ) -> Result<(), (Stuck, bool)> {
        for &premise in &rule.claim.premises {
            let sides = self.define_sides(g, premise, arguments, Mode::Show(effort, 0), needs);
            let Err(stuck) = sides.and_then(|(left, right)| self.check(g, (premise.ty, left, right), effort, needs))
            else {
                continue;
            };
            let is_hypothesis = matches!(rule.source, Source::Member(_));
            let mut is_final = is_typing(&self.forest, &premise) && self.forest.is_plain(premise.ty);
            is_final &= effort == Effort::Full && self.nesting == 1 && !is_hypothesis;
            match stuck {
                Stuck::Atom(Type::TREE, left, right) if g.value(left).is_some() && g.value(right).is_some() => {
                    is_final = true
                }
                Stuck::Atom(Type::TREE, left, right) if g.value(right).is_some() => g.postpone(left, is_hypothesis),
                Stuck::Shape(term, _) if sides.is_err() => g.postpone(term, is_hypothesis),
                _ => {}
            }
            return Err((stuck, is_final));
        }
        Ok(())
    }

    /// Proves a claim, then uses it on these nodes.
    pub fn use_claim(&mut self, g: &mut Graph, claim: &Claim, arguments: &[Term], role: Role) -> bool {
        let rule = self.attempt(claim, role, self.full_depth().min(3)).and_then(|lemma| self.rules.of(lemma));
        rule.is_some_and(|rule| self.instantiate(g, &rule, arguments, Effort::Full).is_ok())
    }

    /// Adds a call, or its type, by a signature that is proved or is an induction hypothesis.
    pub(super) fn by_signatures(
        &mut self,
        g: &mut Graph,
        parts: &[Term],
        effort: Effort,
        depth: u8,
    ) -> Result<(), Stuck> {
        let lemmas = self.rules.signatures(g.value(parts[0]).unwrap_or(Tree::LEAF));
        let mut outcome = Err(Stuck::Call);
        for rule in lemmas.into_iter().chain(self.hypotheses().into_iter().filter(|rule| rule.is_signature)) {
            match self.by_signature(g, &rule, parts, effort) {
                Ok(()) => return Ok(()),
                Err(Stuck::Call) if depth >= RECURSIVE_DEPTH => self.note_no_descent(g, &rule, parts),
                Err(stuck @ Stuck::Atom(Type::TREE, ..)) => outcome = Err(stuck),
                Err(_) => {}
            }
        }
        outcome
    }

    /// Uses one signature on a call.
    pub fn by_signature(
        &mut self,
        g: &mut Graph,
        rule: &Rc<Rule>,
        parts: &[Term],
        effort: Effort,
    ) -> Result<(), Stuck> {
        let mut outcome = Err(Stuck::Call);
        for binding in self.signature_matches(g, rule, parts) {
            for arguments in self.complete(g, rule, binding) {
                match self.instantiate(g, rule, &arguments, effort) {
                    Ok(()) => return Ok(()),
                    Err(stuck) if outcome == Err(Stuck::Call) => outcome = Err(stuck),
                    Err(_) => {}
                }
            }
        }
        outcome
    }

    /// The ways in which a call is the one that a signature speaks of.
    pub fn signature_matches(&self, g: &mut Graph, rule: &Rule, parts: &[Term]) -> Vec<Binding> {
        let (empty, mut found) = (Binding::from_elem(None, rule.types.len()), Vec::new());
        g.matches_call(&self.forest, rule.claim.conclusions[0].left, parts, empty, &mut found);
        found
    }

    /// The likely ways to fill in the variables that a match left open.
    pub fn complete(&mut self, g: &mut Graph, rule: &Rule, binding: Binding) -> Vec<Terms> {
        if let Some(whole) = binding.iter().copied().collect() {
            return vec![whole];
        }
        let mut found = vec![binding];
        for (index, &ty) in rule.types.iter().enumerate() {
            for binding in std::mem::take(&mut found) {
                let partner = rule.partners[index].and_then(|other| binding[other]);
                let choices: Terms = match (binding[index], partner) {
                    (Some(bound), _) => [bound][..].into(),
                    (None, Some(partner)) => g.partners(ty, partner),
                    (None, None) if self.is_own_member(rule) => {
                        let own = g.variables[index].term;
                        self.pieces(g, own, ty).into_iter().chain([own]).collect()
                    }
                    (None, None) => {
                        self.tester().least_member(ty).map(|member| g.add_literal(member)).into_iter().collect()
                    }
                };
                for choice in choices.into_iter().take(MAX_COMPLETIONS.saturating_sub(found.len())) {
                    found.push(binding.clone());
                    found.last_mut().into_iter().for_each(|binding| binding[index] = Some(choice));
                }
            }
        }
        found.into_iter().map(|binding| binding.into_iter().flatten().collect()).collect()
    }

    /// Whether a rule is the very claim being proved, whose variables are the graph's first.
    pub(super) fn is_own_member(&self, rule: &Rule) -> bool {
        self.tasks.last().is_some_and(|task| rule.source == Source::Member(task.member as u32))
    }

    /// The proper pieces of a node that have its type, the largest first.
    pub(super) fn pieces(&self, g: &Graph, whole: Term, ty: Type) -> Terms {
        let (ty, mut found, mut next) = (self.forest.base(ty), Terms::new(), 0);
        let mut parts = Terms::from(g.open_children(whole).unwrap_or_default());
        while let Some(&part) = parts.get(next).filter(|_| next < 64) {
            if ty == Type::TREE || g.fact(ty, part, part).is_some() {
                found.push(part);
            }
            parts.extend_from_slice(g.open_children(part).unwrap_or_default());
            next += 1;
        }
        // A split whose fields all turned out closed leaves no open shape behind.
        if let (true, Some(whole)) = (parts.is_empty(), g.value(whole)) {
            let is_piece =
                |part: Term| g.value(part).is_some_and(|tree| self.forest.size(tree) < self.forest.size(whole));
            found.extend(
                g.variables
                    .iter()
                    .map(|variable| variable.term)
                    .filter(|&part| is_piece(part) && g.fact(ty, part, part).is_some()),
            );
        }
        found
    }

    /// Whether the measure of a member at these arguments is below that of the goal.
    fn falls(&mut self, g: &mut Graph, member: u32, arguments: &[Term], needs: &mut Vec<Need>) -> bool {
        let Some(task) = self.tasks.last_mut() else { return false };
        let own: Terms = g
            .variables
            .iter()
            .take(task.claims[task.member].variables as usize)
            .map(|variable| variable.term)
            .collect();
        let (new, old) = (&task.measures[member as usize], &task.measures[task.member]);
        if g.descends(&self.forest, (new, arguments), (old, &own), needs) {
            return true;
        }
        if let Some((sum, fell)) = &mut task.sum {
            *fell |= g.descends(&self.forest, (&[*sum], arguments), (&[*sum], &own), &mut Vec::new());
        }
        false
    }
}
