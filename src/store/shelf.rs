//! Where a record stands for the brief, worked out when it is written so that reading is a range scan.

use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDate};
use rusqlite::params;

use super::Store;
use crate::error::Result;
use crate::record::{Kind, Layer, ProjectId, Record, Relation, State};

#[derive(Clone, Debug, PartialEq)]
pub enum Shelf {
    Rules,
    Core,
    Decisions,
    /// Unfinished, the most urgent first.
    Tasks,
    /// Refuted hypotheses.
    Tried,
    Chains,
    Recent,
    /// Only counted here; they are read by their dates.
    Reminders,
    /// Everything kept for the subagent of this name, in lower case.
    Agent(String),
    /// In no brief; ranked by age so that the expired ones are found at once.
    Snapshots,
}

/// A record's place on a shelf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub rank: i64,
    pub row: super::Row,
}

pub struct Seasons(BTreeMap<String, usize>);

impl Seasons {
    pub fn of(&self, shelf: &Shelf) -> usize {
        self.0.get(&shelf.name()).copied().unwrap_or(0)
    }
}

/// A rank is a tier above a position in the log.
const TIER: i64 = 1 << 36;
const UNDATED: i64 = 4_000_000;

impl Shelf {
    pub(super) fn name(&self) -> String {
        match self {
            Self::Rules => "rules",
            Self::Core => "core",
            Self::Decisions => "decisions",
            Self::Tasks => "tasks",
            Self::Tried => "tried",
            Self::Chains => "chains",
            Self::Recent => "recent",
            Self::Reminders => "reminders",
            Self::Agent(name) => return format!("@{name}"),
            Self::Snapshots => "snapshots",
        }
        .to_owned()
    }

    /// Tasks that rank this high or higher were due before `day`.
    pub fn rank_of_due_before(day: NaiveDate) -> i64 {
        (UNDATED - i64::from(day.num_days_from_ce()) + 1) * TIER
    }

    pub fn holding(record: &Record) -> Option<Self> {
        Self::of(record, 0).map(|(shelf, _)| shelf)
    }

    pub(super) fn of(record: &Record, seq: i64) -> Option<(Self, i64)> {
        let body = &record.body;
        // What the person stands behind comes before all else on its shelf.
        let seq_by_trust = seq + 4 * TIER * i64::from(record.confirmed);
        let newest_first = |tier: bool| i64::from(tier) * TIER + seq_by_trust;
        Some(match (body.kind, body.layer, &body.agent) {
            _ if body.is_snapshot() => (Self::Snapshots, -record.created_at.timestamp()),
            (_, Layer::Cold, _) => return None,
            (Kind::Reminder, _, None) => (Self::Reminders, seq),
            (_, layer, Some(agent)) => {
                (Self::Agent(agent.to_lowercase()), newest_first(layer == Layer::Core))
            }
            _ if body.is_pending_task() => {
                let urgency = body.due.map_or(0, |due| UNDATED - i64::from(due.num_days_from_ce()));
                (Self::Tasks, urgency * TIER + (TIER - 1 - seq))
            }
            (Kind::Rule | Kind::Preference, layer, _) => {
                // A rule that replaces another must be seen, or the old one lives on in habits.
                let replaces = !record.confirmed && body.linked(Relation::Supersedes).next().is_some();
                (Self::Rules, newest_first(replaces) + 2 * TIER * i64::from(layer == Layer::Core))
            }
            (_, layer, _) if body.state == Some(State::Refuted) => {
                (Self::Tried, newest_first(layer == Layer::Core))
            }
            (_, Layer::Core, _) => (Self::Core, seq_by_trust),
            (Kind::Decision, ..) => (Self::Decisions, seq),
            (Kind::Chain, ..) => (Self::Chains, seq),
            _ => (Self::Recent, seq),
        })
    }
}

impl Store {
    /// The highest `limit` slots within `ranks`, without records whose `from` is after `today`.
    pub fn shelf(
        &self,
        shelf: &Shelf,
        project: &ProjectId,
        ranks: &std::ops::Range<i64>,
        today: NaiveDate,
        limit: u32,
    ) -> Result<Vec<Slot>> {
        self.rows(
            "SELECT rank, n FROM records WHERE shelf = ? AND project = ? AND rank >= ? AND rank < ?
             AND (starts ISNULL OR starts <= ?) ORDER BY rank DESC LIMIT ?",
            params![shelf.name(), project.as_str(), ranks.start, ranks.end, today.to_string(), limit],
            |row| Ok(Slot { rank: row.get(0)?, row: super::Row(row.get(1)?) }),
        )
    }

    pub fn shelved(&self, shelf: &Shelf, project: &ProjectId) -> Result<usize> {
        self.tally(project, &shelf.name())
    }

    /// How many records of each shelf are in no brief today, as their date is to come or their days are over.
    pub fn out_of_season(&self, project: &ProjectId, today: NaiveDate) -> Result<Seasons> {
        let sql = "SELECT shelf FROM records WHERE project = ?1 AND starts NOTNULL AND shelf NOTNULL
        AND (starts > ?2 OR shelf = 'reminders' AND coalesce(ends, '') <= ?2)";
        let mut counts = BTreeMap::new();
        for shelf in self.rows(sql, [project.as_str(), &today.to_string()], |row| Ok(row.get(0)?))? {
            *counts.entry(shelf).or_default() += 1;
        }
        Ok(Seasons(counts))
    }

    pub(super) fn tally(&self, project: &ProjectId, name: &str) -> Result<usize> {
        let sql = "SELECT n FROM tallies WHERE project = ? AND name = ?";
        Ok(self.row(sql, [project.as_str(), name], |row| Ok(row.get::<_, u32>(0)? as usize))?.unwrap_or(0))
    }

    /// Reminders that are not over and start by `horizon`: those being shown, then the others, oldest first.
    pub fn reminders(
        &self,
        project: &ProjectId,
        (today, horizon): (NaiveDate, NaiveDate),
        limit: u32,
    ) -> Result<Vec<super::Row>> {
        self.rows(
            "SELECT n FROM records WHERE project = ?1 AND ends > ?2 AND starts <= ?4 ORDER BY ends, starts LIMIT ?3",
            params![project.as_str(), today.to_string(), limit, horizon.to_string()],
            |row| Ok(super::Row(row.get(0)?)),
        )
    }

    /// Snapshots of any project that were taken before `time`, in seconds since 1970.
    pub fn snapshots_before(&self, time: i64, limit: u32) -> Result<Vec<super::Row>> {
        let sql = "SELECT n FROM records WHERE shelf = 'snapshots' AND rank > ? LIMIT ?";
        self.rows(sql, params![-time, limit], |row| Ok(super::Row(row.get(0)?)))
    }
}
