//! Bytes: the one encoding of each object and pack, and the exact fault for any other.

use crate::{SAMPLE, at_step, packed, replay_bytes};
use std::collections::BTreeMap;
use treecert_kernel::{Evidence, Forest, Reject, Tree, Verdict};
use treecert_replay::{Cause, Encoder, Fault, Id, Kind, Object, Pack, Replayer, is_program};
use treecert_testkit::script::Script;

/// The body of a proof of `t = t`.
const TRIVIAL: [u8; 10] = [1, 0, 0, 1, 0, 0, 0, 0, 1, 10];

fn proof(trees: &[u8], types: &[u8], body: &[u8]) -> Object {
    Object { kind: Kind::Proof, programs: vec![], lemmas: vec![], sections: [trees, types, body].map(Vec::from) }
}

/// A proof that the tree of this row is itself.
fn about(trees: &[u8], row: u8) -> Object {
    proof(trees, &[], &[1, 0, 0, 1, 0, row, row, 0, 1, 10])
}

fn replay(object: &Object) -> Result<(), Cause> {
    replay_bytes(&Pack::default(), object.to_bytes())
}

fn object(pack: &Pack, id: Id) -> Object {
    Object::read(id, &pack.objects[&id]).unwrap()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn the_example_of_the_format_page_has_these_bytes() {
    let (pack, entries) = packed("prove successor | succ : NatFn\n  intro n n'\n  close");
    let (page, (claim, certificate)) = (include_str!("../../../docs/format.md"), entries[0]);
    let digits: String = page.lines().map(|line| line.split('#').next().unwrap().replace(' ', "")).collect();
    for text in [hex(&pack.objects[&certificate]), claim.to_string(), certificate.to_string()] {
        assert!(digits.contains(&text), "docs/format.md lacks {text}");
    }
}

/// These ids cover every tag of every table. If one moves, the format has changed.
#[test]
fn version_one_keeps_its_bytes() {
    let (pack, _) = packed(include_str!("version-1.script"));
    assert_eq!(pack.replay().unwrap().len(), pack.entries.len());
    assert_eq!(
        format!("{:?}", Id::of(&pack.to_bytes())),
        "2fb199e285128bc3fe106b945b15d11b61c9934f9c1a5f9ce8de87bddeab0526"
    );
}

#[test]
fn a_certificate_counts_for_its_own_claim_alone() {
    let (pack, entries) = packed(SAMPLE);
    let (claim, certificate) = entries[0];
    let settled = Replayer::default().replay(&pack.objects, certificate, claim).unwrap();
    assert_eq!((settled.claim(), settled.certificate(), settled.verdict()), (claim, certificate, Verdict::Proved));
    let others = [
        "prove a_program | forall n. n : Nat => rebuild n : Nat",
        "prove a_type | forall n. n : Nat => double n : Bool",
        "prove a_premise | forall n. n : Tree => double n : Nat",
        "prove no_premise | forall n. double n : Nat",
        "prove a_variable | forall n m. n : Nat => double n : Nat",
        "data Nat = t | t t $0 : Tree\nprove a_field | forall n. n : Nat => double n : Nat",
        "let succ = t 1\nlet double = fix (\\double. t (t 0 t) (\\_ p. succ (succ (double p))))
prove three_calls_down | forall n. n : Nat => double n : Nat",
    ];
    for text in others {
        let fault = Replayer::default().replay(&pack.objects, certificate, packed(text).1[0].0);
        assert_eq!(fault, Err(Fault { object: certificate, cause: Cause::WrongClaim(claim) }), "{text}");
    }
    assert_eq!(
        packed("prove renamed | forall  k .  k:Nat => double k : Nat".replace(':', " : ").as_str()).1[0].0,
        claim
    );
}

#[test]
fn every_truncation_and_any_trailing_byte_is_refused() {
    let (pack, entries) = packed(SAMPLE);
    for (_, id) in entries {
        let bytes = &pack.objects[&id];
        for length in 0..bytes.len() {
            assert_eq!(replay_bytes(&pack, bytes[..length].into()), Err(Cause::Malformed));
        }
        assert_eq!(replay_bytes(&pack, [bytes, &[0][..]].concat()), Err(Cause::NotCanonical));
        for section in 0..3 {
            let mut changed = object(&pack, id);
            while changed.sections[section].pop().is_some() {
                assert_eq!(replay_bytes(&pack, changed.to_bytes()), Err(Cause::Malformed));
            }
        }
        let mut changed = object(&pack, id);
        changed.sections[2].push(0);
        assert_eq!(replay_bytes(&pack, changed.to_bytes()), Err(Cause::NotCanonical));
    }
    let bytes = pack.to_bytes();
    for length in 0..bytes.len() {
        assert_eq!(Pack::from_bytes(&bytes[..length]), Err(Cause::Malformed));
    }
    assert_eq!(Pack::from_bytes(&[&bytes[..], &[0]].concat()), Err(Cause::NotCanonical));
    assert_eq!(Pack::from_bytes(&bytes), Ok(pack));
}

#[test]
fn an_envelope_has_one_spelling() {
    let good = proof(&[], &[], &TRIVIAL).to_bytes();
    let spliced = |range: std::ops::Range<usize>, new: &[u8]| {
        replay_bytes(&Pack::default(), [&good[..range.start], new, &good[range.end..]].concat())
    };
    assert_eq!(good[..8], [0x87, 1, 2, 0x40, 0x40, 0x40, 0x40, 0x4a]);
    assert_eq!(spliced(0..0, &[]), Ok(()));
    assert_eq!(spliced(1..2, &[2]), Err(Cause::Version(2)));
    assert_eq!(spliced(1..2, &[0x18, 1]), Err(Cause::NotCanonical), "a long-form integer");
    assert_eq!(spliced(3..4, &[0x5f, 0xff]), Err(Cause::NotCanonical), "an indefinite length");
    assert_eq!(spliced(3..4, &[0xd8, 0x40, 0x40]), Err(Cause::NotCanonical), "a tag");
    assert_eq!(spliced(0..1, &[0x88]), Err(Cause::NotCanonical), "a longer array");
    assert_eq!(spliced(3..4, &[0x41, 0]), Err(Cause::Malformed), "part of an id");
    assert_eq!(spliced(3..4, &[0x5b, 0x7f, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff]), Err(Cause::Malformed));
    assert_eq!(spliced(2..3, &[4]), Err(Cause::Malformed), "an unknown kind");
    assert_eq!(spliced(2..3, &[0]), Err(Cause::WrongKind));
    assert_eq!(spliced(2..3, &[1]), Err(Cause::WrongKind));
}

#[test]
fn a_table_has_one_spelling() {
    assert_eq!(replay(&about(&[1, 0, 2, 1, 0], 2)), Ok(()));
    let others: [(&[u8], u8, &str); 6] = [
        (&[1, 0], 0, "a row that nothing needs"),
        (&[1, 0, 1, 0, 2, 1, 2], 3, "one tree in two rows"),
        (&[1, 1], 1, "the leaf by its distance"),
        (&[3, 0, 0], 1, "a call that is a stem"),
        (&[0x81, 0, 0], 1, "a padded number"),
        (&[2, 0, 0, 1, 0, 2, 1, 2], 3, "the right child before the left"),
    ];
    for (trees, row, what) in others {
        assert_eq!(replay(&about(trees, row)), Err(Cause::NotCanonical), "{what}");
    }
    assert_eq!(replay(&proof(&[], &[1, 0, 0], &TRIVIAL)), Err(Cause::NotCanonical), "a type that nothing needs");
}

#[test]
fn an_index_or_a_tag_that_means_nothing_is_refused() {
    let with_step = |step: &[u8]| proof(&[], &[], &[&TRIVIAL[..9], step].concat());
    let malformed = [
        about(&[1, 0], 2),
        about(&[1, 2], 1),
        about(&[0], 1),
        proof(&[], &[1, 0, 1], &TRIVIAL),
        proof(&[], &[7], &TRIVIAL),
        with_step(&[13]),
        with_step(&[3, 0x80, 0x80, 0x80, 0x80, 0x10, 0]),
        with_step(&[3, 0x80, 0x80, 0x80, 0x80, 0x80, 0, 0]),
        with_step(&[3, 0, 0xff, 0xff, 0xff, 0xff, 0x0f]),
    ];
    for object in malformed {
        assert_eq!(replay(&object), Err(Cause::Malformed), "{object:?}");
    }
    for index in [&[0x7f][..], &[0x80, 1], &[0xff, 0xff, 0xff, 0xff, 0x0f]] {
        let object = with_step(&[&[3], index, &[0]].concat());
        assert_eq!(replay(&object), Err(Cause::Rejected(at_step(Reject::NoSuchLemma, 0))));
    }
    let last_symbol = about(&[0xff, 0xff, 0xff, 0xff, 0x0f], 1);
    assert_eq!(replay(&last_symbol), Err(Reject::OutOfScope.into()));
    assert_eq!(replay(&proof(&[], &[0, 0], &TRIVIAL)), Err(Reject::NoSuchMember.into()), "a group of no types");
    assert_eq!(replay(&proof(&[], &[], &[0])), Err(Reject::NoSuchMember.into()), "a proof of no members");
}

#[test]
fn a_closed_tree_is_a_program_from_65_nodes() {
    let mut forest = Forest::default();
    let trees: Vec<Tree> = std::iter::successors(Some(Tree::LEAF), |&tree| Some(forest.stem(tree))).take(65).collect();
    assert!(!is_program(&forest, trees[63]) && is_program(&forest, trees[64]));
    let stems = |nodes: usize| [vec![1, 0], [1, 1].repeat(nodes - 2)].concat();
    assert_eq!(replay(&about(&stems(64), 63)), Ok(()));
    assert_eq!(replay(&about(&stems(65), 64)), Err(Cause::NotCanonical));

    let citing = |program: Object| {
        let (bytes, mut pack) = (program.to_bytes(), Pack::default());
        let object = Object { programs: vec![Id::of(&bytes)], ..about(&[0], 1) };
        pack.objects.insert(Id::of(&bytes), bytes);
        replay_bytes(&pack, object.to_bytes())
    };
    let program = |trees: &[u8], row: u8| Object { kind: Kind::Program, ..proof(trees, &[], &[row]) };
    assert_eq!(citing(program(&stems(65), 64)), Ok(()));
    assert_eq!(citing(program(&stems(64), 63)), Err(Cause::NotCanonical));
    assert_eq!(citing(program(&stems(66), 64)), Err(Cause::NotCanonical));
    assert_eq!(citing(program(&[&stems(65)[..], &[4, 2, 2, 1]].concat(), 66)), Err(Cause::NotCanonical), "a symbol");
    assert_eq!(citing(Object { lemmas: vec![Id([0; 32])], ..program(&stems(65), 64) }), Err(Cause::NotCanonical));
    assert_eq!(citing(proof(&stems(65), &[], &[64])), Err(Cause::WrongKind));
}

#[test]
fn an_edited_empty_or_absent_object_is_named() {
    let (pack, entries) = packed(SAMPLE);
    let (lemma, (claim, certificate)) = (entries[0].1, entries[1]);
    for id in [certificate, lemma, object(&pack, lemma).programs[0]] {
        let (mut objects, mut replayer) = (pack.objects.clone(), Replayer::default());
        let mut fault = |objects: &BTreeMap<Id, Vec<u8>>| replayer.replay(objects, certificate, claim).err();
        *objects.get_mut(&id).unwrap().last_mut().unwrap() ^= 1;
        assert_eq!(fault(&objects), Some(Fault { object: id, cause: Cause::WrongHash }));
        objects.insert(id, vec![]);
        assert_eq!(fault(&objects), Some(Fault { object: id, cause: Cause::WrongHash }));
        objects.remove(&id);
        assert_eq!(fault(&objects), Some(Fault { object: id, cause: Cause::Missing }));
        assert_eq!(fault(&pack.objects), None, "a fault is not remembered");
    }
}

/// To cite itself, or a certificate that cites it, an object would have to hold its own hash.
#[test]
fn citations_cannot_go_round() {
    let (first, second) = (Id([1; 32]), Id([2; 32]));
    let citing = |lemma| Object { lemmas: vec![lemma], ..proof(&[], &[], &TRIVIAL) }.to_bytes();
    let cases = [
        (vec![(first, citing(first))], Fault { object: first, cause: Cause::WrongHash }),
        (vec![(first, citing(second)), (second, citing(first))], Fault { object: first, cause: Cause::WrongHash }),
    ];
    for (objects, fault) in cases {
        assert_eq!(Replayer::default().settle(&BTreeMap::from_iter(objects), first), Err(fault));
    }
    assert_eq!(replay_bytes(&Pack::default(), citing(second)), Err(Cause::Missing), "a lemma that is yet to come");
}

#[test]
fn a_pack_has_one_spelling() {
    let pack = |magic: &str, version: u32, entries: &[u8], ids: &[u8], objects: usize| {
        let spread = |ids: &[u8]| serde_bytes::ByteBuf::from(ids.iter().flat_map(|&id| [id; 32]).collect::<Vec<_>>());
        let mut bytes = Vec::new();
        ciborium::into_writer(&(magic, version, spread(entries), spread(ids), vec![spread(&[]); objects]), &mut bytes)
            .unwrap();
        Pack::from_bytes(&bytes).map(drop)
    };
    let ours = |entries, ids, objects| pack("treecert pack", 1, entries, ids, objects);
    assert_eq!(ours(&[1, 2, 1, 3], &[2, 3], 2), Ok(()));
    assert_eq!(pack("another pack", 1, &[], &[], 0), Err(Cause::Malformed));
    assert_eq!(pack("treecert pack", 2, &[], &[], 0), Err(Cause::Version(2)));
    assert_eq!(ours(&[1, 2, 1], &[], 0), Err(Cause::Malformed));
    assert_eq!(ours(&[], &[2, 3], 1), Err(Cause::Malformed));
    for (entries, ids) in
        [(&[1, 3, 1, 2], &[2, 3]), (&[1, 2, 1, 2], &[2, 3]), (&[1, 2, 1, 3], &[3, 2]), (&[1, 2, 1, 3], &[2, 2])]
    {
        assert_eq!(ours(entries, ids, 2), Err(Cause::NotCanonical));
    }
}

#[test]
fn a_pack_passes_only_whole() {
    let (pack, entries) = packed(SAMPLE);
    assert_eq!(pack.replay().unwrap().len(), 3);
    let mut lying = pack.clone();
    lying.entries.insert((entries[2].0, entries[0].1));
    assert_eq!(lying.replay(), Err(Fault { object: entries[0].1, cause: Cause::WrongClaim(entries[0].0) }));
    let mut damaged = pack;
    damaged.objects.insert(Id([7; 32]), vec![]);
    assert_eq!(damaged.replay(), Err(Fault { object: Id([7; 32]), cause: Cause::WrongHash }));
}

#[test]
fn reading_a_certificate_settles_nothing() {
    let (pack, entries) = packed("prove forged | 0 = 1\n  close");
    let (mut replayer, (claim, certificate)) = (Replayer::default(), entries[0]);
    let evidence = replayer.read(&pack.objects, certificate).unwrap();
    assert_eq!(Encoder::default().claim(replayer.forest(), evidence.claim().unwrap()), claim);
    assert!(replayer.accepted(certificate).is_none());
    let fault = replayer.settle(&pack.objects, certificate).unwrap_err();
    let cause = "at step 0 of member 0, two values are not known to be the same at the type";
    assert_eq!(fault.to_string(), format!("object {certificate}: {cause}"));
    assert_eq!(Cause::from(Reject::Unfinished).to_string(), "the steps end while a goal is open");
}

#[test]
fn an_accepted_certificate_and_its_programs_are_read_once() {
    let (pack, entries) = packed(SAMPLE);
    let mut replayer = Replayer::default();
    replayer.settle(&pack.objects, entries[0].1).unwrap();
    let only = BTreeMap::from([(entries[1].1, pack.objects[&entries[1].1].clone())]);
    replayer.settle(&only, entries[1].1).unwrap();
    let (claim, evidence, lemmas) = replayer.accepted(entries[1].1).unwrap();
    assert!(matches!(evidence, Evidence::Proof(members) if members[0].claim == *claim));
    assert_eq!(lemmas, [entries[0].1]);
}

#[test]
fn an_encoder_tells_forests_apart() {
    let mut encoder = Encoder::default();
    let [(one, first), (other, second)] = ["t 40 0", "t 40 1"].map(|text| {
        let mut script = Script::new("", 0);
        let tree = script.expression(text);
        (tree, encoder.program(script.forest(), tree))
    });
    assert_eq!(one, other, "the two trees should have one handle");
    assert_ne!(first, second);
    assert_eq!(first.to_string().parse::<Id>().unwrap(), first);
}
