//! `okaeri doctor`. Unasked, it only takes in the spool and, as any command does, upgrades the store.

mod clients;
mod extras;
mod folder;
mod secrets;
mod sessions;
mod store;

use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::Context;
use super::output::{BAD, DOUBTFUL, GOOD};
use crate::error::{Error, Result};
use crate::guard;
use crate::text::plain::{counted, one_line};

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri doctor --fix")]
pub struct Doctor {
    /// Derive every table and the index from the change log again
    #[arg(long)]
    rebuild: bool,
    /// Replace a damaged store by the newest backup and all that can still be read; the file is kept
    #[arg(long, conflicts_with = "rebuild")]
    restore: bool,
    /// Mend what is safe to: permissions, the clients' wiring, the day's backup, missing vectors
    #[arg(long)]
    fix: bool,
    /// Erase for good the secrets that the guard finds in stored records; the rest of each stays
    #[arg(long)]
    purge_secrets: bool,
}

crate::words!(Level, "level", { Ok = "ok", Note = "note", Problem = "problem" });

#[derive(Serialize)]
struct Finding {
    level: Level,
    subject: String,
    message: String,
    next_step: Option<String>,
}

impl Finding {
    fn new(level: Level, subject: &str, message: impl std::fmt::Display) -> Self {
        Self {
            level,
            subject: subject.to_owned(),
            message: one_line(&guard::clean(&message.to_string())),
            next_step: None,
        }
    }

    /// An error's message ends with its next step.
    fn of_error(subject: &str, error: &Error) -> Self {
        let message = error.to_string();
        let (cause, step) = message.rsplit_once("; ").unwrap_or((&message, "mend that, and run this again"));
        Self::new(Level::Problem, subject, cause).then(one_line(&guard::clean(step)))
    }

    fn then(self, next_step: impl Into<String>) -> Self {
        Self { next_step: Some(next_step.into()), ..self }
    }
}

impl Doctor {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut findings = Vec::new();
        if self.restore {
            findings.push(store::recover(context, true)?);
        } else if self.rebuild {
            findings.push(store::rebuild(context)?);
        }
        if self.purge_secrets {
            findings.extend(secrets::purge(context)?);
        }
        findings.extend(store::check(context, self.fix));
        findings.extend(secrets::check(context));
        findings.extend(context.config.problems.iter().map(|problem| {
            Finding::new(Level::Problem, "config", problem)
                .then("mend that line; `okaeri config` lists the settings")
        }));
        findings.extend(sessions::check(context));
        findings.extend(clients::wiring(context, self.fix));
        findings.extend(clients::runs(context));
        findings.extend(extras::model(context, self.fix));
        findings.extend(extras::team(context));
        let out = &context.out;
        let problems = findings.iter().filter(|finding| finding.level == Level::Problem).count();
        out.either(
            || Ok(json!({"ok": problems == 0, "findings": findings})),
            || {
                for Finding { level, subject, message, next_step } in &findings {
                    out.line(format!(
                        "{} {subject}: {message}",
                        out.paint([GOOD, DOUBTFUL, BAD][*level as usize], format!("{level:7}"))
                    ));
                    next_step.iter().for_each(|step| out.line(format!("        next: {step}")));
                }
            },
        )?;
        if problems == 0 {
            Ok(())
        } else {
            Err(Error::Unavailable(format!(
                "{} found; each is listed with its next step",
                counted(problems, "problem")
            )))
        }
    }
}
