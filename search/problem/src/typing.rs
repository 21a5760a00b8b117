//! The premises of a claim that only give its variables their types.

use treecert_kernel::{Atom, Claim, Forest, Node};

/// Whether a premise only gives a type to a variable, or to two that are the same at it.
pub fn is_typing(forest: &Forest, atom: &Atom) -> bool {
    let is_paired = atom.left == atom.right || !forest.is_discrete(atom.ty);
    is_paired && [atom.left, atom.right].iter().all(|&side| matches!(forest.node(side), Node::Symbol(_)))
}

/// For each variable `x`, the index of its first premise of the form `x ~T x`, if it has one.
pub fn typings(forest: &Forest, claim: &Claim) -> Vec<Option<usize>> {
    let mut typings = vec![None; claim.variables as usize];
    for (index, premise) in claim.premises.iter().enumerate().rev() {
        if let (Node::Symbol(variable), true) = (forest.node(premise.left), premise.left == premise.right) {
            typings[variable as usize] = Some(index);
        }
    }
    typings
}
