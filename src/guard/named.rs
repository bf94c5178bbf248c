//! Secrets that are known by the name they are given: `DB_PASSWORD=...`, «пароль от стенда: ...».

use super::{Found, PLACEHOLDER, Present, is_stand_in};

const PASSWORDS: [&str; 8] = ["password", "passwd", "passphrase", "passcode", "pwd", "pass", "парол", "пасс"];
const TOKENS: [&str; 6] = ["secret", "token", "key", "секрет", "токен", "ключ"];
/// `key` alone names too many things: a cache key, a fact key, a key of the keyboard.
const KEY_OWNERS: [&str; 14] = [
    "api",
    "secret",
    "access",
    "private",
    "account",
    "auth",
    "signing",
    "encryption",
    "master",
    "license",
    "app",
    "client",
    "deploy",
    "service",
];
/// What may follow the keyword in a name that still holds the secret itself.
const ENDINGS: [&str; 21] = [
    "",
    "s",
    "ь",
    "я",
    "ем",
    "и",
    "а",
    "ом",
    "_key",
    "key",
    "_base",
    "_value",
    "_prod",
    "_production",
    "_staging",
    "_dev",
    "_test",
    "_admin",
    "_old",
    "_new",
    "_ro",
];
/// Words between a name and its value in prose.
const COPULAS: [&str; 13] =
    ["is", "was", "to", "now", "be", "—", "–", "-", "это", "теперь", "на", "такой", "будет"];
/// Words that say where a password is, or what it is like, in place of giving it.
const DESCRIPTIONS: &str = "see ask none null nil true false yes no required optional empty unset unknown hidden \
    string str text varchar bytes secretstr secretstring password pass secret same unchanged stored env vault todo tbd \
    n/a 1password bitwarden keychain keepass lastpass bcrypt argon2 argon2id scrypt pbkdf2 sha256 sha-256 md5 base64 \
    utf-8 oauth2 2fa undefined нет есть пусто пустой см спроси спросить обязателен обязательно прежний неизвестен";
const PROSE_WORDS: usize = 7;
const REACH_BYTES: usize = 2_000;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Password,
    Token,
}

/// How sure it is that what follows the name is its value.
#[derive(Clone, Copy, PartialEq)]
enum Bond {
    /// `name=value`, `--name value`, or a value in quotes.
    Assigned,
    /// `name: value`, or a colon after a few more words.
    Labelled,
    /// A sentence.
    Prose,
}

pub fn find(text: &str, found: &mut Vec<Found>) {
    let lower = lower_in_place(text);
    let present = Present::of(&lower);
    for (keywords, sort, rule) in
        [(&PASSWORDS[..], Sort::Password, "password"), (&TOKENS[..], Sort::Token, "token")]
    {
        for keyword in keywords.iter().filter(|keyword| present.holds(keyword)) {
            for (start, _) in lower.match_indices(keyword) {
                let Some((end, sort)) = name_end(text, &lower, start, keyword, sort) else { continue };
                let rest = &text[end..text.floor_char_boundary(end + REACH_BYTES)];
                let line = rest.lines().next().unwrap_or_default();
                let is_flag =
                    text[..start].trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with("--");
                if let Some(value) = value_after(line, sort, is_flag).or_else(|| value_below(rest, sort)) {
                    let at = value.as_ptr() as usize - text.as_ptr() as usize;
                    found.push((at..at + value.len(), rule));
                }
            }
        }
    }
}

/// Lower case for the letters that keep their length in it, so that offsets fit both texts.
fn lower_in_place(text: &str) -> String {
    let (mut lower, mut done) = (String::with_capacity(text.len()), 0);
    // In UTF-8 every capital from А to Я starts with this byte.
    for at in memchr::memchr_iter(0xd0, text.as_bytes()) {
        if let second @ 0x90..=0xaf = text.as_bytes()[at + 1] {
            lower.push_str(&text[done..at]);
            lower.extend(char::from_u32(u32::from('а') + u32::from(second - 0x90)));
            done = at + 2;
        }
    }
    lower.push_str(&text[done..]);
    lower.make_ascii_lowercase();
    lower
}

/// Where the name around a keyword ends, if it names a secret: `token_budget` and `bypass` do not.
fn name_end(text: &str, lower: &str, start: usize, keyword: &str, sort: Sort) -> Option<(usize, Sort)> {
    let (before, after) = (&lower[..start], &lower[start + keyword.len()..]);
    let ending_chars = after.chars().take(16).take_while(|c| c.is_alphanumeric() || *c == '_');
    let ending = &after[..ending_chars.map(char::len_utf8).sum()];
    let inside_word = before.ends_with(char::is_alphabetic) && !text[start..].starts_with(char::is_uppercase);
    let owner = before.trim_end_matches(['_', '-', ' ', '.']);
    let is_setting = before.ends_with('_') && text[start..].starts_with(char::is_uppercase);
    let names_secret = match keyword {
        "key" => {
            KEY_OWNERS.iter().any(|known| owner.ends_with(known))
                || (is_setting && !owner.ends_with("public"))
        }
        "ключ" => {
            !inside_word
                && (owner.ends_with("api")
                    || owner.ends_with("секретный")
                    || [" api", " доступа", " от "].iter().any(|next| after.starts_with(next)))
        }
        "pass" => {
            ending.is_empty()
                && !inside_word
                && (before.ends_with(['_', '-', '.']) || after.starts_with(['=', ':', '"']))
        }
        "pwd" | "пасс" => !inside_word,
        _ => !before.ends_with("[redacted:") && !after.starts_with(']'),
    };
    let known_ending =
        ENDINGS.contains(&ending) || ending.trim_start_matches('_').bytes().all(|byte| byte.is_ascii_digit());
    // "first pass: done" and "tokens: 4000" are common, so these names need a value that looks random.
    let is_weak = ending == "s" || (keyword == "pass" && after.starts_with(':') && !before.ends_with('_'));
    let sort = if is_weak {
        Sort::Token
    } else if keyword == "secret" && is_setting {
        Sort::Password
    } else {
        sort
    };
    (names_secret && known_ending).then_some((start + keyword.len() + ending.len(), sort))
}

/// The secret in `line`, which is what follows its name.
fn value_after(line: &str, sort: Sort, is_flag: bool) -> Option<&str> {
    let closed = line.trim_start_matches(['"', '\'', '`', '*', ']', '\\']);
    let spaced = closed.trim_start();
    if spaced.starts_with("==") || spaced.starts_with("::") {
        return None;
    }
    if let Some(value) = ["=>", ":=", "="].iter().find_map(|sign| spaced.strip_prefix(sign)) {
        return value_at(value, sort, if closed.starts_with('=') { Bond::Assigned } else { Bond::Labelled });
    }
    if let Some(value) = spaced.strip_prefix(':') {
        return value_at(value.trim_start_matches("** "), sort, Bond::Labelled);
    }
    if let Some(element) = line.strip_prefix('>') {
        return value_at(element.split_once("</")?.0, sort, Bond::Assigned);
    }
    if !closed.starts_with(' ') {
        return None;
    }
    value_at(spaced, sort, if is_flag { Bond::Labelled } else { Bond::Prose })
        .or_else(|| value_in_prose(spaced, sort))
}

/// `for the staging database is VALUE`, «от стенда: VALUE».
fn value_in_prose(mut rest: &str, sort: Sort) -> Option<&str> {
    for _ in 0..PROSE_WORDS {
        let (word, after) = rest.split_once(' ')?;
        if word.ends_with(['.', ',', ';', '!']) || word.contains(PLACEHOLDER) {
            return None;
        }
        let introduces = word.ends_with([':', '?', '=']) || word == "→" || COPULAS.contains(&word);
        if let Some(value) = introduces.then(|| value_at(after, sort, Bond::Prose)).flatten() {
            return Some(value);
        }
        rest = after.trim_start();
    }
    None
}

/// A name and a colon, with the value alone on the next line.
fn value_below(rest: &str, sort: Sort) -> Option<&str> {
    let mut lines = rest.lines();
    let (label, value) = (lines.next()?.trim_end(), lines.next()?.trim());
    let is_alone = label.ends_with(':') && label.len() < 60 && !value.contains([' ', ':']);
    is_alone.then(|| value_at(value, sort, Bond::Prose)).flatten()
}

fn value_at(text: &str, sort: Sort, bond: Bond) -> Option<&str> {
    let text = text.trim_start().trim_start_matches('\\');
    let first = text.chars().next()?;
    let closer = match first {
        '"' | '\'' | '`' => Some(first),
        '«' => Some('»'),
        '“' => Some('”'),
        _ => None,
    };
    if let Some((value, _)) = closer.and_then(|closer| text[first.len_utf8()..].split_once(closer)) {
        let value = value.trim_end_matches('\\');
        // Backticks hold names and commands as often as values, and prose quotes messages.
        let is_literal = first != '`' && (bond != Bond::Prose || !value.contains(' '));
        let plausible = if is_literal {
            is_value(value, sort, Bond::Assigned)
        } else {
            !value.contains(' ') && is_value(value, sort, bond)
        };
        return plausible.then_some(value);
    }
    let word = text.trim_start_matches(['"', '\'']).split(char::is_whitespace).next()?;
    // In a query or a connection string the next setting follows at once.
    let next_setting = word.match_indices(['&', ';']).find(|(at, _)| word[*at..].contains('='));
    let word = next_setting.map_or(word, |(at, _)| &word[..at]);
    let value = word.trim_end_matches(['.', ',', ';', ')', '"', '\'', '`', '»', '}']);
    let stands_alone = value.len() < word.len() || text.trim_end().len() == word.len();
    let bond = if bond == Bond::Labelled && !stands_alone { Bond::Prose } else { bond };
    (!is_code(word) && is_value(value, sort, bond)).then_some(value)
}

/// A call, an index, a type or a field: `getenv("X")`, `env["X"]`, `Option<String>`, `settings.db_password`.
fn is_code(word: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphabetic() || "_.:?!$->".contains(c));
    let name = word.trim_end_matches(['.', ',', ';', ')', '`']);
    match name.split_once(['(', '[', '<']) {
        Some((callee, arguments)) => {
            is_name(callee) && (arguments.is_empty() || word.contains([')', ']', '>', '"', '\'']))
        }
        None => is_name(name) && name.contains(['.', ':']),
    }
}

fn is_value(value: &str, sort: Sort, bond: Bond) -> bool {
    let count = |class: fn(char) -> bool| value.chars().filter(|c| class(*c)).count();
    let (length, digits, letters) =
        (value.chars().count(), count(|c| c.is_ascii_digit()), count(char::is_alphabetic));
    let humps = value
        .chars()
        .zip(value.chars().skip(1))
        .filter(|(a, b)| a.is_lowercase() && b.is_uppercase())
        .count();
    let has_sign =
        value.trim_end_matches(['!', '?', ':']).contains(['!', '@', '#', '$', '%', '^', '&', '*', '+']);
    let is_measure = value.starts_with(|c: char| c.is_ascii_digit())
        && value
            .split_once('-')
            .is_some_and(|(number, unit)| number.len() <= 4 && unit.chars().all(char::is_alphabetic));
    let looks_random = !is_measure && letters > 0 && (digits > 0 || has_sign || humps >= 4);
    let fits = match (sort, bond) {
        (Sort::Password, Bond::Assigned) => true,
        (Sort::Password, Bond::Labelled) => !value.to_lowercase().contains("password") || digits > 0,
        (Sort::Password, Bond::Prose) => length >= 6 && (looks_random || digits == length),
        (Sort::Token, Bond::Assigned | Bond::Labelled) => {
            (length >= 8 && looks_random) || (length >= 20 && letters == length)
        }
        (Sort::Token, Bond::Prose) => length >= 16 && looks_random && !value.contains('.'),
    };
    length >= 4 && fits && !only_describes(value)
}

/// Whether `value` says where the secret is, or what it is like.
fn only_describes(value: &str) -> bool {
    let is_variable = value.contains('_')
        && value.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let is_place = value.starts_with(['/', '~'])
        || value.starts_with("./")
        || value.contains("://")
        || value.starts_with("arn:")
        || (value.contains('/') && !value.contains(char::is_uppercase));
    let lower = value.to_lowercase();
    value.ends_with("***")
        || is_stand_in(value)
        || is_variable
        || is_place
        || DESCRIPTIONS.split_whitespace().any(|word| word == lower)
}
