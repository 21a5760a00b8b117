//! The state of one claim's proof search, and the meter that bounds it.

use crate::branch::Rules;
use crate::discover::Sort;
use crate::expr::variable_types;
use crate::graph::Graph;
use crate::lemmas::{LemmaId, Lemmas};
use crate::program::{Decision, Programs};
use crate::prove::{Record, Task};
use crate::report::Notes;
use crate::rival::Rival;
use crate::testing::{Guess, Tester, Tests};
use crate::types::Types;
use std::mem::{swap, take};
use treecert_eval::Evaluator;
use treecert_kernel::{Claim, Forest, Former, Map, Set, Tree, Type};
use treecert_problem::{Budget, Lemma, Problem};

/// Testing stops the prover once the forest has this many nodes, which is about 300 MiB.
const MAX_FOREST: usize = 5_000_000;

/// All that the prover knows. It takes over the problem's forest while it works.
pub struct Prover {
    pub forest: Forest,
    pub programs: Programs,
    pub lemmas: Lemmas,
    pub tests: Tests,
    pub rules: Rules,
    /// The types that the source gives each function.
    pub declared: Map<Tree, Vec<Type>>,
    /// The functions whose signatures some proof has used, to build guesses from.
    pub sorts: Vec<Sort>,
    /// The type of each term that has been asked about since the last sort was added.
    pub typed: Map<Tree, Type>,
    /// The rules that have been noted among the sorts.
    pub sorted: Set<u32>,
    /// The general form of each guess that has been looked at.
    pub generalized: Map<(Guess, bool), Option<Guess>>,
    /// The term found to be equal to a pattern, at a level and with so many sorts.
    pub synthesized: Map<(Tree, u8, usize), Option<Tree>>,
    /// The claims being proved, each for the sake of the one before.
    pub tasks: Vec<Task>,
    pub records: Map<Claim, Record>,
    /// The number of laws and the level at which each claim last failed with no lemma guessed.
    pub plain_failures: Map<Claim, (usize, u8)>,
    /// The lemmas that were proved on a guess.
    pub guessed: Set<LemmaId>,
    /// The task that must start again, because those above it turned out to be its partners.
    pub unwinding: Option<usize>,
    /// The variable and the measure that the user named.
    pub hints: (Option<u32>, Vec<Tree>),
    /// How hard the present stage tries. At level 0 no lemma is guessed.
    pub level: u8,
    pub notes: Notes,
    /// Each closed call that was evaluated, or else the steps in which it did not finish.
    pub computed: Map<Tree, Result<Decision, u64>>,
    pub evaluator: Option<Box<Evaluator>>,
    /// How many rule instances are waiting for their premises.
    pub nesting: u8,
    /// Steps that no other counter holds.
    pub steps: u64,
    #[cfg(feature = "trace")]
    pub names: Map<Tree, String>,
    has_given_lemmas: bool,
    limit: u64,
    budget: Budget,
    rival: Option<Box<Rival>>,
}

impl Prover {
    /// A prover for the claim of a problem, which it can work on once it has the problem's forest.
    pub fn new(problem: &mut Problem, lemmas: &[Lemma]) -> Prover {
        let types = types_in(problem);
        let programs = Programs::new(problem, &types);
        let mut tests = Tests::default();
        tests.candidates = candidates(&mut problem.forest, &types);
        let mut declared: Map<Tree, Vec<Type>> = Map::default();
        for definition in &problem.definitions {
            declared.entry(definition.tree).or_default().extend(&definition.signatures);
        }
        let mut prover = Prover {
            forest: Forest::default(),
            programs,
            lemmas: Lemmas::default(),
            tests,
            rules: Rules::default(),
            declared,
            sorts: Vec::new(),
            typed: Map::default(),
            sorted: Set::default(),
            generalized: Map::default(),
            synthesized: Map::default(),
            tasks: Vec::new(),
            records: Map::default(),
            plain_failures: Map::default(),
            guessed: Set::default(),
            unwinding: None,
            hints: (problem.induction, problem.measure.clone()),
            level: 0,
            notes: Notes::default(),
            computed: Map::default(),
            evaluator: None,
            nesting: 0,
            steps: 0,
            #[cfg(feature = "trace")]
            names: problem.definitions.iter().map(|known| (known.tree, known.name.clone())).collect(),
            has_given_lemmas: !lemmas.is_empty(),
            limit: u64::MAX,
            budget: Budget::of(u64::MAX),
            rival: None,
        };
        swap(&mut prover.forest, &mut problem.forest);
        let given = lemmas.iter().map(|lemma| prover.lemmas.given(lemma.claim.clone(), lemma.certificate));
        given.collect::<Vec<_>>().into_iter().for_each(|lemma| prover.learn(lemma));
        swap(&mut prover.forest, &mut problem.forest);
        prover
    }

    /// Does a job while the refuter takes its turns, both within one budget.
    pub fn against<T>(
        &mut self,
        rival: Box<Rival>,
        budget: &Budget,
        job: impl FnOnce(&mut Prover) -> T,
    ) -> (T, Box<Rival>) {
        (self.rival, self.budget) = (Some(rival), budget.clone());
        (job(self), self.rival.take().expect("no job takes the refuter away"))
    }

    /// Does a job as if no lemma had been given, unless none was, and then forgets what it learned.
    pub fn without_given_lemmas<T>(&mut self, job: impl FnOnce(&mut Prover) -> Option<T>) -> Option<T> {
        if !self.has_given_lemmas {
            return None;
        }
        let kept =
            (take(&mut self.rules), take(&mut self.records), take(&mut self.plain_failures), take(&mut self.sorted));
        let vocabulary = (take(&mut self.sorts), take(&mut self.typed), take(&mut self.synthesized));
        let found = job(self);
        (self.rules, self.records, self.plain_failures, self.sorted) = kept;
        (self.sorts, self.typed, self.synthesized) = vocabulary;
        found
    }

    /// Does a job in at most this many steps.
    pub fn capped<T>(&mut self, steps: u64, job: impl FnOnce(&mut Prover) -> T) -> T {
        let outer = self.limit;
        self.limit = outer.min(self.spent().saturating_add(steps));
        let result = job(self);
        self.limit = outer;
        result
    }

    /// How deep the lemmas for the claim itself may nest at the present level.
    pub fn full_depth(&self) -> u8 {
        if self.level == 0 { 0 } else { 3 + self.level }
    }

    /// The steps taken so far. A unit of work in a graph or a test takes about two.
    pub fn spent(&self) -> u64 {
        2 * (self.steps + self.tests.work + self.programs.firings * 3)
    }

    /// The steps that the job in hand has left.
    pub fn remaining(&self) -> u64 {
        match &self.rival {
            Some(rival) if rival.found.is_some() => 0,
            Some(rival) => self.limit.min(self.budget.steps.saturating_sub(rival.spent)).saturating_sub(self.spent()),
            None => self.limit.saturating_sub(self.spent()),
        }
    }

    /// Whether testing has filled the memory that it may use.
    fn is_full(&self) -> bool {
        self.tests.newest.is_some_and(|newest| newest.index() > MAX_FOREST)
    }

    /// Whether the job in hand must stop.
    pub fn must_stop(&self) -> bool {
        self.remaining() == 0 || self.unwinding.is_some() || self.is_full() || self.budget.interrupted()
    }

    /// Pays for the work done in a graph, and tells whether the job in hand must stop.
    pub fn charge(&mut self, graph: &mut Graph) -> bool {
        self.steps += take(&mut graph.work);
        let spent = self.spent();
        if let Some(rival) = self.rival.as_mut().filter(|rival| spent >= rival.due && rival.found.is_none()) {
            rival.interleave(spent, &self.budget);
        }
        self.must_stop()
    }

    /// The tests, ready to run.
    pub fn tester(&mut self) -> Tester<'_> {
        Tester { forest: &mut self.forest, programs: &mut self.programs, tests: &mut self.tests }
    }
}

/// Every type that a problem mentions, those of its variables first.
fn types_in(problem: &Problem) -> Vec<Type> {
    let (forest, claim) = (&problem.forest, &problem.claim);
    let stated = claim.premises.iter().chain(&claim.conclusions).map(|atom| atom.ty);
    let signatures = problem.definitions.iter().flat_map(|definition| definition.signatures.iter().copied());
    let mut types = Vec::new();
    for ty in variable_types(forest, claim).into_iter().chain(stated).chain(problem.types.clone()).chain(signatures) {
        if !types.contains(&ty) {
            let new: Vec<Type> = forest.components(ty).into_iter().filter(|part| !types.contains(part)).collect();
            types.extend(new);
        }
    }
    types
}

/// The types that inference may choose. One with a single member fits too many values by chance.
fn candidates(forest: &mut Forest, types: &[Type]) -> Vec<Type> {
    let common = [forest.natural(), forest.boolean()];
    let is_useful = |ty: &Type| match forest.former(*ty) {
        Former::Data(..) => forest.cases(*ty).len() > 1 || forest.cases(*ty).iter().any(|case| !case.fields.is_empty()),
        former => matches!(former, Former::Codata(..)),
    };
    let mut found: Vec<Type> = types.iter().copied().filter(is_useful).collect();
    found.extend(common.iter().filter(|ty| !types.contains(ty)));
    found.sort_by_key(|&ty| !forest.is_discrete(ty));
    found
}
