//! Small builders and walks for [`Source`].

use crate::{DefinitionId, deeper};
use treecert_kernel::{Forest, Node, Tree};
use treecert_problem::{Arm, Source};

pub(crate) fn global(definition: DefinitionId) -> Source {
    Source::Global(definition.0)
}

pub(crate) fn locals(levels: impl IntoIterator<Item = usize>) -> Vec<Source> {
    levels.into_iter().map(|level| Source::Local(level as u32)).collect()
}

pub(crate) fn apply(function: Source, arguments: Vec<Source>) -> Source {
    match function {
        _ if arguments.is_empty() => function,
        Source::Apply(function, mut earlier) => {
            earlier.extend(arguments);
            Source::Apply(function, earlier)
        }
        _ => Source::Apply(Box::new(function), arguments),
    }
}

pub(crate) fn lambda(count: usize, body: Source) -> Source {
    match body {
        _ if count == 0 => body,
        Source::Lambda(more, body) => Source::Lambda(count as u32 + more, body),
        _ => Source::Lambda(count as u32, Box::new(body)),
    }
}

pub(crate) fn choice(condition: Source, yes: Source, no: Source) -> Source {
    Source::If(Box::new(condition), Box::new(yes), Box::new(no))
}

pub(super) fn arity(source: &Source) -> usize {
    if let Source::Lambda(count, _) = source { *count as usize } else { 0 }
}

/// A constructor's shape with these sources for its fields.
pub(crate) fn build(forest: &mut Forest, shape: Tree, fields: Vec<Source>) -> Source {
    fn fill(forest: &mut Forest, shape: Tree, fields: &mut [Source]) -> Source {
        let node = match forest.node(shape) {
            Node::Symbol(field) => return std::mem::replace(&mut fields[field as usize], Source::Local(0)),
            _ if forest.is_closed(shape) => return Source::Tree(shape),
            node => node,
        };
        let children: Vec<Source> = node.children().map(|child| deeper(|| fill(forest, child, fields))).collect();
        match children[..] {
            [Source::Tree(a)] => Source::Tree(forest.stem(a)),
            [Source::Tree(a), Source::Tree(b)] => Source::Tree(forest.fork(a, b)),
            _ => apply(Source::Tree(Tree::LEAF), children),
        }
    }
    fill(forest, shape, &mut { fields })
}

/// Visits every part, in the order in which its variables stand once it is lowered.
pub(crate) fn walk<'a>(source: &'a Source, visit: &mut impl FnMut(&'a Source)) {
    let mut stack = vec![source];
    while let Some(source) = stack.pop() {
        visit(source);
        match source {
            Source::Tree(_) | Source::Local(_) | Source::Global(_) => {}
            Source::Apply(function, arguments) => stack.extend(arguments.iter().rev().chain([&**function])),
            Source::Lambda(_, body) => stack.push(body),
            Source::Let(value, body) => stack.extend([&**value, &**body]),
            Source::If(condition, yes, no) => stack.extend([&**no, &**yes, &**condition]),
            Source::Match(subject, arms) => stack.extend(arms.iter().rev().map(|arm| &arm.body).chain([&**subject])),
        }
    }
}

/// A copy with each tree, local and global replaced. A shape is offered as a tree.
pub(crate) fn rewrite(source: &Source, leaf: &mut dyn FnMut(&Source) -> Source) -> Source {
    let mut part = |part: &Source| deeper(|| rewrite(part, leaf));
    match source {
        Source::Tree(_) | Source::Local(_) | Source::Global(_) => leaf(source),
        Source::Apply(function, arguments) => apply(part(function), arguments.iter().map(part).collect()),
        Source::Lambda(count, body) => Source::Lambda(*count, Box::new(part(body))),
        Source::Let(value, body) => Source::Let(Box::new(part(value)), Box::new(part(body))),
        Source::If(condition, yes, no) => choice(part(condition), part(yes), part(no)),
        Source::Match(subject, arms) => {
            let subject = Box::new(part(subject));
            let arm = |arm: &Arm| {
                let moved = arm.shape.map(|shape| part(&Source::Tree(shape)));
                let shape = if let Some(Source::Tree(shape)) = moved { Some(shape) } else { arm.shape };
                Arm { shape, fields: arm.fields, body: part(&arm.body) }
            };
            Source::Match(subject, arms.iter().map(arm).collect())
        }
    }
}

/// A lambda that ignores its argument, around a source that stands under so many locals.
pub(crate) fn delayed(source: &Source, depth: usize) -> Source {
    let mut shift = |leaf: &Source| match *leaf {
        Source::Local(level) if level as usize >= depth => Source::Local(level + 1),
        _ => leaf.clone(),
    };
    lambda(1, rewrite(source, &mut shift))
}

/// The body of a step function `{self, ..} => e`, with a definition in the place of `self`.
pub(super) fn tie(step: &Source, itself: DefinitionId) -> Option<Source> {
    let Source::Lambda(count, body) = step else { return None };
    let mut shift = |leaf: &Source| match *leaf {
        Source::Local(level) => level.checked_sub(1).map_or(global(itself), Source::Local),
        _ => leaf.clone(),
    };
    Some(lambda(*count as usize - 1, rewrite(body, &mut shift)))
}
