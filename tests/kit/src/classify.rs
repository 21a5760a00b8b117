//! Holds accepted evidence against the honest checker, which runs the reference evaluator.

use super::reference::{self, Plain};
use std::rc::Rc;
use treecert_invariants::{Evaluate, Judge, Truth};
use treecert_kernel::{Claim, Evidence, Forest, Map, Node, Tree};

/// The steps after which a run is first given up, and those after which it counts as diverging.
const STEPS: [u64; 2] = [3_000, 300_000];
/// On how many instances a claim is tested.
const INSTANCES: usize = 60;

/// What became of a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// It was rejected.
    Rejected,
    /// It was accepted, and the honest checker finds nothing against it.
    Sound,
    /// It was accepted as a proof, and the claim fails or diverges on a small instance.
    FalseProof,
    /// It was accepted as a refutation, and its witness shows nothing.
    FalseRefutation,
}

/// Does a job on a stack that is deep enough for the reference evaluator.
pub fn deep<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(1 << 30);
    std::thread::scope(|scope| thread.spawn_scoped(scope, job).expect("a thread").join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The reference evaluator, for one forest.
pub fn evaluator() -> Evaluate {
    fn value(forest: &Forest, tree: Tree, steps: &mut u64, known: &mut Map<Tree, Rc<Plain>>) -> Option<Rc<Plain>> {
        if let Some(plain) = known.get(&tree) {
            return Some(plain.clone());
        }
        let mut part = |tree| value(forest, tree, steps, known);
        let plain = match forest.node(tree) {
            Node::Leaf => Rc::new(Plain::Leaf),
            Node::Stem(a) => Rc::new(Plain::Stem(part(a)?)),
            Node::Fork(a, b) => Rc::new(Plain::Fork(part(a)?, part(b)?)),
            Node::Call(f, x) => reference::call(part(f)?, part(x)?, steps)?,
            Node::Symbol(_) => return None,
        };
        Some(known.entry(tree).or_insert(plain).clone())
    }
    let mut known = Map::default();
    Box::new(move |forest, expression, mut steps| {
        value(forest, expression, &mut steps, &mut known).map(|plain| reference::plant(forest, &plain))
    })
}

/// The honest checker for a forest.
pub fn judge(forest: Forest) -> Judge {
    Judge::new(forest, evaluator(), STEPS[0])
}

/// Tests a claim. `Unfinished` means that a small instance outlasted a hundred times the usual steps.
pub fn truth(judge: &mut Judge, claim: &Claim) -> Truth {
    let (truth, _) = judge.claim(claim, INSTANCES);
    if truth == Truth::Unfinished { patiently(judge, |judge| judge.claim(claim, INSTANCES).0) } else { truth }
}

/// Judges evidence that was accepted.
pub fn assess(judge: &mut Judge, evidence: &Evidence) -> Class {
    match evidence {
        Evidence::Proof(members) if members.iter().any(|member| truth(judge, &member.claim).fails()) => {
            Class::FalseProof
        }
        Evidence::Refutation(refutation) if !patiently(judge, |judge| judge.confirms(refutation)) => {
            Class::FalseRefutation
        }
        _ => Class::Sound,
    }
}

fn patiently<T>(judge: &mut Judge, job: impl FnOnce(&mut Judge) -> T) -> T {
    judge.steps = STEPS[1];
    let result = job(judge);
    judge.steps = STEPS[0];
    result
}
