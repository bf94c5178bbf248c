//! A copy of `project off` beside the store, so that it holds when the store is damaged or lost:
//! an empty file for each folder and each remote of a project that is off.

use std::fs;
use std::path::PathBuf;

use super::Store;
use crate::error::{AtPath, Result};
use crate::files;
use crate::home::Home;
use crate::record::Checkout;
use crate::record::digest;

fn marker(home: &Home, name: &str) -> PathBuf {
    home.off().join(digest(&[name]))
}

fn markers(home: &Home, checkout: &Checkout) -> Vec<PathBuf> {
    let names = [&checkout.identity].into_iter().chain(&checkout.remote);
    names.filter(|name| !name.is_empty()).map(|name| marker(home, name)).collect()
}

/// The folder's being there says that the copy is complete.
pub(super) fn begin(home: &Home) -> Result<()> {
    files::private_dir(&home.off()).at("create", &home.off())
}

pub fn is_mirrored(home: &Home) -> bool {
    home.off().is_dir()
}

/// Whether a checkout with this identity or remote is off.
pub fn is_marked(home: &Home, name: &str) -> bool {
    marker(home, name).exists()
}

impl Store {
    /// Brings the copy up to date for every checkout that the store knows.
    pub fn mirror_off_switches(&self) -> Result<()> {
        if self.is_rehearsal() {
            return Ok(());
        }
        begin(&self.home)?;
        let mut on = Vec::new();
        let mut off = Vec::new();
        for checkout in self.checkouts()? {
            let is_off = self.project(&checkout.project)?.is_some_and(|project| project.off);
            let own = if is_off { &mut off } else { &mut on };
            own.extend(markers(&self.home, &checkout));
        }
        for path in &off {
            files::open_disposable(path).at("create", path)?;
        }
        for path in on.iter().filter(|path| !off.contains(path) && path.exists()) {
            fs::remove_file(path).at("remove", path)?;
        }
        Ok(())
    }
}
