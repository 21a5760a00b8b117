//! Proves whole claims. The type of a claim's conclusion decides how.

mod arrows;
mod bounded;
mod coinduction;
mod induction;
mod lift;
mod signatures;

use crate::branch::{Rule, Source};
use crate::expr::{Exprs, claim_weight};
use crate::graph::{End, Line, Script};
use crate::lemmas::{Draft, LemmaId};
use crate::prover::Prover;
use std::rc::Rc;
use treecert_kernel::{Claim, Forest, Former, Tree, limits};
use treecert_problem::is_typing;

/// How many claims may wait on each other.
const MAX_TASKS: usize = 256;

/// The steps that a lemma may take when no further lemma is guessed for it.
const PLAIN_STEPS: u64 = 300_000;

/// The weight of the largest guessed equation that stays in use from one stage to the next.
const MAX_KEPT_WEIGHT: u32 = 13;

/// What a unit of the kernel's work costs, in steps of the budget.
const KERNEL_COST: u64 = 4;

/// What a claim is proved for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is the user's claim, or a form of it.
    Goal,
    /// It shows that a call finishes.
    Signature,
    /// It was guessed, and may be of no use.
    Guess,
    /// Anything else.
    Lemma,
}

/// What came of the attempts on a claim.
#[derive(Clone, Copy, Debug)]
pub enum Record {
    /// It is this lemma.
    Proved(LemmaId),
    /// It is this lemma, which is not in use.
    Shelved(LemmaId),
    /// It failed this many times at this depth and level, last when there were this many laws.
    Failed { effort: (u8, u8), laws: usize, times: u8 },
}

/// A claim that is being proved, with its partners in a mutual proof.
pub struct Task {
    pub role: Role,
    pub claims: Vec<Claim>,
    /// A rule for each claim, once the proof is known to be by induction or coinduction.
    pub rules: Vec<Rc<Rule>>,
    /// The measure of each claim, while one is being tried.
    pub measures: Vec<Vec<Tree>>,
    /// The index of the claim whose proof is under way.
    pub member: usize,
    /// The sum of the variables as a measure, and whether it fell where the one being tried did not.
    pub sum: Option<(Tree, bool)>,
    /// Whether a recursive call was met that does not descend.
    pub no_descent: bool,
    /// Signatures that turned out to need this one, and that it needs.
    pub joined: Vec<Claim>,
    pub is_coinductive: bool,
    /// A goal that came up after a step, and was no instance of the claims.
    pub missed: Option<Claim>,
}

impl Task {
    /// The variable that the measure in hand starts with.
    pub fn induction_variable(&self, forest: &Forest) -> Option<u32> {
        forest.number(*self.measures.get(self.member)?.first()?)
    }
}

impl Prover {
    /// Proves a claim, guessing lemmas that nest up to `depth`.
    pub fn prove(&mut self, claim: &Claim, role: Role, depth: u8) -> Option<LemmaId> {
        if let Some(&(Record::Proved(lemma) | Record::Shelved(lemma))) = self.records.get(claim) {
            self.learn(lemma);
            return Some(lemma);
        }
        if self.is_hopeless(claim, depth) || self.tasks.len() >= MAX_TASKS || self.must_stop() {
            return None;
        }
        let (claims, rules, measures, joined) = (vec![claim.clone()], vec![], vec![], vec![]);
        let task = Task {
            role,
            claims,
            rules,
            measures,
            member: 0,
            sum: None,
            no_descent: false,
            joined,
            is_coinductive: false,
            missed: None,
        };
        self.tasks.push(task);
        let (nesting, laws) = (std::mem::take(&mut self.nesting), self.rules.laws);
        trace!(self, "prove {role:?} depth {depth}: {}", self.show_claim(claim));
        let found = match claim.conclusions[..] {
            [atom] if matches!(self.forest.former(atom.ty), Former::Arrow(..)) => {
                self.prove_pointwise(claim, role, depth)
            }
            [atom] if self.forest.layer(atom.ty).is_some() => self.coinduct(claim, depth),
            [_] => self.induct(claim, depth),
            _ => self.prove_each(claim, role, depth).or_else(|| self.induct(claim, depth)),
        };
        trace!(
            self,
            "{}",
            if found.is_some() {
                "PROVED"
            } else if self.must_stop() {
                "stopped"
            } else {
                "failed"
            }
        );
        self.tasks.pop();
        self.nesting = nesting;
        match found {
            Some(lemma) => self.learn(lemma),
            None if !self.must_stop() => self.record_failure(claim, depth, laws),
            None => {}
        }
        found
    }

    /// As [`Prover::prove`], within the steps that a lemma of this depth is worth.
    pub fn attempt(&mut self, claim: &Claim, role: Role, depth: u8) -> Option<LemmaId> {
        if role == Role::Signature && depth == 0 {
            return self.prove(claim, role, depth);
        }
        let (steps, laws) =
            ((PLAIN_STEPS << self.level.saturating_sub(1)) * u64::from(1 + depth).pow(2), self.rules.laws);
        let (found, ran_out) = self.capped(steps, |prover| (prover.prove(claim, role, depth), prover.remaining() == 0));
        self.guessed.extend(found.filter(|_| role == Role::Guess));
        if found.is_none() && ran_out && !self.must_stop() {
            self.record_failure(claim, depth, laws);
        }
        found
    }

    /// Whether a claim is being proved already, or has failed with as much to draw on as there is now.
    pub fn is_hopeless(&self, claim: &Claim, depth: u8) -> bool {
        let failed = |record: &Record| match *record {
            Record::Failed { effort, laws, times } => {
                depth <= effort.0 && self.level <= effort.1 && (laws == self.rules.laws || times > 1)
            }
            Record::Proved(_) | Record::Shelved(_) => false,
        };
        self.records.get(claim).is_some_and(failed) || self.tasks.iter().any(|task| task.claims.contains(claim))
    }

    /// Puts away the guessed lemmas that are large or have conditions. Most served one goal of a
    /// failed attempt, and would only fill later graphs. One that is asked for again comes back.
    pub fn shelve_special_lemmas(&mut self) {
        for lemma in self.rules.clear() {
            let claim = self.lemmas.claim(lemma).clone();
            let weight = claim_weight(&self.forest, &claim);
            let is_conditional = claim.premises.iter().any(|premise| !is_typing(&self.forest, premise));
            let decides_equality = claim
                .conclusions
                .iter()
                .all(|atom| !self.forest.has_call(atom.left) && !self.forest.has_call(atom.right));
            let is_special = weight > MAX_KEPT_WEIGHT || (is_conditional && !decides_equality);
            self.records.remove(&claim);
            if is_special && self.guessed.contains(&lemma) {
                self.records.insert(claim, Record::Shelved(lemma));
            } else {
                self.learn(lemma);
            }
        }
    }

    /// Lets every claim that has failed be tried again.
    pub fn forget_failures(&mut self) {
        self.records.retain(|_, record| !matches!(record, Record::Failed { .. }));
        self.plain_failures.clear();
    }

    /// Makes a lemma available to every later proof, one at an arrow in its pointwise form too.
    pub fn learn(&mut self, lemma: LemmaId) {
        let claim = self.lemmas.claim(lemma).clone();
        if claim.conclusions.is_empty() || matches!(self.records.get(&claim), Some(Record::Proved(_))) {
            return;
        }
        let rule = self.rules.prepare(&mut self.forest, &mut self.programs, Source::Lemma(lemma), &claim);
        // What a step gives follows from its stream's type, and asking for that type first would go in circles.
        if !(rule.is_signature && self.programs.is_step(self.forest.spine(rule.sides[0]).0)) {
            self.rules.add(&self.forest, lemma, rule);
        }
        self.records.insert(claim, Record::Proved(lemma));
        self.learn_pointwise(lemma);
    }

    /// Has the kernel check claims that are proved together, and gives the lemma of the first.
    fn conclude(&mut self, drafts: &[Draft]) -> Option<LemmaId> {
        let before = self.forest.work();
        self.lemmas.allowed_until = before + (self.remaining() / KERNEL_COST).clamp(100_000, limits::WORK / 4);
        let lemmas = self.lemmas.add(&mut self.forest, &self.programs, drafts);
        self.steps += (self.forest.work() - before) * KERNEL_COST / 2;
        trace!(self, "kernel: {:?}", lemmas.as_ref().err());
        let lemmas = lemmas.ok()?;
        lemmas[1..].iter().for_each(|&partner| self.learn(partner));
        lemmas.first().copied()
    }

    /// The lemma for a claim that these lines prove, with no case and no recursion.
    fn conclude_by(&mut self, claim: &Claim, lines: Vec<Line>) -> Option<LemmaId> {
        self.conclude(&[Draft { claim: claim.clone(), measure: vec![], script: Script { lines, end: End::Close } }])
    }

    /// Proves each conclusion as a claim of its own.
    fn prove_each(&mut self, claim: &Claim, role: Role, depth: u8) -> Option<LemmaId> {
        let (variables, mut lines) = (self.forest.variables(claim.variables), Vec::new());
        for &atom in &claim.conclusions {
            let lemma = self.prove(&Claim { conclusions: vec![atom], ..claim.clone() }, role, depth)?;
            lines.push(Line::Use(lemma, variables.clone()));
        }
        self.conclude_by(claim, lines)
    }

    fn record_failure(&mut self, claim: &Claim, depth: u8, laws: usize) {
        let effort = (depth, self.level);
        let times = match self.records.get(claim) {
            Some(&Record::Failed { effort: earlier, .. }) if earlier.0 > depth && earlier.1 == self.level => return,
            Some(&Record::Failed { effort: earlier, times, .. }) if earlier == effort => times + 1,
            _ => 1,
        };
        self.records.insert(claim.clone(), Record::Failed { effort, laws: laws.max(self.rules.laws), times });
    }

    /// The task in hand.
    fn task(&mut self) -> &mut Task {
        self.tasks.last_mut().expect("a claim is being proved")
    }

    /// Makes these the members of the task in hand.
    fn set_members(&mut self, claims: &[Claim]) {
        let prepare =
            |(claim, index)| self.rules.prepare(&mut self.forest, &mut self.programs, Source::Member(index), claim);
        let rules = claims.iter().zip(0..).map(prepare).collect();
        (self.task().claims, self.task().rules, self.task().sum) = (claims.to_vec(), rules, None);
    }
}
