//! The files that were read, and all that they define.

use crate::compile::Partial;
use crate::error::{Reading, Span, Text};
use crate::print::Index;
use crate::scope::{Scope, Value};
use crate::sorts::{DataId, Datatype, Sort};
use crate::{
    ClaimId, DefinitionId, Error, File, FileId, Location, Named, Origin, Statement, Syntax, TestResult, disp, tip,
};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use treecert_eval::Evaluator;
use treecert_kernel::{Claim, Forest, Map, Set, Tree, Type};
use treecert_problem::Source;

/// Many files, read into one forest. It is `Send` and `Sync`.
#[derive(Debug)]
pub struct Workspace {
    pub(crate) forest: Forest,
    /// Only ever reached through `&mut self`; the lock is there to make the workspace `Sync`.
    pub(crate) evaluator: Mutex<Evaluator>,
    pub(crate) units: Vec<Unit>,
    pub(crate) finished: Vec<FileId>,
    /// By canonical path, and whether the file was read `raw`.
    pub(crate) loaded: Map<(PathBuf, bool), FileId>,
    /// The chain of imports being read: the canonical path of each, and the one to show.
    pub(crate) loading: Vec<(PathBuf, PathBuf)>,
    pub(crate) programs: Vec<Program>,
    pub(crate) stated: Vec<Stated>,
    pub(crate) datatypes: Vec<Datatype>,
    pub(crate) codes: Map<Sort, Type>,
    pub(crate) recognizers: Map<Type, DefinitionId>,
    pub(crate) numerals: Vec<Tree>,
    /// Partial applications in tests and in expressions that were compiled alone.
    pub(crate) partials: Vec<Partial>,
    /// Built by the first printer, and dropped when a definition is added.
    pub(crate) index: OnceLock<Index>,
}

/// A file with its names.
#[derive(Debug)]
pub(crate) struct Unit {
    pub file: File,
    pub scope: Scope,
    pub tests: Vec<disp::Test>,
    pub tip: tip::Declarations,
}

/// What a piece of source refers to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reach {
    pub definitions: Vec<DefinitionId>,
    pub datatypes: Vec<DataId>,
    pub types: Vec<Type>,
    pub partials: Vec<Partial>,
    /// The instances of generic signatures that it needs, however indirectly.
    pub instances: Vec<(DefinitionId, Type)>,
}

/// A definition with what the search and the printer want to know of it.
#[derive(Debug)]
pub(crate) struct Program {
    pub named: Named,
    /// No scope binds it. Its name is its source text, in which its parameters are free.
    pub anonymous: bool,
    pub parameters: Vec<String>,
    /// Its type as declared or guessed, with variables where it is generic.
    pub scheme: Sort,
    /// Whether the scheme was declared, and has variables.
    pub generic: bool,
    /// If so, the generic definitions that it calls, at sorts over those variables.
    pub calls: Vec<(DefinitionId, Sort)>,
    pub arity: usize,
    pub recursive: bool,
    pub source: Option<Source>,
    pub signatures: Vec<(Sort, Type)>,
    pub reach: Reach,
}

/// A claim with what the search and the printer want to know of it.
#[derive(Debug)]
pub(crate) struct Stated {
    pub statement: Statement,
    /// The sort of each variable, then of the argument under each arrow.
    pub witness_sorts: Vec<Sort>,
    /// Every sort that it mentions.
    pub sorts: Vec<Sort>,
    /// A guess at the sort of the sides of each atom that is written out.
    pub guessed: Vec<Sort>,
    pub reach: Reach,
    /// How many definitions its file had when it was stated.
    pub earlier_definitions: usize,
}

impl Default for Workspace {
    /// A workspace that holds only the prelude.
    fn default() -> Self {
        let mut workspace = Workspace {
            forest: Forest::default(),
            evaluator: Mutex::default(),
            units: Vec::new(),
            finished: Vec::new(),
            loaded: Map::default(),
            loading: Vec::new(),
            programs: Vec::new(),
            stated: Vec::new(),
            datatypes: Vec::new(),
            codes: Map::default(),
            recognizers: Map::default(),
            numerals: vec![Tree::LEAF],
            partials: Vec::new(),
            index: OnceLock::new(),
        };
        disp::read_prelude(&mut workspace);
        workspace
    }
}

impl FileId {
    /// The prelude, which every workspace holds. Its scope serves for an expression with no file.
    pub const PRELUDE: FileId = FileId(0);
}

impl Workspace {
    /// The home of every tree and type of the files.
    pub fn forest(&self) -> &Forest {
        &self.forest
    }

    /// The same, for building more trees in.
    pub fn forest_mut(&mut self) -> &mut Forest {
        &mut self.forest
    }

    /// A file that was read.
    pub fn file(&self, file: FileId) -> &File {
        &self.unit(file).file
    }

    /// Every file that was read, each after its imports.
    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        self.finished.clone().into_iter()
    }

    /// A claim with all that its source says of it.
    pub fn statement(&self, claim: ClaimId) -> &Statement {
        &self.stated[claim.0 as usize].statement
    }

    /// A named program.
    pub fn definition(&self, definition: DefinitionId) -> &Named {
        &self.program(definition).named
    }

    /// The claims of every file that this one imports, however indirectly, imports first.
    pub fn imported_claims(&self, file: FileId) -> Vec<ClaimId> {
        let (mut seen, mut waiting, mut claims) = (Set::default(), vec![file], Vec::new());
        while let Some(importer) = waiting.pop() {
            for &import in self.file(importer).imports.iter().filter(|&&import| seen.insert(import)) {
                claims.extend(&self.file(import).claims);
                waiting.push(import);
            }
        }
        claims.sort_unstable();
        claims
    }

    /// Runs a file's `test` lines. Loading does not.
    pub fn run_tests(&mut self, file: FileId) -> Vec<TestResult> {
        disp::run_tests(self, file)
    }

    /// The definition that a name means at the end of a file.
    pub fn find_definition(&self, file: FileId, name: &str) -> Result<DefinitionId, Error> {
        let span = Span::new(0, name.len());
        let fault = match self.meanings(file, name) {
            (Some(Value::Definition(definition)), _) => return Ok(definition),
            (None, None) => span.unknown("definition", name, self.visible_names(file)),
            _ => span.fault(format!("`{name}` is a type or a constructor, not a definition")),
        };
        Err(Text::new(Path::new("<name>"), name).error(fault))
    }

    /// An expression in a file's scope and syntax, with its calls not yet made, and its type if that is plain to see.
    pub fn compile_expression(&mut self, file: FileId, text: &str) -> Result<(Tree, Option<Type>), Error> {
        let (tree, sort) = self.fragment(file, "<expression>", text, disp::read_expression, tip::read_expression)?;
        Ok((tree, sort.and_then(|sort| self.code(&sort).ok())))
    }

    /// A type in a file's scope and syntax.
    pub fn compile_type(&mut self, file: FileId, text: &str) -> Result<Type, Error> {
        self.fragment(file, "<type>", text, disp::read_type, tip::read_type)
    }

    /// What follows `claim NAME :=`, or in TIP a `(prove …)`, in a file's scope.
    /// The file's own list of claims stays as it is.
    pub fn compile_claim(&mut self, file: FileId, name: &str, text: &str) -> Result<ClaimId, Error> {
        let claim = self.fragment(file, "<claim>", text, disp::read_claim, tip::read_claim)?;
        self.stated[claim.0 as usize].statement.name = name.to_owned();
        Ok(claim)
    }

    /// Has a claim name more lemmas, as `using` does.
    pub fn add_using(&mut self, claim: ClaimId, lemmas: &[ClaimId]) {
        self.stated[claim.0 as usize].statement.using.extend(lemmas);
    }

    fn fragment<T>(&mut self, file: FileId, label: &str, text: &str, disp: Read<T>, tip: Read<T>) -> Result<T, Error> {
        let read = if self.file(file).syntax == Syntax::Disp { disp } else { tip };
        crate::load::with_text(Path::new(label), text, |text| read(self, file, text))
    }

    pub(crate) fn unit(&self, file: FileId) -> &Unit {
        &self.units[file.0 as usize]
    }

    pub(crate) fn unit_mut(&mut self, file: FileId) -> &mut Unit {
        &mut self.units[file.0 as usize]
    }

    pub(crate) fn program(&self, definition: DefinitionId) -> &Program {
        &self.programs[definition.0 as usize]
    }

    pub(crate) fn program_mut(&mut self, definition: DefinitionId) -> &mut Program {
        &mut self.programs[definition.0 as usize]
    }

    /// A claim that says nothing yet.
    pub(crate) fn blank_claim(&self, name: &str, file: FileId, location: Location, origin: Origin) -> Stated {
        let (variables, arguments, type_parameters, induction, measure, using) = Default::default();
        let (name, claim) = (name.to_owned(), Claim { variables: 0, premises: Vec::new(), conclusions: Vec::new() });
        let statement = Statement {
            name,
            file,
            location,
            origin,
            claim,
            variables,
            arguments,
            type_parameters,
            induction,
            measure,
            using,
        };
        let (witness_sorts, sorts, guessed, reach) = Default::default();
        Stated {
            statement,
            witness_sorts,
            sorts,
            guessed,
            reach,
            earlier_definitions: self.file(file).definitions.len(),
        }
    }

    pub(crate) fn add_claim(&mut self, stated: Stated) -> ClaimId {
        if !stated.reach.partials.is_empty() {
            self.index.take();
        }
        self.stated.push(stated);
        ClaimId(self.stated.len() as u32 - 1)
    }

    /// Notes a type that the source gives a definition. A few suffice, and keep each problem small.
    pub(crate) fn add_signature(&mut self, definition: DefinitionId, sort: &Sort, ty: Type) {
        let signatures = &mut self.program_mut(definition).signatures;
        if signatures.len() < 16 && signatures.iter().all(|(_, other)| *other != ty) {
            signatures.push((sort.clone(), ty));
        }
    }
}

type Read<T> = fn(&mut Workspace, FileId, &mut Text) -> Reading<T>;
