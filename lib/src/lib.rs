//! Checks claims about tree-calculus programs, and replays their certificates.
//!
//! Read source into a [`Project`], and hand it to a [`Checker`] with some [`Options`]. Every Proved
//! or Refuted in its [`Report`] holds a [`Settled`], which only the replayer can build.
//!
//! ```
//! use treecert::{Checker, Options, Project, Status};
//!
//! let project = Project::from_text("twice.disp", "twice : Nat -> Nat := {n} => succ (succ n)")?;
//! let report = Checker::new(project, Options::default()).check();
//! assert_eq!(report.status(), Some(Status::Holds));
//! # Ok::<(), treecert::Error>(())
//! ```
#![forbid(unsafe_code)]

/// Has the tests run the examples in the manual's page on the library.
#[cfg(doctest)]
#[doc = include_str!("../../docs/api.md")]
struct Manual;

mod ahead;
mod aids;
mod attempt;
pub mod battery;
mod checker;
pub mod config;
mod crew;
mod error;
mod evaluation;
mod explaining;
mod invariants;
mod keeper;
mod open;
pub mod optimize;
mod options;
mod project;
mod report;
mod sharing;
pub mod upkeep;
mod vacuity;
mod vet;
mod waves;
mod witness;

pub use attempt::is_reported_panic;
pub use checker::Checker;
pub use error::Error;
pub use evaluation::{Evaluated, Evaluation, to_ternary};
pub use explaining::Dependent;
pub use invariants::watch_replay;
pub use open::{Obstacle, OpenKind};
pub use options::{DEFAULT_BUDGET, DEFAULT_STORE, Event, ObjectMap, Options};
pub use project::{Project, Shard, source_files};
pub use report::{Absence, ClaimReport, Finding, Report, Status};
pub use sharing::{Moved, import, pull, push, replay_pack};
pub use treecert_explain as explain;
pub use treecert_invariants::{Findings, Invariant, Violation};
pub use treecert_replay::{Id, Pack, Settled};
pub use treecert_store::packs;
pub use witness::{Argument, Counterexample, Prefixes, Results};
pub use {treecert_eval as eval, treecert_kernel as kernel, treecert_lang as lang, treecert_replay as replay};
