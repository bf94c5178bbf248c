//! What a user can say about projects outright.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::memory::{Memory, Writer};
use crate::project::{self, Place};
use crate::record::ProjectId;
use crate::record::{Checkout, Project};
use crate::store::Mark;
use crate::store::sessions::Exclusion;

impl Memory {
    /// Turns to the project of this name or id, or to the one at this absolute path.
    pub fn turn_to(mut self, name: &str) -> Result<Self> {
        if Path::new(name).is_absolute() {
            return Self::new(self.store, self.place.beside(Path::new(name))?, self.caller, self.config);
        }
        if !self.here.registered
            && name == self.here.project.name
            && project::find(&self.store, name).is_err()
        {
            return Ok(self);
        }
        let project = project::find(&self.store, name)?;
        if project.id != self.here.project.id {
            let checkouts =
                self.store.checkouts()?.into_iter().filter(|checkout| checkout.project == project.id);
            let mut places =
                checkouts.filter_map(|checkout| self.place.beside(Path::new(&checkout.path)).ok());
            let is_its = |place: &Place| {
                project::resolve(&self.store, place).is_ok_and(|there| there.project.id == project.id)
            };
            match places.find(is_its) {
                Some(place) => {
                    let place = place.beside(place.main_folder())?;
                    return Self::new(self.store, place, self.caller, self.config);
                }
                None => {
                    self.here.root = PathBuf::new();
                    self.here.rival = None;
                    self.place.repository = None;
                }
            }
            self.here.project = project;
            self.here.registered = true;
            self.is_named = true;
        }
        Ok(self)
    }
}

impl Writer<'_> {
    pub fn name_project(&self, name: &str) -> Result<()> {
        let name = name.trim();
        if name.is_empty()
            || name.len() > 100
            || name.starts_with('/')
            || name.contains(char::is_control)
            || crate::guard::clean(name) != name
        {
            return Err(Error::invalid(
                "a project's name is one line of up to 100 bytes that is neither a path nor a secret",
            ));
        }
        if name != self.here.project.name && project::unused_name(&self.store, name)? != name {
            return Err(Error::Clash(format!(
                "another project is called {name}; to share its memory, run `okaeri project link {name}`"
            )));
        }
        self.transaction.save_project(&Project { name: name.to_owned(), ..self.here.project.clone() })
    }

    pub fn switch_project(&self, off: bool) -> Result<()> {
        if off != self.here.project.off {
            let project = self.here.project.id.clone();
            let switch = Exclusion::Switch { project, is_off: off, at: self.caller.now.to_utc() };
            Exclusion::save_all(self.home(), &[switch])?;
        }
        self.transaction.save_project(&Project { off, ..self.here.project.clone() })?;
        self.store.mirror_off_switches()
    }

    /// Makes this checkout part of `other`. Records saved here earlier stay in the project that it leaves.
    pub fn link_project(&self, other: &Project) -> Result<()> {
        let own = &self.here.project.id;
        self.transaction.save_checkout(&Checkout {
            project: other.id.clone(),
            pinned: true,
            ..self.here.checkout.clone()
        })?;
        let is_left_empty = self.store.changes_after(0, Some(own), 1)?.is_empty()
            && self.store.checkouts()?.iter().all(|checkout| checkout.project != *own);
        if is_left_empty {
            self.move_project(own, &other.id)?;
        }
        self.store.mirror_off_switches()
    }

    /// Moves everything of `other` into this project, and returns how many records moved.
    pub fn merge_project(&self, other: &Project) -> Result<usize> {
        if other.id == self.here.project.id {
            return Err(Error::Invalid(format!("this is {} already; name the other project", other.name)));
        }
        for project in [&self.here.project, other] {
            if self.store.mark(project.id.as_str(), &Mark::Team)?.is_some() {
                return Err(Error::Invalid(format!(
                    "{} is shared with a team; run `okaeri team leave` in it, merge, and join again",
                    project.name
                )));
            }
        }
        // Vectors are filed by project, and a merge makes no changes for them to follow.
        crate::store::vectors::Vectors::delete(self.store.home());
        let moved = self.move_project(&other.id, &self.here.project.id)?;
        self.store.mirror_off_switches()?;
        Ok(moved)
    }

    /// User-scope records whose source is a file of `from` follow it.
    fn move_project(&self, from: &ProjectId, into: &ProjectId) -> Result<usize> {
        let mut following = Vec::new();
        self.store.scan(&[ProjectId::user(), ProjectId::user()], &Default::default(), |stored| {
            following.extend(
                Some(stored.record).filter(|record| record.body.source_project.as_ref() == Some(from)),
            );
            Ok(ControlFlow::Continue(()))
        })?;
        for record in following {
            self.amend(&record, |body| body.source_project = Some(into.clone()))?;
        }
        self.transaction.merge_projects(from, into)
    }
}
