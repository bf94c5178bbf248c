//! `okaeri-first`: look in memory before the agent asks.

use serde_json::json;

use super::Hook;
use super::call::{Call, registered};
use super::session::{Pending, Session, push_bounded};
use crate::client::questions;
use crate::client::reply::{Message, Reply};
use crate::config::GateMode;
use crate::error::Result;
use crate::memory::gate::{self, Candidate, Seen, Verdict};
use crate::memory::question::Question;
use crate::record::{ProjectId, digest};
use crate::store::activity::{Event, Outcome};
use crate::text::ask::Want;
use crate::text::credential::Request;
use crate::text::plain::{clip, one_line};
use crate::text::tokenizer::overlap;

pub const HOOK: Hook = Hook {
    name: "okaeri-first",
    about: "Shows the agent what memory holds before its question reaches you.",
    asks_for: Some("a question that an agent might ask"),
    example: |text| json!({"hook_event_name": "Stop", "last_assistant_message": text}),
    handle,
};

/// After this many stops that changed nothing, the gate keeps to saved answers.
const IGNORED_STOPS: u32 = 2;
/// A question that shares this much with the stopped one is that question again.
const SAME_SUBJECT: f32 = 0.2;

fn handle(call: &Call) -> Result<Reply> {
    let (payload, is_stop) = (&call.payload, call.payload.event() == "Stop");
    let questions = match payload.event() {
        "Stop" => Question::in_message(payload.text("last_assistant_message").unwrap_or_default()),
        "PreToolUse" => questions::asked(payload.tool(), payload.get("tool_input")),
        _ => return Ok(Reply::default()),
    };
    let message = payload.text("last_assistant_message").filter(|_| is_stop);
    let wants_credential = message.and_then(Request::in_message).is_some_and(Request::is_direct);
    if wants_credential {
        call.note_credential();
    }
    if questions.is_empty() {
        call.explain(|| "no asking sentence found, such as one that ends with a question mark".to_owned());
        if !is_stop {
            return Ok(Reply::default());
        }
    }
    questions.iter().for_each(|question| {
        call.explain(|| {
            let want = format!("{:?}", question.want()).to_lowercase();
            format!("asks for {want}: {}", question.text)
        })
    });
    let knowledge: Vec<&Question> =
        questions.iter().filter(|question| question.want() == Want::Knowledge).collect();
    let terms: Vec<String> = knowledge
        .iter()
        .flat_map(|question| question.terms())
        .take(40)
        .map(|term| digest(&[&term])[..5].to_owned())
        .collect();
    let (project, sequel, may_stop) = call.update(|session| {
        let turn = turn(call, session);
        if is_stop {
            session.ended_asking = Some(!knowledge.is_empty() && !wants_credential);
        }
        (
            session.project.clone(),
            follow_up(session, &turn, &terms, is_stop),
            !session.stopped_turns.contains(&turn),
        )
    })?;
    sequel.inspect(|outcome| {
        call.log(Event { project: project.clone(), ..call.event(*outcome, "after a stop") })
    });
    let reason = match () {
        _ if questions.is_empty() || sequel == Some(Outcome::AskedAnyway) => return Ok(Reply::default()),
        _ if call.config.gate == GateMode::Off => "the gate is off",
        _ if knowledge.is_empty() => "it asks for permission",
        _ if !may_stop || payload.get("stop_hook_active") == true => "this turn has been stopped once",
        _ => return look(call, &questions, terms),
    };
    if let Some(project) = project_for_log(call, project)? {
        call.log(Event { project, ..call.event(Outcome::Passed, reason) });
    }
    Ok(Reply::default())
}

fn turn(call: &Call, session: &Session) -> String {
    call.payload.turn().map_or_else(|| session.prompts.to_string(), |turn| digest(&[turn]))
}

/// What the agent did about the last stop, once that is known.
fn follow_up(session: &mut Session, turn: &str, terms: &[String], is_stop: bool) -> Option<Outcome> {
    let pending = session.pending.as_ref()?;
    let outcome = match pending.turn == turn {
        true if overlap(&pending.terms, terms) >= SAME_SUBJECT => Outcome::AskedAnyway,
        true if !is_stop => return None,
        _ => Outcome::WentOn,
    };
    session.pending = None;
    session.asked_anyway += u32::from(outcome == Outcome::AskedAnyway);
    Some(outcome)
}

/// The store is opened for this at most once a session. `None` where okaeri is switched off.
fn project_for_log(call: &Call, known: Option<ProjectId>) -> Result<Option<Option<ProjectId>>> {
    if known.is_some() {
        return Ok(Some(known));
    }
    let project = call.memory(&call.session())?.map(|memory| registered(&memory));
    call.update(|session| session.project = project.clone().flatten())?;
    Ok(project)
}

fn look(call: &Call, questions: &[Question], terms: Vec<String>) -> Result<Reply> {
    let mut session = call.session();
    let Some(memory) = call.memory(&session)? else { return Ok(Reply::default()) };
    let candidates = memory.candidates(questions, call.agent_name())?;
    for Candidate { view, passage, score, .. } in &candidates {
        call.explain(|| format!("candidate {score:.2} [{}] {}", view.id(), clip(&one_line(passage), 120)));
    }
    let verdict = judge(call, &mut session, &candidates);
    let event = Event {
        project: registered(&memory),
        score: verdict.score,
        ..call.event(Outcome::Passed, verdict.reason)
    };
    if verdict.shown.is_empty() {
        call.log(Event {
            records: candidates.iter().take(1).map(|best| best.view.id().clone()).collect(),
            ..event
        });
        return Ok(Reply::default());
    }
    let (text, records) = (
        memory.stop_text(questions, &verdict.shown),
        verdict.shown.iter().map(|shown| shown.view.id().clone()).collect::<Vec<_>>(),
    );
    // The stop is counted before it is made, so one that cannot be counted is never made.
    let is_ours = call.update(|session| {
        let turn = turn(call, session);
        if session.stopped_turns.contains(&turn) {
            return false;
        }
        let rivals =
            verdict.shown.iter().flat_map(|shown| &shown.view.conflicts).map(|rival| rival.id.clone());
        session.context(call.subagent_id()).gated.extend(records.iter().cloned().chain(rivals));
        push_bounded(&mut session.stopped_turns, turn.clone());
        (session.pending, session.project) = (Some(Pending { turn, terms }), registered(&memory));
        true
    })?;
    if !is_ours {
        return Ok(Reply::default());
    }
    call.log(Event { outcome: Outcome::Stopped, records, bytes: text.len(), ..event });
    Ok(Message::Stop(text).into())
}

fn judge(call: &Call, session: &mut Session, candidates: &[Candidate]) -> Verdict {
    let strict = session.asked_anyway >= IGNORED_STOPS;
    let context = session.context(call.subagent_id());
    let mut seen =
        Seen { shown: context.shown.keys().cloned().collect(), spent: context.gated.clone(), strict };
    let verdict = gate::decide(candidates, &seen, call.config.gate);
    // The transcript is worth reading only when it could prevent a stop.
    let Some(transcript) = (!verdict.shown.is_empty()).then(|| call.transcript()).flatten() else {
        return verdict;
    };
    let ids = candidates.iter().map(|candidate| candidate.view.id());
    let calls = transcript.memory_calls(ids.clone().map(|id| id.as_str()));
    seen.spent.extend(ids.filter(|id| calls.iter().any(|call| call.result.contains(id.as_str()))).cloned());
    gate::decide(candidates, &seen, call.config.gate)
}
