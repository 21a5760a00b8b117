//! What is claimed, and the evidence that a certificate gives for it. This is data only.

use crate::{Tree, Type};

/// `left ~ty right`: both expressions finish, and their values are the same at the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atom {
    /// The type at which the sides are compared.
    pub ty: Type,
    /// The left expression.
    pub left: Tree,
    /// The right expression.
    pub right: Tree,
}

impl Atom {
    /// `left ~ty right`
    pub fn new(ty: Type, left: Tree, right: Tree) -> Atom {
        Atom { ty, left, right }
    }
}

/// For all trees put for the symbols `0..variables`, the premises imply the conclusions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    /// How many variables there are.
    pub variables: u32,
    /// What is assumed. A variable `x : T` is the premise `x ~T x`.
    pub premises: Vec<Atom>,
    /// What follows.
    pub conclusions: Vec<Atom>,
}

/// Why a claim is true, or why it is false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// Proves the first member's claim, together with those of the others.
    Proof(Vec<Member>),
    /// Refutes a claim.
    Refutation(Refutation),
}

impl Evidence {
    /// The claim that this would settle.
    pub fn claim(&self) -> Option<&Claim> {
        match self {
            Evidence::Proof(members) => members.first().map(|member| &member.claim),
            Evidence::Refutation(refutation) => Some(&refutation.claim),
        }
    }
}

/// One of some claims that are proved together, and may appeal to each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// What this member claims.
    pub claim: Claim,
    /// Trees over the claim's variables, compared lexicographically by size.
    pub measure: Vec<Tree>,
    /// The proof in preorder: each step works on the first goal that is still open.
    pub steps: Vec<Step>,
}

/// A proof step. Its trees are expressions over the *names* in scope: first the claim's variables,
/// then two more (left, right) for each field of each enclosing case and for each enclosing `Intro`.
/// A call in one of them stands for its result, so it must already be a fact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Evaluates `f·x` and records it as a fact.
    Run(Tree, Tree),
    /// The first call is a fact, and its run surely makes the second: that becomes a fact too.
    Invert([Tree; 2], [Tree; 2]),
    /// One branch for each constructor, given an atom that holds at a data type or at `Tree`.
    Split(Atom),
    /// Instantiates the cited lemma with this index.
    Use(u32, Vec<Tree>),
    /// Instantiates the member with this index, where the measure falls.
    Recurse(u32, Vec<Tree>),
    /// Applies an atom that holds at an arrow to two arguments that are the same.
    Apply(Atom, Tree, Tree),
    /// Adds the parts of the definition of an atom that holds.
    Open(Atom),
    /// Proves this atom first, then assumes it. Its calls need not be facts yet.
    Have(Atom),
    /// One branch for each atom of the goal or, if there is one, for each part of its definition.
    Each,
    /// Applies a goal at an arrow to two fresh symbols that are the same at the domain.
    Intro,
    /// The goal holds.
    Close,
    /// Takes one step on both sides of a goal at a `Codata` type.
    Observe,
    /// After `Observe`, closes the goal as an instance of the member with this index.
    Again(u32, Vec<Tree>),
}

/// Concrete trees on which a claim fails, and the way down to the place where it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refutation {
    /// The false claim.
    pub claim: Claim,
    /// A closed tree for each variable, on which the premises hold.
    pub witness: Vec<Tree>,
    /// The index of the conclusion that fails.
    pub conclusion: u32,
    /// Leads from that conclusion to two trees that differ at `Tree`, or share no constructor.
    pub path: Vec<Move>,
}

/// From an atom to one that it implies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// At an arrow: apply the sides to these closed trees, which are the same at the domain.
    Apply(Tree, Tree),
    /// The part with this index of the type's definition. For `x ~ y` the parts are, at
    /// `Data`, the fields; at `Refine`, `x ~ y`, `p·x = true` and `p·y = true`; at `Quotient`,
    /// `x ~ x`, `y ~ y` and `nf·x ~ nf·y`; at `Codata`, `step·x ~ step·y`.
    Part(u32),
}
