//! Writing captures, at once or out of the spool, and letting snapshots expire.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::capture::Capture;
use crate::error::Result;
use crate::home::{Home, bookkeeping};
use crate::memory::{Caller, Memory, Pen, Writer};
use crate::project::{self, Place};
use crate::record::{Body, Kind, Link, Record, RecordId, Relation, Scope, digest};
use crate::store::{Mark, Transaction, question_term, spool};
use crate::text::tokenizer::wording;

/// Bounds on the housekeeping that one write does for others, since that write may be a hook's.
const SPOOLED_AT_ONCE: usize = 40;
const EXPIRED_AT_ONCE: u32 = 3;

/// Captures with all that another process needs to save them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unsaved {
    pub place: Place,
    pub caller: Caller,
    pub captures: Vec<Capture>,
}

impl Unsaved {
    /// Leaves the captures for the next writer.
    pub fn spool(&self, home: &Home) -> Result<()> {
        let name = format!(
            "{:014}-{}",
            self.caller.now.timestamp_millis(),
            digest(&[&format!("{:?}", self.captures)])
        );
        spool::put(home, &name, self)
    }
}

/// Applies what waits in the spool, and returns the files to delete once that is committed.
/// Applying one twice changes nothing, so a crash in between is harmless.
pub(in crate::memory) fn take_in_spool(transaction: &Transaction) -> Result<Vec<PathBuf>> {
    let mut taken = Vec::new();
    let at_once = if transaction.is_rehearsal() { 0 } else { SPOOLED_AT_ONCE };
    for path in spool::waiting(transaction.home()).into_iter().take(at_once) {
        let Some(Unsaved { place, caller, captures }) = spool::read(&path) else { continue };
        let applied = transaction.attempt(|| {
            let project = project::register(transaction, &place)?.project;
            let pen = Pen { transaction, project: &project.id, caller: &caller };
            if project.off {
                return Ok(());
            }
            captures.iter().try_for_each(|capture| apply(&pen, capture).map(drop))
        });
        match applied {
            Ok(()) => taken.push(path),
            Err(error) if error.is_refusal() => spool::set_aside(&path),
            Err(error) => return Err(error),
        }
    }
    Ok(taken)
}

/// Returns the id of a new record.
fn apply(pen: &Pen, capture: &Capture) -> Result<Option<RecordId>> {
    let store = pen.transaction;
    let (id, mut body) = match capture {
        Capture::Record(id, _) if store.has_record(id)? => return Ok(None),
        Capture::Record(id, body) => (id, Body::clone(body)),
        Capture::Shown(ids) => return note_showing(pen, ids, &Mark::FirstShown).map(|()| None),
        Capture::ShownUnattended(ids) => {
            return note_showing(pen, ids, &Mark::FirstShownUnattended).map(|()| None);
        }
    };
    if body.kind == Kind::Answer {
        let earlier = store.lookalikes(pen.project, &body, true)?.into_iter().map(|stored| stored.record);
        for old in earlier
            .filter(|old| old.body.kind == Kind::Answer && asked(&old.body) == asked(&body))
            .collect::<Vec<_>>()
        {
            if old.body.text == body.text {
                return Ok(None);
            }
            body.links.push(Link { relation: Relation::Supersedes, to: old.id, change: old.change });
        }
    }
    pen.write(id, Scope::Local, body)?;
    Ok(Some(id.clone()))
}

fn note_showing(pen: &Pen, ids: &[RecordId], mark: &Mark) -> Result<()> {
    let store = pen.transaction;
    let today = pen.caller.now.date_naive();
    if !store.believes(today)? {
        return Ok(());
    }
    for id in ids {
        if let Some(stored) = store.record(id)?
            && store.is_first_showing(&stored.record, mark, today)?
        {
            store.mark_record(id, mark, &Mark::reminder_value(&stored.record, today))?;
        }
    }
    Ok(())
}

/// A question and its options, without case, punctuation, order or the agent's recommendation.
fn asked(body: &Body) -> (Option<String>, Vec<Vec<String>>) {
    let mut options: Vec<_> = body
        .options
        .iter()
        .map(|label| wording(&label.to_lowercase().replace("(recommended)", "")))
        .collect();
    options.sort();
    (body.answers.first().map(|question| question_term(question)), options)
}

impl Writer<'_> {
    /// Returns the ids of the new records.
    pub fn capture(&self, captures: &[Capture]) -> Result<Vec<RecordId>> {
        if self.here.project.off {
            return Ok(Vec::new());
        }
        captures.iter().filter_map(|capture| apply(&self.pen(), capture).transpose()).collect()
    }

    /// The only removal by age. Returns whether there was any.
    pub(in crate::memory) fn expire_snapshots(&self) -> Result<bool> {
        let expired = self.expired_snapshots()?;
        if !expired.is_empty() && !self.store.believes(self.today())? {
            return Ok(false);
        }
        expired.iter().try_for_each(|record| self.pen().purge(record))?;
        Ok(!expired.is_empty())
    }
}

impl Memory {
    /// Saves the first of the captures that wait in the spool, if any do.
    pub fn take_in_spool(&mut self) -> Result<()> {
        if spool::waiting(self.home()).is_empty() {
            return Ok(());
        }
        self.write(|_| Ok(()))
    }

    /// The chores of a session's start: expiry, unfinished purges, and then the day's backup.
    /// Returns the places where purged text may remain.
    pub fn upkeep(&mut self) -> Result<Vec<String>> {
        let mut is_due = !self.expired_snapshots()?.is_empty();
        while is_due {
            let lock = self.store.lock()?;
            let transaction = self.store.begin(&lock)?;
            transaction.note_day(self.today())?;
            is_due = Writer { memory: self, caller: &self.caller, transaction: &transaction }
                .expire_snapshots()?;
            transaction.commit()?;
        }
        bookkeeping::prune_daily(self.store.home(), self.today());
        self.erase_quotes()?;
        let missed = self.scrub()?;
        self.store.roll_backup(self.today()).map(|()| missed)
    }

    /// The first few. There are none while a line of the settings is unread, which may ask for longer.
    fn expired_snapshots(&self) -> Result<Vec<Record>> {
        if !self.config.problems.is_empty() {
            return Ok(Vec::new());
        }
        let oldest_kept = self.caller.now.timestamp() - i64::from(self.config.snapshot_days) * 24 * 3_600;
        let at_once = if self.deadline.is_some() { EXPIRED_AT_ONCE } else { EXPIRED_AT_ONCE * 30 };
        let rows = self.store.snapshots_before(oldest_kept, at_once)?.into_iter();
        rows.filter_map(|row| self.store.record_at(row).transpose())
            .map(|stored| Ok(stored?.record))
            .collect()
    }
}
