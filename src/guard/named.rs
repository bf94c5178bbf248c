//! Secrets that are known by the name they are given: `DB_PASSWORD=...`, «пароль от стенда: ...».

use super::layout::{self, Name};
use super::value::Sort;
use super::{Found, Present};

const PASSWORDS: [&str; 10] =
    ["password", "passwd", "passphrase", "passcode", "pwd", "pass", "_pw", "requirepass", "парол", "пасс"];
const TOKENS: [&str; 6] = ["secret", "token", "key", "секрет", "токен", "ключ"];
const COOKIES: [&str; 7] = ["cookie", "куки", "кука", "sessionid", "sessid", "connect.sid", "_session"];
/// Stand before a user's name and password.
const LOGINS: [&str; 7] = ["creds", "credentials", "login", "креды", "логин", "учетка", "учётка"];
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
/// Keys of these sorts can look random, and open nothing.
const OPEN_KEY_OWNERS: [&str; 12] = [
    "public",
    "pub",
    "cache",
    "partition",
    "primary",
    "foreign",
    "sort",
    "idempotency",
    "object",
    "row",
    "routing",
    "lock",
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
pub fn find(text: &str, found: &mut Vec<Found>) {
    let lower = lower_in_place(text);
    let present = Present::of(&lower);
    for (keywords, sort, rule) in [
        (&PASSWORDS[..], Sort::Password, "password"),
        (&TOKENS[..], Sort::Token, "token"),
        (&COOKIES[..], Sort::Doubtful, "cookie"),
        (&LOGINS[..], Sort::Doubtful, "password"),
    ] {
        for keyword in keywords.iter().filter(|keyword| present.holds(keyword)) {
            for (start, _) in lower.match_indices(keyword) {
                let Some((end, sort)) = name_end(text, &lower, start, keyword, sort) else { continue };
                let name = Name { text, start, end, sort };
                let values = match *keyword {
                    "cookie" | "куки" | "кука" => layout::cookies(&name),
                    "login" | "логин" => {
                        Vec::from_iter(layout::after_user(&name, false).or_else(|| layout::by_shape(&name)))
                    }
                    _ if LOGINS.contains(keyword) => layout::after_user(&name, true)
                        .map_or_else(|| layout::values(&name), |value| vec![value]),
                    _ => layout::values(&name),
                };
                for value in values {
                    let at = value.as_ptr() as usize - text.as_ptr() as usize;
                    found.push((at..at + value.len(), rule));
                }
            }
        }
    }
}

/// Lower case for the letters that keep their length in it, so that offsets fit both texts.
fn lower_in_place(text: &str) -> String {
    let mut lower = String::with_capacity(text.len());
    let mut done = 0;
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
    let before = &lower[..start];
    let after = &lower[start + keyword.len()..];
    let ending_chars = after.chars().take(16).take_while(|c| c.is_alphanumeric() || *c == '_');
    let ending = &after[..ending_chars.map(char::len_utf8).sum()];
    let inside_word = before.ends_with(char::is_alphabetic) && !text[start..].starts_with(char::is_uppercase);
    let owner = before.trim_end_matches(['_', '-', ' ', '.']);
    let is_setting = before.ends_with('_') && text[start..].starts_with(char::is_uppercase);
    let has_known_owner = KEY_OWNERS.iter().any(|known| owner.ends_with(known));
    let names_secret = match keyword {
        "key" => {
            let is_part = before.ends_with('_') || (!inside_word && before.ends_with(char::is_alphabetic));
            has_known_owner || (is_part && !OPEN_KEY_OWNERS.iter().any(|open| owner.ends_with(open)))
        }
        // As cookies are written. An agent's `sessionId` opens nothing.
        "sessionid" | "sessid" | "connect.sid" | "_session" => {
            after.starts_with('=') && !text[start..].starts_with("sessionId")
        }
        "ключ" => {
            !inside_word
                && (owner.ends_with("api")
                    || owner.ends_with("секретный")
                    || [" api", " доступа", " от "].iter().any(|next| after.starts_with(next)))
        }
        "pass" => {
            // Go's tests print `--- PASS: TestName`.
            ending.is_empty()
                && !inside_word
                && !before.ends_with("--- ")
                && (before.ends_with(['_', '-', '.']) || after.starts_with(['=', ':', '"']))
        }
        // 1Password is a product.
        "password" if before.ends_with('1') && after.starts_with([' ', '_']) => false,
        "pwd" | "пасс" => !inside_word,
        "_pw" => ending.is_empty() && after.starts_with('='),
        _ => !before.ends_with("[redacted:") && !after.starts_with(']'),
    };
    let known_ending =
        ENDINGS.contains(&ending) || ending.trim_start_matches('_').bytes().all(|byte| byte.is_ascii_digit());
    // "first pass: done" and "tokens: 4000" are common, so these names need a value that looks random.
    let is_weak = ending == "s"
        || (keyword == "pass" && after.starts_with(':') && !before.ends_with('_'))
        || (keyword == "key" && !has_known_owner);
    let sort = if is_weak && sort == Sort::Password {
        Sort::Token
    } else if is_weak {
        Sort::Doubtful
    } else if keyword == "secret" && is_setting {
        Sort::Password
    } else {
        sort
    };
    (names_secret && known_ending).then_some((start + keyword.len() + ending.len(), sort))
}
