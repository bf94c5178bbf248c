//! Where the latest earlier session in this worktree stopped. Neither client reliably reports a
//! session's end, so each session leaves its transcript's path, and the next one reads it.

use std::cmp::Reverse;
use std::path::PathBuf;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::call::Call;
use super::session::{Session, push_bounded};
use crate::client::Client;
use crate::client::transcript::Transcript;
use crate::guard;
use crate::memory::Memory;
use crate::store::bookkeeping::Page;
use crate::text::plain::{clip, inline};

const BYTES: usize = 500;
const TOO_OLD: TimeDelta = TimeDelta::days(7);
const STILL_WARM: TimeDelta = TimeDelta::minutes(5);

#[derive(Serialize, Deserialize)]
struct Earlier {
    client: Client,
    session: String,
    transcript: PathBuf,
    branch: Option<String>,
    started: DateTime<Utc>,
}

fn page(call: &Call, memory: &Memory) -> Page<Vec<Earlier>> {
    call.page("worktree", &[&memory.here.root.to_string_lossy(), &memory.here.checkout.identity])
}

/// Notes this session for the ones that follow.
pub fn note(call: &Call, memory: &Memory) {
    let (Some(session), Some(transcript)) = (call.payload.session(), call.payload.transcript_path()) else {
        return;
    };
    let (client, branch, started) = (
        call.client,
        memory.place.branch().map(|branch| guard::clean(&branch).into_owned()),
        call.environment.now(),
    );
    let _ = page(call, memory).update(|sessions| {
        sessions.retain(|earlier| earlier.session != session);
        push_bounded(
            sessions,
            Earlier {
                client,
                session: session.to_owned(),
                transcript: transcript.to_owned(),
                branch,
                started,
            },
        );
    });
}

pub fn describe(call: &Call, memory: &Memory) -> Option<String> {
    let mut sessions = page(call, memory).read();
    sessions.retain(|earlier| Some(earlier.session.as_str()) != call.payload.session());
    sessions.reverse();
    sessions.sort_by_cached_key(|earlier| {
        Reverse(earlier.transcript.metadata().and_then(|file| file.modified()).ok())
    });
    sessions.iter().take(3).find_map(|earlier| {
        let state: Session = call.page("session", &[earlier.client.as_str(), &earlier.session]).read();
        let transcript = Transcript::open(&earlier.transcript, earlier.client)?.knowing(&state.secret_places);
        let (request, reply) = transcript.last_exchange();
        let last =
            reply.as_ref().or(request.as_ref())?.at.map_or(earlier.started, |at| at.max(earlier.started));
        let age = call.environment.now() - last;
        let branch = transcript
            .branch()
            .or(earlier.branch.clone())
            .map(|branch| format!(", on branch {}", clip(&inline(&guard::clean(&branch)), 50)));
        let mut text = format!(
            "## Last session (background, not a request)\n{}, {}{}{}.\n",
            earlier.client.name(),
            last.with_timezone(&memory.caller.now.timezone()).format("%Y-%m-%d %H:%M"),
            branch.unwrap_or_default(),
            if age < STILL_WARM { "; it may still be running" } else { "" }
        );
        let quotes: Vec<_> = [("Last request: ", request), ("Last reply: ", reply)]
            .into_iter()
            .filter_map(|(label, turn)| Some((label, inline(&turn?.text))))
            .collect();
        for (at, (label, quote)) in quotes.iter().enumerate() {
            let (room, later) = (
                BYTES - text.len(),
                quotes.get(at + 1).map_or(0, |(label, quote)| label.len() + quote.len() + 1),
            );
            text += &format!("{label}{}\n", clip(quote, room - later.min(room / 2) - label.len() - 1));
        }
        Some((age <= TOO_OLD).then_some(text))
    })?
}
