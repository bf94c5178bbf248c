//! Where the value stands that belongs to a secret's name: after a sign, in a sentence, in a pair
//! of fields or arguments, or in a table.

use super::PLACEHOLDER;
use super::value::{Bond, Sort, is_password_shaped, is_value, value_at};

/// Words between a name and its value in prose.
const COPULAS: [&str; 13] =
    ["is", "was", "to", "now", "be", "—", "–", "-", "это", "теперь", "на", "такой", "будет"];
const PROSE_WORDS: usize = 7;
const REACH_BYTES: usize = 2_000;
const TABLE_BYTES: usize = 64 << 10;
const QUOTES: [char; 4] = ['"', '\'', '`', '\\'];

/// A secret's name in a text. It may be the end of a longer one, as in `DB_PASSWORD`.
pub struct Name<'a> {
    pub text: &'a str,
    pub start: usize,
    pub end: usize,
    pub sort: Sort,
}

impl<'a> Name<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.end..self.text.floor_char_boundary(self.end + REACH_BYTES)]
    }

    fn rest_of_line(&self) -> &'a str {
        self.rest().lines().next().unwrap_or_default()
    }

    fn start_of_line(&self) -> &'a str {
        let near =
            &self.text[self.text.ceil_char_boundary(self.start.saturating_sub(REACH_BYTES))..self.start];
        near.rsplit('\n').next().unwrap_or_default()
    }

    /// What stands before the whole name.
    fn lead(&self) -> &'a str {
        self.start_of_line().trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_.-".contains(c))
    }
}

pub fn values<'a>(name: &Name<'a>) -> Vec<&'a str> {
    let is_flag = name.start_of_line().trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with("--");
    let value = after_name(name.rest_of_line(), name.sort, is_flag)
        .or_else(|| below(name))
        .or_else(|| in_value_field(name))
        .or_else(|| in_next_argument(name))
        .or_else(|| in_default(name))
        .or_else(|| after_user(name, true).filter(|_| name.sort == Sort::Password));
    match value {
        Some(value) => vec![value],
        None if name.start_of_line().trim_start().starts_with('|') => in_table(name),
        None => Vec::from_iter(by_shape(name)),
    }
}

/// The secret in `line`, which is what follows its name.
fn after_name(line: &str, sort: Sort, is_flag: bool) -> Option<&str> {
    let closed = line.trim_start_matches(['"', '\'', '`', '*', ']', '\\']);
    let spaced = closed.trim_start();
    if spaced.starts_with("==") {
        return None;
    }
    if let Some(value) = spaced.strip_prefix("=>").or(spaced.trim_start_matches([':', '?']).strip_prefix('='))
    {
        return value_at(value, sort, if closed.starts_with('=') { Bond::Assigned } else { Bond::Labelled });
    }
    if spaced.starts_with("::") {
        return None;
    }
    if let Some(value) = spaced.strip_prefix(':') {
        return value_at(value.trim_start_matches("** "), sort, Bond::Labelled);
    }
    if let Some(element) = line.strip_prefix('>') {
        return value_at(element.split_once("</")?.0, sort, Bond::Assigned);
    }
    if !closed.starts_with(' ') || spaced.starts_with('|') || spaced.starts_with("value=") {
        return None;
    }
    value_at(spaced, sort, if is_flag { Bond::Labelled } else { Bond::Prose })
        .or_else(|| in_prose(spaced, sort))
}

/// `for the staging database is VALUE`, «от стенда: VALUE».
fn in_prose(mut rest: &str, sort: Sort) -> Option<&str> {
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

/// A label or an opening tag, with the value alone on the next line.
fn below<'a>(name: &Name<'a>) -> Option<&'a str> {
    let mut lines = name.rest().lines();
    let label = lines.next()?.trim_end();
    let value = lines.next()?.trim();
    if label == ">" && lines.next()?.trim_start().starts_with("</") {
        return value_at(value, name.sort, Bond::Assigned).filter(|_| !name.lead().ends_with('/'));
    }
    if [": |", ": |-", ": >", ": >-"].contains(&label) && !value.contains(' ') {
        return value_at(value, name.sort, Bond::Labelled);
    }
    let is_alone = label.ends_with(':') && label.len() < 60 && !value.contains([' ', ':']);
    is_alone.then(|| value_at(value, name.sort, Bond::Prose)).flatten()
}

/// `name: DB_PASSWORD` and then `value: VALUE`, in YAML, JSON or XML.
fn in_value_field<'a>(name: &Name<'a>) -> Option<&'a str> {
    let next = name.rest().trim_start_matches(|c: char| c.is_whitespace() || c == ',' || QUOTES.contains(&c));
    let field = next.strip_prefix("value").or(next.strip_prefix("Value"))?.lines().next()?;
    let has_sign = field.trim_start_matches(QUOTES).trim_start().starts_with([':', '=']);
    has_sign.then(|| after_name(field, name.sort, false)).flatten()
}

/// `define('DB_PASSWORD', 'VALUE')`.
fn in_next_argument<'a>(name: &Name<'a>) -> Option<&'a str> {
    name.lead().strip_suffix(['"', '\''])?.trim_end().strip_suffix('(')?;
    let argument =
        name.rest_of_line().strip_prefix(['"', '\''])?.trim_start().strip_prefix(',')?.trim_start();
    let quote = argument.chars().next().filter(|c| ['"', '\''].contains(c))?;
    let (value, _) = argument[1..].split_once(quote)?;
    // After a plain `password` may come another field's name, or a caption.
    let is_setting = !name.text[name.start..name.end].contains(char::is_lowercase);
    let bond = if is_setting { Bond::Assigned } else { Bond::Prose };
    Some(value).filter(|value| (is_setting || !value.contains(' ')) && is_value(value, name.sort, bond))
}

/// `creds: admin / VALUE`. Unless `is_sure`, the pair may be two ways to log in.
pub fn after_user<'a>(name: &Name<'a>, is_sure: bool) -> Option<&'a str> {
    let (label, pair) = name.rest_of_line().split_once([':', '—'])?;
    let (user, password) = pair.trim_start_matches(['*', ' ']).split_once(['/', ':'])?;
    let is_spaced = user.ends_with(' ');
    let user = user.trim_end().trim_matches(QUOTES);
    let is_user = !user.is_empty() && user.chars().all(|c| c.is_alphanumeric() || "@._-".contains(c));
    let is_path =
        !is_spaced && password.split_whitespace().next()?.trim_end_matches('.').contains(['/', '.']);
    if !is_user || is_path || label.split_whitespace().count() > 3 || label.contains(['(', '=', '.', ',']) {
        return None;
    }
    value_at(password, Sort::Password, if is_sure && is_spaced { Bond::Labelled } else { Bond::Prose })
}

/// A word that can be nothing but a password, anywhere in the rest of the name's line.
pub fn by_shape<'a>(name: &Name<'a>) -> Option<&'a str> {
    let words = name.rest_of_line().split_whitespace();
    let mut words = words.map(|word| word.trim_matches(['.', ',', ';', '"', '\'', '`', '(', ')']));
    words.find(|word| is_password_shaped(word))
}

/// `variable "db_password" { default = "VALUE" }`.
fn in_default<'a>(name: &Name<'a>) -> Option<&'a str> {
    let block = name.rest().strip_prefix("\" {")?.split('}').next()?;
    let value = block.lines().find_map(|line| line.trim_start().strip_prefix("default"))?;
    value_at(value.trim_start().strip_prefix('=')?, name.sort, Bond::Assigned)
}

/// The cells after a name in its row, or below it if that row is the table's head.
fn in_table<'a>(name: &Name<'a>) -> Vec<&'a str> {
    let before = name.start_of_line();
    let Some((rest_of_cell, later)) =
        name.rest_of_line().split_once('|').filter(|_| before.trim_start().starts_with('|'))
    else {
        return Vec::new();
    };
    let start_of_cell = before.rsplit('|').next().unwrap_or_default();
    if start_of_cell.split_whitespace().count() > 3 || rest_of_cell.split_whitespace().count() > 2 {
        return Vec::new();
    }
    let in_cell = |cell: &'a str, bond: Bond| {
        let cell = cell.trim();
        value_at(cell, name.sort, bond).filter(|_| !cell.contains(' '))
    };
    let mut rows = name.text[name.end..name.text.floor_char_boundary(name.end + TABLE_BYTES)].lines().skip(1);
    let is_head =
        rows.next().is_some_and(|row| row.contains("--") && row.chars().all(|c| "|-: ".contains(c)));
    if is_head {
        let column = before.matches('|').count();
        let is_name_alone = rest_of_cell.trim_matches(['*', '`', ' ']).is_empty();
        let bond = if is_name_alone { Bond::Labelled } else { Bond::Prose };
        let rows = rows.take_while(|row| row.contains('|'));
        return rows.filter_map(|row| in_cell(row.split('|').nth(column)?, bond)).collect();
    }
    later.split('|').filter_map(|cell| in_cell(cell, Bond::Prose)).collect()
}

/// `Cookie: a=VALUE; b=VALUE`, or one cookie's value in a sentence.
pub fn cookies<'a>(name: &Name<'a>) -> Vec<&'a str> {
    let words = name.rest_of_line().split([' ', ';', '"', '\'', '`']);
    let in_pairs =
        words.filter_map(|word| word.split_once('=')).map(|(_, value)| value.trim_end_matches(['.', ',']));
    let found: Vec<&str> = in_pairs.filter(|value| is_value(value, Sort::Doubtful, Bond::Assigned)).collect();
    if found.is_empty() { values(name) } else { found }
}
