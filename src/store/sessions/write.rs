//! Adding to the archive.

use std::cell::RefCell;
use std::ops::{Deref, Range};

use chrono::{DateTime, Utc};
use rusqlite::config::DbConfig;
use rusqlite::params;

use super::read::{ALL, span};
use super::{Archive, ArchiveLock, KeptTurn, SessionRow, TurnId};
use crate::conversation::Speaker;
use crate::error::Result;
use crate::text::tokenizer::Stems;

/// The archive, for the holder of its lock.
pub struct Editor<'a> {
    archive: &'a Archive,
    pub(super) stems: RefCell<Stems>,
    _lock: &'a ArchiveLock,
}

/// A turn that has passed the guard.
#[derive(Clone, Debug)]
pub struct NewTurn {
    pub speaker: Speaker,
    pub at: DateTime<Utc>,
    pub text: String,
    pub digest: i64,
    pub offset: u64,
    /// A digest of the call's id, by which its result finds it.
    pub call: Option<i64>,
    pub is_failure: bool,
    /// The person typed it as a message, and did not choose it in a question tool.
    pub is_typed: bool,
    /// Its text starts with a shell line.
    pub is_command: bool,
    pub changed: Vec<String>,
}

impl Archive {
    pub fn editor<'a>(&'a self, lock: &'a ArchiveLock) -> Result<Editor<'a>> {
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        // What a power cut takes from the end of the WAL is read from the transcripts again.
        self.run(
            "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 0; PRAGMA secure_delete = ON;
             PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 4096",
        )?;
        Ok(Editor { archive: self, stems: RefCell::default(), _lock: lock })
    }
}

impl Editor<'_> {
    /// Inside another one it is a part of that, which must fail with it.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        self.run("BEGIN IMMEDIATE")?;
        let outcome = work().and_then(|outcome| self.run("COMMIT").map(|()| outcome));
        if !self.connection.is_autocommit() {
            let _ = self.run("ROLLBACK");
        }
        outcome
    }

    /// Gives a new one its number.
    pub fn save_session(&self, session: &mut SessionRow) -> Result<()> {
        let values = params![
            (session.n > 0).then_some(session.n),
            session.id,
            session.client,
            session.place,
            session.branch,
            session.started_at.timestamp_millis(),
            session.ended_at.timestamp_millis(),
            session.turns,
            session.passages,
            session.compacted_after,
            session.continues,
            session.is_pieced,
        ];
        self.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)?;
        session.n = self.connection.last_insert_rowid();
        Ok(())
    }

    /// The session's counts grow, and are left to be saved.
    pub fn append(&self, session: &mut SessionRow, turn: &NewTurn) -> Result<TurnId> {
        session.turns += 1;
        let id = TurnId::new(session.n, session.turns);
        let values = params![
            id.0,
            turn.speaker as i64,
            turn.at.timestamp_millis(),
            turn.digest,
            turn.offset as i64,
            turn.call,
            turn.is_failure,
            turn.is_typed,
            turn.is_command,
            turn.text,
        ];
        self.execute("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?)", values)?;
        session.passages += self.index(id, turn.speaker, &turn.text)?;
        self.note_changes(id, &turn.changed)?;
        Ok(id)
    }

    pub fn note_changes(&self, turn: TurnId, paths: &[String]) -> Result<()> {
        for path in paths {
            let values = params![turn.session(), turn.number(), path];
            self.execute("INSERT OR IGNORE INTO changes VALUES (?, ?, ?)", values)?;
        }
        Ok(())
    }

    pub fn note_answer(&self, question: i64, reply: TurnId) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", [question, reply.0]).map(drop)
    }

    /// A call that failed has changed nothing.
    pub fn note_failure(&self, call: &KeptTurn, text: &str) -> Result<()> {
        self.reword(call, text)?;
        self.execute("UPDATE turns SET is_failure = 1 WHERE id = ?", [call.id.0])?;
        let turn = params![call.id.session(), call.id.number()];
        self.execute("DELETE FROM changes WHERE session = ? AND turn = ?", turn).map(drop)
    }

    pub fn note_undone(&self, session: i64, offsets: &Range<u64>) -> Result<()> {
        let [first, last] = span(session, ALL);
        let sql = "UPDATE turns SET is_undone = 1 WHERE id BETWEEN ? AND ? AND offset >= ? AND offset < ?";
        self.execute(sql, [first, last, offsets.start as i64, offsets.end as i64]).map(drop)
    }

    pub(super) fn reword(&self, turn: &KeptTurn, text: &str) -> Result<()> {
        self.unindex(turn)?;
        self.execute("UPDATE turns SET text = ? WHERE id = ?", params![text, turn.id.0])?;
        self.index(turn.id, turn.speaker, text).map(drop)
    }
}

impl Deref for Editor<'_> {
    type Target = Archive;

    fn deref(&self) -> &Archive {
        self.archive
    }
}
