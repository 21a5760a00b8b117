//! Runs expressions on sample values, to screen guesses and to infer types.
//!
//! Expressions here are over *test variables*: symbols that each have a type and a fixed,
//! pseudo-random value in every row. Rows come in blocks, and each column of a block is kept.

mod infer;
mod interpret;
mod samples;

pub use interpret::{Trace, is_too_long};

use crate::expr::{Exprs, close_over, equation, replace_in, sides, variable_types};
use crate::program::Programs;
use crate::types::Types;
use smallvec::SmallVec;
use std::rc::Rc;
use treecert_kernel::{Atom, Claim, Forest, Former, Map, Node, Tree, Type};
use treecert_problem::is_typing;

/// The rows of one block.
pub const ROWS: usize = 32;

/// The programs that give the first and the second child of a tree.
const SELECTORS: [&str; 2] = ["2202200010", "220220002022000"];

/// The value of an expression in each row of a block, where its run was short enough.
pub type Column = Rc<[Option<Tree>; ROWS]>;

/// A function and its arguments.
type Values = SmallVec<[Tree; 4]>;

/// The rows of a block in which an atom is known to be true, and those in which it is false.
#[derive(Clone, Copy, Debug, Default)]
pub struct Truth {
    /// One bit for each row.
    pub holds: u32,
    /// One bit for each row.
    pub fails: u32,
}

/// A conjecture over test variables, which need no premises for their types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Guess {
    /// What is assumed.
    pub premises: Vec<Atom>,
    /// What should follow.
    pub conclusion: Atom,
}

impl Guess {
    /// The conclusion, then the premises.
    pub fn atoms(&self) -> impl Iterator<Item = &Atom> {
        [&self.conclusion].into_iter().chain(&self.premises)
    }
}

/// What testing has computed so far.
#[derive(Default)]
pub struct Tests {
    /// The types that inference may choose from, the likeliest first.
    pub candidates: Vec<Type>,
    variables: Vec<Type>,
    numbered: Map<(Type, usize), Tree>,
    columns: Map<(Tree, u32), Column>,
    truths: Map<(Atom, u32), Truth>,
    memo: Map<Values, Tree>,
    /// The type and the seed of each function and stream that stands as a symbol in a value.
    opaque: Vec<(Type, u64)>,
    smallest: Map<Type, Option<usize>>,
    members: Map<(Type, Tree), Option<bool>>,
    fuel: u32,
    firings: u32,
    trace: Option<Trace>,
    /// The latest tree that a run built, which tells how large the forest is.
    pub newest: Option<Tree>,
    /// Work done so far, for the budget.
    pub work: u64,
}

/// The tests, with what they need to run.
pub struct Tester<'a> {
    /// The home of expressions and values.
    pub forest: &'a mut Forest,
    /// The decision trees that are interpreted.
    pub programs: &'a mut Programs,
    /// What is kept from call to call.
    pub tests: &'a mut Tests,
}

impl Tester<'_> {
    /// The test variable of a type with this index.
    pub fn variable(&mut self, ty: Type, index: usize) -> Tree {
        *self.tests.numbered.entry((ty, index)).or_insert_with(|| {
            self.tests.variables.push(ty);
            self.forest.symbol(self.tests.variables.len() as u32 - 1)
        })
    }

    /// The first test variable of a type that is not among these.
    pub fn fresh(&mut self, ty: Type, used: &[Tree]) -> Tree {
        (0..).map(|index| self.variable(ty, index)).find(|variable| !used.contains(variable)).unwrap_or(Tree::LEAF)
    }

    /// The type of an expression that is a test variable.
    pub fn variable_type(&self, expr: Tree) -> Option<Type> {
        self.forest.number(expr).map(|number| self.tests.variables[number as usize])
    }

    /// The test variables of a guess, in order of first occurrence.
    pub fn variables_of(&mut self, guess: &Guess) -> Vec<Tree> {
        self.forest.symbols(sides(guess.atoms())).into_iter().map(|number| self.forest.symbol(number)).collect()
    }

    /// The type to draw a variable's values from. A condition on them is tested as a premise,
    /// unless it is a recognizer, which few trees meet by chance.
    pub fn sampled(&self, ty: Type) -> Type {
        match *self.forest.former(ty) {
            Former::Refine(Type::TREE, _) => ty,
            Former::Refine(base, _) | Former::Quotient(base, _) => self.sampled(base),
            _ => ty,
        }
    }

    /// The values of an expression in one block.
    pub fn column(&mut self, expr: Tree, block: u32) -> Column {
        self.tests.work += 3;
        if let Some(column) = self.tests.columns.get(&(expr, block)) {
            return column.clone();
        }
        self.tests.work += 20;
        let column = Rc::new(match self.forest.node(expr) {
            _ if self.forest.is_closed(expr) => [Some(expr); ROWS],
            Node::Symbol(number) => std::array::from_fn(|row| self.sample_cell(number, block, row)),
            Node::Call(..) => {
                let (head, arguments) = self.forest.spine(expr);
                self.apply_columns(head, &arguments, block)
            }
            node => self.apply_columns(Tree::LEAF, &node.children().collect::<Vec<_>>(), block),
        });
        self.tests.columns.insert((expr, block), column.clone());
        column
    }

    /// Where an atom holds in one block.
    pub fn truth(&mut self, atom: Atom, block: u32) -> Truth {
        self.tests.work += 3;
        if let Some(&truth) = self.tests.truths.get(&(atom, block)) {
            return truth;
        }
        let (lefts, rights, mut truth) =
            (self.column(atom.left, block), self.column(atom.right, block), Truth::default());
        for (row, (left, right)) in lefts.iter().zip(rights.iter()).enumerate() {
            match left.zip(*right).and_then(|(left, right)| self.same(atom.ty, left, right)) {
                Some(true) => truth.holds |= 1 << row,
                Some(false) => truth.fails |= 1 << row,
                None => {}
            }
        }
        self.tests.work += 20;
        self.tests.truths.insert((atom, block), truth);
        truth
    }

    /// The rows of a block in which all these atoms hold.
    pub fn rows_where(&mut self, atoms: &[Atom], block: u32) -> u32 {
        atoms.iter().fold(u32::MAX, |rows, &atom| if rows == 0 { 0 } else { rows & self.truth(atom, block).holds })
    }

    /// How many rows bear a guess out, unless one contradicts it. Counting stops at `enough`.
    pub fn support(&mut self, guess: &Guess, blocks: u32, enough: u32) -> Option<u32> {
        let (guess, mut support) = (&self.with_fields_selected(guess), 0);
        for block in 0..blocks {
            let rows = self.rows_where(&guess.premises, block);
            if rows != 0 {
                let truth = self.truth(guess.conclusion, block);
                if truth.fails & rows != 0 {
                    return None;
                }
                support += (truth.holds & rows).count_ones();
            }
            if support >= enough {
                break;
            }
        }
        Some(support)
    }

    /// A premise that a call has some shape would hardly ever hold of random fields, so the fields
    /// are taken from the call.
    fn with_fields_selected(&mut self, guess: &Guess) -> Guess {
        let (mut guess, forest) = (guess.clone(), &mut *self.forest);
        for index in 0..guess.premises.len() {
            let Atom { left: call, right: shape, .. } = guess.premises[index];
            if forest.is_closed(shape) || forest.has_call(shape) || !matches!(forest.node(call), Node::Call(..)) {
                continue;
            }
            let (mut changes, mut pending) = (Map::default(), vec![(shape, call)]);
            while let Some((part, value)) = pending.pop() {
                if forest.number(part).is_some() && !forest.mentions(call, part) {
                    changes.entry(part).or_insert(value);
                }
                for (child, selector) in forest.node(part).children().zip(SELECTORS) {
                    let selector = forest.ternary(selector);
                    pending.extend((!forest.is_closed(child)).then(|| (child, forest.call(selector, value))));
                }
            }
            guess
                .premises
                .iter_mut()
                .chain([&mut guess.conclusion])
                .for_each(|atom| *atom = replace_in(forest, *atom, &changes));
        }
        guess
    }

    /// The values of an expression in the first rows that meet some conditions.
    pub fn values_where(&mut self, expr: Tree, conditions: &[Atom]) -> Vec<Option<Tree>> {
        let guess =
            self.with_fields_selected(&Guess { premises: conditions.to_vec(), conclusion: equation(expr, expr) });
        let mut values = Vec::new();
        for block in 0..6 {
            let rows = self.rows_where(&guess.premises, block);
            if rows != 0 && values.len() < ROWS {
                let column = self.column(guess.conclusion.left, block);
                values.extend((0..ROWS).filter(|row| rows >> row & 1 == 1).map(|row| column[row]));
            }
        }
        values
    }

    /// Whether a guess looks true, on a few rows or on many.
    pub fn passes(&mut self, guess: &Guess, thorough: bool) -> bool {
        let (blocks, enough) = match (thorough, guess.premises.is_empty()) {
            (false, true) => (2, 24),
            (false, false) => (6, 20),
            (true, true) => (5, 120),
            (true, false) => (14, 120),
        };
        // A guess that its premises are never met can be contradicted, but not borne out.
        let is_denial = sides([&guess.conclusion]).all(|side| self.forest.is_closed(side));
        self.support(guess, blocks, enough).is_some_and(|support| is_denial || support >= if thorough { 6 } else { 3 })
    }

    /// The claim that a guess makes, with its variables in order of first occurrence.
    pub fn claim(&mut self, guess: &Guess) -> Claim {
        let variables = self.variables_of(guess);
        let typing = variables
            .iter()
            .filter_map(|&x| Some(Atom::new(self.variable_type(x).filter(|&ty| ty != Type::TREE)?, x, x)));
        let premises: Vec<Atom> = typing.chain(guess.premises.iter().copied()).collect();
        let numbers = self.forest.symbols(variables);
        close_over(self.forest, &numbers, &premises, &[guess.conclusion])
    }

    /// A test variable for each variable of a claim. Functions and streams that are the same share one.
    pub fn stand_ins(&mut self, claim: &Claim) -> Vec<Tree> {
        let mut variables: Vec<Tree> = Vec::new();
        for (number, ty) in (0..).zip(variable_types(self.forest, claim)) {
            let (own, sampled) = (self.forest.symbol(number), self.sampled(ty));
            let pairs = claim.premises.iter().filter(|atom| atom.right == own && is_typing(self.forest, atom));
            let partner = pairs.filter_map(|atom| variables.get(self.forest.number(atom.left)? as usize)).next();
            let partner = partner.copied().filter(|_| !self.forest.is_discrete(sampled));
            variables.push(partner.unwrap_or_else(|| self.fresh(sampled, &variables)));
        }
        variables
    }

    /// A guess for each conclusion of a claim.
    pub fn guesses(&mut self, claim: &Claim) -> Vec<Guess> {
        let variables = self.stand_ins(claim);
        let mut instances = |atoms: &[Atom]| -> Vec<Atom> {
            atoms.iter().map(|&atom| self.forest.instance(atom, &variables)).collect()
        };
        let (mut premises, conclusions) = (instances(&claim.premises), instances(&claim.conclusions));
        premises.retain(|atom| atom.left != atom.right || self.variable_type(atom.left) != Some(atom.ty));
        conclusions.into_iter().map(|conclusion| Guess { premises: premises.clone(), conclusion }).collect()
    }

    /// Whether some row contradicts a claim.
    pub fn contradicts(&mut self, claim: &Claim) -> bool {
        let coarse = claim.conclusions.iter().any(|atom| !self.forest.is_discrete(self.forest.base(atom.ty)));
        let blocks = if claim.variables == 0 || coarse { 1 } else { 3 };
        self.guesses(claim).iter().any(|guess| self.support(guess, blocks, u32::MAX).is_none())
    }

    fn apply_columns(&mut self, head: Tree, arguments: &[Tree], block: u32) -> [Option<Tree>; ROWS] {
        let columns: Vec<Column> = [&head].into_iter().chain(arguments).map(|&part| self.column(part, block)).collect();
        let mut cut_off = 0;
        std::array::from_fn(|row| {
            let values: Values = columns.iter().map(|column| column[row]).collect::<Option<_>>()?;
            // A run that is too long in some rows is likely to be so in the rest.
            let value = self.run(&values, if cut_off < 2 { interpret::FUEL } else { interpret::FUEL / 8 });
            cut_off += u32::from(value.is_none());
            value
        })
    }
}
