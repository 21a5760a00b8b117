//! The two inner loops, which share one stack: one fires the rules, and one carries out bytecode.

use crate::code::{Op, Registers, Template, UNWRITTEN, children};
use crate::heap::{Cell, FORK, Heap, LEAF, STEM, Value};
use std::convert::Infallible;

/// The call that the machine was asked for has its value.
pub(crate) const DONE: u32 = 0;
/// The value is `a·x` of the sharing rule; below are `b` and `x`.
const SHARE: u32 = 1;
/// The value is an argument for the function below.
const FEED: u32 = 2;
/// The value is a function for the argument below.
const APPLY: u32 = 3;
/// A marker from here on is the address of code that waits for the value.
pub(crate) const MARKERS: u32 = 4;

/// In the place of a function, hands its argument to the frames as a value.
const HAND_OVER: Value = Value::marker(0);

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Call(Value, Value),
    /// A call of a template, whose holes are in the first registers.
    Template(usize),
    Code(usize),
    Done(Value),
}

/// The code that has been written so far.
pub(crate) struct Code<'a> {
    pub(crate) ops: &'a [Op],
    pub(crate) templates: &'a mut [Template],
    pub(crate) registers: &'a mut Registers,
    /// For each fixed cell, the address of its code or, below zero, the calls left until it gets some.
    pub(crate) entries: &'a mut [i32],
}

/// Runs until the call is done, the steps are, or some code may be worth writing.
pub(crate) fn run(heap: &mut Heap, stack: &mut Vec<Value>, code: &mut Code, place: Place, steps: &mut i64) -> Place {
    let mut rounds = || -> Result<Infallible, Place> {
        let mut address = match place {
            Place::Call(f, x) => fire(heap, stack, Some(code), f, x, steps)?,
            Place::Code(address) => address,
            Place::Template(template) if code.templates[template].entry != UNWRITTEN => {
                code.templates[template].entry as usize
            }
            _ => return Err(place),
        };
        loop {
            let (f, x) =
                execute(heap, stack, code.registers, code.templates, (code.ops, code.entries), address, steps)?;
            address = fire(heap, stack, Some(code), f, x, steps)?;
        }
    };
    let Err(pause) = rounds();
    pause
}

#[inline]
fn pop(stack: &mut Vec<Value>) -> Value {
    stack.pop().expect("a whole frame")
}

/// Fires rules one at a time, as far as the address of code to go on with, or a pause.
#[inline(always)]
pub(crate) fn fire(
    heap: &mut Heap,
    stack: &mut Vec<Value>,
    mut code: Option<&mut Code>,
    mut f: Value,
    mut x: Value,
    steps: &mut i64,
) -> Result<usize, Place> {
    loop {
        let mut value = match f.kind() {
            LEAF => heap.build(STEM, x, Value::LEAF),
            STEM => heap.build(FORK, heap.cell(f).left, x),
            FORK => {
                if *steps <= 0 {
                    return Err(Place::Call(f, x));
                }
                let head = heap.cell(f);
                if let Some(code) = code.as_deref_mut().filter(|_| head.left != Value::LEAF) {
                    if let Some(address) = entry(heap, code.registers, code.templates, code.entries, (f, head), x) {
                        return Ok(address);
                    }
                    if let Some(template) = head.template() {
                        return Err(Place::Template(template));
                    }
                    match f.fixed_index().map(|index| &mut code.entries[index]) {
                        Some(-1) => return Err(Place::Call(f, x)),
                        Some(calls) => *calls += 1,
                        None => {}
                    }
                }
                *steps -= 1;
                let mut open = |heap: &mut Heap, tree| match &mut code {
                    Some(code) => children(heap, code.templates, tree),
                    None => heap.cell(tree),
                };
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
                    code.expect("code waits only where there is some").registers[0] = value;
                    return Ok(address as usize);
                }
            }
        };
    }
}

/// Puts the arguments of a call in the registers, and gives the address of its code if it has any.
#[inline(always)]
fn entry(
    heap: &Heap,
    registers: &mut Registers,
    templates: &[Template],
    entries: &[i32],
    (f, head): (Value, Cell),
    x: Value,
) -> Option<usize> {
    let (place, address) = match head.template().map(|template| &templates[template]) {
        Some(template) => (template.unpack(heap, head.right, &mut registers[..]), template.entry as i32),
        None => (0, entries[f.fixed_index()?]),
    };
    registers[place] = x;
    (address > 0).then_some(address as usize)
}

/// Carries out instructions, as far as a call for the rules to make, or a pause.
#[inline(never)]
fn execute(
    heap: &mut Heap,
    stack: &mut Vec<Value>,
    registers: &mut Registers,
    templates: &mut [Template],
    (ops, entries): (&[Op], &[i32]),
    mut address: usize,
    left: &mut i64,
) -> Result<(Value, Value), Place> {
    // Each of these has its own copy at each use, so that the processor predicts each apart.
    macro_rules! give {
        ($value:expr) => {{
            registers[0] = $value;
            address = stack.last().map_or(0, |marker| marker.number() as usize);
            let Op::Resume { count } = ops[address] else { return Ok((HAND_OVER, registers[0])) };
            stack.pop();
            resume(stack, registers, count);
            address += 1;
        }};
    }
    macro_rules! call {
        ($steps:expr, $template:expr, $arguments:expr) => {{
            let values = $arguments.map(|register| registers[register as usize]);
            registers[..values.len()].copy_from_slice(&values);
            *left -= i64::from($steps);
            address = templates[$template as usize].entry as usize;
            if address == UNWRITTEN as usize || *left <= 0 {
                return Err(Place::Template($template as usize));
            }
        }};
    }
    macro_rules! apply {
        ($steps:expr, $function:expr, $argument:expr) => {{
            let (f, x) = (registers[$function as usize], registers[$argument as usize]);
            *left -= i64::from($steps);
            if f == Value::LEAF {
                give!(heap.build(STEM, x, Value::LEAF));
                continue;
            }
            let head = heap.cell(f);
            if f.kind() == STEM {
                give!(heap.build(FORK, head.left, x));
            } else if head.left == Value::LEAF {
                *left -= 1;
                give!(head.right);
            } else {
                match entry(heap, registers, templates, entries, (f, head), x) {
                    Some(entry) if *left > 0 => address = entry,
                    _ => return Ok((f, x)),
                }
            }
        }};
    }
    loop {
        address += 1;
        match ops[address - 1] {
            Op::Load { to, value } => registers[to as usize] = value,
            Op::Move { to, from } => registers[to as usize] = registers[from as usize],
            Op::Stem { to, child } => registers[to as usize] = heap.build(STEM, registers[child as usize], Value::LEAF),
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
                } else if tree.kind() == STEM {
                    (registers[to as usize], address) = (heap.cell(tree).left, arms[1] as usize);
                } else {
                    let cell = children(heap, templates, tree);
                    (registers[to as usize], registers[to.wrapping_add(1) as usize]) = (cell.left, cell.right);
                    address = arms[2] as usize;
                }
            }
            Op::IfConstant { on, to, arm } => {
                let tree = registers[on as usize];
                if tree.kind() == FORK && heap.cell(tree).left == Value::LEAF {
                    (registers[to as usize], address) = (heap.cell(tree).right, arm as usize);
                }
            }
            Op::Save(ref kept) => {
                kept.push(stack, registers, Value::LEAF);
                stack.pop();
            }
            Op::Call { steps, template, ref arguments, ref kept } => {
                kept.push(stack, registers, Value::marker(address as u32));
                call!(steps, template, arguments);
            }
            Op::TailCall { steps, template, ref arguments } => call!(steps, template, arguments),
            Op::Apply { steps, function, argument, ref kept } => {
                kept.push(stack, registers, Value::marker(address as u32));
                apply!(steps, function, argument);
            }
            Op::TailApply { steps, function, argument } => apply!(steps, function, argument),
            Op::Resume { count } => resume(stack, registers, count),
            Op::Return { steps, value } => {
                *left -= i64::from(steps);
                give!(registers[value as usize]);
            }
            Op::Stub(_) => return Err(Place::Code(address - 1)),
        }
    }
}

#[inline(always)]
fn resume(stack: &mut Vec<Value>, registers: &mut Registers, mut count: u16) {
    while count > 0 {
        registers[count as usize] = pop(stack);
        count -= 1;
    }
}
