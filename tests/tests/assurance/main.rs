//! The standing checks that try to break treecert's verdicts. `docs/assurance.md` describes each.

mod forgeries;
mod hostile;
mod invariants;
mod laws;
mod links;
mod programs;
mod readers;
mod rewrites;
#[path = "../all/sandbox.rs"]
mod sandbox;
mod tiers;

/// The seeds of a check: a few, or many under `TREECERT_LONG`. `TREECERT_SEEDS=FROM..TO` names others.
fn seeds(quick: u64, long: u64) -> std::ops::Range<u64> {
    let Ok(named) = std::env::var("TREECERT_SEEDS") else { return 0..treecert_testkit::cases(quick, long) };
    let (from, to) = named.split_once("..").expect("TREECERT_SEEDS=FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}
