//! Keeping the note of which version of a record the person stands behind.

use super::{Mark, Store, Transaction};
use crate::error::Result;
use crate::record::{Change, ChangeId, Kind, Origin, RecordId, Relation};

impl Store {
    pub fn confirmed_change(&self, record: &RecordId) -> Result<Option<ChangeId>> {
        let mark = self.mark(record.as_str(), &Mark::Confirmed)?;
        Ok(mark.and_then(|change| change.try_into().ok()))
    }
}

impl Transaction<'_> {
    /// For a record that is about to be written, and so derived.
    pub fn note_confirmed(&self, record: &RecordId, change: Option<&ChangeId>) -> Result<()> {
        match change {
            Some(change) => self.set_mark(record.as_str(), &Mark::Confirmed, change.as_str()),
            None => self.remove_mark(record.as_str(), &Mark::Confirmed),
        }
    }

    /// Changes the note, and all that follows from it.
    pub fn set_confirmed(&self, record: &RecordId, change: Option<&ChangeId>) -> Result<()> {
        self.settle()?;
        self.note_confirmed(record, change)?;
        self.derive(record)?;
        self.refresh_replacements(record)
    }

    /// Whether they wait for the person depends on the record that they would replace.
    pub fn refresh_replacements(&self, record: &RecordId) -> Result<()> {
        self.linking(record, Relation::Supersedes)?.iter().try_for_each(|newer| self.refresh(newer))
    }

    /// Format 1 had no such notes. Each live record stays as it is, and is confirmed if the log
    /// shows that the person wrote or confirmed it. The derived tables must be current.
    pub(super) fn confirm_from_log(&self) -> Result<()> {
        let sql = "SELECT id FROM records WHERE waits AND live";
        for id in self.rows(sql, [], |row| super::id::<RecordId>(row, 0))? {
            let lineage = self.lineage(&id)?;
            let Some(record) = lineage.current() else { continue };
            if self.confirmed_change(&id)?.is_none() && lineage.vouched(is_persons).contains(&record.change) {
                self.set_confirmed(&id, Some(&record.change))?;
            }
        }
        Ok(())
    }
}

/// A rule that the person edited in exported Markdown came in as an import, without the flag.
fn is_persons(change: &Change) -> bool {
    let is_edited_file = |body: &crate::record::Body| body.kind == Kind::Rule && body.imported_from.is_none();
    match change.origin {
        Origin::Human => true,
        Origin::Import => change.body.as_ref().is_some_and(is_edited_file),
        Origin::Agent | Origin::Capture | Origin::Team | Origin::Learned => false,
    }
}
