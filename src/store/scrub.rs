//! Removing the text of purged records from wherever SQLite may have left it.

use std::path::PathBuf;

use super::maintain::remove_database;
use super::{Store, Transaction, check_version};
use crate::error::{Error, Result};
use crate::files;
use crate::record::Change;

impl Store {
    /// Leaves no trace of purged records in the file's free pages, the WAL or the backups.
    /// Returns what it could not clean. The caller holds the lock.
    pub fn scrub(&self, tombstones: &[Change]) -> Vec<String> {
        let mut missed = Vec::new();
        super::vectors::Vectors::erase(&self.home, tombstones.iter().map(|tombstone| &tombstone.record));
        if let Err(error) = self.compact() {
            missed.push(format!("the store's free space, until the next purge ({error})"));
        }
        let is_damaged_copy = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(super::recover::DAMAGED))
        };
        missed.extend(
            files::entries(&self.home.backups())
                .into_iter()
                .filter(is_damaged_copy)
                .map(|path| path.display().to_string()),
        );
        for path in Self::backups(&self.home) {
            let purge_in_backup = || {
                let backup = Self::at(&self.home, &path)?;
                check_version(&backup.connection)?;
                let transaction = Transaction::begin(&backup)?;
                tombstones.iter().try_for_each(|tombstone| transaction.append(tombstone.clone()))?;
                transaction.commit()?;
                backup.compact()
            };
            // A backup of another format cannot be edited, and the purge matters more than it does.
            if purge_in_backup().is_err() {
                remove_database(&path);
                missed.extend(path.exists().then(|| path.display().to_string()));
            }
        }
        missed
    }

    fn compact(&self) -> Result<()> {
        self.connection.execute_batch("VACUUM")?;
        match self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            0 => Ok(()),
            _ => Err(Error::Unavailable("another process is still reading the old text".to_owned())),
        }
    }
}
