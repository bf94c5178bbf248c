//! Idempotency keys: the same key and input give the same record.

use crate::error::{Error, Result};
use crate::guard;
use crate::record::{Body, Fields, RecordId, digest};

pub struct Request {
    /// A digest of the key and its workspace.
    pub key: String,
    input: String,
}

impl Request {
    pub fn of(fields: &Fields) -> Result<Option<Self>> {
        let Some(key) = &fields.idempotency_key else { return Ok(None) };
        if !(1..=256).contains(&key.len()) || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::invalid(
                "an idempotency key is 1 to 256 printable ASCII characters with no spaces",
            ));
        }
        let workspace = fields.workspace.as_deref().map(str::trim).filter(|name| !name.is_empty());
        // Hashed after the guard, since a short password could be guessed back from its hash.
        let input = serde_json::json!(Fields { workspace: None, ..fields.clone() });
        let given = input.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let input: Vec<String> =
            given.map(|(name, value)| format!("{name} {}", guard::clean(&value.to_string()))).collect();
        Ok(Some(Self {
            key: digest(&[workspace.unwrap_or(Body::DEFAULT_WORKSPACE), key]),
            input: digest(&[&input.join("\n")]),
        }))
    }

    /// What to keep under the key.
    pub fn outcome(&self, record: &RecordId) -> String {
        format!("{} {record}", self.input)
    }

    /// The record in an earlier [`Self::outcome`], if that had the same input.
    pub fn record_of<'a>(&self, outcome: &'a str) -> Result<&'a str> {
        let record =
            outcome.split_once(' ').filter(|(input, _)| *input == self.input).map(|(_, record)| record);
        record.ok_or_else(|| Error::Clash("idempotency key was used with different input".to_owned()))
    }
}
