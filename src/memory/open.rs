//! Opening a memory.

use std::time::Duration;

use super::{Caller, Memory};
use crate::config::Config;
use crate::error::Result;
use crate::home::Home;
use crate::project::{self, Place};
use crate::store::{Store, off};

impl Memory {
    /// For a caller that may wait for the lock. An older store is brought up to date first.
    pub fn open(home: &Home, place: Place, caller: Caller, config: Config) -> Result<Self> {
        Self::new(Store::open_upgraded(home)?, place, caller, config)
    }

    /// For a hook, which waits no longer than `patience` and leaves an upgrade to others.
    pub fn open_as_it_is(
        home: &Home,
        patience: Duration,
        place: Place,
        caller: Caller,
        config: Config,
    ) -> Result<Self> {
        Self::new(Store::open(home, patience)?, place, caller, config)
    }

    /// An empty memory that touches no file, for running a verb on changes that are kept elsewhere.
    #[cfg(feature = "server")]
    pub fn scratch(project: crate::record::Project, caller: Caller) -> Result<Self> {
        let here = project::Resolution::detached(project);
        let memory = Self::resolved(Store::scratch()?, Place::default(), here, caller, Config::default());
        Ok(Self { is_named: true, ..memory })
    }

    /// From here on, writes go to a copy that ends with the process.
    pub fn rehearse(&mut self) -> Result<()> {
        self.store.rehearse()
    }

    /// Before a long wait, so that an erasure is not held up by what this memory has read.
    pub fn let_go(&self) -> Result<()> {
        self.store.let_go()
    }

    /// Reads from here on see what other processes have written meanwhile.
    pub fn look_again(&mut self) -> Result<()> {
        self.store.look_again()
    }
}

/// Brings an older store up to date.
pub fn upgrade(home: &Home) -> Result<()> {
    Store::open_upgraded(home).map(drop)
}

/// Whether okaeri is known to be on at a place, for when its memory cannot be opened.
pub fn is_on_without_store(home: &Home, patience: Duration, place: &Place) -> bool {
    if project::is_marked_off(home, place) {
        return false;
    }
    match Store::open_for_projects(home, patience).and_then(|store| project::resolve(&store, place)) {
        Ok(here) => !here.project.off,
        Err(_) => off::is_mirrored(home),
    }
}
