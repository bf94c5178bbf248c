//! `okaeri-answer`: keep the human's answer with its question.

use serde_json::json;

use super::call::{Call, registered};
use super::session::push_bounded;
use super::{Hook, checkpoint};
use crate::client::prompt;
use crate::client::questions::{self, Answered};
use crate::client::reply::{Message, Reply};
use crate::error::Result;
use crate::guard;
use crate::memory::capture::Capture;
use crate::memory::question::Question;
use crate::store::activity::{Event, Outcome};
use crate::text::ask::Want;
use crate::text::credential::Request;

pub const HOOK: Hook = Hook {
    name: "okaeri-answer",
    about: "Keeps your answers to the agent's questions, so that they are not asked again.",
    asks_for: Some("a question that an agent might ask"),
    example: |text| {
        json!({
            "hook_event_name": "PostToolUse", "tool_name": "AskUserQuestion",
            "tool_input": {"questions": [{"question": text}]}, "tool_response": {"answers": {text: "An example answer"}},
        })
    },
    handle,
};

const NUDGE: &str = "okaeri: if this reply answers your question and will stay true, `remember` it with the question in `answers`.";

fn handle(call: &Call) -> Result<Reply> {
    let payload = &call.payload;
    match (payload.event(), payload.tool()) {
        ("UserPromptSubmit", _) => return on_prompt(call, payload.text("prompt").unwrap_or_default()),
        _ if !call.config.capture_answers => call.explain(|| "capture_answers is off".to_owned()),
        ("PostToolUse", "AskUserQuestion" | "request_user_input") => {
            keep(call, questions::answered(payload.get("tool_input"), payload.get("tool_response")))?
        }
        ("PostToolUse", tool @ "request_user_input_async") if is_on(call)? => {
            let mut asked = questions::asked(tool, payload.get("tool_input"));
            guard::redact_all(asked.iter_mut().flat_map(Question::texts_mut));
            call.update(|session| {
                asked.into_iter().for_each(|question| push_bounded(&mut session.questions, question))
            })?;
        }
        _ => {}
    }
    Ok(Reply::default())
}

fn is_on(call: &Call) -> Result<bool> {
    let session = call.session();
    match call.memory(&session) {
        Ok(memory) => Ok(memory.is_some()),
        Err(_) => call.is_on_without_store(&session),
    }
}

fn on_prompt(call: &Call, prompt: &str) -> Result<Reply> {
    if prompt::is_machine_written(prompt) {
        call.explain(|| "a program wrote this prompt".to_owned());
        return Ok(Reply::default());
    }
    let mut owes_snapshot = false;
    let claimed = call.update(|session| {
        session.prompts += 1;
        owes_snapshot = session.unfinished_snapshots > 0;
        session.ended_asking.replace(false)
    });
    if owes_snapshot {
        checkpoint::make_up(call);
    }
    if !call.config.capture_answers {
        return Ok(Reply::default());
    } else if questions::is_reply(prompt) {
        let asked = call.session().questions;
        let with_options = |(question, chosen): Answered| {
            let known = asked.iter().rev().find(|known| known.text == guard::clean(&question.text)).cloned();
            (known.or_else(|| call.transcript()?.question(&question.text)).unwrap_or(question), chosen)
        };
        return keep(call, questions::replies(prompt).into_iter().map(with_options).collect())
            .map(|()| Reply::default());
    }
    // Where no Stop has been seen, as in a session older than the install, the transcript tells.
    let was_asked = claimed?.unwrap_or_else(|| {
        let reply = call.transcript().and_then(|transcript| transcript.last_exchange().1);
        reply.is_some_and(|reply| {
            !Request::in_message(&reply.text).is_some_and(Request::is_direct)
                && Question::in_message(&reply.text).iter().any(|question| question.want() == Want::Knowledge)
        })
    });
    let is_reply = was_asked && !prompt.trim().is_empty();
    let Some(memory) = is_reply.then(|| call.memory(&call.session())).transpose()?.flatten() else {
        return Ok(Reply::default());
    };
    call.log(Event {
        project: registered(&memory),
        bytes: NUDGE.len(),
        ..call.event(Outcome::Nudged, "a reply to a plain-text ask")
    });
    Ok(Message::Context(NUDGE.to_owned()).into())
}

fn keep(call: &Call, mut answered: Vec<Answered>) -> Result<()> {
    if answered.is_empty() {
        return Ok(());
    }
    let transcript = call.conversation(&call.session());
    let mut request =
        transcript.as_ref().and_then(|transcript| transcript.last_exchange().0).map(|turn| turn.text);
    let mut known = guard::Known::default();
    for (question, chosen) in &answered {
        for value in chosen.iter().flat_map(|answer| question.credentials_in(answer)) {
            known.add(value);
            call.note_credential();
        }
    }
    let mut texts = Vec::from_iter(request.as_mut());
    for (question, chosen) in &mut answered {
        // An answer that is a credential is refused as it stands.
        if chosen.iter().all(|answer| question.credentials_in(answer).is_empty()) {
            texts.extend(question.texts_mut().chain(chosen));
        }
    }
    for text in texts {
        known.remove_from(text);
        if let Some(transcript) = &transcript {
            transcript.remove_secrets(text);
        }
    }
    let event = call.payload.text("tool_use_id").or(call.payload.turn()).unwrap_or_default();
    call.capture(&call.session(), Outcome::AnswerKept, |memory, at| {
        let capture = |(question, chosen): &Answered| {
            let skipped = |why: &&str| {
                call.log(Event { project: memory.and_then(registered), ..call.event(Outcome::Skipped, why) })
            };
            Capture::answer(question, chosen, request.as_deref(), event, at).inspect_err(skipped).ok()
        };
        answered.iter().filter_map(capture).collect()
    })
}
