//! Guesses the sort of an expression from the names in it, so that its values print as they were written.

use super::ast::{Expr, Form, Name, Operator};
use crate::hints::Instance;
use crate::scope::Value;
use crate::sorts::{Head, Sort};
use crate::{DefinitionId, FileId, Workspace, deeper};

pub(super) struct Guesser<'w, 'a> {
    workspace: &'w Workspace,
    file: FileId,
    pub locals: Vec<(&'a str, Sort)>,
    /// The generic definitions that were met, each with its sort there.
    pub calls: Vec<(DefinitionId, Sort)>,
}

impl<'w, 'a> Guesser<'w, 'a> {
    pub fn new(workspace: &'w Workspace, file: FileId) -> Self {
        Guesser { workspace, file, locals: Vec::new(), calls: Vec::new() }
    }

    /// The sort of an expression that is expected to have about this one.
    pub fn guess(&mut self, expr: &Expr<'a>, hint: &Sort) -> Sort {
        let workspace = self.workspace;
        let named = |name| workspace.prelude_sort(name, &[]);
        let guess = deeper(|| match &expr.form {
            Form::Number(_) => named("Nat"),
            Form::List(items) => {
                let list = workspace.prelude_sort("List", &[Sort::unknown()]).merged(hint.carrier());
                let item = items.iter().take(8).fold(list.parts[0].clone(), |sort, item| self.guess(item, &sort));
                Sort::new(list.head, [item])
            }
            Form::Name(_) | Form::Apply(_) | Form::Method(..) => self.application(expr, hint),
            Form::Lambda(names, body) => self.function(names, body, hint),
            Form::Let(name, parts) => {
                let value = self.guess(&parts[0], &Sort::unknown());
                self.binding(&[*name], vec![value], &parts[1], hint).1
            }
            Form::If(parts) => {
                self.guess(&parts[0], &named("Bool"));
                self.both(&parts[1], &parts[2], hint)
            }
            Form::Infix(operator, parts) => {
                self.both(
                    &parts[0],
                    &parts[1],
                    &if *operator == Operator::Equal { Sort::unknown() } else { named("Bool") },
                );
                named("Bool")
            }
            Form::Match(subject, arms) => {
                let constructor = |name: Name| match workspace.meanings(self.file, name.text).0 {
                    Some(Value::Constructor(data, variant)) => workspace.constructor_sort(data, variant),
                    _ => Sort::unknown(),
                };
                let patterns: Vec<_> =
                    arms.iter().map(|arm| constructor(arm.constructor).split(arm.fields.len())).collect();
                let (mut instance, matched) =
                    (Instance::default(), patterns.first().map_or_else(Sort::unknown, |first| first.1.clone()));
                instance.learn(&matched, &self.guess(subject, &instance.fill(&matched)));
                let mut result = hint.clone();
                for (arm, (fields, _)) in arms.iter().zip(&patterns) {
                    let (learnt, sort) = self.binding(
                        &arm.fields,
                        fields.iter().map(|field| instance.fill(field)).collect(),
                        &arm.body,
                        &result,
                    );
                    fields.iter().zip(&learnt).for_each(|(field, sort)| instance.learn(field, sort));
                    result = sort;
                }
                self.teach(subject, &instance.fill(&matched));
                result
            }
            _ => Sort::unknown(),
        });
        guess.merged(hint).unless_large()
    }

    /// The sort that two expressions share.
    pub fn both(&mut self, one: &Expr<'a>, other: &Expr<'a>, hint: &Sort) -> Sort {
        let first = self.guess(one, hint);
        let sort = first.merged(&self.guess(other, &first));
        self.teach(one, &sort);
        sort
    }

    pub fn function(&mut self, parameters: &[Name<'a>], body: &Expr<'a>, hint: &Sort) -> Sort {
        let (domains, result) = hint.split(parameters.len());
        let (domains, result) = self.binding(parameters, domains, body, &result);
        Sort::arrow(domains.into_iter(), result).unless_large()
    }

    /// The sorts of some new locals once a body has been seen, and the sort of that body.
    fn binding(&mut self, names: &[Name<'a>], sorts: Vec<Sort>, body: &Expr<'a>, hint: &Sort) -> (Vec<Sort>, Sort) {
        let outer = self.locals.len();
        self.locals.extend(names.iter().map(|name| name.text).zip(sorts));
        let result = self.guess(body, hint);
        (self.locals.drain(outer..).map(|(_, sort)| sort).collect(), result)
    }

    /// Fills in the sort of a local, if that is what the expression is.
    fn teach(&mut self, expr: &Expr, sort: &Sort) {
        if let Some((_, known)) = self.local(expr) {
            *known = known.merged(sort).unless_large();
        }
    }

    fn local(&mut self, expr: &Expr) -> Option<&mut (&'a str, Sort)> {
        let Form::Name(name) = expr.form else { return None };
        self.locals.iter_mut().rfind(|(local, _)| *local == name)
    }

    fn application(&mut self, expr: &Expr<'a>, hint: &Sort) -> Sort {
        let (head, arguments) = expr.spine();
        let name = match (&head.form, head.method(), self.local(head)) {
            (_, Some(name), _) => name.text,
            (Form::Name(name), _, None) => name,
            (_, _, local) => {
                let known = local.map(|(_, sort)| sort.clone());
                let (domains, result) =
                    known.unwrap_or_else(|| self.guess(head, &Sort::unknown())).split(arguments.len());
                let domains: Vec<Sort> =
                    arguments.iter().zip(domains).map(|(argument, sort)| self.guess(argument, &sort)).collect();
                let result = result.merged(hint);
                self.teach(head, &Sort::arrow(domains.into_iter().take(16), result.clone()));
                return result;
            }
        };
        let meanings = self.workspace.meanings(self.file, name);
        let scheme = match meanings {
            (Some(Value::Definition(definition)), _) => self.workspace.program(definition).scheme.clone(),
            (Some(Value::Constructor(data, variant)), _) => self.workspace.constructor_sort(data, variant),
            (None, Some(ty)) if arguments.len() > ty.parameters.len() => {
                return self.workspace.prelude_sort("Bool", &[]);
            }
            (None, _) => Sort::unknown(),
        };
        let ((domains, result), mut instance) = (scheme.split(arguments.len()), Instance::default());
        instance.learn(&result, hint);
        for (argument, domain) in arguments.iter().zip(&domains) {
            let expected = if domain.head == Head::Tree { Sort::unknown() } else { instance.fill(domain) };
            instance.learn(domain, &self.guess(argument, &expected));
        }
        if let Some(Value::Definition(definition)) = meanings.0
            && self.workspace.program(definition).generic
        {
            self.calls.push((definition, instance.fill(&scheme)));
        }
        instance.fill(&result)
    }
}
