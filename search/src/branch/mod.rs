//! Reasoning within one branch of a proof: each method here adds to a graph only what the kernel
//! will accept, and notes the steps for it.

mod define;
mod facts;
mod instantiate;
mod rules;
mod sameness;
mod saturate;
mod solve;
mod split;
mod unfold;

pub use rules::{Rule, Rules, Source};
pub use solve::{Goal, Room, Standing};

use crate::graph::{Need, Term};
use treecert_kernel::Type;

/// Why an expression is not known to finish, or an atom to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stuck {
    /// The shape of this node is needed, after this many shapes that were found.
    Shape(Term, u8),
    /// This atom is needed.
    Atom(Type, Term, Term),
    /// A call is not known to finish, and nothing in particular would help.
    Call,
}

/// Whether new lemmas may be proved on the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Only what is known already.
    Quick,
    /// Signatures, inclusions between types, and the types of closures too.
    Full,
}

/// Why the calls of an expression finish.
#[derive(Clone, Copy, Debug)]
pub enum Mode {
    /// The kernel has assumed the expression, at this event.
    Given(Need),
    /// That has to be shown, from this deep inside other unfoldings.
    Show(Effort, u8),
}
