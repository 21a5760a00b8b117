//! Writes TIP.

use super::look::{Arguments, Look, Term};
use super::table::TREE_CASES;
use super::{Out, Printer, binders};
use crate::deeper;
use crate::scope::Value;
use crate::sorts::{Head, Sort};
use crate::tip::{operator_for, quoted};
use treecert_kernel::{Atom, Claim, Node, Tree, Type};

/// The name of the sort that stands for `Tree` when the claim has no parameter.
const ANY_SORT: &str = "a";

type Variable<'v> = Option<&'v (String, Sort)>;

impl Printer<'_> {
    pub(super) fn tip_claim(&self, out: &mut Out, claim: &Claim) {
        let premises = binders(self.forest, claim).1;
        let mut parameters: Vec<String> =
            self.stated.map_or_else(Vec::new, |stated| stated.statement.type_parameters.clone());
        parameters.retain(|name| self.workspace.meanings(self.file, name).1.is_none());
        let is_any = |sort: &Sort| sort.mentions(&|head| matches!(head, Head::Tree | Head::Unknown));
        if self.symbols.iter().any(|(_, sort)| is_any(sort)) && parameters.is_empty() {
            parameters.push(ANY_SORT.to_owned());
        }
        out.push("(prove ");
        if !parameters.is_empty() {
            out.push(&format!("(par ({}) ", parameters.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(" ")));
        }
        if !self.symbols.is_empty() {
            out.push("(forall (");
            out.join(" ", &self.symbols, |out, symbol| self.tip_binder(out, symbol));
            out.push(") ");
        }
        let conjunction = |out: &mut Out| match claim.conclusions[..] {
            [] => out.push("true"),
            [only] => self.tip_atom(out, only),
            ref all => form(out, "and", all, |out, &atom| self.tip_atom(out, atom)),
        };
        if premises.is_empty() {
            conjunction(out);
        } else {
            let parts = premises.into_iter().map(Some).chain([None]);
            form(out, "=>", parts, |out, part| match part {
                Some(premise) => self.tip_atom(out, premise),
                None => conjunction(out),
            });
        }
        out.push(&")".repeat(1 + usize::from(!parameters.is_empty()) + usize::from(!self.symbols.is_empty())));
    }

    fn tip_binder(&self, out: &mut Out, (name, sort): &(String, Sort)) {
        form(out, &quoted(name), [sort], |out, sort| self.tip_sort(out, sort));
    }

    pub(super) fn tip_atom(&self, out: &mut Out, atom: Atom) {
        let sort = self.sort_of_sides(atom);
        let side = |out: &mut Out, tree: Tree| self.tip_term(out, Term::Plain(tree), &sort);
        match self.forest.node(atom.right) {
            Node::Leaf if atom.ty == Type::TREE && self.is_prelude(&sort, "Bool") => side(out, atom.left),
            Node::Stem(Tree::LEAF) if atom.ty == Type::TREE && self.is_prelude(&sort, "Bool") => {
                form(out, "not", [atom.left], side)
            }
            _ => form(out, "=", [atom.left, atom.right], side),
        }
    }

    pub(super) fn tip_sort(&self, out: &mut Out, sort: &Sort) {
        let sort = sort.carrier();
        let part = |out: &mut Out, part: &Sort| deeper(|| self.tip_sort(out, part));
        match &sort.head {
            Head::Variable(name) => out.push(&quoted(name)),
            Head::Data(data) if sort.parts.is_empty() => out.push(&quoted(&self.workspace.datatypes[*data].name)),
            Head::Data(data) => form(out, &quoted(&self.workspace.datatypes[*data].name), &*sort.parts, part),
            Head::Arrow => {
                let (domains, result) = sort.split(sort.arrows());
                form(out, "=>", domains.iter().chain([&result]), part);
            }
            Head::Foreign(ty) => self.undeclared(out, *ty),
            _ => out.push(&quoted(
                self.stated.and_then(|stated| stated.statement.type_parameters.first()).map_or(ANY_SORT, |name| name),
            )),
        }
    }

    pub(super) fn tip_term(&self, out: &mut Out, term: Term, sort: &Sort) {
        self.tip_within(out, term, sort, None);
    }

    fn tip_within(&self, out: &mut Out, term: Term, sort: &Sort, variable: Variable) {
        let mut sort = sort.merged(&self.infer_term(term));
        match term {
            _ if out.full => return,
            Term::Own(tree) => return self.at_home().tip_term(out, Term::Plain(tree), &sort),
            Term::Plain(tree) if sort.is_unknown() => sort = self.plausible_sort(&[tree], 4),
            _ => {}
        }
        if let Term::Plain(tree) = term
            && let Some((negative, magnitude)) = self.workspace.integer_of(self.forest, tree, &sort)
        {
            return out.push(&if negative { format!("(- {magnitude})") } else { magnitude.to_string() });
        }
        let argument = |out: &mut Out, (term, sort): (Term, Sort)| self.tip_within(out, term, &sort, variable);
        deeper(|| match self.look(term, &sort, variable) {
            Look::Symbol(name) => out.push(&quoted(&name)),
            Look::Named(value, arguments) => self.tip_named(out, value, arguments, &sort, variable),
            Look::Built(data, variant, fields) => {
                self.tip_named(out, Value::Constructor(data, variant), fields, &sort, variable)
            }
            Look::Applied(head, sort, arguments) => {
                form(out, "@", [(head, sort)].into_iter().chain(arguments), argument)
            }
            Look::Lambda(function) => {
                let parameter = self.parameter(&sort);
                self.tip_lambda(out, std::slice::from_ref(&parameter), |out| {
                    self.tip_within(out, self.body(function), &sort.split(1).1, Some(&parameter));
                });
            }
            Look::Raw(tree) => self.abstract_value(out, tree),
        });
    }

    pub(super) fn tip_lambda(&self, out: &mut Out, parameters: &[(String, Sort)], body: impl FnOnce(&mut Out)) {
        out.push("(lambda (");
        out.join(" ", parameters, |out, parameter| self.tip_binder(out, parameter));
        out.push(") ");
        body(out);
        out.push(")");
    }

    fn tip_named(&self, out: &mut Out, value: Value, mut arguments: Arguments, sort: &Sort, variable: Variable) {
        let argument = |out: &mut Out, (term, sort): (Term, Sort)| self.tip_within(out, term, &sort, variable);
        let (name, arity) = match value {
            Value::Definition(definition) => {
                let program = self.workspace.program(definition);
                let built_in = self.workspace.file(program.named.file).built_in;
                let name = &program.named.name;
                let arity = if built_in { program.arity } else { program.parameters.len() };
                (operator_for(name).filter(|_| built_in).unwrap_or(name), arity)
            }
            Value::Constructor(data, variant) => {
                let variant = &self.workspace.datatypes[data].variants[variant];
                (variant.name.as_str(), variant.fields.len())
            }
        };
        if arguments.len() > arity {
            let extra = arguments.split_off(arity);
            out.push("(@ ");
            self.tip_named(out, value, arguments, &Sort::unknown(), variable);
            out.push(" ");
            out.join(" ", extra, argument);
            return out.push(")");
        }
        let (domains, result) = sort.split(arity - arguments.len());
        let mut missing: Vec<(String, Sort)> = Vec::new();
        for domain in domains {
            let is_free =
                |name: &str| self.is_free(name) && missing.iter().chain(variable).all(|(other, _)| other != name);
            missing.push((self.workspace.name_for(&domain, is_free), domain));
        }
        let is_verbatim = |names: &[String]| self.are_symbols(&arguments, names);
        let given = arguments.iter().cloned().map(Ok).chain(missing.iter().map(|(name, _)| Err(name)));
        let actual = |out: &mut Out, actual: Result<(Term, Sort), &String>| match actual {
            Ok(term) => argument(out, term),
            Err(name) => out.push(name),
        };
        let call = |out: &mut Out| match value {
            Value::Definition(definition) if self.is_anonymous(value) => {
                let parameters = &self.workspace.program(definition).parameters;
                if is_verbatim(parameters) {
                    return out.push(name);
                }
                out.push("(let (");
                out.join(" ", parameters.iter().zip(given), |out, (name, term)| {
                    form(out, &quoted(name), [term], actual)
                });
                out.push(&format!(") {name})"));
            }
            _ if arity > 0 => form(out, &quoted(name), given, actual),
            Value::Constructor(..) if !result.parts.is_empty() => {
                form(out, &format!("_ {}", quoted(name)), &*result.parts, |out, part| self.tip_sort(out, part));
            }
            _ => out.push(&quoted(name)),
        };
        if missing.is_empty() { call(out) } else { self.tip_lambda(out, &missing, call) }
    }

    /// A member of a sort parameter, or a function with no source, as the tree that it is.
    fn abstract_value(&self, out: &mut Out, tree: Tree) {
        let node = self.forest.node(tree);
        match TREE_CASES[node.children().count()] {
            leaf if tree == Tree::LEAF => out.push(leaf),
            name => {
                form(out, name, node.children(), |out, child| self.tip_term(out, Term::Plain(child), &Sort::tree()))
            }
        }
    }
}

/// `(head part …)`
fn form<T>(out: &mut Out, head: &str, parts: impl IntoIterator<Item = T>, write: impl FnMut(&mut Out, T)) {
    out.push("(");
    out.push(head);
    out.push(" ");
    out.join(" ", parts, write);
    out.push(")");
}
