//! What the refuter's generators can tell others: members of a type, and whether premises can hold.

use crate::judge::Effort;
use crate::lab::{Lab, Notes, Slot, slots};
use crate::{Refuter, with_stack};
use treecert_kernel::{Atom, Former, Tree, Type};
use treecert_problem::{Budget, Dice, Problem};

/// The largest size that [`Members::of_size`] draws.
const LARGEST: usize = 10_000;

/// Generates members of the types of one problem, the same ones on every machine.
///
/// A function or a stream among them has passed testing, and is not proved to be a member.
#[derive(Debug, Default)]
pub struct Members {
    notes: Notes,
}

impl Members {
    /// Up to `count` members, smallest first.
    pub fn smallest(&mut self, problem: &mut Problem, ty: Type, count: usize) -> Vec<Tree> {
        let mut lab = Lab { problem, notes: &mut self.notes };
        with_stack(|| {
            let (mut members, mut judged, mut wanted) = (Vec::new(), 0, count);
            while members.len() < count && wanted <= count.saturating_mul(64) {
                let candidates = lab.smallest(Slot { ty, paired: false }, wanted);
                let passing = candidates[judged..].iter().filter(|&&pair| lab.is_plausible(ty, pair, Effort(1)));
                members.extend(passing.map(|pair| pair[0]).take(count - members.len()));
                if candidates.len() < wanted {
                    break;
                }
                (judged, wanted) = (wanted, 4 * wanted);
            }
            members
        })
    }

    /// Up to `count` different members with about `size` constructors each, or fewer if the type has
    /// none so large. A size above 10,000 counts as that.
    pub fn of_size(&mut self, problem: &mut Problem, ty: Type, size: usize, count: usize) -> Vec<Tree> {
        let (mut lab, mut dice) = (Lab { problem, notes: &mut self.notes }, Dice(size as u64));
        with_stack(|| {
            let mut members = Vec::new();
            for attempt in 0..count.saturating_mul(16) {
                // A predicate may hold at no member of one exact size.
                let size = size.min(LARGEST) + attempt / (4 * count);
                let Some(pair) = lab.random(Slot { ty, paired: false }, size, &mut dice) else { break };
                if !members.contains(&pair[0]) && lab.is_plausible(ty, pair, Effort(3)) {
                    members.push(pair[0]);
                }
                if members.len() == count {
                    break;
                }
            }
            members
        })
    }
}

/// Whether these steps find an instance that meets the claim's premises, with arguments for the
/// arrows of one of its conclusions. If not, the claim may hold only because it has no instance.
pub fn premises_can_hold(problem: &mut Problem, steps: u64) -> bool {
    // Such an instance is a counterexample to the same claim with conclusions that never hold.
    let mut absurd = problem.claim.clone();
    for (index, conclusion) in absurd.conclusions.iter_mut().enumerate() {
        let forest = &mut problem.forest;
        *conclusion = Atom::new(Type::TREE, Tree::LEAF, forest.stem(Tree::LEAF));
        for slot in slots(forest, &problem.claim, index).0[absurd.variables as usize..].iter().rev() {
            let ty = forest.add_type(Former::Arrow(slot.ty, conclusion.ty)).expect("whole types");
            let [left, right] = [conclusion.left, conclusion.right].map(|side| forest.fork(Tree::LEAF, side));
            *conclusion = Atom::new(ty, left, right);
        }
    }
    let claim = std::mem::replace(&mut problem.claim, absurd);
    let mut refuter = Refuter { granted: steps, ..Refuter::default() };
    let found = with_stack(|| refuter.next_failure(problem, &Budget::of(steps)).is_some());
    problem.claim = claim;
    found
}
