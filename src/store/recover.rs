//! Making a sound store out of a damaged one and, if need be, a backup.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::types::Value;

use super::connection::is_format_1;
use super::maintain::{remove_database, with_sidecars};
use super::{Mark, PATIENCE, Store, Transaction, VERSION, check_version, connect, create};
use crate::error::{AtPath, Error, Result};
use crate::home::{Home, lock};
use crate::record::Checkout;
use crate::record::{Change, ProjectId};

/// The start of the name under which a damaged store is kept among the backups.
const DAMAGED: &str = "damaged-";
/// After a row that cannot be read, this many more are tried, each further on.
const SKIPS: i64 = 2_000;

pub struct Recovered {
    pub records: usize,
    /// Changes that came out of the damaged file.
    pub salvaged: usize,
    /// All of that file could be read.
    pub is_whole: bool,
    pub backup: Option<PathBuf>,
    pub kept_as: Option<PathBuf>,
}

impl Store {
    /// With `from_backup`, starts from the newest sound backup and adds what can still be read.
    /// Without, the damaged file's log must be whole. Either way that file is kept, as `label`.
    pub fn recover(home: &Home, from_backup: bool, label: &str) -> Result<Recovered> {
        let _lock = lock::exclusive(&home.lock(), PATIENCE)?;
        let path = home.database();
        let draft = path.with_extension("recovered");
        remove_database(&draft);
        let is_sound = |backup: &PathBuf| {
            Self::at(home, backup).is_ok_and(|store| {
                matches!(check_version(&store.connection), Ok(()) | Err(Error::NeedsUpgrade))
                    && store.ensure_sound().is_ok()
            })
        };
        // A sound store holds all that its own backups do, and can lack only what an earlier one held.
        let lost = Self::open(home, PATIENCE)
            .ok()
            .filter(|store| store.ensure_sound().is_ok())
            .and_then(|store| store.lost_backup());
        let backup = lost
            .clone()
            .into_iter()
            .chain(Self::backups(home).into_iter().rev())
            .filter(|_| from_backup)
            .find(is_sound);
        match &backup {
            Some(backup) => fs::copy(backup, &draft).map(drop).at("copy", backup)?,
            None => create(&draft)?,
        }
        let store = Self::at(home, &draft)?;
        let transaction = Transaction::begin(&store)?;
        let has_format_1 =
            is_format_1(&store.connection) || connect(&path, PATIENCE).is_ok_and(|old| is_format_1(&old));
        let (salvaged, is_whole) = match connect(&path, PATIENCE) {
            Ok(damaged) if matches!(check_version(&damaged), Err(Error::NewerFormat(_))) => {
                return check_version(&damaged).and(Err(Error::NeedsUpgrade));
            }
            Ok(damaged) if backup.is_some() && backup == lost => {
                let salvaged = salvage(&damaged, &transaction, true)?;
                let new = Self::open(home, PATIENCE)?;
                for project in new.projects()?.iter().filter(|project| project.off) {
                    switch_off(&project.id, &transaction)?;
                }
                new.checkouts()?.into_iter().try_for_each(|checkout| adopt(checkout, &transaction))?;
                salvaged
            }
            Ok(damaged) => salvage(&damaged, &transaction, false)?,
            Err(_) => (0, false),
        };
        if !is_whole && !from_backup {
            drop(transaction);
            remove_database(&draft);
            return Err(Error::Unavailable("the change log itself is damaged; `okaeri doctor --restore` takes the newest backup and all that can still be read".to_owned()));
        }
        let records = transaction.derive_all()?;
        if has_format_1 {
            transaction.confirm_from_log()?;
        }
        store.connection.pragma_update(None, "user_version", VERSION)?;
        transaction.commit()?;
        super::off::begin(home)?;
        store.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
        drop(store);
        let kept_as = path.exists().then(|| keep(home, &path, label)).transpose()?;
        // The old name never stands empty, so a crash here does not look like an empty memory.
        with_sidecars(&path).iter().skip(1).for_each(|sidecar| _ = fs::remove_file(sidecar));
        fs::rename(&draft, &path).at("replace", &path)?;
        remove_database(&draft);
        crate::home::rules::outdate(home);
        Ok(Recovered { records, salvaged, is_whole, backup, kept_as })
    }

    pub fn damaged_copies(home: &Home) -> Vec<PathBuf> {
        let mut copies = crate::files::entries(&home.backups());
        copies
            .retain(|path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(DAMAGED)));
        copies
    }
}

/// A store that was begun anew has its own ids for the projects of the lost one, which its checkouts give away.
fn adopt(checkout: Checkout, into: &Transaction) -> Result<()> {
    // One that came in an archive has only a remote.
    let is_same = |old: &Checkout| {
        (&old.path, &old.identity) == (&checkout.path, &checkout.identity)
            && (!checkout.path.is_empty() || old.remote == checkout.remote)
    };
    match into.checkouts()?.into_iter().find(is_same) {
        Some(old) if old.project == checkout.project => Ok(()),
        Some(old) => join(&checkout.project, &old.project, into),
        None if into.project(&checkout.project)?.is_none() => Ok(()),
        None => into.save_checkout(&Checkout { n: None, ..checkout }),
    }
}

/// Makes one project of the two, with the switches of both.
fn join(new: &ProjectId, old: &ProjectId, into: &Transaction) -> Result<()> {
    // A team's token is filed under the project's id, so a project that has joined one since keeps its own.
    let (gone, kept) = if into.mark(new.as_str(), &Mark::Team)?.is_some() { (old, new) } else { (new, old) };
    if into.project(gone)?.is_some_and(|project| project.off) {
        switch_off(kept, into)?;
    }
    if let Some(value) = into.mark(gone.as_str(), &Mark::Repository)? {
        into.set_mark(kept.as_str(), &Mark::Repository, &value)?;
    }
    into.merge_projects(gone, kept).map(drop)
}

fn switch_off(project: &ProjectId, into: &Transaction) -> Result<()> {
    into.execute("UPDATE projects SET off = 1 WHERE id = ?", [project.as_str()]).map(drop)
}

fn keep(home: &Home, path: &Path, label: &str) -> Result<PathBuf> {
    crate::files::private_dir(&home.backups()).at("create", &home.backups())?;
    let mut names = (1..).map(|number| home.backups().join(format!("{DAMAGED}{label}-{number}")));
    let kept = names.find(|name| !name.exists()).unwrap_or_default();
    for (from, to) in with_sidecars(path)
        .iter()
        .zip(with_sidecars(&kept))
        .filter(|(from, _)| from.metadata().is_ok_and(|file| file.len() > 0) || *from == path)
    {
        fs::copy(from, &to).at("create", &to)?;
    }
    Ok(kept)
}

/// Copies what can be read of the durable tables. Returns how many changes were new, and whether all could be read.
/// A store that `is_begun_anew` is later than the backup, but has only a part of its projects.
fn salvage(damaged: &Connection, into: &Transaction, is_begun_anew: bool) -> Result<(usize, bool)> {
    // With this SQLite reads a file that is shorter than its header says.
    let _ = damaged.execute_batch("PRAGMA writable_schema = ON");
    let mut after = 0;
    let mut added = 0;
    let mut failures = 0;
    let mut skip = 0;
    let backup_end = into.change_at(into.last_seq()?)?;
    let mut continues_backup = false;
    while failures < SKIPS {
        let read = || -> Result<Option<(i64, Change)>> {
            let mut statement = damaged
                .prepare_cached(&format!("{} WHERE seq > ? ORDER BY seq LIMIT 1", super::log::CHANGES))?;
            statement.query_and_then([after], super::log::change)?.next().transpose()
        };
        match read() {
            Ok(None) => break,
            Ok(Some((seq, change))) => {
                after = seq;
                skip = 0;
                // It may have moved to another project since the backup, by a merge.
                into.execute(
                    "UPDATE changes SET project = ? WHERE id = ?",
                    [change.project.as_str(), change.id.as_str()],
                )?;
                continues_backup |= !is_begun_anew && backup_end.as_ref() == Some(&change.id);
                added += usize::from(into.add_to_log(change)?);
            }
            Err(_) => (after, failures, skip) = (after + 1 + skip / 100, failures + 1, skip + 1),
        }
    }
    let mut is_whole = failures == 0;
    for table in ["projects", "checkouts", "marks"] {
        let mut rows: Vec<Vec<Value>> = Vec::new();
        let mut read = || -> rusqlite::Result<()> {
            let mut statement = damaged.prepare(&format!("SELECT * FROM {table}"))?;
            let width = statement.column_count();
            let mut read =
                statement.query_map([], |row| (0..width).map(|column| row.get(column)).collect())?;
            read.try_for_each(|row| row.map(|row| rows.push(row)))
        };
        let is_read = read().is_ok();
        // What is whole and newer than the backup replaces it, so that nothing switched off comes back on.
        if is_read && continues_backup {
            into.execute(&format!("DELETE FROM {table}"), [])?;
        }
        let wins = continues_backup || (is_begun_anew && table == "marks");
        for row in rows {
            let clash = if wins { "REPLACE" } else { "IGNORE" };
            let places = vec!["?"; row.len()].join(", ");
            is_whole &= into
                .execute(
                    &format!("INSERT OR {clash} INTO {table} VALUES ({places})"),
                    rusqlite::params_from_iter(row),
                )
                .is_ok();
        }
        is_whole &= is_read;
    }
    // Team cursors are positions in the old log. Without them, the next sync compares everything.
    into.execute("DELETE FROM marks WHERE name = ?", [Mark::TeamCursors.name()])?;
    Ok((added, is_whole))
}
