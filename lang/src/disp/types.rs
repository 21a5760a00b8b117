//! Expressions in the place of a type, and `type` items.

use super::ast::{Expr, Form, Name, Operator};
use super::{Reader, check_distinct};
use crate::compile::Style;
use crate::error::{Reading, Span, counted};
use crate::scope::Value;
use crate::sorts::{Head, Sort, check_size};
use crate::{DefinitionId, deeper};
use std::sync::Arc;
use treecert_kernel::Type;
use treecert_problem::Source;

const DEPENDENT: &str = "a type cannot depend on a variable";

impl<'a> Reader<'_, 'a> {
    pub fn code(&mut self, sort: &Sort, span: Span) -> Reading<Type> {
        self.workspace.code(sort).map_err(|cause| span.fault(cause))
    }

    pub fn sort(&mut self, expr: &Expr<'a>) -> Reading<Sort> {
        let (head, arguments) = expr.spine();
        let sort = deeper(|| match (&expr.form, &head.form) {
            (Form::Infix(Operator::Arrow, parts), _) => {
                Ok(Sort::new(Head::Arrow, [self.sort(&parts[0])?, self.sort(&parts[1])?]))
            }
            (Form::Group(binders, result), _) => self.group_sort(binders, result),
            (_, &Form::Name(text)) => self.applied_sort(Name { text, span: head.span }, &arguments, expr),
            (_, Form::Lambda(..) | Form::Method(..) | Form::Use(_)) => self.recognized_by(expr),
            (Form::List(_), _) => Err(expr.span.fault("expected a type").help("the type of lists is `List A`")),
            _ => expr.span.fail("expected a type"),
        })?;
        check_size(&sort).map_err(|cause| expr.span.fault(cause))?;
        Ok(sort)
    }

    fn group_sort(&mut self, binders: &[(Name<'a>, Expr<'a>)], result: &Expr<'a>) -> Reading<Sort> {
        let Some(((name, domain), rest)) = binders.split_first() else { return self.sort(result) };
        let domain = self.sort(domain)?;
        Ok(Sort::new(Head::Arrow, [domain, self.binding(&[*name], |this| deeper(|| this.group_sort(rest, result)))?]))
    }

    fn applied_sort(&mut self, name: Name<'a>, arguments: &[&Expr<'a>], whole: &Expr<'a>) -> Reading<Sort> {
        if self.item.locals.contains(&name.text) {
            return Err(name
                .span
                .fault(DEPENDENT)
                .help("state the condition as a premise: `forall {x : T} => p x ==> …`"));
        }
        let is_parameter = self.item.type_parameters.iter().any(|parameter| **parameter == *name.text);
        let is_own_data = self.item.declares_type && self.declared.contains_key(name.text);
        let is_letter = name.text.len() == 1 && name.text.starts_with(|c: char| c.is_ascii_uppercase());
        match self.workspace.meanings(self.file, name.text) {
            _ if is_parameter && arguments.is_empty() => Ok(Sort::variable(&name.text.into())),
            (_, ty) if ty.is_some() || is_own_data => self.named_sort(name, arguments),
            (Some(Value::Definition(_)), _) => self.recognized_by(whole),
            _ if matches!(name.text, "refine" | "quotient" | "subquotient") => {
                let [base, program] = arguments else {
                    return whole.span.fail(format!("`{0}` takes a type and a function: `{0} Nat f`", name.text));
                };
                let (base, program) = (self.sort(base)?, self.program(program)?);
                if name.text == "quotient" {
                    self.item.quotients.push((program, base.clone()));
                }
                Ok(Sort::new(
                    if name.text == "refine" { Head::Refine(program) } else { Head::Quotient(program) },
                    [base],
                ))
            }
            _ if name.text == "codata" => name.span.fail("`codata` must be the whole right side of a `type` item"),
            (Some(Value::Constructor(..)), _) => {
                name.span.fail(format!("`{}` is a constructor, not a type", name.text))
            }
            _ if is_letter && self.item.declares_type => {
                Err(self.unknown("type", name).help("a parameter is listed after the name: `data Box A := …`"))
            }
            _ if is_letter && arguments.is_empty() && !self.is_defined_later(name.text) => {
                self.item.type_parameters.push(name.text.into());
                Ok(Sort::variable(&name.text.into()))
            }
            _ => Err(self.unknown("type", name)),
        }
    }

    /// Whether a later item gives this name a meaning, so that it was not meant as a parameter.
    fn is_defined_later(&self, name: &str) -> bool {
        self.declared.contains_key(name) || self.letters.get(name).is_some_and(|&left| left < self.rest.len())
    }

    /// A declared type at its arguments.
    pub fn named_sort(&mut self, name: Name<'a>, arguments: &[&Expr<'a>]) -> Reading<Sort> {
        let sorts = arguments.iter().map(|argument| self.sort(argument)).collect::<Reading<Vec<_>>>()?;
        self.instantiate(name, &sorts)
    }

    fn instantiate(&self, name: Name<'a>, arguments: &[Sort]) -> Reading<Sort> {
        let own_data = self.declared.get(name.text).filter(|_| self.item.declares_type);
        let (expected, sort) = match (own_data, self.workspace.meanings(self.file, name.text).1) {
            (Some(&data), _) => {
                (self.workspace.datatypes[data].parameters.len(), Sort::new(Head::Data(data), arguments.to_vec()))
            }
            (_, Some(ty)) if ty.parameters.len() == arguments.len() => {
                (arguments.len(), ty.sort.substitute(&ty.parameters, arguments))
            }
            (_, Some(ty)) => (ty.parameters.len(), Sort::tree()),
            (None, None) => return Err(self.unknown("type", name)),
        };
        if expected != arguments.len() {
            return name.span.fail(format!(
                "`{}` takes {}, not {}",
                name.text,
                counted(expected, "type"),
                arguments.len()
            ));
        }
        Ok(sort)
    }

    fn recognized_by(&mut self, recognizer: &Expr<'a>) -> Reading<Sort> {
        Ok(Sort::new(Head::Refine(self.program(recognizer)?), [Sort::tree()]))
    }

    /// The predicate, normalizer or step function of a type.
    fn program(&mut self, expr: &Expr<'a>) -> Reading<DefinitionId> {
        let keeps_calls = std::mem::take(&mut self.item.keeps_calls);
        let read = self.is_closed(|this| this.source(expr))?;
        self.item.keeps_calls = keeps_calls;
        match read {
            (_, false) => expr.span.fail(DEPENDENT),
            (Source::Global(definition), _) => Ok(DefinitionId(definition)),
            (source, _) => match self.lift(&source, expr.span, Style::Disp) {
                Ok((definition, _)) => Ok(definition),
                Err(stuck) => Err(self.workspace.stuck_fault(stuck, self.file, "this function", expr.span)),
            },
        }
    }

    /// Starts an item that declares a type with these parameters.
    pub fn open_declaration(&mut self, name: Name<'a>, parameters: &[Name<'a>]) -> Reading<Vec<Arc<str>>> {
        self.check_unbound(name, false, true)?;
        check_distinct(parameters.iter().copied(), "parameter")?;
        if let Some(parameter) = parameters.get(crate::limits::NESTING) {
            return parameter.span.fail(format!("a type may have at most {} parameters", crate::limits::NESTING));
        }
        self.item.declares_type = true;
        self.item.type_parameters = parameters.iter().map(|parameter| parameter.text.into()).collect();
        Ok(self.item.type_parameters.clone())
    }

    pub fn type_item(&mut self, name: Name<'a>, parameters: &[Name<'a>], meaning: &Expr<'a>) -> Reading<()> {
        let parameters = self.open_declaration(name, parameters)?;
        if self.declared.contains_key(name.text) {
            return name.span.fail(format!("`{}` is defined twice in this file", name.text));
        }
        let sort = match meaning.spine() {
            (Expr { form: Form::Name("codata"), .. }, arguments) => self.codata(name, &arguments, meaning.span)?,
            _ => self.sort(meaning)?,
        };
        let parts = [sort.unnamed().clone()].into_iter().chain(parameters.iter().map(Sort::variable));
        let sort = Sort::new(Head::Named(name.text.into()), parts);
        if let Sort { head: Head::Codata(step), parts, .. } = sort.unnamed()
            && self.workspace.program(*step).signatures.is_empty()
        {
            let layer = parts[0].replace(&|part| match part.head {
                Head::Itself => Some(sort.clone()),
                Head::Codata(_) => Some(part.clone()),
                _ => None,
            });
            self.workspace.program_mut(*step).scheme = Sort::new(Head::Arrow, [sort.clone(), layer]);
        }
        self.unchecked.push((sort.clone(), name.span));
        self.workspace.unit_mut(self.file).scope.add_type(name.text, parameters, sort);
        self.claim_quotients(name)
    }

    /// `codata step (Layer A (Itself A))`
    fn codata(&mut self, itself: Name<'a>, arguments: &[&Expr<'a>], span: Span) -> Reading<Sort> {
        let misused = || {
            let fault = span.fault("`codata` takes a step function and the data type of one step");
            fault.help("such as `type Endless A := codata next (Pair A (Endless A))`")
        };
        let [step, layer] = arguments else { return Err(misused()) };
        let (step, (head, arguments)) = (self.program(step)?, layer.spine());
        let Form::Name(text) = head.form else { return Err(misused()) };
        let mut sorts = Vec::new();
        for argument in arguments {
            let (head, parameters) = argument.spine();
            if !matches!(head.form, Form::Name(name) if name == itself.text) {
                sorts.push(self.sort(argument)?);
                continue;
            }
            let given = parameters.iter().map(|parameter| self.sort(parameter)).collect::<Reading<Vec<_>>>()?;
            if !given.into_iter().eq(self.item.type_parameters.iter().map(Sort::variable)) {
                return argument.span.fail("a `codata` type must mention itself at its own parameters");
            }
            sorts.push(Sort::new(Head::Itself, []));
        }
        let Head::Data(data) = self.instantiate(Name { text, span: head.span }, &sorts)?.head else {
            return Err(misused());
        };
        // Deeper inside a field, `Itself` could be taken for another stream type.
        let datatype = &self.workspace.datatypes[data];
        let is_itself = |head: &Head| {
            datatype
                .parameters
                .iter()
                .zip(&sorts)
                .any(|(name, sort)| sort.head == Head::Itself && *head == Head::Variable(name.clone()))
        };
        let mut fields = datatype.variants.iter().flat_map(|variant| &variant.fields);
        if datatype.awaited || fields.any(|field| !is_itself(&field.head) && field.mentions(&is_itself)) {
            return layer.span.fail(
                "the data type of a step must be declared above, and hold the `codata` type only as a whole field",
            );
        }
        Ok(Sort::new(Head::Codata(step), [Sort::new(Head::Data(data), sorts)]))
    }
}
