//! Upgrading, rebuilding and checking the store. None of it is for hooks.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use rusqlite::types::Value;

use super::{Access, PATIENCE, Store, Transaction, VERSION, check_version, connect_for_writing};
use crate::error::{Error, Result};
use crate::home::{Home, lock};

const DERIVED_TABLES: [&str; 6] = ["records", "links", "tallies", "passages", "runs", "postings"];

/// A database file and the files that SQLite keeps beside it.
pub(super) fn with_sidecars(path: &Path) -> [PathBuf; 4] {
    ["", "-wal", "-shm", "-journal"].map(|suffix| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        name.into()
    })
}

pub(super) fn remove_database(path: &Path) {
    for file in with_sidecars(path) {
        let _ = fs::remove_file(file);
    }
}

impl Store {
    pub(super) fn at(home: &Home, path: &Path) -> Result<Self> {
        Ok(Self::over(connect_for_writing(path, PATIENCE)?, home, PATIENCE, Access::Writing))
    }

    /// Backs up an older store and derives its tables afresh. Of processes that race, one does it.
    pub(super) fn upgrade(home: &Home) -> Result<()> {
        let _lock = lock::exclusive(&home.lock(), PATIENCE * 15)?;
        let store = Self::at(home, &home.database())?;
        match check_version(&store.connection) {
            Err(Error::NeedsUpgrade) => {}
            other => return other,
        }
        let version: i64 = store.connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
        store.back_up(&format!("format-{version}"))?;
        store.mirror_off_switches()?;
        if crate::home::file_system::shared_sort(home.folder()).is_some() {
            // This fails while another process has the store open, and `doctor` then names the folder.
            let _ = store.connection.query_row("PRAGMA journal_mode = DELETE", [], |_| Ok(()));
        }
        let transaction = Transaction::begin(&store)?;
        transaction.derive_all()?;
        if super::connection::is_format_1(&store.connection) {
            transaction.confirm_from_log()?;
        }
        store.connection.pragma_update(None, "user_version", VERSION)?;
        transaction.commit()
    }

    /// `false` where the file system calls for the rollback journal.
    pub fn has_wal(&self) -> Result<bool> {
        Ok(self.connection.query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0))? != "delete")
    }

    /// What SQLite finds wrong with the file; empty if nothing.
    pub fn integrity_faults(&self) -> Result<Vec<String>> {
        let mut faults = self.rows("PRAGMA integrity_check(5)", [], |row| Ok(row.get::<_, String>(0)?))?;
        faults.retain(|fault| fault != "ok");
        Ok(faults)
    }

    pub fn ensure_sound(&self) -> Result<()> {
        self.integrity_faults()?.into_iter().next().map_or(Ok(()), |fault| Err(Error::Damaged(fault)))
    }

    /// Derives the tables afresh. Returns how many records there are, and whether nothing changed.
    pub fn rebuild(mut self) -> Result<(usize, bool)> {
        self.ensure_sound()?;
        let lock = self.lock()?;
        let transaction = self.begin(&lock)?;
        let before = transaction.derived_digest().ok();
        let records = transaction.derive_all()?;
        let were_equal = before == Some(transaction.derived_digest()?);
        transaction.commit().map(|()| (records, were_equal))
    }

    /// A hash of the derived tables that leaves out row numbers, so a rebuild can be compared.
    pub fn derived_digest(&self) -> Result<u64> {
        let mut sum = 0u64;
        let mut add = |line: String| {
            let mut hasher = DefaultHasher::new();
            line.hash(&mut hasher);
            sum = sum.wrapping_add(hasher.finish());
        };
        for sql in [
            "SELECT id, project, kind, layer, scope, rivals, seq, whole, live, waits, fires, shelf, rank, starts, ends, fingerprint, fact_key, source, doc FROM records",
            "SELECT * FROM links",
            "SELECT * FROM tallies WHERE n != 0",
        ] {
            let mut statement = self.connection.prepare(sql)?;
            let columns = statement.column_count();
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                add(format!(
                    "{:?}",
                    (0..columns).map(|column| row.get(column)).collect::<Result<Vec<Value>, _>>()?
                ));
            }
        }
        self.index_lines(add)?;
        Ok(sum)
    }
}

impl Transaction<'_> {
    /// Derives every table from the log again, and returns how many records the log holds.
    pub fn derive_all(&self) -> Result<usize> {
        for table in DERIVED_TABLES {
            self.connection.execute_batch(&format!("DROP TABLE IF EXISTS {table}"))?;
        }
        self.connection.execute_batch(include_str!("derived.sql"))?;
        self.has_touched_triggers.set(true);
        let records = self.logged_records()?;
        records.iter().try_for_each(|record| self.derive(record))?;
        Ok(records.len())
    }
}
