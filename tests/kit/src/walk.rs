//! Takes random steps on a claim, keeping each that the kernel allows, whether the claim is true or not.

use super::mutate::pick;
use fastrand::Rng;
use treecert_kernel::{
    Atom, Claim, Evidence, Fact, Forest, Member, Node, Proof, Reject, Step, Tree, Type, Verified, check,
};

/// How many steps are tried in one walk.
const TRIES: usize = 48;

/// What the goal in hand offers, written over its names.
#[derive(Default)]
struct Offer {
    atoms: Vec<Atom>,
    calls: Vec<[Tree; 2]>,
    values: Vec<Tree>,
}

/// A proof as far as a walk got with it. The forest's allowance bounds the runs on the way.
pub fn walk(forest: &mut Forest, claim: &Claim, lemmas: &[&Verified], random: &mut Rng) -> Evidence {
    let variables = claim.variables.min(8);
    let measure = (0..variables.min(2)).map(|_| forest.symbol(random.u32(..variables))).collect();
    let mut member = Member { claim: claim.clone(), measure, steps: vec![] };
    let claims: Vec<&Claim> = lemmas.iter().map(|lemma| lemma.claim()).collect();
    let mut offered = None;
    for _ in 0..TRIES {
        let evidence = Evidence::Proof(vec![member.clone()]);
        match check(forest, &evidence, lemmas, None) {
            Ok(_) => return evidence,
            Err(rejected) if rejected.reject == Reject::Unfinished => {
                offered = Some(offer(forest, &member, &claims));
                member.steps.push(Step::Close);
            }
            Err(_) => {
                let (Some(offer), Some(last)) = (&offered, member.steps.last_mut()) else { break };
                *last = propose(offer, claim, &claims, random);
            }
        }
    }
    Evidence::Proof(vec![member])
}

fn propose(offer: &Offer, claim: &Claim, lemmas: &[&Claim], random: &mut Rng) -> Step {
    let arguments =
        |claim: &Claim, random: &mut Rng| (0..claim.variables).map(|_| pick(random, &offer.values)).collect();
    let (atom, [f, x], value) = (pick(random, &offer.atoms), pick(random, &offer.calls), pick(random, &offer.values));
    match random.u8(..24) {
        0..=6 => Step::Run(f, x),
        7..=10 => Step::Split(atom),
        11 => Step::Split(Atom::new(Type::TREE, value, value)),
        12 => Step::Open(atom),
        13 => Step::Apply(atom, value, if random.bool() { value } else { pick(random, &offer.values) }),
        14 if random.bool() => Step::Have(atom),
        14 => Step::Invert([f, x], pick(random, &offer.calls)),
        15 | 16 => Step::Recurse(0, arguments(claim, random)),
        17 => Step::Again(0, arguments(claim, random)),
        18 if let Some(lemma) = random.choice(0..lemmas.len()) => {
            Step::Use(lemma as u32, arguments(lemmas[lemma], random))
        }
        18..=20 => Step::Intro,
        21 => Step::Observe,
        _ => Step::Each,
    }
}

fn offer(forest: &mut Forest, member: &Member, lemmas: &[&Claim]) -> Offer {
    let mut proof =
        Proof::new(forest, std::slice::from_ref(member), 0, lemmas, None).expect("a claim that was checked");
    member.steps.iter().for_each(|step| proof.step(step).expect("a step that was checked"));
    let (mut atoms, names, facts) =
        (proof.goal().to_vec(), proof.names().to_vec(), proof.state().facts().collect::<Vec<_>>());
    let mut spellings = vec![Tree::LEAF; proof.state().bindings().len()];
    let mut offer = Offer::default();
    let mut spell = |forest: &mut Forest, symbol, spelling: &dyn Fn(&mut Forest, &[Tree]) -> Option<Tree>| {
        if let Node::Symbol(number) = forest.node(symbol)
            && spellings[number as usize] == Tree::LEAF
        {
            spellings[number as usize] = spelling(forest, &spellings).unwrap_or(Tree::LEAF);
        }
    };
    for (name, &symbol) in (0..).zip(&names) {
        spell(forest, symbol, &|forest, _| Some(forest.symbol(name)));
    }
    let mut expressions = [&names[..], &[Tree::LEAF]].concat();
    for (fact, result) in facts {
        match fact {
            Fact::Call(f, x) => {
                let call = forest.call(f, x);
                spell(forest, result, &|forest, spellings| forest.substitute(call, spellings).ok());
                expressions.extend([call, result]);
            }
            Fact::Same(ty, x, y) => atoms.push(Atom::new(ty, x, y)),
        }
    }
    let mut named = |tree| forest.substitute(tree, &spellings).unwrap_or(Tree::LEAF);
    offer.atoms = atoms.iter().map(|atom| Atom::new(atom.ty, named(atom.left), named(atom.right))).collect();
    let mut pending: Vec<Tree> = expressions.into_iter().map(named).collect();
    pending.extend(offer.atoms.iter().flat_map(|atom| [atom.left, atom.right]));
    while let Some(tree) = pending.pop() {
        if !offer.values.contains(&tree) {
            offer.values.push(tree);
            offer.calls.extend(if let Node::Call(f, x) = forest.node(tree) { Some([f, x]) } else { None });
            pending.extend(forest.node(tree).children().filter(|_| forest.has_call(tree)));
        }
    }
    offer.atoms.extend(offer.atoms.is_empty().then_some(Atom::new(Type::TREE, Tree::LEAF, Tree::LEAF)));
    offer.calls.extend(offer.calls.is_empty().then_some([Tree::LEAF; 2]));
    offer
}
