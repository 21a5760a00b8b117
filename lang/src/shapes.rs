//! The shapes that constructors get when the source gives none, and how a tree fits a shape.

use treecert_kernel::{Forest, Node, Tree};

/// A tree for each number, with no two alike: `t`, `t t`, `t (t t)`, `t t t` and so on, of logarithmic size.
pub(crate) fn tag(forest: &mut Forest, number: usize) -> Tree {
    match number {
        0 => Tree::LEAF,
        1 => forest.stem(Tree::LEAF),
        _ => {
            let rest = tag(forest, if number == 2 { 1 } else { (number - 3) / 2 });
            let side = if number % 2 == 1 { Tree::LEAF } else { forest.stem(Tree::LEAF) };
            if number == 2 { forest.stem(rest) } else { forest.fork(side, rest) }
        }
    }
}

/// The fields `0..count` in forks that nest to the right.
fn payload(forest: &mut Forest, count: usize) -> Tree {
    let last = forest.symbol(count as u32 - 1);
    (0..count as u32 - 1).rev().fold(last, |rest, field| {
        let field = forest.symbol(field);
        forest.fork(field, rest)
    })
}

/// The shape of the constructor with this rank among those with fields, or among those without.
fn ranked(forest: &mut Forest, fields: usize, rank: usize) -> Tree {
    if fields == 0 && rank == 0 {
        return Tree::LEAF;
    }
    let tag = tag(forest, rank - usize::from(fields == 0));
    if fields == 0 {
        return forest.stem(tag);
    }
    let payload = payload(forest, fields);
    forest.fork(tag, payload)
}

/// Shapes for constructors with so many fields. Types like `Bool`, `Nat`, `List` and `Pair` get the prelude's.
pub(crate) fn default_shapes(forest: &mut Forest, fields: &[usize]) -> Vec<Tree> {
    let alone = fields.iter().filter(|&&count| count > 0).count() == 1;
    let mut ranks = [0, 0];
    let shape = |&count: &usize| {
        let rank = &mut ranks[usize::from(count > 0)];
        *rank += 1;
        if alone && count > 1 { payload(forest, count) } else { ranked(forest, count, *rank - 1) }
    };
    fields.iter().map(shape).collect()
}

/// A shape with so many fields that overlaps none of those taken.
pub(crate) fn free_shape(forest: &mut Forest, fields: usize, taken: &[Tree]) -> Option<Tree> {
    (0..taken.len() + 16).find_map(|rank| {
        let shape = ranked(forest, fields, rank);
        [shape, forest.stem(shape)].into_iter().find(|&shape| taken.iter().all(|&other| clash(forest, shape, other)))
    })
}

/// Whether no tree has both shapes.
pub(crate) fn clash(forest: &Forest, one: Tree, other: Tree) -> bool {
    fit((forest, one), (forest, other), |_, _| {}) == Fit::Clash
}

/// How a partly known tree stands to a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fit {
    Fits,
    /// It depends on this symbol or call, and maybe on later ones.
    Needs(Tree),
    Clash,
}

/// Lays a shape over a tree, each in its own forest, and reports the part under each field.
pub(crate) fn fit(
    (home, shape): (&Forest, Tree),
    (forest, tree): (&Forest, Tree),
    mut field: impl FnMut(usize, Tree),
) -> Fit {
    let (mut needed, mut next, mut later) = (None, Some((shape, tree)), Vec::new());
    while let Some((shape, tree)) = next.take().or_else(|| later.pop()) {
        match (home.node(shape), forest.node(tree)) {
            (Node::Symbol(number), _) => field(number as usize, tree),
            (_, Node::Symbol(_) | Node::Call(..)) => needed = needed.or(Some(tree)),
            (Node::Leaf, Node::Leaf) => {}
            (Node::Stem(a), Node::Stem(b)) => next = Some((a, b)),
            (Node::Fork(a, b), Node::Fork(c, d)) => {
                next = Some((a, c));
                later.push((b, d));
            }
            _ => return Fit::Clash,
        }
    }
    needed.map_or(Fit::Fits, Fit::Needs)
}
