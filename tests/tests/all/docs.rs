//! Runs the examples in the README and under `docs/`.
//!
//! A `disp` block is a whole file, which checks with exit code 0 or with the `exit=N` on its fence.
//! If its first line is `// NAME`, it is saved under that name for the later blocks of its page. A
//! `console` block holds commands after `$ `, each with its output, in which `…` stands for any text.

use crate::samples::BRIEF;
use crate::sandbox::{Ran, Sandbox, TREECERT, TREECERT_REPLAY, has_program, root};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

/// The words on the opening fence, and the text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

fn fits(pattern: &str, text: &str) -> bool {
    // On a line of its own, it may stand for no line at all.
    let is_gap = |line: &&str| line.trim() == "…";
    let joined = String::from_iter(pattern.split_inclusive('\n').map(|line| if is_gap(&line) { "…" } else { line }));
    match joined.split_once('…') {
        None => pattern == text,
        Some((start, rest)) => text.strip_prefix(start).is_some_and(|text| {
            text.char_indices().map(|(index, _)| index).chain([text.len()]).any(|index| fits(rest, &text[index..]))
        }),
    }
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|file| file.unwrap().path());
    docs.chain([root().join("README.md")])
        .filter(|page| page.is_file() && page.extension() == Some("md".as_ref()))
        .collect()
}

fn faults(page: &str) -> Vec<String> {
    let (sandbox, mut faults) = (Sandbox::with(&[(".bin/.keep", "")]), Vec::new());
    symlink(TREECERT, sandbox.path(".bin/treecert")).unwrap();
    symlink(TREECERT_REPLAY, sandbox.path(".bin/treecert-replay")).unwrap();
    if page.contains("examples/") {
        Ran::of(sandbox.program("cp").arg("-R").arg(root().join("examples")).arg(".")).exits(0);
        let _ = fs::remove_dir_all(sandbox.path("examples/.treecert"));
    }
    for (fence, text) in blocks(page) {
        let name = text.lines().next().and_then(|line| line.strip_prefix("// ").or(line.strip_prefix("; ")));
        let name = name.filter(|name| !name.contains(' ') && name.contains('.'));
        name.inspect(|name| sandbox.write(name, text));
        if fence.split(' ').next() == Some("disp") {
            let (file, code) = (name.unwrap_or(".block.disp"), fence.split_once("exit=").map_or("0", |(_, code)| code));
            sandbox.write(file, text);
            // An Open claim spends all of its budget, which is slow in a build for tests.
            let budget = if code == "3" { BRIEF } else { "" };
            let ran = sandbox.run(&format!("check {file} --store .blocks {budget}"));
            let is_library = name.is_some() && ran.err.contains("nothing to check");
            if ran.code != code.parse().ok() && !is_library {
                faults.push(format!("{text}\nexits with {:?}:\n{}{}", ran.code, ran.out, ran.err));
            }
        } else if fence == "console" {
            for example in format!("\n{text}").split("\n$ ").skip(1) {
                let (line, expected) = example.split_once('\n').unwrap_or((example, ""));
                let script = format!("PATH=\"$PWD/.bin:$PATH\"; exec 2>&1; {line}");
                let output = Ran::of(sandbox.program("sh").args(["-c", &script])).out;
                // A slow machine adds lines of progress.
                let lines = output.lines().filter(|line| !line.starts_with("searched "));
                if !fits(expected.trim_end(), Vec::from_iter(lines).join("\n").trim_end()) {
                    faults.push(format!("$ {line}\n{output}"));
                }
            }
        }
    }
    faults
}

#[test]
fn every_example_in_the_docs_runs_as_shown() {
    let report = |page: PathBuf| {
        let faults = faults(&fs::read_to_string(&page).unwrap());
        faults.into_iter().map(move |fault| format!("---- {}\n{fault}\n", page.display()))
    };
    let report: String = pages().into_iter().flat_map(report).collect();
    assert!(report.is_empty(), "{report}");
}

#[test]
fn the_documented_workflows_pass_actionlint() {
    if has_program("actionlint") {
        let (sandbox, page) = (Sandbox::with(&[]), fs::read_to_string(root().join("docs/sharing.md")).unwrap());
        let workflows: Vec<_> =
            blocks(&page).filter(|(fence, text)| *fence == "yaml" && text.contains("runs-on")).collect();
        assert!(!workflows.is_empty());
        for (_, text) in workflows {
            sandbox.write("workflow.yml", text);
            Ran::of(sandbox.program("actionlint").arg("workflow.yml")).exits(0);
        }
    }
}

#[test]
fn the_example_files_hold() {
    let sandbox = Sandbox::with(&[]);
    Ran::of(sandbox.command("check").arg(root().join("examples"))).exits(0);
}
