//! A scratch folder in which tests run the commands as a user would.
#![allow(dead_code, reason = "each test program uses a part of it")]

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use tempfile::TempDir;

pub const TREECERT: &str = env!("CARGO_BIN_EXE_tested-treecert");
pub const TREECERT_REPLAY: &str = env!("CARGO_BIN_EXE_tested-treecert-replay");

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The first number, or the second if `TREECERT_LONG=1` asks for the long versions of the tests.
pub fn short_or_long(short: usize, long: usize) -> usize {
    if std::env::var("TREECERT_LONG").is_ok_and(|value| value == "1") { long } else { short }
}

/// Whether a program is installed. In CI it must be.
pub fn has_program(name: &str) -> bool {
    let found = Command::new(name).arg("--version").output().is_ok();
    assert!(found || std::env::var_os("CI").is_none(), "{name} is not installed");
    found
}

pub struct Sandbox(TempDir);

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    /// A new folder with these files, each a name and a text.
    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// A program that starts in this folder, with none of the developer's credentials or settings.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `treecert` with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(TREECERT);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Sends a child what Ctrl-C would.
    pub fn interrupt(&self, child: &Child) {
        Ran::of(self.program("sh").args(["-c", &format!("kill -INT {}", child.id())])).exits(0);
    }

    /// Runs `treecert` with `--format json`.
    pub fn json(&self, arguments: &str) -> Ran {
        self.run(&format!("{arguments} --format json"))
    }
}

impl From<Output> for Ran {
    #[track_caller]
    fn from(output: Output) -> Ran {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked at"), "{err}");
        Ran { code: output.status.code(), out, err }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "\n{}{}", self.out, self.err);
        self
    }

    /// Asserts that standard output holds this text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Ran {
        assert!(self.out.contains(text), "no {text:?} in\n{}{}", self.out, self.err);
        self
    }

    /// Asserts that standard error holds this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(self.err.contains(text), "no {text:?} in\n{}", self.err);
        self
    }

    /// Each line of JSON.
    pub fn rows(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The line of JSON for the claim with this name.
    #[track_caller]
    pub fn row(&self, name: &str) -> Value {
        let found = self.rows().into_iter().find(|row| row["name"] == name);
        found.unwrap_or_else(|| panic!("no claim {name} in\n{}{}", self.out, self.err))
    }

    /// The names of the claims that were searched for.
    pub fn searched(&self) -> Vec<String> {
        let searched = self.rows().into_iter().filter(|row| row["searched"] == true);
        searched.map(|row| row["name"].as_str().unwrap().to_owned()).collect()
    }

    /// The name and the verdict of each claim, as `name verdict`.
    pub fn verdicts(&self) -> Vec<String> {
        let pair = |row: Value| Some(format!("{} {}", row["name"].as_str()?, row["verdict"].as_str()?));
        self.rows().into_iter().filter_map(pair).collect()
    }
}
