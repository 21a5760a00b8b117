//! Where treecert keeps certificates: a local store in sled, pack files and remotes.
//!
//! Nothing here is trusted. Whatever is read from these places counts once it is replayed.

mod database;
mod error;
pub mod packs;
mod quiet_start;
pub mod remote;
mod rows;

pub use database::{Store, View, is_store_panic};
pub use error::Error;
pub use rows::{Changes, Entry, Label, LemmaRow, Notes, Row, WitnessRow};

#[cfg(test)]
mod tests;
