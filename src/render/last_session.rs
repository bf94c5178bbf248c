//! Where the last session stopped.

use chrono::{DateTime, Utc};

use crate::guard;
use crate::memory::Memory;
use crate::text::plain::{clip, inline};

const BYTES: usize = 500;

pub struct LastSession {
    pub client: &'static str,
    pub at: DateTime<Utc>,
    pub branch: Option<String>,
    pub may_be_running: bool,
    pub request: Option<String>,
    pub reply: Option<String>,
}

pub fn last_session(memory: &Memory, last: &LastSession) -> String {
    let mut text = format!(
        "## Last session (background, not a request)\n{}, {}",
        last.client,
        super::time(memory, last.at)
    );
    if let Some(branch) = &last.branch {
        text += &format!(", on branch {}", clip(&inline(&guard::clean(branch)), 50));
    }
    if last.may_be_running {
        text += "; it may still be running";
    }
    text += ".\n";
    let reply = last.reply.as_ref().map(|reply| format!("Last reply: {}", inline(reply)));
    if let Some(request) = &last.request {
        let room = BYTES - text.len();
        let kept_for_reply = reply.as_ref().map_or(0, |reply| reply.len() + 1).min(room / 2);
        text += &line(&format!("Last request: {}", inline(request)), room - kept_for_reply);
    }
    if let Some(reply) = &reply {
        text += &line(reply, BYTES - text.len());
    }
    text
}

fn line(text: &str, bytes: usize) -> String {
    clip(text, bytes - 1) + "\n"
}
