//! An explanation for a terminal.

use crate::model::{counted, short};
use crate::{Definition, Explanation, Kind, Lemma, Paragraph, Role, Span};
use std::fmt::Display;
use treecert_kernel::{Map, Set};
use treecert_replay::Id;

/// The reasons of a chain stand in one column, if its terms end before this one.
const REASON_COLUMN: usize = 64;

/// One line that cannot move the cursor, start a line or turn the text around.
pub fn plain(text: impl Display) -> String {
    let is_active = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let text = text.to_string();
    if !text.contains(is_active) {
        return text;
    }
    text.chars().map(|c| if is_active(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

struct Page {
    text: String,
    labels: Map<Id, String>,
}

impl Page {
    /// Lemmas are numbered in the order in which they are listed.
    fn new<'a>(lemmas: impl Iterator<Item = &'a Lemma>) -> Page {
        let mut numbers = 1..;
        let label = |lemma: &Lemma| match &lemma.name {
            Some(name) => (lemma.certificate, format!("`{name}`")),
            None => (lemma.certificate, format!("Lemma {}", numbers.next().unwrap_or_default())),
        };
        Page { text: String::new(), labels: lemmas.map(label).collect() }
    }

    fn line(&mut self, depth: usize, line: impl Display) {
        self.text += format!("{:indent$}{}", "", plain(line), indent = 2 * depth).trim_end();
        self.text.push('\n');
    }

    fn sentence(&self, spans: &[Span], quote: &str) -> String {
        let word = |span: &Span| match span {
            Span::Text(words) => words.to_string(),
            Span::Code(code) => format!("{quote}{code}{quote}"),
            Span::Lemma(id) => self.labels.get(id).cloned().unwrap_or_else(|| format!("lemma {}", short(*id))),
        };
        spans.iter().map(word).collect()
    }

    fn paragraphs(&mut self, depth: usize, paragraphs: &[Paragraph]) {
        for paragraph in paragraphs {
            match paragraph.kind {
                Kind::Chain => self.chain(depth, paragraph),
                Kind::Command => self.line(depth, format!("$ {}", self.sentence(&paragraph.says, ""))),
                _ => {
                    self.line(depth, self.sentence(&paragraph.says, "`"));
                    self.paragraphs(depth + 1, &paragraph.under);
                }
            }
        }
    }

    fn chain(&mut self, depth: usize, chain: &Paragraph) {
        let terms: Vec<String> = chain.under.iter().map(|link| self.sentence(&link.says, "")).collect();
        let widths = terms.iter().map(|term| term.chars().count());
        let width = widths.filter(|&width| width <= REASON_COLUMN).max().unwrap_or_default();
        self.line(depth + 1, self.sentence(&chain.says, ""));
        for (term, link) in terms.iter().zip(&chain.under) {
            self.line(depth, format!("= {term:width$}   {}", self.sentence(&link.because, "`")));
        }
    }

    fn heading(&mut self, explanation: &Explanation) {
        let Explanation { name, file, line, verdict, .. } = explanation;
        let place = if file.is_empty() { String::new() } else { format!("  at {file}:{line}") };
        self.line(0, format!("{}{} {name}{place}", verdict[..1].to_uppercase(), &verdict[1..]));
        self.line(1, &explanation.account.statement);
        if let Some(vacuity) = explanation.vacuity {
            self.line(1, format!("Warning: {vacuity}."));
        }
    }

    fn statement(&mut self, depth: usize, lemma: &Lemma) {
        let place = lemma.place.clone().unwrap_or_else(|| short(lemma.certificate));
        self.line(depth, format!("{} ({place}): {}", self.labels[&lemma.certificate], lemma.account.statement));
    }

    fn definitions(&mut self, explanation: &Explanation) {
        if explanation.file.is_empty() && explanation.definitions.iter().all(|definition| definition.tree.is_some()) {
            for Definition { name, tree, .. } in &explanation.definitions {
                self.line(1, format!("Program {name}: {}", tree.as_deref().unwrap_or_default()));
            }
        } else if !explanation.definitions.is_empty() {
            let names: Vec<&str> = explanation.definitions.iter().map(|definition| &*definition.name).collect();
            self.line(1, format!("Definitions: {}", names.join(", ")));
        }
    }
}

/// The statement, its argument, the lemmas that the search found with theirs, and what it all rests on.
pub fn text(explanation: &Explanation) -> String {
    let is_step = |paragraph: &Paragraph| paragraph.kind == Kind::Step;
    let argument = &explanation.account.argument;
    let has_steps = argument.iter().any(|paragraph| is_step(paragraph) || paragraph.under.iter().any(is_step));
    // What lies only under a named claim or a totality lemma belongs to its explanation.
    let mut needed: Set<Id> = explanation.account.cites.iter().copied().collect();
    let mut is_argued = |lemma: &&Lemma| {
        let is_argued = needed.contains(&lemma.certificate) && matches!(lemma.role, Role::Lemma | Role::Pointwise);
        needed.extend(lemma.account.cites.iter().filter(|_| is_argued));
        has_steps || (is_argued && lemma.role == Role::Lemma)
    };
    let (argued, others): (Vec<&Lemma>, Vec<&Lemma>) = explanation.lemmas.iter().partition(|lemma| is_argued(lemma));
    let is_listed = |lemma: &&Lemma| match lemma.role {
        Role::Claim | Role::Lemma => true,
        Role::Totality => needed.contains(&lemma.certificate),
        Role::Equation | Role::Pointwise => false,
    };
    let listed: Vec<&Lemma> = others.iter().copied().filter(is_listed).collect();
    let mut page = Page::new(argued.iter().chain(&listed).copied());
    page.heading(explanation);
    page.line(0, "");
    page.paragraphs(1, argument);
    for lemma in argued {
        page.line(0, "");
        page.statement(0, lemma);
        page.paragraphs(1, &lemma.account.argument);
    }
    let routine = others.len() - listed.len();
    if !others.is_empty() || !explanation.definitions.is_empty() {
        page.line(0, "");
        page.line(0, "Rests on");
    }
    listed.into_iter().for_each(|lemma| page.statement(1, lemma));
    if routine > 0 {
        page.line(1, format!("{}, which --lemmas lists", counted(routine, "routine lemma")));
    }
    page.definitions(explanation);
    page.text
}

/// Every lemma that a claim rests on, however deep, one to a line.
pub fn lemma_list(explanation: &Explanation) -> String {
    let mut page = Page::new(explanation.lemmas.iter());
    page.heading(explanation);
    page.line(0, "");
    page.line(0, format!("Rests on {}", counted(explanation.lemmas.len(), "lemma")));
    for lemma in &explanation.lemmas {
        let role = lemma.name.clone().unwrap_or_else(|| format!("{:?}", lemma.role).to_lowercase());
        page.line(1, format!("{}  {role:9}  {}", short(lemma.certificate), lemma.account.statement));
    }
    page.definitions(explanation);
    page.text
}
