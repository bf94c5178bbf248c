//! What has been saved since some position in the log.

use crate::error::Result;
use crate::memory::Memory;
use crate::record::Kind;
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
}
