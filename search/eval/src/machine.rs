//! Makes calls on an explicit stack: by the rules at first, and by bytecode once they are hot.

use crate::Stop;
use crate::code::{Op, Registers, Template, UNWRITTEN, children};
use crate::heap::{Cell, FORK, Heap, LEAF, STEM, Value};
use crate::specialize::Specializer;

/// The call that the machine was asked for has its value.
const DONE: u32 = 0;
/// The value is `a·x` of the sharing rule; below are `b` and `x`.
const SHARE: u32 = 1;
/// The value is an argument for the function below.
const FEED: u32 = 2;
/// The value is a function for the argument below.
const APPLY: u32 = 3;
/// A marker from here on is the address of code that waits for the value.
pub(crate) const MARKERS: u32 = 4;

/// The steps between two looks at the budget and the memory.
const SLICE: u64 = 1 << 14;

/// When a machine starts to write code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thresholds {
    /// The steps, over all its runs, before which it counts no calls.
    pub(crate) steps: u64,
    /// The calls after which a fixed function gets code, and those after which a template does.
    pub(crate) fixed_calls: u32,
    pub(crate) template_calls: u32,
}

impl Thresholds {
    pub(crate) const USUAL: Thresholds = Thresholds { steps: 2 * SLICE, fixed_calls: 24, template_calls: 3 };
}

/// The heap, and a stack that holds every root.
#[derive(Debug)]
pub(crate) struct Machine {
    pub(crate) heap: Heap,
    pub(crate) stack: Vec<Value>,
    pub(crate) thresholds: Thresholds,
    specializer: Option<Specializer>,
    /// For each fixed cell, the address of its code or, below zero, the calls left until it gets some.
    entries: Vec<i32>,
    /// The steps of all runs so far.
    age: u64,
    pub(crate) memory_limit: usize,
}

/// Where a run stands.
#[derive(Clone, Copy)]
enum Place {
    Call(Value, Value),
    /// A call of a template, whose holes are in the first registers.
    Template(usize),
    Code(u32),
    Done(Value),
}

/// What the inner loop works with. Before any code is written, all but the first two are empty.
struct Engine<'a> {
    heap: &'a mut Heap,
    stack: &'a mut Vec<Value>,
    ops: &'a [Op],
    templates: &'a mut [Template],
    entries: &'a mut [i32],
}

impl Machine {
    pub(crate) fn new(memory_limit: usize) -> Machine {
        let (heap, stack, entries) = Default::default();
        Machine { heap, stack, thresholds: Thresholds::USUAL, specializer: None, entries, age: 0, memory_limit }
    }

    /// Forgets the last run.
    pub(crate) fn clear(&mut self) {
        self.heap.clear();
        self.stack.clear();
        self.stack.shrink_to(1 << 16);
    }

    /// The children of a stem or a fork of a finished run.
    #[inline]
    pub(crate) fn settle(&mut self, value: Value) -> Cell {
        let cell = self.heap.cell(value);
        let (Some(_), Some(specializer)) = (cell.template(), &mut self.specializer) else { return cell };
        let cell = children(&mut self.heap, &mut specializer.templates, value);
        self.heap.replace(value, cell);
        cell
    }

    /// The value of `f·x`. Values that are not on the stack do not outlive this.
    pub(crate) fn call(&mut self, f: Value, x: Value, steps: &mut u64) -> Result<Value, Stop> {
        self.stack.push(Value::marker(DONE));
        let mut place = Place::Call(f, x);
        loop {
            let slice = SLICE.min(*steps) as i64;
            let left;
            (place, left) = self.run_slice(place, slice);
            let used = (slice - left) as u64;
            self.age += used;
            let overdrawn = used > *steps;
            *steps = steps.saturating_sub(used);
            place = match place {
                Place::Done(value) if !overdrawn => return Ok(value),
                // Any other pause comes before a call with a fork at its head.
                _ if *steps == 0 => return Err(Stop::Steps),
                _ => self.tidy(place)?,
            };
        }
    }

    /// Runs until the call is done or the steps are, and gives what is left of them.
    fn run_slice(&mut self, mut place: Place, mut steps: i64) -> (Place, i64) {
        let Machine { heap, stack, entries, thresholds, .. } = self;
        if self.age < thresholds.steps {
            let engine = Engine { heap, stack, ops: &[], templates: &mut [], entries: &mut [] };
            return engine.run::<false>(None, place, steps);
        }
        let code = self.specializer.get_or_insert_with(Specializer::new);
        let cold = -(thresholds.fixed_calls as i32);
        loop {
            entries.resize(heap.fixed(), cold);
            let engine = Engine { heap, stack, ops: &code.ops, templates: &mut code.templates, entries };
            (place, steps) = engine.run::<true>(Some(&mut code.registers), place, steps);
            let affordable = thresholds.steps == 0 || code.can_afford(self.age);
            place = match place {
                Place::Code(address) => match code.ops[address as usize] {
                    Op::Stub(stub) => Place::Code(code.write_stub(heap, stub)),
                    _ => unreachable!("code pauses only at a stub"),
                },
                Place::Done(_) => return (place, steps),
                _ if steps <= 0 => return (place, steps),
                Place::Call(f, _) => {
                    let index = f.fixed_index().expect("a function that has become hot");
                    entries[index] = if affordable { code.write_fixed(heap, f) as i32 } else { cold.min(-2) * 8 };
                    place
                }
                Place::Template(number) => {
                    let template = &mut code.templates[number];
                    template.calls = template.calls.saturating_add(1);
                    if template.calls >= thresholds.template_calls && affordable {
                        Place::Code(code.write_template(heap, number))
                    } else {
                        let (f, x) = template.build(heap, &code.registers[..]);
                        Place::Call(f, x)
                    }
                }
            };
        }
    }

    /// Reclaims memory at a pause, whose values are roots too.
    fn tidy(&mut self, place: Place) -> Result<Place, Stop> {
        let mut call = [Value::LEAF; 2];
        let roots = match (place, &mut self.specializer) {
            (Place::Template(number), Some(code)) => &mut code.registers[..code.templates[number].pattern.holes.into()],
            (Place::Call(f, x), _) => {
                call = [f, x];
                &mut call
            }
            _ => unreachable!("a run pauses before a call"),
        };
        let depth = self.stack.len();
        self.stack.extend_from_slice(roots);
        if !self.heap.tidy(&mut self.stack, self.memory_limit) {
            return Err(Stop::Memory);
        }
        roots.copy_from_slice(&self.stack[depth..]);
        self.stack.truncate(depth);
        Ok(if let Place::Call(..) = place { Place::Call(call[0], call[1]) } else { place })
    }
}

#[inline]
fn pop(stack: &mut Vec<Value>) -> Value {
    stack.pop().expect("a whole frame")
}

impl Engine<'_> {
    /// Runs until the call is done, the steps are, or some code may be worth writing.
    fn run<const HOT: bool>(
        mut self,
        mut registers: Option<&mut Registers>,
        mut place: Place,
        mut steps: i64,
    ) -> (Place, i64) {
        if let Place::Template(template) = place {
            match self.templates[template].entry {
                UNWRITTEN => return (place, steps),
                entry => place = Place::Code(entry),
            }
        }
        loop {
            let next = match (place, &mut registers) {
                (Place::Code(address), Some(registers)) if HOT => self.execute(registers, address as usize, &mut steps),
                _ => self.fire::<HOT>(registers.as_deref_mut(), place, &mut steps),
            };
            match next {
                Ok(next) => place = next,
                Err(pause) => return (pause, steps),
            }
        }
    }

    /// Fires rules one at a time, from a call or a value, until there is code to go on with.
    #[inline(always)]
    fn fire<const HOT: bool>(
        &mut self,
        mut registers: Option<&mut Registers>,
        place: Place,
        steps: &mut i64,
    ) -> Result<Place, Place> {
        let Engine { heap, stack, templates, entries, .. } = self;
        let (mut f, mut x) = match place {
            Place::Call(f, x) => (f, x),
            // A marker in the place of the function hands the value straight to the frames.
            Place::Done(value) => (Value::marker(0), value),
            _ => unreachable!("the rules start from a call or a value"),
        };
        loop {
            let mut value = match f.kind() {
                LEAF => heap.build(STEM, x, Value::LEAF),
                STEM => heap.build(FORK, heap.cell(f).left, x),
                FORK => {
                    if *steps <= 0 {
                        return Err(Place::Call(f, x));
                    }
                    let head = heap.cell(f);
                    if let Some(registers) = registers.as_deref_mut().filter(|_| HOT && head.left != Value::LEAF) {
                        if let Some(template) = head.template() {
                            registers[templates[template].unpack(heap, head.right, &mut registers[..])] = x;
                            let entry = templates[template].entry;
                            return if entry == UNWRITTEN {
                                Err(Place::Template(template))
                            } else {
                                Ok(Place::Code(entry))
                            };
                        }
                        if let Some(entry) = f.fixed_index().map(|index| &mut entries[index]) {
                            if *entry > 0 {
                                registers[0] = x;
                                return Ok(Place::Code(*entry as u32));
                            }
                            if *entry >= -1 {
                                return Err(Place::Call(f, x));
                            }
                            *entry += 1;
                        }
                    }
                    *steps -= 1;
                    let mut open =
                        |heap: &mut Heap, tree| if HOT { children(heap, templates, tree) } else { heap.cell(tree) };
                    match (head.left.kind(), x.kind()) {
                        (LEAF, _) => head.right,
                        (STEM, _) => {
                            stack.extend([x, head.right, Value::marker(SHARE)]);
                            f = heap.cell(head.left).left;
                            continue;
                        }
                        (_, LEAF) => open(heap, head.left).left,
                        (_, STEM) => {
                            (f, x) = (open(heap, head.left).right, heap.cell(x).left);
                            continue;
                        }
                        _ => {
                            let argument = open(heap, x);
                            stack.extend([argument.right, Value::marker(APPLY)]);
                            (f, x) = (head.right, argument.left);
                            continue;
                        }
                    }
                }
                _ => x,
            };
            (f, x) = loop {
                match pop(stack).number() {
                    SHARE => {
                        let (b, x) = (pop(stack), pop(stack));
                        if value.kind() == FORK && heap.cell(value).left == Value::LEAF {
                            value = heap.cell(value).right;
                        } else {
                            stack.extend([value, Value::marker(FEED)]);
                            break (b, x);
                        }
                    }
                    FEED => break (pop(stack), value),
                    APPLY => break (value, pop(stack)),
                    DONE => return Err(Place::Done(value)),
                    address => {
                        registers.expect("code waits only in a machine that has some")[0] = value;
                        return Ok(Place::Code(address));
                    }
                }
            };
        }
    }

    /// Carries out instructions, until the rules must go on with a call or a value.
    #[inline(always)]
    fn execute(&mut self, registers: &mut Registers, mut address: usize, left: &mut i64) -> Result<Place, Place> {
        let Engine { heap, stack, ops, templates, .. } = self;
        loop {
            address += 1;
            match ops[address - 1] {
                Op::Load { to, value } => registers[to as usize] = value,
                Op::Move { to, from } => registers[to as usize] = registers[from as usize],
                Op::Stem { to, child } => {
                    registers[to as usize] = heap.build(STEM, registers[child as usize], Value::LEAF)
                }
                Op::Fork { to, left, right } => {
                    registers[to as usize] = heap.build(FORK, registers[left as usize], registers[right as usize]);
                }
                Op::Closure { to, holes, template: number } => {
                    let (template, holes) = (&mut templates[number as usize], registers[holes as usize]);
                    registers[to as usize] = match template.is_data() {
                        true => template.expand(heap, holes),
                        false => heap.build(FORK, Value::marker(number), holes),
                    };
                }
                Op::Branch { on, to, ref arms } => {
                    let tree = registers[on as usize];
                    if tree == Value::LEAF {
                        address = arms[0] as usize;
                        continue;
                    }
                    let cell = children(heap, templates, tree);
                    (registers[to as usize], registers[to.wrapping_add(1) as usize]) = (cell.left, cell.right);
                    if tree.kind() == STEM {
                        // Kept as a jump, so that the processor need not wait for the tree.
                        std::hint::black_box(());
                        address = arms[1] as usize;
                    } else {
                        address = arms[2] as usize;
                    }
                }
                Op::IfConstant { on, to, arm } => {
                    let tree = registers[on as usize];
                    if tree.kind() == FORK && heap.cell(tree).left == Value::LEAF {
                        (registers[to as usize], address) = (heap.cell(tree).right, arm as usize);
                    }
                }
                Op::Save { count, registers: saved } => {
                    let depth = stack.len() + count as usize;
                    stack.extend(saved.map(|register| registers[register as usize]));
                    stack.truncate(depth);
                }
                Op::Frame { count, registers: saved, resume } => {
                    let depth = stack.len() + count as usize;
                    stack.extend(saved.map(|register| registers[register as usize]));
                    stack.truncate(depth);
                    stack.push(Value::marker(resume));
                }
                Op::Resume { count } => {
                    for register in (1..count + 1).rev() {
                        registers[register as usize] = pop(stack);
                    }
                }
                Op::Call { steps, template, arguments } => {
                    let values = arguments.map(|register| registers[register as usize]);
                    registers[..values.len()].copy_from_slice(&values);
                    *left -= i64::from(steps);
                    address = templates[template as usize].entry as usize;
                    if address == UNWRITTEN as usize || *left <= 0 {
                        return Err(Place::Template(template as usize));
                    }
                }
                Op::Apply { steps, function, argument } => {
                    *left -= i64::from(steps);
                    return Ok(Place::Call(registers[function as usize], registers[argument as usize]));
                }
                Op::Return { steps, value } => {
                    *left -= i64::from(steps);
                    registers[0] = registers[value as usize];
                    address = stack.last().map_or(0, |marker| marker.number() as usize);
                    if address < MARKERS as usize {
                        return Ok(Place::Done(registers[0]));
                    }
                    stack.pop();
                }
                Op::Stub(_) => return Err(Place::Code(address as u32 - 1)),
            }
        }
    }
}
