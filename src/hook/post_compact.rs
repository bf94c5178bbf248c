//! `okaeri-post-compact`: the summary goes into the cold layer.

use serde_json::json;

use super::call::Call;
use super::{Hook, checkpoint};
use crate::client::prompt;
use crate::client::reply::Reply;
use crate::error::Result;
use crate::memory::capture::Capture;
use crate::store::activity::Outcome;

pub const HOOK: Hook = Hook {
    name: "okaeri-post-compact",
    about: "Keeps the summary of a compaction in the cold layer.",
    asks_for: None,
    example: |_| json!({"hook_event_name": "PostCompact", "trigger": "manual", "compact_summary": "<summary>An example.</summary>"}),
    handle,
};

fn handle(call: &Call) -> Result<Reply> {
    if call.payload.event() != "PostCompact" || !call.config.capture_compaction {
        return Ok(Reply::default());
    }
    // This finds nothing new unless the hook before the compaction was missed or cut off.
    let snapshot = checkpoint::snapshot(call);
    let summary = call
        .payload
        .text("compact_summary")
        .map(prompt::summary_part)
        .or_else(|| call.transcript()?.summary());
    if let Some(mut summary) = summary {
        let session = call.session();
        if let Some(transcript) = call.conversation(&session) {
            transcript.remove_secrets(&mut summary);
        }
        call.capture(&session, Outcome::Checkpointed, |_, at| {
            Vec::from_iter(Capture::summary(&summary, at))
        })?;
    }
    snapshot.map(|_| Reply::default())
}
