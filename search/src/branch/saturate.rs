//! Draws the consequences of a graph, one round at a time: first definitions, then hypotheses, then lemmas.

use super::rules::key;
use super::{Effort, Rule};
use crate::expr::Exprs;
use crate::graph::{Binding, Graph, Op, Status, Term};
use crate::prover::Prover;
use std::rc::Rc;
use treecert_kernel::Tree;

/// The goal's own calls are unfolded until the graph has this many nodes.
const MAX_UNFOLDED: usize = 2_500;

/// More matches of one trigger at one node than this are dropped.
const MAX_BINDINGS: usize = 16;

/// The most instances of lemmas that one round looks at. The oldest terms come first.
const MAX_INSTANCES: usize = 600;

/// How far a graph may grow by rules.
#[derive(Clone, Copy)]
struct Limits {
    generation: u8,
    nodes: usize,
}

impl Prover {
    /// Adds what follows by the cheapest means that adds anything, and tells whether one did.
    pub(super) fn round(&mut self, g: &mut Graph) -> bool {
        let more = self.level.clamp(1, 4) - 1;
        let limits = Limits { generation: 2 + more.div_ceil(2), nodes: g.base + 150 + 100 * usize::from(more) };
        let progress = |g: &Graph| (g.changes, g.len(), g.same.len());
        let before = progress(g);
        self.open_data(g);
        self.unfold_ready(g, limits);
        if progress(g) == before && g.len() <= limits.nodes {
            self.match_hypotheses(g, limits);
        }
        for simplifying in [true, false] {
            if progress(g) == before && g.len() <= limits.nodes {
                self.match_lemmas(g, simplifying, limits);
            }
        }
        g.generation = 0;
        progress(g) != before
    }

    fn unfold_ready(&mut self, g: &mut Graph, limits: Limits) {
        let (mut index, end) = (0, g.len() + 200);
        while let Some(call) = g.term(index).filter(|_| index < end && g.absurd.is_none()) {
            index += 1;
            let vertex = g[call];
            let room = if vertex.generation == 0 { MAX_UNFOLDED } else { limits.nodes + 100 };
            if vertex.op() != Op::Call || vertex.generation > limits.generation || g.len() > room {
                continue;
            }
            g.generation = vertex.generation;
            let head = vertex.parts()[0];
            match vertex.status {
                Status::Blocked(blocker, _) if !g.has_shape(blocker) && g.partial_in(blocker).is_none() => {}
                Status::Fresh | Status::Blocked(..) if !self.charge(g) => {
                    self.unfold_node(g, call, Effort::Full);
                    if !g.has_shape(head) {
                        self.apply_arrows(g, head, vertex.parts()[1], Effort::Full).ok();
                    } else if g.value(head).is_some_and(|step| self.programs.is_step(step)) {
                        self.open_stream(g, vertex.parts());
                    }
                }
                _ => {}
            }
        }
        g.work += index as u64 / 2;
    }

    fn match_hypotheses(&mut self, g: &mut Graph, limits: Limits) {
        // Until something is split, no argument is smaller, except that of a member of lower rank.
        if !g.was_split && self.hypotheses().len() < 2 {
            return;
        }
        for rule in self.hypotheses() {
            let mut found: Vec<(Binding, u8)> =
                self.on_pieces(g, &rule).into_iter().map(|binding| (binding, 0)).collect();
            let patterns = if self.level < 3 { &rule.telling } else { &rule.calls };
            for call in live_calls(g, limits.generation - 1) {
                if self.charge(g) {
                    break;
                }
                let vertex = g[call];
                // A part of a side is weak evidence, so it counts only in the goal's own terms.
                for &pattern in patterns.iter().filter(|pattern| vertex.generation == 0 || rule.sides.contains(pattern))
                {
                    let mut bindings = Vec::new();
                    g.matches_call(
                        &self.forest,
                        pattern,
                        vertex.parts(),
                        Binding::from_elem(None, rule.types.len()),
                        &mut bindings,
                    );
                    found.extend(bindings.into_iter().map(|binding| (binding, vertex.generation)));
                }
            }
            for (binding, generation) in found {
                if self.may_fall(g, &rule, &binding) {
                    for binding in self.widen_binding(g, &rule, binding) {
                        self.fire(g, &rule, binding, generation + 1, limits);
                    }
                }
            }
        }
    }

    /// The claim's own variables with a piece in place of one of them, or of each that has been split.
    fn on_pieces(&mut self, g: &Graph, rule: &Rule) -> Vec<Binding> {
        if !self.is_own_member(rule) {
            return vec![];
        }
        let own: Binding = g.variables[..rule.types.len()].iter().map(|variable| Some(variable.term)).collect();
        let (mut found, mut all) = (Vec::new(), own.clone());
        for number in (0..own.len()).filter(|&number| rule.partners[number].is_none_or(|other| other > number)) {
            for (index, piece) in self.pieces(g, g.variables[number].term, rule.types[number]).into_iter().enumerate() {
                found.push(own.clone());
                for binding in found.last_mut().into_iter().chain((index == 0).then_some(&mut all)) {
                    binding[number] = Some(piece);
                    rule.partners[number].into_iter().for_each(|other| binding[other] = None);
                }
            }
        }
        found.extend((found.len() > 1).then_some(all));
        found
    }

    /// Whether a binding leaves the first part of the measure unbound, or no larger than it was.
    fn may_fall(&self, g: &Graph, rule: &Rule, binding: &Binding) -> bool {
        let first =
            self.tasks.last().filter(|_| self.is_own_member(rule)).and_then(|task| task.measures[task.member].first());
        let Some(number) = first.and_then(|&first| self.forest.number(first)) else { return true };
        binding[number as usize].is_none_or(|bound| g.has_shape(bound) || g.variable_in(bound).is_some())
    }

    /// A partial match of a hypothesis, and its extensions by the hypothesis's other calls.
    fn widen_binding(&mut self, g: &mut Graph, rule: &Rule, binding: Binding) -> Vec<Binding> {
        let mut found = vec![binding];
        for &pattern in &rule.calls {
            for index in 0..found.len() {
                if found[index].iter().all(Option::is_some) || found.len() >= MAX_BINDINGS / 2 {
                    continue;
                }
                let numbers = self.forest.symbols([pattern]);
                let bound = numbers.iter().filter(|&&number| found[index][number as usize].is_some()).count();
                if bound < numbers.len() && (bound > 0 || rule.partners.iter().any(Option::is_some)) {
                    let binding = found[index].clone();
                    self.match_anywhere(g, pattern, &binding, 0, &mut found);
                }
            }
        }
        found
    }

    /// A lemma that simplifies cannot go on for ever, so its results count as no later than what it matched.
    fn match_lemmas(&mut self, g: &mut Graph, simplifying: bool, limits: Limits) {
        let mut found = Vec::new();
        for call in live_calls(g, limits.generation - u8::from(!simplifying)) {
            if self.charge(g) || found.len() > MAX_INSTANCES {
                break;
            }
            let vertex = g[call];
            for (rule, index) in self.rules.triggered(g.value(vertex.parts()[0]).unwrap_or(Tree::LEAF)) {
                let (trigger, mut bindings) = (&rule.triggers[*index], Vec::new());
                if simplifying != (rule.reducible == Some(trigger[0])) {
                    continue;
                }
                g.matches_call(
                    &self.forest,
                    trigger[0],
                    vertex.parts(),
                    Binding::from_elem(None, rule.types.len()),
                    &mut bindings,
                );
                for &pattern in &trigger[1..] {
                    for binding in std::mem::take(&mut bindings) {
                        self.match_anywhere(g, pattern, &binding, limits.generation - 1, &mut bindings);
                    }
                }
                found.extend(bindings.into_iter().map(|binding| (vertex.generation, rule.clone(), binding)));
            }
        }
        found.sort_by_key(|(generation, ..)| *generation);
        for (generation, rule, binding) in found {
            self.fire(g, &rule, binding, if simplifying { generation.max(1) } else { generation + 1 }, limits);
        }
    }

    fn match_anywhere(
        &self,
        g: &mut Graph,
        pattern: Tree,
        binding: &Binding,
        generation: u8,
        found: &mut Vec<Binding>,
    ) {
        let function = key(&self.forest, pattern);
        for call in live_calls(g, generation) {
            let vertex = g[call];
            if found.len() < MAX_BINDINGS && g.value(vertex.parts()[0]).unwrap_or(Tree::LEAF) == function {
                g.matches_call(&self.forest, pattern, vertex.parts(), binding.clone(), found);
            }
        }
    }

    fn fire(&mut self, g: &mut Graph, rule: &Rc<Rule>, binding: Binding, generation: u8, limits: Limits) {
        for arguments in self.complete(g, rule, binding) {
            if g.len() <= limits.nodes && !self.charge(g) {
                g.generation = generation;
                self.instantiate(g, rule, &arguments, Effort::Full).ok();
            }
        }
    }
}

/// The calls up to a generation, each once.
fn live_calls(g: &mut Graph, generation: u8) -> Vec<Term> {
    g.work += g.len() as u64 / 4;
    let is_live = |term: &Term| {
        g[*term].op() == Op::Call && g[*term].status != Status::Duplicate && g[*term].generation <= generation
    };
    g.terms().filter(is_live).collect()
}
