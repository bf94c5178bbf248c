//! `okaeri rules`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;

use super::Context;
use super::output::{self, FAINT};
use crate::error::Result;
use crate::memory::Memory;
use crate::memory::rules::Fired;
use crate::record::Force;
use crate::render;
use crate::text::plain::one_line;
use crate::trigger::{Deed, Folders, Line};

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri rules\n  okaeri rules try \"cd web && git push -f\"")]
pub struct Rules {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Show the rules that a command or a change to a file would set off, and why; nothing is run
    #[command(after_help = "Example:\n  okaeri rules try --path src/generated/client.ts")]
    Try {
        /// A shell line, in quotes if it has flags
        #[arg(required_unless_present = "path")]
        command: Vec<String>,
        /// A file that would be changed
        #[arg(long, value_name = "PATH")]
        path: Vec<PathBuf>,
    },
}

impl Rules {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let memory = context.memory()?;
        match self.action {
            None => list(context, &memory),
            Some(Action::Try { command, path }) => try_out(context, &memory, &command.join(" "), &path),
        }
    }
}

fn list(context: &Context, memory: &Memory) -> Result<()> {
    let out = &context.out;
    let views = memory.rules()?;
    let rules: Vec<_> = views.iter().zip(memory.firings(&views)).collect();
    if out.json {
        return out.array(&rules, |(view, firings)| render::json_with(memory, view, json!(firings)));
    }
    if rules.is_empty() {
        output::complain(
            "No rule here has a trigger; `okaeri remember TEXT --on-command \"git push\"` saves one.",
        );
    }
    for (view, firings) in rules {
        out.row(memory, view, None);
        out.line(format!("{:25}{}", "", out.paint(FAINT, render::rules::firings_text(memory, firings))));
    }
    Ok(())
}

fn try_out(context: &Context, memory: &Memory, text: &str, paths: &[PathBuf]) -> Result<()> {
    let out = &context.out;
    let line = Line::parse(text).unwrap_or_else(|| {
        output::warn("that is not a line of bash, so it matches nothing; check its quotes");
        Line::default()
    });
    let working = &memory.place.folder;
    let mut written = line.written(&Folders { working, user_home: context.environment.user_home.as_deref() });
    written.extend(paths.iter().map(|path| working.join(path)));
    let deed = Deed { commands: line.commands, changes: memory.changes(&written), finishes: false };
    let fired = memory.rules_at(&memory.triggers()?, &deed, None)?;
    if out.json {
        let more = |own: &Fired| json!({"force": own.force, "why": own.cause.to_string()});
        return out.array(&fired, |own| render::json_with(memory, &own.view, more(own)));
    }
    if fired.is_empty() {
        output::complain("No rule would fire; `okaeri rules` lists their triggers.");
    }
    for Fired { view, cause, force } in &fired {
        let effect = match force {
            Force::Refuses => "refuses it every time",
            Force::Holds => "holds it once",
            Force::Tells => "is shown after it",
        };
        out.row(memory, view, None);
        out.line(format!("{:25}{effect}: {}", "", one_line(&cause.to_string())));
    }
    Ok(())
}
