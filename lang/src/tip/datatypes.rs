//! Sorts, and the commands that declare them.

use super::sexp::{Sexp, Shape};
use super::{Function, Kind, Reader, distinct_names};
use crate::error::{Reading, clipped, counted};
use crate::sorts::{DataId, Head, Sort, check_size};
use crate::{deeper, limits, shapes};
use std::sync::Arc;
use treecert_kernel::Type;

const UNSUPPORTED: [&str; 8] = ["Real", "String", "Array", "Seq", "Set", "RegLan", "BitVec", "FloatingPoint"];

/// The parameters of `(par (a b) x)` and its `x`, or none and the thing itself.
pub(super) fn without_par<'s, 'a>(sexp: &'s Sexp<'a>) -> Reading<(&'s [Sexp<'a>], &'s Sexp<'a>)> {
    match sexp.after("par") {
        None => Ok((&[], sexp)),
        Some([parameters, inner]) => Ok((parameters.list("a list of sort parameters")?, inner)),
        Some(_) => sexp.expected("`(par (a …) …)`"),
    }
}

impl<'a> Reader<'_, 'a> {
    pub fn sort(&mut self, written: &Sexp<'a>) -> Reading<Sort> {
        let (head, arguments) = match written.items() {
            Some([indexed, head, ..]) if indexed.is_word("_") => (head, &[][..]),
            Some([head, arguments @ ..]) => (head, arguments),
            _ => (written, &[][..]),
        };
        let Some(name) = head.symbol() else { return written.expected("a sort") };
        let parameter =
            self.parameters.iter().find(|(parameter, _)| **parameter == *name).map(|(_, sort)| sort.clone());
        let declared = self.workspace.meanings(self.file, name).1.cloned();
        if parameter.is_none() && declared.is_none() && UNSUPPORTED.contains(&name) {
            return head.span.fail(format!("the sort `{name}` is not supported"));
        }
        let mut arguments =
            deeper(|| arguments.iter().map(|argument| self.sort(argument)).collect::<Reading<Vec<_>>>())?;
        let given = arguments.len();
        let (expected, sort) = match (parameter, declared, name) {
            (Some(sort), ..) => (0, sort),
            (_, Some(ty), _) if ty.parameters.len() == given => (given, ty.sort.substitute(&ty.parameters, &arguments)),
            (_, Some(ty), _) => (ty.parameters.len(), ty.sort),
            (.., "Bool") => (0, self.boolean()),
            (.., "Int") => (0, self.integer_sort()),
            (.., "=>" | "->") => {
                let Some(result) = arguments.pop().filter(|_| (2..limits::NESTING).contains(&given)) else {
                    return written.expected("`(=> argument … result)`");
                };
                (given, Sort::arrow(arguments.into_iter(), result))
            }
            _ => {
                let declared = self.workspace.unit(self.file).scope.types.keys().map(|name| &**name);
                let known = declared.chain(self.parameters.iter().map(|(name, _)| &**name)).chain(["Bool", "Int"]);
                return Err(head.span.unknown("sort", name, known));
            }
        };
        if expected != given {
            return written.span.fail(format!("`{}` takes {}, not {given}", clipped(name), counted(expected, "sort")));
        }
        check_size(&sort).map_err(|cause| written.span.fault(cause))?;
        Ok(sort)
    }

    pub fn boolean(&self) -> Sort {
        self.workspace.prelude_sort("Bool", &[])
    }

    /// Brings sort parameters into scope, some of them as `Int`.
    pub fn enter_parameters(&mut self, written: &[Sexp<'a>], numeric: &[Arc<str>]) -> Reading<Vec<Arc<str>>> {
        let names: Vec<Arc<str>> = distinct_names(written)?.into_iter().map(Arc::from).collect();
        self.parameters.clear();
        for (name, written) in names.iter().zip(written) {
            let own = Sort::variable(name);
            if self.workspace.meanings(self.file, name).1.is_some_and(|declared| declared.sort == own) {
                return written.span.fail("a sort parameter with the name of a declared sort is not supported");
            }
            let sort = if numeric.contains(name) { self.integer_sort() } else { own };
            self.parameters.push((name.clone(), sort));
        }
        Ok(names)
    }

    fn add_sort(&mut self, name: &Sexp<'a>, parameters: Vec<Arc<str>>, sort: Sort) -> Reading<()> {
        let (text, scope) = (name.name()?, &mut self.workspace.unit_mut(self.file).scope);
        if scope.types.contains_key(text) || matches!(text, "Bool" | "Int" | "=>") {
            return name.span.fail(format!("the sort `{}` is declared already", clipped(text)));
        }
        scope.add_type(text, parameters, sort);
        Ok(())
    }

    pub fn declare_sort(&mut self, name: &Sexp<'a>, arity: &[Sexp<'a>]) -> Reading<()> {
        match arity {
            [] | [Sexp { shape: Shape::Numeral("0"), .. }] => {
                self.add_sort(name, Vec::new(), Sort::variable(&name.name()?.into()))
            }
            [arity, ..] => arity.span.fail("`declare-sort` with parameters is not supported"),
        }
    }

    pub fn define_sort(&mut self, name: &Sexp<'a>, parameters: &Sexp<'a>, meaning: &Sexp<'a>) -> Reading<()> {
        let parameters = self.enter_parameters(parameters.list("a list of sort parameters")?, &[])?;
        let sort = self.sort(meaning)?;
        self.add_sort(name, parameters, sort)
    }

    pub fn datatype_group(&mut self, names: &Sexp<'a>, declarations: &Sexp<'a>) -> Reading<()> {
        let (headings, bodies) =
            (names.list("a list of `(name arity)`")?, declarations.list("a list of declarations")?);
        if headings.len() != bodies.len() || headings.iter().any(|heading| heading.items().is_none()) {
            let fault = names.span.fault("expected `(name arity)` for each declaration");
            return Err(fault.help("`declare-datatypes` in the form of SMT-LIB 2.5 is not supported"));
        }
        let mut members = Vec::new();
        for (heading, body) in headings.iter().zip(bodies) {
            let arity = without_par(body)?.0.len();
            match heading.items() {
                Some([name, Sexp { shape: Shape::Numeral(given), .. }]) if given.parse() == Ok(arity) => {
                    members.push((name, body))
                }
                _ => return heading.expected(&format!("`(name {arity})`")),
            }
        }
        self.datatypes(&members)
    }

    pub fn datatypes(&mut self, members: &[(&Sexp<'a>, &Sexp<'a>)]) -> Reading<()> {
        let mut reserved = Vec::new();
        for (name, declaration) in members {
            let parameters = self.enter_parameters(without_par(declaration)?.0, &[])?;
            let (data, sort) = self.workspace.reserve_datatype(name.name()?, parameters.clone());
            self.add_sort(name, parameters, sort.clone())?;
            reserved.push((data, sort));
        }
        for ((_, declaration), (data, sort)) in members.iter().zip(&reserved) {
            self.constructors(declaration, *data, sort)?;
            self.workspace.datatypes[*data].awaited = false;
        }
        for ((name, _), (data, sort)) in members.iter().zip(&reserved) {
            let ty = self.code(sort, name.span)?;
            if !self.is_inhabited(ty) {
                return name.span.fail("this datatype has no finite value, which SMT-LIB does not allow");
            }
            self.workspace.datatypes[*data].at_tree = Some(ty);
        }
        Ok(())
    }

    fn constructors(&mut self, declaration: &Sexp<'a>, data: DataId, built: &Sort) -> Reading<()> {
        let (parameters, constructors) = without_par(declaration)?;
        let parameters = self.enter_parameters(parameters, &[])?;
        let constructors = constructors.list("a list of constructors")?;
        let parts: Vec<_> =
            constructors.iter().map(|all| all.items().and_then(<[_]>::split_first).unwrap_or((all, &[]))).collect();
        let counts: Vec<usize> = parts.iter().map(|(_, fields)| fields.len()).collect();
        if counts.iter().chain([&counts.len()]).any(|&count| count > limits::NESTING) {
            return declaration.span.fail(format!(
                "a datatype may have at most {0} constructors, each with at most {0} fields",
                limits::NESTING
            ));
        }
        let shapes = shapes::default_shapes(&mut self.workspace.forest, &counts);
        let symbol = |domains: Vec<Sort>, result: Sort, kind, total| Function {
            parameters: parameters.clone(),
            numeric: Vec::new(),
            domains,
            result,
            kind,
            total,
            compares: false,
        };
        for (variant, ((name, fields), shape)) in parts.into_iter().zip(shapes).enumerate() {
            let mut sorts = Vec::new();
            for (index, field) in fields.iter().enumerate() {
                let Some([selector, sort]) = field.items() else { return field.expected("`(selector sort)`") };
                let (sort, kind) = (self.sort(sort)?, Kind::Selector(data, variant, index));
                self.add_function(selector, symbol(vec![built.clone()], sort.clone(), kind, counts.len() == 1))?;
                sorts.push(sort);
            }
            self.add_function(name, symbol(sorts.clone(), built.clone(), Kind::Constructor(data, variant), true))?;
            let added = self.workspace.add_variant(self.file, data, name.name()?, shape, sorts);
            added.map_err(|stuck| self.workspace.stuck_fault(stuck, self.file, "this constructor", name.span))?;
        }
        Ok(())
    }

    /// A field outside the type's own group is of a sort that is checked by itself.
    fn is_inhabited(&self, ty: Type) -> bool {
        let forest = &self.workspace.forest;
        let mut empty: treecert_kernel::Set<Type> = (0..).map_while(|index| forest.sibling(ty, index).ok()).collect();
        while empty.contains(&ty) {
            let is_built = |member: &Type| {
                forest.cases(*member).iter().any(|case| case.fields.iter().all(|field| !empty.contains(field)))
            };
            let built: Vec<Type> = empty.iter().copied().filter(is_built).collect();
            if built.is_empty() {
                return false;
            }
            built.iter().for_each(|member| _ = empty.remove(member));
        }
        true
    }

    /// Whether a sort mentions a sort parameter of what is being read.
    pub fn mentions_parameter(&self, sort: &Sort) -> bool {
        sort.mentions(
            &|head| matches!(head, Head::Variable(name) if self.parameters.iter().any(|(own, _)| own == name)),
        )
    }
}
