//! okaeri's entries under `hooks`, which has one shape in Claude Code and Codex.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Wiring;
use super::json::{Object, array, object, remove_within};
use crate::client::Client;
use crate::error::Result;

pub const EXECUTABLES: [&str; 6] = [
    "okaeri-session-start",
    "okaeri-first",
    "okaeri-pre-compact",
    "okaeri-post-compact",
    "okaeri-answer",
    "okaeri-recall",
];

/// Event, matcher and executable. Codex asks the user to review an entry again whenever it
/// changes, so these stay the same from release to release, and new ones go at the end.
fn entries(client: Client) -> [(&'static str, Option<&'static str>, &'static str); 10] {
    let (asking, answered, files) = match client {
        Client::Claude => ("AskUserQuestion", "AskUserQuestion", "Read|Edit|Write|MultiEdit|NotebookEdit"),
        _ => (
            "request_user_input|request_user_input_async|send_message_to_user_async|send_user_message_async",
            "request_user_input|request_user_input_async",
            "apply_patch",
        ),
    };
    let [start, first, pre_compact, post_compact, answer, recall] = EXECUTABLES;
    [
        ("SessionStart", None, start),
        ("SubagentStart", None, start),
        ("PreToolUse", Some(asking), first),
        ("Stop", None, first),
        ("PreCompact", None, pre_compact),
        ("PostCompact", None, post_compact),
        ("PostToolUse", Some(answered), answer),
        ("UserPromptSubmit", None, answer),
        ("PostToolUse", Some(files), recall),
        ("UserPromptSubmit", None, recall),
    ]
}

/// One of okaeri's hooks as a settings file has it, or its MCP server.
pub struct Wired {
    pub event: String,
    pub name: &'static str,
    pub program: PathBuf,
    pub home: Option<PathBuf>,
    /// The positions of its group and of its handler.
    pub position: (usize, usize),
}

/// The executable's name and the command's words, if `handler` runs one of okaeri's hooks.
pub(super) fn ours(handler: &Value) -> Option<(&'static str, Vec<String>)> {
    let words = shlex::split(handler["command"].as_str()?)?;
    let name = Path::new(words.first()?).file_stem()?;
    Some((EXECUTABLES.into_iter().find(|known| name == *known)?, words))
}

fn handlers(groups: &Value) -> impl Iterator<Item = ((usize, usize), &Value)> {
    let groups = groups.as_array().into_iter().flatten().enumerate();
    groups.flat_map(|(group, entry)| {
        // Cursor has handlers with no groups around them.
        entry["hooks"]
            .as_array()
            .map_or(std::slice::from_ref(entry), Vec::as_slice)
            .iter()
            .enumerate()
            .map(move |(at, handler)| ((group, at), handler))
    })
}

fn events(root: &Object) -> impl Iterator<Item = (&String, &Value)> {
    root.get("hooks").and_then(Value::as_object).into_iter().flatten()
}

/// How many entries a client's complete wiring has, the MCP server among them.
pub fn expected(client: Client) -> usize {
    match client {
        Client::Claude | Client::Codex => entries(client).len() + 1,
        Client::Cursor => 2,
        Client::OpenCode => 1,
    }
}

impl Wired {
    pub const SERVER: &str = "MCP server";

    pub(super) fn server(program: Option<&str>, home: Option<&str>) -> Option<Self> {
        Some(Self {
            event: Self::SERVER.to_owned(),
            name: "okaeri",
            program: program?.into(),
            home: home.map(PathBuf::from),
            position: (0, 0),
        })
    }
}

pub fn wired(root: &Object) -> Vec<Wired> {
    let mut wired = Vec::new();
    for (event, groups) in events(root) {
        for (position, (name, words)) in
            handlers(groups).filter_map(|(position, handler)| Some((position, ours(handler)?)))
        {
            let home = words.iter().skip_while(|word| *word != "--home").nth(1).map(PathBuf::from);
            wired.push(Wired {
                event: event.clone(),
                name,
                program: PathBuf::from(&words[0]),
                home,
                position,
            });
        }
    }
    wired
}

/// Whether taking okaeri's hooks out moves somebody else's to another position.
pub fn removal_shifts_others(root: &Object) -> bool {
    events(root).any(|(_, groups)| {
        handlers(groups)
            .skip_while(|(_, handler)| ours(handler).is_none())
            .any(|(_, handler)| ours(handler).is_none())
    })
}

pub fn add(root: &mut Object, client: Client, wiring: &Wiring) -> Result<()> {
    for (event, matcher, name) in entries(client) {
        let command = wiring.command(name, client)?;
        let groups = array(object(root, "hooks")?, event)?;
        let is_this = |handler: &Value| ours(handler).is_some_and(|(own, _)| own == name);
        // These clients run no handler that stands outside a group.
        groups.retain(|entry| !is_this(entry));
        let mut grouped =
            groups.iter_mut().filter_map(|group| group.get_mut("hooks")?.as_array_mut()).flatten();
        let Some(present) = grouped.find(|handler| is_this(handler)) else {
            let handlers = json!([{"type": "command", "command": command, "timeout": 5}]);
            groups.push(matcher.map_or(
                json!({"hooks": handlers}),
                |matcher| json!({"matcher": matcher, "hooks": handlers}),
            ));
            continue;
        };
        present["command"] = json!(command);
        let mut seen = 0;
        retain_handlers(groups, |handler| {
            seen += usize::from(is_this(handler));
            !is_this(handler) || seen == 1
        });
    }
    Ok(())
}

pub fn remove(root: &mut Object) {
    remove_within(root, "hooks", |hooks| {
        let Some(hooks) = hooks.as_object_mut() else { return };
        for event in hooks.keys().cloned().collect::<Vec<_>>() {
            remove_within(hooks, &event, |groups| {
                groups
                    .as_array_mut()
                    .into_iter()
                    .for_each(|groups| retain_handlers(groups, |handler| ours(handler).is_none()))
            });
        }
    });
}

/// Drops the handlers that `keep` refuses, and the groups that this empties.
fn retain_handlers(groups: &mut Vec<Value>, mut keep: impl FnMut(&Value) -> bool) {
    groups.retain_mut(|group| {
        match group.get_mut("hooks").and_then(Value::as_array_mut).filter(|handlers| !handlers.is_empty()) {
            Some(handlers) => {
                handlers.retain(&mut keep);
                !handlers.is_empty()
            }
            None => true,
        }
    });
}
