//! Checking the store, and mending it.

use std::path::PathBuf;

use crate::error::Result;
use crate::files;
use crate::home::Home;
use crate::memory::Memory;
pub use crate::store::recover::Recovered;
use crate::store::{Store, spool};

/// Of a store that is sound and can be written.
pub struct Health {
    pub changes: usize,
    pub took_in_spool: bool,
    /// `false` where the file system calls for the rollback journal.
    pub has_wal: bool,
}

pub struct Rebuilt {
    pub records: usize,
    pub were_equal: bool,
}

/// The files beside the store, which can be listed whatever its own state.
pub struct Beside {
    pub newest_backup: Option<PathBuf>,
    pub damaged_copies: Vec<PathBuf>,
    /// How many captures wait in the spool, and those that cannot be understood.
    pub spooled: usize,
    pub unreadable_captures: Vec<PathBuf>,
}

pub fn beside(home: &Home) -> Beside {
    let mut unreadable_captures = files::entries(&home.spool());
    unreadable_captures.retain(|path| path.extension().is_some_and(|extension| extension == "bad"));
    Beside {
        newest_backup: Store::backups(home).pop(),
        damaged_copies: Store::damaged_copies(home),
        spooled: spool::waiting(home).len(),
        unreadable_captures,
    }
}

/// Derives every table from the log again.
pub fn rebuild(home: &Home) -> Result<Rebuilt> {
    let (records, were_equal) = Store::open_upgraded(home)?.rebuild()?;
    Ok(Rebuilt { records, were_equal })
}

/// Makes a sound store of a damaged one, which is kept under `label`.
pub fn recover(home: &Home, from_backup: bool, label: &str) -> Result<Recovered> {
    Store::recover(home, from_backup, label)
}

impl Memory {
    /// Also takes in all that waits in the spool.
    pub fn check_health(&mut self) -> Result<Health> {
        self.store.ensure_sound()?;
        // Taking the lock shows that a write would get it.
        if self.home().database().exists() {
            self.store.lock()?;
        }
        let waiting = spool::waiting(self.home()).len();
        for _ in 0..waiting {
            self.take_in_spool()?;
        }
        Ok(Health {
            changes: self.position()? as usize,
            took_in_spool: waiting > 0,
            has_wal: self.store.has_wal()?,
        })
    }

    /// The newest backup of a store that this one has replaced.
    pub fn lost_backup(&self) -> Option<PathBuf> {
        self.store.lost_backup()
    }

    /// Whether the store is empty and yet has a backup.
    pub fn was_lost(&self) -> Result<bool> {
        self.store.was_lost()
    }
}
