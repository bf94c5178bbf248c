//! Where a past session took place. Its folder may be gone, and there may be hundreds of such places,
//! so its project is told from what was noted then, without a look at the disk.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::place::{Place, UNSURE, identity};
use super::remote;
use crate::home::Home;
use crate::record::Checkout;
use crate::store::off;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// The repository's main checkout, or else the session's own folder.
    pub folder: PathBuf,
    pub is_git: bool,
    /// `None` if nothing was left of it.
    pub identity: Option<String>,
    pub remote: Option<String>,
}

impl Site {
    pub fn of(place: &Place) -> Self {
        let folder = place.main_folder().to_owned();
        match &place.repository {
            Some(found) => Self {
                folder,
                is_git: true,
                identity: Some(found.identity.clone()),
                remote: found.remote.clone(),
            },
            None => Self { identity: identity(&folder), folder, is_git: false, remote: None },
        }
    }

    /// For a folder that is gone, with what its transcript says.
    pub fn gone(folder: &Path, has_branch: bool, remote_url: Option<&str>) -> Self {
        let remote = remote_url.map(|url| remote::normalise(url, folder));
        Self { folder: folder.to_owned(), is_git: has_branch || remote.is_some(), identity: None, remote }
    }

    /// Of equal matches the first counts.
    pub fn checkout<'a>(&self, known: &'a [Checkout], user_home: Option<&Path>) -> Option<&'a Checkout> {
        let is_itself = |checkout: &&Checkout| {
            self.identity.as_ref() == Some(&checkout.identity)
                && (!checkout.identity.starts_with(UNSURE) || folder_of(checkout) == self.folder)
        };
        let has_its_remote = |checkout: &&Checkout| self.remote.is_some() && checkout.remote == self.remote;
        let holds_it = |checkout: &&Checkout| {
            let folder = folder_of(checkout);
            if folder == self.folder {
                return self.remote.is_none() || checkout.remote.is_none();
            }
            let is_too_wide = Some(folder) == user_home || folder.parent().is_none();
            let is_own_repository = self.is_git && (self.identity.is_some() || !checkout.git);
            self.folder.starts_with(folder) && !is_too_wide && !is_own_repository
        };
        let nearest =
            || known.iter().filter(holds_it).min_by_key(|found| std::cmp::Reverse(found.path.len()));
        known.iter().find(is_itself).or_else(|| known.iter().find(has_its_remote)).or_else(nearest)
    }

    /// Whether okaeri was switched off here, as far as that can be told without the store.
    pub fn is_marked_off(&self, home: &Home) -> bool {
        self.identity.iter().chain(&self.remote).any(|name| off::is_marked(home, name))
    }

    pub fn name(&self) -> String {
        self.folder.file_name().map_or("root".into(), |name| name.to_string_lossy()).into_owned()
    }
}

fn folder_of(checkout: &Checkout) -> &Path {
    let path = Path::new(&checkout.path);
    if path.ends_with(".git") { path.parent().unwrap_or(path) } else { path }
}
