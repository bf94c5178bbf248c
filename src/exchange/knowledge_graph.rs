//! The MCP reference memory server's `memory.jsonl`: entities with observations, and relations.

use std::io::Read;
use std::path::Path;

use serde_json::{Map, Value};

use super::Report;
use super::lines::Lines;
use crate::error::{Error, Result};
use crate::memory::import::Note;
use crate::record::Fields;
use crate::text::plain;

pub fn recognises(text: &str) -> bool {
    text.lines().any(|line| {
        line.trim_start().starts_with('{')
            && (line.contains("\"entityType\"") || line.contains("\"relationType\""))
    })
}

pub fn read(path: &Path, input: impl Read, report: &mut Report) -> Vec<Note> {
    let mut notes = Vec::new();
    for (line, text) in Lines::new(input) {
        let Ok(text) = text.inspect_err(|error| report.refuse(path, line, error)) else { continue };
        // The server can lose the newline between two writes.
        let objects = serde_json::Deserializer::from_str(text.trim().trim_end_matches(',')).into_iter();
        for (number, object) in objects.enumerate() {
            let broken = |error: serde_json::Error| {
                Error::Invalid(format!("it is not valid JSON at column {}, and was skipped", error.column()))
            };
            match object.map_err(broken).and_then(facts) {
                Ok(facts) => {
                    if number == 1 {
                        report.warn(path, line, "it holds more than one object; all are read");
                    }
                    notes.extend(facts.into_iter().map(|fields| Note { fields, line, ..Note::default() }));
                }
                Err(error) => report.refuse(path, line, &error),
            }
        }
    }
    notes
}

fn facts(object: Map<String, Value>) -> Result<Vec<Fields>> {
    let get = |name: &str| {
        object.iter().find(|(key, _)| plain::key(key).replace('_', "") == name).map(|found| found.1)
    };
    let text = |name: &str| get(name).and_then(Value::as_str).map(str::trim).filter(|text| !text.is_empty());
    match (text("name"), text("from"), text("relationtype"), text("to")) {
        (_, Some(from), Some(relation), Some(to)) => {
            Ok(vec![Fields { text: Some(format!("{from} {relation} {to}")), ..Fields::default() }])
        }
        (Some(name), ..) => {
            let observations = get("observations").filter(|given| !given.is_null());
            let observations = observations
                .map_or(&[][..], |given| given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice));
            let about = |observation: &Value| Fields {
                text: Some(observation.as_str().map_or_else(|| observation.to_string(), str::to_owned)),
                title: Some(name.to_owned()),
                tags: text("entitytype").map(|sort| vec![sort.to_owned()]),
                ..Fields::default()
            };
            Ok(observations.iter().map(about).collect())
        }
        _ => Err(Error::invalid(
            "it is neither an entity nor a relation; `okaeri remember --jsonl` reads okaeri's own records",
        )),
    }
}
