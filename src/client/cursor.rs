//! Cursor: the MCP server, and the one hook whose text reaches its agent.

use std::path::PathBuf;

use serde_json::json;

use super::adapter::{Abilities, Adapter};
use super::{Client, Event, Reply, Start, What};
use crate::error::Result;
use crate::wiring::json::{self, Object};
use crate::wiring::{Hook, Level, SERVER, SettingsFile, Subscription, Wiring, hooks};

pub struct Cursor;

const START: &str = "sessionStart";
const SUBSCRIPTIONS: &[Subscription] = &[Subscription::to(START, Hook::SessionStart)];

impl Adapter for Cursor {
    fn name(&self) -> &'static str {
        "Cursor"
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            captures: false,
            tells_the_person: false,
            steers_compaction: false,
            keeps_prompts_through_compaction: false,
            denial_ends_script: false,
        }
    }

    fn decode(&self, payload: &super::json::Object) -> Event {
        let root = payload.get("workspace_roots").items().first().and_then(|root| root.text());
        let cwd = root.or_else(|| payload.text("cwd")).map(PathBuf::from);
        // With no folder open there is no project.
        let is_start = payload.word("hook_event_name").eq_ignore_ascii_case(START) && cwd.is_some();
        Event {
            session: payload.text("session_id").or_else(|| payload.text("conversation_id")),
            cwd,
            what: if is_start { What::Start(Start::New) } else { What::Other },
            ..Event::default()
        }
    }

    fn encode(&self, _: &What, reply: &Reply) -> Option<String> {
        Some(json!({"additional_context": reply.to_agent.as_ref()?.text()}).to_string())
    }

    fn subscriptions(&self) -> &'static [Subscription] {
        SUBSCRIPTIONS
    }

    fn settings(&self, level: Level) -> Vec<SettingsFile> {
        let (Level::User(folder) | Level::Project(folder)) = level;
        vec![
            SettingsFile::json(
                folder.join(".cursor/hooks.json"),
                "session-start hook",
                add_hooks,
                hooks::remove,
            ),
            SettingsFile::json(
                folder.join(".cursor/mcp.json"),
                "MCP server",
                add_server,
                json::remove_server,
            ),
        ]
    }

    /// Cursor also runs Claude Code's hooks.
    fn has_signed(&self, payload: &super::json::Object) -> bool {
        payload.has("cursor_version")
    }
}

/// Cursor starts a user's servers in the home folder, so the project is named.
fn add_server(root: &mut Object, wiring: &Wiring) -> Result<()> {
    json::add_server(root, wiring)?;
    root["mcpServers"][SERVER]["args"] = json!(["mcp", "-C", "${workspaceFolder}"]);
    Ok(())
}

fn add_hooks(root: &mut Object, wiring: &Wiring) -> Result<()> {
    root.entry("version").or_insert(json!(1));
    hooks::add_ungrouped(root, SUBSCRIPTIONS, |hook| wiring.command(hook, Client::Cursor.as_str()))
}
