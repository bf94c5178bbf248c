//! What the two compaction hooks share: the snapshot of a conversation's end.

use super::call::Call;
use crate::conversation::Transcript;
use crate::error::{Error, Result};
use crate::home::activity::Outcome;
use crate::home::session::Session;
use crate::memory::Memory;
use crate::memory::capture::Capture;
use crate::record::Record;

const LISTED: usize = 30;
/// A snapshot that never fits a hook's time must not slow every prompt.
const TRIES: u32 = 4;

/// Snapshots what has been said since the last snapshot. Returns what the session has put in
/// memory, or `None` where okaeri is switched off.
pub fn snapshot(call: &Call) -> Result<Option<Vec<Record>>> {
    // Counted first, so that a later hook knows if this one is cut off.
    let _ = call.update(|session| session.unfinished_snapshots += 1);
    let session = call.session();
    let transcript = call.conversation(&session);
    let mut saved = None;
    let mut taken = None;
    let mut is_unreadable = false;
    call.capture(&session, Outcome::Checkpointed, |memory, at| {
        let records = memory.and_then(|memory| saved_in_session(call, memory, &session).ok());
        let records = saved.insert(records.unwrap_or_default());
        let Some(transcript) = &transcript else { return Vec::new() };
        if !call.config.capture_compaction {
            return Vec::new();
        }
        let from = if session.snapshot_offset <= transcript.length() { session.snapshot_offset } else { 0 };
        let ids: Vec<_> = records.iter().map(|record| record.id.clone()).collect();
        let capture = Capture::snapshot(&transcript.conversation(from), &ids, at);
        taken = capture.as_ref().and_then(Capture::id).cloned();
        is_unreadable = taken.is_none() && from == 0 && transcript.is_unreadable();
        Vec::from_iter(capture)
    })?;
    if taken.is_none() && transcript.as_ref().is_some_and(Transcript::ran_out_of_time) {
        call.trouble.replace(Some(Error::Unavailable("there was no time to read the transcript".to_owned())));
        return Ok(saved);
    }
    if is_unreadable {
        call.trouble.replace(Some(Error::Unavailable(format!(
            "no turn of {}'s transcript is understood, so the conversation was not kept; its format may be new, so upgrade okaeri",
            call.client.name()
        ))));
    }
    let _ = call.update(|session| {
        session.unfinished_snapshots = 0;
        for place in transcript.iter().flat_map(Transcript::secret_places) {
            session.note_secret_place(place);
        }
        if let Some((id, transcript)) = taken.zip(transcript) {
            session.checkpoint = Some(id);
            session.snapshot_offset = transcript.whole_lines_length();
        }
    });
    Ok(saved)
}

/// Takes the snapshot that an earlier hook began and did not finish. It is not this hook's own
/// job, so a failure does not end it.
pub fn make_up(call: &Call) {
    if (1..TRIES).contains(&call.session().unfinished_snapshots)
        && let Err(error) = snapshot(call)
    {
        call.trouble.replace(Some(error));
    }
}

/// An MCP call names no session, so this is what was saved in the project since the session
/// began; failing that, what the transcript's end shows being saved.
fn saved_in_session(call: &Call, memory: &Memory, session: &Session) -> Result<Vec<Record>> {
    let mut saved = memory.saved_since(session.first_seq.unwrap_or(0), LISTED)?;
    if session.first_seq.is_none() {
        let ids = saved.iter().map(|stored| stored.record.id.as_str());
        let calls = call.transcript().map(|transcript| transcript.memory_calls(ids)).unwrap_or_default();
        saved.retain(|stored| {
            calls
                .iter()
                .any(|call| call.tool == "remember" && call.result.contains(stored.record.id.as_str()))
        });
    }
    Ok(saved.into_iter().map(|stored| stored.record).collect())
}
