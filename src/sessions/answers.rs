//! Questions that the agent asked in plain text, and what the person typed in reply.

use chrono::{DateTime, Utc};

use super::Sessions;
use super::owners::Owners;
use crate::client::Client;
use crate::conversation::question::Question;
use crate::error::Result;
use crate::guard;
use crate::record::number_for;
use crate::store::sessions::TurnId;
use crate::text::ask::{self, Want};
use crate::text::credential::Request;

/// With fewer, as in "Which option?", a question is about whatever stands around it.
const SUBJECT_TERMS: usize = 2;
/// A longer reply is a paste, or a new request.
const REPLY_BYTES: usize = 1_000;

pub struct PastAnswer {
    /// Which of the questions it answers.
    pub question: usize,
    pub reply: String,
    pub at: DateTime<Utc>,
    pub client: Client,
    pub session: String,
    pub turn: u32,
}

/// The questions of the agent's `message` that `reply` may stand as a lasting answer to.
pub fn answered(message: &str, reply: &str) -> Vec<Question> {
    let is_no_answer = reply.len() > REPLY_BYTES
        || reply.starts_with('/')
        || guard::rules_in(reply).next().is_some()
        || ask::is_go_ahead(reply)
        || ask::statements(reply).is_empty();
    if is_no_answer || Request::in_message(message).is_some_and(Request::is_direct) {
        return Vec::new();
    }
    let mut questions = Question::in_message(message);
    questions.retain(stands_alone);
    questions
}

fn stands_alone(question: &Question) -> bool {
    question.want() == Want::Knowledge && question.terms().len() >= SUBJECT_TERMS
}

pub fn key(question: &Question) -> i64 {
    let mut terms = question.terms();
    terms.sort();
    number_for(&[&terms.join(" ")])
}

impl Sessions<'_> {
    /// The latest reply to each of `questions`, from this project's sessions other than `asker`.
    pub fn past_answers(&self, questions: &[Question], asker: &str) -> Result<Vec<PastAnswer>> {
        let mut answers = Vec::new();
        for (number, question) in questions.iter().enumerate().filter(|(_, question)| stands_alone(question))
        {
            answers.extend(self.past_answer(number, question, asker)?);
        }
        Ok(answers)
    }

    fn past_answer(&self, number: usize, question: &Question, asker: &str) -> Result<Option<PastAnswer>> {
        let replies = self.archive.replies_to(key(question))?;
        if replies.is_empty() {
            return Ok(None);
        }
        let owners = Owners::new(self)?;
        let cutoff = self.cutoff();
        for id in replies {
            let Some(session) = self.archive.session(id.session())? else { continue };
            let Some(reply) = self.archive.turn(id)? else { continue };
            let Some(message) = self.archive.turn(TurnId::new(id.session(), id.number() - 1))? else {
                continue;
            };
            let is_same =
                |asked: &Question| key(asked) == key(question) && ask::ask_alike(&asked.text, &question.text);
            let holds = owners.of(session.place).is_some_and(|owner| owner.is_here)
                && !reply.is_undone
                && cutoff.is_none_or(|cutoff| session.ended_at >= cutoff)
                && answered(&message.text, &reply.text).iter().any(is_same);
            if !holds {
                continue;
            }
            // The agent has had a later reply than any other session's.
            if session.id == asker {
                return Ok(None);
            }
            return Ok(Some(PastAnswer {
                question: number,
                reply: reply.text,
                at: reply.at,
                client: session.client.parse()?,
                session: session.id,
                turn: id.number(),
            }));
        }
        Ok(None)
    }
}
