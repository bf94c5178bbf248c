//! A query: words, and phrases in quotation marks.

use crate::error::{Error, Result};
use crate::text::tokenizer::{distinct, subject_terms, terms, wording};

const MOST_BYTES: usize = 64 << 10;
/// A pasted error is found by its start.
const MOST_TERMS: usize = 48;
const MOST_PHRASES: usize = 8;
const QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];

#[derive(Debug, PartialEq)]
pub struct Query {
    /// In their order, without those of the phrases.
    pub terms: Vec<String>,
    /// Those that say what it is about.
    pub subject: Vec<String>,
    /// Each as its words in lower case. A session must have them all.
    pub phrases: Vec<Vec<String>>,
    /// It is one identifier or path, so that a part of it alone is no match.
    pub is_one_name: bool,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MOST_BYTES {
            return Err(Error::invalid("the query is over 64 KB; give its key words"));
        }
        if wording(text).is_empty() {
            return Err(Error::invalid("the query has no words; give some that were said"));
        }
        let parts: Vec<&str> = text.split(QUOTES).collect();
        let mut loose = Vec::new();
        let mut phrases = Vec::new();
        for (at, part) in parts.iter().enumerate() {
            let is_quoted = at % 2 == 1 && at + 1 < parts.len() && phrases.len() < MOST_PHRASES;
            if is_quoted {
                phrases.extend(Some(wording(part)).filter(|words| !words.is_empty()));
            } else {
                loose.extend(terms(part));
            }
        }
        // The index has no word of "what was that".
        if loose.is_empty() && phrases.is_empty() {
            phrases.push(wording(text));
        }
        let mut terms = distinct(loose);
        terms.truncate(MOST_TERMS);
        let is_one_name = terms.len() > 2 && phrases.is_empty() && text.split_whitespace().count() == 1;
        Ok(Self { terms, subject: subject_terms(text), phrases, is_one_name: is_one_name && text.is_ascii() })
    }

    /// The same words with no phrase to hold them.
    pub fn loosened(text: &str) -> Result<Self> {
        Self::parse(&text.replace(QUOTES, " "))
    }
}

pub fn holds_phrase(text: &str, phrase: &[String]) -> bool {
    wording(text).windows(phrase.len()).any(|words| words == phrase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_of_quotation_marks_makes_a_phrase_and_nothing_else_is_syntax() {
        for (text, terms, phrases) in [
            ("deploys \"Not Found\" twice", "deploy twice", "not found"),
            ("ошибка «нет места» on disk", "ошибк disk", "нет места"),
            ("a 5\" screen", "=5 screen", ""),
            ("NOT cache* OR (disk)", "not cach or disk", ""),
            ("what was that", "", "what was that"),
        ] {
            let query = Query::parse(text).unwrap();
            assert_eq!(
                (query.terms.join(" "), query.phrases.concat().join(" ")),
                (terms.into(), phrases.into())
            );
        }
        assert!(Query::parse(" \"\" ?").is_err());
    }
}
