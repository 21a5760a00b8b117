//! Every signature in the standard library is Proved.

use crate::sandbox::{Sandbox, root};

fn is_proved(name: &str) {
    let source = std::fs::read_to_string(root().join("lang/std").join(name)).unwrap();
    let verdicts = Sandbox::with(&[(name, &source)]).json(&format!("check {name}")).exits(0).verdicts();
    assert!(verdicts.len() > 10 && verdicts.iter().all(|verdict| verdict.ends_with(" proved")), "{verdicts:?}");
}

#[test]
fn nat() {
    is_proved("nat.disp");
}

#[test]
fn list() {
    is_proved("list.disp");
}

#[test]
fn int() {
    is_proved("int.disp");
}

#[test]
fn stream() {
    is_proved("stream.disp");
}
