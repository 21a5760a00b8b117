//! Lists every step that the kernel took, numbered through a claim and all its lemmas.

use crate::limits::NESTING;
use crate::model::{Paragraph, Span, listed, paragraph, says};
use crate::outline::{Block, End, Line, Outline, Source};
use crate::voice::Voice;
use treecert_kernel::Tree;

struct Lister<'a> {
    voice: &'a Voice<'a>,
    outline: &'a Outline,
    member: usize,
    next: usize,
}

/// The steps of a proof, the first of which has this number.
pub(crate) fn steps(voice: &Voice, outline: &Outline, first: usize) -> Vec<Paragraph> {
    let (mut lister, mut out) = (Lister { voice, outline, member: 0, next: first }, Vec::new());
    for (number, strand) in (1..).zip(&outline.strands) {
        let mut under = Vec::new();
        under.extend((!strand.premises.is_empty()).then(|| paragraph!(Given: "given ", voice.atoms(&strand.premises))));
        under.extend(
            (!strand.measure.is_empty())
                .then(|| paragraph!(Given: "measure ", voice.measure(&strand.measure, &strand.measure))),
        );
        lister.block(&strand.block, &mut under);
        lister.member += 1;
        match outline.strands.len() {
            1 => out = under,
            _ => out.push(paragraph!(Part: format!("({number}) "), voice.atoms(&strand.conclusions)).over(under)),
        }
    }
    out
}

impl Lister<'_> {
    fn step(&mut self, sentence: Vec<Span>) -> Paragraph {
        self.next += 1;
        paragraph!(Step: format!("{}. ", self.next - 1), sentence)
    }

    fn at(&self, arguments: &[Tree]) -> Vec<Span> {
        let terms = listed(arguments.iter().map(|&argument| self.voice.term(argument)), ", ");
        says![if arguments.is_empty() { "" } else { " at " }, terms]
    }

    fn line(&self, line: &Line) -> Vec<Span> {
        let voice = self.voice;
        let fact = match line {
            &Line::Run(call) => return says!["run ", voice.term(call)],
            &Line::Invert(outer, inner) => return says!["invert ", voice.term(outer), " to ", voice.term(inner)],
            Line::Observe(goal) => return says!["observe, which leaves the goal ", voice.atoms(goal)],
            &Line::Fact(fact) => &self.outline.facts[fact],
        };
        let gives = voice.atoms(&fact.atoms);
        match &fact.source {
            Source::Lemma(lemma, arguments) => says!["use ", Span::Lemma(*lemma), self.at(arguments), ": ", gives],
            Source::Hypothesis(member, arguments, [new, old]) => {
                let [here, there] = [self.member, *member as usize].map(|member| &self.outline.strands[member].measure);
                let falls = says![", where ", voice.measure(old, here), " falls to ", voice.measure(new, there)];
                says![format!("recurse into ({})", member + 1), self.at(arguments), falls, ": ", gives]
            }
            &Source::Applied(atom) => says!["apply ", voice.atom(atom), ": ", gives],
            &Source::Opened(atom) => says!["open ", voice.atom(atom), ": ", gives],
            _ => says!["intro ", gives],
        }
    }

    fn branch(&mut self, heading: Paragraph, block: &Block) -> Paragraph {
        let mut under = Vec::new();
        self.block(block, &mut under);
        heading.over(under)
    }

    fn block(&mut self, block: &Block, out: &mut Vec<Paragraph>) {
        let voice = self.voice;
        out.extend(block.lines.iter().map(|line| self.step(self.line(line))));
        match &block.end {
            End::Close => out.push(self.step(says!["close ", voice.atoms(&block.goal)])),
            End::Absurd => out.push(paragraph!(Conclusion: "the facts clash")),
            End::Again(member, arguments) => {
                out.push(self.step(says![format!("again ({})", member + 1), self.at(arguments)]))
            }
            End::Split(atom, cases) => {
                out.push(self.step(says!["split ", voice.atom(*atom)]));
                for (fact, case) in cases {
                    let shapes = self.outline.facts[*fact].atoms.iter().map(|&shape| voice.shape(atom.ty, shape));
                    out.push(self.branch(paragraph!(Case: "case ", listed(shapes, " and ")), case));
                }
            }
            End::Each(parts) => {
                out.push(self.step(says!["each"]));
                out.extend(
                    parts.iter().map(|(goal, part)| self.branch(paragraph!(Part: "part ", voice.atoms(goal)), part)),
                );
            }
            End::Have(atom, blocks) => {
                let heading = self.step(says!["have ", voice.atom(*atom)]);
                out.push(self.branch(heading, &blocks[0]));
                self.block(&blocks[1], out);
            }
            &End::TooDeep(steps) => {
                self.next += steps;
                out.push(paragraph!(Routine: format!("{steps} steps past a depth of {NESTING} are not shown")));
            }
        }
    }
}
