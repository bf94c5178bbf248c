//! A typed message as a reader gets it, and finding a quote in the part that is the person's own.

use std::ops::Range;

use crate::guard;
use crate::sessions::{Exchange, Typed};
use crate::text::plain::{clip, one_line, span_of};

const BEFORE_CHARS: usize = 200;
const TEXT_CHARS: usize = 1_600;
const PASTE_CHARS: usize = 160;
const QUOTE_BYTES: usize = 400;
const GAP: &str = " […] ";
const FENCES: [&str; 2] = ["```", "~~~"];

pub struct Message {
    pub typed: Typed,
    pub before: String,
    pub text: String,
    /// The stretches of the whole message that are neither fenced nor quoted.
    own: Vec<String>,
}

impl Message {
    pub fn new(typed: Typed, exchange: &Exchange) -> Self {
        let mut text = String::new();
        let mut own = Vec::new();
        // The archive may have been written by an earlier guard.
        for stretch in stretches(&guard::clean(&exchange.text)) {
            if stretch.is_pasted {
                text += &shortened(stretch.text, PASTE_CHARS);
            } else {
                text += stretch.text;
                own.push(stretch.text.to_owned());
            }
        }
        let before = one_line(last_chars(&guard::clean(&exchange.before), BEFORE_CHARS));
        Self { typed, before, text: shortened(text.trim(), TEXT_CHARS), own }
    }

    /// The person's own spelling of `quote`, if they typed those words in a row.
    pub fn quoted(&self, quote: &str) -> Option<String> {
        let found = self.own.iter().find_map(|own| find(quote, own).map(|span| &own[span]))?;
        Some(clip(found, QUOTE_BYTES))
    }

    /// How their own words start, if there are any.
    pub fn opening(&self) -> Option<String> {
        let own = self.own.iter().map(|own| own.trim()).find(|own| !own.is_empty())?;
        Some(clip(own, QUOTE_BYTES))
    }
}

struct Stretch<'a> {
    text: &'a str,
    is_pasted: bool,
}

/// People do not type Markdown: the line after a quotation is their own, and an indented one may be.
fn stretches(text: &str) -> Vec<Stretch<'_>> {
    let mut stretches: Vec<Stretch> = Vec::new();
    let mut open: Option<&str> = None;
    for line in text.split_inclusive('\n') {
        let start = line.trim_start();
        let is_pasted = open.is_some() || FENCES.iter().chain(&[">"]).any(|mark| start.starts_with(mark));
        for fence in fences(line) {
            match open {
                None => open = Some(fence),
                Some(opening) if fence.starts_with(opening) => open = None,
                Some(_) => {}
            }
        }
        match stretches.last_mut() {
            Some(last) if last.is_pasted == is_pasted => {
                last.text = &text[span_of(last.text, text).start..span_of(line, text).end];
            }
            _ => stretches.push(Stretch { text: line, is_pasted }),
        }
    }
    stretches
}

/// The runs of three or more backticks in a line, or of tildes at its start.
fn fences(line: &str) -> impl Iterator<Item = &str> {
    let mark = if line.trim_start().starts_with("~~~") { '~' } else { '`' };
    line.split(move |c| c != mark).filter(|run| run.len() >= 3)
}

/// What a person adds to a paste stands before or after it.
fn shortened(text: &str, chars: usize) -> String {
    if text.chars().nth(chars).is_none() {
        return text.to_owned();
    }
    let start: String = text.chars().take(chars / 2).collect();
    format!("{start}{GAP}{}", last_chars(text, chars / 2))
}

fn last_chars(text: &str, count: usize) -> &str {
    &text[text.char_indices().nth_back(count - 1).map_or(0, |(at, _)| at)..]
}

/// Whole words, whatever their case, spacing and punctuation.
fn find(quote: &str, text: &str) -> Option<Range<usize>> {
    fn words(text: &str) -> Vec<&str> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
    }
    let fold = |word: &&str| word.to_lowercase().replace('ё', "е");
    let wanted: Vec<String> = words(quote).iter().map(fold).collect();
    let spelled = words(text);
    let folded: Vec<String> = spelled.iter().map(fold).collect();
    if wanted.is_empty() {
        return None;
    }
    let first = folded.windows(wanted.len()).position(|run| run == wanted)?;
    let span = span_of(spelled[first], text).start..span_of(spelled[first + wanted.len() - 1], text).end;
    // With its punctuation, where the reader has copied that right.
    let exact = text.match_indices(quote.trim()).map(|(start, quote)| start..start + quote.len());
    Some(exact.into_iter().find(|exact| exact.start <= span.start && span.end <= exact.end).unwrap_or(span))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_stands_only_in_the_person_s_own_words() {
        for (message, quote, expected) in [
            ("Fix it. Use pnpm, not npm!", "Use pnpm, not npm!", Some("Use pnpm, not npm!")),
            ("Fix it, don’t  push\nto MAIN", "Don't push to main.", Some("don’t  push\nto MAIN")),
            ("Всё пиши по-русски", "все пиши по русски", Some("Всё пиши по-русски")),
            ("Use pnpm", "npm", None),
            ("Use pnpm", " … ", None),
            ("Use pnpm for it and not npm", "Use pnpm … not npm", None),
            ("See:\n```\nAlways use tabs\n```\nwhy?", "Always use tabs", None),
            ("Use spaces here ```\nAlways use tabs\n```", "Always use tabs", None),
            ("Use spaces here ```\nAlways use tabs\n```", "Use spaces", Some("Use spaces")),
            ("```\nlog\n```\nAlways use tabs", "Always use tabs", Some("Always use tabs")),
            ("~~~\nAlways use tabs\n~~~", "Always use tabs", None),
            ("````\n```\nAlways use tabs\n```\n````\nuse spaces", "Always use tabs", None),
            ("````\n```\nAlways use tabs\n```\n````\nuse spaces", "use spaces", Some("use spaces")),
            ("> Always use tabs\nno, use spaces", "Always use tabs", None),
            ("> Always use tabs\nno, use spaces", "use spaces", Some("use spaces")),
        ] {
            let own = stretches(message).into_iter().filter(|stretch| !stretch.is_pasted);
            let found = own.into_iter().find_map(|own| find(quote, own.text).map(|span| &own.text[span]));
            assert_eq!(found, expected, "{message}");
        }
    }
}
