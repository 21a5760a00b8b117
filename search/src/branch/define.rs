//! Puts an expression into a graph, which takes showing that each of its calls finishes.

use super::{Effort, Mode, Stuck};
use crate::expr::Exprs;
use crate::graph::{Graph, Need, Op, Status, Term, Terms};
use crate::program::MAX_ARITY;
use crate::prover::Prover;
use crate::types::Types;
use treecert_kernel::{Atom, Node, Tree};

/// What unfolding a recursive call adds to the depth; any other call adds one.
pub const RECURSIVE_DEPTH: u8 = 16;

/// Three recursive unfoldings, and some others.
const MAX_DEPTH: u8 = 4 * RECURSIVE_DEPTH - 1;

/// The generation of calls that are made only for the sake of a prefix.
const PADDING: u8 = 100;

impl Prover {
    /// The node of an expression, where `slots[i]` stands for symbol `i`.
    pub fn define(
        &mut self,
        g: &mut Graph,
        expr: Tree,
        slots: &[Term],
        mode: Mode,
        needs: &mut Vec<Need>,
    ) -> Result<Term, Stuck> {
        match self.forest.node(expr) {
            _ if self.forest.is_closed(expr) => Ok(g.add_literal(expr)),
            Node::Symbol(number) => Ok(slots[number as usize]),
            _ if g.len() > Graph::MAX_NODES => Err(Stuck::Call),
            Node::Call(..) => {
                let ((head, arguments), start) = (self.forest.spine(expr), needs.len());
                let f = self.define(g, head, slots, mode, needs)?;
                let arguments =
                    arguments.iter().map(|&x| self.define(g, x, slots, mode, needs)).collect::<Result<_, _>>()?;
                self.apply(g, f, arguments, mode, needs, start)
            }
            node => {
                let children: Terms =
                    node.children().map(|x| self.define(g, x, slots, mode, needs)).collect::<Result<_, _>>()?;
                Ok(g.add_shape(&mut self.forest, &children, needs))
            }
        }
    }

    /// The nodes of both sides of an atom.
    pub fn define_sides(
        &mut self,
        g: &mut Graph,
        atom: Atom,
        slots: &[Term],
        mode: Mode,
        needs: &mut Vec<Need>,
    ) -> Result<(Term, Term), Stuck> {
        let left = self.define(g, atom.left, slots, mode, needs)?;
        Ok((left, if atom.right == atom.left { left } else { self.define(g, atom.right, slots, mode, needs)? }))
    }

    /// The node of `f` called on arguments. The needs from `start` on say what those nodes stand for.
    pub(super) fn apply(
        &mut self,
        g: &mut Graph,
        mut f: Term,
        mut arguments: Terms,
        mode: Mode,
        needs: &mut Vec<Need>,
        start: usize,
    ) -> Result<Term, Stuck> {
        while !arguments.is_empty() {
            if let Some(partial) = g.partial_in(f) {
                needs.push(Need::Equal(f, partial));
                arguments.insert_from_slice(0, &g[partial].parts()[1..]);
                f = g[partial].parts()[0];
            }
            if g.builds(&self.forest, f) {
                let mut children = g.children(&self.forest, f, needs).unwrap_or_default();
                children.push(arguments.remove(0));
                f = g.add_shape(&mut self.forest, &children, needs);
                continue;
            }
            let most = if g.has_shape(f) { self.arity(g, f).unwrap_or(MAX_ARITY) } else { 1 };
            let parts: Terms = [f].into_iter().chain(arguments.drain(..most.min(arguments.len()))).collect();
            f = self.call(g, &parts, mode, needs, start)?;
        }
        Ok(f)
    }

    /// How many arguments a node takes, if it is a named function.
    pub(super) fn arity(&self, g: &Graph, f: Term) -> Option<usize> {
        self.programs.arity(g.value(f)?)
    }

    /// Whether a call has fewer arguments than its function takes.
    pub(super) fn is_partial(&self, g: &Graph, parts: &[Term]) -> bool {
        self.arity(g, parts[0]).is_some_and(|arity| parts.len() <= arity)
    }

    /// Whether a node is a function that may call itself.
    pub fn is_recursive(&self, g: &Graph, f: Term) -> bool {
        match g.value(f) {
            Some(function) => self.programs.is_recursive(&self.forest, function),
            None => g
                .open_children(f)
                .is_some_and(|parts| g.value(parts[0]).is_some_and(|left| self.programs.is_knot(left))),
        }
    }

    /// Whether calls of a node are worth a signature of their own.
    pub(super) fn deserves_signature(&self, g: &Graph, f: Term) -> bool {
        let is_kept = |function| self.programs.kept_arity(function).is_some() && !self.programs.is_step(function);
        self.is_recursive(g, f) || g.value(f).is_some_and(is_kept)
    }

    fn call(
        &mut self,
        g: &mut Graph,
        parts: &[Term],
        mode: Mode,
        needs: &mut Vec<Need>,
        start: usize,
    ) -> Result<Term, Stuck> {
        if let Some(found) = g.find(Op::Call, parts, needs) {
            return Ok(found);
        }
        match mode {
            Mode::Show(effort, depth) => {
                self.establish(g, parts, effort, depth)?;
                g.find(Op::Call, parts, needs).ok_or(Stuck::Call)
            }
            Mode::Given(event) => {
                needs.push(event);
                let call = g.add_call(parts, &needs[start..]);
                needs.truncate(start);
                needs.push(Need::exists(call));
                if self.is_partial(g, parts) {
                    g[call].status = Status::Partial;
                } else if g.has_shape(parts[0]) && !self.is_recursive(g, parts[0]) {
                    self.unfold_node(g, call, Effort::Quick);
                }
                Ok(call)
            }
        }
    }

    /// Shows that a call finishes, and so adds it to the graph.
    fn establish(&mut self, g: &mut Graph, parts: &[Term], effort: Effort, depth: u8) -> Result<(), Stuck> {
        let head = parts[0];
        if depth > MAX_DEPTH || g.absurd.is_some() || self.charge(g) {
            return Err(Stuck::Call);
        } else if !g.has_shape(head) {
            return self.apply_arrows(g, head, parts[1], effort);
        } else if self.is_partial(g, parts) {
            return self.establish_partial(g, parts, effort, depth);
        }
        let is_closed = parts.iter().all(|&part| g.value(part).is_some());
        let is_step = g.value(head).is_some_and(|step| self.programs.is_step(step));
        if (is_closed && self.compute(g, parts)) || (is_step && self.open_stream(g, parts)) {
            return Ok(());
        }
        // A function that runs on code is more likely to finish for what that code does than by its type.
        let eager = !self.is_recursive(g, head) || parts[1..].iter().any(|&part| g.holds_code(&self.forest, part));
        let unfolded = eager.then(|| self.unfold(g, parts, effort, depth));
        if unfolded == Some(Ok(())) {
            return Ok(());
        }
        // The type of a stepper's answer says nothing of the next state, which is what a coinduction needs.
        let is_stepping = self.tasks.last().is_some_and(|task| task.is_coinductive) && !self.is_recursive(g, head);
        if let Some(Err(stuck @ Stuck::Shape(..))) = unfolded.filter(|_| is_stepping) {
            return Err(stuck);
        }
        let mut obligation = match self.by_signatures(g, parts, Effort::Quick, depth) {
            Ok(()) => return Ok(()),
            Err(stuck) => stuck,
        };
        if effort == Effort::Full && self.deserves_signature(g, head) {
            if self.find_signature(g, parts, None) {
                return Ok(());
            }
            obligation = match self.by_signatures(g, parts, Effort::Full, depth) {
                Ok(()) => return Ok(()),
                Err(stuck) => stuck,
            };
        }
        match unfolded.unwrap_or_else(|| self.unfold(g, parts, effort, depth)) {
            Err(_) if depth >= RECURSIVE_DEPTH && matches!(obligation, Stuck::Atom(..)) => Err(obligation),
            Err(Stuck::Call) => Err(obligation),
            outcome => outcome,
        }
    }

    /// A call with too few arguments finishes if it only builds a closure, or if a longer call does.
    fn establish_partial(&mut self, g: &mut Graph, parts: &[Term], effort: Effort, depth: u8) -> Result<(), Stuck> {
        let Err(stuck) = self.unfold_to_closure(g, parts, effort, depth) else { return Ok(()) };
        if self.by_signatures(g, parts, Effort::Quick, 0).is_ok() {
            return Ok(());
        }
        let extends =
            |longer: &[Term]| longer.len() > parts.len() && parts.iter().zip(longer).all(|(&a, &b)| g.equal(a, b));
        let longer = g.terms().find(|&term| g[term].op() == Op::Call && extends(g[term].parts()));
        let Some(longer) = longer.or_else(|| self.padded(g, parts, effort, depth)) else { return Err(stuck) };
        let mut needs: Vec<Need> = parts.iter().zip(g[longer].parts()).map(|(&a, &b)| Need::Equal(a, b)).collect();
        needs.push(Need::exists(longer));
        if g.find(Op::Call, parts, &mut Vec::new()).is_none() {
            let call = g.add_call(parts, &needs);
            g[call].status = Status::Partial;
        }
        Ok(())
    }

    /// The same call with least members for its missing arguments.
    fn padded(&mut self, g: &mut Graph, parts: &[Term], effort: Effort, depth: u8) -> Option<Term> {
        let (function, given) = (g.value(parts[0])?, parts.len() - 1);
        let arity = self.programs.arity(function).filter(|_| self.is_recursive(g, parts[0]))?;
        let declared = self.declared.get(&function).and_then(|types| types.first());
        let domains = declared.map(|&ty| self.forest.uncurry(ty, arity).0).unwrap_or_default();
        let mut whole = Terms::from(parts);
        for index in given..arity {
            let member = domains.get(index).and_then(|&domain| self.tester().least_member(domain));
            whole.push(g.add_literal(member.unwrap_or(Tree::LEAF)));
        }
        let generation = std::mem::replace(&mut g.generation, PADDING);
        let call = self.call(g, &whole, Mode::Show(effort, depth + 1), &mut Vec::new(), 0);
        g.generation = generation;
        call.ok()
    }
}
