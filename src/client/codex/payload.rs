//! Codex's tools and prompts, as a hook is told of them.

use std::path::Path;

use crate::client::common::payload::{self, Dialect};
use crate::client::common::questions;
use crate::client::json::{Json, Object};
use crate::client::{Ask, Event, Prompt, Tool};
use crate::conversation::injected::without_injections;
use crate::conversation::question::{Answered, Question};
use crate::trigger::patched;

const MACHINE_STARTS: [&str; 8] = [
    "<task-notification",
    "<hook_prompt",
    "<environment_context",
    "<subagent_notification",
    "<turn_aborted",
    "<user_shell_command",
    "<codex_delegation",
    "<okaeri-",
];
/// An editor or the desktop app puts what is open and attached before this.
const REQUEST_HEADING: &str = "## My request for Codex:";
const REPLY_TAG: &str = "send_user_message_question_reply";
const NOTE: &str = "user_note:";
const NO_OPTION: &str = "None of the above";
pub fn decode(payload: &Object) -> Event {
    payload::decode(payload, &Dialect { turn: "turn_id", prompt, tool, summary: |_| None })
}

pub fn is_codex(payload: &Object) -> bool {
    let transcript = payload.text("transcript_path");
    let name = transcript.as_deref().and_then(|path| Path::new(path).file_name()?.to_str());
    let tool = payload.word("tool_name");
    let is_its_tool =
        tool == "apply_patch" || tool.starts_with("request_user_input") || tool.starts_with("send_");
    let is_its_start = payload.word("hook_event_name") == "SessionStart"
        && payload.has("permission_mode")
        && transcript.is_none();
    let has_its_mark = payload.has("turn_id")
        || name.is_some_and(|name| name.starts_with("rollout-"))
        || is_its_tool
        || is_its_start;
    has_its_mark && !payload.has("prompt_id")
}

pub fn prompt(message: &str) -> Prompt {
    let text = without_injections(message);
    if let Some(replies) = text.strip_prefix(&format!("<{REPLY_TAG}>")) {
        return Prompt::Answers(late_answers(
            replies.split(&format!("</{REPLY_TAG}>")).next().unwrap_or_default(),
        ));
    }
    let is_only_injected = text.is_empty() && !message.trim().is_empty();
    if is_only_injected || MACHINE_STARTS.iter().any(|start| text.starts_with(start)) {
        return Prompt::Machine;
    }
    match text.rsplit_once(REQUEST_HEADING) {
        Some((_, request)) if text.starts_with('#') => Prompt::Typed(request.trim().to_owned()),
        _ => Prompt::Typed(text),
    }
}

fn tool(payload: &Object) -> Tool {
    let input = payload.object("tool_input");
    let ask = Ask { call: payload.text("tool_use_id"), ..Ask::default() };
    match payload.word("tool_name") {
        "request_user_input" => Tool::Ask(Ask {
            questions: questions::listed(&input),
            answers: answers(&input, payload.get("tool_response")),
            ..ask
        }),
        "request_user_input_async" => {
            Tool::Ask(Ask { questions: questions::listed(&input), is_answered_later: true, ..ask })
        }
        "send_message_to_user_async" | "send_user_message_async" => Tool::Ask(Ask {
            questions: Question::in_message(&input.text("message").unwrap_or_default()),
            ..ask
        }),
        "Bash" => Tool::Shell(input.text("command").unwrap_or_default()),
        "apply_patch" => {
            Tool::Edit(payload::located(payload, patched(&input.text("command").unwrap_or_default())))
        }
        _ => Tool::Other,
    }
}

/// Of the Plan-mode tool, whose result is JSON inside a string.
pub fn answers(input: &Object, result: Json) -> Vec<Answered> {
    let text = result.text();
    let result = text.as_deref().and_then(Object::parse).unwrap_or_else(|| result.object());
    let answers = result.object("answers");
    let answered = |item: Object| {
        let id = item.text("id").filter(|id| answers.has(id))?;
        let chosen = with_plain_notes(questions::strings(answers.object(&id).get("answers")));
        Some(Answered { question: questions::question(&item)?, chosen })
    };
    questions::items(input).filter_map(answered).collect()
}

/// A note that the person typed is their answer, or a part of it.
fn with_plain_notes(mut chosen: Vec<String>) -> Vec<String> {
    if chosen.iter().any(|answer| answer.starts_with(NOTE)) {
        chosen.retain(|answer| answer != NO_OPTION);
    }
    let plain = |answer: &String| answer.strip_prefix(NOTE).unwrap_or(answer).trim().to_owned();
    chosen.iter().map(plain).collect()
}

fn late_answers(list: &str) -> Vec<Answered> {
    let answered = |item: Object| {
        Some(Answered { question: questions::question(&item)?, chosen: vec![item.get("answer").text()?] })
    };
    Json::of(list).objects().take(questions::LISTED).filter_map(answered).collect()
}
