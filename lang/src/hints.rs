//! Sorts with gaps. They choose how a tree prints and which signatures the search tries, and never
//! what a claim says, so a disagreement between two of them is passed over.

use crate::sorts::{Head, Sort};
use crate::{DefinitionId, Workspace};
use std::sync::Arc;
use treecert_kernel::{Set, Type};

/// A guess with more parts than this is dropped.
const LARGEST: usize = 100;
/// The most instances of generic signatures that one definition or claim asks for.
const INSTANCES: usize = 200;

impl Sort {
    pub fn unknown() -> Sort {
        Sort { head: Head::Unknown, ..Sort::tree() }
    }

    pub fn is_unknown(&self) -> bool {
        self.head == Head::Unknown
    }

    pub fn has_variable(&self) -> bool {
        self.mentions(&|head| matches!(head, Head::Variable(_)))
    }

    pub fn unless_large(self) -> Sort {
        if self.size > LARGEST { Sort::unknown() } else { self }
    }

    /// This, with its gaps filled from another.
    pub fn merged(&self, other: &Sort) -> Sort {
        if self.is_unknown() {
            return other.clone();
        }
        if self.head != other.head || self.parts.is_empty() || self.size > LARGEST {
            return self.clone();
        }
        Sort::new(self.head.clone(), self.parts.iter().zip(&*other.parts).map(|(one, other)| one.merged(other)))
    }

    /// The domains of so many arrows, and what is left. Past the last arrow both are unknown.
    pub fn split(&self, count: usize) -> (Vec<Sort>, Sort) {
        let mut rest = self.clone();
        let mut next_domain = |_| {
            let domain;
            (domain, rest) = match rest.carrier() {
                Sort { head: Head::Arrow, parts, .. } => (parts[0].clone(), parts[1].clone()),
                _ => (Sort::unknown(), Sort::unknown()),
            };
            domain
        };
        ((0..count).map(&mut next_domain).collect(), rest)
    }

    /// How many arguments a member takes.
    pub fn arrows(&self) -> usize {
        let (mut sort, mut count) = (self.carrier(), 0);
        while sort.head == Head::Arrow {
            (sort, count) = (sort.parts[1].carrier(), count + 1);
        }
        count
    }
}

/// What has been learnt of the variables of one scheme.
#[derive(Debug, Default)]
pub(crate) struct Instance(Vec<(Arc<str>, Sort)>);

impl Instance {
    pub fn learn(&mut self, pattern: &Sort, sort: &Sort) {
        let same_name = matches!(pattern.head, Head::Named(_)) && pattern.head == sort.head;
        let (inner, other) = if same_name { (pattern, sort) } else { (pattern.carrier(), sort.carrier()) };
        match &inner.head {
            _ if pattern.size > LARGEST => {}
            Head::Variable(name) => match self.0.iter_mut().find(|(other, _)| other == name) {
                Some((_, known)) => *known = known.merged(sort),
                None => self.0.push((name.clone(), sort.clone())),
            },
            head if *head == other.head => inner.parts.iter().zip(&*other.parts).for_each(|(a, b)| self.learn(a, b)),
            _ => {}
        }
    }

    pub fn fill(&self, pattern: &Sort) -> Sort {
        let known = |name| self.0.iter().find(|(other, _)| *other == name).map(|(_, sort)| sort.clone());
        let replacement = |sort: &Sort| match &sort.head {
            Head::Variable(name) => Some(known(name.clone()).unwrap_or_else(Sort::unknown)),
            _ => None,
        };
        pattern.replace(&replacement).unless_large()
    }
}

impl Workspace {
    /// The types at which some calls use generic definitions, and at which those use others.
    pub(crate) fn instances(&mut self, mut calls: Vec<(DefinitionId, Sort)>) -> Vec<(DefinitionId, Type)> {
        let (mut seen, mut found) = (Set::default(), Vec::new());
        calls.reverse();
        while let (Some((callee, sort)), ..INSTANCES) = (calls.pop(), found.len()) {
            let Ok(ty) = self.code(&sort) else { continue };
            if sort.arrows() > 0 && seen.insert((callee, ty)) {
                found.push((callee, ty));
                let (program, mut instance) = (self.program(callee), Instance::default());
                instance.learn(&program.scheme, &sort);
                calls.extend(program.calls.iter().map(|(next, sort)| (*next, instance.fill(sort))));
            }
        }
        found
    }

    /// Notes the generic definitions that a definition calls.
    pub(crate) fn note_calls(&mut self, caller: DefinitionId, calls: Vec<(DefinitionId, Sort)>) {
        if self.program(caller).generic {
            self.program_mut(caller).calls = calls;
        } else {
            self.program_mut(caller).reach.instances = self.instances(calls);
        }
    }
}
