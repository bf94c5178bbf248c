//! Where the word index keeps its postings.
//!
//! A project's postings lie in a few *runs*, each for a range of passages and sorted by term. A new
//! record is a new run, which is merged with its neighbours while they are small. So a write
//! touches a few pages however large the index is, and a query reads one chunk of each run.

use std::collections::BTreeSet;
use std::ops::Range;

use rusqlite::params;

use super::chunk::{self, Group, KEY_BITS, Postings};
use super::{Posting, Store, Transaction};
use crate::error::Result;
use crate::record::ProjectId;
use crate::text::variant;

/// A run is merged into the one before it unless that one is past more of these sizes.
const SIZES: [usize; 4] = [3 << 10, 72 << 10, 150 << 10, 450 << 10];
/// No merge writes more, which bounds the time of any one write.
const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Run {
    /// The run's passages have this id or a higher one, and those of the project's earlier runs a lower one.
    first: u32,
    bytes: usize,
}

impl Run {
    /// A chunk's row is numbered by its run and then by its highest key.
    fn row(self, key: u32) -> i64 {
        i64::from(self.first) << KEY_BITS | i64::from(key)
    }

    fn rows_from(self, key: u32) -> [i64; 2] {
        [self.row(key), self.row((1 << KEY_BITS) - 1)]
    }

    fn takes_in(self, newer_bytes: usize) -> bool {
        let class = |bytes: usize| SIZES.iter().filter(|size| bytes >= **size).count();
        class(self.bytes) <= class(newer_bytes) && self.bytes + newer_bytes <= MAX_BYTES
    }
}

const CHUNKS: &str = "SELECT id, chunk FROM postings WHERE id BETWEEN ? AND ?";

impl Store {
    /// Oldest first.
    pub fn runs(&self, project: &ProjectId) -> Result<Vec<Run>> {
        self.rows(
            "SELECT first, bytes FROM runs WHERE project = ? ORDER BY first",
            [project.as_str()],
            |row| Ok(Run { first: row.get(0)?, bytes: row.get::<_, u32>(1)? as usize }),
        )
    }

    /// Hands `visit` each term of the family of `term` with its postings, once for each run that has it.
    pub fn postings(&self, runs: &[Run], term: &str, mut visit: impl FnMut(&str, Postings)) -> Result<()> {
        let key = chunk::key(term.as_bytes());
        let family = variant::family(term.as_bytes());
        let is_kin =
            |group: &Group| group.term.first() == family.first() && variant::family(group.term) == family;
        let mut statement = self.connection.prepare_cached(CHUNKS)?;
        for run in runs {
            let mut rows = statement.query(run.rows_from(key))?;
            let Some(row) = rows.next()? else { continue };
            for group in chunk::groups(row.get_ref(1)?.as_bytes().unwrap_or_default()).filter(is_kin) {
                visit(str::from_utf8(group.term).unwrap_or_default(), group.postings());
            }
        }
        Ok(())
    }

    /// Hands `visit` every posting with its project and term, if a query would find it there.
    pub(super) fn scan_postings(&self, mut visit: impl FnMut(&str, &str, Posting)) -> Result<()> {
        for project in
            self.rows("SELECT DISTINCT project FROM runs", [], |row| super::id::<ProjectId>(row, 0))?
        {
            for run in self.runs(&project)? {
                let mut previous = run.row(0) - 1;
                for (id, bytes) in self.chunks(run)? {
                    for group in chunk::groups(&bytes) {
                        if (previous + 1..=id).contains(&run.row(chunk::key(group.term))) {
                            let term = String::from_utf8_lossy(group.term);
                            group.postings().for_each(|posting| visit(project.as_str(), &term, posting));
                        }
                    }
                    previous = id;
                }
            }
        }
        Ok(())
    }

    fn chunks(&self, run: Run) -> Result<Vec<(i64, Vec<u8>)>> {
        self.rows(CHUNKS, run.rows_from(0), |row| Ok((row.get(0)?, row.get(1)?)))
    }
}

impl Transaction<'_> {
    /// Adds the postings of passages from `first` on, which are newer than all others.
    pub(super) fn add_postings(&self, project: &ProjectId, first: u32, groups: &[Group]) -> Result<()> {
        let runs = self.runs(project)?;
        let mut kept = &runs[..];
        let mut bytes = groups.iter().map(|group| group.bytes()).sum();
        while let Some((last, earlier)) = kept.split_last().filter(|(last, _)| last.takes_in(bytes)) {
            kept = earlier;
            bytes += last.bytes;
        }
        let merged = &runs[kept.len()..];
        self.merge(project, merged.first().map_or(first, |run| run.first), merged, groups)?;
        // Older runs shrink as their records are edited or expire.
        match kept.windows(2).find(|pair| pair[0].takes_in(pair[1].bytes)) {
            Some(pair) => self.merge(project, pair[0].first, pair, &[]),
            None => Ok(()),
        }
    }

    fn merge(&self, project: &ProjectId, first: u32, runs: &[Run], newest: &[Group]) -> Result<()> {
        let mut old = Vec::new();
        for run in runs {
            old.extend(self.chunks(*run)?);
            self.execute("DELETE FROM postings WHERE id BETWEEN ? AND ?", run.rows_from(0))?;
            if run.first != first {
                self.note_size(project, Run { bytes: 0, ..*run })?;
            }
        }
        let chunks =
            chunk::pack(old.iter().flat_map(|(_, bytes)| chunk::groups(bytes)).chain(newest.iter().copied()));
        let run = Run { first, bytes: chunks.iter().map(|(_, bytes)| bytes.len()).sum() };
        chunks.iter().try_for_each(|(key, bytes)| self.add_chunk(run.row(*key), bytes))?;
        self.note_size(project, run)
    }

    /// Removes the postings of one record, whose passages are `ids` and whose terms are `terms`.
    pub(super) fn remove_postings<'a>(
        &self,
        project: &ProjectId,
        ids: Range<u32>,
        terms: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let Some(mut run) = self.runs(project)?.into_iter().rfind(|run| run.first <= ids.start) else {
            return Ok(());
        };
        let mut done = -1;
        for key in terms.map(|term| chunk::key(term.as_bytes())).collect::<BTreeSet<_>>() {
            if run.row(key) <= done {
                continue;
            }
            let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get::<_, Vec<u8>>(1)?));
            let Some((id, before)) = self.row(CHUNKS, run.rows_from(key), read)? else { break };
            let mut after = Vec::with_capacity(before.len());
            for Group { term, entries } in chunk::groups(&before) {
                let place = |id: u32| entries.partition_point(|entry| chunk::posting(entry).passage < id);
                chunk::write(
                    &mut after,
                    term,
                    [&entries[..place(ids.start)], &entries[place(ids.end)..]].into_iter(),
                );
            }
            self.execute("DELETE FROM postings WHERE id = ?", [id])?;
            // Numbered afresh, or the row would keep the hash of a purged term.
            if let Some(last) = chunk::groups(&after).last() {
                self.add_chunk(run.row(chunk::key(last.term)), &after)?;
            }
            done = id;
            run.bytes = (run.bytes + after.len()).saturating_sub(before.len());
        }
        self.note_size(project, run)
    }

    fn add_chunk(&self, id: i64, bytes: &[u8]) -> Result<()> {
        self.execute("REPLACE INTO postings VALUES (?, ?)", params![id, bytes]).map(drop)
    }

    fn note_size(&self, project: &ProjectId, Run { first, bytes }: Run) -> Result<()> {
        match bytes as u32 {
            0 => self.execute(
                "DELETE FROM runs WHERE project = ? AND first = ?",
                params![project.as_str(), first],
            ),
            bytes => {
                self.execute("REPLACE INTO runs VALUES (?, ?, ?)", params![project.as_str(), first, bytes])
            }
        }
        .map(drop)
    }
}
