//! Finds the name of a tree, whichever forest it lives in.

use super::Printer;
use crate::compile::Partial;
use crate::hints::Instance;
use crate::scope::Value;
use crate::sorts::{Head, Sort};
use crate::{DefinitionId, FileId, Workspace};
use std::hash::{DefaultHasher, Hash, Hasher};
use treecert_kernel::{Forest, Map, Set, Tree};

/// Of many names for one tree, only so many are weighed.
const RIVALS: usize = 64;
/// A tree with fewer nodes is plainer than a name that the file does not have.
const PLAIN: u64 = 24;

/// The trees of a workspace that have names.
#[derive(Debug, Default)]
pub(crate) struct Index {
    sizes: Set<u64>,
    entries: Map<u64, Vec<(Tree, Entry)>>,
}

#[derive(Clone, Debug)]
pub(super) enum Entry {
    Value(Value),
    Partial(Partial),
}

impl Index {
    fn of(workspace: &Workspace) -> Index {
        let (mut index, mut memo) = (Index::default(), Map::default());
        let mut add = |tree: Tree, entry: Entry| {
            index.sizes.insert(workspace.forest.size(tree));
            index.entries.entry(fingerprint(&workspace.forest, tree, &mut memo)).or_default().push((tree, entry));
        };
        for (number, program) in (0..).zip(&workspace.programs) {
            add(program.named.tree, Entry::Value(Value::Definition(DefinitionId(number))));
        }
        for (data, datatype) in workspace.datatypes.iter().enumerate() {
            for (number, variant) in
                datatype.variants.iter().enumerate().filter(|(_, variant)| !variant.fields.is_empty())
            {
                add(variant.function, Entry::Value(Value::Constructor(data, number)));
            }
        }
        let reaches = workspace
            .programs
            .iter()
            .map(|program| &program.reach)
            .chain(workspace.stated.iter().map(|stated| &stated.reach));
        let mut seen = Set::default();
        for partial in reaches.flat_map(|reach| &reach.partials).chain(&workspace.partials) {
            // A smaller result could be its own argument, and be spelled out for ever.
            let size = workspace.forest.size(partial.result);
            if partial.arguments.iter().all(|&argument| workspace.forest.size(argument) < size) && seen.insert(partial)
            {
                add(partial.result, Entry::Partial(partial.clone()));
            }
        }
        index
    }
}

fn fingerprint(forest: &Forest, root: Tree, memo: &mut Map<Tree, u64>) -> u64 {
    let mut stack = vec![root];
    while let Some(&tree) = stack.last() {
        let node = forest.node(tree);
        if let Some(child) = node.children().find(|child| !memo.contains_key(child)) {
            stack.push(child);
            continue;
        }
        let mut hasher = DefaultHasher::new();
        node.children().for_each(|child| memo[&child].hash(&mut hasher));
        memo.insert(tree, hasher.finish());
        stack.pop();
    }
    memo[&root]
}

impl Printer<'_> {
    /// Whether a tree of the workspace is this tree of the printer's forest.
    pub(super) fn same(&self, own: Tree, tree: Tree) -> bool {
        let home = &self.workspace.forest;
        if std::ptr::eq(home, self.forest) {
            return own == tree;
        }
        let memo = self.memo.borrow();
        let homes = &mut memo.shared.borrow_mut().homes;
        if let Some(&known) = homes.get(&tree) {
            return known == own;
        }
        let (mut seen, mut pairs) = (Set::from_iter([(own, tree)]), vec![(own, tree)]);
        while let Some((own, tree)) = pairs.pop() {
            let (one, other) = (home.node(own), self.forest.node(tree));
            if home.size(own) != self.forest.size(tree) || one.map(|_| Tree::LEAF) != other.map(|_| Tree::LEAF) {
                return false;
            }
            let is_new = |&pair: &(Tree, Tree)| homes.get(&pair.1) != Some(&pair.0) && seen.insert(pair);
            pairs.extend(one.children().zip(other.children()).filter(is_new));
        }
        homes.extend(seen.into_iter().map(|(own, tree)| (tree, own)));
        true
    }

    /// The name that suits a tree best, where it is used at about this sort.
    pub(super) fn name_of(&self, tree: Tree, used_at: &Sort) -> Option<Entry> {
        let (workspace, size) = (self.workspace, self.forest.size(tree));
        let index = self.forest.is_closed(tree).then(|| workspace.index.get_or_init(|| Index::of(workspace)))?;
        if !index.sizes.contains(&size) {
            return None;
        }
        let entries = index.entries.get(&fingerprint(
            self.forest,
            tree,
            &mut self.memo.borrow().shared.borrow_mut().fingerprints,
        ))?;
        let written = self.stated.map_or(&[][..], |stated| &stated.reach.definitions);
        let own = written.iter().map(|&id| (workspace.definition(id).tree, Entry::Value(Value::Definition(id))));
        let own: Vec<(Tree, Entry)> = own.filter(|(tree, _)| *tree == entries[0].0).collect();
        let rank = |entry: &Entry| {
            let value = entry.value();
            let (visible, agreement) = (self.is_visible(value), agreement(&self.scheme(entry), used_at));
            let (file, anonymous, written) = match value {
                Value::Definition(id) => {
                    (Some(workspace.definition(id).file), workspace.program(id).anonymous, written.contains(&id))
                }
                Value::Constructor(data, _) => {
                    (None, false, self.stated.is_some_and(|stated| stated.reach.datatypes.contains(&data)))
                }
            };
            let is_whole = matches!(entry, Entry::Value(_));
            // A small tree is many things, and takes a name only if their sorts agree or the claim uses it.
            let suits = if size < 5 {
                is_whole && (agreement > 1 || (written && used_at.arrows() > 0 && (agreement > 0 || anonymous)))
            } else {
                size >= PLAIN || (agreement >= 0 && is_whole)
            };
            let is_foreign_lambda = anonymous && !self.is_tip() && size >= PLAIN / 2 && used_at.arrows() > 0;
            let is_specific = file == Some(self.file) && !anonymous && (size >= PLAIN || agreement > 1);
            let rank = (visible, is_whole, agreement >= 0, written, !anonymous, is_specific, agreement, file.is_none());
            (suits
                && (visible || (!self.keeps_to_scope && (size >= PLAIN || is_foreign_lambda)))
                && !(anonymous && file == Some(FileId::PRELUDE)))
            .then_some(rank)
        };
        let rivals =
            own.iter().chain(entries.iter().take(RIVALS)).chain(entries.iter().skip(RIVALS).rev().take(RIVALS));
        let (_, (own, entry)) =
            rivals.rev().filter_map(|rival| Some((rank(&rival.1)?, rival))).max_by_key(|(rank, _)| *rank)?;
        self.same(*own, tree).then(|| entry.clone())
    }

    /// Whether its name means it in the printer's file.
    pub(super) fn is_visible(&self, value: Value) -> bool {
        let name = self.workspace.name_of(value);
        match value {
            Value::Definition(id) if self.workspace.program(id).anonymous => {
                self.workspace.definition(id).file == self.file
            }
            Value::Definition(id)
                if self.is_tip() && self.workspace.file(self.workspace.definition(id).file).built_in =>
            {
                crate::tip::operator_for(name).is_some()
            }
            Value::Definition(id) if self.is_tip() => self.workspace.definition(id).file == self.file,
            _ => !self.is_symbol(name) && self.workspace.meanings(self.file, name).0 == Some(value),
        }
    }

    /// The name of a value, with its file if the bare name means something else here.
    pub(super) fn spelled(&self, value: Value) -> String {
        let name = self.workspace.name_of(value);
        match value {
            Value::Definition(id) if !self.is_visible(value) && !self.is_free(name) => {
                let path = self.workspace.file(self.workspace.definition(id).file).path.to_string_lossy();
                format!("{name}@{}", crate::error::visible(&path))
            }
            _ => name.to_owned(),
        }
    }

    /// The sort of what an entry names, with variables where it is generic.
    pub(super) fn scheme(&self, entry: &Entry) -> Sort {
        match entry {
            Entry::Value(Value::Definition(id)) => self.workspace.program(*id).scheme.clone(),
            Entry::Value(Value::Constructor(data, variant)) => self.workspace.constructor_sort(*data, *variant),
            Entry::Partial(partial) => self.workspace.program(partial.function).scheme.split(partial.arguments.len()).1,
        }
    }
}

impl Entry {
    pub fn value(&self) -> Value {
        match self {
            Entry::Value(value) => *value,
            Entry::Partial(partial) => Value::Definition(partial.function),
        }
    }
}

impl Workspace {
    fn name_of(&self, value: Value) -> &str {
        match value {
            Value::Definition(definition) => &self.definition(definition).name,
            Value::Constructor(data, variant) => &self.datatypes[data].variants[variant].name,
        }
    }
}

/// In how many parts a scheme agrees with a sort, or a negative number if they differ in any.
pub(super) fn agreement(scheme: &Sort, sort: &Sort) -> i32 {
    fn compare(one: &Sort, other: &Sort) -> i32 {
        let (one, other) = (one.carrier(), other.carrier());
        let is_open = |sort: &Sort| matches!(sort.head, Head::Unknown | Head::Variable(_));
        match () {
            _ if is_open(one) || is_open(other) || (one.head == Head::Tree) != (other.head == Head::Tree) => 0,
            _ if one.head != other.head => -1000,
            _ => 1 + one.parts.iter().zip(&*other.parts).map(|(one, other)| compare(one, other)).sum::<i32>(),
        }
    }
    compare(&scheme.clone().unless_large(), sort)
}

/// The sorts of a function's arguments and of its result, given what is known of them.
pub(super) fn instantiated(scheme: &Sort, arguments: &[Sort], result: &Sort) -> (Vec<Sort>, Sort) {
    let ((domains, codomain), mut instance) = (scheme.split(arguments.len()), Instance::default());
    instance.learn(&codomain, result);
    domains.iter().zip(arguments).for_each(|(domain, argument)| instance.learn(domain, argument));
    let loose = |sort: Sort| if sort.head == Head::Tree { Sort::unknown() } else { sort };
    let domains = domains.iter().zip(arguments).map(|(domain, argument)| loose(instance.fill(domain)).merged(argument));
    (domains.collect(), instance.fill(&codomain).merged(result))
}
