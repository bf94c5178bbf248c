//! A tool call's arguments, read leniently: models send numbers and switches as strings.

use std::str::FromStr;

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::memory::not_a_field;
use crate::record::Fields;

pub struct Arguments(Map<String, Value>);

impl Arguments {
    pub fn new(given: Map<String, Value>) -> Self {
        Self(given.into_iter().map(|(key, value)| (Fields::key(&key), value)).collect())
    }

    pub fn text(&self, key: &str) -> Option<String> {
        let text = match self.0.get(key)? {
            Value::Null => return None,
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        Some(text).filter(|text| !text.trim().is_empty())
    }

    pub fn required(&self, key: &str) -> Result<String> {
        self.text(key).ok_or_else(|| Error::Invalid(format!("`{key}` is missing; call again with it")))
    }

    pub fn id(&self) -> Option<String> {
        self.text("memory_id").or_else(|| self.text("id"))
    }

    pub fn required_id(&self) -> Result<String> {
        self.id().map_or_else(|| self.required("memory_id"), Ok)
    }

    pub fn switch(&self, key: &str) -> bool {
        self.text(key).is_some_and(|text| ["true", "yes", "1"].contains(&text.to_lowercase().as_str()))
    }

    pub fn number(&self, key: &str) -> Result<Option<u32>> {
        let read = |text: String| {
            text.trim()
                .trim_end_matches(".0")
                .parse()
                .map_err(|_| Error::Invalid(format!("`{key}` must be a whole number")))
        };
        self.text(key).map(read).transpose()
    }

    pub fn word<T: FromStr<Err = Error>>(&self, key: &str) -> Result<Option<T>> {
        self.text(key).map(|text| text.parse()).transpose()
    }

    /// The record's fields, and a warning for each key that is neither one of them nor in `own`.
    pub fn fields(&self, own: &[&str]) -> Result<(Fields, Vec<String>)> {
        let (fields, unknown) = Fields::default().with_json(&self.0)?;
        let unknown = unknown.into_iter().filter(|key| !own.contains(&key.as_str()));
        Ok((fields, unknown.map(|key| not_a_field(&key)).collect()))
    }
}
