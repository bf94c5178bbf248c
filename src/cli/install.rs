use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::Context;
use crate::client::Client;
use crate::client::settings::{self, EXECUTABLES, Level, MadeFolders, Plan, SettingsFile, Wiring};
use crate::environment::default_home;
use crate::error::{AtPath, Error, Result};
use crate::record::digest;
use crate::store::Store;

const CODEX_REVIEW: &str =
    "Codex skips new hooks until you trust them: start `codex` and accept its hook review (or type /hooks).";
const CAPTURED: &str = "okaeri captures, on this machine only and without secrets: your answers to the agent's question tools, and the \
    end of a conversation with its summary at each compaction. A new session is also told where the last one stopped.\nTo switch that off: `okaeri config capture_answers false`, \
    `okaeri config capture_compaction false`, `okaeri config last_session false`, or `okaeri project off` for one project.";

const FOR_PROJECT: &str = "These files name programs on this machine, so keep them out of commits. Codex reads its own only once you trust the project.";

#[derive(Args)]
pub struct Options {
    /// claude, codex, cursor or opencode [default: Claude Code and Codex, where found; all for uninstall]
    #[arg(long = "client", value_name = "CLIENT")]
    clients: Vec<Client>,
    /// Use this repository's settings, and not the user's
    #[arg(long)]
    project: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn user_home(context: &Context) -> Result<&Path> {
    let home = context.environment.user_home.as_deref();
    home.ok_or_else(|| Error::invalid("there is no home folder to find the clients' settings in; set HOME"))
}

/// A client's settings files, of the user or of the project that is here.
pub(super) fn files(context: &Context, client: Client, of_project: bool) -> Result<Vec<SettingsFile>> {
    if !of_project {
        return Ok(settings::files(client, Level::User(user_home(context)?)));
    }
    let place = context.environment.place(&context.folder)?;
    if dunce::canonicalize(user_home(context)?).is_ok_and(|home| home == place.root()) {
        return Err(Error::invalid("this is your home folder; run it in a project, or leave out --project"));
    }
    let mut files = settings::files(client, Level::Project(place.root()));
    for file in &mut files {
        // A backup beside the file would be litter in the repository.
        file.backup = context
            .environment
            .home
            .backups()
            .join(format!("settings-{}", digest(&[&file.path.to_string_lossy()])));
    }
    Ok(files)
}

pub(super) fn is_wired(context: &Context) -> bool {
    Client::ALL.iter().any(|client| {
        let mut files =
            [false, true].into_iter().flat_map(|of_project| files(context, *client, of_project)).flatten();
        files.any(|file| file.wired().is_ok_and(|entries| !entries.is_empty()))
            || user_home(context).is_ok_and(|home| settings::has_plugin(*client, home))
    })
}

pub(super) fn wiring(context: &Context) -> Result<Wiring> {
    let own = std::env::current_exe().at("find", "okaeri".as_ref())?;
    let home = context.environment.home.folder();
    let wiring = Wiring {
        programs: stable_folder(&own),
        home: (home != default_home(user_home(context)?)).then(|| home.to_owned()),
    };
    match EXECUTABLES.iter().map(|name| wiring.program(name)).find(|path| !Path::new(path).is_file()) {
        Some(missing) => Err(Error::NotFound(format!(
            "{missing} is missing; install all of okaeri's executables into one folder"
        ))),
        None => Ok(wiring),
    }
}

/// A package manager keeps the executables in a folder that an upgrade replaces, and links to them
/// from one that stays. `own` has had those links resolved.
fn stable_folder(own: &Path) -> PathBuf {
    let real_folder = own.parent().map(PathBuf::from).unwrap_or_default();
    let typed = std::env::args_os().next().map(PathBuf::from).filter(|path| path.components().count() > 1);
    let typed = typed.and_then(|path| Some(std::path::absolute(path).ok()?.parent()?.to_owned()));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let links_to_all = |folder: &PathBuf| {
        EXECUTABLES.iter().chain(&["okaeri"]).all(|name| {
            let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
            dunce::canonicalize(folder.join(&file)).is_ok_and(|target| target == real_folder.join(&file))
        })
    };
    let is_plain = |folder: &PathBuf| folder.is_absolute() && folder.iter().all(|part| part != "..");
    let mut folders = typed.into_iter().chain(std::env::split_paths(&path)).filter(is_plain);
    folders.find(|folder| *folder != real_folder && links_to_all(folder)).unwrap_or(real_folder.clone())
}

impl Options {
    pub(super) fn install(self, context: &Context) -> Result<()> {
        let home = user_home(context)?;
        let found = Client::WITH_HOOKS.into_iter().filter(|client| settings::is_present(*client, home));
        let clients: Vec<Client> =
            if self.clients.is_empty() { found.collect() } else { self.clients.clone() };
        // This can take a while, so it comes before the settings are read.
        let trouble =
            (!self.dry_run).then(|| Store::open_upgraded(&context.environment.home).err()).flatten();
        let plans = plans(context, &clients, self.project, Some(&wiring(context)?))?;
        let mut notes = plugin_notes(home, &clients, "which brings the same; keep one of the two");
        notes.extend(self.project.then(|| FOR_PROJECT.to_owned()));
        for other in [Client::Cursor, Client::OpenCode]
            .into_iter()
            .filter(|other| self.clients.is_empty() && settings::is_present(*other, home))
        {
            notes.push(format!(
                "{} is here too: `okaeri install --client {other}` gives it the tools and the brief.",
                other.name()
            ));
        }
        if clients.is_empty() {
            notes.push("No client was found: neither Claude Code nor Codex is on this machine. Once one is, run `okaeri install`.".to_owned());
        } else {
            notes.extend(clients.contains(&Client::Codex).then(|| CODEX_REVIEW.to_owned()));
            notes.extend(
                clients.iter().any(|client| Client::WITH_HOOKS.contains(client)).then(|| CAPTURED.to_owned()),
            );
        }
        notes.extend(trouble.map(|error| format!("The store needs a look: {error}.")));
        self.carry_out(context, &plans, ["added", "would add", "already there"], &notes)?;
        if context.out.json { Ok(()) } else { super::import::offer(context, !self.dry_run) }
    }

    pub(super) fn uninstall(self, context: &Context) -> Result<()> {
        let clients = if self.clients.is_empty() { Client::ALL } else { &self.clients };
        let mut plans = plans(context, clients, self.project, None)?;
        plans.retain(|(client, plan)| {
            plan.changes_anything() || Client::WITH_HOOKS.contains(client) || !self.clients.is_empty()
        });
        let plugins = plugin_notes(user_home(context)?, clients, "which stays on until you remove it there");
        let shifted = plans.iter().any(|(client, plan)| *client == Client::Codex && plan.shifts_other_hooks);
        let shifted = shifted.then(|| "Other hooks move up in Codex's hooks.json. It trusts a hook by position, so review them again with /hooks.".to_owned());
        let kept = format!("Your memory stays in {}.", context.environment.home.folder().display());
        self.carry_out(
            context,
            &plans,
            ["removed", "would remove", "not there"],
            &shifted.into_iter().chain(plugins).chain([kept]).collect::<Vec<_>>(),
        )
    }

    fn carry_out(
        &self,
        context: &Context,
        plans: &[(Client, Plan)],
        [done, intended, needless]: [&str; 3],
        notes: &[String],
    ) -> Result<()> {
        if !self.dry_run {
            let made = if self.project {
                MadeFolders::within(context.environment.place(&context.folder)?.root())
            } else {
                MadeFolders::listed_in(&context.environment.home)
            };
            for (_, plan) in plans {
                made.around(&plan.file.path, || plan.carry_out())?;
            }
        }
        let files = plans.iter().map(|(client, plan)| {
            let backup = plan.makes_backup().then(|| plan.file.backup.to_string_lossy());
            json!({"client": client, "path": plan.file.path.to_string_lossy(), "changed": plan.changes_anything(), "backup": backup})
        });
        context.out.either(
            || Ok(json!({"dry_run": self.dry_run, "files": files.collect::<Vec<_>>(), "notes": notes})),
            || {
                for (client, plan) in plans {
                    let verb = if !plan.changes_anything() {
                        needless
                    } else if self.dry_run {
                        intended
                    } else {
                        done
                    };
                    context.out.line(format!(
                        "{}: {} in {}: {verb}",
                        client.name(),
                        plan.file.holds,
                        plan.file.path.display()
                    ));
                    if plan.makes_backup() {
                        context.out.line(format!("  backup: {}", plan.file.backup.display()));
                    }
                }
                notes.iter().for_each(|note| context.out.line(format!("\n{note}")));
            },
        )
    }
}

/// Every file is read and checked before any is written.
pub(super) fn plans(
    context: &Context,
    clients: &[Client],
    of_project: bool,
    wiring: Option<&Wiring>,
) -> Result<Vec<(Client, Plan)>> {
    let mut plans = Vec::new();
    for client in Client::ALL.iter().filter(|client| clients.contains(client)) {
        for file in files(context, *client, of_project)? {
            plans.push((*client, file.plan(wiring)?));
        }
    }
    Ok(plans)
}

fn plugin_notes(home: &Path, clients: &[Client], advice: &str) -> Vec<String> {
    let with_plugin = clients.iter().filter(|client| settings::has_plugin(**client, home));
    with_plugin
        .map(|client| format!("{} also has the plugin {}, {advice}.", client.name(), settings::PLUGIN))
        .collect()
}
