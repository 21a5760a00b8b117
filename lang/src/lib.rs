//! The readers of treecert: disp and TIP files in, trees and claims out, and a printer for the way back.
//!
//! ```
//! use std::path::Path;
//! use treecert_lang::Workspace;
//!
//! let mut workspace = Workspace::default();
//! let file = workspace.load_text(Path::new("a.disp"), "claim one := forall {n : Nat} => succ n : Nat")?;
//! let claim = workspace.file(file).claims[0];
//! let problem = workspace.problem(claim);
//! let shown = workspace.claim_printer(claim, &problem.forest).claim(&problem.claim, &["k".into()]);
//! assert_eq!(shown, "forall {k : Nat} => succ k : Nat");
//! # Ok::<(), treecert_lang::Error>(())
//! ```
//!
//! `docs/language.md` and `docs/tip.md` describe what is read.
#![forbid(unsafe_code)]

mod compile;
mod disp;
mod error;
mod hints;
mod items;
mod load;
mod print;
mod problem;
mod scope;
mod shapes;
mod sorts;
mod tip;
mod workspace;

pub use error::Error;
pub use items::{ClaimId, DefinitionId, File, FileId, Location, Named, Origin, Statement, Syntax};
pub use items::{TestOutcome, TestResult};
pub use print::Printer;
pub use workspace::Workspace;

/// The limits past which a file is refused.
pub mod limits {
    /// Bytes in one file.
    pub const FILE_BYTES: usize = 32 << 20;
    /// Levels of nesting in an expression, variables in scope, and files in a chain of imports.
    pub const NESTING: usize = 1000;
    /// Levels of nesting once lists and constructors are spelled out. Constant parts do not count.
    pub const SPELLED_OUT: usize = 4000;
    /// The largest disp numeral, which is a unary tree.
    pub const NUMERAL: u32 = 2_000_000;
    /// Nodes in one type with its names expanded, and instances of data types in one recursive group.
    pub const TYPE_SIZE: usize = 2000;
    /// Nodes that bracket abstraction may build or visit for one definition or claim.
    pub const TERMS: usize = 1 << 24;
    /// Evaluation steps for compiling one definition, and for each side of a test.
    pub const STEPS: u64 = 300_000_000;
    /// Evaluation steps for closed calls that may as well be left for later, such as those in a claim.
    pub const OPTIONAL_STEPS: u64 = 5_000_000;
}

/// Runs one level of a recursion, on a new piece of stack if little is left.
fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 << 10, 4 << 20, level)
}
