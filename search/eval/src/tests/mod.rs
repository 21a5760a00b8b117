//! The evaluator against the plain reference, and at its limits.

mod programs;

use crate::machine::Thresholds;
use crate::{Evaluator, Stop, TernaryError};
use programs::Programs;
use std::path::Path;
use treecert_kernel::{Forest, Tree};
use treecert_testkit::reference;

/// `{x} => x x`
const SELF_APPLY: &str = "212200022000";

fn is_long() -> bool {
    std::env::var_os("TREECERT_LONG").is_some_and(|value| value == "1")
}

/// The reference recurses, and so does dropping its trees.
fn on_a_deep_stack(test: impl FnOnce() + Send) {
    let builder = std::thread::Builder::new().stack_size(1 << 30);
    std::thread::scope(|scope| builder.spawn_scoped(scope, test).unwrap().join().unwrap());
}

/// Evaluators that write code at the first call, at the second, and when it pays.
fn evaluators() -> [Evaluator; 3] {
    let soon = |calls| Thresholds { steps: 0, fixed_calls: calls, template_calls: calls, advance: 50_000 };
    [soon(1), soon(2), Thresholds::USUAL].map(|thresholds| {
        let mut evaluator = Evaluator::default();
        evaluator.machine.thresholds = thresholds;
        evaluator
    })
}

/// Demands the reference's value and steps, and a stop one step sooner. Says whether the call finishes.
fn agree(evaluators: &mut [Evaluator], forest: &mut Forest, call: Tree, limit: u64) -> bool {
    let mut left = limit;
    let expected = reference::evaluate(forest, call, &mut left).ok_or(Stop::Steps);
    for evaluator in evaluators {
        let mut steps = limit;
        assert_eq!((evaluator.evaluate(forest, call, &mut steps), steps), (expected, left));
        if let (Ok(_), taken @ 1..) = (expected, limit - left) {
            assert_eq!(evaluator.count_steps(forest, call, taken), Ok(taken));
            assert_eq!(evaluator.count_steps(forest, call, taken - 1), Err(Stop::Steps));
        }
    }
    expected.is_ok()
}

#[test]
fn random_calls_agree_with_the_reference_on_values_and_steps() {
    on_a_deep_stack(|| {
        let (seeds, mut finished) = (if is_long() { 2000 } else { 40 }, 0);
        for seed in 0..seeds {
            let (mut programs, mut evaluators) = (Programs::new(seed), evaluators());
            let mut earlier = Tree::LEAF;
            for kind in 0..5 {
                let arity = if kind == 4 { 7 } else { 1 + programs.below(3) };
                let function = match kind {
                    0 => programs.tree(10 + seed as u32 % 100),
                    2 => programs.mutant(earlier),
                    _ => programs.recursive(arity),
                };
                let mut limit = 20_000;
                for round in 0..100 {
                    let mut call = function;
                    for place in 0..arity {
                        let argument =
                            if place > 0 && programs.below(4) == 0 { earlier } else { programs.tree(1 + round % 25) };
                        call = programs.forest.call(call, argument);
                    }
                    // A function that keeps diverging gets fewer steps.
                    let finishes = agree(&mut evaluators, &mut programs.forest, call, limit);
                    (finished, limit) =
                        if finishes { (finished + 1, limit) } else { (finished, (limit / 16).max(200)) };
                }
                earlier = function;
            }
        }
        assert!(finished > seeds * 300, "only {finished} calls finished");
    });
}

#[test]
fn the_workloads_agree_with_the_reference_where_they_are_at_hand() {
    let folder = std::env::var_os("TREECERT_WORKLOADS").unwrap_or_default();
    let Ok(files) = Path::new(&folder).read_dir() else {
        return eprintln!("skipped: TREECERT_WORKLOADS names no folder");
    };
    on_a_deep_stack(|| {
        for input in files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("input".as_ref())) {
            let name = input.file_name().unwrap().to_str().unwrap();
            if is_long() || !name.contains(".large.") {
                let mut forest = Forest::default();
                let program = input.with_file_name(format!("{}.program", name.split('.').next().unwrap()));
                let [f, x] = [&program, &input].map(|path| std::fs::read_to_string(path).unwrap());
                let [f, x] = [f, x].map(|text| reference::from_ternary(&mut forest, &text));
                let call = forest.call(f, x);
                assert!(agree(&mut evaluators(), &mut forest, call, u64::MAX), "{name}");
            }
        }
    });
}

fn ternary(evaluator: &mut Evaluator, text: &str, mut steps: u64) -> Result<String, TernaryError> {
    let mut output = Vec::new();
    evaluator.apply_ternary(text, &mut steps, &mut output).map(|()| String::from_utf8(output).unwrap())
}

#[test]
fn a_run_that_grows_stops_at_the_memory_limit_and_the_next_one_works() {
    // {x} => t (x x)
    let grows = format!("21200{SELF_APPLY}");
    for mut evaluator in evaluators() {
        evaluator.machine.memory_limit = 1 << 20;
        let stopped = ternary(&mut evaluator, &format!("{grows}\n{grows}"), u64::MAX);
        assert!(matches!(stopped, Err(TernaryError::Stopped(Stop::Memory))), "{stopped:?}");
        assert_eq!(ternary(&mut evaluator, "22000\n110", 1).unwrap(), "110\n");
    }
}

#[test]
fn a_long_run_with_little_live_data_fits_a_small_limit() {
    // {x} => pair_fst (t x x) x, which builds a fork in each round and drops it.
    let churns = ["21", "2120", "2202200010", "21022000", "22000"].concat();
    for mut evaluator in evaluators() {
        evaluator.machine.memory_limit = 1 << 20;
        let stopped = ternary(&mut evaluator, &format!("{churns}\n{churns}"), 10_000_000);
        assert!(matches!(stopped, Err(TernaryError::Stopped(Stop::Steps))), "{stopped:?}");
    }
}

#[test]
fn a_tree_a_million_deep_is_read_run_and_written_on_a_small_stack() {
    let deep = format!("{}0\n", "1".repeat(1_000_000));
    let run = move || assert!(ternary(&mut Evaluator::default(), &format!("22000\n{deep}"), 1).unwrap() == deep);
    std::thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn bad_ternary_is_refused_with_its_place() {
    let error = |text| ternary(&mut Evaluator::default(), text, 10).unwrap_err().to_string();
    assert_eq!(error(" \n"), "there is no tree to evaluate");
    assert_eq!(error("0\n 20x"), "line 2, column 4: expected 0, 1 or 2");
    assert_eq!(error("20"), "line 1, column 3: the line ends before the tree does");
    assert_eq!(error("100"), "line 1, column 3: the tree has ended, but the line goes on");
    assert_eq!(ternary(&mut Evaluator::default(), "\u{feff}10\r\n\r\n\t0", 0).unwrap(), "200\n");
}
