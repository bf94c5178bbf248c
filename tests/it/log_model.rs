//! After any sequence of operations, the tables rebuilt from the log equal the live ones.

use okaeri::internals::config::Config;
use okaeri::internals::error::Result;
use okaeri::internals::home::Home;
use okaeri::internals::memory::capture::Capture;
use okaeri::internals::memory::{Caller, Memory, Target};
use okaeri::internals::project::Place;
use okaeri::internals::record::{Change, Fields, Kind, Layer, Origin, Relation, Scope};
use okaeri::internals::store::HasStore;
use okaeri::internals::store::HasTransaction;
use proptest::prelude::*;
use proptest::test_runner::{Config as Runner, RngSeed};
use serde_json::json;

use crate::support::NOW;

/// What to do, to which two records, and with what detail.
pub type Operation = (u8, usize, usize, usize);

pub fn operations(most: usize) -> impl Strategy<Value = Vec<Operation>> {
    prop::collection::vec((0..16u8, 0..50usize, 0..50usize, 0..1_000usize), 1..most)
}

pub fn seeded(cases: u32) -> Runner {
    Runner { cases, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Runner::default() }
}

pub fn memory_in(folder: &std::path::Path) -> Memory {
    let caller = Caller { now: NOW.parse().unwrap(), author: "mira".to_owned(), origin: Origin::Agent };
    Memory::open(
        &Home::new(folder.join("store")),
        Place::of(folder, None).unwrap(),
        caller,
        Config::default(),
    )
    .unwrap()
}

/// Carries out one operation; a refusal is as good an outcome as any.
pub fn apply(memory: &mut Memory, (operation, first, second, detail): Operation) {
    let all = okaeri::internals::memory::Filter { all: true, ..Default::default() };
    let ids: Vec<_> = memory.list(&all, usize::MAX).unwrap().into_iter().map(|view| view.record.id).collect();
    let id = |at: usize| ids.get(at % ids.len().max(1)).map_or("none", |id| id.as_str());
    let (a, b, relation) = (id(first), id(second), Relation::ALL[detail % 7]);
    let words =
        ["выкатка", "staging: #1", "port 8443", "ёж\n---\n- item", "docs/api.md", "\"C++\"", "[[link]]"];
    let fields = Fields {
        text: Some(format!("{} {}. ", words[detail % 7], words[second % 7]).repeat(if detail % 11 == 0 {
            70
        } else {
            1
        })),
        kind: (detail % 3 > 0).then_some(Kind::ALL[first % 12]),
        layer: (detail % 5 == 0).then_some(Layer::ALL[second % 3]),
        scope: (detail % 4 == 0).then_some(Scope::ALL[second % 3]),
        fact_key: (detail % 6 == 0).then(|| format!("a.k{}", second % 2)),
        from: (detail % 9 == 0).then(|| format!("+{}d", second % 2)),
        agent: (detail % 13 == 0).then(|| "reviewer".to_owned()),
        title: (detail % 8 == 0).then(|| words[first % 7].to_owned()),
        answers: (detail % 2 == 0).then(|| vec![words[first % 7].to_owned()]),
        ..Fields::default()
    };
    let outcome: Result<()> = match operation {
        15 => memory.purge(&Target::Id(a)).map(drop),
        _ => memory.write(|writer| match operation {
            0..=3 => writer.remember(&fields).map(drop),
            4 => writer
                .remember(&Fields { links: vec![(Relation::Supersedes, a.to_owned())], ..fields })
                .map(drop),
            5 | 6 => writer.edit(a, &fields, None).map(drop),
            7 | 8 => writer.link(a, relation, b).map(drop),
            9 => writer
                .show(a)?
                .record
                .body
                .links
                .iter()
                .take(1)
                .try_for_each(|link| writer.unlink(a, link.relation, link.to.as_str()).map(drop)),
            10 => writer.forget(&Target::Id(a)).map(drop),
            11 => writer.restore(a, (detail % 2 == 0).then_some(1)).map(drop),
            12 => writer
                .claim(None, "agent", false, None)
                .and_then(|task| writer.finish(task.view.id().as_str(), Some("done")))
                .map(drop),
            13 => writer.dismiss(a).map(drop),
            _ => writer.capture(&[Capture::Shown(ids.iter().take(first % 4).cloned().collect())]).map(drop),
        }),
    };
    assert!(outcome.as_ref().err().is_none_or(|error| error.is_refusal()), "{outcome:?}");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn tables_rebuilt_from_the_log_equal_the_live_ones(operations in operations(70)) {
        let folder = tempfile::tempdir().unwrap();
        let mut memory = memory_in(folder.path());
        operations.into_iter().for_each(|operation| apply(&mut memory, operation));
        let live = memory.store().derived_digest().unwrap();
        memory.write(|writer| writer.transaction().derive_all()).unwrap();
        prop_assert_eq!(memory.store().derived_digest().unwrap(), live);
    }
}

/// What agents are told by each record that the person stands behind.
fn confirmed(memory: &Memory) -> Vec<okaeri::internals::record::Record> {
    let views = memory.list(&Default::default(), usize::MAX).unwrap();
    views.into_iter().map(|view| view.record).filter(|record| record.confirmed).collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn nothing_that_an_agent_does_changes_what_is_confirmed(operations in operations(70)) {
        let folder = tempfile::tempdir().unwrap();
        let mut memory = memory_in(folder.path());
        for operation @ (_, first, second, _) in operations {
            let is_person = (first + second) % 3 == 0;
            memory.caller.origin = if is_person { Origin::Human } else { Origin::Agent };
            let before = confirmed(&memory);
            apply(&mut memory, operation);
            if is_person {
                continue;
            }
            let after = confirmed(&memory);
            prop_assert_eq!(after.len(), before.len());
            for old in before {
                let new = after.iter().find(|new| new.id == old.id).unwrap();
                prop_assert!(new.scope == old.scope && new.body.instructs_as(&old.body));
            }
        }
        let live = memory.store().derived_digest().unwrap();
        memory.write(|writer| writer.transaction().derive_all()).unwrap();
        prop_assert_eq!(memory.store().derived_digest().unwrap(), live);
    }
}

/// Change `n` of one record. Most build on the one before; some fork, merge or name one yet to come.
fn change(n: usize, shape: usize, other: usize) -> Change {
    let id = |n: usize| format!("{n:020}");
    let parents = match shape {
        _ if n == 0 && shape > 3 => vec![],
        0 => vec![other],
        1 => vec![n.saturating_sub(1), other],
        2 => vec![n.saturating_sub(2)],
        3 => vec![n + 1 + other % 3],
        _ => vec![n - 1],
    };
    let body = json!({
        "kind": "observation", "layer": "warm", "workspace": "default", "confidence": 0.5,
        "text": format!("Port {}", other % 2),
    });
    let change = json!({
        "id": id(n), "record": "1111111111", "parents": Vec::from_iter(parents.into_iter().map(id)),
        "project": "user", "scope": "user", "author": format!("author {}", other % 3), "origin": "team",
        "at": format!("2027-01-{:02}T09:00:00Z", n + 1), "action": if shape == 4 { "leave" } else { "write" },
        "body": body,
    });
    serde_json::from_value(change).unwrap()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_record_s_row_is_what_all_its_changes_say_however_they_arrive(
        steps in prop::collection::vec((0..12usize, 0..8usize, any::<bool>()), 1..10),
    ) {
        let mut store = okaeri::internals::store::Store::scratch().unwrap();
        let lock = store.lock().unwrap();
        let transaction = store.begin(&lock).unwrap();
        for (n, (shape, other, settles)) in steps.into_iter().enumerate() {
            let change = change(n, shape, other);
            let id = change.record.clone();
            transaction.append_unsettled(change).unwrap();
            if settles {
                transaction.settle().unwrap();
                let row = store.record(&id).unwrap().map(|stored| stored.record);
                prop_assert_eq!(row, store.lineage(&id).unwrap().current());
            }
        }
    }
}
