//! From the folder that a transcript names to a place of the archive, also when that folder is gone.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::keep;
use super::owners::{Owners, site_of};
use crate::error::Result;
use crate::guard;
use crate::memory::Memory;
use crate::project::{Place, Site, Worktrees};
use crate::store::sessions::{Editor, PlaceRow};

/// What is known of where a session started.
pub struct Clues<'a> {
    pub folder: &'a str,
    pub branch: Option<&'a str>,
    pub remote: Option<&'a str>,
    /// The repository's main checkout, as the hooks noted it.
    pub main_folder: Option<PathBuf>,
}

pub struct Locator<'a> {
    memory: &'a Memory,
    pub owners: Owners<'a>,
    repositories: OnceCell<Vec<(Place, Worktrees)>>,
}

impl<'a> Locator<'a> {
    pub fn new(memory: &'a Memory, owners: Owners<'a>) -> Self {
        Self { memory, owners, repositories: OnceCell::new() }
    }

    /// The place's number.
    pub fn locate(&mut self, editor: &Editor, clues: &Clues) -> Result<i64> {
        let mut place = self.work_out(clues);
        let is_same = |known: &&PlaceRow| PlaceRow { n: 0, ..(*known).clone() } == place;
        if let Some(known) = self.owners.places().find(is_same) {
            return Ok(known.n);
        }
        let n = editor.add_place(&place)?;
        place.n = n;
        self.owners.add(place);
        Ok(n)
    }

    fn work_out(&self, clues: &Clues) -> PlaceRow {
        let folder = Path::new(clues.folder);
        if let Some(place) = self.place_at(folder) {
            // The transcript's spelling of the root, as the folder may be reached through a link.
            let depth = place.folder.strip_prefix(place.root()).map_or(0, |inner| inner.iter().count());
            return row(clues, folder.ancestors().nth(depth).unwrap_or(folder), &Site::of(&place));
        }
        let seen = self.owners.places().filter(|known| known.folder == clues.folder);
        if let Some(seen) = seen.filter(|seen| site_of(seen).identity.is_some()).max_by_key(|seen| seen.n) {
            return PlaceRow { n: 0, ..seen.clone() };
        }
        let root = keep::worktree_in(folder).unwrap_or(folder);
        if let Some(place) = clues.main_folder.as_deref().and_then(|main| self.place_at(main)) {
            return row(clues, root, &Site::of(&place));
        }
        let around = folder.ancestors().find_map(|ancestor| self.place_at(ancestor));
        if let Some(place) = around.filter(|place| place.repository.is_some() && !is_home(place)) {
            return row(clues, place.root(), &Site::of(&place));
        }
        if clues.remote.is_none()
            && let Some((place, _)) =
                self.repositories().iter().find(|(_, its)| its.had(folder, clues.branch))
        {
            return row(clues, root, &Site::of(place));
        }
        let site = Site::gone(folder, clues.branch.is_some(), clues.remote);
        let branch = clues.branch.map(|branch| guard::clean(branch).into_owned());
        PlaceRow { branch, ..row(clues, root, &site) }
    }

    fn place_at(&self, folder: &Path) -> Option<Place> {
        if folder.is_absolute() { self.memory.place.beside(folder).ok() } else { None }
    }

    /// Those that are still there, of all that the store and the archive know.
    fn repositories(&self) -> &[(Place, Worktrees)] {
        self.repositories.get_or_init(|| {
            let mut folders: Vec<PathBuf> = self.owners.places().map(|place| site_of(place).folder).collect();
            folders.extend(self.owners.checkouts().iter().map(|checkout| PathBuf::from(&checkout.path)));
            folders.sort();
            folders.dedup();
            let places = folders.iter().filter_map(|folder| self.place_at(folder));
            places.filter_map(|place| Worktrees::of(&place).map(|worktrees| (place, worktrees))).collect()
        })
    }
}

fn is_home(place: &Place) -> bool {
    place.user_home() == Some(place.root())
}

fn row(clues: &Clues, root: &Path, site: &Site) -> PlaceRow {
    let clean = |path: &Path| guard::clean(&path.to_string_lossy()).into_owned();
    let site = Site { folder: clean(&site.folder).into(), ..site.clone() };
    PlaceRow {
        n: 0,
        folder: clean(Path::new(clues.folder)),
        root: clean(root),
        site: serde_json::json!(site).to_string(),
        branch: None,
    }
}
