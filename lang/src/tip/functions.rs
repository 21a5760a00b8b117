//! The commands that declare and define functions.

use super::datatypes::without_par;
use super::sexp::Sexp;
use super::{Findings, Function, Kind, Reader, distinct_names, termination};
use crate::compile::{Stuck, Style, delayed, lambda, uses};
use crate::error::{Reading, Span, clipped};
use crate::scope::Value;
use crate::sorts::Sort;
use crate::{DefinitionId, limits};
use std::sync::Arc;
use treecert_problem::Source;

/// `name (par (a …) (arguments result))`, wherever its `par` stands.
struct Heading<'s, 'a> {
    name: &'s Sexp<'a>,
    parameters: &'s [Sexp<'a>],
    arguments: &'s Sexp<'a>,
    result: &'s Sexp<'a>,
}

/// One function of a definition, as it was read.
struct Member<'a> {
    arguments: Vec<(&'a str, Sort)>,
    result: Sort,
    generic: bool,
    body: Source,
    found: Findings,
}

/// A heading, and what follows it.
fn heading<'s, 'a>(items: &'s [Sexp<'a>], span: Span) -> Reading<(Heading<'s, 'a>, Vec<&'s Sexp<'a>>)> {
    let mut parts: Vec<&Sexp> = items.iter().collect();
    let mut parameters = &[][..];
    if let Some(place) = items.iter().take(2).position(|item| item.after("par").is_some()) {
        let inner;
        (parameters, inner) = without_par(&items[place])?;
        parts.splice(place..=place, inner.list("`(arguments result)`")?);
    }
    match parts[..] {
        [name, arguments, result, ref rest @ ..] => {
            Ok((Heading { name, parameters, arguments, result }, rest.to_vec()))
        }
        _ => span.fail("expected a name, a list of arguments and the sort of the result"),
    }
}

impl<'a> Reader<'_, 'a> {
    pub fn add_function(&mut self, name: &Sexp<'a>, function: Function) -> Reading<()> {
        match self.declarations().functions.insert(name.name()?.into(), function) {
            Some(_) => {
                name.span.fail(format!("`{}` is declared already; overloading is not supported", clipped(name.name()?)))
            }
            None => Ok(()),
        }
    }

    pub fn declare_constant(&mut self, name: &Sexp<'a>, sort: &Sexp<'a>) -> Reading<()> {
        let (parameters, result) = without_par(sort)?;
        self.declare(name, parameters, &[], result)
    }

    pub fn declare_function(&mut self, items: &[Sexp<'a>], span: Span) -> Reading<()> {
        match heading(items, span)? {
            (Heading { name, parameters, arguments, result }, rest) if rest.is_empty() => {
                self.declare(name, parameters, arguments.list("a list of sorts")?, result)
            }
            (_, rest) => rest[0].expected("nothing more"),
        }
    }

    fn declare(
        &mut self,
        name: &Sexp<'a>,
        parameters: &[Sexp<'a>],
        domains: &[Sexp<'a>],
        result: &Sexp<'a>,
    ) -> Reading<()> {
        if let Some(domain) = domains.get(limits::NESTING) {
            return domain.span.fail(format!("a function may have at most {} arguments", limits::NESTING));
        }
        let parameters = self.enter_parameters(parameters, &[])?;
        let (domains, result) =
            (domains.iter().map(|domain| self.sort(domain)).collect::<Reading<_>>()?, self.sort(result)?);
        let (numeric, kind) = (Vec::new(), Kind::Declared);
        self.add_function(name, Function { parameters, numeric, domains, result, kind, total: false, compares: false })
    }

    pub fn define_function(&mut self, items: &[Sexp<'a>], recursive: bool, span: Span) -> Reading<()> {
        let (heading, rest) = heading(items, span)?;
        let [body] = rest[..] else { return span.fail("expected one body after the sort of the result") };
        self.define(&[(heading, body)], recursive)
    }

    pub fn define_group(&mut self, headings: &Sexp<'a>, bodies: &Sexp<'a>) -> Reading<()> {
        let (written, bodies) = (headings.list("a list of headings")?, bodies.list("a list of bodies")?);
        if written.len() != bodies.len() || !(1..=limits::NESTING).contains(&written.len()) {
            return headings.expected(&format!("as many headings as bodies, from 1 to {}", limits::NESTING));
        }
        let mut group = Vec::new();
        for (written, body) in written.iter().zip(bodies) {
            let items = if written.after("par").is_some() {
                std::slice::from_ref(written)
            } else {
                written.list("a heading")?
            };
            match heading(items, written.span)? {
                (heading, rest) if rest.is_empty() => group.push((heading, body)),
                (_, rest) => return rest[0].expected("nothing more"),
            }
        }
        self.define(&group, true)
    }

    /// `((x A) (y B))`
    pub fn binders(&mut self, written: &Sexp<'a>) -> Reading<Vec<(&'a str, Sort)>> {
        let pairs = pairs(written, "`(name sort)`")?;
        let names = distinct_names(pairs.iter().map(|[name, _]| name))?;
        names.into_iter().zip(pairs).map(|(name, [_, sort])| Ok((name, self.sort(sort)?))).collect()
    }

    fn define(&mut self, group: &[(Heading<'_, 'a>, &Sexp<'a>)], may_recur: bool) -> Reading<()> {
        let (mut ids, mut functions) = (Vec::new(), Vec::new());
        for (heading, _) in group {
            let parameters = self.enter_parameters(heading.parameters, &[])?;
            let domains: Vec<Sort> = self.binders(heading.arguments)?.into_iter().map(|(_, sort)| sort).collect();
            let result = self.sort(heading.result)?;
            let id = self.workspace.declare(heading.name.name()?, self.file, self.text.locate(heading.name.span));
            let kind = if may_recur && domains.is_empty() { Kind::Delayed(id) } else { Kind::Defined(id) };
            let function =
                Function { parameters, numeric: Vec::new(), domains, result, kind, total: true, compares: false };
            if may_recur {
                self.add_function(heading.name, function.clone())?;
                self.workspace.program_mut(id).generic = !function.parameters.is_empty();
            }
            ids.push(id);
            functions.push(function);
        }
        let members = self.members(group, &mut functions, may_recur)?;
        let compares = members.iter().any(|member| member.found.compares);
        if let Some(span) =
            members.iter().find_map(|member| member.found.passes_functions).filter(|_| compares && may_recur)
        {
            return span.fail(super::calls::COMPARED_FUNCTIONS);
        }
        let total = self
            .compile(&ids, &members, &mut functions)
            .map_err(|stuck| self.workspace.stuck_fault(stuck, self.file, "this function", group[0].0.name.span))?;
        let total = total && members.iter().all(|member| !member.found.partial);
        for (((heading, _), id), (member, function)) in group.iter().zip(&ids).zip(members.iter().zip(functions)) {
            if may_recur {
                self.declarations().functions.remove(heading.name.name()?);
            }
            self.add_function(heading.name, Function { total, compares, ..function })?;
            self.describe(*id, &member.arguments, &member.result, member.generic, heading.name.span)?;
            let unit = self.workspace.unit_mut(self.file);
            unit.scope.values.insert(heading.name.name()?.into(), (Value::Definition(*id), true));
            unit.file.definitions.push(*id);
        }
        for (id, Member { found, .. }) in ids.into_iter().zip(members) {
            self.workspace.program_mut(id).reach.datatypes = found.datatypes;
            self.workspace.note_calls(id, found.calls);
        }
        Ok(())
    }

    /// Reads the bodies, and again each time that a sort parameter turns out to be `Int`.
    fn members(
        &mut self,
        group: &[(Heading<'_, 'a>, &Sexp<'a>)],
        functions: &mut [Function],
        bound: bool,
    ) -> Reading<Vec<Member<'a>>> {
        let (mut members, mut restarts) = (Vec::new(), 0);
        while let Some((heading, body)) = group.get(members.len()) {
            let function = &mut functions[members.len()];
            match (self.member(heading, body, &function.numeric), self.found.numeric.take()) {
                (Ok(member), _) => members.push(member),
                (Err(_), Some(parameter)) if restarts < super::RESTARTS => {
                    function.numeric.push(parameter);
                    if bound {
                        self.declarations().functions.insert(heading.name.name()?.into(), function.clone());
                    }
                    (members, restarts) = (Vec::new(), restarts + 1);
                }
                (Err(fault), _) => return Err(fault),
            }
        }
        Ok(members)
    }

    fn member(&mut self, heading: &Heading<'_, 'a>, body: &Sexp<'a>, numeric: &[Arc<str>]) -> Reading<Member<'a>> {
        let generic = self.enter_parameters(heading.parameters, numeric)?.len() > numeric.len();
        let (arguments, result) = (self.binders(heading.arguments)?, self.sort(heading.result)?);
        (self.locals, self.depth, self.found) = (arguments.clone(), 0, Findings::default());
        let body = self.checked(body, &result)?;
        self.locals.clear();
        Ok(Member { arguments, result, generic, body, found: std::mem::take(&mut self.found) })
    }

    /// Compiles a group, and says whether its recursion surely ends.
    fn compile(&mut self, ids: &[DefinitionId], members: &[Member], functions: &mut [Function]) -> Result<bool, Stuck> {
        if let ([Function { kind: kind @ Kind::Defined(_), .. }], [Member { arguments, body, .. }]) =
            (functions, members)
            && arguments.is_empty()
        {
            match self.workspace.define(&[(ids[0], body.clone())], false, Style::Optional) {
                Err(Stuck::Call(..)) => *kind = Kind::Delayed(ids[0]),
                outcome => return outcome.map(|()| true),
            }
        }
        let source = |member: &Member| match member.arguments.len() {
            0 => delayed(&member.body, 0),
            count => lambda(count, member.body.clone()),
        };
        let sources: Vec<_> = ids.iter().copied().zip(members.iter().map(source)).collect();
        let recursive = ids.len() > 1 || uses([&sources[0].1]).contains(&ids[0]);
        self.workspace.define_patiently(&sources, recursive)?;
        Ok(!recursive || termination::descends(&self.workspace.forest, &sources))
    }

    /// Tells the search and the printer what a definition takes and gives.
    pub fn describe(
        &mut self,
        id: DefinitionId,
        arguments: &[(&str, Sort)],
        result: &Sort,
        generic: bool,
        span: Span,
    ) -> Reading<()> {
        let scheme = Sort::arrow(arguments.iter().map(|(_, sort)| sort.clone()), result.clone());
        let ty = self.code(&scheme, span)?;
        if !generic && !arguments.is_empty() {
            self.workspace.add_signature(id, &scheme, ty);
        }
        let program = self.workspace.program_mut(id);
        program.parameters = arguments.iter().map(|(name, _)| (*name).to_owned()).collect();
        (program.scheme, program.generic) = (scheme, generic);
        Ok(())
    }
}

/// The parts of `((a b) (c d))`.
pub(super) fn pairs<'s, 'a>(written: &'s Sexp<'a>, wanted: &str) -> Reading<Vec<&'s [Sexp<'a>; 2]>> {
    let pair = |item: &'s Sexp<'a>| {
        item.items().and_then(|items| items.try_into().ok()).map_or_else(|| item.expected(wanted), Ok)
    };
    written.list(&format!("a list of {wanted}"))?.iter().map(pair).collect()
}
