//! Times the replay of packs on one thread: `cargo run --release --example time_replay -- PACK...`

use std::time::{Duration, Instant};
use treecert_replay::{Id, Kind, Object, Pack, Replayer};

/// The best of twenty replays of these entries, each by a replayer that has seen nothing.
fn time(pack: &Pack, entries: &[(Id, Id)]) -> Duration {
    let once = |_| {
        let (start, mut replayer) = (Instant::now(), Replayer::default());
        entries.iter().for_each(|&(claim, id)| _ = replayer.replay(&pack.objects, id, claim).expect("a sound pack"));
        start.elapsed()
    };
    (0..20).map(once).min().expect("a replay")
}

fn main() {
    let (mut whole, mut certificates, mut alone) = (Duration::ZERO, 0, Vec::new());
    for path in std::env::args().skip(1) {
        let pack = Pack::from_bytes(&std::fs::read(path).expect("a file")).expect("a pack");
        let entries = Vec::from_iter(pack.entries.iter().copied());
        let objects = pack.objects.iter().map(|(&id, bytes)| Object::read(id, bytes).expect("an object"));
        certificates += objects.filter(|object| object.kind != Kind::Program).count();
        whole += time(&pack, &entries);
        alone.extend(entries.iter().map(|&entry| time(&pack, &[entry])));
    }
    alone.sort();
    let (claims, slowest) = (alone.len(), alone.last().expect("a pack with a claim"));
    println!("{claims} claims, {certificates} certificates with their lemmas");
    println!(
        "each pack whole: {:.0} certificates a second, {:.0?} a claim",
        certificates as f64 / whole.as_secs_f64(),
        whole / claims as u32
    );
    println!("each claim alone: median {:.0?}, slowest {slowest:.0?}", alone[claims / 2]);
}
