//! The trees that disp's own compiler gives.

use crate::{disp, ternary};
use serde_json::Value;

fn rows() -> impl Iterator<Item = Value> {
    include_str!("compile-vectors.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

#[test]
fn the_prelude_has_the_trees_of_disp() {
    let (mut loaded, mut count) = (disp(""), 0);
    for row in rows().filter(|row| row["source"].is_null()) {
        let tree = loaded.value(row["name"].as_str().unwrap());
        assert_eq!(ternary(loaded.workspace.forest(), tree), row["ternary"], "{}", row["name"]);
        count += 1;
    }
    assert_eq!(count, 21);
}

#[test]
fn definitions_compile_to_the_trees_of_disp() {
    let rows: Vec<Value> = rows().filter(|row| row["source"].is_string()).collect();
    let line = |row: &Value| format!("{} := {}\n", row["name"].as_str().unwrap(), row["source"].as_str().unwrap());
    let mut loaded = disp(&rows.iter().map(line).collect::<String>());
    for row in &rows {
        let tree = loaded.value(row["name"].as_str().unwrap());
        assert_eq!(ternary(loaded.workspace.forest(), tree), row["ternary"], "{}", row["name"]);
    }
    assert_eq!(rows.len(), 60);
}
