//! Checks the sort of a term, and gives its source.

use super::functions::pairs;
use super::sexp::{Sexp, Shape, condensed};
use super::{HIDDEN, Reader, distinct_names};
use crate::compile::{Style, apply, delayed, global, lambda, locals};
use crate::error::{Fault, Reading, Span, clipped, counted};
use crate::sorts::{DataId, Head, Sort};
use crate::workspace::Reach;
use crate::{Named, deeper, limits};
use treecert_kernel::Tree;
use treecert_problem::{Arm, Source};

pub(super) type Typed = (Source, Sort);

/// The shape of a pattern, unless it fits anything, and the variables that it binds.
type Pattern<'a> = (Option<Tree>, Vec<(&'a str, Sort)>);

impl<'a> Reader<'_, 'a> {
    /// A term. The hint only settles a sort that the term leaves open.
    pub fn term(&mut self, term: &Sexp<'a>, hint: Option<&Sort>) -> Reading<Typed> {
        // A list of operands or fields becomes a chain, so each counts as a level.
        let levels = term.items().map_or(0, |items| items.len().saturating_sub(1));
        if levels >= limits::NESTING {
            return term.span.fail(format!("a term with more than {} operands is not supported", limits::NESTING - 1));
        }
        self.depth += levels;
        if self.depth > limits::SPELLED_OUT {
            return term
                .span
                .fail(format!("this term and those around it have more than {} operands", limits::SPELLED_OUT));
        }
        let typed = deeper(|| {
            if self.keeps_calls && self.branches(term) { self.in_goal(term, hint) } else { self.plain(term, hint) }
        });
        self.depth -= levels;
        typed
    }

    pub fn checked(&mut self, term: &Sexp<'a>, sort: &Sort) -> Reading<Source> {
        let (source, found) = self.term(term, Some(sort))?;
        if found == *sort { Ok(source) } else { Err(self.mismatch(term.span, sort, &found)) }
    }

    pub fn mismatch(&self, span: Span, expected: &Sort, found: &Sort) -> Fault {
        span.fault(format!(
            "expected a term of sort `{}`, but this is of sort `{}`",
            self.shown(expected),
            self.shown(found)
        ))
    }

    pub fn shown(&self, sort: &Sort) -> String {
        clipped(&self.workspace.printer(self.file, &self.workspace.forest).sort(sort))
    }

    /// The tree of a source over the locals, with its calls not made.
    pub fn keeping_calls(&mut self, source: &Source, span: Span, reach: &mut Reach) -> Reading<Tree> {
        let tree = self.workspace.expression(source, self.locals.len(), reach);
        tree.map_err(|stuck| self.workspace.stuck_fault(stuck, self.file, "this term", span))
    }

    /// Whether a term binds or chooses, and so is no plain call.
    fn branches(&self, term: &Sexp<'a>) -> bool {
        let Some([head, operands @ ..]) = term.items() else { return false };
        matches!(head.shape, Shape::Word("let" | "match" | "lambda"))
            || self.operator(head).is_some_and(|name| super::operators::branches(name, operands.len()))
            || self.tested(head).is_some()
    }

    /// In a goal such a term becomes a definition, whose source the search can read.
    fn in_goal(&mut self, term: &Sexp<'a>, hint: Option<&Sort>) -> Reading<Typed> {
        self.keeps_calls = false;
        let (source, sort) = self.plain(term, hint)?;
        self.keeps_calls = true;
        Ok((self.lifted(source, &sort, condensed(term.span.of(self.text.content)), term.span)?, sort))
    }

    /// A call of a nameless definition with this source and text.
    pub fn lifted(&mut self, source: Source, sort: &Sort, name: String, span: Span) -> Reading<Source> {
        let named = Named { name, file: self.file, location: self.text.locate(span), tree: Tree::LEAF };
        let scope: Vec<&str> = self.locals.iter().map(|(name, _)| *name).collect();
        let Ok((definition, free)) = self.workspace.lift(&source, &scope, named.clone(), Style::Guarded) else {
            // It has no variable, and a call in it that may never be reached does not finish.
            let lifted = self.workspace.lift(&delayed(&source, scope.len()), &scope, named, Style::Guarded);
            let (definition, free) =
                lifted.map_err(|stuck| self.workspace.stuck_fault(stuck, self.file, "this term", span))?;
            return Ok(apply(apply(global(definition), locals(free)), vec![Source::Tree(Tree::LEAF)]));
        };
        let arguments: Vec<_> = free.iter().map(|&level| self.locals[level].clone()).collect();
        self.describe(definition, &arguments, sort, false, span)?;
        Ok(apply(global(definition), locals(free)))
    }

    /// Reads something with more locals in scope.
    pub fn binding<T>(
        &mut self,
        bound: Vec<(&'a str, Sort)>,
        span: Span,
        read: impl FnOnce(&mut Self) -> Reading<T>,
    ) -> Reading<T> {
        let outer = self.locals.len();
        if outer + bound.len() > limits::NESTING {
            return span.fail(format!("more than {} variables are in scope here", limits::NESTING));
        }
        self.locals.extend(bound);
        let result = read(self);
        self.locals.truncate(outer);
        result
    }

    fn plain(&mut self, term: &Sexp<'a>, hint: Option<&Sort>) -> Reading<Typed> {
        let (head, rest) = match &term.shape {
            Shape::Numeral(digits) => return self.numeral(digits, hint, term.span),
            Shape::Other(kind) => return term.span.fail(format!("{kind} is not supported as a term")),
            Shape::List(items) if !items.is_empty() => (&items[0], &items[1..]),
            Shape::Symbol(_) => return self.application(term, &[], hint, term.span),
            _ => return term.expected("a term"),
        };
        let Shape::Word(word) = head.shape else { return self.application(head, rest, hint, term.span) };
        match (word, rest) {
            ("_", _) => self.application(term, &[], hint, term.span),
            ("as", [inner, sort]) => {
                let sort = self.sort(sort)?;
                Ok((self.checked(inner, &sort)?, sort))
            }
            ("!", [inner, ..]) => self.term(inner, hint),
            ("let", [bindings, body]) => self.let_term(bindings, body, hint),
            ("match", [subject, arms]) => self.match_term(subject, arms, hint),
            ("lambda", [binders, body]) => {
                let bound = self.binders(binders)?;
                let hint = hint.map(|hint| hint.split(bound.len()).1).filter(|sort| !sort.is_unknown());
                let (body, result) = self.binding(bound.clone(), term.span, |this| this.term(body, hint.as_ref()))?;
                let typed = (lambda(bound.len(), body), Sort::arrow(bound.into_iter().map(|(_, sort)| sort), result));
                self.code(&typed.1, term.span).map(|_| typed)
            }
            ("forall" | "exists", _) => {
                let fault = head.span.fault(format!("`{word}` is not supported here"));
                Err(fault.help("a quantifier must be one that can move to the front of the goal, as a `forall`"))
            }
            _ => term.span.fail(format!("this `{word}` is malformed")),
        }
    }

    fn let_term(&mut self, bindings: &Sexp<'a>, body: &Sexp<'a>, hint: Option<&Sort>) -> Reading<Typed> {
        let pairs = pairs(bindings, "`(name term)`")?;
        let names = distinct_names(pairs.iter().map(|[name, _]| name))?;
        let terms: Vec<&Sexp> = pairs.iter().map(|[_, term]| term).collect();
        self.with_values(&terms, None, bindings.span, |this, sorts| {
            this.binding(names.into_iter().zip(sorts).collect(), bindings.span, |this| this.term(body, hint))
        })
    }

    /// Binds the values of some terms, none of which sees the others, around a body that takes them as its next locals.
    pub fn with_values(
        &mut self,
        terms: &[&Sexp<'a>],
        hint: Option<&Sort>,
        span: Span,
        body: impl FnOnce(&mut Self, Vec<Sort>) -> Reading<Typed>,
    ) -> Reading<Typed> {
        let (mut values, mut sorts) = (Vec::new(), Vec::new());
        for term in terms {
            let earlier = vec![(HIDDEN, Sort::tree()); values.len()];
            let (value, sort) = self.binding(earlier, span, |this| this.term(term, hint))?;
            values.push(value);
            sorts.push(sort);
        }
        let (body, sort) = body(self, sorts)?;
        Ok((values.into_iter().rfold(body, |body, value| Source::Let(Box::new(value), Box::new(body))), sort))
    }

    fn match_term(&mut self, subject: &Sexp<'a>, written: &Sexp<'a>, hint: Option<&Sort>) -> Reading<Typed> {
        let (value, sort) = self.term(subject, None)?;
        let (Head::Data(data), false) = (&sort.head, self.workspace.is_integer(&sort)) else {
            return subject.span.fail(format!("`match` needs a datatype, but this is of sort `{}`", self.shown(&sort)));
        };
        self.found.datatypes.push(*data);
        let arms = pairs(written, "`(pattern term)`")?;
        let patterns =
            arms.iter().map(|[pattern, _]| self.pattern(pattern, *data, &sort)).collect::<Reading<Vec<_>>>()?;
        // A pattern that is a variable stands for the subject, which then needs a local of its own.
        let is_named = patterns.iter().any(|(shape, bound)| shape.is_none() && !bound.is_empty());
        let (mut bodies, mut result) = (vec![Source::Tree(Tree::LEAF); arms.len()], None::<Sort>);
        for index in self.plain_ones_first(arms.iter().map(|[_, body]| body)) {
            let (body, (shape, fields)) = (&arms[index][1], &patterns[index]);
            let whole = (is_named && (shape.is_some() || fields.is_empty())).then(|| (HIDDEN, sort.clone()));
            let read = |this: &mut Self| match &result {
                Some(sort) => Ok((this.checked(body, sort)?, sort.clone())),
                None => this.term(body, hint),
            };
            let (source, sort) = self.binding(whole.into_iter().chain(fields.clone()).collect(), body.span, read)?;
            (bodies[index], result) = (source, Some(sort));
        }
        let mut missing: Vec<_> = self.workspace.datatypes[*data].variants.iter().collect();
        let mut reached = Vec::new();
        for ((shape, fields), body) in patterns.into_iter().zip(bodies) {
            if missing.extract_if(.., |variant| shape.is_none_or(|shape| shape == variant.shape)).count() > 0 {
                reached.push(Arm { shape, fields: if shape.is_some() { fields.len() as u32 } else { 0 }, body });
            }
        }
        let (None, Some(result)) = (missing.first(), result) else {
            return written.span.fail(format!("this `match` has no case for `{}`", clipped(&missing[0].name)));
        };
        if !is_named {
            return Ok((Source::Match(Box::new(value), reached), result));
        }
        let matched = Source::Match(Box::new(Source::Local(self.locals.len() as u32)), reached);
        Ok((Source::Let(Box::new(value), Box::new(matched)), result))
    }

    fn pattern(&self, pattern: &Sexp<'a>, data: DataId, sort: &Sort) -> Reading<Pattern<'a>> {
        if pattern.is_word("_") {
            return Ok((None, Vec::new()));
        }
        let (head, fields) = pattern.items().and_then(<[_]>::split_first).unwrap_or((pattern, &[]));
        let (name, datatype) = (head.name()?, &self.workspace.datatypes[data]);
        let Some(variant) = datatype.variants.iter().find(|variant| variant.name == name) else {
            if pattern.items().is_none() {
                return Ok((None, vec![(name, sort.clone())]));
            }
            return Err(head.span.unknown("constructor", name, datatype.variants.iter().map(|variant| &*variant.name)));
        };
        if fields.len() != variant.fields.len() {
            return pattern.span.fail(format!(
                "`{}` has {}, not {}",
                clipped(name),
                counted(variant.fields.len(), "field"),
                fields.len()
            ));
        }
        if let Some(nested) = fields.iter().find(|field| field.items().is_some()) {
            return nested.span.fail("a nested pattern is not supported");
        }
        Ok((
            Some(variant.shape),
            distinct_names(fields)?.into_iter().zip(datatype.fields(variant, &sort.parts)).collect(),
        ))
    }

    /// The indexes of some terms, with those last that do not tell their own sort, such as a bare `nil`.
    pub fn plain_ones_first<'s>(&self, terms: impl Iterator<Item = &'s Sexp<'a>>) -> Vec<usize>
    where
        'a: 's,
    {
        let is_open = |term: &Sexp| {
            let function = term.symbol().filter(|name| self.local(name).is_none()).and_then(|name| self.function(name));
            function.is_some_and(|function| !function.parameters.is_empty()) || matches!(term.shape, Shape::Numeral(_))
        };
        let mut order: Vec<(bool, usize)> = terms.map(is_open).zip(0..).collect();
        order.sort_unstable();
        order.into_iter().map(|(_, index)| index).collect()
    }

    /// Two terms of one sort.
    pub fn alike(&mut self, terms: [&Sexp<'a>; 2], hint: Option<&Sort>) -> Reading<([Source; 2], Sort)> {
        let first = self.plain_ones_first(terms.into_iter())[0];
        let (one, sort) = self.term(terms[first], hint)?;
        let other = self.checked(terms[1 - first], &sort)?;
        Ok((if first == 0 { [one, other] } else { [other, one] }, sort))
    }

    pub fn local(&self, name: &str) -> Option<usize> {
        self.locals.iter().rposition(|(local, _)| *local == name)
    }
}
