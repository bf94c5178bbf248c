//! Which words a record is found by, passage by passage.

use std::ops::Range;

use crate::conversation::snapshot::{self, Voice};
use crate::record::{Body, Kind};
use crate::text::passage::{self, PASSAGE_BYTES};

pub struct Part {
    /// Its place in the record's text.
    pub span: Range<usize>,
    /// That text, with the fields that lead to it.
    pub text: String,
    pub is_agent_speech: bool,
}

/// The same body always gives the same parts.
pub fn parts(body: &Body) -> Vec<Part> {
    if body.is_snapshot() {
        return of_snapshot(body);
    }
    let is_summary = body.kind == Kind::Checkpoint;
    let spans =
        if is_summary { passage::pack(&body.text, PASSAGE_BYTES) } else { passage::passages(&body.text) };
    let mut parts = Vec::new();
    for span in spans {
        let mut texts = vec![&body.text[span.clone()]];
        if parts.is_empty() {
            let labels = [&body.context, &body.fact_key, &body.result].into_iter().flatten();
            texts.extend(labels.chain(&body.tags).chain(&body.answers).map(String::as_str));
        }
        if parts.is_empty() || !is_summary {
            texts.extend(body.title.as_deref());
        }
        parts.push(Part { span, text: texts.join("\n"), is_agent_speech: false });
    }
    parts
}

fn of_snapshot(body: &Body) -> Vec<Part> {
    let mut parts = Vec::new();
    for (voice, turn) in snapshot::read(&body.text) {
        for piece in passage::pack(&body.text[turn.clone()], PASSAGE_BYTES) {
            let span = turn.start + piece.start..turn.start + piece.end;
            parts.push(Part {
                text: body.text[span.clone()].to_owned(),
                span,
                is_agent_speech: voice == Voice::Agent,
            });
        }
    }
    if let Some((first, title)) = parts.first_mut().zip(body.title.as_ref()) {
        first.text += &format!("\n{title}");
    }
    parts
}
