//! The shape of a reader's answer.

use serde::Deserialize;
use serde_json::{Map, Value};

const LISTS: [&str; 3] = ["lessons", "again", "retire"];

/// Each item is checked by itself, so that a bad one costs no other.
#[derive(Default)]
pub struct Answer {
    pub lessons: Vec<Value>,
    pub again: Vec<Value>,
    pub retire: Vec<Value>,
}

#[derive(Deserialize)]
pub struct NewLesson {
    pub text: String,
    pub message: String,
    pub quote: String,
    pub topics: Option<Vec<String>>,
    pub on_commands: Option<Vec<String>>,
    pub on_paths: Option<Vec<String>>,
    pub on_finish: Option<bool>,
    pub replaces: Option<String>,
}

/// An item of `again` or `retire`.
#[derive(Deserialize)]
pub struct Mention {
    pub lesson: String,
    pub message: String,
    pub quote: Option<String>,
}

impl Answer {
    /// `None` for anything else, such as prose or an API's error. That must not count as "no lessons".
    pub fn parse(printed: &str) -> Option<Self> {
        let printed = printed.trim_start_matches('\u{feff}').trim();
        // Many models put a fence around it, whatever they are told.
        let fenced = printed.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
        let json = fenced.map_or(printed, |inside| inside.trim_start_matches("json"));
        let mut object: Map<String, Value> = serde_json::from_str(json).ok()?;
        if !object.is_empty() && !LISTS.iter().any(|name| object.contains_key(*name)) {
            return None;
        }
        let [lessons, again, retire] = LISTS.map(|name| match object.remove(name) {
            None | Some(Value::Null) => Some(Vec::new()),
            Some(Value::Array(items)) => Some(items),
            Some(_) => None,
        });
        Some(Self { lessons: lessons?, again: again?, retire: retire? })
    }
}
