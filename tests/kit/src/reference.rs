//! A plain evaluator, written from the rules alone, for the others to be compared with.

use std::rc::Rc;
use treecert_kernel::{Forest, Node, Tree};

/// A tree that shares no code with the product.
#[derive(Debug, PartialEq, Eq)]
pub enum Plain {
    /// `t`
    Leaf,
    /// `t a`
    Stem(Rc<Plain>),
    /// `t a b`
    Fork(Rc<Plain>, Rc<Plain>),
}

/// The value of `f·x`, or `None` if the steps run out. It recurses at most once for each step.
pub fn call(mut f: Rc<Plain>, mut x: Rc<Plain>, steps: &mut u64) -> Option<Rc<Plain>> {
    loop {
        let (left, right) = match &*f {
            Plain::Leaf => return Some(Rc::new(Plain::Stem(x))),
            Plain::Stem(a) => return Some(Rc::new(Plain::Fork(a.clone(), x))),
            Plain::Fork(left, right) => (left, right.clone()),
        };
        *steps = steps.checked_sub(1)?;
        (f, x) = match (&**left, &*x) {
            (Plain::Leaf, _) => return Some(right),
            (Plain::Stem(a), _) => {
                let function = call(a.clone(), x.clone(), steps)?;
                match &*function {
                    Plain::Fork(leaf, constant) if **leaf == Plain::Leaf => return Some(constant.clone()),
                    _ => (function, call(right, x, steps)?),
                }
            }
            (Plain::Fork(a, _), Plain::Leaf) => return Some(a.clone()),
            (Plain::Fork(_, b), Plain::Stem(u)) => (b.clone(), u.clone()),
            (Plain::Fork(..), Plain::Fork(u, v)) => (call(right, u.clone(), steps)?, v.clone()),
        };
    }
}

/// The value of an expression with no symbols, or `None` if the steps run out.
pub fn evaluate(forest: &mut Forest, expression: Tree, steps: &mut u64) -> Option<Tree> {
    let value = value(forest, expression, steps)?;
    Some(plant(forest, &value))
}

/// The same, outside the forest.
pub fn value(forest: &Forest, expression: Tree, steps: &mut u64) -> Option<Rc<Plain>> {
    Some(match forest.node(expression) {
        Node::Leaf => Rc::new(Plain::Leaf),
        Node::Stem(a) => Rc::new(Plain::Stem(value(forest, a, steps)?)),
        Node::Fork(a, b) => Rc::new(Plain::Fork(value(forest, a, steps)?, value(forest, b, steps)?)),
        Node::Call(f, x) => call(value(forest, f, steps)?, value(forest, x, steps)?, steps)?,
        Node::Symbol(_) => panic!("the reference evaluator takes no symbols"),
    })
}

/// The same tree in a forest.
pub fn plant(forest: &mut Forest, root: &Rc<Plain>) -> Tree {
    fn copy(forest: &mut Forest, tree: &Rc<Plain>, copies: &mut treecert_kernel::Map<*const Plain, Tree>) -> Tree {
        if let Some(&known) = copies.get(&Rc::as_ptr(tree)) {
            return known;
        }
        let node = match &**tree {
            Plain::Leaf => Node::Leaf,
            Plain::Stem(a) => Node::Stem(copy(forest, a, copies)),
            Plain::Fork(a, b) => Node::Fork(copy(forest, a, copies), copy(forest, b, copies)),
        };
        *copies.entry(Rc::as_ptr(tree)).or_insert(forest.add(node))
    }
    copy(forest, root, &mut Default::default())
}

/// The tree that some ternary text begins with.
pub fn from_ternary(forest: &mut Forest, text: &str) -> Tree {
    let mut trees = Vec::new();
    for digit in text.trim().bytes().rev() {
        let mut child = || trees.pop().expect("a whole tree");
        let node = match digit {
            b'0' => Node::Leaf,
            b'1' => Node::Stem(child()),
            _ => Node::Fork(child(), child()),
        };
        trees.push(forest.add(node));
    }
    trees.pop().expect("a whole tree")
}
