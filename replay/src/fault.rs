//! Why a replay failed. A fault says nothing about the claim.

use crate::{Id, VERSION};
use std::fmt;
use treecert_kernel::{Reject, Rejected};

treecert_kernel::errors! {
    /// What is wrong with an object or a pack.
    Cause:
    Missing => "it is missing",
    WrongHash => "its bytes do not hash to its id",
    Oversized => "it is past the limit of size",
    Malformed => "it is cut short or malformed",
    NotCanonical => "it is not in the canonical encoding",
    Version(found: u32) => "it has format version {found}, and this build reads {VERSION}",
    WrongKind => "it is another kind of object",
    WrongClaim(found: Id) => "it settles another claim, {found}",
    Rejected(rejected: Rejected) => "{rejected}",
}

/// A cause and the object at fault, which may be a lemma or a program of the one asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The object at fault.
    pub object: Id,
    /// What is wrong with it.
    pub cause: Cause,
}

impl Cause {
    pub(crate) fn of(self, object: Id) -> Fault {
        Fault { object, cause: self }
    }
}

impl From<Reject> for Cause {
    fn from(reject: Reject) -> Self {
        Cause::Rejected(reject.into())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "object {}: {}", self.object, self.cause)
    }
}

impl std::error::Error for Fault {}
