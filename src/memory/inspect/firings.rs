//! How often each rule has fired, and what the agent did next, counted from the hooks' log.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::home::activity::{Event, Outcome};
use crate::memory::{Memory, View};
use crate::record::RecordId;

/// Fewer holds than this say nothing about a rule.
const TELLING_HOLDS: usize = 5;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Firings {
    pub fired: usize,
    pub last_fired: Option<DateTime<Utc>>,
    /// After a hold, the agent's next step was something else.
    pub changed_course: usize,
    /// After a hold, it made the call again at once.
    pub went_on: usize,
}

impl Firings {
    fn add(&mut self, event: &Event) {
        match event.outcome {
            Outcome::Held | Outcome::Refused | Outcome::Shown => {
                self.fired += 1;
                self.last_fired = Some(event.at);
            }
            Outcome::ChangedCourse => self.changed_course += 1,
            Outcome::WentPast => self.went_on += 1,
            _ => {}
        }
    }

    /// Says so if the agent goes past the rule four times in five or more.
    pub(super) fn complaint(self) -> Option<String> {
        let holds = self.went_on + self.changed_course;
        let is_noisy = holds >= TELLING_HOLDS && self.went_on * 5 >= holds * 4;
        is_noisy.then(|| {
            format!(
                "the agent went past it {} times in {holds}; narrow its trigger, or enforce it",
                self.went_on
            )
        })
    }
}

impl Memory {
    /// One for each of `rules`.
    pub fn firings(&self, rules: &[View]) -> Vec<Firings> {
        self.firings_since(rules, |_| DateTime::UNIX_EPOCH)
    }

    /// For each of `rules` that the agent has mostly gone past since it was last changed.
    pub(super) fn complaints(&self, rules: &[View]) -> HashMap<RecordId, String> {
        let firings = self.firings_since(rules, |view| view.record.updated_at);
        let complaints = rules.iter().zip(firings);
        complaints.filter_map(|(view, firings)| Some((view.id().clone(), firings.complaint()?))).collect()
    }

    fn firings_since(&self, rules: &[View], since: impl Fn(&View) -> DateTime<Utc>) -> Vec<Firings> {
        let mut firings = vec![Firings::default(); rules.len()];
        if rules.is_empty() {
            return firings;
        }
        let places: HashMap<&RecordId, usize> = rules.iter().map(View::id).zip(0..).collect();
        for event in self.events() {
            for &at in event.records.iter().filter_map(|id| places.get(id)) {
                if event.at >= since(&rules[at]) {
                    firings[at].add(&event);
                }
            }
        }
        firings
    }
}
