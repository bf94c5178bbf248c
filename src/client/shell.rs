//! Telling an agent's shell from the person's. Either can have a terminal.

use crate::files::path_variable;

/// What the clients set for the commands that their agents run. Variables that an editor also sets
/// in the person's own terminal, such as `CURSOR_TRACE_ID`, do not belong here.
pub const AGENT_VARIABLES: [&str; 18] = [
    "AI_AGENT",
    "AMP_CURRENT_THREAD_ID",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLINE_ACTIVE",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT",
    "COPILOT_AGENT_SESSION_ID",
    "COPILOT_CLI",
    "CRUSH",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "GOOSE_TERMINAL",
    "KIRO_SESSION_ID",
    "QWEN_CODE",
    "WINDSURF_CASCADE_TERMINAL",
];

/// Build machines set `AGENT` too, so only these values of it count.
const AGENT_NAMES: [&str; 3] = ["amp", "crush", "goose"];

/// The variable which shows that an agent runs this process.
pub fn agent_variable() -> Option<&'static str> {
    let is_set = |name: &str| path_variable(name).is_some();
    if let Some(name) = AGENT_VARIABLES.into_iter().find(|name| is_set(name)) {
        return Some(name);
    }
    // OpenCode passes its variable on to the terminal that it opens for the person.
    if is_set("OPENCODE") && !is_set("OPENCODE_TERMINAL") {
        return Some("OPENCODE");
    }
    if std::env::var("AGENT").is_ok_and(|name| AGENT_NAMES.contains(&name.as_str())) {
        return Some("AGENT");
    }
    None
}
