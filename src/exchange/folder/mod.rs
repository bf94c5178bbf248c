//! A folder with a Markdown file for each record, as it is on disk.

mod take;
mod write;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

pub(super) use take::import;
pub use write::export;
pub(super) use write::{records, withdrawal, write_file};

use super::record_file::{self, RecordFile};
use super::{Report, walk};
use crate::memory::Memory;
use crate::record::{RecordId, Scope, digest};
use crate::store::HasStore;
use crate::store::Mark;

const ANCESTORS: usize = 400;

pub(super) struct Folder {
    path: PathBuf,
    /// It is in a repository: other people write it, and it holds only what they may see.
    is_shared: bool,
    /// okaeri has written into it before.
    is_export: bool,
    pub entries: BTreeMap<RecordId, (PathBuf, RecordFile)>,
    /// Files that cannot be read. They are left as they are.
    unread: Vec<PathBuf>,
    ids_by_name: HashMap<String, RecordId>,
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// What a file with no id is known by when it comes again: its content, or else its path.
fn aliases(path: &Path, file: &RecordFile) -> [Mark; 2] {
    [format!("file {}", file.digest), format!("path {}", digest(&[&path.to_string_lossy()]))].map(Mark::Note)
}

impl Folder {
    /// `path` may be one file, or not exist yet.
    pub fn read(memory: &Memory, path: &Path, is_shared: bool, report: &mut Report) -> Self {
        let paths = match () {
            _ if path.is_dir() => walk::markdown_files(path, report),
            _ => Vec::from_iter(path.exists().then(|| path.to_owned())),
        };
        let read = |path: PathBuf| {
            let text = walk::read(&path).map_err(|error| (0, error));
            (path, text.and_then(|text| record_file::read(&text, memory.today())))
        };
        let mut files: Vec<_> = paths.into_iter().map(read).collect();
        // A copy of a file, made to start a new record from, has lost the id from its name or has a longer one.
        files.sort_by_cached_key(|(path, read)| {
            let id = read.as_ref().ok().and_then(|file| file.as_ref()?.id.as_ref());
            (!id.is_some_and(|id| stem(path).ends_with(id.as_str())), path.as_os_str().len())
        });
        let mut folder = Self {
            path: path.to_owned(),
            is_shared,
            is_export: false,
            entries: BTreeMap::new(),
            unread: Vec::new(),
            ids_by_name: HashMap::new(),
        };
        let mut new_files = Vec::new();
        let mut homes = HashSet::new();
        for (path, read) in files {
            homes.extend(
                path.parent()
                    .filter(|_| {
                        read.as_ref().is_ok_and(|file| file.as_ref().is_none_or(|file| file.id.is_some()))
                    })
                    .map(Path::to_owned),
            );
            let file = match read {
                Ok(Some(file)) => file,
                Ok(None) => continue,
                Err((line, error)) => {
                    report.refuse(&path, line, &error);
                    folder.unread.push(path);
                    continue;
                }
            };
            file.warnings.iter().for_each(|(line, warning)| report.warn(&path, *line, warning));
            match (file.id.clone(), file.id.as_ref().and_then(|id| folder.entries.get(id))) {
                (Some(id), None) => folder.add(id, path, file),
                (_, Some((other, _))) if !file.is_edited => {
                    report.warn(&path, 0, format!("it is the same record as {}; delete one", other.display()))
                }
                _ => {
                    new_files.push((path, RecordFile { id: None, base: None, ancestors: Vec::new(), ..file }))
                }
            }
        }
        folder.is_export = homes.contains(path);
        let known = |alias: &Mark| {
            RecordId::try_from(memory.store().mark(memory.here.project.id.as_str(), alias).ok()??).ok()
        };
        new_files.sort_by_cached_key(|(path, file)| known(&aliases(path, file)[0]).is_none());
        for (path, mut file) in new_files {
            // Every clone must give a new file the same id.
            let fresh = RecordId::derived(&[
                &stem(&path),
                &file.digest,
                if is_shared { "" } else { memory.here.project.id.as_str() },
            ]);
            let earlier = aliases(&path, &file)
                .iter()
                .filter_map(known)
                .find(|id| !is_shared && !folder.entries.contains_key(id));
            // A note that merely lies near an export is as private as any other.
            if !is_shared && earlier.is_none() && !path.ancestors().any(|above| homes.contains(above)) {
                file.scope.get_or_insert(Scope::Local);
            }
            folder.add(earlier.unwrap_or(fresh), path, file);
        }
        folder
    }

    fn add(&mut self, id: RecordId, path: PathBuf, file: RecordFile) {
        self.ids_by_name.insert(stem(&path).to_lowercase(), id.clone());
        self.entries.insert(id, (path, file));
    }
}
