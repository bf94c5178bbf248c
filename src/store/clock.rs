//! Whether to believe the clock, before something is done for good because of the date.

use chrono::NaiveDate;

use super::{Mark, Store, Transaction};
use crate::error::Result;

/// A date further than this from the last believed one counts only once a second day agrees with it.
const WILD_DAYS: i64 = 180;

#[derive(PartialEq)]
struct Days {
    believed: NaiveDate,
    /// Of the latest write, believed or not.
    latest: NaiveDate,
}

impl Days {
    fn believe(&self, today: NaiveDate) -> bool {
        let is_near = |day: NaiveDate| (today - day).num_days().abs() <= WILD_DAYS;
        is_near(self.believed) || (today > self.latest && is_near(self.latest))
    }
}

impl Store {
    fn noted_days(&self) -> Result<Option<Days>> {
        let read = |value: String| {
            let (believed, latest) = value.split_once(' ')?;
            Some(Days { believed: believed.parse().ok()?, latest: latest.parse().ok()? })
        };
        Ok(self.mark(Mark::STORE, &Mark::Clock)?.and_then(read))
    }

    /// For a store that has no note yet.
    fn days_by_log(&self) -> Result<Option<Days>> {
        let last = self.changes_after(self.last_seq()? - 1, None, 1)?.pop();
        Ok(last.map(|(_, change)| change.at.date_naive()).map(|day| Days { believed: day, latest: day }))
    }

    pub fn believes(&self, today: NaiveDate) -> Result<bool> {
        let days = match self.noted_days()? {
            Some(days) => Some(days),
            None => self.days_by_log()?,
        };
        Ok(days.is_none_or(|days| days.believe(today)))
    }
}

impl Transaction<'_> {
    pub fn note_day(&self, today: NaiveDate) -> Result<()> {
        let before = match self.noted_days()? {
            Some(days) if days.latest == today => return Ok(()),
            Some(days) => Some(days),
            None => self.days_by_log()?,
        };
        let believed = before.filter(|days| !days.believe(today)).map_or(today, |days| days.believed);
        self.set_mark(Mark::STORE, &Mark::Clock, &format!("{believed} {today}"))
    }
}
