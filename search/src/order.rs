//! The lexicographic path order, which tells the direction in which an equation simplifies.
//! A function outranks those that are smaller trees, as it does all that it calls, and constructors rank lowest.

use crate::expr::{Exprs, sides};
use treecert_kernel::{Claim, Forest, Node, Tree};

/// Whether rewriting the first expression to the second always makes progress.
pub fn is_above(forest: &Forest, large: Tree, small: Tree) -> bool {
    if large == small || forest.number(large).is_some() || forest.is_closed(large) {
        return false;
    } else if forest.is_closed(small) {
        return true;
    } else if forest.number(small).is_some() {
        return forest.mentions(large, small);
    }
    let ((ours, our_parts), (theirs, their_parts)) = (top(forest, large), top(forest, small));
    if our_parts.iter().any(|&part| part == small || is_above(forest, part, small)) {
        return true;
    }
    let first_difference = our_parts.iter().zip(&their_parts).find(|(ours, theirs)| ours != theirs);
    let wins = ours > theirs || (ours == theirs && first_difference.is_some_and(|(&a, &b)| is_above(forest, a, b)));
    wins && their_parts.iter().all(|&part| is_above(forest, large, part))
}

/// The rank of the highest function that a claim calls.
pub fn highest_function(forest: &Forest, claim: &Claim) -> u64 {
    let calls = sides(claim.premises.iter().chain(&claim.conclusions)).flat_map(|side| forest.call_subterms(side));
    calls.map(|call| top(forest, call).0.0).max().unwrap_or(0)
}

/// The rank of an expression's top, and what lies under it.
fn top(forest: &Forest, expr: Tree) -> ((u64, Tree), Vec<Tree>) {
    match (forest.node(expr), forest.spine(expr)) {
        (Node::Call(..), (head, arguments)) if forest.is_closed(head) => ((forest.size(head), head), arguments),
        (Node::Call(..), (head, arguments)) => ((1, Tree::LEAF), [&[head], &arguments[..]].concat()),
        (node, _) => ((0, Tree::LEAF), node.children().collect()),
    }
}
