//! The fast tree-calculus evaluator of treecert.

use treecert_kernel::{Forest, Tree};

/// Why a run ended without a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It used up its steps.
    Steps,
    /// It reached the limit of memory.
    Memory,
}

/// Evaluates expressions of one forest, and keeps what it learns of their programs.
#[derive(Debug, Default)]
pub struct Evaluator {}

impl Evaluator {
    /// The value of an expression with no symbols. The steps used are taken from `steps`.
    pub fn evaluate(&mut self, forest: &mut Forest, expression: Tree, steps: &mut u64) -> Result<Tree, Stop> {
        use treecert_kernel::Node::*;
        fn call(forest: &mut Forest, f: Tree, x: Tree, steps: &mut u64, depth: u32) -> Result<Tree, Stop> {
            let Fork(a, b) = forest.node(f) else { return Ok(forest.call(f, x)) };
            *steps = steps.checked_sub(1).ok_or(Stop::Steps)?;
            let depth = depth.checked_sub(1).ok_or(Stop::Memory)?;
            match (forest.node(a), forest.node(x)) {
                (Leaf, _) => Ok(b),
                (Stem(a), _) => {
                    let g = call(forest, a, x, steps, depth)?;
                    if let Fork(Tree::LEAF, k) = forest.node(g) {
                        return Ok(k);
                    }
                    let y = call(forest, b, x, steps, depth)?;
                    call(forest, g, y, steps, depth)
                }
                (Fork(a, _), Leaf) => Ok(a),
                (Fork(_, b), Stem(u)) => call(forest, b, u, steps, depth),
                (Fork(..), Fork(u, v)) => {
                    call(forest, b, u, steps, depth).and_then(|g| call(forest, g, v, steps, depth))
                }
                _ => unreachable!(),
            }
        }
        if !forest.has_call(expression) {
            return Ok(expression);
        }
        let node = forest.node(expression);
        let parts = node.children().map(|part| self.evaluate(forest, part, steps)).collect::<Result<Vec<_>, _>>()?;
        match node {
            Call(..) => call(forest, parts[0], parts[1], steps, 10_000),
            Stem(_) => Ok(forest.stem(parts[0])),
            _ => Ok(forest.fork(parts[0], parts[1])),
        }
    }
}
