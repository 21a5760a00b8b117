//! Why a replay failed. A fault says nothing about the claim.

use crate::{Id, VERSION};
use std::fmt;
use treecert_kernel::{Reject, Rejected};

/// What is wrong with an object or a pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It is not there.
    Missing,
    /// Its bytes do not hash to its id.
    WrongHash,
    /// It has more bytes than the limit.
    Oversized,
    /// It is cut short, or has a tag or an index that means nothing.
    Malformed,
    /// It can be read, but is not in its one encoding.
    NotCanonical,
    /// It has this format version, which is not ours.
    Version(u32),
    /// It is a program where a certificate is needed, or the other way round.
    WrongKind,
    /// It settles this claim, which is not the one asked for.
    WrongClaim(Id),
    /// The kernel rejected it.
    Rejected(Rejected),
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
    pub(crate) fn unless(self, condition: bool) -> Result<(), Cause> {
        if condition { Ok(()) } else { Err(self) }
    }

    pub(crate) fn of(self, object: Id) -> Fault {
        Fault { object, cause: self }
    }
}

impl From<Reject> for Cause {
    fn from(reject: Reject) -> Self {
        Cause::Rejected(reject.into())
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cause::Missing => write!(out, "it is missing"),
            Cause::WrongHash => write!(out, "its bytes do not hash to its id"),
            Cause::Oversized => write!(out, "it is past the limit of size"),
            Cause::Malformed => write!(out, "it is cut short or malformed"),
            Cause::NotCanonical => write!(out, "it is not in the canonical encoding"),
            Cause::Version(found) => write!(out, "it has format version {found}, and this build reads {VERSION}"),
            Cause::WrongKind => write!(out, "it is another kind of object"),
            Cause::WrongClaim(found) => write!(out, "it settles another claim, {found}"),
            Cause::Rejected(Rejected { reject, step: None }) => write!(out, "{reject}"),
            Cause::Rejected(Rejected { reject, step: Some((member, step)) }) => {
                write!(out, "at step {step} of member {member}, {reject}")
            }
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "object {}: {}", self.object, self.cause)
    }
}

impl std::error::Error for Cause {}
impl std::error::Error for Fault {}
