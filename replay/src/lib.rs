//! The trusted replayer of treecert: it decodes certificates and has the kernel walk their steps.
//!
//! It trusts nothing that it is given: each object is rehashed, and must be in its one encoding.
//! `docs/format.md` gives the bytes.
#![forbid(unsafe_code)]

mod decode;
mod encode;
mod fault;
mod object;
mod pack;
mod replayer;

pub use encode::{Encoder, is_program};
pub use fault::{Cause, Fault};
pub use object::{Id, Kind, Object, Objects};
pub use pack::Pack;
pub use replayer::{Replayer, Settled};

/// The version of the format of objects and packs.
pub const VERSION: u32 = 1;

/// The limits past which the replayer refuses, beside those of the kernel.
pub mod limits {
    /// Bytes of one object.
    pub const OBJECT_BYTES: usize = 1 << 23;
    /// Units of work to check the type codes of one certificate.
    pub const TYPE_WORK: u64 = 1 << 25;
    /// Units of work that each byte of a certificate's tables, or of a pack's objects, pays for. The rest is excess.
    pub const WORK_PER_BYTE: u64 = 1 << 10;
    /// The excess of a certificate plus that of each citation below it; also that of a whole pack.
    pub const EXCESS_WORK: u64 = 1 << 28;
}
