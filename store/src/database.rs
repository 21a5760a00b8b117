//! The store's folder: a lock, and a sled database that is open only while it is read or written.

use crate::quiet_start::QuietStart;
use crate::rows::{self, Changes, Entry, Label, LemmaRow, Notes, Row, WitnessRow};
use crate::{Error, packs};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use treecert_replay::{Id, VERSION};

/// How long a process waits for the lock before it says so.
const PATIENCE: Duration = Duration::from_secs(2);

thread_local!(static IN_SLED: Cell<bool> = const { Cell::new(false) });

/// Whether a panic on this thread comes from a damaged store. Such a panic is caught and becomes
/// [`Error::Damaged`], so a panic hook need not print it.
pub fn is_store_panic() -> bool {
    IN_SLED.get() || std::thread::current().name().is_some_and(|name| name.starts_with("sled-"))
}

type Notice = Arc<dyn Fn(String) + Send + Sync>;

/// A cache of certificates that any number of processes may share.
#[derive(Clone)]
pub struct Store {
    path: PathBuf,
    on_wait: Notice,
}

/// The store as it stands while it is locked.
pub struct View<'a> {
    store: &'a Store,
    /// Absent where nothing was ever written.
    database: Option<&'a sled::Db>,
}

impl Store {
    /// The store in this folder, which is made by the first write.
    pub fn at(path: impl Into<PathBuf>) -> Store {
        Store { path: path.into(), on_wait: Arc::new(drop) }
    }

    /// Has the store say who holds it, whenever it is kept waiting.
    pub fn on_wait(self, notice: impl Fn(String) + Send + Sync + 'static) -> Store {
        Store { on_wait: Arc::new(notice), ..self }
    }

    /// The store's folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether anything was ever written to it.
    pub fn exists(&self) -> bool {
        // A rebuild may move the folder away and back between two looks.
        ["", ".old", ""].iter().any(|suffix| self.folder(suffix).exists())
    }

    /// The size of its files.
    pub fn bytes(&self) -> u64 {
        let folders = [self.folder(""), self.folder("").join("blobs")];
        let files = folders.iter().flat_map(fs::read_dir).flatten().flatten().flat_map(|file| file.metadata());
        files.filter(fs::Metadata::is_file).map(|file| file.len()).sum()
    }

    /// Runs a job that reads. Other processes wait meanwhile, so it should do nothing else.
    pub fn read<T>(&self, job: impl FnOnce(&View) -> Result<T, Error>) -> Result<T, Error> {
        if !self.exists() {
            return job(&View { store: self, database: None });
        }
        let _lock = self.lock()?;
        self.session(&self.folder(""), |database| job(&View { store: self, database: Some(database) }))
    }

    /// Makes these changes, and returns once they are on disk.
    pub fn write(&self, changes: &Changes) -> Result<(), Error> {
        if changes.is_empty() {
            return Ok(());
        }
        let _lock = self.lock()?;
        match self.folder("").exists() {
            true => self.session(&self.folder(""), |database| self.apply(database, changes)),
            false => self.replace(changes, false),
        }
    }

    /// Replaces all rows by those that a job makes of them, in one step, which gives back the space
    /// of the rest. The job gets the rows that could be read, and what stopped the reading.
    pub fn rebuild<T>(
        &self,
        job: impl FnOnce(Vec<Row>, Option<Error>) -> Result<(Changes, T), Error>,
    ) -> Result<T, Error> {
        if !self.exists() {
            return job(Vec::new(), None).map(|(_, result)| result);
        }
        let _lock = self.lock()?;
        let (mut rows, damage) = self.salvage()?;
        let is_damaged = damage.is_some();
        if is_damaged && rows.is_empty() {
            // sled's settings are always the same, and it writes them anew.
            let _ = fs::remove_file(self.folder("").join("conf"));
            rows = self.salvage()?.0;
        }
        let (changes, result) = job(rows, damage)?;
        self.replace(&changes, is_damaged).map(|()| result)
    }

    /// The rows that can be read, and the damage that stopped the reading.
    fn salvage(&self) -> Result<(Vec<Row>, Option<Error>), Error> {
        let mut rows = Vec::new();
        let read = |database: &sled::Db| View { store: self, database: Some(database) }.each(&[], |row| rows.push(row));
        match self.session(&self.folder(""), read) {
            Err(error @ Error::Store { .. }) => Err(error),
            other => Ok((rows, other.err())),
        }
    }

    fn folder(&self, suffix: &str) -> PathBuf {
        self.path.join(format!("sled-v{VERSION}{suffix}"))
    }

    /// Builds a database on the side, so that a kill leaves either all of the old or all of the new.
    fn replace(&self, changes: &Changes, keep_old: bool) -> Result<(), Error> {
        let [current, new, old, damaged] = ["", ".new", ".old", ".damaged"].map(|suffix| self.folder(suffix));
        self.io(remove(&new).and_then(|()| remove(&old)))?;
        if let Err(error) = self.session(&new, |database| self.apply(database, changes)) {
            return self.io(remove(&new)).and(Err(error));
        }
        if current.exists() {
            self.io(fs::rename(&current, &old))?;
        }
        self.io(fs::rename(&new, &current).and_then(|()| remove(&damaged)))?;
        self.io(if keep_old { fs::rename(&old, &damaged) } else { remove(&old) })
    }

    /// Objects come first, and sled recovers its log in order, so no kill leaves an entry without them.
    fn apply(&self, database: &sled::Db, changes: &Changes) -> Result<(), Error> {
        for (key, value) in &changes.rows {
            // sled writes nothing for a value that is already there.
            self.sled(match value {
                Some(value) => database.insert(key, &value[..]),
                None => database.remove(key),
            })?;
        }
        self.sled(database.flush()).map(drop)
    }

    fn lock(&self) -> Result<File, Error> {
        let path = self.path.join("lock");
        self.io(fs::create_dir_all(&self.path))?;
        // Only a folder of our own may ignore itself.
        if self.io(fs::read_dir(&self.path))?.next().is_none() {
            self.io(fs::write(self.path.join(".gitignore"), "*\n"))?;
        }
        let mut lock = self.io(File::options().create(true).truncate(false).write(true).open(&path))?;
        let start = Instant::now();
        loop {
            match lock.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(cause)) => return self.io(Err(cause)),
                Err(TryLockError::WouldBlock) if start.elapsed() < PATIENCE => pause(),
                Err(TryLockError::WouldBlock) => {
                    let holder = fs::read_to_string(&path).ok().and_then(|text| text.trim().parse::<u32>().ok());
                    let holder = holder.map_or("another process".into(), |id| format!("process {id}"));
                    (self.on_wait)(format!("waiting for the store {}, which {holder} holds", self.path.display()));
                    break self.io(lock.lock())?;
                }
            }
        }
        // The name of the holder is a courtesy, and must not stop a read on a full disk.
        let _ = lock.write_all(format!("{:<10}\n", std::process::id()).as_bytes());
        if !self.folder("").exists() && self.folder(".old").exists() {
            self.io(fs::rename(self.folder(".old"), self.folder("")))?;
        }
        Ok(lock)
    }

    /// Opens sled for one job. A damaged file can make it panic at any point, even as it closes.
    fn session<T>(&self, folder: &Path, job: impl FnOnce(&sled::Db) -> Result<T, Error>) -> Result<T, Error> {
        let _quiet = QuietStart::begin();
        let database = self.catch(|| self.open(folder))?;
        let result = self.catch(|| job(&database));
        let closed = self.catch(|| {
            drop(database);
            Ok(())
        });
        result.and_then(|value| closed.map(|()| value))
    }

    fn open(&self, folder: &Path) -> Result<sled::Db, Error> {
        let start = Instant::now();
        loop {
            match sled::Config::new().path(folder).flush_every_ms(None).open() {
                // The threads of the last holder keep sled's own lock for a moment after it lets go.
                Err(sled::Error::Io(cause))
                    if cause.to_string().starts_with("could not acquire lock") && start.elapsed() < 15 * PATIENCE =>
                {
                    pause()
                }
                result => return self.sled(result),
            }
        }
    }

    fn catch<T>(&self, job: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        IN_SLED.set(true);
        let result = catch_unwind(AssertUnwindSafe(job));
        IN_SLED.set(false);
        result.unwrap_or_else(|_| Err(self.damaged("sled cannot read its files")))
    }

    fn damaged(&self, cause: impl ToString) -> Error {
        Error::Damaged { path: self.path.clone(), cause: cause.to_string() }
    }

    fn io<T>(&self, result: io::Result<T>) -> Result<T, Error> {
        result.map_err(|cause| Error::Store { path: self.path.clone(), cause })
    }

    fn sled<T>(&self, result: sled::Result<T>) -> Result<T, Error> {
        use io::ErrorKind::{InvalidData, InvalidInput, NotFound, UnexpectedEof};
        match result {
            Ok(value) => Ok(value),
            Err(sled::Error::Io(cause))
                if !matches!(cause.kind(), InvalidData | InvalidInput | NotFound | UnexpectedEof) =>
            {
                self.io(Err(cause))
            }
            Err(cause) => Err(self.damaged(cause)),
        }
    }
}

fn pause() {
    std::thread::sleep(Duration::from_millis(1));
}

fn remove(folder: &Path) -> io::Result<()> {
    if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }
}

impl View<'_> {
    /// Every row.
    pub fn rows(&self) -> Result<Vec<Row>, Error> {
        self.select(&[], usize::MAX, Some)
    }

    /// Adds these certificates to `objects`, with all that they need and the store has.
    pub fn gather(
        &self,
        roots: impl IntoIterator<Item = Id>,
        objects: &mut BTreeMap<Id, Vec<u8>>,
    ) -> Result<(), Error> {
        packs::gather(roots, objects, |id| self.get(&rows::object_key(id)))
    }

    /// The certificates that are said to settle one claim, or any claim.
    pub fn entries(&self, claim: Option<Id>) -> Result<Vec<Entry>, Error> {
        let entry = |row| if let Row::Entry(entry) = row { Some(entry) } else { None };
        self.select(&rows::prefix(rows::ENTRY, claim), usize::MAX, entry)
    }

    /// At most `limit` of the lemmas filed under a program, the smallest first.
    pub fn lemmas(&self, program: Id, limit: usize) -> Result<Vec<LemmaRow>, Error> {
        let lemma = |row| if let Row::Lemma(lemma) = row { Some(lemma) } else { None };
        self.select(&rows::prefix(rows::LEMMA, Some(program)), limit, lemma)
    }

    /// The battery of one domain type, or of all.
    pub fn battery(&self, domain: Option<Id>) -> Result<Vec<WitnessRow>, Error> {
        let witness = |row| if let Row::Witness(witness) = row { Some(witness) } else { None };
        self.select(&rows::prefix(rows::WITNESS, domain), usize::MAX, witness)
    }

    /// The claims that have stood under one name in one file, or under any.
    pub fn labels(&self, place: Option<(&str, &str)>) -> Result<Vec<Label>, Error> {
        let label = |row| if let Row::Label(label) = row { Some(label) } else { None };
        self.select(&rows::prefix(rows::LABEL, place.map(rows::place_id)), usize::MAX, label)
    }

    /// What was noted about a subject under a key.
    pub fn note(&self, notes: Notes, subject: Id, key: Id) -> Result<Option<Vec<u8>>, Error> {
        self.get(&rows::note_key(notes, subject, key))
    }

    /// All that was noted about a subject, each with its key.
    pub fn notes(&self, notes: Notes, subject: Id) -> Result<Vec<(Id, Vec<u8>)>, Error> {
        let note = |row| if let Row::Note(_, _, key, bytes) = row { Some((key, bytes)) } else { None };
        self.select(&rows::prefix(notes as u8, [subject]), usize::MAX, note)
    }

    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, Error> {
        let Some(database) = self.database else { return Ok(None) };
        Ok(self.store.sled(database.get(key))?.map(|value| value.to_vec()))
    }

    fn select<T>(&self, prefix: &[u8], limit: usize, pick: impl Fn(Row) -> Option<T>) -> Result<Vec<T>, Error> {
        self.scan(prefix).take(limit).filter_map(|row| row.map(&pick).transpose()).collect()
    }

    fn each(&self, prefix: &[u8], mut visit: impl FnMut(Row)) -> Result<(), Error> {
        self.scan(prefix).try_for_each(|row| row.map(&mut visit))
    }

    fn scan(&self, prefix: &[u8]) -> impl Iterator<Item = Result<Row, Error>> {
        let pairs = self.database.map(|database| database.scan_prefix(prefix)).into_iter().flatten();
        pairs.filter_map(|pair| self.store.sled(pair).map(|(key, value)| Row::decode(&key, &value)).transpose())
    }
}
