//! Each rule in the docs links to its code and its tests, and each link leads somewhere.

use crate::sandbox::root;
use std::fs::read_to_string;
use treecert_testkit::script::corpus;

fn read(path: &str) -> String {
    read_to_string(root().join(path)).unwrap()
}

/// The text and the target of each link.
fn links(page: &str) -> Vec<(&str, &str)> {
    let link =
        |(at, _): (usize, &str)| Some((&page[page[..at].rfind('[')? + 1..at], page[at + 2..].split(')').next()?));
    page.match_indices("](").filter_map(link).filter(|(_, target)| !target.contains("://")).collect()
}

/// Whether a heading's anchor leaves this out.
fn is_dropped(character: char) -> bool {
    !character.is_alphanumeric() && !"-_".contains(character)
}

/// Each link of a page that leads nowhere. One whose text is `` `name` `` must lead to a file that defines that.
fn broken_links(path: &str, page: &str) -> Vec<String> {
    let leads = |&(text, target): &(&str, &str)| {
        let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
        let file = if file.is_empty() { root().join(path) } else { root().join(path).with_file_name(file) };
        let contents = read_to_string(&file).unwrap_or_default();
        let slug =
            |line: &str| line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-").replace(is_dropped, "");
        let has_anchor =
            anchor.is_empty() || contents.lines().any(|line| line.starts_with('#') && slug(line) == anchor);
        let name = text.strip_prefix('`').and_then(|text| text.strip_suffix('`')).filter(|_| target.ends_with(".rs"));
        let defines = |name: &str| {
            name.contains(['.', '/'])
                || ["fn", "struct", "enum", "trait", "mod"].iter().any(|kind| {
                    contents.split(&format!("{kind} {name}")).skip(1).any(|rest| rest.starts_with(['(', '<', ' ']))
                })
        };
        file.exists() && has_anchor && name.is_none_or(defines)
    };
    links(page)
        .into_iter()
        .filter(|link| !leads(link))
        .map(|(text, target)| format!("{path}: [{text}]({target})"))
        .collect()
}

/// Each step of the kernel that lacks a section with links to its function and its script.
fn undocumented_steps(page: &str) -> Vec<String> {
    let source = read("kernel/src/claim.rs");
    let variants = source.split("pub enum Step {").nth(1).unwrap().split('}').next().unwrap().lines().map(str::trim);
    let steps =
        variants.filter(|line| line.starts_with(char::is_uppercase)).map(|line| line.split(['(', ',']).next().unwrap());
    let documented = |step: &String| {
        let section =
            page.split("\n### ").find(|section| section.starts_with(&format!("{step}\n"))).unwrap_or_default();
        let targets: Vec<&str> = links(section.split("\n## ").next().unwrap()).into_iter().map(|link| link.1).collect();
        targets.contains(&"../kernel/src/rules.rs")
            && targets.contains(&&*format!("../tests/corpus/rules/{step}.script"))
    };
    steps.map(str::to_lowercase).filter(|step| !documented(step)).collect()
}

#[test]
fn every_link_in_the_docs_leads_somewhere() {
    let pages =
        root().join("docs").read_dir().unwrap().map(|page| format!("docs/{}", page.unwrap().file_name().display()));
    let pages = pages.filter(|path| path.ends_with(".md")).chain(["tests/corpus/README.md".into()]);
    let pages = pages.chain(root().join("README.md").exists().then(|| "README.md".into()));
    assert_eq!(pages.flat_map(|path| broken_links(&path, &read(&path))).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_logic_page_has_every_step_rejection_and_attack() {
    let page = read("docs/logic.md");
    assert_eq!(undocumented_steps(&page), [""; 0]);
    let source = read("kernel/src/reject.rs");
    let rejections =
        source.lines().filter_map(|line| line.trim().split_once(" => \"")).map(|(name, _)| format!("`{name}`"));
    let scripts = ["rules", "attacks"].into_iter().flat_map(|folder| {
        corpus(folder).into_iter().map(move |(path, _)| format!("{folder}/{}", path.file_name().unwrap().display()))
    });
    assert_eq!(rejections.chain(scripts).filter(|name| !page.contains(name)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_missing_or_stale_link_is_seen() {
    let page = read("docs/logic.md");
    assert_eq!(undocumented_steps(&page.replace("rules/invert.script", "rules/run.script")), ["invert"]);
    for link in [
        "[a](absent.md)",
        "[a](logic.md#absent)",
        "[`absent`](../kernel/src/rules.rs)",
        "[`ru`](../kernel/src/rules.rs)",
    ] {
        assert_eq!(broken_links("docs/logic.md", link).len(), 1, "{link}");
    }
}
