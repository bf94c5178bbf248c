//! Projects, and the checkouts and folders known to belong to them.

use rusqlite::params;

use super::{Store, Transaction, id};
use crate::error::Result;
use crate::record::{Checkout, Project, ProjectId, RecordId};

fn project(row: &rusqlite::Row) -> Result<Project> {
    Ok(Project { id: id(row, 0)?, name: row.get(1)?, off: row.get(2)? })
}

impl Store {
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.rows("SELECT id, name, off FROM projects ORDER BY name", [], project)
    }

    pub fn project(&self, id: &ProjectId) -> Result<Option<Project>> {
        self.row("SELECT id, name, off FROM projects WHERE id = ?", [id.as_str()], project)
    }

    /// Oldest first.
    pub fn checkouts(&self) -> Result<Vec<Checkout>> {
        self.rows(
            "SELECT n, project, path, identity, git, remote, witness, pinned FROM checkouts",
            [],
            |row| {
                Ok(Checkout {
                    n: row.get(0)?,
                    project: id(row, 1)?,
                    path: row.get(2)?,
                    identity: row.get(3)?,
                    git: row.get(4)?,
                    remote: row.get(5)?,
                    witness: row.get(6)?,
                    pinned: row.get(7)?,
                })
            },
        )
    }
}

impl Transaction<'_> {
    pub fn save_project(&self, project: &Project) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO projects VALUES (?, ?, ?)";
        self.execute(sql, params![project.id.as_str(), project.name, project.off]).map(drop)
    }

    pub fn save_checkout(&self, checkout: &Checkout) -> Result<()> {
        let Checkout { n, project, path, identity, git, remote, witness, pinned } = checkout;
        let sql = "INSERT OR REPLACE INTO checkouts VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        self.execute(sql, params![n, project.as_str(), path, identity, git, remote, witness, pinned])
            .map(drop)
    }

    /// Moves every record and checkout of `from` to `into`, and returns how many records moved.
    pub fn merge_projects(&self, from: &ProjectId, into: &ProjectId) -> Result<usize> {
        let ids = [into.as_str(), from.as_str()];
        let sql = "SELECT id FROM records WHERE project = ? ORDER BY seq";
        let records: Vec<RecordId> = self.rows(sql, [from.as_str()], |row| id(row, 0))?;
        self.execute("UPDATE changes SET project = ? WHERE project = ?", ids)?;
        self.execute("UPDATE checkouts SET project = ?, pinned = 1 WHERE project = ?", ids)?;
        // Marks with a key go along; a project's switches do not.
        self.execute("UPDATE OR IGNORE marks SET owner = ? WHERE owner = ? AND name LIKE '%:%'", ids)?;
        self.execute("DELETE FROM marks WHERE owner = ?", [from.as_str()])?;
        self.execute("DELETE FROM projects WHERE id = ?", [from.as_str()])?;
        records.iter().try_for_each(|record| self.refresh(record))?;
        Ok(records.len())
    }
}
