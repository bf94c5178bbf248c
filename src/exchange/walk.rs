//! Finding and reading the Markdown files of a folder, without leaving it.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Report;
use crate::error::{Error, Result};
use crate::files;

const FILE_BYTES: u64 = 16 << 20;

pub fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md") || it.eq_ignore_ascii_case("markdown"))
}

/// By name. Hidden files and folders, such as `.obsidian` and `.git`, are passed over.
pub fn markdown_files(folder: &Path, report: &mut Report) -> Vec<PathBuf> {
    let real = dunce::canonicalize(folder).ok();
    let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut found = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let cause = error.io_error().map(ToString::to_string).unwrap_or_default();
                report.warn(error.path().unwrap_or(folder), 0, format!("the folder cannot be read: {cause}"));
                continue;
            }
        };
        if entry.path_is_symlink() {
            // What it leads to inside the folder is found under its own name.
            let target = dunce::canonicalize(entry.path()).ok().zip(real.as_ref());
            if !target.is_some_and(|(target, real)| target.starts_with(real)) {
                report.warn(entry.path(), 0, "a symlink out of the folder is not followed");
            }
        } else if entry.file_type().is_file() && is_markdown(entry.path()) {
            found.push(entry.into_path());
        }
    }
    found
}

pub fn read(path: &Path) -> Result<String> {
    files::read_text(path, FILE_BYTES)?.ok_or_else(|| Error::NotFound(format!("{} is gone", path.display())))
}

/// The first line of a conflict that git has left in `text`.
pub fn conflict_line(text: &str) -> Option<usize> {
    let mut lines = text.lines().zip(1..);
    let (_, number) = lines.find(|(line, _)| line.starts_with("<<<<<<< "))?;
    lines.any(|(line, _)| line.starts_with(">>>>>>> ")).then_some(number)
}
