//! Shows that two nodes are the same at a type, in the ways that the kernel's own check follows.

use super::facts::Part;
use super::{Effort, Mode, Stuck};
use crate::graph::{Binding, Graph, Need, Op, Term, Terms};
use crate::prove::Role;
use crate::prover::Prover;
use crate::types::Types;
use treecert_kernel::{Atom, Claim, Former, Type};

impl Prover {
    /// Checks an atom between two nodes, noting why it holds.
    pub fn check(&mut self, g: &mut Graph, part: Part, effort: Effort, needs: &mut Vec<Need>) -> Result<(), Stuck> {
        let (ty, left, right) = part;
        g.work += 4 + g.same.len() as u64 / 8;
        if self.forest.is_discrete(ty) {
            if !g.equal(left, right) {
                self.reveal(g, left);
                self.reveal(g, right);
            }
            if !g.equal(left, right) {
                return Err(Stuck::Atom(Type::TREE, left, right));
            }
            needs.push(Need::Equal(left, right));
        }
        if ty == Type::TREE || g.cite_fact(part, needs) {
            return Ok(());
        } else if g.len() > Graph::MAX_NODES || self.charge(g) {
            return Err(Stuck::Call);
        }
        let start = needs.len();
        let Err(stuck) = self.by_definition(g, part, effort, needs) else { return Ok(()) };
        needs.truncate(start);
        let derived = self.by_known_lemmas(g, part, effort) || (effort == Effort::Full && self.by_new_lemma(g, part));
        if derived && g.cite_fact(part, needs) { Ok(()) } else { Err(stuck) }
    }

    fn by_definition(&mut self, g: &mut Graph, part: Part, effort: Effort, needs: &mut Vec<Need>) -> Result<(), Stuck> {
        let (ty, left, right) = part;
        match self.forest.former(ty) {
            Former::Data(..) if g.value(left).is_some() && self.forest.is_plain(ty) => {
                let is_member = g.literal(left, needs).is_some_and(|tree| self.tester().fits(ty, &[tree]));
                if is_member { Ok(()) } else { Err(Stuck::Atom(ty, left, right)) }
            }
            Former::Data(..) => {
                self.fields(g, part, needs)?.into_iter().try_for_each(|field| self.check(g, field, effort, needs))
            }
            Former::Refine(..) | Former::Quotient(..) => self.definition(ty).into_iter().try_for_each(|atom| {
                let (left, right) = self.define_sides(g, atom, &[left, right], Mode::Show(effort, 0), needs)?;
                self.check(g, (atom.ty, left, right), effort, needs)
            }),
            _ => Err(Stuck::Atom(ty, left, right)),
        }
    }

    /// Tries to make the atom a fact, by the facts, lemmas and hypotheses that give its type.
    fn by_known_lemmas(&mut self, g: &mut Graph, part: Part, effort: Effort) -> bool {
        let (ty, left, right) = part;
        let holds = |g: &Graph| g.fact(ty, left, right).is_some();
        let members =
            self.hypotheses().into_iter().filter(|rule| self.forest.narrows(rule.claim.conclusions[0].ty, ty));
        for rule in self.rules.giving(ty).into_iter().chain(members.collect::<Vec<_>>()) {
            let (empty, mut found) = (Binding::from_elem(None, rule.types.len()), Vec::new());
            if g.equal(left, right) {
                let sides = &rule.sides[..if rule.is_signature { 1 } else { 2 }];
                sides.iter().for_each(|&side| g.matches(&self.forest, side, left, empty.clone(), &mut found));
            } else {
                g.matches_all(&self.forest, &rule.sides, &[left, right], empty.clone(), &mut found);
                g.matches_all(&self.forest, &rule.sides, &[right, left], empty, &mut found);
            }
            for arguments in found.into_iter().flat_map(|binding| self.complete(g, &rule, binding)).collect::<Vec<_>>()
            {
                if self.instantiate(g, &rule, &arguments, effort).is_ok() && holds(g) {
                    return true;
                }
            }
        }
        self.open_data(g);
        for side in [left, right] {
            let is_unknown_call = |member: &Term| g[*member].op() == Op::Call && !g.has_shape(g[*member].parts()[0]);
            for call in g.members(side).filter(is_unknown_call).collect::<Terms>() {
                let (f, x) = (g[call].parts()[0], g[call].parts()[1]);
                if !holds(g) && self.nesting < 8 {
                    self.nesting += 1;
                    self.apply_arrows(g, f, x, effort).ok();
                    self.nesting -= 1;
                }
            }
        }
        holds(g)
    }

    /// Tries to make the atom a fact, by proving a lemma made for it.
    fn by_new_lemma(&mut self, g: &mut Graph, part: Part) -> bool {
        let (ty, left, right) = part;
        let holds = |g: &Graph| g.fact(ty, left, right).is_some();
        if self.forest.base(ty) != ty || (self.forest.is_data(ty) && g.has_shape(left)) {
            return false;
        }
        self.give_type(g, left, Effort::Full);
        for fact in g.facts_of(left).collect::<Vec<_>>() {
            if !holds(g) && (g.equal(left, right) || g.equal(fact.right, right)) && self.tester().is_within(fact.ty, ty)
            {
                let (x, y) = (self.forest.symbol(0), self.forest.symbol(u32::from(!self.forest.is_discrete(fact.ty))));
                let (premises, conclusions) = (vec![Atom::new(fact.ty, x, y)], vec![Atom::new(ty, x, y)]);
                let claim = Claim { variables: 1 + u32::from(x != y), premises, conclusions };
                self.use_claim(g, &claim, &[left, right][..claim.variables as usize], Role::Lemma);
            }
        }
        let is_call = |member: &Term| g[*member].is_stuck() && self.deserves_signature(g, g[*member].parts()[0]);
        for call in g.members(left).filter(is_call).take(2).collect::<Terms>() {
            let parts = Terms::from(g[call].parts());
            if !holds(g) && !self.is_partial(g, &parts) {
                self.find_signature(g, &parts, Some(ty));
            }
        }
        if !self.forest.is_data(ty) && g.variable_in(left).is_none() {
            for keep_calls in [false, true] {
                if !holds(g) {
                    let (claim, arguments) = self.lift(g, part, keep_calls);
                    self.use_claim(g, &claim, &arguments, Role::Lemma);
                }
            }
        }
        holds(g)
    }
}
