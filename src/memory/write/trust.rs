//! The person's acts on what instructs agents, and the proposals that wait for them. The rule
//! itself is in `record::trust`.

use super::remember::{Draft, Stance};
use crate::error::{Error, Result};
use crate::memory::{Filter, Memory, Outcome, Saved, View, Writer};
use crate::record::{Body, Change, ChangeId, Origin, Record, RecordId, Relation};

/// A confirmed record comes before an unconfirmed one that matches up to this many times as well.
const HEAD_START: f32 = 2.0;

/// A version of a confirmed record that somebody else made.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub record: Record,
    pub author: String,
    pub origin: Origin,
}

impl Proposal {
    pub fn proposer(&self) -> String {
        match self.origin {
            Origin::Agent | Origin::Capture => "an agent".to_owned(),
            Origin::Import => "an import".to_owned(),
            Origin::Learned => "`okaeri learn`".to_owned(),
            Origin::Team if self.record.body.unconfirmed => format!("{}'s agent", self.author),
            Origin::Team | Origin::Human => self.author.clone(),
        }
    }

    pub fn summary(&self) -> String {
        let verb = if self.record.body.forgotten { "forget" } else { "change" };
        format!("{} proposes to {verb} it", self.proposer())
    }
}

/// Moves each confirmed record ahead of the unconfirmed ones that match about as well.
pub(in crate::memory) fn confirmed_first<T>(found: &mut [T], view_and_score: impl Fn(&T) -> (&View, f32)) {
    for at in 0..found.len() {
        let (view, score) = view_and_score(&found[at]);
        if !view.record.confirmed {
            continue;
        }
        let gives_way = |other: &T| {
            let (other, other_score) = view_and_score(other);
            other.record.is_unconfirmed() && other_score <= score * HEAD_START
        };
        if let Some(place) = found[..at].iter().position(gives_way) {
            found[place..=at].rotate_right(1);
        }
    }
}

impl Memory {
    pub(in crate::memory) fn proposal(&self, record: &Record) -> Result<Option<Proposal>> {
        let Some(proposed) = &record.proposed else { return Ok(None) };
        let lineage = self.store.lineage(&record.id)?;
        let found = lineage.versions().find(|(change, _)| change.id == *proposed);
        Ok(found.map(|(change, record)| Proposal {
            record,
            author: change.author.clone(),
            origin: change.origin,
        }))
    }

    /// A project's latest `limit` records after `seq` that wait for the person, with their log positions.
    pub fn waiting_since(
        &self,
        project: &crate::record::ProjectId,
        seq: i64,
        limit: u32,
    ) -> Result<Vec<(i64, View)>> {
        let waiting = self.store.waiting_since(project, seq, limit)?;
        waiting.into_iter().map(|stored| Ok((stored.seq, self.view(stored)?))).collect()
    }

    pub fn has_confirmed(&self) -> Result<bool> {
        let views = self.list(&Filter::default(), usize::MAX)?;
        Ok(views.iter().any(|view| view.record.confirmed))
    }

    /// Whether the log shows that the person wrote or confirmed this version.
    pub(in crate::memory) fn was_vouched_for(&self, version: &Record) -> Result<bool> {
        let lineage = self.store.lineage(&version.id)?;
        Ok(lineage.vouched(|change| change.origin == Origin::Human).contains(&version.change))
    }
}

impl Writer<'_> {
    pub fn is_person(&self) -> bool {
        self.caller.origin == Origin::Human
    }

    /// `what` is something that cannot wait as a proposal.
    pub(in crate::memory) fn ensure_may(&self, what: &str, record: &Record) -> Result<()> {
        if !record.confirmed || self.is_person() {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "{} is confirmed, so only the human can {what}; they can do that in a terminal",
            record.id
        )))
    }

    pub(super) fn ensure_person(&self) -> Result<()> {
        if self.is_person() {
            return Ok(());
        }
        Err(Error::invalid(
            "only a human can confirm a rule or decide on a proposal; run `okaeri review` or `okaeri ui` yourself in a terminal",
        ))
    }

    /// Sets the flag that tells other machines whether a person approved `body`, and returns whether
    /// this machine's person stands behind it.
    pub(in crate::memory) fn vouch(&self, former: Option<&Record>, body: &mut Body, stance: Stance) -> bool {
        let former_body = former.map(|former| &former.body);
        if !body.instructs() {
            body.unconfirmed = false;
            return false;
        }
        if !self.is_person() {
            body.unconfirmed =
                former_body.is_none_or(|former| former.unconfirmed || !former.instructs_as(body));

            return false;
        }
        let is_own = match stance {
            Stance::Confirms | Stance::Keeps => true,
            Stance::Disowns => false,
            Stance::AsItFalls => {
                body.is_own_after(former_body, former.is_some_and(|former| former.confirmed))
            }
        };
        if is_own {
            body.unconfirmed = false;
        } else if former_body.is_some_and(|former| !former.reads_as(body)) {
            body.unconfirmed = true;
        }
        is_own && !body.forgotten
    }

    /// As [`Self::vouch`], for a version that was made by editing a file.
    pub fn flag_edit(&self, former: Option<&Record>, body: &mut Body) {
        body.unconfirmed = former.is_some_and(|former| former.body.unconfirmed);
        self.vouch(former, body, Stance::AsItFalls);
    }

    /// Refuses a change that would end a proposal unseen.
    pub(in crate::memory) fn ensure_proposal_is_spared(&self, former: &Record, draft: &Draft) -> Result<()> {
        let Some(proposal) = self.proposal(former)? else { return Ok(()) };
        let alters = !former.body.instructs_as(&draft.body);
        let may_end_it =
            self.is_person() || matches!(proposal.origin, Origin::Agent | Origin::Import | Origin::Learned);
        if may_end_it && (alters || draft.ends_proposal) {
            return Ok(());
        }
        Err(Error::Clash(format!(
            "{} cannot be changed while {}; that is decided first, in `okaeri review` on a terminal",
            former.id,
            proposal.summary()
        )))
    }

    /// Lets the confirmed records among `older` be superseded.
    pub(in crate::memory) fn release_all<'a>(&self, older: impl Iterator<Item = &'a RecordId>) -> Result<()> {
        for id in older {
            if self.store.confirmed_change(id)?.is_some() {
                self.transaction.set_confirmed(id, None)?;
            }
        }
        Ok(())
    }

    /// The person makes a change that is in the log their own, without a new version.
    pub fn adopt(&self, id: &RecordId, change: &ChangeId) -> Result<()> {
        let Some(body) = self.store.change(change)?.and_then(|change| change.body) else { return Ok(()) };
        let stands = body.instructs() && !body.forgotten;
        self.transaction.set_confirmed(id, stands.then_some(change))?;
        if body.forgotten { Ok(()) } else { self.release_all(body.linked(Relation::Supersedes)) }
    }

    /// Follows a change that the person made elsewhere, which has just been received. `former` is
    /// the record before it.
    pub(in crate::memory) fn follow_person(&self, former: Option<&Record>, change: &Change) -> Result<()> {
        let Some(body) = &change.body else { return Ok(()) };
        let former_body = former.map(|former| &former.body);
        let was_confirmed = match former {
            Some(former) if former.body.forgotten => self.was_vouched_for(former)?,
            _ => former.is_some_and(|former| former.confirmed),
        };
        if body.was_vouched_for(former_body, was_confirmed) {
            return self.adopt(&change.record, &change.id);
        }
        if was_confirmed {
            self.transaction.set_confirmed(&change.record, None)?;
        }
        self.release_all(newly_replaced(former_body, body))
    }

    /// The person brings their own archive, which says that they had confirmed this version. A
    /// later one that they have confirmed here stays.
    pub fn confirm_archived(&self, id: &RecordId, change: &ChangeId) -> Result<()> {
        self.transaction.settle()?;
        let Some(stored) = self.store.record(id)?.filter(|stored| stored.live) else { return Ok(()) };
        let version = self.store.version_of(id, change)?;
        let is_later = !stored.record.confirmed || version > Some(stored.record.version);
        if self.is_person() && version.is_some() && is_later { self.adopt(id, change) } else { Ok(()) }
    }

    /// The person agrees to what waits on a record: its words, a proposal for it, or that it replaces another.
    pub fn confirm(&self, id: &str) -> Result<Saved> {
        self.ensure_person()?;
        let view = self.show(id)?;
        if view.status.is_retired() {
            return Err(Error::Invalid(format!(
                "{0} is {1}; bring it back with `okaeri restore {0}` first",
                view.id(),
                view.status
            )));
        }
        view.record.ensure_one_version()?;
        let waited =
            view.proposal.is_some() || view.record.is_unconfirmed() || !view.would_replace.is_empty();
        if !waited {
            return Ok(Saved::plain(view, Outcome::Unchanged));
        }
        let agreed = view.proposal.as_ref().map_or(&view.record, |proposal| &proposal.record);
        let replaced = self.store.would_replace(&agreed.body)?;
        let lineage = self.store.lineage(view.id())?;
        let is_teammates = matches!(lineage.heads()[..], [head] if head.origin == Origin::Team);
        let mut saved = if is_teammates && !agreed.body.unconfirmed {
            // The others have this version already, and each of them decides alone.
            self.adopt(view.id(), &agreed.change)?;
            Saved::plain(self.view_of(view.id())?, Outcome::Updated)
        } else {
            let mut draft = Draft::of(agreed);
            draft.stance = Stance::Confirms;
            draft.ends_proposal = true;
            self.save(draft, Some(&view.record))?
        };
        saved.warnings.extend(replaced.iter().map(|older| format!("it replaces {older}")));
        Ok(saved)
    }

    /// The person turns down a proposal for a record, or a record that would replace theirs.
    pub fn decline(&self, id: &str) -> Result<Saved> {
        self.ensure_person()?;
        let view = self.show(id)?;
        let mut draft = Draft::of(&view.record);
        draft.ends_proposal = true;
        if view.proposal.is_none() {
            if view.would_replace.is_empty() {
                return Err(Error::Clash(format!("no proposal waits on {id}; look at it again")));
            }
            draft.body.forgotten = true;
        }
        self.save(draft, Some(&view.record))
    }
}

/// The records that `body` supersedes and `former` did not.
pub(in crate::memory) fn newly_replaced<'a>(
    former: Option<&'a Body>,
    body: &'a Body,
) -> impl Iterator<Item = &'a RecordId> {
    let known: std::collections::HashSet<_> =
        former.iter().flat_map(|former| former.linked(Relation::Supersedes)).collect();
    body.linked(Relation::Supersedes).filter(move |older| !known.contains(older))
}

#[cfg(test)]
mod tests {
    use crate::memory::view::tests::view;
    use crate::record::Kind;

    #[test]
    fn a_confirmed_rule_passes_the_unconfirmed_ones_that_match_about_as_well() {
        for (found, expected) in [
            (vec![("agents", 1.0), ("confirmed", 0.6)], "confirmed agents"),
            (vec![("agents", 1.0), ("confirmed", 0.4)], "agents confirmed"),
            (vec![("note", 1.0), ("confirmed", 0.9)], "note confirmed"),
            (vec![("agents", 1.0), ("note", 0.8), ("confirmed", 0.6)], "confirmed agents note"),
        ] {
            let mut found: Vec<_> = found.into_iter().map(|(id, score)| (view(id), score)).collect();
            for (view, _) in found.iter_mut().filter(|(view, _)| view.id().as_str() != "note") {
                view.record.body.kind = Kind::Rule;
                view.record.confirmed = view.id().as_str() == "confirmed";
            }
            super::confirmed_first(&mut found, |(view, score)| (view, *score));
            assert_eq!(
                found.iter().map(|(view, _)| view.id().as_str()).collect::<Vec<_>>().join(" "),
                expected
            );
        }
    }
}
