//! `treecert optimize`

use crate::report::{claim_entry, claim_json};
use crate::settings::Format;
use crate::terminal::{self, json_line, plain};
use crate::{Exit, Settings};
use clap::Args;
use serde_json::json;
use std::path::PathBuf;
use treecert::optimize::{Context, Cost, Optimization, Replacement, Request};
use treecert::{Checker, ClaimReport, Error, Options, Project, Status};

#[derive(Args)]
pub(crate) struct Optimize {
    /// A .disp file. The names of its overlay, NAME.opt.disp, are in scope too
    file: PathBuf,
    /// The program to replace. With no candidate, it picks among the overlay's replacements
    definition: Option<String>,
    /// Expressions that might take its place
    #[arg(value_name = "CANDIDATE", requires = "ty")]
    candidates: Vec<String>,
    /// The type at which a candidate must be the same
    #[arg(long = "type", value_name = "TYPE", requires = "candidates")]
    ty: Option<String>,
    /// The arguments of one run to measure, in place of generated ones. May be repeated
    #[arg(long = "input", value_name = "ARGUMENTS", requires = "candidates")]
    inputs: Vec<String>,
    /// A function from the definition to the whole program
    #[arg(long, value_name = "FUNCTION", requires_all = ["context_type", "candidates"])]
    context: Option<String>,
    /// The type of the whole program
    #[arg(long, value_name = "TYPE", requires = "context")]
    context_type: Option<String>,
    /// Add the claims that license the rewrite to the overlay
    #[arg(long, requires = "candidates")]
    write: bool,
    /// Print only the rewritten program, in ternary text
    #[arg(long)]
    tree: bool,
}

impl Optimize {
    pub(crate) fn run(self, settings: Settings) -> Result<Exit, Error> {
        if self.file.is_dir() {
            return Err(Error::File { path: self.file, cause: "optimize needs a .disp file, not a folder".into() });
        }
        let options = Options { pack: settings.config.pack.clone(), ..settings.options.clone() };
        let mut checker = Checker::new(Project::load(&[&self.file])?, options);
        let is_json = settings.shared.format == Format::Json;
        let (report, trees, status) = match (&self.definition, &self.ty) {
            (Some(original), Some(ty)) => self.choose(&mut checker, original, ty, is_json)?,
            _ => self.list(&mut checker, is_json)?,
        };
        settings.listener.clear();
        match &trees[..] {
            _ if !self.tree => terminal::print(&report)?,
            [Some(tree)] if is_json => terminal::print(&json_line(&json!({ "tree": tree })))?,
            [Some(tree)] => terminal::print(&format!("{tree}\n"))?,
            [_, _, ..] => return Err(Error::Request("--tree needs one replacement; name its claim".into())),
            _ => {
                terminal::note(&format!("{report}there is no rewritten tree to print"));
                return Ok(if status == Status::Open { Exit::Open } else { Exit::Fails });
            }
        }
        Ok(status.into())
    }

    /// The report, the rewritten tree and the status of a choice among candidates.
    fn choose(&self, checker: &mut Checker, original: &str, ty: &str, is_json: bool) -> Result<Outcome, Error> {
        let [candidates, inputs] =
            [&self.candidates, &self.inputs].map(|all| Vec::from_iter(all.iter().map(String::as_str)));
        let context =
            self.context.as_deref().zip(self.context_type.as_deref()).map(|(function, ty)| Context { function, ty });
        let found = checker.optimize(Request { original, ty, candidates: &candidates, inputs: &inputs, context })?;
        if let Some(rewrite) = found.rewrite.as_ref().filter(|_| self.write) {
            terminal::note(&plain(format!("the rewrite is in {}", checker.write_overlay(rewrite)?.display())));
        }
        let report = if is_json { json(original, ty, &found) } else { text(original, ty, &found) };
        Ok((report, Vec::from_iter(found.rewrite.iter().map(|rewrite| rewrite.tree.clone())), found.status()))
    }

    /// The same for the replacements of the overlay.
    fn list(&self, checker: &mut Checker, is_json: bool) -> Result<Outcome, Error> {
        let (mut replacements, mut others) = checker.replacements()?;
        if let Some(name) = &self.definition {
            replacements.retain(|found| found.sameness.name == *name || found.original == *name);
            others.clear();
        }
        if replacements.is_empty() {
            let of = self.definition.as_ref().map_or_else(String::new, |name| format!(" for `{name}`"));
            return Err(Error::Request(format!("the overlay has no replacement{of}: no claim `old ~[TYPE] new`")));
        }
        let row = |Replacement { original, replacement, ty, sameness, tree }: &Replacement| match is_json {
            true => json_line(&with(
                sameness,
                json!({ "original": original, "replacement": replacement, "type": ty, "tree": tree }),
            )),
            false => claim_entry(sameness, &format!(": {original} becomes {replacement}, at {ty}")),
        };
        let other = |claim| if is_json { json_line(&claim_json(claim)) } else { claim_entry(claim, "") };
        let report = replacements.iter().map(row).chain(others.iter().map(other)).collect();
        let status = replacements.iter().map(|found| &found.sameness).chain(&others).map(ClaimReport::status).max();
        Ok((report, replacements.into_iter().map(|found| found.tree).collect(), status.unwrap_or(Status::Holds)))
    }
}

type Outcome = (String, Vec<Option<String>>, Status);

/// The object that `check` prints for a claim, with more fields.
fn with(claim: &ClaimReport, more: serde_json::Value) -> serde_json::Value {
    let mut row = claim_json(claim);
    more.as_object().into_iter().flatten().for_each(|(key, value)| row[key] = value.clone());
    row
}

/// A claim that was made from the command line has no file and no line.
fn placeless(mut row: serde_json::Value) -> serde_json::Value {
    row.as_object_mut().into_iter().for_each(|fields| fields.retain(|key, _| key != "file" && key != "line"));
    row
}

fn json(original: &str, ty: &str, found: &Optimization) -> String {
    let candidates = found
        .candidates
        .iter()
        .map(|candidate| placeless(with(&candidate.sameness, json!({ "steps": candidate.cost }))));
    let rewrite = found.rewrite.as_ref();
    json_line(&json!({
        "original": original,
        "type": ty,
        "inputs": found.inputs,
        "steps": found.original,
        "candidates": Vec::from_iter(candidates),
        "context": found.context.as_ref().map(claim_json).map(placeless),
        "chosen": rewrite.map(|_| &found.candidates[0].source),
        "certificate": rewrite.and_then(|rewrite| Some(rewrite.whole.finding.settled()?.certificate().to_string())),
        "tree": rewrite.map(|rewrite| &rewrite.tree),
    }))
}

fn text(original: &str, ty: &str, found: &Optimization) -> String {
    let mut text = plain(format!("The same as {original} at {ty}:")) + "\n";
    text.extend(found.candidates.iter().map(|candidate| claim_entry(&candidate.sameness, "")));
    if let Some(context) = &found.context {
        text += &format!("A context that respects that type:\n{}", claim_entry(context, ""));
    }
    let measured = found.candidates.iter().filter_map(|candidate| Some((&*candidate.source, candidate.cost.as_ref()?)));
    let rows: Vec<(&str, &Cost)> = [(original, &found.original)].into_iter().chain(measured).collect();
    if rows.len() > 1 {
        text += &table(&found.inputs, &rows);
    }
    let verdict = match found.rewrite.as_ref().and_then(|rewrite| rewrite.whole.finding.settled()) {
        Some(whole) => {
            format!("Replace {original} by {}. Certificate {}", found.candidates[0].source, whole.certificate())
        }
        None if rows.len() == 1 => format!("Keep {original}: no candidate is Proved."),
        None if found.status() != Status::Holds => format!("Keep {original}: the context does not license a rewrite."),
        None if found.inputs.is_empty() => {
            format!("Keep {original}: no input was found to measure; give one with --input.")
        }
        None => format!("Keep {original}: no Proved candidate takes fewer steps."),
    };
    format!("{text}\n{}\n", plain(verdict))
}

fn table(inputs: &[String], rows: &[(&str, &Cost)]) -> String {
    let steps = |steps: &Option<u64>| steps.map_or("unfinished".into(), |steps| steps.to_string());
    let mut lines = vec![Vec::from_iter(["Evaluator steps".into()].into_iter().chain(inputs.iter().map(plain)))];
    lines.extend(
        rows.iter()
            .map(|(name, cost)| [plain(format!("  {name}"))].into_iter().chain(cost.0.iter().map(steps)).collect()),
    );
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or_default();
    let cell = |(column, cell): (usize, &String)| match column {
        0 => format!("\n{cell:<0$}", width(0)),
        _ => format!("  {cell:>0$}", width(column)),
    };
    lines.iter().flat_map(|line| line.iter().enumerate().map(cell)).collect::<String>() + "\n"
}
