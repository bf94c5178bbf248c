//! The memory that the clients keep by themselves: where it is, and what of it they load.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::settings::{claude_folder, codex_folder};
use super::{Client, subagent};
use crate::exchange::driver::{self, Format, INDEX, SUBAGENT_FOLDERS, loaded_part};
use crate::files;
use crate::project::Place;
use crate::record::{Record, Scope};

/// The files of a project that the clients load by themselves.
pub const INSTRUCTION_FILES: [&str; 4] = ["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const FILE_BYTES: u64 = 16 << 20;
/// Codex loads this, and only searches its `MEMORY.md`.
const CODEX_SUMMARY: &str = "memory_summary.md";
const SLUG_UNITS: usize = 200;

fn text_of(path: &Path) -> String {
    Some(path)
        .filter(|path| path.is_file())
        .and_then(|path| files::read_text(path, FILE_BYTES).ok()?)
        .unwrap_or_default()
}

/// The value that Claude Code's most specific settings file gives to `key`.
fn claude_setting(place: &Place, user_home: &Path, key: &str) -> Option<Value> {
    let project = place.root().join(".claude");
    [
        project.join("settings.local.json"),
        project.join("settings.json"),
        claude_folder(user_home).join("settings.json"),
    ]
    .iter()
    .find_map(|file| Some(serde_json::from_str::<Value>(&text_of(file)).ok()?.get_mut(key)?.take()))
}

/// Claude Code's name for a project's folder.
fn slug(path: &Path) -> String {
    let units: Vec<u16> = path.to_string_lossy().encode_utf16().collect();
    let plain =
        |unit: &u16| u8::try_from(*unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let slug: String = units.iter().take(SLUG_UNITS).map(plain).collect();
    if units.len() <= SLUG_UNITS {
        return slug;
    }
    let hash = units.iter().fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add((*unit).into()));
    let rests =
        std::iter::successors(Some(hash.unsigned_abs()), |rest| Some(rest / 36).filter(|rest| *rest > 0));
    let digits: Vec<char> = rests.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    format!("{slug}-{}", digits.iter().rev().collect::<String>())
}

fn auto_memory(place: &Place, user_home: &Path) -> PathBuf {
    let chosen = claude_setting(place, user_home, "autoMemoryDirectory");
    // Claude Code ignores a relative path.
    let is_accepted = |folder: &&str| folder.starts_with("~/") || Path::new(folder).is_absolute();
    match chosen.as_ref().and_then(Value::as_str).filter(is_accepted) {
        Some(folder) => place.named_file(folder),
        None => claude_folder(user_home).join("projects").join(slug(place.main_folder())).join("memory"),
    }
}

/// The real paths of the folders in which Claude Code's subagents keep notes, with the scope of each.
pub fn subagent_folders(place: &Place, user_home: &Path) -> Vec<(PathBuf, Scope)> {
    let real = |scope: Scope| {
        let folder = subagent_folder(place, user_home, scope);
        let real = dunce::canonicalize(&folder).ok()?;
        // A link in a repository could lead to anybody's notes.
        (scope == Scope::User || real == folder).then_some((real, scope))
    };
    [Scope::User, Scope::Project, Scope::Local].into_iter().filter_map(real).collect()
}

fn subagent_folder(place: &Place, user_home: &Path, scope: Scope) -> PathBuf {
    let [shared, local] = SUBAGENT_FOLDERS;
    match scope {
        Scope::User => claude_folder(user_home).join(shared),
        Scope::Project => place.root().join(".claude").join(shared),
        Scope::Local => place.root().join(".claude").join(local),
    }
}

/// The folders and files that hold other tools' memory of this project.
pub fn find(place: &Place, user_home: &Path) -> Vec<PathBuf> {
    let servers =
        serde_json::from_str::<Value>(&text_of(&place.root().join(".mcp.json"))).unwrap_or_default();
    let servers = servers["mcpServers"].as_object().into_iter().flat_map(|servers| servers.values());
    let graphs =
        servers.filter_map(|server| server["env"]["MEMORY_FILE_PATH"].as_str()).chain(["memory.jsonl"]);
    // The repository names these, so it must not lead the import to notes or archives of any other kind.
    let is_graph = |path: &PathBuf| {
        path.is_file() && !path.is_symlink() && matches!(driver::recognise(path), Ok(Format::KnowledgeGraph))
    };
    let graphs = graphs.map(|name| place.named_file(name)).filter(is_graph);
    let subagents = subagent_folders(place, user_home).into_iter().map(|(folder, _)| folder);
    let own = [auto_memory(place, user_home), codex_folder(user_home).join("memories").join(INDEX)];
    let mut found: Vec<PathBuf> = Vec::new();
    for path in
        own.into_iter().chain(subagents).chain(graphs).filter_map(|path| dunce::canonicalize(path).ok())
    {
        if !found.contains(&path) && (path.is_file() || !files::entries(&path).is_empty()) {
            found.push(path);
        }
    }
    found
}

/// Tells the imported records that a client still puts before this agent by itself.
pub struct Loaded<'a> {
    pub client: Client,
    pub place: &'a Place,
    pub user_home: Option<&'a Path>,
    pub subagent: Option<&'a str>,
    /// The folder that is loaded, and the loaded part of its index. Most projects never need it.
    pub index: OnceCell<Option<(PathBuf, String)>>,
}

impl Loaded<'_> {
    pub fn holds(&self, record: &Record) -> bool {
        let Some((name, user_home)) = record.body.imported_from.as_ref().zip(self.user_home) else {
            return false;
        };
        let file = self.place.named_file(name);
        // A record that was corrected here says something that the client's copy does not.
        let is_in = |text: &str| record.body.text.lines().all(|line| text.contains(line.trim()));
        self.index.get_or_init(|| self.read_index(user_home)).iter().any(|(folder, index)| {
            match file.strip_prefix(folder).ok().and_then(Path::to_str) {
                Some(INDEX) => is_in(index),
                Some(note) => index.contains(note) && is_in(&text_of(&file)),
                None => false,
            }
        })
    }

    fn read_index(&self, user_home: &Path) -> Option<(PathBuf, String)> {
        let (own, project) = (claude_folder(user_home), self.place.root().join(".claude"));
        let folder = match (self.client, self.subagent) {
            (Client::Cursor | Client::OpenCode, _) => None,
            (Client::Codex, _) => {
                let config = text_of(&codex_folder(user_home).join("config.toml"));
                let switch =
                    || toml_edit::Document::parse(&config).ok()?.get("features")?.get("memories")?.as_bool();
                let is_on = config.contains("memories") && switch() == Some(true);
                is_on.then(|| codex_folder(user_home).join("memories"))
            }
            _ if std::env::var_os("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
                .is_some_and(|value| value == "1" || value == "true") =>
            {
                None
            }
            _ if claude_setting(self.place, user_home, "autoMemoryEnabled") == Some(Value::Bool(false)) => {
                None
            }
            (Client::Claude, None) => Some(auto_memory(self.place, user_home)),
            (Client::Claude, Some(name)) => {
                let scope = subagent::memory_scope(name, &[project.join("agents"), own.join("agents")]);
                scope.and_then(|scope| {
                    Some(subagent_folder(self.place, user_home, scope.parse().ok()?).join(name))
                })
            }
        };
        let with_index = |folder: PathBuf| {
            let loaded = match self.client {
                Client::Codex => text_of(&folder.join(CODEX_SUMMARY)),
                _ => loaded_part(&text_of(&folder.join(INDEX))).to_owned(),
            };
            Some((dunce::canonicalize(folder).ok()?, loaded))
        };
        folder.and_then(with_index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_has_a_hyphen_for_each_other_utf16_unit_and_a_hash_past_200() {
        assert_eq!(slug(Path::new("/my.app_v2 x/Проект😀")), "-my-app-v2-x---------");
        assert_eq!(slug(Path::new(&"a".repeat(201))), format!("{}-rkvsv5", "a".repeat(200)));
    }
}
