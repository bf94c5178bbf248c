//! The store: its file, its backups and the spool.

use super::folder::{file_system, permissions};
use super::{Context, Finding, Level};
use crate::error::{Error, Result};
use crate::memory::health::{self, Rebuilt};
use crate::memory::{Health, Memory};
use crate::text::plain::counted;

pub fn rebuild(context: &Context) -> Result<Finding> {
    let Rebuilt { records, were_equal } = match health::rebuild(&context.environment.home) {
        Err(Error::Damaged(_)) => return recover(context, false),
        outcome => outcome?,
    };
    let same =
        if were_equal { "the tables were already equal to it" } else { "the tables differed and are mended" };
    let text = format!("derived {} of all projects from the log; {same}", counted(records, "record"));
    Ok(Finding::new(Level::Ok, "rebuild", text))
}

pub fn recover(context: &Context, from_backup: bool) -> Result<Finding> {
    let today = context.environment.now().date_naive().to_string();
    let recovered = health::recover(&context.environment.home, from_backup, &today)?;
    let mut text = match &recovered.backup {
        Some(path) => format!("started from {}; ", path.display()),
        None if from_backup => "there was no sound backup; ".to_owned(),
        None => String::new(),
    };
    text += &format!("took {} from the old file", counted(recovered.salvaged, "change"));
    if let Some(path) = &recovered.kept_as {
        text += &format!(", which is kept as {}", path.display());
    }
    text += &format!("; the store has {}", counted(recovered.records, "record"));
    if recovered.is_whole {
        return Ok(Finding::new(Level::Ok, "recovered", text));
    }
    text += ". The old file could not be read in full, so changes that are in no backup may be lost";
    let step =
        "`okaeri team sync`, `okaeri repo sync` or importing an archive brings back those that they have";
    Ok(Finding::new(Level::Note, "recovered", text).then(step))
}

pub fn check(context: &Context, fix: bool) -> Vec<Finding> {
    let home = &context.environment.home;
    let mut findings = Vec::from_iter(permissions(home, fix).into_iter().chain(file_system(home.folder())));
    let contents = context.memory().and_then(|mut memory| contents(&mut memory, fix));
    let beside = health::beside(home);
    match contents {
        Ok(more) => findings.extend(more),
        Err(Error::Damaged(cause)) => {
            let backup = match &beside.newest_backup {
                Some(path) => format!("the newest backup is {}", path.display()),
                None => "there is no backup".to_owned(),
            };
            let message = format!("{} is damaged ({cause}); {backup}", home.database().display());
            let step = "run `okaeri doctor --rebuild`, and if the log is damaged too `okaeri doctor --restore`; both keep the file";
            findings.push(Finding::new(Level::Problem, "store", message).then(step));
        }
        Err(error) => findings.push(Finding::of_error("store", &error)),
    }
    if beside.spooled > 0 {
        let message = format!("{} cannot be taken in yet", counted(beside.spooled, "capture"));
        findings.push(
            Finding::new(Level::Problem, "spool", message)
                .then("mend the store; the next write takes them in"),
        );
    }
    for path in beside.unreadable_captures {
        let finding =
            Finding::new(Level::Problem, "spool", format!("{} cannot be understood", path.display()));
        findings.push(finding.then("save what you need from it with `okaeri remember`, and delete it"));
    }
    findings
}

fn contents(memory: &mut Memory, fix: bool) -> Result<Vec<Finding>> {
    let health = memory.check_health()?;
    let message =
        format!("{}, {}, sound", memory.home().database().display(), counted(health.changes, "change"));
    let mut findings = vec![Finding::new(Level::Ok, "store", message)];
    if health.took_in_spool {
        findings.push(Finding::new(Level::Ok, "spool", "took in the captures that were waiting"));
    }
    if health.changes > 0 && !health.has_wal {
        let finding =
            Finding::new(Level::Note, "store", "it has no write-ahead log here, so hooks wait for writers");
        findings.push(finding.then("move it to a local disk, and set OKAERI_HOME"));
    }
    findings.extend(purges(memory, fix)?);
    findings.extend(backups(memory, &health));
    findings.extend(project(memory)?);
    Ok(findings)
}

fn purges(memory: &mut Memory, fix: bool) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    if fix {
        for place in memory.upkeep()? {
            let finding = Finding::new(Level::Problem, "purge", format!("purged text may remain in {place}"));
            findings
                .push(finding.then("mend the cause and run this again, or delete the copy that is named"));
        }
        return Ok(findings);
    }
    let unfinished = memory.unfinished_purges()?;
    if !unfinished.is_empty() {
        let message = format!(
            "it has not finished for {}, so the backups may still hold the text",
            unfinished.join(", ")
        );
        findings.push(Finding::new(Level::Problem, "purge", message).then("run `okaeri doctor --fix`"));
    }
    Ok(findings)
}

fn backups(memory: &Memory, health: &Health) -> Vec<Finding> {
    let beside = health::beside(memory.home());
    let mut findings = Vec::new();
    if let Some(path) = memory.lost_backup() {
        let state = if health.changes == 0 { "is empty" } else { "was begun anew" };
        let finding = Finding::new(
            Level::Problem,
            "store",
            format!("it {state}, but there is the backup {}", path.display()),
        );
        findings.push(
            finding.then(
                "run `okaeri doctor --restore`, which keeps what is here too, or delete the old backups",
            ),
        );
    }
    if let Some(path) = beside.newest_backup {
        findings.push(Finding::new(Level::Ok, "backup", path.display()));
    } else if health.changes > 0 {
        let finding = Finding::new(Level::Note, "backup", "there is none yet");
        findings.push(finding.then("the next session makes one, as does `okaeri doctor --fix`"));
    }
    if let Some(path) = beside.damaged_copies.first() {
        let finding = Finding::new(
            Level::Note,
            "backup",
            format!("{} is a damaged store, which no purge cleans", path.display()),
        );
        findings.push(finding.then("delete the files named damaged-* there once you no longer need them"));
    }
    findings
}

fn project(memory: &Memory) -> Result<Vec<Finding>> {
    let here = &memory.here;
    let records = counted(memory.census(&here.project.id)?.total, "live record");
    let mut findings = vec![Finding::new(
        Level::Ok,
        "project",
        format!("{} at {}, {records}", here.project.name, here.root.display()),
    )];
    if here.project.off {
        findings.push(
            Finding::new(Level::Note, "project", "okaeri is off here")
                .then("`okaeri project on` switches it on"),
        );
    }
    if let Some(rival) = &here.rival {
        let finding =
            Finding::new(Level::Note, "project", format!("project {} has the same remote", rival.name));
        findings.push(finding.then(format!("`okaeri project merge {}` joins them", rival.name)));
    }
    Ok(findings)
}
