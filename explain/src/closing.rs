//! The chains of equalities by which a branch ends. Each link is one fact that the kernel accepted.

use crate::equalities::{Equalities, Why};
use crate::outline::{Outliner, Scope, definition};
use treecert_kernel::{Atom, Former, Tree, Type};

/// Only so many of the newest facts are put into chains.
const FACTS: usize = 400;
/// Past so many chains at the end of one branch, none is added to explain a link of another.
const CHAINS: usize = 8;

/// A term, and the terms that it equals in turn.
#[derive(Debug)]
pub(crate) struct Chain {
    /// Its first and last terms, and the type to read them at.
    pub ends: Atom,
    pub links: Vec<(Tree, Why)>,
}

impl Outliner<'_> {
    fn equalities(&mut self, scope: &Scope, more: &[Atom]) -> Equalities {
        let mut equalities = Equalities::default();
        for atom in scope.goal.iter().chain(more) {
            [atom.left, atom.right].into_iter().for_each(|side| _ = equalities.add(self.forest, side));
        }
        for &(fact, atom) in &scope.known[scope.known.len().saturating_sub(FACTS)..] {
            if self.forest.is_discrete(atom.ty) {
                equalities.equate(self.forest, atom.left, atom.right, fact);
            } else {
                [atom.left, atom.right].into_iter().for_each(|side| _ = equalities.add(self.forest, side));
            }
        }
        equalities.close(self.forest);
        equalities
    }

    /// Adds the chain between two terms, unless they are one term, or no way is known.
    fn connect(&mut self, equalities: &mut Equalities, ends: Atom, chains: &mut Vec<Chain>) {
        if !self.chains || ends.left == ends.right || chains.iter().any(|chain| chain.ends == ends) {
            return;
        }
        if !equalities.are_equal(ends.left, ends.right) {
            [ends.left, ends.right].into_iter().for_each(|side| _ = equalities.add(self.forest, side));
            equalities.close(self.forest);
        }
        let Some(links) = equalities.chain(self.forest, ends.left, ends.right) else { return };
        for &(_, why) in &links {
            match why {
                Why::Fact(fact) => self.outline.facts[fact].is_shown = true,
                Why::Parts(one, other) if chains.len() < CHAINS => {
                    self.connect(equalities, Atom::new(Type::TREE, one, other), chains)
                }
                _ => {}
            }
        }
        chains.push(Chain { ends, links });
    }

    /// Adds the chains from each side of one atom to that of another.
    fn connect_sides(&mut self, equalities: &mut Equalities, from: Atom, to: Atom, chains: &mut Vec<Chain>) {
        self.connect(equalities, Atom::new(from.ty, from.left, to.left), chains);
        self.connect(equalities, Atom::new(from.ty, from.right, to.right), chains);
    }

    /// The chain that shows two different trees to be equal.
    pub fn clash(&mut self, scope: &Scope) -> Vec<Chain> {
        let mut chains = Vec::new();
        if self.chains {
            let mut equalities = self.equalities(scope, &[]);
            if let Some((one, other)) = equalities.clash {
                self.connect(&mut equalities, Atom::new(Type::TREE, one, other), &mut chains);
            }
        }
        chains
    }

    /// The chains from the goal to an atom that it is known to be.
    pub fn leading_to(&mut self, scope: &Scope, instance: Atom) -> Vec<Chain> {
        let mut chains = Vec::new();
        if let Some(&goal) = scope.goal.first().filter(|&&goal| self.chains && goal != instance) {
            let mut equalities = self.equalities(scope, &[instance]);
            self.connect_sides(&mut equalities, goal, instance, &mut chains);
        }
        chains
    }

    /// The chains by which the goal holds.
    pub fn closing(&mut self, scope: &Scope) -> Vec<Chain> {
        let mut chains = Vec::new();
        if self.chains {
            let mut equalities = self.equalities(scope, &[]);
            scope.goal.iter().for_each(|&goal| self.show(&mut equalities, scope, goal, 4, &mut chains));
        }
        chains
    }

    fn show(&mut self, equalities: &mut Equalities, scope: &Scope, goal: Atom, depth: u8, chains: &mut Vec<Chain>) {
        if goal.left != goal.right && equalities.are_equal(goal.left, goal.right) {
            return self.connect(equalities, goal, chains);
        }
        let facts = scope.known.iter().rev().take(FACTS).map(|known| known.1);
        let mut facts = facts.filter(|fact| fact.ty == goal.ty && (goal.ty != Type::TREE || fact.left == fact.right));
        let fits =
            |fact: &Atom| equalities.are_equal(fact.left, goal.left) && equalities.are_equal(fact.right, goal.right);
        if let Some(fact) =
            facts.find_map(|fact| [fact, Atom::new(fact.ty, fact.right, fact.left)].into_iter().find(fits))
        {
            return self.connect_sides(equalities, goal, fact, chains);
        }
        if goal.ty == Type::TREE {
            let value =
                scope.known.iter().rev().map(|known| known.1).find(|fact| fact.left == goal.left && fact.ty == goal.ty);
            return value.into_iter().for_each(|ends| self.connect(equalities, ends, chains));
        }
        let parts = self.parts_of(equalities, goal, chains);
        if depth > 0 {
            for part in &parts {
                [part.left, part.right].into_iter().for_each(|side| _ = equalities.add(self.forest, side));
            }
            equalities.close(self.forest);
            // That a part is a member of a plain type is not worth a chain.
            for part in parts {
                if part.left != part.right || !self.forest.is_discrete(part.ty) {
                    self.show(equalities, scope, part, depth - 1, chains);
                }
            }
        }
    }

    /// The goals into which `Each` divides this one, in the kernel's order, or none if they are not known.
    pub fn parts(&mut self, scope: &Scope, chains: &mut Vec<Chain>) -> Vec<Atom> {
        match scope.goal[..] {
            [goal] if matches!(self.forest.former(goal.ty), Former::Data(..)) => {
                let mut equalities = self.equalities(scope, &[]);
                self.parts_of(&mut equalities, goal, chains)
            }
            [goal] => definition(self.forest, goal),
            _ => scope.goal.clone(),
        }
    }

    fn parts_of(&mut self, equalities: &mut Equalities, goal: Atom, chains: &mut Vec<Chain>) -> Vec<Atom> {
        if !matches!(self.forest.former(goal.ty), Former::Data(..)) {
            return definition(self.forest, goal);
        }
        for case in self.forest.cases(goal.ty).clone().iter() {
            let [left, right] = [goal.left, goal.right].map(|side| equalities.shaped(self.forest, side, case.shape));
            if let Some((left, right)) = left.zip(right)
                && let Some((lefts, rights)) = self.forest.fields(case, left).zip(self.forest.fields(case, right))
            {
                self.connect_sides(equalities, goal, Atom::new(goal.ty, left, right), chains);
                let sides = lefts.into_iter().zip(rights);
                return case.fields.iter().zip(sides).map(|(&ty, (left, right))| Atom { ty, left, right }).collect();
            }
        }
        Vec::new()
    }
}
