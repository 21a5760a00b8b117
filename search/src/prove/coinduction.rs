//! Proves two streams the same. One step of both must lead to an instance of the claim; where it
//! does not, the claim is widened to take in the pair that it did lead to.

use super::Role;
use crate::branch::{Effort, Mode, Source, Stuck};
use crate::expr::{Exprs, equation, variable_types};
use crate::graph::{Binding, Closed, End, Graph, Need, Term};
use crate::lemmas::{Draft, LemmaId};
use crate::prover::Prover;
use treecert_kernel::{Atom, Claim, Node, Tree, Type};
use treecert_problem::is_typing;

/// How often the relation is widened, at the first level.
const MAX_WIDENINGS: u8 = 10;

impl Prover {
    /// Proves the claim of the task in hand, whose conclusion is at a `Codata` type.
    pub(super) fn coinduct(&mut self, claim: &Claim, depth: u8) -> Option<LemmaId> {
        let mut members = vec![claim.clone()];
        for _ in 0..MAX_WIDENINGS + 8 * self.level {
            self.set_members(&members);
            (self.task().is_coinductive, self.task().missed) = (true, None);
            let drafts: Option<Vec<Draft>> = (0..members.len()).map(|index| self.observe(index, depth)).collect();
            if let Some(drafts) = drafts {
                return self.conclude(&drafts);
            }
            let missed = self.task().missed.take().filter(|_| !self.must_stop())?;
            trace!(self, "missed {}", self.show_claim(&missed));
            let wider = members.iter().rev().find_map(|member| {
                let (mut wider, pairs) = self.cover(member, &missed)?;
                if self.tester().contradicts(&wider) {
                    wider = self.with_invariant(&wider, &pairs)?;
                }
                (!members.contains(&wider)).then_some((wider, member.clone()))
            });
            // The claim itself stays the first member, and takes its one step into the relation.
            match wider {
                Some((wider, narrow)) => {
                    members.retain(|member| *member != narrow || member == claim);
                    members.push(wider);
                }
                None if members.contains(&missed) || self.tester().contradicts(&missed) => return None,
                None => members.push(missed),
            }
        }
        None
    }

    /// Whether the task in hand is a coinduction at this type.
    pub fn is_coinductive(&self, ty: Type) -> bool {
        self.tasks.last().is_some_and(|task| task.is_coinductive && task.claims[0].conclusions[0].ty == ty)
    }

    /// Closes a goal that came up after a step as an instance of a member, or notes that it is none.
    /// A failure gives the condition of a member that is likely to hold, if there is one.
    pub fn again(
        &mut self,
        g: &mut Graph,
        part: (Type, Term, Term),
        mut needs: Vec<Need>,
        start: u32,
    ) -> Result<Closed, Option<Stuck>> {
        let ((_, left, right), mut unmet) = (part, None);
        for rule in self.task().rules.clone() {
            let (Source::Member(member), mut found, defined) = (rule.source, Vec::new(), needs.len()) else { continue };
            g.matches_all(
                &self.forest,
                &rule.sides,
                &[left, right],
                Binding::from_elem(None, rule.types.len()),
                &mut found,
            );
            for arguments in found.into_iter().flat_map(|binding| self.complete(g, &rule, binding)).collect::<Vec<_>>()
            {
                needs.truncate(defined);
                let sides = self.define_sides(
                    g,
                    rule.claim.conclusions[0],
                    &arguments,
                    Mode::Show(Effort::Full, 0),
                    &mut needs,
                );
                if let Some((ours, theirs)) =
                    sides.ok().filter(|&(ours, theirs)| g.equal(ours, left) && g.equal(theirs, right))
                {
                    if let Err((stuck, _)) = self.meet_premises(g, &rule, &arguments, Effort::Full, &mut needs) {
                        unmet = unmet.or(Some(stuck).filter(|stuck| matches!(stuck, Stuck::Atom(Type::TREE, ..))));
                        continue;
                    }
                    needs.extend([Need::Equal(ours, left), Need::Equal(theirs, right)]);
                    needs.extend(arguments.iter().map(|&argument| Need::exists(argument)));
                    let end = End::Again(member, g.exprs(&mut self.forest, &arguments));
                    return Ok(g.finish(&mut self.forest, start, needs, end));
                }
            }
            needs.truncate(defined);
        }
        let missed = self.lift(g, part, false).0;
        let is_false = self.tester().contradicts(&missed);
        self.task().missed = Some(if is_false { self.lift(g, part, true).0 } else { missed });
        Err(unmet)
    }

    fn observe(&mut self, index: usize, depth: u8) -> Option<Draft> {
        self.task().member = index;
        let claim = self.task().claims[index].clone();
        let (mut graph, goal) = self.start(&claim);
        let depth = if self.task().role == Role::Goal { depth } else { depth.min(1) };
        let script = self.solve(&mut graph, goal, 0, self.room(depth))?.script;
        Some(Draft { claim, measure: vec![], script })
    }

    /// The least general claim of which both of these are instances, their conditions aside,
    /// and what each of its variables is in the two.
    fn cover(&mut self, one: &Claim, other: &Claim) -> Option<(Claim, Vec<(Tree, Tree)>)> {
        let (ours, theirs, mut pairs) = (one.conclusions[0], other.conclusions[0], Vec::new());
        let [left, right] = [(ours.left, theirs.left), (ours.right, theirs.right)].map(|(a, b)| {
            let (a, b) = (self.programs.simplify(&mut self.forest, a), self.programs.simplify(&mut self.forest, b));
            self.anti_unify(a, b, &mut pairs)
        });
        let stand_ins = [one, other].map(|claim| self.tester().stand_ins(claim));
        let types = [one, other].map(|claim| variable_types(&self.forest, claim));
        let mut premises: Vec<Atom> = Vec::new();
        for (index, &(a, b)) in pairs.iter().enumerate() {
            let stated = |side: usize, expr| self.forest.number(expr).map(|number| types[side][number as usize]);
            let (hint, mut values) = (stated(0, a).or(stated(1, b)), Vec::new());
            for (expr, variables) in [a, b].into_iter().zip(&stand_ins) {
                let instance = self.forest.fill(expr, variables);
                values.extend(self.tester().values(instance));
            }
            // Two states that differ in their code are not one state with a parameter.
            if hint.is_none() && [a, b].iter().any(|&expr| self.forest.size(expr) > 200) {
                return None;
            }
            let (ty, own) = (self.tester().infer(&values, hint), self.forest.symbol(index as u32));
            let relates = |claim: &Claim, x: Tree, y: Tree| {
                let is_pair =
                    |atom: &Atom| is_typing(&self.forest, atom) && [(x, y), (y, x)].contains(&(atom.left, atom.right));
                x == y || claim.premises.iter().any(is_pair)
            };
            let is_partner = |&(c, d): &(Tree, Tree)| relates(one, c, a) && relates(other, d, b);
            match pairs[..index].iter().position(is_partner).map(|earlier| self.forest.symbol(earlier as u32)) {
                Some(partner) => {
                    premises.iter_mut().filter(|atom| atom.left == partner).for_each(|atom| atom.right = own)
                }
                None => premises.push(Atom::new(ty, own, own)),
            }
        }
        Some((
            Claim { variables: pairs.len() as u32, premises, conclusions: vec![Atom::new(ours.ty, left, right)] },
            pairs,
        ))
    }

    /// The claim under a condition that two concrete states both meet, and that makes it pass testing:
    /// that a function of one variable is true, or is another variable.
    fn with_invariant(&mut self, claim: &Claim, states: &[(Tree, Tree)]) -> Option<Claim> {
        let variables = self.forest.variables(claim.variables);
        let (firsts, seconds): (Vec<Tree>, Vec<Tree>) = states.iter().copied().unzip();
        let is_concrete = firsts.iter().chain(&seconds).all(|&value| self.forest.is_closed(value));
        for function in self.programs.unary().into_iter().filter(|_| is_concrete) {
            for &argument in &variables {
                let call = self.forest.call(function, argument);
                for &result in variables.iter().chain([&Tree::LEAF]).filter(|&&result| result != argument) {
                    let mut holds =
                        |state: &[Tree]| self.tester().value(call, state) == Some(self.forest.fill(result, state));
                    let mut narrower = claim.clone();
                    narrower.premises.push(equation(call, result));
                    if holds(&firsts) && holds(&seconds) && !self.tester().contradicts(&narrower) {
                        return Some(narrower);
                    }
                }
            }
        }
        None
    }

    /// What two expressions have in common, with a variable for each pair of parts that differ.
    fn anti_unify(&mut self, one: Tree, other: Tree, pairs: &mut Vec<(Tree, Tree)>) -> Tree {
        let node = match (self.forest.node(one), self.forest.node(other)) {
            _ if one == other && self.forest.is_closed(one) => return one,
            (Node::Stem(a), Node::Stem(b)) => Node::Stem(self.anti_unify(a, b, pairs)),
            (Node::Fork(a, b), Node::Fork(c, d)) => {
                Node::Fork(self.anti_unify(a, c, pairs), self.anti_unify(b, d, pairs))
            }
            (Node::Call(a, b), Node::Call(c, d)) if self.forest.spine(a).0 == self.forest.spine(c).0 => {
                Node::Call(self.anti_unify(a, c, pairs), self.anti_unify(b, d, pairs))
            }
            _ => Node::Symbol(pairs.iter().position(|&pair| pair == (one, other)).unwrap_or_else(|| {
                pairs.push((one, other));
                pairs.len() - 1
            }) as u32),
        };
        self.forest.add(node)
    }
}
