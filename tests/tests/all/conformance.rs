//! The files under `tests/conformance` and `tests/claims` give each claim's verdict in a comment: `proved`, `open`,
//! `not refuted`, `refuted`, or `refuted at N...` for a smallest witness made of numbers.

use crate::sandbox::{Sandbox, root};
use serde_json::Value;

fn fault(wanted: &str, checked: &Value, replayed: &Value) -> Option<String> {
    let (wanted, numbers) = wanted.split_once(" at ").unwrap_or((wanted, ""));
    let verdict = checked["verdict"].as_str().unwrap();
    let witness = checked["witness"].as_array().into_iter().flatten().map(|value| value["tree"].as_str().unwrap());
    let smallest = numbers.split_whitespace().map(|number| "20".repeat(number.parse().unwrap()) + "0");
    if verdict != wanted && (wanted != "not refuted" || verdict == "refuted") {
        Some(format!("expected {wanted}, got {verdict} {}", checked["detail"]))
    } else if !numbers.is_empty() && !smallest.eq(witness) {
        Some(format!("expected the witness {numbers}, got {}", checked["witness"]))
    } else if verdict == "open" {
        (!checked["reason"].is_string() || checked["reason"] == "search-fault").then(|| checked.to_string())
    } else {
        (replayed["verdict"] != verdict).then(|| format!("{verdict}, but replay says {}", replayed["verdict"]))
    }
}

fn conforms(path: &str) {
    let source = std::fs::read_to_string(root().join("tests").join(path)).unwrap();
    let name = path.rsplit('/').next().unwrap();
    let sandbox = Sandbox::with(&[(name, &source)]);
    let checked = sandbox.json(&format!("check {name} --pack proofs.pack"));
    let replayed = sandbox.json(&format!("replay {name} --pack proofs.pack"));
    let note = |line: &'_ str| -> Option<(String, String)> {
        let item = line.strip_prefix("claim ").or(line.strip_prefix("type "))?;
        let wanted = item.rsplit_once("// ")?.1;
        let is_note = ["proved", "open", "not refuted", "refuted"].contains(&wanted.split(" at ").next()?);
        is_note.then_some((item.split(' ').next()?.into(), wanted.into()))
    };
    let notes: Vec<_> = source.lines().filter_map(note).collect();
    let check = |(name, wanted): &(String, String)| {
        fault(wanted, &checked.row(name), &replayed.row(name)).map(|fault| format!("{name}: {fault}"))
    };
    let faults: Vec<String> = notes.iter().filter_map(check).collect();
    assert!(notes.len() > 10 && faults.is_empty(), "{}", faults.join("\n"));
    assert!(checked.rows().iter().all(|row| row["test"].is_null()), "a test line failed");

    let again = sandbox.json(&format!("check {name} --pack again.pack"));
    assert_eq!((again.verdicts(), again.searched()), (checked.verdicts(), vec![]));
    assert!(sandbox.read("again.pack") == sandbox.read("proofs.pack"));
}

#[test]
fn membership() {
    conforms("conformance/1-membership.disp");
}

#[test]
fn types() {
    conforms("conformance/2-types.disp");
}

#[test]
fn streams() {
    conforms("conformance/3-streams.disp");
}

#[test]
fn laws() {
    conforms("conformance/4-laws.disp");
}

#[test]
fn the_papers_verdicts() {
    conforms("claims/papers.disp");
}

#[test]
fn everyday_types() {
    conforms("claims/types.disp");
}

#[test]
fn everyday_streams() {
    conforms("claims/streams.disp");
}

#[test]
fn everyday_laws() {
    conforms("claims/laws.disp");
}
