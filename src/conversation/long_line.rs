//! A line of JSON that is too long to hold, with the middle of each long string left out. What makes
//! a line long is an image or a tool's output, and the words beside them are still wanted.

use std::io::{BufRead, BufReader, Read};

/// A longer line is passed over.
const MAX_BYTES: u64 = 32 << 20;
/// So is one that is still longer than this once its strings are cut down.
const CONDENSED_BYTES: usize = 4 << 20;
/// How much of each end of a long string is kept.
const END_BYTES: usize = 32 << 10;

/// Empty if the line is passed over.
pub fn condensed(line: impl Read, length: u64) -> Vec<u8> {
    if length > MAX_BYTES {
        return Vec::new();
    }
    let mut input = BufReader::with_capacity(END_BYTES, line);
    let mut kept = Vec::new();
    while kept.len() < CONDENSED_BYTES {
        let between = (&mut input).take(CONDENSED_BYTES as u64).read_until(b'"', &mut kept);
        if between.unwrap_or(0) == 0 || !kept.ends_with(b"\"") {
            return kept;
        }
        kept.extend(string(&mut input));
    }
    Vec::new()
}

/// Reads to the closing quote, and returns what is kept of the string, with that quote.
fn string(input: &mut impl BufRead) -> Vec<u8> {
    let mut string = Vec::new();
    let mut is_escaped = false;
    loop {
        let chunk = input.fill_buf().unwrap_or_default();
        if chunk.is_empty() {
            return string;
        }
        let special = if is_escaped { Some(0) } else { memchr::memchr2(b'"', b'\\', chunk) };
        let count = special.map_or(chunk.len(), |at| at + 1);
        let last = chunk[count - 1];
        string.extend_from_slice(&chunk[..count]);
        input.consume(count);
        if last == b'"' && !is_escaped {
            return string;
        }
        is_escaped = last == b'\\' && !is_escaped;
        if !is_escaped && string.len() > 4 * END_BYTES {
            shorten(&mut string);
        }
    }
}

/// Cuts at spaces, so that no escape, character or secret is cut in two.
fn shorten(string: &mut Vec<u8>) {
    let head_end = memchr::memrchr(b' ', &string[..END_BYTES]).unwrap_or(0);
    let last_part = string.len() - END_BYTES;
    let tail_start = memchr::memchr(b' ', &string[last_part..]).map_or(string.len(), |at| last_part + at);
    string.splice(head_end..tail_start, " […]".bytes());
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn the_words_beside_an_image_and_both_ends_of_a_paste_stay() {
        let paste = format!("Start {} end", "a \"quoted\\\" строка\n".repeat(50_000));
        let line = json!(["A".repeat(900_000), "Why is it red?", paste]).to_string();
        let condensed = super::condensed(line.as_bytes(), line.len() as u64);
        let value: Value = serde_json::from_slice(&condensed).unwrap();
        let paste = value[2].as_str().unwrap();
        assert!(condensed.len() < 300_000 && paste.starts_with("Start a") && paste.ends_with("строка\n end"));
        assert_eq!(value[1], "Why is it red?");
    }
}
