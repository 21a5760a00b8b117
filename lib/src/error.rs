//! Why a job could not be done. An error says nothing about any claim.

use std::path::PathBuf;
use treecert_replay::Fault;

/// Input that cannot be read, or a place that cannot be used. Each displays with a way on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A source file or an expression could not be read.
    #[error(transparent)]
    Source(#[from] treecert_lang::Error),
    /// A store, a pack file or a remote could not be used.
    #[error(transparent)]
    Storage(#[from] treecert_store::Error),
    /// A file or a folder could not be read or written, or makes no sense.
    #[error("{}: {cause}", .path.display())]
    File {
        /// The file or the folder.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A pack holds something that does not replay.
    #[error("the pack {} does not replay: {fault}", .pack.display())]
    Rejected {
        /// The pack's file.
        pack: PathBuf,
        /// The first fault in it.
        fault: Fault,
    },
    /// The job needs a store, and the options name none.
    #[error("this needs a store")]
    NoStore,
    /// A run gave no value.
    #[error(transparent)]
    Stopped(#[from] treecert_eval::Stop),
    /// What was asked for is not there, or cannot be done.
    #[error("{0}")]
    Request(String),
}

impl Error {
    pub(crate) fn file(path: impl Into<PathBuf>, cause: impl ToString) -> Error {
        Error::File { path: path.into(), cause: cause.to_string() }
    }
}
