//! The goals of a proof, and the order in which steps reach them.

use crate::state::{Mark, State};
use crate::{Atom, Claim, Forest, Member, Observer, Reject, Step, Tree, limits};
use std::rc::Rc;

/// Whether `Again` may close a goal.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Guard {
    NotYet,
    Observed,
    /// Inside `Have`, whose atom becomes a fact.
    Never,
}

/// What a branch assumes when its turn comes.
pub(crate) enum Entry {
    Nothing,
    Atom(Atom),
    Case(Atom, usize),
}

/// A goal that waits, with the state to go back to.
struct Branch {
    mark: Mark,
    names: usize,
    depth: usize,
    index: usize,
    entry: Entry,
    goal: Rc<[Atom]>,
    guard: Guard,
}

/// The proof of one member, part of the way through. It takes its lemmas on trust and yields no
/// verdict, so a search may use it to try steps. Outside `check`, nothing stops a run that diverges.
pub struct Proof<'a> {
    pub(crate) state: State<'a>,
    pub(crate) members: &'a [Member],
    pub(crate) member: usize,
    pub(crate) lemmas: &'a [&'a Claim],
    pub(crate) names: Vec<Tree>,
    pub(crate) goal: Rc<[Atom]>,
    pub(crate) guard: Guard,
    /// The goal in hand was closed or has branched.
    pub(crate) left: bool,
    place: Vec<usize>,
    waiting: Vec<Branch>,
}

impl<'a> Proof<'a> {
    /// Assumes the premises of one member, and takes its conclusions as the goal.
    pub fn new(
        forest: &'a mut Forest,
        members: &'a [Member],
        member: usize,
        lemmas: &'a [&'a Claim],
        observer: Option<&'a mut dyn Observer>,
    ) -> Result<Self, Reject> {
        let claim = &members.get(member).ok_or(Reject::NoSuchMember)?.claim;
        Reject::TooLarge.unless(claim.variables <= limits::VARIABLES)?;
        let mut state = State::new(forest, observer, false);
        let names = (0..claim.variables).map(|_| state.fresh()).collect::<Result<Vec<_>, _>>()?;
        for &premise in &claim.premises {
            state.instance(premise, &names).and_then(|premise| state.assume(premise))?;
        }
        let goal = claim.conclusions.iter().map(|&atom| state.instance(atom, &names)).collect::<Result<_, _>>()?;
        let (guard, place, waiting) = (Guard::NotYet, Vec::new(), Vec::new());
        let mut proof = Proof { state, members, member, lemmas, names, goal, guard, left: false, place, waiting };
        proof.report(None);
        proof.advance().map(|()| proof)
    }

    /// Takes one step on the goal in hand. After a rejection the proof is of no further use.
    pub fn step(&mut self, step: &Step) -> Result<(), Reject> {
        Reject::ExtraStep.unless(!self.left)?;
        self.apply(step)?;
        self.report(Some(step));
        self.advance()
    }

    /// Whether no goal is open.
    pub fn is_finished(&self) -> bool {
        self.left && self.waiting.is_empty()
    }

    /// The index of the branch taken at each `Split`, `Have` and `Each` that led to the goal.
    /// A `Have` has two branches: its atom, then the rest.
    pub fn place(&self) -> &[usize] {
        &self.place
    }

    /// The index of the member being proved.
    pub fn member(&self) -> usize {
        self.member
    }

    /// The atoms to show, over the state's symbols.
    pub fn goal(&self) -> &[Atom] {
        &self.goal
    }

    /// The state's symbol for each name that a step may use.
    pub fn names(&self) -> &[Tree] {
        &self.names
    }

    /// The facts at hand.
    pub fn state(&self) -> &State<'a> {
        &self.state
    }

    /// Replaces the goal in hand by these, the first of which comes first.
    pub(crate) fn branch(&mut self, branches: Vec<(Entry, Rc<[Atom]>, Guard)>) -> Result<(), Reject> {
        self.state.forest.spend(branches.len())?;
        Reject::TooManyNodes.unless(self.waiting.len() + branches.len() <= limits::BRANCHES)?;
        let (mark, names, depth) = (self.state.mark(), self.names.len(), self.place.len());
        for (index, (entry, goal, guard)) in branches.into_iter().enumerate().rev() {
            self.waiting.push(Branch { mark, names, depth, index, entry, goal, guard });
        }
        self.left = true;
        Ok(())
    }

    /// Gives two names to fresh symbols.
    pub(crate) fn name_pair(&mut self) -> Result<(Tree, Tree), Reject> {
        let pair = (self.state.fresh()?, self.state.fresh()?);
        self.names.extend([pair.0, pair.1]);
        Ok(pair)
    }

    /// Moves on to the next goal that is open. A goal whose facts clash takes no steps.
    fn advance(&mut self) -> Result<(), Reject> {
        while self.left || self.state.absurd {
            self.left = true;
            let Some(branch) = self.waiting.pop() else { break };
            self.state.roll_back(branch.mark);
            self.names.truncate(branch.names);
            self.place.truncate(branch.depth);
            self.place.push(branch.index);
            (self.goal, self.guard, self.left) = (branch.goal, branch.guard, false);
            match branch.entry {
                Entry::Nothing => {}
                Entry::Atom(atom) => self.state.assume(atom)?,
                Entry::Case(atom, index) => self.enter_case(atom, index)?,
            }
            self.report(None);
        }
        Ok(())
    }

    /// Both sides have one constructor's shape, over fresh fields that are the same at their types.
    fn enter_case(&mut self, atom: Atom, index: usize) -> Result<(), Reject> {
        let cases = self.state.forest.cases(atom.ty).clone();
        let first = self.names.len();
        for &ty in &cases[index].fields {
            let (left, right) = self.name_pair()?;
            self.state.assume(Atom { ty, left, right })?;
        }
        for (side, offset) in [(atom.left, 0), (atom.right, 1)] {
            let fields: Vec<Tree> = self.names[first..].iter().copied().skip(offset).step_by(2).collect();
            let shape = self.state.forest.substitute(cases[index].shape, &fields)?;
            self.state.unify(side, shape)?;
        }
        Ok(())
    }

    fn report(&mut self, step: Option<&Step>) {
        let Some(observer) = self.state.observer.take() else { return };
        match step {
            Some(step) => observer.stepped(self, step),
            None => observer.entered(self),
        }
        self.state.observer = Some(observer);
    }
}
