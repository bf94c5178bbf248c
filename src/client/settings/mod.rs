//! Wiring okaeri into the clients' settings files, and taking it out again.

mod claude;
mod codex;
mod cursor;
mod document;
mod folders;
mod hooks;
mod json;
mod opencode;

use std::path::{Path, PathBuf};

pub use claude::folder as claude_folder;
pub use codex::{folder as codex_folder, untrusted as untrusted_in_codex};
pub use document::{Plan, SettingsFile};
pub use folders::MadeFolders;
pub use hooks::{EXECUTABLES, Wired, expected};

use super::Client;
use crate::error::{Error, Result};

/// The name that the MCP server is registered under.
const SERVER: &str = "okaeri";
pub const PLUGIN: &str = "okaeri@okaeri";

/// What the settings are to point at.
pub struct Wiring {
    /// The folder that holds the executables.
    pub programs: PathBuf,
    /// `OKAERI_HOME`, where it is not the default. Codex strips the MCP server's environment, and
    /// its daemon gives hooks the environment of an earlier launch, so it is written in.
    pub home: Option<PathBuf>,
}

impl Wiring {
    pub fn program(&self, name: &str) -> String {
        self.programs.join(format!("{name}{}", std::env::consts::EXE_SUFFIX)).to_string_lossy().into_owned()
    }

    /// The shell command that runs a hook.
    fn command(&self, name: &str, client: Client) -> Result<String> {
        let (program, home) = (self.program(name), self.home.as_ref().map(|home| home.to_string_lossy()));
        let words = [program.as_str(), "--client", client.as_str()]
            .into_iter()
            .chain(home.iter().flat_map(|home| ["--home", home]));
        shlex::try_join(words).map_err(|error| Error::Invalid(format!("the path cannot be quoted: {error}")))
    }
}

/// Whose settings are meant: the user's, by their home folder, or those of a project's checkout.
#[derive(Clone, Copy)]
pub enum Level<'a> {
    User(&'a Path),
    Project(&'a Path),
}

/// The files that hold a client's wiring.
pub fn files(client: Client, level: Level) -> Vec<SettingsFile> {
    match client {
        Client::Claude => claude::files(level),
        Client::Codex => codex::files(level),
        Client::Cursor => cursor::files(level),
        Client::OpenCode => opencode::files(level),
    }
}

/// Whether the user has switched on okaeri's plugin, which brings the hooks and the server itself.
pub fn has_plugin(client: Client, user_home: &Path) -> bool {
    let text = |number: usize| files(client, Level::User(user_home))[number].text().unwrap_or_default();
    match client {
        Client::Claude => serde_json::from_str::<serde_json::Value>(&text(0))
            .is_ok_and(|settings| settings["enabledPlugins"][PLUGIN] == true),
        Client::Codex => text(1).parse::<toml_edit::DocumentMut>().is_ok_and(|config| {
            config.get("plugins").and_then(|plugins| plugins.get(PLUGIN)?.get("enabled")?.as_bool())
                == Some(true)
        }),
        Client::Cursor | Client::OpenCode => false,
    }
}

/// Whether the client has been run by this user, or is on the `PATH`.
pub fn is_present(client: Client, user_home: &Path) -> bool {
    let has_settings = files(client, Level::User(user_home)).iter().any(|file| {
        file.path.exists() || file.path.parent().is_some_and(|folder| folder != user_home && folder.exists())
    });
    let folders = std::env::var_os("PATH")
        .map(|path| std::env::split_paths(&path).collect::<Vec<_>>())
        .unwrap_or_default();
    has_settings
        || folders.iter().any(|folder| {
            ["", ".exe", ".cmd"].iter().any(|suffix| folder.join(format!("{client}{suffix}")).is_file())
        })
}
