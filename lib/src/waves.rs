//! The order in which claims are searched.
//!
//! Claims go in waves, and a search is offered only what earlier waves found, so no result depends
//! on the number of threads. First each claim gets a short search, after the claims that could be
//! its lemmas. What is left gets the whole budget, and gets it again whenever it has a new lemma.

use crate::attempt::{Offer, Success, attempt};
use crate::checker::{Checker, Shelved};
use crate::open::Stall;
use crate::witness::{atoms_id, domain_id, domains};
use crate::{DEFAULT_BUDGET, Event, OpenKind, aids};
use std::time::{Duration, Instant};
use treecert_invariants::{Findings, Turns};
use treecert_kernel::{Atom, Map, Set, Type, Verdict};
use treecert_lang::ClaimId;
use treecert_problem::Budget;
use treecert_replay::Id;
use treecert_search::{Side, Turn};
use treecert_store::{Entry, Notes, Row, packs};

/// The steps of the short search.
const SHORT_STEPS: u64 = DEFAULT_BUDGET / 16;

/// A claim that has no verdict, with the places where help may be found.
struct Task {
    statement: ClaimId,
    claim: Id,
    /// The hash of its `by` hints.
    hints: Id,
    programs: Vec<Id>,
    domains: Vec<Id>,
    /// The claims named in `using`.
    using: Vec<(ClaimId, Id)>,
    /// The claims that mention only its programs.
    within: Vec<(ClaimId, Id)>,
    /// Some claims that share a program with it.
    beside: Vec<(ClaimId, Id)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Short,
    Whole,
}

/// One search that is due.
struct Job<'a> {
    task: &'a Task,
    offer: Offer,
    /// The hash of all that it is given, except the battery.
    key: Id,
    battery: Id,
    steps: u64,
    time_left: Option<Duration>,
    /// How the same search ended before. Only the battery is new, so only that is tried.
    earlier: Option<Stall>,
}

fn hash(parts: impl IntoIterator<Item = Id>) -> Id {
    Id::of(&parts.into_iter().flat_map(|id| id.0).collect::<Vec<u8>>())
}

/// Puts each task in a wave after those of the earlier tasks that it should wait for.
fn waves<'a>(tasks: &[&'a Task], pass: Pass) -> Vec<Vec<&'a Task>> {
    let (mut waves, mut wave_of) = (Vec::<Vec<&Task>>::new(), Map::<Id, usize>::default());
    for &task in tasks {
        let awaited = task.using.iter().chain(task.within.iter().filter(|_| pass == Pass::Short));
        let wave = awaited.filter_map(|(_, claim)| wave_of.get(claim)).max().map_or(0, |last| last + 1);
        waves.resize_with(waves.len().max(wave + 1), Vec::new);
        waves[wave].push(task);
        wave_of.insert(task.claim, wave);
    }
    waves
}

impl Checker {
    /// Searches for those of these claims that have no verdict, and for the lemmas that they name.
    pub(crate) fn search(&mut self, claims: &[ClaimId]) {
        if self.unsettled(claims).is_empty() {
            return;
        }
        self.take_in_packed_witnesses();
        self.stated.extend(&self.project.workspace, self.project.all_claims().chain(claims.iter().copied()));
        let (mut wanted, mut seen) = (claims.to_vec(), claims.iter().copied().collect::<Set<_>>());
        let mut next = 0;
        while let Some(&claim) = wanted.get(next) {
            wanted.extend(self.project.workspace.statement(claim).using.iter().filter(|&&lemma| seen.insert(lemma)));
            next += 1;
        }
        let tasks = self.plan(wanted);
        let others: Vec<ClaimId> = tasks.iter().flat_map(Task::lemmas).map(|lemma| lemma.0).collect();
        self.gather(&tasks, &others, claims);
        let tasks = self.pending(&tasks);
        let mut progress = Progress { open: tasks.iter().map(|task| task.claim).collect(), done: Set::default() };

        let is_new = |task: &&Task| self.job(task, Pass::Whole).is_some_and(|job| job.earlier.is_none());
        let new: Vec<&Task> = tasks.iter().copied().filter(is_new).collect();
        if new.len() > 1 || !self.helpers(&new, &progress).is_empty() {
            self.pass(&new, Pass::Short, &mut progress);
            let helpers = self.plan(self.helpers(&new, &progress));
            self.gather(&helpers, &[], &[]);
            self.pass(&self.pending(&helpers), Pass::Short, &mut progress);
        }
        while self.pass(&tasks, Pass::Whole, &mut progress) {}
        for task in tasks {
            self.recollect(task);
        }
    }

    /// A task for each claim id that has no verdict, in the order of reading. Of the claims with
    /// one id, the first with hints stands for all.
    fn plan(&mut self, mut claims: Vec<ClaimId>) -> Vec<Task> {
        let workspace = &self.project.workspace;
        claims.sort_by_key(|&claim| {
            let source = workspace.statement(claim);
            (source.using.is_empty() && source.induction.is_none() && source.measure.is_empty(), claim)
        });
        let mut seen = Set::default();
        claims.retain(|&claim| {
            let id = self.claim_id(claim);
            self.settled(id).is_none() && seen.insert(id)
        });
        claims.sort_unstable();
        self.stated.extend(&self.project.workspace, claims.iter().copied());
        claims.into_iter().map(|claim| self.task(claim)).collect()
    }

    fn task(&mut self, statement: ClaimId) -> Task {
        let (workspace, encoder) = (&self.project.workspace, &mut self.encoder);
        let (forest, source) = (workspace.forest(), workspace.statement(statement));
        let reached = aids::reached(workspace, statement);
        let (using, (within, beside)) = (source.using.clone(), self.stated.candidates(statement, &reached));
        let programs = reached.into_iter().map(|tree| encoder.program(forest, tree)).collect();
        let domains = domains(forest, &source.claim).into_iter().map(|ty| domain_id(encoder, forest, ty)).collect();
        let measure = source.measure.iter().map(|&tree| Atom::new(Type::TREE, tree, tree)).collect();
        let hints = hash([atoms_id(encoder, forest, measure), Id::of(format!("{:?}", source.induction).as_bytes())]);
        let [using, within, beside] = [using, within, beside]
            .map(|claims| claims.into_iter().map(|claim| (claim, self.claim_id(claim))).collect());
        Task { statement, claim: self.claim_id(statement), hints, programs, domains, using, within, beside }
    }

    /// Reads what may help these tasks, and the certificates of some other claims. Then it asks the
    /// remote for all that is still missing.
    fn gather(&mut self, tasks: &[Task], others: &[ClaimId], looked_up: &[ClaimId]) {
        if tasks.is_empty() {
            return;
        }
        let looked_up: Set<Id> = self.unsettled(looked_up).into_iter().collect();
        let mut others = self.unsettled(others);
        others.retain(|claim| !looked_up.contains(claim));
        let (mut shelved, mut objects) = (Shelved::default(), Default::default());
        self.keeper.read(|view| {
            for task in tasks {
                self.learned.load(view, &task.programs, &task.domains, &mut objects)?;
                let notes = view.notes(Notes::Open, task.claim)?.into_iter().filter(|_| !self.options.retry);
                let stalls = notes.filter_map(|(key, bytes)| Some((key, Stall::from_bytes(&bytes)?)));
                self.standings.entry(task.claim).or_default().remembered = stalls.collect();
            }
            shelved.read(view, &others)
        });
        packs::merge_objects(&mut self.objects, objects);
        self.take_in(&others, shelved);
        others.extend(looked_up);
        others.retain(|&claim| self.settled(claim).is_none());
        self.ask_remote(&others);
    }

    fn pending<'a>(&self, tasks: &'a [Task]) -> Vec<&'a Task> {
        tasks.iter().filter(|task| self.settled(task.claim).is_none()).collect()
    }

    /// The claims that nobody asked for, such as imported ones, that could be lemmas for these tasks.
    fn helpers(&self, tasks: &[&Task], progress: &Progress) -> Vec<ClaimId> {
        let lemmas = tasks.iter().filter(|task| self.settled(task.claim).is_none()).flat_map(|task| &task.within);
        let untried = |claim: Id| self.standings.get(&claim).is_none_or(|s| s.settled.is_none() && s.stall.is_none());
        lemmas.filter(|(_, claim)| untried(*claim) && !progress.open.contains(claim)).map(|lemma| lemma.0).collect()
    }

    /// What a task would be given now, and the key of that.
    fn offer(&self, task: &Task, pass: Pass) -> (Vec<Entry>, u64, Id) {
        let steps = if pass == Pass::Short { self.options.budget.min(SHORT_STEPS) } else { self.options.budget };
        let stated = task.using.iter().chain(&task.within).chain(task.beside.iter().filter(|_| pass == Pass::Whole));
        let proved =
            stated.filter_map(|lemma| self.settled(lemma.1)).filter(|found| found.verdict() == Verdict::Proved);
        let mut lemmas: Vec<Entry> = proved.map(|found| (found.claim(), found.certificate())).collect();
        lemmas.extend(self.learned.lemmas(&task.programs));
        let mut seen = Set::default();
        lemmas.retain(|lemma| seen.insert(lemma.0));
        let mut claims: Vec<Id> = seen.into_iter().collect();
        claims.sort_unstable();
        let settings = Id::of(format!("{} {steps}", env!("CARGO_PKG_VERSION")).as_bytes());
        (lemmas, steps, hash([settings, task.hints].into_iter().chain(claims)))
    }

    /// The search that a task is due, unless it could only end as one has before.
    fn job<'a>(&self, task: &'a Task, pass: Pass) -> Option<Job<'a>> {
        let standing = self.standings.get(&task.claim);
        let time_left = self.options.timeout.map(|all| all.saturating_sub(standing.map_or(Duration::ZERO, |s| s.time)));
        let has_stalled = standing.is_some_and(|standing| standing.stall.is_some());
        if self.settled(task.claim).is_some() || (has_stalled && time_left == Some(Duration::ZERO)) {
            return None;
        }
        let (lemmas, steps, key) = self.offer(task, pass);
        let (witnesses, refutations): (Vec<Id>, _) = self.learned.battery(&task.domains).into_iter().unzip();
        let battery = hash(witnesses);
        let earlier = standing.and_then(|standing| standing.stall_under(key));
        if earlier.is_some_and(|stall| stall.battery == battery.0) {
            return None;
        }
        let (offer, steps) = match earlier {
            Some(_) => (Offer { lemmas: Vec::new(), battery: refutations }, 0),
            None => (Offer { lemmas, battery: refutations }, steps),
        };
        Some(Job { task, offer, key, battery, steps, time_left, earlier: earlier.cloned() })
    }

    /// Has a task that was not searched show what is remembered of it.
    fn recollect(&mut self, task: &Task) {
        let (key, cancelled) = (self.offer(task, Pass::Whole).2, self.options.is_cancelled());
        let standing = self.standings.entry(task.claim).or_default();
        match standing.stall_under(key) {
            Some(stall) => standing.stall = Some((key, stall.clone())),
            None if cancelled => standing.stall = None,
            None => {}
        }
    }

    /// Gives each of these tasks the search that it is due. It tells whether any was settled.
    fn pass(&mut self, tasks: &[&Task], pass: Pass, progress: &mut Progress) -> bool {
        let (mut settled_any, mut witnesses) = (false, Vec::new());
        for wave in waves(tasks, pass) {
            let jobs: Vec<Job> = wave.into_iter().filter_map(|task| self.job(task, pass)).collect();
            for (index, ended, time, invariants) in self.run(&jobs, pass, progress) {
                let (job, standing) = (&jobs[index], self.standings.entry(jobs[index].task.claim).or_default());
                standing.time += time;
                standing.invariants.add(invariants);
                let success = match ended {
                    Ok(success) => success,
                    Err(stall) => {
                        standing.searched |= job.steps > 0;
                        standing.stall = Some((job.key, stall));
                        continue;
                    }
                };
                settled_any = true;
                standing.settled = Some(success.settled);
                standing.from_battery = success.from_battery;
                standing.searched |= !success.from_battery;
                packs::merge_objects(&mut self.objects, success.objects);
                for row in success.rows {
                    // They wait for the end of the pass, since a short search finds a smaller witness sooner.
                    if let Row::Witness(_) = row { witnesses.push(row) } else { self.learned.add(row) }
                }
            }
        }
        witnesses.into_iter().for_each(|row| self.learned.add(row));
        settled_any
    }

    /// Runs one wave. Results go to the store as they come, and back in the order of the jobs.
    fn run(
        &mut self,
        jobs: &[Job],
        pass: Pass,
        progress: &mut Progress,
    ) -> Vec<(usize, Result<Success, Stall>, Duration, Findings)> {
        let (options, keeper, mut results) = (&self.options, &mut self.keeper, Vec::new());
        let work = |replayer: &mut _, job: &Job| {
            let start = Instant::now();
            if options.is_cancelled() {
                return None;
            }
            let deadline = job.time_left.and_then(|left| start.checked_add(left));
            let budget = Budget { steps: job.steps, deadline, cancelled: options.cancelled.clone() };
            let problem = (self.project.workspace.problem(job.task.statement), job.task.claim);
            let mut turns = options.check_invariants.then(|| Turns::within(job.steps));
            let mut watch = |turn: Turn| {
                turns.iter_mut().for_each(|turns| turns.turn(turn.side == Side::Prover, turn.steps, turn.other_waits));
            };
            let ended = attempt(replayer, &self.objects, problem, &job.offer, &budget, &mut watch);
            let cut_short = budget.interrupted();
            let ended = match ended.map_err(|stall| job.earlier.clone().unwrap_or(stall)) {
                Err(_) if options.is_cancelled() => return None,
                Err(mut stall) => {
                    stall.battery = job.battery.0;
                    if cut_short && stall.kind == OpenKind::OutOfSteps {
                        stall.kind = OpenKind::OutOfTime;
                    }
                    Err(stall)
                }
                success => success,
            };
            Some((ended, cut_short, start.elapsed(), turns.unwrap_or_default().findings))
        };
        self.crew.stream(jobs, work, |received| {
            if let Some((index, Some((ended, cut_short, time, invariants)))) = received {
                let (claim, is_last) = (jobs[index].task.claim, pass == Pass::Whole || options.budget <= SHORT_STEPS);
                match &ended {
                    Ok(success) => {
                        keeper
                            .changes
                            .extend(success.objects.iter().map(|(&id, bytes)| Row::Object(id, bytes.clone())));
                        keeper.changes.extend(success.rows.iter().cloned());
                    }
                    Err(stall) if is_last && !cut_short && options.budget > 0 => {
                        keeper.changes.put(Row::Note(Notes::Open, claim, jobs[index].key, stall.to_bytes()))
                    }
                    Err(_) => {}
                }
                progress.done.extend(((ended.is_ok() || is_last) && progress.open.contains(&claim)).then_some(claim));
                results.push((index, ended, time, invariants));
            }
            keeper.save_if_due();
            (options.listener)(Event::Progress { done: progress.done.len(), total: progress.open.len() });
        });
        results.sort_unstable_by_key(|result| result.0);
        results
    }
}

impl Task {
    fn lemmas(&self) -> impl Iterator<Item = &(ClaimId, Id)> {
        self.using.iter().chain(&self.within).chain(&self.beside)
    }
}

/// The claims that needed a search, and those that are done with.
struct Progress {
    open: Set<Id>,
    done: Set<Id>,
}
