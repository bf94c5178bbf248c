//! Changing one settings file: planned in full first, backed up, and written atomically.

use std::fs;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;
use toml_edit::DocumentMut;

use super::json::{self, Object};
use super::{Wired, Wiring, codex, hooks, opencode};
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::text::decode;

const FILE_BYTES: u64 = 256 << 20;

/// How okaeri's entries are added to a file, and how they are removed.
#[derive(Clone, Copy)]
pub enum Edit {
    Json(fn(&mut Object, &Wiring) -> Result<()>, fn(&mut Object)),
    Toml(fn(&mut DocumentMut, &Wiring) -> Result<()>, fn(&mut DocumentMut)),
    /// A file that is all okaeri's: its new text, from the old.
    Whole(fn(&str, Option<&Wiring>) -> Result<String>),
}

pub struct SettingsFile {
    pub path: PathBuf,
    /// What okaeri keeps in it.
    pub holds: &'static str,
    /// The file as it was before okaeri was wired in.
    pub backup: PathBuf,
    edit: Edit,
}

pub struct Plan {
    pub file: SettingsFile,
    /// `None` stands for no file.
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    backup: Backup,
    /// Codex keys its trust in a hook by position, so these will need a new review.
    pub shifts_other_hooks: bool,
}

enum Backup {
    Write,
    Leave,
    Delete,
}

impl SettingsFile {
    pub(super) fn new(path: PathBuf, holds: &'static str, edit: Edit) -> Self {
        Self { backup: path.with_added_extension("okaeri-backup"), path, holds, edit }
    }

    /// With `wiring`, the plan to put okaeri in; without, to take it out. Changes nothing.
    pub fn plan(self, wiring: Option<&Wiring>) -> Result<Plan> {
        let before = files::read(&self.path, FILE_BYTES)?;
        let text = self.decoded(before.as_deref())?;
        let edited = self.edited(&text, wiring).map_err(|error| self.refusal(&error))?;
        let is_unwired = self.edited(&text, None).is_ok_and(|stripped| stripped.is_none());
        let shifts_other_hooks =
            wiring.is_none() && self.json(&text).is_some_and(|root| hooks::removal_shifts_others(&root));
        let (after, backup) = match (edited, wiring) {
            (None, _) => (before.clone(), Backup::Leave),
            (Some(edited), Some(_)) if is_unwired => (
                Some(encoded(&edited, before.as_deref())),
                if before.is_some() { Backup::Write } else { Backup::Delete },
            ),
            (Some(edited), Some(_)) => (Some(encoded(&edited, before.as_deref())), Backup::Leave),
            (Some(edited), None) => {
                // If nothing else has changed since the install, the file comes back byte for byte.
                let original = files::read(&self.backup, FILE_BYTES)?;
                let is_as_before = self
                    .decoded(original.as_deref())
                    .is_ok_and(|original| self.says_the_same(&original, &edited));
                if is_as_before {
                    (original, Backup::Delete)
                } else {
                    (Some(encoded(&edited, before.as_deref())), Backup::Delete)
                }
            }
        };
        Ok(Plan { file: self, before, after, backup, shifts_other_hooks })
    }

    /// okaeri's entries in this file as it is now.
    pub fn wired(&self) -> Result<Vec<Wired>> {
        let text = self.text()?;
        Ok(match self.json(&text) {
            Some(root) => hooks::wired(&root).into_iter().chain(json::server(&root)).collect(),
            None => Vec::from_iter(codex::server(&text).or_else(|| opencode::server(&text))),
        })
    }

    /// The file's text, if it parses; empty if there is no file.
    pub fn text(&self) -> Result<String> {
        let text = self.decoded(files::read(&self.path, FILE_BYTES)?.as_deref())?;
        self.edited(&text, None).map_err(|error| self.refusal(&error))?;
        Ok(text)
    }

    fn decoded(&self, bytes: Option<&[u8]>) -> Result<String> {
        decode::text(bytes.unwrap_or_default()).map_err(|error| self.refusal(&error))
    }

    fn refusal(&self, error: &Error) -> Error {
        Error::Invalid(format!(
            "{}: {error}; the file was left untouched, so mend it and run this again",
            self.path.display()
        ))
    }

    fn json(&self, text: &str) -> Option<Object> {
        matches!(self.edit, Edit::Json(..)).then(|| parse_json(text).ok())?
    }

    /// The new text, or `None` if there is nothing to change.
    fn edited(&self, text: &str, wiring: Option<&Wiring>) -> Result<Option<String>> {
        match self.edit {
            Edit::Whole(content) => Ok(Some(content(text, wiring)?).filter(|new| new != text)),
            Edit::Json(add, remove) => {
                let old = parse_json(text)?;
                let mut new = old.clone();
                match wiring {
                    Some(wiring) => add(&mut new, wiring)?,
                    None => remove(&mut new),
                }
                Ok((new != old).then(|| print_json(&new, text)))
            }
            Edit::Toml(add, remove) => {
                let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
                    let line = 1 + text
                        [..error.span().map_or(0, |span| text.floor_char_boundary(span.start))]
                        .matches('\n')
                        .count();
                    Error::Invalid(format!("not valid TOML at line {line} ({})", error.message().trim()))
                })?;
                let old = document.to_string();
                match wiring {
                    Some(wiring) => add(&mut document, wiring)?,
                    None => remove(&mut document),
                }
                Ok(Some(document.to_string()).filter(|new| *new != old))
            }
        }
    }

    fn says_the_same(&self, a: &str, b: &str) -> bool {
        match self.json(a).zip(self.json(b)) {
            // Cursor's file needs a `version`, which okaeri adds and cannot take out.
            Some((a, mut b)) => {
                b.retain(|key, _| key != "version" || a.contains_key(key));
                without_empties(a.into()) == without_empties(b.into())
            }
            None => a.split_whitespace().eq(b.split_whitespace()),
        }
    }
}

impl Plan {
    pub fn changes_anything(&self) -> bool {
        self.before != self.after
    }

    pub fn makes_backup(&self) -> bool {
        matches!(self.backup, Backup::Write)
    }

    pub fn carry_out(&self) -> Result<()> {
        let SettingsFile { path, backup, .. } = &self.file;
        if self.changes_anything() && files::read(path, FILE_BYTES)? != self.before {
            return Err(Error::Clash(format!(
                "{} was changed by another program just now; run this again",
                path.display()
            )));
        }
        if let (Backup::Write, Some(before)) = (&self.backup, &self.before) {
            files::replace(backup, before)?;
        }
        match &self.after {
            _ if !self.changes_anything() => {}
            Some(after) => files::replace(path, after)?,
            None => {
                let target = dunce::canonicalize(path).at("remove", path)?;
                fs::remove_file(&target).at("remove", &target)?;
            }
        }
        if matches!(self.backup, Backup::Delete) {
            let _ = fs::remove_file(backup);
        }
        Ok(())
    }
}

fn parse_json(text: &str) -> Result<Object> {
    if text.trim().is_empty() {
        return Ok(Object::new());
    }
    match serde_json::from_str(text) {
        Ok(Value::Object(root)) => Ok(root),
        Ok(_) => Err(Error::invalid("it does not hold a JSON object")),
        Err(error) => Err(Error::Invalid(format!("not valid JSON ({error})"))),
    }
}

/// With the indentation and the last newline that `old` has.
fn print_json(root: &Object, old: &str) -> String {
    let indents = old
        .lines()
        .filter(|line| line.trim_start().starts_with('"'))
        .map(|line| &line[..line.len() - line.trim_start().len()]);
    let indent = indents.into_iter().find(|indent| !indent.is_empty()).unwrap_or("  ");
    let mut printer = serde_json::Serializer::with_formatter(
        Vec::new(),
        serde_json::ser::PrettyFormatter::with_indent(indent.as_bytes()),
    );
    root.serialize(&mut printer).expect("a JSON value prints");
    String::from_utf8_lossy(&printer.into_inner()).into_owned()
        + if old.is_empty() || old.ends_with('\n') { "\n" } else { "" }
}

/// With the line endings that `old` has, and always as plain UTF-8, which every client reads.
fn encoded(text: &str, old: Option<&[u8]>) -> Vec<u8> {
    if old.is_some_and(|old| old.contains(&b'\r')) { text.replace('\n', "\r\n") } else { text.to_owned() }
        .into_bytes()
}

fn without_empties(value: Value) -> Value {
    match value {
        Value::Object(object) => {
            let kept: Object = object
                .into_iter()
                .map(|(key, value)| (key, without_empties(value)))
                .filter(|(_, value)| !value.is_null())
                .collect();
            if kept.is_empty() { Value::Null } else { kept.into() }
        }
        Value::Array(items) if items.is_empty() => Value::Null,
        other => other,
    }
}
