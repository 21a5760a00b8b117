//! Small random changes to a certificate, made of the trees, types and steps of its script.

use super::script::{Certificate, Script};
use fastrand::Rng;
use std::collections::BTreeSet;
use treecert_kernel::{Atom, Claim, Evidence, Forest, Move, Node, Step, Tree, Type};

/// What a change may put in.
pub struct Pool {
    /// Expressions, with their open parts.
    pub trees: Vec<Tree>,
    /// Types.
    pub types: Vec<Type>,
    steps: Vec<Step>,
    atoms: Vec<Atom>,
}

/// A place in a certificate that holds one thing.
pub enum Slot<'a> {
    /// A tree or an expression.
    Tree(&'a mut Tree),
    /// A type.
    Type(&'a mut Type),
    /// An index or a count.
    Number(&'a mut u32),
}

/// One of some items, of which there must be any.
pub fn pick<T: Clone>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())].clone()
}

impl Pool {
    /// Gathers what a script's certificates are made of.
    pub fn of(script: &mut Script) -> Pool {
        let mut pending: Vec<Tree> =
            ["t", "t t", "1", "2", "id", "succ", "$0", "$1", "$2"].map(|text| script.expression(text)).into();
        let mut types: Vec<Type> = ["Tree", "Nat", "Empty"].map(|name| script.types[name]).into();
        let (mut steps, mut atoms) = (vec![Step::Close, Step::Each, Step::Intro, Step::Observe], Vec::new());
        for Certificate { mut evidence, .. } in script.certificates.clone() {
            atoms
                .extend(evidence.claim().into_iter().flat_map(|claim| claim.premises.iter().chain(&claim.conclusions)));
            if let Evidence::Proof(members) = &evidence {
                steps.extend(members.iter().flat_map(|member| member.steps.clone()));
            }
            for slot in slots(&mut evidence, true) {
                match slot {
                    Slot::Tree(tree) => pending.push(*tree),
                    Slot::Type(ty) => types.push(*ty),
                    Slot::Number(_) => {}
                }
            }
        }
        let mut trees = BTreeSet::new();
        while let Some(tree) = pending.pop() {
            if trees.insert(tree) && !script.forest().is_closed(tree) {
                pending.extend(script.forest().node(tree).children());
            }
        }
        Pool { trees: trees.into_iter().collect(), types, steps, atoms }
    }

    /// Makes one change, anywhere but in the claim that the certificate settles.
    pub fn change_evidence(&self, forest: &mut Forest, evidence: &mut Evidence, random: &mut Rng) {
        match evidence {
            Evidence::Proof(members) if random.bool() => {
                let member = random.usize(..members.len());
                match random.u8(..6) {
                    0 => edit(&mut members[member].measure, &self.trees, random),
                    _ => edit(&mut members[member].steps, &self.steps, random),
                }
            }
            Evidence::Refutation(refutation) if random.bool() => {
                let (x, y) = (pick(random, &self.trees), pick(random, &self.trees));
                edit(
                    &mut refutation.path,
                    &[Move::Part(0), Move::Part(1), Move::Apply(x, x), Move::Apply(x, y)],
                    random,
                );
            }
            _ => self.change_slot(forest, slots(evidence, false), random),
        }
    }

    /// Makes one change in the claim that the certificate settles.
    pub fn change_claim(&self, forest: &mut Forest, evidence: &mut Evidence, random: &mut Rng) {
        let claim = match evidence {
            Evidence::Proof(members) => &mut members[0].claim,
            Evidence::Refutation(refutation) => &mut refutation.claim,
        };
        match random.u8(..6) {
            0 | 1 => edit(&mut claim.premises, &self.atoms, random),
            2 => edit(&mut claim.conclusions, &self.atoms, random),
            _ => self.change_slot(forest, claim_slots(claim).collect(), random),
        }
    }

    fn change_slot(&self, forest: &mut Forest, mut slots: Vec<Slot>, random: &mut Rng) {
        if !slots.is_empty() {
            match slots.swap_remove(random.usize(..slots.len())) {
                Slot::Tree(tree) => *tree = self.change_tree(forest, *tree, random),
                Slot::Type(ty) => *ty = pick(random, &self.types),
                Slot::Number(number) => *number = random.u32(..number.saturating_add(2)),
            }
        }
    }

    fn change_tree(&self, forest: &mut Forest, tree: Tree, random: &mut Rng) -> Tree {
        let children: Vec<Tree> = forest.node(tree).children().collect();
        match random.u8(..8) {
            0 => forest.fork(Tree::LEAF, tree),
            1 if !children.is_empty() => pick(random, &children),
            2..=5 if !children.is_empty() => {
                let old = pick(random, &children);
                let new = self.change_tree(forest, old, random);
                forest.add(forest.node(tree).map(|child| if child == old { new } else { child }))
            }
            2..=4 if let Node::Symbol(number) = forest.node(tree) => forest.symbol(random.u32(..number + 3)),
            _ => pick(random, &self.trees),
        }
    }
}

/// Removes, adds, repeats, replaces or swaps an item.
pub fn edit<T: Clone>(items: &mut Vec<T>, others: &[T], random: &mut Rng) {
    let (here, there) = (random.usize(..=items.len()), random.usize(..=items.len()));
    match random.u8(..5) {
        0 | 1 if here < items.len() => _ = items.remove(here),
        2 if here.max(there) < items.len() => items.swap(here, there),
        3 if here < items.len() => items.insert(there, items[here].clone()),
        4 if here < items.len() => items[here] = pick(random, others),
        _ => items.insert(here, pick(random, others)),
    }
}

fn atom_slots(Atom { ty, left, right }: &mut Atom) -> [Slot<'_>; 3] {
    [Slot::Type(ty), Slot::Tree(left), Slot::Tree(right)]
}

fn claim_slots(Claim { variables, premises, conclusions }: &mut Claim) -> impl Iterator<Item = Slot<'_>> {
    premises.iter_mut().chain(conclusions).flat_map(atom_slots).chain([Slot::Number(variables)])
}

/// The places of a certificate, with or without those of the claim that it settles.
pub fn slots(evidence: &mut Evidence, with_claim: bool) -> Vec<Slot<'_>> {
    let mut slots = Vec::new();
    match evidence {
        Evidence::Proof(members) => {
            for (index, member) in members.iter_mut().enumerate() {
                slots.extend(claim_slots(&mut member.claim).filter(|_| with_claim || index > 0));
                slots.extend(member.measure.iter_mut().map(Slot::Tree));
                member.steps.iter_mut().for_each(|step| step_slots(step, &mut slots));
            }
        }
        Evidence::Refutation(refutation) => {
            slots.extend(claim_slots(&mut refutation.claim).filter(|_| with_claim));
            slots.extend(
                refutation.witness.iter_mut().map(Slot::Tree).chain([Slot::Number(&mut refutation.conclusion)]),
            );
            for next in &mut refutation.path {
                match next {
                    Move::Apply(x, y) => slots.extend([x, y].map(Slot::Tree)),
                    Move::Part(index) => slots.push(Slot::Number(index)),
                }
            }
        }
    }
    slots
}

fn step_slots<'a>(step: &'a mut Step, slots: &mut Vec<Slot<'a>>) {
    match step {
        Step::Run(f, x) => slots.extend([f, x].map(Slot::Tree)),
        Step::Invert(outer, inner) => slots.extend(outer.iter_mut().chain(inner).map(Slot::Tree)),
        Step::Split(atom) | Step::Open(atom) | Step::Have(atom) => slots.extend(atom_slots(atom)),
        Step::Apply(atom, x, y) => slots.extend(atom_slots(atom).into_iter().chain([x, y].map(Slot::Tree))),
        Step::Use(index, trees) | Step::Recurse(index, trees) | Step::Again(index, trees) => {
            slots.extend(trees.iter_mut().map(Slot::Tree).chain([Slot::Number(index)]));
        }
        Step::Each | Step::Intro | Step::Close | Step::Observe => {}
    }
}
