//! Pseudo-random members of a type. The same seed gives the same member on every machine.

use super::{ROWS, Tester};
use crate::expr::Exprs;
use crate::types::Types;
use treecert_kernel::{Former, Node, Tree, Type};
use treecert_problem::Dice;

/// Symbols from this number on are arbitrary functions and streams.
const OPAQUE: u32 = 1 << 24;

/// The bound on sizes in successive rows. Small values often coincide, which conditions need.
const SCALES: [u64; 8] = [3, 2, 4, 1, 3, 5, 2, 6];

impl Tester<'_> {
    /// The value of a test variable in one row.
    pub(super) fn sample_cell(&mut self, variable: u32, block: u32, row: usize) -> Option<Tree> {
        let mut random = Dice(u64::from(variable) << 32 | (u64::from(block) * ROWS as u64 + row as u64));
        random = Dice(random.roll());
        let (scale, ty) = (SCALES[row % SCALES.len()], self.tests.variables[variable as usize]);
        // Some laws fail only where one value is much larger than the rest.
        let stands_out = block > 0 && random.up_to(4) == 0;
        let size = random.up_to(scale) + if stands_out { 2 + random.up_to(u64::from(block).min(4) * 2) } else { 0 };
        self.sample(ty, size, scale.min(4), &mut random)
    }

    /// Up to four different members of a type.
    pub fn few_members(&mut self, ty: Type) -> Vec<Tree> {
        let variable = self.variable(ty, 0);
        let mut members = Vec::new();
        for &member in self.column(variable, 0).iter().flatten() {
            if members.len() < 4 && !members.contains(&member) {
                members.push(member);
            }
        }
        members
    }

    /// A least member of a type, if one is found that is a plain tree.
    pub fn least_member(&mut self, ty: Type) -> Option<Tree> {
        let member = match *self.forest.former(ty) {
            Former::Arrow(_, codomain) => {
                self.least_member(codomain).map(|result| self.forest.fork(Tree::LEAF, result))
            }
            _ => self.sample(ty, 0, 0, &mut Dice(0)),
        };
        member.filter(|&member| self.forest.is_closed(member))
    }

    /// The type and the seed of a value that is an arbitrary function or stream.
    pub(super) fn opaque(&self, value: Tree) -> Option<(Type, u64)> {
        Some(self.tests.opaque[self.forest.number(value)?.checked_sub(OPAQUE)? as usize])
    }

    /// What an arbitrary function gives for an argument, or the first step of an arbitrary stream.
    pub(super) fn opaque_result(&mut self, value: Tree, argument: Tree) -> Option<Tree> {
        let (ty, seed) = self.opaque(value)?;
        let mut random = Dice(seed ^ Dice(argument.index() as u64).roll());
        let (result, size) = match *self.forest.former(ty) {
            Former::Arrow(_, codomain) => (codomain, random.up_to(3)),
            _ => (self.forest.layer(ty)?, 3),
        };
        self.sample(result, size, 3, &mut random)
    }

    /// A member with about `size` constructors of its own group, whose other parts have up to `scale`.
    fn sample(&mut self, ty: Type, size: u64, scale: u64, random: &mut Dice) -> Option<Tree> {
        self.tests.work += 12;
        match *self.forest.former(ty) {
            Former::Data(..) => self.sample_data(ty, size, scale, random),
            Former::Refine(base, _) | Former::Quotient(base, _) => (0..24).find_map(|attempt| {
                // A test that does not finish costs all its fuel, so the first one ends the search.
                // A recognizer is likely to describe some type that is in use.
                let others = &self.tests.candidates;
                let like = (base == Type::TREE && attempt % 2 == 1).then(|| others[random.below(others.len())]);
                let like =
                    like.filter(|&like| self.forest.is_data(like) && !self.forest.components(like).contains(&ty));
                let size = if attempt < 12 { size } else { random.up_to(size + 2) };
                let value = self.sample(like.unwrap_or(base), size, scale, random)?;
                self.same(ty, value, value).map_or(Some(None), |is_member| is_member.then_some(Some(value)))
            })?,
            Former::Arrow(..) | Former::Codata(..) => {
                self.tests.opaque.push((ty, random.roll()));
                Some(self.forest.symbol(OPAQUE + self.tests.opaque.len() as u32 - 1))
            }
            _ => Some(self.sample_tree(size, random)),
        }
    }

    fn sample_tree(&mut self, size: u64, random: &mut Dice) -> Tree {
        let Some(rest) = size.checked_sub(1) else { return Tree::LEAF };
        let node = match random.up_to(2) {
            0 => Node::Stem(self.sample_tree(rest, random)),
            _ => {
                let left = random.up_to(rest);
                Node::Fork(self.sample_tree(left, random), self.sample_tree(rest - left, random))
            }
        };
        self.forest.add(node)
    }

    fn sample_data(&mut self, ty: Type, size: u64, scale: u64, random: &mut Dice) -> Option<Tree> {
        let cases = self.forest.cases(ty).clone();
        let own = |tester: &Self, index: usize| {
            cases[index].fields.iter().filter(|&&field| tester.forest.same_group(ty, field)).count()
        };
        let smallest = self.smallest_case(ty)?;
        let mut choices: Vec<usize> = (0..cases.len()).filter(|&index| (own(self, index) > 0) == (size > 0)).collect();
        if choices.is_empty() {
            choices = if size > 0 { (0..cases.len()).collect() } else { vec![smallest] };
        }
        let index = choices[random.below(choices.len())];
        let (mut pieces, mut left, mut fields) = (own(self, index), size.saturating_sub(1), Vec::new());
        for &field in &cases[index].fields {
            let mut share = random.up_to(scale);
            if self.forest.same_group(ty, field) {
                pieces -= 1;
                share = if pieces == 0 { left } else { random.up_to(left) };
                left -= share;
            }
            fields.push(self.sample(field, share, scale, random)?);
        }
        Some(self.forest.fill(cases[index].shape, &fields))
    }

    /// A constructor that leads to a finite member, if the type has one.
    fn smallest_case(&mut self, ty: Type) -> Option<usize> {
        if !self.tests.smallest.contains_key(&ty) {
            let group: Vec<Type> = (0..).map_while(|index| self.forest.sibling(ty, index).ok()).collect();
            self.tests.smallest.extend(group.iter().map(|&member| (member, None)));
            for &member in group.iter().cycle().take(group.len() * group.len()) {
                let smallest = &self.tests.smallest;
                let finite = |field: &Type| !group.contains(field) || smallest[field].is_some();
                let case = self.forest.cases(member).iter().position(|case| case.fields.iter().all(finite));
                self.tests.smallest.insert(member, smallest[&member].or(case));
            }
        }
        self.tests.smallest[&ty]
    }
}
