//! Writing records out as files.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::{ANCESTORS, Folder, stem};
use crate::error::{AtPath, Error, Result};
use crate::exchange::{Exported, Progress, Report, Selection, record_file, walk};
use crate::memory::Memory;
use crate::record::{Action, Change, ChangeId, Record, RecordId, Scope};
use crate::store::HasStore;
use crate::store::Stored;
use crate::text::plain::{clip, one_line};
use crate::{files, guard};

const INDEX: &str = "index.md";

/// A few of the record's words and its id. Only letters and digits, so it is never a path.
fn file_name(record: &Record) -> String {
    let label = guard::clean(record.body.title.as_ref().unwrap_or(&record.body.text));
    let label = label[..label.floor_char_boundary(80)].to_lowercase();
    let words = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(6);
    words.chain([record.id.as_str()]).collect::<Vec<_>>().join("-")
}

/// The id of the change by which other clones forget a record that `tombstone` took out of sharing.
pub fn withdrawal(tombstone: &Change) -> Option<ChangeId> {
    (tombstone.action != Action::Write && tombstone.scope == Scope::Project)
        .then(|| ChangeId::derived(&["withdrawn", tombstone.id.as_str()]))
}

impl Folder {
    /// The path and new content of each file of `records` that is missing or behind. One that
    /// holds something which the store has not taken in is left alone.
    pub fn outdated(
        &self,
        memory: &Memory,
        records: &[Record],
        report: &mut Report,
    ) -> Result<Vec<(PathBuf, String)>> {
        let new_names: HashMap<&RecordId, String> =
            records.iter().map(|record| (&record.id, file_name(record))).collect();
        let name_of = |id: &RecordId| {
            let name =
                self.entries.get(id).map(|(path, _)| stem(path)).or_else(|| new_names.get(id).cloned());
            name.filter(|_| !self.has_left(memory, id)).unwrap_or(id.to_string())
        };
        let mut pages = Vec::new();
        for record in records {
            let path = match self.entries.get(&record.id) {
                Some((path, file)) if !file.is_edited && file.base.as_ref() == Some(&record.change) => {
                    if !file.named.iter().any(|id| self.has_left(memory, id)) {
                        continue;
                    }
                    path.clone()
                }
                // The file may be what is proposed.
                Some(_) if record.proposed.is_some() => continue,
                Some((path, _)) if !record.rival_changes.is_empty() => {
                    report.warn(
                        path,
                        0,
                        format!(
                            "it was edited in two places; choose with `okaeri review`, or `okaeri show {}`",
                            record.id
                        ),
                    );
                    continue;
                }
                Some((path, _)) => {
                    if !matches!(self.news(memory, &record.id), Ok(None)) && !record.body.forgotten {
                        report.warn(path, 0, "it has changes that are not in memory, and was left as it is");
                        continue;
                    }
                    path.clone()
                }
                None if record.body.forgotten
                    || self.unread.iter().any(|path| stem(path).ends_with(record.id.as_str())) =>
                {
                    continue;
                }
                None => self.path.join(format!("{}.md", name_of(&record.id))),
            };
            let mut record = record.clone();
            if self.is_shared {
                memory.prepare_to_share(&record.id, &mut record.body, &record.project)?;
            }
            let rules = guard::redact_all(record.body.texts_mut());
            if !rules.is_empty() {
                report.warn(
                    &path,
                    0,
                    format!("a secret was replaced with a placeholder (rule: {})", rules.join(", ")),
                );
            }
            pages.push((path, record_file::write(&record, &ancestors(memory, &record)?, name_of)));
        }
        for (id, (path, file)) in &self.entries {
            if file.named.iter().any(|id| self.has_left(memory, id))
                && !self.has_left(memory, id)
                && pages.iter().all(|(written, _)| written != path)
            {
                report.warn(
                    path,
                    0,
                    "a link in it has words of a purged or withdrawn record; take them out yourself",
                );
            }
        }
        Ok(pages)
    }

    /// Whether the record is purged or no longer shared, so that none of its words may stay here.
    fn has_left(&self, memory: &Memory, id: &RecordId) -> bool {
        self.entries.get(id).is_some_and(|(_, file)| file.body.is_none())
            || match memory.store().record(id) {
                Ok(Some(stored)) => self.is_shared && !stored.record.is_shared_in(&memory.here.project.id),
                _ => memory.store().has_record(id).unwrap_or(true),
            }
    }
}

/// The changes that this version outdates, so that an older copy of the file is known for one.
fn ancestors(memory: &Memory, record: &Record) -> Result<Vec<ChangeId>> {
    let lineage = memory.store().lineage(&record.id)?;
    let mut seen = BTreeSet::from_iter(&record.rival_changes);
    seen.insert(&record.change);
    let mut changes = lineage.changes();
    if record.proposed.is_some()
        && let Some(own) = changes.iter().position(|change| change.id == record.change)
    {
        changes = &changes[..=own];
    }
    let ids = changes.iter().rev().flat_map(|change| [&change.id].into_iter().chain(&change.parents));
    let mut ids: Vec<ChangeId> = ids.filter(|id| seen.insert(id)).take(ANCESTORS).cloned().collect();
    ids.extend(lineage.changes().iter().filter_map(withdrawal));
    ids.sort();
    Ok(ids)
}

/// Replaces a symlink and never follows it. The store has the content, so nothing is flushed.
pub fn write_file(path: &Path, content: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    files::private_dir(folder).at("create", folder)?;
    let mut file = tempfile::Builder::new().prefix(".okaeri-").tempfile_in(folder).at("write in", folder)?;
    file.write_all(content.as_bytes()).at("write", path)?;
    file.persist(path).map(drop).map_err(|failure| failure.error).at("write", path)
}

/// The records that `wanted` lets through, by id.
pub fn records(memory: &Memory, mut wanted: impl FnMut(&Stored) -> bool) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    memory.store().scan(&memory.visible(), &Default::default(), |stored| {
        records.extend(wanted(&stored).then_some(stored.record));
        Ok(ControlFlow::Continue(()))
    })?;
    records.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(records)
}

pub fn export(memory: &Memory, path: &Path, selection: Selection, progress: Progress) -> Result<Exported> {
    if selection.all_projects || path.is_file() {
        return Err(Error::invalid(
            "Markdown goes into a folder, for one project; name a folder, and leave out --all",
        ));
    }
    let mut report = Report::default();
    let mut left_out = 0;
    let folder = Folder::read(memory, path, false, &mut report);
    // An import would take those notes for additions to the export, and might share them.
    if !folder.is_export && folder.entries.values().any(|(_, file)| file.id.is_none()) {
        return Err(Error::Invalid(format!(
            "{} holds other notes; name an empty folder, or a new one inside it",
            path.display()
        )));
    }
    let mut records = records(memory, |Stored { record, .. }| match record.scope {
        Scope::Local if !selection.local => {
            left_out += usize::from(!record.body.forgotten);
            false
        }
        scope => scope != Scope::User || selection.user,
    })?;
    for (id, (path, file)) in &folder.entries {
        match memory.store().lineage(id)?.is_purged() {
            true if file.is_edited && !folder.was_taken(memory, id)? => report.warn(
                path,
                0,
                "its record is purged, but the file has edits of yours; delete it yourself",
            ),
            true => std::fs::remove_file(path).at("remove", path)?,
            false => {}
        }
    }
    let pages = folder.outdated(memory, &records, &mut report)?;
    for (done, (path, content)) in pages.iter().enumerate() {
        write_file(path, content)?;
        progress(done + 1, pages.len());
    }
    records.retain(|record| !record.body.forgotten);
    records.sort_by_key(|record| (record.body.kind, record.created_at));
    let mut index = format!("---\nokaeri: index\n---\n\n# {}\n", one_line(&memory.here.project.name));
    for group in records.chunk_by(|a, b| a.body.kind == b.body.kind) {
        index += &format!("\n## {}\n\n", group[0].body.kind);
        for record in group {
            let name =
                folder.entries.get(&record.id).map_or_else(|| file_name(record), |(path, _)| stem(path));
            let mut body = record.body.clone();
            guard::redact_all(body.texts_mut());
            let label =
                body.title.as_ref().map_or_else(|| body.quote(120), |title| clip(&one_line(title), 120));
            index += &format!("- [[{name}|{}]]\n", label.replace(['[', ']', '|', '<'], " "));
        }
    }
    let path = path.join(INDEX);
    let is_index = |text: String| matches!(record_file::read(&text, memory.today()), Ok(None));
    if path.exists() && !walk::read(&path).is_ok_and(is_index) {
        report.warn(&path, 0, "it is somebody else's file, so no index was written");
    } else {
        write_file(&path, &index)?;
    }
    Ok(Exported { records: records.len(), left_out, warnings: report.warnings })
}
