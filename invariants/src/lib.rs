//! Checks on concrete trees that what the kernel derives is true. `docs/assurance.md` lists the checks.
//!
//! The [`Judge`] tests atoms and claims against the definitions of the types, and uses none of the
//! kernel's steps. The [`Watcher`] follows a replay with it. Neither can settle a claim.
#![forbid(unsafe_code)]

mod findings;
mod judge;
mod members;
mod model;
mod turns;
mod watcher;

pub use findings::{Findings, Invariant, Violation};
pub use judge::{Evaluate, Judge, Truth};
pub use turns::Turns;
pub use watcher::Watcher;
