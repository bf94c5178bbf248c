//! The one error type. Every message names the cause and the next step.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input breaks a rule; the same input will always be refused.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotFound(String),
    /// The input is sound, but somebody else got there first.
    #[error("{0}")]
    Clash(String),
    #[error("the store is locked by another process ({}); try again, or end the okaeri process that is stuck", .0.display())]
    Locked(PathBuf),
    #[error("the store needs upgrading; run `okaeri doctor` once to do it")]
    NeedsUpgrade,
    #[error("the store has format {0}, written by a newer okaeri, and was left untouched; upgrade okaeri")]
    NewerFormat(i64),
    #[error("the store is damaged ({0}); run `okaeri doctor`")]
    Damaged(String),
    #[error("sessions.db is damaged ({0}); run `okaeri sessions index --rebuild`")]
    DamagedArchive(String),
    #[error("{0}")]
    Unavailable(String),
    #[error("cannot {action} {}: {cause}{}", .path.display(), advice(.cause))]
    File { action: &'static str, path: PathBuf, cause: io::Error },
}

impl Error {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// Whether the fault lies with one piece of input, so that a batch can go on without it.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Invalid(_) | Self::NotFound(_) | Self::Clash(_))
    }
}

fn advice(cause: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match cause.kind() {
        NotFound | NotADirectory | IsADirectory => "; check the path",
        PermissionDenied => "; check its permissions (in a sandbox, use the okaeri MCP tools)",
        ReadOnlyFilesystem => "; the folder is read-only (in a sandbox, use the okaeri MCP tools)",
        StorageFull | QuotaExceeded | FileTooLarge => "; free some disk space and try again",
        _ => "",
    }
}

/// Attaches the path and what was being done with it to an I/O error.
pub trait AtPath<T> {
    fn at(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::File { action, path: path.to_owned(), cause })
    }
}
