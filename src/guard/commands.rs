//! Passwords on the command lines of programs that take one after a short flag.

use super::value::{Bond, Sort, is_value, value_at};
use super::{Found, Present};

/// A command, and its flag for a password.
const FLAGS: [(&str, &str); 21] = [
    ("gh secret set", "--body"),
    ("docker login", "-p"),
    ("podman login", "-p"),
    ("registry login", "-p"),
    ("az login", "-p"),
    ("oc login", "-p"),
    ("cf login", "-p"),
    ("redis-cli", "-a"),
    ("valkey-cli", "-a"),
    ("mongosh", "-p"),
    ("mongodump", "-p"),
    ("mongorestore", "-p"),
    ("mariadb", "-p"),
    ("cqlsh", "-p"),
    ("sqlcmd", "-P"),
    ("mosquitto_", "-P"),
    ("ipmitool", "-P"),
    ("zip ", "-P"),
    ("ldapsearch", "-w"),
    ("ldapmodify", "-w"),
    ("keytool", "-storepass"),
];
const REACH_BYTES: usize = 600;

pub fn find(present: &Present, found: &mut Vec<Found>) {
    let text = present.text;
    if present.holds("@tcp(") {
        in_addresses(text, found);
    }
    for (command, flag) in FLAGS.iter().filter(|(command, _)| present.holds(command)) {
        for (start, _) in text.match_indices(command) {
            // `docker run mariadb -p 3306:3306` publishes a port.
            let is_attached = *command == "mariadb";
            if let Some(value) = after_flag(command_at(text, start), flag, is_attached) {
                let at = value.as_ptr() as usize - text.as_ptr() as usize;
                found.push((at..at + value.len(), "password"));
            }
        }
    }
}

/// Go's `user:VALUE@tcp(host)/name`.
fn in_addresses(text: &str, found: &mut Vec<Found>) {
    for (end, _) in text.match_indices("@tcp(") {
        let near = &text[text.ceil_char_boundary(end.saturating_sub(REACH_BYTES))..end];
        let login = near.rsplit([' ', '\n', '"', '\'', '`']).next().unwrap_or_default();
        if let Some((_, value)) = login.split_once(':')
            && is_value(value, Sort::Password, Bond::Assigned)
        {
            found.push((end - value.len()..end, "connection-string"));
        }
    }
}

/// Up to the end of its last line, or of the code span or the pipeline's stage that it stands in.
fn command_at(text: &str, start: usize) -> &str {
    let rest = &text[start..text.floor_char_boundary(start + REACH_BYTES)];
    let line_end = rest.match_indices('\n').map(|(at, _)| at).find(|at| !rest[..*at].ends_with('\\'));
    let line = &rest[..line_end.unwrap_or(rest.len())];
    ["`", " && ", " | ", "; "].iter().fold(line, |line, end| line.split(end).next().unwrap_or(line))
}

fn after_flag<'a>(command: &'a str, flag: &str, is_attached: bool) -> Option<&'a str> {
    let (_, rest) = command.split_once(&format!(" {flag}"))?;
    let argument = rest.trim_start_matches([' ', '=']);
    if argument.starts_with('-') || (is_attached && rest.starts_with(' ')) {
        return None;
    }
    // In a sentence the flag is followed by a short word, as in "with" or "and".
    let is_short_word = |value: &str| value.len() < 6 && value.chars().all(char::is_lowercase);
    value_at(argument, Sort::Password, Bond::Assigned).filter(|value| !is_short_word(value))
}
