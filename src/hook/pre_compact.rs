//! `okaeri-pre-compact`: a checkpoint, and a word to the compaction about what is safe already.

use serde_json::json;

use super::call::Call;
use super::{Hook, checkpoint};
use crate::client::Client;
use crate::client::reply::{Message, Reply};
use crate::error::Result;
use crate::record::digest;
use crate::text::plain::inline;

pub const HOOK: Hook = Hook {
    name: "okaeri-pre-compact",
    about: "Saves the end of the conversation before it is compacted.",
    asks_for: None,
    example: |_| json!({"hook_event_name": "PreCompact", "trigger": "manual"}),
    handle,
};

fn handle(call: &Call) -> Result<Reply> {
    if call.payload.event() != "PreCompact" {
        return Ok(Reply::default());
    }
    let Some(saved) = checkpoint::snapshot(call)? else { return Ok(Reply::default()) };
    let length = call.transcript().map_or(0, |transcript| transcript.length);
    let key = digest(&["compaction", call.payload.turn().unwrap_or_default(), &length.to_string()]);
    let is_first = call.update(|session| {
        session.compactions += 1;
        session.claim(key, call.environment.now())
    });
    // Codex drops whatever this hook prints.
    if call.client == Client::Codex || !is_first.unwrap_or(true) {
        return Ok(Reply::default());
    }
    let mut text = String::from(match saved.len() {
        0 => "okaeri: nothing has been saved to memory since this session began.\n",
        _ => "okaeri: these are already saved in memory, so the summary need only name their ids:\n",
    });
    for record in saved.iter().rev() {
        let line = format!("- [{}] {}\n", record.id, inline(&record.body.quote(140)));
        text += if text.len() + line.len() + 300 <= call.config.brief_bytes { &line } else { "" };
    }
    text += "When writing the compaction summary, end it with a separate list, \"Still to save in memory\": the decisions with their reasons, agreements, \
        causes of bugs, failed checks and preferences from this conversation that are not saved yet.";
    Ok(Message::Compaction(text).into())
}
