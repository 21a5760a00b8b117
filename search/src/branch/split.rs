//! Chooses what to split on, and proves each case.
//!
//! A split never turns a provable goal into one that is not, so a choice is never taken back.

use super::{Effort, Goal, Mode, Room, Standing, Stuck};
use crate::graph::{Action, Case, Closed, End, Graph, Need, Same, Status, Term, Terms, Why};
use crate::prover::Prover;
use crate::types::Types;
use treecert_kernel::Type;

/// How many splits may lie between a claim's variable and one that a function insists on.
const MAX_PIECE_DEPTH: u8 = 6;

/// A call that waits for a shape.
#[derive(Clone, Copy)]
struct Waiting {
    blocker: Term,
    /// Whether it has matched something already.
    begun: bool,
    /// Whether its result is known.
    is_hypothesis: bool,
    /// Whether it takes a step of a stream.
    is_step: bool,
    generation: u8,
}

impl Prover {
    /// A split that the goal or its functions plainly ask for.
    pub(super) fn needed_split(&mut self, g: &mut Graph, standing: &Standing, room: Room) -> Option<Same> {
        if let Some(fact) = self.doubtful_fact(g) {
            return Some(fact);
        }
        let (waiting, is_undefined) = (self.waiting(g), matches!(standing, Standing::Undefined(_)));
        let induction = self.tasks.last().and_then(|task| task.induction_variable(&self.forest));
        let mut chosen = induction.map(|number| g.variables[number as usize].term).filter(|&term| {
            let is_forced = (is_undefined || self.level > 1) && self.data_fact(g, term).is_some();
            !g.has_shape(term) && (is_forced || waiting.iter().any(|call| g.equal(call.blocker, term)))
        });
        // A step that waits for something shows its next state only in each case of that.
        let steps = waiting.iter().filter(|call| call.is_step && call.generation == 0).map(|call| call.blocker);
        chosen = chosen.or(steps.into_iter().find(|&term| self.data_fact(g, term).is_some() && depth(g, term) < 2));
        // Until a call is known to finish, its premises are all that rules out the cases in which it does not.
        let premises = waiting.iter().filter(|call| is_undefined && call.is_hypothesis && call.generation == 0);
        let is_near =
            |call: &&Waiting| g.variable_in(call.blocker).is_some() && depth(g, call.blocker) <= u8::from(call.begun);
        chosen = chosen
            .or(premises.filter(is_near).map(|call| call.blocker).find(|&term| self.data_fact(g, term).is_some()));
        chosen = chosen.or_else(|| match *standing {
            Standing::Undefined(Stuck::Shape(term, _)) => Some(term).filter(|&term| depth(g, term) < MAX_PIECE_DEPTH),
            Standing::Unequal(_, Stuck::Shape(term, _), _) => {
                let is_known = g.variable_in(term).is_some() || self.data_fact(g, term).is_some();
                Some(term).filter(|&term| is_known && depth(g, term) < MAX_PIECE_DEPTH / 2)
            }
            _ => None,
        });
        // A bound must be shown to hold, and a case in which it does not would only hide that.
        if chosen.is_none() && !(is_undefined && room.depth > 0) {
            let condition = waiting.iter().map(|call| call.blocker).find(|&term| self.is_finite(g, term));
            chosen = condition.map(|condition| self.compared_with_constant(g, condition).unwrap_or(condition));
        }
        self.subject(g, chosen?)
    }

    /// A split that lets a function finish the pattern that it has begun to match, or a hypothesis
    /// be used, and the room that it leaves.
    pub(super) fn likely_split(&mut self, g: &mut Graph, room: Room) -> Option<(Same, Room)> {
        let begun = self.waiting(g).into_iter().filter(|call| call.begun && call.generation == 0 && room.eager > 0);
        let variables: Terms = begun.filter_map(|call| root_variable(g, call.blocker)).collect();
        let is_data = |term: &Term| {
            self.data_fact(g, *term).is_some() || g.same.iter().all(|fact| !self.forest.is_recursive(fact.ty))
        };
        let variable =
            variables.into_iter().filter(is_data).filter(|&term| depth(g, term) < 2).min_by_key(|&term| depth(g, term));
        let chosen = variable.or_else(|| self.pending_condition(g, true))?;
        Some((self.subject(g, chosen)?, Room { eager: room.eager - u8::from(variable.is_some()), ..room }))
    }

    /// A call that blocks another. Its cases often settle at once what those of its arguments never would.
    pub(super) fn blocking_call(&self, g: &Graph) -> Option<Same> {
        let waiting =
            self.waiting(g).into_iter().filter(|call| call.generation == 0 && (call.begun || call.is_hypothesis));
        waiting.filter(|call| g.variable_in(call.blocker).is_none()).find_map(|call| self.data_fact(g, call.blocker))
    }

    /// Splits on whatever blocks the most, for want of anything better.
    pub(super) fn split_freely(
        &mut self,
        g: &mut Graph,
        goal: &Goal,
        standing: &Standing,
        start: u32,
        mut room: Room,
    ) -> Option<Closed> {
        let waiting: Vec<Waiting> = self.waiting(g).into_iter().filter(|call| call.generation == 0).collect();
        let blocked = |term: Term| waiting.iter().filter(|call| g.equal(call.blocker, term)).count();
        let variables = waiting.iter().map(|call| call.blocker).filter(|&term| g.variable_in(term).is_some());
        let variables = variables.filter(|&term| {
            self.data_fact(g, term).is_some() || g.facts_of(term).all(|fact| self.forest.is_discrete(fact.ty))
        });
        // A premise that has been unfolded once into another function needs a second step to come round.
        let is_half_assumed = |term: Term| {
            depth(g, term) == 1 && waiting.iter().any(|call| call.is_hypothesis && g.equal(call.blocker, term))
        };
        let rank = |&term: &Term| {
            (
                self.data_fact(g, term).is_none(),
                !is_half_assumed(term),
                depth(g, term),
                std::cmp::Reverse(blocked(term)),
            )
        };
        let mut chosen = variables.min_by_key(rank).filter(|_| room.free > 0);
        if chosen.is_some() {
            // A goal that was split for no good reason seldom suggests a good lemma.
            room = Room { free: room.free - 1, depth: room.depth.saturating_sub(3), calls: 0, ..room };
        } else {
            // A case of a call is a hypothesis that few tests meet, so nothing more is guessed.
            room.depth = 0;
            let sides = match *standing {
                Standing::Unequal(_, Stuck::Atom(_, left, right), _) => vec![left, right],
                _ => vec![],
            };
            chosen =
                sides.into_iter().find(|&side| self.is_finite(g, side)).or_else(|| self.pending_condition(g, false));
        }
        let Some(subject) = chosen.and_then(|term| self.subject(g, term)) else {
            self.note_stuck(g, standing, false);
            return None;
        };
        self.split(g, goal, subject, start, room)
    }

    /// Proves the goal in each case of a fact.
    pub(super) fn split(&mut self, g: &mut Graph, goal: &Goal, fact: Same, start: u32, room: Room) -> Option<Closed> {
        let room = Room { splits: room.splits.checked_sub(1)?, ..room };
        let mut needs = g.reasons(fact.why).to_vec();
        needs.extend([Need::exists(fact.left), Need::exists(fact.right)]);
        for index in 0..g.same.len() {
            let other = g.same[index];
            g.same[index].opened |=
                other.ty == fact.ty && g.equal(other.left, fact.left) && g.equal(other.right, fact.right);
            g.same[index].opened |=
                other.ty == fact.ty && g.equal(other.left, fact.right) && g.equal(other.right, fact.left);
        }
        let mut cases = Vec::new();
        for index in 0..self.forest.cases(fact.ty).len() {
            g.work += 20 + g.len() as u64;
            self.charge(g);
            let mut case = g.clone();
            let entered = case.log(Action::Case, &[]);
            let names = self.enter_case(&mut case, fact, index, entered)?;
            let mut closed = self.solve(&mut case, goal.clone(), g.now() + 1, room)?;
            self.charge(&mut case);
            // A proof that never used its case is a proof of them all.
            if !closed.needs.contains(&entered) {
                let mut whole = g.finish(&mut self.forest, start, closed.needs, closed.script.end);
                whole.script.lines.append(&mut closed.script.lines);
                return Some(whole);
            }
            needs.extend(closed.needs.into_iter().filter(|&need| need != entered));
            cases.push(Case { names, script: closed.script });
        }
        let atom = g.atom(&mut self.forest, fact.ty, fact.left, fact.right);
        Some(g.finish(&mut self.forest, start, needs, End::Split(atom, cases)))
    }

    /// How many of the goal's own calls wait for each variable of the claim.
    pub fn blocked_counts(&self, g: &Graph, standing: &Standing) -> Vec<usize> {
        let mut blockers: Vec<Term> =
            self.waiting(g).iter().filter(|call| call.generation == 0).map(|call| call.blocker).collect();
        if let Standing::Undefined(Stuck::Shape(term, _)) | Standing::Unequal(_, Stuck::Shape(term, _), _) = *standing {
            blockers.push(term);
        }
        g.variables
            .iter()
            .map(|variable| blockers.iter().filter(|&&term| g.equal(term, variable.term)).count())
            .collect()
    }

    /// Gives both sides one constructor's shape, and returns the variable for each name that the kernel adds.
    fn enter_case(&mut self, g: &mut Graph, fact: Same, index: usize, entered: Need) -> Option<Vec<u32>> {
        let case = self.forest.cases(fact.ty)[index].clone();
        let origin = g.variable_in(fact.left).and_then(|number| g.variables[number as usize].origin);
        let depth = depth(g, fact.left) + u8::from(fact.ty == Type::TREE || self.forest.is_recursive(fact.ty));
        let (mut names, mut lefts, mut rights) = (Vec::new(), Terms::new(), Terms::new());
        g.was_split = true;
        for &ty in &case.fields {
            let depth = if self.forest.same_group(fact.ty, ty) { depth } else { depth.min(1) };
            names.push(g.variables.len() as u32);
            let left = g.add_variable(depth, origin, &[entered]);
            let right = if self.forest.is_discrete(ty) { left } else { g.add_variable(depth, origin, &[entered]) };
            names.push(g.variables.len() as u32 - 1);
            self.assume(g, (ty, left, right), &[entered]);
            lefts.push(left);
            rights.push(right);
        }
        for (side, fields) in [(fact.left, lefts), (fact.right, rights)] {
            let mut needs = vec![entered];
            let shape = self.define(g, case.shape, &fields, Mode::Given(entered), &mut needs).ok()?;
            g.merge(&mut self.forest, side, shape, &needs);
        }
        g.retry_failed();
        Some(names)
    }

    /// The fact to split for the shape of a node: one at a data type, or else the node's being a tree.
    fn subject(&mut self, g: &mut Graph, term: Term) -> Option<Same> {
        if g.has_shape(term) {
            return None;
        }
        self.give_type(g, term, Effort::Full);
        let found = self.data_fact(g, term);
        if found.is_none() && g.facts_of(term).any(|fact| !self.forest.is_discrete(fact.ty)) {
            self.note_inspected(g, term);
            return None;
        }
        Some(found.unwrap_or(Same { ty: Type::TREE, left: term, right: term, why: Why::default(), opened: false }))
    }

    /// The variable that a condition compares with small constants alone. Its cases say more than the condition's.
    fn compared_with_constant(&self, g: &Graph, condition: Term) -> Option<Term> {
        g.members(condition).find_map(|call| {
            let Status::Blocked(blocker, _) = g[call].status else { return None };
            let is_small = |part: &Term| g.value(*part).is_some_and(|tree| self.forest.size(tree) < 10);
            let others: Terms = g[call].parts()[1..].iter().copied().filter(|&part| !g.equal(part, blocker)).collect();
            let is_data =
                g.variable_in(blocker).is_some() && self.data_fact(g, blocker).is_some() && !g.has_shape(blocker);
            (is_data && !others.is_empty() && others.iter().all(is_small) && depth(g, blocker) < MAX_PIECE_DEPTH)
                .then_some(blocker)
        })
    }

    /// A fact at a data type, by choice one that relates the node to another.
    fn data_fact(&self, g: &Graph, term: Term) -> Option<Same> {
        g.facts_of(term).filter(|fact| self.forest.is_data(fact.ty)).min_by_key(|fact| g.equal(fact.left, fact.right))
    }

    /// Whether a node has no shape yet, and a type that cannot be split for ever.
    fn is_finite(&mut self, g: &mut Graph, term: Term) -> bool {
        if g.has_shape(term) {
            return false;
        }
        if g.facts_of(term).next().is_none() {
            self.give_type(g, term, Effort::Full);
        }
        self.data_fact(g, term).is_some_and(|fact| !self.forest.is_recursive(fact.ty))
    }

    /// A fact at an empty type, or about a value whose shape is known without telling its constructor.
    fn doubtful_fact(&mut self, g: &mut Graph) -> Option<Same> {
        self.open_data(g);
        let is_doubtful =
            |fact: &&Same| self.forest.cases(fact.ty).is_empty() || g.has_shape(fact.left) || g.has_shape(fact.right);
        g.same.iter().filter(|fact| !fact.opened && self.forest.is_data(fact.ty)).find(is_doubtful).copied()
    }

    fn pending_condition(&mut self, g: &mut Graph, of_hypothesis: bool) -> Option<Term> {
        let pending = g
            .pending
            .iter()
            .filter(|&&(term, is_hypothesis)| is_hypothesis == of_hypothesis && g[term].generation <= 1);
        let pending: Terms = pending.map(|&(term, _)| term).take(if of_hypothesis { 4 } else { 2 }).collect();
        pending.into_iter().find(|&term| self.is_finite(g, term))
    }

    /// The blocked calls of the goal, then those of the rules used on it.
    fn waiting(&self, g: &Graph) -> Vec<Waiting> {
        let describe = |term: Term| match g[term].status {
            Status::Blocked(blocker, found)
                if g[term].generation <= 1 && !g.has_shape(blocker) && blocker != g[term].parts()[0] =>
            {
                Some(Waiting {
                    blocker,
                    begun: found > 0,
                    is_hypothesis: g.has_shape(term),
                    is_step: g.value(g[term].parts()[0]).is_some_and(|step| self.programs.is_step(step)),
                    generation: g[term].generation,
                })
            }
            _ => None,
        };
        let mut found: Vec<Waiting> = g.terms().filter_map(describe).collect();
        found.sort_by_key(|call| call.generation);
        found
    }
}

/// The variable that a node is, or that the calls in its way wait for.
fn root_variable(g: &Graph, mut term: Term) -> Option<Term> {
    for _ in 0..8 {
        if g.variable_in(term).is_some() {
            return Some(term).filter(|&term| !g.has_shape(term));
        }
        term = g
            .members(term)
            .find_map(|member| if let Status::Blocked(next, _) = g[member].status { Some(next) } else { None })?;
    }
    None
}

/// How many splits lie between a node and the claim.
fn depth(g: &Graph, term: Term) -> u8 {
    g.variable_in(term).map_or(0, |number| g.variables[number as usize].depth)
}
