//! The rows of the store. A key is a table's byte and then ids; `docs/sharing.md` has the layout.

use std::collections::BTreeMap;
use treecert_replay::Id;

const OBJECT: u8 = 0;
pub(crate) const ENTRY: u8 = 1;
pub(crate) const LEMMA: u8 = 2;
pub(crate) const WITNESS: u8 = 3;
pub(crate) const LABEL: u8 = 4;
const OPEN: u8 = Notes::Open as u8;
const REMOTE_PACK: u8 = Notes::RemotePack as u8;

/// A claim, and a certificate that is said to settle it.
pub type Entry = (Id, Id);

/// A proof that may help with claims about the same programs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LemmaRow {
    /// The programs that its claim names. It is filed under the first.
    pub programs: Vec<Id>,
    /// The size of its claim.
    pub size: u32,
    /// Its claim and its certificate.
    pub entry: Entry,
}

/// A refutation, filed under one of the types of its witness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WitnessRow {
    /// The id of the type.
    pub domain: Id,
    /// The id of the witness, which is the same whichever claim it refuted.
    pub witness: Id,
    /// The size of the witness.
    pub size: u32,
    /// The claim and its certificate.
    pub entry: Entry,
}

/// Where a claim stood when it was settled. It serves messages only.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The file.
    pub file: String,
    /// The claim's name there.
    pub name: String,
    /// The claim.
    pub claim: Id,
}

/// The tables of things that are remembered only to save work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notes {
    /// Why a claim stayed Open, under a key of all that its search was given.
    Open = 5,
    /// The entries of a pack on a remote that replayed, under a key of its size and date.
    RemotePack = 6,
}

/// One thing that the store holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Row {
    /// A certificate or a program.
    Object(Id, Vec<u8>),
    /// The index from claims to certificates.
    Entry(Entry),
    /// The index of lemmas.
    Lemma(LemmaRow),
    /// The index of the battery.
    Witness(WitnessRow),
    /// A claim's name.
    Label(Label),
    /// A note on a subject, under a key.
    Note(Notes, Id, Id, Vec<u8>),
}

/// Rows to put into the store or to take out of it.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub(crate) rows: BTreeMap<Vec<u8>, Option<Vec<u8>>>,
}

impl Changes {
    /// Puts a row in the place of any with the same key.
    pub fn put(&mut self, row: Row) {
        let (key, value) = row.encode();
        self.rows.insert(key, Some(value));
    }

    /// Takes a row out.
    pub fn remove(&mut self, row: Row) {
        self.rows.insert(row.encode().0, None);
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}

impl Extend<Row> for Changes {
    fn extend<I: IntoIterator<Item = Row>>(&mut self, rows: I) {
        rows.into_iter().for_each(|row| self.put(row));
    }
}

pub(crate) fn prefix(table: u8, ids: impl IntoIterator<Item = Id>) -> Vec<u8> {
    std::iter::once(table).chain(ids.into_iter().flat_map(|id| id.0)).collect()
}

pub(crate) fn object_key(id: Id) -> Vec<u8> {
    prefix(OBJECT, [id])
}

pub(crate) fn note_key(notes: Notes, subject: Id, key: Id) -> Vec<u8> {
    prefix(notes as u8, [subject, key])
}

fn place_text((file, name): (&str, &str)) -> Vec<u8> {
    format!("{file}\0{name}").into_bytes()
}

pub(crate) fn place_id(place: (&str, &str)) -> Id {
    Id::of(&place_text(place))
}

/// An id that sorts by this number.
fn ordinal(number: u32) -> Id {
    let mut id = Id([0; 32]);
    id.0[..4].copy_from_slice(&number.to_be_bytes());
    id
}

fn number(bytes: &[u8]) -> Option<u32> {
    bytes.first_chunk().copied().map(u32::from_be_bytes)
}

fn ids(bytes: &[u8]) -> Vec<Id> {
    bytes.as_chunks().0.iter().copied().map(Id).collect()
}

impl Row {
    fn encode(self) -> (Vec<u8>, Vec<u8>) {
        match self {
            Row::Object(id, bytes) => (object_key(id), bytes),
            Row::Entry((claim, certificate)) => (prefix(ENTRY, [claim, certificate]), Vec::new()),
            Row::Lemma(LemmaRow { programs, size, entry: (claim, certificate) }) => (
                prefix(LEMMA, programs.first().copied().into_iter().chain([ordinal(size), claim, certificate])),
                programs.iter().flat_map(|program| program.0).collect(),
            ),
            Row::Witness(WitnessRow { domain, witness, size, entry: (claim, certificate) }) => {
                (prefix(WITNESS, [domain, witness, claim, certificate]), size.to_be_bytes().into())
            }
            Row::Label(Label { file, name, claim }) => {
                (prefix(LABEL, [place_id((&file, &name)), claim]), place_text((&file, &name)))
            }
            Row::Note(notes, subject, key, bytes) => (note_key(notes, subject, key), bytes),
        }
    }

    /// A row that makes no sense is passed over: all but objects and entries can be made again.
    pub(crate) fn decode(key: &[u8], value: &[u8]) -> Option<Row> {
        let (&table, key) = key.split_first()?;
        Some(match (table, &ids(key)[..]) {
            (OBJECT, &[id]) => Row::Object(id, value.to_vec()),
            (ENTRY, &[claim, certificate]) => Row::Entry((claim, certificate)),
            (LEMMA, &[_, size, claim, certificate]) => {
                Row::Lemma(LemmaRow { programs: ids(value), size: number(&size.0)?, entry: (claim, certificate) })
            }
            (WITNESS, &[domain, witness, claim, certificate]) => {
                Row::Witness(WitnessRow { domain, witness, size: number(value)?, entry: (claim, certificate) })
            }
            (LABEL, &[_, claim]) => {
                let (file, name) = std::str::from_utf8(value).ok()?.split_once('\0')?;
                Row::Label(Label { file: file.into(), name: name.into(), claim })
            }
            (OPEN, &[subject, key]) => Row::Note(Notes::Open, subject, key, value.to_vec()),
            (REMOTE_PACK, &[subject, key]) => Row::Note(Notes::RemotePack, subject, key, value.to_vec()),
            _ => return None,
        })
    }
}
