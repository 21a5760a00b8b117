//! Fires the rules on terms, and decides which calls are left for the code to make.

use super::Specializer;
use super::emit::Emitter;
use super::terms::{Form, Shape, Term, TermId, Terms};
use crate::code::{CARRIED, Kept, Op, PARAMETERS, Part, Pattern, Register};
use crate::heap::{Heap, Value};

/// How many calls one path through a template may follow. It bounds the registers that it needs.
const FUEL: u32 = 2500;
/// A function of this size that needs an unknown is called, and a smaller one is inlined.
const LARGE: u8 = 48;
/// How many obstacles a path meets before it calls instead of inlining: for any call, and for one
/// whose value is applied at once, where inlining saves a closure.
const IN_PLACE: [u32; 2] = [3, 5];
/// After so many branches on one path, small functions are called too.
const BRANCHES: u32 = 7;
/// What is given to a function of this size is an argument in its own right.
const TAKES_ARGUMENTS: u8 = 16;

/// What waits for a value, as in the machine.
#[derive(Clone, Copy, Debug)]
enum Frame {
    Share(TermId, TermId),
    Feed(TermId),
    Apply(TermId),
}

#[derive(Clone, Copy, Debug)]
enum Next {
    Call(TermId, TermId),
    Value(TermId),
}

/// Why a trace cannot go on by itself.
enum Obstacle {
    /// It needs the shape of this term.
    Shape(TermId),
    /// It needs to know whether this term is `t t k`.
    Constant(TermId),
    /// The code must make this call, whatever its function is.
    Call(TermId, TermId),
    /// The template has this value.
    End(TermId),
}

/// A call that has begun since the last instruction, and has not finished.
#[derive(Clone, Copy)]
struct Begun {
    function: TermId,
    argument: TermId,
    depth: usize,
    steps: u16,
}

/// One path through the code of a template.
#[derive(Clone, Debug)]
pub(super) struct Trace {
    pub terms: Terms,
    stack: Vec<Frame>,
    next: Next,
    /// The first register that is free.
    free: Register,
    /// The steps that no instruction has charged yet.
    steps: u16,
    fuel: u32,
    /// How many branches and calls lie on this path.
    obstacles: u32,
}

impl Trace {
    pub fn new(heap: &Heap, pattern: &Pattern) -> Trace {
        let mut terms = Terms::default();
        for &part in &pattern.parts {
            match part {
                Part::Fixed(value) => terms.add(Term::fixed(heap, value)),
                Part::Hole(hole) => terms.add(Term::given(hole.into())),
                Part::Stem(a) => terms.stem(a.into()),
                Part::Fork(a, b) => terms.fork(a.into(), b.into()),
            };
        }
        let next = Next::Call(pattern.function.into(), pattern.argument.into());
        Trace { terms, stack: Vec::new(), next, free: PARAMETERS as Register, steps: 0, fuel: FUEL, obstacles: 0 }
    }

    /// Writes code up to the end of the template or the next branch.
    pub fn write(mut self, code: &mut Specializer, heap: &mut Heap) {
        let mut stubs = Vec::new();
        loop {
            let fuel = self.fuel;
            let (obstacle, begun) = self.run(heap);
            code.work += u64::from(fuel - self.fuel) + 20;
            self.obstacles += 1;
            let going = match (obstacle, begun) {
                (_, Some(Begun { function, argument, depth, steps })) => {
                    self.stack.truncate(depth);
                    self.steps = steps;
                    self.call(code, heap, function, argument, true)
                }
                (Obstacle::Call(function, argument), _) => self.call(code, heap, function, argument, false),
                (Obstacle::Shape(term), _) => break self.branch(code, heap, term),
                (Obstacle::Constant(term), _) => {
                    stubs.push(self.test_constant(code, term));
                    true
                }
                (Obstacle::End(term), _) => {
                    let value = self.emitter(code, heap).register(term);
                    break code.ops.push(Op::Return { steps: self.steps, value });
                }
            };
            if !going {
                break;
            }
        }
        for (branch, stub) in stubs {
            let address = code.ops.len() as u32;
            code.ops.push(stub);
            if let Op::IfConstant { arm, .. } = &mut code.ops[branch] {
                *arm = address;
            }
        }
    }

    /// Fires rules as far as an obstacle. If a call had better be left whole, that comes too.
    fn run(&mut self, heap: &Heap) -> (Obstacle, Option<Begun>) {
        let (mut begun, mut resumed): (Option<Begun>, bool) = (None, true);
        loop {
            let outcome = match self.next {
                Next::Call(function, argument) => {
                    let (size, fires) = (self.terms[function].size, self.terms.fires(heap, function));
                    self.terms[argument].passed |= fires && size >= TAKES_ARGUMENTS;
                    // The rule that met a branch stays in place, so that every template takes a step.
                    let applied = matches!(self.stack.last(), Some(Frame::Apply(_) | Frame::Share(..)));
                    let whole = self.obstacles >= IN_PLACE[usize::from(applied)]
                        && !resumed
                        && (size >= LARGE || self.obstacles > BRANCHES);
                    if whole && fires && begun.is_none() {
                        begun = Some(Begun { function, argument, depth: self.stack.len(), steps: self.steps });
                    }
                    self.fire(heap, function, argument)
                }
                Next::Value(value) => {
                    begun = begun.filter(|begun| begun.depth < self.stack.len());
                    self.resume(heap, value)
                }
            };
            match outcome {
                Ok(next) => (self.next, resumed) = (next, false),
                Err(obstacle) => return (obstacle, begun),
            }
        }
    }

    fn fire(&mut self, heap: &Heap, f: TermId, x: TermId) -> Result<Next, Obstacle> {
        let (left, right) = match self.terms.shape(heap, f) {
            Shape::Leaf => return Ok(Next::Value(self.terms.stem(x))),
            Shape::Stem(a) => return Ok(Next::Value(self.terms.fork(a, x))),
            Shape::Fork(left, right) if self.fuel > 0 => (left, right),
            _ => return Err(Obstacle::Call(f, x)),
        };
        let is_leaf = |terms: &Terms, term| terms[term].form == Form::Fixed(Value::LEAF);
        let next = match self.terms.shape(heap, left) {
            Shape::Unknown => return Err(Obstacle::Shape(left)),
            Shape::Leaf => Next::Value(right),
            Shape::Stem(a) => {
                self.stack.push(Frame::Share(right, x));
                Next::Call(a, x)
            }
            // Each arm would rebuild the argument, and take no step to do it.
            Shape::Fork(a, b) if [a, b, right].iter().all(|&arm| is_leaf(&self.terms, arm)) => Next::Value(x),
            Shape::Fork(a, b) => match self.terms.shape(heap, x) {
                Shape::Unknown => return Err(Obstacle::Shape(x)),
                Shape::Leaf => Next::Value(a),
                Shape::Stem(u) => Next::Call(b, u),
                Shape::Fork(u, v) => {
                    self.stack.push(Frame::Apply(v));
                    Next::Call(right, u)
                }
            },
        };
        (self.steps, self.fuel) = (self.steps + 1, self.fuel - 1);
        Ok(next)
    }

    fn resume(&mut self, heap: &Heap, value: TermId) -> Result<Next, Obstacle> {
        let next = match *self.stack.last().ok_or(Obstacle::End(value))? {
            Frame::Feed(function) => Next::Call(function, value),
            Frame::Apply(argument) => Next::Call(value, argument),
            Frame::Share(..) => match self.terms.shape(heap, value) {
                Shape::Unknown => return Err(Obstacle::Constant(value)),
                Shape::Fork(left, _) if self.terms[left].form == Form::Unknown => return Err(Obstacle::Shape(left)),
                Shape::Fork(left, constant) if self.terms[left].form == Form::Fixed(Value::LEAF) => {
                    Next::Value(constant)
                }
                _ => return Ok(self.feed(value)),
            },
        };
        self.stack.pop();
        Ok(next)
    }

    /// Goes on with the sharing rule, whose `a·x` is not `t t k`.
    fn feed(&mut self, function: TermId) -> Next {
        let Some(Frame::Share(b, x)) = self.stack.pop() else { unreachable!("the frame of the sharing rule") };
        self.stack.push(Frame::Feed(function));
        Next::Call(b, x)
    }

    fn emitter<'a>(&'a mut self, code: &'a mut Specializer, heap: &'a mut Heap) -> Emitter<'a> {
        Emitter { code, heap, terms: &mut self.terms, free: &mut self.free }
    }

    /// Drops the terms that the rest of the path cannot reach, and renames `also`.
    fn compact(&mut self, code: &mut Specializer, also: Option<&mut TermId>, forget: impl Fn(&Terms, TermId) -> bool) {
        let mut roots = Vec::from_iter(also);
        match &mut self.next {
            Next::Call(function, argument) => roots.extend([function, argument]),
            Next::Value(value) => roots.push(value),
        }
        for frame in &mut self.stack {
            match frame {
                Frame::Share(b, x) => roots.extend([b, x]),
                Frame::Feed(term) | Frame::Apply(term) => roots.push(term),
            }
        }
        self.terms.compact(&mut roots, forget);
        code.work += self.terms.len() as u64;
    }

    fn branch(mut self, code: &mut Specializer, heap: &Heap, mut term: TermId) {
        self.compact(code, Some(&mut term), |_, _| false);
        let (on, to, address) = (self.terms[term].register.expect("an unknown"), self.free, code.ops.len());
        self.free += 2;
        code.ops.push(Op::Branch { on, to, arms: [1, 2, 3].map(|arm| address as u32 + arm) });
        for arm in 0..3 {
            let mut trace = self.clone();
            let [left, right] = [to, to + 1].map(|register| trace.terms.add(Term::given(register)));
            match arm {
                0 => trace.terms[term] = Term { given: true, ..Term::fixed(heap, Value::LEAF) },
                1 => trace.terms[term].form = Form::Stem(left),
                _ => trace.terms[term].form = Form::Fork(left, right),
            }
            let stub = code.stub(trace, address, arm);
            code.ops.push(stub);
        }
    }

    /// Goes on as if a term were not `t t k`. Gives the test's address, and the stub for when it is.
    fn test_constant(&mut self, code: &mut Specializer, mut term: TermId) -> (usize, Op) {
        self.compact(code, Some(&mut term), |_, _| false);
        let (on, to, address) = (self.terms[term].register.expect("an unknown"), self.free, code.ops.len());
        code.ops.push(Op::IfConstant { on, to, arm: 0 });
        let mut constant = self.clone();
        constant.stack.pop();
        (constant.next, constant.free) = (Next::Value(constant.terms.add(Term::given(to))), to + 1);
        self.next = self.feed(term);
        (address, code.stub(constant, address, 0))
    }

    /// Writes a call, by its template if `direct`. Says whether anything waits for its value.
    fn call(&mut self, code: &mut Specializer, heap: &mut Heap, f: TermId, x: TermId, direct: bool) -> bool {
        let steps = std::mem::take(&mut self.steps);
        let mut emitter = self.emitter(code, heap);
        let mut moves = Vec::new();
        let callee = match direct.then(|| emitter.template(f, Some(x))).flatten() {
            Some((template, holes)) => {
                let mut arguments = [0; CARRIED];
                for (to, hole) in (0..).zip(holes) {
                    let from = emitter.register(hole);
                    match arguments.get_mut(to as usize) {
                        Some(argument) => *argument = from,
                        None => moves.extend((to != from).then_some((to, from))),
                    }
                }
                // An argument must not be read from a parameter that a move has overwritten.
                let overwritten: Vec<Register> = moves.iter().map(|&(to, _)| to).collect();
                for from in arguments.iter_mut().chain(moves.iter_mut().map(|(_, from)| from)) {
                    if overwritten.contains(from) {
                        *from = emitter.copy(*from);
                    }
                }
                Ok((template, arguments))
            }
            None => Err((emitter.register(f), emitter.register(x))),
        };
        let saved = (!self.stack.is_empty()).then(|| self.live_registers(code, heap));
        // The call itself saves the last few, unless a move may have overwritten them by then.
        let all = saved.as_deref().unwrap_or_default();
        let (early, last) =
            all.split_at(if moves.is_empty() { all.len().saturating_sub(Kept::MOST) } else { all.len() });
        code.ops.extend(early.chunks(Kept::MOST).map(|some| Op::Save(Kept::new(some))));
        code.ops.extend(moves.into_iter().map(|(to, from)| Op::Move { to, from }));
        code.ops.push(match (callee, saved.is_some().then(|| Kept::new(last))) {
            (Ok((template, arguments)), Some(kept)) => Op::Call { steps, template, arguments, kept },
            (Ok((template, arguments)), None) => Op::TailCall { steps, template, arguments },
            (Err((function, argument)), Some(kept)) => Op::Apply { steps, function, argument, kept },
            (Err((function, argument)), None) => Op::TailApply { steps, function, argument },
        });
        code.ops.extend(saved.is_some().then_some(Op::Resume { count: all.len() as Register }));
        saved.is_some()
    }

    /// The registers that the rest of the path needs after a call. They come back as 1, 2 and so on.
    fn live_registers(&mut self, code: &mut Specializer, heap: &Heap) -> Vec<Register> {
        self.next = Next::Value(self.terms.add(Term::given(0)));
        self.compact(code, None, |terms, term| {
            !terms[term].closed && (terms[term].given || !terms.is_code(heap, term))
        });
        let mut live = Vec::new();
        // The result was the first root, so it is the first term.
        for term in self.terms.iter_mut().skip(1) {
            term.register = term.register.filter(|_| term.form == Form::Unknown).map(|register| {
                live.push(register);
                live.len() as Register
            });
        }
        self.free = PARAMETERS.max(live.len() + 1) as Register;
        live
    }
}
