//! Places in a text, and errors that show them.

use crate::Location;
use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// A range of bytes in a [`Text`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn of(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }

    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault(Error::new(message), Some(self))
    }

    pub fn fail<T>(self, message: impl Into<String>) -> Reading<T> {
        Err(self.fault(message))
    }

    /// The error for a name that is not among the known ones, with the nearest of them.
    pub fn unknown<'a>(self, kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Fault {
        self.fault(format!("unknown {kind} `{}`", clipped(name))).suggest(name, known)
    }

    pub fn too_deep<T>(self) -> Reading<T> {
        self.fail(format!("this is nested more than {} levels deep", crate::limits::NESTING))
    }
}

/// An error, and its place in the text being read unless it has been given one already.
#[derive(Debug)]
pub(crate) struct Fault(Error, Option<Span>);

pub(crate) type Reading<T> = Result<T, Fault>;

impl Fault {
    pub fn help(mut self, help: impl Into<String>) -> Fault {
        self.0.help = Some(visible(&help.into()));
        self
    }

    /// Offers the known name that is nearest to this one, if any is near.
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Fault {
        match nearest(name, known) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    /// An error of an imported file, which points at the import if it has no place of its own.
    pub fn imported(error: Error, import: Span) -> Fault {
        let span = error.location.is_none().then_some(import);
        Fault(error, span)
    }
}

/// Why a text could not be read. It displays as a whole diagnostic, with its source line.
#[derive(Clone, Debug)]
pub struct Error {
    /// The cause, in one line.
    pub message: String,
    /// The place, unless the file could not be opened at all.
    pub location: Option<Location>,
    /// What to try, such as a near name.
    pub help: Option<String>,
    excerpt: Option<Box<Excerpt>>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error { message: visible(&message.into()), location: None, help: None, excerpt: None }
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let excerpt = self.excerpt.as_deref();
        let diagnostic = Diagnostic::error()
            .with_message(&self.message)
            .with_labels_iter(excerpt.map(|excerpt| Label::primary((), excerpt.marked.clone())))
            .with_notes_iter(self.help.iter().map(|help| format!("help: {help}")));
        let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
        let shown = term::emit_into_string(&config, excerpt.unwrap_or(&Excerpt::default()), &diagnostic);
        f.write_str(shown.map_err(|_| fmt::Error)?.trim_end())
    }
}

/// The part of one line that an error shows.
#[derive(Clone, Debug, Default)]
struct Excerpt {
    path: String,
    line: usize,
    column: usize,
    shown: String,
    marked: Range<usize>,
}

impl<'a> Files<'a> for Excerpt {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(&self.path)
    }
    fn source(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(&self.shown)
    }
    fn line_index(&self, (): (), _byte: usize) -> Result<usize, files::Error> {
        Ok(0)
    }
    fn line_number(&self, (): (), _index: usize) -> Result<usize, files::Error> {
        Ok(self.line)
    }
    fn column_number(&self, (): (), _index: usize, _byte: usize) -> Result<usize, files::Error> {
        Ok(self.column)
    }
    fn line_range(&self, (): (), _index: usize) -> Result<Range<usize>, files::Error> {
        Ok(0..self.shown.len())
    }
}

/// A text being read, which turns offsets into lines and columns.
#[derive(Debug)]
pub(crate) struct Text<'a> {
    pub content: &'a str,
    /// The last place asked for. Counting from there keeps a whole file linear.
    last: (usize, Location),
}

impl<'a> Text<'a> {
    pub fn new(path: &Path, content: &'a str) -> Text<'a> {
        Text { content, last: (0, Location { path: Arc::from(path), line: 1, column: 1 }) }
    }

    pub fn locate(&mut self, span: Span) -> Location {
        let (offset, (last, location)) = (span.start as usize, &mut self.last);
        let between = &self.content[offset.min(*last)..offset.max(*last)];
        let lines = between.bytes().filter(|&byte| byte == b'\n').count() as u32;
        let moved = |from: u32, by: u32| if offset < *last { from - by } else { from + by };
        location.line = moved(location.line, lines);
        location.column = match lines {
            0 => moved(location.column, between.chars().count() as u32),
            _ => self.content[..offset].chars().rev().take_while(|&c| c != '\n').count() as u32 + 1,
        };
        *last = offset;
        location.clone()
    }

    pub fn error(&mut self, Fault(mut error, span): Fault) -> Error {
        const CONTEXT: usize = 120;
        let Some(span) = span else { return error };
        let location = self.locate(span);
        let (before, rest) = self.content.split_at(span.start as usize);
        let before = before.rsplit('\n').next().unwrap_or_default();
        let rest = rest.split('\n').next().unwrap_or_default();
        let (marked, after) = rest.split_at(rest.len().min((span.end - span.start) as usize));
        let before = match before.char_indices().nth_back(CONTEXT) {
            Some((cut, _)) => format!("…{}", visible(&before[cut..])),
            None => visible(before),
        };
        let marked = visible(&clipped(marked));
        error.excerpt = Some(Box::new(Excerpt {
            path: visible(&location.path.to_string_lossy()),
            line: location.line as usize,
            column: location.column as usize,
            marked: before.len()..before.len() + marked.len(),
            shown: before + &marked + &visible(&clipped(after)),
        }));
        error.location = Some(location);
        error
    }
}

/// The start of a piece of the user's text, short enough for a message.
pub(crate) fn clipped(text: &str) -> String {
    text.char_indices().nth(120).map_or_else(|| text.to_owned(), |(cut, _)| format!("{}…", &text[..cut]))
}

/// The user's text without the characters that a terminal would obey.
pub(crate) fn visible(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}

fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (wanted, allowed) = (name.to_lowercase(), name.len().div_ceil(3).min(4));
    let alike = known.into_iter().filter(|other| other.len() <= 100 && other.len().abs_diff(name.len()) <= allowed);
    let (distance, near) = alike.map(|other| (strsim::osa_distance(&wanted, &other.to_lowercase()), other)).min()?;
    (distance <= allowed && distance < name.len()).then_some(near)
}

/// `1 field`, `2 fields`
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
