//! `sessions.db`: the archive of past conversations. It has a lock of its own, so that nothing done
//! here holds up a write to memory.

mod erase;
mod exclusions;
mod files;
mod ids;
mod read;
mod salvage;
mod terms;
mod write;

use std::fs::File;
use std::time::Duration;

pub use erase::purge_texts;
pub use exclusions::{Exclusion, Exclusions};
pub use files::{FileRow, PlaceRow, Reading, Stamp};
pub use ids::{MOST_TURNS, PassageId, TurnId, pieces};
pub use read::{KeptTurn, SessionRow, TypedTurn};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, Params};
pub use salvage::salvage;
pub use write::{Editor, NewTurn};

use super::{connection, maintain};
use crate::error::{AtPath, Error, Result};
use crate::home::{Home, file_system, lock};
use crate::text::tokenizer;

/// `user_version` is the format times 1,000 plus the tokenizer's version, as in the store.
const FORMAT: i64 = 1;
const VERSION: i64 = FORMAT * 1_000 + tokenizer::VERSION;
const BUSY: Duration = Duration::from_secs(5);
/// How long an erasure waits for the indexer.
pub const ERASURE_PATIENCE: Duration = Duration::from_secs(60);

pub struct Archive {
    connection: Connection,
    home: Home,
}

/// The right to write. Whoever has it may keep it for a whole first indexing.
pub struct ArchiveLock {
    _file: File,
}

impl ArchiveLock {
    pub fn take(home: &Home, patience: Duration) -> Result<Self> {
        crate::files::private_dir(home.folder()).at("create", home.folder())?;
        Ok(Self { _file: lock::exclusive(&home.sessions_lock(), patience)? })
    }
}

impl Archive {
    /// `None` until the person has started it.
    pub fn open(home: &Home) -> Result<Option<Self>> {
        let path = home.sessions();
        if !path.try_exists().at("read", &path)? {
            return Ok(None);
        }
        let connection = connection::connect(&path, BUSY).map_err(own_error)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let archive = Self { connection, home: home.clone() };
        // Reading a page again costs less than the fresh memory for keeping it.
        archive.run("PRAGMA cache_size = 24")?;
        match archive.version()? / 1_000 {
            FORMAT => Ok(Some(archive)),
            ..FORMAT => Err(damaged("it is empty, or is no archive of sessions")),
            newer => Err(Error::Invalid(format!(
                "sessions.db has format {newer}, written by a newer okaeri, and was left untouched; upgrade okaeri"
            ))),
        }
    }

    /// The file appears whole or not at all.
    pub fn create(home: &Home, _: &ArchiveLock) -> Result<()> {
        let path = home.sessions();
        if path.exists() {
            return Ok(());
        }
        maintain::remove_database(&path);
        let draft = Self::draft(home)?;
        drop(draft);
        std::fs::rename(path.with_extension("new"), &path).at("create", &path)
    }

    fn draft(home: &Home) -> Result<Self> {
        let path = home.sessions().with_extension("new");
        maintain::remove_database(&path);
        crate::files::open_disposable(&path).at("create", &path)?;
        let draft = Self { connection: Connection::open(&path)?, home: home.clone() };
        let tables = include_str!("schema.sql");
        draft.run(&format!("BEGIN; {tables} {} PRAGMA user_version = {VERSION}; COMMIT", terms::TABLES))?;
        if file_system::shared_sort(&path).is_none() {
            draft.run("PRAGMA journal_mode = WAL")?;
        }
        Ok(draft)
    }

    fn version(&self) -> Result<i64> {
        Ok(self.row("PRAGMA user_version", [], |row| row.get(0))?.unwrap_or(0))
    }

    /// Whether the index was made by another version of the tokenizer.
    pub fn has_other_terms(&self) -> Result<bool> {
        Ok(self.version()? != VERSION)
    }

    /// An error unless SQLite finds the tables and the index sound.
    pub fn check(&self) -> Result<()> {
        match self.row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))? {
            Some(verdict) if verdict != "ok" => Err(damaged(&verdict)),
            _ => Ok(()),
        }
    }

    /// Runs `reads` on one moment of the file.
    pub fn at_one_moment<T>(&self, reads: impl FnOnce() -> Result<T>) -> Result<T> {
        self.run("BEGIN")?;
        let outcome = reads();
        self.run("ROLLBACK").and(outcome)
    }

    fn run(&self, statements: &str) -> Result<()> {
        self.connection.execute_batch(statements).map_err(own_error)
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.connection
            .prepare_cached(sql)
            .and_then(|mut statement| statement.execute(params))
            .map_err(own_error)
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let query = || self.connection.prepare_cached(sql)?.query_map(params, read)?.collect();
        let rows: rusqlite::Result<Vec<T>> = query();
        rows.map_err(own_error)
    }

    /// For a query that gives one row at most.
    fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.rows(sql, params, read)?.pop())
    }
}

fn damaged(cause: &str) -> Error {
    Error::DamagedArchive(cause.to_owned())
}

fn own_error(error: impl Into<Error>) -> Error {
    match error.into() {
        Error::Damaged(cause) => damaged(&cause),
        other => other,
    }
}
