//! Cutting text into sentences and passages.

use std::ops::Range;

/// A passage fits an injected entry together with its id and marks.
pub const PASSAGE_BYTES: usize = 480;
/// A text up to this size is one fact, and is indexed whole.
const WHOLE_BYTES: usize = 1_200;

/// The sentences of `text`, trimmed. A line break ends one too.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut start = 0;
    let mut ended = false;
    for (at, c) in text.char_indices().chain([(text.len(), '\n')]) {
        if c == '\n' || (ended && c.is_whitespace() && !ends_with_abbreviation(&text[start..at])) {
            spans.extend(trimmed(text, start..at));
            start = at;
        }
        ended = matches!(c, '.' | '?' | '!' | '？' | '。') || (ended && matches!(c, '*' | ')' | '_'));
    }
    spans
}

fn trimmed(text: &str, span: Range<usize>) -> Option<Range<usize>> {
    let first = span.end - text[span.clone()].trim_start().len();
    Some(first..first + text[span].trim().len()).filter(|span| !span.is_empty())
}

fn ends_with_abbreviation(text: &str) -> bool {
    [" e.g.", "(e.g.", " i.e.", " vs.", " т.е.", " т.к.", " напр."].iter().any(|short| text.ends_with(short))
}

/// The parts of `text` that are indexed on their own.
pub fn passages(text: &str) -> Vec<Range<usize>> {
    if text.len() <= WHOLE_BYTES {
        std::iter::once(0..text.len()).collect()
    } else {
        pack(text, PASSAGE_BYTES)
    }
}

/// Runs of whole sentences of at most `limit` bytes; a longer sentence is cut between words.
pub fn pack(text: &str, limit: usize) -> Vec<Range<usize>> {
    if text.len() <= limit {
        return Vec::from_iter(trimmed(text, 0..text.len()));
    }
    let mut packed: Vec<Range<usize>> = Vec::new();
    for mut sentence in sentences(text) {
        while sentence.len() > limit {
            let room = &text[sentence.start..text.floor_char_boundary(sentence.start + limit)];
            let length = room.rfind(' ').filter(|&at| at > limit / 2).map_or(room.len(), |at| at + 1);
            packed.push(sentence.start..sentence.start + length);
            sentence.start += length;
        }
        match packed.last_mut() {
            Some(last) if sentence.end - last.start <= limit => last.end = sentence.end,
            _ => packed.push(sentence),
        }
    }
    packed
}
