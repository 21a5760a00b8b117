//! SMT-LIB's s-expressions.

use crate::error::{Reading, Span, clipped, visible};
use crate::limits;

#[derive(Debug)]
pub(super) struct Sexp<'a> {
    pub shape: Shape<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub(super) enum Shape<'a> {
    /// Without its bars, if it has any.
    Symbol(&'a str),
    /// One of [`RESERVED`], not in bars.
    Word(&'a str),
    Numeral(&'a str),
    /// A token of this kind, which no supported term is.
    Other(&'static str),
    List(Vec<Sexp<'a>>),
}

const RESERVED: [&str; 9] = ["_", "!", "as", "let", "match", "par", "forall", "exists", "lambda"];

impl<'a> Sexp<'a> {
    pub fn symbol(&self) -> Option<&'a str> {
        if let Shape::Symbol(name) = self.shape { Some(name) } else { None }
    }

    pub fn is_word(&self, word: &str) -> bool {
        matches!(self.shape, Shape::Word(own) if own == word)
    }

    pub fn items(&self) -> Option<&[Sexp<'a>]> {
        if let Shape::List(items) = &self.shape { Some(items) } else { None }
    }

    /// What follows a reserved word at the head of this list.
    pub fn after(&self, word: &str) -> Option<&[Sexp<'a>]> {
        self.items()?.split_first().filter(|(head, _)| head.is_word(word)).map(|(_, rest)| rest)
    }

    pub fn name(&self) -> Reading<&'a str> {
        match self.shape {
            Shape::Symbol(name) => Ok(name),
            Shape::Word(word) => {
                self.span.fail(format!("`{word}` is a reserved word; as a name it is written `|{word}|`"))
            }
            _ => self.expected("a name"),
        }
    }

    pub fn list(&self, wanted: &str) -> Reading<&[Sexp<'a>]> {
        self.items().map_or_else(|| self.expected(wanted), Ok)
    }

    pub fn expected<T>(&self, wanted: &str) -> Reading<T> {
        self.span.fail(format!("expected {wanted}"))
    }

    /// Calls `visit` on every symbol in this.
    pub fn symbols(&self, visit: &mut impl FnMut(&'a str)) {
        let mut waiting = vec![self];
        while let Some(sexp) = waiting.pop() {
            sexp.symbol().into_iter().for_each(&mut *visit);
            waiting.extend(sexp.items().unwrap_or_default().iter().rev());
        }
    }
}

fn is_symbol_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || "~!@$%^&*_-+=<>.?/".contains(c)
}

/// A name as it must be written.
pub(crate) fn quoted(name: &str) -> String {
    let is_simple = name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_symbol_part);
    if is_simple && !RESERVED.contains(&name) { name.to_owned() } else { format!("|{}|", visible(name)) }
}

/// The span of each token.
fn tokens(text: &str) -> impl Iterator<Item = Reading<Span>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = &text[start..];
            let first = rest.chars().next()?;
            let length = match first {
                ';' => Some(rest.find('\n').unwrap_or(rest.len())),
                '|' | '"' => rest[1..].find(first).map(|end| end + 2),
                _ if first.is_whitespace() || first == '(' || first == ')' => Some(first.len_utf8()),
                _ => Some(rest.find(|c: char| c.is_whitespace() || "();|\"".contains(c)).unwrap_or(rest.len())),
            };
            let span = Span::new(start, start + length.unwrap_or(1));
            start = span.end as usize;
            match length {
                None => return Some(span.fail(format!("this `{first}` is never closed"))),
                Some(_) if first != ';' && !first.is_whitespace() => return Some(Ok(span)),
                Some(_) => {}
            }
        }
    })
}

/// A piece of source on one line, without its comments.
pub(super) fn condensed(text: &str) -> String {
    let mut shown = String::new();
    for token in tokens(text).map_while(Result::ok).map(|span| span.of(text)) {
        if !(shown.is_empty() || shown.ends_with('(') || token == ")") {
            shown.push(' ');
        }
        shown += &visible(token);
    }
    shown
}

pub(super) fn parse(text: &str) -> Reading<Vec<Sexp<'_>>> {
    let (mut items, mut unclosed) = (Vec::new(), Vec::<(Span, usize)>::new());
    for span in tokens(text) {
        let mut span = span?;
        let token = span.of(text);
        let shape = match token.as_bytes()[0] {
            b'(' if unclosed.len() == limits::NESTING => return span.too_deep(),
            b'(' => {
                unclosed.push((span, items.len()));
                continue;
            }
            b')' => {
                let (opener, first) = unclosed.pop().ok_or_else(|| span.fault("this `)` closes nothing"))?;
                span = opener.to(span);
                Shape::List(items.split_off(first))
            }
            b'|' => Shape::Symbol(&token[1..token.len() - 1]),
            b'"' => Shape::Other("a string"),
            b':' => Shape::Other("a keyword"),
            b'#' => Shape::Other("a bit vector"),
            _ if token.bytes().all(|byte| byte.is_ascii_digit()) => Shape::Numeral(token),
            b'0'..=b'9' => Shape::Other("a decimal"),
            _ if RESERVED.contains(&token) => Shape::Word(token),
            _ if token.contains(char::is_control) => {
                return span.fail(format!("unexpected character in `{}`", clipped(token)));
            }
            _ => Shape::Symbol(token),
        };
        items.push(Sexp { shape, span });
    }
    unclosed.first().map_or(Ok(items), |(opener, _)| opener.fail("this `(` is never closed"))
}
