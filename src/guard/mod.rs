//! Replaces secrets with a placeholder. Every text passes here on its way to disk, to the agent or
//! to the network, and before it is cut: half a key matches no rule.

mod commands;
mod known;
mod layout;
mod named;
mod shapes;
mod value;

use std::borrow::Cow;
use std::ops::Range;

pub use known::Known;
pub use value::is_password_shaped;

const PASSES: usize = 16;
/// A chain of matches, each uncovered by the last, is cut after this many by taking its whole line.
const EXACT_PASSES: usize = 12;
const PLACEHOLDER: &str = "[REDACTED:";
/// Stands for what was said in answer to a request for a credential.
pub const CREDENTIAL: &str = "[REDACTED:credential]";

/// A stretch of text that is a secret, and the rule that says so.
type Found = (Range<usize>, &'static str);

/// A text, and which pairs of bytes it may have. That rules out most keywords without a search.
struct Present<'a> {
    text: &'a str,
    pairs: [u32; 256],
}

impl<'a> Present<'a> {
    fn of(text: &'a str) -> Self {
        let mut pairs = [0; 256];
        let mut before = 0;
        for &byte in text.as_bytes() {
            pairs[usize::from(byte)] |= 1 << (before % 32);
            before = byte;
        }
        Self { text, pairs }
    }

    fn holds(&self, keyword: &str) -> bool {
        let is_there = |pair: &[u8]| self.pairs[usize::from(pair[1])] >> (pair[0] % 32) & 1 == 1;
        keyword.as_bytes().windows(2).all(is_there) && self.text.contains(keyword)
    }
}

pub fn clean(text: &str) -> Cow<'_, str> {
    redact(text, &mut Vec::new())
}

/// `text` without its secrets. The rules that fired are added to `fired`, each once.
pub fn redact<'a>(text: &'a str, fired: &mut Vec<&'static str>) -> Cow<'a, str> {
    let mut text = Cow::Borrowed(text);
    // A placeholder can uncover another match, and team sync holds back any text that would still change.
    for pass in 0..PASSES {
        match redact_once(&text, fired, pass >= EXACT_PASSES) {
            Cow::Owned(cleaned) if cleaned != text => text = Cow::Owned(cleaned),
            _ => break,
        }
    }
    text
}

fn find_all(text: &str) -> Vec<Found> {
    let present = Present::of(text);
    let mut found = Vec::new();
    shapes::find(&present, &mut found);
    commands::find(&present, &mut found);
    named::find(text, &mut found);
    found
}

fn redact_once<'a>(text: &'a str, fired: &mut Vec<&'static str>, whole_lines: bool) -> Cow<'a, str> {
    let mut found = find_all(text);
    if found.is_empty() {
        return Cow::Borrowed(text);
    }
    // The sort is stable, so of two rules that start together the provider's gives the name.
    found.sort_by_key(|(span, _)| span.start);
    let mut cleaned = String::with_capacity(text.len());
    let mut done = 0;
    for (mut span, rule) in found {
        if whole_lines && span.end > done {
            span.start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
            span.end += text[span.end..].find('\n').unwrap_or(text.len() - span.end);
        }
        if span.start >= done {
            cleaned.extend([&text[done..span.start], PLACEHOLDER, rule, "]"]);
            if !fired.contains(&rule) {
                fired.push(rule);
            }
        }
        done = done.max(span.end);
    }
    Cow::Owned(cleaned + &text[done..])
}

/// Redacts each of `texts` in place and returns the rules that fired.
pub fn redact_all<'a>(texts: impl IntoIterator<Item = &'a mut String>) -> Vec<&'static str> {
    let mut fired = Vec::new();
    for text in texts {
        if let Cow::Owned(cleaned) = redact(text, &mut fired) {
            *text = cleaned;
        }
    }
    fired
}

/// The rules whose placeholders stand in `text`.
pub fn rules_in(text: &str) -> impl Iterator<Item = &str> {
    let rules = text.split(PLACEHOLDER).skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    rules.filter(|rule| rule.len() < 30 && rule.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-'))
}

/// Why a rule takes something for a secret.
pub fn reason(rule: &str) -> &'static str {
    match rule {
        "password" => "it stood where a password does",
        "token" => "it looked random and was called a key, a token or a secret",
        "cookie" => "it was a cookie's value",
        "credential" => "it was given in reply to a request for a credential, or repeats a secret",
        "connection-string" | "url-token" | "webhook-url" => "it was the secret part of a URL",
        "authorization" => "it followed a word such as Bearer",
        "kubernetes-secret" => "it was the data of a Kubernetes Secret",
        _ => "it had the shape of such a key",
    }
}

/// Whether `value` stands for a secret without being one: a variable, a template, a mask.
fn is_stand_in(value: &str) -> bool {
    const WORDS: [&str; 12] = [
        "xxxx",
        "****",
        "...",
        "…",
        "your_",
        "your-",
        "example",
        "placeholder",
        "redacted",
        "changeme",
        "_here",
        "-here",
    ];
    let lower = value.to_lowercase();
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
            || name.chars().all(|c| c.is_ascii_lowercase() || c == '_')
    });
    is_variable
        || value.starts_with(['<', '{', '['])
        || (value.starts_with('%') && (value.ends_with('%') || value.starts_with("%(") || value.len() == 2))
        || value.chars().all(|c| matches!(c, '*' | 'x' | 'X' | '•'))
        || WORDS.iter().any(|word| lower.contains(word))
}

#[cfg(test)]
mod tests;
