//! Projects, and the checkouts and folders known to belong to them.

use super::ProjectId;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// okaeri is switched off here.
    pub off: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Checkout {
    /// `None` until it is saved.
    pub n: Option<i64>,
    pub project: ProjectId,
    /// A repository's common git directory, or a folder outside git.
    pub path: String,
    /// What the file system knows `path` by, whatever it is renamed to.
    pub identity: String,
    pub git: bool,
    pub remote: Option<String>,
    /// A commit that the repository holds.
    pub witness: Option<String>,
    /// The user linked it, so no change of remote takes it elsewhere.
    pub pinned: bool,
}
