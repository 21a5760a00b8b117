//! Trees and expressions, each stored once, so that equal handles mean equal trees.

use crate::types::Code;
use crate::{Former, Map, Reject, Type, limits};
use std::sync::atomic::{AtomicU64, Ordering};

/// A handle to a tree or an expression in one [`Forest`]. A child is always less than its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Tree(u32);

impl Tree {
    /// The leaf, which is also `true`, `0` and `nil`. It is the same handle in every forest.
    pub const LEAF: Tree = Tree(0);

    /// The position of this tree in its forest, for tables kept beside it.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The top node of a tree or an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// `t`
    Leaf,
    /// `t a`
    Stem(Tree),
    /// `t a b`
    Fork(Tree, Tree),
    /// A variable, or an unknown tree. No program can build or detect one.
    Symbol(u32),
    /// The call `f·x`, not yet made.
    Call(Tree, Tree),
}

impl Node {
    /// The children, from left to right.
    pub fn children(self) -> impl DoubleEndedIterator<Item = Tree> {
        match self {
            Node::Leaf | Node::Symbol(_) => [Tree::LEAF; 2].into_iter().take(0),
            Node::Stem(a) => [a; 2].into_iter().take(1),
            Node::Fork(a, b) | Node::Call(a, b) => [a, b].into_iter().take(2),
        }
    }

    /// The same kind of node over other children.
    pub fn map(self, mut child: impl FnMut(Tree) -> Tree) -> Node {
        match self {
            Node::Leaf | Node::Symbol(_) => self,
            Node::Stem(a) => Node::Stem(child(a)),
            Node::Fork(a, b) => Node::Fork(child(a), child(b)),
            Node::Call(f, x) => Node::Call(child(f), child(x)),
        }
    }
}

/// The mark of an expression that holds a call. Each other bit stands for a set of symbols.
pub(crate) const CALLS: u64 = 1 << 63;

#[derive(Clone, Debug)]
struct Entry {
    node: Node,
    marks: u64,
    size: u64,
    /// The stamp under which it was last built.
    built: u32,
}

/// A number that no other forest has, not even a clone.
#[derive(Debug)]
struct Stamp(u64);

impl Clone for Stamp {
    fn clone(&self) -> Stamp {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Stamp(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The home of trees, expressions and types. A handle means something only in its own forest.
#[derive(Clone, Debug)]
pub struct Forest {
    /// The work that one check may do, if that is to be less than [`limits::WORK`].
    pub allowance: u64,
    entries: Vec<Entry>,
    handles: Map<Node, Tree>,
    pub(crate) codes: Vec<Code>,
    pub(crate) types: Map<Former, Type>,
    stamp: Stamp,
    work: u64,
    /// How many different nodes were built under this stamp, whether or not they were here before.
    built: usize,
    /// The most work, during a check.
    limit: Option<u64>,
}

/// What [`fold`] does with a subtree.
pub(crate) enum Visit {
    Done(Tree),
    Instead(Tree),
    Rebuild,
}

impl Default for Forest {
    fn default() -> Self {
        let (entries, handles, codes, types, work, built, limit) = Default::default();
        let (allowance, stamp) = (u64::MAX, Stamp(0).clone());
        let mut forest = Forest { allowance, entries, handles, codes, types, stamp, work, built, limit };
        forest.add(Node::Leaf);
        forest.add_tree_type();
        forest
    }
}

impl Forest {
    /// The one handle of this node. A call whose head is a leaf or a stem is built at once.
    pub fn add(&mut self, node: Node) -> Tree {
        let node = match node {
            Node::Call(Tree::LEAF, x) => Node::Stem(x),
            Node::Call(f, x) if let Node::Stem(a) = self.node(f) => Node::Fork(a, x),
            _ => node,
        };
        let stamp = self.stamp.0 as u32;
        let tree = *self.handles.entry(node).or_insert_with(|| {
            let marks = match node {
                Node::Symbol(number) => 1 << (number % 63),
                Node::Call(..) => CALLS,
                _ => 0,
            };
            let mut entry = Entry { node, marks, size: 1, built: !stamp };
            for child in node.children() {
                entry.marks |= self.entries[child.index()].marks;
                entry.size = entry.size.saturating_add(self.entries[child.index()].size);
            }
            self.entries.push(entry);
            Tree(u32::try_from(self.entries.len() - 1).expect("fewer than 2^32 nodes"))
        });
        self.built += usize::from(std::mem::replace(&mut self.entries[tree.index()].built, stamp) != stamp);
        tree
    }

    /// `t a`
    pub fn stem(&mut self, a: Tree) -> Tree {
        self.add(Node::Stem(a))
    }

    /// `t a b`
    pub fn fork(&mut self, a: Tree, b: Tree) -> Tree {
        self.add(Node::Fork(a, b))
    }

    /// The variable or symbol with this number.
    pub fn symbol(&mut self, number: u32) -> Tree {
        self.add(Node::Symbol(number))
    }

    /// The expression `f·x`.
    pub fn call(&mut self, f: Tree, x: Tree) -> Tree {
        self.add(Node::Call(f, x))
    }

    /// The top node of a tree.
    pub fn node(&self, tree: Tree) -> Node {
        self.entries[tree.index()].node
    }

    /// Whether this is a plain tree, with no symbol and no call.
    pub fn is_closed(&self, tree: Tree) -> bool {
        self.marks(tree) == 0
    }

    /// Whether this expression holds a call.
    pub fn has_call(&self, tree: Tree) -> bool {
        self.marks(tree) & CALLS != 0
    }

    /// The number of nodes, each counted as often as it occurs. `u64::MAX` means at least that.
    pub fn size(&self, tree: Tree) -> u64 {
        self.entries[tree.index()].size
    }

    /// The units of work that the kernel has done in this forest.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// A handle means the same tree wherever it is met under the same stamp.
    pub fn stamp(&self) -> u64 {
        self.stamp.0
    }

    /// Puts `values[i]` for each symbol `i`, all at once. Rejects any other symbol.
    pub fn substitute(&mut self, tree: Tree, values: &[Tree]) -> Result<Tree, Reject> {
        let visit = |forest: &Forest, tree| match forest.node(tree) {
            Node::Symbol(n) => values.get(n as usize).map(|&v| Visit::Done(v)).ok_or(Reject::OutOfScope),
            _ if forest.marks(tree) & !CALLS == 0 => Ok(Visit::Done(tree)),
            _ => Ok(Visit::Rebuild),
        };
        fold(self, |forest| forest, tree, visit, |forest, node| Ok(forest.add(node)))
    }

    pub(crate) fn has(&self, tree: Tree) -> bool {
        tree.index() < self.entries.len()
    }

    pub(crate) fn marks(&self, tree: Tree) -> u64 {
        self.entries[tree.index()].marks
    }

    /// Every loop of the kernel pays here, which bounds both its time and its memory.
    pub(crate) fn spend(&mut self, units: usize) -> Result<(), Reject> {
        self.work = self.work.saturating_add(units as u64);
        let Some(limit) = self.limit else { return Ok(()) };
        Reject::TooMuchWork.unless(self.work <= limit).and(Reject::TooManyNodes.unless(self.built <= limits::NODES))
    }

    /// Runs a job under the kernel's limits, then forgets the trees that it built.
    /// The job must add no type, and must keep no new handle.
    pub(crate) fn scratch<T>(&mut self, job: impl FnOnce(&mut Forest) -> T) -> T {
        let (kept, stamp, work) = (self.entries.len(), self.stamp.0, self.allowance.min(limits::WORK));
        (self.limit, self.built, self.stamp) = (Some(self.work + work), 0, self.stamp.clone());
        let result = job(self);
        // Building a node misses the cache, and so takes as long as many firings.
        (self.limit, self.stamp, self.work) = (None, Stamp(stamp), self.work + 16 * self.built as u64);
        self.entries.drain(kept..).for_each(|entry| _ = self.handles.remove(&entry.node));
        result
    }
}

/// Rebuilds a tree from the leaves up, visiting each shared subtree once.
pub(crate) fn fold<C>(
    context: &mut C,
    forest: impl Fn(&mut C) -> &mut Forest,
    root: Tree,
    visit: impl Fn(&C, Tree) -> Result<Visit, Reject>,
    build: impl Fn(&mut C, Node) -> Result<Tree, Reject>,
) -> Result<Tree, Reject> {
    if let Visit::Done(result) = visit(context, root)? {
        return Ok(result);
    }
    let mut results = Map::with_capacity_and_hasher(14, Default::default());
    let mut stack = Vec::with_capacity(16);
    stack.push((root, false));
    while let Some((tree, parts_done)) = stack.pop() {
        forest(context).spend(1)?;
        let node = forest(context).node(tree);
        if parts_done || !results.contains_key(&tree) {
            match visit(context, tree)? {
                Visit::Done(result) => drop(results.insert(tree, result)),
                Visit::Instead(other) if parts_done => drop(results.insert(tree, results[&other])),
                Visit::Instead(other) => stack.extend([(tree, true), (other, false)]),
                Visit::Rebuild if parts_done => {
                    let result = build(context, node.map(|child| results[&child]))?;
                    results.insert(tree, result);
                }
                Visit::Rebuild => {
                    stack.push((tree, true));
                    stack.extend(node.children().rev().map(|child| (child, false)));
                }
            }
        }
    }
    Ok(results[&root])
}
