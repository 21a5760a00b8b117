//! Follows the check of one certificate, and carries sampled instances of its claim through each step.

use super::findings::{Findings, Invariant};
use super::judge::{Evaluate, Judge, Truth};
use super::model::{Copier, Model, Snapshot};
use treecert_kernel::{Atom, Evidence, Forest, Former, Member, Observer, Proof, Step, Tree};

/// How many instances are carried through a proof.
const MODELS: usize = 24;
/// The steps that one real run may take.
const STEPS: u64 = 200_000;
/// The facts and symbols that may be copied for one certificate. Later events are left undecided.
const ALLOWANCE: usize = 2_000_000;

/// The goal in hand, and the instances that have reached it.
#[derive(Clone, Default)]
struct Moment {
    state: Snapshot,
    names: Vec<Tree>,
    goal: Vec<Atom>,
    models: Vec<Model>,
}

/// A step whose branches are not all done.
struct Branching {
    step: Step,
    before: Moment,
    /// For each instance, how many cases it fell in, unless that could not be decided.
    cases: Vec<Option<u32>>,
    event: (String, String),
}

/// An [`Observer`] that checks the invariants of one certificate.
pub struct Watcher {
    judge: Judge,
    copier: Copier,
    members: Vec<Member>,
    now: Moment,
    open: Vec<Branching>,
    steps: usize,
    allowance: usize,
    findings: Findings,
}

impl Watcher {
    /// Gets ready to watch the check of this evidence, in this forest.
    pub fn new(forest: &Forest, evidence: &Evidence, evaluate: Evaluate) -> Watcher {
        let (mut members, mut findings) = (Vec::new(), Findings::default());
        match evidence {
            Evidence::Proof(proved) => members.clone_from(proved),
            Evidence::Refutation(refutation) => {
                let closed = refutation.witness.iter().all(|&tree| forest.is_closed(tree));
                findings.count(
                    Invariant::WitnessIsClosed,
                    Some(closed),
                    &("the witness".into(), "the refutation".into()),
                );
            }
        }
        let (judge, (copier, now, open, steps)) = (Judge::new(forest.clone(), evaluate, STEPS), Default::default());
        Watcher { judge, copier, members, now, open, steps, allowance: ALLOWANCE, findings }
    }

    /// What was found, once the check has ended.
    pub fn finish(mut self) -> Findings {
        self.leave(0);
        self.findings
    }

    /// The goal in hand, with no instances yet, unless the allowance is used up.
    fn look(&mut self, proof: &Proof) -> Option<Moment> {
        let size = proof.state().bindings().len() + proof.state().facts().size_hint().0;
        self.allowance = self.allowance.saturating_sub(size);
        if self.allowance == 0 {
            self.findings.undecided += 1 + self.open.drain(..).count() as u64;
            return None;
        }
        let mut copy = |tree| self.copier.tree(proof.state().forest(), &mut self.judge.forest, tree);
        let goal = proof.goal().iter().map(|atom| Atom::new(atom.ty, copy(atom.left), copy(atom.right))).collect();
        let names = proof.names().iter().map(|&name| copy(name)).collect();
        Some(Moment { state: Snapshot::of(proof.state(), copy), names, goal, models: vec![] })
    }

    /// Checks that each instance is still one of the new state, and keeps those that are.
    fn carry(&mut self, before: Moment, now: &mut Moment, invariant: Invariant, event: &(String, String)) {
        self.findings.undecided += u64::from(before.models.is_empty() && !now.state.absurd);
        for mut model in before.models {
            let held = now.state.admits(&before.state, &mut self.judge, &mut model);
            self.findings.count(invariant, held, event);
            now.models.extend((held == Some(true)).then_some(model));
        }
    }

    /// Ends each branching step that is at least this deep.
    fn leave(&mut self, depth: usize) {
        for left in self.open.drain(depth.min(self.open.len())..).filter(|left| matches!(left.step, Step::Split(_))) {
            for cases in left.cases {
                self.findings.count(Invariant::CasesCover, cases.map(|cases| cases >= 1), &left.event);
                self.findings.count(Invariant::CasesDisjoint, cases.map(|cases| cases <= 1), &left.event);
            }
        }
    }

    fn enter_member(&mut self, proof: &Proof, now: &mut Moment, event: &(String, String)) {
        self.steps = 0;
        let models = self.judge.instances(&self.members[proof.member()].claim, MODELS);
        self.carry(Moment { models, ..Moment::default() }, now, Invariant::FactsStayTrue, event);
    }

    fn enter_branch(&mut self, mut parent: Branching, index: usize, now: &mut Moment, event: &(String, String)) {
        let before = &parent.before;
        let restored = match (&parent.step, index) {
            (Step::Split(_), _) => now.state.extends(&before.state) && now.names.starts_with(&before.names),
            (Step::Have(_), 1) => now.state.extends(&before.state) && now.names == before.names,
            _ => now.state == before.state && now.names == before.names,
        };
        let restored = restored && now.state.is_in_scope(&mut self.judge);
        self.findings.count(Invariant::BranchRestores, Some(restored), event);
        if let Step::Split(_) = parent.step {
            for (model, cases) in before.models.iter().zip(&mut parent.cases) {
                let mut model = model.clone();
                let fits = now.state.admits(&before.state, &mut self.judge, &mut model);
                *cases = cases.zip(fits).map(|(cases, fits)| cases + u32::from(fits));
                now.models.extend((fits == Some(true)).then_some(model));
            }
        } else {
            self.carry(before.clone(), now, Invariant::FactsStayTrue, event);
        }
        self.open.push(parent);
    }

    /// Gives the two symbols of an `Intro` some pairs that are the same at the domain.
    fn introduce(&mut self, before: &mut Moment) {
        let Former::Arrow(domain, _) = *self.judge.forest.former(before.goal[0].ty) else { return };
        let (pairs, models) = (self.judge.sample(domain).0, std::mem::take(&mut before.models));
        for index in 0..MODELS.min(models.len() * pairs.len()) {
            let (model, (x, y)) = (
                &models[index % models.len()],
                pairs[(index + index / models.len() * (models.len() - 1)) % pairs.len()],
            );
            before.models.push([&model[..], &[Some(x), Some(y)]].concat());
        }
    }

    /// Whether the measure of a recursive call is below that of its caller, on one instance.
    fn falls(&mut self, before: &Moment, model: &Model, members: [usize; 2], arguments: &[Tree]) -> Option<bool> {
        let named: Model = before.names.iter().map(|&name| self.judge.ground(name, model)).collect();
        let value = |&argument: &Tree| self.judge.ground(argument, &named).and_then(|call| self.judge.value(call));
        let values = [arguments.iter().map(value).collect(), named.clone()];
        let [new, old] = [0, 1].map(|side| {
            let size = |&tree: &Tree| self.judge.ground(tree, &values[side]).map(|tree| self.judge.forest.size(tree));
            self.members[members[side]].measure.iter().map(size).collect::<Option<Vec<u64>>>()
        });
        Some(new?.into_iter().zip(old?).find(|(new, old)| new != old).is_some_and(|(new, old)| new < old))
    }
}

impl Observer for Watcher {
    fn entered(&mut self, proof: &Proof) {
        let Some(mut now) = self.look(proof) else { return };
        let event = ("the start of a goal".into(), place(proof));
        self.leave(proof.place().len());
        match (self.open.pop(), proof.place().last()) {
            (Some(parent), Some(&index)) => self.enter_branch(parent, index, &mut now, &event),
            _ => self.enter_member(proof, &mut now, &event),
        }
        self.now = now;
    }

    fn stepped(&mut self, proof: &Proof, step: &Step) {
        let Some(mut now) = self.look(proof) else { return };
        let (mut before, event) =
            (std::mem::take(&mut self.now), (format!("step {} ({})", self.steps, name(step)), place(proof)));
        self.steps += 1;
        match step {
            Step::Split(_) | Step::Have(_) | Step::Each => {
                let cases = vec![Some(0); before.models.len()];
                return self.open.push(Branching { step: step.clone(), before, cases, event });
            }
            Step::Intro => self.introduce(&mut before),
            Step::Recurse(callee, arguments) => {
                for model in &before.models {
                    let held = self.falls(&before, model, [*callee as usize, proof.member()], arguments);
                    self.findings.count(Invariant::CallIsSmaller, held, &event);
                }
            }
            Step::Close | Step::Again(..) => {
                for model in &before.models {
                    let truth = self.judge.all(&before.goal, model);
                    let held = (truth != Truth::Unfinished).then_some(truth != Truth::False);
                    self.findings.count(Invariant::GoalIsTrue, held, &event);
                }
            }
            _ => {}
        }
        let invariant = if matches!(step, Step::Run(..)) { Invariant::RunIsReal } else { Invariant::FactsStayTrue };
        self.carry(before, &mut now, invariant, &event);
        self.now = now;
    }

    fn reached(&mut self, forest: &Forest, values: Atom) {
        let closed = forest.is_closed(values.left) && forest.is_closed(values.right);
        let event = (format!("atom {} of the path", self.steps), "the refutation".into());
        self.findings.count(Invariant::WitnessIsClosed, Some(closed), &event);
        self.steps += 1;
    }
}

fn place(proof: &Proof) -> String {
    let branches: Vec<String> = proof.place().iter().map(usize::to_string).collect();
    let within = if branches.is_empty() { String::new() } else { format!(", branch {}", branches.join(".")) };
    format!("member {}{within}", proof.member())
}

fn name(step: &Step) -> String {
    format!("{step:?}").chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_lowercase()
}
