//! The readers and the printer, through the crate's public interface.

mod library;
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
