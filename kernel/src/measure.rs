//! The order that licenses recursion: lists of trees, compared lexicographically by size.

use crate::{Forest, Node, Reject, Tree};
use std::collections::BTreeMap;

/// The size of a tree with symbols: `least` if each symbol is a leaf, plus the growth of each
/// symbol as many times as it occurs.
struct Size {
    least: u64,
    occurrences: BTreeMap<Tree, u64>,
}

/// Checks that `new` is below `old` in every instance.
pub(crate) fn require_descent(forest: &mut Forest, new: &[Tree], old: &[Tree]) -> Result<(), Reject> {
    for (&new, &old) in new.iter().zip(old) {
        let (new, old) = (size(forest, new)?, size(forest, old)?);
        let fewer = |(symbol, count)| old.occurrences.get(symbol).is_some_and(|allowed| count <= allowed);
        Reject::NoDescent.unless(new.least <= old.least && new.occurrences.iter().all(fewer))?;
        if new.least < old.least {
            return Ok(());
        }
    }
    Err(Reject::NoDescent)
}

fn size(forest: &mut Forest, tree: Tree) -> Result<Size, Reject> {
    // No count below exceeds the whole size, so none overflows.
    Reject::TooLarge.unless(forest.size(tree) < u64::MAX)?;
    let (mut occurrences, mut pending) = (BTreeMap::new(), BTreeMap::from([(tree, 1)]));
    // A parent is greater than its children, so each count is complete when its turn comes.
    while let Some((part, count)) = pending.pop_last() {
        forest.spend(1)?;
        match forest.node(part) {
            Node::Symbol(_) => drop(occurrences.insert(part, count)),
            _ if forest.is_closed(part) => {}
            node => node.children().for_each(|child| *pending.entry(child).or_default() += count),
        }
    }
    Ok(Size { least: forest.size(tree), occurrences })
}
