//! Taking a folder's new and edited files into the store.

use std::collections::BTreeSet;
use std::path::Path;

use super::{ANCESTORS, Folder, aliases};
use crate::error::{Error, Result};
use crate::exchange::record_file::RecordFile;
use crate::exchange::{Progress, Report};
use crate::memory::{Memory, Received, Writer};
use crate::record::{Action, Body, Change, ChangeId, Fields, Link, Origin, Record, RecordId, Scope};
use crate::store::HasStore;
use crate::store::HasTransaction;
use crate::store::Mark;

/// An exported folder is not rewritten by an import, so each further edit of a file starts from
/// the same base. This mark has the last change made from it, and the file's digest then.
fn last_edit(file: &RecordFile) -> Mark {
    Mark::Edited(file.base.as_ref().map(ChangeId::to_string).unwrap_or_default())
}

impl Folder {
    /// The change that a file stands for, or `None` if the store has all that the file says.
    pub fn news(&self, memory: &Memory, id: &RecordId) -> Result<Option<Change>> {
        let ((path, file), project) = (&self.entries[id], &memory.here.project.id);
        let own_id = if self.is_shared { id.clone() } else { memory.id_in(project, id)? };
        let last = if self.is_shared {
            String::new()
        } else {
            memory.store().mark(own_id.as_str(), &last_edit(file))?.unwrap_or_default()
        };
        let (earlier, digest_then) = last.split_once(' ').unwrap_or_default();
        if file.body.is_some() && digest_then == file.digest {
            return Ok(None);
        }
        let is_edited = file.is_edited || !earlier.is_empty();
        let edit = || {
            ChangeId::derived(&[
                id.as_str(),
                file.base.as_ref().map_or("", ChangeId::as_str),
                &file.digest,
                earlier,
            ])
        };
        let stranger = if self.is_shared { "unknown" } else { &memory.caller.author };
        let edited_from = if is_edited { file.base.as_ref() } else { None };
        let mut change = Change {
            id: match &file.base {
                Some(base) if !is_edited => base.clone(),
                _ => edit(),
            },
            record: id.clone(),
            parents: edited_from.into_iter().chain(file.ancestors.iter().take(ANCESTORS)).cloned().collect(),
            project: project.clone(),
            scope: Scope::Project,
            action: Action::Write,
            author: match &file.author {
                Some(author) if self.is_shared || !is_edited => author.clone(),
                _ => stranger.to_owned(),
            },
            origin: Origin::Import,
            at: match file.updated_at {
                Some(at) if !is_edited => at,
                _ => memory.caller.now.to_utc(),
            },
            replaced: Vec::new(),
            body: file.body.clone(),
            unknown: serde_json::Map::new(),
        };
        let links = self.new_links(memory, file, &change.id)?;
        change.body.iter_mut().for_each(|body| body.links.extend(links.iter().cloned()));
        let current = memory.get(&own_id)?.map(|stored| stored.record);
        if !self.is_shared {
            memory.relocate(&mut change)?;
            change.parents.extend(ChangeId::try_from(earlier.to_owned()));
            let default = file.body.as_ref().map_or(Scope::Project, |body| body.kind.default_scope());
            change.scope = current.as_ref().map(|record| record.scope).or(file.scope).unwrap_or(default);
            change.project = change.project.for_scope(change.scope);
        }
        let is_own_withdrawal =
            || file.ancestors.first().map_or(Ok(false), |tombstone| memory.store().has_change(tombstone));
        match (&mut change.body, current) {
            (Some(body), None) if self.is_shared || file.id.is_none() => {
                body.imported_from = Some(memory.place.short_name(path))
            }
            (Some(body), Some(current)) if file.id.is_none() => {
                body.imported_from = current.body.imported_from
            }
            (None, Some(current)) if !is_own_withdrawal()? => {
                change.parents = current.rival_changes.into_iter().chain([current.change]).collect();
                change.body = Some(Body { forgotten: true, ..current.body });
            }
            _ => {}
        }
        Ok((change.body.is_some() && !memory.store().has_change(&change.id)?).then_some(change))
    }

    /// Whether a new or edited file has been imported as it stands. A purge erases the marks of its
    /// record, so this goes by the project's.
    pub(super) fn was_taken(&self, memory: &Memory, id: &RecordId) -> Result<bool> {
        Ok(memory.store().mark(memory.here.project.id.as_str(), &taken(&self.entries[id].1))?.is_some())
    }

    /// A link to a file that is not in the store yet points at `fallback`.
    fn new_links(&self, memory: &Memory, file: &RecordFile, fallback: &ChangeId) -> Result<Vec<Link>> {
        let mut links = Vec::new();
        for (relation, name) in &file.new_links {
            let bare = name.rsplit('-').next().filter(|id| id.len() >= 4).unwrap_or(name);
            let in_folder =
                || RecordId::try_from(bare.to_owned()).ok().filter(|id| self.entries.contains_key(id));
            let to = match self.ids_by_name.get(&name.to_lowercase()).cloned().or_else(in_folder) {
                Some(id) => id,
                None => memory.find(bare)?.record.id,
            };
            let change =
                memory.store().record(&to)?.map_or_else(|| fallback.clone(), |target| target.record.change);
            links.push(Link { relation: *relation, to, change });
        }
        Ok(links)
    }

    /// Takes in one file. `None` if its record was forgotten, purged or withdrawn here, and stays so.
    fn take(&self, writer: &Writer, id: &RecordId, is_accepted: bool) -> Result<Option<Received>> {
        let (path, file) = &self.entries[id];
        if !self.is_shared && file.id.is_none() {
            for alias in &aliases(path, file) {
                writer.transaction().set_mark(writer.here.project.id.as_str(), alias, id.as_str())?;
            }
        }
        let Some(mut change) = self.news(writer, id)? else { return Ok(Some(Received::Known)) };
        let id = change.record.clone();
        let current = writer.get(&change.record)?.map(|stored| stored.record);
        let is_behind = |record: &Record| !change.parents.contains(&record.change);
        let is_retired = match &current {
            Some(record) if self.is_shared && !record.is_shared_in(&change.project) => true,
            Some(record) => record.body.forgotten && file.is_edited && is_behind(record),
            None => writer.store().lineage(&id)?.is_purged(),
        };
        if is_retired {
            return Ok(None);
        }
        if file.is_edited
            && let Some(body) = &mut change.body
        {
            for link in &body.links {
                writer.refuse_cycle(&id, link.relation, &link.to)?;
            }
            writer.flag_edit(current.as_ref(), body);
        }
        if self.is_shared {
            if file.scope.is_some_and(|scope| scope != Scope::Project)
                || change.body.iter().any(|body| body.kind.is_conversation())
            {
                return Err(Error::invalid(
                    "only project-scope records belong in the repository; move this file out of it",
                ));
            }
            let taken = change.id.clone();
            let received = writer.receive_shared(change, false)?;
            // The next file's links are checked against this one's.
            writer.transaction().settle()?;
            if is_accepted && writer.is_person() {
                writer.adopt(&id, &taken)?;
            }
            return Ok(Some(received));
        }
        let base = writer
            .store()
            .lineage(&id)?
            .changes()
            .iter()
            .find(|known| Some(&known.id) == file.base.as_ref())
            .map(|base| base.scope);
        let mut made = change.id.clone();
        let scope = change.scope;
        let is_persons = writer.is_person() && change.author == writer.caller().author;
        let received = if is_persons { writer.receive_persons(change)? } else { writer.receive(change)? };
        writer.transaction().settle()?;
        // Only a scope that was changed in the file counts, and never over an edit made meanwhile.
        let is_moved =
            file.scope.is_some_and(|wanted| wanted != scope && base.is_some_and(|base| base != wanted));
        if is_moved && writer.find(id.as_str())?.record.rival_changes.is_empty() {
            made = writer
                .edit(id.as_str(), &Fields { scope: file.scope, ..Fields::default() }, None)?
                .view
                .record
                .change;
        }
        writer.transaction().set_mark(id.as_str(), &last_edit(file), &format!("{made} {}", file.digest))?;
        if file.is_edited {
            writer.transaction().set_mark(writer.here.project.id.as_str(), &taken(file), id.as_str())?;
        }
        Ok(Some(received))
    }

    /// `accepted` are the records whose files the caller was shown and has agreed to.
    pub fn take_all(
        &self,
        memory: &mut Memory,
        ids: Vec<&RecordId>,
        accepted: &BTreeSet<RecordId>,
        progress: Progress,
        report: &mut Report,
    ) -> Result<()> {
        let total = ids.len();
        let mut done = 0;
        let mut updated = Vec::new();
        memory.write_each(
            ids,
            |writer, id| self.take(writer, id, accepted.contains(id)),
            |id, outcome| {
                if matches!(outcome, Ok(Some(Received::Updated))) {
                    updated.push(id);
                }
                match outcome {
                    Ok(Some(received)) => report.count(received),
                    Ok(None) => report.kept_out += 1,
                    Err(error) => report.refuse(&self.entries[id].0, 0, &error),
                }
                done += 1;
                progress(done, total);
            },
        )?;
        for id in updated {
            if memory.get(id)?.is_some_and(|stored| stored.record.proposed.is_some()) {
                let message = format!("{id} is confirmed, so the change waits in `okaeri review`");
                report.warn(&self.entries[id].0, 0, message);
            }
        }
        Ok(())
    }
}

pub fn import(memory: &mut Memory, path: &Path, progress: Progress, report: &mut Report) -> Result<()> {
    let folder = Folder::read(memory, path, false, report);
    let mut ids: Vec<&RecordId> = folder.entries.keys().collect();
    // What is linked to by hand should be there first.
    ids.sort_by_key(|id| (!folder.entries[*id].1.new_links.is_empty(), folder.entries[*id].1.updated_at));
    folder.take_all(memory, ids, &BTreeSet::new(), progress, report)
}

fn taken(file: &RecordFile) -> Mark {
    Mark::Note(format!("taken {}", file.digest))
}
