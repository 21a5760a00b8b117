//! Lazy evaluation of values that hold unknowns.
//!
//! A run that needs an unknown waits, and goes on from there once a constructor is chosen. Every
//! change is undone by going back to a mark. Each value comes with the choices that it rests on.

use super::code::{Code, CodeId, FALSE, Node, NodeId, Program, Reason, TRUE};
use super::levels::Levels;

/// How deeply runs may nest.
const DEPTH: u32 = 8000;
/// How many calls a guess may make without settling a case, and how deeply guesses may nest.
const IDLE_CALLS: u32 = 3;
const GUESSES: u32 = 256;
/// The bytes that one branch may hold.
const BYTES: usize = 24 << 20;

/// A node that is a constructor, a closure, a hole or a waiting run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub node: NodeId,
    pub reason: Reason,
}

/// Why a run has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    /// It used up its fuel, its depth or its memory.
    Fuel,
    /// It never finishes.
    Loop,
    /// It needs the tree of a lambda, which only the compiled program has.
    Opaque,
}

/// What a value waits for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Need {
    /// The hole that it needs first.
    pub hole: NodeId,
    /// A bit for each hole that may move it on.
    watched: u64,
}

/// Code that has got as far as its subject.
#[derive(Clone, Copy, Debug)]
struct Wait {
    code: CodeId,
    frame: u32,
    subject: Value,
    /// The open arm of a gate, if that was run too.
    open: Option<Value>,
    need: Need,
}

/// A state to go back to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    nodes: usize,
    frames: usize,
    waits: usize,
    causes: usize,
    trail: usize,
}

#[derive(Debug, Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    frames: Vec<NodeId>,
    top: usize,
    waits: Vec<Wait>,
    /// The set of each reason.
    causes: Vec<Levels>,
    trail: Vec<(NodeId, Node)>,
    /// The nodes from here on are newer than every mark.
    marked: usize,
    /// The bit of the hole that was filled last.
    filled: u64,
    /// The units of work done, each about a quarter of a step.
    pub work: u64,
    /// The work at which a run halts.
    pub limit: u64,
    /// Whether a gate whose subject waits runs its open arm too.
    pub guessing: bool,
    /// Whether a leaf, as the value in hand, would make the test fail, or anything else would.
    /// `None` if that is not known. A gate guesses only where its constant may do so.
    leaf_fails: Option<bool>,
    depth: u32,
    guesses: u32,
    idle: u32,
}

impl Graph {
    pub fn new(program: &Program) -> Graph {
        Graph { nodes: program.constants.clone(), causes: vec![Levels::default()], ..Graph::default() }
    }

    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id as usize]
    }

    #[inline]
    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() as NodeId - 1
    }

    pub fn mark(&mut self) -> Mark {
        self.marked = self.nodes.len();
        let (waits, causes, trail) = (self.waits.len(), self.causes.len(), self.trail.len());
        Mark { nodes: self.marked, frames: self.top, waits, causes, trail }
    }

    pub fn undo(&mut self, mark: Mark) {
        for (id, node) in self.trail.drain(mark.trail..).rev() {
            self.nodes[id as usize] = node;
        }
        self.nodes.truncate(mark.nodes);
        self.waits.truncate(mark.waits);
        self.causes.truncate(mark.causes);
        (self.top, self.marked) = (mark.frames, mark.nodes);
    }

    /// Gives a hole its value. If reasons are kept, `choice` is the number of this choice.
    pub fn fill(&mut self, hole: NodeId, node: NodeId, choice: Option<usize>) {
        self.filled = self.need(hole).map_or(0, |need| need.watched);
        let reason = choice.map_or(0, |choice| self.add_cause(Levels::only(choice)));
        self.set(hole, Value { node, reason });
    }

    /// The choices in a reason.
    pub fn explain(&self, reason: Reason) -> Levels {
        self.causes[reason as usize]
    }

    /// A call that is not yet made.
    pub fn call(&mut self, program: &Program, function: u32, arguments: &[NodeId]) -> NodeId {
        let function = program.functions[function as usize];
        let frame = self.frame(function.locals);
        self.frames[frame as usize..][..arguments.len()].copy_from_slice(arguments);
        self.add(Node::Thunk(function.body, frame))
    }

    /// What a value waits for, if anything.
    #[inline]
    pub fn need(&self, id: NodeId) -> Option<Need> {
        match self.node(id) {
            Node::Hole(number) => Some(Need { hole: id, watched: 1 << (number % 64) }),
            Node::Waiting(wait) => Some(self.waits[wait as usize].need),
            _ => None,
        }
    }

    /// About how many bytes the branch holds.
    #[inline]
    fn bytes(&self) -> usize {
        4 * self.top + 16 * self.nodes.len() + 64 * (self.waits.len() + self.causes.len())
    }

    /// Whether the branch holds too much for another choice.
    pub fn is_full(&self) -> bool {
        self.bytes() > BYTES / 2
    }

    fn add_cause(&mut self, levels: Levels) -> Reason {
        self.causes.push(levels);
        self.causes.len() as Reason - 1
    }

    #[inline]
    fn both(&mut self, one: Reason, other: Reason) -> Reason {
        if one == 0 || other == 0 || one == other { one | other } else { self.unite(one, other) }
    }

    fn unite(&mut self, one: Reason, other: Reason) -> Reason {
        self.work += 1;
        let (first, second) = (&self.causes[one as usize], &self.causes[other as usize]);
        match (first.covers(second), second.covers(first)) {
            (true, _) => one,
            (_, true) => other,
            _ => self.add_cause(first.with(second)),
        }
    }

    #[inline]
    fn set(&mut self, id: NodeId, value: Value) {
        let old = std::mem::replace(&mut self.nodes[id as usize], Node::Link(value.node, value.reason));
        if (id as usize) < self.marked {
            self.trail.push((id, old));
        }
    }

    #[inline]
    fn frame(&mut self, locals: u32) -> u32 {
        let frame = self.top;
        self.top += locals as usize;
        if self.top > self.frames.len() {
            self.frames.resize(self.top + 4096, TRUE);
        }
        frame as u32
    }

    /// Works out a test, which must be `true`.
    pub fn test(&mut self, program: &Program, id: NodeId) -> Result<Value, Halt> {
        self.leaf_fails = Some(false);
        self.force(program, id)
    }

    /// Works out the subject of some code, with what is known of the answer that would fail the test.
    #[inline]
    fn subject(
        &mut self,
        program: &Program,
        code: CodeId,
        run: impl FnOnce(&mut Graph) -> Result<Value, Halt>,
    ) -> Result<Value, Halt> {
        let outer = self.leaf_fails;
        self.leaf_fails = match program.codes[code as usize] {
            Code::Gate { shut_on_leaf, constant, .. } => outer.map(|leaf| (leaf == (constant == TRUE)) == shut_on_leaf),
            _ => None,
        };
        let subject = run(self);
        self.leaf_fails = outer;
        subject
    }

    /// Works a node out as far as its top, or until it waits.
    #[inline]
    fn force(&mut self, program: &Program, id: NodeId) -> Result<Value, Halt> {
        match self.node(id) {
            Node::Link(node, reason) if matches!(self.node(node), Node::Leaf | Node::Stem(_) | Node::Fork(..)) => {
                Ok(Value { node, reason })
            }
            Node::Link(..) | Node::Thunk(..) | Node::Waiting(_) => self.nested(|graph| graph.work_out(program, id)),
            _ => Ok(Value { node: id, reason: 0 }),
        }
    }

    #[inline]
    fn nested(&mut self, run: impl FnOnce(&mut Graph) -> Result<Value, Halt>) -> Result<Value, Halt> {
        if self.depth >= DEPTH {
            return Err(Halt::Fuel);
        }
        let idle = self.idle;
        self.depth += 1;
        self.work += 1;
        let value = run(self);
        (self.depth, self.idle) = (self.depth - 1, idle);
        value
    }

    fn work_out(&mut self, program: &Program, id: NodeId) -> Result<Value, Halt> {
        let value = match self.node(id) {
            Node::Thunk(code, frame) => self.run(program, code, frame, None)?,
            Node::Link(node, reason) => {
                let value = self.refresh(program, Value { node, reason })?;
                if value.node == node {
                    return Ok(value);
                }
                value
            }
            Node::Waiting(wait) => {
                let Wait { code, frame, subject, open, need } = self.waits[wait as usize];
                if need.watched & self.filled == 0 && matches!(self.node(need.hole), Node::Hole(_)) {
                    return Ok(Value { node: id, reason: 0 });
                }
                if self.work > self.limit {
                    return Err(Halt::Fuel);
                }
                let subject = self.subject(program, code, |graph| graph.refresh(program, subject))?;
                self.run(program, code, frame, Some((subject, open)))?
            }
            _ => return Ok(Value { node: id, reason: 0 }),
        };
        self.set(id, value);
        Ok(value)
    }

    fn refresh(&mut self, program: &Program, old: Value) -> Result<Value, Halt> {
        let new = self.force(program, old.node)?;
        Ok(Value { node: new.node, reason: self.both(old.reason, new.reason) })
    }

    /// A node for some code, with no work done.
    #[inline]
    fn delay(&mut self, program: &Program, code: CodeId, frame: u32) -> NodeId {
        match program.codes[code as usize] {
            Code::Constant(node) => node,
            Code::Local(local) => self.frames[(frame + local) as usize],
            _ => self.build(program, code, frame),
        }
    }

    fn build(&mut self, program: &Program, code: CodeId, frame: u32) -> NodeId {
        self.work += 1;
        let node = match program.codes[code as usize] {
            Code::Stem(a) => Node::Stem(self.delay(program, a, frame)),
            Code::Fork(a, b) => Node::Fork(self.delay(program, a, frame), self.delay(program, b, frame)),
            Code::Lambda { .. } => Node::Closure(code, frame),
            _ => Node::Thunk(code, frame),
        };
        self.add(node)
    }

    #[inline]
    fn evaluate(&mut self, program: &Program, code: CodeId, frame: u32) -> Result<Value, Halt> {
        match program.codes[code as usize] {
            Code::Local(local) => self.force(program, self.frames[(frame + local) as usize]),
            _ => self.nested(|graph| graph.run(program, code, frame, None)),
        }
    }

    fn wait(&mut self, wait: Wait) -> NodeId {
        self.work += 3;
        self.waits.push(wait);
        self.add(Node::Waiting(self.waits.len() as u32 - 1))
    }

    /// Runs code. If it has waited, `resumed` holds its subject and the open arm of its gate.
    fn run(
        &mut self,
        program: &Program,
        mut code: CodeId,
        mut frame: u32,
        mut resumed: Option<(Value, Option<Value>)>,
    ) -> Result<Value, Halt> {
        let mut reason = 0;
        let last = loop {
            self.work += 1;
            let current = program.codes[code as usize];
            let (subject, open) = match current {
                Code::Case { subject, .. } | Code::Gate { subject, .. } | Code::Apply(subject, _) => {
                    match resumed.take() {
                        Some(resumed) => resumed,
                        None => (self.subject(program, code, |graph| graph.evaluate(program, subject, frame))?, None),
                    }
                }
                Code::Local(local) => break self.force(program, self.frames[(frame + local) as usize])?,
                Code::Let { local, value, body } => {
                    self.frames[(frame + local) as usize] = self.delay(program, value, frame);
                    code = body;
                    continue;
                }
                Code::Call { function, arguments } => {
                    let function = program.functions[function as usize];
                    let callee = self.enter(function.locals)?;
                    for index in 0..function.arity {
                        let argument = self.delay(program, program.arguments[(arguments + index) as usize], frame);
                        self.frames[(callee + index) as usize] = argument;
                    }
                    (code, frame) = (function.body, callee);
                    continue;
                }
                Code::Loop => return Err(Halt::Loop),
                _ => break Value { node: self.delay(program, code, frame), reason: 0 },
            };
            let need = self.need(subject.node);
            if let Code::Gate { shut_on_leaf, constant, open: arm, .. } = current {
                if need.is_none() {
                    self.idle = 0;
                    if (subject.node == TRUE) == shut_on_leaf {
                        break Value { node: constant, reason: subject.reason };
                    }
                    if subject.reason == 0 && open.is_none() {
                        code = arm;
                        continue;
                    }
                }
                break self.gate(program, code, frame, subject, open)?;
            }
            if let Some(need) = need {
                break Value { node: self.wait(Wait { code, frame, subject, open, need }), reason: 0 };
            }
            reason = self.both(reason, subject.reason);
            match (current, self.node(subject.node)) {
                (Code::Case { local, arms, .. }, mut node) => {
                    if let Node::Closure(lambda, _) = node {
                        let Code::Lambda { function, .. } = program.codes[lambda as usize] else { unreachable!() };
                        node = self.node(program.functions[function as usize].tree.ok_or(Halt::Opaque)?);
                    }
                    let place = (frame + local) as usize;
                    self.idle = 0;
                    code = match node {
                        Node::Stem(a) => {
                            self.frames[place] = a;
                            arms[1]
                        }
                        Node::Fork(a, b) => {
                            (self.frames[place], self.frames[place + 1]) = (a, b);
                            arms[2]
                        }
                        _ => arms[0],
                    };
                }
                (Code::Apply(_, argument), node) => {
                    let x = self.delay(program, argument, frame);
                    let built = match node {
                        Node::Stem(a) => Node::Fork(a, x),
                        Node::Fork(..) | Node::Closure(..) => {
                            (code, frame) = self.apply(program, node, x)?;
                            continue;
                        }
                        _ => Node::Stem(x),
                    };
                    break Value { node: self.add(built), reason: 0 };
                }
                _ => unreachable!("only these have a subject"),
            }
        };
        Ok(Value { node: last.node, reason: self.both(reason, last.reason) })
    }

    #[inline]
    fn enter(&mut self, locals: u32) -> Result<u32, Halt> {
        self.work += 2;
        self.idle += 1;
        if self.work > self.limit || self.bytes() > BYTES { Err(Halt::Fuel) } else { Ok(self.frame(locals)) }
    }

    /// The code and the frame that apply a fork or a closure.
    fn apply(&mut self, program: &Program, function: Node, x: NodeId) -> Result<(CodeId, u32), Halt> {
        match function {
            Node::Fork(a, b) => {
                let rules = program.functions[program.rules as usize];
                let frame = self.enter(rules.locals)?;
                self.frames[frame as usize..][..3].copy_from_slice(&[a, b, x]);
                Ok((rules.body, frame))
            }
            Node::Closure(lambda, home) => {
                let Code::Lambda { function, inherited } = program.codes[lambda as usize] else { unreachable!() };
                let function = program.functions[function as usize];
                let frame = self.enter(function.locals)?;
                self.frames.copy_within(home as usize..(home + inherited) as usize, frame as usize);
                self.frames[(frame + inherited) as usize] = x;
                Ok((function.body, frame))
            }
            _ => unreachable!("other nodes build"),
        }
    }

    /// A gate that is not known to be shut.
    fn gate(
        &mut self,
        program: &Program,
        code: CodeId,
        frame: u32,
        subject: Value,
        open: Option<Value>,
    ) -> Result<Value, Halt> {
        let Code::Gate { constant, open: arm, .. } = program.codes[code as usize] else { unreachable!() };
        let blocked = self.need(subject.node);
        let run_arm = |graph: &mut Graph| match open {
            Some(open) => graph.refresh(program, open),
            None => graph.evaluate(program, arm, frame),
        };
        let open = if blocked.is_none() {
            Some(run_arm(self)?)
        } else if open.is_some()
            || (self.guessing
                && self.leaf_fails != Some(constant != TRUE)
                && self.idle < IDLE_CALLS
                && self.guesses < GUESSES)
        {
            // The subject may be all that keeps the arm from running for ever.
            let limit = self.limit;
            self.limit = self.work + limit.saturating_sub(self.work) / 8 * 7;
            self.guesses += 1;
            let guess = run_arm(self).ok();
            (self.limit, self.guesses) = (limit, self.guesses - 1);
            guess
        } else {
            None
        };
        let is_constant = |node| node == constant || (constant == FALSE && matches!(self.node(node), Node::Stem(TRUE)));
        let need = match (blocked, open, open.and_then(|open| self.need(open.node))) {
            (_, Some(open), _) if is_constant(open.node) => return Ok(open),
            (Some(first), _, Some(second)) => Need { hole: first.hole, watched: first.watched | second.watched },
            (Some(need), _, None) | (None, _, Some(need)) => need,
            (None, open, None) => {
                let open = open.expect("the arm of an open gate");
                return Ok(Value { node: open.node, reason: self.both(subject.reason, open.reason) });
            }
        };
        Ok(Value { node: self.wait(Wait { code, frame, subject, open, need }), reason: 0 })
    }
}
