//! Showing users' text so that it stays text.

/// Control characters, and the invisible ones that reorder or hide text.
fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// `text` with its lines and tabs, but nothing that a terminal would obey.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut done = 0;
    for (at, c) in text.char_indices() {
        if !matches!(c, ' '..='~' | '\n' | '\t') && is_unsafe(c) {
            shown.push_str(&text[done..at]);
            shown.push_str(if c == '\r' { "" } else { "\u{fffd}" });
            done = at + c.len_utf8();
        }
    }
    shown + &text[done..]
}

/// `text` on one line, so that it can start no heading or entry of its own.
pub fn one_line(text: &str) -> String {
    if is_plain_line(text) {
        return text.trim().to_owned();
    }
    let mut line = String::with_capacity(text.len());
    let mut is_apart = false;
    for c in text.trim().chars() {
        if c.is_whitespace() {
            is_apart = true;
            continue;
        }
        if std::mem::take(&mut is_apart) {
            line.push(' ');
        }
        line.push(if is_unsafe(c) { '\u{fffd}' } else { c });
    }
    line
}

/// Most texts are one line of English or Russian already, which their bytes tell faster than their characters.
fn is_plain_line(text: &str) -> bool {
    // Any other character has a first byte outside these.
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | 0x80..=0xbf | 0xd0 | 0xd1);
    text.bytes().all(is_plain) && !text.contains("  ")
}

/// `text` unable to close the block that it is injected in, or to open one of ours or the
/// client's. Other angle brackets, as in `Vec<u8>`, stay as they are.
pub fn without_tags(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut safe = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.trim_start_matches(['/', ' ']).as_bytes();
        let starts =
            |tag: &&str| name.get(..tag.len()).is_some_and(|name| name.eq_ignore_ascii_case(tag.as_bytes()));
        safe.push_str(if ["okaeri", "system", "hook_prompt"].iter().any(starts) { "&lt;" } else { "<" });
        safe.push_str(piece);
    }
    safe
}

/// `text` as part of one line for an agent.
pub fn inline(text: &str) -> String {
    without_tags(&one_line(text))
}

/// At most `limit` bytes of `text`, ending in `…` if anything was cut.
pub fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let room = &text[..text.floor_char_boundary(limit.saturating_sub('…'.len_utf8()))];
    let words = room.rfind(' ').filter(|&at| at > room.len() * 3 / 4).map_or(room, |at| &room[..at]);
    format!("{words}…")
}

/// At most `limit` bytes of `text`: its start and its end, where people put what they want.
pub fn clip_middle(text: &str, limit: usize) -> String {
    const GAP: &str = " […] ";
    if text.len() <= limit {
        return text.to_owned();
    }
    let half = limit.saturating_sub(GAP.len()) / 2;
    format!(
        "{}{GAP}{}",
        &text[..text.floor_char_boundary(half)],
        &text[text.ceil_char_boundary(text.len() - half)..]
    )
}

/// Where `part`, which is a slice of `text`, stands in it.
pub fn span_of(part: &str, text: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// A field's or a setting's name in okaeri's own spelling.
pub fn key(given: &str) -> String {
    given.trim().to_lowercase().replace(['-', ' '], "_")
}

/// `1 rule`, `2 rules`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::one_line;

    #[test]
    fn a_line_has_single_spaces_and_nothing_that_a_terminal_obeys() {
        for (text, line) in [
            (" deploy, выкатка ", "deploy, выкатка"),
            ("a  b", "a b"),
            ("a\n\tb\u{a0}c\u{85}d\u{2028}e", "a b c d e"),
            ("a\u{1b}b\u{7f}c\u{9b}d\u{202e}", "a\u{fffd}b\u{fffd}c\u{fffd}d\u{fffd}"),
        ] {
            assert_eq!(one_line(text), line);
        }
    }
}
