//! What every strategy works with: the problem, an evaluator, a meter, and what is known so far.

use crate::members::Catalog;
use crate::suspects::Suspects;
use treecert_eval::Evaluator;
use treecert_kernel::{Atom, Claim, Forest, Former, Map, Set, Tree, Type};
use treecert_problem::{Problem, typings};

/// The two sides of an argument. Those of a variable are identical.
pub(crate) type Pair = [Tree; 2];

/// A place for a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub ty: Type,
    /// Whether its sides may differ.
    pub paired: bool,
}

impl Slot {
    pub fn new(forest: &Forest, ty: Type, paired: bool) -> Slot {
        Slot { ty, paired: paired && !forest.is_discrete(ty) }
    }
}

/// Values for the variables, then for the leading arrows of one conclusion.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub conclusion: usize,
    pub values: Vec<Pair>,
}

/// The slots of an instance of one conclusion, and the type that is left under its arrows.
pub(crate) fn slots(forest: &Forest, claim: &Claim, conclusion: usize) -> (Vec<Slot>, Type) {
    let variable = |typing: Option<usize>| typing.map_or(Type::TREE, |premise| claim.premises[premise].ty);
    let mut slots: Vec<Slot> =
        typings(forest, claim).into_iter().map(|typing| Slot::new(forest, variable(typing), false)).collect();
    let mut ty = claim.conclusions[conclusion].ty;
    while let Former::Arrow(domain, codomain) = *forest.former(ty) {
        slots.push(Slot::new(forest, domain, true));
        ty = codomain;
    }
    (slots, ty)
}

/// The bytes that one run may hold. The kernel could not replay a run that needs much more.
const RUN_MEMORY: usize = 16 << 20;
/// How many rule firings take as long as one step of the budget.
pub(crate) const FIRINGS_PER_STEP: u64 = 3;

/// What lasts from turn to turn.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    evaluator: Option<Evaluator>,
    /// The steps spent so far.
    pub spent: u64,
    /// The rule firings of the longest run that finished.
    pub longest_run: u64,
    /// The newest tree that a run has met.
    newest: usize,
    /// About how many nodes the runs and their arguments have added to the forest.
    pub planted: usize,
    pub catalog: Catalog,
    pub suspects: Suspects,
    /// Atoms of values that hold with no lemma.
    pub holding: Set<Atom>,
    /// For an atom of values that was tested as a premise, the lemmas it needs, or `None` if it failed.
    pub admitted: Map<Atom, Option<Vec<Atom>>>,
    /// Atoms for which no lemma was found.
    pub refused: Set<Atom>,
}

/// A problem and the notes on it.
pub(crate) struct Lab<'a> {
    pub problem: &'a mut Problem,
    pub notes: &'a mut Notes,
}

impl Lab<'_> {
    pub fn forest(&mut self) -> &mut Forest {
        &mut self.problem.forest
    }

    pub fn spend(&mut self, steps: usize) {
        self.notes.spent += steps as u64;
    }

    pub fn slots(&self, conclusion: usize) -> Vec<Slot> {
        slots(&self.problem.forest, &self.problem.claim, conclusion).0
    }

    /// The value of a closed expression, unless it takes more firings than this.
    pub fn run(&mut self, expression: Tree, firings: u64) -> Option<Tree> {
        if !self.problem.forest.has_call(expression) {
            return Some(expression);
        }
        let notes = &mut *self.notes;
        let evaluator = notes.evaluator.get_or_insert_with(|| Evaluator::with_memory_limit(RUN_MEMORY));
        let mut left = firings;
        let value = evaluator.evaluate(&mut self.problem.forest, expression, &mut left).ok();
        notes.spent += 40 + (firings - left) / FIRINGS_PER_STEP;
        // Others add to the forest too, so a long way to the expression is not all its own.
        notes.planted += expression.index().saturating_sub(notes.newest).min(256);
        notes.newest = notes.newest.max(expression.index());
        if let Some(value) = value {
            let added = value.index().saturating_sub(notes.newest);
            notes.longest_run = notes.longest_run.max(firings - left);
            notes.spent += 8 * added as u64;
            (notes.planted, notes.newest) = (notes.planted + added, notes.newest + added);
        }
        value
    }

    /// An expression or a shape with these trees for its symbols.
    pub fn fill(&mut self, open: Tree, values: &[Tree]) -> Tree {
        let before = self.problem.forest.work();
        let filled = self.problem.forest.substitute(open, values).expect("a value for each symbol");
        self.notes.spent += 2 + 4 * (self.problem.forest.work() - before);
        filled
    }
}
