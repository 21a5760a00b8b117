//! Runs one expression in the scope of a file.

use crate::{Error, Project};
use serde::Serialize;
use treecert_eval::Evaluator;
use treecert_kernel::{Forest, Tree};

/// The most nodes that are written as ternary text. A tree with shared parts can have far more.
const TERNARY_NODES: u64 = 1 << 24;
/// The length past which a value is elided.
const SHOWN_BYTES: usize = 1 << 20;

/// An expression to run, and the limits of the run.
#[derive(Clone, Copy, Debug)]
pub struct Evaluation<'a> {
    /// Its source.
    pub expression: &'a str,
    /// The source of the type to print its value at. With none, the expression's own is used.
    pub ty: Option<&'a str>,
    /// The most rule firings.
    pub steps: u64,
    /// The most bytes of live trees and waiting calls.
    pub memory: usize,
}

/// The value of an expression.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Evaluated {
    /// The value as source.
    pub shown: String,
    /// The value in ternary text, unless that is too long to write.
    pub tree: Option<String>,
    /// The rule firings that it took.
    pub steps: u64,
}

impl<'a> Evaluation<'a> {
    /// This expression, with limits that end a loop in some seconds.
    pub fn of(expression: &'a str) -> Self {
        Evaluation { expression, ty: None, steps: 2_000_000_000, memory: Evaluator::DEFAULT_MEMORY_LIMIT }
    }
}

impl Project {
    /// Runs an expression in the scope of the last file that was asked for, or of the prelude.
    pub fn evaluate(&mut self, evaluation: Evaluation) -> Result<Evaluated, Error> {
        let file = match self.files().last() {
            Some(&file) => file,
            None => self.add_text("expression.disp", "")?,
        };
        let workspace = &mut self.workspace;
        let (expression, own_type) = workspace.compile_expression(file, evaluation.expression)?;
        let ty = evaluation.ty.map(|text| workspace.compile_type(file, text)).transpose()?.or(own_type);
        let (mut evaluator, mut left) = (Evaluator::with_memory_limit(evaluation.memory), evaluation.steps);
        let value = evaluator.evaluate(workspace.forest_mut(), expression, &mut left)?;
        let mut printer = workspace.printer(file, workspace.forest());
        printer.set_limit(SHOWN_BYTES);
        let (shown, tree) = (printer.tree(value, ty), to_ternary(workspace.forest(), value));
        Ok(Evaluated { shown, tree, steps: evaluation.steps - left })
    }
}

/// A closed tree as text: `0` for a leaf, `1` for a stem and `2` for a fork, in preorder.
/// `None` if it has more than 2^24 nodes.
pub fn to_ternary(forest: &Forest, root: Tree) -> Option<String> {
    if !forest.is_closed(root) || forest.size(root) > TERNARY_NODES {
        return None;
    }
    let (mut text, mut pending) = (String::new(), vec![root]);
    while let Some(tree) = pending.pop() {
        let before = pending.len();
        pending.extend(forest.node(tree).children().rev());
        text.push(['0', '1', '2'][pending.len() - before]);
    }
    Some(text)
}
