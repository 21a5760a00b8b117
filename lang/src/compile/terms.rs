//! Bracket abstraction, and the conversion of its result to a tree, exactly as disp does both.

use super::{Partial, Stuck};
use crate::{DefinitionId, Workspace, deeper, limits};
use treecert_kernel::{Node, Tree};

/// A handle to a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term(u32);

const S: Term = Term(0);
const K: Term = Term(1);
const I: Term = Term(2);

#[derive(Clone, Copy, Debug)]
enum Form {
    /// One of `S`, `K` and `I`. A literal with the same tree is not a marker.
    Marker,
    Literal(Tree),
    Definition(DefinitionId),
    Variable(u32),
    Apply(Term, Term),
    /// A call of a claim, which the compiler neither makes nor drops.
    Kept(Term, Term),
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    form: Form,
    /// One more than its highest variable. The variable being removed is always the highest.
    bound: u32,
    tree: Option<Tree>,
}

/// The terms of one compilation.
pub(super) struct Terms<'w> {
    pub workspace: &'w mut Workspace,
    entries: Vec<Entry>,
    work: usize,
    steps: u64,
    /// Whether a closed call that does not finish stays in the result.
    pub keep_unfinished: bool,
    pub partials: Vec<Partial>,
}

impl<'w> Terms<'w> {
    pub fn new(workspace: &'w mut Workspace, steps: u64) -> Self {
        let mut entries = Vec::with_capacity(256);
        entries.extend([Entry { form: Form::Marker, bound: 0, tree: None }; 3]);
        Terms { workspace, entries, work: 0, steps, keep_unfinished: false, partials: Vec::new() }
    }

    pub fn spend(&mut self, units: usize) -> Result<(), Stuck> {
        self.work += units;
        if self.work + self.entries.len() > limits::TERMS { Err(Stuck::TooLarge) } else { Ok(()) }
    }

    fn add(&mut self, form: Form, bound: u32) -> Term {
        self.entries.push(Entry { form, bound, tree: None });
        Term(self.entries.len() as u32 - 1)
    }

    fn entry(&self, term: Term) -> Entry {
        self.entries[term.0 as usize]
    }

    pub fn literal(&mut self, tree: Tree) -> Term {
        self.add(Form::Literal(tree), 0)
    }

    pub fn definition(&mut self, definition: DefinitionId) -> Term {
        self.add(Form::Definition(definition), 0)
    }

    pub fn variable(&mut self, level: usize) -> Term {
        self.add(Form::Variable(level as u32), level as u32 + 1)
    }

    pub fn apply(&mut self, function: Term, arguments: &[Term]) -> Term {
        self.call(function, arguments, false)
    }

    pub fn call(&mut self, function: Term, arguments: &[Term], kept: bool) -> Term {
        let form = if kept { Form::Kept } else { Form::Apply };
        arguments.iter().fold(function, |f, &x| self.add(form(f, x), self.entry(f).bound.max(self.entry(x).bound)))
    }

    /// The lambda that binds these variables, which are the highest in its body.
    pub fn bind(&mut self, levels: std::ops::Range<usize>, body: Term) -> Result<Term, Stuck> {
        levels.rev().try_fold(body, |body, level| self.remove(level as u32, body))
    }

    fn remove(&mut self, level: u32, term: Term) -> Result<Term, Stuck> {
        self.spend(0)?;
        let Entry { form, bound, .. } = self.entry(term);
        if bound <= level {
            return Ok(self.apply(K, &[term]));
        }
        let (Form::Apply(f, g) | Form::Kept(f, g)) = form else { return Ok(I) };
        if self.entry(f).bound <= level && matches!(self.entry(g).form, Form::Variable(_)) {
            return Ok(f);
        }
        let (p, q) = deeper(|| Ok((self.remove(level, f)?, self.remove(level, g)?)))?;
        Ok(match (self.argument_of(K, p), self.argument_of(K, q)) {
            (Some(u), _) if q == I => u,
            (Some(u), Some(v)) => {
                let both = self.apply(u, &[v]);
                self.apply(K, &[both])
            }
            _ => self.apply(S, &[p, q]),
        })
    }

    /// `u`, if the term is this marker applied to `u`.
    fn argument_of(&self, marker: Term, term: Term) -> Option<Term> {
        match self.entry(term).form {
            Form::Apply(function, argument) if function == marker => Some(argument),
            _ => None,
        }
    }

    /// The tree of a term with no lambda. A variable becomes a symbol, and a call that holds one stays a call.
    pub fn convert(&mut self, term: Term) -> Result<Tree, Stuck> {
        if let Some(tree) = self.entry(term).tree {
            return Ok(tree);
        }
        let tree = match self.entry(term).form {
            Form::Literal(tree) => tree,
            Form::Definition(definition) => self.workspace.definition(definition).tree,
            Form::Variable(level) => self.workspace.forest.symbol(level),
            Form::Marker => self.marker(term),
            Form::Kept(f, x) => {
                let (f, x) = deeper(|| Ok((self.convert(f)?, self.convert(x)?)))?;
                self.workspace.forest.call(f, x)
            }
            Form::Apply(f, x) => deeper(|| self.convert_application(f, x))?,
        };
        self.entries[term.0 as usize].tree = Some(tree);
        Ok(tree)
    }

    fn marker(&mut self, marker: Term) -> Tree {
        let forest = &mut self.workspace.forest;
        let one = forest.fork(Tree::LEAF, Tree::LEAF);
        let left = match marker {
            K => return forest.stem(Tree::LEAF),
            I => one,
            _ => forest.stem(one),
        };
        forest.fork(left, Tree::LEAF)
    }

    fn convert_application(&mut self, f: Term, x: Term) -> Result<Tree, Stuck> {
        if let Some(kept) = self.argument_of(K, f) {
            return self.convert(kept);
        }
        let node = match (f, self.argument_of(S, f)) {
            (I, _) => return self.convert(x),
            (K, _) => Node::Fork(Tree::LEAF, self.convert(x)?),
            (S, _) => Node::Stem(self.stem(x)?),
            (_, Some(p)) => Node::Fork(self.stem(p)?, self.convert(x)?),
            _ => return self.run(f, x),
        };
        Ok(self.workspace.forest.add(node))
    }

    fn stem(&mut self, child: Term) -> Result<Tree, Stuck> {
        self.convert(child).map(|child| self.workspace.forest.stem(child))
    }

    fn run(&mut self, f: Term, x: Term) -> Result<Tree, Stuck> {
        let (function, argument) = (self.convert(f)?, self.convert(x)?);
        let forest = &mut self.workspace.forest;
        let call = forest.call(function, argument);
        if !forest.is_closed(function) || !forest.is_closed(argument) || forest.is_closed(call) {
            return Ok(call);
        }
        let outcome = self.workspace.run(function, argument, &mut self.steps);
        match (outcome, self.spine(f, argument)) {
            (Ok(result), Some((function, arguments))) if arguments.len() < self.workspace.program(function).arity => {
                self.partials.push(Partial { function, arguments, result });
                Ok(result)
            }
            (Ok(result), _) => Ok(result),
            (Err(_), _) if self.keep_unfinished => Ok(call),
            (Err(Stuck::Call(_, stop)), Some((function, arguments))) => {
                let function = self.workspace.definition(function).tree;
                Err(Stuck::Call(arguments.into_iter().fold(function, |f, x| self.workspace.forest.call(f, x)), stop))
            }
            (Err(stuck), _) => Err(stuck),
        }
    }

    /// The definition at the head of a converted application with a few arguments, and those with one more.
    fn spine(&self, mut term: Term, last: Tree) -> Option<(DefinitionId, Vec<Tree>)> {
        let mut arguments = vec![last];
        while let (Form::Apply(f, x), ..16) = (self.entry(term).form, arguments.len()) {
            arguments.insert(0, self.entry(x).tree?);
            term = f;
        }
        let Form::Definition(definition) = self.entry(term).form else { return None };
        arguments.iter().all(|&tree| self.workspace.forest.is_closed(tree)).then_some((definition, arguments))
    }
}
