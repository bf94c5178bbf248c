//! OpenCode: a plugin of okaeri's own, which registers the server and calls the session-start hook.

use serde_json::{Value, json};

use super::adapter::{Abilities, Adapter};
use super::common::payload::{self, Dialect};
use super::common::reply;
use super::json::Object;
use super::{Event, Prompt, Reply, Tool, What};
use crate::error::{Error, Result};
use crate::files::path_variable;
use crate::wiring::{Level, SettingsFile, Subscription, Wired, Wiring};

pub struct OpenCode;

const PLUGIN: &str = include_str!("../../install/opencode.js");
const FIRST_WORDS: &str = "// okaeri for OpenCode";

impl Adapter for OpenCode {
    fn name(&self) -> &'static str {
        "OpenCode"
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

    fn decode(&self, sent: &Object) -> Event {
        let dialect = Dialect {
            turn: "turn_id",
            prompt: |_| Prompt::Machine,
            tool: |_| Tool::Other,
            summary: |_| None,
        };
        payload::decode(sent, &dialect)
    }

    fn encode(&self, what: &What, answer: &Reply) -> Option<String> {
        Some(reply::context(what, answer.to_agent.as_ref()?.text()).to_string())
    }

    /// The plugin's code says when it calls a hook.
    fn subscriptions(&self) -> &'static [Subscription] {
        &[]
    }

    fn settings(&self, level: Level) -> Vec<SettingsFile> {
        let folder = match level {
            Level::User(home) => {
                path_variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("opencode")
            }
            Level::Project(root) => root.join(".opencode"),
        };
        let holds = "plugin with the MCP server and the brief";
        vec![SettingsFile::whole(folder.join("plugins/okaeri.js"), holds, content, server)]
    }
}

fn content(old: &str, wiring: Option<&Wiring>) -> Result<String> {
    let is_ours = old.is_empty() || old.starts_with(FIRST_WORDS);
    let Some(wiring) = wiring else {
        return Ok(if is_ours { String::new() } else { old.to_owned() });
    };
    if !is_ours {
        return Err(Error::invalid("okaeri did not write it, and needs its name"));
    }
    let mut variables = json!({});
    if let Some(home) = &wiring.home {
        variables["OKAERI_HOME"] = json!(home.to_string_lossy());
    }
    let program = json!([wiring.program("okaeri")]);
    Ok(PLUGIN.replacen("{/* environment */}", &variables.to_string(), 1).replacen(
        r#"["okaeri"]"#,
        &program.to_string(),
        1,
    ))
}

fn server(text: &str) -> Vec<Wired> {
    let value = |start: &str| -> Value {
        let line = text.lines().find_map(|line| line.strip_prefix(start)?.strip_suffix(';'));
        line.and_then(|line| serde_json::from_str(line).ok()).unwrap_or_default()
    };
    let program = value("const [program] = ");
    let variables = value("const environment = ");
    Vec::from_iter(Wired::server(program[0].as_str(), variables["OKAERI_HOME"].as_str()))
}
