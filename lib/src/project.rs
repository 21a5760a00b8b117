//! The files that were asked for, and the choice among their claims.

use crate::Error;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use treecert_kernel::Set;
use treecert_lang::{ClaimId, DefinitionId, FileId, TestResult, Workspace};
use walkdir::{DirEntry, WalkDir};
use wildmatch::WildMatch;

/// Source files that were read, with their imports.
#[derive(Debug, Default)]
pub struct Project {
    /// Every file, definition and claim that was read.
    pub workspace: Workspace,
    files: Vec<FileId>,
    claims: Vec<ClaimId>,
    skips_tests: bool,
}

/// One of some equal shares of the claims. It is written `I/N`, where `I` counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => Ok(Shard { index, count }),
            _ => Err("a shard is I/N, with I from 1 to N"),
        }
    }
}

/// The files that these paths name: each file, and the `.disp` and `.smt2` files under each folder
/// in order of name. Links are followed, and hidden files and folders are passed over.
pub fn source_files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, Error> {
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.path());
    let is_source = |path: &Path| path.extension().is_some_and(|ending| ending == "disp" || ending == "smt2");
    // It leads nowhere, and would be passed over if it led to a file.
    let is_idle_link = |path: &Path| path.is_symlink() && !path.exists() && (is_hidden(path) || !is_source(path));
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if !path.is_dir() {
            files.push(path.into());
            continue;
        }
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
            let file = match entry {
                Ok(entry) => entry.into_path(),
                Err(cause) if cause.loop_ancestor().is_some() || cause.path().is_some_and(is_idle_link) => continue,
                Err(cause) => return Err(Error::file(path, cause)),
            };
            if is_source(&file) && !file.is_dir() {
                files.push(file.strip_prefix(".").unwrap_or(&file).into());
            }
        }
    }
    Ok(files)
}

impl Project {
    /// Reads `.disp` files, TIP `.smt2` files and folders of them. `NAME.disp` brings its
    /// overlay `NAME.opt.disp` with it.
    pub fn load(paths: &[impl AsRef<Path>]) -> Result<Project, Error> {
        let mut project = Project::default();
        let (mut files, mut seen) = (Vec::new(), Set::default());
        for path in source_files(paths)? {
            files.push(project.workspace.load(&path)?);
            let overlay = crate::optimize::overlay_of(&path).filter(|overlay| overlay.is_file());
            files.extend(overlay.map(|overlay| project.workspace.load(&overlay)).transpose()?);
        }
        files.into_iter().filter(|&file| seen.insert(file)).for_each(|file| project.ask_for(file));
        Ok(project)
    }

    /// Reads a text as if it were the file at this path.
    pub fn from_text(path: impl AsRef<Path>, text: &str) -> Result<Project, Error> {
        let mut project = Project::default();
        project.add_text(path, text)?;
        Ok(project)
    }

    /// Reads one more text, whose claims and tests join the others. It may import the earlier ones.
    pub fn add_text(&mut self, path: impl AsRef<Path>, text: &str) -> Result<FileId, Error> {
        let file = self.workspace.load_text(path.as_ref(), text)?;
        self.ask_for(file);
        Ok(file)
    }

    fn ask_for(&mut self, file: FileId) {
        self.files.push(file);
        self.claims.extend(&self.workspace.file(file).claims);
    }

    /// The files that were asked for, without those that they only import.
    pub fn files(&self) -> &[FileId] {
        &self.files
    }

    /// The chosen claims of those files, in source order.
    pub fn claims(&self) -> &[ClaimId] {
        &self.claims
    }

    /// The definition that a name means in the first of those files that knows it.
    pub fn find_definition(&self, name: &str) -> Result<DefinitionId, Error> {
        let found = self.files.iter().find_map(|&file| self.workspace.find_definition(file, name).ok());
        let first = self.files.first().copied().unwrap_or(FileId::PRELUDE);
        Ok(found.map_or_else(|| self.workspace.find_definition(first, name), Ok)?)
    }

    /// Keeps the claims whose name fits one of these patterns, in which `*` and `?` are wildcards,
    /// and no test. A pattern that fits nothing is an error.
    pub fn select(&mut self, patterns: &[impl AsRef<str>]) -> Result<(), Error> {
        let patterns: Vec<WildMatch> = patterns.iter().map(|text| WildMatch::new(text.as_ref())).collect();
        let fits = |pattern: &WildMatch, claim: ClaimId| pattern.matches(&self.workspace.statement(claim).name);
        if let Some(idle) = patterns.iter().find(|pattern| !self.claims.iter().any(|&claim| fits(pattern, claim))) {
            return Err(Error::Request(format!("no claim is named `{idle}`")));
        }
        self.claims.retain(|&claim| patterns.iter().any(|pattern| fits(pattern, claim)));
        self.skips_tests = true;
        Ok(())
    }

    /// Keeps every Nth claim, from the Ith on. The tests go with the first shard.
    pub fn shard(&mut self, shard: Shard) {
        self.claims = self.claims.iter().copied().skip(shard.index - 1).step_by(shard.count).collect();
        self.skips_tests |= shard.index > 1;
    }

    pub(crate) fn run_tests(&mut self) -> Vec<TestResult> {
        let files = if self.skips_tests { &[][..] } else { &self.files };
        files.iter().flat_map(|&file| self.workspace.run_tests(file)).collect()
    }

    /// The claims of every file that was read, asked for or not.
    pub(crate) fn all_claims(&self) -> impl Iterator<Item = ClaimId> {
        self.workspace.files().flat_map(|file| self.workspace.file(file).claims.iter().copied())
    }
}
