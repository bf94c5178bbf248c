//! Telling what the person typed from what Claude Code put in their place. Its older versions do
//! not mark the difference, so it goes by the text.

use crate::conversation::injected::without_injections;

const MACHINE_STARTS: [&str; 15] = [
    "<task-notification",
    "<local-command-",
    "<bash-",
    "<system-reminder",
    "<teammate-message",
    "<okaeri-",
    "<user-prompt-submit-hook",
    "[Request interrupted",
    "Stop hook feedback:",
    "Operation stopped by hook:",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Base directory for this skill:",
    "Tool loaded.",
    PLAN_START,
];

/// Stands before the agent's own plan, once the person has accepted it.
const PLAN_START: &str = "Implement the following plan:\n";
const PLAN_END: &str = "If you need specific details from before exiting plan mode";

/// Built-in commands whose arguments are meant for the client, and are no request to the agent.
const HOUSEKEEPING: [&str; 14] = [
    "/add-dir",
    "/clear",
    "/color",
    "/compact",
    "/config",
    "/copy",
    "/effort",
    "/export",
    "/mcp",
    "/model",
    "/permissions",
    "/plugin",
    "/rename",
    "/resume",
];

/// The person's words in a message. `None` if a program wrote it.
pub fn words(message: &str) -> Option<String> {
    let text = without_injections(message);
    if text.starts_with("<command-") {
        return command(&text);
    }
    let is_only_injected = text.is_empty() && !message.trim().is_empty();
    if is_only_injected || MACHINE_STARTS.iter().any(|start| text.starts_with(start)) {
        return None;
    }
    Some(text)
}

pub fn plan(message: &str) -> Option<String> {
    let plan = message.strip_prefix(PLAN_START)?;
    Some(without_injections(plan.split_once(PLAN_END).map_or(plan, |(plan, _)| plan)))
}

/// A slash command as it was typed, if it asks something of the agent.
fn command(text: &str) -> Option<String> {
    let name = between(text, "command-name")?;
    let arguments = between(text, "command-args").unwrap_or_default();
    // Only a command that expands to a prompt is written with its message first.
    let is_prompt = text.starts_with("<command-message>");
    if HOUSEKEEPING.contains(&name) || (arguments.is_empty() && !is_prompt) {
        return None;
    }
    Some(format!("{name} {arguments}").trim_end().to_owned())
}

pub fn between<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>"))?.0.trim())
}

/// What the person typed as they refused a tool call, out of that call's result.
pub fn refusal(result: &str) -> Option<String> {
    if !result.starts_with("The user doesn't want to") {
        return None;
    }
    let (_, said) = result.split_once("the user said:")?;
    feedback(said)
}

/// Choosing to talk a question over puts the client's own words there.
pub fn feedback(said: &str) -> Option<String> {
    words(said).filter(|said| !said.starts_with("The user wants to clarify these questions"))
}
