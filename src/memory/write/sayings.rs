//! The person's quotes: adding them, and erasing them with the sessions and texts that they came from.

use crate::error::Result;
use crate::guard;
use crate::memory::{Memory, Pen, Writer};
use crate::record::{RecordId, Saying};
use crate::store::sessions::Exclusions;

impl Writer<'_> {
    /// One message counts once.
    pub fn note_saying(&self, id: &RecordId, mut saying: Saying) -> Result<()> {
        guard::redact_all([&mut saying.quote, &mut saying.session]);
        let mut sayings = self.store.sayings(id)?;
        let is_same = |own: &Saying| own.session == saying.session && own.turn == saying.turn;
        if sayings.iter().any(is_same) {
            return Ok(());
        }
        sayings.push(saying);
        sayings.sort_by_key(|saying| saying.time);
        self.transaction.set_sayings(id, &sayings)
    }

    fn erase_sayings(&self, id: &RecordId, left: &[Saying]) -> Result<()> {
        self.transaction.note_purge(id)?;
        self.transaction.set_sayings(id, left)?;
        let Some(stored) = self.store.record(id)? else { return Ok(()) };
        let record = stored.record;
        if left.is_empty() && record.is_lesson && !record.confirmed {
            Pen { project: &record.project, ..self.pen() }.purge(&record)?;
        }
        Ok(())
    }
}

impl Memory {
    /// Takes forgotten sessions, purged texts and secrets out of every project's quotes. An unconfirmed
    /// lesson goes with its last quote. The traces stay until the next [`Self::scrub`].
    pub fn erase_quotes(&mut self) -> Result<()> {
        if self.quotes_to_erase()?.is_empty() {
            return Ok(());
        }
        self.write(|writer| {
            writer.quotes_to_erase()?.iter().try_for_each(|(id, left)| writer.erase_sayings(id, left))
        })
    }

    /// The records whose sayings must change, with what is to be left of those.
    fn quotes_to_erase(&self) -> Result<Vec<(RecordId, Vec<Saying>)>> {
        let records = self.store.records_said()?;
        if records.is_empty() {
            return Ok(Vec::new());
        }
        let exclusions = Exclusions::read(self.home())?;
        let mut changed = Vec::new();
        for id in records {
            let before = self.store.sayings(&id)?;
            let mut left = before.clone();
            left.retain(|saying| exclusions.forgotten(&saying.session).is_none());
            for saying in &mut left {
                exclusions.remove_from(&mut saying.quote);
                guard::redact_all([&mut saying.quote]);
            }
            if left != before {
                changed.push((id, left));
            }
        }
        Ok(changed)
    }
}
