//! Taking in other tools' notes, so that doing it again adds nothing and follows their edits.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};

use super::{Caller, Memory, Outcome, Saved, Writer};
use crate::error::Result;
use crate::guard;
use crate::record::{Body, Fields, Kind, Origin, RecordId, Scope, digest};
use crate::store::Mark;
use crate::text::tokenizer::{distinct, overlap, terms};

/// A list item that shares this much with one that has gone from the file is that item, edited.
const EDITED: f32 = 0.4;
/// Bounds the comparing when a file was rewritten wholesale.
const COMPARED: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Note {
    pub fields: Fields,
    pub line: usize,
    pub modified: Option<DateTime<Utc>>,
    /// It is all of its file, and stays the same note whatever it is rewritten to.
    pub is_whole_file: bool,
}

/// A note, and what an earlier import made of it.
pub struct Matched {
    pub note: Note,
    file: String,
    content: String,
    /// The digest of the content that was imported, and its record.
    earlier: Option<(String, String)>,
}

pub enum Imported {
    Saved(Box<Saved>),
    Unchanged,
    /// Forgotten, replaced or purged since, and left so.
    Retired,
}

/// Taken after the guard, since a short password could be guessed back from its hash.
fn content_of(Fields { text, title, context, kind, .. }: &Fields) -> String {
    let clean = |text: &Option<String>| guard::clean(text.as_deref().unwrap_or_default()).into_owned();
    digest(&[&clean(text), &clean(title), &clean(context), kind.map_or("", Kind::as_str)])
}

impl Memory {
    /// Pairs the notes of the file called `name` with the records that they became before.
    pub fn match_notes(&self, name: &str, notes: Vec<Note>) -> Result<Vec<Matched>> {
        let file = digest(&[name]);
        let mut known = HashMap::new();
        for project in self.visible() {
            known.extend(self.store.marks_starting(project.as_str(), &Mark::Note(file.clone()))?);
        }
        let contents: Vec<String> = notes.iter().map(|note| content_of(&note.fields)).collect();
        let present: HashSet<&String> = contents.iter().collect();
        // Notes that have gone from the file: by their text where a new one has it, as under a
        // renamed heading, and otherwise by their words.
        let is_new = |(_, content): &(&Note, &String)| !known.contains_key(*content);
        let new_texts: HashSet<&str> = notes
            .iter()
            .zip(&contents)
            .filter(is_new)
            .filter_map(|(note, _)| note.fields.text.as_deref())
            .collect();
        let (mut moved, mut gone) = (HashMap::<String, Vec<_>>::new(), Vec::new());
        for (content, id) in
            known.iter().filter(|(content, _)| !new_texts.is_empty() && !present.contains(content))
        {
            let (stored, earlier) =
                (self.store.record(&id.clone().try_into()?)?, (content.clone(), id.clone()));
            match stored.map(|stored| (stored.seq, stored.record.body.text)).unwrap_or_default() {
                (_, text) if new_texts.contains(text.as_str()) => {
                    moved.entry(text).or_default().push(earlier)
                }
                (seq, text) => gone.push((-seq, distinct(terms(&text)), earlier)),
            }
        }
        gone.sort();
        gone.truncate(COMPARED);
        let pair = |(note, content): (Note, String)| {
            let earlier = known.get(&content).map(|id| (content.clone(), id.clone()));
            let earlier =
                earlier.or_else(|| moved.get_mut(note.fields.text.as_ref()?)?.pop()).or_else(|| {
                    let own = distinct(terms(note.fields.text.as_deref().filter(|_| !gone.is_empty())?));
                    let likeness = gone.iter().map(|(_, words, _)| overlap(&own, words)).enumerate();
                    let (at, best) = likeness.max_by(|a, b| a.1.total_cmp(&b.1))?;
                    (note.is_whole_file || best >= EDITED).then(|| gone.swap_remove(at).2)
                });
            Matched { note, file: file.clone(), content, earlier }
        };
        Ok(notes.into_iter().zip(contents).map(pair).collect())
    }
}

impl Writer<'_> {
    pub fn import(&self, Matched { note, file, content, earlier }: &Matched) -> Result<Imported> {
        let now = note.modified.map_or(self.caller.now, |time| time.fixed_offset().min(self.caller.now));
        let caller = Caller { now, origin: Origin::Import, ..self.caller.clone() };
        let (writer, fields) = (Writer { caller: &caller, ..*self }, &note.fields);
        let project = self.here.project.id.for_scope(fields.scope.unwrap_or(Scope::Local));
        let mark = |content: &str| Mark::Note(format!("{file}{content}"));
        let text = guard::clean(fields.text.as_deref().unwrap_or_default());
        let anywhere = Mark::Note(format!("text {}", digest(&[&text])));
        let (id, outcome) = match earlier {
            Some((old, id)) => {
                let id = RecordId::try_from(id.clone())?;
                let live = self.get(&id)?.filter(|stored| stored.live);
                if old == content {
                    return Ok(live.map_or(Imported::Retired, |_| Imported::Unchanged));
                }
                self.visible()
                    .iter()
                    .try_for_each(|owner| self.transaction.remove_mark(owner.as_str(), &mark(old)))?;
                let follow = |body: Body| {
                    let tags = Some([body.tags, fields.tags.clone().unwrap_or_default()].concat());
                    writer.edit(id.as_str(), &Fields { scope: None, tags, ..fields.clone() }, None)
                };
                let saved = live.map(|stored| follow(stored.record.body)).transpose()?;
                (id, saved)
            }
            None => {
                // The same words under another path, as after a move, were forgotten all the same.
                let mut body = Body::new(Kind::Observation);
                fields.apply(&mut body, self.today())?;
                guard::redact_all(body.texts_mut());
                let is_same =
                    |old: &Body| (old.plain_text(), &old.context) == (body.plain_text(), &body.context);
                let retired = self.store.lookalikes(&project, &body, false)?;
                let retired = retired
                    .into_iter()
                    .find(|stored| is_same(&stored.record.body))
                    .map(|stored| stored.record.id);
                let elsewhere =
                    self.store.mark(project.as_str(), &anywhere)?.map(RecordId::try_from).transpose()?;
                match retired
                    .or(elsewhere
                        .filter(|id| self.store.lineage(id).is_ok_and(|lineage| lineage.is_purged())))
                {
                    Some(id) => (id, None),
                    None => writer.remember(fields).map(|saved| (saved.view.id().clone(), Some(saved)))?,
                }
            }
        };
        [mark(content), anywhere]
            .iter()
            .try_for_each(|mark| self.transaction.set_mark(project.as_str(), mark, id.as_str()))?;
        Ok(match outcome {
            None => Imported::Retired,
            Some(saved) if saved.outcome == Outcome::Unchanged => Imported::Unchanged,
            Some(saved) => Imported::Saved(Box::new(saved)),
        })
    }
}
