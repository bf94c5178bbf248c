//! Small edits of JSON settings that leave everything foreign in its place.

use serde_json::{Map, Value, json};

use super::{SERVER, Wired, Wiring};
use crate::error::{Error, Result};

pub type Object = Map<String, Value>;

pub fn object<'a>(parent: &'a mut Object, key: &str) -> Result<&'a mut Object> {
    filled(parent, key, json!({}))
        .as_object_mut()
        .ok_or_else(|| Error::Invalid(format!("`{key}` is not an object")))
}

pub fn array<'a>(parent: &'a mut Object, key: &str) -> Result<&'a mut Vec<Value>> {
    filled(parent, key, json!([]))
        .as_array_mut()
        .ok_or_else(|| Error::Invalid(format!("`{key}` is not a list")))
}

fn filled<'a>(parent: &'a mut Object, key: &str, empty: Value) -> &'a mut Value {
    let value = parent.entry(key).or_insert(Value::Null);
    if value.is_null() {
        *value = empty;
    }
    value
}

/// Runs `take_out` on the value at `key`, and drops the key if that is what emptied it.
pub fn remove_within(parent: &mut Object, key: &str, take_out: impl FnOnce(&mut Value)) {
    let is_empty = |value: &Value| *value == json!({}) || *value == json!([]);
    if let Some(value) = parent.get_mut(key).filter(|value| !is_empty(value)) {
        take_out(value);
        if is_empty(value) {
            parent.shift_remove(key);
        }
    }
}

/// Registers the MCP server under `mcpServers`, keeping whatever else the user has set on it.
pub fn add_server(root: &mut Object, wiring: &Wiring) -> Result<()> {
    let server = object(object(root, "mcpServers")?, SERVER)?;
    server.insert("type".to_owned(), json!("stdio"));
    server.insert("command".to_owned(), json!(wiring.program("okaeri")));
    server.insert("args".to_owned(), json!(["mcp"]));
    match &wiring.home {
        Some(home) => {
            object(server, "env")?.insert("OKAERI_HOME".to_owned(), json!(home.to_string_lossy()));
        }
        None => remove_key(server, "env", "OKAERI_HOME"),
    }
    Ok(())
}

fn remove_key(root: &mut Object, within: &str, key: &str) {
    remove_within(root, within, |value| {
        if let Some(object) = value.as_object_mut() {
            object.shift_remove(key);
        }
    });
}

pub fn remove_server(root: &mut Object) {
    remove_key(root, "mcpServers", SERVER);
}

pub fn server(root: &Object) -> Option<Wired> {
    let server = &root.get("mcpServers")?[SERVER];
    Wired::server(server["command"].as_str(), server["env"]["OKAERI_HOME"].as_str())
}

pub fn add_item(parent: &mut Object, key: &str, item: &str) -> Result<()> {
    let items = array(parent, key)?;
    if !items.contains(&json!(item)) {
        items.push(json!(item));
    }
    Ok(())
}

pub fn remove_item(parent: &mut Object, key: &str, item: &str) {
    remove_within(parent, key, |items| {
        if let Some(items) = items.as_array_mut() {
            items.retain(|own| own != item);
        }
    });
}
