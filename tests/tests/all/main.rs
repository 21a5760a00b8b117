//! End-to-end tests of the command and the library, in one program so that they link once.

mod battery;
mod browser;
#[cfg(feature = "cloud")]
mod cloud;
mod commands;
mod conformance;
mod docs;
mod explain;
mod fixtures;
mod library;
mod open;
mod optimize;
mod remotes;
mod report;
mod reuse;
mod samples;
mod sandbox;
mod storage;
mod tip;
