//! Turns hot calls into bytecode, by running them once on unknown arguments.
//!
//! A trace fires rules on terms, and writes code only where it needs a value that it does not know.
//! Each arm of a branch is written when it is first taken.

mod emit;
mod terms;
mod trace;

use crate::code::{CONSTANTS, Op, Part, Pattern, Register, Registers, Template, UNWRITTEN};
use crate::engine::MARKERS;
use crate::heap::{Heap, Value};
use trace::Trace;
use treecert_kernel::Map;

/// How many instructions and saved terms there may be before no more templates get code.
const ROOM: usize = 1 << 20;
/// How many steps must be run for each unit of work that is spent on new templates.
const STEPS_PER_WORK: u64 = 16;

/// An arm that waits to be written.
#[derive(Debug)]
struct Stub {
    trace: Trace,
    /// The address of its branch, and which arm it is.
    branch: usize,
    arm: usize,
}

/// All that was learnt of the programs of one heap.
#[derive(Debug)]
pub(crate) struct Specializer {
    pub(crate) ops: Vec<Op>,
    pub(crate) templates: Vec<Template>,
    pub(crate) registers: Box<Registers>,
    numbers: Map<Pattern, u32>,
    constants: Map<Value, Register>,
    /// The fixed cells that traces have built.
    fixed: Map<(u32, Value, Value), Value>,
    stubs: Vec<Option<Stub>>,
    /// The terms in all traces that were saved, and the parts of all patterns.
    held: usize,
    /// The rules that traces have fired and the terms that they have copied.
    work: u64,
}

impl Specializer {
    pub(crate) fn new() -> Specializer {
        let registers = vec![Value::LEAF; 2 * CONSTANTS].try_into().expect("a whole register file");
        let (templates, numbers, constants, fixed, stubs) = Default::default();
        let ops = vec![Op::Stub(0); MARKERS as usize];
        Specializer { ops, templates, registers, numbers, constants, fixed, stubs, held: 0, work: 0 }
    }

    /// Whether a machine that has run so many steps can afford code for one more template.
    pub(crate) fn can_afford(&self, steps: u64, advance: u64) -> bool {
        self.ops.len() + self.held < ROOM && self.work < advance + steps / STEPS_PER_WORK
    }

    /// The address of the code that applies a fixed fork to register 0.
    pub(crate) fn write_fixed(&mut self, heap: &mut Heap, function: Value) -> u32 {
        let parts = vec![Part::Fixed(function), Part::Hole(0)];
        let template = self.template(Pattern { parts, function: 0, argument: 1, holes: 1 });
        self.write_template(heap, template as usize)
    }

    /// The address of a template's code.
    pub(crate) fn write_template(&mut self, heap: &mut Heap, template: usize) -> u32 {
        if self.templates[template].entry == UNWRITTEN {
            self.templates[template].entry = self.ops.len() as u32;
            Trace::new(heap, &self.templates[template].pattern).write(self, heap);
        }
        self.templates[template].entry
    }

    /// Writes an arm that is taken for the first time, and gives its address.
    pub(crate) fn write_stub(&mut self, heap: &mut Heap, stub: u32) -> u32 {
        let Stub { trace, branch, arm } = self.stubs[stub as usize].take().expect("a stub is reached once");
        let address = self.ops.len() as u32;
        match &mut self.ops[branch] {
            Op::Branch { arms, .. } => arms[arm] = address,
            Op::IfConstant { arm, .. } => *arm = address,
            _ => unreachable!("only these have arms"),
        }
        trace.write(self, heap);
        address
    }

    fn template(&mut self, pattern: Pattern) -> u32 {
        *self.numbers.entry(pattern).or_insert_with_key(|pattern| {
            self.held += pattern.parts.len();
            self.templates.push(Template::new(pattern.clone()));
            self.templates.len() as u32 - 1
        })
    }

    /// Saves a trace for an arm, and gives the instruction that stands in for it.
    fn stub(&mut self, trace: Trace, branch: usize, arm: usize) -> Op {
        self.held += trace.terms.len();
        self.stubs.push(Some(Stub { trace, branch, arm }));
        Op::Stub(self.stubs.len() as u32 - 1)
    }

    /// The one fixed cell that traces use for this node.
    fn fix(&mut self, heap: &mut Heap, kind: u32, left: Value, right: Value) -> Value {
        *self.fixed.entry((kind, left, right)).or_insert_with(|| {
            self.held += 1;
            heap.fix(kind, left, right)
        })
    }

    /// The register that always holds a fixed tree, unless they are all taken.
    fn constant(&mut self, value: Value) -> Option<Register> {
        if let Some(&register) = self.constants.get(&value) {
            return Some(register);
        }
        let register = Register::try_from(CONSTANTS + self.constants.len()).ok()?;
        self.registers[register as usize] = value;
        self.constants.insert(value, register);
        Some(register)
    }
}
