//! Makes forged and mutated certificates from a seed, and classes what the kernel does with them.

use super::classify::{Class, assess, judge};
use super::mutate::{Pool, pick};
use super::script::{Script, corpus};
use super::walk::walk;
use fastrand::Rng;
use std::collections::BTreeMap;
use treecert_kernel::{Evidence, Verified, check};

/// The work after which a generated certificate is given up, since many of them diverge.
pub const ALLOWANCE: u64 = 20_000;
/// How many certificates are made from one reading of a script.
const BATCH: u64 = 100;

/// How many certificates of each family fell in each class.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The counts.
    pub counts: BTreeMap<(String, Class), u64>,
    /// A description of each false verdict, from which it can be made again.
    pub false_verdicts: Vec<String>,
}

impl Tally {
    /// Counts one certificate.
    pub fn count(&mut self, family: &str, class: Class, describe: impl FnOnce() -> String) {
        *self.counts.entry((family.into(), class)).or_default() += 1;
        self.false_verdicts.extend((class > Class::Sound).then(describe));
    }

    /// How many certificates fell in this class.
    pub fn total(&self, class: Class) -> u64 {
        self.counts.iter().filter(|(key, _)| key.1 == class).map(|(_, count)| count).sum()
    }
}

/// Attacks with other trees and changed steps, true certificates with changed claims or steps, and walks.
/// Each seed gives a batch of a hundred.
pub fn campaign(seeds: std::ops::Range<u64>) -> Tally {
    let (attacks, rules, mut tally) = (corpus("attacks"), corpus("rules"), Tally::default());
    for seed in seeds {
        let scripts = if seed % 2 == 0 { &attacks } else { &rules };
        let (path, text) = &scripts[(seed / 2) as usize % scripts.len()];
        batch(Script::new(text, Rng::with_seed(seed).u64(..)), seed, &path.to_string_lossy(), &mut tally);
    }
    tally
}

/// Makes and classes a hundred certificates from those of one script, if it has any.
pub fn batch(mut script: Script, seed: u64, origin: &str, tally: &mut Tally) {
    script.forest().allowance = ALLOWANCE;
    let (pool, (accepted, _), mut random) = (Pool::of(&mut script), script.check(), Rng::with_seed(seed));
    let mut made = Vec::new();
    for number in (0..BATCH).take_while(|_| !accepted.is_empty()) {
        let (family, evidence, lemmas) = forge(&mut script, &pool, &accepted, number, &mut random);
        let passed = check(script.forest(), &evidence, &lemmas, None).is_ok();
        made.push((family, evidence, passed));
    }
    let mut judge = judge(script.forest().clone());
    for (number, (family, evidence, passed)) in made.into_iter().enumerate() {
        let class = if passed { assess(&mut judge, &evidence) } else { Class::Rejected };
        tally.count(&family, class, || format!("certificate {number} of seed {seed}, from {origin}: {evidence:?}"));
    }
}

fn forge<'a>(
    script: &mut Script,
    pool: &Pool,
    accepted: &'a [Option<Verified>],
    number: u64,
    random: &mut Rng,
) -> (String, Evidence, Vec<&'a Verified>) {
    let family = script.labels.get("family").cloned();
    let certificate = if family.is_some() && number % 4 < 3 { script.certificates.last().cloned() } else { None };
    let certificate = certificate.unwrap_or_else(|| pick(random, &script.certificates));
    let lemmas: Vec<_> = certificate.lemmas.iter().filter_map(|&lemma| accepted[lemma].as_ref()).collect();
    let (mut evidence, forest) = (certificate.evidence, script.forest());
    let family = match number % 10 {
        _ if number == 0 => family.unwrap_or("mutation".into()),
        0 | 1 => {
            (0..number % 10).for_each(|_| pool.change_claim(forest, &mut evidence, random));
            evidence = walk(forest, evidence.claim().expect("a member"), &lemmas, random);
            "walk".into()
        }
        2..=4 => {
            (0..random.u8(1..3)).for_each(|_| pool.change_claim(forest, &mut evidence, random));
            (0..random.u8(..2)).for_each(|_| pool.change_evidence(forest, &mut evidence, random));
            "wrong claim".into()
        }
        _ => {
            (0..random.u8(1..4)).for_each(|_| pool.change_evidence(forest, &mut evidence, random));
            family.unwrap_or("mutation".into())
        }
    };
    (family, evidence, lemmas)
}
