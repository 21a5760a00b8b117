//! The trusted kernel of treecert: trees, types, claims and the steps that settle a claim.
//!
//! Nothing here searches, reads a file or recurses on its input. `docs/logic.md` gives each rule
//! with its soundness argument.
#![forbid(unsafe_code)]

mod claim;
mod forest;
mod hash;
mod machine;
mod measure;
mod proof;
mod refutation;
mod reject;
mod rules;
mod sameness;
mod state;
mod types;
mod verdict;

pub use claim::{Atom, Claim, Evidence, Member, Move, Refutation, Step};
pub use forest::{Forest, Node, Tree};
pub use hash::{Map, Set};
pub use proof::Proof;
pub use reject::{Reject, Rejected};
pub use state::{Fact, State};
pub use types::{Constructor, Former, Group, Type};
pub use verdict::{Observer, Verdict, Verified, check};

/// The limits past which the kernel rejects.
pub mod limits {
    /// Units of work for one certificate: a rule firing, a node visited or a fact examined.
    pub const WORK: u64 = 1 << 26;
    /// Different nodes that one certificate builds; also its facts, and the calls that a run leaves waiting.
    pub const NODES: usize = 1 << 22;
    /// Goals of one proof that are open at once.
    pub const BRANCHES: usize = 1 << 20;
    /// Variables of one claim.
    pub const VARIABLES: u32 = 1 << 10;
    /// The members of one group of data types, plus the nodes of all their shapes.
    pub const SHAPES: u64 = 1 << 14;
}
