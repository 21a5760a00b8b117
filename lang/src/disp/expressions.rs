//! Resolves the names of an expression, which gives its source.

use super::ast::{Arm, Expr, Form, Name, Operator};
use super::guess::Guesser;
use super::lexer::condensed;
use super::{Reader, check_distinct};
use crate::compile::{Stuck, Style, apply, build, choice, global, lambda, locals};
use crate::error::{Reading, Span, counted};
use crate::scope::Value;
use crate::sorts::{DataId, Sort};
use crate::workspace::Reach;
use crate::{DefinitionId, FileId, Named, deeper, limits};
use treecert_kernel::Tree;
use treecert_problem::{self as problem, Source};

/// Of a nameless definition with a longer text than this, only the start is kept.
const LONGEST_NAME: usize = 4000;

impl<'a> Reader<'_, 'a> {
    pub fn source(&mut self, expr: &Expr<'a>) -> Reading<Source> {
        self.source_below(1, expr)
    }

    /// The source of a part that will stand so many levels below its parent.
    fn source_below(&mut self, levels: usize, expr: &Expr<'a>) -> Reading<Source> {
        self.item.depth += levels;
        let source = deeper(|| if self.item.keeps_calls { self.in_claim(expr) } else { self.plain(expr) })?;
        if self.item.depth > limits::SPELLED_OUT && !matches!(source, Source::Tree(_)) {
            let fault = expr
                .span
                .fault(format!("this is more than {} levels deep in lists and constructors", limits::SPELLED_OUT));
            return Err(fault.help("only numbers, strings and constructors can be; define the list in parts"));
        }
        self.item.depth -= levels;
        Ok(source)
    }

    /// The tree of a source over the locals, with its calls not made.
    pub fn keeping_calls(&mut self, source: &Source, span: Span, reach: &mut Reach) -> Reading<Tree> {
        let tree = self.workspace.expression(source, self.item.locals.len(), reach);
        tree.map_err(|stuck| self.workspace.stuck_fault(stuck, self.file, "this expression", span))
    }

    /// Reads something with more locals in scope.
    pub fn binding<T>(&mut self, names: &[Name<'a>], read: impl FnOnce(&mut Self) -> Reading<T>) -> Reading<T> {
        let outer = self.item.locals.len();
        if let Some(name) = names.get(limits::NESTING - outer) {
            return name.span.fail(format!("more than {} variables are in scope here", limits::NESTING));
        }
        self.item.locals.extend(names.iter().map(|name| name.text));
        let result = read(self);
        self.item.locals.truncate(outer);
        result
    }

    /// Reads something, and says whether it does without the locals and the recursive group.
    pub fn is_closed<T>(&mut self, read: impl FnOnce(&mut Self) -> Reading<T>) -> Reading<(T, bool)> {
        let outer = self.item.lowest_slot.take();
        let result = read(self)?;
        let closed = self.item.lowest_slot.is_none_or(|lowest| lowest > self.item.locals.len());
        self.item.lowest_slot = outer.into_iter().chain(self.item.lowest_slot).min();
        Ok((result, closed))
    }

    fn uses_slot(&mut self, slot: usize) {
        self.item.lowest_slot = Some(self.item.lowest_slot.map_or(slot, |lowest| lowest.min(slot)));
    }

    /// A nameless definition for a piece of source, and the levels of the locals that it takes.
    pub fn lift(&mut self, source: &Source, span: Span, style: Style) -> Result<(DefinitionId, Vec<usize>), Stuck> {
        let text = span.of(self.text.content);
        let name = if text.len() > LONGEST_NAME {
            crate::error::visible(&crate::error::clipped(text))
        } else {
            condensed(text)
        };
        let named = Named { name, file: self.file, location: self.text.locate(span), tree: Tree::LEAF };
        let (definition, free) = self.workspace.lift(source, &self.item.locals, named, style)?;
        self.workspace.notice_fix(definition);
        Ok((definition, free))
    }

    /// A call of such a definition, or the piece itself if that does not compile alone.
    fn lifted(&mut self, source: Source, span: Span, style: Style) -> Source {
        let lifted = if self.item.stuck { None } else { self.lift(&source, span, style).ok() };
        self.item.stuck = lifted.is_none();
        lifted.map_or(source, |(definition, free)| apply(global(definition), locals(free)))
    }

    /// In a claim, closed lambdas and open choices become definitions, whose source the search can read.
    fn in_claim(&mut self, expr: &Expr<'a>) -> Reading<Source> {
        let is_lambda = match expr.form {
            Form::Lambda(..) => true,
            Form::If(_) | Form::Match(..) | Form::Infix(Operator::And | Operator::Or, _) => false,
            _ => return self.plain(expr),
        };
        self.item.keeps_calls = false;
        let (source, closed) = self.is_closed(|this| this.plain(expr))?;
        self.item.keeps_calls = true;
        Ok(match (is_lambda, closed) {
            (true, true) => self.lifted(source, expr.span, Style::Optional),
            (false, false) => self.lifted(source, expr.span, Style::Patient),
            _ => source,
        })
    }

    fn plain(&mut self, expr: &Expr<'a>) -> Reading<Source> {
        Ok(match &expr.form {
            Form::Leaf => Source::Tree(Tree::LEAF),
            Form::Number(number) => Source::Tree(self.number(*number, expr.span)?),
            Form::String(text) => {
                let codes: Vec<Tree> = text.chars().map(|c| self.workspace.numeral(c.into())).collect();
                Source::Tree(codes.into_iter().rfold(Tree::LEAF, |rest, code| self.workspace.forest.fork(code, rest)))
            }
            Form::Use(path) => self.program_of_file(path, expr.span)?,
            Form::List(items) => {
                let items = items.iter().enumerate().map(|(index, item)| self.source_below(index + 1, item));
                let items = items.collect::<Reading<Vec<_>>>()?;
                items.into_iter().rfold(Source::Tree(Tree::LEAF), |rest, item| match (item, rest) {
                    (Source::Tree(item), Source::Tree(rest)) => Source::Tree(self.workspace.forest.fork(item, rest)),
                    (item, rest) => apply(Source::Tree(Tree::LEAF), vec![item, rest]),
                })
            }
            Form::Name(_) | Form::Apply(_) | Form::Method(..) => self.application(expr)?,
            Form::Lambda(names, body) => lambda(names.len(), self.binding(names, |this| this.source(body))?),
            Form::Let(name, parts) => {
                let value = self.source(&parts[0])?;
                Source::Let(Box::new(value), Box::new(self.binding(&[*name], |this| this.source(&parts[1]))?))
            }
            Form::If(parts) => choice(self.source(&parts[0])?, self.source(&parts[1])?, self.source(&parts[2])?),
            Form::Infix(Operator::Arrow, _) | Form::Group(..) => {
                return Err(expr.span.fault("a function type is not a value").help("a lambda is written `{x} => e`"));
            }
            Form::Infix(operator, parts) => {
                let (left, right) = (self.source(&parts[0])?, self.source(&parts[1])?);
                match operator {
                    Operator::And => choice(left, right, Source::Tree(self.workspace.falsity())),
                    Operator::Or => choice(left, Source::Tree(Tree::LEAF), right),
                    _ => apply(self.primitive("tree_eq"), vec![left, right]),
                }
            }
            Form::Index(list, index) => {
                let rest =
                    (0..*index).fold(self.source(list)?, |list, _| apply(self.primitive("pair_snd"), vec![list]));
                apply(self.primitive("pair_fst"), vec![rest])
            }
            Form::Match(subject, arms) => Source::Match(Box::new(self.source(subject)?), self.arms(arms, expr.span)?),
        })
    }

    fn primitive(&self, name: &str) -> Source {
        global(self.workspace.built_in(FileId::PRELUDE, name))
    }

    fn number(&mut self, number: u32, span: Span) -> Reading<Tree> {
        let Some([zero, succ]) = self.workspace.other_numerals(self.file) else {
            return Ok(self.workspace.numeral(number));
        };
        let mut steps = limits::STEPS;
        let value = (0..number).try_fold(zero, |below, _| self.workspace.run(succ, below, &mut steps));
        value.map_err(|stuck| {
            self.workspace.stuck_fault(stuck, self.file, "this numeral with the `succ` in scope", span)
        })
    }

    fn program_of_file(&mut self, path: &str, span: Span) -> Reading<Source> {
        let file = self.import(path, span, true)?;
        match self.workspace.unit(file).scope.values.get("main") {
            Some(&(Value::Definition(main), true)) => Ok(global(main)),
            _ => Err(span.fault("this file defines no `main`").help("to import its names, write `open use`")),
        }
    }

    fn application(&mut self, expr: &Expr<'a>) -> Reading<Source> {
        let (head, arguments) = expr.spine();
        let (name, local) = match (&head.form, head.method()) {
            (_, Some(name)) if matches!(name.text, "fst" | "snd") => {
                return Ok(apply(self.primitive(&format!("pair_{}", name.text)), self.sources(&arguments)?));
            }
            (_, Some(name)) => (name, None),
            (&Form::Name(text), _) => {
                (Name { text, span: head.span }, self.item.locals.iter().rposition(|&local| local == text))
            }
            _ => return Ok(apply(self.source(head)?, self.sources(&arguments)?)),
        };
        if name.text == "_" {
            return name.span.fail("`_` marks a parameter that is not used, and has no value");
        }
        if let Some(level) = local {
            self.uses_slot(level + 1);
            return Ok(apply(Source::Local(level as u32), self.sources(&arguments)?));
        }
        match self.workspace.meanings(self.file, name.text) {
            (Some(Value::Definition(definition)), _) => self.call(definition, &arguments, expr.span),
            (Some(Value::Constructor(data, variant)), _) => self.construct(data, variant, &arguments),
            (None, Some(ty)) => {
                let (types, values) = arguments.split_at(ty.parameters.len().min(arguments.len()));
                let sort = self.named_sort(name, types)?;
                Ok(apply(global(self.recognizer(&sort, name.span)?), self.sources(values)?))
            }
            (None, None) if self.item.locals.contains(&name.text) => Err(name
                .span
                .fault("only a top-level function can follow a `.`")
                .help(format!("write `{} x`", name.text))),
            (None, None) => Err(self.unknown("name", name)),
        }
    }

    fn sources(&mut self, exprs: &[&Expr<'a>]) -> Reading<Vec<Source>> {
        exprs.iter().map(|expr| self.source(expr)).collect()
    }

    fn call(&mut self, function: DefinitionId, arguments: &[&Expr<'a>], span: Span) -> Reading<Source> {
        if self.item.group.contains(&function.0) {
            self.uses_slot(0);
        }
        let mut sources = Vec::with_capacity(arguments.len());
        for argument in arguments {
            // The argument of a literal is never looked into by bracket abstraction, so its tree can stand for it.
            let (source, closed) = self.is_closed(|this| this.source(argument))?;
            let lifts = closed && matches!(source, Source::Lambda(..));
            let source = if lifts { self.lifted(source, argument.span, Style::Optional) } else { source };
            if let (true, &Source::Global(nameless)) = (lifts, &source) {
                let guess = Guesser::new(self.workspace, self.file).guess(argument, &Sort::unknown());
                self.workspace.program_mut(DefinitionId(nameless)).scheme = guess;
            }
            sources.push(source);
        }
        let is_loop = matches!(sources[..], [Source::Global(step), ..] if !self.item.group.contains(&step))
            && function == self.workspace.built_in(FileId::PRELUDE, "fix");
        if !is_loop || (sources.len() == 1 && span == self.item.root) {
            return Ok(apply(global(function), sources));
        }
        let (rest, written) = (sources.split_off(1), span.to(arguments[0].span));
        let looped = self.lifted(apply(global(function), sources), written, Style::Optional);
        if let Source::Global(definition) = looped {
            let step = self.workspace.program(DefinitionId(definition)).reach.definitions[1];
            let Named { name, .. } = self.workspace.definition(step);
            let name = if crate::disp::is_name(name) || name.starts_with('(') {
                format!("fix {name}")
            } else {
                format!("fix ({name})")
            };
            self.workspace.program_mut(DefinitionId(definition)).named.name = name;
        }
        Ok(apply(looped, rest))
    }

    fn construct(&mut self, data: DataId, variant: usize, arguments: &[&Expr<'a>]) -> Reading<Source> {
        self.item.datatypes.push(data);
        let variant = &self.workspace.datatypes[data].variants[variant];
        let (shape, function) = (variant.shape, variant.function);
        let Some((fields, rest)) = arguments.split_at_checked(variant.fields.len()) else {
            return Ok(apply(Source::Tree(function), self.sources(arguments)?));
        };
        let levels = self.workspace.forest.size(shape) as usize / 2 + 1;
        let fields = fields.iter().map(|field| self.source_below(levels, field)).collect::<Reading<_>>()?;
        Ok(apply(build(&mut self.workspace.forest, shape, fields), self.sources(rest)?))
    }

    fn arms(&mut self, arms: &[Arm<'a>], span: Span) -> Reading<Vec<problem::Arm>> {
        check_distinct(arms.iter().map(|arm| arm.constructor), "arm")?;
        let (mut matched, mut read) = (None, Vec::<problem::Arm>::new());
        for Arm { constructor: name, fields, body } in arms {
            if read.last().is_some_and(|last| last.shape.is_none()) {
                return name.span.fail("this arm follows `_`, and is never reached");
            }
            let (shape, expected) = match self.workspace.meanings(self.file, name.text).0 {
                _ if name.text == "_" => (None, 0),
                Some(Value::Constructor(data, variant)) if *matched.get_or_insert(data) == data => {
                    let variant = &self.workspace.datatypes[data].variants[variant];
                    (Some(variant.shape), variant.fields.len())
                }
                Some(Value::Constructor(..)) => {
                    return name.span.fail("this constructor is of another type than the arms before it");
                }
                Some(Value::Definition(_)) => {
                    return name.span.fail(format!("`{}` is a definition, not a constructor", name.text));
                }
                None => return Err(self.unknown("constructor", *name)),
            };
            if fields.len() != expected {
                return name.span.fail(format!(
                    "`{}` has {}, not {}",
                    name.text,
                    counted(expected, "field"),
                    fields.len()
                ));
            }
            check_distinct(fields.iter().copied(), "variable")?;
            let is_constructor = |field: &&Name| {
                matches!(self.workspace.meanings(self.file, field.text).0,
                Some(Value::Constructor(data, variant)) if self.workspace.datatypes[data].variants[variant].fields.is_empty())
            };
            if let Some(field) = fields.iter().find(is_constructor) {
                let fault = field.span.fault(format!("`{}` is a constructor, but patterns do not nest", field.text));
                return Err(fault.help("give the field another name, and match on it in the arm"));
            }
            read.push(problem::Arm {
                shape,
                fields: expected as u32,
                body: self.binding(fields, |this| this.source(body))?,
            });
        }
        if let Some(data) = matched {
            self.item.datatypes.push(data);
            let variants = &self.workspace.datatypes[data].variants;
            let covered = |shape| read.iter().any(|arm| arm.shape.is_none_or(|other| other == shape));
            if let Some(missing) =
                variants.iter().find(|variant| read.len() < variants.len() && !covered(variant.shape))
            {
                return Err(span
                    .fault(format!("this `match` has no arm for `{}`", missing.name))
                    .help("add one, or `_ => e`"));
            }
        }
        Ok(read)
    }
}
