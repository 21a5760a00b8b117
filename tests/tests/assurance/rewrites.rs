//! Rewrites that keep a file's meaning must never turn Proved into Refuted, or the other way round.

use crate::programs::{Case, Expression, IF, LET, Sort, variable};
use crate::tiers::{REAL, Reader};
use fastrand::Rng;
use std::collections::BTreeMap;
use treecert_kernel::{Forest, Node, Tree};
use treecert_testkit::classify::{deep, evaluator};

/// A law, and each source that it makes of a case.
type Law = (&'static str, fn(&Case, &mut Reader) -> Vec<String>);

const LAWS: [Law; 6] = [
    ("renaming", |case, _| {
        vec![(0..100).fold(case.source(), |text, old| text.replace(&variable(old), &format!("w{}", 100 - old)))]
    }),
    ("extracting a let", |case, _| sources(case, extract)),
    ("inlining a let", |case, _| sources(case, inline)),
    ("reordering items", |case, _| vec![Case { reordered: true, ..case.clone() }.source()]),
    ("swapping branches under not", |case, _| sources(case, |old| swap(old, true))),
    ("folding constants", |case, reader| sources(case, |old| fold(old, reader))),
];

fn sources(case: &Case, mut change: impl FnMut(&Expression) -> Option<Expression>) -> Vec<String> {
    case.changed(&mut |old| change(old).into_iter().collect()).iter().map(Case::source).collect()
}

/// Names the first part, which is evaluated first in any case.
fn extract(old: &Expression) -> Option<Expression> {
    let (mut body, binds) = (old.clone(), 1000);
    let first = body.parts.first_mut().filter(|_| !old.form.starts_with("({X}"))?;
    let value = std::mem::replace(first, Expression::atom(first.sort, variable(binds)));
    Some(Expression { sort: old.sort, form: LET.into(), binds, parts: vec![value, body] })
}

fn inline(old: &Expression) -> Option<Expression> {
    let text = || old.parts[1].text().replace(&variable(old.binds), &old.parts[0].text());
    (old.form == LET).then(|| Expression::atom(old.sort, text()))
}

fn swap(old: &Expression, negated: bool) -> Option<Expression> {
    let [condition, yes, no] = old.parts.clone().try_into().ok().filter(|_| old.form == IF)?;
    // `is_leaf` makes a boolean of a condition that may be any tree.
    let form = if negated { "(not (is_leaf @))" } else { "@" };
    let condition = Expression { parts: vec![condition], ..Expression::atom(Sort::Bool, form) };
    Some(Expression { parts: vec![condition, no, yes], ..old.clone() })
}

fn fold(old: &Expression, reader: &mut Reader) -> Option<Expression> {
    fn spelled(forest: &Forest, tree: Tree) -> String {
        let parts: String = forest.node(tree).children().map(|part| format!(" {}", spelled(forest, part))).collect();
        if forest.node(tree) == Node::Leaf { "t".into() } else { format!("(t{parts})") }
    }
    let is_closed = !old.parts.is_empty() && !old.text().contains("_ ") && !old.text().contains("_)");
    (is_closed && !matches!(old.sort, Sort::Function | Sort::Stream)).then_some(())?;
    let case = Case { parameters: 1, bodies: [old.clone(), old.clone()], claim: "f t = t".into(), reordered: false };
    let mut problem = reader.problem(&case.source())?;
    let value = evaluator()(&mut problem.forest, problem.claim.conclusions[0].left, 10_000)?;
    Some(Expression::atom(old.sort, spelled(&problem.forest, value)))
}

/// Whether the law flips the verdict on this case, or else whether it loses it. `None` if it does not apply.
fn effect(law: &Law, case: &Case, seed: u64, reader: &mut Reader) -> Option<(bool, bool, String)> {
    let rewritten = Rng::with_seed(seed).choice((law.1)(case, reader)).filter(|source| *source != case.source())?;
    let before = REAL.verdict(&mut reader.problem(&case.source())?)?;
    let after = REAL.verdict(&mut reader.problem(&rewritten).unwrap_or_else(|| panic!("cannot read\n{rewritten}")));
    Some((after.is_some_and(|after| after != before), after.is_none(), rewritten))
}

/// For each law, how often it was tried and how often it left a settled claim Open.
fn survey(laws: &[Law], seeds: std::ops::Range<u64>) -> Result<BTreeMap<&'static str, (u64, u64)>, String> {
    let (mut counts, mut reader) = (BTreeMap::<_, (u64, u64)>::new(), Reader::default());
    for (seed, law) in seeds.flat_map(|seed| laws.iter().map(move |law| (seed, law))) {
        let case = Case::generate(seed);
        let Some((flipped, lost, _)) = effect(law, &case, seed, &mut reader) else { continue };
        if flipped {
            let case = case.shrink(&mut |case| effect(law, case, seed, &mut reader).is_some_and(|effect| effect.0));
            let rewritten = effect(law, &case, seed, &mut reader).unwrap().2;
            return Err(format!("{} flips the verdict at seed {seed}, from\n{}to\n{rewritten}", law.0, case.source()));
        }
        let count = counts.entry(law.0).or_default();
        *count = (count.0 + 1, count.1 + u64::from(lost));
        if lost {
            println!("{} leaves seed {seed} Open", law.0);
        }
    }
    Ok(counts)
}

#[test]
fn no_rewrite_flips_a_verdict() {
    let counts = deep(|| survey(&LAWS, crate::seeds(80, 5_000))).unwrap_or_else(|report| panic!("{report}"));
    println!("rewrites tried, and those that left a claim Open: {counts:?}");
    assert_eq!(counts.len(), LAWS.len(), "some law was never tried");
    assert_eq!(counts["renaming"].1, 0, "names are no part of a claim");
}

#[test]
fn a_false_law_is_cited_with_a_shrunk_file() {
    let law: Law = ("swapping branches", |case, _| sources(case, |old| swap(old, false)));
    let report = deep(|| survey(&[law], 0..500)).unwrap_err();
    assert!(
        report.starts_with("swapping branches flips the verdict") && report.contains("claim generated"),
        "{report}"
    );
}
