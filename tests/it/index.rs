//! The word index against a plain list, through enough writes for every size of merge.

use std::collections::BTreeSet;

use okaeri::internals::memory::{Filter, Memory, Target};
use okaeri::internals::record::{Fields, Kind, Scope};
use okaeri::internals::store::HasStore;

use crate::log_model::memory_in;

fn found(memory: &Memory, word: &str) -> BTreeSet<String> {
    let hits = memory.search(word, &Filter::default(), 10_000).unwrap();
    hits.iter().map(|hit| hit.view.id().to_string()).collect()
}

#[test]
fn every_word_leads_to_exactly_the_records_that_hold_it() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(2027));
    // In the order of writing: ids are random, so choosing by theirs would escape the seed.
    let (mut memory, mut texts) = (memory_in(folder.path()), Vec::<(String, Vec<String>)>::new());
    let mut most_runs = 0;
    for round in 0..8 {
        for _ in 0..50 {
            let count = if rng.u8(..5) == 0 { 7_000 } else { rng.usize(1..40) };
            let words: Vec<String> =
                (0..count).map(|_| format!("w{}", 200_000f32.powf(rng.f32()) as u32)).collect();
            let text = Some(words.join(" "));
            // The last rounds only take away, so that the old runs shrink and are merged.
            let is_shrinking = round >= 6 || rng.u8(..4) == 0;
            match rng.choice(0..texts.len()).filter(|_| is_shrinking).map(|at| texts.remove(at).0) {
                Some(id) if rng.bool() => {
                    memory.write(|writer| writer.forget(&Target::Id(&id))).unwrap();
                }
                Some(id) => {
                    memory
                        .write(|writer| writer.edit(&id, &Fields { text, ..Fields::default() }, None))
                        .unwrap();
                    texts.push((id, words));
                }
                None => {
                    let scope = (rng.u8(..10) == 0).then_some(Scope::User);
                    let fields = Fields { text, scope, kind: Some(Kind::Document), ..Fields::default() };
                    let saved = memory.write(|writer| writer.remember(&fields)).unwrap();
                    texts.push((saved.view.id().to_string(), words));
                }
            }
            most_runs = most_runs.max(memory.store().runs(&memory.here.project.id).unwrap().len());
        }
        for word in (0..17).map(|power| format!("w{}", rng.u32(1 << power..2 << power))) {
            let holders = texts.iter().filter(|(_, words)| words.contains(&word));
            assert_eq!(found(&memory, &word), holders.map(|(id, _)| id.clone()).collect(), "{word}");
        }
    }
    assert!((4..=7).contains(&most_runs), "{most_runs} runs");
    assert!(
        okaeri::internals::memory::health::rebuild(memory.home()).unwrap().were_equal,
        "the index equals its rebuild"
    );
}
