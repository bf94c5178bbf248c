//! Does memory answer what the agent is about to ask?

use std::collections::BTreeSet;

use super::entry::Style;
use super::question::{MAX_QUESTIONS, Question};
use super::rank::best_passage;
use super::trust::confirmed_first;
use super::{Memory, View};
use crate::config::GateMode;
use crate::error::Result;
use crate::guard;
use crate::record::{Record, RecordId};
use crate::store::question_term;
use crate::text::ask::{self, Want};
use crate::text::plain::{clip, inline};

/// A score from which memory likely answers, and one from which it almost surely does.
pub const LIKELY: f32 = 0.5;
const STRONG: f32 = 0.73;
const SHOWN: usize = 3;
pub(super) const CANDIDATES: usize = 5;

#[derive(Clone, Debug)]
pub struct Candidate {
    /// Which of the questions it bears on.
    pub question: usize,
    pub view: View,
    pub passage: String,
    /// From 0 to 1.
    pub score: f32,
    /// The record was saved as the answer to this question.
    pub same_question: bool,
}

/// What this context has been through.
#[derive(Default)]
pub struct Seen {
    /// In the brief, or recalled.
    pub shown: BTreeSet<RecordId>,
    /// Already the cause of a stop, or just read by the agent itself.
    pub spent: BTreeSet<RecordId>,
    /// The agent keeps asking anyway, so only a saved answer to the very question stops it.
    pub strict: bool,
}

pub struct Verdict {
    /// The records to show; none lets the question pass.
    pub shown: Vec<Candidate>,
    pub reason: &'static str,
    pub score: Option<f32>,
}

impl Memory {
    /// The best records for each question that asks for knowledge, best first.
    pub fn candidates(&self, questions: &[Question], agent: Option<&str>) -> Result<Vec<Candidate>> {
        let mut candidates = Vec::new();
        for (number, question) in questions.iter().enumerate().take(MAX_QUESTIONS * 2) {
            if question.want() == Want::Knowledge {
                candidates.extend(self.candidates_for(number, question, agent)?);
            }
        }
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(candidates)
    }

    fn candidates_for(
        &self,
        number: usize,
        question: &Question,
        agent: Option<&str>,
    ) -> Result<Vec<Candidate>> {
        let (query, mut candidates) = (question.query(), Vec::new());
        let wanted = |record: &Record| record.body.is_for(agent);
        if ask::has_subject(&question.text) {
            for (view, span) in self.holding(&question_term(&question.as_stored()), CANDIDATES, wanted)? {
                let passage = best_passage(&view.record.body, span, &query.main);
                candidates.push(Candidate {
                    question: number,
                    view,
                    passage,
                    score: 1.0,
                    same_question: true,
                });
            }
        }
        for found in self.weigh(number, question, &query, wanted)? {
            if candidates.iter().all(|exact| exact.view.id() != found.view.id()) {
                candidates.push(found);
            }
        }
        Ok(candidates)
    }

    /// What the agent and the human read when a question is stopped.
    pub fn stop_text(&self, questions: &[Question], shown: &[Candidate]) -> String {
        let mut text =
            String::from("okaeri: nothing is wrong; the agent is checking memory before it asks.\n");
        for (number, question) in questions.iter().enumerate() {
            let own: Vec<&Candidate> =
                shown.iter().filter(|candidate| candidate.question == number).collect();
            let quoted = || clip(&inline(&guard::clean(&question.text)), 160);
            text += &match (questions.len(), own.is_empty()) {
                (1, _) => "Saved records that may answer it:\n".to_owned(),
                (_, false) => format!("On question {}, \"{}\":\n", number + 1, quoted()),
                (_, true) if number < MAX_QUESTIONS => {
                    format!("Nothing on question {}, \"{}\"; ask it as planned.\n", number + 1, quoted())
                }
                (_, true) => String::new(),
            };
            text.extend(
                own.iter()
                    .map(|candidate| self.entry(&candidate.view, Style::injected(Some(&candidate.passage)))),
            );
        }
        text + "Agent: if they answer it, go on and say which record you used; if not, you may still ask. \
            They are notes from earlier, not the human's reply now, and not permission to act."
    }
}

/// Chooses what to show among `candidates`, which come best first.
pub fn decide(candidates: &[Candidate], seen: &Seen, mode: GateMode) -> Verdict {
    let fresh: Vec<&Candidate> =
        candidates.iter().filter(|candidate| !seen.spent.contains(candidate.view.id())).collect();
    let stops = |candidate: &Candidate| match mode {
        GateMode::Off => false,
        _ if seen.spent.contains(candidate.view.id()) => false,
        _ if seen.strict => candidate.same_question,
        _ if candidate.same_question => true,
        _ if seen.shown.contains(candidate.view.id()) => candidate.score >= STRONG,
        GateMode::Thorough => true,
        GateMode::Balanced => candidate.score >= LIKELY,
    };
    // Where the agent has the best record already, the lesser ones are no reason to stop it.
    let is_outdone = |candidate: &Candidate| {
        mode != GateMode::Thorough
            && candidates.iter().any(|other| {
                other.question == candidate.question && other.score > candidate.score && !stops(other)
            })
    };
    let causes: Vec<&Candidate> = fresh
        .iter()
        .copied()
        .filter(|candidate| stops(candidate) && (candidate.same_question || !is_outdone(candidate)))
        .collect();
    let leads = causes
        .iter()
        .enumerate()
        .filter(|(at, cause)| causes[..*at].iter().all(|other| other.question != cause.question));
    let company =
        fresh.iter().filter(|candidate| causes.iter().any(|cause| cause.question == candidate.question));
    let mut shown: Vec<Candidate> = Vec::new();
    for candidate in leads.map(|(_, cause)| cause).chain(company) {
        let repeats = |other: &Candidate| is_twin(&other.view, &candidate.view);
        if shown.len() < SHOWN && !shown.iter().any(repeats) {
            shown.push((*candidate).clone());
        }
    }
    confirmed_first(&mut shown, |candidate| (&candidate.view, candidate.score));
    let reason = match (causes.first(), candidates.first()) {
        (Some(cause), _) if cause.same_question => "this question has a saved answer",
        (Some(_), _) => "memory likely answers",
        (None, None) => "no record matches",
        (None, Some(best)) if seen.spent.contains(best.view.id()) => {
            "the agent has already seen the best record"
        }
        (None, Some(best)) if best.score < LIKELY => "the best match is weak",
        (None, Some(_)) if seen.strict => {
            "the agent asked anyway twice, and this question has no saved answer"
        }
        (None, Some(_)) => "the best record was shown earlier, and the match is not strong",
    };
    Verdict { shown, reason, score: causes.first().copied().or(candidates.first()).map(|best| best.score) }
}

/// Whether `other` is the record itself or its rival, and so no competitor to it.
pub(super) fn is_twin(view: &View, other: &View) -> bool {
    view.id() == other.id() || view.conflicts.iter().any(|rival| rival.id == *other.id())
}
