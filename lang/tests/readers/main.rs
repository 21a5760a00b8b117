//! The readers and the printer, through the crate's public interface.

mod errors;
mod language;
mod library;
mod limits;
mod printing;
mod problems;
mod tip;
mod vectors;

use std::path::Path;
use treecert_eval::Evaluator;
use treecert_kernel::{Forest, Tree};
use treecert_lang::{FileId, TestOutcome, Workspace};

/// A workspace with one file of interest.
struct Loaded {
    workspace: Workspace,
    file: FileId,
    evaluator: Evaluator,
}

fn load(name: &str, text: &str) -> Loaded {
    let mut workspace = Workspace::default();
    let file = workspace.load_text(Path::new(name), text).unwrap_or_else(|error| panic!("{error}"));
    Loaded { workspace, file, evaluator: Evaluator::default() }
}

fn disp(text: &str) -> Loaded {
    load("a.disp", text)
}

impl Loaded {
    fn try_value(&mut self, expression: &str) -> Option<Tree> {
        let (tree, _) =
            self.workspace.compile_expression(self.file, expression).unwrap_or_else(|error| panic!("{error}"));
        self.evaluator.evaluate(self.workspace.forest_mut(), tree, &mut 1_000_000).ok()
    }

    fn value(&mut self, expression: &str) -> Tree {
        self.try_value(expression).unwrap_or_else(|| panic!("`{expression}` does not finish"))
    }

    /// Asserts that the file has tests, and that they pass.
    fn passes(&mut self) {
        let results = self.workspace.run_tests(self.file);
        assert!(!results.is_empty());
        for result in results {
            assert_eq!(result.outcome, TestOutcome::Passed, "{result:?}");
        }
    }
}

fn ternary(forest: &Forest, root: Tree) -> String {
    let (mut text, mut waiting) = (String::new(), vec![root]);
    while let Some(tree) = waiting.pop() {
        text += &forest.node(tree).children().count().to_string();
        waiting.extend(forest.node(tree).children().rev());
    }
    text
}

/// Why a text cannot be read.
fn refusal(name: &str, text: &str) -> treecert_lang::Error {
    match Workspace::default().load_text(Path::new(name), text) {
        Ok(_) => panic!("this was read: {}", text.chars().take(300).collect::<String>()),
        Err(error) => error,
    }
}

/// Asserts that each text is refused, with a diagnostic that holds the given words.
fn refuses(name: &str, cases: &[(&str, &str)]) {
    for (text, words) in cases {
        let shown = refusal(name, text).to_string();
        assert!(shown.contains(words), "no {words:?} in\n{shown}");
    }
}

impl Loaded {
    fn claim(&self, name: &str) -> treecert_lang::ClaimId {
        let mut claims = self.workspace.file(self.file).claims.iter().copied();
        claims.find(|&claim| self.workspace.statement(claim).name == name).unwrap_or_else(|| panic!("no claim {name}"))
    }

    /// A claim as it prints from a forest of its own.
    fn printed(&self, claim: treecert_lang::ClaimId) -> String {
        let problem = self.workspace.problem(claim);
        let printer = self.workspace.claim_printer(claim, &problem.forest);
        printer.claim(&problem.claim, &self.workspace.statement(claim).variables)
    }
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
