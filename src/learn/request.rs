//! What a reader is sent.

use std::collections::HashSet;

use chrono::SecondsFormat;
use serde_json::{Value, json};

use super::message::Message;
use crate::guard;
use crate::memory::Kept;
use crate::record::{Record, RecordId};
use crate::text::tokenizer::{Stems, terms};

pub const INSTRUCTIONS: &str = include_str!("instructions.txt");
const SCHEMA: &str = include_str!("schema.json");

/// A small model reads this much with care.
const BATCH_BYTES: usize = 27_000;
/// For a message's id, time and field names.
const MESSAGE_BYTES: usize = 65;
const STANDING_BYTES: usize = 24_000;
const REJECTED_BYTES: usize = 6_000;
const RECORD_BYTES: usize = 400;

pub struct Request<'a> {
    standing: Vec<Listed<'a>>,
    rejected: Vec<Listed<'a>>,
    messages: &'a [Message],
}

struct Listed<'a> {
    id: &'a RecordId,
    text: String,
}

pub fn schema() -> Value {
    serde_json::from_str(SCHEMA).expect("the schema is JSON")
}

/// The id of the message at this place of a batch.
pub fn message_id(place: usize) -> String {
    format!("m{}", place + 1)
}

pub fn batches(messages: Vec<Message>) -> Vec<Vec<Message>> {
    let mut batches: Vec<Vec<Message>> = Vec::new();
    let mut room = 0;
    for message in messages {
        let bytes = MESSAGE_BYTES + message.before.len() + message.text.len();
        match batches.last_mut() {
            Some(batch) if bytes <= room => batch.push(message),
            _ => {
                batches.push(vec![message]);
                room = BATCH_BYTES;
            }
        }
        room = room.saturating_sub(bytes);
    }
    batches
}

impl<'a> Request<'a> {
    pub fn new(kept: &'a Kept, messages: &'a [Message]) -> Self {
        let standing = listed(&kept.standing, messages, STANDING_BYTES);
        Self { standing, rejected: listed(&kept.rejected, messages, REJECTED_BYTES), messages }
    }

    /// The records that an answer may name.
    pub fn ids(&self) -> Vec<RecordId> {
        self.standing.iter().map(|listed| listed.id.clone()).collect()
    }

    /// For a reader that has the instructions and the schema by other means.
    pub fn data(&self) -> Value {
        let lessons = self.standing.iter().map(|listed| json!({"id": listed.id, "text": listed.text}));
        let messages = self.messages.iter().enumerate().map(|(place, message)| {
            let time = message.typed.turn.at.to_rfc3339_opts(SecondsFormat::Secs, true);
            json!({"id": message_id(place), "time": time, "before": message.before, "text": message.text})
        });
        json!({
            "lessons": lessons.collect::<Value>(),
            "rejected": self.rejected.iter().map(|listed| listed.text.as_str()).collect::<Value>(),
            "messages": messages.collect::<Value>(),
        })
    }

    pub fn whole(&self) -> String {
        let mut whole = serde_json::Map::new();
        whole.insert("instructions".to_owned(), json!(INSTRUCTIONS));
        whole.insert("schema".to_owned(), schema());
        if let Value::Object(data) = self.data() {
            whole.extend(data);
        }
        Value::Object(whole).to_string()
    }
}

/// As many as fit in `room`. If not all do, those come first whose words the messages have.
fn listed<'a>(records: &'a [Record], messages: &[Message], mut room: usize) -> Vec<Listed<'a>> {
    let entry = |record: &'a Record| Listed {
        id: &record.id,
        text: guard::clean(&record.body.quote(RECORD_BYTES)).into_owned(),
    };
    let bytes = |listed: &Listed| listed.text.len() + 30;
    let mut all: Vec<Listed> = records.iter().map(entry).collect();
    if all.iter().map(bytes).sum::<usize>() > room {
        let mut stems = Stems::default();
        let said: HashSet<String> = messages.iter().flat_map(|message| stems.terms(&message.text)).collect();
        all.sort_by_cached_key(|listed| {
            let own = terms(&listed.text);
            // In quarters, so that the most repeated stay ahead among those that are about as near.
            4 * own.iter().filter(|term| !said.contains(*term)).count() / own.len().max(1)
        });
    }
    let mut fitting = Vec::new();
    for listed in all {
        if bytes(&listed) <= room {
            room -= bytes(&listed);
            fitting.push(listed);
        }
    }
    fitting
}
