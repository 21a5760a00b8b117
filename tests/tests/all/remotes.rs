//! Certificates move between stores through a remote that nobody has to trust.

use crate::samples::{ARITHMETIC, ARITHMETIC_VERDICTS};
use crate::sandbox::{Ran, Sandbox};
use std::collections::BTreeSet;
use std::fs;
use treecert::{Id, Pack, packs};
use treecert_bench::{KINDS, generate};
use treecert_store::remote::{PACK_BYTES, Remote, pack_name};

/// One store has checked `a.disp` and pushed to `remote`. It gives the name of the one pack there.
fn pushed() -> (Sandbox, Pack, String) {
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC)]);
    sandbox.run("check a.disp --pack a.pack").exits(0);
    sandbox.run("push remote").exits(0).prints("pushed 4 certificates");
    let (pack, name) = (packs::read(&sandbox.path("a.pack")).unwrap(), pack_name(Id::of(&sandbox.read("a.pack"))));
    assert!(sandbox.path("remote").join(&name).exists());
    (sandbox, pack, name)
}

/// Machines with empty stores get every verdict on `a.disp` with no search, by asking and by pulling.
pub fn serves_everything(run: impl Fn(&str) -> Ran, remote: &str) {
    let asked = run(&format!("check a.disp --format json --store asker --remote {remote}")).exits(0);
    assert_eq!(asked.verdicts(), ARITHMETIC_VERDICTS);
    assert_eq!((asked.searched(), &asked.err[..]), (vec![], ""));
    run("replay a.disp --store asker").exits(0);
    run(&format!("pull {remote} --store puller")).exits(0).prints("pulled 4 certificates");
    run("replay a.disp --store puller").exits(0);
    run("battery --store puller").exits(0).prints("1 witness");
    assert_eq!(run(&format!("pull {remote} --store puller --format json")).exits(0).rows()[0]["packs"], 0);
}

#[test]
fn a_folder_serves_every_verdict_and_only_what_is_missing_moves() {
    let (sandbox, ..) = pushed();
    serves_everything(|line| sandbox.run(line), "remote");
    sandbox.run("push remote --store asker").exits(0).prints("pushed 0 certificates");
    sandbox.write("b.disp", "claim one := 1 : Nat");
    sandbox.run("check b.disp").exits(0);
    sandbox.run("push remote").exits(0).prints("pushed 1 certificate\n");
    let moved = sandbox.json("pull remote --store puller").exits(0).rows().remove(0);
    assert_eq!([&moved["certificates"], &moved["packs"]], [1, 1]);
}

/// Whatever was done to the remote, verdicts are right, the culprit is named, and a push mends it.
fn survives(spoil: impl FnOnce(&Sandbox, Pack, &str) -> String) {
    let (sandbox, pack, name) = pushed();
    let culprit = spoil(&sandbox, pack, &format!("remote/{name}"));
    let ran = sandbox.json("check a.disp --store b --remote remote").exits(0).says(&culprit);
    assert_eq!(ran.verdicts(), ARITHMETIC_VERDICTS);
    sandbox.run("pull remote --store c").exits(1).says(&culprit);
    sandbox.run("store verify --store c").exits(0);
    sandbox.run("push remote").exits(0);
    sandbox.run("check a.disp --store d --remote remote").exits(0).prints("0 searched");
}

#[test]
fn flipped_bytes_are_caught() {
    survives(|sandbox, mut pack, file| {
        let (&object, bytes) = pack.objects.iter_mut().next().unwrap();
        bytes[9] ^= 4;
        sandbox.write(file, pack.to_bytes());
        object.to_string()
    });
}

#[test]
fn a_truncated_object_is_caught() {
    survives(|sandbox, mut pack, file| {
        let (&object, bytes) = pack.objects.iter_mut().next_back().unwrap();
        bytes.truncate(bytes.len() / 2);
        sandbox.write(file, pack.to_bytes());
        object.to_string()
    });
}

#[test]
fn a_truncated_pack_is_caught() {
    survives(|sandbox, _, file| {
        sandbox.write(file, &sandbox.read(file)[..100]);
        file["remote/".len()..].into()
    });
}

#[test]
fn an_unreadable_pack_blocks_nothing() {
    survives(|sandbox, _, file| {
        fs::remove_file(sandbox.path(file)).unwrap();
        std::os::unix::fs::symlink(sandbox.path(file), sandbox.path(file)).unwrap();
        file["remote/".len()..].into()
    });
}

#[test]
fn a_damaged_catalog_is_caught() {
    survives(|sandbox, _, _| {
        sandbox.write("remote/v1/catalog", &sandbox.read("remote/v1/catalog")[1..]);
        "v1/catalog".into()
    });
}

#[test]
fn certificates_filed_under_other_claims_are_caught() {
    survives(|sandbox, mut pack, file| {
        let (claims, mut certificates): (Vec<Id>, Vec<Id>) = pack.entries.iter().copied().unzip();
        certificates.rotate_left(1);
        pack.entries = claims.into_iter().zip(certificates.clone()).collect();
        fs::remove_file(sandbox.path(file)).unwrap();
        Remote::open(sandbox.path("remote").to_str().unwrap()).unwrap().put_pack(&pack).unwrap();
        format!("{}: it settles another claim", certificates[0])
    });
}

#[test]
fn an_oversized_object_is_caught() {
    survives(|sandbox, mut pack, file| {
        let (&object, bytes) = pack.objects.iter_mut().next().unwrap();
        bytes.resize(treecert::replay::limits::OBJECT_BYTES + 1, 0);
        sandbox.write(file, pack.to_bytes());
        format!("{object}: it is past the limit")
    });
}

#[test]
fn an_oversized_pack_is_not_read() {
    survives(|sandbox, _, file| {
        fs::File::create(sandbox.path(file)).unwrap().set_len(PACK_BYTES + 1).unwrap();
        format!("{} on the remote: it is past the limit", &file["remote/".len()..])
    });
}

#[test]
fn an_absent_remote_is_a_warning_for_check_and_an_error_for_pull() {
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC)]);
    assert_eq!(sandbox.run("check a.disp --remote absent").exits(0).says("absent").err.lines().count(), 1);
    sandbox.run("pull absent").exits(2).says("absent");
    sandbox.run("push a.disp").exits(2).says("a.disp");
    sandbox.run("push").exits(2).says("name a remote");
}

/// Four processes each check a shard and push at once, and a fifth then searches nothing.
pub fn shards_meet(sandbox: &Sandbox, run: impl Fn(&str) -> Ran + Sync, remote: &str) {
    generate(&sandbox.path("src"), 42, &KINDS).unwrap();
    let work = |shard: usize| {
        let ran = run(&format!("check src --format json --shard {shard}/4 --store worker{shard}")).exits(0);
        run(&format!("push {remote} --store worker{shard}")).exits(0);
        ran.rows()
    };
    let rows = std::thread::scope(|scope| {
        [1, 2, 3, 4].map(|shard| scope.spawn(move || work(shard))).map(|worker| worker.join().unwrap()).concat()
    });
    assert_eq!((rows.len(), BTreeSet::from_iter(rows.iter().map(|row| row["claim"].as_str())).len()), (42, 42));
    run(&format!("check src --store last --remote {remote}")).exits(0).prints("; 0 searched");
}

#[test]
fn sharded_workers_meet_in_one_folder() {
    let sandbox = Sandbox::with(&[]);
    shards_meet(&sandbox, |line| sandbox.run(line), "remote");
}
