//! Closes a goal: by what follows from the graph, by the goal's type, by cases, or by new lemmas.

use super::facts::Part;
use super::{Effort, Mode, Stuck};
use crate::graph::{Action, Closed, End, Graph, Need, Terms};
use crate::prover::Prover;
use crate::types::Types;
use treecert_kernel::{Atom, Claim, Former, Type};

/// Rounds of saturation between two splits.
const MAX_ROUNDS: usize = 60;

/// How many lemmas may be found for one stuck goal.
const MAX_FINDS: usize = 10;

/// What a branch has to show.
#[derive(Clone, Debug)]
pub struct Goal {
    /// The atoms, in which symbol `i` stands for `slots[i]`.
    atoms: Vec<Atom>,
    slots: Terms,
    /// The steps that made this the kernel's goal.
    needs: Vec<Need>,
    /// Whether both sides have taken a step, so that the claim itself may close it.
    observed: bool,
}

/// What a branch may still spend.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// How deep new lemmas may be nested.
    pub depth: u8,
    /// Splits of any kind.
    pub splits: u8,
    /// Splits that complete the pattern of a function that has begun to match.
    pub eager: u8,
    /// Splits that nothing in particular asks for.
    pub free: u8,
    /// Splits of a call at a recursive type.
    pub calls: u8,
}

/// How far a goal is from holding.
#[derive(Clone, Debug)]
pub enum Standing {
    /// It holds, or the facts clash, for these reasons.
    Holds(Vec<Need>),
    /// A side is not known to finish.
    Undefined(Stuck),
    /// Both sides are these nodes, for these reasons, but are not known to be the same.
    Unequal(Part, Stuck, Vec<Need>),
    /// It has several atoms, or is a data value whose fields need proofs of their own.
    Parts(Vec<Goal>, Vec<Need>),
}

impl Prover {
    /// The graph and the goal at the start of a proof of a claim.
    pub fn start(&mut self, claim: &Claim) -> (Graph, Goal) {
        let mut g = Graph::default();
        let slots: Terms = (0..claim.variables).map(|number| g.add_variable(0, Some(number), &[])).collect();
        let event = g.log(Action::Case, &[]);
        for &premise in &claim.premises {
            self.assume_atom(&mut g, premise, &slots, event).ok();
        }
        (g, Goal { atoms: claim.conclusions.clone(), slots, needs: vec![], observed: false })
    }

    /// Proves a goal, in a branch that began at event `start`.
    pub fn solve(&mut self, g: &mut Graph, mut goal: Goal, start: u32, room: Room) -> Option<Closed> {
        for finds in 0.. {
            let standing = match self.settle(g, &mut goal) {
                Standing::Holds(needs) => return Some(g.finish(&mut self.forest, start, needs, End::Close)),
                _ if self.charge(g) => return None,
                Standing::Parts(goals, needs) => return self.solve_each(g, goals, needs, start, room),
                Standing::Unequal(part, _, needs) if goal.observed && self.is_coinductive(part.0) => {
                    match self.again(g, part, needs.clone(), start) {
                        Ok(closed) => return Some(closed),
                        Err(Some(premise)) => Standing::Unequal(part, premise, needs),
                        Err(None) => return None,
                    }
                }
                standing => standing,
            };
            if goal.observed && room.depth > 0 && finds < MAX_FINDS && self.find_skipping_lemma(g, room.depth) {
                continue;
            }
            // A call need not be shown to finish in a case that its premises rule out.
            let is_open = matches!(standing, Standing::Undefined(Stuck::Shape(..) | Stuck::Call)) && g.was_split;
            if is_open && room.depth > 0 && finds < MAX_FINDS && self.find_clash_lemma(g, room.depth) {
                continue;
            }
            if let Some(subject) = self.needed_split(g, &standing, room) {
                return self.split(g, &goal, subject, start, room);
            }
            // A split may spoil the form in which a goal suggests its lemma, so every other level guesses first.
            let guesses_first =
                room.depth > 0 && (self.level.is_multiple_of(2) || matches!(standing, Standing::Undefined(_)));
            let likely = self.likely_split(g, room);
            if let Some((subject, room)) = likely.filter(|_| !guesses_first) {
                return self.split(g, &goal, subject, start, room);
            }
            if room.depth > 0 && finds == 0 {
                let closed =
                    self.solve(&mut g.clone(), goal.clone(), start, Room { depth: 0, free: room.free.min(1), ..room });
                if closed.is_some() {
                    return closed;
                }
            }
            // The cases of a call are worth more than a deep search for a lemma that would cover them all.
            let call = self.blocking_call(g).filter(|_| room.calls > 0 && (guesses_first || likely.is_none()));
            let depth = if call.is_some() && self.level > 1 { room.depth.min(2) } else { room.depth };
            if depth == 0 || finds == MAX_FINDS || !self.find_lemma(g, &standing, depth) {
                if depth > 0 {
                    self.note_stuck(g, &standing, true);
                }
                let by_call = call.and_then(|call| {
                    let depth = if self.level > 1 { room.depth.saturating_sub(1) } else { 0 };
                    self.split(
                        &mut g.clone(),
                        &goal,
                        call,
                        start,
                        Room { depth, free: 0, calls: room.calls - 1, ..room },
                    )
                });
                return by_call.or_else(|| match likely {
                    Some((subject, room)) => self.split(g, &goal, subject, start, room),
                    None => self.split_freely(g, &goal, &standing, start, room),
                });
            }
            g.retry_failed();
        }
        None
    }

    /// Whether a claim follows by unfolding alone, so that a graph has no use for it.
    pub fn is_by_definition(&mut self, claim: &Claim) -> bool {
        let laws = self.rules.set_laws_aside();
        let follows = self.follows(claim);
        self.rules.restore_laws(laws);
        follows
    }

    /// Whether a claim follows from the lemmas at hand, with no split.
    pub fn follows(&mut self, claim: &Claim) -> bool {
        let measures = self.tasks.last_mut().map(|task| std::mem::take(&mut task.measures));
        let (mut graph, mut goal) = self.start(claim);
        let standing = self.settle(&mut graph, &mut goal);
        self.charge(&mut graph);
        self.tasks.last_mut().zip(measures).into_iter().for_each(|(task, measures)| task.measures = measures);
        matches!(standing, Standing::Holds(_))
    }

    /// Draws consequences until the goal holds, comes apart, or nothing more follows.
    pub fn settle(&mut self, g: &mut Graph, goal: &mut Goal) -> Standing {
        let mut effort = Effort::Quick;
        for round in 0.. {
            let standing = self.standing(g, goal, effort);
            if let Some(why) = g.absurd {
                return Standing::Holds(g.reasons(why).to_vec());
            }
            if round == 0 {
                // What earlier rules left behind must not use up all the room of later ones.
                g.base = g.terms().filter(|&term| g[term].generation == 0).count().max(g.len().saturating_sub(90));
            }
            match standing {
                Standing::Holds(_) | Standing::Parts(..) => return standing,
                Standing::Unequal(part, _, ref needs) if self.step_into(g, goal, part, needs) => {}
                _ if round < MAX_ROUNDS && !self.charge(g) && self.round(g) => effort = Effort::Quick,
                _ if effort == Effort::Quick && round <= MAX_ROUNDS => effort = Effort::Full,
                _ => return standing,
            }
        }
        Standing::Undefined(Stuck::Call)
    }

    fn standing(&mut self, g: &mut Graph, goal: &Goal, effort: Effort) -> Standing {
        let mut needs = goal.needs.clone();
        let with = |atom: Atom, slots: &[_]| Goal {
            atoms: vec![atom],
            slots: slots.into(),
            needs: vec![],
            observed: goal.observed,
        };
        let [atom] = goal.atoms[..] else {
            return Standing::Parts(goal.atoms.iter().map(|&atom| with(atom, &goal.slots)).collect(), needs);
        };
        let (left, right) = match self.define_sides(g, atom, &goal.slots, Mode::Show(Effort::Full, 0), &mut needs) {
            Ok(sides) => sides,
            Err(stuck) => return Standing::Undefined(stuck),
        };
        needs.extend([Need::exists(left), Need::exists(right)]);
        let (part, defined) = ((atom.ty, left, right), needs.len());
        // Under an observation, a new lemma about the same stream would only put off the coinduction.
        let effort = if goal.observed && !self.forest.is_discrete(atom.ty) && self.leads_to_member(atom.ty) {
            Effort::Quick
        } else {
            effort
        };
        let Err(stuck) = self.check(g, part, effort, &mut needs) else { return Standing::Holds(needs) };
        needs.truncate(defined);
        let base = self.forest.base(atom.ty);
        if base != atom.ty && !self.forest.is_discrete(base) {
            return Standing::Parts(
                self.definition(atom.ty).into_iter().map(|atom| with(atom, &[left, right])).collect(),
                needs,
            );
        }
        if self.forest.is_data(atom.ty)
            && !self.forest.is_discrete(atom.ty)
            && let Ok(fields) = self.fields(g, part, &mut needs)
        {
            let (x, y) = (self.forest.symbol(0), self.forest.symbol(1));
            return Standing::Parts(
                fields.into_iter().map(|(ty, l, r)| with(Atom::new(ty, x, y), &[l, r])).collect(),
                needs,
            );
        }
        Standing::Unequal(part, stuck, needs)
    }

    /// Applies a goal at an arrow to new arguments, or takes the first step of a coinduction.
    fn step_into(&mut self, g: &mut Graph, goal: &mut Goal, (ty, left, right): Part, needs: &[Need]) -> bool {
        if let Former::Arrow(domain, codomain) = *self.forest.former(ty) {
            let event = g.log(Action::Intro(g.variables.len() as u32), needs);
            let (x, y) = (g.add_variable(0, None, &[event]), g.add_variable(0, None, &[event]));
            self.assume(g, (domain, x, y), &[event]);
            let [f, other, a, b] = [0, 1, 2, 3].map(|number| self.forest.symbol(number));
            let atom = Atom::new(codomain, self.forest.call(f, a), self.forest.call(other, b));
            *goal = Goal {
                atoms: vec![atom],
                slots: [left, right, x, y][..].into(),
                needs: vec![event],
                observed: goal.observed,
            };
            return true;
        }
        let observes = !goal.observed && self.is_coinductive(ty);
        if observes {
            let needs = vec![g.log(Action::Observe, needs)];
            *goal = Goal { atoms: self.definition(ty), slots: [left, right][..].into(), needs, observed: true };
        }
        observes
    }

    fn leads_to_member(&self, ty: Type) -> bool {
        self.forest.components(ty).into_iter().any(|part| self.is_coinductive(part))
    }

    fn solve_each(
        &mut self,
        g: &mut Graph,
        goals: Vec<Goal>,
        mut needs: Vec<Need>,
        start: u32,
        room: Room,
    ) -> Option<Closed> {
        let mut scripts = Vec::new();
        for goal in goals {
            g.work += g.len() as u64;
            self.charge(g);
            let closed = self.solve(&mut g.clone(), goal, g.now(), room)?;
            needs.extend(closed.needs);
            scripts.push(closed.script);
        }
        Some(g.finish(&mut self.forest, start, needs, End::Each(scripts)))
    }
}
