//! Writes disp.

use super::look::{Arguments, Look, Term};
use super::{Out, Printer, binders};
use crate::disp::is_name;
use crate::scope::Value;
use crate::sorts::{Head, Sort};
use crate::{DefinitionId, FileId, deeper};
use treecert_kernel::{Atom, Claim, Former, Node, Tree, Type};

/// Where something stands, from the place that needs the fewest parentheses to that which needs the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Alone,
    /// The side of an atom.
    Side,
    /// Beside `==` or before `->`.
    Operand,
    Argument,
}

/// The variable of the innermost lambda.
type Variable<'v> = Option<&'v (String, Sort)>;

impl Printer<'_> {
    pub(super) fn disp_claim(&self, out: &mut Out, claim: &Claim) {
        let (types, premises) = binders(self.forest, claim);
        if !types.is_empty() {
            out.push("forall {");
            out.join(", ", self.symbols.iter().zip(types), |out, ((name, sort), ty)| {
                out.push(name);
                if ty.is_some() {
                    out.push(" : ");
                    self.disp_sort(out, sort, Place::Alone);
                }
            });
            out.push("} => ");
        }
        for premise in premises {
            self.disp_atom(out, premise);
            out.push(" ==> ");
        }
        out.join(" /\\ ", &claim.conclusions, |out, &atom| self.disp_atom(out, atom));
        out.push(if claim.conclusions.is_empty() { "t" } else { "" });
    }

    pub(super) fn disp_atom(&self, out: &mut Out, atom: Atom) {
        let sort = self.sort_of_sides(atom);
        self.disp_term(out, Term::Plain(atom.left), &sort, Place::Side);
        let is_bare =
            atom.right == Tree::LEAF && self.is_prelude(sort.carrier(), "Bool") && self.forest.has_call(atom.left);
        match atom.ty {
            Type::TREE if is_bare => return,
            Type::TREE => out.push(" = "),
            _ if atom.left == atom.right => {
                out.push(" : ");
                return self.disp_sort(out, &sort, Place::Alone);
            }
            _ => {
                out.push(" ~[");
                self.disp_sort(out, &sort, Place::Alone);
                out.push("] ");
            }
        }
        self.disp_term(out, Term::Plain(atom.right), &sort, Place::Side);
    }

    pub(super) fn is_prelude(&self, sort: &Sort, name: &str) -> bool {
        sort.head == self.workspace.unit(FileId::PRELUDE).scope.types[name].sort.head
    }

    pub(super) fn disp_sort(&self, out: &mut Out, sort: &Sort, place: Place) {
        let applied = |out: &mut Out, name: &str, arguments: &[Sort], last: Option<&dyn Fn(&mut Out)>| {
            out.wrapped(place == Place::Argument && !arguments.is_empty(), |out| {
                out.push(name);
                for argument in arguments {
                    out.push(" ");
                    deeper(|| self.disp_sort(out, argument, Place::Argument));
                }
                last.into_iter().for_each(|write| {
                    out.push(" ");
                    write(out);
                });
            });
        };
        let restricted = |out: &mut Out, word: &str, program: &dyn Fn(&mut Out)| match &*sort.parts {
            [Sort { head: Head::Tree, .. }] if word == "refine" => program(out),
            base => applied(out, word, base, Some(program)),
        };
        let defined = |id: DefinitionId| {
            move |out: &mut Out| self.disp_named(out, Value::Definition(id), Vec::new(), Place::Argument, None)
        };
        let foreign = |tree: Tree| {
            move |out: &mut Out| {
                self.disp_term(
                    out,
                    Term::Plain(tree),
                    &Sort::new(Head::Arrow, [Sort::unknown(), Sort::unknown()]),
                    Place::Argument,
                )
            }
        };
        match &sort.head {
            _ if out.full => {}
            Head::Tree | Head::Unknown => out.push("Tree"),
            Head::Variable(name) => out.push(if name.len() == 1 && **name != *"_" { name } else { "Tree" }),
            Head::Itself => out.push("itself"),
            Head::Data(data) => applied(out, &self.workspace.datatypes[*data].name, &sort.parts, None),
            Head::Named(name) => applied(out, name, &sort.parts[1..], None),
            Head::Arrow => out.wrapped(place >= Place::Operand, |out| {
                deeper(|| self.disp_sort(out, &sort.parts[0], Place::Operand));
                out.push(" -> ");
                deeper(|| self.disp_sort(out, &sort.parts[1], Place::Alone));
            }),
            Head::Refine(id) => restricted(out, "refine", &defined(*id)),
            Head::Quotient(id) => restricted(out, "quotient", &defined(*id)),
            Head::Codata(id) => {
                applied(out, &format!("codata {}", self.spelled(Value::Definition(*id))), &sort.parts, None)
            }
            Head::Foreign(ty) => match *self.forest.former(*ty) {
                Former::Refine(_, tree) if !sort.parts.is_empty() => restricted(out, "refine", &foreign(tree)),
                Former::Quotient(_, tree) if !sort.parts.is_empty() => restricted(out, "quotient", &foreign(tree)),
                Former::Data(..) => self.undeclared(out, *ty),
                Former::Codata(..) => out.push("<codata>"),
                _ => out.push("<type>"),
            },
        }
    }

    /// A data type that has no name here, by the shapes of its constructors.
    pub(super) fn undeclared(&self, out: &mut Out, ty: Type) {
        fn shape(printer: &Printer, out: &mut Out, tree: Tree, inner: bool) {
            let node = printer.forest.node(tree);
            out.wrapped(inner && node.children().next().is_some(), |out| {
                out.push(if matches!(node, Node::Symbol(_)) { "_" } else { "t" });
                for child in node.children() {
                    out.push(" ");
                    deeper(|| shape(printer, out, child, true));
                }
            });
        }
        out.push("<data ");
        out.join(" | ", self.forest.cases(ty).iter(), |out, case| shape(self, out, case.shape, false));
        out.push(">");
    }

    pub(super) fn disp_term(&self, out: &mut Out, term: Term, sort: &Sort, place: Place) {
        self.disp_within(out, term, sort, place, None);
    }

    fn disp_within(&self, out: &mut Out, term: Term, sort: &Sort, place: Place, variable: Variable) {
        let is_misfit = |tree| {
            let is_value = !matches!(self.forest.node(tree), Node::Symbol(_) | Node::Call(..));
            is_value
                && matches!(sort.carrier().head, Head::Data(_))
                && self.constructor_of(tree, sort.carrier()).is_none()
        };
        let is_known = !sort.is_unknown() && !matches!(term, Term::Plain(tree) if is_misfit(tree));
        let sort = &if is_known { sort.clone() } else { self.infer_term(term) };
        match term {
            _ if out.full => return,
            Term::Own(tree) => return self.at_home().disp_term(out, Term::Plain(tree), sort, place),
            Term::Plain(tree) if self.literal(out, tree, sort.carrier()) => return,
            _ => {}
        }
        deeper(|| match self.look(term, sort, variable) {
            Look::Symbol(name) => out.push(&name),
            Look::Named(value, arguments) => self.disp_named(out, value, arguments, place, variable),
            Look::Built(data, variant, fields) => match (Value::Constructor(data, variant), term) {
                (value, Term::Plain(tree)) if !self.is_visible(value) && !self.is_free(&self.spelled(value)) => {
                    self.raw(out, tree, sort, place)
                }
                (value, _) => self.disp_named(out, value, fields, place, variable),
            },
            Look::Applied(head, sort, arguments) => self.applied(out, arguments, place, variable, |out| match head {
                Term::Plain(tree) if variable.is_none() && matches!(self.look(head, &sort, None), Look::Lambda(_)) => {
                    self.disp_within(out, Term::Plain(tree), &sort, Place::Argument, None)
                }
                Term::Plain(tree) if !matches!(self.forest.node(tree), Node::Symbol(_)) => {
                    self.raw(out, tree, &sort, Place::Operand)
                }
                _ => self.disp_within(out, head, &sort, Place::Argument, variable),
            }),
            Look::Lambda(function) => out.wrapped(place > Place::Alone, |out| {
                let parameter = self.parameter(sort);
                out.push(&format!("{{{}}} => ", if self.constant(function).is_some() { "_" } else { &parameter.0 }));
                self.disp_within(out, self.body(function), &sort.split(1).1, Place::Alone, Some(&parameter));
            }),
            Look::Raw(tree) => self.raw(out, tree, sort, place),
        });
    }

    fn applied(
        &self,
        out: &mut Out,
        arguments: Arguments,
        place: Place,
        variable: Variable,
        head: impl FnOnce(&mut Out),
    ) {
        out.wrapped(place == Place::Argument && !arguments.is_empty(), |out| {
            head(out);
            for (argument, sort) in arguments {
                out.push(" ");
                self.disp_within(out, argument, &sort, Place::Argument, variable);
            }
        });
    }

    fn disp_named(&self, out: &mut Out, value: Value, mut arguments: Arguments, place: Place, variable: Variable) {
        let name = self.spelled(value);
        if value == Value::Definition(self.workspace.built_in(FileId::PRELUDE, "tree_eq")) && arguments.len() == 2 {
            return out.wrapped(place >= Place::Operand, |out| {
                out.join(" == ", arguments, |out, (side, sort)| {
                    self.disp_within(out, side, &sort, Place::Operand, variable)
                });
            });
        }
        let (Value::Definition(definition), true) = (value, self.is_anonymous(value)) else {
            return self.applied(out, arguments, place, variable, |out| out.push(&name));
        };
        let parameters = &self.workspace.program(definition).parameters;
        let text = if self.are_symbols(&arguments, parameters) {
            arguments.drain(..parameters.len());
            name
        } else {
            format!("({{{}}} => {name})", parameters.join(", "))
        };
        let bare = strip_parentheses(&text);
        let needs_parentheses = !is_name(bare) && (place > Place::Alone || !arguments.is_empty());
        self.applied(out, arguments, place, variable, |out| out.wrapped(needs_parentheses, |out| out.push(bare)));
    }

    /// Whether the first arguments are the symbols of these names.
    pub(super) fn are_symbols(&self, arguments: &Arguments, names: &[String]) -> bool {
        let is_symbol = |(name, (term, _)): (&String, &(Term, Sort))| match *term {
            Term::Plain(tree) if let Node::Symbol(number) = self.forest.node(tree) => {
                self.symbols.get(number as usize).is_some_and(|(own, _)| own == name)
            }
            _ => false,
        };
        names.len() <= arguments.len() && names.iter().zip(arguments).all(is_symbol)
    }

    fn raw(&self, out: &mut Out, tree: Tree, sort: &Sort, place: Place) {
        let makes_streams =
            self.workspace.tree_named(self.file, "s_new") == Some(Tree::LEAF) && !self.is_symbol("s_new");
        let node = self.forest.node(tree);
        let (head, sorts) = match (&sort.carrier().head, node) {
            (Head::Codata(_), Node::Fork(stepper, _)) if makes_streams => {
                let function = Sort::new(Head::Arrow, [Sort::unknown(), Sort::unknown()]);
                let state = self.name_of(stepper, &function).map(|entry| self.scheme(&entry).split(1).0.remove(0));
                ("s_new", [function, state.unwrap_or_else(Sort::unknown)])
            }
            _ => ("t", [Sort::tree(), Sort::tree()]),
        };
        self.applied(out, node.children().map(Term::Plain).zip(sorts).collect(), place, None, |out| out.push(head));
    }

    /// Writes a numeral, a string or a list, if the tree is one at its sort or looks much like one.
    fn literal(&self, out: &mut Out, tree: Tree, sort: &Sort) -> bool {
        let is_vague = matches!(sort.head, Head::Unknown | Head::Tree | Head::Variable(_));
        let (is_nat, is_list) = (self.is_prelude(sort, "Nat"), self.is_prelude(sort, "List"));
        if !(is_vague && tree != Tree::LEAF || is_nat || is_list) || self.right_spine(tree).0 != Tree::LEAF {
            return false;
        }
        let number = |tree: Tree| (self.right_spine(tree) == (Tree::LEAF, true)).then(|| self.forest.size(tree) / 2);
        if let (Some(number), false) = (number(tree), is_list) {
            let is_readable = self.workspace.other_numerals(self.file).is_none();
            out.push(&if is_readable { number.to_string() } else { String::new() });
            return is_readable;
        }
        let next = |rest: &mut Tree| match self.forest.node(*rest) {
            Node::Fork(item, after) => Some((item, *rest = after).0),
            _ => None,
        };
        let items = || std::iter::repeat(()).scan(tree, |rest, ()| next(rest)).take(self.limit);
        let is_numbers = || items().nth(1).is_some() && items().all(|item| number(item).is_some());
        let item_sort = match () {
            _ if is_list && !(sort.parts[0].is_unknown() && is_numbers()) => sort.parts[0].clone(),
            _ if is_nat || !is_numbers() => return false,
            _ => self.workspace.prelude_sort("Nat", &[]),
        };
        let letter = |item| {
            number(item)
                .and_then(|code| u8::try_from(code).ok())
                .filter(|code| matches!(code, b' '..=b'~') && *code != b'"')
        };
        match items().map(|item| letter(item).map(char::from)).collect::<Option<String>>() {
            Some(text) if is_vague && text.contains(|c: char| c.is_ascii_alphabetic()) => {
                out.push(&format!("\"{text}\""))
            }
            _ => {
                out.push("[");
                out.join(", ", items(), |out, item| {
                    deeper(|| self.disp_term(out, Term::Plain(item), &item_sort, Place::Alone))
                });
                out.push("]");
            }
        }
        true
    }
}

/// The text inside the parentheses that enclose all of it, if any do.
fn strip_parentheses(text: &str) -> &str {
    let Some(inner) =
        text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).filter(|inner| !inner.contains('"'))
    else {
        return text;
    };
    let depth =
        inner.chars().try_fold(0usize, |depth, c| (depth + usize::from(c == '(')).checked_sub(usize::from(c == ')')));
    if depth.is_some() { inner } else { text }
}
