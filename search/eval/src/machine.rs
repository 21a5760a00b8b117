//! Runs a call in slices, and between them writes code, reclaims memory and checks the limits.

use crate::Stop;
use crate::code::{Op, children};
use crate::engine::{self, Code, DONE, Place};
use crate::heap::{Cell, Heap, Value};
use crate::specialize::Specializer;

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
    /// The work that writing code may take before the steps that were run have paid for it.
    pub(crate) advance: u64,
}

impl Thresholds {
    pub(crate) const USUAL: Thresholds =
        Thresholds { steps: 2 * SLICE, fixed_calls: 24, template_calls: 3, advance: 4000 };
}

/// The heap, and a stack that holds every root.
#[derive(Debug)]
pub(crate) struct Machine {
    pub(crate) heap: Heap,
    pub(crate) stack: Vec<Value>,
    pub(crate) thresholds: Thresholds,
    specializer: Option<Specializer>,
    entries: Vec<i32>,
    /// The steps of all runs so far.
    age: u64,
    pub(crate) memory_limit: usize,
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
            let Place::Call(f, x) = place else { unreachable!("there is no code to pause in") };
            let pause = engine::fire(heap, stack, None, f, x, &mut steps);
            return (pause.expect_err("there is no code to go on with"), steps);
        }
        let code = self.specializer.get_or_insert_with(Specializer::new);
        let cold = -(thresholds.fixed_calls as i32);
        loop {
            entries.resize(heap.fixed(), cold);
            let Specializer { ops, templates, registers, .. } = code;
            place = engine::run(heap, stack, &mut Code { ops, templates, registers, entries }, place, &mut steps);
            let affordable = code.can_afford(self.age, thresholds.advance);
            place = match place {
                Place::Code(address) => match code.ops[address] {
                    Op::Stub(stub) => Place::Code(code.write_stub(heap, stub) as usize),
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
                        Place::Code(code.write_template(heap, number) as usize)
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
