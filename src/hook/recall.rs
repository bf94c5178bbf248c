//! `okaeri-recall`: what bears on this prompt or this file.

use std::path::PathBuf;

use super::Hook;
use super::call::{Call, registered};
use crate::client::{Message, Prompt, Reply, Tool, What};
use crate::error::Result;
use crate::home::activity::{Event, Outcome};
use crate::memory::{Hit, Memory};
use crate::render::{self, Style, brief};
use crate::text::tokenizer::subject_terms;
use crate::trigger::{self, Line};
use crate::wiring;

pub const HOOK: Hook = Hook {
    name: wiring::Hook::Recall,
    about: "Shows the agent the records that bear on your prompt, or on a file that it touches.",
    asks_for: Some("a prompt"),
    example: |text| What::Prompt(Prompt::Typed(text.to_owned())),
    handle,
};

const RECORDS: usize = 3;
const FILES: usize = 20;
const BYTES: usize = 1_500;
const CONTEXT_BYTES: usize = 6_000;
const CLOSE: &str = "</okaeri-recall>";

const ENTRY_BYTES: usize = 470;

enum Subject<'a> {
    Request(&'a str),
    Files(Vec<PathBuf>),
}

fn handle(call: &Call) -> Result<Reply> {
    let subject = match &call.event.what {
        What::Prompt(Prompt::Typed(prompt)) if call.config.recall_prompts && has_subject(prompt) => {
            Subject::Request(prompt)
        }
        What::AfterTool(tool) if call.config.recall_files => Subject::Files(files_of(call, tool)),
        _ => return Ok(Reply::default()),
    };
    if matches!(&subject, Subject::Files(files) if files.is_empty())
        || !call.environment.home.database().exists()
    {
        return Ok(Reply::default());
    }
    let Some(memory) = call.memory(&call.session())? else { return Ok(Reply::default()) };
    let mut hits = Vec::new();
    let noun = match subject {
        Subject::Request(prompt) => {
            hits = memory.recall_prompt(prompt, call.agent_name())?;
            "request"
        }
        Subject::Files(files) => {
            for file in files.iter().take(FILES) {
                hits.extend(memory.recall_file(&file.to_string_lossy(), call.agent_name())?);
            }
            "file"
        }
    };
    let loaded = call.loaded(&memory);
    let instructions = memory.instructions(call.adapter().instruction_files());
    hits.retain(|hit| !loaded.holds(&hit.view.record) && !instructions.hold(&hit.view.record));
    if hits.is_empty() { Ok(Reply::default()) } else { show(call, &memory, &hits, noun) }
}

fn files_of(call: &Call, tool: &Tool) -> Vec<PathBuf> {
    match tool {
        Tool::Read(files) | Tool::Edit(files) => files.clone(),
        Tool::Shell(text) if trigger::may_read(text) || trigger::may_write(text) => {
            let line = Line::parse(text).unwrap_or_default();
            let mut files = [line.read(&call.folders()), line.written(&call.folders())].concat();
            files.retain(|file| file.is_file());
            files
        }
        _ => Vec::new(),
    }
}

/// A word or two, such as "yes, go on", is about nothing that memory could hold.
fn has_subject(prompt: &str) -> bool {
    subject_terms(&prompt[..prompt.floor_char_boundary(400)]).len() >= 2
}

fn show(call: &Call, memory: &Memory, hits: &[Hit], subject: &str) -> Result<Reply> {
    let mut text = format!("<okaeri-recall>\nFrom memory, bearing on this {subject}:\n");
    let mut shown = Vec::new();
    call.update(|session| {
        let context = session.context(call.subagent_id());
        let budget = BYTES.min(CONTEXT_BYTES.saturating_sub(context.recalled_bytes));
        for hit in hits {
            let id = hit.view.id();
            if shown.len() == RECORDS || context.shown.contains_key(id) || context.gated.contains(id) {
                continue;
            }
            let entry = render::entry(
                memory,
                &hit.view,
                Style { bytes: ENTRY_BYTES, ..Style::injected(Some(&hit.passage)) },
            );
            if text.len() + entry.len() + CLOSE.len() <= budget {
                context.shown.insert(id.clone(), brief::stamp(&hit.view));
                context.gated.extend(hit.view.conflicts.iter().map(|rival| rival.id.clone()));
                text += &entry;
                shown.push(id.clone());
            }
        }
        if !shown.is_empty() {
            context.recalled_bytes += text.len() + CLOSE.len();
        }
    })?;
    if shown.is_empty() {
        return Ok(Reply::default());
    }
    text += CLOSE;
    call.log(Event {
        project: registered(memory),
        records: shown,
        score: Some(hits[0].score),
        bytes: text.len(),
        ..call.entry(Outcome::Recalled, subject)
    });
    Ok(Message::Context(text).into())
}
