//! The readers of treecert: disp and TIP files in, trees and claims out, and a printer for the way back.
#![forbid(unsafe_code)]
#![allow(unused_variables)]

mod items;

pub use items::{
    ClaimId, DefinitionId, File, FileId, Location, Named, Origin, Statement, Syntax, TestOutcome, TestResult,
};

use std::path::Path;
use treecert_kernel::{Atom, Claim, Forest, Tree, Type};
use treecert_problem::Problem;

/// Why a text could not be read. It displays as a whole diagnostic, with its source line.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The cause, in one line.
    pub message: String,
    /// The place, unless the file could not be opened at all.
    pub location: Option<Location>,
    /// What to try, such as a near name.
    pub help: Option<String>,
}

/// Many files, read into one forest. It is `Send` and `Sync`.
#[derive(Debug, Default)]
pub struct Workspace {}

impl Workspace {
    /// Reads a file and its imports, each once. `.smt2` is TIP; `std/nat` and the like are built in.
    pub fn load(&mut self, path: &Path) -> Result<FileId, Error> {
        todo!()
    }
    /// Reads a text as if it were the file at this path.
    pub fn load_text(&mut self, path: &Path, text: &str) -> Result<FileId, Error> {
        todo!()
    }
    /// The home of every tree and type of the files.
    pub fn forest(&self) -> &Forest {
        todo!()
    }
    /// The same, for building more trees in.
    pub fn forest_mut(&mut self) -> &mut Forest {
        todo!()
    }
    /// A file that was read.
    pub fn file(&self, file: FileId) -> &File {
        todo!()
    }
    /// Every file that was read, each after its imports.
    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        std::iter::empty()
    }
    /// A claim with all that its source says of it.
    pub fn statement(&self, claim: ClaimId) -> &Statement {
        todo!()
    }
    /// The claims of every file that this one imports, however indirectly, imports first.
    pub fn imported_claims(&self, file: FileId) -> Vec<ClaimId> {
        todo!()
    }
    /// Runs a file's `test` lines. Loading does not.
    pub fn run_tests(&mut self, file: FileId) -> Vec<TestResult> {
        todo!()
    }
    /// A claim and what it reaches, in a forest of its own.
    pub fn problem(&self, claim: ClaimId) -> Problem {
        todo!()
    }
    /// The definitions that a claim and its types reach, each after those that it uses.
    pub fn definitions_reached(&self, claim: ClaimId) -> Vec<DefinitionId> {
        todo!()
    }
    /// A named program.
    pub fn definition(&self, definition: DefinitionId) -> &Named {
        todo!()
    }
    /// The definition that a name means at the end of a file.
    pub fn find_definition(&self, file: FileId, name: &str) -> Result<DefinitionId, Error> {
        todo!()
    }
    /// An expression in a file's scope and syntax, with its calls not yet made, and its type if that is plain to see.
    pub fn compile_expression(&mut self, file: FileId, text: &str) -> Result<(Tree, Option<Type>), Error> {
        todo!()
    }
    /// A type in a file's scope and syntax.
    pub fn compile_type(&mut self, file: FileId, text: &str) -> Result<Type, Error> {
        todo!()
    }
    /// What follows `claim NAME :=`, in a file's scope. The file's own list of claims stays as it is.
    pub fn compile_claim(&mut self, file: FileId, name: &str, text: &str) -> Result<ClaimId, Error> {
        todo!()
    }
    /// Prints what lives in any forest, in a file's names and syntax.
    pub fn printer<'a>(&'a self, file: FileId, forest: &'a Forest) -> Printer<'a> {
        todo!()
    }
    /// The same for a claim's file. Symbols get the names of its variables, and types the names that it uses.
    pub fn claim_printer<'a>(&'a self, claim: ClaimId, forest: &'a Forest) -> Printer<'a> {
        todo!()
    }
}

/// Writes trees, types and claims as source. Output past a limit is elided with `…`.
#[derive(Debug)]
pub struct Printer<'a>(&'a Forest);

impl<'a> Printer<'a> {
    /// A printer that knows no names, for a pack with no source.
    pub fn bare(forest: &'a Forest) -> Self {
        todo!()
    }
    /// Names the symbols `0..`. Any other symbol `i` is `xi`.
    pub fn set_symbols(&mut self, names: Vec<String>) {
        let _ = self.0;
        todo!()
    }
    /// Sets the length, in bytes, past which output is elided. It starts at 2,000.
    pub fn set_limit(&mut self, bytes: usize) {
        todo!()
    }
    /// A tree or an open expression, read at a type if one is known.
    pub fn tree(&self, tree: Tree, ty: Option<Type>) -> String {
        todo!()
    }
    /// The value of entry `index` of the claim's witness: its variables, then the argument under each arrow.
    pub fn witness(&self, index: usize, tree: Tree, ty: Type) -> String {
        todo!()
    }
    /// A type.
    pub fn ty(&self, ty: Type) -> String {
        todo!()
    }
    /// `a = b`, `a : T`, `a ~[T] b` or a bare `a`.
    pub fn atom(&self, atom: Atom) -> String {
        todo!()
    }
    /// What follows `claim NAME :=`, or in TIP a whole `(prove …)`. Variables past `names` are named after their types.
    pub fn claim(&self, claim: &Claim, names: &[String]) -> String {
        todo!()
    }
}
