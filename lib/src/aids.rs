//! Chooses the lemmas and witnesses that a search is offered.
//!
//! Each is filed under a program or a type, and a claim looks only at the head of the lists for its
//! own programs and types. So the cost of choosing grows with the number of claims and no faster.

use crate::ObjectMap;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use treecert_kernel::{Claim, Forest, Former, Map, Set, Tree};
use treecert_lang::{ClaimId, Origin, Workspace};
use treecert_replay::{Id, is_program};
use treecert_store::{Entry, Error, LemmaRow, Row, View};

/// The lemmas that are looked at under each program, the smallest first.
const PER_PROGRAM: usize = 32;
/// The most lemmas of each kind, stated or discovered, about a claim's own programs.
const LEMMAS: usize = 96;
/// The most stated lemmas that also mention other programs.
const NEIGHBOURS: usize = 16;
/// The most witnesses, the smallest first.
const WITNESSES: usize = 1024;

/// The programs that a claim reaches, the largest first, so that each comes before those that it uses.
pub(crate) fn reached(workspace: &Workspace, claim: ClaimId) -> Vec<Tree> {
    let (forest, mut seen) = (workspace.forest(), Set::default());
    let trees = workspace.definitions_reached(claim).into_iter().map(|found| workspace.definition(found).tree);
    let mut programs: Vec<Tree> = trees.filter(|&tree| is_program(forest, tree) && seen.insert(tree)).collect();
    programs.sort_by_key(|&tree| Reverse(forest.size(tree)));
    programs
}

/// Those of these programs that a claim and its types name outright, the largest first, and the
/// number of its other nodes.
pub(crate) fn mentioned(forest: &Forest, claim: &Claim, programs: &[Tree]) -> (Vec<Tree>, u32) {
    let atoms = || claim.premises.iter().chain(&claim.conclusions);
    let mut trees: Vec<Tree> = atoms().flat_map(|atom| [atom.left, atom.right]).collect();
    let (mut types, mut seen): (Vec<_>, _) = (atoms().map(|atom| atom.ty).collect(), Set::default());
    while let Some(ty) = types.pop() {
        if seen.insert(ty) {
            let former = forest.former(ty);
            types.extend(former.parts());
            if let Former::Refine(_, program) | Former::Quotient(_, program) | Former::Codata(program, _) = *former {
                trees.push(program);
            }
        }
    }
    let programs: Set<Tree> = programs.iter().copied().collect();
    let (mut found, mut seen) = (Vec::new(), Set::default());
    while let Some(tree) = trees.pop() {
        match seen.insert(tree) {
            true if programs.contains(&tree) => found.push(tree),
            true => trees.extend(forest.node(tree).children()),
            false => {}
        }
    }
    found.sort_by_key(|&tree| Reverse(forest.size(tree)));
    (found, seen.len() as u32)
}

/// The claims of the source, by the programs that they mention.
#[derive(Default)]
pub(crate) struct Stated {
    mentions: Map<ClaimId, Vec<Tree>>,
    /// Each claim under the largest program that it mentions.
    about: Map<Tree, Vec<(u32, ClaimId)>>,
    /// Each claim under every program that it mentions.
    touching: Map<Tree, Vec<(u32, ClaimId)>>,
}

impl Stated {
    /// Files the claims that are not filed yet.
    pub(crate) fn extend(&mut self, workspace: &Workspace, claims: impl Iterator<Item = ClaimId>) {
        for claim in claims {
            let statement = workspace.statement(claim);
            if self.mentions.contains_key(&claim) {
                continue;
            }
            let (programs, size) = mentioned(workspace.forest(), &statement.claim, &reached(workspace, claim));
            let file = |list: &mut Vec<(u32, ClaimId)>| {
                list.insert(list.partition_point(|&other| other < (size, claim)), (size, claim));
                list.truncate(PER_PROGRAM);
            };
            if statement.origin != Origin::Refute {
                programs.iter().take(1).for_each(|&program| file(self.about.entry(program).or_default()));
                programs.iter().for_each(|&program| file(self.touching.entry(program).or_default()));
            }
            self.mentions.insert(claim, programs);
        }
    }

    /// The other claims that mention only these programs, and then some that mention more.
    pub(crate) fn candidates(&self, claim: ClaimId, programs: &[Tree]) -> (Vec<ClaimId>, Vec<ClaimId>) {
        let filed = |lists: &Map<Tree, Vec<(u32, ClaimId)>>, programs: &[Tree]| -> Vec<ClaimId> {
            let lists = programs.iter().filter_map(|program| lists.get(program));
            lists.flatten().map(|filed| filed.1).filter(|&other| other != claim).collect()
        };
        let reached: Set<Tree> = programs.iter().copied().collect();
        let is_within = |other: &ClaimId| self.mentions[other].iter().all(|program| reached.contains(program));
        let within = filed(&self.about, programs).into_iter().filter(is_within);
        let beside = filed(&self.touching, &self.mentions[&claim]).into_iter().filter(|other| !is_within(other));
        (within.take(LEMMAS).collect(), beside.take(NEIGHBOURS).collect())
    }
}

/// The lemmas that searches discovered, and the battery.
#[derive(Default)]
pub(crate) struct Learned {
    lemmas: Map<Id, BTreeMap<(u32, Entry), Vec<Id>>>,
    witnesses: Map<Id, BTreeMap<(u32, Id), Entry>>,
    /// The programs and the types whose rows were read from the store.
    loaded: Set<Id>,
}

impl Learned {
    pub(crate) fn add(&mut self, row: Row) {
        match row {
            Row::Lemma(LemmaRow { programs, size, entry }) if !programs.is_empty() => {
                self.lemmas.entry(programs[0]).or_default().insert((size, entry), programs);
            }
            Row::Witness(row) => {
                let filed = self.witnesses.entry(row.domain).or_default();
                let kept = filed.entry((row.size, row.witness)).or_insert(row.entry);
                *kept = row.entry.min(*kept);
            }
            _ => {}
        }
    }

    /// Reads what the store has under these programs and types, with its objects.
    pub(crate) fn load(
        &mut self,
        view: &View,
        programs: &[Id],
        domains: &[Id],
        objects: &mut ObjectMap,
    ) -> Result<(), Error> {
        for &program in programs {
            if self.loaded.insert(program) {
                let rows = view.lemmas(program, PER_PROGRAM)?;
                view.gather(rows.iter().map(|row| row.entry.1), objects)?;
                rows.into_iter().for_each(|row| self.add(Row::Lemma(row)));
            }
        }
        for &domain in domains {
            if self.loaded.insert(domain) {
                view.battery(Some(domain))?.into_iter().for_each(|row| self.add(Row::Witness(row)));
                view.gather(self.battery(&[domain]).into_iter().map(|(_, entry)| entry.1), objects)?;
            }
        }
        Ok(())
    }

    /// The lemmas that mention only these programs.
    pub(crate) fn lemmas(&self, programs: &[Id]) -> Vec<Entry> {
        let reached: Set<Id> = programs.iter().copied().collect();
        let lists = programs.iter().filter_map(|program| self.lemmas.get(program));
        let heads = lists.flat_map(|list| list.iter().take(PER_PROGRAM));
        let within = heads.filter(|(_, mentions)| mentions.iter().all(|program| reached.contains(program)));
        within.map(|(&(_, entry), _)| entry).take(LEMMAS).collect()
    }

    /// Each witness that has an argument at one of these types, with a refutation that holds it.
    pub(crate) fn battery(&self, domains: &[Id]) -> Vec<(Id, Entry)> {
        let lists = domains.iter().filter_map(|domain| self.witnesses.get(domain));
        let mut all: Vec<_> = lists.flat_map(|list| list.iter().take(WITNESSES)).collect();
        all.sort_unstable();
        all.dedup_by_key(|(key, _)| *key);
        all.into_iter().take(WITNESSES).map(|(&(_, witness), &entry)| (witness, entry)).collect()
    }
}
