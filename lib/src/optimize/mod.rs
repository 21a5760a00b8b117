//! Whether a faster program may replace a slower one. Correctness gates, and cost ranks.

mod congruence;
mod cost;
mod overlay;

pub(crate) use congruence::by_congruence;
pub use overlay::{Replacement, overlay_of};

use crate::{Checker, ClaimReport, Error, Finding, Status, to_ternary};
use treecert_eval::Evaluator;
use treecert_kernel::{Atom, Tree};
use treecert_lang::{ClaimId, FileId, Syntax, limits};

/// A program, and what might take its place. Each part is source, in the scope of one disp file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// The definition, or any other expression.
    pub original: &'a str,
    /// The type at which a replacement must be the same.
    pub ty: &'a str,
    /// The replacements to try.
    pub candidates: &'a [&'a str],
    /// The arguments of each run to measure, as they would follow the function. With none, some are generated.
    pub inputs: &'a [&'a str],
    /// The program around the original.
    pub context: Option<Context<'a>>,
}

/// A function from the program that is replaced to the whole program.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The function.
    pub function: &'a str,
    /// The type of the whole program.
    pub ty: &'a str,
}

/// What came of a [`Request`].
#[derive(Clone, Debug)]
pub struct Optimization {
    /// A name for each input or size that was measured.
    pub inputs: Vec<String>,
    /// What the original costs.
    pub original: Cost,
    /// The Proved candidates from the cheapest up, and then the others as they were given.
    pub candidates: Vec<Candidate>,
    /// Whether the context belongs to the arrow out of the type.
    pub context: Option<ClaimReport>,
    /// The rewrite, if one is licensed and takes fewer steps than the original.
    pub rewrite: Option<Rewrite>,
}

/// One replacement that was tried.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// Its source.
    pub source: String,
    /// Whether it is the same as the original at the type.
    pub sameness: ClaimReport,
    /// What it costs. Only a Proved candidate is measured.
    pub cost: Option<Cost>,
}

/// The exact evaluator steps on each input, or `None` where a run passed its limit.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Cost(pub Vec<Option<u64>>);

/// A licensed replacement of the original by the first candidate.
#[derive(Clone, Debug)]
pub struct Rewrite {
    /// That the whole rewritten program is the same as the original. It is Proved.
    pub whole: ClaimReport,
    /// The rewritten program in ternary text, unless it is too large for that.
    pub tree: Option<String>,
    /// The claims that an overlay needs for it, each with the end of its name.
    claims: Vec<(&'static str, String)>,
    stem: String,
}

impl Cost {
    /// Fewer unfinished runs come first, and then fewer steps in all.
    fn rank(&self) -> (usize, u64) {
        (self.0.iter().filter(|steps| steps.is_none()).count(), self.0.iter().flatten().sum())
    }
}

impl Optimization {
    /// It holds when some candidate may take the original's place, faster or not.
    pub fn status(&self) -> Status {
        let best = self.candidates.iter().map(|candidate| candidate.sameness.status()).min();
        best.unwrap_or(Status::Fails).max(self.context.as_ref().map_or(Status::Holds, ClaimReport::status))
    }
}

/// Source that can stand as an argument.
fn operand(source: &str) -> String {
    let is_name = source.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_name { source.into() } else { format!("({source})") }
}

fn is_proved(report: &ClaimReport) -> bool {
    matches!(report.finding, Finding::Proved(_))
}

impl Checker {
    /// Tries the battery on each candidate, certifies those that survive, and ranks those that are Proved.
    /// Names are those of the project's last file: the overlay, where there is one.
    pub fn optimize(&mut self, request: Request) -> Result<Optimization, Error> {
        let Request { original, ty, candidates, inputs, context } = request;
        let file = self.disp_file()?;
        // Each part is read alone first, so that an error names its place in that part.
        let workspace = &mut self.project.workspace;
        let expressions = [original].into_iter().chain(candidates.iter().copied()).chain(context.map(|it| it.function));
        expressions.map(|source| workspace.compile_expression(file, source)).try_for_each(|read| read.map(drop))?;
        [ty].into_iter()
            .chain(context.map(|it| it.ty))
            .try_for_each(|ty| workspace.compile_type(file, ty).map(drop))?;
        let given = cost::read_inputs(workspace, file, inputs)?;

        let same = |candidate: &str| format!("{} ~[{ty}] {}", operand(original), operand(candidate));
        // One at a time, so that the witness against one is in the battery for the next.
        let mut tried = Vec::new();
        for &source in candidates {
            let sameness = self.check_source(file, source, &same(source), &[])?;
            tried.push(Candidate { source: source.into(), sameness, cost: None });
        }
        let first = tried.first().ok_or_else(|| Error::Request("name a candidate".into()))?.sameness.statement;
        let proved: Vec<&mut Candidate> = tried.iter_mut().filter(|candidate| is_proved(&candidate.sameness)).collect();
        let sides = proved.iter().map(|candidate| self.sides(candidate.sameness.statement).right);
        let programs: Vec<Tree> = [self.sides(first).left].into_iter().chain(sides).collect();
        let (inputs, costs) = cost::measure(&self.project.workspace, first, &programs, given);
        let mut costs = costs.into_iter();
        let original_cost = costs.next().unwrap_or_default();
        proved.into_iter().zip(costs).for_each(|(candidate, cost)| candidate.cost = Some(cost));
        tried.sort_by_key(|candidate| candidate.cost.as_ref().map_or((usize::MAX, 0), Cost::rank));

        let fits = context.map(|it| format!("{} : {} -> {}", operand(it.function), operand(ty), it.ty));
        let fitting =
            context.zip(fits.as_ref()).map(|(it, text)| self.check_source(file, it.function, text, &[])).transpose()?;
        let (best, mut rewrite) = (&tried[0], None);
        if best.cost.as_ref().is_some_and(|cost| cost.rank() < original_cost.rank()) && fitting.iter().all(is_proved) {
            let (mut claims, mut whole) = (vec![("replaced", same(&best.source))], best.sameness.clone());
            if let Some(((context, fits), fitting)) = context.zip(fits).zip(fitting.as_ref()) {
                let [old, new] =
                    [original, &best.source].map(|hole| format!("{} {}", operand(context.function), operand(hole)));
                let text = format!("{old} ~[{}] {new}", context.ty);
                whole = self.check_source(file, "whole", &text, &[best.sameness.statement, fitting.statement])?;
                claims.extend([("context", fits), ("whole", text)]);
            }
            let stem = if operand(original) == original { original } else { "program" }.into();
            rewrite = is_proved(&whole).then(|| Rewrite { tree: self.rewritten_tree(&whole), whole, claims, stem });
        }
        Ok(Optimization { inputs, original: original_cost, candidates: tried, context: fitting, rewrite })
    }

    fn disp_file(&self) -> Result<FileId, Error> {
        let is_disp = |file: &FileId| self.project.workspace.file(*file).syntax == Syntax::Disp;
        self.project
            .files()
            .last()
            .copied()
            .filter(is_disp)
            .ok_or_else(|| Error::Request("optimize needs a .disp file".into()))
    }

    fn check_source(&mut self, file: FileId, name: &str, text: &str, using: &[ClaimId]) -> Result<ClaimReport, Error> {
        let claim = self.project.workspace.compile_claim(file, name, text)?;
        self.project.workspace.add_using(claim, using);
        Ok(self.check_claims(&[claim]).remove(0))
    }

    fn sides(&self, claim: ClaimId) -> Atom {
        self.project.workspace.statement(claim).claim.conclusions[0]
    }

    /// The value of the right side of a sameness, if that is Proved.
    fn rewritten_tree(&mut self, sameness: &ClaimReport) -> Option<String> {
        let (side, forest) = (self.sides(sameness.statement).right, self.project.workspace.forest_mut());
        let value = is_proved(sameness).then(|| Evaluator::default().evaluate(forest, side, &mut { limits::STEPS }))?;
        to_ternary(forest, value.ok()?)
    }
}
