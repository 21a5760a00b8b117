//! Makes a call equal to its body, by walking its function's decision tree.

use super::define::RECURSIVE_DEPTH;
use super::{Effort, Mode, Stuck};
use crate::expr::Exprs;
use crate::graph::{Action, Graph, Need, Op, Status, Term, Terms};
use crate::lemmas::Equation;
use crate::program::{Decision, Question};
use crate::prover::Prover;
use treecert_kernel::Tree;

/// The most rule firings of a closed call. The kernel makes each again, within its own limit.
const MAX_COMPUTED: u64 = 1 << 23;

/// What the kernel's slower firing of one rule will cost, in steps of the budget.
const FIRING_COST: u64 = 8;

/// A leaf of a decision tree, the node for each variable of its path, and why it is reached.
struct Reached {
    at: Decision,
    slots: Terms,
    needs: Vec<Need>,
}

impl Prover {
    /// Unfolds a call that is in the graph if it can, and notes how far that got.
    pub(super) fn unfold_node(&mut self, g: &mut Graph, call: Term, effort: Effort) {
        let parts = Terms::from(g[call].parts());
        let head = parts[0];
        let outcome = if g.partial_in(head).is_some() || g.builds(&self.forest, head) {
            self.regroup(g, call)
        } else if !g.has_shape(head) {
            Err(Stuck::Shape(head, 0))
        } else if self.is_partial(g, &parts) {
            g[call].status = Status::Partial;
            g.changes += 1;
            return;
        } else {
            // What a stream's next step does is of no interest unless it is plain to see.
            let is_step = g.value(head).is_some_and(|function| self.programs.is_step(function));
            self.unfold(g, &parts, if is_step { Effort::Quick } else { effort }, 0)
        };
        g[call].status = match outcome {
            _ if g[call].status == Status::Duplicate => Status::Duplicate,
            Ok(()) => Status::Unfolded,
            Err(Stuck::Shape(term, found)) => Status::Blocked(term, found),
            Err(_) if effort == Effort::Quick => Status::Fresh,
            Err(_) => Status::Failed,
        };
    }

    /// Makes a call equal to its body, adding it to the graph if it is not there.
    pub(super) fn unfold(&mut self, g: &mut Graph, parts: &[Term], effort: Effort, depth: u8) -> Result<(), Stuck> {
        let reached = self.walk(g, parts, effort, depth)?;
        self.equate(g, parts, reached)
    }

    /// Adds a call with too few arguments, without looking at the closure that it builds.
    pub(super) fn unfold_to_closure(
        &mut self,
        g: &mut Graph,
        parts: &[Term],
        effort: Effort,
        depth: u8,
    ) -> Result<(), Stuck> {
        let Reached { at, slots, needs } = self.walk(g, parts, effort, depth)?;
        let event = g.log(Action::Unfold(Equation { at, opaque: true }, slots), &needs);
        if g.find(Op::Call, parts, &mut Vec::new()).is_none() {
            let call = g.add_call(parts, &[event]);
            g[call].status = Status::Partial;
        }
        Ok(())
    }

    /// The children of a node. A call with too few arguments is made to show its closure.
    pub(super) fn shape_of(&mut self, g: &mut Graph, term: Term, needs: &mut Vec<Need>) -> Option<Terms> {
        self.reveal(g, term);
        g.children(&self.forest, term, needs)
    }

    /// Makes a call with too few arguments equal to its closure.
    pub(super) fn reveal(&mut self, g: &mut Graph, term: Term) {
        if !g.has_shape(term)
            && let Some(partial) = g.partial_in(term)
            && g.tried.insert((u32::MAX, [partial][..].into()))
        {
            let parts = Terms::from(g[partial].parts());
            self.unfold(g, &parts, Effort::Quick, 0).ok();
        }
    }

    /// Evaluates a call on closed trees, and tells whether it finished.
    pub(super) fn compute(&mut self, g: &mut Graph, parts: &[Term]) -> bool {
        let mut needs = Vec::new();
        let trees: Vec<Tree> = parts.iter().filter_map(|&part| g.literal(part, &mut needs)).collect();
        let call = self.forest.calls(trees[0], &trees[1..]);
        // With no variable in the claim, there is nothing to do but compute.
        let worth = if g.variables.is_empty() && self.level > 0 { MAX_COMPUTED } else { 20_000 << (3 * self.level) };
        let allowed = worth.min(MAX_COMPUTED).min(self.remaining() / FIRING_COST);
        if self.computed.get(&call).is_none_or(|known| known.is_err_and(|tried| tried < allowed)) {
            let mut steps = allowed;
            let value = self.evaluator.get_or_insert_default().evaluate(&mut self.forest, call, &mut steps);
            self.steps += (allowed - steps) / 2;
            let outcome = value.map(|value| self.programs.computed(&self.forest, call, value));
            self.computed.insert(call, outcome.map_err(|_| allowed));
        }
        let Ok(at) = self.computed[&call] else {
            self.notes.unfinished.get_or_insert(call);
            return false;
        };
        self.equate(g, parts, Reached { at, slots: Terms::new(), needs }).is_ok()
    }

    /// Adds the same calls again, grouped by what is now known of their head.
    fn regroup(&mut self, g: &mut Graph, call: Term) -> Result<(), Stuck> {
        let (vertex, mut needs) = (g[call], vec![Need::exists(call)]);
        let mode = Mode::Given(Need::exists(call));
        let same = self.apply(g, vertex.parts()[0], vertex.parts()[1..].into(), mode, &mut needs, 0)?;
        g.merge(&mut self.forest, call, same, &needs);
        Ok(())
    }

    fn equate(&mut self, g: &mut Graph, parts: &[Term], Reached { at, slots, needs }: Reached) -> Result<(), Stuck> {
        let Question::Answer(answer) = self.programs.question(at).clone() else { return Err(Stuck::Call) };
        let event = g.log(Action::Unfold(Equation { at, opaque: false }, slots.clone()), &needs);
        let mut needs = vec![event];
        let call = g.find(Op::Call, parts, &mut needs).unwrap_or_else(|| g.add_call(parts, &[event]));
        if g[call].status != Status::Partial {
            g[call].status = Status::Unfolded;
        }
        let body = self.define(g, answer.result, &slots, Mode::Given(event), &mut needs)?;
        g.merge(&mut self.forest, call, body, &needs);
        Ok(())
    }

    fn walk(&mut self, g: &mut Graph, parts: &[Term], effort: Effort, depth: u8) -> Result<Reached, Stuck> {
        let mode = Mode::Show(effort, depth + if self.is_recursive(g, parts[0]) { RECURSIVE_DEPTH } else { 1 });
        let (mut slots, mut needs) = (Terms::new(), Vec::new());
        let head = self.template(g, parts[0], &mut slots, &mut needs);
        let mut at = self.programs.root(&mut self.forest, head, slots.len(), parts.len() - 1);
        slots.extend_from_slice(&parts[1..]);
        needs.extend(parts.iter().map(|&part| Need::exists(part)));
        for found in 0..=u8::MAX {
            g.work += 6;
            match self.programs.question(at).clone() {
                Question::Shape(subject) => {
                    let term = self.define(g, subject, &slots, mode, &mut needs)?;
                    let children = self.shape_of(g, term, &mut needs).ok_or(Stuck::Shape(term, found))?;
                    at = self.programs.next(&mut self.forest, at, children.len());
                    slots.extend(children);
                }
                Question::Answer(answer) => {
                    answer
                        .calls
                        .iter()
                        .try_for_each(|&call| self.define(g, call, &slots, mode, &mut needs).map(drop))?;
                    return Ok(Reached { at, slots, needs });
                }
                Question::Unknown => break,
            }
        }
        Err(Stuck::Call)
    }

    /// A function's tree, with a symbol for each part of it that has no known shape.
    fn template(&mut self, g: &Graph, term: Term, slots: &mut Terms, needs: &mut Vec<Need>) -> Tree {
        if let Some(tree) = g.literal(term, needs) {
            return tree;
        }
        if let Some(children) = g.open_shape(term, needs) {
            let children: Vec<Tree> = children.iter().map(|&child| self.template(g, child, slots, needs)).collect();
            return self.forest.calls(Tree::LEAF, &children);
        }
        let index = slots.iter().position(|&slot| g.equal(slot, term)).unwrap_or_else(|| {
            slots.push(term);
            slots.len() - 1
        });
        needs.push(Need::Equal(term, slots[index]));
        self.forest.symbol(index as u32)
    }
}
