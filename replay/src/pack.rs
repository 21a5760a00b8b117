//! Packs: certificates with all that they need, as one file whose bytes its contents fix.

use crate::object::{from_cbor, join_ids, split_ids, to_cbor};
use crate::{Cause, Fault, Id, Replayer, Settled, VERSION, limits, replayer::within_excess};
use serde_bytes::{ByteBuf, Bytes};
use std::collections::{BTreeMap, BTreeSet};

const MAGIC: &str = "treecert pack";

/// Objects, and an index to them that counts for nothing until it is replayed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pack {
    /// Each claim with a certificate that is said to settle it.
    pub entries: BTreeSet<(Id, Id)>,
    /// Certificates and programs, each under its id.
    pub objects: BTreeMap<Id, Vec<u8>>,
}

impl Pack {
    /// The one encoding of this pack.
    pub fn to_bytes(&self) -> Vec<u8> {
        let entries: Vec<Id> = self.entries.iter().flat_map(|&(claim, certificate)| [claim, certificate]).collect();
        let objects: Vec<&Bytes> = self.objects.values().map(|bytes| Bytes::new(bytes)).collect();
        let ids: Vec<Id> = self.objects.keys().copied().collect();
        to_cbor(&(MAGIC, VERSION, join_ids(&entries), join_ids(&ids), objects))
    }

    /// Reads a pack. Its objects are rehashed when they are replayed, so that a fault names one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Pack, Cause> {
        let (magic, version, entries, ids, objects): (String, u32, ByteBuf, ByteBuf, Vec<ByteBuf>) = from_cbor(bytes)?;
        Cause::Malformed.unless(magic == MAGIC)?;
        Cause::Version(version).unless(version == VERSION)?;
        let (entries, ids) = (split_ids(&entries)?, split_ids(&ids)?);
        let (entries, odd) = entries.as_chunks::<2>();
        Cause::Malformed.unless(odd.is_empty() && ids.len() == objects.len())?;
        Cause::NotCanonical.unless(entries.is_sorted_by(|a, b| a < b) && ids.is_sorted_by(|a, b| a < b))?;
        let entries = entries.iter().map(|&[claim, certificate]| (claim, certificate)).collect();
        Ok(Pack { entries, objects: ids.into_iter().zip(objects.into_iter().map(ByteBuf::into_vec)).collect() })
    }

    /// Replays every entry, within an amount of work that grows with the size of the pack.
    pub fn replay(&self) -> Result<Vec<Settled>, Fault> {
        if let Some((&id, _)) = self.objects.iter().find(|(id, bytes)| Id::of(bytes) != **id) {
            return Err(Cause::WrongHash.of(id));
        }
        let paid = limits::WORK_PER_BYTE * self.objects.values().map(Vec::len).sum::<usize>() as u64;
        let mut replayer = Replayer::default();
        let replay = |&(claim, certificate): &(Id, Id)| {
            let settled = replayer.replay(&self.objects, certificate, claim)?;
            within_excess(replayer.forest().work().saturating_sub(paid), certificate).map(|()| settled)
        };
        self.entries.iter().map(replay).collect()
    }
}
