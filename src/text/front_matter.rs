//! The YAML block at the top of a Markdown file.

use serde_json::{Map, Value};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::plain;

const DEPTH: usize = 8;

#[derive(Default)]
pub struct Page<'a> {
    /// Keys are in okaeri's spelling, scalars are strings, and `metadata` is merged in below the rest.
    pub fields: Map<String, Value>,
    pub has_front_matter: bool,
    pub body: &'a str,
    /// The line on which the body starts.
    pub body_line: usize,
    /// The line and the cause, if it was not valid YAML and had to be read line by line.
    pub fault: Option<(usize, String)>,
}

impl Page<'_> {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }
}

pub fn read(text: &str) -> Page<'_> {
    let line_of = |part: &str| 1 + text[..text.len() - part.len()].matches('\n').count();
    let mut start = text.trim_start();
    while let Some((_, rest)) = start.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
        start = rest.trim_start();
    }
    let Some((block, rest, body)) = split(start) else {
        return Page { body: start, body_line: line_of(start), ..Page::default() };
    };
    let (mut fields, fault) = match strict(block) {
        Ok(fields) => (fields, None),
        Err((line, cause)) => (lenient(block), Some((line_of(rest) + line - 1, cause))),
    };
    if let Some(Value::Object(nested)) = fields.shift_remove("metadata") {
        nested.into_iter().for_each(|(key, value)| _ = fields.entry(key).or_insert(value));
    }
    Page { fields, has_front_matter: true, body, body_line: line_of(body), fault }
}

/// The block, the text from its start on, and the text after it. A rule above prose is no block.
fn split(text: &str) -> Option<(&str, &str, &str)> {
    let (_, rest) = text.split_once('\n').filter(|(first, _)| first.trim_end() == "---")?;
    let mut end = 0;
    for line in rest.split_inclusive('\n') {
        if matches!(line.trim_end(), "---" | "...") {
            let first =
                rest[..end].lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
            let has_key =
                |line: &str| line.split_once(':').is_some_and(|(key, _)| key.split_whitespace().count() <= 2);
            return first.is_none_or(has_key).then(|| (&rest[..end], rest, &rest[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

type Fault = (usize, String);

/// Reads events and not a document, so that `007` stays as it was typed and no alias is expanded.
fn strict(block: &str) -> Result<Map<String, Value>, Fault> {
    let mut parser = Parser::new_from_str(block);
    match next_value(&mut parser, 0)? {
        None | Some(Value::Null) => Ok(Map::new()),
        Some(Value::Object(fields)) => next_value(&mut parser, 0).map(|_| fields),
        Some(_) => Err((1, "expected `key: value` lines".to_owned())),
    }
}

/// `None` at the end of a list, a mapping or the block.
fn next_value(parser: &mut Parser<std::str::Chars>, depth: usize) -> Result<Option<Value>, Fault> {
    loop {
        let (event, at) =
            parser.next_token().map_err(|error| (error.marker().line(), error.info().to_owned()))?;
        return Ok(Some(match event {
            _ if depth > DEPTH => return Err((at.line(), "it is nested too deeply".to_owned())),
            Event::Alias(_) => return Err((at.line(), "aliases are not read".to_owned())),
            Event::Scalar(text, TScalarStyle::Plain, ..) if ["", "~", "null"].contains(&text.as_str()) => {
                Value::Null
            }
            Event::Scalar(text, ..) => text.into(),
            Event::SequenceStart(..) => std::iter::from_fn(|| next_value(parser, depth + 1).transpose())
                .collect::<Result<Value, _>>()?,
            Event::MappingStart(..) => {
                let mut fields = Map::new();
                while let Some(key) = next_value(parser, depth + 1)? {
                    let value = next_value(parser, depth + 1)?.unwrap_or_default();
                    fields.insert(plain::key(key.as_str().unwrap_or_default()), value);
                }
                fields.into()
            }
            Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd => return Ok(None),
            _ => continue,
        }));
    }
}

/// Each top-level key on its own: as YAML if it is that, and otherwise as the text after the colon.
fn lenient(block: &str) -> Map<String, Value> {
    let mut entries: Vec<String> = Vec::new();
    for line in block.lines() {
        let words = line.trim_start();
        match entries.last_mut().filter(|_| words.len() < line.len() || line.starts_with("- ")) {
            Some(entry) => {
                *entry += &format!("\n{}{words}", line[..line.len() - words.len()].replace('\t', "  "))
            }
            None => entries.extend((!line.is_empty() && !line.starts_with('#')).then(|| line.to_owned())),
        }
    }
    let as_text = |text: &str| {
        let (key, value) = text.split_once(':')?;
        let value = value.split_whitespace().collect::<Vec<_>>().join(" ");
        let bare = ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
        Some((plain::key(key), Value::from(bare.unwrap_or(&value))))
    };
    let read = |entry: &String| match strict(entry) {
        Ok(fields) => fields,
        Err(_) if entry.lines().next().is_some_and(|first| first.trim_end().ends_with(':')) => {
            let (key, nested) = entry.split_once(':').unwrap_or_default();
            Map::from_iter([(plain::key(key), Map::from_iter(nested.lines().filter_map(as_text)).into())])
        }
        Err(_) => Map::from_iter(as_text(entry)),
    };
    entries.iter().flat_map(read).collect()
}

/// A block that any YAML reader takes for the same strings, numbers and lists.
pub fn write(fields: &Map<String, Value>) -> String {
    let scalar = |value: &Value| match value.as_str() {
        Some(word) if is_bare(word) => word.to_owned(),
        // JSON is YAML, but for the characters that YAML forbids or takes for a line break.
        _ => value.to_string().chars().fold(String::new(), |mut text, c| {
            match c {
                '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                    text += &format!("\\u{:04x}", u32::from(c))
                }
                _ => text.push(c),
            }
            text
        }),
    };
    let line = |(key, value): (&String, &Value)| match value.as_array() {
        Some(items) => {
            items.iter().fold(format!("{key}:\n"), |list, item| format!("{list}  - {}\n", scalar(item)))
        }
        None => format!("{key}: {}\n", scalar(value)),
    };
    format!("---\n{}---\n", fields.iter().map(line).collect::<String>())
}

fn is_bare(word: &str) -> bool {
    let is_keyword =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n"].contains(&word.to_lowercase().as_str());
    let is_date = word.len() == 10 && word.parse::<chrono::NaiveDate>().is_ok();
    let is_name = word.starts_with(char::is_alphabetic)
        && word.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
    is_date || (is_name && !is_keyword)
}
