//! Secrets that have turned up in a conversation, to be taken out wherever it repeats them. On its
//! own a password has no name or shape for the rules to go by.

use super::{CREDENTIAL, find_all, redact_all};

/// A shorter value would take letters out of ordinary text.
const SHORTEST: usize = 4;
const MOST: usize = 200;

#[derive(Default)]
pub struct Known(Vec<String>);

impl Known {
    pub fn add(&mut self, value: &str) {
        if value.chars().count() >= SHORTEST
            && self.0.len() < MOST
            && !self.0.iter().any(|known| known == value)
        {
            // The longest first, as one may hold another.
            let place = self.0.partition_point(|known| known.len() > value.len());
            self.0.insert(place, value.to_owned());
        }
    }

    /// Puts `text` through the guard, and learns what that takes out. A plain word, as in
    /// `password: postgres`, is not learned: the rest of the conversation means something else by it.
    pub fn learn_and_redact(&mut self, text: &mut String) {
        let found = find_all(text);
        for (span, _) in &found {
            let value = &text[span.clone()];
            if !value.chars().all(char::is_lowercase) && value.len() >= 6 {
                self.add(value);
            }
        }
        if !found.is_empty() {
            redact_all([text]);
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn remove_from(&self, text: &mut String) {
        for value in &self.0 {
            if text.contains(value.as_str()) {
                *text = without(text, value);
            }
        }
    }
}

/// A value that is one plain word or number stays inside longer ones.
fn without(text: &str, value: &str) -> String {
    let is_plain = value.chars().all(char::is_alphabetic) || value.chars().all(char::is_numeric);
    let mut cleaned = String::new();
    let mut done = 0;
    for (start, _) in text.match_indices(value) {
        let end = start + value.len();
        let is_inside =
            text[..start].ends_with(char::is_alphanumeric) || text[end..].starts_with(char::is_alphanumeric);
        let is_placeholder = text[..start].ends_with(super::PLACEHOLDER);
        if !(is_placeholder || (is_plain && is_inside)) {
            cleaned.extend([&text[done..start], CREDENTIAL]);
            done = end;
        }
    }
    cleaned + &text[done..]
}
