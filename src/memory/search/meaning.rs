//! Ranking by meaning and words together: the model's cosine plus a share of the words' coverage.

use std::collections::HashMap;
use std::ops::Range;

use super::embed::{Semantics, labelled};
use super::rank::{Ranked, Ranking};
use crate::error::Result;
use crate::memory::Memory;
use crate::record::{Layer, Record, RecordId};
use crate::semantic::Models;
use crate::text::tokenizer;
use crate::vector::Vector;

const COVERAGE: f32 = 0.7;
/// A missing word counts from nothing to whole as its cosine to the nearest word goes over this range.
const KINDRED: Range<f32> = 0.15..0.7;
const COLD: f32 = 0.9;
/// How many records each of the two rankings puts forward, at least.
const PROPOSED: usize = 20;
const COMPARED_BYTES: usize = 1_200;
/// A margin is taken over this many others. In a small store, those missing score as unrelated records do.
const RIVALS: usize = 4;
const UNRELATED: f32 = 0.3;

#[derive(Clone, Copy, Default)]
pub struct Meaning {
    /// `None` for a record that has no vector yet.
    pub cosine: Option<f32>,
    /// The share of the query's words that it holds, by rarity, with kindred words counted in part.
    pub coverage: f32,
    pub score: f32,
    /// By how much its score beats the mean of the next few, and the best other. These hold as a
    /// store grows, where the score itself drifts.
    pub margin: f32,
    pub lead: f32,
}

/// A record's id, and the cosine and span of its closest passage.
type Nearest = (String, f32, Range<usize>);

/// Each word's term and direction, worked out once.
struct Words<'a> {
    models: &'a Models,
    known: HashMap<String, Option<(String, Vector)>>,
}

impl Words<'_> {
    fn of(&mut self, text: &str) -> Vec<(String, Vector)> {
        let words = text[..text.floor_char_boundary(COMPARED_BYTES)].split(|c: char| !c.is_alphanumeric());
        let read = |word: &str| {
            let known = self.known.entry(word.to_lowercase());
            known
                .or_insert_with_key(|word| {
                    tokenizer::terms(word).into_iter().next().zip(self.models.word(word))
                })
                .clone()
        };
        words.filter(|word| word.chars().nth(1).is_some()).filter_map(read).collect()
    }
}

impl Memory {
    /// The best records for a query, best first. `texts` are its wordings, whose cosines are
    /// averaged. `None` where the model cannot be used, or not in time.
    pub(in crate::memory) fn closest(
        &self,
        texts: &[&str],
        ranking: &mut Ranking,
        limit: usize,
        wanted: impl Fn(&Record) -> bool,
    ) -> Result<Option<Vec<(Ranked, Meaning)>>> {
        let Some(semantics) = self.semantics() else { return Ok(None) };
        let Some(nearest) = self.nearest(semantics, texts) else { return Ok(None) };
        let found = self.proposed(&nearest, ranking, PROPOSED.max(limit), wanted)?;
        let mut words = Words { models: &semantics.models, known: HashMap::new() };
        let asked = words.of(&texts.join(" "));
        let mut close = Vec::new();
        for mut ranked in found {
            let record = &ranked.view.record;
            let body = &ranked.view.record.body;
            let own = if semantics.is_current(record) {
                nearest.iter().find(|(id, ..)| id == record.id.as_str())
            } else {
                None
            };
            // Of a long record, the passage that is closest in meaning counts unless another has more of the words.
            if body.text.len() > COMPARED_BYTES
                && let Some((.., span)) = own
                && ranking.match_at(&record.id, span)?.mass >= ranked.matched.mass
            {
                ranked.span = span.clone();
            }
            let held = words.of(&labelled(body, body.text.get(ranked.span.clone()).unwrap_or_default()));
            let coverage = ranking.coverage(ranked.matched, |term| {
                let Some((_, word)) = asked.iter().find(|(own, _)| own == term) else { return 0.0 };
                let kinship = held.iter().map(|(_, other)| word.cosine(other)).fold(0.0, f32::max);
                ((kinship - KINDRED.start) / (KINDRED.end - KINDRED.start)).clamp(0.0, 1.0)
            });
            let cosine = own.map(|(_, cosine, _)| *cosine);
            // Without a vector, the cosine is guessed from the share of the words.
            let score = (cosine.unwrap_or(0.25 + 0.5 * coverage) + COVERAGE * coverage)
                * if body.layer == Layer::Cold { COLD } else { 1.0 };
            close.push((ranked, Meaning { cosine, coverage, score, ..Meaning::default() }));
        }
        close.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        for at in 0..limit.min(close.len()) {
            let others = close
                .iter()
                .filter(|(other, _)| !close[at].0.view.is_twin(&other.view))
                .map(|(_, other)| other.score);
            let others: Vec<f32> = others.chain([UNRELATED; RIVALS]).take(RIVALS).collect();
            let own = &mut close[at].1;
            own.margin = own.score - others.iter().sum::<f32>() / RIVALS as f32;
            own.lead = own.score - others[0].max(UNRELATED);
        }
        close.truncate(limit);
        Ok(Some(close))
    }

    /// Every embedded record, the closest first.
    fn nearest(&self, semantics: &Semantics, texts: &[&str]) -> Option<Vec<Nearest>> {
        let directions = semantics.models.embed(texts, self.deadline)?;
        let mut nearest = Vec::new();
        let mean = |vector: &Vector| {
            directions.iter().map(|own| own.cosine(vector)).sum::<f32>() / directions.len() as f32
        };
        for project in self.visible() {
            let scanned = semantics.vectors.scan(&project, |id, parts| {
                let best =
                    parts.map(|(span, vector)| (mean(&vector), span)).max_by(|a, b| a.0.total_cmp(&b.0));
                nearest.extend(best.map(|(cosine, span)| (id.to_owned(), cosine, span)));
            });
            scanned.ok().filter(|()| !self.is_late())?;
        }
        nearest.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        Some(nearest)
    }

    /// The best `count` by words, and the best `count` by cosine.
    fn proposed(
        &self,
        nearest: &[Nearest],
        ranking: &mut Ranking,
        count: usize,
        wanted: impl Fn(&Record) -> bool,
    ) -> Result<Vec<Ranked>> {
        let mut found = ranking.best(count, &wanted)?;
        let mut taken = 0;
        for (id, _, span) in nearest {
            if taken == count {
                break;
            } else if found.iter().any(|ranked| ranked.view.id().as_str() == id) {
                taken += 1;
                continue;
            }
            let stored = RecordId::try_from(id.clone()).ok().map(|id| self.get(&id)).transpose()?.flatten();
            let Some(stored) = stored.filter(|stored| stored.live && wanted(&stored.record)) else {
                continue;
            };
            let view = self.view(stored)?;
            if view.applies() && self.semantics().is_some_and(|semantics| semantics.is_current(&view.record))
            {
                found.push(Ranked { matched: ranking.match_at(view.id(), span)?, span: span.clone(), view });
                taken += 1;
            }
        }
        Ok(found)
    }
}
