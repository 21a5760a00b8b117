//! One page for a whole project. It holds the explanations as JSON, and its script shows them.

use crate::Explanation;

const PAGE: &str = include_str!("report/page.html");
const STYLE: &str = include_str!("report/style.css");
const SCRIPT: &str = include_str!("report/script.js");

/// A report that needs no other file and no network.
pub fn html<'a>(explanations: impl IntoIterator<Item = &'a Explanation>) -> String {
    let mut page = PAGE.replace("/* style */", STYLE);
    page += "<script type=\"application/x-ndjson\" id=\"claims\">\n";
    for explanation in explanations {
        // In JSON a `<` can only be inside a string, and without one no text can end the element.
        page += &serde_json::to_string(explanation).expect("keys are text").replace('<', "\\u003c");
        page.push('\n');
    }
    page + "</script>\n<script>\n" + SCRIPT + "</script>\n"
}
