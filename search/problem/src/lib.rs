//! What treecert's readers hand to its search, and what the search hands back.
//!
//! Everything in a [`Problem`] except its claim is a hint: a wrong one can waste time, but the
//! replayer never sees it.

mod dice;
mod outcome;
mod source;
mod transfer;
mod typing;

pub use dice::Dice;
pub use outcome::{Budget, Found, Lemma, Open, Outcome, Reason, Witness};
pub use source::{Arm, Source};
pub use transfer::Transfer;
pub use typing::{is_typing, typings};

use treecert_kernel::{Claim, Forest, Tree, Type};

/// One claim with what is known of its programs, in a forest of its own.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The home of every handle below.
    pub forest: Forest,
    /// What to prove or refute. Each variable's type is its first premise of the form `x ~T x`.
    pub claim: Claim,
    /// The definitions that the claim and its types reach, each after those that it uses.
    pub definitions: Vec<Definition>,
    /// A few more of the file's own functions, from which the refuter may draw arguments.
    /// There are some only when the claim takes a function or a stream.
    pub spares: Vec<Tree>,
    /// The types that those definitions build or match on, as candidates for a helper's type.
    pub types: Vec<Type>,
    /// Calls of a recursive definition on too few arguments that the compiler has already made.
    pub folded: Vec<Folded>,
    /// The variable named in `by induction`.
    pub induction: Option<u32>,
    /// The measure that the user gave, as expressions over the claim's variables.
    pub measure: Vec<Tree>,
}

/// A named program.
#[derive(Clone, Debug)]
pub struct Definition {
    /// Its name, for messages only.
    pub name: String,
    /// Its compiled tree.
    pub tree: Tree,
    /// How many parameters the source binds; 0 if it binds none.
    pub arity: usize,
    /// Whether `tree` itself is what its recursive calls, or those of its `with` group, apply.
    pub recursive: bool,
    /// The arrow types that the source gives it, at the instances in use. None is taken on trust.
    pub signatures: Vec<Type>,
    /// Its body before bracket abstraction, if it has one.
    pub source: Option<Source>,
}

/// A partial application that stands in compiled code as its result.
#[derive(Clone, Debug)]
pub struct Folded {
    /// The tree of the recursive definition.
    pub function: Tree,
    /// The closed trees that it was applied to.
    pub arguments: Vec<Tree>,
    /// What came out.
    pub result: Tree,
}
