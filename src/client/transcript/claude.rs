//! Claude Code's transcript records.

use serde_json::Value;

use super::item::{Item, MemoryCall, Results, Want, text_of};
use crate::client::questions;
use crate::text::conversation::Speaker;

/// A quick look at the raw line, which spares parsing the tools' output.
pub fn may_hold(want: Want, has: impl Fn(&'static str) -> bool) -> bool {
    let is_human = || {
        if has("\"tool_result\"") {
            has("\"answers\"")
        } else {
            has("\"promptSource\"") || has("\"human\"") || has("queued_command")
        }
    };
    match want {
        Want::Calls => has("\"tool_result\"") || has("okaeri__") || has("compact_boundary"),
        Want::HumanSpeech => is_human(),
        Want::Speech => is_human() || (has("\"assistant\"") && has("\"text\"")),
    }
}

pub fn item(record: &Value, results: &mut Results) -> Option<Item> {
    let content = &record["message"]["content"];
    let block = |sort: &str| content.as_array()?.iter().find(|block| block["type"] == sort);
    let is_human = |sent: &Value| sent["origin"]["kind"].as_str().map(|kind| kind == "human");
    if ["isMeta", "isSidechain", "isCompactSummary"].iter().any(|flag| record[flag] == true)
        || record["toolDenialKind"].is_string()
    {
        return None;
    }
    match record["type"].as_str()? {
        "user" => match block("tool_result") {
            Some(_) if record["toolUseResult"]["answers"].is_object() => Item::answers(
                &questions::answered(&record["toolUseResult"], &record["toolUseResult"]),
                record,
            ),
            Some(result) => {
                results.insert(result["tool_use_id"].as_str()?.to_owned(), result["content"].clone());
                None
            }
            None if is_human(record).unwrap_or(record["promptSource"] == "sdk") => {
                Item::said(Speaker::Human, &text_of(content), record)
            }
            None => None,
        },
        "attachment"
            if record["attachment"]["type"] == "queued_command"
                && is_human(&record["attachment"]).unwrap_or(true) =>
        {
            Item::said(Speaker::Human, &text_of(&record["attachment"]["prompt"]), record)
        }
        "assistant" => Item::said(Speaker::Agent, &text_of(content), record).or_else(|| {
            let call = block("tool_use")?;
            let tool = call["name"].as_str()?.split_once("okaeri__")?.1.to_owned();
            Some(Item::Called(MemoryCall { tool, result: text_of(&results.remove(call["id"].as_str()?)?) }))
        }),
        "system" if record["subtype"] == "compact_boundary" => Some(Item::Compacted(None)),
        _ => None,
    }
}
