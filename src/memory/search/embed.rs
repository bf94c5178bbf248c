//! Keeping the vectors in step with the log. It happens after writes and before searches, never
//! under the writer's lock, and a record that is still waiting is found by its words.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::model_failure;
use crate::conversation::snapshot::{self, Voice};
use crate::error::{Error, Result};
use crate::home::Home;
use crate::memory::Memory;
use crate::record::{Body, Kind, ProjectId, RecordId, digest};
use crate::semantic::Models;
use crate::store::vectors::{Update, Vectors};
use crate::text::passage::{PASSAGE_BYTES, pack};

/// How much a process embeds of what waits, before it turns to its own work.
#[derive(Clone, Copy, PartialEq)]
pub enum CatchUp {
    Nothing,
    /// For hooks and writes: a few records within a tenth of a second.
    Little,
    /// For searches: about three seconds' worth, and a long record to its end.
    Much,
}

pub(in crate::memory) struct Semantics {
    pub models: Models,
    pub vectors: Vectors,
}

/// What is embedded of a record, each with the span of its text that it stands for.
fn parts(body: &Body) -> Vec<(Range<usize>, String)> {
    let turns = match body.is_snapshot() {
        true => snapshot::read(&body.text)
            .into_iter()
            .filter(|(speaker, _)| *speaker == Voice::Human)
            .map(|turn| turn.1)
            .collect(),
        false => Vec::from_iter(Some(0..body.text.len())),
    };
    let spans = turns.into_iter().flat_map(|turn| {
        // Cyrillic takes two bytes a letter, and about as many tokens a letter as Latin.
        let text = &body.text[turn.clone()];
        let bytes = PASSAGE_BYTES * text.len() / text.chars().count().max(1);
        pack(text, bytes.max(PASSAGE_BYTES))
            .into_iter()
            .map(move |span| turn.start + span.start..turn.start + span.end)
    });
    let mut parts: Vec<_> = spans.map(|span| (span.clone(), labelled(body, &body.text[span]))).collect();
    let first = parts.first().map_or(0..0, |(span, _)| span.clone());
    parts.extend(body.answers.iter().map(|question| (first.clone(), question.clone())));
    parts
}

/// A passage with what makes it clear on its own: its question, title or headings.
pub(in crate::memory) fn labelled(body: &Body, passage: &str) -> String {
    let label = match body.kind {
        Kind::Checkpoint => None,
        Kind::Answer => body.answers.first(),
        _ => body.title.as_ref().or(body.context.as_ref()),
    };
    label.map_or(passage.to_owned(), |label| {
        format!("{}: {passage}", &label[..label.floor_char_boundary(200)])
    })
}

fn digest_of(parts: &[(Range<usize>, String)]) -> String {
    digest(&[&Models::tag(), &format!("{parts:?}")])
}

/// For when the model is removed.
pub fn delete_vectors(home: &Home) {
    Vectors::delete(home);
}

impl Semantics {
    /// Whether the record has vectors, and they are of its present text.
    pub fn is_current(&self, record: &crate::record::Record) -> bool {
        self.vectors.content(&record.project, &record.id).ok().flatten()
            == Some(digest_of(&parts(&record.body)))
    }
}

impl Memory {
    fn open_semantics(&self) -> Option<Semantics> {
        if self.store.is_rehearsal() || self.position().ok()? == 0 {
            return None;
        }
        let home = self.home();
        let note = |error: &Error| model_failure::note(home, &error.to_string());
        let models = Models::open(&home.models()).inspect_err(note).ok()??;
        if let Some(error) = &models.reranker_failure {
            note(error);
        }
        Some(Semantics { models, vectors: Vectors::open(home).ok()? })
    }

    /// `None` with no model or a damaged one. The first call catches up.
    pub(in crate::memory) fn semantics(&self) -> Option<&Semantics> {
        self.semantics
            .get_or_init(|| {
                self.open_semantics().inspect(|semantics| self.catch_up(semantics, self.catching_up))
            })
            .as_ref()
    }

    fn catch_up(&self, semantics: &Semantics, amount: CatchUp) {
        let until = Instant::now() + Duration::from_millis([0, 100, 3_000][amount as usize]);
        for project in self.visible() {
            let _ = self.embed_project(semantics, &project, Some((until, amount)), &mut |_| {});
        }
    }

    /// For after writes have been acknowledged. Returns whether it got somewhere and left more to do.
    pub fn embed_some(&self) -> bool {
        let Some(semantics) = self.open_semantics() else { return false };
        let waiting = || self.waiting_in(&semantics.vectors, &self.visible()).unwrap_or(0);
        let before = waiting();
        self.catch_up(&semantics, CatchUp::Much);
        (1..before).contains(&waiting())
    }

    /// Embeds what waits in `projects`, or in those that are visible here.
    pub fn embed_waiting(
        &self,
        projects: Option<&[ProjectId]>,
        progress: &dyn Fn(usize, usize),
    ) -> Result<()> {
        let (Some(semantics), visible) = (self.open_semantics(), self.visible()) else { return Ok(()) };
        let projects = projects.unwrap_or(&visible);
        let total = self.waiting_in(&semantics.vectors, projects)?;
        let mut done = 0;
        projects.iter().try_for_each(|project| {
            self.embed_project(&semantics, project, None, &mut |count| {
                done += count;
                progress(done.min(total), total);
            })
        })
    }

    /// How many changes here have not been embedded yet. Only meaningful with a model.
    pub fn waiting_for_vectors(&self) -> Result<usize> {
        self.open_semantics().map_or(Ok(0), |semantics| self.waiting_in(&semantics.vectors, &self.visible()))
    }

    fn waiting_in(&self, vectors: &Vectors, projects: &[ProjectId]) -> Result<usize> {
        projects
            .iter()
            .map(|project| self.store.count_after(self.embedded_up_to(vectors, project)?, project))
            .sum()
    }

    /// A store that was restored has other changes at the same positions, and starts over.
    fn embedded_up_to(&self, vectors: &Vectors, project: &ProjectId) -> Result<i64> {
        let Some((seq, change)) = vectors.position(project, &Models::tag())? else { return Ok(0) };
        Ok(if self.store.change_at(seq)?.is_some_and(|id| id.as_str() == change) { seq } else { 0 })
    }

    fn embed_project(
        &self,
        semantics: &Semantics,
        project: &ProjectId,
        until: Option<(Instant, CatchUp)>,
        advance: &mut dyn FnMut(usize),
    ) -> Result<()> {
        let vectors = &semantics.vectors;
        let end = self.store.last_seq()?;
        let mut seq = self.embedded_up_to(vectors, project)?;
        let deadline = until.filter(|(_, amount)| *amount == CatchUp::Little).map(|(until, _)| until);
        while seq < end && until.is_none_or(|(until, _)| Instant::now() < until) {
            let changes =
                self.store.changes_after(seq, Some(project), if deadline.is_some() { 2 } else { 24 })?;
            let mut updates = Vec::new();
            let mut waiting = Vec::<(RecordId, _)>::new();
            for (_, change) in &changes {
                match self.store.record(&change.record)?.map(|stored| stored.record) {
                    Some(record) if record.project == *project && !record.body.forgotten => {
                        if !semantics.is_current(&record) && waiting.iter().all(|(id, _)| *id != record.id) {
                            waiting.push((record.id, parts(&record.body)));
                        }
                    }
                    _ => updates.push((change.record.clone(), Update::Remove)),
                }
            }
            let texts: Vec<&str> =
                waiting.iter().flat_map(|(_, parts)| parts).map(|(_, text)| text.as_str()).collect();
            let Some(mut embedded) = semantics.models.embed(&texts, deadline).map(Vec::into_iter) else {
                break;
            };
            for (id, parts) in waiting {
                let own = parts.iter().map(|(span, _)| span.clone()).zip(&mut embedded).collect();
                updates.push((id, Update::Put(digest_of(&parts), own)));
            }
            seq = changes.last().map_or(end, |(seq, _)| *seq);
            vectors.save(
                project,
                &Models::tag(),
                &updates,
                self.store.change_at(seq)?.as_ref().map(|change| (seq, change)),
            )?;
            advance(changes.len());
        }
        Ok(())
    }
}
