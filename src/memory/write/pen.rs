//! The one path by which a change made on this machine reaches the log.

use crate::error::{Error, Result};
use crate::guard;
use crate::memory::Caller;
use crate::record::{Action, Body, Change, ChangeId, PARENTS, ProjectId, Record, RecordId, Relation, Scope};
use crate::store::Transaction;

pub(in crate::memory) struct Pen<'a> {
    pub transaction: &'a Transaction<'a>,
    pub project: &'a ProjectId,
    pub caller: &'a Caller,
}

impl Pen<'_> {
    /// Makes `body` the record's next version, after the guard and the model's rules. The change
    /// builds on every head, which ends a conflict between versions.
    pub fn write(&self, id: &RecordId, scope: Scope, body: Body) -> Result<()> {
        self.write_as(ChangeId::random(), None, id, scope, body)
    }

    /// As [`Self::write`], under a change id that the caller has chosen. `former` is the record as it stands.
    pub fn write_as(
        &self,
        change: ChangeId,
        former: Option<&Record>,
        id: &RecordId,
        scope: Scope,
        mut body: Body,
    ) -> Result<()> {
        guard::redact_all(body.texts_mut());
        body.check()?;
        let mut change =
            Change { id: change, body: Some(body), ..self.change(id, scope, Action::Write, Vec::new()) };
        if former.is_some_and(|former| former.scope == scope)
            && let Some(head) = self.transaction.sole_head(id)?
        {
            change.parents.push(head);
            return self.transaction.append(change);
        }
        let lineage = self.transaction.lineage(id)?;
        if lineage.is_purged() {
            return Err(Error::NotFound(format!("record {id} was purged; save a new one")));
        }
        change.parents = lineage.heads().iter().map(|head| head.id.clone()).collect();
        // A proposal is never sent, so the team needs a parent that it has.
        if let Some(former) = former.filter(|former| !change.parents.contains(&former.change)) {
            change.parents.push(former.change.clone());
        }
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
        Ok(())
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
                if let Some(holder) = holder.filter(|holder| {
                    holder.is_shared_in(self.project)
                        && holder.rival_changes.is_empty()
                        && holder.proposed.is_none()
                }) {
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
        let spared = self.transaction.would_replace(&record.body)?;
        let mut older: Vec<RecordId> = record.body.linked(Relation::Supersedes).cloned().collect();
        older.retain(|id| !spared.contains(id));
        for (project, scope) in streams {
            let parents = lineage.heads().iter().map(|head| head.id.clone()).collect();
            let replaced = if scope == record.scope { older.clone() } else { Vec::new() };
            let tombstone =
                Change { project, replaced, ..self.change(&record.id, scope, Action::Purge, parents) };
            self.transaction.append(tombstone)?;
        }
        if record.confirmed { self.transaction.refresh_replacements(&record.id) } else { Ok(()) }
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
