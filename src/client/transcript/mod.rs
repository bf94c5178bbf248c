//! The end of a session's transcript, read backwards and by allowlist: both clients write many
//! other records, and repeat hooks' output in several of them.

mod claude;
mod codex;
mod item;
mod lines;
mod secrets;
mod speech;

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{Read, Seek};
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

pub use item::MemoryCall;
use item::{Item, Results, Want};
use lines::Backwards;
use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::Client;
use super::payload::lenient_json;
use crate::memory::question::Question;
use crate::text::conversation::{Speaker, Turn};

/// How far back an ordinary read goes. It goes further only to find the human's last words.
const REACH_BYTES: u64 = 4 << 20;
const RECENT_BYTES: u64 = 512 << 10;
const PATIENCE: Duration = Duration::from_millis(250);

pub struct Transcript {
    file: File,
    client: Client,
    pub length: u64,
    ran_out_of_time: Cell<bool>,
    secrets: RefCell<secrets::Secrets>,
    /// A searcher for each mark that lines are told by, as making one takes longer than a short line's search.
    finders: RefCell<FxHashMap<&'static str, Finder<'static>>>,
}

impl Transcript {
    /// `None` unless `path` is a regular file that can be read.
    pub fn open(path: &Path, client: Client) -> Option<Self> {
        let file = path.is_file().then(|| File::open(path).ok())??;
        Some(Self {
            length: file.metadata().ok()?.len(),
            file,
            client,
            finders: RefCell::default(),
            ran_out_of_time: Cell::new(false),
            secrets: RefCell::default(),
        })
    }

    /// Whether a read has stopped short of what it was after.
    pub fn ran_out_of_time(&self) -> bool {
        self.ran_out_of_time.get()
    }

    /// Hands `visit` the items after offset `from`, newest first, with how far from the end each
    /// stands, for as long as it answers with what it wants next.
    fn read(&self, from: u64, first: Want, visit: impl FnMut(Item, u64) -> Option<Want>) {
        self.read_where(from..self.length, first, |_| true, visit);
    }

    /// As [`Self::read`], passing over the lines that `is_wanted` refuses. Turns have passed the guard.
    fn read_where(
        &self,
        range: Range<u64>,
        first: Want,
        is_wanted: impl Fn(&[u8]) -> bool,
        mut visit: impl FnMut(Item, u64) -> Option<Want>,
    ) {
        let mut lines = Backwards::new(&self.file, range.start, range.end);
        let mut results = Results::new();
        let mut want = first;
        // The human's turns whose question has not been read yet.
        let mut replies: Vec<(String, u64)> = Vec::new();
        let started = Instant::now();
        while let Some((line, offset)) = lines.next() {
            if started.elapsed() > PATIENCE {
                self.ran_out_of_time.set(true);
                break;
            }
            let distance = self.length - offset;
            let narrowed =
                if want == Want::Speech && distance > REACH_BYTES { Want::HumanSpeech } else { want };
            let widened = if replies.is_empty() { narrowed } else { Want::Speech };
            let Some(item) = is_wanted(line).then(|| self.item(line, widened, &mut results)).flatten() else {
                continue;
            };
            let item = self.learn(item, offset, &mut replies);
            if narrowed == Want::HumanSpeech
                && matches!(item, Item::Said(Turn { speaker: Speaker::Agent, .. }))
            {
                continue;
            }
            match visit(item, distance) {
                Some(next) => want = next,
                None => break,
            }
        }
        if let Some(asked) = replies.last().and_then(|(_, offset)| self.speech_before(*offset)) {
            self.secrets.borrow_mut().add_replies(&asked.text, &replies);
        }
    }

    fn learn(&self, item: Item, offset: u64, replies: &mut Vec<(String, u64)>) -> Item {
        let mut secrets = self.secrets.borrow_mut();
        let mut turn = match item {
            Item::Said(turn) => turn,
            Item::Chose(turn, credentials) => {
                secrets.add(&credentials, offset);
                turn
            }
            other => return other,
        };
        if turn.speaker == Speaker::Agent && !replies.is_empty() {
            secrets.add_replies(&turn.text, &std::mem::take(replies));
        }
        let raw = (turn.speaker == Speaker::Human).then(|| turn.text.clone());
        if let Some(raw) = &raw {
            secrets.add(&crate::text::credential::unasked(raw), offset);
        }
        secrets.known.learn_and_redact(&mut turn.text);
        if let Some(raw) = raw {
            if raw != turn.text {
                secrets.places.push(offset);
            }
            replies.push((turn.text.clone(), offset));
        }
        Item::Said(turn)
    }

    fn item(&self, line: &[u8], want: Want, results: &mut Results) -> Option<Item> {
        let has = |mark| {
            self.finders.borrow_mut().entry(mark).or_insert_with(|| Finder::new(mark)).find(line).is_some()
        };
        match self.client {
            Client::Claude if claude::may_hold(want, has) => claude::item(&lenient_json(line)?, results),
            Client::Codex if codex::may_hold(want, has) => codex::item(&lenient_json(line)?, results),
            _ => None,
        }
    }

    fn speech_before(&self, offset: u64) -> Option<Turn> {
        let mut lines = Backwards::new(&self.file, offset.saturating_sub(RECENT_BYTES), offset);
        loop {
            if let Some(Item::Said(turn)) = self.item(lines.next()?.0, Want::Speech, &mut Results::new())
                && turn.speaker == Speaker::Agent
            {
                return Some(turn);
            }
        }
    }

    /// The agent's latest calls to okaeri that gave it one of `ids`, back to the last compaction at most.
    pub fn memory_calls<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Vec<MemoryCall> {
        let Some(from) = self.earliest_call() else { return Vec::new() };
        let words: Vec<_> = ["okaeri__", "compact"].into_iter().chain(ids).map(Finder::new).collect();
        let (mut calls, is_wanted) =
            (Vec::new(), |line: &[u8]| words.iter().any(|word| word.find(line).is_some()));
        self.read_where(from..self.length, Want::Calls, is_wanted, |item, _| {
            match item {
                Item::Called(call) => calls.push(call),
                Item::Compacted(_) => return None,
                _ => {}
            }
            Some(Want::Calls)
        });
        calls
    }

    /// The offset of the first recent line that may be a call to okaeri. Often there is none.
    fn earliest_call(&self) -> Option<u64> {
        let mark = Finder::new(if self.client == Client::Codex { "\"McpToolCall\"" } else { "okaeri__" });
        let mut lines = Backwards::new(&self.file, self.length.saturating_sub(RECENT_BYTES), self.length);
        let mut earliest = None;
        while let Some((line, offset)) = lines.next() {
            earliest = mark.find(line).map(|_| offset).or(earliest);
        }
        earliest
    }

    /// A recent async question of Codex's with its options, by its text.
    pub fn question(&self, text: &str) -> Option<Question> {
        let mut found = None;
        self.read(self.length.saturating_sub(RECENT_BYTES), Want::Speech, |item, _| {
            if let Item::Asked(questions) = item {
                found = questions.into_iter().find(|question| question.text == text);
            }
            found.is_none().then_some(Want::Speech)
        });
        found
    }

    /// The summary of the latest compaction, unless it is encrypted.
    pub fn summary(&self) -> Option<String> {
        let mut found = None;
        self.read(self.length.saturating_sub(REACH_BYTES), Want::Calls, |item, _| match item {
            Item::Compacted(summary) => {
                found = summary;
                None
            }
            _ => Some(Want::Calls),
        });
        found
    }

    /// The length without a last line that is still being written.
    pub fn whole_lines_length(&self) -> u64 {
        match Backwards::new(&self.file, self.length.saturating_sub(REACH_BYTES), self.length).next() {
            Some((line, offset))
                if offset + line.len() as u64 == self.length && lenient_json(line).is_none() =>
            {
                offset
            }
            _ => self.length,
        }
    }

    /// The branch that Claude Code last noted.
    pub fn branch(&self) -> Option<String> {
        let mut lines = Backwards::new(&self.file, self.length.saturating_sub(32 << 10), self.length);
        while let Some((line, _)) = lines.next().filter(|_| self.client == Client::Claude) {
            if memchr::memmem::find(line, b"\"gitBranch\"").is_some() {
                return lenient_json(line)?["gitBranch"]
                    .as_str()
                    .filter(|branch| !["", "HEAD"].contains(branch))
                    .map(str::to_owned);
            }
        }
        None
    }

    /// Whether Codex marks the session as run by `codex exec`, with nobody watching.
    pub fn is_unattended(&self) -> bool {
        let mut start = Vec::new();
        let read = (&self.file).rewind().and_then(|()| (&self.file).take(2_048).read_to_end(&mut start));
        let start = String::from_utf8_lossy(&start).lines().next().unwrap_or_default().replace(' ', "");
        read.is_ok()
            && self.client == Client::Codex
            && (start.contains(r#""source":"exec""#) || start.contains(r#""originator":"codex_exec""#))
    }
}
