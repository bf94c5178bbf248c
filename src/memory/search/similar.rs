//! Records that say nearly the same thing, or something else about the same thing.

use super::embed::labelled;
use super::meaning::Meaning;
use super::rank::{MAX_TERMS, Query, Ranked};
use super::scores::Scores;
use crate::error::Result;
use crate::memory::{Memory, Outcome, Saved, View};
use crate::record::{Body, Record};
use crate::text::quality::disagree;
use crate::text::tokenizer::{self, overlap};

/// The share of terms that two near-duplicates have in common.
pub(in crate::memory) const NEAR: f32 = 0.6;
/// Below `NEAR`, as a term weighs less in a longer passage and more where it is repeated.
const WORTH_READING: f32 = 0.4;
/// The cosine from which two records are about one thing, and from which they say the same of it.
pub(in crate::memory) const CLOSE: f32 = 0.7;
pub(in crate::memory) const ALIKE: f32 = 0.8;
const SHOWN: usize = 3;
const COMPARED_BYTES: usize = 2_000;
/// How many records are compared with a new one at most.
const COMPARED: usize = 12;

#[derive(Debug)]
pub struct Similar {
    pub view: View,
    /// It is about the same thing and says something else. Only a model finds these.
    pub differs: bool,
}

pub(in crate::memory) fn compared_part(body: &Body) -> &str {
    &body.text[..body.text.floor_char_boundary(COMPARED_BYTES)]
}

fn terms_of(body: &Body) -> Vec<String> {
    tokenizer::distinct(tokenizer::terms(compared_part(body)))
}

/// Records under one key are a conflict, and a record is meant to repeat what it is derived from.
pub(in crate::memory) fn may_repeat(a: &Record, b: &Record) -> bool {
    let links = |from: &Record, to: &Record| from.body.links.iter().any(|link| link.to == to.id);
    a.id != b.id
        && !a.body.kind.is_conversation()
        && !b.body.kind.is_conversation()
        && a.body.agent == b.body.agent
        && (a.body.fact_key.is_none() || a.body.fact_key != b.body.fact_key)
        && !links(a, b)
        && !links(b, a)
}

impl Memory {
    /// Adds to a new record's receipt the records that it nearly repeats. Runs outside the lock.
    pub fn point_out_similar(&self, mut saved: Saved) -> Saved {
        if saved.outcome == Outcome::Created {
            // The record is safely written, so a failure here must not look like a failed write.
            saved.similar = self.similar_to(&saved.view.record).unwrap_or_default();
        }
        saved
    }

    fn similar_to(&self, record: &Record) -> Result<Vec<Similar>> {
        let terms = terms_of(&record.body);
        // It may embed the record, which takes a while, so it comes before the store is held still.
        let has_model = self.semantics().is_some();
        self.store.at_one_moment(|| {
            let by_meaning = has_model.then(|| self.similar_in_meaning(record, &terms)).transpose()?;
            by_meaning.flatten().map_or_else(|| self.similar_in_words(record, &terms), Ok)
        })
    }

    fn similar_in_meaning(&self, record: &Record, terms: &[String]) -> Result<Option<Vec<Similar>>> {
        let mut ranking = self.rank(&Query { main: terms.to_vec(), ..Query::default() })?;
        let text = labelled(&record.body, &record.body.text);
        let close = self.closest(&[&text], &mut ranking, SHOWN, |other| may_repeat(record, other))?;
        let judge = |(Ranked { view, .. }, Meaning { cosine, .. }): (Ranked, Meaning)| {
            let is_near = cosine.is_some_and(|cosine| cosine >= ALIKE)
                || overlap(terms, &terms_of(&view.record.body)) >= NEAR;
            let differs = cosine.is_some_and(|cosine| is_near || cosine >= CLOSE)
                && disagree(&record.body.text, &view.record.body.text);
            (differs || is_near).then_some(Similar { view, differs })
        };
        Ok(close.map(|close| close.into_iter().filter_map(judge).collect()))
    }

    /// Near-duplicates have the very same terms, rare or not, so this needs far less than a search.
    fn similar_in_words(&self, record: &Record, terms: &[String]) -> Result<Vec<Similar>> {
        let mut scores = self.sharing(terms)?;
        let mut similar = Vec::<Similar>::new();
        for _ in 0..COMPARED {
            if similar.len() >= SHOWN {
                break;
            }
            let Some(passage) = scores.next_best() else { break };
            let Some((row, _)) = self.store.passage(passage)? else { continue };
            let is_near = |other: &Record| {
                may_repeat(record, other)
                    && similar.iter().all(|known| *known.view.id() != other.id)
                    && overlap(terms, &terms_of(&other.body)) >= NEAR
            };
            if let Some(stored) = self.store.record_at(row)?.filter(|stored| is_near(&stored.record)) {
                let view = Some(self.view(stored)?).filter(View::applies);
                similar.extend(view.map(|view| Similar { view, differs: false }));
            }
        }
        Ok(similar)
    }

    /// The passages that hold about as many of `terms` as the record that they are from.
    fn sharing(&self, terms: &[String]) -> Result<Scores> {
        let runs = self.runs()?;
        let mut sums = vec![0.0; self.store.last_passage()? as usize + 1];
        for term in terms.iter().take(MAX_TERMS) {
            self.store.postings(&runs, term, |other, postings| {
                for posting in
                    postings.take_while(|_| other == term).filter(|posting| !posting.is_checkpoint())
                {
                    if let Some(sum) = sums.get_mut(posting.passage as usize) {
                        *sum += posting.weight();
                    }
                }
            })?;
        }
        let best = sums.iter().fold(0.0, |best, sum| if *sum > best { *sum } else { best });
        sums.iter_mut().for_each(|sum| *sum = if *sum < best * WORTH_READING { 0.0 } else { *sum });
        Ok(Scores::new(sums))
    }
}
