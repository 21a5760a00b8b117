//! Standard output and standard error: colour, progress, and text that stays text.

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use treecert::{Error, Event};

pub(crate) use treecert::explain::plain;

pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const UNSURE: Style = AnsiColor::Yellow.on_default().bold();

/// A shorter search shows no progress bar.
const BAR_DELAY: Duration = Duration::from_millis(300);
/// The time between lines of progress where there is no terminal.
const LINE_PERIOD: Duration = Duration::from_secs(10);

/// Styles text for one stream, unless that is no terminal or `NO_COLOR` is set.
#[derive(Clone, Copy)]
pub(crate) struct Palette(bool);

impl Palette {
    pub(crate) fn of(stream: &impl anstream::stream::RawStream) -> Palette {
        Palette(AutoStream::choice(stream) != ColorChoice::Never)
    }

    pub(crate) fn paint(self, style: Style, text: &str) -> String {
        if self.0 { format!("{style}{text}{style:#}") } else { text.into() }
    }
}

/// A reader that has gone away is no error.
pub(crate) fn written(result: io::Result<()>) -> Result<(), Error> {
    match result {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Request(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn print(text: &str) -> Result<(), Error> {
    let mut out = io::stdout().lock();
    written(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

pub(crate) fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("reports have only text for keys") + "\n"
}

/// `1 claim`, `2 claims`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 {
        ""
    } else if noun.ends_with('s') {
        "es"
    } else {
        "s"
    };
    format!("{number} {noun}{ending}")
}

pub(crate) fn note(text: &str) {
    // GitHub's runner obeys `##[` anywhere in a line, and this text may quote source.
    let text = text.replace("##[", "## [");
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

fn labelled(style: Style, label: &str, message: &str) {
    note(&format!("{} {message}", Palette::of(&io::stderr()).paint(style, label)));
}

pub(crate) fn warning(message: &str) {
    labelled(UNSURE, "warning:", &plain(message));
}

pub(crate) fn error(error: &Error) {
    let text = error.to_string();
    let message = match error {
        // A diagnostic has lines of its own.
        Error::Source(_) => Vec::from_iter(text.trim_start_matches("error: ").lines().map(plain)).join("\n"),
        _ => plain(text),
    };
    labelled(BAD, "error:", &message);
}

/// Shows the library's warnings and progress on standard error.
pub(crate) struct Listener(Mutex<Shown>);

struct Shown {
    since: Instant,
    bar: Option<ProgressBar>,
}

impl Listener {
    pub(crate) fn new() -> Listener {
        Listener(Mutex::new(Shown { since: Instant::now(), bar: None }))
    }

    pub(crate) fn hear(&self, event: Event) {
        let Ok(mut shown) = self.0.lock() else { return };
        match (event, &shown.bar) {
            (Event::Warning(message), Some(bar)) => bar.suspend(|| warning(&message)),
            (Event::Warning(message), None) => warning(&message),
            (Event::Progress { done, .. }, Some(bar)) => bar.set_position(done as u64),
            (Event::Progress { .. }, None) if shown.since.elapsed() < BAR_DELAY => {}
            (Event::Progress { done, total }, None) if io::stderr().is_terminal() => {
                let style = ProgressStyle::with_template("searching {bar:30} {pos}/{len} {elapsed}");
                let bar = ProgressBar::new(total as u64).with_style(style.expect("a fixed template"));
                shown.bar = Some(bar.with_position(done as u64));
            }
            (Event::Progress { done, total }, None) if shown.since.elapsed() >= LINE_PERIOD => {
                note(&format!("searched {done} of {}", count(total, "claim")));
                shown.since = Instant::now();
            }
            (Event::Progress { .. }, None) => {}
        }
    }

    /// Takes the progress bar away.
    pub(crate) fn clear(&self) {
        if let Some(bar) = self.0.lock().ok().and_then(|mut shown| shown.bar.take()) {
            bar.finish_and_clear();
        }
    }
}
