//! The records' vectors. They are derived, so they have a file of their own, written without the
//! writer's lock and without flushing; deleting it loses nothing.

use std::ops::Range;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, params};

use super::{connect, maintain};
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::home::Home;
use crate::record::{ChangeId, ProjectId, RecordId};
use crate::vector::{Vector, WIDTH};

const PATIENCE: Duration = Duration::from_millis(50);
const PART_BYTES: usize = 12 + WIDTH;
/// `positions` says up to which change of the log each project is embedded, and by which model.
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS vectors(project TEXT, record TEXT, content TEXT, parts BLOB, PRIMARY KEY(project, record)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS positions(project TEXT PRIMARY KEY, model TEXT, seq INT, change TEXT) WITHOUT ROWID";

/// A vector, and the span of the record's text that it stands for.
pub type Part = (Range<usize>, Vector);

pub struct Vectors(Connection);

/// What to do with one record's vectors.
pub enum Update {
    /// With a digest of what was embedded.
    Put(String, Vec<Part>),
    Remove,
}

fn part(bytes: &[u8; PART_BYTES]) -> Part {
    let word = |at: usize| u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
    let vector =
        Vector { scale: f32::from_bits(word(8)), values: std::array::from_fn(|at| bytes[12 + at] as i8) };
    (word(0) as usize..word(4) as usize, vector)
}

impl Vectors {
    /// Read-only where the folder is. A damaged file is started afresh.
    pub fn open(home: &Home) -> Result<Self> {
        let path = home.vectors();
        let open = || -> Result<Self> {
            if !path.exists() {
                files::open_disposable(&path).at("create", &path)?;
            }
            let connection = connect(&path, PATIENCE)?;
            connection.execute_batch(
                "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 0",
            )?;
            if !connection.table_exists(None, "positions")? {
                connection.execute_batch("PRAGMA page_size = 16384")?;
                if crate::home::file_system::shared_sort(&path).is_none() {
                    connection.execute_batch("PRAGMA journal_mode = WAL")?;
                }
                connection.execute_batch(SCHEMA)?;
            }
            Ok(Self(connection))
        };
        match open() {
            Err(Error::Damaged(_)) => {
                Self::delete(home);
                open()
            }
            opened => opened,
        }
    }

    pub fn delete(home: &Home) {
        maintain::remove_database(&home.vectors());
    }

    /// Deletes the vectors of purged records, or failing that all of them.
    pub(super) fn erase<'a>(home: &Home, mut records: impl Iterator<Item = &'a RecordId>) {
        let mut erase = || -> Result<bool> {
            let vectors = Self::open(home)?;
            records.try_for_each(|id| {
                vectors.0.execute("DELETE FROM vectors WHERE record = ?", [id.as_str()]).map(drop)
            })?;
            Ok(vectors.0.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, i64>(0))? == 0)
        };
        if home.vectors().exists() && !erase().unwrap_or(false) {
            Self::delete(home);
        }
    }

    /// The last change that is embedded, and its position in the log.
    pub fn position(&self, project: &ProjectId, model: &str) -> Result<Option<(i64, String)>> {
        let sql = "SELECT seq, change FROM positions WHERE project = ? AND model = ?";
        Ok(self
            .0
            .query_row(sql, [project.as_str(), model], |row| Ok((row.get(0)?, row.get(1)?)))
            .optional()?)
    }

    pub fn content(&self, project: &ProjectId, record: &RecordId) -> Result<Option<String>> {
        let mut statement =
            self.0.prepare_cached("SELECT content FROM vectors WHERE project = ? AND record = ?")?;
        Ok(statement.query_row([project.as_str(), record.as_str()], |row| row.get(0)).optional()?)
    }

    /// With `position`, also notes that the project is embedded up to there.
    pub fn save(
        &self,
        project: &ProjectId,
        model: &str,
        updates: &[(RecordId, Update)],
        position: Option<(i64, &ChangeId)>,
    ) -> Result<()> {
        let transaction = self.0.unchecked_transaction()?;
        let project = project.as_str();
        for (record, update) in updates {
            match update {
                Update::Remove => transaction.execute(
                    "DELETE FROM vectors WHERE project = ? AND record = ?",
                    [project, record.as_str()],
                )?,
                Update::Put(content, parts) => {
                    let bytes = parts.iter().flat_map(|(span, vector)| {
                        let head = [span.start as u32, span.end as u32, vector.scale.to_bits()];
                        head.into_iter()
                            .flat_map(u32::to_le_bytes)
                            .chain(vector.values.map(|value| value as u8))
                    });
                    let row = params![project, record.as_str(), content, bytes.collect::<Vec<u8>>()];
                    transaction
                        .prepare_cached("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)")?
                        .execute(row)?
                }
            };
        }
        if let Some((seq, change)) = position {
            transaction.execute(
                "INSERT OR REPLACE INTO positions VALUES (?, ?, ?, ?)",
                params![project, model, seq, change.as_str()],
            )?;
        }
        Ok(transaction.commit()?)
    }

    /// Hands `visit` each record's id and parts.
    pub fn scan(
        &self,
        project: &ProjectId,
        mut visit: impl FnMut(&str, &mut dyn Iterator<Item = Part>),
    ) -> Result<()> {
        let mut statement = self.0.prepare_cached("SELECT record, parts FROM vectors WHERE project = ?")?;
        let mut rows = statement.query([project.as_str()])?;
        while let Some(row) = rows.next()? {
            let parts = row.get_ref(1)?.as_bytes().unwrap_or_default().as_chunks().0;
            visit(row.get_ref(0)?.as_str().unwrap_or_default(), &mut parts.iter().map(part));
        }
        Ok(())
    }
}
