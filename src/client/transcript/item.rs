//! What a line of a transcript can hold, whichever client wrote it.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use serde_json::Value;

use crate::client::prompt;
use crate::client::questions::Answered;
use crate::guard;
use crate::memory::question::Question;
use crate::text::conversation::{Speaker, Turn};

/// A call of one of okaeri's own MCP tools.
pub struct MemoryCall {
    pub tool: String,
    pub result: String,
}

pub enum Item {
    Said(Turn),
    /// Answers to a question tool, and the credentials that were taken out of them.
    Chose(Turn, Vec<String>),
    Asked(Vec<Question>),
    Called(MemoryCall),
    /// With the summary, where the transcript has it in the clear.
    Compacted(Option<String>),
}

/// What a read is after. Other lines are not parsed.
#[derive(Clone, Copy, PartialEq)]
pub enum Want {
    Speech,
    HumanSpeech,
    Calls,
}

/// Results come before their calls when reading backwards, and wait here by the call's id.
pub type Results = HashMap<String, Value>;

impl Item {
    pub fn said(speaker: Speaker, text: &str, record: &Value) -> Option<Self> {
        let text = prompt::without_injections(text);
        let at = record["timestamp"].as_str().and_then(|time| time.parse::<DateTime<Utc>>().ok());
        let is_speech = !text.is_empty() && (speaker != Speaker::Human || !prompt::is_machine_written(&text));
        is_speech.then_some(Self::Said(Turn { speaker, text, at }))
    }

    pub fn answers(answered: &[Answered], record: &Value) -> Option<Self> {
        let mut lines = Vec::new();
        let mut credentials = Vec::new();
        for (question, chosen) in answered {
            let own: Vec<&str> = chosen.iter().flat_map(|answer| question.credentials_in(answer)).collect();
            let answer = if own.is_empty() { chosen.join(", ") } else { guard::CREDENTIAL.to_owned() };
            credentials.extend(own.into_iter().map(str::to_owned));
            lines.push(format!("{} → {answer}", question.text.replace(['?', '\n'], " ").trim()));
        }
        match Self::said(Speaker::Choice, &lines.join("\n"), record)? {
            Self::Said(turn) => Some(Self::Chose(turn, credentials)),
            _ => None,
        }
    }
}

/// The text of a content field, which is a string or a list of blocks.
pub fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => {
            blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
