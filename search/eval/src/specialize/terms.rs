//! Trees as a trace knows them: fixed, in a register, or built only in the mind of the trace.

use crate::code::Register;
use crate::heap::{FORK, Heap, LEAF, STEM, Value};
use std::ops::{Index, IndexMut};

/// The place of a [`Term`] among the [`Terms`] of its trace.
pub(super) type TermId = u32;

/// A tree of this size and of a function's shape is taken for code, wherever it stands.
const CODE_SIZE: u8 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Fixed(Value),
    /// Nothing is known but its register.
    Unknown,
    Stem(TermId),
    Fork(TermId, TermId),
}

/// The top of a term.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Leaf,
    Stem(TermId),
    Fork(TermId, TermId),
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub form: Form,
    /// Where the code has it, if it does.
    pub register: Option<Register>,
    /// Its known nodes, up to 255. One that came in a register counts as one.
    pub size: u8,
    /// Whether it holds nothing unknown.
    pub closed: bool,
    /// Whether it came in a register, so that what is known of it comes from branches.
    pub given: bool,
    /// Whether it was the argument of a call of some size, and so is more than the glue of a closure.
    pub passed: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Terms(Vec<Term>);

impl Index<TermId> for Terms {
    type Output = Term;
    fn index(&self, term: TermId) -> &Term {
        &self.0[term as usize]
    }
}

impl IndexMut<TermId> for Terms {
    fn index_mut(&mut self, term: TermId) -> &mut Term {
        &mut self.0[term as usize]
    }
}

impl Term {
    pub fn given(register: Register) -> Term {
        Term { form: Form::Unknown, register: Some(register), size: 1, closed: false, given: true, passed: false }
    }

    pub fn fixed(heap: &Heap, value: Value) -> Term {
        Term {
            form: Form::Fixed(value),
            register: None,
            size: heap.size(value),
            closed: true,
            given: false,
            passed: false,
        }
    }
}

impl Terms {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        self.0.iter_mut()
    }

    pub fn add(&mut self, term: Term) -> TermId {
        self.0.push(term);
        self.0.len() as TermId - 1
    }

    pub fn stem(&mut self, a: TermId) -> TermId {
        let Term { size, closed, .. } = self[a];
        self.built(Form::Stem(a), size, closed)
    }

    pub fn fork(&mut self, a: TermId, b: TermId) -> TermId {
        self.built(Form::Fork(a, b), self[a].size.saturating_add(self[b].size), self[a].closed && self[b].closed)
    }

    fn built(&mut self, form: Form, below: u8, closed: bool) -> TermId {
        self.add(Term { form, register: None, size: below.saturating_add(1), closed, given: false, passed: false })
    }

    pub fn shape(&mut self, heap: &Heap, term: TermId) -> Shape {
        match self[term].form {
            Form::Unknown => Shape::Unknown,
            Form::Stem(a) => Shape::Stem(a),
            Form::Fork(a, b) => Shape::Fork(a, b),
            Form::Fixed(value) if value.kind() == LEAF => Shape::Leaf,
            Form::Fixed(value) => {
                let cell = heap.cell(value);
                let mut child = |value| self.add(Term::fixed(heap, value));
                if value.kind() == STEM {
                    Shape::Stem(child(cell.left))
                } else {
                    Shape::Fork(child(cell.left), child(cell.right))
                }
            }
        }
    }

    /// Whether a term is known to be a fork whose left child is not a leaf.
    pub fn fires(&self, heap: &Heap, term: TermId) -> bool {
        match self[term].form {
            Form::Fixed(value) => value.kind() == FORK && heap.cell(value).left != Value::LEAF,
            Form::Fork(left, _) => !matches!(self[left].form, Form::Unknown | Form::Fixed(Value::LEAF)),
            _ => false,
        }
    }

    /// Whether a term is more likely a program than data.
    pub fn is_code(&self, heap: &Heap, mut term: TermId) -> bool {
        while self[term].size >= CODE_SIZE && !self.fires(heap, term) {
            match self[term].form {
                Form::Stem(inner) | Form::Fork(_, inner) => term = inner,
                _ => return false,
            }
        }
        self[term].size >= CODE_SIZE
    }

    /// Whether a term that is not closed is more likely to be called than taken apart. Data has a
    /// small tag or an item on its left, where a function has more of itself.
    pub fn is_closure(&self, heap: &Heap, term: TermId) -> bool {
        let Form::Fork(left, right) = self[term].form else { return false };
        let shares = match self[left].form {
            Form::Fixed(value) => value.kind() == STEM,
            form => matches!(form, Form::Stem(_)),
        };
        self.fires(heap, term) && (self[left].size >= if shares { 4 } else { 7 } || self.is_code(heap, right))
    }

    /// Keeps only what these roots reach, and renames them. `forget` says which terms become unknown.
    pub fn compact(&mut self, roots: &mut [&mut TermId], forget: impl Fn(&Terms, TermId) -> bool) {
        const ABSENT: TermId = TermId::MAX;
        let (mut places, mut kept) = (vec![ABSENT; self.len()], Terms::default());
        for root in roots {
            let mut pending = vec![**root];
            while let Some(&id) = pending.last() {
                let mut term = self[id];
                if places[id as usize] == ABSENT {
                    if let Some(register) = term.register.filter(|_| forget(self, id)) {
                        term = Term::given(register);
                    }
                    let mut place = |child: TermId| {
                        pending.extend((places[child as usize] == ABSENT).then_some(child));
                        places[child as usize]
                    };
                    term.form = match term.form {
                        Form::Stem(a) => Form::Stem(place(a)),
                        Form::Fork(a, b) => Form::Fork(place(a), place(b)),
                        form => form,
                    };
                    if pending.last() != Some(&id) {
                        continue;
                    }
                    places[id as usize] = kept.add(term);
                }
                pending.pop();
            }
            **root = places[**root as usize];
        }
        *self = kept;
    }
}
