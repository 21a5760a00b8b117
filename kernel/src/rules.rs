//! One function for each step of a proof.

use crate::measure::require_descent;
use crate::proof::{Entry, Guard, Proof};
use crate::state::Fact;
use crate::{Atom, Claim, Former, Member, Reject, Step, Tree};

impl<'a> Proof<'a> {
    pub(crate) fn apply(&mut self, step: &Step) -> Result<(), Reject> {
        match step {
            Step::Run(f, x) => self.run(*f, *x),
            Step::Invert(outer, inner) => self.invert(outer, inner),
            Step::Split(atom) => self.split(*atom),
            Step::Use(lemma, arguments) => self.use_lemma(*lemma, arguments),
            Step::Recurse(member, arguments) => self.recurse(*member, arguments),
            Step::Apply(atom, x, y) => self.apply_arrow(*atom, *x, *y),
            Step::Open(atom) => self.open(*atom),
            Step::Have(atom) => self.have(*atom),
            Step::Each => self.each(),
            Step::Intro => self.intro(),
            Step::Close => self.close(),
            Step::Observe => self.observe(),
            Step::Again(member, arguments) => self.again(*member, arguments),
        }
    }

    /// If the run of `f·x` gives `v`, then `f·x ⇓ v`.
    fn run(&mut self, f: Tree, x: Tree) -> Result<(), Reject> {
        let (f, x) = (self.value(f)?, self.value(x)?);
        let result = self.state.run(f, x, None)?;
        self.state.record(Fact::Call(f, x), result)
    }

    /// If `f·x` finishes and its run cannot skip the call `g·y`, then `g·y` finishes.
    fn invert(&mut self, &[f, x]: &[Tree; 2], &[g, y]: &[Tree; 2]) -> Result<(), Reject> {
        let (f, x, g, y) = (self.value(f)?, self.value(x)?, self.value(g)?, self.value(y)?);
        Reject::UnknownCall.unless(self.state.facts.contains_key(&Fact::Call(f, x)))?;
        self.state.run(f, x, Some([g, y]))?;
        let inner = self.state.forest.call(g, y);
        self.state.evaluate(inner, true).map(drop)
    }

    /// Values that are the same at a data type, or at `Tree`, share one of its constructors.
    fn split(&mut self, atom: Atom) -> Result<(), Reject> {
        let atom = self.holding(atom)?;
        Reject::WrongFormer.unless(matches!(self.state.forest.former(atom.ty), Former::Data(..) | Former::Tree))?;
        let cases = 0..self.state.forest.cases(atom.ty).len();
        self.branch(cases.map(|index| (Entry::Case(atom, index), self.goal.clone(), self.guard)).collect())
    }

    /// Where a lemma's premises hold, so do its conclusions.
    fn use_lemma(&mut self, lemma: u32, arguments: &[Tree]) -> Result<(), Reject> {
        let lemma = *self.lemmas.get(lemma as usize).ok_or(Reject::NoSuchLemma)?;
        let values = self.values(arguments)?;
        self.conclude(lemma, &values)
    }

    /// A member of this proof is a lemma wherever its measure is below that of the goal's member.
    fn recurse(&mut self, member: u32, arguments: &[Tree]) -> Result<(), Reject> {
        let (callee, values) = (self.find_member(member)?, self.values(arguments)?);
        let caller = &self.members[self.member];
        let variables = self.names[..caller.claim.variables as usize].to_vec();
        let (new, old) = (self.measure(callee, &values)?, self.measure(caller, &variables)?);
        require_descent(self.state.forest, &new, &old)?;
        self.conclude(&callee.claim, &values)
    }

    /// From `f ~ g` at `A -> B` and `x ~ y` at `A`: `f·x ~ g·y` at `B`.
    fn apply_arrow(&mut self, atom: Atom, x: Tree, y: Tree) -> Result<(), Reject> {
        let (atom, x, y) = (self.holding(atom)?, self.value(x)?, self.value(y)?);
        let (arguments, results) = self.state.applied(atom, x, y)?;
        self.state.require(arguments)?;
        self.state.assume(results)
    }

    /// An atom that holds implies each part of its definition.
    fn open(&mut self, atom: Atom) -> Result<(), Reject> {
        let atom = self.holding(atom)?;
        let parts = self.state.parts(atom)?.ok_or(Reject::WrongFormer)?;
        parts.into_iter().try_for_each(|part| self.state.assume(part))
    }

    /// A cut. Only the atom itself leaves its subproof.
    fn have(&mut self, atom: Atom) -> Result<(), Reject> {
        let atom = self.state.instance(atom, &self.names)?;
        let rest = (Entry::Atom(atom), self.goal.clone(), self.guard);
        self.branch(vec![(Entry::Nothing, [atom].into(), Guard::Never), rest])
    }

    /// A goal follows from its atoms, and an atom from the parts of its definition.
    fn each(&mut self) -> Result<(), Reject> {
        let atoms = if self.goal.len() == 1 { self.goal_parts()? } else { self.goal.to_vec() };
        self.branch(atoms.into_iter().map(|atom| (Entry::Nothing, [atom].into(), self.guard)).collect())
    }

    /// `f ~ g` at `A -> B` follows from `f·x ~ g·y` at `B`, for fresh `x ~ y` at `A`.
    fn intro(&mut self) -> Result<(), Reject> {
        let (atom, (x, y)) = (self.single_goal()?, self.name_pair()?);
        let (arguments, results) = self.state.applied(atom, x, y)?;
        self.goal = [results].into();
        self.state.assume(arguments)
    }

    /// Each atom of the goal holds.
    fn close(&mut self) -> Result<(), Reject> {
        self.goal.iter().try_for_each(|&atom| self.state.require(atom).map(drop))?;
        self.left = true;
        Ok(())
    }

    /// `x ~ y` at `Codata(step, F)` follows from `step·x ~ step·y` at `F`, which guards `Again`.
    fn observe(&mut self) -> Result<(), Reject> {
        let parts = self.goal_parts()?;
        Reject::WrongFormer.unless(self.state.forest.layer(self.goal[0].ty).is_some())?;
        self.goal = parts.into();
        self.guard = if self.guard == Guard::Never { Guard::Never } else { Guard::Observed };
        Ok(())
    }

    /// Coinduction: after a step of both sides, a goal at `Codata` may be an instance of a member.
    fn again(&mut self, member: u32, arguments: &[Tree]) -> Result<(), Reject> {
        Reject::Unguarded.unless(self.guard == Guard::Observed)?;
        let (goal, member, values) = (self.single_goal()?, self.find_member(member)?, self.values(arguments)?);
        Reject::WrongFormer.unless(self.state.forest.layer(goal.ty).is_some())?;
        let [instance] = self.state.discharge(&member.claim, &values)?[..] else { return Err(Reject::NotOneAtom) };
        Reject::NotAnInstance.unless(self.state.sides(instance, false)? == goal)?;
        self.left = true;
        Ok(())
    }

    /// The one atom of the goal, whose calls must be facts: what follows may hold vacuously.
    fn single_goal(&mut self) -> Result<Atom, Reject> {
        let [atom] = self.goal[..] else { return Err(Reject::NotOneAtom) };
        self.state.sides(atom, false)
    }

    fn goal_parts(&mut self) -> Result<Vec<Atom>, Reject> {
        self.single_goal().and_then(|atom| self.state.parts(atom)?.ok_or(Reject::WrongFormer))
    }

    fn conclude(&mut self, claim: &Claim, values: &[Tree]) -> Result<(), Reject> {
        self.state.discharge(claim, values)?.into_iter().try_for_each(|atom| self.state.assume(atom))
    }

    fn find_member(&self, index: u32) -> Result<&'a Member, Reject> {
        self.members.get(index as usize).ok_or(Reject::NoSuchMember)
    }

    fn measure(&mut self, member: &Member, values: &[Tree]) -> Result<Vec<Tree>, Reject> {
        self.state.forest.spend(member.measure.len() + values.len())?;
        let weigh = |&tree: &Tree| {
            Reject::NotClosed.unless(!self.state.forest.has_call(tree))?;
            self.state.forest.substitute(tree, values).and_then(|instance| self.state.value(instance))
        };
        member.measure.iter().map(weigh).collect()
    }

    fn holding(&mut self, atom: Atom) -> Result<Atom, Reject> {
        self.state.instance(atom, &self.names).and_then(|instance| self.state.require(instance))
    }

    fn value(&mut self, expression: Tree) -> Result<Tree, Reject> {
        self.state.forest.substitute(expression, &self.names).and_then(|instance| self.state.value(instance))
    }

    fn values(&mut self, expressions: &[Tree]) -> Result<Vec<Tree>, Reject> {
        expressions.iter().map(|&expression| self.value(expression)).collect()
    }
}
