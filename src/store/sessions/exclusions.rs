//! `exclusions.jsonl`: what must stay out of the archive, however often the transcripts are read. It
//! stands apart from `sessions.db`, so that it holds when that is lost or not yet there, and it has
//! hashes in place of words.

use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::ops::Range;

use chrono::{DateTime, Utc};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::error::{AtPath, Result};
use crate::files;
use crate::home::Home;
use crate::record::{ProjectId, number_for};
use crate::store::to_json;

pub const PURGED: &str = "[REDACTED:purged]";
/// The multiplier of the hash over a run of words.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exclusion {
    /// A forgotten session. Its turns stay out of its forks too, which have them by digest or by text.
    Session { id: i64, turns: Vec<i64>, texts: Vec<i64> },
    /// A purged text.
    Text { words: usize, hash: u64 },
    /// `project off` or `on`. What is said in between stays out.
    Switch { project: ProjectId, is_off: bool, at: DateTime<Utc> },
}

#[derive(Default)]
pub struct Exclusions {
    /// The length of the file.
    pub(super) bytes: i64,
    /// Each with the digests of its texts.
    sessions: FxHashMap<i64, Vec<i64>>,
    turns: FxHashSet<i64>,
    /// Hashes, by the number of words.
    texts: FxHashMap<usize, FxHashSet<u64>>,
    off_times: FxHashMap<ProjectId, Vec<Range<DateTime<Utc>>>>,
}

impl Exclusion {
    /// `None` for one ordinary word, which other conversations mean something else by.
    pub fn of_text(text: &str) -> Option<Self> {
        const LONG_WORD: usize = 16;
        let words = words(text);
        let is_ordinary = text.chars().all(char::is_alphabetic) && text.chars().count() < LONG_WORD;
        if words.is_empty() || is_ordinary {
            return None;
        }
        Some(Self::Text { words: words.len(), hash: *running_hashes(text, &words).last()? })
    }

    pub fn save_all(home: &Home, exclusions: &[Self]) -> Result<()> {
        let path = home.exclusions();
        // Each starts a line, so that one which was cut off spoils no other.
        let lines: String = exclusions.iter().map(|exclusion| format!("\n{}", to_json(exclusion))).collect();
        let mut file =
            files::open_private(&path, OpenOptions::new().append(true).create(true)).at("open", &path)?;
        file.write_all(lines.as_bytes()).and_then(|()| file.sync_all()).at("write", &path)
    }
}

impl Exclusions {
    pub fn read(home: &Home) -> Result<Self> {
        let path = home.exclusions();
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.at("read", &path)?,
        };
        let mut all = Self { bytes: bytes.len() as i64, ..Self::default() };
        for exclusion in bytes.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice) {
            all.add(exclusion);
        }
        Ok(all)
    }

    fn add(&mut self, exclusion: Exclusion) {
        match exclusion {
            Exclusion::Session { id, turns, texts } => {
                self.sessions.entry(id).or_default().extend(texts);
                self.turns.extend(turns);
            }
            Exclusion::Text { words, hash } => {
                self.texts.entry(words).or_default().insert(hash);
            }
            Exclusion::Switch { project, is_off, at } => {
                let times = self.off_times.entry(project).or_default();
                match times.last_mut() {
                    _ if is_off => times.push(at..DateTime::<Utc>::MAX_UTC),
                    Some(last) => last.end = last.end.min(at),
                    // It was switched off before the times were noted.
                    None => times.push(DateTime::<Utc>::MIN_UTC..at),
                }
            }
        }
    }

    /// The digests of a session's texts, if it is forgotten.
    pub fn forgotten(&self, session: &str) -> Option<&[i64]> {
        self.sessions.get(&number_for(&[session])).map(Vec::as_slice)
    }

    pub fn has_turn(&self, digest: i64) -> bool {
        self.turns.contains(&digest)
    }

    pub fn was_off(&self, project: &ProjectId, at: DateTime<Utc>) -> bool {
        self.off_times.get(project).is_some_and(|times| times.iter().any(|time| time.contains(&at)))
    }

    pub(super) fn has_texts(&self) -> bool {
        !self.texts.is_empty()
    }

    /// Takes the purged texts out, whatever their case, spacing and punctuation.
    pub fn remove_from(&self, text: &mut String) {
        if self.texts.is_empty() {
            return;
        }
        let words = words(text);
        let running = running_hashes(text, &words);
        let mut found: Vec<Range<usize>> = Vec::new();
        for (&count, hashes) in &self.texts {
            let shift = BASE.wrapping_pow(count as u32);
            for end in count.max(1)..=words.len() {
                if hashes.contains(&running[end].wrapping_sub(running[end - count].wrapping_mul(shift))) {
                    found.push(words[end - count].start..words[end - 1].end);
                }
            }
        }
        found.sort_by_key(|span| span.start);
        let mut cleaned = String::new();
        let mut done = 0;
        for span in found {
            if span.start >= done {
                cleaned.extend([&text[done..span.start], PURGED]);
            }
            done = done.max(span.end);
        }
        *text = cleaned + &text[done..];
    }
}

fn words(text: &str) -> Vec<Range<usize>> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| crate::text::plain::span_of(word, text)).collect()
}

/// The hash of the first 0, 1, 2... words. That of any run of words follows from two of them.
fn running_hashes(text: &str, words: &[Range<usize>]) -> Vec<u64> {
    use std::hash::Hasher;
    let mut hashes = vec![0u64];
    for word in words {
        let mut hasher = fnv::FnvHasher::default();
        for letter in text[word.clone()].chars().flat_map(char::to_lowercase) {
            hasher.write(letter.encode_utf8(&mut [0; 4]).as_bytes());
        }
        hashes.push(hashes[hashes.len() - 1].wrapping_mul(BASE).wrapping_add(hasher.finish()));
    }
    hashes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_purged_text_goes_however_it_is_spelled_and_nothing_else_does() {
        let mut exclusions = Exclusions::default();
        for text in ["Office door code is 4417.", "code is 4417 for now", "Ключ под ковриком", "PostgreSQL"]
        {
            Exclusion::of_text(text).into_iter().for_each(|exclusion| exclusions.add(exclusion));
        }
        for (said, kept) in [
            ("The OFFICE door-code is 4417, mind", "The #, mind"),
            ("office door code is 4417 for now!", "#!"),
            ("ключ  под\nковриком. Ключ под ковриком", "#. #"),
            ("The office door code is 4418", "The office door code is 4418"),
            ("We use PostgreSQL", "We use PostgreSQL"),
        ] {
            let mut text = said.to_owned();
            exclusions.remove_from(&mut text);
            assert_eq!(text.replace(PURGED, "#"), kept);
        }
    }
}
