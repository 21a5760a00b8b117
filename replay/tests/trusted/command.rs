//! `treecert-replay`, as a user runs it.

use crate::{SAMPLE, packed};
use std::process::{Command, Stdio};
use treecert_replay::Pack;

fn run_to(bytes: &[u8], arguments: &[&str], output: Stdio) -> (i32, String, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_treecert-replay"));
    let output = command.arg(file.path()).args(arguments).stdout(output).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn run(bytes: &[u8], arguments: &[&str]) -> (i32, String, String) {
    run_to(bytes, arguments, Stdio::piped())
}

#[test]
fn it_prints_each_claim_that_a_pack_settles() {
    let (pack, entries) = packed(SAMPLE);
    let line = |&entry: &(_, _)| format!("{} {}\n", if entry == entries[2] { "refuted" } else { "proved" }, entry.0);
    assert_eq!(run(&pack.to_bytes(), &[]), (0, pack.entries.iter().map(line).collect(), String::new()));
}

#[test]
fn it_fails_unless_the_named_claims_have_the_named_verdicts() {
    let (pack, entries) = packed(SAMPLE);
    let (bytes, proved, refuted) = (pack.to_bytes(), entries[0].0.to_string(), entries[2].0.to_string());
    assert_eq!(run(&bytes, &["--proved", &proved, "--refuted", &refuted]).0, 0);
    let (code, _, error) = run(&bytes, &["--proved", &proved, &refuted]);
    assert!(code == 1 && error.ends_with(&format!("the claim {refuted} is not proved here\n")), "{error}");
    assert_eq!(run(&bytes, &["--refuted", &proved]).0, 1);
    assert_eq!(run(&bytes, &["--proved", "nonsense"]).0, 2);
}

#[test]
fn one_bad_certificate_fails_the_pack_and_nothing_is_printed() {
    let (pack, entries) = packed(&format!("{SAMPLE}prove forged | 0 = 1\n  close"));
    let (code, output, error) = run(&pack.to_bytes(), &[]);
    assert!(
        code == 1 && output.is_empty() && error.contains(&format!("object {}: at step 0", entries[3].1)),
        "{error}"
    );
}

#[test]
fn nothing_to_check_is_no_success() {
    for (bytes, message) in [(vec![], "not a readable pack"), (Pack::default().to_bytes(), "settles no claim")] {
        let (code, _, error) = run(&bytes, &[]);
        assert!(code == 2 && error.contains(message), "{error}");
    }
    let absent = Command::new(env!("CARGO_BIN_EXE_treecert-replay")).arg("absent.pack").output().unwrap();
    assert_eq!(absent.status.code(), Some(2));
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_pipe_is_no_failure_and_a_full_disk_is() {
    let (bytes, (_, closed)) =
        (packed(SAMPLE).0.to_bytes(), std::io::pipe().map(|(read, write)| (drop(read), write)).unwrap());
    assert_eq!(run_to(&bytes, &[], closed.into()).0, 0);
    assert_eq!(run_to(&bytes, &[], std::fs::File::options().write(true).open("/dev/full").unwrap().into()).0, 2);
}
