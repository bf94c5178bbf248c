//! The word index: BM25 weights by project, term and passage. Rarity is left to the query.

use std::collections::BTreeMap;
use std::ops::Range;

use rusqlite::params;

use super::chunk::{self, Group};
use super::posting::{Passage, Posting, passages};
use super::{Row, Store, Transaction};
use crate::error::Result;
use crate::record::{Kind, ProjectId, Record, RecordId};

const PASSAGES: &str = "passages";

impl Store {
    /// The record of a passage, and the passage's place in its text.
    pub fn passage(&self, id: u32) -> Result<Option<(Row, Range<usize>)>> {
        self.row("SELECT record, start, end FROM passages WHERE id = ?", [id], |row| {
            Ok((Row(row.get(0)?), row.get::<_, u32>(1)? as usize..row.get::<_, u32>(2)? as usize))
        })
    }

    /// The ids of a live record's passages, and their places in its text.
    pub fn passages_of(&self, record: &RecordId) -> Result<Vec<(u32, Range<usize>)>> {
        let sql = "SELECT p.id, start, end, p.record = n FROM records r JOIN passages p ON p.id >= r.passage WHERE r.id = ? ORDER BY p.id";
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query([record.as_str()])?;
        let mut passages = Vec::new();
        while let Some(row) = rows.next()?.filter(|row| row.get(3).unwrap_or(false)) {
            passages.push((row.get(0)?, row.get::<_, u32>(1)? as usize..row.get::<_, u32>(2)? as usize));
        }
        Ok(passages)
    }

    /// How many passages count toward rarity in a project: all but those of checkpoints.
    pub fn passage_count(&self, project: &ProjectId) -> Result<usize> {
        self.tally(project, PASSAGES)
    }

    pub fn last_passage(&self) -> Result<u32> {
        Ok(self.row("SELECT coalesce(max(id), 0) FROM passages", [], |row| Ok(row.get(0)?))?.unwrap_or(0))
    }

    /// Every posting with its record's id in place of row numbers, which a rebuild changes.
    pub(super) fn index_lines(&self, mut visit: impl FnMut(String)) -> Result<()> {
        let sql = "SELECT p.id, r.id, start, end FROM passages p LEFT JOIN records r ON r.n = record";
        let names = self.rows(sql, [], |row| {
            let name = format!(
                "{:?} {} {}",
                row.get::<_, Option<String>>(1)?,
                row.get::<_, u32>(2)?,
                row.get::<_, u32>(3)?
            );
            Ok((row.get::<_, u32>(0)?, name))
        })?;
        let names: BTreeMap<u32, String> = names.into_iter().collect();
        self.scan_postings(|project, term, posting| {
            visit(format!("{project} {term} {:?} {}", names.get(&posting.passage), posting.bits));
        })?;
        names.into_values().for_each(visit);
        Ok(())
    }
}

impl Transaction<'_> {
    /// Indexes the record of row `n`, and returns the first of its passages' consecutive ids.
    pub(super) fn index(&self, record: &Record, n: i64) -> Result<u32> {
        let passages = passages(&record.body);
        let first = self.last_passage()? + 1;
        for (passage, id) in passages.iter().zip(first..) {
            let start = passage.span.start as u32;
            let end = passage.span.end as u32;
            self.execute("INSERT INTO passages VALUES (?, ?, ?, ?)", params![id, n, start, end])?;
        }
        let mut entries = Vec::with_capacity(passages.iter().map(|passage| passage.terms.len()).sum());
        for (Passage { terms, .. }, passage) in passages.iter().zip(first..) {
            entries.extend(
                terms.iter().map(|(term, bits)| (term, [chunk::entry(Posting { passage, bits: *bits })])),
            );
        }
        let groups: Vec<_> =
            entries.iter().map(|(term, entries)| Group { term: term.as_bytes(), entries }).collect();
        self.add_postings(&record.project, first, &groups)?;
        self.count_passages(record, passages.len() as i64)?;
        Ok(first)
    }

    pub(super) fn unindex(&self, record: &Record, first: u32) -> Result<()> {
        let passages = passages(&record.body);
        let ids = first..first + passages.len() as u32;
        let terms = passages.iter().flat_map(|passage| &passage.terms).map(|(term, _)| term.as_str());
        self.remove_postings(&record.project, ids.clone(), terms)?;
        self.execute("DELETE FROM passages WHERE id >= ? AND id < ?", [ids.start, ids.end])?;
        self.count_passages(record, -(passages.len() as i64))
    }

    fn count_passages(&self, record: &Record, change: i64) -> Result<()> {
        if record.body.kind == Kind::Checkpoint {
            Ok(())
        } else {
            self.count(&record.project, PASSAGES, change)
        }
    }
}
