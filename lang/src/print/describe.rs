//! Finds the sort that describes a type code, or an expression.

use super::Printer;
use super::index::{agreement, instantiated};
use super::look::Term;
use crate::deeper;
use crate::shapes::{self, Fit};
use crate::sorts::{Head, Sort};
use std::sync::Arc;
use treecert_kernel::{Atom, Former, Map, Node, Tree, Type};

/// How far into an expression its sort is looked for.
const DEPTH: usize = 6;

/// One attempt to see a type as an instance of a sort.
#[derive(Default)]
struct Matching {
    /// The variables are types of their own, at `Tree`.
    rigid: bool,
    /// What each variable and each data sort on the way was taken for.
    taken: Map<Sort, Type>,
}

impl Printer<'_> {
    /// The sorts that the claim mentions or is guessed to, and all that they are built from.
    pub(super) fn claim_sorts(&self) -> Arc<[Sort]> {
        let closure = || {
            let written = self.stated.map_or_else(Vec::new, |stated| self.workspace.closure(&stated.sorts));
            written.into_iter().chain(self.stated.iter().flat_map(|stated| stated.guessed.iter().cloned())).collect()
        };
        self.memo.borrow_mut().claim_sorts.get_or_insert_with(closure).clone()
    }

    /// The preferred sort if it is this type, or else the best one.
    pub(super) fn sort_of(&self, ty: Type, preferred: Option<&Sort>) -> Sort {
        preferred
            .filter(|sort| !sort.is_unknown() && self.is_exactly(sort, ty))
            .cloned()
            .unwrap_or_else(|| self.describe(ty))
    }

    fn is_exactly(&self, sort: &Sort, ty: Type) -> bool {
        self.fits(sort, ty, None, &mut Matching { rigid: true, ..Matching::default() })
    }

    pub(super) fn describe(&self, ty: Type) -> Sort {
        if let Some(known) = self.memo.borrow().sorts.get(&ty) {
            return known.clone();
        }
        // A type that is an argument of its own description stays foreign there.
        self.memo.borrow_mut().sorts.insert(ty, Sort::new(Head::Foreign(ty), []));
        let sort = deeper(|| self.description(ty));
        let sort = if sort.size > crate::limits::TYPE_SIZE { Sort::new(Head::Foreign(ty), []) } else { sort };
        self.memo.borrow_mut().sorts.insert(ty, sort.clone());
        sort
    }

    fn description(&self, ty: Type) -> Sort {
        let is_whole =
            |sort: &&Sort| !sort.mentions(&|head| *head == Head::Unknown) && (ty != Type::TREE || self.is_tip());
        // Many a small type has the code of `Bool`.
        let (sorts, is_other) = (self.claim_sorts(), |sort: &&Sort| !self.is_prelude(sort, "Bool"));
        if let Some(sort) = sorts.iter().filter(is_whole).filter(|sort| self.is_exactly(sort, ty)).min_by_key(is_other)
        {
            return sort.clone();
        }
        match *self.forest.former(ty) {
            Former::Tree => Sort::tree(),
            Former::Arrow(domain, codomain) => Sort::new(Head::Arrow, [self.describe(domain), self.describe(codomain)]),
            Former::Refine(base, _) | Former::Quotient(base, _) => {
                self.declared(ty).unwrap_or_else(|| Sort::new(Head::Foreign(ty), [self.describe(base)]))
            }
            _ => self.declared(ty).unwrap_or_else(|| Sort::new(Head::Foreign(ty), [])),
        }
    }

    /// The type as an instance of a declaration: one that the claim uses, one in scope, or any.
    fn declared(&self, ty: Type) -> Option<Sort> {
        let workspace = self.workspace;
        let instance = |parameters: &[Arc<str>], sort: &Sort| {
            let mut matching = Matching::default();
            let taken = self.fits(sort, ty, None, &mut matching).then_some(matching.taken)?;
            let argument = |name| taken.get(&Sort::variable(name)).map_or_else(Sort::tree, |&ty| self.describe(ty));
            let arguments: Vec<Sort> = parameters.iter().map(argument).collect();
            let is_circular = |sort: &Sort| sort.mentions(&|head| *head == Head::Foreign(ty));
            (!arguments.iter().any(is_circular)).then(|| sort.substitute(parameters, &arguments))
        };
        let datatype = |data: usize| {
            let parameters = &workspace.datatypes[data].parameters;
            let sort = Sort::new(Head::Data(data), parameters.iter().map(Sort::variable));
            if workspace.datatypes[data].awaited { None } else { instance(parameters, &sort) }
        };
        let used = |sort: &Sort| if let Head::Data(data) = sort.head { datatype(data) } else { None };
        let in_scope = || {
            let scopes: Vec<_> = workspace.scopes(self.file).map(|(scope, _)| scope).collect();
            // In disp the prelude's types come first, as many a small type has the code of `Bool` or `Nat`.
            scopes.into_iter().rev().find_map(|scope| {
                let mut names: Vec<_> = scope.types.iter().filter(|(_, name)| self.is_nominal(&name.sort)).collect();
                names.sort_unstable_by_key(|(_, name)| (name.parameters.len(), name.position));
                let is_visible = |text: &str, name| {
                    workspace.meanings(self.file, text).1.is_some_and(|seen| std::ptr::eq(seen, name))
                };
                names
                    .into_iter()
                    .filter(|&(text, name)| is_visible(text, name))
                    .find_map(|(_, name)| instance(&name.parameters, &name.sort))
            })
        };
        self.claim_sorts()
            .iter()
            .find_map(used)
            .or_else(in_scope)
            .or_else(|| (0..workspace.datatypes.len()).find_map(datatype))
    }

    /// Whether a name says more than what it stands for would.
    fn is_nominal(&self, sort: &Sort) -> bool {
        matches!(sort.head, Head::Data(_))
            || matches!(sort.unnamed().head, Head::Refine(_) | Head::Quotient(_) | Head::Codata(_))
    }

    fn fits(&self, sort: &Sort, ty: Type, itself: Option<Type>, matching: &mut Matching) -> bool {
        let sort = sort.unnamed();
        let same = |program, tree| self.same(self.workspace.definition(program).tree, tree);
        deeper(|| match (&sort.head, self.forest.former(ty)) {
            (Head::Variable(_), _) if !matching.rigid => *matching.taken.entry(sort.clone()).or_insert(ty) == ty,
            (Head::Tree | Head::Variable(_) | Head::Unknown, Former::Tree) => true,
            (Head::Itself, _) => itself == Some(ty),
            (Head::Arrow, &Former::Arrow(domain, codomain)) => {
                self.fits(&sort.parts[0], domain, itself, matching)
                    && self.fits(&sort.parts[1], codomain, itself, matching)
            }
            (&Head::Refine(program), &Former::Refine(base, tree))
            | (&Head::Quotient(program), &Former::Quotient(base, tree)) => {
                same(program, tree) && self.fits(&sort.parts[0], base, itself, matching)
            }
            (&Head::Codata(program), &Former::Codata(step, _)) => {
                same(program, step)
                    && self.forest.layer(ty).is_some_and(|layer| self.fits(&sort.parts[0], layer, Some(ty), matching))
            }
            (&Head::Data(data), Former::Data(..)) if sort.size <= crate::limits::TYPE_SIZE => {
                if let Some(earlier) = matching.taken.insert(sort.clone(), ty) {
                    return earlier == ty;
                }
                let (datatype, cases) = (&self.workspace.datatypes[data], self.forest.cases(ty));
                let pairs = || datatype.variants.iter().zip(&**cases);
                datatype.variants.len() == cases.len()
                    && pairs().all(|(variant, case)| self.same(variant.shape, case.shape))
                    && pairs().all(|(variant, case)| {
                        datatype
                            .fields(variant, &sort.parts)
                            .zip(&case.fields)
                            .all(|(field, &ty)| self.fits(&field, ty, itself, matching))
                    })
            }
            _ => false,
        })
    }

    /// The sort at which to read the sides of an atom.
    pub(super) fn sort_of_sides(&self, atom: Atom) -> Sort {
        if atom.ty != Type::TREE {
            return self.describe(atom.ty);
        }
        let sort = self.infer(atom.left, DEPTH).merged(&self.infer(atom.right, DEPTH));
        if sort.is_unknown() { self.plausible_sort(&[atom.left, atom.right], DEPTH) } else { sort }
    }

    pub(super) fn infer_term(&self, term: Term) -> Sort {
        if let Term::Plain(tree) = term { self.infer(tree, DEPTH) } else { Sort::unknown() }
    }

    /// What the variables and the named functions of an expression say of its sort.
    fn infer(&self, tree: Tree, depth: usize) -> Sort {
        if let Some(known) = self.memo.borrow().inferred.get(&tree) {
            return known.clone();
        }
        let sort = match self.forest.node(tree) {
            Node::Symbol(number) => {
                self.symbols.get(number as usize).map_or_else(Sort::unknown, |(_, sort)| sort.clone())
            }
            _ if depth == 0 => return Sort::unknown(),
            Node::Call(..) => {
                let (Term::Plain(head), arguments) = self.spine(Term::Plain(tree)) else { return Sort::unknown() };
                let plain = |&term: &Term| {
                    if let Term::Plain(tree) = term { self.infer(tree, depth - 1) } else { Sort::unknown() }
                };
                let sorts: Vec<Sort> = arguments.iter().map(plain).collect();
                match self.name_of(head, &function_sort(&sorts, &Sort::unknown())) {
                    Some(entry) => instantiated(&self.scheme(&entry), &sorts, &Sort::unknown()).1,
                    None => self.infer(head, depth - 1).split(sorts.len()).1,
                }
            }
            _ if self.forest.is_closed(tree) => Sort::unknown(),
            _ => self.plausible_sort(&[tree], depth),
        };
        self.memo.borrow_mut().inferred.insert(tree, sort.clone());
        sort
    }

    /// The first data sort of the claim that all these trees could have. In disp, closed ones are left to their looks.
    pub(super) fn plausible_sort(&self, trees: &[Tree], depth: usize) -> Sort {
        let (workspace, claim_sorts) = (self.workspace, self.claim_sorts());
        if !self.is_tip() && trees.iter().all(|&tree| self.forest.is_closed(tree)) {
            return Sort::unknown();
        }
        let usual = [workspace.prelude_sort("Nat", &[]), workspace.prelude_sort("List", &[Sort::unknown()])];
        let usual = if self.is_tip() { &[] } else { &usual[..] };
        let candidates = self.symbols.iter().map(|(_, sort)| sort).chain(&*claim_sorts).chain(usual);
        let mut candidates = candidates.map(Sort::carrier).filter(|sort| matches!(sort.head, Head::Data(_)));
        let found = candidates.find(|sort| trees.iter().all(|&tree| self.could_have(tree, sort, depth, true)));
        found.cloned().unwrap_or_else(Sort::unknown)
    }

    /// With `surely`, each variable and call must be known to have the sort of its place.
    fn could_have(&self, tree: Tree, sort: &Sort, depth: usize, surely: bool) -> bool {
        let sort = sort.carrier();
        match (self.forest.node(tree), &sort.head) {
            _ if depth == 0 => true,
            (Node::Symbol(_) | Node::Call(..), head) => {
                let least = i32::from(surely && matches!(head, Head::Data(_)));
                agreement(&self.infer(tree, depth - 1), sort) >= least
            }
            (_, Head::Data(_)) => self.constructor_of(tree, sort).is_some_and(|(_, fields)| {
                fields.iter().take(4).all(|(field, sort)| self.could_have(*field, sort, depth - 1, surely))
            }),
            _ => true,
        }
    }

    /// The constructor of a data sort whose shape a tree has, and its fields with their sorts.
    pub(super) fn constructor_of(&self, tree: Tree, sort: &Sort) -> Option<(usize, Vec<(Tree, Sort)>)> {
        let Head::Data(data) = sort.head else { return None };
        let datatype = &self.workspace.datatypes[data];
        datatype.variants.iter().enumerate().find_map(|(number, variant)| {
            let mut fields = vec![Tree::LEAF; variant.fields.len()];
            let fit = shapes::fit((&self.workspace.forest, variant.shape), (self.forest, tree), |field, part| {
                fields[field] = part
            });
            let sorts = datatype
                .fields(variant, &sort.parts)
                .map(|sort| if sort.size > crate::limits::TYPE_SIZE { Sort::unknown() } else { sort });
            (fit == Fit::Fits).then(|| (number, fields.into_iter().zip(sorts).collect()))
        })
    }
}

/// The sort of a function that takes these arguments, as far as a name could be chosen by it.
pub(super) fn function_sort(arguments: &[Sort], result: &Sort) -> Sort {
    let result = if arguments.len() > 16 { Sort::unknown() } else { result.clone() };
    Sort::arrow(arguments.iter().take(16).cloned(), result)
}
