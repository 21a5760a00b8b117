//! The symbols of SMT-LIB's Core and Ints theories. The integers are those of `std/int`.

use super::Reader;
use super::sexp::Sexp;
use super::terms::Typed;
use crate::compile::{apply, build, choice, global};
use crate::error::{Reading, Span};
use crate::sorts::{Head, Sort};
use crate::{FileId, Workspace, shapes};
use std::path::Path;
use treecert_kernel::{Forest, Tree};
use treecert_problem::Source;

pub(super) const NAMES: [&str; 21] = [
    "true", "false", "not", "and", "or", "xor", "=>", "ite", "=", "distinct", "@", "+", "-", "*", "div", "mod", "abs",
    "<", "<=", ">", ">=",
];

/// The definitions that stand for operators.
const DEFINITIONS: [(&str, &str); 13] = [
    ("int_add", "+"),
    ("int_sub", "-"),
    ("int_neg", "-"),
    ("int_mul", "*"),
    ("int_div", "div"),
    ("int_mod", "mod"),
    ("int_abs", "abs"),
    ("int_lt", "<"),
    ("int_le", "<="),
    ("tree_eq", "="),
    ("cond", "ite"),
    ("not", "not"),
    ("and", "and"),
];

const INTEGERS: &str = "std/int";
/// The most operands of a comparison. `distinct` compares each with each.
const COMPARED: usize = 64;

/// The operator that a built-in definition stands for.
pub(crate) fn operator_for(definition: &str) -> Option<&'static str> {
    DEFINITIONS.iter().find(|(name, _)| *name == definition).map(|(_, operator)| *operator)
}

/// Whether the source of an operation binds or chooses.
pub(super) fn branches(operator: &str, operands: usize) -> bool {
    match operator {
        "not" | "and" | "or" | "xor" | "=>" | "ite" | "distinct" => true,
        "=" | "<" | "<=" | ">" | ">=" => operands > 2,
        _ => false,
    }
}

impl<'a> Reader<'_, 'a> {
    /// The operator that a symbol means, unless the file or a binder has taken its name.
    pub fn operator(&self, head: &Sexp<'a>) -> Option<&'a str> {
        head.symbol().filter(|name| NAMES.contains(name) && self.function(name).is_none() && self.local(name).is_none())
    }

    pub fn negation(&mut self, source: Source) -> Source {
        choice(source, Source::Tree(self.workspace.falsity()), Source::Tree(Tree::LEAF))
    }

    /// All of some Booleans, or any, from left to right and only as far as needed.
    pub fn junction(&mut self, all: bool, parts: Vec<Source>) -> Source {
        let (yes, no) = (Source::Tree(Tree::LEAF), Source::Tree(self.workspace.falsity()));
        let joined = |rest, part| if all { choice(part, rest, no.clone()) } else { choice(part, yes.clone(), rest) };
        parts.into_iter().rev().reduce(joined).unwrap_or(if all { yes } else { no })
    }

    pub fn equality(&self, sides: [Source; 2]) -> Source {
        apply(global(self.workspace.built_in(FileId::PRELUDE, "tree_eq")), sides.into())
    }

    /// Refuses to compare trees at a sort where the same does not mean identical.
    pub fn require_discrete(&mut self, sort: &Sort, span: Span) -> Reading<()> {
        self.found.compares |= self.mentions_parameter(sort);
        let ty = self.code(sort, span)?;
        if self.workspace.forest.is_discrete(ty) {
            return Ok(());
        }
        let fault = span.fault("`=` at a sort that holds functions is not supported here");
        Err(fault.help("it can be a conclusion of the goal, or a premise between two variables"))
    }

    pub fn operation(&mut self, name: &str, operands: &[Sexp<'a>], hint: Option<&Sort>, span: Span) -> Reading<Typed> {
        let boolean = self.boolean();
        let booleans = |this: &mut Self| {
            operands.iter().map(|operand| this.checked(operand, &boolean)).collect::<Reading<Vec<_>>>()
        };
        let source = match (name, operands) {
            ("true", []) => Source::Tree(Tree::LEAF),
            ("false", []) => Source::Tree(self.workspace.falsity()),
            ("not", [operand]) => self.checked(operand, &boolean).map(|operand| self.negation(operand))?,
            ("and" | "or", [_, ..]) => booleans(self).map(|parts| self.junction(name == "and", parts))?,
            ("=>", [_, _, ..]) => {
                let implied = |rest, premise| choice(premise, rest, Source::Tree(Tree::LEAF));
                booleans(self)?.into_iter().rev().reduce(implied).expect("two operands")
            }
            ("xor", [_, _, ..]) => booleans(self)?
                .into_iter()
                .reduce(|one, other| self.negation(self.equality([one, other])))
                .expect("two operands"),
            ("ite", [condition, yes, no]) => {
                let (condition, ([yes, no], sort)) = (self.checked(condition, &boolean)?, self.alike([yes, no], hint)?);
                return Ok((choice(condition, yes, no), sort));
            }
            ("@", [function, arguments @ ..]) => {
                return self.term(function, None).and_then(|function| self.applied(function, arguments));
            }
            ("=" | "distinct", [one, other]) => {
                let (sides, sort) = self.alike([one, other], None)?;
                self.require_discrete(&sort, span)?;
                self.comparison(name, sides)
            }
            ("<" | "<=" | ">" | ">=", [one, other]) => {
                let sides = [self.integer(one)?, self.integer(other)?];
                self.comparison(name, sides)
            }
            ("=" | "distinct" | "<" | "<=" | ">" | ">=", [_, _, ..]) => return self.chain(name, operands, span),
            ("+" | "-" | "*", [_, ..]) | ("div", [_, _, ..]) | ("mod", [_, _]) | ("abs", [_]) => {
                return Ok((self.arithmetic(name, operands)?, self.integer_sort()));
            }
            _ => {
                return span
                    .fail(format!("`{name}` does not take {}", crate::error::counted(operands.len(), "operand")));
            }
        };
        Ok((source, boolean))
    }

    fn comparison(&mut self, name: &str, [one, other]: [Source; 2]) -> Source {
        match name {
            "=" => self.equality([one, other]),
            "distinct" => self.negation(self.equality([one, other])),
            "<" => self.library("int_lt", vec![one, other]),
            "<=" => self.library("int_le", vec![one, other]),
            ">" => self.library("int_lt", vec![other, one]),
            _ => self.library("int_le", vec![other, one]),
        }
    }

    /// A comparison of more than two operands.
    fn chain(&mut self, name: &str, operands: &[Sexp<'a>], span: Span) -> Reading<Typed> {
        if operands.len() > COMPARED {
            return span.fail(format!("`{name}` of more than {COMPARED} operands is not supported"));
        }
        self.with_values(&operands.iter().collect::<Vec<_>>(), None, span, |this, sorts| {
            match name {
                "=" | "distinct" => this.require_discrete(&sorts[0], span)?,
                _ => sorts.iter().try_for_each(|sort| this.require_integer(sort, span))?,
            }
            if let Some(other) = sorts.iter().position(|sort| *sort != sorts[0]) {
                return Err(this.mismatch(operands[other].span, &sorts[0], &sorts[other]));
            }
            let (first, mut parts) = (this.locals.len(), Vec::new());
            for later in 1..sorts.len() {
                for earlier in if name == "distinct" { 0 } else { later - 1 }..later {
                    parts.push(
                        this.comparison(name, [earlier, later].map(|index| Source::Local((first + index) as u32))),
                    );
                }
            }
            Ok((this.junction(true, parts), this.boolean()))
        })
    }

    fn arithmetic(&mut self, name: &str, operands: &[Sexp<'a>]) -> Reading<Source> {
        if let ("-", [Sexp { shape: super::sexp::Shape::Numeral(digits), span }]) = (name, operands) {
            return self.integer_tree(digits, "negative", *span);
        }
        let mut sources = operands.iter().map(|operand| self.integer(operand)).collect::<Reading<Vec<_>>>()?;
        let is_surely_not_zero = |divisor: &Source| matches!(*divisor, Source::Tree(tree) if tree != Tree::LEAF);
        self.found.partial |= matches!(name, "div" | "mod") && !sources[1..].iter().all(is_surely_not_zero);
        Ok(match (name, sources.len()) {
            ("-", 1) => self.library("int_neg", sources),
            ("abs", _) => self.library("int_abs", sources),
            _ => {
                let (definition, _) =
                    DEFINITIONS.iter().find(|(_, operator)| *operator == name).expect("an operator on integers");
                let first = sources.remove(0);
                sources.into_iter().fold(first, |left, right| self.library(definition, vec![left, right]))
            }
        })
    }

    fn integer(&mut self, term: &Sexp<'a>) -> Reading<Source> {
        let integer = self.integer_sort();
        let (source, sort) = match self.term(term, Some(&integer)) {
            // Expecting `Int` hides that a polymorphic call gives a sort parameter, which could be taken at `Int`.
            Err(fault) if self.found.numeric.is_none() && !std::mem::replace(&mut self.found.reread, true) => {
                self.term(term, None).map_err(|_| fault)?
            }
            typed => typed?,
        };
        self.require_integer(&sort, term.span).map(|()| source)
    }

    /// TIP does arithmetic at a sort parameter when any ordered or numeric sort would do. Here it is then `Int`.
    pub fn require_integer(&mut self, sort: &Sort, span: Span) -> Reading<()> {
        if let (Head::Variable(name), true) = (&sort.head, self.mentions_parameter(sort)) {
            self.found.numeric = Some(name.clone());
        }
        let integer = self.integer_sort();
        if *sort == integer { Ok(()) } else { Err(self.mismatch(span, &integer, sort)) }
    }

    pub fn numeral(&mut self, digits: &str, hint: Option<&Sort>, span: Span) -> Reading<Typed> {
        if let Some(parameter @ Sort { head: Head::Variable(_), .. }) = hint {
            self.require_integer(parameter, span)?;
        }
        Ok((self.integer_tree(digits, "positive", span)?, self.integer_sort()))
    }

    fn integer_tree(&mut self, digits: &str, sign: &str, span: Span) -> Reading<Source> {
        let magnitude: u128 =
            digits.parse().map_err(|_| span.fault("a numeral of more than 128 bits is not supported"))?;
        let library = self.library_file();
        let mut built = |name: &str, fields: Vec<Source>| {
            let shape = self.workspace.shape_named(library, name);
            build(&mut self.workspace.forest, shape, fields)
        };
        let Some(highest) = magnitude.checked_ilog2() else { return Ok(built("int_zero", Vec::new())) };
        let one = built("one", Vec::new());
        let size = (0..highest)
            .rev()
            .fold(one, |upper, bit| built(["bit0", "bit1"][(magnitude >> bit & 1) as usize], vec![upper]));
        Ok(built(sign, vec![size]))
    }

    fn library_file(&mut self) -> FileId {
        self.workspace
            .integers()
            .unwrap_or_else(|| self.workspace.load(Path::new(INTEGERS)).expect("the library is well formed"))
    }

    fn library(&mut self, name: &str, arguments: Vec<Source>) -> Source {
        let library = self.library_file();
        apply(global(self.workspace.built_in(library, name)), arguments)
    }

    pub fn integer_sort(&mut self) -> Sort {
        let library = self.library_file();
        self.workspace.unit(library).scope.types["Int"].sort.clone()
    }
}

impl Workspace {
    /// `std/int`, if it has been read.
    fn integers(&self) -> Option<FileId> {
        self.loaded.get(&(INTEGERS.into(), false)).copied()
    }

    pub(super) fn is_integer(&self, sort: &Sort) -> bool {
        self.integers().is_some_and(|library| self.unit(library).scope.types["Int"].sort == *sort)
    }

    fn shape_named(&self, file: FileId, constructor: &str) -> Tree {
        match self.meanings(file, constructor).0 {
            Some(crate::scope::Value::Constructor(data, variant)) => self.datatypes[data].variants[variant].shape,
            _ => unreachable!("`{constructor}` is a constructor"),
        }
    }

    /// Whether a tree of sort `Int` is negative, and its magnitude, if it is a numeral that could be read back.
    pub(crate) fn integer_of(&self, forest: &Forest, tree: Tree, sort: &Sort) -> Option<(bool, u128)> {
        let library = self.integers().filter(|_| self.is_integer(sort))?;
        let inside = |names: [&str; 2], tree: Tree| {
            (0..2).find_map(|index| {
                let mut field = tree;
                let fit =
                    shapes::fit((&self.forest, self.shape_named(library, names[index])), (forest, tree), |_, part| {
                        field = part
                    });
                (fit == shapes::Fit::Fits).then_some((index == 1, field))
            })
        };
        if tree == Tree::LEAF {
            return Some((false, 0));
        }
        let ((negative, mut rest), mut magnitude) = (inside(["positive", "negative"], tree)?, 0);
        for bit in 0..u128::BITS {
            if rest == Tree::LEAF {
                return Some((negative, magnitude | 1 << bit));
            }
            let (is_set, upper) = inside(["bit0", "bit1"], rest)?;
            (magnitude, rest) = (magnitude | u128::from(is_set) << bit, upper);
        }
        None
    }
}
