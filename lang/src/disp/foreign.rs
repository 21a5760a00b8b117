//! Programs that other tree-calculus tools hand over, as ternary or DAG text.

use super::is_name;
use crate::error::{Reading, Span, Text, clipped};
use crate::scope::Value;
use crate::{FileId, Workspace, limits};
use treecert_kernel::{Forest, Map, Tree};

/// Each line is a tree in ternary, after a name or alone. The one that stands alone is `main`.
pub(crate) fn read_ternary(workspace: &mut Workspace, file: FileId, text: &mut Text) -> Reading<()> {
    for words in lines(text.content) {
        let (name, digits) = match words[..] {
            [digits] => ("main", digits),
            [name, digits] if is_name(name.of(text.content)) => (name.of(text.content), digits),
            _ => return words[0].fail("expected a tree in ternary, alone or after a name"),
        };
        let tree = ternary(&mut workspace.forest, digits, text.content)?;
        if workspace.unit(file).scope.values.contains_key(name) {
            return Err(words[0]
                .fault(format!("`{name}` is defined twice in this file"))
                .help("put a name before each tree"));
        }
        export(workspace, file, text, (name, words[0]), tree);
    }
    Ok(())
}

/// `a f x` binds `a` to the value of a call, `a b` to that of `b`, and `a` alone is `main`. The leaf is `△`.
pub(crate) fn read_dag(workspace: &mut Workspace, file: FileId, text: &mut Text) -> Reading<()> {
    let content = text.content;
    let mut bound: Map<&str, (Tree, Span)> = Map::default();
    let mut steps = limits::STEPS;
    for words in lines(content) {
        let value = |word: Span| match (bound.get(word.of(content)), word.of(content)) {
            (Some(&(tree, _)), _) => Ok(tree),
            (None, "△" | "t") => Ok(Tree::LEAF),
            (None, name) => word.fail(format!("`{}` is not bound on an earlier line", clipped(name))),
        };
        let (name, tree) = match words[..] {
            [result] => ("main", value(result)?),
            [name, other] => (name.of(content), value(other)?),
            [name, function, argument] => {
                let made = workspace.run(value(function)?, value(argument)?, &mut steps);
                (name.of(content), made.map_err(|stuck| workspace.stuck_fault(stuck, file, "this line", name))?)
            }
            _ => return words[3].fail("a line of a DAG has at most three words"),
        };
        bound.insert(name, (tree, words[0]));
    }
    let mut named: Vec<_> = bound.into_iter().filter(|(name, _)| is_name(name)).collect();
    named.sort_unstable_by_key(|(_, (_, span))| span.start);
    named.into_iter().for_each(|(name, (tree, span))| export(workspace, file, text, (name, span), tree));
    Ok(())
}

/// The first few words of each line that has any.
fn lines(text: &str) -> impl Iterator<Item = Vec<Span>> {
    let place = move |word: &str| {
        let start = word.as_ptr() as usize - text.as_ptr() as usize;
        Span::new(start, start + word.len())
    };
    text.lines()
        .map(move |line| line.split_whitespace().take(4).map(place).collect::<Vec<_>>())
        .filter(|words| !words.is_empty())
}

fn ternary(forest: &mut Forest, digits: Span, text: &str) -> Reading<Tree> {
    let mut missing = 1;
    for (offset, digit) in digits.of(text).char_indices() {
        let start = digits.start as usize + offset;
        match digit.to_digit(3) {
            Some(children) if missing > 0 => missing = missing - 1 + children,
            Some(_) => return Span::new(start, start + 1).fail("the tree has ended, but the line goes on"),
            None => return Span::new(start, start + digit.len_utf8()).fail("expected 0, 1 or 2"),
        }
    }
    if missing > 0 {
        return Span { start: digits.end - 1, ..digits }.fail("the line ends before the tree does");
    }
    let mut trees = Vec::new();
    for digit in digits.of(text).bytes().rev() {
        let children = trees.len() - usize::from(digit - b'0');
        let tree = trees.drain(children..).rev().fold(Tree::LEAF, |node, child| forest.call(node, child));
        trees.push(tree);
    }
    Ok(trees[0])
}

fn export(workspace: &mut Workspace, file: FileId, text: &mut Text, (name, span): (&str, Span), tree: Tree) {
    let definition = workspace.declare(name, file, text.locate(span));
    workspace.program_mut(definition).named.tree = tree;
    let unit = workspace.unit_mut(file);
    unit.scope.values.insert(name.into(), (Value::Definition(definition), true));
    unit.file.definitions.push(definition);
}
