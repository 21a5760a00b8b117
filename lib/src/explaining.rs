//! Explanations of what a checker has found.

use crate::{Checker, ClaimReport, Error, Finding, Obstacle, Prefixes, to_ternary};
use serde::Serialize;
use std::collections::BTreeSet;
use std::path::Path;
use treecert_explain::{Definition, Detail, Dossier, Explainer, Explanation, Kind, Names, Paragraph, Span, Trace};
use treecert_kernel::{Map, Set, Tree};
use treecert_lang::{ClaimId, DefinitionId, FileId};
use treecert_replay::{Id, Object};

/// Neighbouring claims share programs and lemmas, so they are explained in batches of this many.
const BATCH: usize = 128;
/// An id is found by this many of its digits, or more.
const ID_DIGITS: usize = 4;
/// How many programs with no source get a name, and the most nodes of each.
const NAMED: usize = 200;
const NAMED_NODES: usize = 100_000;

/// A claim that rests on a definition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Dependent {
    /// The file that states it.
    pub file: String,
    /// Its name.
    pub name: String,
    /// The line that states it.
    pub line: u32,
    /// Its verdict.
    pub verdict: &'static str,
    /// `statement` if what it says depends on the definition, and `lemma` if only its certificate does.
    pub through: &'static str,
}

fn certificates(claims: &[ClaimReport]) -> Vec<Id> {
    claims.iter().filter_map(|claim| Some(claim.finding.settled()?.certificate())).collect()
}

impl Checker {
    /// Explains what a check or a replay by this checker found of each of these claims.
    pub fn explain(&mut self, claims: &[ClaimReport], detail: Detail) -> Vec<Explanation> {
        let (stated, vacuities) = (self.stated_ids(), self.vacuities(claims));
        let by_file = claims.chunk_by(|one, other| one.location.path == other.location.path);
        let batches: Vec<&[ClaimReport]> = by_file.flat_map(|file| file.chunks(BATCH)).collect();
        let (workspace, objects) = (&self.project.workspace, &self.objects);
        let explained = self.crew.map_each(&batches, |replayer, batch| {
            let dossier = Dossier::gather(replayer, objects, &certificates(batch));
            let names = Names { workspace, stated: &stated, claim: None };
            let subject = |claim: &ClaimReport| Some((claim.finding.settled()?.certificate(), Some(claim.statement)));
            let subjects: Vec<_> = batch.iter().filter_map(subject).collect();
            let mut explainer = Explainer::new(dossier.expect("this checker accepted them"), detail);
            let mut settled = explainer.explain(&names, &subjects).into_iter();
            let explain = |claim: &ClaimReport| {
                let mut explanation = (claim.finding.settled().and_then(|_| settled.next()))
                    .unwrap_or_else(|| names.unsettled(claim.statement, claim.claim, claim.finding.word()));
                add_finding(&mut explanation.account.argument, &claim.finding);
                explanation
            };
            Vec::from_iter(batch.iter().map(explain))
        });
        explained
            .into_iter()
            .flatten()
            .zip(vacuities)
            .map(|(found, vacuity)| Explanation { vacuity, ..found })
            .collect()
    }

    /// The one certificate whose id, or whose claim's id, starts so. It is looked for in the pack of
    /// the options, and among all that this checker has read.
    pub fn find_certificate(&mut self, id_start: &str) -> Result<Id, Error> {
        self.read_pack()?;
        let fits = |id: &Id| id_start.len() >= ID_DIGITS && id.to_string().starts_with(id_start);
        let is_certificate = |id: &Id| {
            use treecert_replay::Kind::{Claim, Program};
            !Object::read(*id, &self.objects[id]).is_ok_and(|object| matches!(object.kind, Program | Claim))
        };
        let mut found: BTreeSet<Id> = self.objects.keys().copied().filter(fits).filter(is_certificate).collect();
        let packed = self.packed.iter().flat_map(|pack| pack.entries.iter().copied());
        let settled = self.standings.values().filter_map(|standing| standing.settled);
        let entries: Map<Id, Id> = packed.chain(settled.map(|found| (found.claim(), found.certificate()))).collect();
        for (claim, certificate) in entries.into_iter().filter(|entry| fits(&entry.0)) {
            let replayed = self.crew.first().replay(&self.objects, certificate, claim);
            found.insert(replayed.map_err(|fault| self.rejected(fault))?.certificate());
        }
        match Vec::from_iter(found)[..] {
            [certificate] => Ok(certificate),
            [] => Err(Error::Request(format!("no claim or certificate has an id that starts `{id_start}`"))),
            _ => Err(Error::Request(format!("several ids start `{id_start}`; give more digits"))),
        }
    }

    /// Replays and explains one certificate, such as a lemma. It has the names of the first of these
    /// claims that rests on it. With none, its trees and types are bare.
    pub fn explain_certificate(
        &mut self,
        certificate: Id,
        claims: &[ClaimReport],
        detail: Detail,
    ) -> Result<Explanation, Error> {
        let (stated, claim, dossier) =
            (self.stated_ids(), self.citer(certificate, claims), self.dossier(&[certificate])?);
        let programs = if claim.is_none() { self.name_programs(&dossier, certificate)? } else { Vec::new() };
        let names = Names { workspace: &self.project.workspace, stated: &stated, claim };
        let mut explanation = Explainer::new(dossier, detail).explain(&names, &[(certificate, claim)]).remove(0);
        explanation.definitions.extend(programs);
        Ok(explanation)
    }

    /// Calls the large programs under a certificate `p1`, `p2` and so on, so that each is spelled out once.
    fn name_programs(&mut self, dossier: &Dossier, certificate: Id) -> Result<Vec<Definition>, Error> {
        let printer = self.project.workspace.printer(FileId::PRELUDE, dossier.forest());
        let is_code =
            |&tree: &Tree| printer.tree(tree, None).starts_with(['{', 't']) && printer.function(tree).is_none();
        let trees = dossier
            .programs(certificate)
            .into_iter()
            .filter(is_code)
            .filter_map(|tree| to_ternary(dossier.forest(), tree));
        let named: Vec<(String, String)> = (1..)
            .map(|number| format!("p{number}"))
            .zip(trees.filter(|tree| tree.len() <= NAMED_NODES).take(NAMED))
            .collect();
        let text: String = named.iter().map(|(name, tree)| format!("{name} {tree}\n")).collect();
        self.project.workspace.load_text(Path::new("pack.ternary"), &text)?;
        Ok(named
            .into_iter()
            .map(|(name, tree)| Definition { name, file: String::new(), line: 0, tree: Some(tree) })
            .collect())
    }

    /// The rules that the kernel fires for one step under a certificate, as [`Detail::Steps`] numbers them.
    pub fn trace(&mut self, certificate: Id, claims: &[ClaimReport], step: usize) -> Result<Trace, Error> {
        let (stated, claim, dossier) =
            (self.stated_ids(), self.citer(certificate, claims), self.dossier(&[certificate])?);
        let names = Names { workspace: &self.project.workspace, stated: &stated, claim };
        let trace = Explainer::new(dossier, Detail::Steps).trace(&names, self.crew.first(), certificate, step);
        trace.ok_or_else(|| Error::Request(format!("there is no step {step}; `--steps` lists them")))
    }

    /// Those of these claims that rest on a definition: by what they say, or through a lemma however deep.
    pub fn dependents(&mut self, definition: DefinitionId, claims: &[ClaimReport]) -> Result<Vec<Dependent>, Error> {
        let (mut dossier, workspace) = (self.dossier(&certificates(claims))?, &self.project.workspace);
        let resting: Set<Id> = dossier.resting_on(workspace.forest(), workspace.definition(definition).tree);
        let dependent = |claim: &ClaimReport| {
            let through = match claim.finding.settled() {
                _ if workspace.definitions_reached(claim.statement).contains(&definition) => "statement",
                Some(settled) if resting.contains(&settled.certificate()) => "lemma",
                _ => return None,
            };
            let (file, line) = (claim.location.path.to_string_lossy().into(), claim.location.line);
            Some(Dependent { file, name: claim.name.clone(), line, verdict: claim.finding.word(), through })
        };
        Ok(claims.iter().filter_map(dependent).collect())
    }

    fn dossier(&mut self, certificates: &[Id]) -> Result<Dossier, Error> {
        Dossier::gather(self.crew.first(), &self.objects, certificates).map_err(|fault| self.rejected(fault))
    }

    fn rejected(&self, fault: treecert_replay::Fault) -> Error {
        match self.options.pack.clone() {
            Some(pack) => Error::Rejected { pack, fault },
            None => Error::Request(format!("{fault}; run `treecert store repair`")),
        }
    }

    /// The first of these claims whose certificate is this one, or rests on it.
    fn citer(&mut self, certificate: Id, claims: &[ClaimReport]) -> Option<ClaimId> {
        let dossier = self.dossier(&certificates(claims)).ok()?;
        let own = |claim: &ClaimReport| Some(claim.finding.settled()?.certificate());
        let rests = |claim: &&ClaimReport| own(claim).is_some_and(|own| dossier.support(own).contains(&certificate));
        let found = claims.iter().find(|claim| own(claim) == Some(certificate)).or_else(|| claims.iter().find(rests));
        found.map(|claim| claim.statement)
    }

    /// The first claim of the source with each id.
    fn stated_ids(&mut self) -> Map<Id, ClaimId> {
        let claims: Vec<ClaimId> = self.project.all_claims().collect();
        claims.into_iter().rev().map(|claim| (self.claim_id(claim), claim)).collect()
    }
}

/// Adds what the check knows, and no certificate says.
fn add_finding(argument: &mut Vec<Paragraph>, finding: &Finding) {
    let words = |kind, text: String| Paragraph::new(kind, vec![text.into()]);
    let quoting =
        |lead: &'static str, code: &str| Paragraph::new(Kind::Fact, vec![lead.into(), Span::Code(code.into())]);
    match finding {
        Finding::Proved(_) => {}
        Finding::Refuted(_, counterexample) => {
            let Some(Prefixes { omitted, left, right }) = &counterexample.prefixes else { return };
            let start = if *omitted == 0 { "" } else { "…, " };
            let steps = |lead, steps: &[String]| quoting(lead, &format!("{start}{}", steps.join(", ")));
            let streams = match counterexample.results.right {
                Some(_) => {
                    vec![steps("Steps of the left stream:  ", left), steps("Steps of the right stream: ", right)]
                }
                None => vec![steps("Steps of the stream: ", left)],
            };
            let end = argument.iter().position(|paragraph| paragraph.kind == Kind::Conclusion).map_or(0, |end| end + 1);
            argument.splice(end..end, streams);
        }
        Finding::Open(obstacle) => {
            let Obstacle { reason, detail, advice, stuck, guesses } = &**obstacle;
            argument.push(words(Kind::Plan, format!("Neither a proof nor a witness was found ({reason}): {detail}.")));
            argument.extend(stuck.iter().map(|goal| quoting("The goal that was stuck: ", goal)));
            argument.extend(guesses.iter().map(|lemma| quoting("A lemma that passed testing: ", lemma)));
            argument.push(words(Kind::Conclusion, format!("What to try: {advice}.")));
        }
        Finding::Missing(_) => argument.push(words(Kind::Plan, "It has no certificate; run `treecert check`.".into())),
        Finding::Rejected(fault) => argument.push(words(Kind::Plan, format!("Its certificate was rejected: {fault}."))),
    }
}
