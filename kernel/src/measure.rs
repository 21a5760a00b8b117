//! The order that licenses recursion: lists of trees, compared lexicographically by size.

use crate::{Forest, Node, Reject, Tree};
use std::collections::BTreeMap;

/// Checks that `new` is below `old` in every instance. A tree's size is least when each symbol is a
/// leaf, and grows with each symbol as many times as that occurs.
pub(crate) fn require_descent(forest: &mut Forest, new: &[Tree], old: &[Tree]) -> Result<(), Reject> {
    for (&new, &old) in new.iter().zip(old) {
        let (used, allowed) = (occurrences(forest, new)?, occurrences(forest, old)?);
        let fewer = used.iter().all(|(symbol, count)| Some(count) <= allowed.get(symbol));
        Reject::NoDescent.unless(fewer && forest.size(new) <= forest.size(old))?;
        if forest.size(new) < forest.size(old) {
            return Ok(());
        }
    }
    Err(Reject::NoDescent)
}

fn occurrences(forest: &mut Forest, tree: Tree) -> Result<BTreeMap<Tree, u64>, Reject> {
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
    Ok(occurrences)
}
