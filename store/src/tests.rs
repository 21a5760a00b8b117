use crate::remote::{Catalog, without_secrets};
use crate::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeMap;
use treecert_replay::{Id, Pack};

fn id(number: u8) -> Id {
    Id::of(&[number])
}

fn one_of_each_row() -> Vec<Row> {
    let entry = (id(1), id(2));
    vec![
        Row::Object(id(2), vec![2]),
        Row::Entry(entry),
        Row::Lemma(LemmaRow { programs: vec![id(3), id(4)], size: 7, entry }),
        Row::Witness(WitnessRow { domain: id(5), witness: id(6), size: 3, entry }),
        Row::Label(Label { file: "a.disp".into(), name: "total".into(), claim: id(1) }),
        Row::Note(Notes::Open, id(1), id(7), vec![1, 2, 3]),
    ]
}

fn filled(folder: &tempfile::TempDir) -> Store {
    let (store, mut changes) = (Store::at(folder.path().join("store")), Changes::default());
    changes.extend(one_of_each_row());
    store.write(&changes).unwrap();
    store
}

#[test]
fn every_kind_of_row_comes_back() {
    let folder = tempfile::tempdir().unwrap();
    let store = filled(&folder);
    assert_eq!(store.read(|view| view.rows()).unwrap(), one_of_each_row());
    assert_eq!(store.read(|view| view.entries(Some(id(1)))).unwrap(), [(id(1), id(2))]);
    assert_eq!(store.read(|view| view.entries(Some(id(2)))).unwrap(), []);
    assert_eq!(std::fs::read_to_string(store.path().join(".gitignore")).unwrap(), "*\n");
}

#[test]
fn a_read_makes_no_store() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::at(folder.path().join("store"));
    assert_eq!(store.read(|view| view.rows()).unwrap(), []);
    assert!(!store.path().exists());
}

#[test]
fn a_rebuild_keeps_only_what_its_job_returns() {
    let folder = tempfile::tempdir().unwrap();
    let store = filled(&folder);
    let first_only = |rows: Vec<Row>, _| {
        let mut changes = Changes::default();
        changes.extend(rows.into_iter().take(1));
        Ok((changes, ()))
    };
    store.rebuild(first_only).unwrap();
    assert_eq!(store.read(|view| view.rows()).unwrap(), one_of_each_row()[..1]);
}

#[test]
fn a_pack_never_replaces_another_kind_of_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sort.disp");
    std::fs::write(&path, "sort := t").unwrap();
    assert!(matches!(packs::write(&path, &Pack::default()), Err(Error::WritePack { .. })));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "sort := t");
}

#[test]
fn every_truncation_of_a_catalog_is_refused() {
    let catalog = Catalog(BTreeMap::from([(id(1), vec![(id(2), id(3))]), (id(4), vec![])]));
    let bytes = catalog.to_bytes();
    assert_eq!(Catalog::from_bytes(&bytes), Some(catalog));
    assert!((0..bytes.len()).all(|length| Catalog::from_bytes(&bytes[..length]).is_none()));
}

#[test]
fn an_address_is_shown_without_its_secrets() {
    assert_eq!(without_secrets("https://me:hunter2@example.com/cache?token=abc"), "https://example.com/cache");
    assert_eq!(without_secrets("https://example.com/cache?user=a@b.c&sig=abc"), "https://…");
    assert_eq!(without_secrets("../mail@home/cache"), "../mail@home/cache");
}

/// Some of its objects are damaged, so that two packs can disagree under one id.
fn any_pack() -> impl Strategy<Value = Pack> {
    let entries = prop::collection::btree_set((0..4u8, 0..4u8).prop_map(|(a, b)| (id(a), id(b))), 0..4);
    let objects = prop::collection::btree_map((0..4u8).prop_map(id), (0..4u8).prop_map(|byte| vec![byte]), 0..4);
    (entries, objects).prop_map(|(entries, objects)| Pack { entries, objects })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 10_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn merging_packs_is_associative_commutative_and_idempotent(a in any_pack(), b in any_pack(), c in any_pack()) {
        let merge = |one: &Pack, other: &Pack| packs::merge(one.clone(), other.clone());
        prop_assert_eq!(merge(&merge(&a, &b), &c), merge(&a, &merge(&b, &c)));
        prop_assert_eq!(merge(&a, &b), merge(&b, &a));
        prop_assert_eq!(merge(&a, &a), a);
    }
}
