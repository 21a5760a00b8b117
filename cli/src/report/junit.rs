//! JUnit XML: a suite for each file, and a case for each claim and test.

use super::wording::{Item, by_file};
use quick_xml::escape::escape;
use treecert::{Report, Status};

pub(super) fn render(report: &Report) -> String {
    let files = by_file(report);
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"treecert\" {}>\n",
        counts(files.iter().flat_map(|(_, items)| items))
    );
    for (file, items) in &files {
        xml += &format!("  <testsuite name=\"{}\" {}>\n", text(file), counts(items.iter()));
        xml.extend(items.iter().map(|item| case(&text(file), item)));
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

/// Items hold no control characters, so only two more characters are outside XML.
fn text(line: &str) -> String {
    escape(line).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// Open is an error and not a skip, since it too gives an exit code other than 0.
fn counts<'a>(items: impl Iterator<Item = &'a Item<'a>> + Clone) -> String {
    let with = |status| items.clone().filter(|item| item.status == status).count();
    format!(
        "tests=\"{}\" failures=\"{}\" errors=\"{}\"",
        items.clone().count(),
        with(Status::Fails),
        with(Status::Open)
    )
}

fn case(file: &str, item: &Item) -> String {
    let (name, line) = (text(&item.name), item.location.line);
    let seconds = item.claim.map_or(0.0, |claim| claim.search_time.as_secs_f64());
    let start = format!(
        "    <testcase name=\"{name}\" classname=\"{file}\" file=\"{file}\" line=\"{line}\" time=\"{seconds:.3}\""
    );
    let tag = match item.status {
        Status::Holds => return start + "/>\n",
        Status::Open => "error",
        Status::Fails => "failure",
    };
    let (verdict, title, details) = (item.verdict, text(&item.title()), text(&item.details.join("\n")));
    format!(
        "{start}>\n      <{tag} type=\"{verdict}\" message=\"{verdict}: {title}\">{details}</{tag}>\n    </testcase>\n"
    )
}
