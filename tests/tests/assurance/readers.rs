//! The fuzz targets, on seeded changes to their starting inputs and on each input that once broke one.

#[path = "../../../fuzz/src/lib.rs"]
mod targets;

use crate::sandbox::root;
use fastrand::Rng;
use treecert_testkit::bytes::pack_of;
use treecert_testkit::mutate::edit;
use treecert_testkit::script::{Script, corpus};

fn inputs(target: &str) -> Vec<Vec<u8>> {
    let mut paths: Vec<_> =
        root().join("fuzz/inputs").join(target).read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

/// Changes whole words, so that most of a text still parses. The target must accept some and refuse some.
fn fuzz(inputs: &[Vec<u8>], is_end: fn(&u8) -> bool, target: fn(&[u8]) -> bool) {
    let mut outcomes: Vec<bool> = inputs.iter().map(|input| target(input)).collect();
    for seed in crate::seeds(300, 30_000) {
        let (mut random, input) = (Rng::with_seed(seed), &inputs[seed as usize % inputs.len()]);
        let original: Vec<&[u8]> = input.split_inclusive(is_end).collect();
        let mut words = original.clone();
        (0..random.u8(1..4)).for_each(|_| edit(&mut words, &original, &mut random));
        let changed = words.concat();
        let outcome = std::panic::catch_unwind(|| target(&changed));
        outcomes.push(outcome.unwrap_or_else(|_| panic!("at seed {seed}:\n{}", String::from_utf8_lossy(&changed))));
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn the_disp_reader_never_panics() {
    fuzz(&inputs("disp"), |byte| !byte.is_ascii_alphanumeric(), targets::disp);
}

#[test]
fn the_tip_reader_never_panics() {
    fuzz(&inputs("tip"), |byte| !byte.is_ascii_alphanumeric(), targets::tip);
}

#[test]
fn the_pack_decoder_never_panics() {
    let packs = corpus("rules").into_iter().map(|(_, text)| pack_of(&Script::new(&text, 0)).0.to_bytes());
    fuzz(&[packs.collect(), inputs("pack")].concat(), |_| true, targets::pack);
}
