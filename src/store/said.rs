//! The times that the person said what a record says.

use super::{Mark, Store, Transaction, to_json};
use crate::error::Result;
use crate::record::{ProjectId, RecordId, Saying};

impl Store {
    /// Oldest first.
    pub fn sayings(&self, record: &RecordId) -> Result<Vec<Saying>> {
        let mark = self.mark(record.as_str(), &Mark::Said)?;
        Ok(mark.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
    }

    /// The records of every project that have any.
    pub fn records_said(&self) -> Result<Vec<RecordId>> {
        self.rows("SELECT owner FROM marks WHERE name = ?", [Mark::Said.name()], |row| super::id(row, 0))
    }

    /// The best `limit` of a project's unconfirmed lessons that have tags, with those.
    pub fn lesson_topics(&self, project: &ProjectId, limit: u32) -> Result<Vec<(super::Row, Vec<String>)>> {
        let sql = "SELECT n, doc -> '$.body.tags' AS tags FROM records
            WHERE shelf = 'lessons' AND project = ? AND tags NOTNULL ORDER BY rank DESC LIMIT ?";
        self.rows(sql, rusqlite::params![project.as_str(), limit], |row| {
            Ok((super::Row(row.get(0)?), super::from_json(row, 1)?))
        })
    }
}

impl Transaction<'_> {
    pub fn set_sayings(&self, record: &RecordId, sayings: &[Saying]) -> Result<()> {
        if sayings.is_empty() {
            self.remove_mark(record.as_str(), &Mark::Said)?;
            return self.refresh(record);
        }
        self.mark_record(record, &Mark::Said, &to_json(&sayings))
    }
}
