//! Proof of use, counted from the hooks' log.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, NaiveDate, Utc};
use serde::Serialize;

use crate::error::Result;
use crate::home::activity::{self, Event, Outcome};
use crate::memory::{Firings, Memory, View};
use crate::record::RecordId;

const LISTED: usize = 10;

#[derive(Default, Serialize)]
pub struct Stats {
    pub project: String,
    /// The log is bounded; the counts start here.
    pub since: Option<DateTime<Utc>>,
    pub questions_seen: usize,
    pub questions_passed: usize,
    pub questions_stopped: usize,
    pub went_on_without_asking: usize,
    pub asked_anyway: usize,
    pub answers_kept: usize,
    pub briefs: usize,
    pub recalls: usize,
    pub bytes_injected: usize,
    pub most_shown: Vec<Showings>,
    /// The oldest few; cold records are not meant to be shown, and do not count.
    pub never_shown: Vec<Showings>,
    pub never_shown_count: usize,
    /// The days on which the gate saw a question, oldest first.
    pub days: Vec<Day>,
    /// From the messages that `learn` has read, and not from the log.
    pub repeats: Vec<super::lessons::Month>,
    /// Those that have a trigger.
    pub rules: Vec<Rule>,
}

#[derive(Serialize)]
pub struct Rule {
    pub id: RecordId,
    pub text: String,
    #[serde(flatten)]
    pub firings: Firings,
}

#[derive(Default, Serialize)]
pub struct Day {
    pub day: NaiveDate,
    pub passed: usize,
    pub stopped: usize,
    pub went_on: usize,
    pub asked_anyway: usize,
}

#[derive(Serialize)]
pub struct Showings {
    pub id: RecordId,
    pub times: usize,
    pub text: String,
}

impl Memory {
    /// This project's part of the hooks' log, oldest first.
    pub fn events(&self) -> Vec<Event> {
        let mut events = activity::events(self.store.home());
        events.retain(|event| event.project.as_ref().is_none_or(|project| *project == self.here.project.id));
        events
    }

    fn days(&self, events: &[Event]) -> Vec<Day> {
        let mut days = BTreeMap::new();
        for event in events {
            let count: fn(&mut Day) -> &mut usize = match event.outcome {
                Outcome::Passed => |day| &mut day.passed,
                Outcome::Stopped => |day| &mut day.stopped,
                Outcome::WentOn => |day| &mut day.went_on,
                Outcome::AskedAnyway => |day| &mut day.asked_anyway,
                _ => continue,
            };
            let day = self.day_of(event.at);
            *count(days.entry(day).or_insert(Day { day, ..Day::default() })) += 1;
        }
        days.into_values().collect()
    }

    fn rule_stats(&self) -> Result<Vec<Rule>> {
        let views = self.rules()?;
        let rule = |(view, firings): (&View, Firings)| Rule {
            id: view.id().clone(),
            text: view.record.body.quote(100),
            firings,
        };
        Ok(views.iter().zip(self.firings(&views)).map(rule).collect())
    }

    pub fn stats(&self) -> Result<Stats> {
        let mut events = self.events();
        events.retain(|event| event.project.is_some());
        let of = |outcome: Outcome| events.iter().filter(move |event| event.outcome == outcome);
        let mut times: HashMap<&RecordId, usize> = HashMap::new();
        let showing = [
            Outcome::Briefed,
            Outcome::Recalled,
            Outcome::Stopped,
            Outcome::Held,
            Outcome::Refused,
            Outcome::Shown,
        ];
        for event in showing.into_iter().flat_map(of) {
            event.records.iter().for_each(|id| *times.entry(id).or_default() += 1);
        }
        let showings = |id: &RecordId| {
            let text = self
                .get(id)
                .transpose()?
                .map(|stored| Some(stored).filter(|stored| stored.live))
                .transpose()?;
            let text = text.map(|stored| stored.record.body.quote(100));
            Some(text.map(|text| Showings {
                id: id.clone(),
                times: times.get(id).copied().unwrap_or(0),
                text,
            }))
        };
        let mut shown = Vec::from_iter(times.keys().copied());
        let mut never = self.store.live_and_not_cold(&self.visible())?;
        shown.sort_by_key(|id| (std::cmp::Reverse(times[id]), *id));
        never.retain(|id| !times.contains_key(id));
        Ok(Stats {
            project: self.here.project.name.clone(),
            since: events.first().map(|event| event.at),
            questions_seen: of(Outcome::Passed).count() + of(Outcome::Stopped).count(),
            questions_passed: of(Outcome::Passed).count(),
            questions_stopped: of(Outcome::Stopped).count(),
            went_on_without_asking: of(Outcome::WentOn).count(),
            asked_anyway: of(Outcome::AskedAnyway).count(),
            answers_kept: of(Outcome::AnswerKept).map(|event| event.records.len()).sum(),
            briefs: of(Outcome::Briefed).count(),
            recalls: of(Outcome::Recalled).count(),
            bytes_injected: events.iter().map(|event| event.bytes).sum(),
            days: self.days(&events),
            repeats: self.repeats_by_month()?,
            rules: self.rule_stats()?,
            most_shown: shown.into_iter().filter_map(showings).take(LISTED).collect::<Result<_>>()?,
            never_shown_count: never.len(),
            never_shown: never.iter().filter_map(showings).take(LISTED).collect::<Result<_>>()?,
        })
    }
}
