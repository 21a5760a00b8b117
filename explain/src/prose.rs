//! Words an outline as a textbook would, with the routine steps folded.

use crate::closing::Chain;
use crate::dossier::{Dossier, head, is_symbol};
use crate::equalities::Why;
use crate::limits::NESTING;
use crate::model::{Paragraph, Span, listed, paragraph, says};
use crate::outline::{Block, End, Fact, Line, Outline, Source, Strand};
use crate::voice::Voice;
use crate::{Method, Role};
use treecert_kernel::{Atom, Forest, Former, Node, Set, Tree, Type};
use treecert_problem::is_typing;
use treecert_replay::Id;

pub(crate) struct Writer<'a> {
    voice: &'a Voice<'a>,
    dossier: &'a Dossier,
    outline: &'a Outline,
    role: &'a dyn Fn(Id) -> Role,
    /// The member in hand.
    member: usize,
    /// The functions whose definitions were used and are in no chain.
    unfolded: Vec<String>,
    /// The functions that are used as total, each with the lemmas that say so.
    total: Vec<(Span, Vec<Id>)>,
}

/// The argument of a proof, given its own method and that of the lemmas that carry it.
pub(crate) fn argument(
    voice: &Voice,
    dossier: &Dossier,
    outline: &Outline,
    role: &dyn Fn(Id) -> Role,
    methods: [Method; 2],
) -> Vec<Paragraph> {
    let mut writer = Writer { voice, dossier, outline, role, member: 0, unfolded: Vec::new(), total: Vec::new() };
    let mut out = vec![writer.plan(methods)];
    match &outline.strands[..] {
        [strand] => writer.strand(strand, &mut out),
        strands => {
            for (number, strand) in (1..).zip(strands) {
                let mut under = Vec::new();
                writer.strand(strand, &mut under);
                writer.member += 1;
                out.push(paragraph!(Part: format!("({number}) "), voice.atoms(&strand.conclusions)).over(under));
            }
        }
    }
    out.extend(writer.routine());
    out
}

impl Writer<'_> {
    fn plan(&self, [method, borrowed]: [Method; 2]) -> Paragraph {
        let (strands, first) = (&self.outline.strands, &self.outline.strands[0]);
        let together = match strands.len() {
            1 => String::new(),
            count => format!(", for {count} claims together"),
        };
        match method {
            Method::Induction => {
                let parts_read = |fact: &Fact| match &fact.source {
                    Source::Hypothesis(_, _, [new, old]) => {
                        falling_part(self.voice.forest, new, old).map_or(usize::MAX, |part| part + 1)
                    }
                    _ => 0,
                };
                let read = self.outline.facts.iter().map(parts_read).max().unwrap_or_default();
                let measure = &first.measure[..read.min(first.measure.len())];
                let on = match measure {
                    [part] if part.len() == 1 => "By induction on ",
                    [_] => "By induction on the size of ",
                    _ => "By induction on the sizes, from left to right, of ",
                };
                paragraph!(Plan: on, self.voice.measure(measure, measure), together, ".")
            }
            Method::Coinduction if strands.len() == 1 => {
                paragraph!(Plan: "By coinduction: one step of the streams leads back to the claim itself.")
            }
            Method::Coinduction => {
                let related = |(number, strand): (usize, &Strand)| {
                    let given = self.voice.atoms(&strand.premises);
                    let word = if given.is_empty() { "" } else { ", for all " };
                    paragraph!(Given: format!("({number}) "), self.voice.atoms(&strand.conclusions), word, given)
                };
                let plan = "By coinduction: from each of these pairs of states, one step leads to such a pair again.";
                paragraph!(Plan: plan).over((1..).zip(strands).map(related).collect())
            }
            Method::Cases => paragraph!(Plan: "By cases", together, "."),
            _ if borrowed > method => {
                let how = match borrowed {
                    Method::Cases => "cases",
                    Method::Induction => "induction",
                    _ => "coinduction",
                };
                paragraph!(Plan: "From lemmas that are proved by ", how, ".")
            }
            _ if self.outline.unknowns.is_empty() => paragraph!(Plan: "Directly: there is no unknown to look at."),
            _ => paragraph!(Plan: "Directly: it never looks at the shape of an unknown."),
        }
    }

    fn strand(&mut self, strand: &Strand, out: &mut Vec<Paragraph>) {
        let (typings, conditions): (Vec<Atom>, Vec<Atom>) =
            strand.premises.iter().partition(|atom| is_typing(self.voice.forest, atom));
        let mut given = Vec::new();
        if !typings.is_empty() {
            given.push(says!["Take any ", self.voice.atoms(&typings), "."]);
        }
        if !conditions.is_empty() {
            given.push(says!["Assume ", self.voice.atoms(&conditions), "."]);
        }
        out.extend((!given.is_empty()).then(|| paragraph!(Given: listed(given, " "))));
        if self.outline.strands.len() == 1 && self.outline.is_pointwise && !matches!(strand.block.end, End::Close) {
            out.push(paragraph!(Given: "To show: ", self.voice.atoms(&strand.conclusions), "."));
        }
        self.block(&strand.block, out);
    }

    fn block(&mut self, block: &Block, out: &mut Vec<Paragraph>) {
        let (voice, mut seen) = (self.voice, Set::default());
        for line in &block.lines {
            out.extend(match line {
                &Line::Fact(fact) if seen.insert(&self.outline.facts[fact].atoms) => {
                    self.fact(&self.outline.facts[fact])
                }
                &Line::Fact(_) => None,
                &Line::Run(call) => {
                    self.note_unfolded(call);
                    None
                }
                &Line::Invert(outer, inner) => {
                    Some(paragraph!(Fact: "Since ", voice.term(outer), " finishes, so does ", voice.term(inner), "."))
                }
                Line::Observe(_) => Some(paragraph!(Plan: "Take one step.")),
            });
        }
        out.extend(block.chains.iter().filter_map(|chain| self.chain(chain)).collect::<Vec<_>>());
        match &block.end {
            End::Close => out.extend(self.conclusion(block, out.last())),
            End::Absurd if block.chains.is_empty() => {
                out.push(paragraph!(Conclusion: "That contradicts what is known, so this case cannot arise."))
            }
            End::Absurd => out.push(paragraph!(Conclusion: "But those differ, so this case cannot arise.")),
            End::Split(atom, cases) if cases.is_empty() => out.push(
                paragraph!(Conclusion: voice.term(atom.left), " would be in ", voice.ty(atom.ty), ", which has no member."),
            ),
            End::Split(atom, cases) => {
                for (fact, case) in cases {
                    let (shapes, mut under) = (&self.outline.facts[*fact].atoms, Vec::new());
                    self.block(case, &mut under);
                    let assumed = listed(shapes.iter().map(|&shape| voice.shape(atom.ty, shape)), " and ");
                    let tree = voice.drawing(shapes[0].right);
                    out.push(Paragraph { tree, ..paragraph!(Case: "Case ", assumed, ":").over(under) });
                }
            }
            End::Each(parts) => self.parts(parts, out),
            End::Have(atom, blocks) => {
                let mut under = Vec::new();
                self.block(&blocks[0], &mut under);
                out.push(paragraph!(Part: "First, ", voice.atom(*atom), ":").over(under));
                self.block(&blocks[1], out);
            }
            End::Again(member, arguments) => {
                let strand = &self.outline.strands[*member as usize];
                let name = if self.outline.strands.len() == 1 { "the claim".into() } else { format!("({})", member + 1) };
                let changed = strand.variables.iter().zip(arguments).filter(|(variable, value)| variable != value);
                let put = |(&variable, &value): (&Tree, &Tree)| {
                    says![voice.side(value, Atom::new(Type::TREE, variable, value)), " for ", voice.term(variable)]
                };
                let put = listed(changed.map(put), " and ");
                out.push(paragraph!(Conclusion: "That is ", name, " again", if put.is_empty() { "" } else { ", with " }, put, "."));
            }
            End::TooDeep(_) => out.push(paragraph!(Routine: format!("Cases past a depth of {NESTING} are not shown."))),
        }
    }

    fn parts(&mut self, parts: &[(Vec<Atom>, Block)], out: &mut Vec<Paragraph>) {
        let mut seen = Set::default();
        for (number, (goal, block)) in (1..).zip(parts).filter(|(_, (goal, _))| goal.is_empty() || seen.insert(goal)) {
            let mut under = Vec::new();
            self.block(block, &mut under);
            let name = if goal.is_empty() { says![format!("part {number}")] } else { self.voice.atoms(goal) };
            out.push(match &under[..] {
                [] => paragraph!(Part: name, " holds."),
                [only] if only.kind == crate::Kind::Conclusion && matches!(block.end, End::Close) => {
                    paragraph!(Part: name, " holds.")
                }
                [only] if only.kind == crate::Kind::Fact && matches!(block.end, End::Close) => only.clone(),
                _ => paragraph!(Part: "To show ", name, ":").over(under),
            });
        }
    }

    /// The last word of a branch whose goal holds, unless a chain or the sentence before is that goal.
    fn conclusion(&self, block: &Block, before: Option<&Paragraph>) -> Option<Paragraph> {
        let is_chain = |goal: &Atom| {
            self.voice.forest.is_discrete(goal.ty) && block.chains.iter().any(|chain| chain.ends == *goal)
        };
        let stated = &self.outline.strands[self.member].conclusions[..];
        match (&block.goal[..], stated) {
            ([], _) => Some(paragraph!(Conclusion: "So the goal holds.")),
            (goals, _) if goals.iter().all(is_chain) => None,
            (&[goal], &[stated]) if goal.ty == stated.ty && goal.left == goal.right && stated.left != stated.right => {
                Some(paragraph!(Conclusion: "The two sides are one term, and ", self.voice.atom(goal), "."))
            }
            (goals, _) => {
                let ending = says![self.voice.atoms(goals), "."];
                let is_said =
                    before.is_some_and(|before| before.kind == crate::Kind::Fact && before.says.ends_with(&ending));
                (!is_said).then(|| paragraph!(Conclusion: "So ", ending))
            }
        }
    }

    fn note_unfolded(&mut self, call: Tree) {
        self.unfolded.extend(self.voice.printer.function(call).filter(|name| !self.unfolded.contains(name)));
    }

    /// The call that an equation is about. Its instance may have been built on the spot.
    fn subject(&self, lemma: Id, fact: &Fact) -> Tree {
        let general = self.dossier.entries[&lemma].claim.conclusions[0].left;
        if self.voice.forest.has_call(fact.atoms[0].left) { fact.atoms[0].left } else { general }
    }

    fn fact(&mut self, fact: &Fact) -> Option<Paragraph> {
        let voice = self.voice;
        let gives = || voice.atoms(&fact.atoms);
        Some(match &fact.source {
            &Source::Lemma(lemma, _) => match (self.role)(lemma) {
                Role::Totality => {
                    let call = self.subject(lemma, fact);
                    let name = match voice.printer.function(call) {
                        Some(name) => Span::Code(name),
                        None if voice.forest.has_call(call) => voice.term(head(voice.forest, call)),
                        None => voice.side(fact.atoms[0].left, fact.atoms[0]),
                    };
                    match self.total.iter_mut().find(|known| known.0 == name) {
                        Some((_, lemmas)) => lemmas.extend((!lemmas.contains(&lemma)).then_some(lemma)),
                        None => self.total.push((name, vec![lemma])),
                    }
                    return None;
                }
                _ if fact.is_shown => return None,
                Role::Equation => {
                    self.note_unfolded(self.subject(lemma, fact));
                    return None;
                }
                _ => paragraph!(Fact: "By ", Span::Lemma(lemma), ", ", gives(), "."),
            },
            Source::Hypothesis(member, _, [new, old]) => {
                let descent = self.descent(*member as usize, new, old);
                paragraph!(Hypothesis: "By ", self.hypothesis(*member), ", ", gives(), " (", descent, ").")
            }
            Source::Argument => paragraph!(Given: "Take any ", gives(), "."),
            Source::Applied(_) if fact.is_shown => return None,
            &Source::Applied(atom) => paragraph!(Fact: "From ", voice.atom(atom), " follows ", gives(), "."),
            &Source::Opened(atom) => {
                // That the sides are in the base type goes without saying.
                let is_data = matches!(voice.forest.former(atom.ty), Former::Data(..));
                let is_plain =
                    |part: &Atom| part.left == part.right && (part.left == atom.left || part.left == atom.right);
                let parts: Vec<Atom> = fact.atoms.iter().copied().filter(|part| is_data || !is_plain(part)).collect();
                if parts.is_empty() || (is_data && voice.forest.is_discrete(atom.ty)) {
                    return None;
                }
                paragraph!(Fact: "By definition, ", voice.atom(atom), " says that ", voice.atoms(&parts), ".")
            }
            Source::Premise | Source::Case | Source::Had => return None,
        })
    }

    /// Why a recursive use is licensed.
    fn descent(&self, member: usize, new: &[Vec<Tree>], old: &[Vec<Tree>]) -> Vec<Span> {
        let (voice, [here, there]) =
            (self.voice, [self.member, member].map(|member| &self.outline.strands[member].measure));
        let Some(part) = falling_part(voice.forest, new, old) else {
            return says![voice.measure(new, there), " is smaller than ", voice.measure(old, here)];
        };
        let stays = if part == 0 { Vec::new() } else { says![voice.measure(&here[..part], here), " stays, and "] };
        let [new, old] =
            [(new, there), (old, here)].map(|(measure, like)| voice.measure(&measure[part..=part], &like[part..]));
        says![stays, new, " is smaller than ", old]
    }

    fn hypothesis(&self, member: u32) -> String {
        match self.outline.strands.len() {
            1 => "the induction hypothesis".into(),
            _ => format!("the induction hypothesis for ({})", member + 1),
        }
    }

    fn reason(&self, why: Why) -> Vec<Span> {
        let Why::Fact(fact) = why else { return says!["equal trees have equal parts"] };
        let fact = &self.outline.facts[fact];
        match fact.source {
            Source::Lemma(lemma, _) if (self.role)(lemma) == Role::Equation => {
                let conditions = self.voice.atoms(&fact.conditions);
                let is_plain = !conditions.is_empty() && fact.conditions.len() <= 2 && conditions.iter().all(is_brief);
                let conditions = if is_plain { says![", as ", conditions] } else { Vec::new() };
                match self.voice.printer.function(self.subject(lemma, fact)) {
                    Some(name) => says!["by the definition of ", Span::Code(name), conditions],
                    None => says!["by evaluation", conditions],
                }
            }
            Source::Lemma(lemma, _) => says!["by ", Span::Lemma(lemma)],
            Source::Hypothesis(member, ..) => says!["by ", self.hypothesis(member)],
            Source::Premise | Source::Argument => says!["by assumption"],
            Source::Case => says!["in this case"],
            Source::Applied(atom) | Source::Opened(atom) => says!["since ", self.voice.atom(atom)],
            Source::Had => says!["as was shown"],
        }
    }

    /// A link whose term reads as the last one did joins its reason to the next.
    fn chain(&self, chain: &Chain) -> Option<Paragraph> {
        let forest = self.voice.forest;
        let mut terms = [chain.ends.left].into_iter().chain(chain.links.iter().map(|link| link.0));
        let telling = terms.find(|&term| forest.has_call(term) || is_symbol(forest, term));
        let read_as = Atom { left: telling.unwrap_or(chain.ends.left), ..chain.ends };
        let first = self.voice.side(chain.ends.left, read_as);
        let (mut links, mut reasons, mut last) = (Vec::<Paragraph>::new(), Vec::new(), first.clone());
        for &(term, why) in &chain.links {
            let (shown, reason) = (self.voice.side(term, read_as), self.reason(why));
            if shown == last {
                continue;
            }
            reasons.extend((!reasons.contains(&reason)).then_some(reason));
            if term == chain.ends.right || !is_machine_code(&shown) {
                last = shown.clone();
                let because = listed(std::mem::take(&mut reasons), ", and ");
                links.push(Paragraph { because, ..paragraph!(Link: shown) });
            }
        }
        (!links.is_empty()).then(|| paragraph!(Chain: first).over(links))
    }

    fn routine(self) -> Option<Paragraph> {
        let mut parts = Vec::new();
        if !self.unfolded.is_empty() {
            let word = if self.unfolded.len() == 1 { "the definition of " } else { "the definitions of " };
            parts.push(says![word, listed(self.unfolded.into_iter().map(Span::Code), " and ")]);
        }
        if !self.total.is_empty() {
            let verb = if self.total.len() == 1 { " is total" } else { " are total" };
            let cited = |lemmas: Vec<Id>| listed(lemmas.into_iter().map(Span::Lemma), ", ");
            let each = self.total.into_iter().map(|(name, lemmas)| says![name, " (", cited(lemmas), ")"]);
            parts.push(says!["that ", listed(each, " and "), verb]);
        }
        (!parts.is_empty()).then(|| paragraph!(Routine: "Routine steps use ", listed(parts, ", and "), "."))
    }
}

/// The part of a measure that falls, where those before it stay and it is plainly a piece of what it was.
fn falling_part(forest: &Forest, new: &[Vec<Tree>], old: &[Vec<Tree>]) -> Option<usize> {
    let part = new.iter().zip(old).position(|(new, old)| new != old)?;
    let (&[piece], &[whole]) = (&new[part][..], &old[part][..]) else { return None };
    let (mut pending, mut seen) = (vec![whole], Set::default());
    while let Some(tree) = pending.pop() {
        if tree == piece {
            return Some(part);
        }
        if tree > piece && !matches!(forest.node(tree), Node::Call(..)) && seen.insert(tree) {
            pending.extend(forest.node(tree).children());
        }
    }
    None
}

fn is_brief(span: &Span) -> bool {
    !matches!(span, Span::Code(text) if text.len() > 40 || text.contains("t t") || text.contains("(t "))
}

/// Whether a term is the inside of a closure, for which the source has no words.
fn is_machine_code(term: &Span) -> bool {
    matches!(term, Span::Code(text) if text.matches("t (t ").count() > 2)
}
