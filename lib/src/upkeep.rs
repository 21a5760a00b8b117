//! Counts, checks, mends and trims a store.

use crate::vet::{Source, Vetted, vet};
use crate::{Error, Options};
use serde::Serialize;
use treecert_kernel::Set;
use treecert_replay::{Id, Kind, Object, Pack};
use treecert_store::{Changes, Entry, Notes, Row, packs};

/// What a store holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Stats {
    /// Claims that have a certificate.
    pub claims: usize,
    /// Certificates, those of lemmas included.
    pub certificates: usize,
    /// Certificates and programs.
    pub objects: usize,
    /// The size of those objects.
    pub object_bytes: usize,
    /// Lemmas that searches discovered.
    pub lemmas: usize,
    /// Witnesses in the battery.
    pub witnesses: usize,
    /// Searches that are remembered to end Open.
    pub open: usize,
}

impl Stats {
    fn of(rows: &[Row]) -> Stats {
        let (mut stats, mut claims, mut witnesses) = (Stats::default(), Set::default(), Set::default());
        for row in rows {
            match row {
                Row::Object(id, bytes) => {
                    stats.certificates +=
                        usize::from(Object::read(*id, bytes).is_ok_and(|found| found.kind != Kind::Program));
                    stats.objects += 1;
                    stats.object_bytes += bytes.len();
                }
                Row::Entry((claim, _)) => _ = claims.insert(claim),
                Row::Lemma(_) => stats.lemmas += 1,
                Row::Witness(row) => _ = witnesses.insert(row.witness),
                Row::Note(Notes::Open, ..) => stats.open += 1,
                Row::Label(_) | Row::Note(..) => {}
            }
        }
        Stats { claims: claims.len(), witnesses: witnesses.len(), ..stats }
    }
}

/// What `verify`, `repair` or `gc` found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Upkeep {
    /// All that could be read.
    pub found: Stats,
    /// What is left, or would be.
    pub kept: Stats,
    /// What is damaged or does not replay. Each names its object.
    pub faults: Vec<String>,
}

/// What the store holds, and the size of its files.
pub fn stats(options: &Options) -> Result<(Stats, u64), Error> {
    let store = options.open_store()?;
    Ok((Stats::of(&store.read(|view| view.rows())?), store.bytes()))
}

/// Rehashes every object and replays every certificate. It changes nothing.
pub fn verify(options: &Options) -> Result<Upkeep, Error> {
    Ok(sound_part(options.open_store()?.read(|view| view.rows())?, options).1)
}

/// Builds the store anew from what can be read and replayed.
pub fn repair(options: &Options) -> Result<Upkeep, Error> {
    Ok(options.open_store()?.rebuild(|rows, damage| {
        let (changes, mut upkeep) = sound_part(rows, options);
        upkeep
            .faults
            .extend(damage.map(|_| "sled could not read all of its files; they are kept in sled-v1.damaged".into()));
        Ok((changes, upkeep))
    })?)
}

/// Keeps the certificates of these claims, the lemmas about these programs, and the battery.
pub(crate) fn gc(claims: &Set<Id>, programs: &Set<Id>, dry_run: bool, options: &Options) -> Result<Upkeep, Error> {
    let trim = |rows: Vec<Row>| {
        let found = Stats::of(&rows);
        let (mut pack, mut index) = separate(rows);
        let refuted = index.iter().filter(|row| matches!(row, Row::Witness(_))).filter_map(entry_of);
        let battery: Set<Id> = refuted.map(|entry| entry.0).collect();
        index.retain(|row| match row {
            Row::Entry(entry) => claims.contains(&entry.0) || battery.contains(&entry.0),
            Row::Lemma(lemma) => lemma.programs.iter().all(|program| programs.contains(program)),
            Row::Label(label) => claims.contains(&label.claim) || battery.contains(&label.claim),
            Row::Note(notes, subject, ..) => *notes == Notes::RemotePack || claims.contains(subject),
            Row::Witness(_) | Row::Object(..) => true,
        });
        pack = packs::of(index.iter().filter_map(entry_of), &pack.objects);
        assemble(pack, index, found, Vec::new())
    };
    let store = options.open_store()?;
    if dry_run {
        return Ok(trim(store.read(|view| view.rows())?).1);
    }
    Ok(store.rebuild(|rows, damage| damage.map_or_else(|| Ok(trim(rows)), Err))?)
}

fn entry_of(row: &Row) -> Option<Entry> {
    match row {
        Row::Entry(entry) => Some(*entry),
        Row::Lemma(lemma) => Some(lemma.entry),
        Row::Witness(witness) => Some(witness.entry),
        _ => None,
    }
}

/// The objects with all that is said of them, as a pack, and the other rows.
fn separate(rows: Vec<Row>) -> (Pack, Vec<Row>) {
    let (mut pack, mut index) = (Pack::default(), Vec::new());
    for row in rows {
        pack.entries.extend(entry_of(&row));
        match row {
            Row::Object(id, bytes) => drop(pack.objects.insert(id, bytes)),
            row => index.push(row),
        }
    }
    (pack, index)
}

fn assemble(pack: Pack, mut rows: Vec<Row>, found: Stats, faults: Vec<String>) -> (Changes, Upkeep) {
    rows.extend(pack.objects.into_iter().map(|(id, bytes)| Row::Object(id, bytes)));
    let (kept, mut changes) = (Stats::of(&rows), Changes::default());
    changes.extend(rows);
    (changes, Upkeep { found, kept, faults })
}

fn sound_part(rows: Vec<Row>, options: &Options) -> (Changes, Upkeep) {
    let found = Stats::of(&rows);
    let (pack, mut index) = separate(rows);
    let Vetted { pack, index: derived, faults, .. } = vet(pack, Source::Store, options.jobs);
    index.retain(|row| {
        !matches!(row, Row::Witness(_)) && entry_of(row).is_none_or(|entry| pack.entries.contains(&entry))
    });
    index.extend(derived.into_iter().filter(|row| matches!(row, Row::Witness(_))));
    assemble(pack, index, found, faults.iter().map(ToString::to_string).collect())
}
