//! Taking sessions and texts out of the archive for good.

use rusqlite::params;

use super::read::{ALL, span};
use super::{Archive, ArchiveLock, ERASURE_PATIENCE, Editor, Exclusion, Exclusions, SessionRow};
use crate::error::{Error, Result};
use crate::home::Home;

/// Keeps `texts` out of the archive from now on, and erases them from what it has.
pub fn purge_texts(home: &Home, texts: &[String]) -> Result<()> {
    let exclusions: Vec<Exclusion> = texts.iter().filter_map(|text| Exclusion::of_text(text)).collect();
    if exclusions.is_empty() {
        return Ok(());
    }
    Exclusion::save_all(home, &exclusions)?;
    let Some(archive) = Archive::open(home)? else { return Ok(()) };
    let lock = ArchiveLock::take(home, ERASURE_PATIENCE)?;
    archive.editor(&lock)?.obey(&Exclusions::read(home)?)
}

impl Archive {
    /// Whether there are exclusions that have not been carried out, as when an erasure was cut off.
    pub fn is_behind_exclusions(&self) -> Result<bool> {
        let bytes = std::fs::metadata(self.home.exclusions()).map_or(0, |file| file.len() as i64);
        Ok(self.row("SELECT bytes FROM obeyed", [], |row| row.get(0))? != Some(bytes))
    }
}

impl Editor<'_> {
    /// Erases whatever is excluded and still here.
    pub fn obey(&self, exclusions: &Exclusions) -> Result<()> {
        if !self.is_behind_exclusions()? {
            return Ok(());
        }
        self.transaction(|| {
            for session in self.sessions()? {
                if exclusions.forgotten(&session.id).is_some() {
                    self.remove_session(session.n)?;
                } else if exclusions.has_texts() {
                    self.amend(session.n, |text| exclusions.remove_from(text))?;
                }
            }
            Ok(())
        })?;
        self.scrub()?;
        self.execute("UPDATE obeyed SET bytes = ?", [exclusions.bytes]).map(drop)
    }

    /// Runs `change` on each text of a session. Returns whether it changed any.
    pub fn amend(&self, session: i64, change: impl Fn(&mut String)) -> Result<bool> {
        let changed = |text: &str| {
            let mut new = text.to_owned();
            change(&mut new);
            (new != text).then_some(new)
        };
        let mut has_changed = false;
        for turn in self.all_turns(session)? {
            if let Some(text) = changed(&turn.text) {
                self.reword(&turn, &text)?;
                has_changed = true;
            }
        }
        let sql = "SELECT DISTINCT path FROM changes WHERE session = ?";
        for path in self.rows(sql, [session], |row| row.get::<_, String>(0))? {
            if changed(&path).is_some() {
                self.execute("DELETE FROM changes WHERE session = ? AND path = ?", params![session, path])?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    pub fn remove_session(&self, session: i64) -> Result<()> {
        self.remove_turns(session)?;
        self.execute("DELETE FROM changes WHERE session = ?", [session])?;
        self.execute("UPDATE files SET session = NULL WHERE session = ?", [session])?;
        self.execute("DELETE FROM sessions WHERE n = ?", [session]).map(drop)
    }

    /// For reading it again from its transcript. What its subagents changed stays.
    pub fn empty_session(&self, session: &mut SessionRow) -> Result<()> {
        self.remove_turns(session.n)?;
        session.turns = 0;
        session.passages = 0;
        session.compacted_after = 0;
        self.execute("DELETE FROM changes WHERE session = ? AND turn > 0", [session.n]).map(drop)
    }

    fn remove_turns(&self, session: i64) -> Result<()> {
        for turn in self.all_turns(session)? {
            self.unindex(&turn)?;
        }
        self.execute("DELETE FROM answers WHERE turn BETWEEN ? AND ?", span(session, ALL))?;
        self.execute("DELETE FROM turns WHERE id BETWEEN ? AND ?", span(session, ALL)).map(drop)
    }

    /// Leaves no trace of what was deleted in the index, the free space or the WAL.
    pub fn scrub(&self) -> Result<()> {
        self.run("DELETE FROM places WHERE n NOT IN (SELECT place FROM sessions UNION SELECT ifnull(held_at, 0) FROM files)")?;
        self.merge_index()?;
        self.run("VACUUM")?;
        match self.row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            Some(true) => Err(Error::Unavailable(
                "another program is reading sessions.db, so its log still holds what was erased; \
                 run `okaeri sessions index` once that has ended"
                    .to_owned(),
            )),
            _ => Ok(()),
        }
    }

    /// Makes the next [`Self::obey`] scrub, for text that has been taken out in a transaction.
    pub fn owe_scrub(&self) -> Result<()> {
        self.execute("UPDATE obeyed SET bytes = -1", []).map(drop)
    }
}
