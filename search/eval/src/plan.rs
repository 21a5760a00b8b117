//! An expression as a list of operations, in the order in which they are carried out.

use crate::Stop;
use crate::bridge::Bridge;
use crate::heap::{FORK, Heap, STEM, Value};
use crate::machine::Machine;
use treecert_kernel::{Forest, Map, Node, Tree};

/// Each operation adds one value to the machine's stack, and names earlier ones by position.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Fixed(Value),
    Stem(usize),
    Fork(usize, usize),
    Call(usize, usize),
}

/// The operations of one expression. A part that occurs twice is evaluated once.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(crate) operations: Vec<Operation>,
    positions: Map<Tree, usize>,
    pending: Vec<Tree>,
}

impl Plan {
    /// Replaces the operations by those of this expression.
    pub(crate) fn lay_out(&mut self, forest: &Forest, root: Tree, bridge: &mut Bridge, heap: &mut Heap) {
        self.operations.clear();
        self.positions.clear();
        self.positions.shrink_to(64);
        self.pending.push(root);
        while let Some(&tree) = self.pending.last() {
            let node = forest.node(tree);
            let operation = if !forest.has_call(tree) {
                Operation::Fixed(bridge.import(forest, heap, tree))
            } else if let Some(part) = node.children().find(|part| !self.positions.contains_key(part)) {
                self.pending.push(part);
                continue;
            } else {
                match node {
                    Node::Stem(a) => Operation::Stem(self.positions[&a]),
                    Node::Fork(a, b) => Operation::Fork(self.positions[&a], self.positions[&b]),
                    Node::Call(f, x) => Operation::Call(self.positions[&f], self.positions[&x]),
                    Node::Leaf | Node::Symbol(_) => unreachable!("these hold no call"),
                }
            };
            self.positions.insert(tree, self.operations.len());
            self.operations.push(operation);
            self.pending.pop();
        }
    }

    /// The value of the last operation, which lasts until the machine is cleared.
    pub(crate) fn carry_out(&self, machine: &mut Machine, steps: &mut u64) -> Result<Value, Stop> {
        machine.clear();
        let mut value = Value::LEAF;
        for &operation in &self.operations {
            let at = |position: usize| machine.stack[position];
            value = match operation {
                Operation::Fixed(value) => value,
                Operation::Stem(a) => machine.heap.build(STEM, at(a), Value::LEAF),
                Operation::Fork(a, b) => machine.heap.build(FORK, at(a), at(b)),
                Operation::Call(f, x) => machine.call(at(f), at(x), steps)?,
            };
            machine.stack.push(value);
        }
        Ok(value)
    }
}
