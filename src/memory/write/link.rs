//! Typed links between records.

use std::collections::HashSet;

use super::remember::Draft;
use crate::error::{Error, Result};
use crate::memory::{Saved, Writer};
use crate::record::{Fields, Kind, LINKS, Link, RecordId, Relation, Scope, State};
use crate::store::Stored;

impl Writer<'_> {
    /// Linking again points the link at the target's present version.
    pub fn link(&self, from: &str, relation: Relation, to: &str) -> Result<Saved> {
        self.edit(from, &Fields { links: vec![(relation, to.to_owned())], ..Fields::default() }, None)
    }

    pub fn unlink(&self, from: &str, relation: Relation, to: &str) -> Result<Saved> {
        let record = self.find(from)?.record;
        // The target may be purged, so its id is looked for among the links too.
        let target = match record.body.linked(relation).find(|id| id.as_str() == to) {
            Some(id) => id.clone(),
            None => self.find(to)?.record.id,
        };
        if !record.body.linked(relation).any(|id| *id == target) {
            return Err(Error::NotFound(format!(
                "{0} has no {relation} link to {target}; `okaeri show {0}` lists its links",
                record.id
            )));
        }
        let saved = self.amend(&record, |body| {
            body.links.retain(|link| (link.relation, &link.to) != (relation, &target))
        })?;
        self.withdraw_verdict(relation, &target).map(|()| saved)
    }

    /// A hypothesis loses its verdict with the last evidence for it.
    pub(in crate::memory) fn withdraw_verdict(&self, relation: Relation, target: &RecordId) -> Result<()> {
        let has_verdict =
            |stored: &Stored| relation.verdict().is_some_and(|state| stored.record.body.state == Some(state));
        let Some(hypothesis) = self.get(target)?.filter(has_verdict) else { return Ok(()) };
        let evidence = self.view(hypothesis.clone())?.evidence;
        let remaining = evidence.iter().map(|(left, _)| *left).max_by_key(|left| *left == relation);
        let state = remaining.and_then(Relation::verdict).or(Some(State::Open));
        self.amend(&hypothesis.record, |body| body.state = state).map(drop)
    }

    pub(in crate::memory) fn add_links(&self, draft: &mut Draft, links: &[(Relation, String)]) -> Result<()> {
        for (relation, given) in links {
            let relation = *relation;
            let mut target = self.find(given)?.record;
            self.refuse_cycle(&draft.id, relation, &target.id)?;
            if relation == Relation::Supersedes && target.scope == Scope::User && draft.scope != Scope::User {
                return Err(Error::Invalid(format!(
                    "{} applies to every project; replace it with scope user, or override it here with the same fact_key",
                    target.id
                )));
            }
            if target.body.kind == Kind::Hypothesis
                && let Some(verdict) = relation.verdict()
            {
                target = self.amend(&target, |body| body.state = Some(verdict))?.view.record;
            }
            let older = target.id.clone();
            let link = Link { relation, to: target.id, change: target.change };
            match draft.body.links.iter_mut().find(|old| old.relation == relation && old.to == link.to) {
                Some(old) => *old = link,
                None => draft.body.links.push(link),
            }
            if relation == Relation::Supersedes && self.is_person() {
                self.release_all([&older].into_iter())?;
            }
            if draft.body.links.len() > LINKS {
                break;
            }
        }
        draft.body.check()
    }

    pub fn refuse_cycle(&self, from: &RecordId, relation: Relation, to: &RecordId) -> Result<()> {
        if from == to {
            return Err(Error::Invalid(format!("{from} cannot link to itself; name another record")));
        }
        if !relation.forbids_cycles() {
            return Ok(());
        }
        // Walks back from `from`, which for a new record ends at once.
        let mut waiting = vec![from.clone()];
        let mut seen = HashSet::new();
        while let Some(id) = waiting.pop() {
            for earlier in self.store.linking(&id, relation)? {
                if earlier == *to {
                    return Err(Error::Invalid(format!(
                        "that would make a cycle: {to} already leads to {from} through {relation}; remove that link first"
                    )));
                }
                waiting.extend(seen.insert(earlier.clone()).then_some(earlier));
            }
        }
        Ok(())
    }
}
