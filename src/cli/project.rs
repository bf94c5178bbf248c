use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::{Context, output};
use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::project;
use crate::text::plain::{counted, one_line};

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri project link shop")]
pub struct Project {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Show this project
    #[command(after_help = "Example:\n  okaeri project show --json")]
    Show,
    /// List every project in the store
    #[command(after_help = "Example:\n  okaeri project list")]
    List,
    /// Give this project a name
    #[command(after_help = "Example:\n  okaeri project name shop")]
    Name {
        /// The new name
        name: String,
    },
    /// Make this checkout use another project's memory, as for a fork
    #[command(after_help = "Example:\n  okaeri project link ../upstream")]
    Link {
        /// That project's name, id or folder
        project: String,
    },
    /// Move another project's records and checkouts into this one
    #[command(after_help = "Example:\n  okaeri project merge shop-2")]
    Merge {
        /// That project's name, id or folder
        project: String,
    },
    /// Switch okaeri off here: no brief, no gate, nothing captured
    #[command(alias = "disable", after_help = "Example:\n  okaeri project off")]
    Off,
    /// Switch okaeri on again
    #[command(alias = "enable", after_help = "Example:\n  okaeri project on")]
    On,
}

impl Project {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut memory = context.memory()?;
        let action = self.action.unwrap_or(Action::Show);
        if context.is_in_agent {
            ensure_agent_may(&action, &memory)?;
        }
        match action {
            Action::Show => {}
            Action::List => return list(context, &memory),
            Action::Name { name } => memory.write(|writer| writer.name_project(&name))?,
            Action::Off => memory.write(|writer| writer.switch_project(true))?,
            Action::On => memory.write(|writer| writer.switch_project(false))?,
            Action::Link { project } => {
                let (other, own) = (named(context, &memory, &project)?, memory.here.project.clone());
                memory.write(|writer| writer.link_project(&other))?;
                if other.id != own.id && !memory.store.census(&own.id)?.is_empty() {
                    output::warn(&format!(
                        "records saved here earlier stay in {0}; `okaeri project merge {0}` brings them along",
                        own.name
                    ));
                }
            }
            Action::Merge { project } => {
                let other = named(context, &memory, &project)?;
                let moved = memory.write(|writer| writer.merge_project(&other))?;
                output::complain(&format!("Moved {} from {}.", counted(moved, "record"), other.name));
            }
        }
        show(context, &context.memory()?)
    }
}

/// An agent neither takes the person's rules out of the brief, nor starts the capture that they have stopped.
fn ensure_agent_may(action: &Action, memory: &Memory) -> Result<()> {
    let effect = match action {
        Action::On if memory.here.project.off => "start capturing where the human has switched that off",
        Action::Off | Action::Link { .. } if memory.has_confirmed()? => {
            "hide the rules that the human has confirmed"
        }
        _ => return Ok(()),
    };
    Err(Error::Invalid(format!("that would {effect}; they can run this command in their own terminal")))
}

/// The project with this name or id, or the one at this folder, which is registered if need be.
fn named(context: &Context, memory: &Memory, given: &str) -> Result<crate::store::Project> {
    let folder = context.folder.join(given);
    match project::find(&memory.store, given) {
        Err(Error::NotFound(_)) if folder.is_dir() => {
            let mut there =
                context.environment.memory(&folder, memory.caller.origin, context.config.clone())?;
            there.write(|writer| Ok(writer.here.project.clone()))
        }
        found => found,
    }
}

fn total(census: &[(String, u32)]) -> usize {
    census.iter().map(|(_, count)| *count as usize).sum()
}

fn json(memory: &Memory) -> Result<Value> {
    let here = &memory.here;
    let census = memory.store.census(&here.project.id)?;
    Ok(json!({
        "id": here.registered.then_some(&here.project.id), "name": here.project.name, "off": here.project.off,
        "root": here.root.to_string_lossy(), "remote": here.checkout.remote, "branch": memory.place.branch(),
        "records": total(&census), "kinds": census.into_iter().map(|(kind, count)| (kind, json!(count))).collect::<serde_json::Map<_, _>>(),
        "same_remote_as": here.rival.as_ref().map(|rival| &rival.name),
    }))
}

fn show(context: &Context, memory: &Memory) -> Result<()> {
    let (here, census) = (&memory.here, memory.store.census(&memory.here.project.id)?);
    let kinds: Vec<String> = census.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
    let lines = [
        (
            "project",
            Some(if here.registered {
                format!("{} ({})", here.project.name, here.project.id)
            } else {
                here.project.name.clone()
            }),
        ),
        ("folder", Some(here.root.display().to_string())),
        ("remote", here.checkout.remote.clone()),
        (
            "memory",
            Some(if kinds.is_empty() {
                "no records yet".to_owned()
            } else {
                format!("{}: {}", counted(total(&census), "record"), kinds.join(", "))
            }),
        ),
        ("okaeri", here.project.off.then(|| "is off here; `okaeri project on` switches it on".to_owned())),
        (
            "note",
            here.rival.as_ref().map(|rival| {
                format!("project {0} has the same remote; `okaeri project merge {0}` joins them", rival.name)
            }),
        ),
    ];
    let lines =
        lines.iter().filter_map(|(name, value)| Some(format!("{name:9}{}", one_line(value.as_ref()?))));
    context.out.either(|| json(memory), || lines.for_each(|line| context.out.line(line)))
}

fn list(context: &Context, memory: &Memory) -> Result<()> {
    let (checkouts, mut rows) = (memory.store.checkouts()?, Vec::new());
    for project in memory.store.projects()? {
        let folders: Vec<&str> = checkouts
            .iter()
            .filter(|own| own.project == project.id)
            .map(|own| own.path.trim_end_matches("/.git"))
            .collect();
        rows.push((total(&memory.store.census(&project.id)?), project, folders));
    }
    if context.out.json {
        return context.out.array(&rows, |(records, project, folders)| {
            Ok(json!({"id": project.id, "name": project.name, "off": project.off, "records": records, "folders": folders}))
        });
    }
    for (records, project, folders) in rows {
        context.out.line(format!(
            "{:20} {records:7}  {}{}",
            one_line(&project.name),
            one_line(&folders.join(", ")),
            if project.off { "  (off)" } else { "" }
        ));
    }
    Ok(())
}

/// Bare `okaeri`: where this is, what memory holds and what to do next.
pub(super) fn overview(context: &Context) -> Result<()> {
    let memory = context.memory()?;
    show(context, &memory)?;
    if !context.out.json {
        let next = match memory.store.census(&memory.here.project.id)?.is_empty() {
            _ if !super::install::is_wired(context) => {
                "`okaeri install` wires it into Claude Code and Codex."
            }
            true => "start a session, or save a first fact with `okaeri remember TEXT`.",
            false => "`okaeri brief` shows what your agent is told, and `okaeri review` what needs your eye.",
        };
        context.out.line(format!("\nNext: {next} `okaeri --help` lists the commands."));
    }
    Ok(())
}
