use clap::{Args, Subcommand};
use serde_json::json;

use super::progress::Progress;
use super::{Context, import, output};
use crate::error::{Error, Result};
use crate::exchange::repository::{self, IncomingRule, Synced};
use crate::memory::{Memory, REPOSITORY_FOLDER};
use crate::text::plain::{counted, one_line};

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri repo enable\n  git pull && okaeri repo sync")]
pub struct Repo {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Start keeping them under .okaeri/memory, and take in what is there
    #[command(after_help = "Example:\n  okaeri repo enable --dry-run")]
    Enable(Flags),
    /// Take in the folder's changes and write out memory's
    #[command(after_help = "Example:\n  okaeri repo sync")]
    Sync(Flags),
    /// Stop on this machine; the files and the records stay
    #[command(after_help = "Example:\n  okaeri repo disable")]
    Disable,
}

#[derive(Args, Clone, Copy)]
#[command(about = None, long_about = None)]
struct Flags {
    /// Ask nothing, and take incoming rules once they are printed
    #[arg(long, short)]
    yes: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Repo {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut memory = context.memory()?;
        let out = &context.out;
        match self.action {
            Action::Disable => {
                repository::switch(&mut memory, false)?;
                out.either(
                    || Ok(json!({"enabled": false})),
                    || {
                        out.line(format!(
                            "{REPOSITORY_FOLDER} is ignored from now on; its files and your records stay."
                        ))
                    },
                )
            }
            Action::Sync(_) if !repository::is_enabled(&memory)? => Err(Error::Invalid(format!(
                "{REPOSITORY_FOLDER} is not enabled on this machine; look at it, then run `okaeri repo enable`"
            ))),
            Action::Sync(flags) => sync(context, memory, flags),
            Action::Enable(flags) if flags.dry_run => sync(context, memory, flags),
            Action::Enable(flags) => {
                memory.rehearse()?;
                let Synced { written: files, report, .. } =
                    repository::sync(&mut memory, |_| false, &|_, _| {})?;
                if !out.json && report.created + report.updated > 0 {
                    out.line(format!("This takes from {REPOSITORY_FOLDER}: {}.", import::summary(&report)));
                }
                if !out.json {
                    out.line(format!(
                        "This writes {} into {REPOSITORY_FOLDER}, for all who can read the repository:",
                        counted(files.len(), "file")
                    ));
                    files
                        .iter()
                        .for_each(|file| out.line(format!("  {}", one_line(&memory.place.short_name(file)))));
                }
                if context.is_interactive && !flags.yes && !context.agrees("Go on?") {
                    return Err(Error::invalid(
                        "nothing was enabled; `okaeri edit ID --scope local` keeps a record out",
                    ));
                }
                let mut memory = context.memory()?;
                repository::switch(&mut memory, true)?;
                sync(context, memory, flags)
            }
        }
    }
}

fn sync(context: &Context, mut memory: Memory, Flags { yes, dry_run }: Flags) -> Result<()> {
    let out = &context.out;
    let progress = Progress::new("syncing");
    if dry_run {
        memory.rehearse()?;
    }
    let accept = |rules: &[IncomingRule]| {
        let say = |line: String| if out.json { output::complain(&line) } else { out.line(line) };
        say(format!("{} from the repository, for agents to follow:", counted(rules.len(), "incoming rule")));
        for IncomingRule { id, author, text, forgotten, .. } in rules {
            say(format!(
                "  {id}  {}{}  (by {})",
                if *forgotten { "dropped: " } else { "" },
                one_line(text),
                one_line(author)
            ));
        }
        yes || (!dry_run && context.agrees("Take them?"))
    };
    let synced = repository::sync(&mut memory, accept, &|done, total| progress.show(done, total))?;
    drop(progress);
    synced.report.warnings.iter().for_each(|warning| output::warn(warning));
    out.either(
        || Ok(json!(synced)),
        || {
            let (took, wrote) = if dry_run { ("Dry run: would take", "would write") } else { ("Took", "wrote") };
            out.line(format!("{took} {}; {wrote} {}.", import::summary(&synced.report), counted(synced.written.len(), "file")));
            if dry_run {
                for file in &synced.written {
                    out.line(format!("  {}", one_line(&memory.place.short_name(file))));
                }
            }
            if !synced.waiting_rules.is_empty() {
                out.line("The rules above were not taken; accept them on a terminal, or with `okaeri repo sync --yes`.");
            }
        },
    )
}
