//! An explanation as data. Every format is written from this.

use serde::{Serialize, Serializer};
use treecert_replay::Id;

/// Why one claim is Proved, Refuted or Open.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The file that states it. It is empty for a certificate with no source.
    pub file: String,
    /// Its name, or the start of its certificate's id.
    pub name: String,
    /// The line that states it, or 0.
    pub line: u32,
    /// `proved`, `refuted`, `open`, `missing` or `rejected`.
    pub verdict: &'static str,
    /// Whether that is what the source states.
    pub holds: bool,
    /// The id of the claim.
    #[serde(serialize_with = "hex")]
    pub claim: Id,
    /// The certificate that was replayed.
    #[serde(serialize_with = "optional_hex", skip_serializing_if = "Option::is_none")]
    pub certificate: Option<Id>,
    /// What is claimed, and why it holds or fails.
    #[serde(flatten)]
    pub account: Account,
    /// A sign that it is true only because it has no instance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vacuity: Option<Vacuity>,
    /// The definitions that it and its named lemmas reach, without those of the prelude.
    pub definitions: Vec<Definition>,
    /// The lemmas that it rests on, however deep, each before those that it cites.
    pub lemmas: Vec<Lemma>,
}

/// A statement with the argument for or against it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Account {
    /// The claim as source.
    pub statement: String,
    /// The argument that carries it. There is none without a certificate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    /// The argument in words.
    pub argument: Vec<Paragraph>,
    /// The certificates that it cites.
    #[serde(serialize_with = "each_hex")]
    pub cites: Vec<Id>,
}

/// A certificate that another cites.
#[derive(Clone, Debug, Serialize)]
pub struct Lemma {
    /// Its id.
    #[serde(serialize_with = "hex")]
    pub certificate: Id,
    /// What it is to a reader.
    pub role: Role,
    /// Its name, if the source states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Where the source states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// What it says, and why.
    #[serde(flatten)]
    pub account: Account,
}

/// A named program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Definition {
    /// Its name.
    pub name: String,
    /// The file that defines it.
    pub file: String,
    /// The line of its name.
    pub line: u32,
    /// For a program with no source, which `explain` has named, its tree in ternary text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<String>,
}

/// The argument that carries a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// It never looks at the shape of an unknown.
    NeverLooked,
    /// It looks, and each case closes.
    Cases,
    /// It uses itself where a measure falls.
    Induction,
    /// One step of two streams leads back into a relation.
    Coinduction,
    /// The claim fails on concrete trees.
    Witness,
}

/// What a cited certificate is to a reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// A claim of the source.
    Claim,
    /// A fact that the search found.
    Lemma,
    /// The explained claim over variables in place of its arrows. Its proof is shown as the claim's.
    Pointwise,
    /// A function finishes, with a result of a plain type.
    Totality,
    /// One run shows it: a case of a definition, or the value of a call.
    Equation,
}

/// Why a Proved claim may say nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Vacuity {
    /// A replayed certificate shows that nothing meets its premises.
    Vacuous,
    /// A short search found nothing that meets them.
    NoSmallInstance,
}

impl std::fmt::Display for Vacuity {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Vacuity::Vacuous => "it is vacuous: its premises are provably never met",
            Vacuity::NoSmallInstance => "it may be vacuous: no small instance meets its premises",
        })
    }
}

/// One sentence of an argument, and what stands under it.
#[derive(Clone, Debug, Serialize)]
pub struct Paragraph {
    /// Its part in the argument.
    pub kind: Kind,
    /// The sentence.
    pub says: Vec<Span>,
    /// In a chain, why this term equals the one before.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub because: Vec<Span>,
    /// A tree to draw beside it, in preorder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tree: Vec<Mark>,
    /// The argument for this case or part, or the links of this chain.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub under: Vec<Paragraph>,
}

/// The part that a paragraph plays. `docs/explain.md` has an example of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Says how the argument goes.
    Plan,
    /// Brings in unknowns, or what is assumed of them.
    Given,
    /// One case of a split.
    Case,
    /// One part of a goal, or one of some claims that are proved together.
    Part,
    /// A recursive use of the claim, with why it is smaller.
    Hypothesis,
    /// What a lemma or a type gives.
    Fact,
    /// The first term of a chain of equalities.
    Chain,
    /// A later term of one.
    Link,
    /// Ends a branch.
    Conclusion,
    /// Names the routine steps that were folded.
    Routine,
    /// A value of a witness.
    Witness,
    /// A line for the shell.
    Command,
    /// One step of the kernel.
    Step,
}

/// A piece of a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Span {
    /// Source text.
    Code(String),
    /// The lemma with this certificate.
    Lemma(#[serde(serialize_with = "hex")] Id),
    /// Words.
    #[serde(untagged)]
    Text(std::borrow::Cow<'static, str>),
}

/// A node of a drawn tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    /// An unknown.
    Symbol(String),
    /// A subtree that is too large to draw, as source.
    Folded(String),
    /// A leaf, a stem or a fork, by its number of children.
    #[serde(untagged)]
    Node(u8),
}

impl From<&'static str> for Span {
    fn from(words: &'static str) -> Span {
        Span::Text(words.into())
    }
}

impl From<String> for Span {
    fn from(words: String) -> Span {
        Span::Text(words.into())
    }
}

impl Paragraph {
    /// A sentence with nothing under it.
    pub fn new(kind: Kind, says: Vec<Span>) -> Paragraph {
        Paragraph { kind, says, because: Vec::new(), tree: Vec::new(), under: Vec::new() }
    }

    /// The same, with these paragraphs under it.
    pub fn over(self, under: Vec<Paragraph>) -> Paragraph {
        Paragraph { under, ..self }
    }
}

impl Account {
    /// Puts the source of each `match` and `let` on one line.
    pub(crate) fn on_one_line(mut self) -> Account {
        let join = |code: &mut String| {
            if code.contains('\n') {
                *code = code.replace("{\n", "{ ").replace("\n}", " }").replace(";\n", "\n").replace('\n', "; ");
            }
        };
        join(&mut self.statement);
        let mut pending: Vec<&mut Paragraph> = self.argument.iter_mut().collect();
        while let Some(Paragraph { says, because, under, .. }) = pending.pop() {
            for span in says.iter_mut().chain(because) {
                if let Span::Code(code) = span {
                    join(code);
                }
            }
            pending.extend(under);
        }
        self
    }
}

/// Words, a span or some spans.
pub(crate) trait Phrase {
    fn add_to(self, sentence: &mut Vec<Span>);
}

impl<T: Into<Span>> Phrase for T {
    fn add_to(self, sentence: &mut Vec<Span>) {
        sentence.push(self.into());
    }
}

impl Phrase for Vec<Span> {
    fn add_to(self, sentence: &mut Vec<Span>) {
        sentence.extend(self);
    }
}

/// Joins phrases into a sentence.
macro_rules! says {
    ($($part:expr),* $(,)?) => {{
        let mut sentence = Vec::with_capacity(6);
        $($crate::model::Phrase::add_to($part, &mut sentence);)*
        sentence
    }};
}

/// A paragraph of this kind, from phrases.
macro_rules! paragraph {
    ($kind:ident: $($part:expr),* $(,)?) => {
        $crate::model::Paragraph::new($crate::model::Kind::$kind, $crate::model::says![$($part),*])
    };
}

pub(crate) use {paragraph, says};

/// The phrases with commas between them, and `last` before the last.
pub(crate) fn listed(phrases: impl IntoIterator<Item = impl Phrase>, last: &'static str) -> Vec<Span> {
    let (mut sentence, mut phrases) = (Vec::new(), phrases.into_iter().peekable());
    while let Some(phrase) = phrases.next() {
        if !sentence.is_empty() {
            sentence.push(if phrases.peek().is_some() { ", " } else { last }.into());
        }
        phrase.add_to(&mut sentence);
    }
    sentence
}

/// `1 step`, `2 steps`.
pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn hex<S: Serializer>(id: &Id, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(id)
}

fn optional_hex<S: Serializer>(id: &Option<Id>, out: S) -> Result<S::Ok, S::Error> {
    id.map(|id| id.to_string()).serialize(out)
}

fn each_hex<S: Serializer>(ids: &[Id], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(ids.iter().map(Id::to_string))
}

/// The first digits of an id, by which `explain` finds a lemma again.
pub(crate) fn short(id: Id) -> String {
    id.to_string()[..10].to_owned()
}
