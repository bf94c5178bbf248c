//! Checking an answer against the messages that were sent, and keeping what stands.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::answer::{Answer, Mention, NewLesson};
use super::message::Message;
use super::request::message_id;
use crate::error::{Error, Result};
use crate::guard;
use crate::memory::lessons::{Lesson, Taken};
use crate::memory::{Kept, Outcome, Writer};
use crate::record::{RecordId, Saying};
use crate::text::plain::{clip, one_line};
use crate::text::tokenizer::{overlap, terms};
use crate::trigger::{Pattern, check_glob};

const TEXT_CHARS: usize = 400;
const LESSONS_OF_A_MESSAGE: usize = 8;
const PATTERNS: usize = 10;
const PATTERN_CHARS: usize = 100;

#[derive(Default)]
pub struct Findings {
    pub messages: usize,
    pub requests: usize,
    pub learned: Vec<RecordId>,
    /// Each once, however often it was said.
    pub repeated: Vec<RecordId>,
    pub retired: Vec<RecordId>,
    /// Confirmed records that the person seems to have withdrawn.
    pub proposed: Vec<RecordId>,
    pub rejected: Vec<Rejected>,
}

#[derive(Serialize)]
pub struct Rejected {
    pub text: String,
    pub reason: String,
}

impl Findings {
    pub fn add(&mut self, more: Self) {
        self.messages += more.messages;
        self.requests += more.requests;
        self.learned.extend(more.learned);
        more.repeated.into_iter().for_each(|id| add_once(&mut self.repeated, id));
        self.retired.extend(more.retired);
        more.proposed.into_iter().for_each(|id| add_once(&mut self.proposed, id));
        self.rejected.extend(more.rejected);
    }
}

fn add_once(ids: &mut Vec<RecordId>, id: RecordId) {
    if !ids.contains(&id) {
        ids.push(id);
    }
}

struct Applying<'a> {
    writer: &'a Writer<'a>,
    messages: HashMap<String, &'a Message>,
    sent: &'a [RecordId],
    kept: &'a mut Kept,
    /// This answer's lessons with their texts, by the id of their message.
    drawn: HashMap<String, Vec<(RecordId, String)>>,
    findings: Findings,
}

/// `sent` are the records that the reader was shown.
pub fn apply<'a>(
    writer: &'a Writer,
    mut answer: Answer,
    batch: &'a [Message],
    sent: &'a [RecordId],
    kept: &'a mut Kept,
) -> Result<Findings> {
    let messages: HashMap<_, _> =
        batch.iter().enumerate().map(|(place, own)| (message_id(place), own)).collect();
    let time_of = |item: &Value| Some(messages.get(item["message"].as_str()?)?.typed.turn.at);
    answer.lessons.sort_by_key(time_of);
    let findings = Findings { messages: batch.len(), requests: 1, ..Findings::default() };
    let mut applying = Applying { writer, messages, sent, kept, drawn: HashMap::new(), findings };
    // A kept lesson that is said again is not replaced by what was said before that.
    let is_of_kept = |item: &Value| sent.iter().any(|id| item["lesson"] == id.as_str());
    let (of_kept, of_new): (Vec<Value>, Vec<Value>) = answer.again.into_iter().partition(is_of_kept);
    applying.each(&of_kept, Applying::repeat)?;
    applying.each(&answer.lessons, Applying::learn)?;
    applying.each(&of_new, Applying::repeat)?;
    applying.each(&answer.retire, Applying::retire)?;
    let mut digests: BTreeMap<&str, Vec<i64>> = BTreeMap::new();
    for Message { typed, .. } in batch {
        digests.entry(&typed.session).or_default().push(typed.turn.digest);
    }
    for (session, digests) in digests {
        writer.note_read(session, digests.into_iter())?;
    }
    Ok(applying.findings)
}

impl<'a> Applying<'a> {
    fn each<T: DeserializeOwned>(
        &mut self,
        items: &[Value],
        take: fn(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        let writer = self.writer;
        for item in items {
            let parsed = T::deserialize(item)
                .map_err(|_| Error::invalid("it lacks a field, or has one of the wrong type"));
            match parsed.and_then(|parsed| writer.attempt(|| take(self, parsed))) {
                Err(error) if error.is_refusal() => self.reject(item, &error),
                taken => taken?,
            }
        }
        Ok(())
    }

    fn reject(&mut self, item: &Value, cause: &Error) {
        let text = item["text"].as_str().map_or_else(|| item.to_string(), str::to_owned);
        let plain = |text: &str| clip(&one_line(&guard::clean(text)), TEXT_CHARS);
        self.findings.rejected.push(Rejected { text: plain(&text), reason: plain(&cause.to_string()) });
    }

    fn learn(&mut self, new: NewLesson) -> Result<()> {
        let saying = self.saying(&new.message, Some(&new.quote))?;
        let text = one_line(&new.text);
        if text.chars().count() > TEXT_CHARS || terms(&text).is_empty() {
            return Err(Error::Invalid(format!("its text is empty, or over {TEXT_CHARS} characters")));
        }
        if self.drawn.get(&new.message).is_some_and(|drawn| drawn.len() >= LESSONS_OF_A_MESSAGE) {
            return Err(Error::invalid("too many lessons were drawn from that message"));
        }
        // A trigger that can match nothing does not cost the lesson.
        let mut on_commands = patterns(new.on_commands);
        on_commands.retain(|pattern| Pattern::parse(pattern).is_ok());
        let mut on_paths = patterns(new.on_paths);
        on_paths.retain(|glob| check_glob(glob).is_ok());
        let lesson = Lesson {
            text: text.clone(),
            saying,
            topics: patterns(new.topics),
            on_commands,
            on_paths,
            on_finish: new.on_finish.unwrap_or(false),
            replaces: new.replaces.and_then(|name| self.named(&name, &text).ok()),
        };
        let id = match self.writer.learn(lesson, self.kept)? {
            Taken::New(id) => {
                self.findings.learned.push(id.clone());
                id
            }
            Taken::Repeat(id) => {
                add_once(&mut self.findings.repeated, id.clone());
                id
            }
        };
        self.drawn.entry(new.message).or_default().push((id, text));
        Ok(())
    }

    fn repeat(&mut self, mention: Mention) -> Result<()> {
        let quote = mention.quote.as_deref().filter(|quote| !quote.is_empty());
        let saying = self.saying(&mention.message, quote)?;
        let id = self.named(&mention.lesson, &saying.quote)?;
        // It may have been purged while the reader was at work.
        self.writer.find(id.as_str())?;
        self.writer.note_saying(&id, saying)?;
        add_once(&mut self.findings.repeated, id);
        Ok(())
    }

    fn retire(&mut self, mention: Mention) -> Result<()> {
        let saying = self.saying(&mention.message, Some(&mention.quote.unwrap_or_default()))?;
        let id = self.named(&mention.lesson, &saying.quote)?;
        match self.writer.withdraw(&id, saying.time)? {
            Outcome::Proposed => add_once(&mut self.findings.proposed, id),
            Outcome::Updated => self.findings.retired.push(id),
            Outcome::Created | Outcome::Unchanged => {}
        }
        Ok(())
    }

    /// With no quote, the start of the message stands for one.
    fn saying(&self, message: &str, quote: Option<&str>) -> Result<Saying> {
        let message = self
            .messages
            .get(message)
            .ok_or_else(|| Error::invalid("it cites a message that was not sent"))?;
        let quote = quote.map_or_else(|| message.opening(), |quote| message.quoted(quote));
        let quote =
            quote.ok_or_else(|| Error::invalid("its quote is not in what you typed in that message"))?;
        let typed = &message.typed;
        Ok(Saying {
            session: typed.session.clone(),
            turn: typed.turn.id.number(),
            time: typed.turn.at,
            quote,
        })
    }

    /// Of several lessons from one message, the one that is nearest to `words`.
    fn named(&self, name: &str, words: &str) -> Result<RecordId> {
        let words = terms(words);
        let nearness = |(_, text): &&(RecordId, String)| overlap(&terms(text), &words);
        let drawn = self.drawn.get(name).into_iter().flatten();
        let drawn = drawn.max_by(|a, b| nearness(a).total_cmp(&nearness(b))).map(|(id, _)| id);
        let id = self.sent.iter().find(|id| id.as_str() == name).or(drawn);
        id.cloned().ok_or_else(|| Error::invalid("it names a lesson that is not kept"))
    }
}

fn patterns(given: Option<Vec<String>>) -> Vec<String> {
    let lines = given.into_iter().flatten().map(|pattern| one_line(&pattern));
    lines.filter(|line| (1..=PATTERN_CHARS).contains(&line.chars().count())).take(PATTERNS).collect()
}
