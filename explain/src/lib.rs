//! Reads replayed certificates back as proofs in words. Nothing here is trusted, and nothing here
//! reads text that was stored: the steps come from the replayer, and the names from the source.
//!
//! A [`Dossier`] copies accepted certificates out of a replayer. `outline` has the kernel walk a proof
//! and notes what each step adds, `equalities` orders those facts into chains, and `prose` words them.
#![forbid(unsafe_code)]

mod closing;
mod dossier;
mod dot;
mod drawing;
mod equalities;
mod explainer;
mod html;
mod model;
mod outline;
mod prose;
mod refutation;
mod steps;
mod text;
mod trace;
mod voice;
mod walk;

pub use dossier::Dossier;
pub use dot::dot;
pub use explainer::{Detail, Explainer, Names};
pub use html::html;
pub use model::{Account, Definition, Explanation, Kind, Lemma, Mark, Method, Paragraph, Role, Span, Vacuity};
pub use text::{lemma_list, plain, text};
pub use trace::{Firing, Trace};

/// The limits past which a part of an explanation is left out, with a word that it is.
pub mod limits {
    /// Cases within cases.
    pub const NESTING: usize = 200;
    /// Rule firings that one trace lists.
    pub const FIRINGS: usize = 10_000;
}
