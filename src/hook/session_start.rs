//! `okaeri-session-start`: the brief, for a session or a subagent.

use serde_json::json;

use super::call::{Call, registered};
use super::session::{Context, Session};
use super::{Hook, checkpoint, last_session, notices};
use crate::client::reply::{Message, Reply};
use crate::client::{Client, settings, subagent};
use crate::error::Result;
use crate::memory::Memory;
use crate::memory::brief::{Brief, Request, Subagent};
use crate::memory::capture::Capture;
use crate::record::digest;
use crate::store::activity::{Event, Outcome};
use crate::store::{Mark, bookkeeping, spool};
use crate::text::conversation::{self, Speaker};
use crate::text::plain::{clip_middle, inline};

pub const HOOK: Hook = Hook {
    name: "okaeri-session-start",
    about: "Gives the agent the project's brief when a session or a subagent starts.",
    asks_for: None,
    example: |_| json!({"hook_event_name": "SessionStart", "source": "startup"}),
    handle,
};

const HUMAN_WORDS_BYTES: usize = 1_500;

fn handle(call: &Call) -> Result<Reply> {
    let is_subagent = match call.payload.event() {
        "SessionStart" => false,
        "SubagentStart" => true,
        _ => return Ok(Reply::default()),
    };
    let mut session = call.session();
    if !is_subagent && session.unfinished_snapshots > 0 {
        checkpoint::make_up(call);
        session = call.session();
    }
    let Some(mut memory) = call.memory(&session)? else { return Ok(Reply::default()) };
    let source = if is_subagent { "subagent" } else { call.payload.text("source").unwrap_or("startup") };
    let is_attended = !is_subagent && !call.is_unattended();
    if !is_subagent && !call.dry_run && !spool::waiting(&call.environment.home).is_empty() {
        call.trouble.replace(memory.write(|_| Ok(())).err());
    }
    let loaded = call.loaded(&memory);
    let request = Request {
        known: Some(&|record| loaded.holds(record)),
        is_unattended: !is_attended,
        ..Request::default()
    };
    let brief = match (source, session.briefed_seq) {
        ("subagent", _) => {
            memory.brief(&Request { subagent: Some(describe_subagent(call, &memory)), ..request })?
        }
        ("resume", Some(seq)) => memory.brief_changes(&session.context("").shown, seq, &request)?,
        ("compact", _) => {
            memory.brief(&Request { closing: after_compaction(call, &memory, &session)?, ..request })?
        }
        _ => {
            let wants_thread = source == "startup"
                && is_attended
                && call.config.last_session
                && Client::WITH_HOOKS.contains(&call.client);
            let closing =
                wants_thread.then(|| last_session::describe(call, &memory)).flatten().unwrap_or_default();
            memory.brief(&Request { closing, ..request })?
        }
    };
    // A brief that cannot be recorded is still given: twice is better than never.
    let seq = memory.store.last_seq()?;
    if !call.update(|session| claim(call, session, &memory, source, &brief, seq)).unwrap_or(true) {
        return Ok(Reply::default());
    }
    let shown =
        brief.entries.iter().flat_map(|entry| [&entry.view.record].into_iter().chain(&entry.view.conflicts));
    let records = shown.map(|record| record.id.clone()).collect();
    call.log(Event {
        project: registered(&memory),
        records,
        bytes: brief.text.len(),
        ..call.event(Outcome::Briefed, source)
    });
    // The brief counts as shown from here on, so no failure may keep it back.
    let mut to_human = None;
    if is_attended && call.client.shows_notices() {
        match notices::at_start(call, &memory, &brief) {
            Ok(line) => to_human = line,
            Err(error) => drop(call.trouble.replace(Some(error))),
        }
        if call.config.last_session {
            last_session::note(call, &memory);
        }
    }
    if !is_subagent {
        // If this is lost the reminder is shown for longer, which is no reason to lose the brief.
        let _ = note_first_showings(call, &session, memory, &brief, is_attended);
    }
    if !is_subagent && !call.dry_run {
        bookkeeping::prune_daily(&call.environment.home, call.environment.now().date_naive());
    }
    Ok(Reply { to_agent: (!brief.text.is_empty()).then_some(Message::Context(brief.text)), to_human })
}

/// Records what the context now holds. `false` if a twin of this process has already done so.
fn claim(call: &Call, session: &mut Session, memory: &Memory, source: &str, brief: &Brief, seq: i64) -> bool {
    let turn = call.payload.turn().unwrap_or_default();
    let key = digest(&[
        source,
        call.subagent_id(),
        turn,
        &format!("{} {seq} {}", session.compactions, brief.text.len()),
    ]);
    if !session.claim(key, call.environment.now()) {
        return false;
    }
    let context = session.context(call.subagent_id());
    if source != "resume" {
        *context = Context::default();
    }
    for entry in &brief.entries {
        context.shown.insert(entry.view.id().clone(), entry.stamp());
    }
    if source != "subagent" {
        session.project = registered(memory);
        session.main_folder = Some(memory.place.main_folder().to_owned());
        session.first_seq.get_or_insert(seq);
        session.briefed_seq = Some(seq);
    }
    true
}

fn note_first_showings(
    call: &Call,
    session: &Session,
    memory: Memory,
    brief: &Brief,
    is_attended: bool,
) -> Result<()> {
    let mark = Mark::first_shown(is_attended);
    let mut ids = Vec::new();
    for entry in brief.entries.iter().filter(|entry| entry.is_reminder) {
        if memory.store.is_first_showing(&entry.view.record, &mark, memory.today())? {
            ids.push(entry.view.id().clone());
        }
    }
    if ids.is_empty() || memory.is_late() {
        return Ok(());
    }
    drop(memory);
    let shown = if is_attended { Capture::Shown(ids) } else { Capture::ShownUnattended(ids) };
    call.capture(session, Outcome::Briefed, |_, _| vec![shown])
}

fn describe_subagent<'a>(call: &'a Call, memory: &Memory) -> Subagent<'a> {
    let name = call.agent_name().unwrap_or("subagent");
    let own = call.environment.user_home.as_deref().map(settings::claude_folder);
    let folders: Vec<_> = [Some(memory.here.root.join(".claude")), own]
        .into_iter()
        .flatten()
        .map(|folder| folder.join("agents"))
        .collect();
    Subagent { name, can_remember: call.client == Client::Codex || subagent::can_remember(name, &folders) }
}

/// Depends on neither compaction hook having run first, as the clients order them differently.
fn after_compaction(call: &Call, memory: &Memory, session: &Session) -> Result<String> {
    let checkpoint = session.checkpoint.as_ref().map(|id| memory.get(id)).transpose()?.flatten();
    let mut text = String::from(
        "## The context was just compacted\nIf the summary holds a decision, agreement or finding that should last and is not in memory, `remember` it now.\n",
    );
    text.extend(checkpoint.iter().map(|stored| {
        format!(
            "The conversation before it is kept as [{}]; `read` it if something is missing.\n",
            stored.record.id
        )
    }));
    // Codex keeps the human's messages through a compaction by itself.
    if call.client == Client::Claude {
        let budget = HUMAN_WORDS_BYTES.min(call.config.brief_bytes / 4);
        let mut messages: Vec<String> = call
            .conversation(session)
            .iter()
            .flat_map(|transcript| transcript.last_messages(budget))
            .map(|turn| turn.text)
            .collect();
        if let Some(snapshot) =
            checkpoint.map(|stored| stored.record.body.text).filter(|_| messages.is_empty())
        {
            let turns = conversation::read(&snapshot)
                .into_iter()
                .rev()
                .filter(|(speaker, _)| *speaker == Speaker::Human);
            messages.extend(turns.map(|(_, span)| snapshot[span].to_owned()));
        }
        text += &quoted(&messages, budget);
    }
    Ok(text)
}

/// `messages`, which come newest first, in the order they were said and within `budget`.
fn quoted(messages: &[String], budget: usize) -> String {
    const HEADING: &str = "The human's last messages, said earlier and possibly done by now:\n";
    let (mut room, mut lines) = (budget - HEADING.len(), Vec::new());
    for message in messages.iter().map(|message| inline(message)) {
        if message.len() + 3 > room && room < 200 {
            break;
        }
        let line = format!("> {}\n", clip_middle(&message, room - 3));
        room -= line.len();
        lines.push(line);
    }
    if lines.is_empty() {
        String::new()
    } else {
        [HEADING.to_owned()].into_iter().chain(lines.into_iter().rev()).collect()
    }
}
