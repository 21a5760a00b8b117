//! What the assurance checks share: hand-built, forged and mutated certificates, and the honest
//! checker that judges the accepted ones. `docs/assurance.md` says how they are used.
//!
//! Every module but `bytes` needs only the kernel, so that it can be built on the disarmed one too.

pub mod bytes;
pub mod classify;
pub mod expression;
pub mod forge;
pub mod mutate;
pub mod reference;
pub mod script;
pub mod walk;

/// How many cases a check should try: the second number if `TREECERT_LONG` is set.
pub fn cases<T>(quick: T, long: T) -> T {
    if std::env::var_os("TREECERT_LONG").is_some() { long } else { quick }
}
