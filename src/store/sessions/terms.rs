//! The index: FTS5, fed the terms of okaeri's own tokenizer. It tells which passages have a term, and
//! the ranking is done elsewhere.

use rusqlite::params;

use super::ids::pieces;
use super::{Archive, Editor, KeptTurn, PassageId, TurnId, VERSION};
use crate::conversation::Speaker;
use crate::error::Result;
use crate::text::variant;

pub(super) const TABLES: &str = r#"
    CREATE VIRTUAL TABLE passages USING fts5(terms, content = '', contentless_delete = 1, detail = none,
        tokenize = "ascii tokenchars '=_-./+#'''");
    CREATE VIRTUAL TABLE vocabulary USING fts5vocab(passages, row);"#;

impl Archive {
    /// In order.
    pub fn passages_with(&self, term: &str) -> Result<Vec<PassageId>> {
        let quoted = format!("\"{}\"", term.replace('"', ""));
        self.rows("SELECT rowid FROM passages WHERE passages MATCH ?", [quoted], |row| {
            Ok(PassageId(row.get(0)?))
        })
    }

    /// The terms of the index that may be variants of `term`.
    pub fn relatives(&self, term: &str) -> Result<Vec<String>> {
        let family = String::from_utf8_lossy(variant::family(term.as_bytes()));
        if family.chars().count() < variant::SHARED_LETTERS || !family.starts_with(char::is_alphabetic) {
            return Ok(Vec::new());
        }
        let sql = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?";
        self.rows(sql, params![family, format!("{family}{}", char::MAX)], |row| row.get(0))
    }
}

impl Editor<'_> {
    /// Returns the number of passages.
    pub(super) fn index(&self, turn: TurnId, speaker: Speaker, text: &str) -> Result<u32> {
        let pieces = pieces(text);
        for (piece, span) in pieces.iter().enumerate() {
            let terms = self.stems.borrow_mut().terms(&text[span.clone()]).join(" ");
            let values = params![turn.passage(piece, speaker).0, terms];
            self.execute("INSERT INTO passages (rowid, terms) VALUES (?, ?)", values)?;
        }
        Ok(pieces.len() as u32)
    }

    pub(super) fn unindex(&self, turn: &KeptTurn) -> Result<()> {
        for piece in 0..pieces(&turn.text).len() {
            self.execute("DELETE FROM passages WHERE rowid = ?", [turn.id.passage(piece, turn.speaker).0])?;
        }
        Ok(())
    }

    /// Makes the index anew from the turns that are kept.
    pub fn reindex(&self) -> Result<()> {
        self.transaction(|| {
            self.run(&format!("DROP TABLE vocabulary; DROP TABLE passages; {TABLES}"))?;
            for mut session in self.sessions()? {
                session.passages = 0;
                for turn in self.all_turns(session.n)? {
                    session.passages += self.index(turn.id, turn.speaker, &turn.text)?;
                }
                self.save_session(&mut session)?;
            }
            self.run(&format!("PRAGMA user_version = {VERSION}"))
        })
    }

    /// Merges the index into one run. That makes searches quicker, and drops the terms of deleted passages.
    pub fn merge_index(&self) -> Result<()> {
        self.run("INSERT INTO passages (passages) VALUES ('optimize')")
    }
}

/// FTS5 calls this in a ranking function that okaeri does not use. With it defined here, no hook has
/// the maths library to load.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[unsafe(no_mangle)]
extern "C" fn log(value: f64) -> f64 {
    libm::log(value)
}
