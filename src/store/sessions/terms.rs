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

    /// `term` and the terms of the index that may be its variants, if it can have any.
    pub fn relatives(&self, term: &str) -> Result<Vec<String>> {
        let family = String::from_utf8_lossy(variant::family(term.as_bytes()));
        if family.chars().count() < variant::SHARED_LETTERS || !family.starts_with(char::is_alphabetic) {
            return Ok(Vec::new());
        }
        // The table walks all passages of a term that it lists, and `term` itself usually has the most.
        let sql = "SELECT term FROM vocabulary WHERE term BETWEEN ? AND ?";
        let mut relatives = self.rows(sql, params![family, just_before(term)], |row| row.get(0))?;
        relatives.push(term.to_owned());
        let later = [format!("{term}\u{1}"), format!("{family}{}", char::MAX)];
        relatives.extend(self.rows(sql, later, |row| row.get(0))?);
        Ok(relatives)
    }
}

/// A text that sorts before `term`, and after every term that does.
fn just_before(term: &str) -> String {
    let mut before = term.to_owned();
    if let Some(last) = before.pop() {
        before.extend(('\0'..last).next_back());
        before.push(char::MAX);
    }
    before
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
