//! What may leave the machine for those who share a project.

use super::Memory;
use crate::error::Result;
use crate::record::{Body, ProjectId, Record, RecordId, Scope};

impl Record {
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
    pub fn prepare_to_share(&self, body: &mut Body, project: &ProjectId) -> Result<()> {
        for link in std::mem::take(&mut body.links) {
            if !self.is_private(&link.to, project)? {
                body.links.push(link);
            }
        }
        body.imported_from = None;
        Ok(())
    }
}
