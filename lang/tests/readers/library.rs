//! The built-in library.

use crate::disp;
use std::path::Path;
use treecert_kernel::Node;

#[test]
fn the_examples_of_each_file_pass() {
    for name in ["std/nat", "std/list", "std/stream", "std/int"] {
        let mut loaded = disp("");
        loaded.file = loaded.workspace.load(Path::new(name)).unwrap_or_else(|error| panic!("{error}"));
        loaded.passes();
    }
}

#[test]
fn trees_lists_each_tree_once_in_order_of_size() {
    let mut loaded = disp("open use \"std/stream\"");
    let (mut rest, mut seen) = (loaded.value("Trees.as_items.s_take(38)"), Vec::new());
    let forest = loaded.workspace.forest();
    while let Node::Fork(tree, later) = forest.node(rest) {
        assert!(!seen.contains(&tree));
        seen.push(tree);
        rest = later;
    }
    let counts = (1..=6).map(|size| seen.iter().filter(|&&tree| forest.size(tree) == size).count());
    assert!(counts.eq([1, 1, 2, 4, 9, 21]) && seen.is_sorted_by_key(|&tree| forest.size(tree)));
}

#[test]
fn the_honest_checker_and_the_refuter_of_the_papers_run() {
    disp(r#"
        open use "std/stream"
        Arrow :: {Dom : Tree -> Bool, Cod : Tree -> Bool, fuel : Nat, fn : Tree} -> Bool :=> {
          let members := Trees.as_items.bounded(fuel).s_filter(Dom)
          let outputs := members.s_map({arg} => fn arg)
          outputs.s_all(Cod)
        }
        test [Arrow Bool Bool 1 t, Arrow Bool Bool 25 t, Arrow Nat Nat 40 succ] = [true, false, true]

        refute :: {items : Bounded (Items Tree), holds : Tree -> Bool, probes : Nat} -> Tree :=> c_fold ({recurse, step, checked} => {
          let item := step.step_draw.yielded_item
          if (step.is_finished) { if (step.finished_result.is_spent) { pair "Open" checked } else { "Proved" } }
          else if (not step.step_draw.is_yield) { recurse step.step_rest checked }
          else if (holds item) { recurse step.step_rest (succ checked) }
          else { pair "Refuted" item }
        }) items probes
        numbers := Trees.as_items.bounded(40).s_filter(Nat)
        test refute numbers Nat zero = pair "Open" 3
        test refute numbers is_zero zero = pair "Refuted" 1
        test refute (s_from_list [true, false]) Bool zero = "Proved"
    "#)
    .passes();
}
