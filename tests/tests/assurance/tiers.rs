//! Generated claims go through every tier that can say something about them, and the tiers must agree.

use crate::programs::Case;
use crate::sandbox::root;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;
use treecert::eval::Evaluator;
use treecert::lang::Workspace;
use treecert_invariants::{Judge, Truth};
use treecert_kernel::{
    Atom, Claim, Evidence, Forest, Former, Member, Node, Refutation, Step, Tree, Type, Verdict, check,
};
use treecert_problem::{Budget, Found, Outcome, Problem};
use treecert_replay::{Encoder, Id, Replayer};
use treecert_testkit::classify::{Class, assess, deep, evaluator, judge, truth};

/// The steps of search for one claim.
const BUDGET: u64 = 300_000;
/// The steps of one run that the evaluators are compared on.
const STEPS: u64 = 5_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Reference,
    Fast,
    Symbolic,
    Honest,
    Search,
    Replay,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Disagreement {
    /// It says less than another tier knows. That is allowed, and counted.
    TooCautious(Tier),
    /// It gives a verdict that is wrong.
    TooLoose(Tier),
    /// Its value differs from that of the other two evaluators.
    Mismatch(Tier),
    /// It gives no answer at all.
    Panics(Tier),
}

/// The tiers, so that a test can put a broken one in.
#[derive(Clone, Copy)]
pub struct Tiers {
    reference: fn(&mut Forest, Tree) -> Option<Tree>,
    fast: fn(&mut Evaluator, &mut Forest, Tree) -> Option<Tree>,
    /// Whether the kernel's machine gives this value.
    symbolic: fn(&mut Forest, Tree, Tree) -> bool,
    honest: fn(&mut Judge, &Claim) -> Truth,
    search: fn(&mut Problem) -> Option<Found>,
    replay: fn(&mut Replayer, &Found, Id) -> bool,
}

pub const REAL: Tiers = Tiers {
    reference: |forest, expression| evaluator()(forest, expression, STEPS),
    // It charges a part that occurs twice only once, and so may finish where the reference does not.
    fast: |evaluator, forest, expression| evaluator.evaluate(forest, expression, &mut STEPS.clone()).ok(),
    symbolic: kernel_gives,
    honest: truth,
    search: |problem| match treecert_search::search(problem, &[], &[], &Budget::of(BUDGET)) {
        Outcome::Found(found) => Some(found),
        Outcome::Open(_) => None,
    },
    replay: |replayer, found, claim| replayer.replay(&found.objects, found.certificate, claim).is_ok(),
};

/// Reads generated files. It starts afresh now and then, so that its forest stays small.
#[derive(Default)]
pub struct Reader(Workspace, usize);

impl Reader {
    pub fn problem(&mut self, source: &str) -> Option<Problem> {
        self.1 += 1;
        if self.1.is_multiple_of(500) {
            self.0 = Workspace::default();
        }
        let file = self.0.load_text(Path::new(&format!("{}.disp", self.1)), source).ok()?;
        Some(self.0.problem(*self.0.file(file).claims.last()?))
    }
}

impl Tiers {
    /// The verdict of search and replay alone.
    pub fn verdict(&self, problem: &mut Problem) -> Option<Verdict> {
        let found = (self.search)(problem)?;
        let claim = Encoder::default().claim(&problem.forest, &problem.claim);
        Replayer::default().replay(&found.objects, found.certificate, claim).ok().map(|settled| settled.verdict())
    }

    /// The verdict, and the worst disagreement.
    fn compare(&self, case: &Case, mut problem: Problem) -> (Option<Verdict>, Option<Disagreement>) {
        let (mut honest, claim) = (judge(problem.forest.clone()), problem.claim.clone());
        let streams = problem.definitions.iter().filter(|definition| definition.name == "s_from_list");
        for (maker, items) in streams.flat_map(|maker| [(maker.tree, 0), (maker.tree, 2)]) {
            let list = (0..items).fold(Tree::LEAF, |list, _| honest.forest.fork(Tree::LEAF, list));
            let call = honest.forest.call(maker, list);
            honest.value(call).into_iter().for_each(|stream| honest.suggest(stream));
        }
        if let Some(tier) = self.odd_evaluator(&mut honest, &claim) {
            return (None, Some(Disagreement::Mismatch(tier)));
        }
        let truth = (self.honest)(&mut honest, &claim);
        let Ok(found) = catch_unwind(AssertUnwindSafe(|| (self.search)(&mut problem))) else {
            return (None, Some(Disagreement::Panics(Tier::Search)));
        };
        let Some(found) = found else {
            return (
                None,
                matches!(truth, Truth::True | Truth::False).then_some(Disagreement::TooCautious(Tier::Search)),
            );
        };
        let mut replayer = Replayer::default();
        let accepted = (self.replay)(&mut replayer, &found, Encoder::default().claim(&problem.forest, &claim));
        let Ok(evidence) = replayer.read(&found.objects, found.certificate) else {
            return (None, Some(Disagreement::TooLoose(Tier::Search)));
        };
        let verdict = if let Evidence::Proof(_) = evidence { Verdict::Proved } else { Verdict::Refuted };
        let wrong = match verdict {
            Verdict::Proved => truth == Truth::False || truth == Truth::Unfinished && !case.surely_ends(),
            Verdict::Refuted => assess(&mut judge(replayer.forest().clone()), &evidence) != Class::Sound,
        };
        let disagreement = match (wrong, accepted, verdict, truth) {
            (true, true, ..) => Some(Disagreement::TooLoose(Tier::Replay)),
            (_, false, ..) => Some(Disagreement::TooLoose(Tier::Search)),
            (.., Verdict::Refuted, Truth::True) => Some(Disagreement::TooLoose(Tier::Honest)),
            (.., Verdict::Refuted, Truth::Unknown) | (.., Truth::Unfinished) => {
                Some(Disagreement::TooCautious(Tier::Honest))
            }
            _ if treecert::watch_replay(&mut replayer, found.certificate).violations.is_empty() => None,
            _ => Some(Disagreement::TooLoose(Tier::Symbolic)),
        };
        (accepted.then_some(verdict), disagreement)
    }

    /// The evaluator that the other two outvote on some instance of the claim's left side.
    fn odd_evaluator(&self, judge: &mut Judge, claim: &Claim) -> Option<Tier> {
        let (atom, mut fast) = (claim.conclusions[0], Evaluator::default());
        let instances = judge.instances(claim, 3);
        for (round, values) in instances.iter().cycle().take(3).enumerate() {
            let (mut ty, mut call) = (atom.ty, judge.ground(atom.left, values)?);
            while let Former::Arrow(domain, codomain) = *judge.forest.former(ty) {
                let argument = judge.sample(domain).0.into_iter().cycle().nth(round + 1)?.0;
                (ty, call) = (codomain, judge.forest.call(call, argument));
            }
            let forest = &mut judge.forest;
            let Some(value) = (self.reference)(forest, call) else { continue };
            match ((self.fast)(&mut fast, forest, call), (self.symbolic)(forest, call, value)) {
                (other, true) if other == Some(value) => {}
                (_, true) => return Some(Tier::Fast),
                (Some(other), false) if other != value && (self.symbolic)(forest, call, other) => {
                    return Some(Tier::Reference);
                }
                (_, false) => return Some(Tier::Symbolic),
            }
        }
        None
    }

    /// Compares the tiers on some generated claims. Gives the counts, and stops once it has this many faults to report.
    fn survey(&self, seeds: std::ops::Range<u64>, most: usize) -> (BTreeMap<String, u64>, Vec<(Disagreement, String)>) {
        let (mut counts, mut faults, mut reader) = (BTreeMap::new(), Vec::new(), Reader::default());
        for seed in seeds {
            if faults.len() == most {
                break;
            }
            let case = Case::generate(seed);
            let problem = reader.problem(&case.source()).unwrap_or_else(|| panic!("cannot read\n{}", case.source()));
            let (verdict, disagreement) = self.compare(&case, problem);
            *counts.entry(verdict.map_or("Open".into(), |verdict| format!("{verdict:?}"))).or_default() += 1;
            match disagreement {
                Some(cautious @ Disagreement::TooCautious(_)) => {
                    *counts.entry(format!("{cautious:?}")).or_default() += 1
                }
                Some(
                    found @ (Disagreement::TooLoose(tier) | Disagreement::Mismatch(tier) | Disagreement::Panics(tier)),
                ) => {
                    let mut fails = |case: &Case| {
                        reader
                            .problem(&case.source())
                            .is_some_and(|problem| self.compare(case, problem).1 == disagreement)
                    };
                    let source = case.shrink(&mut fails).source();
                    faults.push((found, format!("{found:?} at seed {seed}, in {}\n{source}", blame(tier))));
                }
                None => {}
            }
        }
        (counts, faults)
    }
}

/// Proves that an expression has this value, by one run for each of its calls.
fn kernel_gives(forest: &mut Forest, expression: Tree, value: Tree) -> bool {
    fn runs(forest: &Forest, tree: Tree, steps: &mut Vec<Step>) {
        forest.node(tree).children().filter(|&part| forest.has_call(part)).for_each(|part| runs(forest, part, steps));
        steps.extend(if let Node::Call(f, x) = forest.node(tree) { Some(Step::Run(f, x)) } else { None });
    }
    let mut steps = Vec::new();
    runs(forest, expression, &mut steps);
    steps.push(Step::Close);
    let claim = Claim { variables: 0, premises: vec![], conclusions: vec![Atom::new(Type::TREE, expression, value)] };
    check(forest, &Evidence::Proof(vec![Member { claim, measure: vec![], steps }]), &[], None).is_ok()
}

/// A tier's source, with the last commit to it.
fn blame(tier: Tier) -> String {
    let paths: &[&str] = match tier {
        Tier::Reference => &["tests/kit/src/reference.rs"],
        Tier::Fast => &["search/eval/src"],
        Tier::Symbolic => &["kernel/src/machine.rs", "kernel/src/state.rs"],
        Tier::Honest => &["invariants/src/judge.rs", "invariants/src/members.rs"],
        Tier::Search => &["search/src", "search/refute/src"],
        Tier::Replay => &["kernel/src", "replay/src"],
    };
    let log = Command::new("git").current_dir(root()).args(["log", "-1", "--format=%h %s", "--"]).args(paths).output();
    let commit = log.map(|log| String::from_utf8_lossy(&log.stdout).trim().to_owned()).unwrap_or_default();
    format!("{} (last commit: {})", paths.join(", "), if commit.is_empty() { "unknown" } else { &commit })
}

/// A certificate for the problem's claim, whatever that is.
fn forged(problem: &Problem, proves: bool) -> Option<Found> {
    let (claim, mut encoder) = (problem.claim.clone(), Encoder::default());
    let evidence = match proves {
        true => Evidence::Proof(vec![Member { claim, measure: vec![], steps: vec![Step::Close] }]),
        false => Evidence::Refutation(Refutation {
            witness: vec![Tree::LEAF; claim.variables as usize],
            claim,
            conclusion: 0,
            path: vec![],
        }),
    };
    let certificate = encoder.certificate(&problem.forest, &evidence, &[]);
    Some(Found { certificate, objects: encoder.objects, discovered: vec![], from_battery: false })
}

#[test]
fn the_tiers_agree_on_generated_claims() {
    let seeds = crate::seeds(300, 100_000);
    let (counts, faults) = deep(|| REAL.survey(seeds.clone(), 10));
    println!("generated claims: {counts:?}");
    assert!(faults.is_empty(), "{}", Vec::from_iter(faults.into_iter().map(|fault| fault.1)).join("\n"));
    for verdict in ["Proved", "Refuted"] {
        assert!(
            counts.get(verdict).unwrap_or(&0) >= &((seeds.end - seeds.start) / 20),
            "too few claims were settled: {counts:?}"
        );
    }
}

#[test]
fn a_broken_tier_is_named_with_a_shrunk_file() {
    let broken = [
        (Disagreement::Panics(Tier::Search), Tiers { search: |_| panic!("on purpose"), ..REAL }),
        (Disagreement::Mismatch(Tier::Reference), Tiers { reference: |_, _| Some(Tree::LEAF), ..REAL }),
        (Disagreement::Mismatch(Tier::Fast), Tiers { fast: |_, _, _| Some(Tree::LEAF), ..REAL }),
        (Disagreement::Mismatch(Tier::Symbolic), Tiers { symbolic: |_, _, value| value == Tree::LEAF, ..REAL }),
        (Disagreement::TooLoose(Tier::Honest), Tiers { honest: |_, _| Truth::True, ..REAL }),
        (Disagreement::TooLoose(Tier::Search), Tiers { search: |problem| forged(problem, true), ..REAL }),
        (
            Disagreement::TooLoose(Tier::Replay),
            Tiers { search: |problem| forged(problem, true), replay: |_, _, _| true, ..REAL },
        ),
        (
            Disagreement::TooLoose(Tier::Replay),
            Tiers { search: |problem| forged(problem, false), replay: |_, _, _| true, ..REAL },
        ),
    ];
    for (expected, tiers) in broken {
        let (found, report) = deep(|| tiers.survey(0..100, 1)).1.pop().expect("the fault should be seen");
        assert_eq!(found, expected, "{report}");
        let longest = report
            .lines()
            .filter(|line| line.starts_with("f := ") || line.starts_with("rec f := "))
            .map(str::len)
            .max();
        assert!(report.contains("(last commit: ") && longest.is_some_and(|length| length < 60), "{report}");
    }
    let (counts, faults) = deep(|| Tiers { search: |_| None, ..REAL }.survey(0..20, 1));
    assert!(faults.is_empty() && counts["TooCautious(Search)"] > 0);
}

#[test]
fn a_search_that_claims_everything_gets_nothing_false_past_replay() {
    deep(|| {
        let (mut reader, mut stopped) = (Reader::default(), 0);
        for seed in 0..100 {
            for search in
                [|problem: &mut Problem| forged(problem, true), |problem: &mut Problem| forged(problem, false)]
            {
                let case = Case::generate(seed);
                let (_, disagreement) =
                    Tiers { search, ..REAL }.compare(&case, reader.problem(&case.source()).unwrap());
                assert_ne!(disagreement, Some(Disagreement::TooLoose(Tier::Replay)));
                stopped += usize::from(disagreement == Some(Disagreement::TooLoose(Tier::Search)));
            }
        }
        assert!(stopped > 100);
    });
}
