//! Which project each place of the archive belongs to. That is worked out at each use, so that linking,
//! merging and switching off take effect at once, and indexing makes no projects.

use std::cell::OnceCell;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::Sessions;
use crate::error::Result;
use crate::memory::Memory;
use crate::project::{Site, Worktrees};
use crate::record::{Checkout, Project, ProjectId};
use crate::store::HasStore;
use crate::store::sessions::PlaceRow;

#[derive(Clone, Default)]
pub struct Owner {
    pub project: Option<ProjectId>,
    pub name: String,
    /// Where the sessions started.
    pub folder: String,
    pub is_here: bool,
    pub is_off: bool,
}

pub struct Owners<'a> {
    memory: &'a Memory,
    /// This place's first, whether the store knows it or not.
    checkouts: Vec<Checkout>,
    projects: Vec<Project>,
    worktrees: OnceCell<Option<Worktrees>>,
    places: FxHashMap<i64, (PlaceRow, OnceCell<Owner>)>,
}

impl<'a> Owners<'a> {
    pub fn new(sessions: &Sessions<'a>) -> Result<Self> {
        let memory = sessions.memory;
        let mut checkouts = vec![memory.here.checkout.clone()];
        checkouts.extend(memory.store().checkouts()?.into_iter().rev());
        let mut projects = memory.projects()?;
        projects.push(memory.here.project.clone());
        let mut owners =
            Self { memory, checkouts, projects, worktrees: OnceCell::new(), places: FxHashMap::default() };
        for place in sessions.archive.places()? {
            owners.add(place);
        }
        Ok(owners)
    }

    pub fn add(&mut self, place: PlaceRow) {
        self.places.insert(place.n, (place, OnceCell::new()));
    }

    pub fn places(&self) -> impl Iterator<Item = &PlaceRow> {
        self.places.values().map(|(place, _)| place)
    }

    pub fn checkouts(&self) -> &[Checkout] {
        &self.checkouts
    }

    pub fn place(&self, place: i64) -> Option<&PlaceRow> {
        self.places.get(&place).map(|(place, _)| place)
    }

    pub fn of(&self, place: i64) -> Option<Owner> {
        let (place, owner) = self.places.get(&place)?;
        Some(owner.get_or_init(|| self.work_out(place)).clone())
    }

    fn work_out(&self, place: &PlaceRow) -> Owner {
        let site = site_of(place);
        let here = &self.memory.here.project;
        let mut id =
            site.checkout(&self.checkouts, self.memory.place.user_home()).map(|found| &found.project);
        if id.is_none() && site.identity.is_none() && site.remote.is_none() && self.was_worktree_here(place) {
            id = Some(&here.id);
        }
        let project = self.projects.iter().find(|project| Some(&project.id) == id);
        Owner {
            project: id.cloned(),
            name: project.map_or_else(|| site.name(), |project| project.name.clone()),
            folder: place.folder.clone(),
            is_here: id == Some(&here.id),
            is_off: project.map_or_else(|| site.is_marked_off(self.memory.home()), |project| project.off),
        }
    }

    /// This repository may not have been known yet when the session was read.
    fn was_worktree_here(&self, place: &PlaceRow) -> bool {
        let worktrees = self.worktrees.get_or_init(|| Worktrees::of(&self.memory.place));
        worktrees.as_ref().is_some_and(|own| own.had(Path::new(&place.folder), place.branch.as_deref()))
    }
}

pub fn site_of(place: &PlaceRow) -> Site {
    serde_json::from_str(&place.site).unwrap_or_default()
}
