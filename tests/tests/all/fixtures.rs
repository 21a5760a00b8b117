//! What the first release wrote must go on being read.

use crate::sandbox::{Ran, Sandbox, TREECERT_REPLAY, root};

const VERDICTS: [&str; 7] = [
    "plus proved",
    "commutes proved",
    "absorbs refuted",
    "Parity proved",
    "above proved",
    "leaks refuted",
    "counts proved",
];

/// Opening a store changes its files, so tests work on a copy.
fn version_1() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    Ran::of(sandbox.program("cp").arg("-R").arg(root().join("tests/fixtures/v1/.")).arg(".")).exits(0);
    sandbox
}

#[test]
fn a_version_1_pack_replays_and_is_written_back_the_same() {
    let sandbox = version_1();
    assert_eq!(
        Ran::of(sandbox.program(TREECERT_REPLAY).arg("claims.pack")).exits(0).out.lines().count(),
        VERDICTS.len()
    );
    assert_eq!(sandbox.json("replay claims.disp --pack claims.pack").exits(0).verdicts(), VERDICTS);
    sandbox.run("import claims.pack").exits(0);
    sandbox.run("check claims.disp --pack again.pack").exits(0).prints("; 0 searched");
    assert!(sandbox.read("again.pack") == sandbox.read("claims.pack"));
}

#[test]
fn a_version_1_store_opens_with_its_lemmas_and_battery() {
    let sandbox = version_1();
    assert_eq!(sandbox.json("replay claims.disp --store store").exits(0).verdicts(), VERDICTS);
    sandbox.run("store verify --store store").exits(0);
    assert!(sandbox.json("store stats --store store").rows()[0]["lemmas"].as_u64() > Some(0));
    sandbox.run("battery --store store").exits(0).prints("refuted absorbs in claims.disp").prints("2 witnesses");
    sandbox.write("later.disp", "refute later := forall {n : Nat} => is_zero n");
    sandbox.run("check later.disp --store store --budget 0").exits(0);
}

#[test]
fn a_version_1_remote_is_pulled() {
    let sandbox = version_1();
    assert_eq!(sandbox.run("pull remote").exits(0).err, "");
    assert_eq!(sandbox.json("replay claims.disp").exits(0).verdicts(), VERDICTS);
}
