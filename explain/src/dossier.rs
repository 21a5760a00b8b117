//! Accepted certificates with all their lemmas, in a forest where more trees can be built.

use crate::{Method, Role};
use std::rc::Rc;
use treecert_kernel::{Atom, Claim, Evidence, Forest, Former, Map, Member, Move, Node, Observer, Refutation};
use treecert_kernel::{Set, Step, Tree, Type};
use treecert_problem::{Transfer, is_typing};
use treecert_replay::{Fault, Id, Objects, Replayer, is_program};

/// Copies of certificates that a replayer has accepted.
#[derive(Debug, Default)]
pub struct Dossier {
    pub(crate) forest: Forest,
    pub(crate) entries: Map<Id, Rc<Entry>>,
    /// The strongest argument of each certificate, or of the lemmas that carry one that never looks.
    pub(crate) methods: Map<Id, Method>,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub id: Id,
    pub claim_id: Id,
    pub claim: Claim,
    pub evidence: Evidence,
    pub cites: Vec<Id>,
    /// What it is where the source has no name for it.
    pub role: Role,
    /// For a refutation, the values that the kernel found at each atom of its path.
    pub reached: Vec<Atom>,
}

/// Copies what a refutation reaches, since those trees last only while it is checked.
struct Reached<'a> {
    to: &'a mut Forest,
    atoms: Vec<Atom>,
    /// The copy of each tree so far. A path down a long list meets the same trees again and again.
    copies: Map<Tree, Tree>,
}

impl Observer for Reached<'_> {
    fn reached(&mut self, forest: &Forest, values: Atom) {
        let mut stack = vec![values.left, values.right];
        while let Some(&tree) = stack.last() {
            let node = forest.node(tree);
            match node.children().find(|child| !self.copies.contains_key(child)) {
                Some(child) => stack.push(child),
                None => {
                    self.copies.insert(tree, self.to.add(node.map(|child| self.copies[&child])));
                    stack.pop();
                }
            }
        }
        self.atoms.push(Atom::new(values.ty, self.copies[&values.left], self.copies[&values.right]));
    }
}

impl Dossier {
    /// Replays these certificates, unless the replayer has, and copies them with all that they cite.
    pub fn gather(replayer: &mut Replayer, objects: &dyn Objects, certificates: &[Id]) -> Result<Dossier, Fault> {
        let (mut forest, mut found, mut pending) = (Forest::default(), Map::default(), certificates.to_vec());
        let mut order = Vec::new();
        while let Some(id) = pending.pop() {
            if found.contains_key(&id) {
                continue;
            }
            let claim = replayer.settle(objects, id)?.claim();
            let (_, evidence, cites) = replayer.accepted(id).expect("it was just settled");
            pending.extend(cites);
            let mut reached = Reached { to: &mut forest, atoms: Vec::new(), copies: Map::default() };
            if matches!(evidence, Evidence::Refutation(_)) {
                replayer.observe(id, &mut reached)?;
            }
            found.insert(id, (claim, reached.atoms));
            order.push(id);
        }
        let (mut transfer, mut entries) = (Transfer::new(replayer.forest()), Map::default());
        for id in order {
            let (claim_id, mut reached) = found.remove(&id).expect("each id is found once");
            let (claim, evidence, cites) = replayer.accepted(id).expect("it was settled");
            reached.iter_mut().for_each(|atom| atom.ty = transfer.ty(&mut forest, atom.ty));
            let (claim, evidence) = (transfer.claim(&mut forest, claim), copy(evidence, &mut transfer, &mut forest));
            let role = role(&forest, &claim, &evidence);
            entries.insert(id, Rc::new(Entry { id, claim_id, claim, evidence, cites: cites.to_vec(), role, reached }));
        }
        let (mut dossier, mut done) = (Dossier { forest, entries, methods: Map::default() }, Set::default());
        for &root in certificates {
            for id in dossier.support_beyond(root, &done).into_iter().rev().chain([root]) {
                dossier.methods.insert(id, dossier.method(&dossier.entries[&id]));
                done.insert(id);
            }
        }
        Ok(dossier)
    }

    fn method(&self, entry: &Entry) -> Method {
        let carries = |cited: &&Id| self.entries[cited].role == Role::Lemma || entry.role == Role::Totality;
        match entry.method() {
            Method::NeverLooked => entry.cites.iter().filter(carries).map(|cited| self.methods[cited]).max(),
            own => Some(own),
        }
        .unwrap_or(Method::NeverLooked)
    }

    /// The large closed trees that the claims of a certificate and its lemmas name, each once.
    pub fn programs(&self, certificate: Id) -> Vec<Tree> {
        let (mut found, mut seen) = (Vec::new(), Set::default());
        for id in [certificate].into_iter().chain(self.support(certificate)) {
            let mut pending = roots(&self.forest, &self.entries[&id].claim);
            pending.reverse();
            while let Some(tree) = pending.pop() {
                match seen.insert(tree) {
                    true if is_program(&self.forest, tree) => found.push(tree),
                    true => pending.extend(self.forest.node(tree).children().rev()),
                    false => {}
                }
            }
        }
        found
    }

    /// The home of the copies.
    pub fn forest(&self) -> &Forest {
        &self.forest
    }

    /// The certificates that this one rests on, however deep, each before those that it cites.
    pub fn support(&self, certificate: Id) -> Vec<Id> {
        self.support_beyond(certificate, &Set::default())
    }

    /// The same without those that are known, and all below them.
    pub(crate) fn support_beyond(&self, certificate: Id, known: &Set<Id>) -> Vec<Id> {
        let (mut order, mut seen, mut stack) = (Vec::new(), Set::default(), vec![(certificate, false)]);
        while let Some((id, is_done)) = stack.pop() {
            if is_done {
                order.push(id);
            } else if seen.insert(id) {
                stack.push((id, true));
                let cites = self.entries[&id].cites.iter().filter(|cited| !known.contains(cited));
                stack.extend(cites.map(|&cited| (cited, false)));
            }
        }
        order.pop();
        order.reverse();
        order
    }

    /// The certificates that speak of this program of another forest, or cite one that does.
    /// A tree too small to be told from a piece of other code is in none.
    pub fn resting_on(&mut self, home: &Forest, program: Tree) -> Set<Id> {
        if !is_program(home, program) {
            return Set::default();
        }
        let program = Transfer::new(home).tree(&mut self.forest, program);
        let mut citers = Map::<Id, Vec<Id>>::default();
        for entry in self.entries.values() {
            entry.cites.iter().for_each(|&cited| citers.entry(cited).or_default().push(entry.id));
        }
        let speaking = self.entries.values().filter(|entry| mentions(&self.forest, &entry.claim, program));
        let (mut pending, mut found) = (Vec::from_iter(speaking.map(|entry| entry.id)), Set::default());
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(citers.remove(&id).unwrap_or_default());
            }
        }
        found
    }
}

/// The sides of a claim's atoms, and the programs in its types.
fn roots(forest: &Forest, claim: &Claim) -> Vec<Tree> {
    let atoms = || claim.premises.iter().chain(&claim.conclusions);
    let programs = formers(forest, atoms().map(|atom| atom.ty)).filter_map(program_of);
    atoms().flat_map(|atom| [atom.left, atom.right]).chain(programs).collect()
}

fn mentions(forest: &Forest, claim: &Claim, program: Tree) -> bool {
    let (mut trees, mut seen) = (roots(forest, claim), Set::default());
    while let Some(tree) = trees.pop() {
        if tree == program {
            return true;
        }
        if tree > program && seen.insert(tree) {
            trees.extend(forest.node(tree).children());
        }
    }
    false
}

/// The predicate, normalizer or step function of a type.
fn program_of(former: &Former) -> Option<Tree> {
    match *former {
        Former::Refine(_, program) | Former::Quotient(_, program) | Former::Codata(program, _) => Some(program),
        _ => None,
    }
}

/// All that some types are built from.
fn formers(forest: &Forest, types: impl Iterator<Item = Type>) -> impl Iterator<Item = &Former> {
    let (mut pending, mut seen) = (Vec::from_iter(types), Set::default());
    std::iter::from_fn(move || {
        let former = forest.former(std::iter::from_fn(|| pending.pop()).find(|&ty| seen.insert(ty))?);
        pending.extend(former.parts());
        Some(former)
    })
}

pub(crate) fn is_symbol(forest: &Forest, tree: Tree) -> bool {
    matches!(forest.node(tree), Node::Symbol(_))
}

/// The function that an expression calls.
pub(crate) fn head(forest: &Forest, mut expression: Tree) -> Tree {
    while let Node::Call(function, _) = forest.node(expression) {
        expression = function;
    }
    expression
}

fn role(forest: &Forest, claim: &Claim, evidence: &Evidence) -> Role {
    let Evidence::Proof(members) = evidence else { return Role::Lemma };
    let only_runs =
        members.iter().flat_map(|member| &member.steps).all(|step| matches!(step, Step::Run(..) | Step::Close));
    let is_equation = |atom: &Atom| atom.ty == Type::TREE && forest.has_call(atom.left);
    if only_runs && !claim.conclusions.is_empty() && claim.conclusions.iter().all(is_equation) {
        return Role::Equation;
    }
    // The two sides are one function, or one call up to the names of its variables.
    let is_one_call = |atom: &Atom| {
        let (mut left, mut right) = (atom.left, atom.right);
        while let (Node::Call(f, x), Node::Call(g, y)) = (forest.node(left), forest.node(right))
            && (x == y || is_symbol(forest, x) && is_symbol(forest, y) && !forest.is_discrete(premise_type(claim, x)))
        {
            (left, right) = (f, g);
        }
        left == right && (forest.has_call(atom.left) || matches!(forest.former(atom.ty), Former::Arrow(..)))
    };
    let [mut assumed, mut shown] =
        [&claim.premises, &claim.conclusions].map(|atoms| formers(forest, atoms.iter().map(|atom| atom.ty)));
    let is_total = claim.premises.iter().all(|atom| is_typing(forest, atom))
        && claim.conclusions.iter().all(is_one_call)
        && shown.all(|former| program_of(former).is_none())
        && !assumed.any(|former| matches!(former, Former::Quotient(..)));
    if is_total && !claim.conclusions.is_empty() { Role::Totality } else { Role::Lemma }
}

/// The type at which a premise first has this variable for a side.
pub(crate) fn premise_type(claim: &Claim, variable: Tree) -> Type {
    let has = |atom: &&Atom| atom.ty != Type::TREE && (atom.left == variable || atom.right == variable);
    claim.premises.iter().find(has).map_or(Type::TREE, |atom| atom.ty)
}

fn copy(evidence: &Evidence, transfer: &mut Transfer, to: &mut Forest) -> Evidence {
    fn trees(trees: &[Tree], transfer: &mut Transfer, to: &mut Forest) -> Vec<Tree> {
        trees.iter().map(|&tree| transfer.tree(to, tree)).collect()
    }
    fn step(step: &Step, transfer: &mut Transfer, to: &mut Forest) -> Step {
        let mut both = |pair: [Tree; 2]| pair.map(|tree| transfer.tree(to, tree));
        match step {
            &Step::Run(f, x) => {
                let [f, x] = both([f, x]);
                Step::Run(f, x)
            }
            &Step::Invert(outer, inner) => Step::Invert(both(outer), both(inner)),
            &Step::Apply(atom, x, y) => {
                let [x, y] = both([x, y]);
                Step::Apply(transfer.atom(to, atom), x, y)
            }
            &Step::Split(atom) => Step::Split(transfer.atom(to, atom)),
            &Step::Open(atom) => Step::Open(transfer.atom(to, atom)),
            &Step::Have(atom) => Step::Have(transfer.atom(to, atom)),
            Step::Use(index, arguments) => Step::Use(*index, trees(arguments, transfer, to)),
            Step::Recurse(index, arguments) => Step::Recurse(*index, trees(arguments, transfer, to)),
            Step::Again(index, arguments) => Step::Again(*index, trees(arguments, transfer, to)),
            Step::Each | Step::Intro | Step::Close | Step::Observe => step.clone(),
        }
    }
    match evidence {
        Evidence::Proof(members) => {
            let member = |member: &Member| Member {
                claim: transfer.claim(to, &member.claim),
                measure: trees(&member.measure, transfer, to),
                steps: member.steps.iter().map(|each| step(each, transfer, to)).collect(),
            };
            Evidence::Proof(members.iter().map(member).collect())
        }
        Evidence::Refutation(Refutation { claim, witness, conclusion, path }) => {
            let next = |next: &Move| match *next {
                Move::Apply(x, y) => Move::Apply(transfer.tree(to, x), transfer.tree(to, y)),
                part => part,
            };
            let path = path.iter().map(next).collect();
            let (claim, witness) = (transfer.claim(to, claim), trees(witness, transfer, to));
            Evidence::Refutation(Refutation { claim, witness, conclusion: *conclusion, path })
        }
    }
}
