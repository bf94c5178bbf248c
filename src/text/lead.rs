//! Headings and lead-ins, such as "Never:", without which what stands under them means something else.

use super::passage::sentences;
use super::plain::{clip_middle, one_line};
use super::words::Wording;

/// Between the parts of a context, from the outermost heading to the lead-in.
pub const SEPARATOR: &str = " > ";
/// A paragraph up to this long that leads into a list is nothing but its lead-in.
const SHORT_BYTES: usize = 200;
const EMPHASIS: [char; 4] = ['*', '_', ' ', '>'];

pub struct Lead {
    pub words: String,
    /// The paragraph says nothing else.
    pub is_whole: bool,
}

/// The words of a paragraph that govern what comes next, if it has any.
pub fn of_paragraph(paragraph: &str, is_before_list: bool) -> Option<Lead> {
    if paragraph.contains("```") {
        return None;
    }
    let spans = sentences(paragraph);
    let last = &paragraph[spans.last()?.clone()];
    let bare = last.trim_end_matches(EMPHASIS);
    let is_open = !bare.ends_with(['.', '!', '?', '`', ')', '|']);
    let is_label = spans.len() == 1
        && is_open
        && last.starts_with("**")
        && last.ends_with("**")
        && last.matches("**").count() == 2;
    let points_on = is_before_list && (is_open || Wording::new(last).has(|words| words.pointers));
    if !bare.ends_with(':') && !is_label && !points_on {
        return None;
    }
    // A sentence that is wrapped over several lines is taken whole.
    let unwrapped = one_line(paragraph);
    let sentences = sentences(&unwrapped);
    let is_whole = sentences.len() == 1 && unwrapped.len() < SHORT_BYTES;
    let words = if is_whole { &unwrapped } else { &unwrapped[sentences.last()?.clone()] };
    let words = words.replace("**", "");
    Some(Lead {
        words: clip_middle(words.trim_matches(EMPHASIS).trim_end_matches(':'), 2 * SHORT_BYTES),
        is_whole,
    })
}

/// The paragraph on one line, if it limits all that stands below it, as in "The steps below are for staging only".
pub fn of_section(paragraph: &str) -> Option<String> {
    let points_on = Wording::new(paragraph).has(|words| words.pointers);
    if !points_on || !limits(paragraph) {
        return None;
    }
    Some(clip_middle(&one_line(paragraph), 2 * SHORT_BYTES))
}

/// Whether a lead-in only names a subject, as "Git" does, and so goes on under the "Never" above it.
pub fn is_topic(words: &str) -> bool {
    words.split_whitespace().count() <= 3
        && !limits(words)
        && !Wording::new(words).has(|words| words.allowances)
}

/// Whether the words forbid or narrow what stands under them.
pub fn limits(words: &str) -> bool {
    let wording = Wording::new(words);
    words.contains(['❌', '🚫', '⛔'])
        || wording.has(|words| words.negations)
        || wording.has(|words| words.limits)
}

/// A context in about `bytes`. The outer headings go first, but none that limits, and never the
/// lead-in or the nearest heading.
pub fn fitted(parts: &[&str], bytes: usize) -> String {
    let mut parts = parts.to_vec();
    let length = |parts: &[&str]| parts.iter().map(|part| part.len() + SEPARATOR.len()).sum::<usize>();
    while length(&parts) > bytes {
        let outer = &parts[..parts.len().saturating_sub(2)];
        let Some(at) = outer.iter().position(|part| !limits(part)) else { break };
        parts.remove(at);
    }
    let mut longest = parts.iter().map(|part| part.len()).max().unwrap_or(0);
    while longest > 40
        && parts.iter().map(|part| part.len().min(longest) + SEPARATOR.len()).sum::<usize>() > bytes
    {
        longest = longest * 7 / 8;
    }
    parts.iter().map(|part| shortened(part, longest)).collect::<Vec<_>>().join(SEPARATOR)
}

/// Its start and its end, and a limiting word from between them.
fn shortened(part: &str, bytes: usize) -> String {
    let short = clip_middle(part, bytes);
    if short.len() == part.len() || limits(&short) {
        return short;
    }
    match part.split_whitespace().find(|word| limits(word)) {
        Some(word) => short.replacen("[…]", &format!("[…] {word} […]"), 1),
        None => short,
    }
}

/// What governs the line at `offset` of a Markdown text: the nearest heading, a list's lead-in and
/// the items that it is nested in, outermost first.
pub fn above(text: &str, offset: usize) -> Vec<&str> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_item = |line: &str| {
        let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
        ["- ", "* ", "+ ", ". ", ") "].iter().any(|marker| rest.starts_with(marker))
    };
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    let mut depth = indent(&text[start..]);
    let mut is_in_list = depth > 0 || is_item(&text[start..]);
    let mut found = Vec::new();
    if text[start..].starts_with('#') {
        return found;
    }
    for line in text[..start].lines().rev().filter(|line| !line.trim().is_empty()) {
        if line.starts_with('#') {
            found.push(line.trim_start_matches('#').trim());
            break;
        }
        if is_in_list && is_item(line) && indent(line) < depth {
            depth = indent(line);
            found.push(
                line.trim().trim_start_matches(['-', '*', '+']).trim_matches(EMPHASIS).trim_end_matches(':'),
            );
        } else if is_in_list && !is_item(line) && indent(line) == 0 {
            is_in_list = false;
            if of_paragraph(line, true).is_some() {
                found.push(line.trim_matches(EMPHASIS).trim_end_matches(':'));
            }
        }
    }
    found.reverse();
    found
}
