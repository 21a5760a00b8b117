//! A log of the prover's attempts on standard error, for work on the prover itself.
//! It exists only with the `trace` feature.

use crate::expr::Exprs;
use crate::prover::Prover;
use std::sync::LazyLock;
use treecert_kernel::{Atom, Claim, Node, Tree, Type};

static IS_ON: LazyLock<bool> = LazyLock::new(|| std::env::var_os("TREECERT_TRACE").is_some());

impl Prover {
    /// Writes a line after the steps spent so far, indented by the depth of the task in hand.
    pub fn log(&self, line: impl FnOnce() -> String) {
        if *IS_ON {
            eprintln!("{:>9}{}{}", self.spent(), "  ".repeat(self.tasks.len() + 1), line());
        }
    }

    /// An expression in a terse form that needs no types.
    pub fn show(&self, expr: Tree) -> String {
        match self.forest.node(expr) {
            Node::Leaf => "0".into(),
            _ if self.forest.size(expr) > 4 && self.names.contains_key(&expr) => self.names[&expr].clone(),
            _ if self.forest.is_closed(expr) && self.forest.size(expr) > 20 => format!("<{}>", expr.index()),
            Node::Symbol(number) => format!("v{number}"),
            Node::Stem(child) => format!("(t {})", self.show(child)),
            Node::Fork(Tree::LEAF, rest) => format!("(S {})", self.show(rest)),
            Node::Fork(first, rest) => format!("({}:{})", self.show(first), self.show(rest)),
            Node::Call(..) => {
                let (head, arguments) = self.forest.spine(expr);
                format!("({} {})", self.show(head), self.show_all(&arguments))
            }
        }
    }

    /// Some expressions, with spaces between them.
    pub fn show_all(&self, exprs: &[Tree]) -> String {
        exprs.iter().map(|&expr| self.show(expr)).collect::<Vec<_>>().join(" ")
    }

    /// Some atoms, with commas between them.
    pub fn show_atoms(&self, atoms: &[Atom]) -> String {
        let show = |atom: &Atom| match (self.show(atom.left), self.show(atom.right)) {
            (left, right) if atom.ty == Type::TREE => format!("{left} = {right}"),
            (left, right) if left == right => format!("{left} : {:?}", atom.ty),
            (left, right) => format!("{left} ~{:?} {right}", atom.ty),
        };
        atoms.iter().map(show).collect::<Vec<_>>().join(", ")
    }

    /// A claim.
    pub fn show_claim(&self, claim: &Claim) -> String {
        format!("{} ==> {}", self.show_atoms(&claim.premises), self.show_atoms(&claim.conclusions))
    }
}
