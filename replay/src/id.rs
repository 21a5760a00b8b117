//! Content addresses.

use std::fmt;
use std::str::FromStr;

/// The blake3 hash of an object's one encoding. It prints as 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub [u8; 32]);

impl Id {
    /// The id of these bytes.
    pub fn of(bytes: &[u8]) -> Id {
        Id(blake3::hash(bytes).into())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(out)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl FromStr for Id {
    type Err = blake3::HexError;
    fn from_str(text: &str) -> Result<Id, Self::Err> {
        blake3::Hash::from_hex(text).map(|hash| Id(hash.into()))
    }
}
