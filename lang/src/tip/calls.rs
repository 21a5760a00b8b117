//! Calls of variables, and of the functions, constructors, selectors and testers that a file declares.

use super::sexp::Sexp;
use super::terms::Typed;
use super::{Function, Kind, Reader, operators};
use crate::compile::{Stuck, apply, build, global, lambda};
use crate::error::{Reading, Span, clipped, counted};
use crate::sorts::{DataId, Head, Sort};
use crate::{DefinitionId, deeper};
use std::sync::Arc;
use treecert_kernel::Tree;
use treecert_problem::{Arm, Source};

pub(super) const COMPARED_FUNCTIONS: &str =
    "a function that uses `=` at a sort parameter is not supported at a sort that holds functions";

/// What is known of the sort parameters of one call.
#[derive(Clone)]
struct Bindings<'f> {
    names: &'f [Arc<str>],
    sorts: Vec<Option<Sort>>,
}

impl Bindings<'_> {
    /// Binds the parameters in a pattern to the parts of a sort, and says whether the two agree.
    fn bind(&mut self, pattern: &Sort, sort: &Sort) -> bool {
        match self.names.iter().position(|name| matches!(&pattern.head, Head::Variable(own) if own == name)) {
            Some(index) => self.sorts[index].get_or_insert_with(|| sort.clone()) == sort,
            None => {
                pattern.head == sort.head
                    && deeper(|| pattern.parts.iter().zip(&*sort.parts).all(|(a, b)| self.bind(a, b)))
            }
        }
    }

    /// A pattern with its parameters replaced, as far as they are known.
    fn fill(&self, pattern: &Sort) -> Sort {
        let sorts: Vec<Sort> = self.sorts.iter().map(|sort| sort.clone().unwrap_or_else(Sort::unknown)).collect();
        pattern.substitute(self.names, &sorts)
    }
}

impl<'a> Reader<'_, 'a> {
    pub fn application(
        &mut self,
        head: &Sexp<'a>,
        arguments: &[Sexp<'a>],
        hint: Option<&Sort>,
        span: Span,
    ) -> Reading<Typed> {
        if let Some((data, variant)) = self.tested(head) {
            return self.tester(data, variant, arguments, span);
        }
        if let Some(name) = self.operator(head) {
            return self.operation(name, arguments, hint, span);
        }
        let (name, instance) = match (head.after("_"), head.after("as")) {
            (Some([name, instance @ ..]), _) => (name, Some(instance)),
            (_, Some([inner, sort])) => {
                let sort = self.sort(sort)?;
                let (source, found) = deeper(|| self.application(inner, arguments, Some(&sort), span))?;
                return if found == sort { Ok((source, sort)) } else { Err(self.mismatch(span, &sort, &found)) };
            }
            _ => (head, None),
        };
        let text = name.name()?;
        if let (Some(level), None) = (self.local(text), instance) {
            return self.applied((Source::Local(level as u32), self.locals[level].1.clone()), arguments);
        }
        let Some(function) = self.function(text).cloned() else {
            if instance.is_some() {
                return name.span.fail(format!("the indexed symbol `{}` is not supported here", clipped(text)));
            }
            let declared = self.workspace.unit(self.file).tip.functions.keys().map(|name| &**name);
            let known = declared.chain(self.locals.iter().map(|(name, _)| *name)).chain(operators::NAMES);
            return Err(name.span.unknown("or unsupported function", text, known));
        };
        let (sources, bindings) = self.arguments(&function, instance, arguments, hint, span)?;
        let sorts = self.instance(&function, &bindings, span)?;
        let result = function.result.substitute(&function.parameters, &sorts);
        self.code(&result, span)?;
        self.found.partial |= !function.total;
        let source = self.call(text, &function, sources, span)?;
        if let Some(&Function { kind: Kind::Defined(callee), .. }) = self.function(text)
            && self.workspace.program(callee).generic
        {
            let domains = function.domains.iter().map(|domain| bindings.fill(domain));
            self.found.calls.push((callee, Sort::arrow(domains, result.clone())));
        }
        Ok((source, result))
    }

    /// A function value applied to some arguments.
    pub fn applied(&mut self, (function, mut sort): Typed, arguments: &[Sexp<'a>]) -> Reading<Typed> {
        let mut sources = Vec::new();
        for argument in arguments {
            if sort.head != Head::Arrow {
                return argument.span.fail(format!("a term of sort `{}` takes no argument", self.shown(&sort)));
            }
            sources.push(self.checked(argument, &sort.parts[0])?);
            sort = sort.parts[1].clone();
        }
        Ok((apply(function, sources), sort))
    }

    fn arguments<'f>(
        &mut self,
        function: &'f Function,
        instance: Option<&[Sexp<'a>]>,
        arguments: &[Sexp<'a>],
        hint: Option<&Sort>,
        span: Span,
    ) -> Reading<(Vec<Source>, Bindings<'f>)> {
        if arguments.len() != function.domains.len() {
            return span.fail(format!(
                "expected {}, not {}",
                counted(function.domains.len(), "argument"),
                arguments.len()
            ));
        }
        let mut bindings = Bindings { names: &function.parameters, sorts: vec![None; function.parameters.len()] };
        if let Some(instance) = instance {
            if instance.len() != function.parameters.len() {
                return span.fail(format!(
                    "expected {}, not {}",
                    counted(function.parameters.len(), "sort"),
                    instance.len()
                ));
            }
            bindings.sorts = instance.iter().map(|sort| self.sort(sort).map(Some)).collect::<Reading<_>>()?;
        }
        let mut hinted = bindings.clone();
        if hint.is_some_and(|hint| hinted.bind(&function.result, hint)) {
            bindings = hinted;
        }
        let mut sources = vec![Source::Tree(Tree::LEAF); arguments.len()];
        for index in self.plain_ones_first(arguments.iter()) {
            let expected = bindings.fill(&function.domains[index]);
            let is_known = !expected.mentions(&|head| *head == Head::Unknown);
            let (source, sort) = self.term(&arguments[index], is_known.then_some(&expected))?;
            if !bindings.bind(&function.domains[index], &sort) {
                return Err(self.mismatch(arguments[index].span, &expected, &sort));
            }
            sources[index] = source;
        }
        Ok((sources, bindings))
    }

    /// The sort of each parameter of a call, if the function can be used there.
    fn instance(&mut self, function: &Function, bindings: &Bindings, span: Span) -> Reading<Vec<Sort>> {
        let Some(sorts) = bindings.sorts.iter().cloned().collect::<Option<Vec<Sort>>>() else {
            return Err(span
                .fault("the sort of this term is not determined")
                .help("give its parameters, as in `(_ nil Int)`"));
        };
        for (name, sort) in function.parameters.iter().zip(&sorts) {
            if function.numeric.contains(name) {
                self.require_integer(sort, span)?;
            }
            let ty = self.code(sort, span)?;
            match (self.workspace.forest.is_discrete(ty), function.compares, function.kind) {
                (false, true, _) => return span.fail(COMPARED_FUNCTIONS),
                (false, false, Kind::Defined(callee) | Kind::Delayed(callee))
                    if self.workspace.program(callee).source.is_none() =>
                {
                    self.found.passes_functions = Some(span);
                }
                _ => self.found.compares |= function.compares && self.mentions_parameter(sort),
            }
        }
        Ok(sorts)
    }

    fn call(&mut self, name: &str, function: &Function, arguments: Vec<Source>, span: Span) -> Reading<Source> {
        let stuck = |this: &Self, stuck| this.workspace.stuck_fault(stuck, this.file, "this call", span);
        Ok(match function.kind {
            Kind::Defined(definition) => apply(global(definition), arguments),
            Kind::Delayed(definition) => apply(global(definition), vec![Source::Tree(Tree::LEAF)]),
            Kind::Constructor(data, variant) => {
                self.found.datatypes.push(data);
                let shape = self.workspace.datatypes[data].variants[variant].shape;
                build(&mut self.workspace.forest, shape, arguments)
            }
            Kind::Selector(data, variant, field) => {
                let selector = self.selector(name, (data, variant, field), span).map_err(|cause| stuck(self, cause))?;
                let generic = !function.parameters.is_empty();
                self.describe(selector, &[("x", function.domains[0].clone())], &function.result, generic, span)?;
                if !function.total {
                    let program = self.workspace.program_mut(selector);
                    (program.generic, program.signatures) = (false, Vec::new());
                }
                self.declarations()
                    .functions
                    .insert(name.into(), Function { kind: Kind::Defined(selector), ..function.clone() });
                apply(global(selector), arguments)
            }
            Kind::Declared => {
                let argument = if self.locals.is_empty() {
                    Source::Tree(Tree::LEAF)
                } else {
                    Source::Local(self.locals.len() as u32 - 1)
                };
                apply(global(self.unspecified(span).map_err(|cause| stuck(self, cause))?), vec![argument])
            }
        })
    }

    /// On another constructor SMT-LIB leaves the value open, so the selector must give none.
    fn selector(
        &mut self,
        name: &str,
        (data, variant, field): (DataId, usize, usize),
        span: Span,
    ) -> Result<DefinitionId, Stuck> {
        let variants = &self.workspace.datatypes[data].variants;
        let (shape, fields) = (Some(variants[variant].shape), variants[variant].fields.len() as u32);
        let mut arms = vec![Arm { shape, fields, body: Source::Local(1 + field as u32) }];
        if variants.len() > 1 {
            arms.push(Arm {
                shape: None,
                fields: 0,
                body: apply(global(self.unspecified(span)?), vec![Source::Local(0)]),
            });
        }
        let selector = self.workspace.declare(name, self.file, self.text.locate(span));
        self.workspace
            .define_patiently(&[(selector, lambda(1, Source::Match(Box::new(Source::Local(0)), arms)))], false)?;
        self.workspace.program_mut(selector).reach.datatypes.push(data);
        Ok(selector)
    }

    /// A function that never finishes.
    fn unspecified(&mut self, span: Span) -> Result<DefinitionId, Stuck> {
        if let Some(known) = self.declarations().unspecified {
            return Ok(known);
        }
        let definition = self.workspace.declare("unspecified", self.file, self.text.locate(span));
        self.workspace
            .define_patiently(&[(definition, lambda(1, apply(global(definition), vec![Source::Local(0)])))], true)?;
        self.workspace.program_mut(definition).parameters.push("x".to_owned());
        Ok(*self.declarations().unspecified.insert(definition))
    }

    /// The constructor that `(_ is C)` or `is-C` asks about.
    pub fn tested(&self, head: &Sexp<'a>) -> Option<(DataId, usize)> {
        let name = match (head.after("_"), head.symbol()) {
            (Some([is, name]), _) if is.symbol() == Some("is") && self.function("is").is_none() => name.symbol()?,
            (_, Some(name)) if self.function(name).is_none() && self.local(name).is_none() => {
                name.strip_prefix("is-")?
            }
            _ => return None,
        };
        if let Kind::Constructor(data, variant) = self.function(name)?.kind { Some((data, variant)) } else { None }
    }

    fn tester(&mut self, data: DataId, variant: usize, arguments: &[Sexp<'a>], span: Span) -> Reading<Typed> {
        let [argument] = arguments else { return span.fail(format!("expected 1 argument, not {}", arguments.len())) };
        let (subject, sort) = self.term(argument, None)?;
        if sort.head != Head::Data(data) {
            return argument.span.fail(format!("the constructor is not of this term's sort, `{}`", self.shown(&sort)));
        }
        self.found.datatypes.push(data);
        let (no, variant) = (Source::Tree(self.workspace.falsity()), &self.workspace.datatypes[data].variants[variant]);
        let yes =
            Arm { shape: Some(variant.shape), fields: variant.fields.len() as u32, body: Source::Tree(Tree::LEAF) };
        Ok((Source::Match(Box::new(subject), vec![yes, Arm { shape: None, fields: 0, body: no }]), self.boolean()))
    }
}
