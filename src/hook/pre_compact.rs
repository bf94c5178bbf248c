//! `okaeri-pre-compact`: a checkpoint, and a word to the compaction about what is safe already.

use super::call::Call;
use super::{Hook, checkpoint};
use crate::client::{Message, Reply, What};
use crate::error::Result;
use crate::record::digest;
use crate::{render, wiring};

pub const HOOK: Hook = Hook {
    name: wiring::Hook::PreCompact,
    about: "Saves the end of the conversation before it is compacted.",
    asks_for: None,
    example: |_| What::BeforeCompact,
    handle,
};

fn handle(call: &Call) -> Result<Reply> {
    if !matches!(call.event.what, What::BeforeCompact) {
        return Ok(Reply::default());
    }
    let Some(saved) = checkpoint::snapshot(call)? else { return Ok(Reply::default()) };
    let length = call.transcript().map_or(0, |transcript| transcript.length());
    let key = digest(&["compaction", call.event.turn.as_deref().unwrap_or_default(), &length.to_string()]);
    let is_first = call.update(|session| {
        session.compactions += 1;
        session.claim(key, call.environment.now())
    });
    if !call.adapter().abilities().steers_compaction || !is_first.unwrap_or(true) {
        return Ok(Reply::default());
    }
    Ok(Message::Compaction(render::before_compaction(&saved, call.config.brief_bytes)).into())
}
