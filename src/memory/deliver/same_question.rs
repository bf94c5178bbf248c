//! Whether a question is the one that a record was saved as the answer to. One word can make it
//! another, as in "for billing" and "for search", so sharing a subject is not enough.

use crate::conversation::question::Question;
use crate::record::Body;
use crate::text::tokenizer::subject_terms;
use crate::text::{ask, variant};

pub(in crate::memory) fn is_answered_by(question: &Question, body: &Body) -> bool {
    let options = subject_terms(&body.options.join("\n"));
    let labels: Vec<&str> = question.options.iter().map(|option| option.label.as_str()).collect();
    let mut asked = question.terms();
    let offered = [asked.clone(), subject_terms(&labels.join("\n"))].concat();
    let is_offered = |label: &&String| {
        let terms = subject_terms(label);
        label_is_among(label, &labels)
            || (!terms.is_empty() && terms.iter().all(|term| holds(&offered, term)))
    };
    let has_same_options = body.options.iter().filter(is_offered).count() >= 2;
    asked.retain(|term| !holds(&options, term));

    body.answers.iter().any(|saved_question| {
        let mut saved = subject_terms(saved_question);
        saved.retain(|term| !holds(&options, term));
        let added = places_missing(&asked, &saved);
        let dropped = places_missing(&saved, &asked);
        if dropped.len() == saved.len() {
            return false;
        }
        if !has_same_options {
            return added.is_empty() && dropped.is_empty() && ask::ask_alike(&question.text, saved_question);
        }
        // The same options allow other words, but not a narrower question or another subject.
        let is_narrower = dropped.is_empty() && added.last() == Some(&(asked.len().max(1) - 1));
        // The first term mostly names the sort of thing that the options are.
        let is_swapped = dropped
            .iter()
            .filter(|old| **old > 0)
            .any(|old| added.iter().any(|new| has_same_neighbour((&saved, *old), (&asked, *new))));
        dropped.len() * 2 <= saved.len() + 1 && !is_narrower && !is_swapped
    })
}

fn label_is_among(label: &str, labels: &[&str]) -> bool {
    labels.iter().any(|other| other.to_lowercase() == label.to_lowercase())
}

fn holds(terms: &[String], term: &str) -> bool {
    terms.iter().any(|other| variant::likeness(term, other) > 0.0)
}

/// The places of those of `terms` that `others` hold in no variant.
fn places_missing(terms: &[String], others: &[String]) -> Vec<usize> {
    (0..terms.len()).filter(|at| !holds(others, &terms[*at])).collect()
}

/// Whether two terms, each given by its question and its place there, follow or precede the same term.
fn has_same_neighbour((a, at_a): (&[String], usize), (b, at_b): (&[String], usize)) -> bool {
    [-1, 1].into_iter().any(|side| {
        let neighbour = |terms: &'_ [String], at: usize| terms.get(at.checked_add_signed(side)?).cloned();
        neighbour(a, at_a).zip(neighbour(b, at_b)).is_some_and(|(a, b)| variant::likeness(&a, &b) > 0.0)
    })
}
