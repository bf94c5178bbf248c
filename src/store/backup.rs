//! Copies of the store: one a day, and one before an upgrade.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use chrono::NaiveDate;

use super::Store;
use super::maintain::remove_database;
use crate::error::{AtPath, Result};
use crate::files;
use crate::home::Home;

const DAILY: &str = "daily-";
const DAILY_BACKUPS: usize = 3;
const UNFINISHED: &str = "new";

impl Store {
    /// Copies the store to `backups/NAME.db`.
    pub fn back_up(&self, name: &str) -> Result<()> {
        let path = self.home.backups().join(format!("{name}.db"));
        let draft = path.with_extension(UNFINISHED);
        self.remove_unfinished_backups();
        files::open_disposable(&draft).at("create", &draft)?;
        self.connection.backup(rusqlite::MAIN_DB, &draft, None::<fn(rusqlite::backup::Progress)>)?;
        remove_database(&path);
        fs::rename(&draft, &path).at("create", &path)
    }

    /// What a process left that ended in the middle of a copy. The caller holds the lock.
    pub(super) fn remove_unfinished_backups(&self) {
        for path in files::entries(&self.home.backups()) {
            if path.extension().is_some_and(|extension| extension == UNFINISHED) {
                remove_database(&path);
            }
        }
    }

    /// Makes the day's backup unless there is one, and keeps the last few. A damaged store never
    /// takes the place of a sound backup, nor a new store that of a lost one.
    pub fn roll_backup(&mut self, today: NaiveDate) -> Result<()> {
        let name = format!("{DAILY}{today}");
        let is_done = |store: &Self| store.home.backups().join(format!("{name}.db")).exists();
        if is_done(self) || self.last_seq()? == 0 || !self.integrity_faults()?.is_empty() {
            return Ok(());
        }
        // A purge must not slip in between the copy and its getting a name.
        let lock = self.lock()?;
        if !is_done(self) {
            self.back_up(&name)?;
        }
        drop(lock);
        let is_daily =
            |path: &&PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(DAILY));
        let backups = Self::backups(&self.home);
        let own = backups.iter().rev().filter(is_daily).filter(|path| !self.has_lost(path));
        // Comparing them takes long, so writers have their turn meanwhile.
        let old: Vec<_> = own.skip(DAILY_BACKUPS).collect();
        let _lock = self.lock()?;
        old.into_iter().for_each(|path| remove_database(path));
        Ok(())
    }

    /// Oldest first.
    pub fn backups(home: &Home) -> Vec<PathBuf> {
        let mut backups = files::entries(&home.backups());
        backups.retain(|path| path.extension().is_some_and(|extension| extension == "db"));
        // One that a wrong clock has dated in the future must not pass for the newest from then on.
        let latest = SystemTime::now() + Duration::from_secs(24 * 3_600);
        let made = |path: &PathBuf| fs::metadata(path).and_then(|file| file.modified()).ok();
        backups.sort_by_cached_key(|path| made(path).filter(|made| *made < latest));
        backups
    }

    /// The newest backup of a store that this one has replaced, as after `memory.db` was deleted.
    pub fn lost_backup(&self) -> Option<PathBuf> {
        Self::backups(&self.home).into_iter().rfind(|path| self.has_lost(path))
    }

    /// No change is ever deleted, so a backup with one that is not here is of another store. Its first
    /// changes prove nothing, as a team or an archive may have brought them back.
    fn has_lost(&self, backup: &Path) -> bool {
        let compare = || -> Result<bool> {
            let backup = Self::at(&self.home, backup)?;
            let mut ids = backup.connection.prepare("SELECT id FROM changes")?;
            for id in ids.query_and_then([], |row| super::id(row, 0))? {
                if !self.has_change(&id?)? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        compare().unwrap_or(false)
    }

    /// Whether the store is empty and yet has a backup, as after `memory.db` was deleted.
    pub fn was_lost(&self) -> Result<bool> {
        Ok(self.last_seq()? == 0 && !Self::backups(&self.home).is_empty())
    }
}
