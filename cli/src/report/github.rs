//! The workflow commands that make GitHub Actions mark a line of source.

use super::wording::{Item, by_file};
use treecert::{Report, Status};

pub(super) fn render(report: &Report) -> String {
    by_file(report).iter().flat_map(|(file, items)| items.iter().filter_map(|item| annotation(file, item))).collect()
}

fn annotation(file: &str, item: &Item) -> Option<String> {
    let level = match item.status {
        Status::Holds => return None,
        Status::Open => "warning",
        Status::Fails => "error",
    };
    let title = format!("{}: {}", item.verdict, item.title());
    let message = if item.details.is_empty() { title.clone() } else { item.details.join("\n") };
    let (file, line, column) = (property(file), item.location.line, item.location.column);
    Some(format!("::{level} file={file},line={line},col={column},title={}::{}\n", property(&title), data(&message)))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Text in which the runner finds no workflow command. It takes `::` at the start of a line for one,
/// even after spaces, and `##[` anywhere.
pub(super) fn inert(text: &str) -> String {
    let line =
        |line: &str| if line.trim_start().starts_with("::") { line.replacen("::", "./::", 1) } else { line.into() };
    text.split_inclusive('\n').map(line).collect::<String>().replace("##[", "## [")
}
