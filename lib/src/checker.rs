//! Settles a project's claims from the certificates at hand, and reports on them.

use crate::aids::{Learned, Stated};
use crate::crew::Crew;
use crate::keeper::Keeper;
use crate::open::Stall;
use crate::sharing;
use crate::upkeep::{self, Upkeep};
use crate::vet::{Source, Vetted, index_rows, vet};
use crate::{Absence, ClaimReport, Counterexample, Error, Finding, ObjectMap, OpenKind, Options, Project, Report};
use std::path::{Component, PathBuf};
use std::time::Duration;
use treecert_kernel::{Map, Set, Verdict};
use treecert_lang::{ClaimId, Workspace};
use treecert_replay::{Encoder, Fault, Id, Kind, Object, Pack, Replayer, Settled, limits};
use treecert_store::{Entry, Label, Row, View, packs};

/// Checks and replays the claims of one project, and keeps what it has learned for later calls.
pub struct Checker {
    /// The source. Files and claims may be added to it at any time.
    pub project: Project,
    pub(crate) options: Options,
    pub(crate) crew: Crew,
    pub(crate) keeper: Keeper,
    pub(crate) objects: ObjectMap,
    /// The encoder of the workspace's forest.
    pub(crate) encoder: Encoder,
    pub(crate) stated: Stated,
    pub(crate) learned: Learned,
    pub(crate) standings: Map<Id, Standing>,
    ids: Map<ClaimId, Id>,
    /// The entries of the pack in the options, once it is read.
    pub(crate) packed: Option<Pack>,
    /// Entries that have been replayed, but not yet asked for.
    pub(crate) ahead: Map<Entry, Settled>,
}

/// All that is known of one claim id.
#[derive(Default)]
pub(crate) struct Standing {
    pub(crate) settled: Option<Settled>,
    /// The certificates that were offered for it and failed.
    pub(crate) rejected: Vec<(Id, Fault)>,
    /// How its last search ended, under the key of what that was given.
    pub(crate) stall: Option<(Id, Stall)>,
    /// How its searches in earlier runs ended.
    pub(crate) remembered: Vec<(Id, Stall)>,
    pub(crate) searched: bool,
    pub(crate) from_battery: bool,
    pub(crate) time: Duration,
    pub(crate) invariants: crate::Findings,
}

impl Standing {
    /// How a search under this key ended, in this run or an earlier one.
    pub(crate) fn stall_under(&self, key: Id) -> Option<&Stall> {
        self.stall.iter().chain(&self.remembered).find(|stall| stall.0 == key).map(|stall| &stall.1)
    }
}

/// The certificates that the store names for some claims.
#[derive(Default)]
pub(crate) struct Shelved {
    entries: Vec<Entry>,
    objects: ObjectMap,
}

impl Shelved {
    pub(crate) fn read(&mut self, view: &View, claims: &[Id]) -> Result<(), treecert_store::Error> {
        for &claim in claims {
            self.entries.extend(view.entries(Some(claim))?);
        }
        view.gather(self.entries.iter().map(|entry| entry.1), &mut self.objects)
    }
}

impl Checker {
    /// A checker that has read nothing yet.
    pub fn new(project: Project, options: Options) -> Checker {
        Checker {
            project,
            crew: Crew::new(options.jobs),
            keeper: Keeper::new(&options),
            options,
            objects: ObjectMap::new(),
            encoder: Encoder::default(),
            stated: Stated::default(),
            learned: Learned::default(),
            standings: Map::default(),
            ids: Map::default(),
            packed: None,
            ahead: Map::default(),
        }
    }

    /// Runs the project's tests and checks its claims. See [`check_claims`](Self::check_claims).
    pub fn check(&mut self) -> Report {
        let claims = self.project.claims().to_vec();
        Report { claims: self.check_claims(&claims), tests: self.project.run_tests() }
    }

    /// Replays what the pack, the store and the remote have for these claims, and searches for the
    /// rest. The store has all that was found before this returns.
    pub fn check_claims(&mut self, claims: &[ClaimId]) -> Vec<ClaimReport> {
        if self.options.pack.as_ref().is_some_and(|path| path.exists())
            && let Err(error) = self.read_pack()
        {
            self.options.warn(error);
        }
        let unsettled = self.unsettled(claims);
        let (mut shelved, mut labels) = (Shelved::default(), self.labels(claims));
        self.keeper.read(|view| {
            for label in std::mem::take(&mut labels) {
                let known = view.labels(Some((&label.file, &label.name)))?;
                labels.extend((!known.contains(&label)).then_some(label));
            }
            shelved.read(view, &unsettled)
        });
        self.take_in(&unsettled, shelved);
        self.search(claims);
        labels.retain(|label| self.settled(label.claim).is_some());
        self.keeper.changes.extend(labels.into_iter().map(Row::Label));
        self.keeper.save();
        self.reports(claims, |_| None)
    }

    /// Runs the project's tests, and replays a certificate for each claim: from the pack if the
    /// options name one, and otherwise from the store. It never searches and keeps nothing.
    pub fn replay(&mut self) -> Result<Report, Error> {
        let claims = self.project.claims().to_vec();
        Ok(Report { claims: self.replay_claims(&claims)?, tests: self.project.run_tests() })
    }

    /// The same for these claims, with no tests.
    pub fn replay_claims(&mut self, claims: &[ClaimId]) -> Result<Vec<ClaimReport>, Error> {
        let unsettled = self.unsettled(claims);
        if self.options.pack.is_some() {
            self.read_pack()?;
            self.replay_entries(&self.packed_entries(&unsettled));
            let stale = !self.unsettled(claims).is_empty() && self.has_strays();
            return Ok(self.reports(claims, |_| Some(if stale { Absence::PerhapsStale } else { Absence::NeverMade })));
        }
        let (mut shelved, mut stale, labels) = (Shelved::default(), Set::default(), self.labels(claims));
        self.options.open_store()?.read(|view| {
            shelved.read(view, &unsettled)?;
            let present: Set<Id> = shelved.entries.iter().map(|entry| entry.0).collect();
            for (&claim, label) in claims.iter().zip(&labels).filter(|(_, label)| !present.contains(&label.claim)) {
                let earlier = view.labels(Some((&label.file, &label.name)))?;
                stale.extend(earlier.iter().any(|old| old.claim != label.claim).then_some(claim));
            }
            Ok(())
        })?;
        packs::merge_objects(&mut self.objects, shelved.objects);
        self.replay_entries(&shelved.entries);
        Ok(self.reports(claims, |claim| Some(if stale.contains(&claim) { Absence::Stale } else { Absence::NeverMade })))
    }

    /// The pack of these claims' certificates. The same certificates give the same bytes.
    pub fn pack(&self, claims: &[ClaimReport]) -> Pack {
        let settled = claims.iter().filter_map(|claim| claim.finding.settled());
        packs::of(settled.map(|settled| (settled.claim(), settled.certificate())), &self.objects)
    }

    /// The same, with what the pack in the options holds for the project's other claims, so that a
    /// check of some claims can replace that file.
    pub fn updated_pack(&mut self, claims: &[ClaimReport]) -> Pack {
        let (workspace, reported) = (&self.project.workspace, Set::from_iter(claims.iter().map(|claim| claim.claim)));
        let stated = Vec::from_iter(self.project.files().iter().flat_map(|&file| workspace.file(file).claims.clone()));
        let ids = stated.into_iter().map(|claim| self.claim_id(claim));
        let others: Vec<Id> = ids.filter(|claim| !reported.contains(claim)).collect();
        let mut pack = self.pack(claims);
        packs::add(&mut pack, self.packed_entries(&others), &self.objects);
        pack
    }

    /// Every object that was read or found so far.
    pub fn objects(&self) -> &ObjectMap {
        &self.objects
    }

    /// The workspace, and a replayer that has accepted this certificate with all its lemmas.
    pub fn replayer(&mut self, certificate: Id) -> Result<(&Workspace, &mut Replayer), Fault> {
        self.crew.first().settle(&self.objects, certificate)?;
        Ok((&self.project.workspace, self.crew.first()))
    }

    /// Does some work for each claim, on all threads. The replayer that it gets has accepted the
    /// claim's certificate, if there is one.
    pub fn map_replayed<R: Send>(
        &mut self,
        claims: &[ClaimReport],
        work: impl Fn(&Workspace, &mut Replayer, &ClaimReport) -> R + Sync,
    ) -> Vec<R> {
        self.crew.map(claims, |replayer, claim| {
            claim.finding.settled().inspect(|&settled| accept_again(replayer, &self.objects, settled));
            work(&self.project.workspace, replayer, claim)
        })
    }

    /// The id of a claim of the source. Names, comments and layout are no part of it.
    pub fn claim_id(&mut self, claim: ClaimId) -> Id {
        let workspace = &self.project.workspace;
        let compute = || self.encoder.claim(workspace.forest(), &workspace.statement(claim).claim);
        *self.ids.entry(claim).or_insert_with(compute)
    }

    /// Drops from the store all that the project and its imports do not need, except the battery.
    pub fn gc(&mut self, dry_run: bool) -> Result<Upkeep, Error> {
        let claims: Vec<ClaimId> = self.project.all_claims().collect();
        let trees: Set<_> =
            claims.iter().flat_map(|&claim| crate::aids::reached(&self.project.workspace, claim)).collect();
        let programs =
            trees.into_iter().map(|tree| self.encoder.program(self.project.workspace.forest(), tree)).collect();
        upkeep::gc(&claims.into_iter().map(|claim| self.claim_id(claim)).collect(), &programs, dry_run, &self.options)
    }

    pub(crate) fn settled(&self, claim: Id) -> Option<Settled> {
        self.standings.get(&claim)?.settled
    }

    /// The ids of those of these claims that have no verdict yet, each once.
    pub(crate) fn unsettled(&mut self, claims: &[ClaimId]) -> Vec<Id> {
        let mut ids: Vec<Id> = claims.iter().map(|&claim| self.claim_id(claim)).collect();
        let mut seen = Set::default();
        ids.retain(|&id| self.settled(id).is_none() && seen.insert(id));
        ids
    }

    fn labels(&mut self, claims: &[ClaimId]) -> Vec<Label> {
        let label = |&claim: &ClaimId| {
            let (claim, statement) = (self.claim_id(claim), self.project.workspace.statement(claim));
            let file: PathBuf =
                statement.location.path.components().filter(|part| *part != Component::CurDir).collect();
            Label { file: file.display().to_string(), name: statement.name.clone(), claim }
        };
        claims.iter().map(label).collect()
    }

    pub(crate) fn read_pack(&mut self) -> Result<(), Error> {
        if let (None, Some(path)) = (&self.packed, &self.options.pack) {
            let mut pack = packs::read(path)?;
            packs::merge_objects(&mut self.objects, std::mem::take(&mut pack.objects));
            self.packed = Some(pack);
        }
        Ok(())
    }

    fn packed_entries(&self, claims: &[Id]) -> Vec<Entry> {
        let Some(pack) = &self.packed else { return Vec::new() };
        let filed = |&claim: &Id| pack.entries.range((claim, Id([0; 32]))..=(claim, Id([0xff; 32])));
        claims.iter().flat_map(filed).copied().collect()
    }

    /// Whether the pack has a certificate for a claim that is nowhere in the source.
    fn has_strays(&mut self) -> bool {
        let claims: Vec<ClaimId> = self.project.all_claims().collect();
        let stated: Set<Id> = claims.into_iter().map(|claim| self.claim_id(claim)).collect();
        self.packed.iter().flat_map(|pack| &pack.entries).any(|entry| !stated.contains(&entry.0))
    }

    /// Settles each claim by the first of its entries that replays. Those of one claim stand together.
    /// Once its bad ones have wasted a pack's allowance of work, the rest are not tried.
    fn replay_entries(&mut self, entries: &[Entry]) {
        let by_claim = entries.chunk_by(|one, other| one.0 == other.0);
        let offers: Vec<&[Entry]> = by_claim.filter(|offer| self.settled(offer[0].0).is_none()).collect();
        let replay = |replayer: &mut Replayer, offer: &&[Entry]| {
            let (mut rejected, allowed) = (Vec::new(), replayer.forest().work() + limits::EXCESS_WORK);
            for entry @ &(claim, certificate) in *offer {
                let known = self.ahead.get(entry).copied();
                match known.map_or_else(|| replayer.replay(&self.objects, certificate, claim), Ok) {
                    Ok(settled) => return (Some(settled), rejected),
                    Err(fault) => rejected.push((certificate, fault)),
                }
                if replayer.forest().work() > allowed {
                    break;
                }
            }
            (None, rejected)
        };
        for (offer, (settled, rejected)) in offers.iter().zip(self.crew.map(&offers, replay)) {
            let standing = self.standings.entry(offer[0].0).or_default();
            standing.settled = settled;
            standing.rejected.extend(rejected);
        }
    }

    /// Settles the claims of a pack that was replayed on its way here, and has the store follow.
    fn take_in_vetted(&mut self, pack: Pack, settled: Vec<Settled>) {
        packs::merge_objects(&mut self.objects, pack.objects);
        self.ahead.extend(settled.into_iter().map(|found| ((found.claim(), found.certificate()), found)));
        self.replay_entries(&Vec::from_iter(pack.entries.iter().copied()));
        self.adopt(pack.entries.into_iter());
    }

    /// Settles what the pack and the store can, and has the store follow. The pack comes first, so
    /// that writing it again changes only what has changed.
    pub(crate) fn take_in(&mut self, claims: &[Id], shelved: Shelved) {
        // A good copy in the pack would otherwise hide the damage, and leave it in the store.
        for (&id, stored) in &shelved.objects {
            if let Some(good) = self.objects.get(&id).filter(|&known| known != stored && Id::of(known) == id) {
                self.options.warn(format!("object {id} in the store was damaged, and is replaced"));
                self.keeper.changes.put(Row::Object(id, good.clone()));
            }
        }
        packs::merge_objects(&mut self.objects, shelved.objects);
        let packed = self.packed_entries(claims);
        self.replay_entries(&packed);
        self.replay_entries(&shelved.entries);
        let in_store: Set<Entry> = shelved.entries.into_iter().collect();
        self.adopt(packed.into_iter().filter(|entry| !in_store.contains(entry)));
        for &claim in claims {
            for (certificate, fault) in self.standings.get_mut(&claim).into_iter().flat_map(|s| s.rejected.drain(..)) {
                let stored = in_store.contains(&(claim, certificate));
                self.options.warn(format!(
                    "a certificate in the {} does not replay: {fault}",
                    ["pack", "store"][usize::from(stored)]
                ));
                if stored {
                    self.keeper.changes.remove(Row::Entry((claim, certificate)));
                }
            }
        }
    }

    /// Has the battery take in the witnesses that the pack holds against claims that have changed.
    pub(crate) fn take_in_packed_witnesses(&mut self) {
        let is_refutation = |id: Id| {
            let object = self.objects.get(&id).and_then(|bytes| Object::read(id, bytes).ok());
            object.is_some_and(|object| object.kind == Kind::Refutation)
        };
        let packed = self.packed.iter().flat_map(|pack| &pack.entries).copied();
        let strays = packed.filter(|entry| self.settled(entry.0).is_none() && is_refutation(entry.1));
        let Vetted { pack, settled, .. } = vet(packs::of(strays, &self.objects), Source::Outside, self.options.jobs);
        self.take_in_vetted(pack, settled);
    }

    /// Settles what the remote can.
    pub(crate) fn ask_remote(&mut self, claims: &[Id]) {
        let Some(address) = self.options.remote.as_ref().filter(|_| !claims.is_empty()) else { return };
        match sharing::ask(address, &claims.iter().copied().collect(), &self.options) {
            Ok((pack, settled)) => self.take_in_vetted(pack, settled),
            Err(error) => {
                self.options.warn(format!("{error}. This check goes on without it"));
                self.options.remote = None;
            }
        }
    }

    /// Copies into the store those of these entries that settled their claims.
    fn adopt(&mut self, entries: impl Iterator<Item = Entry>) {
        let used = |entry: Entry| self.settled(entry.0).filter(|settled| settled.certificate() == entry.1);
        let settled: Vec<Settled> = entries.filter_map(used).collect();
        let rows = self.crew.map(&settled, |replayer, &settled| {
            if settled.verdict() == Verdict::Refuted {
                accept_again(replayer, &self.objects, settled);
            }
            index_rows(replayer, settled)
        });
        let objects =
            packs::of(settled.iter().map(|found| (found.claim(), found.certificate())), &self.objects).objects;
        self.keeper.changes.extend(objects.into_iter().map(|(id, bytes)| Row::Object(id, bytes)));
        for row in rows.into_iter().flatten() {
            self.keeper.changes.put(row.clone());
            self.learned.add(row);
        }
    }

    /// For a replay, `absence` tells why a claim has no certificate. For a check it gives `None`.
    fn reports(&mut self, claims: &[ClaimId], absence: impl Fn(ClaimId) -> Option<Absence> + Sync) -> Vec<ClaimReport> {
        let (workspace, options, untried) = (&self.project.workspace, &self.options, Standing::default());
        let interrupted = Stall::bare(OpenKind::Interrupted, String::new());
        self.crew.map(claims, |replayer, &statement| {
            let (source, claim) = (workspace.statement(statement), self.ids[&statement]);
            let standing = self.standings.get(&claim).unwrap_or(&untried);
            let mut invariants = standing.invariants.clone();
            if let Some(settled) = standing.settled.filter(|_| options.check_invariants) {
                accept_again(replayer, &self.objects, settled);
                invariants.add(crate::watch_replay(replayer, settled.certificate()));
            }
            let finding = match (standing.settled, absence(statement), standing.rejected.first()) {
                (Some(settled), ..) if settled.verdict() == Verdict::Proved => Finding::Proved(settled),
                (Some(settled), ..) => {
                    accept_again(replayer, &self.objects, settled);
                    let shown = Counterexample::of(replayer, settled.certificate(), workspace, statement);
                    Finding::Refuted(settled, shown.into())
                }
                (None, None, _) => {
                    let stall = standing.stall.as_ref().map_or(&interrupted, |(_, stall)| stall);
                    Finding::Open(stall.show(workspace, statement, options.budget).into())
                }
                (None, Some(_), Some(&(_, fault))) => Finding::Rejected(fault),
                (None, Some(absence), None) => Finding::Missing(absence),
            };
            ClaimReport {
                statement,
                name: source.name.clone(),
                location: source.location.clone(),
                origin: source.origin,
                type_parameters: source.type_parameters.clone(),
                claim,
                finding,
                searched: standing.searched,
                from_battery: standing.from_battery,
                search_time: standing.time,
                invariants,
            }
        })
    }
}

/// Has this thread's replayer accept what another's has.
fn accept_again(replayer: &mut Replayer, objects: &ObjectMap, settled: Settled) {
    if replayer.accepted(settled.certificate()).is_none() {
        replayer.settle(objects, settled.certificate()).expect("a certificate that was accepted is accepted again");
    }
}
