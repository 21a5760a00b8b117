//! From paths to texts: the built-in library, imports, and the limits on both.

use crate::error::{Reading, Text};
use crate::workspace::Unit;
use crate::{Error, File, FileId, Syntax, Workspace, deeper, disp, limits, tip};
use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};

/// The standard library.
pub(crate) const LIBRARY: [(&str, &str); 4] = [
    ("std/nat", include_str!("../std/nat.disp")),
    ("std/list", include_str!("../std/list.disp")),
    ("std/stream", include_str!("../std/stream.disp")),
    ("std/int", include_str!("../std/int.disp")),
];

impl Workspace {
    /// Reads a file and its imports, each once. `.smt2` is TIP; `std/nat` and the like are built in.
    pub fn load(&mut self, path: &Path) -> Result<FileId, Error> {
        self.import(path, false)
    }

    /// Reads a text as if it were the file at this path. Later imports of that path get this text.
    pub fn load_text(&mut self, path: &Path, text: &str) -> Result<FileId, Error> {
        if library_text(path).is_some() {
            return Err(Error::new(format!("{} names a file of the built-in library", path.display())));
        }
        self.read(path, identity(path), text, false)
    }

    /// Reads a file unless that has been done. A `raw` one is read without its annotations, claims and tests.
    pub(crate) fn import(&mut self, path: &Path, raw: bool) -> Result<FileId, Error> {
        let identity = identity(path);
        let known = |raw| self.loaded.get(&(identity.clone(), raw));
        if let Some(&file) = known(raw) {
            return Ok(file);
        }
        if let Some(first) = self.loading.iter().position(|(other, _)| *other == identity) {
            let chain: Vec<_> = self.loading[first..].iter().map(|(_, shown)| shown.to_string_lossy()).collect();
            return Err(Error::new(format!("import cycle: {} -> {}", chain.join(" -> "), chain[0])));
        }
        if self.loading.len() >= limits::NESTING {
            return Err(Error::new(format!("a chain of imports has more than {} files", limits::NESTING)));
        }
        let text = library_text(path).map_or_else(|| read_file(path).map(Cow::Owned), |text| Ok(text.into()))?;
        deeper(|| self.read(path, identity, &text, raw))
    }

    pub(crate) fn add_unit(&mut self, path: &Path, syntax: Syntax, built_in: bool) -> FileId {
        let (imports, claims, definitions) = Default::default();
        let file = File { path: path.to_owned(), syntax, built_in, imports, claims, definitions, tests: 0 };
        self.units.push(Unit { file, scope: Default::default(), tests: Vec::new(), tip: Default::default() });
        FileId(self.units.len() as u32 - 1)
    }

    fn read(&mut self, path: &Path, identity: PathBuf, text: &str, raw: bool) -> Result<FileId, Error> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let syntax = if extension == "smt2" { Syntax::Tip } else { Syntax::Disp };
        let file = self.add_unit(path, syntax, library_text(path).is_some());
        self.loading.push((identity.clone(), path.to_owned()));
        let outcome = with_text(path, text, |text| match extension.to_str() {
            Some("smt2") => tip::read_file(self, file, text),
            Some("dag") => disp::read_dag(self, file, text),
            Some("ternary") => disp::read_ternary(self, file, text),
            _ => disp::read_file(self, file, text, raw),
        });
        self.loading.pop();
        outcome?;
        self.loaded.insert((identity, raw), file);
        self.finished.push(file);
        Ok(file)
    }
}

pub(crate) fn library_text(path: &Path) -> Option<&'static str> {
    LIBRARY.iter().find(|(name, _)| path.as_os_str() == *name).map(|(_, text)| *text)
}

/// One spelling for all the paths of a file.
fn identity(path: &Path) -> PathBuf {
    if library_text(path).is_some() { path.to_owned() } else { path.canonicalize().unwrap_or_else(|_| path.to_owned()) }
}

fn read_file(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))?;
    check_length(path, bytes.len())?;
    String::from_utf8(bytes).map_err(|cause| {
        let line = cause.as_bytes()[..cause.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
        Error::new(format!("cannot read {}: line {line} is not UTF-8 text; save the file as UTF-8", path.display()))
    })
}

fn check_length(path: &Path, bytes: usize) -> Result<(), Error> {
    if bytes > limits::FILE_BYTES {
        return Err(Error::new(format!("{} is larger than {} MiB", path.display(), limits::FILE_BYTES >> 20)));
    }
    Ok(())
}

/// Runs a reader on a text with plain line ends and no byte-order mark, and places its error.
pub(crate) fn with_text<T>(path: &Path, text: &str, read: impl FnOnce(&mut Text) -> Reading<T>) -> Result<T, Error> {
    check_length(path, text.len())?;
    let mut content = Cow::from(text.trim_start_matches('\u{feff}'));
    if content.contains('\r') {
        content = content.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    let mut text = Text::new(path, &content);
    deeper(|| read(&mut text)).map_err(|fault| text.error(fault))
}
