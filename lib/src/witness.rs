//! The witness of a refutation that was replayed: as the battery files it, and as it is shown.

use crate::evaluation::to_ternary;
use serde::Serialize;
use treecert_kernel::{Atom, Claim, Evidence, Forest, Former, Move, Observer, Refutation, Tree, Type};
use treecert_lang::{ClaimId, Printer, Workspace};
use treecert_problem::typings;
use treecert_replay::{Encoder, Id, Replayer};
use treecert_store::{Entry, WitnessRow};

/// The steps of a stream that are shown before the place where two differ.
const PREFIX_STEPS: usize = 1000;

/// Concrete trees on which a claim fails, and what comes of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Counterexample {
    /// The variables, then the argument under each arrow.
    pub witness: Vec<Argument>,
    /// What the two sides give on it.
    pub results: Results,
    /// The steps of two streams, up to the first at which they are not the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefixes: Option<Prefixes>,
}

/// One variable or argument of a witness.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Argument {
    /// Its name in the source.
    pub name: String,
    /// Its value in ternary text, unless that is too long to write.
    pub tree: Option<String>,
    /// Its value as source.
    pub shown: String,
    /// What the right side gets, in ternary text, where that is another tree that counts as the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<String>,
    /// The same as source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_shown: Option<String>,
}

/// Two values that are not the same at a type, as source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Results {
    /// The value of the left side.
    pub left: String,
    /// The value of the right side, unless it is the very same tree, which is then no member.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub right: Option<String>,
    /// The type.
    #[serde(rename = "type")]
    pub ty: String,
}

/// What two streams did, step by step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Prefixes {
    /// Steps that are left out at the start of very long prefixes.
    pub omitted: usize,
    /// The steps of the left stream.
    pub left: Vec<String>,
    /// The steps of the right stream.
    pub right: Vec<String>,
}

/// The variables of a refutation and the arguments under its leading arrows, each with its type.
pub(crate) struct Arguments(pub(crate) Vec<Atom>);

/// The id of some atoms, whichever forest they are in.
pub(crate) fn atoms_id(encoder: &mut Encoder, forest: &Forest, atoms: Vec<Atom>) -> Id {
    encoder.claim(forest, &Claim { variables: 0, premises: Vec::new(), conclusions: atoms })
}

/// The id under which the battery files the witnesses at a type.
pub(crate) fn domain_id(encoder: &mut Encoder, forest: &Forest, ty: Type) -> Id {
    atoms_id(encoder, forest, vec![Atom::new(ty, Tree::LEAF, Tree::LEAF)])
}

fn variable_types(forest: &Forest, claim: &Claim) -> Vec<Type> {
    let type_of = |typing: Option<usize>| typing.map_or(Type::TREE, |premise| claim.premises[premise].ty);
    typings(forest, claim).into_iter().map(type_of).collect()
}

pub(crate) fn arrow_domains(forest: &Forest, mut ty: Type) -> impl Iterator<Item = Type> {
    std::iter::from_fn(move || {
        let &Former::Arrow(domain, codomain) = forest.former(ty) else { return None };
        ty = codomain;
        Some(domain)
    })
}

/// The types of all that a witness against this claim would give values to.
pub(crate) fn domains(forest: &Forest, claim: &Claim) -> Vec<Type> {
    let mut types = variable_types(forest, claim);
    types.extend(claim.conclusions.iter().flat_map(|atom| arrow_domains(forest, atom.ty)));
    types.sort_unstable();
    types.dedup();
    types
}

impl Arguments {
    pub(crate) fn of(forest: &Forest, refutation: &Refutation) -> Arguments {
        let variables = variable_types(forest, &refutation.claim).into_iter().zip(&refutation.witness);
        let domains = arrow_domains(forest, refutation.claim.conclusions[refutation.conclusion as usize].ty);
        let applied = domains.zip(&refutation.path).filter_map(|(ty, next)| applied(ty, next));
        Arguments(variables.map(|(ty, &tree)| Atom::new(ty, tree, tree)).chain(applied).collect())
    }

    /// A row of the battery for each of its types.
    pub(crate) fn rows(&self, forest: &Forest, entry: Entry) -> impl Iterator<Item = WitnessRow> {
        let mut encoder = Encoder::default();
        let witness = atoms_id(&mut encoder, forest, self.0.clone());
        let size = self.0.iter().map(|atom| forest.size(atom.left)).fold(0, u64::saturating_add);
        let size = size.try_into().unwrap_or(u32::MAX);
        let domains = self.0.iter().map(move |atom| domain_id(&mut encoder, forest, atom.ty));
        domains.map(move |domain| WitnessRow { domain, witness, size, entry })
    }
}

fn applied(domain: Type, next: &Move) -> Option<Atom> {
    if let Move::Apply(left, right) = *next { Some(Atom::new(domain, left, right)) } else { None }
}

impl Argument {
    pub(crate) fn new(name: String, atom: Atom, forest: &Forest, show: impl Fn(Tree) -> String) -> Argument {
        let other = (atom.left != atom.right).then_some(atom.right);
        Argument {
            name,
            tree: to_ternary(forest, atom.left),
            shown: show(atom.left),
            other: other.and_then(|tree| to_ternary(forest, tree)),
            other_shown: other.map(show),
        }
    }
}

/// Writes down what the kernel reaches. Its trees last only while it checks, so they are printed at once.
struct Path<'a> {
    workspace: &'a Workspace,
    statement: ClaimId,
    conclusion: usize,
    moves: &'a [Move],
    /// The moves that lead to the results.
    leading: usize,
    /// The type of each atom reached so far.
    types: Vec<Type>,
    results: Option<Results>,
    steps: std::collections::VecDeque<[String; 2]>,
    omitted: usize,
}

impl Observer for Path<'_> {
    fn reached(&mut self, forest: &Forest, values: Atom) {
        let printer = || self.workspace.claim_printer(self.statement, forest);
        if self.types.len() == self.leading {
            let printer = printer();
            let is_equation = self.types.is_empty() && values.ty == Type::TREE;
            let show = |tree| {
                if is_equation { printer.result(self.conclusion, tree) } else { printer.tree(tree, Some(values.ty)) }
            };
            let right = (values.left != values.right).then(|| show(values.right));
            let ty = if values.ty == Type::TREE { "Tree".to_owned() } else { printer.ty(values.ty) };
            self.results = Some(Results { left: show(values.left), right, ty });
        }
        let stream = self.types.last().copied().filter(|&ty| forest.layer(ty).is_some());
        if let Some(stream) = stream.filter(|_| self.types.len() > self.leading) {
            let printer = printer();
            self.steps.push_back(
                [values.left, values.right].map(|step| show_step(&printer, forest, step, values.ty, stream)),
            );
            if self.steps.len() > PREFIX_STEPS {
                self.steps.pop_front();
                self.omitted += 1;
            }
        }
        self.types.push(values.ty);
    }
}

/// One step of a stream, without the rest of the stream and the constructors around that.
fn show_step(printer: &Printer, forest: &Forest, step: Tree, layer: Type, stream: Type) -> String {
    let has_field = |ty: Type, wanted: Type| forest.cases(ty).iter().any(|case| case.fields.contains(&wanted));
    let leads_on = |ty: Type| ty == stream || has_field(ty, stream);
    let (mut shown, mut parts) = (Vec::new(), vec![(step, layer)]);
    while let Some((tree, ty)) = parts.pop() {
        let mut cases = forest.cases(ty).iter().filter(|case| case.fields.iter().any(|&field| leads_on(field)));
        match cases.find_map(|case| Some((forest.fields(case, tree)?, &case.fields))) {
            _ if ty == stream => {}
            Some((fields, types)) => parts.extend(fields.into_iter().zip(types.iter().copied()).rev()),
            None => shown.push(printer.tree(tree, Some(ty))),
        }
    }
    shown.join(" ")
}

impl Counterexample {
    /// Reads the witness off a refutation that this replayer has accepted for the statement.
    pub(crate) fn of(replayer: &mut Replayer, certificate: Id, workspace: &Workspace, statement: ClaimId) -> Self {
        let Some((_, Evidence::Refutation(refutation), _)) = replayer.accepted(certificate) else {
            unreachable!("a Refuted verdict comes from a refutation")
        };
        let (refutation, source) = (refutation.clone(), workspace.statement(statement));
        let moves = &refutation.path[..];
        let leading = moves.iter().rposition(|next| matches!(next, Move::Apply(..))).map_or(0, |last| last + 1);
        let (types, steps) = Default::default();
        let conclusion = refutation.conclusion as usize;
        let mut path =
            Path { workspace, statement, conclusion, moves, leading, types, results: None, steps, omitted: 0 };
        replayer.observe(certificate, &mut path).expect("a certificate that was accepted is accepted again");

        let (forest, mut atoms) = (replayer.forest(), Arguments::of(replayer.forest(), &refutation).0);
        atoms.truncate(refutation.witness.len());
        let under_arrow = |(&ty, next)| applied(arrow_domains(forest, ty).next()?, next);
        atoms.extend(path.types.iter().zip(path.moves).filter_map(under_arrow));
        let printer = workspace.claim_printer(statement, forest);
        let mut names = source.variables.iter().chain(&source.arguments).cloned();
        let argument = |(index, atom): (usize, Atom)| {
            let name = names.next().unwrap_or_else(|| format!("x{index}"));
            Argument::new(name, atom, forest, |tree| printer.witness(index, tree, atom.ty))
        };
        let (left, right): (Vec<_>, Vec<_>) = path.steps.into_iter().map(|[left, right]| (left, right)).unzip();
        Counterexample {
            witness: atoms.into_iter().enumerate().map(argument).collect(),
            results: path.results.expect("the path reaches an atom after each move"),
            prefixes: (!left.is_empty()).then_some(Prefixes { omitted: path.omitted, left, right }),
        }
    }
}
