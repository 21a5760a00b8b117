//! Each hand-built certificate passes, or meets exactly the rejection that its line names.
//! This needs the kernel alone, and so builds in a moment. `replay/tests/trusted` has the other tests.
#![allow(dead_code, reason = "the shared modules hold more than these tests need")]

#[path = "../../tests/kit/src/expression.rs"]
mod expression;
#[path = "../../tests/kit/src/reference.rs"]
mod reference;
#[path = "../../tests/kit/src/script.rs"]
mod script;

use script::{Script, corpus};

#[test]
fn each_rule_passes_and_rejects_its_near_misses() {
    for (path, text) in corpus("rules") {
        let mut script = Script::new(&text, 0);
        assert_eq!(script.check().1, script.expected, "in {path:?}");
        assert!(!script.cut_short, "{path:?} needs a type that was refused");
    }
}

#[test]
fn each_attack_meets_its_rejection() {
    for (path, text) in corpus("attacks") {
        for variation in 0..4 {
            let mut script = Script::new(&text, variation);
            assert_eq!(script.check().1, script.expected, "in {path:?}");
            assert_eq!(script.expected.len(), 1, "{path:?} should rest on one fault");
        }
    }
}
