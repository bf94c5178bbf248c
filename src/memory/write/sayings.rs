//! The person's quotes: adding them, and erasing them with the sessions and texts that they came from.

use crate::error::Result;
use crate::guard;
use crate::memory::{Memory, Pen, Writer};
use crate::record::{Origin, RecordId, Saying, number_for};
use crate::store::sessions::{Exclusion, Exclusions};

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
        if left.is_empty() && record.origin == Origin::Learned && !record.confirmed {
            Pen { project: &record.project, ..self.pen() }.purge(&record)?;
        }
        Ok(())
    }
}

impl Memory {
    /// Forgets a session that has left the archive and is still quoted. Returns its whole id, if
    /// `start` names just one.
    pub fn forget_quoted_session(&self, start: &str) -> Result<Option<String>> {
        let mut sessions = Vec::new();
        for id in self.store.records_said()? {
            sessions.extend(self.store.sayings(&id)?.into_iter().map(|saying| saying.session));
        }
        sessions.retain(|session| session.starts_with(start));
        sessions.sort();
        sessions.dedup();
        let [session] = &sessions[..] else { return Ok(None) };
        let exclusion =
            Exclusion::Session { id: number_for(&[session]), turns: Vec::new(), texts: Vec::new() };
        Exclusion::save_all(self.home(), &[exclusion])?;
        Ok(Some(session.clone()))
    }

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
