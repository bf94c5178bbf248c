//! SQLite or PostgreSQL behind one small interface, with a pool of connections.

use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use postgres::types::{ToSql, Type};
use rusqlite::types::ValueRef;

use crate::error::{AtPath, Error, Result};
use crate::files;

const FORMAT: i64 = 1;
const CONNECTIONS: usize = 8;
/// How long a purge waits for readers of the old text, and how often it tries again after that.
const SCRUB_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub enum Parameter<'a> {
    Text(&'a str),
    Number(i64),
}

/// A row's values as text.
pub type Row = Vec<String>;

pub enum Sql {
    Sqlite(rusqlite::Connection),
    Postgres(Box<postgres::Client>),
}

pub struct Database {
    address: String,
    /// The idle connections, and how many are in use.
    pool: Mutex<(Vec<Sql>, usize)>,
    returned: Condvar,
    /// SQLite's own waiting is by polling, and would starve a writer under load.
    sqlite_writer: Mutex<()>,
    /// Held by the thread that goes on trying to clear the WAL. Each purge's thread has its turn.
    scrubber: Arc<Mutex<()>>,
}

fn postgres_error(error: postgres::Error) -> Error {
    // The detail of an error can quote a row, so only its first line is kept.
    let cause = error.as_db_error().map(|error| error.message().to_owned());
    let cause = cause.or_else(|| std::error::Error::source(&error).map(ToString::to_string));
    Error::Unavailable(format!(
        "PostgreSQL failed ({}); check that it is up, and --database",
        cause.unwrap_or(error.to_string())
    ))
}

fn sqlite_error(error: rusqlite::Error) -> Error {
    Error::Unavailable(format!("SQLite failed ({error}); check the file that --database names, and its disk"))
}

impl Sql {
    /// Parameters are written `$1`, `$2`.
    pub fn rows(&mut self, sql: &str, parameters: &[Parameter]) -> Result<Vec<Row>> {
        match self {
            Self::Sqlite(connection) => {
                let values = parameters.iter().map(|parameter| match *parameter {
                    Parameter::Text(text) => rusqlite::types::Value::Text(text.to_owned()),
                    Parameter::Number(number) => number.into(),
                });
                let text = |value: ValueRef| {
                    value.as_i64().map_or_else(
                        |_| value.as_str().unwrap_or_default().to_owned(),
                        |number| number.to_string(),
                    )
                };
                let read = |row: &rusqlite::Row| {
                    (0..row.as_ref().column_count()).map(|at| row.get_ref(at).map(text)).collect()
                };
                let mut statement =
                    connection.prepare_cached(&sql.replace('$', "?")).map_err(sqlite_error)?;
                statement
                    .query_map(rusqlite::params_from_iter(values), read)
                    .and_then(Iterator::collect)
                    .map_err(sqlite_error)
            }
            Self::Postgres(client) => {
                let values = parameters.iter().map(|parameter| match parameter {
                    Parameter::Text(text) => (text as &(dyn ToSql + Sync), Type::TEXT),
                    Parameter::Number(number) => (number as _, Type::INT8),
                });
                let rows = client.query_typed(sql, &values.collect::<Vec<_>>()).map_err(postgres_error)?;
                let text = |row: &postgres::Row, at| {
                    row.try_get::<_, i64>(at).map(|number| number.to_string()).or_else(|_| row.try_get(at))
                };
                rows.iter()
                    .map(|row| (0..row.len()).map(|at| text(row, at).map_err(postgres_error)).collect())
                    .collect()
            }
        }
    }

    /// The first value of each row, for parameters that are all text.
    pub fn column(&mut self, sql: &str, parameters: &[&str]) -> Result<Vec<String>> {
        let parameters: Vec<Parameter> = parameters.iter().map(|text| Parameter::Text(text)).collect();
        Ok(self.rows(sql, &parameters)?.into_iter().filter_map(|row| row.into_iter().next()).collect())
    }

    /// Inserts rows of `width` values, many to a statement, passing over those that are there.
    pub fn insert(&mut self, table: &str, width: usize, values: &[Parameter]) -> Result<()> {
        for values in values.chunks(width * 100) {
            let rows: Vec<String> = (0..values.len() / width)
                .map(|row| format!("({})", places(row * width + 1, width)))
                .collect();
            self.rows(
                &format!("INSERT INTO {table} VALUES {} ON CONFLICT DO NOTHING", rows.join(", ")),
                values,
            )?;
        }
        Ok(())
    }

    fn batch(&mut self, sql: &str) -> Result<()> {
        match self {
            Self::Sqlite(connection) => connection.execute_batch(sql).map_err(sqlite_error),
            Self::Postgres(client) => client.batch_execute(sql).map_err(postgres_error),
        }
    }
}

/// `$first, ...`, `count` of them.
pub fn places(first: usize, count: usize) -> String {
    (first..first + count).map(|number| format!("${number}")).collect::<Vec<_>>().join(", ")
}

impl Database {
    /// Creates the tables if they are missing. Replicas may do so at the same moment.
    pub fn open(address: &str) -> Result<Self> {
        let database = Self {
            address: address.to_owned(),
            pool: Mutex::default(),
            returned: Condvar::new(),
            sqlite_writer: Mutex::default(),
            scrubber: Arc::default(),
        };
        database.write(|sql| {
            let has_tables = match sql {
                Sql::Sqlite(_) => "SELECT name FROM sqlite_schema WHERE name = 'format'",
                Sql::Postgres(_) => {
                    sql.batch("SELECT pg_advisory_xact_lock(7410)")?;
                    "SELECT tablename::text FROM pg_tables WHERE tablename = 'format' AND schemaname = current_schema()"
                }
            };
            if sql.column(has_tables, &[])?.is_empty() {
                sql.batch(include_str!("schema.sql"))?;
                sql.insert("format", 1, &[Parameter::Number(FORMAT)])?;
            }
            match sql.column("SELECT version FROM format", &[])?.pop().and_then(|version| version.parse().ok()) {
                Some(FORMAT) => Ok(()),
                _ => Err(Error::invalid("the database is from a newer okaeri-server, and was left untouched; upgrade this one")),
            }
        })?;
        Ok(database)
    }

    pub fn is_postgres(&self) -> bool {
        ["postgres://", "postgresql://"].iter().any(|scheme| self.address.starts_with(scheme))
    }

    fn connect(&self) -> Result<Sql> {
        if self.is_postgres() {
            let mut config: postgres::Config = self.address.parse().map_err(postgres_error)?;
            if config.get_ssl_mode() == postgres::config::SslMode::Require {
                return Err(Error::invalid(
                    "okaeri-server has no TLS to PostgreSQL; use a Unix socket, a private network or a tunnel, and leave out sslmode",
                ));
            }
            let mut client = config
                .connect_timeout(Duration::from_secs(10))
                .connect(postgres::NoTls)
                .map_err(postgres_error)?;
            // A replica that hangs must not hold a project's lock for good.
            let settings = "SET idle_in_transaction_session_timeout = '30s'; SET default_transaction_isolation = 'read committed'";
            client.batch_execute(settings).map_err(postgres_error)?;
            return Ok(Sql::Postgres(Box::new(client)));
        } else if self.address.contains("://") {
            return Err(Error::invalid("--database is a file's path, or a URL that starts with postgres://"));
        }
        let path = Path::new(&self.address);
        // Closing a second handle of the file would drop this process's SQLite locks on it.
        if !path.exists() {
            files::open_disposable(path).at("create", path)?;
        }
        let connection = rusqlite::Connection::open(path).map_err(sqlite_error)?;
        connection.busy_timeout(Duration::from_secs(20)).map_err(sqlite_error)?;
        let mut sql = Sql::Sqlite(connection);
        sql.batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")?;
        Ok(sql)
    }

    pub fn read<T>(&self, work: impl FnOnce(&mut Sql) -> Result<T>) -> Result<T> {
        let pool = self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        let mut pool = self
            .returned
            .wait_while(pool, |(_, busy)| *busy == CONNECTIONS)
            .unwrap_or_else(PoisonError::into_inner);
        pool.1 += 1;
        let (idle, mut lease) = (pool.0.pop(), Lease(self, None));
        drop(pool);
        let mut sql = idle.map_or_else(|| self.connect(), Ok)?;
        let outcome = work(&mut sql);
        match &outcome {
            // When the database has restarted, the other connections are dead too.
            Err(error) if !error.is_refusal() => {
                self.pool.lock().unwrap_or_else(PoisonError::into_inner).0.clear()
            }
            _ => lease.1 = Some(sql),
        }
        outcome
    }

    /// Runs `work` in one transaction.
    pub fn write<T>(&self, work: impl FnOnce(&mut Sql) -> Result<T>) -> Result<T> {
        let _turn = (!self.is_postgres()).then(|| self.sqlite_writer.lock());
        self.read(|sql| {
            sql.batch(if self.is_postgres() { "BEGIN" } else { "BEGIN IMMEDIATE" })?;
            match work(sql) {
                Ok(outcome) => sql.batch("COMMIT").map(|()| outcome),
                Err(error) => sql.batch("ROLLBACK").and(Err(error)),
            }
        })
    }

    /// After a purge: clears the old rows out of SQLite's WAL, or frees them in PostgreSQL.
    /// `false` if another program is still reading them; they then go as soon as it has finished.
    pub fn scrub(&self) -> Result<bool> {
        if self.is_postgres() {
            return self.read(|sql| sql.batch("VACUUM changes")).map(|()| true);
        }
        let _turn = self.sqlite_writer.lock();
        if clear_wal(&self.address, SCRUB_PATIENCE)? {
            return Ok(true);
        }
        let address = self.address.clone();
        let scrubber = self.scrubber.clone();
        std::thread::spawn(move || {
            let _turn = scrubber.lock();
            while !clear_wal(&address, Duration::ZERO).unwrap_or(false) {
                std::thread::sleep(SCRUB_PATIENCE);
            }
        });
        Ok(false)
    }
}

/// A checkpoint that a reader blocks is no error: it says so in its row.
fn clear_wal(path: &str, patience: Duration) -> Result<bool> {
    let clear = || {
        let connection = rusqlite::Connection::open(path)?;
        connection.busy_timeout(patience)?;
        connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))
    };
    clear().map(|is_blocked| !is_blocked).map_err(sqlite_error)
}

/// Gives a place in the pool back, even after a panic.
struct Lease<'a>(&'a Database, Option<Sql>);

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut pool = self.0.pool.lock().unwrap_or_else(PoisonError::into_inner);
        pool.0.extend(self.1.take());
        pool.1 -= 1;
        self.0.returned.notify_one();
    }
}
