//! The bytecode, and the templates that it is specialized to.

use crate::heap::{Cell, FORK, Heap, STEM, Value};

/// A place in the register file. Parameters come first, then temporaries, then constants.
pub(crate) type Register = u16;
pub(crate) type Registers = [Value; 1 << Register::BITS];

/// How many arguments a call carries itself. Any others are moved into place before it.
pub(crate) const CARRIED: usize = 4;
/// How many holes a template may have.
pub(crate) const PARAMETERS: usize = 24;
/// The first register that holds a constant.
pub(crate) const CONSTANTS: usize = 1 << 15;
/// The address of code that is not yet written. Lower addresses are the markers of the rules.
pub(crate) const UNWRITTEN: u32 = 0;
/// After its closures were taken apart so often, a template is taken for data.
const INSPECTIONS: u32 = 64;

/// An instruction. One that leaves its function charges the `steps` that the rules would have
/// taken since the last such one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Load {
        to: Register,
        value: Value,
    },
    Move {
        to: Register,
        from: Register,
    },
    Stem {
        to: Register,
        child: Register,
    },
    Fork {
        to: Register,
        left: Register,
        right: Register,
    },
    /// A template, and a list of the values for its holes.
    Closure {
        to: Register,
        holes: Register,
        template: u32,
    },
    /// Jumps by the kind of a tree, and puts its children in `to` and the register after it.
    Branch {
        on: Register,
        to: Register,
        arms: [u32; 3],
    },
    /// Goes on, unless the tree is `t t k`: then puts `k` in `to` and jumps.
    IfConstant {
        on: Register,
        to: Register,
        arm: u32,
    },
    Save(Kept),
    /// Saves registers and the address after it, and calls a template.
    Call {
        steps: u16,
        template: u32,
        arguments: [Register; CARRIED],
        kept: Kept,
    },
    TailCall {
        steps: u16,
        template: u32,
        arguments: [Register; CARRIED],
    },
    /// The same for a function that is not known.
    Apply {
        steps: u16,
        function: Register,
        argument: Register,
        kept: Kept,
    },
    TailApply {
        steps: u16,
        function: Register,
        argument: Register,
    },
    /// Follows a call. Pops the registers from 1 to `count`; the result is in register 0.
    Resume {
        count: Register,
    },
    Return {
        steps: u16,
        value: Register,
    },
    /// An arm that was not taken so far, with the number of its trace.
    Stub(u32),
}

/// A few registers to push.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kept {
    count: u8,
    registers: [Register; Kept::MOST],
}

impl Kept {
    pub(crate) const MOST: usize = 3;

    pub(crate) fn new(some: &[Register]) -> Kept {
        Kept { count: some.len() as u8, registers: std::array::from_fn(|index| some.get(index).copied().unwrap_or(0)) }
    }

    /// Pushes their values and then a marker, with no branch on how many there are.
    #[inline(always)]
    pub(crate) fn push(&self, stack: &mut Vec<Value>, registers: &Registers, marker: Value) {
        let ([a, b, c], end) =
            (self.registers.map(|register| registers[register as usize]), stack.len() + self.count as usize);
        stack.extend_from_slice(&[a, b, c, marker]);
        stack.truncate(end + 1);
        stack[end] = marker;
    }
}

/// A node of a template, which names earlier ones by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Fixed(Value),
    Hole(u8),
    Stem(u16),
    Fork(u16, u16),
}

/// A call `f·x` with holes in it. In the template of a closure, `x` is the last hole.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pattern {
    pub(crate) parts: Vec<Part>,
    pub(crate) function: u16,
    pub(crate) argument: u16,
    pub(crate) holes: u8,
}

/// A pattern, and the code that makes its call with the holes in the first registers.
#[derive(Debug)]
pub(crate) struct Template {
    pub(crate) pattern: Pattern,
    pub(crate) entry: u32,
    /// How often it was called before it had code.
    pub(crate) calls: u32,
    inspections: u32,
}

impl Template {
    pub(crate) fn new(pattern: Pattern) -> Template {
        Template { pattern, entry: UNWRITTEN, calls: 0, inspections: 0 }
    }

    /// Whether its instances are better built as plain cells than as closures.
    #[inline]
    pub(crate) fn is_data(&self) -> bool {
        self.inspections >= INSPECTIONS
    }

    /// The function and the argument, as plain cells.
    pub(crate) fn build(&self, heap: &mut Heap, holes: &[Value]) -> (Value, Value) {
        let mut values = std::mem::take(&mut heap.scratch);
        values.clear();
        for &part in &self.pattern.parts {
            values.push(match part {
                Part::Fixed(value) => value,
                Part::Hole(hole) => holes[hole as usize],
                Part::Stem(a) => heap.build(STEM, values[a as usize], Value::LEAF),
                Part::Fork(a, b) => heap.build(FORK, values[a as usize], values[b as usize]),
            });
        }
        let call = (values[self.pattern.function as usize], values[self.pattern.argument as usize]);
        heap.scratch = values;
        call
    }

    /// Spreads the list of a closure over the first places, and gives the place of the argument.
    #[inline]
    pub(crate) fn unpack(&self, heap: &Heap, mut list: Value, places: &mut [Value]) -> usize {
        let last = self.pattern.holes as usize - 2;
        for place in &mut places[..last] {
            let cell = heap.cell(list);
            (*place, list) = (cell.left, cell.right);
        }
        places[last] = list;
        last + 1
    }

    /// The tree that a closure with this list stands for.
    #[cold]
    pub(crate) fn expand(&mut self, heap: &mut Heap, list: Value) -> Value {
        self.inspections = self.inspections.saturating_add(1);
        let mut holes = [Value::LEAF; PARAMETERS];
        self.unpack(heap, list, &mut holes);
        self.build(heap, &holes).0
    }
}

/// The real children of a stem or a fork, which may be a closure.
#[inline]
pub(crate) fn children(heap: &mut Heap, templates: &mut [Template], value: Value) -> Cell {
    let cell = heap.cell(value);
    match cell.template() {
        None => cell,
        Some(template) => {
            let tree = templates[template].expand(heap, cell.right);
            heap.cell(tree)
        }
    }
}
