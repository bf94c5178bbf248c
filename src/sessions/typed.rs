//! The messages that the person typed, for `learn`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use chrono::NaiveDate;

use super::owners::Owners;
use super::{Filter, Sessions};
use crate::client::Client;
use crate::conversation::Speaker;
use crate::error::Result;
use crate::home::learning::Learning;
use crate::record::ProjectId;
use crate::store::sessions::TypedTurn;

#[derive(Clone)]
pub struct Typed {
    pub session: String,
    pub client: Client,
    pub turn: TypedTurn,
}

pub struct Exchange {
    /// What the agent had just said. Empty if the person spoke last.
    pub before: String,
    pub text: String,
}

/// How to reach the memory that some sessions belong to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Whereabouts {
    Project(ProjectId),
    /// It has no memory yet.
    Folder(PathBuf),
}

impl Sessions<'_> {
    /// This project's messages that `learn` has not read, oldest first.
    pub fn unread_messages(&self, since: Option<NaiveDate>) -> Result<Vec<Typed>> {
        let mut unread = Vec::new();
        for row in self.matching(&Filter { since, ..Filter::default() }, &Owners::new(self)?)? {
            let read = self.memory.messages_read(&row.id)?;
            let client = row.client.parse()?;
            for turn in self.archive.typed(row.n)? {
                if !read.contains(&turn.digest) && since.is_none_or(|day| self.memory.day_of(turn.at) >= day)
                {
                    unread.push(Typed { session: row.id.clone(), client, turn });
                }
            }
        }
        unread.sort_by_key(|typed| (typed.turn.at, typed.turn.id));
        Ok(unread)
    }

    /// Leaves their number for a session's start, which does not open the archive.
    pub fn note_unread(&self) -> Result<()> {
        let unread = self.unread_messages(None)?.len();
        Learning::page(self.memory.home(), self.memory.place.main_folder())
            .update(|page| page.unread = unread)
    }

    /// `None` if it has left the archive.
    pub fn exchange(&self, typed: &Typed) -> Result<Option<Exchange>> {
        let turn = self.archive.turn(typed.turn.id)?.filter(|turn| turn.digest == typed.turn.digest);
        let Some(turn) = turn else { return Ok(None) };
        let before = self.archive.said_before(turn.id)?.filter(|before| before.speaker == Speaker::Agent);
        Ok(Some(Exchange { before: before.map(|before| before.text).unwrap_or_default(), text: turn.text }))
    }

    /// The other projects that have sessions and are not off.
    pub fn other_projects(&self) -> Result<BTreeSet<Whereabouts>> {
        let owners = Owners::new(self)?;
        let mut others = BTreeSet::new();
        for row in self.matching(&Filter { all_projects: true, ..Filter::default() }, &owners)? {
            let Some(owner) = owners.of(row.place).filter(|owner| !owner.is_here) else { continue };
            let site = owners.place(row.place).map(super::owners::site_of).unwrap_or_default();
            others.insert(owner.project.map_or(Whereabouts::Folder(site.folder), Whereabouts::Project));
        }
        Ok(others)
    }
}
