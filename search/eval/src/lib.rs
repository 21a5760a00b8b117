//! The fast tree-calculus evaluator of treecert. `docs/evaluator.md` gives its design and limits.
//!
//! A step is one call with a fork at its head. Every run is charged exactly the steps that the
//! rules take, however it was really carried out, so a budget is also a measure of cost.
#![forbid(unsafe_code)]

mod bridge;
mod code;
mod engine;
mod heap;
mod machine;
mod plan;
mod specialize;
mod ternary;
#[cfg(test)]
mod tests;

pub use ternary::TernaryError;

use bridge::Bridge;
use machine::Machine;
use plan::{Operation, Plan};
use std::io::Write;
use thiserror::Error;
use treecert_kernel::{Forest, Tree};

/// Why a run ended without a value.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum Stop {
    /// It used up its steps.
    #[error("the run did not finish within its steps")]
    Steps,
    /// It reached the limit of memory.
    #[error("the run reached the limit of memory")]
    Memory,
}

/// Evaluates expressions of one forest, and keeps what it learns of their programs.
#[derive(Debug)]
pub struct Evaluator {
    machine: Machine,
    bridge: Bridge,
    plan: Plan,
}

impl Default for Evaluator {
    fn default() -> Self {
        Evaluator::with_memory_limit(Evaluator::DEFAULT_MEMORY_LIMIT)
    }
}

impl Evaluator {
    /// The bytes of live trees and waiting calls that a run may hold, unless told otherwise.
    pub const DEFAULT_MEMORY_LIMIT: usize = 256 << 20;
    /// A higher limit than this counts as this one.
    pub const LARGEST_MEMORY_LIMIT: usize = 2 << 30;

    /// An evaluator whose runs stop when their live trees and waiting calls take more bytes.
    pub fn with_memory_limit(bytes: usize) -> Evaluator {
        let machine = Machine::new(bytes.min(Evaluator::LARGEST_MEMORY_LIMIT));
        Evaluator { machine, bridge: Bridge::default(), plan: Plan::default() }
    }

    /// The value of an expression with no symbols. The steps used are taken from `steps`.
    /// A part that occurs twice in the expression is evaluated, and charged, once.
    pub fn evaluate(&mut self, forest: &mut Forest, expression: Tree, steps: &mut u64) -> Result<Tree, Stop> {
        if !forest.has_call(expression) {
            return Ok(expression);
        }
        self.plan.lay_out(forest, expression, &mut self.bridge, &mut self.machine.heap);
        let value = self.plan.carry_out(&mut self.machine, steps)?;
        Ok(self.bridge.export(forest, &mut self.machine, value))
    }

    /// The exact number of steps that an expression takes, if that is at most `limit`.
    pub fn count_steps(&mut self, forest: &Forest, expression: Tree, limit: u64) -> Result<u64, Stop> {
        let mut steps = limit;
        self.plan.lay_out(forest, expression, &mut self.bridge, &mut self.machine.heap);
        self.plan.carry_out(&mut self.machine, &mut steps).map(|_| limit - steps)
    }

    /// Reads one tree a line in ternary, applies the first to the rest, and writes the result as a line.
    pub fn apply_ternary(&mut self, text: &str, steps: &mut u64, output: &mut dyn Write) -> Result<(), TernaryError> {
        let trees = ternary::read(&mut self.machine.heap, text)?;
        let (&function, arguments) = trees.split_first().ok_or(TernaryError::Empty)?;
        let operations = &mut self.plan.operations;
        *operations = vec![Operation::Fixed(function)];
        for &argument in arguments {
            operations.extend([Operation::Fixed(argument), Operation::Call(operations.len() - 1, operations.len())]);
        }
        let value = self.plan.carry_out(&mut self.machine, steps)?;
        Ok(ternary::write(&mut self.machine, value, output)?)
    }
}
