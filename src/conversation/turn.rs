//! One step of a conversation.

use chrono::{DateTime, Utc};

use super::question::{Answered, Question};
use crate::guard;

crate::words!(
    /// A machine is whatever a program wrote in the place of the person or the agent.
    Speaker, "speaker", { Human = "human", Agent = "agent", Tool = "tool", Machine = "machine" }
);

#[derive(Clone, Debug)]
pub struct Turn {
    pub speaker: Speaker,
    pub act: Act,
    /// Without what okaeri or the client injected.
    pub text: String,
    pub at: Option<DateTime<Utc>>,
    pub setting: Setting,
    /// Where its line starts in the transcript.
    pub offset: u64,
    /// The client's own name for its line, which a fork's copy has too. Only a read of everything gives it.
    pub record: Option<String>,
    /// The person went back to this offset first: what stands between there and here is undone.
    pub undoes_from: Option<u64>,
}

/// Where a turn took place, as far as the transcript says.
#[derive(Clone, Debug, Default)]
pub struct Setting {
    pub session: Option<String>,
    pub folder: Option<String>,
    pub branch: Option<String>,
    /// A program started the session, and nobody watches it.
    pub is_unattended: bool,
}

#[derive(Clone, Debug)]
pub enum Act {
    Said,
    /// The person answered a question tool. The text is without these credentials.
    Chose {
        credentials: Vec<String>,
    },
    /// The agent put questions that are answered later.
    Asked(Vec<Question>),
    /// The text is the agent's plan, which the person has accepted and the client has sent in their place.
    Planned,
    Called(Call),
    /// The text is the result of the call with this id.
    Returned {
        call: String,
        is_failure: bool,
    },
    /// The text is the summary, where the transcript has it in the clear.
    Compacted,
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    pub id: String,
    /// For one of okaeri's own tools, its name without the client's prefix.
    pub tool: String,
    pub is_ours: bool,
    pub command: Option<String>,
    pub paths: Vec<String>,
    /// It changes those files, and does not only read them.
    pub is_edit: bool,
}

impl Turn {
    pub fn new(speaker: Speaker, act: Act, text: String) -> Self {
        Self {
            speaker,
            act,
            text,
            at: None,
            setting: Setting::default(),
            offset: 0,
            record: None,
            undoes_from: None,
        }
    }

    /// `None` if there are no words.
    pub fn said(speaker: Speaker, text: String) -> Option<Self> {
        if text.is_empty() {
            return None;
        }
        Some(Self::new(speaker, Act::Said, text))
    }

    pub fn called(call: Call) -> Self {
        Self::new(Speaker::Tool, Act::Called(call), String::new())
    }

    pub fn returned(call: String, is_failure: bool, text: String) -> Self {
        Self::new(Speaker::Tool, Act::Returned { call, is_failure }, text)
    }

    /// A line for each question with its answer. `None` if nothing was answered.
    pub fn chose(answers: &[Answered]) -> Option<Self> {
        let mut lines = Vec::new();
        let mut credentials = Vec::new();
        for answered in answers.iter().filter(|answered| !answered.chosen.is_empty()) {
            let own = answered.credentials();
            let answer =
                if own.is_empty() { answered.chosen.join(", ") } else { guard::CREDENTIAL.to_owned() };
            credentials.extend(own.into_iter().map(str::to_owned));
            lines.push(format!("{} → {answer}", answered.question.text.replace(['?', '\n'], " ").trim()));
        }
        if lines.is_empty() {
            return None;
        }
        let text = super::injected::without_injections(&lines.join("\n"));
        Some(Self::new(Speaker::Human, Act::Chose { credentials }, text))
    }

    /// Whether these are words of the person's or the agent's.
    pub fn is_speech(&self) -> bool {
        matches!(self.speaker, Speaker::Human | Speaker::Agent)
            && matches!(self.act, Act::Said | Act::Chose { .. })
    }

    /// Whether the person typed it as a message, as opposed to answering a question tool.
    pub fn is_typed(&self) -> bool {
        self.speaker == Speaker::Human && matches!(self.act, Act::Said)
    }

    pub fn is_agent_speech(&self) -> bool {
        self.speaker == Speaker::Agent && self.is_speech()
    }
}
