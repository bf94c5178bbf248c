//! Removing the text of purged records from wherever SQLite may have left it.

use std::fs::File;

use super::maintain::remove_database;
use super::{Store, Transaction, check_version};
use crate::error::{Error, Result};
use crate::record::{Action, Change};

#[derive(Default)]
pub struct Scrubbed {
    /// Places that may still hold the text.
    pub missed: Vec<String>,
    /// Some of them could be cleaned by another try.
    pub is_unfinished: bool,
}

impl Scrubbed {
    fn put_off(&mut self, place: impl std::fmt::Display, cause: &Error) {
        self.missed.push(format!("{place}, until `okaeri doctor --fix` ({cause})"));
        self.is_unfinished = true;
    }
}

impl Store {
    /// Leaves no trace of purged records in the file's free pages, the WAL or the backups. The
    /// caller holds the lock. `tombstones` are purges, and versions whose secrets have been taken out.
    pub fn scrub(&self, tombstones: &[Change]) -> Scrubbed {
        let mut scrubbed = Scrubbed::default();
        super::vectors::Vectors::erase(&self.home, tombstones.iter().map(|tombstone| &tombstone.record));
        if let Err(error) = self.compact() {
            scrubbed.put_off("the store's free space", &error);
        }
        scrubbed
            .missed
            .extend(Self::damaged_copies(&self.home).iter().map(|path| path.display().to_string()));
        self.remove_unfinished_backups();
        for path in Self::backups(&self.home) {
            let made = path.metadata().and_then(|file| file.modified());
            let cleaned =
                Self::at(&self.home, &path).and_then(|backup| backup.take_tombstones(self, tombstones));
            // Backups are put in order by this time.
            let _ = made.and_then(|made| File::options().write(true).open(&path)?.set_modified(made));
            match cleaned {
                Ok(()) => {}
                // Such a backup cannot be edited, and the purge matters more than it does.
                Err(Error::NeedsUpgrade | Error::NewerFormat(_) | Error::Damaged(_)) => {
                    remove_database(&path);
                    scrubbed.missed.extend(path.exists().then(|| path.display().to_string()));
                }
                Err(error) => scrubbed.put_off(path.display(), &error),
            }
        }
        scrubbed
    }

    fn take_tombstones(&self, store: &Self, tombstones: &[Change]) -> Result<()> {
        check_version(&self.connection)?;
        let transaction = Transaction::begin(self)?;
        for purge in tombstones.iter().filter(|tombstone| tombstone.action == Action::Purge) {
            transaction.append(purge.clone())?;
        }
        transaction.replace_bodies(tombstones)?;
        for record in transaction.records_said()? {
            if tombstones.iter().any(|tombstone| tombstone.record == record) {
                transaction.set_sayings(&record, &store.sayings(&record)?)?;
            }
        }
        transaction.commit()?;
        self.compact()
    }

    fn compact(&self) -> Result<()> {
        self.connection.execute_batch("VACUUM")?;
        match self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            0 => Ok(()),
            _ => Err(Error::Unavailable("another process is still reading the old text".to_owned())),
        }
    }
}
