//! `remember` for scripts. The records that it could meet are loaded into a scratch memory, and
//! the verb runs there as it does on any machine.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use super::access::Bearer;
use super::log::{Log, superseding, terms_of};
use super::sql::Parameter::Text;
use crate::error::{Error, Result};
use crate::guard;
use crate::memory::{Caller, Memory, Request, not_a_field};
use crate::record::Project;
use crate::record::{Body, Change, Fields, Kind, Origin, ProjectId, Scope, digest};
use crate::render;

const LOADED: usize = 2_000;

pub fn remember(
    log: &mut Log,
    bearer: &Bearer,
    scope: Scope,
    fields: Fields,
    unknown: &[String],
) -> Result<Value> {
    if fields.scope.is_some_and(|given| given != scope) || fields.kind.is_some_and(Kind::is_conversation) {
        return Err(Error::Invalid(format!(
            "only {scope}-scope records are kept here, and no answers or checkpoints; leave out scope and kind"
        )));
    }
    let request = Request::of(&fields)?;
    let project = ProjectId::derived(&[log.project]);
    let fields = Fields { scope: Some(scope), idempotency_key: None, ..fields };
    let caller = Caller {
        now: chrono::SubsecRound::trunc_subsecs(chrono::Local::now(), 3).fixed_offset(),
        author: bearer.user.clone(),
        origin: Origin::Agent,
    };
    let mut memory =
        Memory::scratch(Project { id: project.clone(), name: log.project.to_owned(), off: false }, caller)?;
    let mut body = Body::new(Kind::Observation);
    fields.apply(&mut body, memory.today())?;
    guard::redact_all(body.texts_mut());
    log.lock()?;
    let key = request.as_ref().map(|request| digest(&[&bearer.token_hash, &request.key])).unwrap_or_default();
    let earlier = log
        .sql
        .column("SELECT outcome FROM requests WHERE project = $1 AND digest = $2", &[log.project, &key])?
        .pop();
    let earlier = request
        .as_ref()
        .zip(earlier.as_deref())
        .map(|(request, outcome)| request.record_of(outcome))
        .transpose()?;
    let named = fields
        .links
        .iter()
        .map(|(_, id)| id.trim().trim_matches(['[', ']']).to_lowercase())
        .chain(earlier.map(str::to_owned));
    let changes = neighbourhood(log, named.collect(), &body)?;
    let changes =
        changes.into_iter().map(|change| Change { project: project.for_scope(scope), ..change }).collect();
    let (mut saved, made) = memory.write_after(changes, |writer| match earlier {
        Some(id) => writer.repeat(id),
        None => writer.remember(&fields),
    })?;
    log.append(made)?;
    if let Some(request) = &request {
        log.sql.insert(
            "requests",
            3,
            &[Text(log.project), Text(&key), Text(&request.outcome(saved.view.id()))],
        )?;
    }
    saved.warnings.extend(unknown.iter().map(|key| not_a_field(key)));
    render::saved_json(&memory, &saved)
}

/// The changes of the records that are named or have the text or key of `body`, and in turn of
/// those that they link to, share a key with, or were replaced by.
fn neighbourhood(log: &mut Log, mut waiting: Vec<String>, body: &Body) -> Result<Vec<Change>> {
    let mut terms = Vec::from_iter(terms_of(body));
    let mut seen = HashSet::new();
    let mut changes = Vec::new();
    loop {
        terms.retain(|term| seen.insert(term.clone()));
        waiting.extend(log.holding(&terms.iter().map(String::as_str).collect::<Vec<_>>())?);
        waiting.retain(|id| {
            !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric()) && seen.insert(id.clone())
        });
        if waiting.is_empty() || changes.len() > LOADED {
            return Ok(changes);
        }
        terms.clear();
        for id in std::mem::take(&mut waiting).iter().take(LOADED) {
            for change in log.of_records(id)?.iter().filter_map(|change| Change::deserialize(change).ok()) {
                terms.extend(
                    change
                        .body
                        .iter()
                        .flat_map(|body| terms_of(body).skip(1))
                        .chain([superseding(change.record.as_str())]),
                );
                waiting.extend(change.targets().map(ToString::to_string));
                changes.push(change);
            }
        }
    }
}
