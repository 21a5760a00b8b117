//! A copy of the kernel whose side conditions can be switched off, to show that the tests notice.

use std::cell::Cell;

include!(concat!(env!("OUT_DIR"), "/lib.rs"));
include!("../conditions.rs");

thread_local!(static OFF: Cell<&'static str> = const { Cell::new("") });

fn is_off(condition: &str) -> bool {
    OFF.get() == condition
}

/// The names of the conditions that can be switched off.
pub fn conditions() -> impl Iterator<Item = &'static str> {
    CONDITIONS.iter().map(|condition| condition.0)
}

/// Does a job on a thread of its own, where this condition is off from the start.
pub fn without<T: Send>(condition: &str, job: impl FnOnce() -> T + Send) -> T {
    let condition = conditions().find(|&name| name == condition).expect("the name of a condition");
    let job = || {
        OFF.set(condition);
        job()
    };
    let thread = std::thread::Builder::new().stack_size(1 << 28);
    std::thread::scope(|scope| thread.spawn_scoped(scope, job).expect("a thread").join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
