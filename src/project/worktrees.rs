//! Telling whether a folder that is gone was a worktree of a repository, by what it has left there.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use super::Place;
use crate::files;

/// Any repository may have these.
const COMMON_BRANCHES: [&str; 6] = ["main", "master", "trunk", "develop", "dev", "staging"];

pub struct Worktrees {
    main_folder: PathBuf,
    common_dir: PathBuf,
    /// Those that git lists, as it does until they are pruned.
    listed: Vec<PathBuf>,
    /// The files that name branches, some of them after they are merged and deleted.
    branch_lists: OnceCell<String>,
}

impl Worktrees {
    pub fn of(place: &Place) -> Option<Self> {
        let common_dir = place.repository.as_ref()?.common_dir.clone();
        let folder_of = |entry: PathBuf| {
            let git_file = fs::read_to_string(entry.join("gitdir")).ok()?;
            Some(Path::new(git_file.trim()).parent()?.to_owned())
        };
        Some(Self {
            main_folder: place.main_folder().to_owned(),
            listed: files::entries(&common_dir.join("worktrees")).into_iter().filter_map(folder_of).collect(),
            common_dir,
            branch_lists: OnceCell::new(),
        })
    }

    pub fn had(&self, folder: &Path, branch: Option<&str>) -> bool {
        if self.listed.iter().any(|worktree| folder.starts_with(worktree)) {
            return true;
        }
        let Some(name) = self.main_folder.file_name().and_then(|name| name.to_str()) else { return false };
        let shared = folder.iter().zip(&self.main_folder).take_while(|(own, other)| own == other).count();
        let parts: Vec<_> = folder.iter().skip(shared).map(|part| part.to_string_lossy()).collect();
        let endings: Vec<&str> = parts.iter().filter_map(|part| part.strip_prefix(name)).collect();
        let is_among_worktrees = parts.iter().any(|part| part.contains("worktree"));
        // As in `app.worktrees/fix` and `worktrees/1f3a/app`.
        let names_it =
            |ending: &&str| ending.is_empty() || ending.trim_start_matches(['.', '-', '_']) == "worktrees";
        if is_among_worktrees && endings.iter().any(names_it) {
            return true;
        }
        let is_beside = folder.parent() == self.main_folder.parent();
        let is_near = is_beside || is_among_worktrees || !endings.is_empty();
        is_near && branch.is_some_and(|branch| !COMMON_BRANCHES.contains(&branch) && self.knows(branch))
    }

    fn knows(&self, branch: &str) -> bool {
        let references = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
        if references.iter().any(|reference| self.common_dir.join(reference).is_file()) {
            return true;
        }
        let lists = self.branch_lists.get_or_init(|| {
            let read = |name: &str| fs::read_to_string(self.common_dir.join(name)).unwrap_or_default();
            read("packed-refs") + &read("logs/HEAD")
        });
        let is_packed = references.iter().any(|reference| lists.contains(&format!(" {reference}\n")));
        is_packed || lists.contains(&format!("\tmerge {branch}:"))
    }
}
