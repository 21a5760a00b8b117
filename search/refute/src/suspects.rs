//! Finds a constructor that makes runs diverge, such as the sign of an index.
//!
//! Narrowing is lazy, so it would offer any number of candidates that a real run cannot finish.

use crate::lab::{Instance, Lab};
use crate::shrink::pieces;
use treecert_kernel::{Map, Set, Tree, Type};

/// A data type and the shape of one of its constructors.
pub(crate) type Suspect = (Type, Tree);

/// How many instances of each outcome are enough to judge by, and how many are counted at most.
const ENOUGH: u32 = 6;
const MOST: u32 = 200;

/// How often each constructor occurs in instances that finish, and in those that are cut off.
#[derive(Debug, Default)]
pub(crate) struct Suspects {
    totals: [u32; 2],
    counts: Map<Suspect, [u32; 2]>,
    /// The constructor that best tells the two apart. Once there is one, it stays.
    pub prime: Option<Suspect>,
}

impl Lab<'_> {
    /// Counts the constructors of an instance. Nothing is counted until some run is cut off.
    pub fn tally(&mut self, instance: &Instance, cut_off: bool) {
        let (outcome, suspects) = (usize::from(cut_off), &self.notes.suspects);
        if suspects.prime.is_some() || suspects.totals[outcome] >= MOST || (!cut_off && suspects.totals[1] == 0) {
            return;
        }
        let slots = self.slots(instance.conclusion);
        let pieces = pieces(&self.problem.forest, &slots, instance);
        self.spend(20 * pieces.len());
        let used: Set<Suspect> = pieces.iter().filter_map(|piece| Some((piece.ty, piece.made.as_ref()?.0))).collect();
        let Suspects { totals, counts, prime } = &mut self.notes.suspects;
        totals[outcome] += 1;
        for constructor in used {
            counts.entry(constructor).or_default()[outcome] += 1;
        }
        if totals.iter().all(|&total| total >= ENOUGH) {
            let percent = |counts: &[u32; 2], outcome: usize| 100 * counts[outcome] / totals[outcome];
            let scores = counts
                .iter()
                .map(|(&suspect, counts)| (percent(counts, 1).saturating_sub(percent(counts, 0)), suspect));
            *prime = scores.max().filter(|&(score, _)| score >= 50).map(|(_, suspect)| suspect);
        }
    }
}
