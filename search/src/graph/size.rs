//! Compares measures as the kernel does, by the shapes that a graph knows.

use super::{Graph, Need, Term};
use smallvec::SmallVec;
use treecert_kernel::{Forest, Node, Tree};

/// A tree with much sharing is given up on after this many nodes.
const MAX_VISITS: u32 = 400;

/// The size if each unknown part is a leaf, and those parts, each as often as it occurs.
#[derive(Default)]
struct Size {
    least: u64,
    unknown: SmallVec<[Term; 8]>,
    visits: u32,
}

/// A measure, and the node for each of its variables.
type Measured<'a> = (&'a [Tree], &'a [Term]);

impl Graph {
    /// Whether one measure is below another in every instance, noting why.
    pub fn descends(&mut self, forest: &Forest, new: Measured, old: Measured, needs: &mut Vec<Need>) -> bool {
        for (&ours, &theirs) in new.0.iter().zip(old.0) {
            let (mut small, mut large) = (Size::default(), Size::default());
            self.weigh_tree(forest, ours, new.1, &mut small, needs);
            self.weigh_tree(forest, theirs, old.1, &mut large, needs);
            self.work += u64::from(small.visits + large.visits);
            if small.visits.max(large.visits) > MAX_VISITS || small.least > large.least {
                return false;
            }
            for part in small.unknown {
                let Some(index) = large.unknown.iter().position(|&other| self.equal(part, other)) else { return false };
                needs.push(Need::Equal(part, large.unknown.swap_remove(index)));
            }
            if small.least < large.least {
                return true;
            }
        }
        false
    }

    fn weigh_tree(&self, forest: &Forest, tree: Tree, slots: &[Term], size: &mut Size, needs: &mut Vec<Need>) {
        match forest.node(tree) {
            Node::Symbol(number) => self.weigh(forest, slots[number as usize], size, needs),
            node => {
                size.least += 1;
                node.children().for_each(|child| self.weigh_tree(forest, child, slots, size, needs));
            }
        }
    }

    fn weigh(&self, forest: &Forest, term: Term, size: &mut Size, needs: &mut Vec<Need>) {
        size.visits += 1;
        if let Some(tree) = self.literal(term, needs) {
            size.least = size.least.saturating_add(forest.size(tree).min(1 << 48));
            return;
        }
        size.least += 1;
        match self.open_shape(term, needs) {
            _ if size.visits > MAX_VISITS => {}
            Some(children) => children.iter().for_each(|&child| self.weigh(forest, child, size, needs)),
            None => size.unknown.push(term),
        }
    }
}
