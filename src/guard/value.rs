//! Whether what follows a secret's name is the secret, or only says something about it.

use super::is_stand_in;

/// Words that say where a password is, or what it is like, in place of giving it.
const DESCRIPTIONS: &str = "see ask none null nil true false yes no required optional empty unset unknown hidden \
    string str text varchar bytes secretstr secretstring password pass secret same unchanged stored env vault todo tbd \
    n/a 1password bitwarden keychain keepass lastpass bcrypt argon2 argon2id scrypt pbkdf2 sha256 sha-256 md5 base64 \
    utf-8 oauth2 2fa undefined disabled enabled allowed forbidden denied supported unsupported deprecated expired \
    changed rotated reset missing invalid incorrect wrong valid mandatory never always only works hashed encrypted \
    нет есть пусто пустой см спроси спросить обязателен обязательно прежний неизвестен включен включён выключен \
    отключен отключён запрещен запрещён разрешен разрешён истек истёк сброшен изменен изменён неверный работает";
/// What code reads a secret from, as in `settings.db`.
const HOLDERS: &str = "args body cfg conf config ctx data env form input options opts os params process props req \
    request secrets self settings state this user var vault";

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Password,
    Token,
    /// The name is as often that of something else, so only a value that is plainly random counts.
    Doubtful,
}

/// How sure it is that what follows the name is its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Bond {
    /// `name=value`, `--name value`, or a value in quotes.
    Assigned,
    /// `name: value`, or a colon after a few more words.
    Labelled,
    /// A sentence.
    Prose,
}

/// The secret that `text` starts with.
pub fn value_at(text: &str, sort: Sort, bond: Bond) -> Option<&str> {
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
    let is_state = bond == Bond::Labelled && word.ends_with('.') && is_participle(value);
    let bond = if bond == Bond::Labelled && (!stands_alone || is_state) { Bond::Prose } else { bond };
    let is_dotted_password = sort == Sort::Password && bond != Bond::Prose && is_dotted_words(word);
    ((is_dotted_password || !is_code(word)) && is_value(value, sort, bond)).then_some(value)
}

/// As in "Login by password: removed."
fn is_participle(word: &str) -> bool {
    let has_ending = ["ed", "ен", "ён", "ена", "ено", "ован"].iter().any(|ending| word.ends_with(ending));
    has_ending && word.chars().all(char::is_lowercase)
}

/// `correct.horse.battery`, as opposed to `config.db.password`.
fn is_dotted_words(word: &str) -> bool {
    let word = word.to_lowercase();
    let parts: Vec<&str> = word.trim_end_matches('.').split('.').collect();
    parts.len() > 1
        && parts.iter().all(|part| !part.is_empty() && part.chars().all(char::is_alphabetic))
        && !HOLDERS.split_whitespace().any(|holder| holder == parts[0])
        && !["pass", "pwd", "secret", "value", "text", "txt"]
            .iter()
            .any(|field| parts[parts.len() - 1].contains(field))
}

/// A call, an index, a type or a field: `getenv("X")`, `env["X"]`, `Option<String>`, `settings.db_password`.
fn is_code(word: &str) -> bool {
    let is_name = |name: &str| {
        let is_path = name.contains("::");
        name.chars()
            .all(|c| c.is_ascii_alphabetic() || "_.:?!$->".contains(c) || (is_path && c.is_ascii_digit()))
    };
    let name = word.trim_end_matches(['.', ',', ';', ')', '`']);
    match name.split_once(['(', '[', '<']) {
        Some((callee, arguments)) => {
            is_name(callee)
                && (arguments.is_empty()
                    || callee.contains("::")
                    || word.contains([')', ']', '>', '"', '\'']))
        }
        None => is_name(name) && name.contains(['.', ':']),
    }
}

pub fn is_value(value: &str, sort: Sort, bond: Bond) -> bool {
    let count = |class: fn(char) -> bool| value.chars().filter(|c| class(*c)).count();
    let length = value.chars().count();
    let digits = count(|c| c.is_ascii_digit());
    let letters = count(char::is_alphabetic);
    let has_sign =
        value.trim_end_matches(['!', '?', ':']).contains(['!', '@', '#', '$', '%', '^', '&', '*', '+']);
    let is_measure = value.starts_with(|c: char| c.is_ascii_digit())
        && value
            .split_once('-')
            .is_some_and(|(number, unit)| number.len() <= 4 && unit.chars().all(char::is_alphabetic));
    let looks_chosen = !is_measure && letters > 0 && (digits > 0 || has_sign || humps(value) >= 4);
    let fits = match (sort, bond) {
        (Sort::Password, Bond::Assigned) => true,
        (Sort::Password, Bond::Labelled) => !value.to_lowercase().contains("password") || digits > 0,
        (Sort::Password, Bond::Prose) => length >= 6 && (looks_chosen || digits == length),
        (Sort::Token, Bond::Labelled) if is_type_name(value) => false,
        (Sort::Token, Bond::Assigned | Bond::Labelled) => {
            (length >= 8 && looks_chosen)
                || (length >= 20 && letters == length)
                || (length >= 16 && digits == length)
        }
        (Sort::Token, Bond::Prose) => length >= 16 && looks_chosen && !value.contains('.'),
        (Sort::Doubtful, _) => length >= 16 && is_random(value),
    };
    length >= 4 && fits && !only_describes(value)
}

/// Small letters, capitals and digits with a sign among them, in an order that no name or formula has.
pub fn is_password_shaped(word: &str) -> bool {
    const SIGNS: [char; 7] = ['!', '@', '#', '$', '%', '&', '*'];
    let has = |class: fn(char) -> bool| word.contains(class);
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || SIGNS.contains(&c) || "^+_".contains(c));
    // `Issue#12` and `React@18` name a number, and `Ed25519!` is an exclamation.
    let name = word.trim_end_matches(|c: char| c.is_ascii_digit() || SIGNS.contains(&c));
    let is_name = name.chars().all(char::is_alphabetic);
    (8..=64).contains(&word.len())
        && is_plain
        && !is_name
        && has(char::is_lowercase)
        && has(char::is_uppercase)
        && has(|c| c.is_ascii_digit())
        && has(|c| SIGNS.contains(&c))
        && !is_stand_in(word)
}

/// Places where a capital follows a small letter.
fn humps(value: &str) -> usize {
    value.chars().zip(value.chars().skip(1)).filter(|(a, b)| a.is_lowercase() && b.is_uppercase()).count()
}

/// `Uint8Array`, `Ed25519PrivateKey`: capitalised words that end in one.
fn is_type_name(value: &str) -> bool {
    let words: Vec<&str> = value.split(char::is_uppercase).collect();
    let is_word = |word: &&str| {
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        !letters.is_empty() && letters.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    words.len() > 2
        && words[0].is_empty()
        && words[1..].iter().all(is_word)
        && value.ends_with(char::is_lowercase)
}

/// Whether a long run of it changes between letters, capitals and digits more often than names do.
fn is_random(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c)).any(|run| {
        let turns =
            run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        run.len() >= 12 && (turns.count() + humps(run)) * 4 >= run.len().min(32) - 3 && !is_type_name(run)
    })
}

fn is_place(value: &str) -> bool {
    if value.starts_with('~') || value.starts_with("./") || value.starts_with("arn:") || value.contains("://")
    {
        return true;
    }
    let is_like_path = value.starts_with('/') || (value.contains('/') && !value.contains(char::is_uppercase));
    // Base 64 has slashes too. A path starts with a word, whatever hash may follow.
    let first = value.trim_start_matches('/').split('/').next().unwrap_or_default();
    let starts_with_word =
        first.len() > 2 && first.chars().skip(1).all(|c| c.is_lowercase() || "._-".contains(c));
    is_like_path && (starts_with_word || value.len() < 20 || !is_random(value))
}

/// Whether `value` says where the secret is, or what it is like.
fn only_describes(value: &str) -> bool {
    let is_variable = value.contains('_')
        && value.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let lower = value.to_lowercase();
    value.ends_with("***")
        || value.contains("=$")
        || is_stand_in(value)
        || is_variable
        || is_place(value)
        || DESCRIPTIONS.split_whitespace().any(|word| word == lower)
}
