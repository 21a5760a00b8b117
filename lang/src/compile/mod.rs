//! From [`Source`] to trees. Both readers compile through here.
//!
//! In a workspace, `Source::Global` holds the number of a [`DefinitionId`].

mod lower;
mod source;
mod terms;

pub(crate) use source::{apply, build, choice, delayed, global, lambda, locals, rewrite, walk};

use crate::error::{Fault, Span};
use crate::sorts::Sort;
use crate::workspace::{Program, Reach};
use crate::{DefinitionId, FileId, Location, Named, Workspace, limits, shapes};
use lower::Lowering;
use std::sync::PoisonError;
use terms::Terms;
use treecert_eval::Stop;
use treecert_kernel::{Node, Set, Tree};
use treecert_problem::Source;

/// A definition applied to fewer arguments than it takes, and the tree that the compiler got for that.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Partial {
    pub function: DefinitionId,
    pub arguments: Vec<Tree>,
    pub result: Tree,
}

/// Why a source gave no tree.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stuck {
    /// This closed call did not finish.
    Call(Tree, Stop),
    TooLarge,
}

/// How a definition is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// As disp does, bit for bit.
    Disp,
    /// The same, for a caller who has another way if that takes long.
    Optional,
    /// A function does no work until it has all its arguments.
    Patient,
    /// Moreover, its closed calls are made only when it reaches them.
    Guarded,
}

impl Workspace {
    /// Reserves a definition, so that sources can refer to it before it is compiled.
    pub(crate) fn declare(&mut self, name: &str, file: FileId, location: Location) -> DefinitionId {
        self.index.take();
        self.programs.push(Program {
            named: Named { name: name.to_owned(), file, location, tree: Tree::LEAF },
            anonymous: false,
            parameters: Vec::new(),
            scheme: Sort::unknown(),
            generic: false,
            calls: Vec::new(),
            arity: 0,
            recursive: false,
            source: None,
            signatures: Vec::new(),
            reach: Reach::default(),
        });
        DefinitionId(self.programs.len() as u32 - 1)
    }

    /// Compiles declared definitions: one that is not recursive, or a group that may call each other.
    pub(crate) fn define(
        &mut self,
        members: &[(DefinitionId, Source)],
        recursive: bool,
        style: Style,
    ) -> Result<(), Stuck> {
        let group: Vec<DefinitionId> = members.iter().map(|(member, _)| *member).filter(|_| recursive).collect();
        let steps = if style == Style::Disp { limits::STEPS } else { limits::OPTIONAL_STEPS };
        let mut lowering = Lowering::new(Terms::new(self, steps), &group);
        let roots = lowering.definitions(members, style)?;
        let trees = roots.into_iter().map(|root| lowering.terms.convert(root)).collect::<Result<Vec<_>, _>>()?;
        let mut partials = lowering.terms.partials;
        self.index.take();
        for ((member, source), tree) in members.iter().zip(trees) {
            let program = self.program_mut(*member);
            program.reach.definitions = uses([source]);
            // Each member's tree holds the whole group, so they all reach each other, here in a ring.
            let next = group.iter().position(|other| other == member).map(|place| group[(place + 1) % group.len()]);
            program.reach.definitions.extend(next);
            program.reach.partials = std::mem::take(&mut partials);
            (program.named.tree, program.recursive) = (tree, recursive);
            (program.arity, program.source) = (source::arity(source), Some(source.clone()));
        }
        Ok(())
    }

    /// The value of a closed source, as a definition would compile it.
    pub(crate) fn value(&mut self, source: &Source, steps: u64) -> Result<Tree, Stuck> {
        let mut lowering = Lowering::new(Terms::new(self, steps), &[]);
        let root = lowering.closed(source)?;
        let tree = lowering.terms.convert(root)?;
        if let Some(partial) = lowering.terms.partials.pop().filter(|partial| partial.result == tree) {
            self.partials.push(partial);
            self.index.take();
        }
        Ok(tree)
    }

    /// Compiles definitions that do no work before they have all their arguments. A closed call in
    /// them that does not finish soon is left for run time.
    pub(crate) fn define_patiently(
        &mut self,
        members: &[(DefinitionId, Source)],
        recursive: bool,
    ) -> Result<(), Stuck> {
        match self.define(members, recursive, Style::Patient) {
            Err(Stuck::Call(..)) if members.iter().all(|(_, source)| source::arity(source) > 0) => {
                self.define(members, recursive, Style::Guarded)
            }
            outcome => outcome,
        }
    }

    /// Makes a nameless definition of a piece of source, so that the search and the printer still know
    /// it once it is a tree. Its parameters are the locals that it uses, whose levels come back with it.
    pub(crate) fn lift(
        &mut self,
        piece: &Source,
        scope: &[&str],
        named: Named,
        style: Style,
    ) -> Result<(DefinitionId, Vec<usize>), Stuck> {
        let mut free = Vec::new();
        walk(piece, &mut |part| match *part {
            Source::Local(level) if (level as usize) < scope.len() => free.push(level as usize),
            _ => {}
        });
        free.sort_unstable();
        free.dedup();
        let mut renumbered = |leaf: &Source| match *leaf {
            Source::Local(level) => {
                let place = free.binary_search(&(level as usize));
                Source::Local(place.unwrap_or_else(|_| level as usize - scope.len() + free.len()) as u32)
            }
            _ => leaf.clone(),
        };
        let source = lambda(free.len(), rewrite(piece, &mut renumbered));
        let definition = self.declare(&named.name, named.file, named.location);
        let members = [(definition, source)];
        // Guarding changes the trees of inner lambdas, so it is a last resort, and only for who asks.
        let outcome = if style == Style::Guarded {
            self.define_patiently(&members, false)
        } else {
            self.define(&members, false, style)
        };
        outcome.inspect_err(|_| drop(self.programs.pop()))?;
        let program = self.program_mut(definition);
        (program.anonymous, program.parameters) = (true, free.iter().map(|&level| scope[level].to_owned()).collect());
        Ok((definition, free))
    }

    /// An expression over so many variables that keeps its calls. What it refers to is added to `reach`.
    pub(crate) fn expression(&mut self, source: &Source, variables: usize, reach: &mut Reach) -> Result<Tree, Stuck> {
        let mut lowering = Lowering::new(Terms::new(self, limits::OPTIONAL_STEPS), &[]);
        lowering.terms.keep_unfinished = true;
        let root = lowering.open(source, variables)?;
        let tree = lowering.terms.convert(root)?;
        reach.partials.extend(lowering.terms.partials);
        reach.definitions.extend(uses([source]));
        Ok(tree)
    }

    /// Marks a definition as recursive if its tree is `fix step`, however the source came by it.
    pub(crate) fn notice_fix(&mut self, definition: DefinitionId) {
        let fix = self.built_in(FileId::PRELUDE, "fix");
        let Some(Source::Apply(function, arguments)) = &self.program(definition).source else { return };
        let (&Source::Global(function), [Source::Global(step)]) = (&**function, &arguments[..]) else { return };
        let step = DefinitionId(*step);
        if function == fix.0 {
            let arity = self.program(step).arity.saturating_sub(1);
            let source = match self.program(step).source.as_ref().and_then(|step| source::tie(step, definition)) {
                Some(tied) => tied,
                None => apply(global(step), vec![global(definition)]),
            };
            let datatypes = self.program(step).reach.datatypes.clone();
            let program = self.program_mut(definition);
            program.reach.definitions.extend(uses([&source]));
            program.reach.datatypes.extend(datatypes);
            (program.recursive, program.arity, program.source) = (true, arity, Some(source));
        }
    }

    /// The value of a call of two closed trees.
    pub(crate) fn run(&mut self, function: Tree, argument: Tree, steps: &mut u64) -> Result<Tree, Stuck> {
        let call = self.forest.call(function, argument);
        let evaluator = self.evaluator.get_mut().unwrap_or_else(PoisonError::into_inner);
        evaluator.evaluate(&mut self.forest, call, steps).map_err(|stop| Stuck::Call(call, stop))
    }

    /// The unary numeral.
    pub(crate) fn numeral(&mut self, number: u32) -> Tree {
        while self.numerals.len() <= number as usize {
            let last = self.numerals[self.numerals.len() - 1];
            self.numerals.push(self.forest.add(Node::Fork(Tree::LEAF, last)));
        }
        self.numerals[number as usize]
    }

    /// The tree of `false`.
    pub(crate) fn falsity(&mut self) -> Tree {
        shapes::tag(&mut self.forest, 1)
    }

    /// Says why a source gave no tree.
    pub(crate) fn explain(&self, stuck: Stuck, file: FileId) -> String {
        let Stuck::Call(call, stop) = stuck else {
            return format!("it takes more than {} nodes to compile; split it into smaller definitions", limits::TERMS);
        };
        let mut printer = self.printer(file, &self.forest);
        printer.set_limit(200);
        let call = printer.tree(call, None);
        match stop {
            Stop::Steps => format!("the call `{call}` did not finish within {} steps", limits::STEPS),
            Stop::Memory => format!("the call `{call}` did not finish before it ran out of memory"),
        }
    }

    pub(crate) fn stuck_fault(&self, stuck: Stuck, file: FileId, what: &str, span: Span) -> Fault {
        let fault = span.fault(format!("cannot compile {what}: {}", self.explain(stuck, file)));
        match stuck {
            Stuck::Call(..) => {
                fault.help("a call with no variable in it is made at compile time, even under a lambda or `if`")
            }
            Stuck::TooLarge => fault,
        }
    }
}

/// The definitions that some sources name, each once.
pub(crate) fn uses<'a>(sources: impl IntoIterator<Item = &'a Source>) -> Vec<DefinitionId> {
    let (mut seen, mut found) = (Set::default(), Vec::new());
    for source in sources {
        walk(source, &mut |part| match *part {
            Source::Global(definition) if seen.insert(definition) => found.push(DefinitionId(definition)),
            _ => {}
        });
    }
    found
}
