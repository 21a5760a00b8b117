//! Trees as text: `0` for a leaf, `1` for a stem and `2` for a fork, in preorder.

use crate::Stop;
use crate::heap::{FORK, Heap, STEM, Value};
use crate::machine::Machine;
use std::io::{self, Write};
use thiserror::Error;

/// Why [`Evaluator::apply_ternary`](crate::Evaluator::apply_ternary) printed no whole result.
#[derive(Debug, Error)]
pub enum TernaryError {
    /// The text holds no tree.
    #[error("there is no tree to evaluate")]
    Empty,
    /// A line is not one tree.
    #[error("line {line}, column {column}: {cause}")]
    Malformed {
        /// Counted from 1.
        line: usize,
        /// Counted from 1, in characters.
        column: usize,
        /// What is wrong there.
        cause: &'static str,
    },
    /// The run did not finish.
    #[error(transparent)]
    Stopped(#[from] Stop),
    /// The result could not be written.
    #[error("cannot write the result: {0}")]
    Output(#[from] io::Error),
}

/// The tree on each line that is not blank.
pub(crate) fn read(heap: &mut Heap, text: &str) -> Result<Vec<Value>, TernaryError> {
    let mut trees = Vec::new();
    for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        let digits = line.trim_ascii().as_bytes();
        let indent = line.len() - line.trim_ascii_start().len();
        if let Some((offset, cause)) = fault(digits) {
            return Err(TernaryError::Malformed { line: index + 1, column: indent + offset + 1, cause });
        }
        for digit in digits.iter().rev() {
            let mut child = || trees.pop().expect("a line that was checked");
            let tree = match digit {
                b'0' => Value::LEAF,
                b'1' => heap.fix(STEM, child(), Value::LEAF),
                _ => heap.fix(FORK, child(), child()),
            };
            trees.push(tree);
        }
    }
    Ok(trees)
}

fn fault(digits: &[u8]) -> Option<(usize, &'static str)> {
    let mut missing = usize::from(!digits.is_empty());
    for (offset, &digit) in digits.iter().enumerate() {
        match digit {
            b'0'..=b'2' if missing == 0 => return Some((offset, "the tree has ended, but the line goes on")),
            b'0'..=b'2' => missing = missing - 1 + usize::from(digit - b'0'),
            _ => return Some((offset, "expected 0, 1 or 2")),
        }
    }
    (missing > 0).then_some((digits.len(), "the line ends before the tree does"))
}

/// Writes one line. The text of a tree with shared parts may not fit in memory, so none is kept.
pub(crate) fn write(machine: &mut Machine, root: Value, output: &mut dyn Write) -> io::Result<()> {
    let mut output = io::BufWriter::with_capacity(1 << 16, output);
    let mut pending = vec![root];
    while let Some(value) = pending.pop() {
        output.write_all(&[b'0' + value.kind() as u8])?;
        match value.kind() {
            STEM => pending.push(machine.settle(value).left),
            FORK => pending.extend([machine.settle(value).right, machine.settle(value).left]),
            _ => {}
        }
    }
    output.write_all(b"\n")?;
    output.flush()
}
