//! Reading sessions and their turns.

use std::ops::RangeInclusive;

use chrono::{DateTime, Utc};
use rusqlite::params;

use super::Archive;
use super::ids::{self, MOST_TURNS, TurnId};
use crate::conversation::Speaker;
use crate::error::Result;

const SESSIONS: &str = "SELECT n, id, client, place, branch, started_at, ended_at, turns, passages, compacted_after, \
    continues, is_pieced FROM sessions";
const TURNS: &str = "SELECT id, speaker, at, text, is_failure, is_undone, digest FROM turns";
pub const ALL: RangeInclusive<u32> = 1..=MOST_TURNS;

#[derive(Clone, Debug, Default)]
pub struct SessionRow {
    /// 0 until it is saved.
    pub n: i64,
    /// The client's own.
    pub id: String,
    pub client: String,
    pub place: i64,
    /// The last that it was on.
    pub branch: Option<String>,
    pub started_at: DateTime<Utc>,
    pub ended_at: DateTime<Utc>,
    pub turns: u32,
    pub passages: u32,
    /// How many turns it had at its last compaction.
    pub compacted_after: u32,
    /// The session that it was forked from, which keeps the turns that they share.
    pub continues: Option<i64>,
    /// It has turns from a file that has been rewritten or replaced since.
    pub is_pieced: bool,
}

#[derive(Clone, Debug)]
pub struct KeptTurn {
    pub id: TurnId,
    pub speaker: Speaker,
    pub at: DateTime<Utc>,
    pub text: String,
    pub is_failure: bool,
    /// The person went back to before it.
    pub is_undone: bool,
    /// The same in every copy of it.
    pub digest: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct TypedTurn {
    pub id: TurnId,
    pub at: DateTime<Utc>,
    pub digest: i64,
}

fn time(row: &rusqlite::Row, column: usize) -> rusqlite::Result<DateTime<Utc>> {
    Ok(DateTime::from_timestamp_millis(row.get(column)?).unwrap_or_default())
}

fn session(row: &rusqlite::Row) -> rusqlite::Result<SessionRow> {
    Ok(SessionRow {
        n: row.get(0)?,
        id: row.get(1)?,
        client: row.get(2)?,
        place: row.get(3)?,
        branch: row.get(4)?,
        started_at: time(row, 5)?,
        ended_at: time(row, 6)?,
        turns: row.get(7)?,
        passages: row.get(8)?,
        compacted_after: row.get(9)?,
        continues: row.get(10)?,
        is_pieced: row.get(11)?,
    })
}

fn turn(row: &rusqlite::Row) -> rusqlite::Result<KeptTurn> {
    Ok(KeptTurn {
        id: TurnId(row.get(0)?),
        speaker: ids::speaker(row.get(1)?),
        at: time(row, 2)?,
        text: row.get(3)?,
        is_failure: row.get(4)?,
        is_undone: row.get(5)?,
        digest: row.get(6)?,
    })
}

/// The first and the last id that some turns of a session may have.
pub(super) fn span(session: i64, numbers: RangeInclusive<u32>) -> [i64; 2] {
    [TurnId::new(session, *numbers.start()).0, TurnId::new(session, *numbers.end()).0]
}

impl Archive {
    pub fn sessions(&self) -> Result<Vec<SessionRow>> {
        self.rows(SESSIONS, [], session)
    }

    pub fn session(&self, n: i64) -> Result<Option<SessionRow>> {
        self.row(&format!("{SESSIONS} WHERE n = ?"), [n], session)
    }

    pub fn session_called(&self, client: &str, id: &str) -> Result<Option<SessionRow>> {
        self.row(&format!("{SESSIONS} WHERE id = ? AND client = ?"), [id, client], session)
    }

    /// How many sessions have an id that starts so.
    pub fn count_starting(&self, start: &str) -> Result<u32> {
        let sql = "SELECT count(*) FROM sessions WHERE id >= ?1 AND id < ?1 || char(1114111)";
        Ok(self.row(sql, [start], |row| row.get(0))?.unwrap_or(0))
    }

    pub fn sessions_ended_before(&self, time: DateTime<Utc>) -> Result<Vec<i64>> {
        self.rows("SELECT n FROM sessions WHERE ended_at < ?", [time.timestamp_millis()], |row| row.get(0))
    }

    pub fn turn(&self, id: TurnId) -> Result<Option<KeptTurn>> {
        self.row(&format!("{TURNS} WHERE id = ?"), [id.0], turn)
    }

    pub fn turns(&self, session: i64, numbers: RangeInclusive<u32>) -> Result<Vec<KeptTurn>> {
        self.rows(&format!("{TURNS} WHERE id BETWEEN ? AND ?"), span(session, numbers), turn)
    }

    pub fn all_turns(&self, session: i64) -> Result<Vec<KeptTurn>> {
        self.turns(session, ALL)
    }

    /// The first of a session's turns that no tool made.
    pub fn opening(&self, session: i64, count: u32) -> Result<Vec<KeptTurn>> {
        let [first, last] = span(session, ALL);
        let sql = format!("{TURNS} WHERE id BETWEEN ? AND ? AND speaker != ? AND NOT is_undone LIMIT ?");
        self.rows(&sql, params![first, last, Speaker::Tool as i64, count], turn)
    }

    /// The number of the last turn that the person or a program in their place made.
    pub fn last_prompt(&self, session: i64) -> Result<Option<u32>> {
        let [first, last] = span(session, ALL);
        let sql =
            "SELECT id FROM turns WHERE id BETWEEN ? AND ? AND speaker IN (?, ?) ORDER BY id DESC LIMIT 1";
        let values = [first, last, Speaker::Human as i64, Speaker::Machine as i64];
        self.row(sql, values, |row| Ok(TurnId(row.get(0)?).number()))
    }

    /// The messages that the person typed in a session and did not undo.
    pub fn typed(&self, session: i64) -> Result<Vec<TypedTurn>> {
        let sql = "SELECT id, at, digest FROM turns INDEXED BY typed_turns
            WHERE id BETWEEN ? AND ? AND is_typed AND NOT is_undone";
        self.rows(sql, span(session, ALL), |row| {
            Ok(TypedTurn { id: TurnId(row.get(0)?), at: time(row, 1)?, digest: row.get(2)? })
        })
    }

    /// The texts of a session's latest shell calls, newest first.
    pub fn commands(&self, session: i64, limit: usize) -> Result<Vec<String>> {
        let [first, last] = span(session, ALL);
        let sql = "SELECT text FROM turns WHERE id BETWEEN ? AND ? AND is_command ORDER BY id DESC LIMIT ?";
        self.rows(sql, [first, last, limit as i64], |row| row.get(0))
    }

    /// The path of each of a session's latest edits, newest first.
    pub fn edits(&self, session: i64, limit: usize) -> Result<Vec<String>> {
        let sql = "SELECT path FROM changes WHERE session = ? ORDER BY turn DESC LIMIT ?";
        self.rows(sql, [session, limit as i64], |row| row.get(0))
    }

    /// The last turn before this one that no tool made.
    pub fn said_before(&self, id: TurnId) -> Result<Option<KeptTurn>> {
        let [first, last] = span(id.session(), 0..=id.number() - 1);
        let sql = format!(
            "{TURNS} WHERE id BETWEEN ? AND ? AND speaker != ? AND NOT is_undone ORDER BY id DESC LIMIT 1"
        );
        self.row(&sql, [first, last, Speaker::Tool as i64], turn)
    }

    /// The turns that have this digest.
    pub fn copies(&self, digest: i64) -> Result<Vec<TurnId>> {
        self.rows("SELECT id FROM turns WHERE digest = ?", [digest], |row| Ok(TurnId(row.get(0)?)))
    }

    /// The call with this id among a session's latest turns.
    pub fn recent_call(&self, session: &SessionRow, call: i64) -> Result<Option<KeptTurn>> {
        const REACH: u32 = 200;
        let [first, last] = span(session.n, session.turns.saturating_sub(REACH)..=session.turns);
        self.row(&format!("{TURNS} WHERE id BETWEEN ? AND ? AND call = ?"), [first, last, call], turn)
    }

    /// The sessions that changed this file, or one in this folder. With `anywhere`, `path` may be a path's end.
    pub fn sessions_changing(&self, path: &str, anywhere: bool) -> Result<Vec<i64>> {
        let sql = "SELECT DISTINCT session FROM changes \
            WHERE instr('/' || path || '/', '/' || ?1 || '/') BETWEEN 1 AND iif(?2, length(path), 1)";
        self.rows(sql, params![path, anywhere], |row| row.get(0))
    }

    /// The latest first.
    pub fn replies_to(&self, question: i64) -> Result<Vec<TurnId>> {
        let sql = "SELECT turn FROM answers JOIN turns ON turn = id WHERE question = ? ORDER BY at DESC";
        self.rows(sql, [question], |row| Ok(TurnId(row.get(0)?)))
    }
}
