//! The strategies that run the compiled claim on whole values: in order of size, at random, and
//! again with more effort.

use crate::judge::{Effort, Failure, Finding};
use crate::lab::{FIRINGS_PER_STEP, Instance, Lab, Notes, Pair};
use crate::members::{EMPTY, GAP};
use crate::{Progress, Progress::*};
use std::sync::Arc;
use treecert_kernel::Tree;
use treecert_problem::Dice;

/// The largest instance that is listed or drawn.
const LARGEST: usize = 2048;
/// How many instances wait for more effort.
const WAITING: usize = 12;

/// An instance that the judge was unsure of.
#[derive(Debug)]
struct Doubt {
    instance: Instance,
    tried: Effort,
    run: Option<Tree>,
}

/// The state of the three strategies.
#[derive(Debug, Default)]
pub(crate) struct Sampling {
    /// How far the listed instances are above the least size.
    excess: usize,
    /// The conclusion whose instances are listed next.
    conclusion: usize,
    gap: usize,
    batch: Batch,
    /// The effort that a new instance gets.
    effort: Effort,
    /// Smallest first.
    doubts: Vec<Doubt>,
    dice: Dice,
    drawn: usize,
}

/// The instances of one conclusion and size that are still to be judged.
#[derive(Debug, Default)]
struct Batch {
    conclusion: usize,
    values: Arc<[Pair]>,
    width: usize,
    next: usize,
    count: usize,
}

impl Sampling {
    /// Judges the next instance in order of size.
    pub fn list(&mut self, lab: &mut Lab) -> Progress {
        let Batch { conclusion, width, next, count, .. } = self.batch;
        if next < count {
            self.batch.next += 1;
            let instance = Instance { conclusion, values: self.batch.values[next * width..][..width].to_vec() };
            let finding = lab.judge(&instance, self.effort);
            lab.tally(&instance, matches!(finding, Finding::Unsure(Some(_))));
            return match finding {
                Finding::Fails(failure) => Found(failure),
                Finding::Passes => Going,
                Finding::Unsure(run) => {
                    self.doubt(instance, self.effort, run);
                    Going
                }
            };
        }
        if self.conclusion == lab.problem.claim.conclusions.len() {
            (self.conclusion, self.excess, self.gap) = (0, self.excess + 1, self.gap + 1);
        }
        if self.gap > GAP || self.excess > LARGEST || lab.problem.claim.conclusions.is_empty() {
            return Done;
        }
        let slots = lab.slots(self.conclusion);
        let least: usize = slots.iter().map(|slot| lab.least(slot.ty)).sum();
        let width = slots.len();
        let values =
            if width == 0 || least >= EMPTY { Arc::default() } else { lab.tuples(&slots, least + self.excess) };
        let count = values.len().checked_div(width).unwrap_or(usize::from(self.excess == 0));
        self.batch = Batch { conclusion: self.conclusion, values, width, next: 0, count };
        self.conclusion += 1;
        if count > 0 {
            self.gap = 0;
        }
        lab.spend(10);
        Going
    }

    /// Judges a random instance. Most are small, and a few are large.
    pub fn draw(&mut self, lab: &mut Lab) -> Progress {
        let conclusions = lab.problem.claim.conclusions.len();
        // When the list has ended in a gap, every instance has been judged.
        if self.gap > GAP || conclusions == 0 {
            return Done;
        }
        self.drawn += 1;
        let (conclusion, scale) =
            (self.drawn % conclusions, 12 << (self.drawn / conclusions + 1).trailing_zeros().min(7));
        let mut values: Vec<Pair> = Vec::new();
        let slots = lab.slots(conclusion);
        lab.spend(20);
        for (index, &slot) in slots.iter().enumerate() {
            let twin = Some(self.dice.below(4 * slots.len())).filter(|&twin| twin < index && slots[twin] == slot);
            let size = 1 + self.dice.below(scale);
            values.extend(twin.map(|twin| values[twin]).or_else(|| lab.random(slot, size, &mut self.dice)));
            if values.len() == index {
                return Going;
            }
        }
        match lab.judge(&Instance { conclusion, values }, self.effort.next()) {
            Finding::Fails(failure) => Found(failure),
            _ => Going,
        }
    }

    /// Keeps an instance for another try.
    pub fn doubt(&mut self, instance: Instance, tried: Effort, run: Option<Tree>) {
        let first_run = run.is_some() && self.doubts.iter().all(|doubt| doubt.run.is_none());
        if self.doubts.len() < WAITING || first_run {
            self.doubts.push(Doubt { instance, tried, run });
        }
    }

    /// The doubt to take up next. The smallest of each sort, cut off or not, get the most effort.
    fn next_doubt(&self) -> Option<usize> {
        let mut ranks = [0, 0];
        let weigh = |(index, doubt): (usize, &Doubt)| {
            let rank = &mut ranks[usize::from(doubt.run.is_some())];
            *rank += 1u32;
            (doubt.tried.0 + (*rank).min(3) <= Effort::HIGHEST.0)
                .then(|| (doubt.tried.firings() * u64::from(rank.pow(3)), index))
        };
        self.doubts.iter().enumerate().filter_map(weigh).min().map(|(_, index)| index)
    }

    /// The steps that the next retry may take, if there is one to make.
    pub fn retry_cost(&self) -> Option<u64> {
        self.next_doubt().map(|index| self.doubts[index].tried.next().firings() / FIRINGS_PER_STEP)
    }

    /// Judges a doubtful instance with more effort.
    pub fn retry(&mut self, lab: &mut Lab) -> Progress {
        let Some(index) = self.next_doubt() else { return Going };
        let doubt = &mut self.doubts[index];
        doubt.tried = doubt.tried.next();
        match lab.judge(&doubt.instance, doubt.tried) {
            Finding::Unsure(run) => doubt.run = run,
            Finding::Fails(failure) => {
                self.doubts.remove(index);
                return Found(failure);
            }
            Finding::Passes => {
                self.effort = self.effort.max(doubt.tried.min(Effort(3)));
                self.doubts.remove(index);
            }
        }
        Going
    }

    /// Whether every instance that was listed so far was settled.
    pub fn is_sure(&self) -> bool {
        self.doubts.is_empty()
    }

    /// Keeps a failure whose lemmas were not found, since more steps may find them.
    pub fn postpone(&mut self, failure: Failure) {
        self.doubt(failure.instance, failure.effort, None);
    }

    /// The smallest run that was cut off, if it was given far more than any finished run has needed,
    /// and a fair share of all the steps.
    pub fn unfinished_run(&self, notes: &Notes) -> Option<Tree> {
        let doubt = self.doubts.iter().find(|doubt| doubt.run.is_some())?;
        let fair = (4 * notes.longest_run).max(notes.spent / 16).min(Effort::HIGHEST.firings());
        doubt.run.filter(|_| doubt.tried.firings() >= fair)
    }
}
