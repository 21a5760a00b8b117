//! What the fuzzers run. Each function tells whether its input was accepted, and must never panic.

use std::path::Path;
use treecert_lang::Workspace;
use treecert_replay::{Encoder, Id, Object, Pack, Replayer};

/// Reads a text, then prints, encodes and hands over each claim as a check would.
fn read(name: &str, bytes: &[u8]) -> bool {
    let (text, mut workspace) = (String::from_utf8_lossy(bytes), Workspace::default());
    // An import may name any file of this machine, so only the built-in ones are followed.
    if text.replace("use \"std/", "").replace("use raw \"std/", "").contains("use") || text.contains("..") {
        return false;
    }
    let Ok(file) = workspace.load_text(Path::new(name), &text).map_err(|error| error.to_string()) else { return false };
    for &claim in &workspace.file(file).claims {
        let (statement, problem) = (workspace.statement(claim), workspace.problem(claim));
        workspace.claim_printer(claim, workspace.forest()).claim(&statement.claim, &statement.variables);
        let mut encoder = Encoder::default();
        assert_eq!(encoder.claim(workspace.forest(), &statement.claim), encoder.claim(&problem.forest, &problem.claim));
    }
    true
}

/// The disp reader.
pub fn disp(bytes: &[u8]) -> bool {
    read("fuzzed.disp", bytes)
}

/// The TIP reader.
pub fn tip(bytes: &[u8]) -> bool {
    read("fuzzed.smt2", bytes)
}

/// The pack decoder, the object decoder and the kernel.
pub fn pack(bytes: &[u8]) -> bool {
    let Ok(mut pack) = Pack::from_bytes(bytes) else { return false };
    assert_eq!(pack.to_bytes(), bytes);
    // No fuzzer can guess a hash, so each object is also filed under its true one.
    let rehashed: Vec<(Id, Vec<u8>)> = pack.objects.values().map(|bytes| (Id::of(bytes), bytes.clone())).collect();
    pack.objects.extend(rehashed.clone());
    let mut replayer = Replayer::with_allowance(100_000);
    for (id, bytes) in rehashed {
        if replayer.settle(&pack.objects, id).is_ok() {
            let ((_, evidence, lemmas), mut encoder) =
                (replayer.accepted(id).expect("it was accepted"), Encoder::default());
            assert_eq!(encoder.certificate(replayer.forest(), evidence, lemmas), id);
            assert_eq!(Object::read(id, &bytes).map(|object| object.to_bytes()), Ok(bytes));
        }
    }
    true
}
