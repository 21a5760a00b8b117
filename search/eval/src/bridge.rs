//! Carries trees between a forest and the heap, each shared part once.

use crate::heap::{FORK, Heap, LEAF, STEM, Value};
use crate::machine::Machine;
use treecert_kernel::{Forest, Map, Node, Tree};

const ABSENT: Value = Value::marker(0);

/// Which fixed cells stand for which trees of one forest.
#[derive(Debug, Default)]
pub(crate) struct Bridge {
    values: Vec<Value>,
    /// By fixed index. A leaf says that the tree is not known.
    trees: Vec<Tree>,
    exported: Map<Value, Tree>,
    importing: Vec<Tree>,
    exporting: Vec<Value>,
}

impl Bridge {
    /// The fixed copy of a closed tree.
    pub(crate) fn import(&mut self, forest: &Forest, heap: &mut Heap, root: Tree) -> Value {
        if self.values.len() <= root.index() {
            self.values.resize(root.index() + 1, ABSENT);
            self.values[Tree::LEAF.index()] = Value::LEAF;
        }
        if self.values[root.index()] == ABSENT {
            self.importing.push(root);
        }
        while let Some(&tree) = self.importing.last() {
            let (kind, left, right) = match forest.node(tree) {
                Node::Stem(a) => (STEM, a, Tree::LEAF),
                Node::Fork(a, b) => (FORK, a, b),
                _ => panic!("an expression to evaluate holds no symbol"),
            };
            match (self.values[left.index()], self.values[right.index()]) {
                (ABSENT, _) => self.importing.push(left),
                (_, ABSENT) => self.importing.push(right),
                (left, right) => {
                    let value = heap.fix(kind, left, right);
                    self.values[tree.index()] = value;
                    self.remember(value, tree);
                    self.importing.pop();
                }
            }
        }
        self.values[root.index()]
    }

    /// The same tree in the forest.
    pub(crate) fn export(&mut self, forest: &mut Forest, machine: &mut Machine, root: Value) -> Tree {
        if let Some(tree) = self.known(root) {
            return tree;
        }
        let mut tree = Tree::LEAF;
        self.exporting.push(root);
        while let Some(&value) = self.exporting.last() {
            let cell = machine.settle(value);
            match (self.known(cell.left), self.known(cell.right)) {
                (None, _) => self.exporting.push(cell.left),
                (_, None) => self.exporting.push(cell.right),
                (Some(left), Some(right)) => {
                    tree = if value.kind() == STEM { forest.stem(left) } else { forest.fork(left, right) };
                    self.remember(value, tree);
                    self.exporting.pop();
                }
            }
        }
        self.exported.clear();
        self.exported.shrink_to(256);
        tree
    }

    fn known(&self, value: Value) -> Option<Tree> {
        match value.fixed_index() {
            Some(index) => self.trees.get(index).copied().filter(|&tree| tree != Tree::LEAF),
            None if value.kind() == LEAF => Some(Tree::LEAF),
            None => self.exported.get(&value).copied(),
        }
    }

    fn remember(&mut self, value: Value, tree: Tree) {
        if let Some(index) = value.fixed_index() {
            if self.trees.len() <= index {
                self.trees.resize(index + 1, Tree::LEAF);
            }
            self.trees[index] = tree;
        } else {
            self.exported.insert(value, tree);
        }
    }
}
