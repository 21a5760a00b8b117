//! Tries the witnesses of earlier claims on a new one.

use crate::judge::{Effort, Failure, Finding};
use crate::lab::{Instance, Lab, Pair, Slot};
use treecert_kernel::{Atom, Set};
use treecert_problem::Witness;

/// The steps for witnesses whose types are those of the claim, and then for the others.
const STEPS: [u64; 2] = [12_000_000, 100_000];
/// How many small members stand in for an argument that a witness lacks.
const FILLERS: usize = 3;

/// A failure on arguments from the battery, whose lemmas are at hand.
pub(crate) fn recall(lab: &mut Lab, battery: &[Witness], has_lemma: &dyn Fn(&Atom) -> bool) -> Option<Box<Failure>> {
    lab.notes.catalog.battery = battery.iter().flat_map(|witness| witness.arguments.iter().copied()).collect();
    let (mut seen, mut rounds) = (Set::default(), [Vec::new(), Vec::new()]);
    for conclusion in 0..lab.problem.claim.conclusions.len() {
        let slots = lab.slots(conclusion);
        for witness in battery {
            let types = witness.arguments.iter().map(|argument| argument.0);
            let exact = types.take(slots.len()).eq(slots.iter().map(|slot| slot.ty));
            for (rank, values) in placements(lab, &slots, witness).into_iter().enumerate() {
                let instance = Instance { conclusion, values };
                if seen.insert(instance.clone()) {
                    rounds[usize::from(!exact || rank > 0)].push(instance);
                }
            }
        }
    }
    for (mut instances, steps) in rounds.into_iter().zip(STEPS) {
        let (end, mut effort) = (lab.notes.spent + steps, Effort(1));
        // A run that is cut off waits until the others have had their turn.
        while !instances.is_empty() && effort < Effort::HIGHEST && effort.firings() <= 2 * steps {
            for instance in std::mem::take(&mut instances) {
                if lab.notes.spent > end {
                    break;
                }
                match lab.judge(&instance, effort) {
                    Finding::Fails(failure) if failure.owed.iter().all(has_lemma) => return Some(failure),
                    Finding::Unsure(run) if run.is_some() || effort < Effort(2) || is_discrete(lab) => {
                        instances.push(instance);
                    }
                    _ => {}
                }
            }
            effort = effort.next();
        }
    }
    None
}

/// Whether the judge can be unsure of this claim only because a run was cut off.
fn is_discrete(lab: &Lab) -> bool {
    lab.problem.claim.conclusions.iter().all(|atom| lab.problem.forest.is_discrete(atom.ty))
}

/// Ways to put the arguments of a witness in slots of their types: in order first, then each in each.
fn placements(lab: &mut Lab, slots: &[Slot], witness: &Witness) -> Vec<Vec<Pair>> {
    let side = |slot: Slot, x, y| if slot.paired { [x, y] } else { [x, x] };
    let mut unused = witness.arguments.clone();
    let mut take = |&slot: &Slot| {
        let (_, x, y) = unused.remove(unused.iter().position(|argument| argument.0 == slot.ty)?);
        Some(side(slot, x, y))
    };
    let in_order: Vec<Option<Pair>> = slots.iter().map(&mut take).collect();
    if slots.is_empty() || in_order.iter().all(Option::is_none) {
        return Vec::new();
    }
    let mut outlines = vec![in_order];
    for (index, &slot) in slots.iter().enumerate().take(8) {
        for &(_, x, y) in witness.arguments.iter().filter(|argument| argument.0 == slot.ty).take(8) {
            outlines.push((0..slots.len()).map(|place| (place == index).then_some(side(slot, x, y))).collect());
        }
    }
    let mut placements = Vec::new();
    for outline in outlines {
        for filler in 0..if outline.contains(&None) { FILLERS } else { 1 } {
            let fill = |(value, &slot): (&Option<Pair>, &Slot)| value.or_else(|| lab.smallest(slot, filler + 1).pop());
            placements.extend(outline.iter().zip(slots).map(fill).collect::<Option<Vec<Pair>>>());
        }
    }
    placements
}
