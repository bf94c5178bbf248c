//! Each client's wiring, and what the hooks last did.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Context, Finding, Level};
use crate::cli::install;
use crate::cli::output::local_time;
use crate::client::Client;
use crate::client::settings::{self, EXECUTABLES, Wired};
use crate::environment::default_home;
use crate::error::Result;
use crate::store::activity;
use crate::text::plain::counted;

const REWIRE: &str = "run `okaeri doctor --fix`, which writes the entries afresh";

pub fn wiring(context: &Context, fix: bool) -> Vec<Finding> {
    let check = |client: &Client| {
        of_client(context, *client, fix)
            .unwrap_or_else(|error| vec![Finding::of_error(client.name(), &error)])
    };
    Client::ALL.iter().flat_map(check).collect()
}

fn of_client(context: &Context, client: Client, fix: bool) -> Result<Vec<Finding>> {
    let (user_home, mut findings, mut places) = (install::user_home(context)?, Vec::new(), Vec::new());
    let finding = |level, message: String| Finding::new(level, client.name(), message);
    places.extend(settings::has_plugin(client, user_home).then_some("the plugin"));
    for (of_project, place) in [(false, "the user's settings"), (true, "this project's settings")] {
        let Ok(files) = install::files(context, client, of_project) else { continue };
        let read = || {
            files
                .iter()
                .map(|file| file.wired())
                .collect::<Result<Vec<_>>>()
                .map(|entries| entries.into_iter().flatten().collect::<Vec<_>>())
        };
        let mut entries = read()?;
        // A server that is found on the `PATH` is the team's own entry, and most likely committed.
        let is_teams =
            |entry: &Wired| of_project && entry.event == Wired::SERVER && !entry.program.is_absolute();
        if entries.iter().all(is_teams) {
            continue;
        }
        places.push(place);
        if fix && !faults(context, client, &entries)?.is_empty() {
            let mut wiring = install::wiring(context)?;
            // Mending the entries must not move the client to another store.
            if stores(context, &entries)?.len() == 1 {
                wiring.home = entries.iter().find_map(|entry| entry.home.clone());
            }
            install::plans(context, &[client], of_project, Some(&wiring))?
                .iter()
                .try_for_each(|(_, plan)| plan.carry_out())?;
            findings.push(finding(Level::Ok, format!("wrote the entries in {place} afresh")));
            findings.extend((client == Client::Codex).then(|| {
                finding(Level::Note, "it skips a changed hook".to_owned())
                    .then("review them with /hooks in Codex")
            }));
            entries = read()?;
        }
        findings.extend(
            faults(context, client, &entries)?
                .into_iter()
                .map(|fault| finding(Level::Problem, format!("in {place}, {fault}")).then(REWIRE)),
        );
        let stores = stores(context, &entries)?;
        if let Some(other) =
            stores.first().filter(|store| stores.len() == 1 && *store != context.environment.home.folder())
        {
            let step = "set OKAERI_HOME to that folder in your shell, or run `okaeri install` to move the client to this one";
            findings.push(
                finding(
                    Level::Problem,
                    format!("it uses the store in {}, and this command another", other.display()),
                )
                .then(step),
            );
        }
        let untrusted = if client == Client::Codex {
            settings::untrusted_in_codex(user_home, &files[0].path, &entries)
        } else {
            0
        };
        findings.extend((untrusted > 0).then(|| {
            finding(
                Level::Problem,
                format!("it skips {} that you have not trusted, in {place}", counted(untrusted, "hook")),
            )
            .then("start `codex` and accept its hook review, or type /hooks")
        }));
    }
    match places[..] {
        [] if settings::is_present(client, user_home) => findings.push(finding(Level::Note, "okaeri is not wired in".to_owned()).then(format!("run `okaeri install --client {client}`"))),
        [] => {}
        [place] => findings.insert(0, finding(Level::Ok, format!("wired through {place}"))),
        _ => findings.push(finding(Level::Problem, format!("okaeri is registered twice, through {}", places.join(" and "))).then(format!(
            "keep one: `okaeri uninstall --client {client}` takes it out of the user's settings, and with --project out of the project's"
        ))),
    }
    Ok(findings)
}

fn stores(context: &Context, entries: &[Wired]) -> Result<BTreeSet<PathBuf>> {
    let default = default_home(install::user_home(context)?);
    Ok(entries.iter().map(|entry| entry.home.clone().unwrap_or_else(|| default.clone())).collect())
}

fn faults(context: &Context, client: Client, entries: &[Wired]) -> Result<Vec<String>> {
    let programs: BTreeSet<&PathBuf> = entries.iter().map(|entry| &entry.program).collect();
    let gone = programs.into_iter().find(|program| program.is_absolute() && !program.is_file());
    let distinct = entries.iter().map(|entry| (&entry.event, entry.name)).collect::<BTreeSet<_>>().len();
    let stores: Vec<String> =
        stores(context, entries)?.iter().map(|store| store.display().to_string()).collect();
    let faults = [
        gone.map(|program| format!("the executable {} is missing", program.display())),
        (distinct < entries.len()).then(|| "a hook is registered twice".to_owned()),
        (distinct < settings::expected(client))
            .then(|| format!("only {distinct} of okaeri's {} entries are there", settings::expected(client))),
        (stores.len() > 1).then(|| {
            format!("the hooks and the MCP server point at different stores: {}", stores.join(" and "))
        }),
    ];
    Ok(faults.into_iter().flatten().collect())
}

pub fn runs(context: &Context) -> Vec<Finding> {
    let (home, mut findings, mut idle) = (&context.environment.home, Vec::new(), Vec::new());
    for hook in EXECUTABLES {
        let before = findings.len();
        for client in Client::WORDS.iter().chain(&["unknown"]) {
            let Some(run) = activity::last_run(home, hook, client, false) else { continue };
            let failure = activity::last_run(home, hook, client, true).map(|failed| {
                format!("; last error, {}: {}", local_time(failed.at), failed.error.unwrap_or_default())
            });
            let finding = Finding::new(
                Level::Ok,
                hook,
                format!("last ran {} for {client}{}", local_time(run.at), failure.unwrap_or_default()),
            );
            findings.push(if run.error.is_some() {
                Finding { level: Level::Note, ..finding }.then(format!("try `{hook} --dry-run`"))
            } else {
                finding
            });
        }
        idle.extend((findings.len() == before).then_some(hook));
    }
    findings.extend((!idle.is_empty()).then(|| {
        Finding::new(Level::Note, "hooks", format!("never run so far: {}", idle.join(", ")))
            .then("if a session should have run one, see that its client is wired in above; `okaeri install` does that")
    }));
    findings
}
