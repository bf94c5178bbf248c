//! Making a new version of a record.

use super::remember::Draft;
use super::{Outcome, Saved, View, Writer};
use crate::error::{Error, Result};
use crate::record::{Body, Fields, Kind, Origin, Record, Relation};
use crate::store::Mark;
use crate::text::plain::{clip, one_line};

impl Record {
    /// Any new version ends a conflict between versions, and a tag or a link must not do so unseen.
    pub(super) fn ensure_one_version(&self) -> Result<()> {
        if self.rival_changes.is_empty() {
            return Ok(());
        }
        Err(Error::Clash(format!(
            "{0} was edited in two places; first choose a version (`okaeri restore {0} --version N`) or edit its text",
            self.id
        )))
    }
}

impl Writer<'_> {
    /// Changes the fields that were given and no others. With `base`, refuses if the record has
    /// moved on from that version.
    pub fn edit(&self, id: &str, fields: &Fields, base: Option<u32>) -> Result<Saved> {
        self.ensure_on()?;
        let former = self.find(id)?.record;
        if let Some(base) = base.filter(|base| *base != former.version) {
            return Err(Error::Clash(format!(
                "the edit is based on version {base}, but {} is at version {}; redo it on the current text: {}",
                former.id,
                former.version,
                clip(&one_line(&former.body.text), 4_000)
            )));
        }
        if former.body.forgotten {
            return Err(Error::Invalid(format!(
                "{0} is forgotten; bring it back with `okaeri restore {0}` first",
                former.id
            )));
        }
        if fields.text.is_none() {
            former.ensure_one_version()?;
        }
        let mut draft = self.draft(former.id.clone(), former.scope, former.body.clone(), fields)?;
        self.vouch(Some(&former.body), &mut draft.body);
        self.add_links(&mut draft, &fields.links)?;
        self.save(draft, Some(&former))
    }

    /// Brings back a forgotten or superseded record, as it was last or at `version`.
    pub fn restore(&self, id: &str, version: Option<u32>) -> Result<Saved> {
        let former = self.find(id)?.record;
        if version.is_none() && !former.body.forgotten {
            former.ensure_one_version()?;
        }
        self.revive(former, version)
    }

    pub(super) fn revive(&self, former: Record, version: Option<u32>) -> Result<Saved> {
        let mut draft = Draft::of(&former);
        if let Some(version) = version {
            draft.body = self.version(&former.id, &version.to_string())?.body;
            draft
                .body
                .links
                .iter()
                .try_for_each(|link| self.refuse_cycle(&former.id, link.relation, &link.to))?;
            self.vouch(Some(&former.body), &mut draft.body);
        }
        draft.body.forgotten = false;
        let replacements = self.store.linking(&former.id, Relation::Supersedes)?;
        for newer in &replacements {
            if self.get(newer)?.is_none() {
                return Err(Error::Invalid(format!(
                    "what replaced {} is purged; save its text as a new record",
                    former.id
                )));
            }
            self.unlink(newer.as_str(), Relation::Supersedes, former.id.as_str())?;
        }
        let mut saved = self.save(draft, Some(&former))?;
        for newer in replacements {
            saved.outcome = Outcome::Updated;
            saved.warnings.push(format!("{newer} no longer supersedes it"));
        }
        for link in &former.body.links {
            if !saved.view.record.body.linked(link.relation).any(|to| *to == link.to) {
                self.withdraw_verdict(link.relation, &link.to)?;
            }
        }
        Ok(saved)
    }

    /// A human approves a rule that an agent wrote.
    pub fn confirm(&self, id: &str) -> Result<Saved> {
        if self.caller.origin != Origin::Human {
            return Err(Error::invalid("only a human can confirm a rule; run this yourself in a terminal"));
        }
        self.amend(&self.find(id)?.record, |body| body.unconfirmed = false)
    }

    /// Takes a reminder out of this user's briefs. The record stays.
    pub fn dismiss(&self, id: &str) -> Result<View> {
        let record = self.find(id)?.record;
        if !record.body.reminds() {
            return Err(Error::Invalid(format!("{} is not a reminder; to drop it, forget it", record.id)));
        }
        self.transaction.mark_record(
            &record.id,
            &Mark::Dismissed,
            &Mark::reminder_value(&record, self.today()),
        )?;
        self.view_of(&record.id)
    }

    pub(super) fn amend(&self, record: &Record, change: impl FnOnce(&mut Body)) -> Result<Saved> {
        record.ensure_one_version()?;
        let mut draft = Draft::of(record);
        change(&mut draft.body);
        self.save(draft, Some(record))
    }

    /// New words in a rule are confirmed only if a human wrote them.
    pub fn vouch(&self, former: Option<&Body>, body: &mut Body) {
        body.unconfirmed = match former.filter(|former| former.reads_as(body)) {
            _ if body.kind != Kind::Rule => false,
            Some(former) => former.unconfirmed,
            None => self.caller.origin != Origin::Human,
        };
    }
}
