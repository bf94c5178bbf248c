//! How `learn` stands in one project, for those who do not open the archive.

use std::path::Path;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::Home;
use super::bookkeeping::Page;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Learning {
    /// How many typed messages it had not read, when they were last counted.
    pub unread: usize,
    /// When it last ran by itself.
    pub day: Option<NaiveDate>,
    /// Why that run failed, until one succeeds.
    pub failure: Option<String>,
}

impl Learning {
    /// By the project's main folder, as a project with no record has no lasting id.
    pub fn page(home: &Home, main_folder: &Path) -> Page<Self> {
        Page::new(home, "learning", &[&main_folder.to_string_lossy()], false)
    }
}
