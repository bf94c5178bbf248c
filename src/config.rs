//! `config.toml`.

use std::path::Path;

use toml_edit::{DocumentMut, Value};

use crate::error::{Error, Result};
use crate::files;
use crate::record::{Fields, unknown_word};

const FILE_BYTES: u64 = 1 << 20;
/// Both clients pass 10,000 bytes whole; past that they cut the text or move it to a file.
pub const MAX_INJECTED_BYTES: usize = 9_500;

crate::words!(GateMode, "gate", { Balanced = "balanced", Thorough = "thorough", Off = "off" });

#[derive(Clone, Debug, serde::Serialize)]
pub struct Config {
    pub gate: GateMode,
    pub brief_bytes: usize,
    pub capture_answers: bool,
    pub capture_compaction: bool,
    pub recall_prompts: bool,
    pub recall_files: bool,
    pub last_session: bool,
    pub snapshot_days: u32,
    pub author: Option<String>,
    /// The lines that could not be used. The others apply, but nothing is captured meanwhile.
    #[serde(skip)]
    pub problems: Vec<String>,
}

/// Each setting and what it does.
pub const SETTINGS: [(&str, &str); 9] = [
    ("gate", "show memory before the agent asks: balanced, thorough or off"),
    ("brief_bytes", "the size of the brief, 1500 to 9500"),
    ("capture_answers", "keep your answers to the agent's question tools"),
    ("capture_compaction", "keep the conversation's end and summary at compaction"),
    ("recall_prompts", "show the agent records that bear on your prompt"),
    ("recall_files", "show the agent records about a file that it reads or edits"),
    ("last_session", "say in the brief where the last session stopped"),
    ("snapshot_days", "how long the end of a conversation is kept"),
    ("author", "the name on your changes; your login by default"),
];

impl Default for Config {
    fn default() -> Self {
        Self {
            gate: GateMode::Balanced,
            brief_bytes: 6_000,
            capture_answers: true,
            capture_compaction: true,
            recall_prompts: true,
            recall_files: true,
            last_session: true,
            snapshot_days: 30,
            author: None,
            problems: Vec::new(),
        }
    }
}

impl Config {
    /// Never fails: one bad line must not switch back on what another line switched off.
    pub fn load(path: &Path) -> Self {
        let mut config = Self::default();
        let text = config.text_of(path);
        // Settings are flat, one a line, so each line can be read as a document of its own.
        for (line, number) in text.lines().zip(1..) {
            if let Err(error) = config.read_line(line) {
                config.problems.push(format!("{}:{number}: {error}", path.display()));
            }
        }
        // Nobody knows what a line that cannot be read was meant to switch off.
        if let Some(first) = config.problems.first_mut() {
            *first += "; nothing is captured until it is mended";
            config.capture_answers = false;
            config.capture_compaction = false;
            config.last_session = false;
        }
        config
    }

    /// As much of the file as can be read.
    fn text_of(&mut self, path: &Path) -> String {
        let error = match files::read_text(path, FILE_BYTES) {
            Ok(text) => return text.unwrap_or_default(),
            Err(error) => error,
        };
        self.problems.push(error.to_string());
        let bytes = files::read(path, FILE_BYTES).ok().flatten();
        String::from_utf8_lossy(&bytes.unwrap_or_default()).replace(['\0', '\u{fffd}', '\u{feff}'], "")
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        let Some((key, raw)) = key_and_value(line) else {
            return Err(Error::invalid("expected a line such as `gate = \"off\"`; the file has no sections"));
        };
        let raw = raw.trim();
        let value = match raw.parse::<Value>() {
            Ok(Value::String(text)) => text.into_value(),
            _ => raw
                .split('#')
                .next()
                .unwrap_or(raw)
                .trim()
                .trim_matches(['"', '\'', '“', '”', '«', '»'])
                .to_owned(),
        };
        self.set(key.trim().trim_matches('"'), &value).map(drop)
    }

    /// Returns the setting as TOML should hold it.
    fn set(&mut self, given_key: &str, text: &str) -> Result<(String, Value)> {
        let key = Fields::key(given_key);
        let switch = |field: &mut bool| {
            *field = match text.to_lowercase().as_str() {
                "true" | "on" | "yes" | "1" => true,
                "false" | "off" | "no" | "0" => false,
                // Whoever mistypes a switch was turning it off, as all are on by default.
                _ => {
                    *field = false;
                    return Err(Error::Invalid(format!("`{key}` is true or false, not `{text}`")));
                }
            };
            Ok(Value::from(*field))
        };
        let number = |least: i64, most: i64| {
            let number = whole_number(text).filter(|number| (least..=most).contains(number));
            number.ok_or_else(|| {
                Error::Invalid(format!("`{key}` is a whole number from {least} to {most}, not `{text}`"))
            })
        };
        let value = match key.as_str() {
            "gate" => {
                self.gate = if text.eq_ignore_ascii_case("false") { GateMode::Off } else { text.parse()? };
                self.gate.as_str().into()
            }
            "brief_bytes" => number(1_500, MAX_INJECTED_BYTES as i64)
                .inspect(|bytes| self.brief_bytes = *bytes as usize)?
                .into(),
            "snapshot_days" => number(1, 36_500).inspect(|days| self.snapshot_days = *days as u32)?.into(),
            "capture_answers" => switch(&mut self.capture_answers)?,
            "capture_compaction" => switch(&mut self.capture_compaction)?,
            "recall_prompts" => switch(&mut self.recall_prompts)?,
            "recall_files" => switch(&mut self.recall_files)?,
            "last_session" => switch(&mut self.last_session)?,
            "author" => self.author.insert(text.replace(['\n', '\r'], " ")).as_str().into(),
            _ => return Err(unknown_word("setting", given_key, &SETTINGS.map(|(name, _)| name))),
        };
        Ok((key, value))
    }

    /// Changes one setting in the file, keeping the rest of it and its comments.
    pub fn save(path: &Path, key: &str, text: &str) -> Result<()> {
        let (key, mut value) = Self::default().set(key, text)?;
        let file = files::read_text(path, FILE_BYTES)?.unwrap_or_default();
        let is_set_in = |line: &&str| {
            let own = key_and_value(line).map(|(own, _)| own.trim().trim_matches('"'));
            own.is_some_and(|own| !own.starts_with('#') && Fields::key(own) == key)
        };
        let old = file.lines().find(is_set_in).and_then(|line| line.parse::<DocumentMut>().ok());
        if let Some(old) = old.as_ref().and_then(|old| old.iter().next()?.1.as_value()) {
            *value.decor_mut() = old.decor().clone();
        }
        value.decor_mut().set_prefix(" ");
        // Line by line, as it is read, since the other lines need not be valid TOML.
        let (mut new, mut lines) = (Some(format!("{key} ={value}")), Vec::new());
        for line in file.lines() {
            lines.extend(if is_set_in(&line) { new.take() } else { Some(line.to_owned()) });
        }
        lines.extend(new);
        files::replace(path, (lines.join("\n") + "\n").as_bytes())
    }
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    line.split_once(['=', ':']).or_else(|| line.trim().split_once(char::is_whitespace))
}

/// `6000`, or `6,000` with its thousands set apart. `1,5` is no whole number.
fn whole_number(text: &str) -> Option<i64> {
    let groups: Vec<&str> = text.split(['_', ' ', '\u{a0}', ',']).collect();
    if groups[1..].iter().any(|group| group.len() != 3) {
        return None;
    }
    groups.concat().parse().ok()
}
