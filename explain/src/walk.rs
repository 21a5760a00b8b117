//! Has the kernel walk a proof, to learn which branch each step is in and where facts clash.

use treecert_kernel::{Claim, Forest, Member, Observer, Proof, Step};

/// What the kernel met, in order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    /// How many branchings lie above it.
    pub depth: usize,
    /// The index of the step that was taken, or `None` where a goal came up.
    pub step: Option<usize>,
    /// Whether the facts then clashed.
    pub is_absurd: bool,
}

#[derive(Default)]
struct Log {
    events: Vec<Event>,
    steps: usize,
}

impl Log {
    fn add(&mut self, proof: &Proof, step: Option<usize>) {
        self.events.push(Event { depth: proof.place().len(), step, is_absurd: proof.state().is_absurd() });
    }
}

impl Observer for Log {
    fn entered(&mut self, proof: &Proof) {
        self.add(proof, None);
    }

    fn stepped(&mut self, proof: &Proof, _: &Step) {
        self.add(proof, Some(self.steps));
        self.steps += 1;
    }
}

/// The events of one member of a proof that the replayer has accepted.
pub(crate) fn walk(forest: &mut Forest, members: &[Member], member: usize, lemmas: &[&Claim]) -> Vec<Event> {
    let mut log = Log::default();
    let walked = Proof::new(forest, members, member, lemmas, Some(&mut log))
        .and_then(|mut proof| members[member].steps.iter().try_for_each(|step| proof.step(step)));
    walked.expect("a proof that was accepted is accepted again");
    log.events
}
