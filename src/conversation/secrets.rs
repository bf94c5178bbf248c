//! The secrets that a conversation holds. Each read learns those that it passes, and whatever is
//! taken from the transcript afterwards is given without them.

use super::{Act, Transcript, Turn, Want};
use crate::guard::Known;
use crate::text::credential::{self, Request};

/// How far from a noted offset a request and its reply are looked for.
const AROUND_BYTES: u64 = 128 << 10;

#[derive(Default)]
pub struct Secrets {
    known: Known,
    /// The offsets at which they stand.
    places: Vec<u64>,
}

impl Secrets {
    /// Puts a turn through the guard, and learns the secrets that show without what was asked before it.
    pub fn learn_from(&mut self, turn: &mut Turn) {
        if let Act::Chose { credentials } = &turn.act {
            self.add(credentials, turn.offset);
        }
        if !turn.is_typed() {
            return self.known.learn_and_redact(&mut turn.text);
        }
        self.add(&credential::unasked(&turn.text), turn.offset);
        let before = turn.text.clone();
        self.known.learn_and_redact(&mut turn.text);
        if turn.text != before {
            self.places.push(turn.offset);
        }
    }

    /// `replies` are what the person typed after the agent's `message`.
    pub fn learn_from_replies(&mut self, message: &str, replies: &[Turn]) {
        let Some(request) = Request::in_message(message) else { return };
        for reply in replies {
            self.add(&request.values(&reply.text), reply.offset);
        }
    }

    pub(super) fn learn_and_redact(&mut self, text: &mut String) {
        self.known.learn_and_redact(text);
    }

    pub(super) fn count(&self) -> usize {
        self.known.count()
    }

    pub fn remove_from(&self, text: &mut String) {
        self.known.remove_from(text);
    }

    pub(super) fn add(&mut self, values: &[impl AsRef<str>], offset: u64) {
        for value in values {
            self.known.add(value.as_ref());
        }
        if !values.is_empty() && !self.places.contains(&offset) {
            self.places.push(offset);
        }
    }
}

impl Transcript {
    /// Learns the secrets around offsets that [`Self::secret_places`] or a hook has noted.
    pub fn knowing(self, places: &[u64]) -> Self {
        for place in places {
            self.learn_around(*place);
        }
        self
    }

    fn learn_around(&self, place: u64) {
        let range = place.saturating_sub(AROUND_BYTES)..self.length().min(place + AROUND_BYTES);
        let mut secrets = self.secrets.borrow_mut();
        let mut message = String::new();
        for mut turn in self.forward(range, Want::Speech).filter(Turn::is_speech) {
            if turn.is_agent_speech() {
                message = turn.text;
                continue;
            }
            secrets.learn_from(&mut turn);
            if turn.is_typed() {
                secrets.learn_from_replies(&message, &[turn]);
            }
        }
    }

    pub fn secret_places(&self) -> Vec<u64> {
        self.secrets.borrow().places.clone()
    }

    pub fn remove_secrets(&self, text: &mut String) {
        self.secrets.borrow().remove_from(text);
    }
}
