//! Why a claim is Open: as the store remembers it, with no names, and as it is shown.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use treecert_kernel::{Atom, Claim, Evidence, Forest, Member, Type};
use treecert_lang::{ClaimId, Syntax, Workspace};
use treecert_problem::{Open, Reason};
use treecert_replay::{Encoder, Id, Replayer};

/// A longer goal or guess helps nobody, and is left out.
const ITEM_BYTES: usize = 1000;

/// The closed set of reasons for Open. `docs/open.md` has an example of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OpenKind {
    /// The budget ran out.
    OutOfSteps,
    /// The timeout passed.
    OutOfTime,
    /// A run on concrete inputs was cut off.
    RunDoesNotFinish,
    /// No measure falls at a recursive call.
    NoDescent,
    /// A program looks at the shape of a function, a stream or a quotient value.
    Inspected,
    /// A goal passes testing, but needs a lemma that was not found.
    MissingLemma,
    /// The check was cancelled.
    Interrupted,
    /// The search failed, or the replayer rejected what it found.
    SearchFault,
}

impl std::fmt::Display for OpenKind {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}

/// Why a claim is Open, in the names of its source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Obstacle {
    /// The kind of obstacle.
    pub reason: OpenKind,
    /// What happened.
    pub detail: String,
    /// What to try.
    pub advice: String,
    /// The smallest goal that the prover could not close, as an item ready to paste.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stuck: Option<String>,
    /// Lemmas that passed testing but were not proved, as items ready to paste.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guesses: Vec<String>,
}

/// The end of a search that found nothing. It holds no names, so that a renaming does not spoil it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stall {
    pub(crate) kind: OpenKind,
    /// The hash of the witnesses that were tried.
    pub(crate) battery: [u8; 32],
    fault: Box<str>,
    origins: Box<[Option<u32>]>,
    /// The expressions of the reason, the stuck goal and then the guesses, each as a proof with no steps.
    goals: Vec<[u8; 32]>,
    objects: Vec<ByteBuf>,
}

impl Stall {
    pub(crate) fn bare(kind: OpenKind, fault: String) -> Stall {
        Stall {
            kind,
            battery: [0; 32],
            fault: fault.into(),
            origins: Box::default(),
            goals: Vec::new(),
            objects: Vec::new(),
        }
    }

    pub(crate) fn of(open: Open, forest: &Forest) -> Stall {
        let (kind, expressions) = match open.reason {
            Reason::OutOfSteps => (OpenKind::OutOfSteps, vec![]),
            Reason::RunDoesNotFinish(run) => (OpenKind::RunDoesNotFinish, vec![run]),
            Reason::NoDescent(outer, inner) => (OpenKind::NoDescent, vec![outer, inner]),
            Reason::Inspected(value) => (OpenKind::Inspected, vec![value]),
            Reason::MissingLemma => (OpenKind::MissingLemma, vec![]),
        };
        let stuck = open.stuck.unwrap_or(Claim { variables: 0, premises: vec![], conclusions: vec![] });
        let conclusions = expressions.into_iter().map(|tree| Atom::new(Type::TREE, tree, tree)).collect();
        let reason = Claim { variables: stuck.variables, premises: vec![], conclusions };
        let mut encoder = Encoder::default();
        let unproved = |claim| Evidence::Proof(vec![Member { claim, measure: vec![], steps: vec![] }]);
        let encode = |claim| encoder.certificate(forest, &unproved(claim), &[]).0;
        let goals = [reason, stuck].into_iter().chain(open.guesses).map(encode).collect();
        let objects = encoder.objects.into_values().map(ByteBuf::from).collect();
        Stall { origins: open.origins.into(), goals, objects, ..Stall::bare(kind, String::new()) }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        ciborium::into_writer(self, &mut bytes).expect("writing to memory cannot fail");
        bytes
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Stall> {
        ciborium::from_reader(bytes).ok()
    }

    fn goals(&self, replayer: &mut Replayer) -> Vec<Claim> {
        let objects: crate::ObjectMap = self.objects.iter().map(|bytes| (Id::of(bytes), bytes.to_vec())).collect();
        let read = |&id: &[u8; 32]| replayer.read(&objects, Id(id)).ok()?.claim().cloned();
        self.goals.iter().map_while(read).collect()
    }

    /// A piece of `xs` is `xs`, then `xs1` and so on.
    fn names(&self, variables: u32, originals: &[String]) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for index in 0..variables.min(treecert_kernel::limits::VARIABLES) as usize {
            let origin = self.origins.get(index).copied().flatten().and_then(|origin| originals.get(origin as usize));
            let stem = origin.map_or("v", String::as_str);
            let mut spellings = std::iter::once(stem.into()).chain((1..).map(|number| format!("{stem}{number}")));
            let is_free = |name: &String| !names.contains(name) && (Some(name) == origin || !originals.contains(name));
            names.extend(spellings.find(is_free));
        }
        names
    }

    pub(crate) fn show(&self, workspace: &Workspace, claim: ClaimId, budget: u64) -> Obstacle {
        let mut replayer = Replayer::default();
        let (statement, goals) = (workspace.statement(claim), self.goals(&mut replayer));
        let originals = [&statement.variables[..], &statement.arguments].concat();
        let names = self.names(goals.get(1).map_or(0, |stuck| stuck.variables), &originals);
        let mut printer = workspace.claim_printer(claim, replayer.forest());
        goals.get(1).inspect(|stuck| drop(printer.set_claim(stuck, &names)));
        let expression = |index: usize| {
            let atom = goals.first().and_then(|reason| reason.conclusions.get(index));
            atom.map_or("?".into(), |atom| printer.tree(atom.left, None))
        };
        let item = |suffix: String, claim: &Claim, names: &[String]| match workspace.file(statement.file).syntax {
            Syntax::Disp => format!("claim {}_{suffix} := {}", statement.name, printer.claim(claim, names)),
            Syntax::Tip => printer.claim(claim, names),
        };
        let stuck = goals.get(1).filter(|stuck| !stuck.conclusions.is_empty());
        let is_legible = |item: &String| item.len() <= ITEM_BYTES;
        let guess = |(number, guess): (usize, &Claim)| item(format!("lemma{number}"), guess, &[]);
        let (detail, advice) = match self.kind {
            OpenKind::OutOfSteps if budget == u64::MAX => {
                ("the search had nothing left to try".into(), "state a lemma as a claim and name it with `using`")
            }
            OpenKind::OutOfSteps => (
                format!("the search used its {budget} steps"),
                "raise --budget, or state a lemma as a claim and name it with `using`",
            ),
            OpenKind::OutOfTime => (
                "the search ran out of time".into(),
                "raise --timeout, or state a lemma as a claim and name it with `using`",
            ),
            OpenKind::RunDoesNotFinish => (
                format!("the run of `{}` did not finish", expression(0)),
                "run it with `treecert eval`; mend the program or narrow the type if it loops, else raise --budget",
            ),
            OpenKind::NoDescent => (
                format!("`{}` calls `{}`, and no measure was found that falls", expression(0), expression(1)),
                "recurse on something smaller, or say what falls with `by measure`",
            ),
            OpenKind::Inspected => (
                format!("a program looks at the shape of `{}`, which its type leaves open", expression(0)),
                "only apply a function, step a stream and normalize a quotient value, or take it at `Tree`",
            ),
            OpenKind::MissingLemma => (
                "the goal passes testing, but needs a lemma that was not found".into(),
                "state the stuck goal or a more general fact as a claim, and name it with `using`",
            ),
            OpenKind::Interrupted => ("the check was interrupted".into(), "run it again; what was finished is kept"),
            OpenKind::SearchFault => (self.fault.to_string(), "report this as a bug in treecert; a hint may avoid it"),
        };
        Obstacle {
            reason: self.kind,
            detail,
            advice: advice.into(),
            stuck: stuck.map(|stuck| item("stuck".into(), stuck, &names)).filter(is_legible),
            guesses: (1..).zip(goals.iter().skip(2)).map(guess).filter(is_legible).collect(),
        }
    }
}
