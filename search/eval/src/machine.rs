//! Fires the rules one at a time, on an explicit stack.

use crate::Stop;
use crate::heap::{FORK, Heap, LEAF, STEM, Value};

/// The call that the machine was asked for has its value.
const DONE: u32 = 0;
/// The value is `a·x` of the sharing rule; below are `b` and `x`.
const SHARE: u32 = 1;
/// The value is an argument for the function below.
const FEED: u32 = 2;
/// The value is a function for the argument below.
const APPLY: u32 = 3;

/// The steps between two looks at the budget and the memory.
const SLICE: u64 = 1 << 14;

/// The heap, and a stack that holds every root.
#[derive(Debug)]
pub(crate) struct Machine {
    pub(crate) heap: Heap,
    pub(crate) stack: Vec<Value>,
    memory_limit: usize,
}

enum Pause {
    Done(Value),
    /// The slice ran out before this call.
    Before(Value, Value),
}

impl Machine {
    pub(crate) fn new(memory_limit: usize) -> Machine {
        Machine { heap: Heap::default(), stack: Vec::new(), memory_limit }
    }

    /// Forgets the last run.
    pub(crate) fn clear(&mut self) {
        self.heap.clear();
        self.stack.clear();
        self.stack.shrink_to(1 << 16);
    }

    /// The value of `f·x`. Values that are not on the stack do not outlive this.
    pub(crate) fn call(&mut self, mut f: Value, mut x: Value, steps: &mut u64) -> Result<Value, Stop> {
        self.stack.push(Value::marker(DONE));
        loop {
            let slice = SLICE.min(*steps);
            let (pause, left) = fire(&mut self.heap, &mut self.stack, f, x, slice);
            *steps -= slice - left;
            match pause {
                Pause::Done(value) => return Ok(value),
                Pause::Before(..) if *steps == 0 => return Err(Stop::Steps),
                Pause::Before(function, argument) => self.stack.extend([argument, function]),
            }
            if !self.heap.tidy(&mut self.stack, self.memory_limit) {
                return Err(Stop::Memory);
            }
            (f, x) = (pop(&mut self.stack), pop(&mut self.stack));
        }
    }
}

#[inline]
fn pop(stack: &mut Vec<Value>) -> Value {
    stack.pop().expect("a whole frame")
}

fn fire(heap: &mut Heap, stack: &mut Vec<Value>, mut f: Value, mut x: Value, mut steps: u64) -> (Pause, u64) {
    loop {
        let mut value = match f.kind() {
            LEAF => heap.build(STEM, x, Value::LEAF),
            STEM => heap.build(FORK, heap.cell(f).left, x),
            _ => {
                if steps == 0 {
                    return (Pause::Before(f, x), 0);
                }
                steps -= 1;
                let head = heap.cell(f);
                match (head.left.kind(), x.kind()) {
                    (LEAF, _) => head.right,
                    (STEM, _) => {
                        stack.extend([x, head.right, Value::marker(SHARE)]);
                        f = heap.cell(head.left).left;
                        continue;
                    }
                    (_, LEAF) => heap.cell(head.left).left,
                    (_, STEM) => {
                        (f, x) = (heap.cell(head.left).right, heap.cell(x).left);
                        continue;
                    }
                    _ => {
                        let argument = heap.cell(x);
                        stack.extend([argument.right, Value::marker(APPLY)]);
                        (f, x) = (head.right, argument.left);
                        continue;
                    }
                }
            }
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
                _ => return (Pause::Done(value), steps),
            }
        };
    }
}
