//! Names the unknowns of an outline, and turns its trees into spans.

use crate::model::{Span, listed, says};
use crate::outline::{Origin, Outline};
use treecert_kernel::{Atom, Forest, Node, Set, Tree, Type};
use treecert_lang::Printer;

/// A printer, and the forest that it prints from.
pub(crate) struct Voice<'a> {
    pub printer: Printer<'a>,
    pub forest: &'a Forest,
}

impl Voice<'_> {
    /// Gives the stated unknowns these names. A piece of `xs` is `xs1`, and the partner of `f` is `f'`.
    /// Returns the name of each unknown.
    pub fn name(&mut self, outline: &Outline, stated: &[String], variables: usize) -> Vec<String> {
        let Some(typings) = &outline.typings else { return Vec::new() };
        let usual = self.printer.set_claim(typings, &[]);
        let mut spare: Vec<&String> = usual.iter().filter(|name| !stated.contains(name)).collect();
        let (mut given, mut taken) = (stated.iter(), Set::from_iter(stated.iter().cloned()));
        let mut names: Vec<String> = Vec::new();
        for (index, unknown) in outline.unknowns.iter().enumerate() {
            let mut free = |stem: &str, first: Option<String>| {
                let numbered = (1..).map(|number| format!("{}{number}", stem.trim_end_matches(char::is_numeric)));
                first.into_iter().chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default()
            };
            let own = if index < variables || unknown.origin == Origin::Stated { given.next() } else { None };
            names.push(match (own, unknown.origin) {
                (Some(name), _) => name.clone(),
                (_, Origin::Piece(whole)) => free(names[whole as usize].trim_end_matches('\''), None),
                (_, Origin::Partner(other)) => free("y", Some(format!("{}'", names[other as usize]))),
                _ => {
                    // The printer hands out the usual names of a type in order, so take the first that is left.
                    let is_alike = |name: &&String| {
                        usual.iter().zip(&outline.unknowns).any(|(other, its)| other == *name && its.ty == unknown.ty)
                    };
                    let first = spare.iter().position(is_alike).map(|place| spare.remove(place).clone());
                    free(&usual[index], first)
                }
            });
        }
        self.printer.set_claim(typings, &names)
    }

    pub fn term(&self, tree: Tree) -> Span {
        Span::Code(self.printer.tree(tree, None))
    }

    /// A term that is read as the sides of this atom are.
    pub fn side(&self, tree: Tree, atom: Atom) -> Span {
        Span::Code(self.printer.side(tree, atom))
    }

    pub fn ty(&self, ty: Type) -> Span {
        Span::Code(self.printer.ty(ty))
    }

    pub fn atom(&self, atom: Atom) -> Vec<Span> {
        let is_unknown = |side| matches!(self.forest.node(side), Node::Symbol(_) | Node::Call(..));
        match atom {
            Atom { ty: Type::TREE, left, right } if left == right && self.forest.has_call(left) => {
                says![self.term(left), " finishes"]
            }
            // TIP has no form for membership.
            Atom { ty, left, right } if left == right && (ty == Type::TREE || is_unknown(left)) => {
                says![Span::Code(format!("{} : {}", self.printer.side(left, atom), self.printer.ty(ty)))]
            }
            _ => says![Span::Code(self.printer.atom(atom))],
        }
    }

    /// Each different atom once, joined by "and".
    pub fn atoms(&self, atoms: &[Atom]) -> Vec<Span> {
        let mut seen = Set::default();
        listed(atoms.iter().filter(|&&atom| seen.insert(atom)).map(|&atom| self.atom(atom)), " and ")
    }

    /// The shape that a case gives to a term of this type.
    pub fn shape(&self, ty: Type, shape: Atom) -> Span {
        let [term, shape] = [shape.left, shape.right].map(|side| self.printer.side(side, Atom { ty, ..shape }));
        Span::Code(if term.contains(" == ") { format!("({term}) = {shape}") } else { format!("{term} = {shape}") })
    }

    /// A measure: its parts in order, each a sum of sizes. A summand is read at the type of the one
    /// in its place in `like`, and a constant there is shown as its size.
    pub fn measure(&self, parts: &[Vec<Tree>], like: &[Vec<Tree>]) -> Span {
        let summand = |tree: Tree, like: Tree| match self.forest.is_closed(like) {
            true => self.forest.size(tree).to_string(),
            false => self.printer.side(tree, Atom::new(Type::TREE, like, like)),
        };
        let sum = |(part, like): (&Vec<Tree>, &Vec<Tree>)| {
            Vec::from_iter(part.iter().zip(like).map(|(&tree, &like)| summand(tree, like))).join(" + ")
        };
        let text = Vec::from_iter(parts.iter().zip(like).map(sum)).join(", ");
        Span::Code(if parts.len() == 1 { text } else { format!("({text})") })
    }
}
