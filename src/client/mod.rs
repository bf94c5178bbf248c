//! What the coding clients send, expect back and keep on disk.

pub mod own_memory;
pub mod payload;
pub mod prompt;
pub mod questions;
pub mod reply;
pub mod settings;
pub mod shell;
pub mod subagent;
pub mod transcript;

crate::words!(
    Client, "client", { Claude = "claude", Codex = "codex", Cursor = "cursor", OpenCode = "opencode" }
);

impl Client {
    /// Those that run every hook. The others get the MCP server and the brief.
    pub const WITH_HOOKS: [Self; 2] = [Self::Claude, Self::Codex];

    /// Whether a hook can show the person a line of its own.
    pub fn shows_notices(self) -> bool {
        Self::WITH_HOOKS.contains(&self)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::OpenCode => "OpenCode",
        }
    }
}
