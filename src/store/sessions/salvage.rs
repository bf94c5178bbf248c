//! A new archive from what can still be read of a damaged one.

use std::path::{Path, PathBuf};

use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};

use super::{Archive, ArchiveLock, BUSY, MOST_TURNS, TurnId};
use crate::error::{AtPath, Result};
use crate::home::Home;
use crate::store::{connection, maintain};

/// Returns where the damaged file has been put.
pub fn salvage(home: &Home, lock: &ArchiveLock) -> Result<PathBuf> {
    let path = home.sessions();
    let draft = Archive::draft(home)?;
    let editor = draft.editor(lock)?;
    if let Ok(old) = connection::connect(&path, BUSY) {
        editor.transaction(|| copy_all(&old, &draft))?;
    }
    editor.reindex()?;
    drop(editor);
    drop(draft);
    let aside = unused_path(home);
    for (from, to) in maintain::with_sidecars(&path).iter().zip(maintain::with_sidecars(&aside)) {
        if from.exists() {
            std::fs::rename(from, to).at("move", from)?;
        }
    }
    std::fs::rename(path.with_extension("new"), &path).at("create", &path)?;
    Ok(aside)
}

fn unused_path(home: &Home) -> PathBuf {
    let mut paths = (1..).map(|number| home.folder().join(format!("sessions-damaged-{number}.db")));
    paths.find(|path| !Path::exists(path)).unwrap_or_default()
}

/// Each session is copied by itself, so that a bad page costs only the one that is on it. The
/// transcripts that are still there are read again afterwards.
fn copy_all(old: &Connection, new: &Archive) -> Result<()> {
    for table in ["folders", "places", "sessions", "changes", "answers"] {
        copy(old, new, table, "true");
    }
    for session in new.sessions()? {
        let first = TurnId::new(session.n, 0).0;
        let last = TurnId::new(session.n, MOST_TURNS).0;
        copy(old, new, "turns", &format!("id BETWEEN {first} AND {last}"));
        let last_kept = new.all_turns(session.n)?.last().map_or(0, |turn| turn.id.number());
        new.execute("UPDATE sessions SET turns = ? WHERE n = ?", [i64::from(last_kept), session.n])?;
    }
    new.execute("DELETE FROM sessions WHERE place NOT IN (SELECT n FROM places)", []).map(drop)
}

/// Stops at the first row that cannot be read.
fn copy(old: &Connection, new: &Archive, table: &str, condition: &str) -> Option<()> {
    let mut statement = old.prepare(&format!("SELECT * FROM {table} WHERE {condition}")).ok()?;
    let columns = statement.column_count();
    let insert = format!("INSERT OR IGNORE INTO {table} VALUES ({})", vec!["?"; columns].join(", "));
    let mut rows = statement.query([]).ok()?;
    while let Some(row) = rows.next().ok()? {
        let values: Vec<Value> = (0..columns).map(|column| row.get(column).ok()).collect::<Option<_>>()?;
        new.execute(&insert, params_from_iter(values)).ok()?;
    }
    Some(())
}
