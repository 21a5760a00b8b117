//! Adds facts of sameness to a graph, and draws out what they say.

use super::{Effort, Mode, Stuck};
use crate::graph::{Action, Graph, Need, Op, Same, Status, Term, Terms};
use crate::prover::Prover;
use crate::types::Types;
use treecert_kernel::{Atom, Former, Node, Tree, Type};

/// The key under which applications of a fact are remembered.
const APPLIED: u32 = u32::MAX - 1;

/// An atom between two nodes.
pub type Part = (Type, Term, Term);

impl Prover {
    /// Adds an atom that the kernel assumed at an event.
    pub fn assume_atom(&mut self, g: &mut Graph, atom: Atom, slots: &[Term], event: Need) -> Result<(), Stuck> {
        let mut needs = vec![event];
        let (left, right) = self.define_sides(g, atom, slots, Mode::Given(event), &mut needs)?;
        self.assume(g, (atom.ty, left, right), &needs);
        Ok(())
    }

    /// Adds a fact. A refinement or a quotient is opened at once, since all its use lies in its parts.
    pub(super) fn assume(&mut self, g: &mut Graph, (ty, left, right): Part, needs: &[Need]) {
        if self.forest.is_discrete(ty) {
            g.merge(&mut self.forest, left, right, needs);
        }
        if ty == Type::TREE || g.fact(ty, left, right).is_some() {
            return;
        }
        let why = g.keep(&[needs, &[Need::exists(left), Need::exists(right)]].concat());
        g.same.push(Same { ty, left, right, why, opened: false });
        if self.forest.base(ty) != ty {
            self.open(g, g.same.len() - 1);
        }
    }

    /// The definition of a type other than data or an arrow, between symbols 0 and 1.
    pub(super) fn definition(&mut self, ty: Type) -> Vec<Atom> {
        let forest = &mut self.forest;
        let (x, y) = (forest.symbol(0), forest.symbol(1));
        match *forest.former(ty) {
            Former::Refine(base, predicate) => {
                let [left, right] = [x, y].map(|side| Atom::new(Type::TREE, forest.call(predicate, side), Tree::LEAF));
                vec![Atom::new(base, x, y), left, right]
            }
            Former::Quotient(base, normalizer) => {
                let normal = Atom::new(base, forest.call(normalizer, x), forest.call(normalizer, y));
                vec![Atom::new(base, x, x), Atom::new(base, y, y), normal]
            }
            Former::Codata(step, _) => forest
                .layer(ty)
                .map(|layer| Atom::new(layer, forest.call(step, x), forest.call(step, y)))
                .into_iter()
                .collect(),
            _ => vec![],
        }
    }

    /// The fields of two nodes that have the shape of one constructor.
    pub(super) fn fields(
        &mut self,
        g: &mut Graph,
        (ty, left, right): Part,
        needs: &mut Vec<Need>,
    ) -> Result<Vec<Part>, Stuck> {
        let mut stuck = Stuck::Atom(ty, left, right);
        for case in self.forest.cases(ty).clone().iter() {
            let start = needs.len();
            let mut sides = [left, right].map(|side| Terms::from_elem(side, case.fields.len()));
            let [lefts, rights] = &mut sides;
            let fits = self.fit(g, case.shape, left, lefts, needs);
            match fits.and_then(|fits| Ok(fits && self.fit(g, case.shape, right, rights, needs)?)) {
                Ok(true) => {
                    return Ok((0..lefts.len())
                        .map(|index| (case.fields[index], lefts[index], rights[index]))
                        .collect());
                }
                Ok(false) => {}
                Err(unknown) => stuck = Stuck::Shape(unknown, 0),
            }
            needs.truncate(start);
        }
        Err(stuck)
    }

    /// Gives types to the fields of each data value whose constructor has become known.
    pub(super) fn open_data(&mut self, g: &mut Graph) {
        let mut index = 0;
        while let Some(&fact) = g.same.get(index) {
            let mut needs = Vec::new();
            if !fact.opened
                && g.has_shape(fact.left)
                && self.forest.is_data(fact.ty)
                && let Ok(fields) = self.fields(g, (fact.ty, fact.left, fact.right), &mut needs)
            {
                g.same[index].opened = true;
                let is_plain_literal = g.value(fact.left).is_some() && self.forest.is_plain(fact.ty);
                if !is_plain_literal
                    && fields.iter().any(|&(ty, left, right)| ty != Type::TREE && g.fact(ty, left, right).is_none())
                {
                    needs.extend(g.reasons(fact.why));
                    let event = g.log(Action::Open(fact.ty, fact.left, fact.right), &needs);
                    fields.into_iter().for_each(|field| self.assume(g, field, &[event]));
                }
            }
            index += 1;
        }
        g.work += index as u64 / 4;
    }

    /// Opens the facts that make a step function's argument a stream, and tells whether there were any.
    pub(super) fn open_stream(&mut self, g: &mut Graph, parts: &[Term]) -> bool {
        let mut opened = false;
        for index in 0..g.same.len() {
            let fact = g.same[index];
            let steps =
                matches!(*self.forest.former(fact.ty), Former::Codata(step, _) if Some(step) == g.value(parts[0]));
            if steps && !fact.opened && (g.equal(fact.left, parts[1]) || g.equal(fact.right, parts[1])) {
                self.open(g, index);
                opened = true;
            }
        }
        opened
    }

    /// Applies each fact that makes a node a function, which adds the call with its type.
    pub(super) fn apply_arrows(&mut self, g: &mut Graph, f: Term, x: Term, effort: Effort) -> Result<(), Stuck> {
        if g.facts_of(f).next().is_none() {
            self.give_type(g, f, effort);
        }
        let mut outcome = Err(Stuck::Shape(f, 0));
        for fact in g.facts_of(f).collect::<Vec<_>>() {
            let Former::Arrow(domain, codomain) = *self.forest.former(fact.ty) else { continue };
            let mut partners = g.partners(domain, x);
            if !self.forest.is_discrete(domain) {
                let applies = |term: &Term| g[*term].op() == Op::Call && g.equal(g[*term].parts()[0], fact.right);
                partners.extend(g.terms().filter(applies).map(|term| g[term].parts()[1]));
            }
            for y in partners {
                let key = (APPLIED, [f, fact.right, x, y].iter().map(|&term| g.class(term)).collect());
                let mut needs = Vec::new();
                if g.tried.contains(&key) {
                    continue;
                } else if let Err(stuck) = self.check(g, (domain, x, y), effort, &mut needs) {
                    outcome = outcome.or(Err(stuck));
                    continue;
                }
                g.tried.insert(key);
                g.cite(&fact, f, &mut needs);
                let slots = [f, fact.right, x, y];
                let event = g.log(Action::Apply(fact.ty, slots), &needs);
                let [f, partner, x, y] = [0, 1, 2, 3].map(|number| self.forest.symbol(number));
                let results = Atom::new(codomain, self.forest.call(f, x), self.forest.call(partner, y));
                outcome = self.assume_atom(g, results, &slots, event).or(outcome);
            }
        }
        outcome
    }

    /// Finds a type for a node from one of the calls that it is equal to.
    pub fn give_type(&mut self, g: &mut Graph, term: Term, effort: Effort) {
        self.open_data(g);
        let is_call = |member: &Term| g[*member].op() == Op::Call && g[*member].status != Status::Duplicate;
        for call in g.members(term).filter(is_call).take(3).collect::<Terms>() {
            let parts = Terms::from(g[call].parts());
            if g.facts_of(term).next().is_some() {
                return;
            } else if !g.has_shape(parts[0]) {
                if !g.equal(parts[0], term) {
                    self.apply_arrows(g, parts[0], parts[1], effort).ok();
                }
            } else if !self.open_stream(g, &parts)
                && self.by_signatures(g, &parts, Effort::Quick, 0).is_err()
                && effort == Effort::Full
                && self.deserves_signature(g, parts[0])
                && !self.is_partial(g, &parts)
            {
                self.find_signature(g, &parts, None);
            }
        }
    }

    fn open(&mut self, g: &mut Graph, index: usize) {
        g.same[index].opened = true;
        let Same { ty, left, right, why, .. } = g.same[index];
        let needs = g.reasons(why).to_vec();
        let event = g.log(Action::Open(ty, left, right), &needs);
        for atom in self.definition(ty) {
            self.assume_atom(g, atom, &[left, right], event).ok();
        }
    }

    /// Whether a node has a constructor's shape, or else the part of it whose shape is unknown.
    fn fit(
        &mut self,
        g: &mut Graph,
        shape: Tree,
        term: Term,
        fields: &mut [Term],
        needs: &mut Vec<Need>,
    ) -> Result<bool, Term> {
        let node = self.forest.node(shape);
        if let Node::Symbol(field) = node {
            fields[field as usize] = term;
            return Ok(true);
        }
        if self.forest.is_closed(shape) && g.value(term).is_some() {
            return Ok(g.literal(term, needs) == Some(shape));
        }
        let children = self.shape_of(g, term, needs).ok_or(term)?;
        let mut outcome = Ok(children.len() == node.children().count());
        for (shape, child) in node.children().zip(children) {
            if outcome != Ok(false) {
                outcome = match self.fit(g, shape, child, fields, needs) {
                    Ok(true) => outcome,
                    other => other,
                };
            }
        }
        outcome
    }
}
