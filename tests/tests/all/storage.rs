//! A store that is forged, damaged, full, crowded or killed changes no verdict and loses no result.

use crate::samples::{ARITHMETIC, ARITHMETIC_VERDICTS};
use crate::sandbox::{Ran, Sandbox, TREECERT, short_or_long};
use std::fs;
use std::time::{Duration, Instant};
use treecert::{Id, packs};
use treecert_bench::{KINDS, generate};
use treecert_store::{Changes, Row, Store, WitnessRow};
use treecert_testkit::bytes::pack_of;
use treecert_testkit::script::Script;

fn checked() -> (Sandbox, Ran) {
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC)]);
    let ran = sandbox.json("check a.disp --pack a.pack").exits(0);
    (sandbox, ran)
}

fn id(ran: &Ran, claim: &str, field: &str) -> Id {
    ran.row(claim)[field].as_str().unwrap().parse().unwrap()
}

fn tamper(sandbox: &Sandbox, change: impl FnOnce(&mut Changes)) {
    let mut changes = Changes::default();
    change(&mut changes);
    Store::at(sandbox.path(".treecert")).write(&changes).unwrap();
}

#[test]
fn a_proof_filed_under_a_false_claim_changes_nothing() {
    let (sandbox, ran) = checked();
    let (claim, proof) = (id(&ran, "unchanged", "claim"), id(&ran, "right_zero", "certificate"));
    tamper(&sandbox, |changes| {
        changes.remove(Row::Entry((claim, id(&ran, "unchanged", "certificate"))));
        changes.put(Row::Entry((claim, proof)));
    });
    let row = sandbox.json("replay a.disp").exits(1).row("unchanged");
    assert_eq!((&row["verdict"], &row["object"]), (&"rejected".into(), &proof.to_string().into()));
    sandbox.run("store verify").exits(1).prints("settles another claim");
    assert_eq!(sandbox.json("check a.disp").exits(0).says(&proof.to_string()).verdicts(), ARITHMETIC_VERDICTS);
    sandbox.run("store verify").exits(0);
}

#[test]
fn a_forged_battery_refutes_no_true_claim() {
    let (sandbox, ran) = checked();
    let rows = Store::at(sandbox.path(".treecert")).read(|view| view.battery(None)).unwrap();
    let entry = (id(&ran, "right_zero", "claim"), id(&ran, "right_zero", "certificate"));
    tamper(&sandbox, |changes| changes.put(Row::Witness(WitnessRow { witness: entry.0, entry, ..rows[0] })));
    sandbox.write("a.disp", format!("{ARITHMETIC}claim left_zero := forall {{a : Nat}} => plus 0 a = a"));
    sandbox.run("check a.disp").exits(0);
    sandbox.run("battery").exits(0).prints("1 witness");
}

#[test]
fn an_edited_empty_or_absent_object_is_named_and_checking_mends_it() {
    let (sandbox, _) = checked();
    for (number, (object, bytes)) in packs::read(&sandbox.path("a.pack")).unwrap().objects.into_iter().enumerate() {
        tamper(&sandbox, |changes| match number % 3 {
            0 => changes.put(Row::Object(object, bytes.iter().map(|byte| byte ^ 1).collect())),
            1 => changes.put(Row::Object(object, Vec::new())),
            _ => changes.remove(Row::Object(object, Vec::new())),
        });
        sandbox.run("replay a.disp").exits(1).prints(&object.to_string());
        sandbox.run("store verify").exits(1).prints(&object.to_string());
        sandbox.run("check a.disp").exits(0).says(&object.to_string());
        sandbox.run("replay a.disp").exits(0);
        sandbox.run("import a.pack").exits(0);
    }
}

#[test]
fn import_stores_nothing_unless_all_replays() {
    let (sandbox, ran) = checked();
    let (mut pack, certificate) = (packs::read(&sandbox.path("a.pack")).unwrap(), id(&ran, "double", "certificate"));
    pack.objects.get_mut(&certificate).unwrap().pop();
    sandbox.write("bad.pack", pack.to_bytes());
    sandbox.run("import a.pack bad.pack --store new").exits(1).says("bad.pack").says(&certificate.to_string());
    assert_eq!(sandbox.json("store stats --store new").rows()[0]["objects"], 0);
    assert_eq!(sandbox.json("replay a.disp --pack bad.pack").exits(1).row("double")["verdict"], "rejected");
    sandbox.run("check a.disp --pack bad.pack").exits(0);
    assert!(sandbox.read("bad.pack") == sandbox.read("a.pack"));
}

#[test]
fn a_damaged_sled_file_gives_a_message_and_a_way_on() {
    let mut messages = 0;
    for round in 0..short_or_long(12, 120) {
        let (sandbox, _) = checked();
        let (pack, file) =
            (sandbox.read("a.pack"), format!(".treecert/sled-v1/{}", ["db", "db", "db", "conf"][round % 4]));
        let mut bytes = sandbox.read(&file);
        let place = (round * 7919 + 30) % bytes.iter().rposition(|&byte| byte != 0).unwrap();
        if round % 3 == 0 {
            bytes.truncate(place)
        } else {
            bytes[place] ^= 0x55
        }
        sandbox.write(&file, bytes);

        let ran = sandbox.json("check a.disp").exits(0);
        assert_eq!(ran.verdicts(), ARITHMETIC_VERDICTS);
        assert!(ran.err.is_empty() || ran.err.starts_with("warning: "), "{}", ran.err);
        messages += usize::from(ran.err.contains("treecert store repair"));
        sandbox.run("store repair").exits(0);
        assert_eq!(sandbox.run("check a.disp").exits(0).err, "");
        sandbox.run("replay a.disp").exits(0);
        assert!(sandbox.read("a.pack") == pack);
    }
    assert!(messages > 0);
}

#[test]
fn a_full_disk_gives_a_message_and_leaves_the_old_pack() {
    let (sandbox, _) = checked();
    let pack = sandbox.read("a.pack");
    generate(&sandbox.path("more"), 8, &KINDS[..1]).unwrap();
    // Past a limit on the size of files, a write fails as it does on a full disk.
    let cramped = |line: &str| {
        let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {line}");
        Ran::of(sandbox.program("sh").args(["-c", &script, TREECERT]))
    };
    cramped("check .").exits(0).prints("11 proved").says("free some space");
    cramped("check . --pack a.pack").exits(2).prints("11 proved").says("a.pack").says("the file is as it was");
    cramped("import a.pack --store new").exits(2).says("free some space");
    cramped("store gc a.disp").exits(2).says("free some space");
    assert!(sandbox.read("a.pack") == pack);
    sandbox.run("replay a.disp").exits(0);
    sandbox.run("check . --pack a.pack").exits(0);
    sandbox.run("store verify").exits(0);
}

#[test]
fn eight_processes_share_one_store() {
    let sandbox = Sandbox::with(&[]);
    generate(&sandbox.path("src"), 48, &KINDS).unwrap();
    let lines = (1..=8).map(|n| if n % 2 == 0 { format!("check src --shard {}/4", n / 2) } else { "check src".into() });
    let children: Vec<_> = lines.map(|line| sandbox.command(&line).spawn().unwrap()).collect();
    sandbox.run("store gc src").exits(0);
    for child in children {
        let ran = Ran::from(child.wait_with_output().unwrap()).exits(0);
        assert!(!ran.err.contains("goes on without"), "{}", ran.err);
    }
    sandbox.run("replay src").exits(0);
    sandbox.run("store verify").exits(0).prints("0 faults");
}

#[test]
fn a_kill_loses_nothing_that_was_reported() {
    let (sandbox, _) = checked();
    let (wanted, mut kills, mut reported) = (short_or_long(30, 200), 0, String::from("a.disp"));
    // How long each job last took when it was left alone. Kills are spread over that time.
    let mut lengths = [Duration::ZERO; 3];
    for round in 0.. {
        let (file, job) = (format!("r{round}.disp"), round % 3);
        sandbox.write(&file, KINDS[0].source(round));
        if job == 1 {
            sandbox.run(&format!("check {file} --store elsewhere --pack new.pack")).exits(0);
        }
        let line =
            [format!("check a.disp {file} --pack a.pack"), "import new.pack".into(), format!("store gc {reported}")];
        let (start, mut child) = (Instant::now(), sandbox.command(&line[job]).spawn().unwrap());
        let is_spared = round / 3 % 8 == 0;
        if !is_spared {
            std::thread::sleep(lengths[job].mul_f64((round * 37 % 100) as f64 / 90.0));
            child.kill().unwrap();
        }
        let ran = Ran::from(child.wait_with_output().unwrap());
        if is_spared {
            lengths[job] = start.elapsed();
        }
        assert!(matches!(ran.code, None | Some(0)) && ran.err.is_empty(), "{ran:?}");
        if job < 2 && !ran.out.is_empty() {
            reported += &format!(" {file}");
        }
        sandbox.run(&format!("replay {reported}")).exits(0);
        sandbox.run("replay a.disp --pack a.pack").exits(0);
        kills += usize::from(ran.code.is_none());
        if kills == wanted {
            break;
        }
    }
    sandbox.run("store verify").exits(0);
    assert_eq!(fs::read_to_string(sandbox.path(".treecert/.gitignore")).unwrap(), "*\n");
}

#[test]
fn many_costly_certificates_under_one_claim_are_not_all_tried() {
    let (sandbox, ran) = checked();
    let script: String = (1..=40).map(|number| format!("refute x | loop t = {number}\n")).collect();
    let (mut pack, entries) = pack_of(&Script::new(&script, 0));
    pack.entries = entries.iter().map(|entry| (id(&ran, "right_zero", "claim"), entry.1)).collect();
    sandbox.write("costly.pack", pack.to_bytes());
    let tried = sandbox.run("check a.disp --pack costly.pack").exits(0).err.matches("does not replay").count();
    assert!((1..10).contains(&tried), "{tried}");
}

#[test]
fn repair_keeps_everything_when_only_sleds_settings_are_damaged() {
    let (sandbox, _) = checked();
    sandbox.write(".treecert/sled-v1/conf", "x".repeat(600));
    sandbox.run("battery run a.disp").exits(2).says("damaged");
    sandbox.run("store repair").exits(0).prints("kept 4 claims");
    assert!(sandbox.path(".treecert/sled-v1.damaged/db").exists());
    sandbox.run("replay a.disp").exits(0);
}

#[test]
fn a_good_pack_mends_a_damaged_store() {
    let (sandbox, ran) = checked();
    let object = id(&ran, "double", "certificate");
    tamper(&sandbox, |changes| changes.put(Row::Object(object, vec![0])));
    sandbox.run("check a.disp --pack a.pack").exits(0).prints("; 0 searched").says(&object.to_string());
    sandbox.run("store verify").exits(0);
}
