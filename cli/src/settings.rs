//! The flags that commands share, and how they combine with `treecert.toml`.

use crate::terminal::Listener;
use clap::{Args, ValueEnum};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use treecert::config::{self, Config};
use treecert::{DEFAULT_BUDGET, DEFAULT_STORE, Error, Options, Project, Shard};

#[derive(Args, Clone)]
#[command(next_help_heading = "Shared options")]
pub(crate) struct Shared {
    /// The folder of the certificate store [default: .treecert]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) store: Option<PathBuf>,
    /// How to print the results
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub(crate) format: Format,
    /// Threads that search or replay [default: one for each core]
    #[arg(long, short, global = true, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
    /// Steps of search for each claim [default: 100000000]
    #[arg(long, global = true, value_name = "N", value_parser = steps)]
    pub(crate) budget: Option<u64>,
    /// Time of search for each claim. Given without --budget, it lifts the budget
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub(crate) timeout: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    /// For people
    Text,
    /// One JSON object a line
    Json,
    /// JUnit XML, for check and replay
    Junit,
    /// Text with GitHub Actions annotations, for check and replay
    Github,
    /// A graph for Graphviz, for explain
    Dot,
    /// One page that needs no network, for explain
    Html,
}

fn steps(text: &str) -> Result<u64, &'static str> {
    text.replace('_', "").parse().map_err(|_| "expected a whole number of steps, such as 500_000_000")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a positive number of seconds")
}

/// A file that a report may replace. A shell pattern after the flag would otherwise cost a source file.
pub(crate) fn report_file(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    match path.extension().and_then(|ending| ending.to_str()) {
        Some("disp" | "smt2" | "ternary" | "dag" | "pack" | "toml") => Err("a report may not replace source or a pack"),
        _ => Ok(path),
    }
}

impl Format {
    /// Fails unless a command that prints these formats can print this one.
    pub(crate) fn require(self, formats: &[Format]) -> Result<(), Error> {
        let names = formats.iter().filter_map(Format::to_possible_value).map(|value| value.get_name().to_owned());
        match formats.contains(&self) {
            true => Ok(()),
            false => Err(Error::Request(format!("this command's formats are {}", Vec::from_iter(names).join(", ")))),
        }
    }
}

/// The shared flags, with `treecert.toml` for what they leave unsaid.
pub(crate) struct Settings {
    pub(crate) shared: Shared,
    /// Empty if there is no such file.
    pub(crate) config: Config,
    /// They name no pack and no remote: each command decides on those.
    pub(crate) options: Options,
    pub(crate) listener: Arc<Listener>,
}

impl Settings {
    pub(crate) fn new(shared: Shared, formats: &[Format]) -> Result<Settings, Error> {
        shared.format.require(formats)?;
        let (config, listener) = (Config::find()?.unwrap_or_default(), Arc::new(Listener::new()));
        let store = shared.store.clone().or(config.store.clone()).unwrap_or(DEFAULT_STORE.into());
        let budget = shared.budget.or(shared.timeout.map(|_| u64::MAX)).or(config.budget).unwrap_or(DEFAULT_BUDGET);
        let (defaults, hearer) = (Options::with_store(store), listener.clone());
        let options = Options {
            jobs: shared.jobs.unwrap_or(defaults.jobs),
            budget,
            timeout: shared.timeout,
            listener: Arc::new(move |event| hearer.hear(event)),
            ..defaults
        };
        Ok(Settings { shared, config, options, listener })
    }

    /// These paths, or with none the project's.
    pub(crate) fn paths<'a>(&'a self, given: &'a [PathBuf]) -> Result<&'a [PathBuf], Error> {
        let advice = || format!("name a file or a folder, or run `treecert init` to write a {}", config::FILE);
        [given, &self.config.paths].into_iter().find(|paths| !paths.is_empty()).ok_or_else(|| Error::Request(advice()))
    }

    /// This remote, or with none the project's.
    pub(crate) fn remote(&self, given: Option<String>) -> Result<String, Error> {
        let advice = || Error::Request(format!("name a remote, here or in {}", config::FILE));
        given.or(self.config.remote.clone()).ok_or_else(advice)
    }
}

/// Which claims a command is about.
#[derive(Args)]
pub(crate) struct Selection {
    /// .disp files, TIP .smt2 files and folders [default: the paths in treecert.toml]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Only the claims with this name, in which * and ? are wildcards. May be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Only every Nth claim, from the Ith on
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl Selection {
    /// Reads the source. It is an error if that has neither a claim nor a test.
    pub(crate) fn load(&self, settings: &Settings) -> Result<Project, Error> {
        let mut project = Project::load(settings.paths(&self.paths)?)?;
        if project.claims().is_empty() && project.files().iter().all(|&file| project.workspace.file(file).tests == 0) {
            let lack = if project.files().is_empty() { "no .disp or .smt2 file" } else { "no claim and no test" };
            return Err(Error::Request(format!("nothing to check: there is {lack}")));
        }
        if !self.only.is_empty() {
            project.select(&self.only)?;
        }
        self.shard.inspect(|&shard| project.shard(shard));
        Ok(project)
    }

    /// Whether it is all that `treecert.toml` names.
    pub(crate) fn is_whole_project(&self, settings: &Settings) -> bool {
        let places = |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|path| path.canonicalize().ok()));
        let all_paths = self.paths.is_empty() || places(&self.paths) == places(&settings.config.paths);
        all_paths && self.only.is_empty() && self.shard.is_none()
    }
}
