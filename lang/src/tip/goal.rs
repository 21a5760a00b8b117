//! Turns a formula into a claim: its quantifiers move to the front, and it is split into atoms.

use super::datatypes::without_par;
use super::sexp::{Sexp, condensed};
use super::{Findings, HIDDEN, Kind, RESTARTS, Reader};
use crate::error::{Reading, Span};
use crate::sorts::{Head, Sort};
use crate::workspace::Stated;
use crate::{ClaimId, Origin, deeper, limits};
use std::sync::Arc;
use treecert_kernel::{Atom, Tree, Type};
use treecert_problem::Source;

/// A formula with `not` only at its leaves.
enum Formula<Leaf> {
    /// Whether all the parts hold, or any. No part is a junction of the same kind.
    Junction(bool, Vec<Formula<Leaf>>),
    /// Whether the leaf holds, or fails.
    Literal(bool, Leaf),
}

/// A term of the goal, and the variables that it can mention.
type Written<'s, 'a> = (&'s Sexp<'a>, Vec<usize>);

struct Checked {
    /// A Boolean, or the two sides of an equation.
    left: Source,
    right: Option<Source>,
    sort: Sort,
    total: bool,
    text: String,
    span: Span,
}

impl<Leaf> Formula<Leaf> {
    /// The parts that must all hold, or of which any must.
    fn parts(self, all: bool) -> Vec<Self> {
        match self {
            Formula::Junction(kind, parts) if kind == all => parts,
            other => vec![other],
        }
    }

    fn all_leaves(&self, holds: &impl Fn(&Leaf) -> bool) -> bool {
        match self {
            Formula::Junction(_, parts) => deeper(|| parts.iter().all(|part| part.all_leaves(holds))),
            Formula::Literal(_, leaf) => holds(leaf),
        }
    }
}

impl<'a> Reader<'_, 'a> {
    /// The claim that a formula holds, or that it fails, whatever its declared symbols mean.
    pub fn goal(&mut self, written: &Sexp<'a>, positive: bool, span: Span) -> Reading<ClaimId> {
        let mut numeric = Vec::new();
        loop {
            match (self.stated_goal(written, positive, &numeric, span), self.found.numeric.take()) {
                (Err(_), Some(parameter)) if numeric.len() < RESTARTS => numeric.push(parameter),
                (stated, _) => {
                    (self.locals, self.keeps_calls) = (Vec::new(), false);
                    return stated.map(|stated| self.workspace.add_claim(stated));
                }
            }
        }
    }

    fn stated_goal(&mut self, written: &Sexp<'a>, positive: bool, numeric: &[Arc<str>], span: Span) -> Reading<Stated> {
        let (parameters, body) = without_par(written)?;
        if !positive && !parameters.is_empty() {
            return written.span.fail("`assert` with `par` is not supported");
        }
        let parameters = self.enter_parameters(parameters, numeric)?;
        (self.depth, self.keeps_calls, self.found) = (0, true, Findings::default());
        let mut variables = self.declared_symbols(body);
        self.locals = variables.clone();
        let formula = self.formula(body, positive, &mut (0..variables.len()).collect(), &mut variables)?;
        let formula = self.check(formula, &variables)?;
        let mut stated = self.workspace.blank_claim("goal", self.file, self.text.locate(span), Origin::Claim);
        self.locals = variables;
        self.quantify(&mut stated, span)?;
        self.split(formula, &mut stated, span)?;
        let declared = self.workspace.closure(&stated.sorts).into_iter().filter_map(|sort| match sort.head {
            Head::Variable(name) if !parameters.contains(&name) => Some(name),
            _ => None,
        });
        let abstract_sorts = parameters.iter().filter(|name| !numeric.contains(name)).cloned().chain(declared);
        stated.statement.type_parameters = abstract_sorts.map(|name| name.to_string()).collect();
        let Findings { datatypes, calls, .. } = std::mem::take(&mut self.found);
        (stated.reach.datatypes, stated.reach.instances) = (datatypes, self.workspace.instances(calls));
        Ok(stated)
    }

    /// The declared functions and constants that a goal names. It holds for all of them, so they are variables.
    fn declared_symbols(&self, body: &Sexp<'a>) -> Vec<(&'a str, Sort)> {
        let mut symbols: Vec<(&str, Sort)> = Vec::new();
        let binders = body.after("forall").and_then(|parts| parts.first()?.items()).unwrap_or_default();
        let is_bound =
            |name| binders.iter().any(|binder| binder.items().and_then(|pair| pair.first()?.symbol()) == Some(name));
        body.symbols(&mut |name| {
            if let Some(function) = self.function(name).filter(|function| matches!(function.kind, Kind::Declared))
                && function.parameters.is_empty()
                && symbols.len() + binders.len() < limits::NESTING
                && !is_bound(name)
                && symbols.iter().all(|(other, _)| *other != name)
            {
                symbols.push((name, Sort::arrow(function.domains.iter().cloned(), function.result.clone())));
            }
        });
        symbols
    }

    /// No sort is empty, so a `forall` moves out of `and` and `or` alike.
    fn formula<'s>(
        &mut self,
        term: &'s Sexp<'a>,
        positive: bool,
        visible: &mut Vec<usize>,
        variables: &mut Vec<(&'a str, Sort)>,
    ) -> Reading<Formula<Written<'s, 'a>>> {
        if let Some([binders, body]) = term.after(if positive { "forall" } else { "exists" }) {
            let (bound, outer) = (self.binders(binders)?, visible.len());
            visible.extend(variables.len()..variables.len() + bound.len());
            variables.extend(bound.clone());
            if variables.len() > limits::NESTING {
                return binders.span.fail(format!("a goal may have at most {} variables", limits::NESTING));
            }
            let formula =
                deeper(|| self.binding(bound, binders.span, |this| this.formula(body, positive, visible, variables)));
            visible.truncate(outer);
            return formula;
        }
        if let Some([inner, ..]) = term.after("!") {
            return deeper(|| self.formula(inner, positive, visible, variables));
        }
        let (operator, operands) = match term.items() {
            Some([head, operands @ ..]) if operands.len() < limits::NESTING => {
                (self.operator(head).unwrap_or_default(), operands)
            }
            _ => ("", &[][..]),
        };
        let all = match (operator, operands) {
            ("not", [inner]) | ("and" | "or", [inner]) => {
                return deeper(|| self.formula(inner, positive != (operator == "not"), visible, variables));
            }
            ("and", [_, _, ..]) => positive,
            ("or" | "=>", [_, _, ..]) => !positive,
            _ => return Ok(Formula::Literal(positive, (term, visible.clone()))),
        };
        let mut parts = Vec::new();
        for (index, operand) in operands.iter().enumerate() {
            let is_premise = operator == "=>" && index + 1 < operands.len();
            parts.extend(deeper(|| self.formula(operand, positive != is_premise, visible, variables))?.parts(all));
        }
        self.depth += operands.len();
        if self.depth > limits::SPELLED_OUT {
            return term
                .span
                .fail(format!("the connectives of a goal may have at most {} operands", limits::SPELLED_OUT));
        }
        Ok(Formula::Junction(all, parts))
    }

    fn check(&mut self, formula: Formula<Written<'_, 'a>>, variables: &[(&'a str, Sort)]) -> Reading<Formula<Checked>> {
        let (mut positive, (term, visible)) = match formula {
            Formula::Junction(all, parts) => {
                let parts = parts.into_iter().map(|part| deeper(|| self.check(part, variables)));
                return Ok(Formula::Junction(all, parts.collect::<Reading<_>>()?));
            }
            Formula::Literal(positive, leaf) => (positive, leaf),
        };
        self.locals = variables.iter().map(|(_, sort)| (HIDDEN, sort.clone())).collect();
        visible.into_iter().for_each(|level| self.locals[level].0 = variables[level].0);
        self.found.partial = false;
        let mut text = condensed(term.span.of(self.text.content));
        let (left, right, sort) = match term.items() {
            Some([head, one, other]) if let Some(operator @ ("=" | "distinct")) = self.operator(head) => {
                let ([left, right], sort) = self.alike([one, other], None)?;
                (positive, text) = (positive == (operator == "="), text.replacen(operator, "=", 1));
                (left, Some(right), sort)
            }
            _ => (self.checked(term, &self.boolean())?, None, self.boolean()),
        };
        Ok(Formula::Literal(positive, Checked { left, right, sort, total: !self.found.partial, text, span: term.span }))
    }

    fn quantify(&mut self, stated: &mut Stated, span: Span) -> Reading<()> {
        for (number, (name, sort)) in (0..).zip(self.locals.clone()) {
            let (ty, symbol) = (self.code(&sort, span)?, self.workspace.forest.symbol(number));
            let statement = &mut stated.statement;
            let is_free = |other: &String| other != HIDDEN && !statement.variables.contains(other);
            let numbered = (2..).map(|number| format!("{}_{number}", name.replace(HIDDEN, "x")));
            statement.variables.extend([name.to_owned()].into_iter().chain(numbered).find(is_free));
            statement.claim.premises.push(Atom::new(ty, symbol, symbol));
            statement.claim.variables += 1;
            stated.witness_sorts.push(sort.clone());
            stated.sorts.push(sort);
        }
        Ok(())
    }

    /// The last alternative is the conclusion. Each other one that surely finishes is denied in a premise.
    fn split(&mut self, formula: Formula<Checked>, stated: &mut Stated, span: Span) -> Reading<()> {
        let mut alternatives = formula.parts(false);
        let last = alternatives.pop().expect("a junction has parts");
        let (denied, mut kept): (Vec<_>, Vec<_>) =
            alternatives.into_iter().partition(|part| part.all_leaves(&|leaf| leaf.total));
        for part in denied {
            let premise = self.atom(part, false, stated, span)?;
            stated.statement.claim.premises.push(premise);
        }
        let conclusion = if kept.is_empty() {
            last
        } else {
            kept.push(last);
            Formula::Junction(false, kept)
        };
        for part in conclusion.parts(true) {
            let is_equation = matches!(part, Formula::Literal(true, Checked { right: Some(_), .. }));
            let atom = self.atom(part, true, stated, span)?;
            stated.guessed.push(stated.sorts.last().filter(|_| is_equation).cloned().unwrap_or_else(|| self.boolean()));
            if let (None, Some(sort)) =
                (stated.statement.claim.conclusions.first(), stated.sorts.last().filter(|_| atom.ty != Type::TREE))
            {
                for domain in sort.split(sort.arrows()).0 {
                    let (variables, arguments) = (&stated.statement.variables, &stated.statement.arguments);
                    let name = self
                        .workspace
                        .name_for(&domain, |name| variables.iter().chain(arguments).all(|other| other != name));
                    stated.statement.arguments.push(name);
                    stated.witness_sorts.push(domain);
                }
            }
            stated.statement.claim.conclusions.push(atom);
        }
        Ok(())
    }

    /// The conclusion that a formula holds, or the premise that it fails.
    fn atom(&mut self, formula: Formula<Checked>, holds: bool, stated: &mut Stated, span: Span) -> Reading<Atom> {
        let (source, is_true) = match formula {
            Formula::Literal(positive, Checked { left, right: Some(right), sort, span, .. }) if positive == holds => {
                let ty = self.code(&sort, span)?;
                // A premise about all the members of an abstract sort could tell `Tree` from a finite one.
                let is_abstract =
                    self.workspace.closure([&sort]).iter().any(|part| matches!(part.head, Head::Variable(_)));
                if !holds && is_abstract && !matches!((&left, &right), (Source::Local(_), Source::Local(_))) {
                    self.require_discrete(&sort, span)?;
                }
                let ty = if self.workspace.forest.is_discrete(ty) { Type::TREE } else { ty };
                stated.sorts.push(sort);
                let left = self.keeping_calls(&left, span, &mut stated.reach)?;
                return Ok(Atom::new(ty, left, self.keeping_calls(&right, span, &mut stated.reach)?));
            }
            Formula::Literal(positive, leaf) => {
                stated.sorts.push(leaf.sort.clone());
                (self.as_term(Formula::Literal(true, leaf))?.0, positive == holds)
            }
            junction => {
                let (source, text) = self.as_term(junction)?;
                (self.lifted(source, &self.boolean(), text, span)?, holds)
            }
        };
        let value = if is_true { Tree::LEAF } else { self.workspace.falsity() };
        Ok(Atom::new(Type::TREE, self.keeping_calls(&source, span, &mut stated.reach)?, value))
    }

    /// The source and the text of a formula as a Boolean.
    fn as_term(&mut self, formula: Formula<Checked>) -> Reading<(Source, String)> {
        match formula {
            Formula::Junction(all, parts) => {
                let parts = parts.into_iter().map(|part| deeper(|| self.as_term(part)));
                let (sources, texts): (Vec<_>, Vec<_>) = parts.collect::<Reading<_>>()?;
                Ok((self.junction(all, sources), format!("({} {})", if all { "and" } else { "or" }, texts.join(" "))))
            }
            Formula::Literal(positive, Checked { left, right, sort, text, span, .. }) => {
                let source = match right {
                    Some(right) => self.require_discrete(&sort, span).map(|()| self.equality([left, right]))?,
                    None => left,
                };
                Ok(if positive { (source, text) } else { (self.negation(source), format!("(not {text})")) })
            }
        }
    }
}
