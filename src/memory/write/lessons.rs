//! Keeping what was learned from the person's words, and the person's decisions on it.

use chrono::{DateTime, Utc};

use super::remember::{Draft, Stance as Intent};
use crate::error::{Error, Result};
use crate::guard;
use crate::memory::inspect::lessons::ALIKE;
use crate::memory::{Caller, Kept, Outcome, Pen, Saved, Writer};
use crate::record::{
    Body, Fields, Kind, Layer, Origin, Record, RecordId, Relation, Saying, Scope, number_for,
};
use crate::store::Mark;
use crate::text::stance::Stance;
use crate::text::tokenizer::wording;

/// A lesson with this share of its terms in common with a standing record only repeats it.
const SAME: f32 = 0.85;

pub struct Lesson {
    pub text: String,
    pub saying: Saying,
    /// Words that a request would have to which it applies. With none it applies to any.
    pub topics: Vec<String>,
    pub on_commands: Vec<String>,
    pub on_paths: Vec<String>,
    pub on_finish: bool,
    pub replaces: Option<RecordId>,
}

pub enum Taken {
    New(RecordId),
    /// This record says it already.
    Repeat(RecordId),
}

crate::words!(
    /// All but `Reject` confirm the lesson.
    Decision, "decision", { Confirm = "confirm", Reject = "reject", Share = "share", Widen = "widen" }
);

impl Writer<'_> {
    /// A new lesson joins `kept`.
    pub fn learn(&self, lesson: Lesson, kept: &mut Kept) -> Result<Taken> {
        let stance = Stance::of(&lesson.text);
        let is_like = |record: &Record, least: f32| Stance::of(&record.body.text).likeness(&stance) >= least;
        let is_repeated = |record: &&Record| {
            let is_replaced = lesson.replaces.as_ref() == Some(&record.id);
            wording(&record.body.text) == wording(&lesson.text) || (!is_replaced && is_like(record, SAME))
        };
        if let Some(same) = kept.standing.iter().find(is_repeated) {
            self.note_saying(&same.id, lesson.saying)?;
            return Ok(Taken::Repeat(same.id.clone()));
        }
        let is_rejected =
            |record: &Record| wording(&record.body.text) == wording(&lesson.text) || is_like(record, ALIKE);
        if let Some(Record { id, .. }) = kept.rejected.iter().find(|record| is_rejected(record)) {
            return Err(Error::Invalid(format!(
                "it was rejected as {id}; `okaeri restore {id}` undoes that"
            )));
        }
        let record = self.add_lesson(lesson)?;
        let replaced: Vec<&RecordId> = record.body.linked(Relation::Supersedes).collect();
        kept.standing.retain(|other| other.confirmed || !replaced.contains(&&other.id));
        kept.standing.push(record.clone());
        Ok(Taken::New(record.id))
    }

    fn add_lesson(&self, lesson: Lesson) -> Result<Record> {
        let mut body = Body {
            on_commands: lesson.on_commands,
            on_paths: lesson.on_paths,
            on_finish: lesson.on_finish,
            ..Body::new(Kind::Rule)
        };
        if !lesson.topics.is_empty() {
            body.layer = Layer::Warm;
        }
        if guard::clean(&lesson.text) != lesson.text || guard::rules_in(&lesson.text).next().is_some() {
            return Err(Error::invalid("it holds a secret"));
        }
        let fields = Fields { text: Some(lesson.text), tags: Some(lesson.topics), ..Fields::default() };
        let mut draft = self.draft(RecordId::random(), Scope::Local, body, &fields)?;
        if let Some(older) = &lesson.replaces {
            let older = self.said_before(older, lesson.saying.time)?;
            // What holds in every project is not replaced from one.
            if older.scope != Scope::User {
                self.add_links(&mut draft, &[(Relation::Supersedes, older.id.to_string())])?;
            }
        }
        self.transaction.set_mark(draft.id.as_str(), &Mark::Learned, "")?;
        let record = self.save(draft, None)?.view.record;
        self.note_saying(&record.id, lesson.saying)?;
        Ok(record)
    }

    /// The person has withdrawn it at `time`. For a confirmed record that is a proposal.
    pub fn withdraw(&self, id: &RecordId, time: DateTime<Utc>) -> Result<Outcome> {
        let record = self.said_before(id, time)?;
        let is_others =
            record.origin == Origin::Human || record.scope == Scope::User || record.is_from_others();
        if is_others && !record.confirmed {
            return Err(Error::invalid("others rely on that record, so only you can forget it"));
        }
        Ok(self.amend(&record, |body| body.forgotten = true)?.outcome)
    }

    /// An earlier message may be read after a later one, and is then no change of mind.
    fn said_before(&self, id: &RecordId, time: DateTime<Utc>) -> Result<Record> {
        let record = self.find(id.as_str())?.record;
        if record.said.is_some_and(|said| said.last > time) {
            return Err(Error::Invalid(format!("you have said {id} since")));
        }
        Ok(record)
    }

    /// An agent may undo its own act, and not the person's rejection or change of mind.
    pub(super) fn ensure_may_revive_lesson(&self, record: &Record) -> Result<()> {
        if self.is_person() || record.origin != Origin::Learned || self.find(record.id.as_str())?.live {
            return Ok(());
        }
        let is_agents_act =
            self.store.change(&record.change)?.is_some_and(|last| last.origin == Origin::Agent);
        if is_agents_act && self.store.linking(&record.id, Relation::Supersedes)?.is_empty() {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "the human has rejected or withdrawn {}; they can restore it in a terminal",
            record.id
        )))
    }

    /// `digests` are of a session's messages.
    pub fn note_read(&self, session: &str, digests: impl Iterator<Item = i64>) -> Result<()> {
        let mut read = self.messages_read(session)?;
        read.extend(digests);
        let words: Vec<String> = read.iter().map(i64::to_string).collect();
        self.transaction.set_mark(Mark::STORE, &Mark::Read(number_for(&[session])), &words.join(" "))
    }

    /// The person decides on the version of a lesson that they have seen, and may give it other words.
    pub fn decide(
        &self,
        id: &str,
        seen_version: u32,
        decision: Decision,
        text: Option<&str>,
    ) -> Result<Saved> {
        self.ensure_person()?;
        let stored = self.find(id)?;
        let record = stored.record;
        if record.version != seen_version || record.proposed.is_some() || !stored.live {
            return Err(Error::Clash(format!("{id} has changed since it was shown; look at it again")));
        }
        if decision == Decision::Reject {
            // What it has replaced holds again.
            return self.amend(&record, |body| {
                body.forgotten = true;
                body.links.retain(|link| link.relation != Relation::Supersedes);
            });
        }
        let scope = match decision {
            Decision::Share => Scope::Project,
            Decision::Widen => Scope::User,
            Decision::Confirm | Decision::Reject => record.scope,
        };
        let fields = Fields { text: text.map(str::to_owned), ..Fields::default() };
        let draft = self.draft(record.id.clone(), scope, record.body.clone(), &fields)?;
        if decision == Decision::Widen {
            self.take_in_twins(&record)?;
        }
        self.save(Draft { stance: Intent::Confirms, ..draft }, Some(&record))
    }

    /// The other projects' unconfirmed lessons that say the same would stand beside it in their briefs.
    fn take_in_twins(&self, record: &Record) -> Result<()> {
        let own = Stance::of(&record.body.text);
        let caller = Caller { origin: Origin::Learned, ..self.caller.clone() };
        for (twin, stance) in self.lessons_elsewhere()? {
            if !twin.is_lesson || twin.confirmed || twin.scope != Scope::Local || stance.likeness(&own) < SAME
            {
                continue;
            }
            for saying in self.sayings(&twin)? {
                self.note_saying(&record.id, saying)?;
            }
            self.transaction.set_sayings(&twin.id, &[])?;
            let pen = Pen { project: &twin.project, caller: &caller, ..self.pen() };
            pen.write(&twin.id, twin.scope, Body { forgotten: true, ..twin.body.clone() })?;
        }
        Ok(())
    }
}
