//! Moves certificates between the store, packs and remotes. Each is replayed on the way.

use crate::crew::Crew;
use crate::vet::{Source, Vetted, replay_all, vet};
use crate::{Error, Options};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::Path;
use treecert_kernel::Set;
use treecert_replay::{Id, Pack, Settled};
use treecert_store::remote::{Catalog, Remote, pack_name};
use treecert_store::{Changes, Entry, Notes, Row, Store, packs};

/// Packs that are on their way at one time.
const TRANSFERS: NonZeroUsize = NonZeroUsize::new(8).unwrap();
/// A push closes a pack at this size, so that a reader who wants one claim fetches little else.
const PACK_BYTES: usize = 1 << 20;

/// What an import, a push or a pull did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Moved {
    /// Certificates that the other side did not have.
    pub certificates: usize,
    /// Packs that were read, or for a push written.
    pub packs: usize,
    /// What was passed over because it is damaged or does not replay. Each names its object.
    pub faults: Vec<String>,
}

/// Merges pack files into the store. It stores nothing unless all of them replay.
pub fn import(files: &[impl AsRef<Path>], options: &Options) -> Result<Moved, Error> {
    let store = options.open_store()?;
    let (mut changes, mut entries) = (Changes::default(), BTreeSet::new());
    for path in files {
        let vetted = read_sound(path.as_ref(), options)?;
        entries.extend(vetted.pack.entries.iter().copied());
        vetted.put(&mut changes);
    }
    let known = store.read(|view| view.entries(None))?;
    known.iter().for_each(|entry| _ = entries.remove(entry));
    store.write(&changes)?;
    Ok(Moved { certificates: entries.len(), packs: files.len(), faults: Vec::new() })
}

/// Replays every certificate in a pack file, with no source and no store.
pub fn replay_pack(file: impl AsRef<Path>, options: &Options) -> Result<Vec<Settled>, Error> {
    let (path, pack) = (file.as_ref(), packs::read(file.as_ref())?);
    let results = replay_all(&pack, Source::Outside, options.jobs, |_, settled| settled).into_iter();
    results.collect::<Result<_, _>>().map_err(|fault| Error::Rejected { pack: path.into(), fault })
}

fn read_sound(path: &Path, options: &Options) -> Result<Vetted, Error> {
    let vetted = vet(packs::read(path)?, Source::Outside, options.jobs);
    match vetted.faults.first() {
        Some(&fault) => Err(Error::Rejected { pack: path.into(), fault }),
        None => Ok(vetted),
    }
}

/// Fetches the certificates for the claims that the store lacks, and keeps those that replay.
pub fn pull(address: &str, options: &Options) -> Result<Moved, Error> {
    let store = options.open_store()?;
    let mut link = Link::open(Remote::open(address)?)?;
    let mut known: Set<Id> = link.recall(&store)?.into_iter().map(|entry| entry.0).collect();
    let before = known.len();
    let wanted = link.packs_with(|claim| !known.contains(&claim));
    let mut changes = Changes::default();
    for vetted in link.fetch(&wanted, None)? {
        known.extend(vetted.pack.entries.iter().map(|entry| entry.0));
        vetted.put(&mut changes);
    }
    changes.extend(link.notes());
    store.write(&changes)?;
    Ok(Moved { certificates: known.len() - before, packs: wanted.len(), faults: link.faults })
}

/// Sends each certificate in the store for a claim that the remote has no good one for.
pub fn push(address: &str, options: &Options) -> Result<Moved, Error> {
    let store = options.open_store()?;
    let remote = Remote::open(address)?;
    remote.prepare()?;
    let mut link = Link::open(remote)?;
    let mut published = link.catalog.clone();
    let mut entries = link.recall(&store)?;
    // The catalog's word is not taken, or a bad entry could keep a good one out for ever.
    let ours: Set<Id> = entries.iter().map(|entry| entry.0).collect();
    let mut unseen = link.packs_with(|claim| ours.contains(&claim));
    unseen.retain(|pack| !link.replayed.contains(pack));
    link.fetch(&unseen, None)?;
    let theirs: Set<Id> = link.replayed.iter().flat_map(|pack| &link.catalog.0[pack]).map(|entry| entry.0).collect();
    entries.retain(|entry| !theirs.contains(&entry.0));

    let mut missing = Pack { entries: entries.into_iter().collect(), ..Pack::default() };
    store.read(|view| view.gather(missing.entries.iter().map(|entry| entry.1), &mut missing.objects))?;
    let Vetted { pack: missing, faults, .. } = vet(missing, Source::Store, options.jobs);
    link.faults.extend(faults.iter().map(|fault| format!("in the store, {fault}; run `treecert store repair`")));
    let parts = split(&missing);
    let sent = Crew::new(TRANSFERS).map_each(&parts, |_, part| link.remote.put_pack(part));
    for (part, id) in parts.iter().zip(sent) {
        link.record(id?, &part.entries, true);
    }

    // Another writer's catalog may have been replaced by ours, so the last to write looks again.
    loop {
        link.relist()?;
        let mut unknown = link.packs_with(|_| false);
        unknown.retain(|pack| !link.replayed.contains(pack));
        link.fetch(&unknown, None)?;
        if link.catalog == published {
            break;
        }
        link.remote.put_catalog(&link.catalog)?;
        published = link.catalog.clone();
    }
    let mut changes = Changes::default();
    changes.extend(link.notes());
    store.write(&changes)?;
    Ok(Moved { certificates: missing.entries.len(), packs: parts.len(), faults: link.faults })
}

/// What a remote has for these claims, with the verdicts of its replay. Its faults are warnings.
pub(crate) fn ask(address: &str, claims: &Set<Id>, options: &Options) -> Result<(Pack, Vec<Settled>), Error> {
    let mut link = Link::open(Remote::open(address)?)?;
    let wanted = link.packs_with(|claim| claims.contains(&claim));
    let fetched = link.fetch(&wanted, Some(claims))?;
    link.faults.iter().for_each(|fault| options.warn(fault));
    let settled = fetched.iter().flat_map(|vetted| vetted.settled.iter().copied()).collect();
    Ok((fetched.into_iter().map(|vetted| vetted.pack).fold(Pack::default(), packs::merge), settled))
}

fn split(whole: &Pack) -> Vec<Pack> {
    let mut parts: Vec<Pack> = Vec::new();
    let mut bytes = PACK_BYTES;
    for &entry in &whole.entries {
        if bytes >= PACK_BYTES {
            parts.push(Pack::default());
            bytes = 0;
        }
        bytes += parts.last_mut().map_or(0, |part| packs::add(part, [entry], &whole.objects));
    }
    parts
}

/// What is known of a remote's packs.
struct Link {
    remote: Remote,
    /// Each pack with the stamp of its file, if the remote can be listed.
    stamps: Option<BTreeMap<Id, Id>>,
    catalog: Catalog,
    /// The packs whose lines in the catalog hold just the entries that were seen to replay.
    replayed: BTreeSet<Id>,
    /// Those of them that were found whole in this run.
    whole: Vec<Id>,
    faults: Vec<String>,
}

impl Link {
    fn open(remote: Remote) -> Result<Link, Error> {
        let (stamps, mut faults) = (remote.list()?, Vec::new());
        let catalog = match remote.catalog()? {
            Some(Ok(catalog)) => catalog,
            None if stamps.is_none() => Err(remote.error("it has no v1/catalog; was anything pushed there?"))?,
            Some(Err(spoiled)) => {
                faults.push(format!("{spoiled}; the next push mends it"));
                Catalog::default()
            }
            None => Catalog::default(),
        };
        Ok(Link { remote, stamps, catalog, replayed: BTreeSet::new(), whole: Vec::new(), faults })
    }

    fn relist(&mut self) -> Result<(), Error> {
        let stamps = self.remote.list()?.unwrap_or_default();
        self.catalog.0.retain(|pack, _| stamps.contains_key(pack));
        self.stamps = Some(stamps);
        Ok(())
    }

    /// Takes in what earlier runs saw of these packs, and gives the store's entries.
    fn recall(&mut self, store: &Store) -> Result<Vec<Entry>, Error> {
        Ok(store.read(|view| {
            for (&pack, &stamp) in self.stamps.iter().flatten() {
                let note = view.note(Notes::RemotePack, pack, stamp)?;
                if let Some(seen) = note.and_then(|bytes| Catalog::from_bytes(&bytes)?.0.remove(&pack)) {
                    self.catalog.0.insert(pack, seen);
                    self.replayed.insert(pack);
                }
            }
            view.entries(None)
        })?)
    }

    fn notes(&self) -> impl Iterator<Item = Row> {
        self.whole.iter().filter_map(|&pack| {
            let seen = Catalog([(pack, self.catalog.0.get(&pack)?.clone())].into());
            Some(Row::Note(Notes::RemotePack, pack, *self.stamps.as_ref()?.get(&pack)?, seen.to_bytes()))
        })
    }

    /// The packs that are said to settle a wanted claim, and those of which nothing is said.
    fn packs_with(&self, wanted: impl Fn(Id) -> bool) -> Vec<Id> {
        let packs: Vec<Id> = match &self.stamps {
            Some(stamps) => stamps.keys().copied().collect(),
            None => self.catalog.0.keys().copied().collect(),
        };
        let may_help = |entries: &Vec<Entry>| entries.is_empty() || entries.iter().any(|entry| wanted(entry.0));
        packs.into_iter().filter(|pack| self.catalog.0.get(pack).is_none_or(may_help)).collect()
    }

    fn record(&mut self, pack: Id, entries: &BTreeSet<Entry>, whole: bool) {
        self.catalog.0.insert(pack, entries.iter().copied().collect());
        self.replayed.insert(pack);
        self.whole.extend(whole.then_some(pack));
    }

    /// Fetches packs, and replays their entries for some claims or for all.
    fn fetch(&mut self, wanted: &[Id], claims: Option<&Set<Id>>) -> Result<Vec<Vetted>, Error> {
        let fetch_one = |id: Id| -> Result<(Vetted, Vec<String>), Error> {
            let (mut pack, named_rightly) = match self.remote.pack(id)? {
                Ok(found) => found,
                Err(spoiled) => return Ok((Vetted::default(), vec![spoiled.to_string()])),
            };
            pack.entries.retain(|entry| claims.is_none_or(|claims| claims.contains(&entry.0)));
            let vetted = vet(pack, Source::Outside, NonZeroUsize::MIN);
            let mut faults: Vec<String> = vetted.faults.iter().map(ToString::to_string).collect();
            faults.extend((faults.is_empty() && !named_rightly).then(|| "its bytes do not hash to its name".into()));
            Ok((vetted, faults.iter().map(|fault| format!("{} on the remote: {fault}", pack_name(id))).collect()))
        };
        let results = Crew::new(TRANSFERS).map_each(wanted, |_, &id| fetch_one(id));
        let mut fetched = Vec::new();
        for (&id, result) in wanted.iter().zip(results) {
            let (vetted, faults) = result?;
            self.record(id, &vetted.pack.entries, faults.is_empty());
            self.faults.extend(faults);
            fetched.push(vetted);
        }
        Ok(fetched)
    }
}
