//! `test` lines, which are resolved with their file and run on demand.

use super::Reader;
use super::ast::Expr;
use super::guess::Guesser;
use super::lexer::condensed;
use crate::compile::Stuck;
use crate::error::{Reading, clipped};
use crate::sorts::Sort;
use crate::{FileId, Location, TestOutcome, TestResult, Workspace, limits};
use treecert_kernel::Tree;
use treecert_problem::Source;

#[derive(Debug)]
pub(crate) struct Test {
    location: Location,
    text: String,
    sides: [Source; 2],
    sort: Sort,
}

impl<'a> Reader<'_, 'a> {
    pub fn test(&mut self, left: &Expr<'a>, right: &Expr<'a>) -> Reading<()> {
        let location = self.text.locate(left.span);
        let sides = [self.source(left)?, self.source(right)?];
        let sort = Guesser::new(self.workspace, self.file).both(right, left, &Sort::unknown());
        let [left, right] =
            [left, right].map(|side| clipped(&condensed(side.span.of(self.text.content))).replace('\n', " "));
        let unit = self.workspace.unit_mut(self.file);
        unit.tests.push(Test { location, text: format!("{left} = {right}"), sides, sort });
        unit.file.tests += 1;
        Ok(())
    }
}

pub(crate) fn run_tests(workspace: &mut Workspace, file: FileId) -> Vec<TestResult> {
    let tests = std::mem::take(&mut workspace.unit_mut(file).tests);
    let run = |test: &Test| test.sides.each_ref().map(|side| workspace.value(side, limits::STEPS));
    let values: Vec<[Result<Tree, Stuck>; 2]> = tests.iter().map(run).collect();
    let printer = workspace.printer(file, &workspace.forest);
    let report = |(test, values): (&Test, [Result<Tree, Stuck>; 2])| {
        let outcome = match values {
            [Ok(left), Ok(right)] if left == right => TestOutcome::Passed,
            [Ok(_), Ok(_)] => TestOutcome::Failed,
            _ => TestOutcome::Unfinished,
        };
        let [left, right] = values.map(|value| match value {
            Ok(tree) => printer.tree_at(tree, &test.sort),
            Err(stuck) => workspace.explain(stuck, file),
        });
        TestResult { location: test.location.clone(), text: test.text.clone(), outcome, left, right }
    };
    let results = tests.iter().zip(values).map(report).collect();
    workspace.unit_mut(file).tests = tests;
    results
}
