//! `treecert.toml`: the settings that a project's users share.

use crate::Error;
use serde::Deserialize;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

/// The name of the file.
pub const FILE: &str = "treecert.toml";

const TEMPLATE: &str = r#"# The files and folders that `treecert check` and `treecert replay` take when none is named.
paths = ["."]

# `check` keeps the certificates of all claims here, and `replay` needs nothing else. Commit it.
pack = "proofs.pack"

# A shared cache: a folder, or an s3:// or https:// URL. Keep its keys in the environment.
# remote = "s3://bucket/proofs"

# Steps of search for each claim.
# budget = 100_000_000
"#;

/// The contents of `treecert.toml`. Once it is read, its paths lead from the working folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Config {
    /// The project's files and folders.
    pub paths: Vec<PathBuf>,
    /// The pack of all its claims.
    pub pack: Option<PathBuf>,
    /// The store's folder. Once the file is read, it is `.treecert` beside it if none is named.
    pub store: Option<PathBuf>,
    /// A remote to ask before any search, and to push to and pull from.
    pub remote: Option<String>,
    /// Steps of search for each claim.
    pub budget: Option<u64>,
}

impl Config {
    /// Reads the file in the working folder, or in the nearest folder above it that has one.
    pub fn find() -> Result<Option<Config>, Error> {
        let depth = std::env::current_dir().map_or(1, |folder| folder.ancestors().count());
        let mut files = (0..depth).map(|up| std::iter::repeat_n("..", up).chain([FILE]).collect::<PathBuf>());
        files.find(|file| file.is_file()).map(|file| Config::read(&file)).transpose()
    }

    /// Reads this file.
    pub fn read(file: &Path) -> Result<Config, Error> {
        let text = fs::read_to_string(file).map_err(|cause| Error::file(file, cause))?;
        // The parser's own message quotes the line, which may hold a URL with a password.
        let config: Config = toml::from_str(&text).map_err(|cause| {
            let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            Error::file(file, format!("line {}: {}", before.matches('\n').count() + 1, cause.message()))
        })?;
        let folder = file.parent().unwrap_or(Path::new(""));
        let paths = if config.paths.is_empty() { vec![".".into()] } else { config.paths };
        let is_url = |remote: &String| remote.contains("://");
        Ok(Config {
            paths: paths.into_iter().map(|path| folder.join(path).components().collect()).collect(),
            pack: config.pack.map(|pack| folder.join(pack)),
            store: Some(folder.join(config.store.unwrap_or(crate::DEFAULT_STORE.into()))),
            remote: config
                .remote
                .map(|remote| if is_url(&remote) { remote } else { folder.join(remote).display().to_string() }),
            budget: config.budget,
        })
    }

    /// Writes a new file into this folder. It never replaces one.
    pub fn init(folder: &Path) -> Result<PathBuf, Error> {
        let file = folder.join(FILE);
        let created = fs::create_dir_all(folder).and_then(|()| fs::File::create_new(&file));
        created.and_then(|mut out| out.write_all(TEMPLATE.as_bytes())).map_err(|cause| Error::file(&file, cause))?;
        Ok(file)
    }
}
