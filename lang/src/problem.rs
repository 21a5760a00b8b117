//! Cuts one claim, with all that it reaches, out of a workspace.

use crate::compile::rewrite;
use crate::sorts::{Head, Sort};
use crate::workspace::{Reach, Stated};
use crate::{ClaimId, DefinitionId, Workspace};
use treecert_kernel::{Forest, Map, Set};
use treecert_problem::{Definition, Folded, Problem, Source, Transfer};

/// How many of the definitions before a claim are offered as spares, and how large each may be.
const SPARES: usize = 24;
const SPARE_SIZE: u64 = 20_000;

impl Workspace {
    /// The definitions that a claim and its types reach, each after those that it uses.
    pub fn definitions_reached(&self, claim: ClaimId) -> Vec<DefinitionId> {
        let mut reached = self.reached(&self.stated[claim.0 as usize], false);
        reached.retain(|&definition| !self.program(definition).anonymous);
        reached
    }

    /// A claim and what it reaches, in a forest of its own.
    pub fn problem(&self, claim: ClaimId) -> Problem {
        let stated = &self.stated[claim.0 as usize];
        let (mut forest, mut transfer) = (Forest::default(), Transfer::new(&self.forest));
        let to = &mut forest;
        let claim = transfer.claim(to, &stated.statement.claim);
        let reached = self.reached(stated, true);
        let places: Map<u32, u32> = reached.iter().map(|definition| definition.0).zip(0..).collect();
        let mut definitions = Vec::with_capacity(reached.len());
        for program in reached.iter().map(|&definition| self.program(definition)) {
            let mut moved = |leaf: &Source| match *leaf {
                Source::Tree(tree) => Source::Tree(transfer.tree(to, tree)),
                Source::Global(definition) => Source::Global(places[&definition]),
                _ => leaf.clone(),
            };
            definitions.push(Definition {
                name: program.named.name.clone(),
                source: program.source.as_ref().map(|source| rewrite(source, &mut moved)),
                tree: transfer.tree(to, program.named.tree),
                arity: program.arity,
                recursive: program.recursive,
                signatures: Vec::new(),
            });
        }
        let reaches = || reached.iter().map(|&definition| &self.program(definition).reach).chain([&stated.reach]);
        let declared = reached.iter().flat_map(|&id| self.program(id).signatures.iter().map(move |&(_, ty)| (id, ty)));
        let mut seen = Set::default();
        for (definition, ty) in reaches().rev().flat_map(|reach| reach.instances.iter().copied()).chain(declared) {
            if let (true, Some(&place)) = (seen.insert((definition, ty)), places.get(&definition.0)) {
                definitions[place as usize].signatures.push(transfer.ty(to, ty));
            }
        }
        let own_types = |reach: &Reach| {
            let generic = reach.datatypes.iter().filter_map(|&data| self.datatypes[data].at_tree);
            reach.types.iter().copied().chain(generic).collect::<Vec<_>>()
        };
        let mut seen = Set::default();
        let types = reaches().flat_map(own_types).filter(|&ty| seen.insert(ty)).map(|ty| transfer.ty(to, ty)).collect();
        let mut seen = Set::default();
        let partials = reaches().flat_map(|reach| &reach.partials);
        let folded = partials
            .filter(|&partial| self.program(partial.function).recursive && seen.insert(partial))
            .map(|partial| Folded {
                function: transfer.tree(to, self.definition(partial.function).tree),
                arguments: partial.arguments.iter().map(|&argument| transfer.tree(to, argument)).collect(),
                result: transfer.tree(to, partial.result),
            })
            .collect();
        let spares = self.spares(stated).map(|spare| transfer.tree(to, self.definition(spare).tree)).collect();
        let measure = stated.statement.measure.iter().map(|&part| transfer.tree(to, part)).collect();
        Problem { forest, claim, definitions, spares, types, folded, induction: stated.statement.induction, measure }
    }

    /// The last few definitions before a claim that takes a function or a stream.
    fn spares(&self, stated: &Stated) -> impl Iterator<Item = DefinitionId> {
        let coarse = |sort: &Sort| matches!(sort.head, Head::Arrow | Head::Codata(_));
        let wanted = if self.closure(&stated.witness_sorts).iter().any(coarse) { SPARES } else { 0 };
        let earlier = &self.file(stated.statement.file).definitions[..stated.earlier_definitions];
        let last = earlier[earlier.len().saturating_sub(wanted)..].iter().copied();
        last.filter(|&spare| self.forest.size(self.definition(spare).tree) <= SPARE_SIZE)
    }

    /// What a claim reaches, in postorder, and if asked what the signatures of those definitions reach.
    pub(crate) fn reached(&self, stated: &Stated, with_signatures: bool) -> Vec<DefinitionId> {
        let mut roots = stated.reach.definitions.clone();
        roots.extend(self.programs_of(&stated.sorts));
        let (mut seen, mut order, mut next) = (Set::default(), Vec::new(), 0);
        while let Some(&root) = roots.get(next) {
            next += 1;
            let mut stack = vec![(root, false)];
            while let Some((definition, uses_done)) = stack.pop() {
                let program = self.program(definition);
                if uses_done {
                    order.push(definition);
                } else if seen.insert(definition) {
                    stack.push((definition, true));
                    stack.extend(program.reach.definitions.iter().rev().map(|&used| (used, false)));
                    if with_signatures && !program.signatures.is_empty() {
                        roots.extend(self.programs_of(program.signatures.iter().map(|(sort, _)| sort)));
                    }
                }
            }
        }
        order
    }

    /// The predicates, normalizers and step functions of some sorts.
    fn programs_of<'a>(&self, sorts: impl IntoIterator<Item = &'a Sort>) -> impl Iterator<Item = DefinitionId> {
        self.closure(sorts).into_iter().filter_map(|sort| match sort.head {
            Head::Refine(program) | Head::Quotient(program) | Head::Codata(program) => Some(program),
            _ => None,
        })
    }
}
