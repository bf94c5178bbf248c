//! Codex's settings. Its record of trusted hooks is the user's to write, never ours.

use std::path::{Path, PathBuf};

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::document::{Edit, SettingsFile};
use super::{Level, SERVER, Wired, Wiring, hooks};
use crate::client::Client;
use crate::environment::path_variable;
use crate::error::{Error, Result};

pub fn folder(user_home: &Path) -> PathBuf {
    path_variable("CODEX_HOME").unwrap_or_else(|| user_home.join(".codex"))
}

pub fn files(level: Level) -> Vec<SettingsFile> {
    let folder = match level {
        Level::User(home) => folder(home),
        Level::Project(root) => root.join(".codex"),
    };
    vec![
        SettingsFile::new(
            folder.join("hooks.json"),
            "hooks",
            Edit::Json(|root, wiring| hooks::add(root, Client::Codex, wiring), hooks::remove),
        ),
        SettingsFile::new(folder.join("config.toml"), "MCP server", Edit::Toml(add_server, remove_server)),
    ]
}

pub(super) fn server(text: &str) -> Option<Wired> {
    let document: DocumentMut = text.parse().ok()?;
    let server = document.get("mcp_servers")?.get(SERVER)?;
    Wired::server(
        server.get("command")?.as_str(),
        server.get("env").and_then(|env| env.get("OKAERI_HOME")?.as_str()),
    )
}

/// How many of the hooks in `file` the user's `config.toml` has no trust for. Whether a trusted
/// one has changed since, only Codex can tell.
pub fn untrusted(user_home: &Path, file: &Path, hooks: &[Wired]) -> usize {
    let config = files(Level::User(user_home))[1]
        .text()
        .ok()
        .and_then(|text| text.parse::<DocumentMut>().ok())
        .unwrap_or_default();
    let states = config.get("hooks").and_then(|hooks| hooks.get("state")?.as_table_like());
    let is_trusted = |Wired { event, position: (group, handler), .. }: &Wired| {
        states.iter().flat_map(|states| states.iter()).any(|(key, state)| {
            let [own_handler, own_group, own_event, path] = key.rsplitn(4, ':').collect::<Vec<_>>()[..]
            else {
                return false;
            };
            (own_group.parse(), own_handler.parse()) == (Ok(*group), Ok(*handler))
                && own_event.replace('_', "").eq_ignore_ascii_case(event)
                && dunce::canonicalize(path).ok() == dunce::canonicalize(file).ok()
                && state.get("trusted_hash").is_some()
                && state.get("enabled").and_then(Item::as_bool) != Some(false)
        })
    };
    hooks.iter().filter(|hook| hook.event != Wired::SERVER && !is_trusted(hook)).count()
}

fn table<'a>(parent: &'a mut dyn TableLike, key: &str, empty: Item) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        parent.insert(key, empty);
    }
    parent
        .get_mut(key)
        .and_then(Item::as_table_like_mut)
        .ok_or_else(|| Error::Invalid(format!("`{key}` is not a table")))
}

/// Leaves a value that is right already, with its spacing and comment.
fn set(table: &mut dyn TableLike, key: &str, value: Value) {
    let plain = |value: &Value| match value.as_array() {
        Some(items) => items.iter().map(|item| item.as_str().map(str::to_owned)).collect(),
        None => vec![value.as_str().map(str::to_owned)],
    };
    if table.get(key).and_then(Item::as_value).is_none_or(|old| plain(old) != plain(&value)) {
        table.insert(key, Item::Value(value));
    }
}

fn add_server(document: &mut DocumentMut, wiring: &Wiring) -> Result<()> {
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let server =
        table(table(document.as_table_mut(), "mcp_servers", implicit.into())?, SERVER, toml_edit::table())?;
    set(server, "command", wiring.program("okaeri").into());
    set(server, "args", Array::from_iter(["mcp"]).into());
    server.entry("default_tools_approval_mode").or_insert(toml_edit::value("approve"));
    // Otherwise the model sees no tool's name until it thinks of looking for one.
    set(server, "omit_tools_from", Array::from_iter(["deferred"]).into());
    match &wiring.home {
        Some(home) => set(
            table(server, "env", toml_edit::value(InlineTable::new()))?,
            "OKAERI_HOME",
            home.to_string_lossy().as_ref().into(),
        ),
        None => {
            drop(server.get_mut("env").and_then(Item::as_table_like_mut).map(|env| env.remove("OKAERI_HOME")))
        }
    }
    Ok(())
}

fn remove_server(document: &mut DocumentMut) {
    let Some(servers) = document.get_mut("mcp_servers").and_then(Item::as_table_like_mut) else { return };
    // Comments above a table belong to it in the syntax tree, though the user may have meant them for the one before.
    let above = servers
        .remove(SERVER)
        .and_then(|server| Some(server.as_table()?.decor().prefix()?.as_str()?.to_owned()));
    if let Some(comments) = above.filter(|above| above.contains('#')) {
        document.set_trailing(format!("{}{comments}", document.trailing().as_str().unwrap_or_default()));
    }
}
