//! The CBOR envelope that programs, claims and certificates share, and its id.

use crate::{Cause, VERSION, limits};
use serde::{Serialize, de::DeserializeOwned};
use serde_bytes::{ByteBuf, Bytes};
use std::{borrow::Cow, collections::BTreeMap, fmt, str::FromStr};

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

/// Somewhere to find objects. Nothing that it returns is trusted.
pub trait Objects {
    /// The bytes filed under an id.
    fn get(&self, id: Id) -> Option<Cow<'_, [u8]>>;
}

impl Objects for BTreeMap<Id, Vec<u8>> {
    fn get(&self, id: Id) -> Option<Cow<'_, [u8]>> {
        BTreeMap::get(self, &id).map(Cow::from)
    }
}

/// What an object holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A large closed tree.
    Program,
    /// A claim. It is encoded only to be hashed.
    Claim,
    /// A certificate that proves a claim.
    Proof,
    /// A certificate that refutes a claim.
    Refutation,
}

/// An object whose tables are not yet read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// What it holds.
    pub kind: Kind,
    /// The programs that its table of trees names, in order.
    pub programs: Vec<Id>,
    /// The certificates that it cites.
    pub lemmas: Vec<Id>,
    /// The table of trees, the table of types, and the body.
    pub sections: [Vec<u8>; 3],
}

impl Object {
    /// Reads the envelope of bytes that are filed under an id.
    pub fn read(id: Id, bytes: &[u8]) -> Result<Object, Cause> {
        Cause::Oversized.unless(bytes.len() <= limits::OBJECT_BYTES)?;
        Cause::WrongHash.unless(Id::of(bytes) == id)?;
        let (version, kind, programs, lemmas, trees, types, body): (u32, u8, ByteBuf, ByteBuf, _, _, _) =
            from_cbor(bytes)?;
        Cause::Version(version).unless(version == VERSION)?;
        let kinds = [Kind::Program, Kind::Claim, Kind::Proof, Kind::Refutation];
        let kind = *kinds.get(usize::from(kind)).ok_or(Cause::Malformed)?;
        let sections = [trees, types, body].map(ByteBuf::into_vec);
        Ok(Object { kind, programs: split_ids(&programs)?, lemmas: split_ids(&lemmas)?, sections })
    }

    /// The one encoding of this envelope.
    pub fn to_bytes(&self) -> Vec<u8> {
        let [trees, types, body] = self.sections.each_ref().map(|section| Bytes::new(section));
        to_cbor(&(VERSION, self.kind as u8, join_ids(&self.programs), join_ids(&self.lemmas), trees, types, body))
    }
}

pub(crate) fn to_cbor(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(512);
    ciborium::into_writer(value, &mut bytes).expect("writing to memory cannot fail");
    bytes
}

/// ciborium accepts many spellings of a value, and trailing bytes; only its own is accepted here.
pub(crate) fn from_cbor<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Result<T, Cause> {
    let value = ciborium::from_reader(bytes).map_err(|_| Cause::Malformed)?;
    Cause::NotCanonical.unless(to_cbor(&value) == bytes).map(|()| value)
}

pub(crate) fn join_ids(ids: &[Id]) -> ByteBuf {
    ByteBuf::from(ids.iter().map(|id| id.0).collect::<Vec<_>>().into_flattened())
}

pub(crate) fn split_ids(bytes: &[u8]) -> Result<Vec<Id>, Cause> {
    let (ids, rest) = bytes.as_chunks();
    Cause::Malformed.unless(rest.is_empty()).map(|()| ids.iter().copied().map(Id).collect())
}
