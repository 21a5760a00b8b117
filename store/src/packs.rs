//! Pack files: building, merging, reading and writing them.

use crate::{Entry, Error};
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;
use treecert_replay::{Id, Object, Objects, Pack};

/// How every pack starts, after the byte that opens its array.
const MAGIC: &[u8] = b"\x6dtreecert pack";

/// Adds these certificates to `objects`, with the lemmas and programs that they need, passing over
/// those that are there. A damaged object is added as it is, so that replay can name it.
pub fn gather<E>(
    roots: impl IntoIterator<Item = Id>,
    objects: &mut BTreeMap<Id, Vec<u8>>,
    mut fetch: impl FnMut(Id) -> Result<Option<Vec<u8>>, E>,
) -> Result<(), E> {
    let mut wanted: Vec<Id> = roots.into_iter().collect();
    while let Some(id) = wanted.pop() {
        if !objects.contains_key(&id)
            && let Some(bytes) = fetch(id)?
        {
            if let Ok(object) = Object::read(id, &bytes) {
                wanted.extend(object.programs.into_iter().chain(object.lemmas));
            }
            objects.insert(id, bytes);
        }
    }
    Ok(())
}

/// Adds entries to a pack, with just the objects that they need. It tells how many bytes those have.
pub fn add(pack: &mut Pack, entries: impl IntoIterator<Item = Entry>, source: &dyn Objects) -> usize {
    let mut added = 0;
    let roots = entries.into_iter().filter(|&entry| pack.entries.insert(entry)).map(|entry| entry.1);
    let Ok(()) = gather(roots, &mut pack.objects, |id| {
        Ok::<_, Infallible>(source.get(id).map(Vec::from).inspect(|bytes| added += bytes.len()))
    });
    added
}

/// The pack of these entries.
pub fn of(entries: impl IntoIterator<Item = Entry>, source: &dyn Objects) -> Pack {
    let mut pack = Pack::default();
    add(&mut pack, entries, source);
    pack
}

/// Adds objects to others. Of two under one id, the one that hashes to it stays, so that order
/// does not matter and damage cannot hide a good copy.
pub fn merge_objects(into: &mut BTreeMap<Id, Vec<u8>>, from: BTreeMap<Id, Vec<u8>>) {
    if into.is_empty() {
        return *into = from;
    }
    for (id, bytes) in from {
        match into.get(&id) {
            Some(kept) if *kept == bytes || (Id::of(kept) != id, kept) < (Id::of(&bytes) != id, &bytes) => {}
            _ => drop(into.insert(id, bytes)),
        }
    }
}

/// All that either pack holds.
pub fn merge(mut one: Pack, other: Pack) -> Pack {
    one.entries.extend(other.entries);
    merge_objects(&mut one.objects, other.objects);
    one
}

/// Reads a pack file.
pub fn read(path: &Path) -> Result<Pack, Error> {
    let bytes = fs::read(path).map_err(|cause| Error::ReadPack { path: path.into(), cause })?;
    Pack::from_bytes(&bytes).map_err(|cause| Error::NotAPack { path: path.into(), cause })
}

/// Fails unless a pack may be written here: there is no file, or it starts as a pack does.
pub fn require_replaceable(path: &Path) -> Result<(), Error> {
    let check = || {
        let Ok(found) = fs::metadata(path) else { return fs::metadata(folder_of(path)).map(drop) };
        let mut start = Vec::new();
        if found.is_file() {
            fs::File::open(path)?.take(1 + MAGIC.len() as u64).read_to_end(&mut start)?;
        }
        match found.is_file() && MAGIC.starts_with(start.get(1..).unwrap_or_default()) {
            true => Ok(()),
            false => Err(io::Error::other("something that is not a pack is there; delete it, or name another file")),
        }
    };
    check().map_err(|cause| Error::WritePack { path: path.into(), cause })
}

/// Writes a pack file in one step. A failure or a kill leaves the old one whole.
pub fn write(path: &Path, pack: &Pack) -> Result<(), Error> {
    require_replaceable(path)?;
    let bytes = pack.to_bytes();
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    write_atomically(&target, &bytes).map_err(|cause| Error::WritePack { path: path.into(), cause })
}

pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Made as any file is, so that the umask decides who may read it.
    let mut draft =
        tempfile::Builder::new().prefix(".treecert-").make_in(folder_of(path), |path| fs::File::create_new(path))?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
