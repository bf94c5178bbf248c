//! What the archive knows of the transcripts, and of the folders that sessions started in.

use rusqlite::params;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Archive, Editor};
use crate::error::Result;
use crate::store::to_json;

/// Changes when the file does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stamp {
    pub length: i64,
    /// In nanoseconds.
    pub modified: i64,
}

#[derive(Clone, Debug, Default)]
pub struct FileRow {
    /// The default until the file has been read to its end.
    pub stamp: Stamp,
    pub session: Option<i64>,
    /// The place where okaeri was off, so that the file was not read.
    pub held_at: Option<i64>,
    /// Why it could not be read.
    pub problem: Option<String>,
}

/// What it takes to go on from where a read stopped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub offset: u64,
    pub fingerprint: i64,
    /// For [`crate::conversation::Guard::resume`].
    pub guard_lines: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlaceRow {
    pub n: i64,
    /// As the transcript has it.
    pub folder: String,
    /// What the paths of its files are given from.
    pub root: String,
    /// JSON.
    pub site: String,
    pub branch: Option<String>,
}

impl Archive {
    /// By path.
    pub fn files(&self) -> Result<FxHashMap<String, FileRow>> {
        let sql = "SELECT path, length, modified, session, held_at, problem FROM files";
        let rows = self.rows(sql, [], |row| {
            let stamp = Stamp { length: row.get(1)?, modified: row.get(2)? };
            Ok((
                row.get(0)?,
                FileRow { stamp, session: row.get(3)?, held_at: row.get(4)?, problem: row.get(5)? },
            ))
        })?;
        Ok(rows.into_iter().collect())
    }

    pub fn reading(&self, path: &str) -> Result<Reading> {
        let json =
            self.row("SELECT reading FROM files WHERE path = ?", [path], |row| row.get::<_, String>(0))?;
        Ok(json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
    }

    /// A session's own transcripts, of which some may be gone.
    pub fn files_of(&self, session: i64) -> Result<Vec<String>> {
        self.rows("SELECT path FROM files WHERE session = ?", [session], |row| row.get(0))
    }

    pub fn folders_of(&self, client: &str) -> Result<Vec<String>> {
        self.rows("SELECT path FROM folders WHERE client = ?", [client], |row| row.get(0))
    }

    /// Oldest first.
    pub fn places(&self) -> Result<Vec<PlaceRow>> {
        self.rows("SELECT n, folder, root, site, branch FROM places", [], |row| {
            Ok(PlaceRow {
                n: row.get(0)?,
                folder: row.get(1)?,
                root: row.get(2)?,
                site: row.get(3)?,
                branch: row.get(4)?,
            })
        })
    }
}

impl Editor<'_> {
    pub fn save_file(&self, path: &str, file: &FileRow, reading: &Reading) -> Result<()> {
        let FileRow { stamp, session, held_at, problem } = file;
        let values = params![path, stamp.length, stamp.modified, session, held_at, problem, to_json(reading)];
        self.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", values).map(drop)
    }

    pub fn remove_file(&self, path: &str) -> Result<()> {
        self.execute("DELETE FROM files WHERE path = ?", [path]).map(drop)
    }

    pub fn save_folder(&self, client: &str, path: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO folders VALUES (?, ?)", [client, path]).map(drop)
    }

    /// Returns its number.
    pub fn add_place(&self, place: &PlaceRow) -> Result<i64> {
        let values = params![place.folder, place.root, place.site, place.branch];
        self.execute("INSERT INTO places VALUES (NULL, ?, ?, ?, ?)", values)?;
        Ok(self.connection.last_insert_rowid())
    }
}
