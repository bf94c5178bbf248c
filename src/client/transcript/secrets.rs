//! The secrets that a conversation holds. Each read learns those that it passes, and whatever is
//! taken from the transcript afterwards is given without them.

use std::ops::Range;

use super::Transcript;
use super::item::Want;
use crate::guard::Known;
use crate::text::conversation::Turn;
use crate::text::credential::Request;

/// How far from a noted offset a request and its reply are looked for.
const AROUND_BYTES: u64 = 128 << 10;

#[derive(Default)]
pub(super) struct Secrets {
    pub known: Known,
    /// The offsets at which they stand.
    pub places: Vec<u64>,
}

impl Secrets {
    pub fn add(&mut self, values: &[impl AsRef<str>], offset: u64) {
        for value in values {
            self.known.add(value.as_ref());
        }
        if !values.is_empty() && !self.places.contains(&offset) {
            self.places.push(offset);
        }
    }

    /// `replies` are what the human said after the agent's `message`, each with its offset.
    pub fn add_replies(&mut self, message: &str, replies: &[(String, u64)]) {
        let Some(request) = Request::in_message(message) else { return };
        for (reply, offset) in replies {
            self.add(&request.values(reply), *offset);
        }
    }
}

impl Transcript {
    /// Learns the secrets around offsets that [`Self::secret_places`] or a hook has noted.
    pub fn knowing(self, places: &[u64]) -> Self {
        for place in places {
            self.learn_in(place.saturating_sub(AROUND_BYTES)..self.length.min(place + AROUND_BYTES));
        }
        self
    }

    pub(super) fn learn_in(&self, range: Range<u64>) {
        self.read_where(range, Want::HumanSpeech, |_| true, |_, _| Some(Want::HumanSpeech));
    }

    pub fn secret_places(&self) -> Vec<u64> {
        self.secrets.borrow().places.clone()
    }

    pub fn remove_secrets(&self, text: &mut String) {
        self.secrets.borrow().known.remove_from(text);
    }

    pub(super) fn without_secrets(&self, mut turn: Turn) -> Turn {
        self.remove_secrets(&mut turn.text);
        turn
    }
}
