//! Keeps what stood in the way of a claim, to say why it is Open.

use crate::branch::{Rule, Source, Standing, Stuck};
use crate::discover::Picture;
use crate::expr::{Exprs, claim_weight, equation};
use crate::graph::{Graph, Term};
use crate::prove::{Record, Role};
use crate::prover::Prover;
use crate::testing::Guess;
use treecert_kernel::{Atom, Claim, Former, Tree, Type};
use treecert_problem::{Open, Reason};

/// How many unproved guesses are shown.
pub const MAX_GUESSES: usize = 5;

/// The obstacles met so far.
#[derive(Default)]
pub struct Notes {
    /// The smallest goal of the claim itself that was given up on, by choice one for which lemmas were
    /// guessed in vain, with its rank.
    stuck: Option<((bool, u32), Open)>,
    /// A recursive call that does not descend, with the signature that it stood in the way of.
    no_descent: Option<(Claim, Open)>,
    inspected: Option<Open>,
    /// Whether some goal of the claim itself was given up on before its sides were known to finish.
    undefined: bool,
    /// A closed call that did not finish.
    pub unfinished: Option<Tree>,
    guesses: Vec<Claim>,
}

impl Prover {
    /// Notes a goal that is given up on.
    pub fn note_stuck(&mut self, g: &mut Graph, standing: &Standing, after_guessing: bool) {
        if self.tasks.last().is_none_or(|task| task.role != Role::Goal) {
            return;
        }
        let Standing::Unequal(whole, stuck, _) = *standing else {
            self.notes.undefined = true;
            return;
        };
        // Later levels split at random, and their goals say less.
        if self.level > 1 && self.notes.stuck.is_some() {
            return;
        }
        let (ty, left, right) = if let Stuck::Atom(ty, left, right) = stuck { (ty, left, right) } else { whole };
        let picture = Picture::of(self, g);
        let conclusion = Atom::new(ty, picture.expr(g, left), picture.expr(g, right));
        let guess = Guess { premises: self.context(g, &picture).conditions, conclusion };
        let open = self.describe(&picture, &guess, |_| Reason::MissingLemma);
        let weight = (!after_guessing, open.stuck.as_ref().map_or(0, |claim| claim_weight(&self.forest, claim)));
        if self.notes.stuck.as_ref().is_none_or(|(least, _)| weight < *least) {
            self.notes.stuck = Some((weight, open));
        }
    }

    /// Notes that a call inside a function's body could not be shown to finish by a hypothesis.
    pub fn note_no_descent(&mut self, g: &mut Graph, rule: &Rule, parts: &[Term]) {
        if !matches!(rule.source, Source::Member(_)) || self.signature_matches(g, rule, parts).is_empty() {
            return;
        }
        let Some(task) = self.tasks.last_mut().filter(|task| !task.no_descent) else { return };
        task.no_descent = true;
        let (first, claim) = (task.claims[0].clone(), task.claims[task.member].clone());
        if self.notes.no_descent.as_ref().is_some_and(|(earlier, _)| !self.is_proved(earlier)) {
            return;
        }
        let picture = Picture::of(self, g);
        let variables: Vec<Tree> = g.variables.iter().map(|variable| picture.expr(g, variable.term)).collect();
        let exprs: Vec<Tree> = parts.iter().map(|&part| picture.expr(g, part)).collect();
        let (outer, inner) =
            (self.forest.fill(claim.conclusions[0].left, &variables), self.forest.calls(exprs[0], &exprs[1..]));
        let premises = self.context(g, &picture).conditions;
        let guess = Guess { premises, conclusion: equation(outer, inner) };
        let mut open = self.describe(&picture, &guess, |atom| Reason::NoDescent(atom.left, atom.right));
        if let Some(stuck) = &mut open.stuck {
            stuck.conclusions[0] =
                Atom::new(claim.conclusions[0].ty, stuck.conclusions[0].left, stuck.conclusions[0].left);
        }
        if self.tasks.last().is_some_and(|task| task.role != Role::Goal) {
            open.origins.fill(None);
        }
        self.notes.no_descent = Some((first, open));
    }

    /// Notes that a program asked for the shape of a function or a stream.
    pub fn note_inspected(&mut self, g: &mut Graph, term: Term) {
        if self.notes.inspected.is_none() {
            let picture = Picture::of(self, g);
            let ty = self.known_type(g, term).unwrap_or(Type::TREE);
            let value = picture.expr(g, term);
            let guess = Guess { premises: vec![], conclusion: Atom::new(ty, value, value) };
            self.notes.inspected = Some(self.describe(&picture, &guess, |atom| Reason::Inspected(atom.left)));
        }
    }

    /// Notes guesses that passed testing and were not proved.
    pub fn note_guesses(&mut self, claims: Vec<Claim>) {
        if self.tasks.last().is_some_and(|task| task.role == Role::Goal) && !self.must_stop() {
            let new: Vec<Claim> = claims.into_iter().filter(|claim| !self.notes.guesses.contains(claim)).collect();
            self.notes.guesses.extend(new);
        }
    }

    /// Why a claim is Open, given a run that the refuter cut off, and the steps in which that must not finish.
    pub fn explain_failure(&mut self, claim: &Claim, unfinished: Option<Tree>, allowance: u64) -> Open {
        let notes = std::mem::take(&mut self.notes);

        let no_descent = notes.no_descent.filter(|(signature, _)| !self.is_proved(signature)).map(|(_, open)| open);
        // Where every call was shown to finish, a run that was cut off was merely long.
        let unfinished = unfinished
            .or(notes.unfinished)
            .filter(|_| notes.undefined || notes.stuck.is_none() || no_descent.is_some());
        let unfinished = unfinished.filter(|&run| {
            self.evaluator.get_or_insert_default().evaluate(&mut self.forest, run, &mut allowance.clone()).is_err()
        });
        let mut open = match (unfinished, no_descent, notes.inspected, notes.stuck) {
            (Some(run), ..) => Open::because(Reason::RunDoesNotFinish(run)),
            (_, Some(open), ..) | (_, _, Some(open), _) => open,
            (.., Some((_, open))) => self.blame_quotient(claim, open),
            _ => Open::because(Reason::OutOfSteps),
        };
        open.guesses = notes.guesses.into_iter().filter(|guess| !self.is_proved(guess)).collect();
        open.guesses.sort_by_cached_key(|guess| claim_weight(&self.forest, guess));
        open.guesses.truncate(2 * MAX_GUESSES);
        open
    }

    /// A claim that tests contradict, about two values that are the same in a quotient, tells them apart.
    fn blame_quotient(&mut self, claim: &Claim, open: Open) -> Open {
        let Some(claim) = self.stages(claim).pop().filter(|claim| self.tester().contradicts(claim)) else {
            return open;
        };
        let is_coarse =
            |atom: &&Atom| atom.left != atom.right && matches!(self.forest.former(atom.ty), Former::Quotient(..));
        let Some(pair) = claim.premises.iter().find(is_coarse) else { return open };
        Open {
            reason: Reason::Inspected(pair.left),
            origins: vec![None; claim.variables as usize],
            stuck: Some(claim),
            guesses: vec![],
        }
    }

    fn is_proved(&self, claim: &Claim) -> bool {
        matches!(self.records.get(claim), Some(Record::Proved(_) | Record::Shelved(_)))
    }

    fn describe(&mut self, picture: &Picture, guess: &Guess, reason: impl FnOnce(Atom) -> Reason) -> Open {
        let (claim, variables) = (self.tester().claim(guess), self.tester().variables_of(guess));
        let origin =
            |variable: &Tree| picture.origins.iter().find(|(own, _)| own == variable).and_then(|&(_, origin)| origin);
        Open {
            reason: reason(claim.conclusions[0]),
            origins: variables.iter().map(origin).collect(),
            stuck: Some(claim),
            guesses: vec![],
        }
    }
}
