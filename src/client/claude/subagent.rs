//! Claude Code's subagent definitions.

use std::path::Path;

use serde_json::{Map, Value};

use crate::files;
use crate::record::Scope;
use crate::text::front_matter;

const FILE_BYTES: u64 = 1 << 20;

/// The front matter of a subagent's file.
pub struct Definition(Map<String, Value>);

impl Definition {
    /// The project's, or else the user's.
    pub fn of(name: &str, root: &Path, user_home: Option<&Path>) -> Option<Self> {
        let folders = [root.join(".claude")].into_iter().chain(user_home.map(super::folder));
        let mut paths = folders.flat_map(|folder| files::entries(&folder.join("agents")));
        paths.find_map(|path| Self::in_file(&path, name))
    }

    fn in_file(path: &Path, name: &str) -> Option<Self> {
        if path.extension()? != "md" || !path.is_file() {
            return None;
        }
        let text = files::read_text(path, FILE_BYTES).ok()??;
        let page = front_matter::read(&text);
        let own_name = page.text("name").or(path.file_stem()?.to_str())?;
        (page.has_front_matter && own_name == name).then_some(Self(page.fields))
    }

    /// One with no list of tools has every tool.
    pub fn can_remember(&self) -> bool {
        let allowed = self.tools("tools");
        let denied = self.tools("disallowedtools");
        (allowed.is_empty() || allowed.iter().any(|tool| is_remember(tool)))
            && !denied.iter().any(|tool| is_remember(tool))
    }

    /// Where its own memory is kept, if it has one.
    pub fn memory_scope(&self) -> Option<Scope> {
        self.0.get("memory")?.as_str()?.parse().ok()
    }

    /// A list, or names apart by commas or spaces.
    fn tools(&self, key: &str) -> Vec<&str> {
        let items = match self.0.get(key) {
            Some(Value::Array(items)) => items.as_slice(),
            Some(one) => std::slice::from_ref(one),
            None => &[],
        };
        let names = items.iter().filter_map(Value::as_str).flat_map(|names| names.split([',', ' ', '\n']));
        names.filter(|name| !name.is_empty()).collect()
    }
}

fn is_remember(tool: &str) -> bool {
    let is_ours = ["okaeri", "okaeri__*", "okaeri__remember"].iter().any(|end| tool.ends_with(end));
    tool == "*" || (tool.starts_with("mcp__") && is_ours)
}
