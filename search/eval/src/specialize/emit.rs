//! Writes the code that builds a term, and finds the template of a call or a closure.

use super::Specializer;
use super::terms::{Form, Term, TermId, Terms};
use crate::code::{Op, PARAMETERS, Part, Pattern, Register};
use crate::heap::{FORK, Heap, STEM, Value};
use treecert_kernel::Map;

/// How many terms a template may be made of.
const PATTERN_TERMS: usize = 250;

pub(super) struct Emitter<'a> {
    pub code: &'a mut Specializer,
    pub heap: &'a mut Heap,
    pub terms: &'a mut Terms,
    pub free: &'a mut Register,
}

/// A term within a pattern. A fixed tree becomes a part only if its parent is not fixed too.
#[derive(Clone, Copy)]
enum Piece {
    Fixed(Value),
    Part(u16),
}

/// A pattern that is being made.
#[derive(Default)]
struct Draft {
    parts: Vec<Part>,
    holes: Vec<TermId>,
    pieces: Map<TermId, Piece>,
    visited: usize,
}

impl Draft {
    fn add(&mut self, part: Part) -> u16 {
        let known = self.parts.iter().position(|&other| other == part);
        known.unwrap_or_else(|| {
            self.parts.push(part);
            self.parts.len() - 1
        }) as u16
    }

    fn place(&mut self, piece: Piece) -> u16 {
        match piece {
            Piece::Fixed(value) => self.add(Part::Fixed(value)),
            Piece::Part(place) => place,
        }
    }
}

impl Emitter<'_> {
    fn emit(&mut self, op: impl FnOnce(Register) -> Op) -> Register {
        self.code.ops.push(op(*self.free));
        *self.free += 1;
        *self.free - 1
    }

    /// A new register with the same value.
    pub fn copy(&mut self, from: Register) -> Register {
        self.emit(|to| Op::Move { to, from })
    }

    /// The register of a term, after any code that it takes to build it.
    pub fn register(&mut self, root: TermId) -> Register {
        let mut pending = vec![(root, None)];
        while let Some((term, plan)) = pending.pop() {
            let Term { form, register, closed, .. } = self.terms[term];
            if register.is_some() {
                continue;
            }
            if closed {
                let value = self.fixed(term);
                let register = self.code.constant(value).unwrap_or_else(|| self.emit(|to| Op::Load { to, value }));
                self.terms[term].register = Some(register);
            } else if let Some((template, needs)) = plan {
                self.terms[term].register = Some(self.assemble(template, needs));
            } else {
                let closure = self.terms.is_closure(self.heap, term);
                let (template, needs) = match (closure.then(|| self.template(term, None)).flatten(), form) {
                    (Some((template, holes)), _) => (Some(template), holes),
                    (_, Form::Fork(a, b)) => (None, vec![a, b]),
                    (_, Form::Stem(a)) => (None, vec![a]),
                    _ => unreachable!("an unknown has a register, and a fixed tree is closed"),
                };
                pending.push((term, Some((template, needs.clone()))));
                pending.extend(needs.into_iter().map(|need| (need, None)));
            }
        }
        self.terms[root].register.expect("a term that was just built")
    }

    /// Builds a closure or a cell out of terms that have registers.
    fn assemble(&mut self, template: Option<u32>, needs: Vec<TermId>) -> Register {
        let registers: Vec<Register> = needs.iter().filter_map(|&need| self.terms[need].register).collect();
        let (&last, earlier) = registers.split_last().expect("a term that is not closed has a hole");
        if template.is_none() && earlier.is_empty() {
            return self.emit(|to| Op::Stem { to, child: last });
        }
        // The cells of a list are needed once, so they all pass through one register.
        let to = *self.free;
        *self.free += 1;
        let holes = earlier.iter().rev().fold(last, |right, &left| {
            self.code.ops.push(Op::Fork { to, left, right });
            to
        });
        self.code.ops.extend(template.map(|template| Op::Closure { to, holes, template }));
        to
    }

    /// The fixed tree of a closed term.
    fn fixed(&mut self, root: TermId) -> Value {
        let (mut values, mut pending) = (Map::<TermId, Value>::default(), vec![root]);
        while let Some(&term) = pending.last() {
            let mut child = |child: TermId| {
                pending.extend((!values.contains_key(&child)).then_some(child));
                values.get(&child).copied()
            };
            let value = match self.terms[term].form {
                Form::Fixed(value) => Some(value),
                Form::Stem(a) => child(a).map(|a| self.code.fix(self.heap, STEM, a, Value::LEAF)),
                Form::Fork(a, b) => child(a).zip(child(b)).map(|(a, b)| self.code.fix(self.heap, FORK, a, b)),
                Form::Unknown => unreachable!("the term is closed"),
            };
            if let Some(value) = value {
                values.insert(term, value);
                pending.pop();
            }
        }
        values[&root]
    }

    /// The template of a call, or with no argument that of a closure, and the terms in its holes.
    pub fn template(&mut self, function: TermId, argument: Option<TermId>) -> Option<(u32, Vec<TermId>)> {
        let mut draft = Draft::default();
        // The top two nodes stay, which shows the function to be a fork that is not `t t k`.
        let function = self.piece(&mut draft, function, 2)?;
        let function = draft.place(function);
        let given = match argument {
            Some(argument) => {
                self.terms[argument].passed = true;
                self.piece(&mut draft, argument, 0)?
            }
            None => Piece::Part(draft.add(Part::Hole(draft.holes.len() as u8))),
        };
        let (given, holes) = (draft.place(given), draft.holes.len() + usize::from(argument.is_none()));
        self.code.work += draft.visited as u64;
        let pattern = Pattern { parts: draft.parts, function, argument: given, holes: holes as u8 };
        (holes <= PARAMETERS).then(|| (self.code.template(pattern), draft.holes))
    }

    /// Data becomes a hole, so that a loop that builds it comes back to the same template.
    fn piece(&mut self, draft: &mut Draft, term: TermId, kept: u32) -> Option<Piece> {
        if let Some(&known) = draft.pieces.get(&term) {
            return Some(known);
        }
        draft.visited += 1;
        if draft.visited > PATTERN_TERMS {
            return None;
        }
        let Term { form, given, passed, .. } = self.terms[term];
        let grown = passed && !matches!(form, Form::Fixed(_)) && !self.terms.is_code(self.heap, term);
        let is_data = kept == 0 && (given || grown);
        let piece = match form {
            Form::Fixed(value) if !is_data => Piece::Fixed(value),
            Form::Stem(a) if !is_data => match self.piece(draft, a, 0)? {
                Piece::Fixed(a) => Piece::Fixed(self.code.fix(self.heap, STEM, a, Value::LEAF)),
                Piece::Part(a) => Piece::Part(draft.add(Part::Stem(a))),
            },
            Form::Fork(a, b) if !is_data => {
                match (self.piece(draft, a, kept.saturating_sub(1))?, self.piece(draft, b, 0)?) {
                    (Piece::Fixed(a), Piece::Fixed(b)) => Piece::Fixed(self.code.fix(self.heap, FORK, a, b)),
                    (a, b) => {
                        let part = Part::Fork(draft.place(a), draft.place(b));
                        Piece::Part(draft.add(part))
                    }
                }
            }
            _ => {
                draft.holes.push(term);
                Piece::Part(draft.add(Part::Hole(draft.holes.len() as u8 - 1)))
            }
        };
        draft.pieces.insert(term, piece);
        Some(piece)
    }
}
