//! The rules that an action sets off.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use crate::error::Result;
use crate::home::Home;
use crate::home::rules::Listed;
use crate::memory::{Memory, View};
use crate::record::Force;
use crate::store::Store;
use crate::trigger::{Cause, Changed, Deed};

pub struct Fired {
    pub view: View,
    pub cause: Cause,
    pub force: Force,
}

/// What a trigger would have matched among past calls. A part is `None` if there were none of its sort.
#[derive(Debug, Default, Serialize)]
pub struct Trial {
    pub commands: Option<Count>,
    pub edits: Option<Count>,
}

#[derive(Debug, Default, Serialize)]
pub struct Count {
    pub matched: usize,
    pub of: usize,
    pub examples: Vec<String>,
}

/// The triggers of every project.
pub fn all_triggers(home: &Home, patience: Duration) -> Result<Vec<Listed>> {
    list(&Store::open(home, patience)?)
}

fn list(store: &Store) -> Result<Vec<Listed>> {
    let records = store.with_triggers()?.into_iter();
    Ok(records.map(|record| Listed { triggers: record.body.triggers(), id: record.id }).collect())
}

impl Memory {
    /// Those of `paths` that are in this project.
    pub fn changes(&self, paths: &[PathBuf]) -> Vec<Changed> {
        paths.iter().filter_map(|path| Changed::within(&self.here.root, path)).collect()
    }

    /// This project's rules that have a trigger, oldest first.
    pub fn rules(&self) -> Result<Vec<View>> {
        let mut views = Vec::new();
        for Listed { id, .. } in self.triggers()? {
            views.extend(self.get(&id)?.map(|stored| self.view(stored)).transpose()?);
        }
        views.retain(View::applies);
        Ok(views)
    }

    /// As [`all_triggers`].
    pub fn triggers(&self) -> Result<Vec<Listed>> {
        list(&self.store)
    }

    /// The strongest first. `listed` only says where to look, and each record decides for itself.
    pub fn rules_at(&self, listed: &[Listed], deed: &Deed, agent: Option<&str>) -> Result<Vec<Fired>> {
        let mut fired = Vec::new();
        for Listed { id, .. } in listed.iter().filter(|listed| listed.triggers.cause(deed).is_some()) {
            let Some(stored) = self.get(id)? else { continue };
            let body = &stored.record.body;
            let Some(cause) = body.triggers().cause(deed) else { continue };
            if !body.is_for(agent) || body.from.is_some_and(|from| from > self.today()) {
                continue;
            }
            let view = self.view(stored)?;
            if view.applies() {
                // One that would take the place of a confirmed rule is only a proposal.
                let is_proposal = !view.record.confirmed && !view.would_replace.is_empty();
                let force = if is_proposal { Force::Tells } else { view.record.force() };
                fired.push(Fired { view, cause, force });
            }
        }
        fired.sort_by_key(|fired| (fired.force, !fired.view.record.confirmed));
        Ok(fired)
    }
}
