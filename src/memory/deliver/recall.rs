//! Records that bear on a prompt or a file. Finding none is the normal case.

use crate::error::Result;
use crate::memory::search::meaning::Meaning;
use crate::memory::search::rank::{Match, Query, Ranking, best_passage};
use crate::memory::write::trust::confirmed_first;
use crate::memory::{Hit, Memory, View};
use crate::record::{Kind, Layer, Record, Scope, Shelf, State};
use crate::text::quality::reports_rejection;
use crate::text::tokenizer::{self, subject_terms};

const PROMPT_BYTES: usize = 2_000;
const CANDIDATES: usize = 6;
const LESSONS: u32 = 300;
const FILE_CANDIDATES: u32 = 20;

impl Memory {
    /// What clearly bears on a prompt, with what has already failed first.
    pub fn recall_prompt(&self, prompt: &str, agent: Option<&str>) -> Result<Vec<Hit>> {
        let prompt = crate::text::plain::clip_middle(prompt, PROMPT_BYTES);
        let query = Query { main: subject_terms(&prompt), ..Query::default() };
        let mut ranking = self.rank(&query)?;
        let mut hits = Vec::new();
        let wanted = |record: &Record| self.may_recall(record, agent);
        let found = match self.closest(&[&prompt], &mut ranking, CANDIDATES, wanted)? {
            Some(close) => close,
            None => ranking
                .best(CANDIDATES, wanted)?
                .into_iter()
                .map(|ranked| (ranked, Meaning::default()))
                .collect(),
        };
        for (ranked, meaning) in found {
            let score = bearing(&ranking, ranked.matched).max(closeness(meaning));
            if score >= 0.5 {
                let passage = best_passage(&ranked.view.record.body, ranked.span, &query.main);
                hits.push(Hit { view: ranked.view, score, passage });
            }
        }
        for view in self.lessons_on(&query.main)? {
            if self.may_recall(&view.record, agent) && hits.iter().all(|hit| hit.view.id() != view.id()) {
                hits.push(Hit { passage: view.record.body.text.clone(), score: 0.5, view });
            }
        }
        hits.sort_by_cached_key(|hit| !is_dead_end(&hit.view));
        confirmed_first(&mut hits, |hit| (&hit.view, hit.score));
        Ok(hits)
    }

    /// The lessons that have a topic whose words are all among `terms`, best first.
    fn lessons_on(&self, terms: &[String]) -> Result<Vec<View>> {
        let is_named = |topic: &String| {
            let own = subject_terms(topic);
            !own.is_empty() && own.iter().all(|term| terms.contains(term))
        };
        let mut views = Vec::new();
        if self.store.shelved(&Shelf::Lessons, &self.here.project.id)? == 0 {
            return Ok(views);
        }
        for (row, topics) in self.store.lesson_topics(&self.here.project.id, LESSONS)? {
            if topics.iter().any(is_named)
                && let Some(stored) = self.store.record_at(row)?
            {
                views.push(self.view(stored)?);
            }
        }
        Ok(views)
    }

    /// The records whose source is this file, then those that name its path.
    pub fn recall_file(&self, path: &str, agent: Option<&str>) -> Result<Vec<Hit>> {
        let source = self.source_id(path);
        let terms = tokenizer::terms(&source);
        let mut found = Vec::new();
        for stored in self.of_source(&source, FILE_CANDIDATES)? {
            if self.may_recall(&stored.record, agent) {
                found
                    .extend(Some(self.view(stored)?).filter(View::applies).map(|view| (view, 0..usize::MAX)));
            }
        }
        for spelling in [source.as_str(), path] {
            // The longest term of a path is the path itself, or its longest part without spaces.
            let Some(term) = tokenizer::terms(spelling).into_iter().max_by_key(String::len) else { continue };
            let names_it = |record: &Record| {
                record.scope != Scope::User
                    && record.body.text.contains(spelling)
                    && self.may_recall(record, agent)
            };
            found.extend(self.holding(&term, FILE_CANDIDATES as usize, names_it)?);
        }
        let mut hits: Vec<Hit> = Vec::new();
        for (view, span) in found {
            if hits.iter().all(|hit| hit.view.id() != view.id()) {
                hits.push(Hit { passage: best_passage(&view.record.body, span, &terms), score: 1.0, view });
            }
        }
        confirmed_first(&mut hits, |hit| (&hit.view, hit.score));
        Ok(hits)
    }

    fn may_recall(&self, Record { body, .. }: &Record, agent: Option<&str>) -> bool {
        body.is_for(agent)
            && body.layer != Layer::Cold
            && !matches!(body.kind, Kind::Answer | Kind::Checkpoint | Kind::Reminder)
            && body.from.is_none_or(|from| from <= self.today())
    }
}

fn is_dead_end(view: &View) -> bool {
    view.record.body.state == Some(State::Refuted) || reports_rejection(&view.record.body.text)
}

/// 0.5 or more where a record clearly bears on a prompt: it holds about two of the prompt's rare
/// words, and those are a fair part of the prompt.
fn bearing(ranking: &Ranking, matched: Match) -> f32 {
    let enough = (matched.mass / 1.9).min(ranking.fit(matched) / 0.7) + 0.24 * ranking.smallness();
    if matched.terms < 1.7 { 0.0 } else { (enough / 2.0).min(1.0) }
}

/// 0.5 or more where the model finds a record close to a prompt, and clearly closer than the rest.
fn closeness(meaning: Meaning) -> f32 {
    meaning.cosine.map_or(0.0, |cosine| (cosine + meaning.margin) / 1.8)
}
