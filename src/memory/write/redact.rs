//! Secrets that are in the store already, as an earlier guard let them by.

use std::collections::BTreeMap;

use crate::conversation::question::Question;
use crate::conversation::snapshot::{self, Voice};
use crate::error::Result;
use crate::guard::{self, Known};
use crate::memory::Memory;
use crate::record::{Body, Change, Kind, RecordId};
use crate::text::credential::{self, Request};

/// Records, each with the rules that would take something out of one of its versions.
pub type Leaks = BTreeMap<RecordId, Vec<&'static str>>;

impl Body {
    /// The rules that have taken something out of it.
    pub fn redactions(&self) -> Vec<String> {
        let texts = [&self.text].into_iter().chain(&self.title).chain(&self.context).chain(&self.result);
        let texts = texts.chain(&self.source_id).chain(&self.tags).chain(&self.answers).chain(&self.options);
        let mut rules: Vec<String> =
            texts.flat_map(|text| guard::rules_in(text)).map(str::to_owned).collect();
        rules.sort();
        rules.dedup();
        rules
    }
}

impl Memory {
    /// In every project and every version.
    pub fn leaks(&self) -> Result<Leaks> {
        Ok(self.cleaned_changes()?.1)
    }

    /// Replaces those secrets with placeholders for good, and leaves the rest of each record.
    /// Also returns the places that could not be cleaned.
    pub fn purge_leaks(&mut self) -> Result<(Leaks, Vec<String>)> {
        let (changes, leaks) = self.cleaned_changes()?;
        if !changes.is_empty() {
            self.write(|writer| {
                leaks.keys().try_for_each(|id| writer.transaction.note_purge(id))?;
                writer.transaction.replace_bodies(&changes)
            })?;
        }
        self.erase_quotes()?;
        Ok((leaks, self.scrub()?))
    }

    fn cleaned_changes(&self) -> Result<(Vec<Change>, Leaks)> {
        let mut known = Known::default();
        self.store.scan_log(None, |change| {
            change.body.iter().for_each(|body| learn_replies(body, &mut known));
            Ok(())
        })?;
        let mut changes = Vec::new();
        let mut leaks = Leaks::new();
        self.store.scan_log(None, |mut change| {
            let Some(body) = &mut change.body else { return Ok(()) };
            let mut rules = guard::redact_all(body.texts_mut());
            if body.kind.is_conversation() {
                let before = body.clone();
                for text in [&mut body.text].into_iter().chain(&mut body.context) {
                    known.remove_from(text);
                }
                rules.extend((*body != before).then_some("credential"));
            }
            if !rules.is_empty() {
                let own = leaks.entry(change.record.clone()).or_default();
                own.extend(rules);
                own.sort();
                own.dedup();
                changes.push(change);
            }
            Ok(())
        })?;
        Ok((changes, leaks))
    }
}

/// The credentials that were given in reply to a request, in a captured answer or a snapshot.
fn learn_replies(body: &Body, known: &mut Known) {
    let in_answer = |question: &str, answer: &str, known: &mut Known| {
        let question = Question { text: question.to_owned(), ..Question::default() };
        let values = question.credentials_in(answer).into_iter();
        values.filter(|value| guard::rules_in(value).next().is_none()).for_each(|value| known.add(value));
    };
    let was_chosen = body.options.iter().any(|label| body.text.starts_with(label));
    if body.kind == Kind::Answer
        && !was_chosen
        && let Some(question) = body.answers.first()
    {
        in_answer(question, &body.text, known);
    }
    if !body.is_snapshot() {
        return;
    }
    let mut request = None;
    for (speaker, span) in snapshot::read(&body.text) {
        let text = &body.text[span];
        match speaker {
            Voice::Agent => request = Request::in_message(text.trim_end()),
            // A snapshot may have dropped the agent's turns between two of the human's.
            Voice::Human => {
                let values = request.take().map(|request| request.values(text)).unwrap_or_default();
                values.into_iter().chain(credential::unasked(text)).for_each(|value| known.add(value));
            }
            Voice::Choice => {
                // Only what looks like a credential: the options that were offered are not kept here.
                for (question, answer) in text.lines().filter_map(|line| line.split_once(" → ")) {
                    if answer.contains(|c: char| c.is_ascii_digit()) {
                        in_answer(&format!("{question}?"), answer, known);
                    }
                }
            }
        }
    }
}
