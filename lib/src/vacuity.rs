//! Finds the Proved claims that may hold only because nothing meets their premises.

use crate::attempt::{Offer, attempt};
use crate::{Checker, ClaimReport, Finding};
use treecert_explain::Vacuity;
use treecert_kernel::{Atom, Claim, Forest, Former, Map, Node, Tree, Type, Verdict};
use treecert_problem::Budget;
use treecert_replay::Encoder;

/// The steps of the search for an instance, and then of that for a proof that there is none.
const INSTANCE_STEPS: u64 = 300_000;
const PROOF_STEPS: u64 = 2_000_000;

impl Checker {
    /// For each of these claims, whether it is Proved and may be vacuous. One whose variables range
    /// over plain types, with no other premise, costs no search.
    pub fn vacuities(&mut self, claims: &[ClaimReport]) -> Vec<Option<Vacuity>> {
        let (workspace, objects, mut known) = (&self.project.workspace, &self.objects, Map::default());
        let stated = |claim: &ClaimReport| &workspace.statement(claim.statement).claim;
        // The answer depends only on what is assumed, which many claims share.
        let mut places = Map::<(Vec<Atom>, Vec<Type>), usize>::default();
        let mut doubtful = Vec::new();
        let mut place = |claim: &ClaimReport| {
            let (forest, stated) = (workspace.forest(), stated(claim));
            if !matches!(claim.finding, Finding::Proved(_)) || is_plainly_met(forest, stated, &mut known) {
                return None;
            }
            let domains = domains(forest, stated);
            Some(*places.entry((stated.premises.clone(), domains)).or_insert_with(|| {
                doubtful.push(claim.statement);
                doubtful.len() - 1
            }))
        };
        let places: Vec<Option<usize>> = claims.iter().map(&mut place).collect();
        let found = self.crew.map_each(&doubtful, |replayer, &claim| {
            let mut problem = workspace.problem(claim);
            (problem.claim, problem.induction, problem.measure) =
                (denial(&mut problem.forest, &problem.claim), None, vec![]);
            if treecert_refute::premises_can_hold(&mut problem, INSTANCE_STEPS) {
                return None;
            }
            let id = Encoder::default().claim(&problem.forest, &problem.claim);
            match attempt(replayer, objects, (problem, id), &Offer::default(), &Budget::of(PROOF_STEPS), &mut |_| {}) {
                Ok(success) => (success.settled.verdict() == Verdict::Proved).then_some(Vacuity::Vacuous),
                Err(_) => Some(Vacuity::NoSmallInstance),
            }
        });
        places.into_iter().map(|place| found[place?]).collect()
    }
}

/// The types of the arguments under the arrows of a claim with one conclusion.
fn domains(forest: &Forest, claim: &Claim) -> Vec<Type> {
    let [conclusion] = claim.conclusions[..] else { return Vec::new() };
    crate::witness::arrow_domains(forest, conclusion.ty).collect()
}

/// The claim that nothing meets these premises and is an argument for these arrows.
fn denial(forest: &mut Forest, claim: &Claim) -> Claim {
    let (mut variables, mut premises) = (claim.variables, claim.premises.clone());
    for domain in domains(forest, claim) {
        let argument = forest.symbol(variables);
        premises.push(Atom::new(domain, argument, argument));
        variables += 1;
    }
    Claim { variables, premises, conclusions: vec![Atom::new(Type::TREE, Tree::LEAF, forest.stem(Tree::LEAF))] }
}

/// Whether each premise gives a variable of its own a type that plainly has a member, as each domain does.
fn is_plainly_met(forest: &Forest, claim: &Claim, known: &mut Map<Type, bool>) -> bool {
    let is_typing =
        |(number, atom): (u32, &Atom)| atom.left == atom.right && forest.node(atom.left) == Node::Symbol(number);
    let mut types = claim.premises.iter().map(|atom| atom.ty).chain(domains(forest, claim));
    (0..).zip(&claim.premises).all(is_typing)
        && types.all(|ty| *known.entry(ty).or_insert_with(|| has_member(forest, ty, 3)))
}

fn has_member(forest: &Forest, ty: Type, depth: u8) -> bool {
    let below = |&ty: &Type| depth > 0 && has_member(forest, ty, depth - 1);
    match forest.former(ty) {
        Former::Tree => true,
        Former::Data(..) => {
            forest.cases(ty).iter().take(8).any(|case| case.fields.len() <= 8 && case.fields.iter().all(below))
        }
        Former::Arrow(_, codomain) => below(codomain),
        _ => false,
    }
}
