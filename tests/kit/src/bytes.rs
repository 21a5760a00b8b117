//! Scripts as packs, packs with changed bytes, and the classifier for the packs of any generator.

use crate::classify::{Class, assess, judge};
use crate::forge::{ALLOWANCE, Tally};
use crate::mutate::{edit, pick};
use crate::script::Script;
use fastrand::Rng;
use treecert_replay::{Encoder, Id, Object, Pack, Replayer};

/// The pack of every certificate of a script, accepted or not, and their entries in the script's order.
pub fn pack_of(script: &Script) -> (Pack, Vec<(Id, Id)>) {
    let (mut encoder, mut entries, forest) = (Encoder::default(), Vec::<(Id, Id)>::new(), &script.expressions.forest);
    for certificate in &script.certificates {
        let lemmas: Vec<Id> = certificate.lemmas.iter().map(|&lemma| entries[lemma].1).collect();
        let claim = encoder.claim(forest, certificate.evidence.claim().expect("a member"));
        entries.push((claim, encoder.certificate(forest, &certificate.evidence, &lemmas)));
    }
    (Pack { entries: entries.iter().copied().collect(), objects: encoder.objects }, entries)
}

/// Replays a certificate. If it is accepted, judges it and each lemma below it, and gives the worst class.
pub fn classify(replayer: &mut Replayer, pack: &Pack, certificate: Id) -> Class {
    if replayer.settle(&pack.objects, certificate).is_err() {
        return Class::Rejected;
    }
    let (mut judge, mut reached, mut worst) = (judge(replayer.forest().clone()), vec![certificate], Class::Sound);
    for index in 0.. {
        let Some((_, evidence, lemmas)) = reached.get(index).and_then(|&id| replayer.accepted(id)) else { break };
        worst = worst.max(assess(&mut judge, evidence));
        reached.extend(lemmas.iter().filter(|lemma| !reached.contains(lemma)).collect::<Vec<_>>());
    }
    worst
}

/// Changes the bytes of a pack's certificates and programs this many times, and files each under its new hash.
pub fn campaign(pack: &Pack, seed: u64, count: u64, tally: &mut Tally) {
    let (mut random, mut replayer) = (Rng::with_seed(seed), Replayer::with_allowance(50 * ALLOWANCE));
    let (entries, mut pack) = (Vec::from_iter(pack.entries.clone()), pack.clone());
    for number in 0..count {
        let (claim, original) = pick(&mut random, &entries);
        let certificate = change(&mut pack, original, &mut random);
        let class = classify(&mut replayer, &pack, certificate);
        let describe = || format!("change {number} of seed {seed}: {:?}", pack.objects[&certificate]);
        tally.count("encoding", class, describe);
        // Whatever it settles, it counts only for that.
        let settled = replayer.accepted(certificate).is_some().then(|| replayer.settle(&pack.objects, certificate));
        if let Some(Ok(settled)) = settled {
            assert_eq!(replayer.replay(&pack.objects, certificate, claim).is_ok(), settled.claim() == claim);
        }
    }
}

/// Adds a changed copy of an object, or a copy that names a changed program or lemma.
fn change(pack: &mut Pack, id: Id, random: &mut Rng) -> Id {
    let mut bytes = pack.objects[&id].clone();
    let mut object = Object::read(id, &bytes).expect("an object");
    let mut named: Vec<&mut Id> = object.programs.iter_mut().chain(&mut object.lemmas).collect();
    match random.u8(..10) {
        0 => change_bytes(&mut bytes, random),
        1 | 2 if let Some(index) = random.choice(0..named.len()) => {
            *named[index] = change(pack, *named[index], random);
            bytes = object.to_bytes();
        }
        _ => {
            change_bytes(&mut object.sections[pick(random, &[0, 0, 1, 2, 2, 2])], random);
            bytes = object.to_bytes();
        }
    }
    let id = Id::of(&bytes);
    pack.objects.insert(id, bytes);
    id
}

fn change_bytes(bytes: &mut Vec<u8>, random: &mut Rng) {
    match random.choice(0..bytes.len()) {
        Some(index) if random.bool() => {
            bytes[index] = bytes[index].wrapping_add_signed(pick(random, &[-2, -1, 1, 2, -128]))
        }
        _ => edit(bytes, &[0, 1, 2, 3, 4, 0x7f, 0x80, 0xff, random.u8(..)], random),
    }
}
