//! What names mean in a file: its own first, then those of its later imports, then the prelude's.

use crate::sorts::{DataId, Sort};
use crate::{ClaimId, DefinitionId, FileId, Syntax, Workspace};
use std::sync::Arc;
use treecert_kernel::{Map, Node, Tree};

/// What a name stands for in an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Definition(DefinitionId),
    Constructor(DataId, usize),
}

/// What a name stands for in a type.
#[derive(Clone, Debug)]
pub(crate) struct TypeName {
    pub parameters: Vec<Arc<str>>,
    pub sort: Sort,
    /// How many type names its file declared before it.
    pub position: usize,
}

/// The names that one file binds.
#[derive(Debug, Default)]
pub(crate) struct Scope {
    /// Each with whether importers see it.
    pub values: Map<Box<str>, (Value, bool)>,
    pub types: Map<Box<str>, TypeName>,
    pub claims: Map<Box<str>, ClaimId>,
}

impl Scope {
    pub fn add_type(&mut self, name: &str, parameters: Vec<Arc<str>>, sort: Sort) {
        self.types.insert(name.into(), TypeName { parameters, sort, position: self.types.len() });
    }
}

impl Workspace {
    /// The scopes that a file sees, nearest first, each with whether it is the file's own.
    pub(crate) fn scopes(&self, file: FileId) -> impl Iterator<Item = (&Scope, bool)> {
        let prelude = (self.file(file).syntax == Syntax::Disp).then_some(FileId::PRELUDE);
        let others = self.file(file).imports.iter().rev().copied().chain(prelude);
        [file].into_iter().chain(others).map(move |seen| (&self.unit(seen).scope, seen == file))
    }

    /// The value and the type of this name in the nearest scope that has either.
    pub(crate) fn meanings(&self, file: FileId, name: &str) -> (Option<Value>, Option<&TypeName>) {
        let mut meanings = self.scopes(file).map(|(scope, own)| {
            let value = scope.values.get(name).filter(|(_, exported)| own || *exported);
            (value.map(|(value, _)| *value), scope.types.get(name))
        });
        meanings.find(|(value, ty)| value.is_some() || ty.is_some()).unwrap_or_default()
    }

    /// The names of values and types that a file sees.
    pub(crate) fn visible_names(&self, file: FileId) -> impl Iterator<Item = &str> {
        self.scopes(file).flat_map(|(scope, own)| {
            let values = scope.values.iter().filter(move |(_, (_, exported))| own || *exported);
            values.map(|(name, _)| &**name).chain(scope.types.keys().map(|name| &**name))
        })
    }

    /// The tree that a name means.
    pub(crate) fn tree_named(&self, file: FileId, name: &str) -> Option<Tree> {
        self.meanings(file, name).0.map(|value| match value {
            Value::Definition(definition) => self.definition(definition).tree,
            Value::Constructor(data, variant) => self.datatypes[data].variants[variant].function,
        })
    }

    /// The `zero` and the `succ` of a file's numerals, unless they are the usual trees.
    pub(crate) fn other_numerals(&self, file: FileId) -> Option<[Tree; 2]> {
        // A constructor that only happens to have one of these names has nothing to do with numbers.
        let owner =
            |name| if let Some(Value::Constructor(data, _)) = self.meanings(file, name).0 { Some(data) } else { None };
        if owner("zero").zip(owner("succ")).is_some_and(|(one, other)| one != other) {
            return None;
        }
        let (zero, succ) = (self.tree_named(file, "zero")?, self.tree_named(file, "succ")?);
        (zero != Tree::LEAF || self.forest.node(succ) != Node::Stem(Tree::LEAF)).then_some([zero, succ])
    }

    /// A definition of a built-in file.
    pub(crate) fn built_in(&self, file: FileId, name: &str) -> DefinitionId {
        match self.unit(file).scope.values[name].0 {
            Value::Definition(definition) => definition,
            Value::Constructor(..) => unreachable!("`{name}` is a definition"),
        }
    }

    /// A type of the prelude, at these arguments.
    pub(crate) fn prelude_sort(&self, name: &str, arguments: &[Sort]) -> Sort {
        let ty = &self.unit(FileId::PRELUDE).scope.types[name];
        ty.sort.substitute(&ty.parameters, arguments)
    }
}
