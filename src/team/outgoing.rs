//! Which changes leave the machine, and in what form.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Membership;
use super::wire::{self, Refused};
use crate::error::Result;
use crate::memory::Memory;
use crate::record::{Action, Change, ProjectId, RecordId, Scope};

pub(super) fn scope_of(project: &ProjectId) -> Scope {
    if project.is_user() { Scope::User } else { Scope::Project }
}

/// A tombstone has no text and always goes. A version goes only while its record is shared.
fn may_leave(memory: &Memory, project: &ProjectId, change: &Change) -> Result<bool> {
    let is_in_stream = change.project == *project && change.scope == scope_of(project);
    Ok(is_in_stream
        && (change.action != Action::Write
            || (change.body.as_ref().is_some_and(|body| !body.kind.is_conversation())
                && !memory.is_private(&change.record, project)?
                && !memory.store.lineage(&change.record)?.withdrawn().contains(&change.id))))
}

/// The next page of changes to send, and the log position that it ends at. Those that fail the
/// guard go into `held_back`.
pub(super) fn page(
    memory: &Memory,
    project: &ProjectId,
    membership: &mut Membership,
) -> Result<(Vec<Value>, i64)> {
    let (end, mut page, mut bytes) = (memory.store.last_seq()?, Vec::new(), 0);
    let changes = memory.store.changes_after(membership.sent, Some(project), wire::PAGE_CHANGES as u32)?;
    let last = changes.last().map_or(0, |(seq, _)| *seq);
    let end = if changes.len() == wire::PAGE_CHANGES { last } else { end.max(last) };
    for (seq, mut change) in changes {
        if !may_leave(memory, project, &change)? {
            continue;
        }
        change.body.iter_mut().try_for_each(|body| memory.prepare_to_share(body, project))?;
        for replaced in std::mem::take(&mut change.replaced) {
            change.replaced.extend((!memory.is_private(&replaced, project)?).then_some(replaced));
        }
        bridge(memory, project, &mut change, &membership.held_back)?;
        let value = json!(change);
        match wire::admit(&value, scope_of(project)) {
            Ok(_) => {
                bytes += value.to_string().len();
                page.push(value);
            }
            Err(reason) => membership.held_back.push(Refused::new(&value, &reason)),
        }
        if bytes >= wire::PAGE_BYTES {
            return Ok((page, seq));
        }
    }
    Ok((page, end))
}

/// Where a parent stays behind, the change also names the nearest ancestors that may have left.
/// The others would otherwise take an older version for a rival of this one.
fn bridge(memory: &Memory, project: &ProjectId, change: &mut Change, held_back: &[Refused]) -> Result<()> {
    if change.parents.is_empty() {
        return Ok(());
    }
    let (lineage, mut waiting) = (memory.store.lineage(&change.record)?, change.parents.clone());
    let mut seen: HashSet<_> = waiting.iter().cloned().collect();
    while let Some(id) = waiting.pop() {
        let Some(ancestor) = lineage.changes().iter().find(|known| known.id == id) else { continue };
        let is_near = change.parents.len() < 400 && !change.parents.contains(&id);
        if is_near && ancestor.project == *project && ancestor.scope == scope_of(project) {
            change.parents.push(id.clone());
        }
        if !may_leave(memory, project, ancestor)? || held_back.iter().any(|held| held.change == id.as_str()) {
            waiting.extend(ancestor.parents.iter().filter(|parent| seen.insert((*parent).clone())).cloned());
        }
    }
    Ok(())
}

/// The records that have changes to send, oldest first.
pub fn waiting(
    memory: &Memory,
    project: &ProjectId,
    membership: Option<&Membership>,
) -> Result<Vec<RecordId>> {
    let (mut seq, mut seen, mut records) =
        (membership.map_or(0, |membership| membership.sent), HashSet::new(), Vec::new());
    loop {
        let changes = memory.store.changes_after(seq, Some(project), 500)?;
        let Some((last, _)) = changes.last() else { return Ok(records) };
        seq = *last;
        for (_, change) in changes {
            if may_leave(memory, project, &change)? && seen.insert(change.record.clone()) {
                records.push(change.record);
            }
        }
    }
}
