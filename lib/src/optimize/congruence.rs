//! From `a ~ b` at `T` and `c ~ d` at `T -> U`, the certificate that `c a ~ d b` at `U`.

use treecert_kernel::{Atom, Claim, Evidence, Former, Member, Step};
use treecert_problem::{Found, Lemma, Problem};
use treecert_replay::Encoder;

fn closed_atom(claim: &Claim) -> Option<Atom> {
    (claim.variables == 0 && claim.premises.is_empty() && claim.conclusions.len() == 1).then(|| claim.conclusions[0])
}

/// That certificate for the problem's claim, if two of the lemmas fit. It runs nothing, however large the programs.
pub(crate) fn by_congruence(problem: &mut Problem, lemmas: &[Lemma]) -> Option<Found> {
    let (forest, goal) = (&mut problem.forest, closed_atom(&problem.claim)?);
    let atoms = || lemmas.iter().filter_map(|lemma| Some((closed_atom(&lemma.claim)?, lemma.certificate)));
    let mut pairs = atoms().flat_map(|context| atoms().map(move |hole| (context, hole)));
    let (context, hole) = pairs.find(|((context, _), (hole, _))| {
        *forest.former(context.ty) == Former::Arrow(hole.ty, goal.ty)
            && [goal.left, goal.right] == [forest.call(context.left, hole.left), forest.call(context.right, hole.right)]
    })?;
    let steps = vec![
        Step::Use(0, vec![]),
        Step::Use(1, vec![]),
        Step::Apply(context.0, hole.0.left, hole.0.right),
        Step::Close,
    ];
    let proof = Evidence::Proof(vec![Member { claim: problem.claim.clone(), measure: vec![], steps }]);
    let mut encoder = Encoder::default();
    let certificate = encoder.certificate(forest, &proof, &[context.1, hole.1]);
    Some(Found { certificate, objects: encoder.objects, discovered: vec![], from_battery: false })
}
