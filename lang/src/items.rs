//! What the readers find in a file, as callers see it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use treecert_kernel::{Claim, Tree};

/// A file of one [`Workspace`](crate::Workspace).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub(crate) u32);

/// A claim of one [`Workspace`](crate::Workspace). Ids grow in the order of reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClaimId(pub(crate) u32);

/// A definition of one [`Workspace`](crate::Workspace). Ids grow in the order of reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefinitionId(pub(crate) u32);

/// The language of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// disp, with treecert's types and claims.
    Disp,
    /// TIP, a dialect of SMT-LIB 2.6.
    Tip,
}

/// A place in a file. It displays as `path:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file, as the user or its importer named it.
    pub path: Arc<Path>,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.path.display(), self.line, self.column)
    }
}

/// A file that was read.
#[derive(Clone, Debug)]
pub struct File {
    /// Its path, as the user or its first importer named it.
    pub path: PathBuf,
    /// Its language.
    pub syntax: Syntax,
    /// Whether it is the prelude or part of the standard library, and so is not on disk.
    pub built_in: bool,
    /// The files that it names in `use`.
    pub imports: Vec<FileId>,
    /// Its own claims, in source order.
    pub claims: Vec<ClaimId>,
    /// Its own definitions, in source order.
    pub definitions: Vec<DefinitionId>,
    /// How many `test` lines it has.
    pub tests: usize,
}

/// The kind of item that made a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// `claim`, or the goal of a TIP file.
    Claim,
    /// `refute`: it holds as stated when it is Refuted.
    Refute,
    /// The signature or annotation of a definition.
    Signature,
    /// A `quotient`, which claims that its normalizer respects its base.
    Quotient,
}

/// A claim with all that its source says of it.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Its name, which no other claim of its file has.
    pub name: String,
    /// The file that states it.
    pub file: FileId,
    /// Where its name stands.
    pub location: Location,
    /// The kind of item that made it.
    pub origin: Origin,
    /// What it says, in the workspace's forest.
    pub claim: Claim,
    /// The name of each variable.
    pub variables: Vec<String>,
    /// A name for the argument under each arrow of the first conclusion's type.
    pub arguments: Vec<String>,
    /// The type parameters that were taken at `Tree`.
    pub type_parameters: Vec<String>,
    /// The variable named in `by induction`.
    pub induction: Option<u32>,
    /// The expressions of `by measure`, over the variables.
    pub measure: Vec<Tree>,
    /// The earlier or imported claims named in `using`.
    pub using: Vec<ClaimId>,
}

/// A named program.
#[derive(Clone, Debug)]
pub struct Named {
    /// Its name.
    pub name: String,
    /// The file that defines it.
    pub file: FileId,
    /// Where its name stands.
    pub location: Location,
    /// Its compiled tree, in the workspace's forest.
    pub tree: Tree,
}

/// What became of a `test` line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestOutcome {
    /// Both sides gave the same tree.
    Passed,
    /// They gave different trees.
    Failed,
    /// A side ran out of steps or memory.
    Unfinished,
}

/// A `test` line that was run.
#[derive(Clone, Debug)]
pub struct TestResult {
    /// Where it starts.
    pub location: Location,
    /// Its source, from the left side to the right, on one line.
    pub text: String,
    /// What became of it.
    pub outcome: TestOutcome,
    /// The value of the left side, or why there is none.
    pub left: String,
    /// The same for the right side.
    pub right: String,
}
