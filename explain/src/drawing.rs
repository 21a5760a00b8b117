//! Lays a tree out for drawing.

use crate::Mark;
use crate::voice::Voice;
use treecert_kernel::{Node, Tree};

/// The most nodes of one drawing, and of a closed subtree that is drawn in full.
const NODES: usize = 48;
const CLOSED: u64 = 31;

impl Voice<'_> {
    /// The nodes of a tree in preorder, with its unknowns marked and its large parts folded. A leaf alone is not drawn.
    pub fn drawing(&self, root: Tree) -> Vec<Mark> {
        let (mut marks, mut pending) = (Vec::new(), Vec::from_iter((root != Tree::LEAF).then_some(root)));
        while let Some(tree) = pending.pop() {
            let is_large = marks.len() >= NODES || (self.forest.is_closed(tree) && self.forest.size(tree) > CLOSED);
            marks.push(match self.forest.node(tree) {
                Node::Symbol(_) => Mark::Symbol(self.printer.tree(tree, None)),
                node @ (Node::Leaf | Node::Stem(_) | Node::Fork(..)) if !is_large || tree == Tree::LEAF => {
                    pending.extend(node.children().rev());
                    Mark::Node(node.children().count() as u8)
                }
                _ => Mark::Folded(self.printer.tree(tree, None).chars().take(40).collect()),
            });
        }
        marks
    }
}
