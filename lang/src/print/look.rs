//! Decides how a term reads, in either syntax.

use super::Printer;
use super::describe::function_sort;
use super::index::{Entry, instantiated};
use crate::scope::Value;
use crate::sorts::{DataId, Head, Sort};
use treecert_kernel::{Node, Tree};

/// What is printed. Bracket abstraction is undone as it goes, so the body of a lambda needs no tree of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Term {
    Plain(Tree),
    /// A tree of the workspace's forest: the argument of a partial application.
    Own(Tree),
    /// The body of this function, over the variable of the innermost lambda.
    Body(Tree),
    Variable,
}

pub(super) type Arguments = Vec<(Term, Sort)>;

/// The top of a term.
pub(super) enum Look {
    Symbol(String),
    /// A definition or a constructor function, with any number of arguments.
    Named(Value, Arguments),
    /// Any other function, with at least one.
    Applied(Term, Sort, Arguments),
    /// A constructor with all its fields.
    Built(DataId, usize, Arguments),
    Lambda(Tree),
    /// A leaf, a stem or a fork with no better reading.
    Raw(Tree),
}

impl<'a> Printer<'a> {
    /// `p` and `q`, if this is `S p q` as bracket abstraction could have left it.
    fn substitution(&self, tree: Tree) -> Option<(Tree, Tree)> {
        let Node::Fork(left, q) = self.forest.node(tree) else { return None };
        let Node::Stem(p) = self.forest.node(left) else { return None };
        (self.constant(p).is_none() || self.constant(q).is_none()).then_some((p, q))
    }

    /// `c`, if this is `K c`.
    pub(super) fn constant(&self, tree: Tree) -> Option<Tree> {
        if let Node::Fork(Tree::LEAF, constant) = self.forest.node(tree) { Some(constant) } else { None }
    }

    fn is_identity(&self, tree: Tree) -> bool {
        matches!(self.forest.node(tree), Node::Fork(left, Tree::LEAF) if self.constant(left) == Some(Tree::LEAF))
    }

    /// The body of a function, as the simplest term that stands for it.
    pub(super) fn body(&self, function: Tree) -> Term {
        match self.constant(function) {
            Some(constant) => Term::Plain(constant),
            None if self.is_identity(function) => Term::Variable,
            None => Term::Body(function),
        }
    }

    /// What is applied, and to what, which may be nothing.
    pub(super) fn spine(&self, mut term: Term) -> (Term, Vec<Term>) {
        let mut arguments = Vec::new();
        loop {
            let (function, argument) = match term {
                Term::Plain(tree) if let Node::Call(f, x) = self.forest.node(tree) => (Term::Plain(f), Term::Plain(x)),
                Term::Body(tree) => {
                    let is_named =
                        || self.name_of(tree, &Sort::unknown()).is_some_and(|entry| !self.is_anonymous(entry.value()));
                    match self.substitution(tree).filter(|_| !is_named()) {
                        // `{x} => f x` would compile to `f` alone.
                        Some((p, q)) if self.constant(p).is_some() => (self.body(p), Term::Body(q)),
                        Some((p, q)) => (self.body(p), self.body(q)),
                        None => (Term::Plain(tree), Term::Variable),
                    }
                }
                _ => break,
            };
            arguments.push(argument);
            term = function;
        }
        arguments.reverse();
        (term, arguments)
    }

    pub(super) fn is_anonymous(&self, value: Value) -> bool {
        matches!(value, Value::Definition(definition) if self.workspace.program(definition).anonymous)
    }

    /// A printer for the trees of [`Term::Own`].
    pub(super) fn at_home(&self) -> Printer<'a> {
        Printer {
            stated: self.stated,
            symbols: self.symbols.clone(),
            keeps_to_scope: self.keeps_to_scope,
            ..self.workspace.printer(self.file, &self.workspace.forest)
        }
    }

    /// The name and the sort of the variable of a lambda at this sort.
    pub(super) fn parameter(&self, sort: &Sort) -> (String, Sort) {
        let domain = sort.split(1).0.remove(0);
        (self.workspace.name_for(&domain, |name| self.is_free(name)), domain)
    }

    /// How a term reads at a sort, inside a lambda with this variable.
    pub(super) fn look(&self, term: Term, sort: &Sort, variable: Option<&(String, Sort)>) -> Look {
        let (head, arguments) = self.spine(term);
        let known = |term: Term| match (term, variable) {
            (Term::Variable, Some((_, sort))) => sort.clone(),
            _ => self.infer_term(term),
        };
        if arguments.is_empty() {
            let Term::Plain(tree) = head else {
                return Look::Symbol(variable.map(|(name, _)| name.clone()).unwrap_or_default());
            };
            return self.look_at_value(tree, sort);
        }
        let shown = arguments.len().min(self.limit);
        let sorts: Vec<Sort> = arguments[..shown].iter().map(|&argument| known(argument)).collect();
        let used_at = function_sort(&sorts, sort);
        let name = |head: Tree| {
            self.name_of(head, &used_at)
                .filter(|entry| self.forest.size(head) >= 5 || !self.is_anonymous(entry.value()))
        };
        match if let Term::Plain(head) = head { name(head) } else { None } {
            Some(entry) => self.named(entry, arguments, sorts, sort),
            None => {
                let head_sort = known(head).merged(&used_at);
                let domains = head_sort.split(shown).0;
                Look::Applied(head, head_sort, arguments.into_iter().zip(domains).collect())
            }
        }
    }

    fn named(&self, entry: Entry, mut arguments: Vec<Term>, mut sorts: Vec<Sort>, result: &Sort) -> Look {
        if let Entry::Partial(partial) = &entry {
            arguments.splice(..0, partial.arguments.iter().map(|&argument| Term::Own(argument)));
            sorts.splice(..0, partial.arguments.iter().map(|_| Sort::unknown()));
        }
        let (sorts, _) = instantiated(&self.scheme(&Entry::Value(entry.value())), &sorts, result);
        Look::Named(entry.value(), arguments.into_iter().zip(sorts).collect())
    }

    fn look_at_value(&self, tree: Tree, sort: &Sort) -> Look {
        if let Node::Symbol(number) = self.forest.node(tree) {
            return Look::Symbol(
                self.symbols.get(number as usize).map_or_else(|| format!("x{number}"), |(name, _)| name.clone()),
            );
        }
        let carrier = sort.carrier();
        if let (Head::Data(data), Some((variant, fields))) = (&carrier.head, self.constructor_of(tree, carrier)) {
            return Look::Built(
                *data,
                variant,
                fields.into_iter().map(|(field, sort)| (Term::Plain(field), sort)).collect(),
            );
        }
        let is_function = carrier.head == Head::Arrow;
        let is_number = !is_function && self.right_spine(tree) == (Tree::LEAF, true);
        let is_abstract = self.is_tip() && matches!(carrier.head, Head::Tree | Head::Variable(_));
        if let Some(entry) = (!is_number && !is_abstract).then(|| self.name_of(tree, sort)).flatten() {
            return self.named(entry, Vec::new(), Vec::new(), sort);
        }
        let reads_as_function = match self.substitution(tree) {
            Some(_) if is_function || is_abstract => is_function,
            Some((p, q)) => match self.constant(p) {
                Some(outer) if self.is_identity(q) || !self.forest.is_closed(outer) => true,
                _ => carrier.is_unknown() && self.forest.size(tree) > 40,
            },
            None => is_function && !matches!(self.body(tree), Term::Body(_)),
        };
        if reads_as_function { Look::Lambda(tree) } else { Look::Raw(tree) }
    }

    /// The tree that ends the right spine of forks, and whether all that hangs to its left is a leaf.
    pub(super) fn right_spine(&self, mut tree: Tree) -> (Tree, bool) {
        let (spines, mut above) = (&mut self.memo.borrow_mut().spines, Vec::new());
        let (end, mut only_leaves) = loop {
            match (spines.get(&tree), self.forest.node(tree)) {
                (Some(&known), _) => break known,
                (None, Node::Fork(left, right)) => above.push((std::mem::replace(&mut tree, right), left)),
                _ => break (tree, true),
            }
        };
        for (fork, left) in above.into_iter().rev() {
            only_leaves &= left == Tree::LEAF;
            spines.insert(fork, (end, only_leaves));
        }
        (end, only_leaves)
    }
}
