//! The archive: the change log as JSON Lines, between a header and a checksum.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::lines::Lines;
use super::{Exported, Progress, Report, Selection};
use crate::error::{AtPath, Error, Result};
use crate::memory::{Memory, Received, Writer};
use crate::record::{Action, Body, Change, ChangeId, Origin, ProjectId, RecordId, Saying, Scope};
use crate::record::{Checkout, Project};
use crate::store::HasStore;
use crate::store::HasTransaction;
use crate::store::{Mark, Stored};
use crate::{files, guard, project};

const VERSION: u32 = 1;
const NAME: &str = "okaeri_archive";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    #[serde(rename = "okaeri_archive")]
    Header(Header),
    Change(Box<Change>),
    Mark {
        record: RecordId,
        name: String,
        value: String,
    },
    /// Of every line above, each followed by a line feed.
    Sha256(String),
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    created_at: DateTime<Utc>,
    all_projects: bool,
    /// Whose confirmations it holds. The first release wrote none.
    #[serde(default)]
    author: Option<String>,
    projects: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
struct Listed {
    id: ProjectId,
    name: String,
    remotes: BTreeSet<String>,
}

pub fn recognises(first_line: &str) -> bool {
    first_line.starts_with('{') && first_line.split('"').nth(1) == Some(NAME)
}

pub fn export(memory: &Memory, path: &Path, selection: Selection, progress: Progress) -> Result<Exported> {
    let store = memory.store();
    let mut exported = Exported::default();
    let is_chosen = |project: &ProjectId| {
        selection.all_projects || *project == memory.here.project.id || (selection.user && project.is_user())
    };
    let checkouts = store.checkouts()?;
    let listed = |Project { id, name, .. }: Project| {
        let remotes = checkouts
            .iter()
            .filter(|checkout| checkout.project == id)
            .filter_map(|checkout| checkout.remote.clone());
        Listed { remotes: remotes.collect(), id, name }
    };
    let projects =
        store.projects()?.into_iter().filter(|project| is_chosen(&project.id)).map(listed).collect();
    let header = Header {
        version: VERSION,
        created_at: memory.caller.now.to_utc(),
        all_projects: selection.all_projects,
        author: Some(memory.caller.author.clone()),
        projects,
    };
    let is_wanted =
        |project: &ProjectId, scope: Scope| is_chosen(project) && (selection.local || scope != Scope::Local);
    let records = store.logged_records()?;
    files::replace_with(path, |file| {
        let mut output = BufWriter::new(file);
        let mut hasher = Sha256::new();
        let mut put = |line: Option<Line>| {
            let line = line.unwrap_or_else(|| Line::Sha256(hex::encode(hasher.clone().finalize())));
            let text = serde_json::to_string(&line).expect("records have string keys") + "\n";
            hasher.update(&text);
            output.write_all(text.as_bytes()).at("write", path)
        };
        put(Some(Line::Header(header)))?;
        for (id, done) in records.iter().zip(1..) {
            progress(done, records.len());
            let lineage = store.lineage(id)?;
            let current = lineage.current();
            let withdrawn = lineage.withdrawn();
            // Of a record that has moved out of the selection, only the tombstones go.
            let has_moved = current.as_ref().is_some_and(|record| !is_wanted(&record.project, record.scope));
            for change in lineage.changes().iter().filter(|change| is_wanted(&change.project, change.scope)) {
                let stays = has_moved || (!selection.local && withdrawn.contains(&change.id));
                if stays && change.action == Action::Write {
                    continue;
                }
                let mut change = Box::new(change.clone());
                let rules = guard::redact_all(change.texts_mut()).join(", ");
                if !rules.is_empty() {
                    exported
                        .warnings
                        .push(format!("a secret in {id} was replaced with a placeholder (rule: {rules})"));
                }
                put(Some(Line::Change(change)))?;
            }
            match current.filter(|record| is_chosen(&record.project)) {
                None => {}
                Some(_) if has_moved => exported.left_out += 1,
                Some(_) => {
                    exported.records += 1;
                    // Quotes are pieces of conversations, whatever the record's scope.
                    let private = if selection.local { &[Mark::Learned, Mark::Said][..] } else { &[] };
                    for mark in Mark::OF_RECORD.iter().chain([&Mark::Confirmed]).chain(private) {
                        if let Some(value) = store.mark(id.as_str(), mark)? {
                            put(Some(Line::Mark { record: id.clone(), name: mark.name(), value }))?;
                        }
                    }
                }
            }
        }
        put(None)?;
        output.flush().at("write", path)
    })?;
    Ok(exported)
}

/// Reads an archive to its end. Returns its header and the number of lines between that and the checksum.
fn verify(input: impl std::io::Read) -> Result<(Header, usize), (usize, String)> {
    let mut hasher = Sha256::new();
    let mut header = None::<Header>;
    let mut count = 0;
    let mut has_ended = false;
    for (number, text) in Lines::new(input) {
        let text = text.map_err(|error| (number, error.to_string()))?;
        if header.is_none() {
            let version = serde_json::from_str::<serde_json::Value>(&text)
                .ok()
                .and_then(|line| line[NAME]["version"].as_u64());
            if let Some(version) = version.filter(|version| *version > VERSION.into()) {
                return Err((
                    number,
                    format!("it has format {version}, from a newer okaeri; upgrade okaeri"),
                ));
            }
        }
        let altered = |cause: &dyn std::fmt::Display| {
            (number, format!("it is cut short or altered ({cause}); export it again"))
        };
        let is_listed = |project: &ProjectId| {
            project.is_user()
                || header.iter().flat_map(|header| &header.projects).any(|listed| listed.id == *project)
        };
        match serde_json::from_str(&text).map_err(|_| altered(&"this line cannot be read"))? {
            _ if has_ended => return Err(altered(&"there is text after its end")),
            Line::Header(first) if header.is_none() => header = Some(first),
            Line::Change(change) if is_listed(&change.project) => {
                change.check().map_err(|error| altered(&error))?;
                count += 1;
            }
            Line::Mark { .. } => count += 1,
            Line::Sha256(sum) if sum == hex::encode(hasher.clone().finalize()) => has_ended = true,
            Line::Sha256(_) => return Err(altered(&"the checksum does not match")),
            _ => return Err(altered(&"this line does not belong here")),
        }
        hasher.update(text.trim());
        hasher.update("\n");
    }
    let cut_short = (0, "it is cut short, as its checksum is missing; copy or export it again".to_owned());
    match header {
        Some(header) if has_ended => Ok((header, count)),
        _ => Err(cut_short),
    }
}

/// Only the person can say that these were their words.
fn take_lesson_mark(writer: &Writer, record: &RecordId, name: &str, value: &str) -> Result<()> {
    if name == Mark::Learned.name() {
        writer.transaction().mark_record(record, &Mark::Learned, "")?;
    }
    if name == Mark::Said.name() {
        let sayings: Vec<Saying> = serde_json::from_str(value)
            .map_err(|_| Error::invalid("the quotes of a lesson cannot be read; export it again"))?;
        sayings.into_iter().try_for_each(|saying| writer.note_saying(record, saying))?;
    }
    Ok(())
}

pub(super) fn import(
    memory: &mut Memory,
    path: &Path,
    progress: Progress,
    report: &mut Report,
) -> Result<()> {
    let open = || File::open(path).at("read", path);
    let (header, total) = verify(open()?).map_err(|(line, cause)| {
        let line = if line == 0 { String::new() } else { format!(":{line}") };
        Error::Invalid(format!("{}{line}: {cause}. Nothing was imported", path.display()))
    })?;
    let homes = memory.write(|writer| {
        let home = |listed: &Listed| match header.all_projects {
            true => find_or_add(writer, listed, path, report),
            false => Ok(writer.here.project.id.clone()),
        };
        let homes: Vec<ProjectId> = header.projects.iter().map(home).collect::<Result<_>>()?;
        Ok(header.projects.iter().map(|listed| listed.id.clone()).zip(homes).collect::<HashMap<_, _>>())
    })?;
    let lines = Lines::new(open()?)
        .filter_map(|(number, text)| Some((number, serde_json::from_str(&text.ok()?).ok()?)));
    let is_own = header.author.as_ref() == Some(&memory.caller.author);
    let mut done = 0;
    let mut latest = None;
    let mut instructing = BTreeSet::new();
    let mut has_left_quotes = false;
    let take = |writer: &Writer, (_, line): &(usize, Line)| match line {
        Line::Change(change) => {
            let mut change = Change {
                project: homes.get(&change.project).unwrap_or(&change.project).clone(),
                ..*change.clone()
            };
            writer.relocate(&mut change)?;
            latest = Some(change.project.clone());
            if change.body.as_ref().is_some_and(Body::instructs) {
                instructing.insert(change.record.clone());
            }
            writer.receive_archived(change).map(Some)
        }
        // A mark follows a change of its record. Those that this machine has made stay.
        Line::Mark { record, name, value } => {
            writer.transaction().settle()?;
            let project = latest.as_ref().unwrap_or(&writer.here.project.id);
            let archived = record;
            let record = writer.id_in(project, archived)?;
            if is_own && *name == Mark::Confirmed.name() {
                let mut change = ChangeId::try_from(value.clone())?;
                if record != *archived {
                    change = change.copied_to(project);
                }
                writer.confirm_archived(&record, &change)?;
            }
            if !is_own || !writer.is_person() {
                has_left_quotes |= *name == Mark::Said.name();
            } else if writer.store().record(&record)?.is_some() {
                take_lesson_mark(writer, &record, name, value)?;
            }
            for mark in Mark::OF_RECORD.iter().filter(|mark| mark.name() == *name) {
                if writer.store().record(&record)?.is_some()
                    && writer.store().mark(record.as_str(), mark)?.is_none()
                {
                    writer.transaction().mark_record(&record, mark, &guard::clean(value))?;
                }
            }
            Ok(None::<Received>)
        }
        _ => Ok(None),
    };
    memory.write_each(lines, take, |(number, _), outcome| {
        match outcome {
            Ok(received) => received.into_iter().for_each(|received| report.count(received)),
            Err(error) => report.refuse(path, number, &error),
        }
        done += 1;
        progress(done.min(total), total);
    })?;
    if header.author.is_none() {
        memory.write_each(&instructing, |writer, id| confirm_from_log(writer, id), |_, _| {})?;
    }
    let mut waiting = 0;
    for id in &instructing {
        let Some(Stored { record, live: true, .. }) = memory.store().record(id)? else { continue };
        let was_approved = record.is_unconfirmed() && !record.body.unconfirmed;
        waiting += usize::from(was_approved || record.proposed.is_some());
    }
    if waiting > 0 {
        let message = format!(
            "`okaeri review` has {} to confirm; yours stay confirmed only when you import your own archive in a terminal",
            crate::text::plain::counted(waiting, "rule")
        );
        report.warn(path, 0, message);
    }
    if has_left_quotes {
        let message = "its lessons count as your words, with their quotes, only when you import your own archive in a terminal";
        report.warn(path, 0, message.to_owned());
    }
    // It may be older than the forgetting of a session.
    memory.erase_quotes()?;
    for place in memory.scrub()? {
        report.warn(path, 0, format!("purged text may remain in {place}"));
    }
    Ok(())
}

/// For an archive that notes no confirmations: its log tells what the importing person wrote.
fn confirm_from_log(writer: &Writer, id: &RecordId) -> Result<()> {
    let lineage = writer.store().lineage(id)?;
    let vouched =
        lineage.vouched(|change| change.origin == Origin::Human && change.author == writer.caller().author);
    match lineage.current() {
        Some(record) if vouched.contains(&record.change) => writer.confirm_archived(id, &record.change),
        _ => Ok(()),
    }
}

/// The project here that has this id or one of these remotes. Otherwise a new one, which a clone
/// of the repository will find by its remote.
fn find_or_add(
    writer: &Writer,
    Listed { id, name, remotes }: &Listed,
    path: &Path,
    report: &mut Report,
) -> Result<ProjectId> {
    if writer.store().project(id)?.is_some() {
        return Ok(id.clone());
    }
    let has_remote =
        |checkout: &Checkout| checkout.remote.as_ref().is_some_and(|remote| remotes.contains(remote));
    if let Some(checkout) = writer.store().checkouts()?.into_iter().find(has_remote) {
        return Ok(checkout.project);
    }
    let name = project::unused_name(writer.store(), &crate::text::plain::one_line(&guard::clean(name)))?;
    for remote in remotes {
        let project = id.clone();
        let remote = Some(guard::clean(remote).into_owned());
        let path = String::new();
        let identity = String::new();
        writer.transaction().save_checkout(&Checkout {
            n: None,
            project,
            path,
            identity,
            git: true,
            remote,
            witness: None,
            pinned: false,
        })?;
    }
    if remotes.is_empty() {
        report.warn(
            path,
            0,
            format!(
                "project {name} has no remote to be found by; in its folder, run `okaeri project link {name}`"
            ),
        );
    }
    writer.transaction().save_project(&Project { id: id.clone(), name, off: false })?;
    Ok(id.clone())
}
