//! Removes lambdas, `let`, `if`, `match` and recursion from a source, which leaves a term.

use super::terms::{Term, Terms};
use super::{Stuck, Style, walk};
use crate::shapes::{self, Fit};
use crate::{DefinitionId, FileId, deeper};
use treecert_kernel::{Map, Node, Tree};
use treecert_problem::{Arm, Source};

/// What the variables of a source stand for. Slot 0 is the recursive group, and slot `i + 1` is local `i`.
#[derive(Clone)]
struct Frame {
    slots: Vec<Term>,
    /// How many variables the enclosing lambdas bind.
    depth: usize,
    /// Outside every lambda of a claim, calls are kept.
    kept: bool,
}

/// One `match` being lowered.
struct Decision<'a> {
    frame: &'a Frame,
    /// The slots that its arms use, which are passed to the chosen arm.
    captured: Vec<usize>,
    /// What a value that fits no constructor gets, as a function of the captured slots.
    otherwise: Term,
}

pub(super) struct Lowering<'w> {
    pub terms: Terms<'w>,
    /// The place of each member in the recursive group being compiled.
    group: Map<u32, usize>,
    /// Whether each definition is fetched through the first local, so that no call is closed.
    guarded: bool,
}

impl<'w> Lowering<'w> {
    pub fn new(terms: Terms<'w>, group: &[DefinitionId]) -> Self {
        Lowering { terms, group: group.iter().map(|member| member.0).zip(0..).collect(), guarded: false }
    }

    /// A frame in which the first so many slots after `skipped` are variables.
    fn frame(&mut self, skipped: usize, variables: usize) -> Frame {
        let mut slots = vec![self.terms.literal(Tree::LEAF); skipped];
        slots.extend((0..variables).map(|level| self.terms.variable(level)));
        Frame { slots, depth: variables, kept: false }
    }

    fn prelude(&mut self, name: &str) -> Term {
        let definition = self.terms.workspace.built_in(FileId::PRELUDE, name);
        self.terms.literal(self.terms.workspace.definition(definition).tree)
    }

    pub fn closed(&mut self, source: &Source) -> Result<Term, Stuck> {
        let mut frame = self.frame(1, 0);
        self.lower(source, &mut frame)
    }

    pub fn open(&mut self, source: &Source, variables: usize) -> Result<Term, Stuck> {
        let mut frame = Frame { kept: true, ..self.frame(1, variables) };
        self.lower(source, &mut frame)
    }

    /// A term for each member. One alone is `fix step`; of several, member `i` is `wait G i`.
    pub fn definitions(&mut self, members: &[(DefinitionId, Source)], style: Style) -> Result<Vec<Term>, Stuck> {
        self.guarded = style == Style::Guarded;
        let recursive = usize::from(!self.group.is_empty());
        let mut steps = Vec::new();
        for (_, source) in members {
            let mut frame = self.frame(1 - recursive, recursive);
            let body = match (source, style) {
                (Source::Lambda(count @ 2.., body), Style::Patient | Style::Guarded) => {
                    self.lambda(*count as usize, &mut frame, |this, frame| this.after_last_argument(body, frame))?
                }
                _ => self.lower(source, &mut frame)?,
            };
            steps.push(self.terms.bind(0..recursive, body)?);
        }
        if recursive == 0 {
            return Ok(steps);
        }
        let fix = self.prelude("fix");
        if let [step] = steps[..] {
            return Ok(vec![self.terms.apply(fix, &[step])]);
        }
        let tags = (0..steps.len()).map(|place| shapes::tag(&mut self.terms.workspace.forest, place));
        let tags: Vec<Tree> = tags.collect();
        let mut arms = Vec::new();
        for (tag, step) in tags.into_iter().zip(steps) {
            let body = Source::Apply(Box::new(Source::Tree(self.terms.convert(step)?)), vec![Source::Local(0)]);
            arms.push(Arm { shape: Some(tag), fields: 0, body });
        }
        let step = self.closed(&Source::Lambda(2, Box::new(Source::Match(Box::new(Source::Local(1)), arms))))?;
        let group = self.terms.apply(fix, &[step]);
        Ok((0..members.len()).map(|place| self.member(group, place)).collect())
    }

    fn member(&mut self, group: Term, place: usize) -> Term {
        if self.group.len() == 1 {
            return group;
        }
        let tag = shapes::tag(&mut self.terms.workspace.forest, place);
        let (wait, tag) = (self.prelude("wait"), self.terms.literal(tag));
        self.terms.apply(wait, &[group, tag])
    }

    /// A term with the value of `closed` that is not looked at before `trigger` is known.
    fn after(&mut self, closed: Term, trigger: Term) -> Term {
        let leaf = self.terms.literal(Tree::LEAF);
        self.terms.apply(leaf, &[leaf, closed, trigger])
    }

    fn after_last_argument(&mut self, body: &Source, frame: &mut Frame) -> Result<Term, Stuck> {
        let captured = self.captured([body], frame)?;
        let closure = self.closure(body, frame, &captured, 0, &[])?;
        let delayed = self.after(closure, frame.slots[frame.slots.len() - 1]);
        Ok(self.pass(delayed, &[], &captured, frame))
    }

    fn lower(&mut self, source: &Source, frame: &mut Frame) -> Result<Term, Stuck> {
        deeper(|| match source {
            Source::Tree(tree) => Ok(self.terms.literal(*tree)),
            Source::Local(level) => Ok(frame.slots[*level as usize + 1]),
            Source::Global(definition) => {
                if let Some(&place) = self.group.get(definition) {
                    return Ok(self.member(frame.slots[0], place));
                }
                let term = self.terms.definition(DefinitionId(*definition));
                Ok(if self.guarded { self.after(term, frame.slots[1]) } else { term })
            }
            Source::Apply(function, arguments) => arguments.iter().try_fold(self.lower(function, frame)?, |f, x| {
                let x = self.lower(x, frame)?;
                Ok(self.terms.call(f, &[x], frame.kept))
            }),
            Source::Lambda(count, body) => self.lambda(*count as usize, frame, |this, frame| this.lower(body, frame)),
            Source::Let(value, body) => {
                let function = self.lambda(1, frame, |this, frame| this.lower(body, frame))?;
                let value = self.lower(value, frame)?;
                Ok(self.terms.call(function, &[value], frame.kept))
            }
            Source::If(condition, yes, no) => {
                let captured = self.captured([&**yes, &**no], frame)?;
                let (cond, condition) = (self.prelude("cond"), self.lower(condition, frame)?);
                let yes = self.closure(yes, frame, &captured, 0, &[])?;
                let no = self.closure(no, frame, &captured, 0, &[])?;
                Ok(self.pass(cond, &[condition, yes, no], &captured, frame))
            }
            Source::Match(subject, arms) => {
                let captured = self.captured(arms.iter().map(|arm| &arm.body), frame)?;
                let junk = Source::Tree(Tree::LEAF);
                let otherwise = arms.iter().find(|arm| arm.shape.is_none()).map_or(&junk, |arm| &arm.body);
                let otherwise = self.closure(otherwise, frame, &captured, 0, &[])?;
                let shaped: Vec<(Tree, &Arm)> = arms.iter().map_while(|arm| Some((arm.shape?, arm))).collect();
                let (subject, unknown) = (self.lower(subject, frame)?, self.terms.workspace.forest.symbol(0));
                let decision = Decision { frame, captured, otherwise };
                let selector = self.decide(&decision, &shaped, unknown, 1)?;
                Ok(self.pass(selector, &[subject], &decision.captured, frame))
            }
        })
    }

    fn lambda(
        &mut self,
        count: usize,
        frame: &mut Frame,
        body: impl FnOnce(&mut Self, &mut Frame) -> Result<Term, Stuck>,
    ) -> Result<Term, Stuck> {
        let (levels, slots, kept) = (frame.depth..frame.depth + count, frame.slots.len(), frame.kept);
        frame.slots.extend(levels.clone().map(|level| self.terms.variable(level)));
        (frame.depth, frame.kept) = (levels.end, false);
        let body = body(self, frame)?;
        frame.slots.truncate(slots);
        (frame.depth, frame.kept) = (levels.start, kept);
        self.terms.bind(levels, body)
    }

    /// The slots of a frame that some sources use, by first occurrence.
    fn captured<'a>(
        &mut self,
        sources: impl IntoIterator<Item = &'a Source>,
        frame: &Frame,
    ) -> Result<Vec<usize>, Stuck> {
        let (mut found, mut unseen, mut visited) = (Vec::new(), vec![true; frame.slots.len()], 0);
        for source in sources {
            walk(source, &mut |part| {
                visited += 1;
                let slot = match part {
                    Source::Local(level) => *level as usize + 1,
                    Source::Global(definition) if self.group.contains_key(definition) => 0,
                    Source::Global(_) if self.guarded => 1,
                    _ => return,
                };
                if unseen.get_mut(slot).is_some_and(std::mem::take) {
                    found.push(slot);
                }
            });
        }
        self.terms.spend(visited / 8).map(|()| found)
    }

    /// The closed lambda that takes some pieces of a matched value, and then the captured slots.
    /// The fields, which are over those pieces, are the next locals.
    fn closure(
        &mut self,
        body: &Source,
        outer: &Frame,
        captured: &[usize],
        pieces: usize,
        fields: &[Term],
    ) -> Result<Term, Stuck> {
        let depth = pieces + captured.len();
        let mut frame = Frame { slots: [&outer.slots, fields].concat(), depth, kept: false };
        for (level, &slot) in (pieces..).zip(captured) {
            frame.slots[slot] = self.terms.variable(level);
        }
        let body = self.lower(body, &mut frame)?;
        self.terms.bind(0..depth, body)
    }

    fn pass(&mut self, function: Term, arguments: &[Term], captured: &[usize], frame: &Frame) -> Term {
        let all: Vec<Term> = arguments.iter().copied().chain(captured.iter().map(|&slot| frame.slots[slot])).collect();
        self.terms.call(function, &all, frame.kept)
    }

    /// The closed function that takes the unknown pieces of a value, in the order of their symbols in
    /// `known`, and picks the arm that fits. Nothing of an arm runs before it is picked.
    fn decide(
        &mut self,
        decision: &Decision,
        arms: &[(Tree, &Arm)],
        known: Tree,
        pieces: usize,
    ) -> Result<Term, Stuck> {
        self.terms.spend(arms.len() + pieces)?;
        let forest = &mut self.terms.workspace.forest;
        let possible = |(shape, _): &(Tree, &Arm)| !shapes::clash(forest, *shape, known);
        let arms: Vec<(Tree, &Arm)> = arms.iter().copied().filter(possible).collect();
        let Some(&(shape, arm)) = arms.first() else { return self.terms.bind(0..pieces, decision.otherwise) };
        let mut fields = vec![Tree::LEAF; arm.fields as usize];
        let Fit::Needs(needed) = shapes::fit((forest, shape), (forest, known), |field, part| fields[field] = part)
        else {
            let fields: Vec<Term> = fields.into_iter().map(|field| self.rebuild(field)).collect();
            return self.closure(&arm.body, decision.frame, &decision.captured, pieces, &fields);
        };
        let Node::Symbol(tested) = forest.node(needed) else { unreachable!("a matched value holds no call") };
        let (first, second) = (forest.symbol(0), forest.symbol(1));
        let cases = [Tree::LEAF, forest.stem(first), forest.fork(first, second)];
        let mut branches = Vec::new();
        for (children, case) in (0..).zip(cases) {
            let forest = &mut self.terms.workspace.forest;
            let renumbered = |piece| {
                if piece == tested { case } else { forest.symbol(piece + children - u32::from(piece > tested)) }
            };
            let values: Vec<Tree> = (0..pieces as u32).map(renumbered).collect();
            let known = forest.substitute(known, &values).expect("a value for each piece");
            branches.push(deeper(|| self.decide(decision, &arms, known, pieces + children as usize - 1))?);
        }
        let leaf = self.terms.literal(Tree::LEAF);
        let small_cases = self.terms.apply(leaf, &branches[..2]);
        let mut arguments = vec![small_cases, branches[2], self.terms.variable(tested as usize)];
        arguments.extend((0..tested as usize).map(|level| self.terms.variable(level)));
        let triage = self.terms.apply(leaf, &arguments);
        self.terms.bind(0..tested as usize + 1, triage)
    }

    /// The term for a partly known tree, whose symbols are variables.
    fn rebuild(&mut self, tree: Tree) -> Term {
        let node = self.terms.workspace.forest.node(tree);
        if let Node::Symbol(level) = node {
            return self.terms.variable(level as usize);
        }
        let children: Vec<Term> = node.children().map(|child| deeper(|| self.rebuild(child))).collect();
        let leaf = self.terms.literal(Tree::LEAF);
        self.terms.apply(leaf, &children)
    }
}
