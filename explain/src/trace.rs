//! The rule firings of one step, as the kernel makes them.

use crate::limits::FIRINGS;
use serde::Serialize;
use treecert_kernel::{Atom, Forest, Node, Observer, Proof, Step, Tree};
use treecert_lang::Printer;

/// The most bytes that are shown of one tree.
const WIDTH: usize = 70;

/// The rule firings of one step.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Trace {
    /// The step's number, as `--steps` gives it.
    pub step: usize,
    /// How many rules it fired.
    pub count: usize,
    /// The first of them.
    pub firings: Vec<Firing>,
}

/// One rule, fired on one call.
#[derive(Clone, Debug, Serialize)]
pub struct Firing {
    /// `constant`, `share`, `on-leaf`, `on-stem`, `on-fork` or `identity`.
    pub rule: &'static str,
    /// The function as source.
    pub function: String,
    /// Its argument as source.
    pub argument: String,
}

/// Keeps the firings between two steps.
pub(crate) struct Tracer<'a, P> {
    /// How many steps are still to pass before the wanted one. It is `None` once that has passed.
    pub before: Option<usize>,
    pub printer: P,
    pub trace: &'a mut Trace,
}

/// Makes a printer for any forest.
pub(crate) trait Printers {
    fn printer<'f>(&'f self, forest: &'f Forest) -> Printer<'f>;
}

impl<P: Printers> Observer for Tracer<'_, P> {
    fn stepped(&mut self, _: &Proof, _: &Step) {
        self.before = self.before.and_then(|steps| steps.checked_sub(1));
    }

    fn reached(&mut self, _: &Forest, _: Atom) {
        self.before = self.before.and_then(|steps| steps.checked_sub(1));
    }

    fn fired(&mut self, forest: &Forest, f: Tree, x: Tree) {
        let (Some(0), Node::Fork(left, right)) = (self.before, forest.node(f)) else { return };
        self.trace.count += 1;
        if self.trace.count > FIRINGS {
            return;
        }
        let rule = match (forest.node(left), forest.node(x)) {
            (Node::Leaf, _) => "constant",
            (Node::Stem(_), _) => "share",
            (Node::Fork(Tree::LEAF, Tree::LEAF), _) if right == Tree::LEAF => "identity",
            (_, Node::Leaf) => "on-leaf",
            (_, Node::Stem(_)) => "on-stem",
            _ => "on-fork",
        };
        let mut printer = self.printer.printer(forest);
        printer.set_limit(WIDTH);
        self.trace.firings.push(Firing { rule, function: printer.tree(f, None), argument: printer.tree(x, None) });
    }
}

impl std::fmt::Display for Trace {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(out, "Step {} fires {}.", self.step, crate::model::counted(self.count, "rule"))?;
        for (number, Firing { rule, function, argument }) in (1..).zip(&self.firings) {
            writeln!(out, "{number:>6}  {rule:8}  {}  ·  {}", crate::plain(function), crate::plain(argument))?;
        }
        match self.count - self.firings.len() {
            0 => Ok(()),
            more => writeln!(out, "and {more} more"),
        }
    }
}
