//! When a rule comes to mind: at a command, at a change to a file, or as the work ends.

mod arguments;
mod files;
mod glob;
mod line;
mod pattern;
mod syntax;
#[cfg(test)]
mod tests;
mod wrappers;

use std::fmt;
use std::path::Path;

pub use files::{Folders, may_read, may_write, patched};
pub use glob::check as check_glob;
pub use line::{Line, Simple};
pub use pattern::Pattern;
use serde::{Deserialize, Serialize};
use syntax::Syntax;

use crate::guard;
use crate::text::plain::{clip, one_line};

const SUBJECT_BYTES: usize = 120;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Triggers {
    pub commands: Vec<String>,
    pub paths: Vec<String>,
    pub finish: bool,
}

/// What an agent is about to do.
#[derive(Default)]
pub struct Deed {
    pub commands: Vec<Simple>,
    pub changes: Vec<Changed>,
    pub finishes: bool,
}

/// A file or a folder inside the repository.
pub struct Changed {
    /// From the root, with `/`.
    pub path: String,
    pub is_folder: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Command { pattern: String, command: String },
    Path { glob: String, path: String },
    Finish,
}

impl Triggers {
    /// A cheap test, which spares most lines the parser.
    pub fn may_match(&self, line: &str) -> bool {
        self.commands.iter().any(|pattern| pattern::may_match(pattern, line))
    }

    pub fn cause(&self, deed: &Deed) -> Option<Cause> {
        let by_path = || {
            deed.changes.iter().find_map(|changed| {
                let glob = glob::matching(&self.paths, changed)?;
                Some(Cause::Path { glob: glob.to_owned(), path: changed.path.clone() })
            })
        };
        let by_finish = (self.finish && deed.finishes).then_some(Cause::Finish);
        self.command_cause(&deed.commands).or_else(by_path).or(by_finish)
    }

    pub fn command_cause(&self, commands: &[Simple]) -> Option<Cause> {
        for text in &self.commands {
            if !commands.iter().any(|command| pattern::may_match(text, command.program())) {
                continue;
            }
            let Ok(pattern) = Pattern::parse(text) else { continue };
            if let Some(command) = commands.iter().find(|command| pattern.matches(command)) {
                return Some(Cause::Command {
                    pattern: text.clone(),
                    command: Syntax::shown(&command.source),
                });
            }
        }
        None
    }
}

impl fmt::Display for Triggers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut parts: Vec<String> = self.commands.iter().map(|pattern| format!("`{pattern}`")).collect();
        parts.extend(self.paths.iter().cloned());
        if self.finish {
            parts.push("the finish".to_owned());
        }
        write!(out, "at {}", parts.join(", "))
    }
}

impl Cause {
    /// The command or the path, short and past the guard.
    pub fn subject(&self) -> String {
        let (Self::Command { command: text, .. } | Self::Path { path: text, .. }) = self else {
            return "the end of the turn".to_owned();
        };
        clip(&one_line(&guard::clean(&text[..text.floor_char_boundary(20 * SUBJECT_BYTES)])), SUBJECT_BYTES)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Command { pattern, .. } => write!(out, "`{}` matches `{pattern}`", self.subject()),
            Self::Path { glob, .. } => write!(out, "{} matches {glob}", self.subject()),
            Self::Finish => write!(out, "the turn has changed files"),
        }
    }
}

impl Changed {
    /// `None` outside `root`, which is a real path. The file and its folders need not exist.
    pub fn within(root: &Path, path: &Path) -> Option<Self> {
        let path = crate::files::without_dots(path);
        let real = path.ancestors().find_map(|ancestor| {
            let rest = path.strip_prefix(ancestor).ok()?;
            Some(dunce::canonicalize(ancestor).ok()?.join(rest))
        });
        let real = real.filter(|real| real.starts_with(root)).unwrap_or(path);
        // A worktree that lies inside the checkout has the same files.
        let mut folders = real.ancestors().skip(1).take_while(|folder| *folder != root);
        let worktree = folders.find(|folder| is_worktree(folder) && folder.starts_with(root));
        let relative = real.strip_prefix(worktree.unwrap_or(root)).ok()?;
        let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
        (!parts.is_empty()).then(|| Self { path: parts.join("/"), is_folder: real.is_dir() })
    }
}

/// A submodule has a `.git` file too, which points elsewhere.
fn is_worktree(folder: &Path) -> bool {
    std::fs::read_to_string(folder.join(".git")).is_ok_and(|link| link.contains("/worktrees/"))
}
