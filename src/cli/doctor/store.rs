//! The store: its file, its backups and the spool.

use super::folder::{file_system, permissions};
use super::{Context, Finding, Level};
use crate::error::{Error, Result};
use crate::files;
use crate::memory::Memory;
use crate::store::{Store, spool};
use crate::text::plain::counted;

pub fn rebuild(context: &Context) -> Result<Finding> {
    let (records, were_equal) = match Store::open_upgraded(&context.environment.home).and_then(Store::rebuild)
    {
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
    let recovered = Store::recover(&context.environment.home, from_backup, &today)?;
    let backup = match &recovered.backup {
        Some(path) => format!("started from {}; ", path.display()),
        None if from_backup => "there was no sound backup; ".to_owned(),
        None => String::new(),
    };
    let kept =
        recovered.kept_as.map_or(String::new(), |path| format!(", which is kept as {}", path.display()));
    let (salvaged, records) = (counted(recovered.salvaged, "change"), counted(recovered.records, "record"));
    let text = format!("{backup}took {salvaged} from the old file{kept}; the store has {records}");
    Ok(match recovered.is_whole {
        true => Finding::new(Level::Ok, "recovered", text),
        false => Finding::new(
            Level::Note,
            "recovered",
            text + ". The old file could not be read in full, so changes that are in no backup may be lost",
        )
        .then(
            "`okaeri team sync`, `okaeri repo sync` or importing an archive brings back those that they have",
        ),
    })
}

pub fn check(context: &Context, fix: bool) -> Vec<Finding> {
    let home = &context.environment.home;
    let mut findings = Vec::from_iter(permissions(home, fix).into_iter().chain(file_system(home.folder())));
    match context.memory().and_then(|mut memory| contents(&mut memory, fix)) {
        Ok(more) => findings.extend(more),
        Err(Error::Damaged(cause)) => {
            let backup = Store::backups(home).pop().map_or("there is no backup".to_owned(), |path| {
                format!("the newest backup is {}", path.display())
            });
            findings.push(
                Finding::new(Level::Problem, "store", format!("{} is damaged ({cause}); {backup}", home.database().display()))
                    .then("run `okaeri doctor --rebuild`, and if the log is damaged too `okaeri doctor --restore`; both keep the file"),
            );
        }
        Err(error) => findings.push(Finding::of_error("store", &error)),
    }
    let (waiting, all) = (spool::waiting(home).len(), files::entries(&home.spool()));
    findings.extend((waiting > 0).then(|| {
        Finding::new(
            Level::Problem,
            "spool",
            format!("{} cannot be taken in yet", counted(waiting, "capture")),
        )
        .then("mend the store; the next write takes them in")
    }));
    findings.extend(all.iter().filter(|path| path.extension().is_some_and(|it| it == "bad")).map(|path| {
        Finding::new(Level::Problem, "spool", format!("{} cannot be understood", path.display()))
            .then("save what you need from it with `okaeri remember`, and delete it")
    }));
    findings
}

fn contents(memory: &mut Memory, fix: bool) -> Result<Vec<Finding>> {
    memory.store.ensure_sound()?;
    let (home, mut findings) = (memory.store.home().clone(), Vec::new());
    let waiting = spool::waiting(&home).len();
    // Taking the lock also shows that a write would get it.
    if home.database().exists() {
        memory.store.lock()?;
    }
    for _ in (0..waiting).take_while(|_| !spool::waiting(&home).is_empty()) {
        memory.write(|_| Ok(()))?;
    }
    let changes = memory.store.last_seq()?;
    findings.push(Finding::new(
        Level::Ok,
        "store",
        format!("{}, {}, sound", home.database().display(), counted(changes as usize, "change")),
    ));
    findings.extend(
        (waiting > 0).then(|| Finding::new(Level::Ok, "spool", "took in the captures that were waiting")),
    );
    if changes > 0 && !memory.store.has_wal()? {
        findings.push(
            Finding::new(Level::Note, "store", "it has no write-ahead log here, so hooks wait for writers")
                .then("move it to a local disk, and set OKAERI_HOME"),
        );
    }
    if fix {
        findings.extend(memory.upkeep()?.iter().map(|place| {
            Finding::new(Level::Problem, "purge", format!("purged text may remain in {place}"))
                .then("mend the cause and run this again, or delete the copy that is named")
        }));
    }
    let unfinished = memory.unfinished_purges()?;
    if !fix && !unfinished.is_empty() {
        let message = format!(
            "it has not finished for {}, so the backups may still hold the text",
            unfinished.join(", ")
        );
        findings.push(Finding::new(Level::Problem, "purge", message).then("run `okaeri doctor --fix`"));
    }
    findings.extend(memory.store.lost_backup().map(|path| {
        let state = if changes == 0 { "is empty" } else { "was begun anew" };
        Finding::new(
            Level::Problem,
            "store",
            format!("it {state}, but there is the backup {}", path.display()),
        )
        .then("run `okaeri doctor --restore`, which keeps what is here too, or delete the old backups")
    }));
    findings.extend(match Store::backups(&home).pop() {
        Some(path) => Some(Finding::new(Level::Ok, "backup", path.display())),
        None => (changes > 0).then(|| {
            Finding::new(Level::Note, "backup", "there is none yet")
                .then("the next session makes one, as does `okaeri doctor --fix`")
        }),
    });
    findings.extend(Store::damaged_copies(&home).first().map(|path| {
        Finding::new(
            Level::Note,
            "backup",
            format!("{} is a damaged store, which no purge cleans", path.display()),
        )
        .then("delete the files named damaged-* there once you no longer need them")
    }));
    let (here, records) = (
        &memory.here,
        memory.store.census(&memory.here.project.id)?.iter().map(|(_, count)| *count as usize).sum(),
    );
    let project = Finding::new(
        Level::Ok,
        "project",
        format!("{} at {}, {}", here.project.name, here.root.display(), counted(records, "live record")),
    );
    findings.push(project);
    findings.extend(here.project.off.then(|| {
        Finding::new(Level::Note, "project", "okaeri is off here").then("`okaeri project on` switches it on")
    }));
    findings.extend(here.rival.iter().map(|rival| {
        Finding::new(Level::Note, "project", format!("project {} has the same remote", rival.name))
            .then(format!("`okaeri project merge {}` joins them", rival.name))
    }));
    Ok(findings)
}
