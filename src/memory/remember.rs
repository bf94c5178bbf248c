//! Saving a new record.

use super::{Request, Similar, View, Writer};
use crate::error::{Error, Result};
use crate::guard;
use crate::record::{Body, Fields, Kind, Origin, Record, RecordId, Relation, Scope, State};
use crate::store::Mark;
use crate::text::quality;

crate::words!(Outcome, "outcome", { Created = "created", Updated = "updated", Unchanged = "unchanged" });

#[derive(Debug)]
pub struct Saved {
    pub view: View,
    pub outcome: Outcome,
    /// The guard's rules that fired.
    pub redacted: Vec<&'static str>,
    pub warnings: Vec<String>,
    /// Records that say nearly the same; filled in by [`super::Memory::point_out_similar`].
    pub similar: Vec<Similar>,
}

/// A record as it is about to be written.
pub(super) struct Draft {
    pub id: RecordId,
    pub scope: Scope,
    pub body: Body,
    redacted: Vec<&'static str>,
    warnings: Vec<String>,
}

impl Writer<'_> {
    /// Saves a record, or returns the one that already says this, with anything new added to it.
    pub fn remember(&self, fields: &Fields) -> Result<Saved> {
        let id = RecordId::random();
        self.ensure_on()?;
        let Some(request) = Request::of(fields)? else { return self.save_new(id, fields) };
        let (mark, project) = (Mark::Request(request.key.clone()), self.here.project.id.as_str());
        if let Some(earlier) = self.store.mark(project, &mark)? {
            return self.repeat(request.record_of(&earlier)?);
        }
        let saved = self.save_new(id, fields)?;
        self.transaction.set_mark(project, &mark, &request.outcome(saved.view.id()))?;
        Ok(saved)
    }

    /// The answer to a request that has been carried out before.
    pub fn repeat(&self, id: &str) -> Result<Saved> {
        Ok(Saved::plain(self.show(id)?, Outcome::Unchanged))
    }

    fn save_new(&self, id: RecordId, fields: &Fields) -> Result<Saved> {
        let (scope, body) = self.starting_point(fields)?;
        let mut draft = self.draft(id, scope, body, fields)?;
        self.vouch(None, &mut draft.body);
        let Some(same) = self.same_record(&draft)? else {
            self.add_links(&mut draft, &fields.links)?;
            return self.save(draft, None);
        };
        let joined = |old: &[String], new: &Option<Vec<String>>| new.as_ref().map(|new| [old, new].concat());
        let more = Fields {
            text: None,
            kind: None,
            source_id: None,
            source_hash: None,
            source_revision: None,
            tags: joined(&same.body.tags, &fields.tags),
            answers: joined(&same.body.answers, &fields.answers),
            ..fields.clone()
        };
        let mut merged = self.draft(same.id.clone(), same.scope, same.body.clone(), &more)?;
        match (&same.body.source_id, draft.body.source_hash) {
            (Some(_), Some(hash)) => super::validate::accept(&mut merged.body, hash),
            (Some(_), None) => {}
            (None, source_hash) => {
                let Body { source_id, source_revision, source_project, .. } = draft.body;
                merged.body = Body { source_id, source_hash, source_revision, source_project, ..merged.body };
            }
        }
        self.vouch(Some(&same.body), &mut merged.body);
        merged.body.unconfirmed &= self.caller.origin != Origin::Human;
        merged.redacted.extend(draft.redacted);
        let others: Vec<_> = fields
            .links
            .iter()
            .filter(|(_, to)| !same.id.as_str().starts_with(to.as_str()))
            .cloned()
            .collect();
        self.add_links(&mut merged, &others)?;
        if merged.body == same.body && !same.rival_changes.is_empty() {
            return self.repeat(same.id.as_str());
        }
        same.ensure_one_version()?;
        self.save(merged, Some(&same))
    }

    /// A replacement takes the place of what it replaces, unless told otherwise.
    fn starting_point(&self, fields: &Fields) -> Result<(Scope, Body)> {
        let replaced = fields.links.iter().find(|(relation, _)| *relation == Relation::Supersedes);
        let replaced = replaced.map(|(_, id)| self.find(id)).transpose()?.map(|stored| stored.record);
        match replaced.filter(|old| !old.body.kind.is_conversation()) {
            Some(Record { scope, body: old, .. }) => {
                let Body { layer, workspace, agent, fact_key, .. } = old;
                Ok((scope, Body { layer, workspace, agent, fact_key, ..Body::new(old.kind) }))
            }
            None => {
                let kind = fields.kind.unwrap_or(Kind::Observation);
                Ok((kind.default_scope(), Body::new(kind)))
            }
        }
    }

    /// `body` with `fields` set on it, past the guard.
    pub(super) fn draft(&self, id: RecordId, scope: Scope, mut body: Body, fields: &Fields) -> Result<Draft> {
        let scope = fields.scope.unwrap_or(scope);
        fields.apply(&mut body, self.today())?;
        let mut warnings = Vec::from_iter(self.apply_source(fields, scope, &mut body));
        body.check()?;
        if body.fact_key.as_ref().is_some_and(|key| guard::clean(key) != **key) {
            return Err(Error::invalid("fact_key holds a secret; name the question that the fact answers"));
        }
        let redacted = guard::redact_all(body.texts_mut());
        if fields.text.is_some()
            && !body.kind.is_conversation()
            && !matches!(body.kind, Kind::Document | Kind::Task | Kind::Reminder)
        {
            if quality::is_raw_dump(&body.text) {
                warnings.push("this reads like a raw log or dump; save what it showed instead".to_owned());
            } else if quality::is_passing_state(&body.text) {
                warnings.push(
                    "this reads like passing state; forget it if it will not be true next week".to_owned(),
                );
            }
        }
        Ok(Draft { id, scope, body, redacted, warnings })
    }

    /// The live record that a draft only repeats.
    fn same_record(&self, Draft { scope, body, .. }: &Draft) -> Result<Option<Record>> {
        let project = self.here.project.id.for_scope(*scope);
        let is_same = |record: &Record| {
            let old = &record.body;
            let adds_nothing_else =
                |new: &Option<String>, old: &Option<String>| new.is_none() || old.is_none() || new == old;
            let is_same_fact = body.fact_key.is_some() && body.fact_key == old.fact_key;
            let is_same_note = (&old.context, &old.title, old.kind, &old.fact_key)
                == (&body.context, &body.title, body.kind, &body.fact_key);
            (is_same_fact || (is_same_note && adds_nothing_else(&body.source_id, &old.source_id)))
                && (record.scope, &old.workspace, &old.agent, old.due, old.from)
                    == (*scope, &body.workspace, &body.agent, body.due, body.from)
                && (old.state != Some(State::Done) || body.state == old.state)
                && old.plain_text() == body.plain_text()
        };
        Ok(self.store.lookalikes(&project, body, true)?.into_iter().map(|stored| stored.record).find(is_same))
    }

    /// Writes a draft, unless it changes nothing in `former`.
    pub(super) fn save(&self, draft: Draft, former: Option<&Record>) -> Result<Saved> {
        let Draft { id, scope, body, redacted, warnings } = draft;
        let outcome = match former {
            Some(former)
                if former.body == body && former.scope == scope && former.rival_changes.is_empty() =>
            {
                Outcome::Unchanged
            }
            Some(_) => Outcome::Updated,
            None => Outcome::Created,
        };
        if outcome != Outcome::Unchanged {
            self.pen().write(&id, scope, body)?;
        }
        Ok(Saved { view: self.view_of(&id)?, outcome, redacted, warnings, similar: Vec::new() })
    }
}

impl Draft {
    pub fn of(record: &Record) -> Self {
        Self {
            id: record.id.clone(),
            scope: record.scope,
            body: record.body.clone(),
            redacted: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

impl Saved {
    fn plain(view: View, outcome: Outcome) -> Self {
        Self { view, outcome, redacted: Vec::new(), warnings: Vec::new(), similar: Vec::new() }
    }

    /// The similar records under their headings: those that repeat it, and those that disagree.
    pub fn similar_groups(&self) -> impl Iterator<Item = (&'static str, Vec<&View>)> {
        let groups =
            [(false, "Near-duplicates"), (true, "Close, but saying something different")].into_iter();
        let of = |differs: bool| {
            self.similar.iter().filter(move |similar| similar.differs == differs).map(|similar| &similar.view)
        };
        groups
            .map(move |(differs, heading)| (heading, of(differs).collect::<Vec<_>>()))
            .filter(|(_, views)| !views.is_empty())
    }

    /// What the writer should hear besides that it worked, a sentence each.
    pub fn notes(&self) -> Vec<String> {
        let secrets = (!self.redacted.is_empty()).then(|| {
            format!(
                "a secret was replaced with a placeholder (rule: {}); save where it is kept instead",
                self.redacted.join(", ")
            )
        });
        secrets.into_iter().chain(self.warnings.iter().cloned()).collect()
    }
}

/// The warning for a key of the input that names no field.
pub fn not_a_field(key: &str) -> String {
    format!("`{}` is not a field, and was not saved", crate::guard::clean(key))
}
