//! Records as an agent reads them: one line each, with the id and what to beware of.

use super::{Memory, View, capture};
use crate::record::{Kind, Origin, Record, Scope, State, Status};
use crate::text::plain::{clip, inline};

pub const ENTRY_BYTES: usize = 600;
const CONFLICT_ADVICE: &str = "Show the human both; do not choose.";
const MARK_BYTES: usize = 90;
const YIELDING_ADVICE: &str = "The human has confirmed that one, so follow it.";
pub(super) const SHOWN_RIVALS: usize = 3;

/// How one record is to be shown.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    /// The part of the text to show if the whole does not fit.
    pub passage: Option<&'a str>,
    /// Name the kind; under a heading of the brief that is not needed.
    pub with_kind: bool,
    pub bytes: usize,
}

impl<'a> Style<'a> {
    pub fn injected(passage: Option<&'a str>) -> Self {
        Self { passage, with_kind: true, bytes: ENTRY_BYTES }
    }
}

impl View {
    /// What to do about its conflicts, after the first `shown` of them.
    pub fn conflict_advice(&self, shown: usize) -> String {
        let advice = if self.yields_to_confirmed() { YIELDING_ADVICE } else { CONFLICT_ADVICE };
        match self.conflicts.len().saturating_sub(shown) {
            _ if self.has_more_conflicts => format!("and more under this key. {advice}"),
            0 => advice.to_owned(),
            count => format!("and {count} more under this key. {advice}"),
        }
    }
}

/// Whose words these are, if they instruct and the person has not confirmed them.
pub(super) fn trust_mark(record: &Record) -> Option<&'static str> {
    if !record.is_unconfirmed() {
        return None;
    }
    let is_teammates = record.origin == Origin::Team || record.edited_by.is_some();
    Some(match record.origin {
        _ if is_teammates && !record.body.unconfirmed => "a teammate's, unconfirmed",
        Origin::Import => "imported, unconfirmed",
        Origin::Human if !record.body.unconfirmed => "unconfirmed",
        _ => "agent-written, unconfirmed",
    })
}

impl Memory {
    /// The record's line, and below it the lines of whatever it conflicts with.
    pub fn entry(&self, view: &View, style: Style) -> String {
        let record = &view.record;
        let mut entry = line("- ", record, &self.marks(view, style.with_kind), &self.about(view), style);
        for rival in view.conflicts.iter().take(SHOWN_RIVALS) {
            let mark = if rival.id == record.id {
                format!("version {}", rival.version)
            } else {
                self.day_of(rival.updated_at).to_string()
            };
            let mut marks = vec![mark];
            marks.extend(trust_mark(rival).map(str::to_owned));
            if rival.body.forgotten {
                marks.push("forgotten".to_owned());
            }
            entry += &line("  conflicts with ", rival, &marks, "", Style { passage: None, ..style });
        }
        if !view.conflicts.is_empty() {
            entry += &format!("  {}\n", view.conflict_advice(SHOWN_RIVALS));
        }
        entry
    }

    /// What a reader must know besides the text, in a few words each.
    pub fn marks(&self, view: &View, with_kind: bool) -> Vec<String> {
        let (record, body) = (&view.record, &view.record.body);
        // These come first, so that no cut of a long list of marks takes them.
        let mut marks = Vec::new();
        // Nobody stands behind a retired record, whoever wrote it.
        if !view.status.is_retired() || body.unconfirmed {
            marks.extend(trust_mark(record).map(str::to_owned));
        }
        marks.extend(view.would_replace.iter().take(2).map(|older| format!("only proposed: {older} holds")));
        match body.kind {
            Kind::Answer | Kind::Checkpoint if record.origin == Origin::Agent => {
                marks.push("agent-written".to_owned())
            }
            Kind::Answer if record.version > 1 => {
                marks.push(format!("an answer, edited on {}", self.day_of(record.updated_at)))
            }
            Kind::Answer => marks.push(format!("answered on {}", self.day_of(record.updated_at))),
            Kind::Checkpoint if body.is_snapshot() => {
                marks.push(format!("from a conversation on {}", self.day_of(record.created_at)))
            }
            Kind::Checkpoint => {
                marks.push(format!("from a session summary of {}", self.day_of(record.created_at)))
            }
            Kind::Observation => {}
            kind if with_kind => marks.push(kind.to_string()),
            _ => {}
        }
        marks.extend(capture::request_of(body).map(|request| format!("while doing: {request}")));
        match (body.state, &body.claimed_by) {
            (Some(State::Refuted), _) => marks.push("refuted, already tried".to_owned()),
            (Some(State::Active), Some(holder)) => marks.push(format!("claimed by {holder}")),
            (Some(State::Open), _) if body.kind == Kind::Task => {}
            (Some(State::Open), _) => marks.push("not checked yet".to_owned()),
            (state, _) => marks.extend(state.map(|state| state.to_string())),
        }
        marks.extend(
            record.lost_claims.iter().map(|loser| format!("{loser} claimed it at the same time and lost")),
        );
        if let Some(due) = body.due.filter(|_| body.state != Some(State::Done)) {
            marks.push(format!("{} {due}", if due < self.today() { "overdue since" } else { "due" }));
        }
        marks.extend(body.from.filter(|from| *from > self.today()).map(|from| format!("from {from}")));
        marks.extend(view.blocked_by.iter().take(2).map(|blocker| format!("blocked by {blocker}")));
        match (view.status, &view.cause, view.superseded_by.first()) {
            (Status::Superseded, _, Some(newer)) => marks.push(format!("superseded by {newer}")),
            (Status::Verified, ..) => {
                marks.push(format!("verified in {}", body.source_id.as_deref().unwrap_or_default()))
            }
            (Status::Unverified, ..) => {
                marks.extend(body.source_id.iter().map(|source| format!("from {source}, unchecked")))
            }
            (status, Some(cause), _) => marks.push(format!("{status}: {cause}")),
            (status, None, _) => marks.push(status.to_string()),
        }
        marks.extend(view.overridden_by.iter().map(|own| format!("overridden here by {own}")));

        marks.extend((body.confidence < 0.5).then(|| format!("confidence {}", body.confidence)));
        marks.extend((record.origin == Origin::Team).then(|| format!("by {}", record.author)));
        marks.extend(record.edited_by.iter().map(|editor| format!("edited by {editor}")));
        marks.extend(
            record.is_from_repository().then(|| format!("from the repository, by {}", record.author)),
        );
        marks.extend((record.scope == Scope::User).then(|| "all projects".to_owned()));
        marks.extend(body.agent.iter().filter(|_| with_kind).map(|agent| format!("for {agent}")));
        marks
    }

    /// What follows the text: the outcome of a task, or the evidence on a hypothesis.
    fn about(&self, view: &View) -> String {
        let evidence = view.evidence.first().map(|(relation, record)| {
            format!("[{}] {relation} it: {}", record.id, record.body.quote(ENTRY_BYTES))
        });
        view.record
            .body
            .result
            .clone()
            .or(evidence)
            .map_or_else(String::new, |outcome| format!(" → {outcome}"))
    }
}

fn line(lead: &str, record: &Record, marks: &[String], about: &str, style: Style) -> String {
    let body = &record.body;
    let label = match body.answers.first().filter(|_| body.kind == Kind::Answer) {
        Some(question) => format!("\"{}\" → ", clip(&inline(question), style.bytes / 3)),
        None => body.label(style.bytes / 2).map(|label| format!("{}: ", inline(&label))).unwrap_or_default(),
    };
    let head = |excerpt: bool| {
        let marks = marks.iter().map(|mark| clip(&inline(mark), MARK_BYTES));
        let marks: Vec<String> = excerpt.then(|| "excerpt".to_owned()).into_iter().chain(marks).collect();
        let marks = if marks.is_empty() {
            String::new()
        } else {
            format!("({}) ", clip(&marks.join("; "), style.bytes / 3))
        };
        format!("{lead}[{}] {marks}{label}", record.id)
    };
    // Text that cannot fit is not worth making safe, and it is already past the guard.
    let start = |text: &str| inline(&text[..text.floor_char_boundary(style.bytes * 2)]);
    let about = if about.is_empty() { String::new() } else { format!(" {}", start(about)) };
    let whole = format!("{}{}{about}\n", head(false), start(&body.text));
    if whole.len() <= style.bytes
        && body.text.len() <= style.bytes * 2
        && (body.kind != Kind::Checkpoint || style.passage.is_none())
    {
        return whole;
    }
    let (head, about) = (head(true), clip(&about, style.bytes / 4));
    let room = style.bytes.saturating_sub(head.len() + about.len() + 1).max(4);
    format!("{head}{}{about}\n", clip(&start(style.passage.unwrap_or(&body.text)), room))
}
