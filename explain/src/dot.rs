//! What claims rest on, as a graph for Graphviz.

use crate::{Explanation, Role, plain};
use treecert_kernel::{Map, Set};
use treecert_replay::Id;

/// Longer statements are cut.
const LABEL: usize = 120;

/// Lines as one quoted string. Graphviz gives a meaning to `\`, `"` and `&` there.
fn quoted(lines: &[&str]) -> String {
    let escaped = |line: &&str| {
        let cut: String = line.chars().take(LABEL).chain(line.chars().nth(LABEL).map(|_| '…')).collect();
        plain(cut).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    format!("\"{}\"", Vec::from_iter(lines.iter().map(escaped)).join("\\n"))
}

/// An arrow leads from each claim and lemma to the lemmas that it cites, and a dashed one from each
/// claim to the definitions that it reaches. Equations are left out.
pub fn dot<'a>(explanations: impl IntoIterator<Item = &'a Explanation>) -> String {
    let explanations: Vec<&Explanation> = explanations.into_iter().collect();
    let (mut lines, mut nodes, mut definitions) = (Vec::new(), Map::<Id, String>::default(), Map::default());
    let mut citers = Vec::new();
    for (number, claim) in explanations.iter().enumerate() {
        let colour = match (claim.holds, claim.verdict) {
            (true, _) => "#d7f0d9",
            (_, "open") => "#fcefc7",
            _ => "#f9d9d6",
        };
        let label = quoted(&[&format!("{} ({})", claim.name, claim.verdict), &claim.account.statement]);
        lines.push(format!("c{number} [label={label}, style=filled, fillcolor=\"{colour}\"]"));
        claim.certificate.inspect(|&id| _ = nodes.entry(id).or_insert(format!("c{number}")));
        citers.push((format!("c{number}"), &claim.account.cites));
        for definition in &claim.definitions {
            let fresh = definitions.len();
            let index = *definitions.entry((&definition.file, definition.line, &definition.name)).or_insert(fresh);
            lines.extend(
                (index == fresh).then(|| format!("d{index} [label={}, shape=ellipse]", quoted(&[&definition.name]))),
            );
            lines.push(format!("c{number} -> d{index} [style=dashed]"));
        }
    }
    let lemmas = explanations.iter().flat_map(|claim| &claim.lemmas).filter(|lemma| lemma.role != Role::Equation);
    for (number, lemma) in lemmas.enumerate() {
        nodes.entry(lemma.certificate).or_insert_with(|| {
            let label = Vec::from_iter(lemma.name.as_deref().into_iter().chain([&*lemma.account.statement]));
            lines.push(format!("l{number} [label={}]", quoted(&label)));
            citers.push((format!("l{number}"), &lemma.account.cites));
            format!("l{number}")
        });
    }
    for (citer, cites) in citers {
        let mut seen = Set::default();
        let cited = cites.iter().filter_map(|id| nodes.get(id)).filter(|node| seen.insert(*node));
        lines.extend(cited.map(|node| format!("{citer} -> {node}")));
    }
    let body: String = lines.iter().map(|line| format!("  {line};\n")).collect();
    format!("digraph rests_on {{\n  rankdir=LR;\n  node [shape=box, fontname=monospace];\n{body}}}\n")
}
