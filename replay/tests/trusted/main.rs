//! Tests of the kernel and the replayer that need no reader and no search.

mod command;
mod corpus;
mod decoder;
mod limits;
mod observer;
mod properties;

use treecert_kernel::{Reject, Rejected};
use treecert_replay::{Cause, Id, Pack, Replayer};
use treecert_testkit::bytes::pack_of;
use treecert_testkit::script::Script;

/// A lemma, a proof that cites it and names a program, and a refutation.
const SAMPLE: &str = "
prove total | forall n. n : Nat => double n : Nat
  measure n
  split n : Nat
  case
    run double n
    close
  case p p'
    recurse 0 p
    run double n
    close
prove twice using total | forall n. n : Nat => double (double n) : Nat
  use 0 n
  use 0 double n
  close
refute same | forall n. n : Nat => double n = n
  witness 1
";

fn packed(text: &str) -> (Pack, Vec<(Id, Id)>) {
    pack_of(&Script::new(text, 0))
}

/// Files bytes under their hash, and replays them as a certificate.
fn replay_bytes(pack: &Pack, bytes: Vec<u8>) -> Result<(), Cause> {
    let (id, mut objects) = (Id::of(&bytes), pack.objects.clone());
    objects.insert(id, bytes);
    Replayer::default().settle(&objects, id).map(drop).map_err(|fault| fault.cause)
}

fn at_step(reject: Reject, step: usize) -> Rejected {
    Rejected { reject, step: Some((0, step)) }
}
