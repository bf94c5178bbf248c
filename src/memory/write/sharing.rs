//! What may leave the machine for those who share a project.

use crate::error::Result;
use crate::memory::Memory;
use crate::record::{Body, Origin, ProjectId, Record, RecordId, Relation, Scope};

impl Record {
    pub fn is_from_repository(&self) -> bool {
        self.body
            .imported_from
            .as_ref()
            .is_some_and(|file| file.starts_with(crate::memory::REPOSITORY_FOLDER))
    }

    pub(super) fn is_from_others(&self) -> bool {
        self.origin == Origin::Team || (self.origin == Origin::Import && self.is_from_repository())
    }

    /// Whether the record may leave the machine, to be read by those who share `project`.
    pub fn is_shared_in(&self, project: &ProjectId) -> bool {
        self.project == *project && self.scope != Scope::Local && !self.body.kind.is_conversation()
    }
}

impl Memory {
    /// Whether this machine has the record, and keeps it from those who share `project`.
    pub fn is_private(&self, record: &RecordId, project: &ProjectId) -> Result<bool> {
        match self.store.record(record)? {
            Some(stored) => Ok(!stored.record.is_shared_in(project)),
            None => Ok(self.store.has_record(record)? && !self.store.was_shared(record, project)?),
        }
    }

    /// Takes out of `body` what those who share `project` must not see.
    pub fn prepare_to_share(&self, record: &RecordId, body: &mut Body, project: &ProjectId) -> Result<()> {
        // A replacement that was only proposed here must not take the person's rule away from the others.
        let mut spared = self.store.would_replace(body)?;
        if !spared.is_empty()
            && self.store.record(record)?.is_some_and(|stored| stored.record.is_from_others())
        {
            spared.clear();
        }
        for link in std::mem::take(&mut body.links) {
            let is_proposed = link.relation == Relation::Supersedes && spared.contains(&link.to);
            if !is_proposed && !self.is_private(&link.to, project)? {
                body.links.push(link);
            }
        }
        body.imported_from = None;
        Ok(())
    }
}
