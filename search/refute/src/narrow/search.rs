//! A depth-first search over the constructors of holes, which jumps back over the choices that a
//! failure does not rest on.

use super::code::{Node, NodeId, TRUE};
use super::goal::Goal;
use super::graph::{Graph, Halt, Mark};
use super::levels::Levels;
use super::rounds::{Bounds, Policy, Rounds, UNSURE};
use crate::Progress;
use crate::judge::{Effort, Failure, Finding};
use crate::lab::{Instance, Lab};
use crate::suspects::Suspect;
use treecert_kernel::{Forest, Node as Shape, Tree};

/// How many units of the graph's work take as long as one step of the budget.
const WORK_PER_STEP: u64 = 2;
/// How many choices one branch may hold.
const CHOICES: usize = 6000;

#[derive(Clone, Copy, Debug)]
struct Hole {
    kind: usize,
    /// How many holes of its family it lies directly within.
    depth: usize,
    /// The level of the choice that made it.
    parent: Option<usize>,
    /// The level at which it was filled, if that level is still its own.
    level: usize,
}

/// Levels whose choices cannot all stand, within some bounds.
#[derive(Clone, Copy, Debug, Default)]
struct Conflict {
    levels: Levels,
    bounds: Bounds,
}

impl Conflict {
    /// For a failure that cannot be explained.
    const ANY: Conflict = Conflict { levels: Levels::ALL, bounds: UNSURE };
}

/// A hole that is being filled, with the state from before.
#[derive(Debug)]
struct Level {
    hole: usize,
    node: NodeId,
    choice: usize,
    mark: Mark,
    holes: usize,
    tests: usize,
    size: usize,
    /// Where its untried choices start in [`Search::untried`].
    untried: usize,
    /// Why the choices tried so far failed.
    conflict: Conflict,
}

enum State {
    /// A test needs this hole.
    Needs(NodeId),
    /// No test is false or waits, so this may be a witness.
    Candidate,
    /// [`Search::conflict`] says why.
    Failed,
}

#[derive(Debug)]
pub(super) struct Search {
    graph: Graph,
    start: Mark,
    rounds: Rounds,
    /// The work at which the round began, or `None` between rounds.
    began: Option<u64>,
    holes: Vec<Hole>,
    /// The nodes that must all be `true`.
    tests: Vec<NodeId>,
    levels: Vec<Level>,
    untried: Vec<usize>,
    /// How much larger than the smallest instance the choices have made this one.
    size: usize,
    conflict: Conflict,
    /// The work that the tests get after one choice.
    fuel: u64,
    cut_off: u64,
    unconfirmed: u64,
    fields: Vec<NodeId>,
}

impl Search {
    pub fn new(goal: &Goal, policy: Policy, avoided: Option<Suspect>) -> Search {
        let mut graph = Graph::new(&goal.program);
        let (start, rounds) = (graph.mark(), Rounds::new(goal, policy, avoided));
        let (holes, tests, levels, untried, conflict, fields) = Default::default();
        let (began, size, fuel, cut_off, unconfirmed) = (None, 0, 4000, 0, 0);
        Search {
            graph,
            start,
            rounds,
            began,
            holes,
            tests,
            levels,
            untried,
            size,
            conflict,
            fuel,
            cut_off,
            unconfirmed,
            fields,
        }
    }

    pub fn advance(&mut self, lab: &mut Lab, goal: &Goal, until: u64) -> Progress {
        loop {
            let before = self.graph.work;
            let progress = self.step(lab, goal);
            self.graph.work += 12;
            lab.notes.spent += (self.graph.work - before) / WORK_PER_STEP;
            if !matches!(progress, Progress::Going) || lab.notes.spent >= until {
                return progress;
            }
        }
    }

    /// Runs the tests, and makes the next choice.
    fn step(&mut self, lab: &mut Lab, goal: &Goal) -> Progress {
        let began = self.began.unwrap_or_else(|| self.begin(goal));
        let mut found = None;
        match self.check(goal) {
            State::Needs(node) => self.branch(goal, node),
            State::Candidate => {
                found = self.confirm(lab, goal);
                self.conflict = Conflict::ANY;
            }
            State::Failed => {}
        }
        let (going, work) = (self.choose(lab.forest(), goal), self.graph.work - began);
        if !going || work > self.rounds.patience {
            self.began = None;
            if !self.rounds.next((!going).then_some(self.conflict.bounds), work) && found.is_none() {
                return Progress::Done;
            }
        }
        found.map_or(Progress::Going, Progress::Found)
    }

    fn begin(&mut self, goal: &Goal) -> u64 {
        self.graph.undo(self.start);
        self.graph.guessing = self.rounds.guessing;
        self.holes.clear();
        self.tests.clear();
        self.levels.clear();
        self.untried.clear();
        self.size = 0;
        let unknowns: Vec<NodeId> = goal.unknowns.iter().map(|&kind| self.hole(goal, kind, 0, None)).collect();
        for &test in &goal.tests {
            self.tests.push(self.graph.call(&goal.program, test, &unknowns));
        }
        if self.rounds.conclusion_first {
            self.tests.rotate_right(1);
        }
        *self.began.insert(self.graph.work)
    }

    fn hole(&mut self, goal: &Goal, kind: usize, depth: usize, parent: Option<usize>) -> NodeId {
        let node = self.graph.add(Node::Hole(self.holes.len() as u32));
        self.holes.push(Hole { kind, depth, parent, level: usize::MAX });
        for &predicate in &goal.kinds[kind].predicates {
            self.tests.push(self.graph.call(&goal.program, predicate, &[node]));
        }
        node
    }

    fn check(&mut self, goal: &Goal) -> State {
        // Now and then a run gets much more, in case the fuel is too little for this claim.
        let fuel = self.fuel << (self.cut_off + 1).trailing_zeros().min(8);
        let (mut needed, mut halted) = (None, None);
        for index in 0..self.tests.len() {
            let before = self.graph.work;
            self.graph.limit = before + fuel;
            self.graph.work += 1;
            let value = match self.graph.test(&goal.program, self.tests[index]) {
                Ok(value) => value,
                Err(halt) => {
                    halted = Some(halt);
                    if halt == Halt::Opaque { continue } else { break }
                }
            };
            self.fuel = self.fuel.max(2 * (self.graph.work - before)).min(1 << 17);
            if let Some(need) = self.graph.need(value.node) {
                needed = needed.or(Some(need.hole));
            } else if value.node != TRUE {
                // The test of a predicate is there only because its hole is.
                let maker = self.levels.partition_point(|level| level.tests <= index).checked_sub(1);
                let levels = self.graph.explain(value.reason).with(&maker.map(Levels::only).unwrap_or_default());
                self.conflict = Conflict { levels, bounds: 0 };
                return State::Failed;
            }
        }
        let crowded = self.levels.len() >= CHOICES || self.graph.is_full();
        match (halted, needed) {
            (None | Some(Halt::Opaque), None) => return State::Candidate,
            (None | Some(Halt::Opaque), Some(hole)) if !crowded => return State::Needs(hole),
            _ => self.cut_off += u64::from(halted == Some(Halt::Fuel)),
        }
        self.conflict = Conflict::ANY;
        State::Failed
    }

    /// Opens a level for a hole, and leaves a conflict that makes `choose` stop there.
    fn branch(&mut self, goal: &Goal, node: NodeId) {
        let Node::Hole(number) = self.graph.node(node) else { unreachable!("a run waits for a hole") };
        let (hole, untried, level) = (number as usize, self.untried.len(), self.levels.len());
        let Hole { kind, depth, parent, .. } = self.holes[hole];
        self.holes[hole].level = level;
        let bounds = self.rounds.order(&goal.kinds[kind], depth, self.size, &mut self.untried);
        self.conflict = Conflict { levels: Levels::only(level).with(&Levels::only(parent.unwrap_or(level))), bounds };
        let (mark, holes, tests, size) = (self.graph.mark(), self.holes.len(), self.tests.len(), self.size);
        self.levels.push(Level {
            hole,
            node,
            choice: 0,
            mark,
            holes,
            tests,
            size,
            untried,
            conflict: Conflict::default(),
        });
    }

    /// Takes the next choice at the latest level of the conflict. Says whether there was one.
    fn choose(&mut self, forest: &Forest, goal: &Goal) -> bool {
        // A bound on the whole size rests on every choice, so no reasons are kept under it.
        let jumping = self.rounds.policy != Policy::Size;
        while let Some(number) = self.levels.len().checked_sub(1) {
            let level = &mut self.levels[number];
            if !jumping || self.conflict.levels.contains(number) {
                level.conflict.levels = level.conflict.levels.with(&self.conflict.levels);
                level.conflict.bounds |= self.conflict.bounds;
                if self.untried.len() > level.untried {
                    level.choice = self.untried.pop().expect("an untried choice");
                    self.fill(forest, goal, number, jumping);
                    return true;
                }
                self.conflict = level.conflict;
            }
            self.untried.truncate(level.untried);
            self.levels.pop();
        }
        false
    }

    fn fill(&mut self, forest: &Forest, goal: &Goal, number: usize, jumping: bool) {
        let Level { hole, node, choice, mark, holes, tests, size, .. } = self.levels[number];
        self.graph.undo(mark);
        self.holes.truncate(holes);
        self.tests.truncate(tests);
        let Hole { kind, depth, .. } = self.holes[hole];
        let (family, choice) = (goal.kinds[kind].family, &goal.kinds[kind].choices[choice]);
        self.size = size + choice.excess;
        self.fields.clear();
        for &field in &choice.fields {
            let depth = if goal.kinds[field].family == family { depth + 1 } else { 0 };
            let field = self.hole(goal, field, depth, Some(number));
            self.fields.push(field);
        }
        let value = if choice.fields.is_empty() { choice.constant } else { self.build(forest, choice.constructor.1) };
        self.graph.fill(node, value, jumping.then_some(number));
    }

    fn build(&mut self, forest: &Forest, shape: Tree) -> NodeId {
        self.graph.work += 1;
        let node = match forest.node(shape) {
            Shape::Symbol(field) => return self.fields[field as usize],
            Shape::Stem(a) => Node::Stem(self.build(forest, a)),
            Shape::Fork(a, b) => Node::Fork(self.build(forest, a), self.build(forest, b)),
            _ => return TRUE,
        };
        self.graph.add(node)
    }

    /// The value of a hole, with the smallest values for those within it that nothing has needed.
    fn value(&self, lab: &mut Lab, goal: &Goal, kind: usize, hole: Option<usize>) -> Option<Tree> {
        let level = hole.and_then(|hole| self.levels.get(self.holes[hole].level).filter(|level| level.hole == hole));
        let choice = goal.kinds[kind].choices.get(level.map_or(0, |level| level.choice))?;
        let field = |(index, &kind)| self.value(lab, goal, kind, level.map(|level| level.holes + index));
        let fields = choice.fields.iter().enumerate().map(field).collect::<Option<Vec<Tree>>>()?;
        Some(lab.fill(choice.constructor.1, &fields))
    }

    fn confirm(&mut self, lab: &mut Lab, goal: &Goal) -> Option<Box<Failure>> {
        let unknown = |(hole, &kind)| self.value(lab, goal, kind, Some(hole));
        let unknowns = goal.unknowns.iter().enumerate().map(unknown).collect::<Option<Vec<Tree>>>()?;
        // A candidate may diverge where it is run strictly, so only a few get the greatest efforts.
        let rarity = self.unconfirmed.trailing_zeros() / 2;
        let effort = Effort::allowing(4 * lab.notes.longest_run).max(Effort(2 + rarity.min(4)));
        self.unconfirmed += 1;
        goal.instances.iter().find_map(|(conclusion, places)| {
            let values = places.iter().map(|sides| sides.map(|unknown| unknowns[unknown])).collect();
            let instance = Instance { conclusion: *conclusion, values };
            match lab.judge(&instance, effort) {
                Finding::Fails(failure) => return Some(failure),
                Finding::Unsure(_) => lab.tally(&instance, true),
                Finding::Passes => {}
            }
            None
        })
    }
}
