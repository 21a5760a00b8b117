//! Candidates for the members of a type, by size or at random.
//!
//! A candidate has the right constructors. Whether it meets a predicate, or is the same as its
//! partner, is for the judge to say. The size of data is its count of constructors.

use crate::lab::{Lab, Pair, Slot};
use std::sync::Arc;
use treecert_kernel::{Constructor, Forest, Former, Map, Node, Tree, Type};
use treecert_problem::Dice;

/// How many values are kept for one size. Past that, listing them is no longer the way to search.
const LEVEL: usize = 1 << 13;
/// After so many sizes in a row with no candidate, a type is taken to have no more.
pub(crate) const GAP: usize = 24;
/// The size of the smallest member of a type that has none, or none that is small enough to build.
pub(crate) const EMPTY: usize = 1 << 16;

/// The candidates that were listed so far.
#[derive(Debug, Default)]
pub(crate) struct Catalog {
    levels: Map<(Slot, usize), Arc<[Pair]>>,
    /// The values of several slots, one tuple after another.
    tuples: Map<(Vec<Slot>, usize), Arc<[Pair]>>,
    least: Map<Type, usize>,
    /// Arguments from the battery.
    pub battery: Vec<(Type, Tree, Tree)>,
}

impl Catalog {
    pub fn remembered(&self, ty: Type) -> Vec<Pair> {
        self.battery.iter().filter(|entry| entry.0 == ty).map(|&(_, x, y)| [x, y]).collect()
    }
}

/// The type whose constructors build the members of this one.
pub(crate) fn carrier(forest: &Forest, mut ty: Type) -> Type {
    while let Former::Refine(base, _) | Former::Quotient(base, _) = *forest.former(ty) {
        ty = base;
    }
    ty
}

/// What names a group of mutually recursive types.
pub(crate) fn family(forest: &Forest, ty: Type) -> Type {
    let ty = carrier(forest, ty);
    forest.sibling(ty, 0).unwrap_or(ty)
}

impl Lab<'_> {
    /// The size of a type's smallest candidate, or [`EMPTY`].
    pub fn least(&mut self, ty: Type) -> usize {
        let ty = carrier(self.forest(), ty);
        if let Some(&known) = self.notes.catalog.least.get(&ty) {
            return known;
        }
        let Former::Data(group, _) = self.forest().former(ty) else { return 1 };
        let count = group.len() as u32;
        let group: Vec<Type> = (0..count).filter_map(|index| self.problem.forest.sibling(ty, index).ok()).collect();
        self.notes.catalog.least.extend(group.iter().map(|&member| (member, EMPTY)));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &member in &group {
                let cases = self.forest().cases(member).clone();
                let least = cases.iter().map(|case| self.least_of(case)).min().unwrap_or(EMPTY);
                changed |= self.notes.catalog.least.insert(member, least) != Some(least);
            }
        }
        self.notes.catalog.least[&ty]
    }

    /// The size of the smallest candidate that has this constructor.
    pub fn least_of(&mut self, case: &Constructor) -> usize {
        case.fields.iter().fold(1, |sum, &field| (sum + self.least(field)).min(EMPTY))
    }

    /// The first candidates in order of size.
    pub fn smallest(&mut self, slot: Slot, count: usize) -> Vec<Pair> {
        let (mut found, mut size, mut gap) = (Vec::new(), self.least(slot.ty), 0);
        while found.len() < count && gap < GAP && size < EMPTY {
            let level = self.level(slot, size);
            found.extend(level.iter().take(count - found.len()));
            (size, gap) = (size + 1, if level.is_empty() { gap + 1 } else { 0 });
        }
        found
    }

    /// The candidates of one size.
    pub fn level(&mut self, slot: Slot, size: usize) -> Arc<[Pair]> {
        self.spend(2);
        if let Some(known) = self.notes.catalog.levels.get(&(slot, size)) {
            return known.clone();
        }
        let mut level = match *self.forest().former(slot.ty) {
            _ if size == 0 => Vec::new(),
            Former::Refine(base, _) => return self.level(Slot { ty: base, ..slot }, size),
            Former::Quotient(base, _) => self.classes(base, slot.paired, size),
            Former::Arrow(..) => self.functions(slot, size),
            Former::Codata(..) => self.streams(slot, size),
            _ => self.constructed(slot, size, &|_, _, field| field),
        };
        level.truncate(LEVEL);
        self.notes.catalog.levels.entry((slot, size)).or_insert(level.into()).clone()
    }

    /// The values of a data type, with each field passed through `adapt`.
    pub fn constructed(&mut self, slot: Slot, size: usize, adapt: &dyn Fn(&Forest, Type, Tree) -> Tree) -> Vec<Pair> {
        let (cases, mut level) = (self.forest().cases(slot.ty).clone(), Vec::new());
        for case in cases.iter() {
            if case.fields.is_empty() {
                level.extend((size == 1).then_some([case.shape; 2]));
                continue;
            }
            let slots: Vec<Slot> = case.fields.iter().map(|&ty| Slot::new(self.forest(), ty, slot.paired)).collect();
            for fields in self.tuples(&slots, size - 1).chunks(slots.len()).take(LEVEL / cases.len() + 1) {
                let mut side = |side: usize| {
                    let adapted = |(pair, &ty): (&Pair, &Type)| adapt(&self.problem.forest, ty, pair[side]);
                    let fields: Vec<Tree> = fields.iter().zip(&case.fields).map(adapted).collect();
                    self.fill(case.shape, &fields)
                };
                let left = side(0);
                level.push([left, if slot.paired { side(1) } else { left }]);
            }
        }
        level
    }

    /// At a quotient, any two members of the base may be the same.
    fn classes(&mut self, base: Type, paired: bool, size: usize) -> Vec<Pair> {
        let (single, slot) = (Slot { ty: base, paired: false }, Slot::new(self.forest(), base, paired));
        let mut level = self.level(slot, size).to_vec();
        if paired {
            let pairs = self.tuples(&[single; 2], size);
            level.extend(pairs.chunks(2).map(|two| [two[0][0], two[1][0]]).filter(|[x, y]| x != y));
        }
        level
    }

    /// The values for one or more slots whose sizes add up to this, one tuple after another.
    pub fn tuples(&mut self, slots: &[Slot], size: usize) -> Arc<[Pair]> {
        let (&first, rest) = slots.split_first().expect("a slot");
        if rest.is_empty() {
            return self.level(first, size);
        }
        self.spend(8 + slots.len());
        let key = (slots.to_vec(), size);
        if let Some(known) = self.notes.catalog.tuples.get(&key) {
            return known.clone();
        }
        let (mut tuples, others) = (Vec::new(), rest.iter().map(|slot| self.least(slot.ty)).sum::<usize>());
        for own in self.least(first.ty)..=size.saturating_sub(others) {
            let room = (8 * LEVEL).saturating_sub(tuples.len()) / slots.len();
            let heads = if room == 0 { break } else { self.level(first, own) };
            if !heads.is_empty() {
                let tails = self.tuples(rest, size - own);
                let all = heads.iter().flat_map(|head| tails.chunks(rest.len()).map(move |tail| (head, tail)));
                for (&head, tail) in all.take(room) {
                    tuples.push(head);
                    tuples.extend(tail);
                }
            }
        }
        self.spend(tuples.len() / 2);
        self.notes.catalog.tuples.entry(key).or_insert(tuples.into()).clone()
    }

    /// A random candidate of about this size.
    pub fn random(&mut self, slot: Slot, size: usize, dice: &mut Dice) -> Option<Pair> {
        let ty = carrier(self.forest(), slot.ty);
        let cases = self.forest().cases(ty).clone();
        if cases.is_empty() {
            let slot = Slot::new(self.forest(), ty, slot.paired);
            let candidates = self.smallest(slot, size.clamp(4, 64));
            return (!candidates.is_empty()).then(|| candidates[dice.below(candidates.len())]);
        }
        let (size, own) = (size.max(self.least(ty)), family(self.forest(), ty));
        let mut fitting: Vec<&Constructor> =
            cases.iter().filter(|case| self.least_of(case) <= size.min(EMPTY - 1)).collect();
        let recurs = |forest: &Forest, field: Type| family(forest, field) == own;
        let grows = |case: &&Constructor| case.fields.iter().any(|&field| recurs(&self.problem.forest, field));
        if size > 3 && fitting.iter().any(grows) {
            fitting.retain(grows);
        }
        let case = *fitting.get(dice.below(fitting.len().max(1)))?;
        let mut spare = size - self.least_of(case);
        let mut heirs = case.fields.iter().filter(|&&field| recurs(&self.problem.forest, field)).count();
        // The items of a container stay small, so that its spine is long and some of them are equal.
        let item = if heirs > 0 { spare.isqrt() + 2 } else { spare };
        let mut extras = vec![0; case.fields.len()];
        for spine in [false, true] {
            for (extra, &field) in extras.iter_mut().zip(&case.fields) {
                if recurs(&self.problem.forest, field) == spine {
                    heirs -= usize::from(spine);
                    let most = if spine { spare } else { spare.min(item) };
                    *extra = if (spine && heirs == 0) || case.fields.len() == 1 { most } else { dice.below(most + 1) };
                    spare -= *extra;
                }
            }
        }
        let mut sides = [Vec::new(), Vec::new()];
        for (extra, &field) in extras.into_iter().zip(&case.fields) {
            let (field, size) = (Slot::new(self.forest(), field, slot.paired), self.least(field) + extra);
            let [x, y] = self.random(field, size, dice)?;
            sides[0].push(x);
            sides[1].push(y);
        }
        self.spend(20);
        let left = self.fill(case.shape, &sides[0]);
        Some([left, if sides[0] == sides[1] { left } else { self.fill(case.shape, &sides[1]) }])
    }

    /// Finite streams. Each is `pair id steps`, where `steps` holds the later ones in place of the rest.
    fn streams(&mut self, slot: Slot, size: usize) -> Vec<Pair> {
        let layer = Slot { ty: self.forest().layer(slot.ty).expect("a stream type"), ..slot };
        let state = |forest: &Forest, ty: Type, field: Tree| match forest.node(field) {
            Node::Fork(_, state) if ty == slot.ty => state,
            _ => field,
        };
        let stepper = self.identity();
        let respelled = self.respelled(stepper);
        let mut level = Vec::new();
        for (size, other) in [(size, stepper), (size - 1, respelled)] {
            if size > 0 && (slot.paired || other == stepper) {
                for [x, y] in self.constructed(layer, size, &state) {
                    level.push([self.forest().fork(stepper, x), self.forest().fork(other, y)]);
                }
            }
        }
        // A stream that is the rest of one of the file's own would need that stream's stepper.
        level
            .retain(|&pair| size <= crate::functions::OWN_SIZE || self.is_plausible(slot.ty, pair, Default::default()));
        level.extend(self.own_programs(slot, size));
        level
    }

    /// Whether a stream is one of those that are built here.
    pub fn is_spelled_out(&self, stream: Tree) -> bool {
        let forest = &self.problem.forest;
        matches!(forest.node(stream), Node::Fork(stepper, _) if forest.size(stepper) < 16)
    }
}
