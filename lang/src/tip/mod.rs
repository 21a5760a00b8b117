//! The TIP reader. `docs/tip.md` says why a verdict on what it builds holds for the SMT-LIB meaning.

mod calls;
mod datatypes;
mod functions;
mod goal;
mod operators;
mod sexp;
mod termination;
mod terms;

pub(crate) use operators::operator_for;
pub(crate) use sexp::quoted;

use crate::error::{Reading, Span, Text, clipped};
use crate::sorts::{DataId, Sort};
use crate::workspace::Reach;
use crate::{ClaimId, DefinitionId, FileId, Workspace};
use sexp::Sexp;
use std::sync::Arc;
use treecert_kernel::{Map, Tree, Type};

/// The function symbols of a TIP file.
#[derive(Debug, Default)]
pub(crate) struct Declarations {
    functions: Map<Box<str>, Function>,
    /// The function that never finishes, once something needs it.
    unspecified: Option<DefinitionId>,
}

#[derive(Clone, Debug)]
struct Function {
    parameters: Vec<Arc<str>>,
    /// The parameters that it does arithmetic on, which must be `Int`.
    numeric: Vec<Arc<str>>,
    domains: Vec<Sort>,
    result: Sort,
    kind: Kind,
    /// It surely finishes, with the value that SMT-LIB gives it.
    total: bool,
    /// It uses `=` at a sort parameter, so no instance may hold a function.
    compares: bool,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Defined(DefinitionId),
    /// A constant that cannot be computed at once. Its definition takes one argument, and ignores it.
    Delayed(DefinitionId),
    Constructor(DataId, usize),
    /// The selector of a field of a constructor, until it is first used.
    Selector(DataId, usize, usize),
    Declared,
}

/// Reads one text in the scope of a file.
struct Reader<'w, 'a> {
    workspace: &'w mut Workspace,
    text: &'w mut Text<'a>,
    file: FileId,
    /// What each sort parameter in scope stands for: itself, or `Int`.
    parameters: Vec<(Arc<str>, Sort)>,
    locals: Vec<(&'a str, Sort)>,
    depth: usize,
    /// Outside every binder and branch of a goal.
    keeps_calls: bool,
    found: Findings,
}

/// What the terms read so far were seen to do.
#[derive(Default)]
struct Findings {
    /// A run might not finish.
    partial: bool,
    /// They use `=` at a sort parameter.
    compares: bool,
    /// A call in them gives a sort parameter a sort that holds a function.
    passes_functions: Option<Span>,
    /// A sort parameter that must be `Int`. Reading stops there, to start again.
    numeric: Option<Arc<str>>,
    /// An operand of arithmetic was read a second time, with no sort expected.
    reread: bool,
    datatypes: Vec<DataId>,
    calls: Vec<(DefinitionId, Sort)>,
}

/// How many sort parameters of one command may turn out to be `Int`.
const RESTARTS: usize = 32;

/// The name of a local that cannot be mentioned. No symbol holds a bar.
const HIDDEN: &str = "|";

pub(crate) fn read_file(workspace: &mut Workspace, file: FileId, text: &mut Text) -> Reading<()> {
    let commands = sexp::parse(text.content)?;
    let mut reader = Reader::new(workspace, file, text);
    commands.iter().take_while(|command| !is_exit(command)).try_for_each(|command| reader.command(command))
}

pub(crate) fn read_expression(
    workspace: &mut Workspace,
    file: FileId,
    text: &mut Text,
) -> Reading<(Tree, Option<Sort>)> {
    let term = only(text.content)?;
    let mut reader = Reader { keeps_calls: true, ..Reader::new(workspace, file, text) };
    let (source, sort) = reader.term(&term, None)?;
    Ok((reader.keeping_calls(&source, term.span, &mut Reach::default())?, Some(sort)))
}

pub(crate) fn read_type(workspace: &mut Workspace, file: FileId, text: &mut Text) -> Reading<Type> {
    let written = only(text.content)?;
    let mut reader = Reader::new(workspace, file, text);
    let sort = reader.sort(&written)?;
    reader.code(&sort, written.span)
}

pub(crate) fn read_claim(workspace: &mut Workspace, file: FileId, text: &mut Text) -> Reading<ClaimId> {
    let command = only(text.content)?;
    match command.items() {
        Some([head, goal]) if head.symbol() == Some("prove") => {
            Reader::new(workspace, file, text).goal(goal, true, command.span)
        }
        _ => command.expected("`(prove formula)`"),
    }
}

fn is_exit(command: &Sexp) -> bool {
    command.items().and_then(|items| items.first()?.symbol()) == Some("exit")
}

fn only(text: &str) -> Reading<Sexp<'_>> {
    let mut all = sexp::parse(text)?.into_iter();
    let first = all.next().ok_or_else(|| Span::default().fault("the text is empty"))?;
    all.next().map_or(Ok(first), |second| second.expected("nothing more"))
}

impl<'w, 'a> Reader<'w, 'a> {
    fn new(workspace: &'w mut Workspace, file: FileId, text: &'w mut Text<'a>) -> Self {
        let (parameters, locals, found) = Default::default();
        Reader { workspace, text, file, parameters, locals, depth: 0, keeps_calls: false, found }
    }

    fn declarations(&mut self) -> &mut Declarations {
        &mut self.workspace.unit_mut(self.file).tip
    }

    fn function(&self, name: &str) -> Option<&Function> {
        self.workspace.unit(self.file).tip.functions.get(name)
    }

    fn code(&mut self, sort: &Sort, span: Span) -> Reading<Type> {
        self.workspace.code(sort).map_err(|cause| span.fault(cause))
    }

    fn command(&mut self, command: &Sexp<'a>) -> Reading<()> {
        let Some((head, rest)) = command.items().and_then(<[_]>::split_first) else {
            return command.expected("a command in parentheses");
        };
        (self.parameters, self.found) = Default::default();
        match (head.name()?, rest) {
            ("declare-datatype", [name, declaration]) => self.datatypes(&[(name, declaration)]),
            ("declare-datatypes", [names, declarations]) => self.datatype_group(names, declarations),
            ("declare-sort", [name, arity @ ..]) => self.declare_sort(name, arity),
            ("define-sort", [name, parameters, meaning]) => self.define_sort(name, parameters, meaning),
            ("declare-const", [name, sort]) => self.declare_constant(name, sort),
            ("declare-fun", [_, ..]) => self.declare_function(rest, command.span),
            ("define-fun", [_, ..]) => self.define_function(rest, false, command.span),
            ("define-fun-rec", [_, ..]) => self.define_function(rest, true, command.span),
            ("define-funs-rec", [headings, bodies]) => self.define_group(headings, bodies),
            ("prove" | "assert-not", [goal]) => self.file_goal(goal, true, command.span),
            ("assert", [negation]) if self.is_last_assertion(command) => self.file_goal(negation, false, command.span),
            ("set-logic" | "set-info" | "set-option" | "check-sat" | "get-model", _) => Ok(()),
            ("assert", [_]) => Err(head
                .span
                .fault("`assert` is not supported, except as the one negated goal of a file")
                .help("state an assumption in the goal: `(prove (=> assumption conclusion))`")),
            (name, _) if COMMANDS.contains(&name) => {
                command.span.fail(format!("this `{name}` has too few or too many parts"))
            }
            (name, _) => {
                let fault = head.span.fault(format!("the command `{}` is not supported", clipped(name)));
                Err(fault.suggest(name, COMMANDS))
            }
        }
    }

    /// Whether no goal stands before this command, and none after it.
    fn is_last_assertion(&self, command: &Sexp) -> bool {
        let is_goal = |later: &Sexp| {
            matches!(later.items().and_then(|items| items.first()?.symbol()), Some("assert" | "assert-not" | "prove"))
        };
        let later = sexp::parse(&self.text.content[command.span.end as usize..]).unwrap_or_default();
        self.workspace.file(self.file).claims.is_empty()
            && !later.iter().take_while(|later| !is_exit(later)).any(is_goal)
    }

    fn file_goal(&mut self, formula: &Sexp<'a>, positive: bool, span: Span) -> Reading<()> {
        if !self.workspace.file(self.file).claims.is_empty() {
            return span.fail("a second goal is not supported; a TIP file has one");
        }
        let goal = self.goal(formula, positive, span)?;
        let unit = self.workspace.unit_mut(self.file);
        unit.file.claims.push(goal);
        unit.scope.claims.insert("goal".into(), goal);
        Ok(())
    }
}

const COMMANDS: [&str; 12] = [
    "declare-datatype",
    "declare-datatypes",
    "declare-sort",
    "define-sort",
    "declare-const",
    "declare-fun",
    "define-fun",
    "define-fun-rec",
    "define-funs-rec",
    "prove",
    "assert-not",
    "assert",
];

/// Refuses a list of names in which one occurs twice.
fn distinct_names<'s, 'a: 's>(names: impl IntoIterator<Item = &'s Sexp<'a>>) -> Reading<Vec<&'a str>> {
    let mut seen = treecert_kernel::Set::default();
    let check = |(index, name): (usize, &Sexp<'a>)| match name {
        _ if index == crate::limits::NESTING => name.span.fail(format!("a list may bind at most {index} names")),
        _ if name.is_word("_") => Ok(HIDDEN),
        _ if seen.insert(name.name()?) => name.name(),
        _ => name.span.fail(format!("`{}` is bound twice here", clipped(name.name()?))),
    };
    names.into_iter().enumerate().map(check).collect()
}
