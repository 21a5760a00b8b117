//! What each step of a proof adds, as expressions.
//!
//! The kernel works on values, with a symbol for each result that it does not know. A reader wants
//! `plus a b` there, so this keeps the calls, and takes from the kernel only the course of the proof.

use crate::closing::Chain;
use crate::dossier::{Dossier, Entry, premise_type};
use crate::limits::NESTING;
use crate::walk::{Event, walk};
use crate::{Method, Role};
use std::rc::Rc;
use treecert_kernel::{Atom, Claim, Evidence, Forest, Former, Map, Member, Node, Step, Tree, Type};
use treecert_replay::Id;

/// An unknown, as a reader meets it. Two that must be identical are one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unknown {
    pub ty: Type,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// A variable of the claim, or an argument under one of its arrows.
    Stated,
    /// A field that has the type of the unknown that it is a piece of.
    Piece(u32),
    /// What the right side has in place of this unknown.
    Partner(u32),
    Other,
}

/// Something that is known in a branch.
#[derive(Clone, Debug)]
pub(crate) struct Fact {
    pub source: Source,
    pub atoms: Vec<Atom>,
    /// For an equation, the conditions under which it holds.
    pub conditions: Vec<Atom>,
    /// Whether a chain shows it.
    pub is_shown: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Premise,
    Case,
    /// An argument under an arrow of the goal.
    Argument,
    Lemma(Id, Vec<Tree>),
    /// A member, its arguments, and the summands of each part of the measure there and here.
    Hypothesis(u32, Vec<Tree>, [Vec<Vec<Tree>>; 2]),
    Applied(Atom),
    Opened(Atom),
    Had,
}

#[derive(Debug)]
pub(crate) enum Line {
    Fact(usize),
    Run(Tree),
    Invert(Tree, Tree),
    /// The goal that one step of both streams leaves.
    Observe(Vec<Atom>),
}

/// The steps of one branch, up to where it ends or branches again.
#[derive(Debug)]
pub(crate) struct Block {
    pub lines: Vec<Line>,
    /// Chains that lead up to its end.
    pub chains: Vec<Chain>,
    /// The goal at its end. It is empty where that could not be put as expressions.
    pub goal: Vec<Atom>,
    pub end: End,
}

#[derive(Debug)]
pub(crate) enum End {
    Close,
    Absurd,
    /// The fact that each case assumes, and its proof.
    Split(Atom, Vec<(usize, Block)>),
    /// The goal of each part, and its proof.
    Each(Vec<(Vec<Atom>, Block)>),
    Have(Atom, Box<[Block; 2]>),
    Again(u32, Vec<Tree>),
    /// So many steps are left out.
    TooDeep(usize),
}

/// The proof of one member.
#[derive(Debug)]
pub(crate) struct Strand {
    pub variables: Vec<Tree>,
    pub premises: Vec<Atom>,
    pub conclusions: Vec<Atom>,
    /// The summands of each part of its measure.
    pub measure: Vec<Vec<Tree>>,
    pub block: Block,
}

/// One certificate's proof.
#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub unknowns: Vec<Unknown>,
    pub facts: Vec<Fact>,
    pub strands: Vec<Strand>,
    /// A claim that gives each unknown its type, for the printer.
    pub typings: Option<Claim>,
    /// Whether the strands prove the pointwise form of the claim in its place.
    pub is_pointwise: bool,
}

/// What a branch inherits.
#[derive(Clone)]
pub(crate) struct Scope {
    /// The expression for each of the kernel's names.
    names: Vec<Tree>,
    /// Each fact at hand, with the shapes that later cases gave to its unknowns.
    pub known: Vec<(usize, Atom)>,
    pub goal: Vec<Atom>,
}

pub(crate) struct Outliner<'a> {
    pub forest: &'a mut Forest,
    entries: &'a Map<Id, Rc<Entry>>,
    pub outline: &'a mut Outline,
    entry: &'a Entry,
    members: &'a [Member],
    member: usize,
    events: std::iter::Peekable<std::vec::IntoIter<Event>>,
    /// Whether chains are wanted.
    pub chains: bool,
}

impl Entry {
    /// The argument of this certificate alone.
    pub fn method(&self) -> Method {
        let Evidence::Proof(members) = &self.evidence else { return Method::Witness };
        let method = |step: &Step| match step {
            Step::Again(..) => Method::Coinduction,
            Step::Recurse(..) => Method::Induction,
            Step::Split(_) => Method::Cases,
            _ => Method::NeverLooked,
        };
        members.iter().flat_map(|member| &member.steps).map(method).max().unwrap_or(Method::NeverLooked)
    }
}

impl Outline {
    /// Outlines each member of a proof. The first one's variables are these, if they are given.
    pub fn read(&mut self, dossier: &mut Dossier, entry: &Entry, mut variables: Option<Vec<Tree>>, chains: bool) {
        let (Dossier { forest, entries, .. }, Evidence::Proof(members)) = (dossier, &entry.evidence) else { return };
        let lemmas: Vec<&Claim> = entry.cites.iter().map(|cited| &entries[cited].claim).collect();
        let mut strands = Vec::new();
        for member in 0..members.len() {
            let events = walk(forest, members, member, &lemmas).into_iter().peekable();
            let mut outliner = Outliner { forest, entries, outline: self, entry, members, member, events, chains };
            strands.push(outliner.strand(variables.take()));
        }
        let typing = |(number, unknown): (u32, &Unknown)| {
            let symbol = forest.symbol(number);
            (unknown.ty != Type::TREE).then_some(Atom::new(unknown.ty, symbol, symbol))
        };
        let premises = (0..).zip(&self.unknowns).filter_map(typing).collect();
        self.typings = Some(Claim { variables: self.unknowns.len() as u32, premises, conclusions: Vec::new() });
        self.strands = strands;
    }
}

pub(crate) fn put(forest: &mut Forest, tree: Tree, values: &[Tree]) -> Tree {
    forest.substitute(tree, values).expect("the kernel has made the same substitution")
}

pub(crate) fn instances(forest: &mut Forest, atoms: &[Atom], values: &[Tree]) -> Vec<Atom> {
    let instance = |atom: &Atom| Atom::new(atom.ty, put(forest, atom.left, values), put(forest, atom.right, values));
    atoms.iter().map(instance).collect()
}

impl Outliner<'_> {
    fn strand(&mut self, variables: Option<Vec<Tree>>) -> Strand {
        let Member { claim, measure, .. } = &self.members[self.member];
        let variables = variables.unwrap_or_else(|| self.variables(claim));
        let premises = instances(self.forest, &claim.premises, &variables);
        let conclusions = instances(self.forest, &claim.conclusions, &variables);
        let mut scope = Scope { names: variables.clone(), known: Vec::new(), goal: conclusions.clone() };
        self.learn(&mut scope, Source::Premise, premises.clone());
        let measure = self.measure(measure, &variables);
        Strand { variables, premises, conclusions, measure, block: self.block(scope) }
    }

    fn variables(&mut self, claim: &Claim) -> Vec<Tree> {
        let first = self.outline.unknowns.len() as u32;
        let variable = |number| {
            let symbol = self.forest.symbol(number);
            let pairs = |atom: &Atom| match self.forest.node(atom.left) {
                Node::Symbol(left) if atom.right == symbol && left < number && !self.forest.is_discrete(atom.ty) => {
                    Some(Origin::Partner(first + left))
                }
                _ => None,
            };
            let usual = if first == 0 { Origin::Stated } else { Origin::Other };
            let origin = claim.premises.iter().find_map(pairs).unwrap_or(usual);
            self.unknown(premise_type(claim, symbol), origin)
        };
        (0..claim.variables).map(variable).collect()
    }

    fn unknown(&mut self, ty: Type, origin: Origin) -> Tree {
        self.outline.unknowns.push(Unknown { ty, origin });
        self.forest.symbol(self.outline.unknowns.len() as u32 - 1)
    }

    /// Two unknowns that are the same at a type, under the kernel's next two names.
    fn pair(&mut self, scope: &mut Scope, ty: Type, origin: Origin, is_single: bool) -> Atom {
        let (partner, left) = (Origin::Partner(self.outline.unknowns.len() as u32), self.unknown(ty, origin));
        let right = if is_single || self.forest.is_discrete(ty) { left } else { self.unknown(ty, partner) };
        scope.names.extend([left, right]);
        Atom::new(ty, left, right)
    }

    fn learn(&mut self, scope: &mut Scope, source: Source, atoms: Vec<Atom>) -> usize {
        let index = self.outline.facts.len();
        scope.known.extend(atoms.iter().map(|&atom| (index, atom)));
        self.outline.facts.push(Fact { source, atoms, conditions: Vec::new(), is_shown: false });
        index
    }

    fn all(&mut self, trees: &[Tree], values: &[Tree]) -> Vec<Tree> {
        trees.iter().map(|&tree| put(self.forest, tree, values)).collect()
    }

    fn atom(&mut self, atom: Atom, scope: &Scope) -> Atom {
        instances(self.forest, &[atom], &scope.names)[0]
    }

    /// A part such as `t xs ys` weighs as much as `xs` and `ys` together, and a constant more.
    fn measure(&mut self, measure: &[Tree], values: &[Tree]) -> Vec<Vec<Tree>> {
        let summands = |&part: &Tree| {
            let (mut summands, mut rest) = (Vec::new(), part);
            while let Node::Fork(left, right) = self.forest.node(rest)
                && !self.forest.is_closed(left)
                && !self.forest.is_closed(right)
            {
                summands.push(left);
                rest = right;
            }
            summands.push(rest);
            self.all(&summands, values)
        };
        measure.iter().map(summands).collect()
    }

    /// Reads one branch, from the event at which its goal comes up.
    fn block(&mut self, mut scope: Scope) -> Block {
        let Event { depth, mut is_absurd, .. } = self.events.next().expect("each branch is entered");
        let (mut lines, mut chains) = (Vec::new(), Vec::new());
        let end = loop {
            if depth > NESTING {
                let inside =
                    std::iter::from_fn(|| self.events.next_if(|next| next.depth > depth || next.step.is_some()));
                break End::TooDeep(inside.filter(|event| event.step.is_some()).count());
            }
            if is_absurd {
                chains = self.clash(&scope);
                break End::Absurd;
            }
            let event = self.events.next().expect("each open goal takes a step");
            is_absurd = event.is_absurd;
            match &self.members[self.member].steps[event.step.expect("each open goal takes a step")] {
                Step::Close => {
                    chains = self.closing(&scope);
                    break End::Close;
                }
                Step::Again(member, arguments) => {
                    let arguments = self.all(arguments, &scope.names);
                    let instance =
                        instances(self.forest, &self.members[*member as usize].claim.conclusions, &arguments);
                    chains = self.leading_to(&scope, instance[0]);
                    scope.goal = instance;
                    break End::Again(*member, arguments);
                }
                &Step::Split(atom) => {
                    let atom = self.atom(atom, &scope);
                    let cases =
                        (0..self.forest.cases(atom.ty).len()).map(|index| self.case(atom, index, scope.clone()));
                    break End::Split(atom, cases.collect());
                }
                Step::Each => {
                    let (mut goals, mut parts) = (self.parts(&scope, &mut chains).into_iter(), Vec::new());
                    while self.events.peek().is_some_and(|next| next.depth > depth) {
                        let goal = Vec::from_iter(goals.next());
                        parts.push((goal.clone(), self.block(Scope { goal, ..scope.clone() })));
                    }
                    break End::Each(parts);
                }
                &Step::Have(atom) => {
                    let (atom, mut rest) = (self.atom(atom, &scope), scope.clone());
                    let proof = self.block(Scope { goal: vec![atom], ..scope.clone() });
                    self.learn(&mut rest, Source::Had, vec![atom]);
                    break End::Have(atom, Box::new([proof, self.block(rest)]));
                }
                step => lines.push(self.line(step, &mut scope)),
            }
        };
        Block { lines, chains, goal: scope.goal, end }
    }

    /// A step that neither ends its branch nor divides it.
    fn line(&mut self, step: &Step, scope: &mut Scope) -> Line {
        let mut call = |[f, x]: [Tree; 2]| {
            let call = self.forest.call(f, x);
            put(self.forest, call, &scope.names)
        };
        let (source, atoms) = match step {
            &Step::Run(f, x) => return Line::Run(call([f, x])),
            &Step::Invert(outer, inner) => return Line::Invert(call(outer), call(inner)),
            Step::Observe => {
                scope.goal = scope.goal.first().map(|&goal| definition(self.forest, goal)).unwrap_or_default();
                return Line::Observe(scope.goal.clone());
            }
            Step::Use(lemma, arguments) => {
                let (lemma, arguments) = (self.entry.cites[*lemma as usize], self.all(arguments, &scope.names));
                let Entry { claim, role, .. } = &*self.entries[&lemma];
                let atoms = instances(self.forest, &claim.conclusions, &arguments);
                let tests = claim.premises.iter().filter(|atom| *role == Role::Equation && atom.left != atom.right);
                let conditions = instances(self.forest, &Vec::from_iter(tests.copied()), &arguments);
                let fact = self.learn(scope, Source::Lemma(lemma, arguments), atoms);
                self.outline.facts[fact].conditions = conditions;
                return Line::Fact(fact);
            }
            Step::Recurse(member, arguments) => {
                let (callee, arguments) = (&self.members[*member as usize], self.all(arguments, &scope.names));
                let atoms = instances(self.forest, &callee.claim.conclusions, &arguments);
                let new = self.measure(&callee.measure, &arguments);
                let old = self.measure(&self.members[self.member].measure, &scope.names);
                (Source::Hypothesis(*member, arguments, [new, old]), atoms)
            }
            &Step::Apply(atom, x, y) => {
                let (atom, arguments) = (self.atom(atom, scope), self.all(&[x, y], &scope.names));
                (Source::Applied(atom), Vec::from_iter(applied(self.forest, atom, arguments[0], arguments[1])))
            }
            &Step::Open(atom) => {
                let atom = self.atom(atom, scope);
                let parts = self.parts(&Scope { goal: vec![atom], ..scope.clone() }, &mut Vec::new());
                (Source::Opened(atom), parts)
            }
            _ => (Source::Argument, vec![self.argument(scope)]),
        };
        Line::Fact(self.learn(scope, source, atoms))
    }

    fn argument(&mut self, scope: &mut Scope) -> Atom {
        let goal = scope.goal.first().copied();
        let domain = match goal.map(|goal| self.forest.former(goal.ty)) {
            Some(&Former::Arrow(domain, _)) => Some(domain),
            _ => None,
        };
        let origin = if self
            .outline
            .unknowns
            .iter()
            .all(|unknown| matches!(unknown.origin, Origin::Stated | Origin::Partner(_)))
        {
            Origin::Stated
        } else {
            Origin::Other
        };
        let argument = self.pair(scope, domain.unwrap_or(Type::TREE), origin, false);
        scope.goal = Vec::from_iter(goal.and_then(|goal| applied(self.forest, goal, argument.left, argument.right)));
        argument
    }

    /// Enters a case. An unknown that is split gives way to its shape; anything else is assumed to equal it.
    fn case(&mut self, atom: Atom, index: usize, mut scope: Scope) -> (usize, Block) {
        let case = self.forest.cases(atom.ty)[index].clone();
        let whole = if let Node::Symbol(number) = self.forest.node(atom.left) { Some(number) } else { None };
        let field = |&ty: &Type| {
            let origin = whole.filter(|_| ty == atom.ty).map_or(Origin::Other, Origin::Piece);
            self.pair(&mut scope, ty, origin, atom.left == atom.right)
        };
        let fields: Vec<Atom> = case.fields.iter().map(field).collect();
        let (lefts, rights): (Vec<Tree>, Vec<Tree>) = fields.iter().map(|field| (field.left, field.right)).unzip();
        let mut shapes = vec![Atom::new(Type::TREE, atom.left, put(self.forest, case.shape, &lefts))];
        if atom.left != atom.right {
            shapes.push(Atom::new(Type::TREE, atom.right, put(self.forest, case.shape, &rights)));
        }
        self.learn(&mut scope, Source::Case, fields);
        let fact = self.learn(&mut scope, Source::Case, shapes.clone());
        for shape in shapes {
            if let Node::Symbol(number) = self.forest.node(shape.left) {
                self.replace(&mut scope, number, shape.right);
            }
        }
        (fact, self.block(scope))
    }

    fn replace(&mut self, scope: &mut Scope, unknown: u32, shape: Tree) {
        let value = |number| if number == unknown { shape } else { self.forest.symbol(number) };
        let values: Vec<Tree> = (0..self.outline.unknowns.len() as u32).map(value).collect();
        scope.names = self.all(&scope.names, &values);
        scope.goal = instances(self.forest, &scope.goal, &values);
        for (_, atom) in &mut scope.known {
            *atom = instances(self.forest, &[*atom], &values)[0];
        }
    }
}

/// What an atom at an arrow says of these arguments.
pub(crate) fn applied(forest: &mut Forest, atom: Atom, x: Tree, y: Tree) -> Option<Atom> {
    let &Former::Arrow(_, codomain) = forest.former(atom.ty) else { return None };
    Some(Atom::new(codomain, forest.call(atom.left, x), forest.call(atom.right, y)))
}

/// The parts of an atom at a refinement, a quotient or a stream type, in the kernel's order.
pub(crate) fn definition(forest: &mut Forest, Atom { ty, left, right }: Atom) -> Vec<Atom> {
    let (former, layer) = (forest.former(ty).clone(), forest.layer(ty));
    let mut on_both = |ty: Type, program: Tree| Atom::new(ty, forest.call(program, left), forest.call(program, right));
    match (former, layer) {
        (Former::Refine(base, predicate), _) => {
            let (tests, holds) = (on_both(Type::TREE, predicate), |test| Atom::new(Type::TREE, test, Tree::LEAF));
            vec![Atom::new(base, left, right), holds(tests.left), holds(tests.right)]
        }
        (Former::Quotient(base, normalizer), _) => {
            vec![Atom::new(base, left, left), Atom::new(base, right, right), on_both(base, normalizer)]
        }
        (Former::Codata(step, _), Some(layer)) => vec![on_both(layer, step)],
        _ => Vec::new(),
    }
}
