//! The folders that an install makes for a settings file, and that go again with that file.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::files;
use crate::home::Home;

pub enum MadeFolders {
    /// In a repository, where an empty folder means nothing to git or to a client.
    Within(PathBuf),
    /// In the user's settings an empty folder may be theirs, so this file lists the ones made.
    Listed(PathBuf),
}

impl MadeFolders {
    pub fn within(root: &Path) -> Self {
        Self::Within(root.to_owned())
    }

    pub fn listed_in(home: &Home) -> Self {
        Self::Listed(home.folder().join("made-folders.json"))
    }

    /// Runs `change`, which may create or delete `file`.
    pub fn around(&self, file: &Path, change: impl FnOnce() -> Result<()>) -> Result<()> {
        let missing = missing_above(file);
        let was_there = file.exists();
        change()?;
        let is_deleted = was_there && !file.exists();
        match self {
            Self::Within(root) if is_deleted => {
                remove_above(file, |folder| folder.starts_with(root) && folder != root)
            }
            Self::Listed(list) if is_deleted => remove_listed(list, file),
            Self::Listed(list) if file.exists() && !missing.is_empty() => {
                // At worst a folder stays behind, which is no reason to fail an install.
                let _ = write(list, &[read(list), missing, missing_above(list)].concat());
            }
            _ => {}
        }
        Ok(())
    }
}

fn missing_above(file: &Path) -> Vec<PathBuf> {
    file.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Path::to_owned).collect()
}

/// Stops at the first folder that is not empty.
fn remove_above(file: &Path, is_ours: impl Fn(&Path) -> bool) {
    for folder in file.ancestors().skip(1) {
        if !is_ours(folder) || fs::remove_dir(folder).is_err() {
            return;
        }
    }
}

fn remove_listed(list: &Path, file: &Path) {
    let mut made = read(list);
    remove_above(file, |folder| made.iter().any(|own| own == folder));
    made.retain(|folder| folder.exists());
    if made.iter().any(|folder| !list.starts_with(folder)) {
        let _ = write(list, &made);
    } else if fs::remove_file(list).is_ok() {
        remove_above(list, |folder| made.iter().any(|own| own == folder));
    }
}

fn read(list: &Path) -> Vec<PathBuf> {
    fs::read(list).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

fn write(list: &Path, folders: &[PathBuf]) -> Result<()> {
    files::replace(list, &serde_json::to_vec(folders).unwrap_or_default())
}
