//! The projects that the store knows.

use crate::error::Result;
use crate::memory::Memory;
use crate::project;
use crate::record::{Project, ProjectId};

/// How many live records a project has.
pub struct Census {
    /// By kind, the most first.
    pub kinds: Vec<(String, u32)>,
    pub total: usize,
}

impl Memory {
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.store.projects()
    }

    /// The project with this name or id.
    pub fn find_project(&self, name: &str) -> Result<Project> {
        project::find(&self.store, name)
    }

    pub fn census(&self, project: &ProjectId) -> Result<Census> {
        let kinds = self.store.census(project)?;
        Ok(Census { total: kinds.iter().map(|(_, count)| *count as usize).sum(), kinds })
    }

    /// The folders that are known to belong to a project.
    pub fn folders_of(&self, project: &ProjectId) -> Result<Vec<String>> {
        let checkouts = self.store.checkouts()?.into_iter().filter(|checkout| checkout.project == *project);
        Ok(checkouts.map(|checkout| checkout.path.trim_end_matches("/.git").to_owned()).collect())
    }
}
