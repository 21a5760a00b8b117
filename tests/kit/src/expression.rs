//! The expressions of a script: `t`, numerals, `#ternary`, names, `$symbols`, calls and `\x y. body`.

use super::reference;
use treecert_kernel::{Forest, Map, Node, Tree};

/// The words of a line, last first.
pub struct Words<'a>(Vec<&'a str>);

impl<'a> Words<'a> {
    /// Splits a line at spaces and around punctuation.
    pub fn of(line: &'a str) -> Self {
        let mut words = Vec::new();
        for piece in line.split_whitespace().flat_map(|word| word.split_inclusive(is_mark)) {
            let (word, mark) = piece.split_at(piece.trim_end_matches(is_mark).len());
            words.extend([word, mark].into_iter().filter(|word| !word.is_empty()));
        }
        words.reverse();
        Words(words)
    }

    /// The next word, which stays.
    pub fn peek(&self) -> Option<&'a str> {
        self.0.last().copied()
    }

    /// The next word.
    pub fn take(&mut self) -> Result<&'a str, String> {
        self.0.pop().ok_or("the line ends early".into())
    }

    /// Passes over this word, if it is next.
    pub fn skip(&mut self, word: &str) -> bool {
        self.0.pop_if(|next| *next == word).is_some()
    }

    /// Passes over this word, which must be next.
    pub fn expect(&mut self, word: &str) -> Result<(), String> {
        if self.skip(word) { Ok(()) } else { Err(format!("expected `{word}`")) }
    }

    /// The names that come next.
    pub fn names(&mut self) -> Vec<&'a str> {
        std::iter::from_fn(|| self.0.pop_if(|word| word.starts_with(is_name_start))).collect()
    }

    /// Whether an expression comes next.
    pub fn at_expression(&self) -> bool {
        self.peek().is_some_and(|word| word.starts_with(is_name_start) || word.starts_with(['(', '\\', '#', '$']))
    }
}

fn is_mark(character: char) -> bool {
    "(),.;|\\~".contains(character)
}

fn is_name_start(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Reads expressions into a forest.
#[derive(Clone, Default)]
pub struct Expressions {
    /// The home of what is read.
    pub forest: Forest,
    /// The closed tree of each defined name.
    pub defined: Map<String, Tree>,
    /// The name of each symbol. The last of two equal names counts.
    pub scope: Vec<String>,
}

impl Expressions {
    /// Reads an expression. Only the calls under a lambda are compiled or made.
    pub fn read(&mut self, words: &mut Words) -> Result<Tree, String> {
        let mut expression = self.operand(words)?;
        while words.at_expression() {
            let argument = self.operand(words)?;
            expression = self.forest.call(expression, argument);
        }
        Ok(expression)
    }

    /// The value of an expression with no symbols.
    pub fn evaluate(&mut self, expression: Tree) -> Result<Tree, String> {
        match self.forest.node(expression) {
            _ if self.forest.is_closed(expression) => Ok(expression),
            Node::Symbol(_) => Err("a symbol has no value".into()),
            node => {
                let parts = node.children().map(|part| self.evaluate(part)).collect::<Result<Vec<_>, _>>()?;
                let mut parts = parts.into_iter();
                let top = self.forest.add(node.map(|part| parts.next().unwrap_or(part)));
                if self.forest.is_closed(top) {
                    return Ok(top);
                }
                reference::evaluate(&mut self.forest, top, &mut 2_000).ok_or("a closed call does not finish".into())
            }
        }
    }

    fn operand(&mut self, words: &mut Words) -> Result<Tree, String> {
        let word = words.take()?;
        Ok(match word {
            "t" => Tree::LEAF,
            "(" => (self.read(words)?, words.expect(")")?).0,
            "\\" => self.lambda(words)?,
            _ if let Some(ternary) = word.strip_prefix('#') => reference::from_ternary(&mut self.forest, ternary),
            _ if let Some(Ok(number)) = word.strip_prefix('$').map(str::parse) => self.forest.symbol(number),
            _ if let Ok(number) = word.parse::<u16>() => {
                (0..number).fold(Tree::LEAF, |n, _| self.forest.fork(Tree::LEAF, n))
            }
            _ if let Some(index) = self.scope.iter().rposition(|name| name == word) => self.forest.symbol(index as u32),
            _ => *self.defined.get(word).ok_or(format!("`{word}` is not defined"))?,
        })
    }

    fn lambda(&mut self, words: &mut Words) -> Result<Tree, String> {
        let outer = self.scope.len();
        self.scope.extend(words.names().into_iter().map(String::from));
        words.expect(".")?;
        let mut body = self.read(words)?;
        while self.scope.len() > outer {
            self.scope.pop();
            let variable = self.forest.symbol(self.scope.len() as u32);
            body = self.without(variable, body);
        }
        if outer == 0 { self.evaluate(body) } else { Ok(body) }
    }

    /// Bracket abstraction: an expression that gives `body` when it is applied to `variable`.
    fn without(&mut self, variable: Tree, body: Tree) -> Tree {
        let (f, x) = match self.forest.node(body) {
            _ if body == variable => return reference::from_ternary(&mut self.forest, "22000"),
            _ if !self.mentions(body, variable) => return self.forest.fork(Tree::LEAF, body),
            Node::Fork(a, b) => (self.forest.stem(a), b),
            Node::Call(f, x) => (f, x),
            node => (Tree::LEAF, node.children().next().expect("a stem")),
        };
        if x == variable && !self.mentions(f, variable) && !self.forest.has_call(f) {
            return f;
        }
        let (f, x) = (self.without(variable, f), self.without(variable, x));
        let sharing = self.forest.stem(f);
        self.forest.fork(sharing, x)
    }

    fn mentions(&self, tree: Tree, variable: Tree) -> bool {
        tree == variable
            || !self.forest.is_closed(tree)
                && self.forest.node(tree).children().any(|part| self.mentions(part, variable))
    }
}
