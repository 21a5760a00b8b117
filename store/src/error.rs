//! What can go wrong with a store, a pack file or a remote. Each message gives a way on.

use std::io;
use std::path::PathBuf;
use treecert_replay::Cause;

/// A store, a pack file or a remote could not be used. This says nothing about any claim.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The store's folder could not be read or written.
    #[error("cannot use the store {}: {cause}; {}", .path.display(), way_on(.cause))]
    Store {
        /// The store's folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The store's files make no sense to sled.
    #[error(
        "the store {} is damaged ({cause}); `treecert store repair` keeps what can be read, or delete the folder",
        .path.display()
    )]
    Damaged {
        /// The store's folder.
        path: PathBuf,
        /// What sled said.
        cause: String,
    },
    /// A pack file could not be read.
    #[error("cannot read the pack {}: {cause}", .path.display())]
    ReadPack {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A pack file could not be replaced, and is as it was.
    #[error("cannot write the pack {}: {cause}; the file is as it was", .path.display())]
    WritePack {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file is damaged, or was never a pack.
    #[error("{} is not a readable pack: {cause}; `treecert check --pack` writes a new one", .path.display())]
    NotAPack {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Cause,
    },
    /// A remote could not be reached, read or written.
    #[error("cannot use the remote {remote}: {cause}")]
    Remote {
        /// Its address, with no secret in it.
        remote: String,
        /// The cause, with no secret in it.
        cause: String,
    },
}

fn way_on(cause: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match cause.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => {
            "free some space and run this again, or name another with --store"
        }
        _ => "name another with --store, or use `treecert replay --pack`, which needs none",
    }
}
