//! What has been saved since some position in the log.

use super::Memory;
use crate::error::Result;
use crate::record::{Kind, ProjectId};
use crate::store::Stored;

impl Memory {
    /// What agents and people have saved here since log position `seq`, oldest first.
    pub fn saved_since(&self, seq: i64, limit: usize) -> Result<Vec<Stored>> {
        let mut rows = Vec::new();
        for project in self.visible() {
            for kind in Kind::ALL.iter().filter(|kind| !kind.is_conversation()) {
                rows.extend(self.store.rows_since(&project, *kind, seq, limit as u32)?);
            }
        }
        rows.sort();
        let latest = rows[rows.len().saturating_sub(limit)..]
            .iter()
            .filter_map(|(_, row)| self.store.record_at(*row).transpose());
        latest.filter(|stored| !stored.as_ref().is_ok_and(|stored| !stored.live)).collect()
    }

    /// The rules among a project's latest `limit` after `seq` that no human has confirmed.
    pub fn unconfirmed_rules_since(&self, project: &ProjectId, seq: i64, limit: u32) -> Result<Vec<Stored>> {
        let mut rules = self.store.of_kind_since(project, Kind::Rule, seq, limit)?;
        rules.retain(|stored| stored.live && stored.record.body.unconfirmed);
        Ok(rules)
    }
}
