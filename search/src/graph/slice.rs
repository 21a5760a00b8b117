//! The log of steps taken in a graph, and the part of it that a finished branch needs.

use super::{Graph, Need, Term, Terms, Why};
use crate::lemmas::{Equation, LemmaId};
use std::rc::Rc;
use treecert_kernel::{Atom, Forest, Set, Tree, Type};

/// Something that added to a graph.
#[derive(Clone, Debug)]
pub enum Action {
    /// A case was entered. It takes no step of its own.
    Case,
    /// A lemma was used.
    Use(LemmaId, Terms),
    /// A defining equation was used, with a node for each variable of its path.
    Unfold(Equation, Terms),
    /// A member of the proof was used.
    Recurse(u32, Terms),
    /// Two functions were applied to two arguments.
    Apply(Type, [Term; 4]),
    /// A fact's definition was added.
    Open(Type, Term, Term),
    /// The goal was applied to the variable with this number and the next.
    Intro(u32),
    /// The goal took a step.
    Observe,
}

/// A step whose expressions are over the numbers of the graph's variables.
#[derive(Clone, Debug)]
pub enum Line {
    /// See [`Action::Use`].
    Use(LemmaId, Vec<Tree>),
    /// See [`Action::Unfold`].
    Unfold(Equation, Vec<Tree>),
    /// See [`Action::Recurse`].
    Recurse(u32, Vec<Tree>),
    /// See [`Action::Apply`].
    Apply(Atom, Tree, Tree),
    /// See [`Action::Open`].
    Open(Atom),
    /// See [`Action::Intro`].
    Intro(u32),
    /// See [`Action::Observe`].
    Observe,
}

/// How a branch ends.
#[derive(Clone, Debug)]
pub enum End {
    /// The goal holds, or the facts clash.
    Close,
    /// One case for each constructor.
    Split(Atom, Vec<Case>),
    /// One script for each part of the goal.
    Each(Vec<Script>),
    /// The goal is this instance of a member.
    Again(u32, Vec<Tree>),
}

/// One branch of a split.
#[derive(Clone, Debug)]
pub struct Case {
    /// The variable for each name that the kernel adds.
    pub names: Vec<u32>,
    /// The proof of the case.
    pub script: Script,
}

/// A proof as a tree.
#[derive(Clone, Debug)]
pub struct Script {
    /// The steps that do not branch.
    pub lines: Vec<Line>,
    /// The last step.
    pub end: End,
}

/// A finished branch.
pub struct Closed {
    /// Its proof.
    pub script: Script,
    /// The earlier events that it rests on.
    pub needs: Vec<Need>,
}

impl Graph {
    /// Logs an action that rests on these needs, and gives the need for it.
    pub fn log(&mut self, action: Action, needs: &[Need]) -> Need {
        let terms: Terms = match &action {
            Action::Use(_, terms) | Action::Unfold(_, terms) | Action::Recurse(_, terms) => terms.clone(),
            Action::Apply(_, terms) => terms[..].into(),
            Action::Open(_, left, right) => [*left, *right][..].into(),
            Action::Case | Action::Intro(_) | Action::Observe => Terms::new(),
        };
        let why = self.keep(needs);
        self.needs.extend(terms.into_iter().map(Need::exists));
        let why = Why(why.0, self.needs.len() as u32);
        self.events.push(Rc::new((action, why)));
        Need::Event(self.events.len() as u32 - 1)
    }

    /// How many events there have been.
    pub fn now(&self) -> u32 {
        self.events.len() as u32
    }

    /// The branch that began at event `start` and ends in this way, for these reasons.
    pub fn finish(&mut self, forest: &mut Forest, start: u32, needs: Vec<Need>, end: End) -> Closed {
        let (mut lines, mut earlier) = (Vec::new(), Vec::new());
        for (index, _) in (0..).zip(self.needed(needs)).filter(|&(_, needed)| needed) {
            if index < start {
                earlier.push(Need::Event(index));
            } else {
                lines.extend(self.line(forest, &self.events[index as usize].0));
            }
        }
        Closed { script: Script { lines, end }, needs: earlier }
    }

    /// The atom between the expressions of two nodes.
    pub fn atom(&self, forest: &mut Forest, ty: Type, left: Term, right: Term) -> Atom {
        Atom::new(ty, self.expr(forest, left), self.expr(forest, right))
    }

    /// The expressions of some nodes.
    pub fn exprs(&self, forest: &mut Forest, terms: &[Term]) -> Vec<Tree> {
        terms.iter().map(|&term| self.expr(forest, term)).collect()
    }

    /// For each event, whether these needs rest on it.
    fn needed(&mut self, mut pending: Vec<Need>) -> Vec<bool> {
        let (mut events, mut seen) = (vec![false; self.events.len()], Set::default());
        while let Some(need) = pending.pop() {
            self.work += 3;
            match need {
                _ if !seen.insert(need) => {}
                Need::Event(index) => {
                    events[index as usize] = true;
                    pending.extend(self.reasons(self.events[index as usize].1));
                }
                Need::Equal(one, other) if one == other => {
                    pending.extend(self.reasons(self[one].origin));
                    pending.extend(self[one].parts().iter().map(|&part| Need::Equal(part, part)));
                }
                Need::Equal(one, other) => {
                    let up = |term| std::iter::successors(Some(term), |&at| self[at].link.map(|(parent, _)| parent));
                    let meeting = up(one).find(|&ours| up(other).any(|theirs| theirs == ours)).unwrap_or(one);
                    for at in up(one).take_while(|&at| at != meeting).chain(up(other).take_while(|&at| at != meeting)) {
                        pending.push(Need::Equal(at, at));
                        pending.extend(self[at].link.iter().flat_map(|&(_, why)| self.reasons(why)));
                    }
                    pending.push(Need::Equal(meeting, meeting));
                }
            }
        }
        events
    }

    fn line(&self, forest: &mut Forest, action: &Action) -> Option<Line> {
        Some(match *action {
            Action::Case => return None,
            Action::Use(lemma, ref terms) => Line::Use(lemma, self.exprs(forest, terms)),
            Action::Unfold(at, ref terms) => Line::Unfold(at, self.exprs(forest, terms)),
            Action::Recurse(member, ref terms) => Line::Recurse(member, self.exprs(forest, terms)),
            Action::Apply(ty, [f, g, x, y]) => {
                Line::Apply(self.atom(forest, ty, f, g), self.expr(forest, x), self.expr(forest, y))
            }
            Action::Open(ty, left, right) => Line::Open(self.atom(forest, ty, left, right)),
            Action::Intro(first) => Line::Intro(first),
            Action::Observe => Line::Observe,
        })
    }
}
