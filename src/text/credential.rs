//! An agent's request for a credential, and the words of the reply that are that credential.

use super::ask;
use super::passage::sentences;
use super::tokenizer::{subject_terms, wording};
use super::words::{self, Wording};
use crate::guard;

/// A request stands at the end of a message.
const TAIL_BYTES: usize = 1_500;
/// How many sentences back the "it" of "What is it?" may point.
const REACH: usize = 2;
/// A message of more words than this is not just a credential being handed over.
const SHORT_WORDS: usize = 12;
/// Every word that names a credential holds one of these.
const SIGNS: [&str; 31] = [
    "phrase",
    "mnemonic",
    "log in",
    "login",
    "sign in",
    "sudo",
    "unlock",
    "доступы",
    "вход",
    "войти",
    "логин",
    "подключения",
    "pass",
    "cred",
    "token",
    "secret",
    "key",
    "otp",
    "2fa",
    "pin",
    "code",
    "connection",
    "парол",
    "фраз",
    "учетн",
    "кред",
    "токен",
    "секрет",
    "ключ",
    "код",
    "пин",
];
const COPULAS: [&str; 4] = [" is ", " это ", " теперь ", " будет "];

/// From the least to the most that a reply may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Request {
    /// It is about a credential and does not ask for one. People paste one all the same.
    Mention,
    Token,
    /// The reply may be plain words.
    Password,
}

impl Request {
    pub fn in_message(message: &str) -> Option<Self> {
        let tail = &message[message.ceil_char_boundary(message.len().saturating_sub(TAIL_BYTES))..];
        Self::read(tail, false)
    }

    /// For a text that is known to ask, as a question tool's does.
    pub fn in_question(question: &str) -> Option<Self> {
        Self::read(&question[..question.floor_char_boundary(TAIL_BYTES)], true)
    }

    fn read(text: &str, is_question: bool) -> Option<Self> {
        let lower = text.to_lowercase().replace('ё', "е");
        if !SIGNS.iter().any(|sign| lower.contains(sign)) {
            return None;
        }
        let sentences: Vec<&str> = sentences(text).into_iter().map(|span| &text[span]).collect();
        let mut request = None;
        for (at, sentence) in sentences.iter().enumerate() {
            let wording = Wording::new(sentence);
            let Some(named) = named_in(&wording) else { continue };
            let following = &sentences[at + 1..sentences.len().min(at + 1 + REACH)];
            let is_label = following.is_empty()
                && (is_question || sentence.ends_with([':', '?']))
                && !sentence.contains(['{', '=']);
            let is_asked = asks_for_value(sentence, &wording)
                || (is_label && !sentence.contains(" ли ") && is_bare_label(&wording))
                || following.iter().any(|next| {
                    let wording = Wording::new(next);
                    asks_for_value(next, &wording) && has_no_subject(next)
                });
            if is_asked {
                request = request.max(Some(named));
            } else if following.len() < REACH {
                request = request.max(Some(Self::Mention));
            }
        }
        request
    }

    pub fn is_direct(self) -> bool {
        self != Self::Mention
    }

    /// The parts of `reply` that may be the credential.
    pub fn values(self, reply: &str) -> Vec<&str> {
        let words = reply.split_whitespace().flat_map(forms);
        if self == Self::Mention {
            return words.filter(|word| is_odd(word) && is_strong(word)).collect();
        }
        let mut values: Vec<&str> = words.filter(|word| is_odd(word)).collect();
        let mut first = None;
        for clause in clauses(reply) {
            let (rest, is_presented) = without_presenters(clause);
            if rest.is_empty()
                || is_evasion(clause)
                || is_evasion(rest)
                || rest.split(' ').any(is_name_of_thing)
            {
                if !rest.is_empty() {
                    first.get_or_insert(None);
                }
                continue;
            }
            if rest.contains("[REDACTED:") {
                first.get_or_insert(None);
                continue;
            }
            first.get_or_insert(Some(rest));
            // No token is a few capitals, as a currency's name is.
            let may_be_value =
                self == Self::Password || (!rest.contains(' ') && !rest.chars().all(char::is_uppercase));
            if may_be_value && (is_presented || is_bare(rest)) {
                values.push(rest);
            }
        }
        // A passphrase can be a sentence. Whatever else the reply holds, it starts with the answer.
        let first = first.flatten().filter(|first| !values.iter().any(|value| first.contains(value)));
        let has_strong = values.iter().any(|value| is_strong(value));
        if self == Self::Password && !has_strong {
            values.extend(first);
        }
        values
    }
}

/// The words of a short message that can be nothing but a password, whatever was asked before it.
pub fn unasked(message: &str) -> Vec<&str> {
    let words: Vec<&str> = message.split_whitespace().take(SHORT_WORDS + 1).filter_map(forms).collect();
    if words.len() > SHORT_WORDS {
        return Vec::new();
    }
    words.into_iter().filter(|word| guard::is_password_shaped(word)).collect()
}

/// Whether a reply to a question tool refuses, or says where the credential is.
pub fn is_withheld(reply: &str) -> bool {
    let Some(first) = clauses(reply).next() else { return true };
    let is_variable = first.contains('_') && is_name_of_thing(first);
    (first.contains(' ') && is_evasion(first)) || first.starts_with(['~', '.']) || is_variable
}

fn named_in(wording: &Wording) -> Option<Request> {
    let is_fact = wording.has(|words| words.credential_facts);
    if !is_fact && wording.has_as_main_word(|words| words.passwords) {
        Some(Request::Password)
    } else if !is_fact && wording.has_as_main_word(|words| words.tokens) {
        Some(Request::Token)
    } else {
        let is_named = wording.has(|words| words.passwords)
            || wording.has(|words| words.tokens)
            || wording.has(|words| words.credential_mentions);
        is_named.then_some(Request::Mention)
    }
}

fn asks_for_value(sentence: &str, wording: &Wording) -> bool {
    let is_question = sentence.trim_end_matches(['*', '_', ')', '!']).ends_with('?');
    if is_question && wording.has(|words| words.value_questions) {
        return true;
    }
    wording.has(|words| words.hand_overs)
        && (wording.starts_with(|words| words.hand_overs) || !ask::find(sentence).is_empty())
}

/// "Staging password?", «Пароль от стенда:».
fn is_bare_label(wording: &Wording) -> bool {
    wording.subject_words() <= 4
        && !wording.has(|words| words.offers)
        && !wording.starts_with(|words| words.yes_or_no)
}

/// "What is it?", "Paste the new one here".
fn has_no_subject(sentence: &str) -> bool {
    let terms = subject_terms(sentence);
    let has_verb = Wording::new(sentence).has(|words| words.hand_overs) && !sentence.ends_with('?');
    let has_pronoun = wording(sentence)
        .iter()
        .any(|word| ["it", "one", "them", "его", "он", "их", "ее"].contains(&word.as_str()));
    terms.len() <= usize::from(has_verb) || (has_pronoun && terms.len() <= 3)
}

/// A word without the marks around it. A closing `!` may belong to a password.
fn forms(word: &str) -> Option<&str> {
    let word = word.trim_start_matches(['"', '\'', '`', '«', '“', '(']);
    Some(word.trim_end_matches(['.', ',', ';', ':', '?', '"', '\'', '`', '»', '”', ')']))
        .filter(|word| !word.is_empty())
}

/// Has a digit or a sign, and is no path, address or version.
fn is_odd(word: &str) -> bool {
    let has_sign =
        word.trim_end_matches('!').contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+=".contains(c));
    let is_version =
        word.contains('.') && word.trim_start_matches('v').chars().all(|c| c.is_ascii_digit() || c == '.');
    has_sign
        && !word.contains("[REDACTED:")
        && word.chars().count() >= 4
        && !is_version
        && !is_name_of_thing(word)
}

/// A path, a URL, a variable or the name of a password manager.
fn is_name_of_thing(word: &str) -> bool {
    let is_variable =
        word.contains('_') && word.chars().all(|c| c.is_ascii_uppercase() || "$_{}".contains(c));
    let is_path = word.starts_with("~/")
        || word.starts_with("./")
        || (word.contains('/') && !word.contains(char::is_uppercase));
    is_variable
        || is_path
        || word.starts_with('.') && word.len() <= 12
        || word.eq_ignore_ascii_case("1password")
}

/// Mixes letters, digits and signs as only passwords do, or is long and random.
fn is_strong(word: &str) -> bool {
    let has = |class: fn(char) -> bool| word.contains(class);
    let has_sign = has(|c| "!#$%^&*+".contains(c));
    let is_long = word.len() >= 16
        && has(char::is_uppercase)
        && has(char::is_lowercase)
        && !word.contains(['_', '.', '/']);
    has(char::is_alphabetic)
        && has(|c| c.is_ascii_digit())
        && word.len() >= 8
        && (has_sign || is_long)
        && !word.contains([' ', ':', '='])
}

fn clauses(reply: &str) -> impl Iterator<Item = &str> {
    let parts = sentences(reply).into_iter().map(|span| &reply[span]);
    let parts = parts.flat_map(|part| part.split(", ")).flat_map(|part| part.split("; "));
    parts.map(|part| part.trim().trim_end_matches(['.', ',', '?']))
}

/// What follows "it is", «вот:» or "the password is", and whether anything of the sort stood there.
fn without_presenters(clause: &str) -> (&str, bool) {
    let mut rest = clause;
    let mut is_presented = false;
    if let Some((label, value)) =
        [": ", " — ", " - "].iter().chain(&COPULAS).find_map(|mark| clause.split_once(mark))
    {
        let is_label = named_in(&Wording::new(label)).is_some()
            || wording(label).iter().all(|word| words::is_presenter(word));
        if is_label {
            rest = value;
            is_presented = true;
        }
    }
    if let Some((name, value)) = rest.split_once(' ')
        && !value.contains(' ')
        && named_in(&Wording::new(name)) == Some(Request::Password)
    {
        rest = value;
        is_presented = true;
    }
    while let Some(word) = rest.split_whitespace().next()
        && words::is_presenter(word.to_lowercase().trim_end_matches([':', '!']))
    {
        rest = rest.trim_start()[word.len()..].trim_start();
    }
    let unquoted = rest.trim_matches(['"', '\'', '`', '«', '»', '“', '”']);
    (unquoted, is_presented || unquoted.len() < rest.len())
}

fn is_evasion(clause: &str) -> bool {
    let wording = Wording::new(clause);
    wording.starts_with(|words| words.evasions) || wording.has(|words| words.safes)
}

/// Words with none of the small ones that make a sentence of them.
fn is_bare(clause: &str) -> bool {
    wording(clause).iter().all(|word| !words::is_stop_word(word) && !words::is_filler(word))
        || !clause.contains(' ') && is_odd(clause)
}

#[cfg(test)]
mod tests {
    use super::Request::{self, *};

    #[test]
    fn a_request_is_told_from_a_question_about_credentials() {
        for (message, expected) in [
            ("The staging password has expired. What is the new password?", Some(Password)),
            ("The database wants a password. What is it?", Some(Password)),
            ("The key is protected by a passphrase. Please paste it here.", Some(Password)),
            ("Staging password?", Some(Password)),
            ("Стенд просит пароль. Какой он?", Some(Password)),
            ("Введи токен бота", Some(Token)),
            ("Could you share the API key for the sandbox?", Some(Token)),
            ("Where is the database password stored?", Some(Mention)),
            ("Should the API require a token?", Some(Mention)),
            ("Which design tokens package do we use?", Some(Mention)),
            ("What size should the token bucket have?", Some(Mention)),
            ("What is the wallet's seed phrase?", Some(Password)),
            ("What's the Wi-Fi key?", Some(Password)),
            ("Скинь доступы к стейджу", Some(Password)),
            ("Which Node version should I pin?", None),
        ] {
            assert_eq!(Request::in_message(message), expected, "{message}");
        }
    }

    #[test]
    fn a_password_is_known_by_its_shape_in_a_short_message() {
        for message in ["Kv7mq2Lp!x", "admin / Kv7mq2Lp!x", "sorry, Kv7mq2Lp!x."] {
            assert_eq!(super::unasked(message), ["Kv7mq2Lp!x"]);
        }
        for message in ["Fix Issue#1234", "Ed25519!", "Use React@18", "Mira2@example.com", "git diff Main2^1"]
        {
            assert_eq!(super::unasked(message), [""; 0], "{message}");
        }
    }

    #[test]
    fn the_credential_is_found_in_the_reply_and_the_rest_is_left() {
        for (request, reply, left) in [
            (Password, "Tr0ub4dor&3", "#"),
            (Password, "correct horse battery staple", "#"),
            (Password, "the owl flies at midnight", "the #"),
            (
                Password,
                "Sure, it is purple monkey dishwasher. Then run the tests.",
                "Sure, it is #. Then run the tests.",
            ),
            (Password, "Вот: синий кит плывёт, и начни с миграций", "Вот: #, и начни с миграций"),
            (Password, "It is in the vault, under DB_PASSWORD", "It is in the vault, under DB_PASSWORD"),
            (Password, "Пароль солнышко, только не сохраняй", "Пароль #, только не сохраняй"),
            (Token, "USDC", "USDC"),
            (Mention, "here's a new one: 9f3kq8zLm2xw7Rt5", "here's a new one: #"),
            (Password, "No, I will type it myself", "No, I will type it myself"),
            (Token, "Use 9f8e7d6c5b4a for now, with Node 22.11", "Use # for now, with Node 22.11"),
            (Mention, "Argon2id, as in vault-eu-2", "Argon2id, as in vault-eu-2"),
            (Mention, "Yes, it is Tr0ub4dor&3", "Yes, it is #"),
        ] {
            let masked =
                request.values(reply).iter().fold(reply.to_owned(), |text, value| text.replace(value, "#"));
            assert_eq!(masked, left);
        }
    }
}
