//! What an atom means at each type former: when it holds, and what assuming it adds.

use crate::state::{Fact, State};
use crate::{Atom, Claim, Former, Reject, Set, Tree, Type, limits};

impl State<'_> {
    /// The atom with `values[i]` put for each symbol `i`.
    pub(crate) fn instance(&mut self, atom: Atom, values: &[Tree]) -> Result<Atom, Reject> {
        self.forest.require_type(atom.ty)?;
        self.forest.spend(1)?;
        let left = self.forest.substitute(atom.left, values)?;
        let right = if atom.right == atom.left { left } else { self.forest.substitute(atom.right, values)? };
        Ok(Atom::new(atom.ty, left, right))
    }

    /// The claim's conclusions at these values, where its premises must hold.
    pub(crate) fn discharge(&mut self, claim: &Claim, values: &[Tree]) -> Result<Vec<Atom>, Reject> {
        Reject::WrongArity.unless(values.len() == claim.variables as usize)?;
        for &premise in &claim.premises {
            self.instance(premise, values).and_then(|premise| self.require(premise))?;
        }
        claim.conclusions.iter().map(|&conclusion| self.instance(conclusion, values)).collect()
    }

    /// The atom over the values of its sides, whose calls must be facts unless they `finish`.
    pub(crate) fn sides(&mut self, atom: Atom, finish: bool) -> Result<Atom, Reject> {
        let left = self.evaluate(atom.left, finish)?;
        let right = if atom.right == atom.left { left } else { self.evaluate(atom.right, finish)? };
        Ok(Atom::new(atom.ty, left, right))
    }

    /// Atoms that together say the same as this atom of values. There are none to give at an
    /// arrow, for trees that are not identical, or for data with no known constructor in common.
    pub(crate) fn parts(&mut self, Atom { ty, left, right }: Atom) -> Result<Option<Vec<Atom>>, Reject> {
        let forest = &mut *self.forest;
        Ok(match *forest.former(ty) {
            Former::Tree => (left == right).then(Vec::new),
            Former::Data(..) => {
                let cases = forest.cases(ty);
                let parts = cases.iter().find_map(|case| {
                    let sides = forest.fields(case, left)?.into_iter().zip(forest.fields(case, right)?);
                    Some(case.fields.iter().zip(sides).map(|(&ty, (left, right))| Atom { ty, left, right }).collect())
                });
                forest.spend(cases.iter().map(|case| forest.size(case.shape) as usize).sum())?;
                parts
            }
            Former::Refine(base, p) => {
                let [x, y] = [left, right].map(|side| Atom::new(Type::TREE, forest.call(p, side), Tree::LEAF));
                Some(vec![Atom::new(base, left, right), x, y])
            }
            Former::Quotient(base, nf) => {
                let normal = Atom::new(base, forest.call(nf, left), forest.call(nf, right));
                Some(vec![Atom::new(base, left, left), Atom::new(base, right, right), normal])
            }
            Former::Codata(step, _) => {
                forest.layer(ty).map(|layer| vec![Atom::new(layer, forest.call(step, left), forest.call(step, right))])
            }
            Former::Arrow(..) | Former::Own(_) | Former::Itself => None,
        })
    }

    /// Checks that an atom holds, by facts and definitions alone, and gives it over its values.
    /// An atom can come up again inside itself only through `Codata`, a greatest fixed point.
    pub(crate) fn require(&mut self, atom: Atom) -> Result<Atom, Reject> {
        let whole = self.sides(atom, false)?;
        let (mut seen, mut pending, mut next) = (Set::default(), Vec::new(), Some(whole));
        while let Some(atom) = next {
            self.forest.spend(1)?;
            let atom = self.sides(atom, false)?;
            if !self.facts.contains_key(&Fact::Same(atom.ty, atom.left, atom.right)) && seen.insert(atom) {
                pending.extend(self.parts(atom)?.ok_or(Reject::NotSame)?);
                Reject::TooManyNodes.unless(seen.len() + pending.len() <= limits::NODES)?;
            }
            next = pending.pop();
        }
        Ok(whole)
    }

    /// Adds an atom to the facts. Every type is symmetric and transitive, so four facts follow.
    pub(crate) fn assume(&mut self, atom: Atom) -> Result<(), Reject> {
        self.forest.spend(1)?;
        let Atom { ty, left, right } = self.sides(atom, true)?;
        if ty != Type::TREE {
            for (x, y) in [(left, left), (left, right), (right, left), (right, right)] {
                self.record(Fact::Same(ty, x, y), Tree::LEAF)?;
            }
        }
        if self.forest.is_discrete(ty) { self.unify(left, right) } else { Ok(()) }
    }

    /// Applies both sides of an atom at an arrow to `x` and `y`. Gives what the arguments must
    /// meet, and what then holds of the results.
    pub(crate) fn applied(&mut self, atom: Atom, x: Tree, y: Tree) -> Result<(Atom, Atom), Reject> {
        let Former::Arrow(domain, codomain) = *self.forest.former(atom.ty) else { return Err(Reject::WrongFormer) };
        let results = Atom::new(codomain, self.forest.call(atom.left, x), self.forest.call(atom.right, y));
        Ok((Atom::new(domain, x, y), results))
    }
}
