//! What leaves the archive: a session that the person forgets, and those past their age.

use chrono::{DateTime, Days, Utc};

use super::owners::Owners;
use super::{Session, Sessions, named};
use crate::client::Client;
use crate::error::Result;
use crate::record::number_for;
use crate::store::sessions::{ArchiveLock, ERASURE_PATIENCE, Editor, Exclusion, Exclusions};

impl Sessions<'_> {
    /// Erases a session of any project, also of one that is off, and keeps it from being read again.
    pub fn forget(&self, given: &str) -> Result<Session> {
        let home = self.memory.home();
        let lock = ArchiveLock::take(home, ERASURE_PATIENCE)?;
        let row = named(self.archive.sessions()?, given)?;
        let session = self.describe(&row, &Owners::new(self)?)?;
        let turns = self.archive.all_turns(row.n)?;
        let exclusion = Exclusion::Session {
            id: number_for(&[&row.id]),
            turns: turns.iter().map(|turn| turn.digest).collect(),
            texts: turns.iter().map(|turn| number_for(&[&turn.text])).collect(),
        };
        Exclusion::save_all(home, &[exclusion])?;
        self.archive.editor(&lock)?.obey(&Exclusions::read(home)?)?;
        Ok(session)
    }

    /// For how many days a session is kept. `None` for good.
    pub fn days(&self) -> Option<u32> {
        let shortened = |client: &Client| {
            let history = client.adapter().history()?;
            self.folders(*client).iter().filter_map(|folder| history.shortened_days(folder)).min()
        };
        self.memory.config.session_days.or_else(|| Client::ALL.iter().filter_map(shortened).min())
    }

    /// What ended before this is not kept.
    pub(super) fn cutoff(&self) -> Option<DateTime<Utc>> {
        self.memory.caller.now.to_utc().checked_sub_days(Days::new(self.days()?.into()))
    }

    pub(super) fn expired(&self) -> Result<Vec<i64>> {
        self.cutoff().map_or(Ok(Vec::new()), |cutoff| self.archive.sessions_ended_before(cutoff))
    }

    pub(super) fn expire(&self, editor: &Editor) -> Result<()> {
        let expired = self.expired()?;
        if expired.is_empty() {
            return Ok(());
        }
        editor.transaction(|| {
            expired.iter().try_for_each(|session| editor.remove_session(*session))?;
            editor.owe_scrub()
        })
    }
}
