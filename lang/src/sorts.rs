//! Types as sources write them, with names and parameters, and their translation to the kernel's codes.

use crate::compile::{Stuck, build, lambda, locals};
use crate::scope::Value;
use crate::{DefinitionId, FileId, Workspace, deeper, limits};
use std::sync::Arc;
use treecert_kernel::{Constructor, Former, Map, Reject, Set, Tree, Type};

/// The index of a [`Datatype`] in its workspace.
pub(crate) type DataId = usize;

/// The top of a [`Sort`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Head {
    Tree,
    /// A parameter or an uninterpreted sort. One that is never replaced is taken at `Tree`.
    Variable(Arc<str>),
    /// A gap in a guessed sort, which is also taken at `Tree`.
    Unknown,
    /// The parts are its arguments.
    Data(DataId),
    Arrow,
    Refine(DefinitionId),
    Quotient(DefinitionId),
    /// The part is the data type of one step.
    Codata(DefinitionId),
    /// The nearest enclosing `Codata`.
    Itself,
    /// A declared name. The parts are what it stands for, then its arguments.
    Named(Arc<str>),
    /// A type of the printer's forest that no declaration in scope describes. Its part is its base, if it has one.
    Foreign(Type),
}

/// A type as a source writes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sort {
    pub head: Head,
    pub parts: Arc<[Sort]>,
    /// Its nodes, each counted as often as it occurs.
    pub size: usize,
}

impl Sort {
    pub fn new(head: Head, parts: impl IntoIterator<Item = Sort>) -> Sort {
        let parts: Arc<[Sort]> = parts.into_iter().collect();
        Sort { head, size: parts.iter().fold(1, |size, part| part.size.saturating_add(size)), parts }
    }

    pub fn tree() -> Sort {
        Sort { head: Head::Tree, parts: Arc::default(), size: 1 }
    }

    pub fn variable(name: &Arc<str>) -> Sort {
        Sort::new(Head::Variable(name.clone()), [])
    }

    pub fn arrow(domains: impl DoubleEndedIterator<Item = Sort>, codomain: Sort) -> Sort {
        domains.rev().fold(codomain, |codomain, domain| Sort::new(Head::Arrow, [domain, codomain]))
    }

    /// What this stands for, if it is a name.
    pub fn unnamed(&self) -> &Sort {
        let mut sort = self;
        while matches!(sort.head, Head::Named(_)) {
            sort = &sort.parts[0];
        }
        sort
    }

    /// The type whose members this one refines or identifies, however indirectly.
    pub fn carrier(&self) -> &Sort {
        let mut sort = self;
        while let (Head::Named(_) | Head::Refine(_) | Head::Quotient(_) | Head::Foreign(_), [base, ..]) =
            (&sort.head, &*sort.parts)
        {
            sort = base;
        }
        sort
    }

    /// Replaces each outermost part for which `replacement` has an answer.
    pub fn replace(&self, replacement: &impl Fn(&Sort) -> Option<Sort>) -> Sort {
        match replacement(self) {
            Some(sort) => sort,
            None if self.parts.is_empty() => self.clone(),
            None => deeper(|| Sort::new(self.head.clone(), self.parts.iter().map(|part| part.replace(replacement)))),
        }
    }

    pub fn substitute(&self, parameters: &[Arc<str>], arguments: &[Sort]) -> Sort {
        if parameters.is_empty() {
            return self.clone();
        }
        self.replace(&|sort| match &sort.head {
            Head::Variable(name) => Some(arguments[parameters.iter().position(|other| other == name)?].clone()),
            _ => None,
        })
    }

    /// Whether this or any part of it has such a head.
    pub fn mentions(&self, wanted: &impl Fn(&Head) -> bool) -> bool {
        wanted(&self.head) || deeper(|| self.parts.iter().any(|part| part.mentions(wanted)))
    }

    /// The same type with no names, and `Tree` for each variable.
    pub fn erased(&self) -> Sort {
        self.replace(&|sort| match sort.head {
            Head::Variable(_) | Head::Unknown => Some(Sort::tree()),
            Head::Named(_) => Some(sort.parts[0].erased()),
            _ => None,
        })
    }
}

/// A declared data type.
#[derive(Debug)]
pub(crate) struct Datatype {
    pub name: String,
    pub parameters: Vec<Arc<str>>,
    pub variants: Vec<Variant>,
    /// It has been mentioned, but its declaration is still to come.
    pub awaited: bool,
    /// Its instance with `Tree` for each parameter, once its declaration has been checked.
    pub at_tree: Option<Type>,
}

/// One constructor of a [`Datatype`].
#[derive(Debug)]
pub(crate) struct Variant {
    pub name: String,
    pub shape: Tree,
    /// The constructor as a curried function.
    pub function: Tree,
    pub fields: Vec<Sort>,
}

impl Datatype {
    pub fn fields<'a>(&'a self, variant: &'a Variant, arguments: &'a [Sort]) -> impl Iterator<Item = Sort> {
        variant.fields.iter().map(|field| field.substitute(&self.parameters, arguments))
    }
}

/// The state of one search for strongly connected instances, after Tarjan.
#[derive(Default)]
struct Search {
    stack: Vec<Sort>,
    positions: Map<Sort, usize>,
}

impl Workspace {
    /// Reserves a data type, so that fields can mention it, and gives it at its own parameters.
    pub(crate) fn reserve_datatype(&mut self, name: &str, parameters: Vec<Arc<str>>) -> (DataId, Sort) {
        let (data, name) = (self.datatypes.len(), name.to_owned());
        let sort = Sort::new(Head::Data(data), parameters.iter().map(Sort::variable));
        self.datatypes.push(Datatype { name, parameters, variants: Vec::new(), awaited: true, at_tree: None });
        (data, sort)
    }

    /// Gives a reserved data type its next constructor, and binds the name in a file.
    pub(crate) fn add_variant(
        &mut self,
        file: FileId,
        data: DataId,
        name: &str,
        shape: Tree,
        fields: Vec<Sort>,
    ) -> Result<(), Stuck> {
        let body = build(&mut self.forest, shape, locals(0..fields.len()));
        let function = self.value(&lambda(fields.len(), body), limits::OPTIONAL_STEPS)?;
        let variants = &mut self.datatypes[data].variants;
        let value = Value::Constructor(data, variants.len());
        variants.push(Variant { name: name.to_owned(), shape, function, fields });
        self.unit_mut(file).scope.values.insert(name.into(), (value, true));
        self.index.take();
        Ok(())
    }

    /// A constructor's type as a curried function, over the parameters of its data type.
    pub(crate) fn constructor_sort(&self, data: DataId, variant: usize) -> Sort {
        let datatype = &self.datatypes[data];
        let built = Sort::new(Head::Data(data), datatype.parameters.iter().map(Sort::variable));
        Sort::arrow(datatype.variants[variant].fields.iter().cloned(), built)
    }

    /// The kernel's code for a sort, or why it has none.
    pub(crate) fn code(&mut self, sort: &Sort) -> Result<Type, String> {
        if let Some(&ty) = self.codes.get(sort) {
            return Ok(ty);
        }
        check_size(sort)?;
        let erased = sort.erased();
        self.visit(&erased, &mut Search::default())?;
        let ty = self.codes[&erased];
        self.codes.insert(sort.clone(), ty);
        Ok(ty)
    }

    /// The sorts that this one is directly built from: for a data type, those of its fields.
    pub(crate) fn components(&self, sort: &Sort) -> Vec<Sort> {
        match sort.head {
            Head::Data(data) => {
                let data = &self.datatypes[data];
                data.variants.iter().flat_map(|variant| data.fields(variant, &sort.parts)).collect()
            }
            Head::Named(_) => vec![sort.parts[0].clone()],
            _ => sort.parts.to_vec(),
        }
    }

    /// These sorts, which have codes, and all that they are built from, nearest first.
    pub(crate) fn closure<'a>(&self, roots: impl IntoIterator<Item = &'a Sort>) -> Vec<Sort> {
        let mut seen = Set::default();
        let mut found: Vec<Sort> = roots.into_iter().filter(|&sort| seen.insert(sort.clone())).cloned().collect();
        let mut next = 0;
        while let Some(sort) = found.get(next) {
            found.extend(self.components(sort).into_iter().filter(|part| seen.insert(part.clone())));
            next += 1;
        }
        found
    }

    /// Gives a code to each finished component, and answers the lowest place on the stack that is reached.
    fn visit(&mut self, sort: &Sort, search: &mut Search) -> Result<usize, String> {
        check_size(sort)?;
        if self.codes.contains_key(sort) {
            return Ok(usize::MAX);
        }
        if let Some(&position) = search.positions.get(sort) {
            return Ok(position);
        }
        if let Head::Data(data) = sort.head
            && self.datatypes[data].awaited
        {
            return Err(format!("this needs `{}`, which is declared further down", self.datatypes[data].name));
        }
        let position = search.stack.len();
        if position > limits::TYPE_SIZE {
            return Err(too_large());
        }
        search.stack.push(sort.clone());
        search.positions.insert(sort.clone(), position);
        let mut lowest = position;
        for part in self.components(sort) {
            check_size(&part)?;
            lowest = lowest.min(deeper(|| self.visit(&part.erased(), search))?);
        }
        if lowest < position {
            return Ok(lowest);
        }
        let members = search.stack.split_off(position);
        let added = match members.iter().all(|member| matches!(member.head, Head::Data(_))) {
            true => self.add_group(members),
            false if members.len() > 1 => Err(Reject::EnclosingType),
            false => self.add_single(sort),
        };
        added.map(|()| usize::MAX).map_err(|reject| match reject {
            Reject::EnclosingType => "a type may mention itself only in the fields of constructors, \
                and not under a function, refinement, quotient or stream type"
                .into(),
            Reject::TooLarge => format!(
                "the shapes of this type's constructors have more than {} nodes in all",
                treecert_kernel::limits::SHAPES
            ),
            other => format!("the kernel refuses this type: {other}"),
        })
    }

    fn add_single(&mut self, sort: &Sort) -> Result<(), Reject> {
        let part = |index: usize| self.codes[&sort.parts[index]];
        let former = match sort.head {
            Head::Arrow => Former::Arrow(part(0), part(1)),
            Head::Refine(predicate) => Former::Refine(part(0), self.definition(predicate).tree),
            Head::Quotient(normalizer) => Former::Quotient(part(0), self.definition(normalizer).tree),
            Head::Codata(step) => Former::Codata(self.definition(step).tree, part(0)),
            Head::Itself => Former::Itself,
            _ => Former::Tree,
        };
        self.codes.insert(sort.clone(), self.forest.add_type(former)?);
        Ok(())
    }

    fn add_group(&mut self, members: Vec<Sort>) -> Result<(), Reject> {
        let fields: Vec<Vec<Sort>> =
            members.iter().map(|member| self.components(member).iter().map(Sort::erased).collect()).collect();
        let indexes: Map<&Sort, usize> = members.iter().zip(0..).collect();
        let links: Vec<Vec<Option<usize>>> =
            fields.iter().map(|sorts| sorts.iter().map(|sort| indexes.get(sort).copied()).collect()).collect();
        let variants = |member: usize| match members[member].head {
            Head::Data(data) => &self.datatypes[data].variants,
            _ => unreachable!("a group holds only data types"),
        };
        let outline = |member: usize| variants(member).iter().map(|variant| variant.fields.len()).collect();
        let order = canonical_order(&links, &(0..members.len()).map(outline).collect::<Vec<_>>());
        let places: Map<usize, u32> = order.iter().copied().zip(0..).collect();
        let mut group = Vec::new();
        for &member in &order {
            let mut types = Vec::new();
            for (sort, link) in fields[member].iter().zip(&links[member]) {
                types.push(match link {
                    Some(other) => self.forest.add_type(Former::Own(places[other]))?,
                    None => self.codes[sort],
                });
            }
            let mut types = types.into_iter();
            let case = |variant: &Variant| Constructor {
                shape: variant.shape,
                fields: types.by_ref().take(variant.fields.len()).collect(),
            };
            group.push(variants(member).iter().map(case).collect());
        }
        let first = self.forest.add_type(Former::Data(group.into(), 0))?;
        for (index, member) in members.into_iter().enumerate() {
            self.codes.insert(member, self.forest.sibling(first, places[&index])?);
        }
        Ok(())
    }
}

/// The breadth-first order of a group whose description is least, which no name or order of declaration affects.
fn canonical_order(links: &[Vec<Option<usize>>], outlines: &[Vec<usize>]) -> Vec<usize> {
    let from = |root: usize| {
        let (mut order, mut description) = (vec![root], Vec::new());
        let mut places = vec![None; links.len()];
        places[root] = Some(0);
        while let Some(&member) = order.get(description.len()) {
            let mut place = |other: usize| {
                *places[other].get_or_insert_with(|| {
                    order.push(other);
                    order.len() - 1
                })
            };
            description
                .push((&outlines[member], links[member].iter().map(|link| link.map(&mut place)).collect::<Vec<_>>()));
        }
        (description, order)
    };
    let least = outlines.iter().min();
    let roots = (0..links.len()).filter(|&root| Some(&outlines[root]) == least);
    roots.map(from).min().map(|(_, order)| order).unwrap_or_default()
}

fn too_large() -> String {
    format!(
        "this type has more than {} parts; a nested data type, whose parameters grow at each level, is not supported",
        limits::TYPE_SIZE
    )
}

pub(crate) fn check_size(sort: &Sort) -> Result<(), String> {
    if sort.size > limits::TYPE_SIZE { Err(too_large()) } else { Ok(()) }
}
