//! Splits disp text into tokens, and pairs up its brackets.

use crate::error::{Reading, Span, visible};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Leaf,
    Number,
    String,
    /// A keyword or a sign, told apart by its text.
    Word,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub starts_line: bool,
    pub span: Span,
    /// For an opening bracket, the index of the token that closes it; otherwise its own index.
    pub partner: u32,
}

pub(super) const KEYWORDS: [&str; 6] = ["use", "open", "match", "if", "then", "else"];

/// Longest first.
const SIGNS: [&str; 28] = [
    ":=>", "==>", ":=", "::", "=>", "==", "->", "→", "<-", "&&", "||", "/\\", "(", ")", "{", "}", "[", "]", ",", ":",
    ";", "=", ".", "|", "~", "#", "<", ">",
];

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '\''
}

/// Whether a text is one name.
pub(crate) fn is_name(text: &str) -> bool {
    let starts_well = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    starts_well && text.chars().all(is_name_part) && text != "t" && !KEYWORDS.contains(&text)
}

/// A piece of source without its comments, on one line unless a line break may end a `let` or an arm.
pub(super) fn condensed(text: &str) -> String {
    let tokens = tokens(text).unwrap_or_default();
    let keeps_lines = tokens.iter().any(|token| matches!(token.span.of(text), "let" | "match"));
    let (mut shown, mut end) = (String::new(), 0);
    for token in tokens {
        if token.span.start > end {
            shown.push(if token.starts_line && keeps_lines { '\n' } else { ' ' });
        }
        shown += &visible(token.span.of(text));
        end = token.span.end;
    }
    shown
}

pub(super) fn tokens(text: &str) -> Reading<Vec<Token>> {
    let mut tokens: Vec<Token> = Vec::with_capacity(text.len() / 4);
    let (mut unclosed, mut start, mut starts_line) = (Vec::new(), 0, true);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let at = |length: usize| Span::new(start, start + length);
        let run = |part: fn(char) -> bool| rest.find(|c| !part(c)).unwrap_or(rest.len());
        let (kind, length) = match first {
            _ if first.is_whitespace() => (None, first.len_utf8()),
            '/' if rest.starts_with("//") => (None, run(|c| c != '\n')),
            '/' if rest.starts_with("/*") => {
                (None, rest[2..].find("*/").ok_or_else(|| at(2).fault("this comment is never closed"))? + 4)
            }
            '"' => {
                (Some(Kind::String), rest[1..].find('"').ok_or_else(|| at(1).fault("this string is never closed"))? + 2)
            }
            '△' => (Some(Kind::Leaf), first.len_utf8()),
            '0'..='9' => (Some(Kind::Number), run(is_name_part)),
            'a'..='z' | 'A'..='Z' | '_' => match &rest[..run(is_name_part)] {
                "t" => (Some(Kind::Leaf), 1),
                word => (Some(if KEYWORDS.contains(&word) { Kind::Word } else { Kind::Name }), word.len()),
            },
            _ => match SIGNS.iter().find(|&sign| rest.starts_with(sign)) {
                Some(sign) => (Some(Kind::Word), sign.len()),
                None if first.is_alphabetic() => {
                    let fault = at(first.len_utf8()).fault(format!("unexpected character `{first}`"));
                    return Err(fault.help("names are ASCII; other letters may stand in comments and strings"));
                }
                None => return at(first.len_utf8()).fail(format!("unexpected character `{}`", first.escape_debug())),
            },
        };
        starts_line |= first == '\n';
        if let Some(kind) = kind {
            let index = tokens.len();
            match first {
                '(' | '[' | '{' if unclosed.len() == limits::NESTING => return at(1).too_deep(),
                '(' => unclosed.push((index, ')')),
                '[' => unclosed.push((index, ']')),
                '{' => unclosed.push((index, '}')),
                ')' | ']' | '}' => match unclosed.pop() {
                    Some((opener, closer)) if closer == first => tokens[opener].partner = index as u32,
                    Some((_, closer)) => return at(1).fail(format!("expected `{closer}`, found `{first}`")),
                    None => return at(1).fail(format!("this `{first}` closes nothing")),
                },
                _ => {}
            }
            tokens.push(Token { kind, starts_line, span: at(length), partner: index as u32 });
            starts_line = false;
        }
        start += length;
    }
    if let Some(&(opener, _)) = unclosed.last() {
        return tokens[opener].span.fail(format!("this `{}` is never closed", tokens[opener].span.of(text)));
    }
    let end = tokens.last().map_or(0, |last| last.span.end);
    tokens.push(Token {
        kind: Kind::End,
        starts_line: true,
        span: Span { start: end, end },
        partner: tokens.len() as u32,
    });
    Ok(tokens)
}
