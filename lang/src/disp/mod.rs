//! The disp reader: text to items, items to sources, sorts and claims.

mod ast;
mod claims;
mod data;
mod definitions;
mod expressions;
mod foreign;
mod guess;
mod lexer;
mod parse_expr;
mod parse_item;
mod recognizers;
mod testing;
mod types;

pub(crate) use foreign::{read_dag, read_ternary};
pub(crate) use lexer::is_name;
pub(crate) use testing::{Test, run_tests};

use crate::error::{Fault, Reading, Span, Text};
use crate::load::{LIBRARY, library_text, with_text};
use crate::sorts::{DataId, Sort};
use crate::workspace::Reach;
use crate::{ClaimId, DefinitionId, FileId, Origin, Syntax, Workspace, limits};
use ast::{Item, Name};
use guess::Guesser;
use parse_expr::Parser;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use treecert_kernel::{Map, Tree, Type};

/// Reads one text in the scope of a file.
struct Reader<'w, 'a> {
    workspace: &'w mut Workspace,
    text: &'w mut Text<'a>,
    file: FileId,
    /// Annotations, claims and tests are skipped.
    raw: bool,
    /// The item being read, and those after it.
    rest: &'w [Item<'a>],
    /// The data types of the file, declared yet or not.
    declared: Map<&'a str, DataId>,
    /// For each `type` of the file with a one-letter name, how many items there are from it to the end.
    letters: Map<&'a str, usize>,
    /// Sorts whose codes can be checked only once all those are declared.
    unchecked: Vec<(Sort, Span)>,
    item: ItemState<'a>,
}

/// What is known and gathered within one item.
#[derive(Default)]
struct ItemState<'a> {
    locals: Vec<&'a str>,
    /// The numbers of the recursive definitions being read.
    group: Range<u32>,
    /// The lowest slot that the piece being read uses: 0 is the recursive group, and `i + 1` is local `i`.
    lowest_slot: Option<usize>,
    depth: usize,
    /// Outside every lambda and branch of a claim.
    keeps_calls: bool,
    /// A piece failed to compile alone, so those around it would too.
    stuck: bool,
    /// The body of the definition being read.
    root: Span,
    datatypes: Vec<DataId>,
    type_parameters: Vec<Arc<str>>,
    /// In a `type` or `data` item, which lists its parameters and may mention later data types.
    declares_type: bool,
    /// The normalizer and the base of each quotient that was written.
    quotients: Vec<(DefinitionId, Sort)>,
}

/// The arity and the type of each primitive that has one.
const PRIMITIVES: [(&str, usize, &str); 12] = [
    ("pair_fst", 1, "Tree -> Tree"),
    ("pair_snd", 1, "Tree -> Tree"),
    ("nat_pred", 1, "Nat -> Nat"),
    ("cond", 3, "Bool -> A -> A -> A"),
    ("select", 3, "A -> A -> Bool -> A"),
    ("not", 1, "Bool -> Bool"),
    ("and", 2, "Bool -> Bool -> Bool"),
    ("or", 2, "Bool -> Bool -> Bool"),
    ("is_leaf", 1, "A -> Bool"),
    ("is_stem", 1, "A -> Bool"),
    ("is_fork", 1, "A -> Bool"),
    ("tree_eq", 2, "A -> A -> Bool"),
];

pub(crate) fn read_prelude(workspace: &mut Workspace) {
    let path = Path::new("prelude");
    let file = workspace.add_unit(path, Syntax::Disp, true);
    workspace.unit_mut(file).scope.add_type("Tree", Vec::new(), Sort::tree());
    let read = |workspace: &mut Workspace| {
        with_text(path, include_str!("../../std/primitives.ternary"), |text| read_ternary(workspace, file, text))?;
        with_text(path, include_str!("../../std/prelude.disp"), |text| read_file(workspace, file, text, false))?;
        PRIMITIVES.into_iter().try_for_each(|(name, arity, ty)| {
            let sort = with_text(path, ty, |text| read_sort(workspace, file, text))?;
            let (definition, ty) = (workspace.built_in(file, name), workspace.code(&sort).map_err(crate::Error::new)?);
            workspace.add_signature(definition, &sort, ty);
            let program = workspace.program_mut(definition);
            (program.arity, program.recursive, program.scheme) = (arity, name == "tree_eq", sort);
            Ok::<(), crate::Error>(())
        })
    };
    read(workspace).expect("the prelude is well formed");
    workspace.finished.push(file);
}

pub(crate) fn read_file(workspace: &mut Workspace, file: FileId, text: &mut Text, raw: bool) -> Reading<()> {
    let items = Parser::whole(text.content, Parser::items)?;
    let mut reader = Reader::new(workspace, file, text);
    reader.raw = raw;
    reader.reserve_data(&items)?;
    for (index, item) in items.iter().enumerate() {
        if let Item::Type(name, ..) = item
            && name.text.len() == 1
        {
            reader.letters.insert(name.text, items.len() - index);
        }
    }
    for (index, item) in items.iter().enumerate() {
        (reader.rest, reader.item) = (&items[index..], ItemState::default());
        reader.read_item(item)?;
    }
    reader.check_declarations()
}

pub(crate) fn read_expression(
    workspace: &mut Workspace,
    file: FileId,
    text: &mut Text,
) -> Reading<(Tree, Option<Sort>)> {
    let expr = Parser::whole(text.content, Parser::expr)?;
    let mut reader = Reader::new(workspace, file, text);
    let source = reader.source(&expr)?;
    let tree = reader.keeping_calls(&source, expr.span, &mut Reach::default())?;
    let sort = Guesser::new(workspace, file).guess(&expr, &Sort::unknown());
    if sort.arrows() > 0 {
        // The printer can then name the value, if it is a partial application.
        let _ = workspace.value(&source, limits::OPTIONAL_STEPS);
    }
    Ok((tree, (!sort.is_unknown()).then_some(sort)))
}

fn read_sort(workspace: &mut Workspace, file: FileId, text: &mut Text) -> Reading<Sort> {
    let expr = Parser::whole(text.content, Parser::expr)?;
    Reader::new(workspace, file, text).sort(&expr)
}

pub(crate) fn read_type(workspace: &mut Workspace, file: FileId, text: &mut Text) -> Reading<Type> {
    let sort = read_sort(workspace, file, text)?;
    workspace.code(&sort).map_err(|cause| Span::new(0, text.content.len()).fault(cause))
}

pub(crate) fn read_claim(workspace: &mut Workspace, file: FileId, text: &mut Text) -> Reading<ClaimId> {
    let claim = Parser::whole(text.content, Parser::claim)?;
    Reader::new(workspace, file, text).claim(Name { text: "", span: Span::default() }, Origin::Claim, &claim)
}

impl<'w, 'a> Reader<'w, 'a> {
    fn new(workspace: &'w mut Workspace, file: FileId, text: &'w mut Text<'a>) -> Self {
        let (declared, letters, unchecked, item) = Default::default();
        Reader { workspace, text, file, raw: false, rest: &[], declared, letters, unchecked, item }
    }

    fn read_item(&mut self, item: &Item<'a>) -> Reading<()> {
        match item {
            Item::Import { path, raw } => {
                let import = self.import(path.text, path.span, *raw)?;
                let imports = &mut self.workspace.unit_mut(self.file).file.imports;
                imports.retain(|&earlier| earlier != import);
                imports.push(import);
                Ok(())
            }
            Item::Definitions { members, recursive, exported } => self.definitions(members, *recursive, *exported),
            Item::Test(..) | Item::Claim(..) if self.raw => Ok(()),
            Item::Test(left, right) => self.test(left, right),
            Item::Claim(name, origin, claim) => {
                let claim = self.claim(*name, *origin, claim)?;
                self.list_claim(*name, claim)?;
                self.claim_quotients(*name)
            }
            Item::Type(name, parameters, meaning) => self.type_item(*name, parameters, meaning),
            Item::Data(data) => self.data_item(data),
        }
    }

    fn import(&mut self, name: &str, span: Span, raw: bool) -> Reading<FileId> {
        let built_in = Path::new(name.strip_suffix(".disp").unwrap_or(name));
        let folder = self.workspace.file(self.file).path.parent().unwrap_or(Path::new(""));
        let (plain, extended) = (folder.join(name), folder.join(format!("{name}.disp")));
        let path: PathBuf = match () {
            _ if library_text(built_in).is_some() => built_in.to_owned(),
            _ if !plain.is_file() && extended.is_file() => extended.components().collect(),
            _ if name.starts_with("std/") && !plain.exists() => {
                return Err(span.unknown("library", name, LIBRARY.map(|(name, _)| name)));
            }
            _ => plain.components().collect(),
        };
        let file = self.workspace.import(&path, raw).map_err(|error| Fault::imported(error, span))?;
        if self.workspace.file(file).syntax == Syntax::Tip {
            return span.fail("a disp file cannot import a TIP file");
        }
        Ok(file)
    }

    /// The error for a name that means nothing here.
    fn unknown(&self, kind: &str, name: Name) -> Fault {
        let known = self.workspace.visible_names(self.file).chain(self.item.locals.iter().copied());
        let fault = name.span.unknown(kind, name.text, known);
        let binds = |item: &Item| match item {
            Item::Definitions { members, .. } => members.iter().any(|member| member.name.text == name.text),
            Item::Type(own, ..) => own.text == name.text,
            Item::Data(data) => {
                data.name.text == name.text || data.variants.iter().any(|case| case.name.text == name.text)
            }
            _ => false,
        };
        match (self.rest.iter().position(binds), self.rest.first()) {
            (Some(0), Some(Item::Definitions { .. })) if kind == "name" => {
                fault.help("a definition that calls itself starts with `rec`")
            }
            (Some(0), _) => fault.help("only a `data` or `codata` type can mention itself"),
            (Some(_), _) => {
                fault.help("it is defined further down; move it up, or join functions that call each other by `with`")
            }
            (None, _) => match LIBRARY.iter().find(|(_, text)| defines(text, name.text)) {
                Some((library, _)) => fault.help(format!("`open use \"{library}\"` defines it")),
                None => fault,
            },
        }
    }

    /// Refuses a name that the file has bound already. A constructor may have the name of a type.
    fn check_unbound(&self, name: Name, as_value: bool, as_type: bool) -> Reading<()> {
        let scope = &self.workspace.unit(self.file).scope;
        let value = scope.values.get(name.text).map(|(value, _)| value);
        let is_definition = matches!(value, Some(crate::scope::Value::Definition(_)));
        if is_definition || (as_value && value.is_some()) || (as_type && scope.types.contains_key(name.text)) {
            return name.span.fail(format!("`{}` is defined twice in this file", name.text));
        }
        if name.text == "_" { name.span.fail("`_` cannot be defined") } else { Ok(()) }
    }
}

/// Whether a file of the library exports this name, going by how its lines start.
fn defines(library: &str, name: &str) -> bool {
    library.lines().any(|line| {
        let line = ["rec ", "type ", "data "].iter().find_map(|word| line.strip_prefix(word)).unwrap_or(line);
        line.split(' ').next() == Some(name)
    })
}

/// Refuses a list of names in which one occurs twice.
fn check_distinct<'a>(names: impl IntoIterator<Item = Name<'a>>, kind: &str) -> Reading<()> {
    let mut seen = treecert_kernel::Set::default();
    match names.into_iter().find(|name| name.text != "_" && !seen.insert(name.text)) {
        Some(name) => name.span.fail(format!("the {kind} `{}` occurs twice", name.text)),
        None => Ok(()),
    }
}
