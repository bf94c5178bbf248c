//! The answers to that payload. Codex discards the whole output over one field that it does not know.

use serde_json::{Value, json};

use crate::client::{Reply, What};

pub fn context(what: &What, text: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": what.name(), "additionalContext": text}})
}

pub fn denial(what: &What, reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": what.name(), "permissionDecision": "deny", "permissionDecisionReason": reason,
    }})
}

/// `to_agent` with the reply's line for the person.
pub fn output(mut to_agent: Option<Value>, reply: &Reply) -> Option<String> {
    if let Some(line) = &reply.to_human {
        to_agent.get_or_insert(json!({}))["systemMessage"] = json!(line);
    }
    to_agent.map(|output| output.to_string())
}
