//! The records that a brief chooses among, by shelf and best first.

use std::ops::Range;

use crate::error::Result;
use crate::memory::{Memory, Row, Stored};
use crate::record::{ProjectId, Record, Shelf};
use crate::store::{Mark, Seasons};

/// The shelves of the project and of the user's own space, as they stand today.
pub struct Shelves<'a> {
    memory: &'a Memory,
    projects: Vec<(ProjectId, Seasons)>,
}

#[derive(Default)]
pub struct Shelved {
    /// For [`Memory::record_at`]: most are never read.
    pub rows: Vec<Row>,
    /// How many the whole shelf holds.
    pub total: usize,
}

impl Shelves<'_> {
    /// The highest within `ranks`, at most `limit` of each project.
    pub fn top(&self, shelf: &Shelf, ranks: &Range<i64>, limit: u32) -> Result<Shelved> {
        let store = &self.memory.store;
        let today = self.memory.today();
        let mut shelved = Shelved::default();
        let mut slots = Vec::new();
        for (project, out_of_season) in &self.projects {
            let count = store.shelved(shelf, project)?.saturating_sub(out_of_season.of(shelf));
            shelved.total += count;
            if *shelf == Shelf::Reminders {
                shelved.rows.extend(store.reminders(project, (today, today), limit)?);
            } else if count > 0 {
                slots.extend(store.shelf(shelf, project, ranks, today, limit)?);
            }
        }
        slots.sort();
        shelved.rows.extend(slots.iter().rev().map(|slot| slot.row));
        Ok(shelved)
    }
}

impl Memory {
    pub fn shelves(&self) -> Result<Shelves<'_>> {
        let mut projects = Vec::new();
        for project in self.visible() {
            let out_of_season = self.store.out_of_season(&project, self.today())?;
            projects.push((project, out_of_season));
        }
        Ok(Shelves { memory: self, projects })
    }

    pub fn record_at(&self, row: Row) -> Result<Option<Stored>> {
        self.store.record_at(row)
    }

    /// Whether showing a reminder today starts its days.
    pub fn is_first_showing(&self, reminder: &Record, is_attended: bool) -> Result<bool> {
        self.store.is_first_showing(reminder, &Mark::first_shown(is_attended), self.today())
    }

    /// Whether a reminder has had its days in sessions that nobody watches.
    pub fn is_over_unattended(&self, reminder: &Record) -> Result<bool> {
        let shown = self.store.reminder_mark(reminder, &Mark::FirstShownUnattended)?;
        Ok(shown.and_then(|shown| reminder.body.reminder_end(shown)).is_some_and(|end| end <= self.today()))
    }
}
