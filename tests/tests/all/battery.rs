//! The regression battery.

use crate::sandbox::Sandbox;

const TINY: &str = "--budget 100";

/// A function that goes wrong at 40 alone, by giving this.
fn faulty(result: &str) -> String {
    format!("clamp := {{n}} => if (n == 40) {{ {result} }} else {{ n }}\nclaim total := clamp : Nat -> Nat")
}

fn with_one_witness() -> Sandbox {
    let sandbox = Sandbox::with(&[("old.disp", &faulty("false")), ("new.disp", &faulty("t (t t)"))]);
    sandbox.run("check old.disp --pack old.pack").exits(1).prints("n = 40");
    sandbox
}

#[test]
fn a_witness_from_a_pack_refutes_with_no_search() {
    let sandbox = with_one_witness();
    sandbox.run("battery export battery.pack").exits(0).prints("exported 1 witness");
    for (store, pack) in [("one", "old.pack"), ("other", "battery.pack")] {
        sandbox.run(&format!("check new.disp {TINY} --store {store}")).exits(3);
        sandbox.run(&format!("import {pack} --store {store}")).exits(0);
        let row = sandbox.json(&format!("check new.disp {TINY} --store {store}")).exits(1).row("total");
        assert_eq!((&row["battery"], &row["searched"]), (&true.into(), &false.into()));
        assert_eq!(row["witness"][0]["shown"], "40");
        assert_eq!(sandbox.json(&format!("replay new.disp --store {store}")).verdicts(), ["total refuted"]);
    }
    sandbox.run(&format!("check new.disp {TINY} --store third --pack old.pack")).exits(1).prints("by the battery");
}

#[test]
fn a_pair_of_functions_is_a_witness_too() {
    let sandbox = Sandbox::with(&[("old.disp", "refute leaks := id : (Nat -> Nat) -> Tree")]);
    sandbox.run("check old.disp").exits(0);
    sandbox.write("new.disp", "refute wraps := ({f} => t f) : (Nat -> Nat) -> Tree");
    sandbox.run("check new.disp --budget 0").exits(0).prints("by the battery");
}

#[test]
fn witnesses_are_listed_run_and_forgotten() {
    let sandbox = with_one_witness();
    sandbox.run("battery").exits(0).prints("  40 : Nat\n  refuted total in old.disp\n1 witness\n");
    sandbox.run("battery run new.disp").exits(1).prints("Refuted  total (by the battery)");
    sandbox.write("new.disp", faulty("0"));
    sandbox.run("battery run new.disp").exits(0).prints("refutes no claim");

    let listed = sandbox.json("battery list").exits(0).rows();
    assert_eq!((listed.len(), listed[0]["refuted"].as_array().unwrap().len()), (1, 2));
    sandbox.run("battery forget xyz").exits(2).says("no witness");
    sandbox.run(&format!("battery forget {}", &listed[0]["id"].as_str().unwrap()[..8])).exits(0);
    sandbox.run("battery").exits(0).prints("0 witnesses");
    sandbox.run("battery run old.disp").exits(2).says("has no witness");
    sandbox.run(&format!("check old.disp {TINY}")).exits(3);
}
