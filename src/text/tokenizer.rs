//! The one tokenizer, for records and queries alike.

use std::borrow::Cow;
use std::collections::HashSet;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

use super::words;

/// Stored with the index. Raise it when the terms of any text change, and stores reindex.
pub const VERSION: i64 = 1;
/// Starts a term that only matches exactly: a whole identifier, a path, anything with a digit.
/// It keeps the many terms of that sort apart from the words that [`super::variant`] scans.
pub const EXACT: char = '=';
const MAX_TERM_BYTES: usize = 200;

/// The terms of `text` in order, repeats included.
pub fn terms(text: &str) -> Vec<String> {
    tokenize(text, words::is_stop_word, None)
}

/// The plain words met so far, with the term of each. Half the words of a long text are repeats,
/// and stemming is the slowest part of indexing it.
#[derive(Default)]
pub struct Stems(FxHashMap<SmolStr, Option<SmolStr>>);

impl Stems {
    /// The same as [`terms`].
    pub fn terms(&mut self, text: &str) -> Vec<String> {
        tokenize(text, words::is_stop_word, Some(self))
    }

    fn push_word(&mut self, word: &str, skip: &impl Fn(&str) -> bool, terms: &mut Vec<String>) {
        if let Some(term) = self.0.get(word) {
            return terms.extend(term.as_deref().map(str::to_owned));
        }
        let place = terms.len();
        push_word(word, skip, terms);
        self.0.insert(word.into(), terms.get(place).map(SmolStr::new));
    }
}

/// The distinct terms of `text` that say what it is about, without the words of asking.
pub fn subject_terms(text: &str) -> Vec<String> {
    distinct(tokenize(text, |word| words::is_stop_word(word) || words::is_filler(word), None))
}

pub fn distinct(mut terms: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    terms.retain(|term| seen.insert(term.clone()));
    terms
}

/// Every word of `text` in lower case, unstemmed, for comparing wordings.
pub fn wording(text: &str) -> Vec<String> {
    let text = normalise(text);
    let text = fold(&text);
    let words = text.split(|c: char| !c.is_alphanumeric() && !"'+#".contains(c));
    words.map(|word| word.trim_matches('\'')).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The share of terms that two texts have in common, from 0 to 1.
pub fn overlap(a: &[String], b: &[String]) -> f32 {
    let (a, b): (HashSet<_>, HashSet<_>) = (a.iter().collect(), b.iter().collect());
    a.intersection(&b).count() as f32 / a.union(&b).count().max(1) as f32
}

fn tokenize(text: &str, skip: impl Fn(&str) -> bool, mut stems: Option<&mut Stems>) -> Vec<String> {
    let mut terms = Vec::new();
    for chunk in normalise(text).split(|c: char| {
        !is_small_letter(c) && !c.is_alphanumeric() && !matches!(c, '_' | '-' | '.' | '/' | '\'' | '+' | '#')
    }) {
        // Most words are one run of small letters, and have no parts to look for.
        if chunk.chars().all(is_small_letter) {
            match &mut stems {
                Some(stems) => stems.push_word(chunk, &skip, &mut terms),
                None => push_word(chunk, &skip, &mut terms),
            }
        } else if !chunk.is_ascii() && chunk.chars().any(is_cjk) {
            push_cjk(chunk, &skip, &mut terms);
        } else {
            push_chunk(chunk, &skip, &mut terms);
        }
    }
    terms.retain(|term| term.len() <= MAX_TERM_BYTES);
    terms
}

fn normalise(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| c.is_ascii() || ('Ё'..='ё').contains(&c) || "«»—–".contains(c)) {
        return Cow::Borrowed(text);
    }
    // One arrow or emoji would otherwise send a whole text the slow way.
    if !text.contains(|c: char| is_invisible(c) || c == '’')
        && is_nfkc_quick(text.chars()) == IsNormalized::Yes
    {
        return Cow::Borrowed(text);
    }
    let visible = text.nfkc().filter(|c| !is_invisible(*c));
    Cow::Owned(visible.map(|c| if c == '’' { '\'' } else { c }).collect())
}

/// Stress marks, soft hyphens and zero-width characters sit inside words without changing them.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{301}' | '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{feff}')
}

fn is_small_letter(c: char) -> bool {
    matches!(c, 'a'..='z' | 'а'..='я')
}

fn fold(word: &str) -> Cow<'_, str> {
    if word.chars().all(is_small_letter) {
        return Cow::Borrowed(word);
    }
    let lower = word.to_lowercase();
    Cow::Owned(if lower.contains('ё') { lower.replace('ё', "е") } else { lower })
}

fn push_chunk(chunk: &str, skip: &impl Fn(&str) -> bool, terms: &mut Vec<String>) {
    let chunk =
        chunk.trim_start_matches(|c: char| !c.is_alphanumeric()).trim_end_matches(['_', '-', '.', '/', '\'']);
    let parts: Vec<&str> =
        chunk.split(['_', '-', '.', '/']).flat_map(split_signs).flat_map(split_humps).collect();
    if parts.len() > 1 {
        // As a word, so that `PostgreSQL` also meets `postgresql`, which has no humps to split on.
        push_word(chunk, skip, terms);
    }
    for part in parts {
        push_word(part, skip, terms);
    }
}

/// Splits at `+` and `#`, except where they end a name such as `C++` or `F#`.
fn split_signs(part: &str) -> Vec<&str> {
    let name = part.trim_end_matches(|c: char| c.is_ascii_digit());
    match name.strip_suffix("++").or_else(|| name.strip_suffix('#').filter(|letter| letter.len() == 1)) {
        Some(letters) if !letters.is_empty() && letters.chars().all(char::is_alphabetic) => vec![name],
        _ => part.split(['+', '#']).filter(|piece| !piece.is_empty()).collect(),
    }
}

/// `parseHTTPHeader` gives `parse`, `HTTP`, `Header`; `URLs` stays whole.
fn split_humps(part: &str) -> Vec<&str> {
    if !part.chars().skip(1).any(char::is_uppercase) {
        return vec![part];
    }
    let chars: Vec<(usize, char)> = part.char_indices().collect();
    let lower_at = |at: usize| chars.get(at).is_some_and(|(_, c)| c.is_lowercase());
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, &(offset, c)) in chars.iter().enumerate().skip(1) {
        if c.is_uppercase() && (lower_at(at - 1) || (lower_at(at + 1) && lower_at(at + 2))) {
            pieces.push(&part[start..offset]);
            start = offset;
        }
    }
    pieces.push(&part[start..]);
    pieces
}

fn push_word(word: &str, skip: &impl Fn(&str) -> bool, terms: &mut Vec<String>) {
    let folded = fold(word.trim_matches('\''));
    // Short words in capitals are names: IT, US, ОС.
    let is_acronym = || word.chars().count() == 2 && word.chars().all(char::is_uppercase);
    if folded.is_empty() || (skip(&folded) && !is_acronym()) {
        return;
    }
    let language = if folded.chars().any(|c| !is_small_letter(c) && !c.is_alphabetic() && c != '\'') {
        return terms.push(format!("{EXACT}{folded}"));
    } else if word.chars().all(char::is_uppercase) && folded.chars().count() <= 3 && !folded.is_ascii() {
        None
    } else if folded.is_ascii() {
        Some(Algorithm::English)
    } else {
        folded.chars().any(is_cyrillic).then_some(Algorithm::Russian)
    };
    terms.push(match language {
        Some(language) => Stemmer::create(language).stem(&folded).into_owned(),
        None => folded.into_owned(),
    });
}

/// These scripts put no spaces between words, so every pair of characters is a term.
fn push_cjk(chunk: &str, skip: &impl Fn(&str) -> bool, terms: &mut Vec<String>) {
    let chars: Vec<char> = chunk.chars().collect();
    for run in chars.chunk_by(|a, b| is_cjk(*a) == is_cjk(*b)) {
        if is_cjk(run[0]) {
            terms.extend(
                run.windows(run.len().min(2)).map(|pair| format!("{EXACT}{}", String::from_iter(pair))),
            );
        } else {
            push_chunk(&String::from_iter(run), skip, terms);
        }
    }
}

pub fn is_cyrillic(c: char) -> bool {
    ('\u{400}'..='\u{4ff}').contains(&c)
}

fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}')
}

#[cfg(test)]
mod tests {
    use super::{Stems, terms};

    #[test]
    fn a_word_met_before_gives_the_same_term() {
        let mut stems = Stems::default();
        for text in ["the deploys and the выкатки", "выкатки, IT deploys it in docs/deploys.md"]
        {
            assert_eq!(stems.terms(text), terms(text));
        }
    }

    #[test]
    fn forms_of_a_word_meet() {
        for (a, b) in [
            ("выкатку", "Выкатка"),
            ("ёлки", "елка"),
            ("deploying", "Deploys"),
            ("и\u{306}од", "йод"),
            ("ｆｉｌｅ", "file"),
            ("don’t", "don't"),
            ("URLs", "url"),
        ] {
            assert_eq!(terms(a), terms(b));
            assert!(!terms(a).is_empty());
        }
    }

    #[test]
    fn identifiers_are_kept_whole_and_in_parts() {
        assert_eq!(terms("(docs/api.md)."), ["=docs/api.md", "doc", "api", "md"]);
        assert_eq!(terms("parseHTTPHeader"), ["parsehttphead", "pars", "http", "header"]);
        assert!(terms("PostgreSQL").contains(&terms("postgresql")[0]));
    }

    #[test]
    fn short_names_and_negations_are_kept() {
        assert_eq!(terms("CI and БД, not C++ or C# or C"), ["ci", "бд", "not", "=c++", "=c#", "c"]);
    }

    #[test]
    fn cjk_is_read_in_pairs() {
        assert_eq!(terms("用redis数据库"), ["=用", "redi", "=数据", "=据库"]);
    }
}
