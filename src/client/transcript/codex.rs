//! Codex's rollout records.

use serde_json::Value;

use super::item::{Item, MemoryCall, Results, Want, text_of};
use crate::client::{prompt, questions};
use crate::text::conversation::Speaker;

/// A quick look at the raw line, which spares parsing the tools' output.
pub fn may_hold(want: Want, has: impl Fn(&'static str) -> bool) -> bool {
    let is_human = || has("\"UserMessage\"") || has("\"request_user_input\"") || has("\\\"answers\\\"");
    match want {
        Want::Calls => has("\"McpToolCall\"") || has("\"compacted\""),
        Want::HumanSpeech => is_human(),
        Want::Speech => has("\"AgentMessage\"") || is_human(),
    }
}

pub fn item(record: &Value, results: &mut Results) -> Option<Item> {
    let payload = &record["payload"];
    match (record["type"].as_str()?, payload["type"].as_str()) {
        ("event_msg", Some("item_completed")) => completed(&payload["item"], record),
        ("response_item", Some("function_call_output")) => {
            results.insert(payload["call_id"].as_str()?.to_owned(), payload["output"].clone());
            None
        }
        ("response_item", Some("function_call")) if payload["name"] == "request_user_input" => {
            let input = serde_json::from_str(payload["arguments"].as_str()?).ok()?;
            Item::answers(
                &questions::answered(&input, &results.remove(payload["call_id"].as_str()?)?),
                record,
            )
        }
        ("compacted", _) => {
            // The first line is Codex's own fixed introduction.
            let message = payload["message"].as_str().unwrap_or_default();
            let summary =
                prompt::without_injections(message.split_once('\n').map_or(message, |(_, summary)| summary));
            Some(Item::Compacted(Some(summary).filter(|summary| !summary.is_empty())))
        }
        _ => None,
    }
}

fn completed(item: &Value, record: &Value) -> Option<Item> {
    let text = text_of(&item["content"]);
    match item["type"].as_str()? {
        "UserMessage" if questions::is_reply(&text) => Item::answers(&questions::replies(&text), record),
        "UserMessage" => Item::said(Speaker::Human, &text, record),
        "AgentMessage" if item["questions"].is_array() => Some(Item::Asked(questions::listed(item))),
        "AgentMessage" => Item::said(Speaker::Agent, &text, record),
        "McpToolCall" if item["server"] == "okaeri" => Some(Item::Called(MemoryCall {
            tool: item["tool"].as_str()?.to_owned(),
            result: text_of(&item["result"]["content"]),
        })),
        _ => None,
    }
}
