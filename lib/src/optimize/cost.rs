//! Counts the evaluator steps of programs of one type, on the same inputs.

use super::Cost;
use crate::Error;
use crate::witness::arrow_domains;
use treecert_eval::Evaluator;
use treecert_kernel::{Forest, Former, Node, Tree, Type};
use treecert_lang::{ClaimId, FileId, Workspace, limits};
use treecert_problem::{Problem, Transfer};
use treecert_refute::Members;

/// The sizes of generated inputs, in constructors, and how many of each size are run.
const SIZES: [usize; 4] = [4, 16, 64, 256];
const SAMPLES: usize = 3;
/// The steps of a stream that are taken for an input that was given.
const GIVEN_SIZE: usize = 64;
/// The most evaluator steps of one run.
const RUN_STEPS: u64 = 100_000_000;

/// Runs whose steps are added up.
pub(super) struct Column {
    name: String,
    /// The arguments of each run.
    runs: Vec<Vec<Tree>>,
    /// How many steps are taken of a result that is a stream.
    size: usize,
}

/// The values of the arguments in each input, in the workspace's forest.
pub(super) fn read_inputs(workspace: &mut Workspace, file: FileId, inputs: &[&str]) -> Result<Vec<Column>, Error> {
    let column = |&input: &&str| {
        workspace.compile_expression(file, input)?;
        // A fork is applied to the arguments, since a call of a leaf or a stem would be made at once.
        let (mut call, mut arguments) =
            (workspace.compile_expression(file, &format!("(t t t) {input}"))?.0, Vec::new());
        while let Node::Call(function, argument) = workspace.forest().node(call) {
            arguments
                .insert(0, Evaluator::default().evaluate(workspace.forest_mut(), argument, &mut { limits::STEPS })?);
            call = function;
        }
        Ok(Column { name: input.into(), runs: vec![arguments], size: GIVEN_SIZE })
    };
    inputs.iter().map(column).collect()
}

/// The name of each input, and the cost of each program. The programs have the type of the claim's conclusion.
pub(super) fn measure(
    workspace: &Workspace,
    claim: ClaimId,
    programs: &[Tree],
    given: Vec<Column>,
) -> (Vec<String>, Vec<Cost>) {
    let (mut problem, mut transfer) = (workspace.problem(claim), Transfer::new(workspace.forest()));
    let (ty, is_growing) = (problem.claim.conclusions[0].ty, given.is_empty());
    let mut columns = if is_growing { generate(&mut problem, ty) } else { given };
    let forest = &mut problem.forest;
    for argument in columns.iter_mut().filter(|_| !is_growing).flat_map(|column| &mut column.runs).flatten() {
        *argument = transfer.tree(forest, *argument);
    }
    let cost = |&program: &Tree| {
        let (program, mut evaluator, mut steps) = (transfer.tree(forest, program), Evaluator::default(), Vec::new());
        for column in &columns {
            let run = |arguments: &Vec<Tree>| run(&mut evaluator, forest, (program, ty), arguments, column.size);
            // What did not finish at one size is not tried at the next.
            steps.push(if is_growing && steps.last() == Some(&None) {
                None
            } else {
                column.runs.iter().map(run).sum()
            });
        }
        Cost(steps)
    };
    let costs = programs.iter().map(cost).collect();
    (columns.into_iter().map(|column| column.name).collect(), costs)
}

fn generate(problem: &mut Problem, ty: Type) -> Vec<Column> {
    let (domains, mut members) = (Vec::from_iter(arrow_domains(&problem.forest, ty)), Members::default());
    if domains.is_empty() && stream_of(&problem.forest, ty).is_none() {
        return vec![Column { name: "steps".into(), runs: vec![Vec::new()], size: 0 }];
    }
    let column = |size: usize| {
        let values: Vec<Vec<Tree>> =
            domains.iter().map(|&domain| members.of_size(problem, domain, size, SAMPLES)).collect();
        // Each argument starts at another sample, so that two of one type differ.
        let run = |sample: usize| {
            let pick =
                |(index, values): (usize, &Vec<Tree>)| values.get((sample + index) % values.len().max(1)).copied();
            values.iter().enumerate().map(pick).collect::<Option<Vec<Tree>>>()
        };
        let runs = (0..values.iter().map(Vec::len).max().unwrap_or(1)).map(run).collect::<Option<Vec<_>>>()?;
        (!runs.is_empty()).then(|| Column { name: format!("size {size}"), runs, size })
    };
    SIZES.into_iter().filter_map(column).collect()
}

/// The stream type under some refinements and quotients, and the normalizers on the way to it.
fn stream_of(forest: &Forest, mut ty: Type) -> Option<(Type, Vec<Tree>)> {
    let mut normalizers = Vec::new();
    loop {
        match *forest.former(ty) {
            Former::Codata(..) => return Some((ty, normalizers)),
            Former::Refine(base, _) => ty = base,
            Former::Quotient(base, normalizer) => {
                normalizers.push(normalizer);
                ty = base;
            }
            _ => return None,
        }
    }
}

/// The steps of one call. A stream does its work later, so some of it is then read as its type reads it.
fn run(
    evaluator: &mut Evaluator,
    forest: &mut Forest,
    (program, mut ty): (Tree, Type),
    arguments: &[Tree],
    size: usize,
) -> Option<u64> {
    let (mut call, mut left) = (program, RUN_STEPS);
    for &argument in arguments {
        call = forest.call(call, argument);
        ty = if let Former::Arrow(_, codomain) = *forest.former(ty) { codomain } else { Type::TREE };
    }
    let Some((stream, normalizers)) = stream_of(forest, ty) else {
        return evaluator.count_steps(forest, call, left).ok();
    };
    let (&Former::Codata(step, _), layer) = (forest.former(stream), forest.layer(stream)?) else { return None };
    let mut rest = Some(normalizers.into_iter().fold(call, |call, normalizer| forest.call(normalizer, call)));
    for _ in 0..size {
        let Some(next) = rest.map(|rest| forest.call(step, rest)) else { break };
        let answer = evaluator.evaluate(forest, next, &mut left).ok()?;
        rest = rest_of(forest, answer, layer, stream);
    }
    Some(RUN_STEPS - left)
}

/// The first field of a step, however deep, that is the stream again.
fn rest_of(forest: &Forest, step: Tree, layer: Type, stream: Type) -> Option<Tree> {
    let mut parts = vec![(step, layer)];
    while let Some((tree, ty)) = parts.pop() {
        if ty == stream {
            return Some(tree);
        }
        let cases = if forest.is_discrete(ty) { &[] } else { &forest.cases(ty)[..] };
        let fields =
            cases.iter().find_map(|case| Some(forest.fields(case, tree)?.into_iter().zip(case.fields.iter().copied())));
        parts.extend(fields.into_iter().flatten().rev());
    }
    None
}
