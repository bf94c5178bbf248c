//! The one path by which a change made on this machine reaches the log.

use super::Caller;
use crate::error::{Error, Result};
use crate::guard;
use crate::record::{Action, Body, Change, ChangeId, PARENTS, ProjectId, Record, RecordId, Relation, Scope};
use crate::store::Transaction;

pub(super) struct Pen<'a> {
    pub transaction: &'a Transaction<'a>,
    pub project: &'a ProjectId,
    pub caller: &'a Caller,
}

impl Pen<'_> {
    /// Makes `body` the record's next version, after the guard and the model's rules. The change
    /// builds on every head, which ends a conflict between versions.
    pub fn write(&self, id: &RecordId, scope: Scope, mut body: Body) -> Result<Record> {
        guard::redact_all(body.texts_mut());
        body.check()?;
        let lineage = self.transaction.lineage(id)?;
        if lineage.is_purged() {
            return Err(Error::NotFound(format!("record {id} was purged; save a new one")));
        }
        let parents: Vec<ChangeId> = lineage.heads().iter().map(|head| head.id.clone()).collect();
        let mut change = Change { body: Some(body), ..self.change(id, scope, Action::Write, parents) };
        // The old stream learns only that the record has left; the new one starts with no history.
        let moved = lineage.current().filter(|former| former.scope != scope);
        if let Some(former) = &moved {
            let left_before =
                lineage.in_stream(&change.project, scope).filter(|earlier| earlier.action == Action::Leave);
            let left_before: Vec<ChangeId> =
                left_before.take(PARENTS - 1).map(|earlier| earlier.id.clone()).collect();
            let leave = self.leave(id, &former.project, former.scope, std::mem::take(&mut change.parents))?;
            change.parents = [vec![leave], left_before].concat();
        }
        self.transaction.append(change)?;
        if moved.is_some() && scope == Scope::Project {
            self.renew_links_to(id)?;
        }
        let written = self.transaction.record(id)?;
        written
            .map(|stored| stored.record)
            .ok_or_else(|| Error::Damaged(format!("record {id} vanished as it was written")))
    }

    /// Ends a record's time in a stream. It names all of the stream's changes, so that it outdates
    /// whichever of them another machine has.
    pub fn leave(
        &self,
        id: &RecordId,
        project: &ProjectId,
        scope: Scope,
        mut parents: Vec<ChangeId>,
    ) -> Result<ChangeId> {
        for earlier in self.transaction.lineage(id)?.in_stream(project, scope) {
            parents.extend(
                (parents.len() < PARENTS && !parents.contains(&earlier.id)).then(|| earlier.id.clone()),
            );
        }
        let leave = Change { project: project.clone(), ..self.change(id, scope, Action::Leave, parents) };
        self.transaction.append(leave.clone()).map(|_| leave.id)
    }

    /// Links to a private record are never sent, so once it is shared their holders go out again.
    fn renew_links_to(&self, id: &RecordId) -> Result<()> {
        for relation in Relation::ALL {
            for holder in self.transaction.linking(id, *relation)? {
                let holder = self.transaction.record(&holder)?.map(|stored| stored.record);
                if let Some(holder) = holder
                    .filter(|holder| holder.is_shared_in(self.project) && holder.rival_changes.is_empty())
                {
                    self.write(&holder.id, holder.scope, holder.body)?;
                }
            }
        }
        Ok(())
    }

    /// Erases every version, with a tombstone in each stream that the record has been in.
    pub fn purge(&self, record: &Record) -> Result<()> {
        let lineage = self.transaction.lineage(&record.id)?;
        let mut streams: Vec<_> =
            lineage.changes().iter().map(|change| (change.project.clone(), change.scope)).collect();
        streams.sort();
        streams.dedup();
        for (project, scope) in streams {
            let parents = lineage.heads().iter().map(|head| head.id.clone()).collect();
            let replaced =
                record.body.linked(Relation::Supersedes).filter(|_| scope == record.scope).cloned().collect();
            let tombstone =
                Change { project, replaced, ..self.change(&record.id, scope, Action::Purge, parents) };
            self.transaction.append(tombstone)?;
        }
        Ok(())
    }

    fn change(&self, record: &RecordId, scope: Scope, action: Action, parents: Vec<ChangeId>) -> Change {
        Change {
            id: ChangeId::random(),
            record: record.clone(),
            parents,
            project: self.project.for_scope(scope),
            scope,
            action,
            author: self.caller.author.clone(),
            origin: self.caller.origin,
            at: self.caller.now.to_utc(),
            replaced: Vec::new(),
            body: None,
            unknown: serde_json::Map::new(),
        }
    }
}
