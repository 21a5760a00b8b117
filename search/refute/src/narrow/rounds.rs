//! Which constructors a hole may take and in what order, and how that changes from round to round.

use super::goal::{Goal, Kind};
use crate::suspects::Suspect;
use treecert_problem::Dice;

/// A way to keep a round finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Policy {
    /// Bounds the size of the whole instance, so that small witnesses come first.
    Size,
    /// Bounds the depth of each family of types tightly, and tries all that lies within.
    Depth,
    /// Bounds them loosely, for a long witness whose parts constrain each other.
    Length,
    /// Chooses at random, and starts again often.
    Chance,
}

/// The bounds that cut a search short: a bit for each family, and [`UNSURE`].
pub(super) type Bounds = u64;
/// A run was cut off, or the judge did not confirm a candidate.
pub(super) const UNSURE: Bounds = 1 << 63;

/// The greatest bound on a size or a depth.
const LARGEST: usize = 8000;
/// How often a round that met no bound is run again.
const REPEATS: u32 = 256;

fn bound(family: usize) -> Bounds {
    1 << (family % 63)
}

#[derive(Debug)]
pub(super) struct Rounds {
    pub policy: Policy,
    /// A constructor that is never chosen.
    avoided: Option<Suspect>,
    /// How much larger than the smallest an instance may be.
    size: usize,
    /// How deep each family may nest.
    depths: Vec<usize>,
    /// Whether each family is that of an unknown, and not only of items within one.
    outer: Vec<bool>,
    /// The work after which a round is given up.
    pub patience: u64,
    /// Whether the conclusion gets its unknowns filled before the premises do.
    pub conclusion_first: bool,
    /// Whether both operands of `&&` and `||` are run.
    pub guessing: bool,
    /// The bounds that were met in this round.
    met: Bounds,
    /// How many rounds met no bound, so that the next differed only in its fuel.
    repeats: u32,
    last_work: u64,
    given_up: u64,
    dice: Dice,
}

impl Rounds {
    pub fn new(goal: &Goal, policy: Policy, avoided: Option<Suspect>) -> Rounds {
        let mut outer = vec![false; goal.families];
        goal.unknowns.iter().for_each(|&kind| outer[goal.kinds[kind].family] = true);
        Rounds {
            policy,
            avoided,
            size: 2,
            depths: vec![if policy == Policy::Length { 6 } else { 0 }; goal.families],
            outer,
            patience: if matches!(policy, Policy::Size | Policy::Depth) {
                u64::MAX
            } else if policy == Policy::Length {
                3_000_000
            } else {
                20_000
            },
            conclusion_first: false,
            guessing: policy != Policy::Size,
            met: 0,
            repeats: 0,
            last_work: 0,
            given_up: 0,
            dice: Dice(policy as u64),
        }
    }

    /// Adds the choices for a hole to `order`, the first last, and gives the bounds that left any out.
    pub fn order(&mut self, kind: &Kind, depth: usize, size: usize, order: &mut Vec<usize>) -> Bounds {
        let start = order.len();
        let allowed = |&index: &usize| {
            let choice = &kind.choices[index];
            match self.policy {
                Policy::Size => size + choice.excess <= self.size,
                _ => choice.excess == 0 || !choice.recurs || depth < self.depths[kind.family],
            }
        };
        let all = || (0..kind.choices.len()).filter(|&index| self.avoided != Some(kind.choices[index].constructor));
        order.extend(all().rev().filter(allowed));
        let bounds = if order.len() - start < all().count() { bound(kind.family) } else { 0 };
        let own = &mut order[start..];
        let shuffled = match self.policy {
            Policy::Size | Policy::Depth => false,
            Policy::Length => self.given_up > 0 && self.dice.below(8) == 0,
            Policy::Chance => size < self.size,
        };
        if shuffled {
            (1..own.len()).for_each(|last| own.swap(last, self.dice.below(last + 1)));
            // Left to chance alone, a list would hardly ever be long.
            if self.policy == Policy::Chance && self.dice.below(self.depths[kind.family] + 1) > depth + 1 {
                own.sort_by_key(|&index| kind.choices[index].recurs);
            }
        }
        self.met |= bounds;
        bounds
    }

    /// Sets up the next round, if there is any point in one. `bounds` are those that the end of
    /// this one rests on, if it ended.
    pub fn next(&mut self, bounds: Option<Bounds>, work: u64) -> bool {
        self.repeats += u32::from(bounds == Some(UNSURE));
        if bounds == Some(0)
            || self.repeats > REPEATS
            || self.size > LARGEST
            || self.depths.iter().any(|&depth| depth > LARGEST)
        {
            return false;
        }
        let cheap = work < self.last_work + self.last_work / 2;
        self.last_work = work;
        match self.policy {
            Policy::Size => {
                // Where each size adds little, as with one number, the bound grows faster.
                self.size += if cheap { 1 + self.size / 4 } else { 1 };
            }
            Policy::Depth => {
                // Each level multiplies the work, so one family grows at a time, and the items seldom.
                let weight = |family: usize| (self.depths[family] + 1) * if self.outer[family] { 2 } else { 7 };
                let blamed = (0..self.depths.len()).filter(|&family| bounds.unwrap_or(0) & bound(family) != 0);
                if let Some(family) = blamed.min_by_key(|&family| weight(family)) {
                    self.depths[family] += 1 + if cheap { self.depths[family] / 8 } else { 0 };
                }
            }
            Policy::Length => {
                if bounds.is_none() {
                    self.given_up += 1;
                    self.patience = self.patience.saturating_add(self.patience / 2);
                    self.conclusion_first = self.given_up % 4 == 2;
                }
                let grown = bounds.unwrap_or(if self.given_up.is_multiple_of(3) { self.met } else { 0 });
                for (family, depth) in self.depths.iter_mut().enumerate() {
                    *depth += if grown & bound(family) == 0 { 0 } else { 1 + *depth / 2 };
                }
            }
            Policy::Chance => {
                self.given_up += 1;
                let scale = self.given_up.trailing_zeros().min(10);
                self.patience = 20_000 << scale;
                self.size = 4 + self.dice.below(24 << (scale / 2));
                for depth in &mut self.depths {
                    let most = 3 << self.dice.below(3 + scale as usize / 2);
                    *depth = 1 + self.dice.below(most);
                }
                (self.conclusion_first, self.guessing) = (self.dice.below(2) == 0, self.dice.below(2) == 0);
            }
        }
        self.met = 0;
        true
    }
}
