//! Opening and creating the database file.

use std::ffi::c_int;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, ffi};

use super::maintain;
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::home::file_system;
use crate::text::tokenizer;

/// `user_version` is the format times 1,000 plus the tokenizer's version, so that one read of
/// the file's header tells whether the tables and the index are both of today's make.
const FORMAT: i64 = 2;
pub const VERSION: i64 = FORMAT * 1_000 + tokenizer::VERSION;

/// Where the file may not be written, SQLite opens it for reading alone.
pub fn connect(path: &Path, patience: Duration) -> Result<Connection> {
    let connection = Connection::open_with_flags(
        path,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    connection.busy_timeout(patience)?;
    connection.set_prepared_statement_cache_capacity(64);
    // Otherwise a statement with `LIMIT ?` is compiled again each time that it runs.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    // A reader in a read-only sandbox can use the `-wal` and `-shm` files but cannot create them.
    control(&connection, ffi::SQLITE_FCNTL_PERSIST_WAL, 1);
    Ok(connection)
}

/// For the file controls whose argument is one `int`.
fn control(connection: &Connection, operation: c_int, mut value: c_int) -> c_int {
    // SAFETY: the handle is open, and these controls read and write one `int` during the call.
    unsafe {
        ffi::sqlite3_file_control(connection.handle(), c"main".as_ptr(), operation, (&raw mut value).cast())
    };
    value
}

/// Starts the transaction that all reads share.
pub fn connect_for_reading(path: &Path, patience: Duration) -> Result<Connection> {
    let connection = connect(path, patience)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    begin_reading(&connection)?;
    check_version(&connection).map(|()| connection)
}

pub fn begin_reading(connection: &Connection) -> Result<()> {
    // Reading a page again costs less than the fresh memory for keeping it.
    Ok(connection.execute_batch("PRAGMA cache_size = 24; BEGIN")?)
}

pub fn end_reading(connection: &Connection) -> Result<()> {
    if !connection.is_autocommit() {
        connection.execute_batch("ROLLBACK")?;
    }
    Ok(connection.execute_batch("PRAGMA cache_size = 500")?)
}

pub fn connect_for_writing(path: &Path, patience: Duration) -> Result<Connection> {
    let connection = connect(path, patience)?;
    turn_to_writing(&connection).map(|()| connection)
}

pub fn turn_to_writing(connection: &Connection) -> Result<()> {
    end_reading(connection)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    // With a size limit of 0 the WAL is emptied at close. That costs a writer two flushes, and spares
    // the many readers after it a replay. The limit on its pages is for long jobs, and all writers
    // share it so that a hook is seldom the one that copies them.
    Ok(connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 0; PRAGMA secure_delete = ON;
         PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 8192",
    )?)
}

/// The file appears whole or not at all, so an empty `memory.db` always means damage.
pub fn create(path: &Path) -> Result<()> {
    let draft = path.with_extension("new");
    maintain::remove_database(&draft);
    maintain::remove_database(path);
    files::open_disposable(&draft).at("create", &draft)?;
    let connection = Connection::open(&draft)?;
    connection.execute_batch("BEGIN")?;
    create_tables(&connection)?;
    connection.execute_batch("COMMIT")?;
    // SQLite would not refuse a WAL there, though its shared memory does not work across machines.
    if file_system::shared_sort(&draft).is_none() {
        let _ = connection.query_row("PRAGMA journal_mode = WAL", [], |_| Ok(()));
    }
    drop(connection);
    std::fs::rename(&draft, path).at("create", path)
}

pub fn empty() -> Result<Connection> {
    let connection = Connection::open_in_memory()?;
    create_tables(&connection).map(|()| connection)
}

fn create_tables(connection: &Connection) -> Result<()> {
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.execute_batch(include_str!("derived.sql"))?;
    Ok(connection.pragma_update(None, "user_version", VERSION)?)
}

/// Whether the store was written before the person's confirmations were noted beside the log.
pub fn is_format_1(connection: &Connection) -> bool {
    connection
        .query_row("PRAGMA user_version", [], |row| row.get(0))
        .is_ok_and(|version: i64| version / 1_000 == 1)
}

pub fn check_version(connection: &Connection) -> Result<()> {
    match connection.query_row("PRAGMA user_version", [], |row| row.get(0))? {
        VERSION => Ok(()),
        ..=0 => Err(Error::Damaged("memory.db is empty, or is not an okaeri store".to_owned())),
        version if version > VERSION => Err(Error::NewerFormat(version)),
        _ => Err(Error::NeedsUpgrade),
    }
}

/// `false` too if `doctor` has put another file in the place of the open one.
pub fn can_write(connection: &Connection) -> Result<bool> {
    Ok(!connection.is_readonly(rusqlite::MAIN_DB)?
        && control(connection, ffi::SQLITE_FCNTL_HAS_MOVED, 0) == 0)
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::*;
        let next_step = match error.sqlite_error_code() {
            Some(DatabaseBusy | DatabaseLocked) => "another program is holding it; try again",
            Some(DiskFull) => "free some disk space and try again",
            Some(ReadOnly | CannotOpen | PermissionDenied) => {
                "it is read-only or out of reach; check its permissions (in a sandbox, use the okaeri MCP tools)"
            }
            Some(SystemIoFailure) => "check the disk and its free space, then run `okaeri doctor`",
            _ => return Self::Damaged(error.to_string()),
        };
        Self::Unavailable(format!("cannot use the store ({error}): {next_step}"))
    }
}
