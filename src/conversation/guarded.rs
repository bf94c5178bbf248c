//! The guard for a read that goes forwards, and may stop and go on another day.

use super::secrets::Secrets;
use super::{Act, Transcript, Turn, Want};
use crate::guard;
use crate::text::credential::Request;

/// No more lines are read again for their secrets.
const MOST_LINES: usize = 400;

#[derive(Default)]
pub struct Guard {
    secrets: Secrets,
    /// The offsets of the lines that gave a secret away.
    lines: Vec<u64>,
    /// The agent's last message, if it spoke of a credential.
    asked: Option<Asked>,
}

struct Asked {
    request: Request,
    offset: u64,
    reply_offset: Option<u64>,
}

impl Guard {
    /// The guard as it was when it gave [`Self::lines`]. No secret is kept between reads, only where it stands.
    pub fn resume(transcript: &Transcript, lines: &[u64]) -> Self {
        let mut guard = Self::default();
        for offset in lines {
            for mut turn in transcript.turns_at(*offset, Want::Everything) {
                guard.pass(&mut turn);
            }
        }
        guard
    }

    pub fn lines(&self) -> Vec<u64> {
        let mut lines = self.lines.clone();
        if let Some(asked) = &self.asked {
            lines.push(asked.offset);
            lines.extend(asked.reply_offset);
        }
        lines.sort();
        lines.dedup();
        lines
    }

    /// Takes out what shows to be a secret by now. One that shows only later takes [`Self::remove_from`].
    pub fn pass(&mut self, turn: &mut Turn) {
        let known_before = self.secrets.count();
        if turn.is_agent_speech() {
            let request = Request::in_message(&turn.text);
            self.asked = request.map(|request| Asked { request, offset: turn.offset, reply_offset: None });
        }
        let is_credential = turn.is_typed() && self.take_reply(turn);
        self.secrets.learn_from(turn);
        if is_credential {
            turn.text = guard::CREDENTIAL.to_owned();
        }
        if let Act::Called(call) = &mut turn.act {
            for text in call.command.iter_mut().chain(&mut call.paths) {
                self.secrets.learn_and_redact(text);
            }
        }
        if self.secrets.count() > known_before && self.lines.len() < MOST_LINES {
            self.lines.extend(self.asked.as_ref().map(|asked| asked.offset));
            self.lines.push(turn.offset);
        }
    }

    /// Whether `turn` is the reply to a request for a credential.
    fn take_reply(&mut self, turn: &Turn) -> bool {
        let Some(asked) = &mut self.asked else { return false };
        self.secrets.add(&asked.request.values(&turn.text), turn.offset);
        let is_first = asked.reply_offset.is_none();
        asked.reply_offset.get_or_insert(turn.offset);
        is_first && asked.request.is_direct()
    }

    pub fn known_secrets(&self) -> usize {
        self.secrets.count()
    }

    pub fn remove_from(&self, text: &mut String) {
        self.secrets.remove_from(text);
    }
}
