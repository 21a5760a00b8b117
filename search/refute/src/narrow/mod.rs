//! Narrowing: runs the claim on unknowns, and chooses a constructor only where a run needs one.
//!
//! It runs the sources lazily, so what it finds is a candidate, which the judge then runs for real.

mod code;
mod compile;
mod goal;
mod graph;
mod levels;
mod rounds;
mod search;

pub(crate) use rounds::Policy;

use crate::Progress;
use crate::lab::Lab;
use crate::suspects::Suspect;
use goal::Goal;
use search::Search;

/// The searches of all policies, which are set up when they first get steps.
#[derive(Debug, Default)]
pub(crate) struct Narrowing {
    goal: Option<Goal>,
    searches: [[Option<Search>; 4]; 2],
}

impl Narrowing {
    /// Goes on with one policy until about `until` steps are spent in all.
    pub fn advance(&mut self, lab: &mut Lab, policy: Policy, avoided: Option<Suspect>, until: u64) -> Progress {
        let goal = self.goal.get_or_insert_with(|| Goal::new(lab));
        let search = &mut self.searches[usize::from(avoided.is_some())][policy as usize];
        let progress = search.get_or_insert_with(|| Search::new(goal, policy, avoided)).advance(lab, goal, until);
        if matches!(progress, Progress::Done) {
            *search = None;
        }
        progress
    }
}
