//! Puts together the account of one certificate and those of its lemmas.

use crate::dossier::{Dossier, Entry, is_symbol};
use crate::model::short;
use crate::outline::{End, Line, Outline, Source};
use crate::refutation::Course;
use crate::trace::{Printers, Trace, Tracer};
use crate::voice::Voice;
use crate::{Account, Definition, Explanation, Lemma, Method, Role, prose, steps};
use std::rc::Rc;
use treecert_kernel::{Evidence, Forest, Map, Set, Tree, Type};
use treecert_lang::{ClaimId, FileId, Origin, Printer, Syntax, Workspace};
use treecert_replay::{Id, Replayer};

/// How much an explanation holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// Each proof in words, and every lemma.
    #[default]
    Words,
    /// Each step of the kernel in place of the words.
    Steps,
    /// The same as `Words` without equations, and with each lemma under only the first claim that
    /// rests on it, so that a report on many claims grows no faster than their certificates.
    Shared,
}

/// Where names come from.
#[derive(Clone, Copy, Debug)]
pub struct Names<'a> {
    /// The source. With only the prelude in it, trees and types are printed bare.
    pub workspace: &'a Workspace,
    /// The claims of the source, by their ids.
    pub stated: &'a Map<Id, ClaimId>,
    /// The claim whose file and types give the names.
    pub claim: Option<ClaimId>,
}

impl Printers for Names<'_> {
    fn printer<'f>(&'f self, forest: &'f Forest) -> Printer<'f> {
        match self.claim {
            Some(claim) => self.workspace.claim_printer(claim, forest),
            None => self.workspace.printer(FileId::PRELUDE, forest),
        }
    }
}

impl Names<'_> {
    /// The names of a claim's variables and arguments, and how many are variables.
    fn of_unknowns(&self, claim: Option<ClaimId>) -> (Vec<String>, usize) {
        let Some(statement) = claim.map(|claim| self.workspace.statement(claim)) else { return (Vec::new(), 0) };
        ([&statement.variables[..], &statement.arguments].concat(), statement.variables.len())
    }

    fn definitions(&self, claims: impl Iterator<Item = ClaimId>) -> Vec<Definition> {
        let mut reached: Vec<_> = claims.flat_map(|claim| self.workspace.definitions_reached(claim)).collect();
        reached.sort_unstable();
        reached.dedup();
        let is_tip = self
            .claim
            .is_some_and(|claim| self.workspace.file(self.workspace.statement(claim).file).syntax == Syntax::Tip);
        let is_written = |file: FileId| file != FileId::PRELUDE && !(is_tip && self.workspace.file(file).built_in);
        let named = reached.into_iter().map(|id| self.workspace.definition(id)).filter(|named| is_written(named.file));
        let listed = |named: &treecert_lang::Named| Definition {
            name: named.name.clone(),
            file: named.location.path.to_string_lossy().into(),
            line: named.location.line,
            tree: None,
        };
        named.map(listed).collect()
    }

    /// What can be said of the claim without a certificate.
    pub fn unsettled(&self, claim: ClaimId, id: Id, verdict: &'static str) -> Explanation {
        let (source, printer) =
            (self.workspace.statement(claim), self.workspace.claim_printer(claim, self.workspace.forest()));
        Explanation {
            file: source.location.path.to_string_lossy().into(),
            name: source.name.clone(),
            line: source.location.line,
            verdict,
            holds: false,
            claim: id,
            certificate: None,
            account: Account { statement: printer.claim(&source.claim, &source.variables), ..Account::default() }
                .on_one_line(),
            vacuity: None,
            definitions: Names { claim: Some(claim), ..*self }.definitions([claim].into_iter()),
            lemmas: Vec::new(),
        }
    }
}

/// Explains the certificates of one dossier.
#[derive(Debug)]
pub struct Explainer {
    dossier: Dossier,
    detail: Detail,
    /// The lemmas that an earlier explanation holds.
    given: Set<Id>,
}

/// A certificate that is ready to be worded.
struct Draft<'a> {
    entry: &'a Entry,
    stated: Option<ClaimId>,
    role: Role,
    outline: Outline,
    course: Option<Course<'a>>,
    /// The lemma whose proof stands for this one's.
    pointwise: Option<Id>,
}

impl Draft<'_> {
    fn cited(&self) -> impl Iterator<Item = Id> {
        self.entry.cites.iter().copied().filter(|&cited| Some(cited) != self.pointwise)
    }
}

impl Entry {
    fn step_count(&self) -> usize {
        match &self.evidence {
            Evidence::Proof(members) => members.iter().map(|member| member.steps.len()).sum(),
            Evidence::Refutation(_) => self.reached.len(),
        }
    }
}

impl Explainer {
    /// An explainer that has given nothing yet.
    pub fn new(dossier: Dossier, detail: Detail) -> Explainer {
        Explainer { dossier, detail, given: Set::default() }
    }

    fn role(&self, names: &Names, lemma: Id) -> Role {
        let entry = &self.dossier.entries[&lemma];
        if names.stated.contains_key(&entry.claim_id) { Role::Claim } else { entry.role }
    }

    /// Explains certificates of the dossier, each in the names of a claim: its own, or one that rests on it.
    pub fn explain(&mut self, names: &Names, subjects: &[(Id, Option<ClaimId>)]) -> Vec<Explanation> {
        // All trees are built before any is printed, so that one printer's work serves for all.
        let entries = self.dossier.entries.clone();
        let drafts: Vec<Vec<Draft>> = subjects.iter().map(|&subject| self.drafts(names, &entries, subject)).collect();
        let bare = names.workspace.printer(FileId::PRELUDE, &self.dossier.forest);
        let word = |(drafts, &(_, claim)): (Vec<Draft>, &(Id, Option<ClaimId>))| {
            let printer = claim.map_or_else(|| bare.clone(), |claim| bare.for_claim(claim));
            self.word(&Names { claim, ..*names }, Voice { printer, forest: &self.dossier.forest }, &drafts)
        };
        drafts.into_iter().zip(subjects).map(word).collect()
    }

    /// A certificate, and then the lemmas that go with it.
    fn drafts<'a>(
        &mut self,
        names: &Names,
        entries: &'a Map<Id, Rc<Entry>>,
        subject: (Id, Option<ClaimId>),
    ) -> Vec<Draft<'a>> {
        let (root, stated) = (&entries[&subject.0], |entry: &Entry| names.stated.get(&entry.claim_id).copied());
        let says = |claim: ClaimId| &names.workspace.statement(claim).claim;
        let own = subject.1.filter(|&claim| stated(root).is_some_and(|first| says(first) == says(claim)));
        let mut drafts = vec![self.draft(names, root, own.or(stated(root)), true)];
        // A lemma that is cited only as a pointwise form needs no account of its own.
        let mut wanted: Set<Id> = drafts[0].cited().collect();
        for id in self.dossier.support_beyond(root.id, &self.given) {
            let role = if wanted.contains(&id) { self.role(names, id) } else { Role::Pointwise };
            let is_worded = !matches!(role, Role::Equation | Role::Pointwise);
            let draft =
                self.draft(names, &entries[&id], stated(&entries[&id]), is_worded || self.detail == Detail::Steps);
            wanted.extend(draft.cited());
            if self.detail != Detail::Shared || (is_worded && self.given.insert(id)) {
                drafts.push(Draft { role, ..draft });
            }
        }
        drafts
    }

    fn word(&self, names: &Names, mut voice: Voice, drafts: &[Draft]) -> Explanation {
        let mut first_step = 1;
        let mut accounts = drafts.iter().map(|draft| {
            first_step += draft.entry.step_count();
            self.account(names, &mut voice, draft, first_step - draft.entry.step_count())
        });
        let (root, account) = (drafts[0].entry, accounts.next().unwrap_or_default());
        let source = |draft: &Draft| draft.stated.map(|claim| names.workspace.statement(claim));
        let lemma = |(draft, account): (&Draft, Account)| {
            let (name, place) = source(draft).map(|source| (source.name.clone(), source.location.to_string())).unzip();
            Lemma { certificate: draft.entry.id, role: draft.role, name, place, account }
        };
        let lemmas = drafts[1..].iter().zip(accounts).map(lemma).collect();
        let (source, is_proof) = (source(&drafts[0]), drafts[0].course.is_none());
        let named = drafts.iter().take(if self.detail == Detail::Shared { 1 } else { usize::MAX });
        Explanation {
            file: source.map_or_else(String::new, |source| source.location.path.to_string_lossy().into()),
            name: source.map_or_else(|| short(root.id), |source| source.name.clone()),
            line: source.map_or(0, |source| source.location.line),
            verdict: if is_proof { "proved" } else { "refuted" },
            holds: is_proof != source.is_some_and(|source| source.origin == Origin::Refute),
            claim: root.claim_id,
            certificate: Some(root.id),
            account,
            vacuity: None,
            definitions: names.definitions(named.filter_map(|draft| draft.stated)),
            lemmas,
        }
    }

    fn draft<'a>(&mut self, names: &Names, entry: &'a Entry, stated: Option<ClaimId>, is_read: bool) -> Draft<'a> {
        let role = self.role(names, entry.id);
        let mut draft = Draft { entry, stated, role, outline: Outline::default(), course: None, pointwise: None };
        match &entry.evidence {
            Evidence::Refutation(refutation) => {
                draft.course = Some(Course::of(&mut self.dossier.forest, entry, refutation))
            }
            Evidence::Proof(_) if is_read => {
                let in_words = self.detail != Detail::Steps;
                draft.outline.read(&mut self.dossier, entry, None, in_words);
                if let Some((lemma, variables)) = self.pointwise(names, &draft.outline).filter(|_| in_words) {
                    let inner = self.dossier.entries[&lemma].clone();
                    draft.outline.read(&mut self.dossier, &inner, Some(variables), true);
                    (draft.outline.is_pointwise, draft.pointwise) = (true, Some(lemma));
                }
            }
            Evidence::Proof(_) => {}
        }
        draft
    }

    /// The lemma that a proof ends with, and its arguments, if the goal is an instance of it and no
    /// other step is worth a word.
    fn only_lemma(&self, outline: &Outline) -> Option<(Id, Vec<Tree>)> {
        let [strand] = &outline.strands[..] else { return None };
        let (End::Close, Some(&Line::Fact(last))) = (&strand.block.end, strand.block.lines.last()) else { return None };
        let Source::Lemma(lemma, arguments) = &outline.facts[last].source else { return None };
        (outline.facts[last].atoms == strand.block.goal).then(|| (*lemma, arguments.clone()))
    }

    /// The same, if the proof only puts variables under the claim's arrows for a lemma with no name.
    fn pointwise(&self, names: &Names, outline: &Outline) -> Option<(Id, Vec<Tree>)> {
        let (lemma, arguments) = self.only_lemma(outline)?;
        let is_plumbing = |line: &Line| {
            let &Line::Fact(fact) = line else { return false };
            let (source, atoms) = (&outline.facts[fact].source, &outline.facts[fact].atoms);
            let only_finishes = atoms.iter().all(|atom| atom.ty == Type::TREE && atom.left == atom.right);
            matches!(source, Source::Argument)
                || matches!(source, Source::Lemma(used, _) if *used == lemma || only_finishes)
        };
        let are_variables = arguments.iter().all(|&argument| is_symbol(&self.dossier.forest, argument))
            && Set::from_iter(&arguments).len() == arguments.len();
        let is_nameless = matches!(self.role(names, lemma), Role::Lemma | Role::Totality);
        (are_variables && is_nameless && outline.strands[0].block.lines.iter().all(is_plumbing))
            .then_some((lemma, arguments))
    }

    fn account(&self, names: &Names, voice: &mut Voice, draft: &Draft, first_step: usize) -> Account {
        let Draft { entry, stated, outline, course, pointwise, .. } = draft;
        let (given, variables) = names.of_unknowns(*stated);
        let mut unknowns = voice.name(outline, &given, variables);
        unknowns.truncate(entry.claim.variables as usize);
        let carrier = pointwise.map_or(*entry, |lemma| &self.dossier.entries[&lemma]);
        let file = names.claim.map(|claim| names.workspace.statement(claim).location.path.to_string_lossy());
        let role = |lemma| self.role(names, lemma);
        // A claim that is an instance of one lemma is carried by that lemma's argument.
        let borrowed = self.only_lemma(outline).map(|(lemma, _)| self.dossier.methods[&lemma]);
        let method = self.dossier.methods[&carrier.id].max(borrowed.unwrap_or(Method::NeverLooked));
        let argument = match (course, self.detail) {
            (Some(course), Detail::Steps) => course.steps(voice, &given, first_step),
            (Some(course), _) => course.argument(voice, &given, file.as_deref()),
            _ if outline.strands.is_empty() => Vec::new(),
            (None, Detail::Steps) => steps::steps(voice, outline, first_step),
            (None, _) => prose::argument(voice, &self.dossier, outline, &role, [carrier.method(), method]),
        };

        let mut cites = entry.cites.clone();
        if self.detail == Detail::Shared {
            cites.extend(carrier.cites.iter().filter(|cited| !entry.cites.contains(cited)));
            cites.retain(|&cited| role(cited) != Role::Equation && Some(cited) != *pointwise);
        }
        let statement = voice.printer.claim(&entry.claim, if variables > 0 { &given[..variables] } else { &unknowns });
        Account { statement, method: Some(method), argument, cites }.on_one_line()
    }

    /// Has the replayer check once more the certificate that holds the step with this number, as
    /// [`Detail::Steps`] counts them, and lists the rules that the step fires.
    pub fn trace(&self, names: &Names, replayer: &mut Replayer, certificate: Id, step: usize) -> Option<Trace> {
        let (mut before, mut trace) = (step.checked_sub(1)?, Trace { step, ..Trace::default() });
        for id in [certificate].into_iter().chain(self.dossier.support(certificate)) {
            match before.checked_sub(self.dossier.entries[&id].step_count()) {
                Some(rest) => before = rest,
                None => {
                    replayer
                        .observe(id, &mut Tracer { before: Some(before), printer: *names, trace: &mut trace })
                        .ok()?;
                    return Some(trace);
                }
            }
        }
        None
    }
}
