//! Each limit at its value and one past it. The tests named `heavy_` do tens of millions of units of work.

use crate::{at_step, packed, replay_bytes};
use treecert_kernel::limits::{BRANCHES, NODES, SHAPES, VARIABLES, WORK};
use treecert_kernel::{
    Atom, Claim, Constructor, Evidence, Forest, Former, Member, Proof, Reject, Rejected, Step, Tree, Type, check,
};
use treecert_replay::limits::{EXCESS_WORK, OBJECT_BYTES, TYPE_WORK, WORK_PER_BYTE};
use treecert_replay::{Cause, Encoder, Fault, Id, Kind, Object, Pack, Replayer};
use treecert_testkit::script::Script;

const TRUE: Atom = Atom { ty: Type::TREE, left: Tree::LEAF, right: Tree::LEAF };

fn member(variables: u32, conclusions: Vec<Atom>, steps: Vec<Step>) -> Member {
    Member { claim: Claim { variables, premises: vec![], conclusions }, measure: vec![], steps }
}

/// The outcome of a check, and its work.
fn checked(forest: &mut Forest, evidence: &Evidence) -> (Result<(), Rejected>, u64) {
    let before = forest.work();
    (check(forest, evidence, &[], None).map(drop), forest.work() - before)
}

fn stems(forest: &mut Forest, count: usize, below: Tree) -> Tree {
    (0..count).fold(below, |tree, _| forest.stem(tree))
}

fn doubled(forest: &mut Forest, count: usize, below: Tree) -> Tree {
    (0..count).fold(below, |tree, _| forest.fork(tree, tree))
}

/// Runs that together take exactly this much work, and build no tree.
fn runs(forest: &mut Forest, mut work: u64) -> Vec<Step> {
    let one = forest.fork(Tree::LEAF, Tree::LEAF);
    let mut levels = vec![forest.fork(one, Tree::LEAF)];
    for level in 0..30 {
        let sharing = forest.stem(levels[level]);
        levels.push(forest.fork(sharing, levels[level]));
    }
    let mut steps = Vec::new();
    // The largest come first, so that none finds a call of its own among the facts.
    for level in (1..levels.len()).rev() {
        // A level fires once, calls the level below twice, and then applies the identity to itself.
        let cost = 3 * (1 << level) - 2;
        steps.extend(vec![Step::Run(levels[level], levels[0]); (work / cost) as usize]);
        work %= cost;
    }
    steps.extend(vec![Step::Run(levels[0], levels[0]); work as usize]);
    steps
}

/// A short proof of `t = t` that takes exactly this much work.
fn costing(forest: &mut Forest, work: u64) -> Evidence {
    Evidence::Proof(vec![member(0, vec![TRUE], [runs(forest, work - 2), vec![Step::Close]].concat())])
}

#[test]
fn variables() {
    let proof = |variables| Evidence::Proof(vec![member(variables, vec![TRUE], vec![Step::Close])]);
    assert_eq!(VARIABLES, 1024);
    assert_eq!(checked(&mut Forest::default(), &proof(VARIABLES)).0, Ok(()));
    assert_eq!(checked(&mut Forest::default(), &proof(VARIABLES + 1)).0, Err(Reject::TooLarge.into()));
}

/// A group of one type with one constructor, whose size is as given.
fn group(forest: &mut Forest, size: u64, salt: Type) -> Former {
    let field = forest.symbol(0);
    Former::Data([vec![Constructor { shape: stems(forest, size as usize - 2, field), fields: vec![salt] }]].into(), 0)
}

#[test]
fn shapes() {
    let mut forest = Forest::default();
    let (at, past) = (group(&mut forest, SHAPES, Type::TREE), group(&mut forest, SHAPES + 1, Type::TREE));
    assert_eq!(SHAPES, 16_384);
    assert!(forest.add_type(at).is_ok());
    assert_eq!(forest.add_type(past), Err(Reject::TooLarge));
    let shape = doubled(&mut forest, 70, Tree::LEAF);
    let huge = Former::Data([vec![Constructor { shape, fields: vec![] }]].into(), 0);
    assert_eq!(forest.add_type(huge), Err(Reject::TooLarge));
}

#[test]
fn work_of_type_codes() {
    assert_eq!(TYPE_WORK, 2 * SHAPES * 1024);
    let mut replayer = Replayer::default();
    // The second time, the replayer has the codes already, and must charge for them all the same.
    for (spare, expected) in [(0, Ok(())), (1, Err(Reject::TooMuchWork.into()))].repeat(2) {
        let (mut forest, mut encoder) = (Forest::default(), Encoder::default());
        let layer = group(&mut forest, SHAPES - 2, Type::TREE);
        let layer = forest.add_type(layer).unwrap();
        let codata = forest.add_type(Former::Codata(Tree::LEAF, layer)).unwrap();
        let rest = group(&mut forest, 4 + spare, codata);
        let premise = Atom { ty: forest.add_type(rest).unwrap(), ..TRUE };
        let mut member = member(0, vec![TRUE], vec![Step::Close]);
        member.claim.premises.push(premise);
        let id = encoder.certificate(&forest, &Evidence::Proof(vec![member]), &[]);
        assert_eq!(replayer.settle(&encoder.objects, id).map(drop).map_err(|fault| fault.cause), expected);
    }
}

#[test]
fn bytes_of_an_object() {
    assert_eq!(OBJECT_BYTES, 8 << 20);
    let sized = |bytes: usize| {
        let object = Object {
            kind: Kind::Proof,
            programs: vec![],
            lemmas: vec![],
            sections: [vec![], vec![], vec![0; bytes - 12]],
        };
        let encoded = object.to_bytes();
        assert_eq!(encoded.len(), bytes);
        Object::read(Id::of(&encoded), &encoded).map(drop)
    };
    assert_eq!(sized(OBJECT_BYTES), Ok(()));
    assert_eq!(sized(OBJECT_BYTES + 1), Err(Cause::Oversized));
}

#[test]
fn size_of_a_measure() {
    // A tree doubled n times has 2^(n+1) - 1 nodes, and `u64::MAX` stands for that many or more.
    let recursion = |build: &dyn Fn(&mut Forest, Tree) -> Tree| {
        let mut forest = Forest::default();
        let variable = forest.symbol(0);
        let mut caller = member(1, vec![TRUE], vec![Step::Recurse(1, vec![variable]), Step::Close]);
        let mut callee = member(1, vec![TRUE], vec![Step::Close]);
        (caller.measure, callee.measure) = (vec![build(&mut forest, variable)], vec![variable]);
        checked(&mut forest, &Evidence::Proof(vec![caller, callee])).0
    };
    // A full tree of 63 levels, but for a stem in place of its last fork.
    let largest = |forest: &mut Forest, variable| {
        let bottom = (forest.fork(variable, variable), forest.stem(variable));
        let (_, tree) = (0..62).fold(bottom, |(full, short), _| (forest.fork(full, full), forest.fork(full, short)));
        assert_eq!(forest.size(tree), u64::MAX - 1);
        tree
    };
    assert_eq!(recursion(&largest), Ok(()));
    for count in [63, 70] {
        assert_eq!(recursion(&|forest, variable| doubled(forest, count, variable)), Err(at_step(Reject::TooLarge, 0)));
    }
}

#[test]
fn an_allowance_lowers_the_limit_of_work() {
    let (mut forest, mut encoder) = (Forest::default(), Encoder::default());
    let ids = [1_000, 1_001].map(|work| {
        let evidence = costing(&mut forest, work);
        assert_eq!(checked(&mut forest, &evidence), (Ok(()), work));
        encoder.certificate(&forest, &evidence, &[])
    });
    let mut replayer = Replayer::with_allowance(1_000);
    let past = replayer.settle(&encoder.objects, ids[1]).unwrap_err().cause;
    assert!(matches!(past, Cause::Rejected(Rejected { reject: Reject::TooMuchWork, .. })));
    assert!(replayer.settle(&encoder.objects, ids[0]).is_ok());
}

#[test]
fn heavy_work() {
    let mut forest = Forest::default();
    let (at, past) = (costing(&mut forest, WORK), costing(&mut forest, WORK + 1));
    assert_eq!(checked(&mut forest, &at), (Ok(()), 1 << 26));
    assert_eq!(checked(&mut forest, &past).0.unwrap_err().reject, Reject::TooMuchWork);
}

#[test]
fn heavy_divergence_is_no_witness() {
    let (pack, entries) = packed("refute forged | loop t = t");
    assert_eq!(replay_bytes(&pack, pack.objects[&entries[0].1].clone()), Err(Reject::TooMuchWork.into()));
}

/// The node that goes past the limit is one that the forest has already, and it counts all the same.
#[test]
fn heavy_nodes() {
    assert_eq!(NODES, 1 << 22);
    let mut forest = Forest::default();
    let (variable, mut argument) = (forest.symbol(0), Tree::LEAF);
    let tall = stems(&mut forest, 1 << 11, variable);
    let lemma = Evidence::Proof(vec![member(1, vec![Atom::new(Type::TREE, tall, tall)], vec![Step::Close])]);
    let lemma = check(&mut forest, &lemma, &[], None).unwrap();
    let uses: Vec<Step> = (0..1 << 11)
        .map(|_| {
            argument = forest.fork(argument, Tree::LEAF);
            Step::Use(0, vec![argument])
        })
        .collect();
    forest.stem(Tree::LEAF);
    for (extra, expected) in [(vec![], Ok(())), (vec![Step::Run(Tree::LEAF, Tree::LEAF)], Err(Reject::TooManyNodes))] {
        let evidence = Evidence::Proof(vec![member(0, vec![TRUE], [&uses[..], &extra, &[Step::Close]].concat())]);
        assert_eq!(check(&mut forest, &evidence, &[&lemma], None).map(drop).map_err(|at| at.reject), expected);
    }
}

#[test]
fn heavy_waiting_calls() {
    // `t (t a) t` waits for the call of `a`, so a tower of these has one call waiting for each storey.
    let mut forest = Forest::default();
    let mut tower = forest.fork(Tree::LEAF, Tree::LEAF);
    let mut outcomes = Vec::new();
    for storeys in 1..=NODES + 1 {
        let sharing = forest.stem(tower);
        tower = forest.fork(sharing, Tree::LEAF);
        if storeys >= NODES {
            let steps = vec![Step::Invert([tower, Tree::LEAF], [Tree::LEAF; 2])];
            let mut member = member(0, vec![TRUE], [steps, vec![Step::Close]].concat());
            let call = forest.call(tower, Tree::LEAF);
            member.claim.premises.push(Atom::new(Type::TREE, call, call));
            outcomes.push(checked(&mut forest, &Evidence::Proof(vec![member])).0);
        }
    }
    assert_eq!(outcomes, [Ok(()), Err(at_step(Reject::TooManyNodes, 0))]);
}

#[test]
fn heavy_facts() {
    // Each use adds 2^11 facts, one at each of as many types, and builds no node.
    let (mut forest, mut ty, mut argument) = (Forest::default(), Type::TREE, Tree::LEAF);
    let variable = forest.symbol(0);
    let mut next_atom = |_| {
        ty = forest.add_type(Former::Arrow(Type::TREE, ty)).unwrap();
        Atom::new(ty, variable, variable)
    };
    let lemma = Claim { variables: 1, premises: vec![], conclusions: (0..1 << 11).map(&mut next_atom).collect() };
    let mut next_use = |_| {
        argument = forest.stem(argument);
        Step::Use(0, vec![argument])
    };
    let (uses, one): (Vec<Step>, _) = ((0..1 << 11).map(&mut next_use).collect(), forest.fork(Tree::LEAF, Tree::LEAF));
    let (members, lemmas) = ([member(0, vec![TRUE], vec![])], [&lemma]);
    let mut proof = Proof::new(&mut forest, &members, 0, &lemmas, None).unwrap();
    assert_eq!(uses.iter().try_for_each(|step| proof.step(step)), Ok(()));
    assert_eq!(proof.step(&Step::Run(one, one)), Err(Reject::TooManyNodes));
}

#[test]
fn heavy_waiting_branches() {
    let mut forest = Forest::default();
    for (atoms, expected) in [(BRANCHES - 1, Ok(())), (BRANCHES, Err(Reject::TooManyNodes))] {
        // `have` puts two goals in place of the first atom's.
        let members = [member(0, vec![TRUE; atoms], vec![])];
        let mut proof = Proof::new(&mut forest, &members, 0, &[], None).unwrap();
        assert_eq!(proof.step(&Step::Each).and_then(|()| proof.step(&Step::Have(TRUE))), expected);
    }
}

#[test]
#[ignore = "takes several seconds; tests/long runs it"]
fn heavy_comparisons() {
    // The number n, compared with itself, takes n + 1 atoms.
    let mut script = Script::new("", 0);
    let (ty, forest) = (script.types["Nat"], script.forest());
    let mut number = (0..NODES - 1).fold(Tree::LEAF, |number, _| forest.fork(Tree::LEAF, number));
    for expected in [Ok(()), Err(at_step(Reject::TooManyNodes, 0))] {
        let evidence = Evidence::Proof(vec![member(0, vec![Atom::new(ty, number, number)], vec![Step::Close])]);
        assert_eq!(checked(forest, &evidence).0, expected);
        number = forest.fork(Tree::LEAF, number);
    }
}

/// A certificate whose work is this much beyond what some of its bytes pay for.
fn beyond(paying: fn(Object) -> usize, encoder: &mut Encoder, excess: u64, lemmas: &[Id]) -> Id {
    const BYTES: usize = 2_000;
    let mut forest = Forest::default();
    let Evidence::Proof(members) = costing(&mut forest, excess + WORK_PER_BYTE * BYTES as u64) else { unreachable!() };
    // A measure that no step uses is padding that costs no work.
    let padded = |padding| Evidence::Proof(vec![Member { measure: vec![Tree::LEAF; padding], ..members[0].clone() }]);
    let mut trial = Encoder::default();
    let id = trial.certificate(&forest, &padded(500), &[]);
    let evidence = padded(500 + BYTES - paying(Object::read(id, &trial.objects[&id]).unwrap()));
    encoder.certificate(&forest, &evidence, lemmas)
}

fn with_excess(encoder: &mut Encoder, excess: u64, lemmas: &[Id]) -> Id {
    beyond(|object| object.sections.concat().len(), encoder, excess, lemmas)
}

#[test]
fn excess_of_a_certificate_with_its_lemmas() {
    assert_eq!((EXCESS_WORK, WORK_PER_BYTE), (1 << 28, 1 << 10));
    let mut encoder = Encoder::default();
    let lemma = with_excess(&mut encoder, 1 << 16, &[]);
    let middle = with_excess(&mut encoder, 0, &[lemma; 64]);
    let (at, past) = (with_excess(&mut encoder, 0, &[middle; 64]), with_excess(&mut encoder, 1, &[middle; 64]));
    // The second time round, the lemmas are already accepted, and that changes nothing.
    let mut replayer = Replayer::default();
    for _ in 0..2 {
        let fault = Fault { object: past, cause: Reject::TooMuchWork.into() };
        assert_eq!(replayer.settle(&encoder.objects, past), Err(fault));
        assert!(replayer.settle(&encoder.objects, at).is_ok());
    }
}

#[test]
#[ignore = "takes several seconds; tests/long runs it"]
fn heavy_excess_of_a_pack() {
    let claim = Encoder::default().claim(&Forest::default(), &member(0, vec![TRUE], vec![]).claim);
    for (spare, expected) in [(0, Ok(8)), (1, Err(Reject::TooMuchWork.into()))] {
        let mut encoder = Encoder::default();
        let shares = [-4, -3, -2, -1, 1, 2, 3, 4 + spare].map(|offset| (EXCESS_WORK / 8).saturating_add_signed(offset));
        let mut certificates = shares.map(|share| beyond(|object| object.to_bytes().len(), &mut encoder, share, &[]));
        // The programs pay too, so the last certificate takes on their share, until it needs no new one.
        for _ in 0..4 {
            let programs = encoder.objects.iter().filter(|(id, _)| !certificates.contains(id));
            let share = shares[7] + WORK_PER_BYTE * programs.map(|(_, bytes)| bytes.len() as u64).sum::<u64>();
            encoder.objects.remove(&certificates[7]);
            certificates[7] = beyond(|object| object.to_bytes().len(), &mut encoder, share, &[]);
        }
        let pack = Pack { entries: certificates.map(|id| (claim, id)).into(), objects: encoder.objects };
        assert_eq!(pack.replay().map(|settled| settled.len()).map_err(|fault| fault.cause), expected);
    }
}

#[test]
#[ignore = "takes several seconds; tests/long runs it"]
fn heavy_lemmas_stop_a_replay_before_the_next_is_checked() {
    let mut encoder = Encoder::default();
    let earlier = with_excess(&mut encoder, EXCESS_WORK / 16, &[]);
    let mut lemmas: Vec<Id> = (0..8).map(|salt| with_excess(&mut encoder, EXCESS_WORK / 8 + salt, &[])).collect();
    let unreadable = Object { kind: Kind::Proof, programs: vec![], lemmas: vec![], sections: Default::default() };
    lemmas.push(Id::of(&unreadable.to_bytes()));
    encoder.objects.insert(lemmas[8], unreadable.to_bytes());
    let (citing, mut replayer) = (with_excess(&mut encoder, 0, &lemmas), Replayer::default());
    replayer.settle(&encoder.objects, earlier).unwrap();
    let mut fault = || replayer.settle(&encoder.objects, citing).unwrap_err();
    assert_eq!(fault(), Fault { object: citing, cause: Reject::TooMuchWork.into() });
    assert_eq!(fault(), Fault { object: lemmas[8], cause: Cause::Malformed }, "accepted lemmas cost nothing more");
}

#[test]
fn heavy_depth_on_a_small_stack() {
    let job = || {
        let (mut forest, mut encoder, mut ty) = (Forest::default(), Encoder::default(), Type::TREE);
        let variable = forest.symbol(0);
        let (closed, open) = (stems(&mut forest, 1_000_000, Tree::LEAF), stems(&mut forest, 1_000_000, variable));
        for _ in 0..100_000 {
            ty = forest.add_type(Former::Arrow(Type::TREE, ty)).unwrap();
        }
        let mut deep = member(1, vec![Atom::new(Type::TREE, variable, Tree::LEAF)], vec![Step::Close]);
        deep.claim.premises = vec![Atom::new(Type::TREE, open, closed), Atom { ty, ..TRUE }];
        let mut id = encoder.certificate(&forest, &Evidence::Proof(vec![deep]), &[]);
        let shallow = Evidence::Proof(vec![member(0, vec![TRUE], vec![Step::Close])]);
        for _ in 0..20_000 {
            id = encoder.certificate(&forest, &shallow, &[id]);
        }
        Replayer::default().settle(&encoder.objects, id).map(drop)
    };
    assert_eq!(std::thread::Builder::new().stack_size(128 << 10).spawn(job).unwrap().join().unwrap(), Ok(()));
}

/// Each of these is exponential or quadratic unless shared parts are visited once and a split copies nothing.
#[test]
fn work_follows_the_size_of_the_certificate() {
    let mut script = Script::new("data Binary = t | t $0 $1 : Binary Binary", 0);
    let (ty, forest) = (script.types["Binary"], script.forest());
    let (x, y) = (forest.symbol(0), forest.symbol(63));
    let (closed, open) = (doubled(forest, 70, Tree::LEAF), doubled(forest, 70, y));
    let mut shared = member(64, vec![Atom::new(ty, closed, closed), Atom::new(Type::TREE, x, open)], vec![Step::Close]);
    shared.claim.premises.push(Atom::new(Type::TREE, x, open));
    let (outcome, work) = checked(forest, &Evidence::Proof(vec![shared]));
    assert!(outcome.is_ok() && work < 8_000, "{outcome:?} after {work}");

    let cuts = |count| [vec![Step::Have(TRUE); count], vec![Step::Close; count + 1]].concat();
    let [small, large] =
        [100, 1_000].map(|count| checked(forest, &Evidence::Proof(vec![member(0, vec![TRUE], cuts(count))])));
    assert!(large.0.is_ok() && large.1 <= 11 * small.1);

    // Each of three variables is one unit and a node of 16; the conclusion and `close` are one each.
    let three = Evidence::Proof(vec![member(3, vec![TRUE], vec![Step::Close])]);
    assert_eq!(checked(forest, &three), (Ok(()), 3 * 17 + 2));
}

/// The limits are in units of work, so more of it could reject a certificate that an earlier build accepted.
#[test]
fn the_work_of_each_kind_of_step_stays_as_it_is() {
    let extra = "
prove large_measure | forall a b c. a = t (t double b) (t c c), c = t double even => t = t
  measure a, t double b
  recurse 1 b
  close
and forall x. t = t
  measure t double x, x
  close";
    let mut script = Script::new(&format!("{}{extra}", include_str!("version-1.script")), 0);
    let (before, (_, rejections)) = (script.forest().work(), script.check());
    assert_eq!((rejections.len(), script.forest().work() - before), (0, 2_702));
}
