//! The regression battery: the witness of every refutation in the store, filed under its types.

use crate::vet::{Source, vet};
use crate::witness::Arguments;
use crate::{Argument, Checker, ClaimReport, Error, Finding, ObjectMap, Options, Project};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use treecert_kernel::{Evidence, Map};
use treecert_lang::Printer;
use treecert_replay::{Id, Pack, Replayer};
use treecert_store::{Changes, Entry, Row, packs};

/// One witness of the battery.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Kept {
    /// Its id, which is the same whichever claim it refuted.
    pub id: String,
    /// Its arguments. Each is named after its type.
    pub witness: Vec<Argument>,
    /// The claims that it refuted.
    pub refuted: Vec<Victim>,
}

/// A claim that a witness refuted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Victim {
    /// The claim's id.
    pub claim: String,
    /// Each file and name that it stood under when it was checked with this store.
    pub places: Vec<Place>,
}

/// Where a claim stood.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    /// Its file, as it was named then.
    pub file: String,
    /// Its name there.
    pub name: String,
}

/// Each witness in the store whose refutation replays, the smallest first, in the names of the
/// project's first file. If the project is empty, each is in the names of a file where it struck.
pub fn list(mut project: Project, options: &Options) -> Result<Vec<Kept>, Error> {
    let mut objects = ObjectMap::new();
    let (rows, labels) = options.open_store()?.read(|view| {
        let rows = view.battery(None)?;
        view.gather(rows.iter().map(|row| row.entry.1), &mut objects)?;
        Ok((rows, view.labels(None)?))
    })?;
    let mut places = Map::<Id, Vec<Place>>::default();
    for label in labels {
        places.entry(label.claim).or_default().push(Place { file: label.file, name: label.name });
    }
    let (mut replayer, mut groups) = (Replayer::default(), BTreeMap::<(u32, Id), BTreeSet<Entry>>::new());
    for row in rows {
        match replayer.replay(&objects, row.entry.1, row.entry.0) {
            Ok(_) => _ = groups.entry((row.size, row.witness)).or_default().insert(row.entry),
            Err(fault) => options.warn(format!("a witness does not replay: {fault}; run `treecert store repair`")),
        }
    }
    let forest = replayer.forest();
    let (mut sources, prelude) = (Map::default(), project.workspace.load_text("battery.disp".as_ref(), "").ok());
    let show = |((_, id), entries): ((u32, Id), BTreeSet<Entry>)| {
        let (_, Evidence::Refutation(refutation), _) = replayer.accepted(entries.first()?.1)? else { return None };
        let mut struck = entries.iter().filter_map(|entry| places.get(&entry.0)).flatten().map(|place| &place.file);
        let file = project.files().first().copied().or_else(|| {
            let workspace = &mut project.workspace;
            let found =
                struck.find_map(|path| *sources.entry(path).or_insert_with(|| workspace.load(path.as_ref()).ok()));
            found.or(prelude)
        });
        let printer = file.map_or_else(|| Printer::bare(forest), |file| project.workspace.printer(file, forest));
        let arguments = Arguments::of(forest, refutation).0.into_iter();
        let witness = arguments
            .map(|atom| Argument::new(printer.ty(atom.ty), atom, forest, |tree| printer.tree(tree, Some(atom.ty))));
        let victim = |&(claim, _): &Entry| Victim {
            claim: claim.to_string(),
            places: places.get(&claim).cloned().unwrap_or_default(),
        };
        Some(Kept { id: id.to_string(), witness: witness.collect(), refuted: entries.iter().map(victim).collect() })
    };
    Ok(groups.into_iter().filter_map(show).collect())
}

/// Tries the battery on each of the project's claims, with no search. It gives those that are Refuted.
/// It is an error if the store cannot be read, or if there is no witness to try.
pub fn run(project: Project, options: &Options) -> Result<Vec<ClaimReport>, Error> {
    let claims = project.claims().to_vec();
    let mut reports = Checker::new(project, Options { budget: 0, ..options.clone() }).check_claims(&claims);
    reports.retain(|report| matches!(report.finding, Finding::Refuted(..)));
    // By now the store has the witnesses of the pack too.
    let store = options.open_store()?;
    if store.read(|view| view.battery(None))?.is_empty() && reports.is_empty() {
        return Err(Error::Request(format!("nothing to try: the store {} has no witness", store.path().display())));
    }
    Ok(reports)
}

/// Takes the one witness whose id starts so out of the store, with the refutations that hold it.
pub fn forget(id_start: &str, options: &Options) -> Result<Id, Error> {
    let store = options.open_store()?;
    let mut rows = store.read(|view| view.battery(None))?;
    rows.retain(|row| !id_start.is_empty() && row.witness.to_string().starts_with(id_start));
    let witness = match Vec::from_iter(rows.iter().map(|row| row.witness).collect::<BTreeSet<Id>>())[..] {
        [witness] => witness,
        [] => return Err(Error::Request(format!("no witness has the id `{id_start}`; `treecert battery` lists them"))),
        _ => return Err(Error::Request(format!("several witnesses have an id that starts `{id_start}`"))),
    };
    let mut changes = Changes::default();
    for row in rows {
        changes.remove(Row::Entry(row.entry));
        changes.remove(Row::Witness(row));
    }
    store.write(&changes)?;
    Ok(witness)
}

/// The battery as a pack: one refutation for each witness.
pub fn pack(options: &Options) -> Result<Pack, Error> {
    let mut objects = ObjectMap::new();
    let entries = options.open_store()?.read(|view| {
        let entries: BTreeMap<Id, Entry> =
            view.battery(None)?.into_iter().map(|row| (row.witness, row.entry)).collect();
        view.gather(entries.values().map(|entry| entry.1), &mut objects).map(|()| entries)
    })?;
    Ok(vet(packs::of(entries.into_values(), &objects), Source::Store, options.jobs).pack)
}
