//! A simple test that recursion ends.
//!
//! A premise whose run does not finish counts as false, where SMT-LIB gives it some value. So only terms
//! that pass this test become premises, and the others stay in the conclusion, which must finish.

use crate::{DefinitionId, deeper};
use treecert_kernel::{Forest, Node, Set, Tree};
use treecert_problem::Source;

/// The parameter that a value is, or is a proper piece of.
#[derive(Clone, Copy)]
struct Origin {
    parameter: usize,
    smaller: bool,
}

struct Walk<'s> {
    forest: &'s Forest,
    group: &'s [(DefinitionId, Source)],
    locals: Vec<Option<Origin>>,
    /// The shape and the first field of each enclosing arm, and the origin of what it matched.
    patterns: Vec<(Tree, usize, Origin)>,
    caller: usize,
    calls: Vec<Call>,
}

/// A call from one member of the group to another.
struct Call {
    caller: usize,
    callee: usize,
    /// For each argument that is no larger than the parameter in its place: whether it is smaller.
    smaller: Vec<Option<bool>>,
}

/// Whether the calls within a group pass smaller arguments, in some lexicographic order of their places.
pub(super) fn descends(forest: &Forest, group: &[(DefinitionId, Source)]) -> bool {
    let mut walk = Walk { forest, group, locals: Vec::new(), patterns: Vec::new(), caller: 0, calls: Vec::new() };
    for (caller, (_, source)) in group.iter().enumerate() {
        let Source::Lambda(count, body) = source else { return false };
        walk.locals = (0..*count as usize).map(|parameter| Some(Origin { parameter, smaller: false })).collect();
        walk.caller = caller;
        walk.visit(body);
    }
    // Each round drops calls that an endless run could make only finitely often.
    let mut calls = walk.calls;
    while let Some(first) = calls.first() {
        let at = |call: &Call, place: usize| call.smaller.get(place).copied().flatten();
        let falls = |&place: &usize| {
            calls.iter().all(|call| at(call, place).is_some()) && calls.iter().any(|call| at(call, place) == Some(true))
        };
        let (callers, count): (Set<usize>, usize) = (calls.iter().map(|call| call.caller).collect(), calls.len());
        match (0..first.smaller.len()).find(falls) {
            Some(place) => calls.retain(|call| at(call, place) == Some(false)),
            None => calls.retain(|call| callers.contains(&call.callee)),
        }
        if calls.len() == count {
            return false;
        }
    }
    true
}

impl Walk<'_> {
    fn call(&mut self, function: &Source, arguments: &[Source]) {
        let Source::Global(called) = function else { return self.visit(function) };
        if let Some(callee) = self.group.iter().position(|(member, _)| member.0 == *called) {
            let origin = |(place, argument)| self.origin(argument).filter(|origin| origin.parameter == place);
            let smaller = arguments.iter().enumerate().map(|argument| Some(origin(argument)?.smaller)).collect();
            self.calls.push(Call { caller: self.caller, callee, smaller });
        }
    }

    fn visit(&mut self, source: &Source) {
        deeper(|| match source {
            Source::Tree(_) | Source::Local(_) => {}
            Source::Global(_) => self.call(source, &[]),
            Source::Apply(function, arguments) => {
                self.call(function, arguments);
                arguments.iter().for_each(|argument| self.visit(argument));
            }
            Source::Lambda(count, body) => self.within(*count, None, body),
            Source::Let(value, body) => {
                self.visit(value);
                self.within(1, self.origin(value), body);
            }
            Source::If(condition, yes, no) => [condition, yes, no].into_iter().for_each(|part| self.visit(part)),
            Source::Match(subject, arms) => {
                self.visit(subject);
                let (origin, enclosing) = (self.origin(subject), self.patterns.len());
                for arm in arms {
                    self.patterns
                        .extend(arm.shape.zip(origin).map(|(shape, origin)| (shape, self.locals.len(), origin)));
                    self.within(arm.fields, origin.map(|origin| Origin { smaller: true, ..origin }), &arm.body);
                    self.patterns.truncate(enclosing);
                }
            }
        })
    }

    fn within(&mut self, count: u32, origin: Option<Origin>, body: &Source) {
        let outer = self.locals.len();
        self.locals.resize(outer + count as usize, origin);
        self.visit(body);
        self.locals.truncate(outer);
    }

    fn origin(&self, source: &Source) -> Option<Origin> {
        match source {
            Source::Local(level) => self.locals[*level as usize],
            _ => self
                .patterns
                .iter()
                .rfind(|&&(shape, first, _)| self.rebuilds(source, shape, first))
                .map(|&(_, _, origin)| origin),
        }
    }

    /// Whether a source is a pattern written out again.
    fn rebuilds(&self, source: &Source, shape: Tree, first: usize) -> bool {
        match (source, self.forest.node(shape)) {
            (Source::Tree(tree), _) => *tree == shape,
            (Source::Local(level), Node::Symbol(field)) => *level as usize == first + field as usize,
            (Source::Apply(head, parts), node)
                if matches!(**head, Source::Tree(Tree::LEAF)) && parts.len() == node.children().count() =>
            {
                deeper(|| parts.iter().zip(node.children()).all(|(part, child)| self.rebuilds(part, child, first)))
            }
            _ => false,
        }
    }
}
