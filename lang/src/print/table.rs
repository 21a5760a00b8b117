//! Shows a function that has no source by what it does: it is run on unknown arguments, and split into
//! cases wherever it looks at one. The text is of a function that is the same, but not the same tree.

use super::disp::Place;
use super::look::Term;
use super::{Out, Printer};
use crate::deeper;
use crate::sorts::{Head, Sort};
use crate::tip::quoted;
use treecert_kernel::{Forest, Node, Tree};
use treecert_problem::Transfer;

/// The rule firings and the splits that one function may take.
const STEPS: usize = 20_000;
const SPLITS: usize = 16;

/// The constructors that TIP text gives the members of a sort parameter.
pub(super) const TREE_CASES: [&str; 3] = ["@leaf", "@stem", "@fork"];

enum Table {
    Result(Tree),
    /// A variable, and for each of its constructors the name, the variables of the fields and what follows.
    Split(usize, Vec<(String, Vec<usize>, Table)>),
}

struct Tabulation<'p, 'a> {
    printer: &'p Printer<'a>,
    forest: Forest,
    symbols: Vec<(String, Sort)>,
    steps: usize,
    splits: usize,
}

impl Printer<'_> {
    /// Writes a closed function as a table, if it looks at its arguments and has a small one.
    pub(super) fn table(&self, out: &mut Out, function: Tree, sort: &Sort) -> Option<()> {
        let (domains, result) = sort.split(sort.arrows());
        let mut tabulation =
            Tabulation { printer: self, forest: Forest::default(), symbols: Vec::new(), steps: STEPS, splits: SPLITS };
        let function = Transfer::new(self.forest).tree(&mut tabulation.forest, function);
        let parameters: Vec<usize> = domains.into_iter().map(|domain| tabulation.variable(domain)).collect();
        let arguments: Vec<Tree> = parameters.iter().map(|&number| tabulation.forest.symbol(number as u32)).collect();
        let table = tabulation
            .cases(function, &arguments)
            .filter(|table| self.is_tip() || matches!(table, Table::Split(..)))?;
        let Tabulation { forest, symbols, .. } = tabulation;
        let printer = Printer { stated: self.stated, symbols, ..self.workspace.printer(self.file, &forest) };
        let parameters = &printer.symbols[..parameters.len()];
        if self.is_tip() {
            printer.tip_lambda(out, parameters, |out| printer.tip_table(out, &table, &result));
        } else {
            out.push(&format!("{{{}}} => ", parameters.iter().map(|(name, _)| &**name).collect::<Vec<_>>().join(", ")));
            printer.disp_table(out, &table, &result);
        }
        Some(())
    }

    fn disp_table(&self, out: &mut Out, table: &Table, result: &Sort) {
        let (subject, arms) = match table {
            Table::Result(tree) => return self.disp_term(out, Term::Plain(*tree), result, Place::Side),
            Table::Split(subject, arms) => (&self.symbols[*subject], arms),
        };
        let names = |fields: &[usize]| fields.iter().map(|&field| &*self.symbols[field].0).collect::<Vec<_>>();
        if !matches!(subject.1.carrier().head, Head::Data(_)) {
            out.push("triage");
            for (_, fields, rest) in arms {
                out.push(&if fields.is_empty() {
                    " (".to_owned()
                } else {
                    format!(" ({{{}}} => ", names(fields).join(", "))
                });
                self.disp_table(out, rest, result);
                out.push(")");
            }
            return out.push(&format!(" {}", subject.0));
        }
        out.push(&format!("match {} {{ ", subject.0));
        out.join("; ", arms, |out, (constructor, fields, rest)| {
            out.push(&[vec![&**constructor], names(fields), vec!["=> "]].concat().join(" "));
            self.disp_table(out, rest, result);
        });
        out.push(" }");
    }

    fn tip_table(&self, out: &mut Out, table: &Table, result: &Sort) {
        let (subject, arms) = match table {
            Table::Result(tree) => return self.tip_term(out, Term::Plain(*tree), result),
            Table::Split(subject, arms) => (&self.symbols[*subject].0, arms),
        };
        out.push(&format!("(match {subject} ("));
        out.join(" ", arms, |out, (constructor, fields, rest)| {
            out.push("(");
            out.wrapped(!fields.is_empty(), |out| {
                out.push(&quoted(constructor));
                fields.iter().for_each(|&field| out.push(&format!(" {}", self.symbols[field].0)));
            });
            out.push(" ");
            self.tip_table(out, rest, result);
            out.push(")");
        });
        out.push("))");
    }
}

impl Tabulation<'_, '_> {
    fn variable(&mut self, sort: Sort) -> usize {
        let is_free = |name: &str| self.printer.is_free(name) && self.symbols.iter().all(|(other, _)| other != name);
        self.symbols.push((self.printer.workspace.name_for(&sort, is_free), sort));
        self.symbols.len() - 1
    }

    fn cases(&mut self, function: Tree, arguments: &[Tree]) -> Option<Table> {
        let needed = match arguments.iter().try_fold(function, |function, &argument| self.run(function, argument)) {
            Ok(result) => return Some(Table::Result(result)),
            Err(needed) => needed? as usize,
        };
        self.splits = self.splits.checked_sub(1)?;
        let mut arms = Vec::new();
        for (name, shape, sorts) in self.constructors(&self.symbols[needed].1.carrier().clone())? {
            let fields: Vec<usize> = sorts.into_iter().map(|sort| self.variable(sort)).collect();
            let mut values: Vec<Tree> =
                (0..self.symbols.len() as u32).map(|number| self.forest.symbol(number)).collect();
            values[needed] =
                self.forest.substitute(shape, &fields.iter().map(|&field| values[field]).collect::<Vec<_>>()).ok()?;
            let arguments: Result<Vec<Tree>, _> =
                arguments.iter().map(|&argument| self.forest.substitute(argument, &values)).collect();
            arms.push((name, fields, self.cases(function, &arguments.ok()?)?));
        }
        Some(Table::Split(needed, arms))
    }

    /// The name, the shape and the fields of each way to build a member, if there are few.
    fn constructors(&mut self, sort: &Sort) -> Option<Vec<(String, Tree, Vec<Sort>)>> {
        let workspace = self.printer.workspace;
        match sort.head {
            Head::Data(data) => {
                let (datatype, mut transfer) = (&workspace.datatypes[data], Transfer::new(&workspace.forest));
                let parts: usize = datatype.variants.iter().map(|variant| 1 + variant.fields.len()).sum();
                let cases = datatype.variants.iter().map(|variant| {
                    (
                        variant.name.clone(),
                        transfer.tree(&mut self.forest, variant.shape),
                        datatype.fields(variant, &sort.parts).collect(),
                    )
                });
                (parts <= 4 * SPLITS).then(|| cases.collect())
            }
            Head::Tree | Head::Variable(_) => {
                let cases = TREE_CASES.iter().zip(self.forest.cases(treecert_kernel::Type::TREE).iter());
                Some(
                    cases
                        .map(|(name, case)| ((*name).to_owned(), case.shape, vec![sort.clone(); case.fields.len()]))
                        .collect(),
                )
            }
            _ => None,
        }
    }

    /// The value of a call, or else the variable whose shape it needs, if that is what stops it.
    fn run(&mut self, function: Tree, argument: Tree) -> Result<Tree, Option<u32>> {
        self.steps = self.steps.checked_sub(1).ok_or(None)?;
        let Node::Fork(left, right) = self.forest.node(function) else {
            return Ok(self.forest.call(function, argument));
        };
        deeper(|| match (self.forest.node(left), self.forest.node(argument)) {
            (Node::Leaf, _) => Ok(right),
            (Node::Stem(first), _) => {
                let first = self.run(first, argument)?;
                if let Node::Fork(Tree::LEAF, constant) = self.forest.node(first) {
                    return Ok(constant);
                }
                let second = self.run(right, argument)?;
                self.run(first, second)
            }
            (Node::Fork(Tree::LEAF, Tree::LEAF), _) if right == Tree::LEAF => Ok(argument),
            (Node::Fork(on_leaf, _), Node::Leaf) => Ok(on_leaf),
            (Node::Fork(_, on_stem), Node::Stem(child)) => self.run(on_stem, child),
            (Node::Fork(..), Node::Fork(one, other)) => self.run(right, one).and_then(|rest| self.run(rest, other)),
            (Node::Fork(..), Node::Symbol(needed)) => Err(Some(needed)),
            _ => Err(None),
        })
    }
}
