//! `treecert explain`

use crate::settings::Format;
use crate::terminal::{self, count, json_line, plain};
use crate::{Exit, Settings};
use clap::Args;
use serde::Serialize;
use std::path::{Path, PathBuf};
use treecert::explain::{self, Detail, Explanation};
use treecert::{Checker, ClaimReport, Counterexample, Error, Finding, Obstacle, Options, Project};

pub(super) const FORMATS: &[Format] = &[Format::Text, Format::Json, Format::Dot, Format::Html];

#[derive(Args)]
#[command(
    override_usage = "treecert explain [OPTIONS] [PATH]... [NAME]\n       treecert explain [OPTIONS] --pack FILE ID"
)]
pub(crate) struct Explain {
    /// Files and folders [default: the paths in treecert.toml], then a claim's name, in which * and ?
    /// are wildcards, or the start of an id [default: every claim]
    #[arg(value_name = "[PATH]... [NAME]")]
    words: Vec<PathBuf>,
    /// Take the certificates from this file, and never search
    #[arg(long, value_name = "FILE")]
    pack: Option<PathBuf>,
    /// Show every step of the kernel, numbered, in place of the words
    #[arg(long, group = "view")]
    steps: bool,
    /// Show the rules that the step with this number fires
    #[arg(long, value_name = "STEP", group = "view")]
    trace: Option<usize>,
    /// List every lemma that it rests on, however deep
    #[arg(long, group = "view")]
    lemmas: bool,
    /// List the claims that rest on this definition
    #[arg(long, value_name = "DEFINITION", group = "view")]
    uses: Option<String>,
    /// Write to this file in place of standard output
    #[arg(long, short, value_name = "FILE", value_parser = crate::settings::report_file)]
    output: Option<PathBuf>,
}

/// An explanation, with the fields that `check` gives to a Refuted or an Open claim.
#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    explanation: &'a Explanation,
    #[serde(flatten)]
    counterexample: Option<&'a Counterexample>,
    #[serde(flatten)]
    obstacle: Option<&'a Obstacle>,
}

fn is_source(word: &Path) -> bool {
    word.extension().is_some_and(|ending| ending == "disp" || ending == "smt2") || word.to_string_lossy().contains('/')
}

fn could_be_id(word: &str) -> bool {
    word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Explain {
    pub(crate) fn run(mut self, settings: Settings) -> Result<Exit, Error> {
        let format = settings.shared.format;
        if self.trace.is_some() || self.uses.is_some() {
            format.require(super::PLAIN)?;
        }
        let is_name = |last: &mut PathBuf, alone: bool| !(is_source(last) || alone && last.exists());
        let alone = self.words.len() == 1;
        let name = self.words.pop_if(|last| is_name(last, alone)).map(|name| name.to_string_lossy().into_owned());
        if self.pack.is_none() {
            self.pack = self.words.pop_if(|last| last.extension().is_some_and(|ending| ending == "pack"));
        }
        let is_bare = self.pack.is_some() && self.words.is_empty() && name.as_deref().is_some_and(could_be_id);
        let mut project = if is_bare { Project::default() } else { Project::load(settings.paths(&self.words)?)? };
        let id = match name {
            Some(name) if is_bare => Some(name),
            Some(name) => match project.select(&[&name]) {
                Err(_) if could_be_id(&name) => Some(name),
                selected => selected.map(|()| None)?,
            },
            None if project.claims().is_empty() => {
                return Err(Error::Request("nothing to explain: there is no claim".into()));
            }
            None => None,
        };
        let (claims, pack) = (
            project.claims().to_vec(),
            self.pack.clone().or(settings.config.pack.clone().filter(|pack| pack.exists())),
        );
        let definition = self.uses.as_ref().map(|name| project.find_definition(name)).transpose()?;
        let mut checker = Checker::new(project, Options { pack, ..settings.options.clone() });
        let reports = if self.pack.is_some() { checker.replay_claims(&claims)? } else { checker.check_claims(&claims) };
        settings.listener.clear();
        let id = id.map(|start| checker.find_certificate(&start)).transpose()?;
        let exit = reports.iter().filter(|_| id.is_none() && definition.is_none()).map(ClaimReport::status).max();

        let text = match (definition, self.trace) {
            (Some(definition), _) => dependents(&checker.dependents(definition, &reports)?, format),
            (_, Some(step)) => {
                let only = reports.first().filter(|_| reports.len() == 1).and_then(|report| report.finding.settled());
                let lack = || Error::Request("--trace needs one claim that is Proved or Refuted".into());
                let trace =
                    checker.trace(id.or(only.map(|only| only.certificate())).ok_or_else(lack)?, &reports, step)?;
                if format == Format::Json { json_line(&trace) } else { trace.to_string() }
            }
            _ => {
                let usual = if format == Format::Html { Detail::Shared } else { Detail::Words };
                let detail = if self.steps { Detail::Steps } else { usual };
                match id {
                    Some(id) => self.render(&[checker.explain_certificate(id, &reports, detail)?], &[], format),
                    None => self.render(&checker.explain(&reports, detail), &reports, format),
                }
            }
        };
        // The process is about to end, which frees a large project faster than dropping it does.
        std::mem::forget(checker);
        match self.output {
            Some(path) => {
                std::fs::write(&path, text).map_err(|cause| Error::File { path, cause: cause.to_string() })?
            }
            None => terminal::print(&text)?,
        }
        Ok(exit.map_or(Exit::Holds, Exit::from))
    }

    fn render(&self, explanations: &[Explanation], reports: &[ClaimReport], format: Format) -> String {
        let row = |(index, explanation)| {
            let (counterexample, obstacle) = match reports.get(index).map(|report: &ClaimReport| &report.finding) {
                Some(Finding::Refuted(_, counterexample)) => (Some(&**counterexample), None),
                Some(Finding::Open(obstacle)) => (None, Some(&**obstacle)),
                _ => (None, None),
            };
            json_line(&Row { explanation, counterexample, obstacle })
        };
        let text = if self.lemmas { explain::lemma_list } else { explain::text };
        match format {
            Format::Json => explanations.iter().enumerate().map(row).collect(),
            Format::Dot => explain::dot(explanations),
            Format::Html => explain::html(explanations),
            _ => Vec::from_iter(explanations.iter().map(text)).join("\n"),
        }
    }
}

fn dependents(found: &[treecert::Dependent], format: Format) -> String {
    if format == Format::Json {
        return found.iter().map(json_line).collect();
    }
    let line = |claim: &treecert::Dependent| {
        let how = if claim.through == "lemma" { "  (through a lemma)" } else { "" };
        plain(format!("{:8} {}  at {}:{}{how}", claim.verdict, claim.name, claim.file, claim.line)) + "\n"
    };
    found.iter().map(line).chain([count(found.len(), "claim") + "\n"]).collect()
}

/// Warns of each Proved claim that may hold only because nothing meets its premises.
pub(super) fn warn_of_vacuity(checker: &mut Checker, claims: &[ClaimReport]) {
    for (claim, vacuity) in claims.iter().zip(checker.vacuities(claims)) {
        vacuity.inspect(|vacuity| terminal::warning(&format!("{} at {}: {vacuity}", claim.name, claim.location)));
    }
}
