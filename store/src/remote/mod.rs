//! Remotes: a shelf of packs, each named by its hash, and a catalog of their entries.
//!
//! A writer only adds packs, so writers need no lock. The catalog is a hint that each push writes
//! anew; it saves reading every pack, and stands in for the listing that plain HTTP lacks.

#[cfg(feature = "cloud")]
mod cloud;
mod folder;

use crate::{Entry, Error};
use std::collections::BTreeMap;
use treecert_replay::{Id, Pack};

/// The most bytes of one pack on a remote.
pub const PACK_BYTES: u64 = 64 << 20;
/// The most bytes of a catalog, which is enough for four million entries.
pub const CATALOG_BYTES: u64 = 256 << 20;

const CATALOG: &str = "v1/catalog";
const PACKS: &str = "v1/packs";

/// What a read of one file found.
enum Fetched {
    Bytes(Vec<u8>),
    Absent,
    Oversized,
    /// This file cannot be read, though others may be.
    Unreadable(String),
}

/// Somewhere to keep named files. Its errors hold no secret.
trait Shelf: Send + Sync {
    /// Fails if it is read-only, and otherwise makes this folder ready.
    fn prepare(&self, folder: &str) -> Result<(), String>;
    /// The name of each file in a folder, with a text that changes when it does. `None` if this
    /// shelf cannot list.
    fn list(&self, folder: &str) -> Result<Option<Vec<(String, String)>>, String>;
    fn get(&self, name: &str, limit: u64) -> Result<Fetched, String>;
    /// Readers see all of the file or none of it.
    fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), String>;
}

/// The entries that each pack is said to hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Catalog(pub BTreeMap<Id, Vec<Entry>>);

impl Catalog {
    /// For each pack its id, a count and its entries; then the hash of all that.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (pack, entries) in &self.0 {
            bytes.extend(pack.0.into_iter().chain((entries.len() as u32).to_be_bytes()));
            bytes.extend(entries.iter().flat_map(|(claim, certificate)| [claim.0, certificate.0]).flatten());
        }
        bytes.extend(Id::of(&bytes).0);
        bytes
    }

    /// Reads a catalog, unless it is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Catalog> {
        let (mut bytes, _) = bytes.split_last_chunk().filter(|(body, hash)| Id::of(body).0 == **hash)?;
        let mut catalog = Catalog::default();
        while let Some((pack, rest)) = bytes.split_first_chunk() {
            let (count, rest) = rest.split_first_chunk()?;
            let (entries, rest) = rest.split_at_checked((u32::from_be_bytes(*count) as usize).checked_mul(64)?)?;
            let entries = entries.as_chunks().0.as_chunks().0.iter();
            catalog.0.insert(Id(*pack), entries.map(|&[claim, certificate]| (Id(claim), Id(certificate))).collect());
            bytes = rest;
        }
        bytes.is_empty().then_some(catalog)
    }
}

/// A file on a remote that is of no use. The rest of the remote may be.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{name} on the remote: {cause}")]
pub struct Spoiled {
    /// The file's name.
    pub name: String,
    /// What is wrong with it.
    pub cause: String,
}

/// A folder, an S3 bucket, or a copy of either that is served over HTTP.
pub struct Remote {
    name: String,
    shelf: Box<dyn Shelf>,
}

/// An address as it may be shown or saved: with no user, password, query or fragment.
pub fn without_secrets(address: &str) -> String {
    let Some((scheme, rest)) = address.split_once("://").filter(|(scheme, _)| *scheme != "file") else {
        return address.into();
    };
    let (user, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
    // Either a password holds one of these or a query holds `@`, so any part might be a secret.
    if user.contains(['?', '#']) {
        return format!("{scheme}://…");
    }
    format!("{scheme}://{}", rest.split(['?', '#']).next().unwrap_or_default())
}

/// The name of a pack on a remote.
pub fn pack_name(id: Id) -> String {
    format!("{PACKS}/{id}.pack")
}

impl Remote {
    /// Reads an address: a folder, or a `file`, `s3`, `http` or `https` URL. Nothing is reached yet.
    pub fn open(address: &str) -> Result<Remote, Error> {
        let name = without_secrets(address);
        let shelf: Result<Box<dyn Shelf>, String> = match address.split_once("://") {
            None if address.is_empty() => Err("the address is empty".into()),
            None => Ok(Box::new(folder::Folder(address.into()))),
            Some(("file", path)) => Ok(Box::new(folder::Folder(path.into()))),
            #[cfg(feature = "cloud")]
            Some(("s3" | "http" | "https", _)) => cloud::Cloud::open(address).map(|cloud| Box::new(cloud) as _),
            #[cfg(not(feature = "cloud"))]
            Some(("s3" | "http" | "https", _)) => Err("this build lacks the `cloud` feature".into()),
            Some(_) => Err("a remote is a folder, or a file, s3, http or https URL".into()),
        };
        match shelf {
            Ok(shelf) => Ok(Remote { name, shelf }),
            Err(cause) => Err(Error::Remote { remote: name, cause }),
        }
    }

    /// Its address, with no secret in it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Makes sure that it can be written to, making its folder if need be.
    pub fn prepare(&self) -> Result<(), Error> {
        self.shelf.prepare(PACKS).map_err(|cause| self.error(cause))
    }

    /// Each pack, with a stamp that changes when its file does. `None` over plain HTTP.
    pub fn list(&self) -> Result<Option<BTreeMap<Id, Id>>, Error> {
        let pack = |(name, stamp): (String, String)| {
            let stamp = Id::of(format!("{}\0{stamp}", self.name).as_bytes());
            Some((name.strip_suffix(".pack")?.parse().ok()?, stamp))
        };
        let files = self.shelf.list(PACKS).map_err(|cause| self.error(cause))?;
        Ok(files.map(|files| files.into_iter().filter_map(pack).collect()))
    }

    /// The catalog, if there is one.
    pub fn catalog(&self) -> Result<Option<Result<Catalog, Spoiled>>, Error> {
        self.read(CATALOG, CATALOG_BYTES, |bytes| Catalog::from_bytes(bytes).ok_or("it is cut short or damaged".into()))
    }

    /// A pack, and whether its bytes hash to its name. Its objects may be good even if they do not.
    pub fn pack(&self, id: Id) -> Result<Result<(Pack, bool), Spoiled>, Error> {
        let decode = |bytes: &[u8]| match Pack::from_bytes(bytes) {
            Ok(pack) => Ok((pack, Id::of(bytes) == id)),
            Err(cause) => Err(cause.to_string()),
        };
        let missing = || Err(Spoiled { name: pack_name(id), cause: "it is missing".into() });
        Ok(self.read(&pack_name(id), PACK_BYTES, decode)?.unwrap_or_else(missing))
    }

    /// Adds a pack, or mends the file that has its name.
    pub fn put_pack(&self, pack: &Pack) -> Result<Id, Error> {
        let bytes = pack.to_bytes();
        let id = Id::of(&bytes);
        if bytes.len() as u64 > PACK_BYTES {
            return Err(self.error(format!("a certificate with its lemmas is past the limit of {PACK_BYTES} bytes")));
        }
        self.shelf.put(&pack_name(id), bytes).map(|()| id).map_err(|cause| self.error(cause))
    }

    /// Replaces the catalog.
    pub fn put_catalog(&self, catalog: &Catalog) -> Result<(), Error> {
        self.shelf.put(CATALOG, catalog.to_bytes()).map_err(|cause| self.error(cause))
    }

    /// An error that names this remote.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error::Remote { remote: self.name.clone(), cause: cause.into() }
    }

    fn read<T>(
        &self,
        name: &str,
        limit: u64,
        decode: impl FnOnce(&[u8]) -> Result<T, String>,
    ) -> Result<Option<Result<T, Spoiled>>, Error> {
        let decoded = match self.shelf.get(name, limit).map_err(|cause| self.error(cause))? {
            Fetched::Absent => return Ok(None),
            Fetched::Oversized => Err(format!("it is past the limit of {limit} bytes")),
            Fetched::Unreadable(cause) => Err(cause),
            Fetched::Bytes(bytes) => decode(&bytes),
        };
        Ok(Some(decoded.map_err(|cause| Spoiled { name: name.into(), cause })))
    }
}
