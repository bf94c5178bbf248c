//! The one line that a session's start can show the human. Injected text is invisible to them.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::call::Call;
use crate::error::{Error, Result};
use crate::guard;
use crate::memory::brief::Brief;
use crate::memory::model_failure::{self, Channel};
use crate::memory::{Memory, REPOSITORY_FOLDER, View};
use crate::record::{ChangeId, Origin, ProjectId, Record, digest};
use crate::store::Home;
use crate::store::bookkeeping::{self, Page};
use crate::text::plain::{clip, counted, one_line};

const NAMED: usize = 3;
const NEW_RULES: usize = 20;

/// What the human has been told, across sessions and clients.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Told {
    /// A hook's name and its failure, until a session starts.
    trouble: Option<(String, String)>,
    /// When each matter was last mentioned, by a digest of it.
    days: BTreeMap<String, NaiveDate>,
    /// The log position up to which a project's new rules have been named.
    rules: BTreeMap<ProjectId, i64>,
}

impl Told {
    /// Whether `matter` is news, or was last mentioned `days` or more ago.
    fn tell(&mut self, matter: &[&str], today: NaiveDate, days: i64) -> bool {
        let key = digest(matter);
        let is_due = self.days.get(&key).is_none_or(|told| (today - *told).num_days().abs() >= days);
        if is_due {
            self.days.retain(|_, told| (today - *told).num_days().abs() < 90);
            self.days.insert(key, today);
        }
        is_due
    }
}

fn page(home: &Home, dry_run: bool) -> Page<Told> {
    Page::new(home, "told", &[], dry_run)
}

fn plain(message: &str) -> String {
    clip(&one_line(&guard::clean(message)), 400)
}

pub fn keep_for_next_start(home: &Home, hook: &str, message: &str) {
    let _ = page(home, false).update(|told| told.trouble = Some((hook.to_owned(), message.to_owned())));
}

/// Stands in for [`Told::tell`] where its page cannot be saved.
fn is_new_today(call: &Call, message: &str, today: NaiveDate) -> bool {
    let environment = &call.environment;
    bookkeeping::claim(&environment.home, &environment.temporary_folder(), &[message, &today.to_string()])
}

/// For a session that starts without its brief.
pub fn of_failure(call: &Call, error: &Error) -> Option<String> {
    let (message, today) = (plain(&error.to_string()), call.environment.now().date_naive());
    let is_news = page(&call.environment.home, call.dry_run)
        .update(|told| told.tell(&[&message], today, 1))
        .unwrap_or_else(|_| is_new_today(call, &message, today));
    (is_news && !error.is_refusal())
        .then(|| format!("okaeri: this session starts without its memory: {message}"))
}

pub fn at_start(call: &Call, memory: &Memory, brief: &Brief) -> Result<Option<String>> {
    let (page, today, end) =
        (page(&call.environment.home, call.dry_run), memory.today(), memory.store.last_seq()?);
    let named_up_to = page.read().rules;
    let mut rules = Vec::new();
    for project in memory.visible() {
        let seq = named_up_to.get(&project).copied().unwrap_or(0);
        rules.extend(memory.waiting_since(&project, seq, NEW_RULES as u32)?);
    }
    let stuck = call.trouble.borrow().as_ref().map(|error| plain(&error.to_string()));
    let was_lost = memory.store.was_lost()?;
    let differing = crate::exchange::repository::differing(memory)?;
    let gather = |told: &mut Told| {
        let mut parts = Vec::new();
        let failure = told.trouble.take().filter(|(_, message)| told.tell(&[message], today, 1));
        parts.extend(
            failure.map(|(hook, message)| format!("{hook} failed: {message} (`okaeri doctor` has more)")),
        );
        if was_lost && told.tell(&["lost store"], today, 1) {
            parts.push("the store is empty, but it has a backup (`okaeri doctor --restore`)".to_owned());
        }
        let stuck = stuck.iter().filter(|message| told.tell(&[message], today, 1));
        parts.extend(stuck.map(|message| format!("captures are waiting in the spool: {message}")));
        parts.extend(
            call.config
                .problems
                .first()
                .map(|problem| plain(problem))
                .filter(|problem| told.tell(&[problem], today, 1)),
        );
        if let Some(rival) =
            memory.here.rival.as_ref().filter(|rival| {
                told.tell(&[memory.here.project.id.as_str(), rival.id.as_str()], today, i64::MAX)
            })
        {
            parts.push(format!("project {0} has the same remote as this one, and nothing was merged; `okaeri project merge {0}` joins them", plain(&rival.name)));
        }
        let drift = match differing {
            Some(0) => None,
            Some(count) => Some(format!("differ in {}", counted(count, "record"))),
            None => Some("have not been compared lately".to_owned()),
        };
        let drift = drift.filter(|drift| told.tell(&[memory.here.project.id.as_str(), drift], today, 1));
        parts.extend(
            drift.map(|drift| format!("memory and {REPOSITORY_FOLDER} {drift} (`okaeri repo sync`)")),
        );
        let reminders = brief.entries.iter().filter(|entry| entry.is_reminder).map(|entry| &entry.view);
        parts.extend(named("reminder", reminders.filter(|view| told.tell(&[view.id().as_str()], today, 1))));
        let mut is_newly_overdue = |view: &&View| {
            let due = view.record.body.due.filter(|due| *due < today && view.record.body.is_pending_task());
            due.is_some_and(|due| told.tell(&[view.id().as_str(), &due.to_string()], today, i64::MAX))
        };
        parts.extend(named(
            "overdue",
            brief.entries.iter().map(|entry| &entry.view).filter(&mut is_newly_overdue),
        ));
        rules.retain(|(seq, view)| told.rules.get(&view.record.project).is_none_or(|named| seq > named));
        told.rules.extend(rules.iter().map(|(_, view)| (view.record.project.clone(), end)));
        let is_capped = rules.len() >= NEW_RULES;
        let mut waiting: Vec<&View> = rules.iter().map(|(_, view)| view).collect();
        // A tag on a rule that they have heard of is no news.
        waiting.retain(|view| {
            let proposed = view.record.proposed.as_ref().map_or("", ChangeId::as_str);
            let replacing = view.would_replace.len().to_string();
            told.tell(&[view.id().as_str(), &view.record.body.text, proposed, &replacing], today, i64::MAX)
        });
        parts.extend(about_waiting(&waiting, is_capped));
        parts
    };
    let mut parts = page.update(gather).unwrap_or_else(|error| {
        let message = format!("nothing can be saved: {}", plain(&error.to_string()));
        Vec::from_iter(is_new_today(call, &message, today).then_some(message))
    });
    if !call.dry_run {
        parts.extend(model_failure::news(&call.environment.home, Channel::Session).map(|news| plain(&news)));
    }
    Ok((!parts.is_empty()).then(|| format!("okaeri: {}", parts.join(" · "))))
}

/// What waits for the person, by who it is from. `is_capped` if there may be more than these.
fn about_waiting(waiting: &[&View], is_capped: bool) -> Vec<String> {
    let mut by_news: BTreeMap<String, Vec<&Record>> = BTreeMap::new();
    for View { record, proposal, would_replace, .. } in waiting {
        let news = match (proposal, &record.edited_by, record.origin) {
            (Some(proposal), ..) if proposal.record.body.forgotten => {
                format!("{} proposes to forget", proposal.proposer())
            }
            (Some(proposal), ..) => format!("{} proposes a change to", proposal.proposer()),
            _ if !would_replace.is_empty() => "proposed in place of what you confirmed".to_owned(),
            (_, Some(editor), _) => format!("unconfirmed, from {editor}"),
            (.., Origin::Team) => format!("unconfirmed, from {}", record.author),
            (.., Origin::Import) => "unconfirmed, from an import".to_owned(),
            (.., Origin::Human) if !record.body.unconfirmed => "unconfirmed, from an import".to_owned(),
            _ => "unconfirmed, from an agent".to_owned(),
        };
        by_news.entry(plain(&news)).or_default().push(record);
    }
    let mut parts: Vec<String> = by_news
        .into_iter()
        .map(|(news, records)| format!("{news}: {}", listed(records.into_iter())))
        .collect();
    if let Some(last) = parts.last_mut() {
        *last += if is_capped {
            ", among others (`okaeri review` to decide)"
        } else {
            " (`okaeri review` to decide)"
        };
    }
    parts
}

fn named<'a>(label: &str, views: impl Iterator<Item = &'a View>) -> Option<String> {
    Some(listed(views.map(|view| &view.record)))
        .filter(|list| !list.is_empty())
        .map(|list| format!("{label}: {list}"))
}

fn listed<'a>(records: impl Iterator<Item = &'a Record>) -> String {
    let names: Vec<String> =
        records.map(|record| format!("\"{}\" [{}]", record.body.quote(100), record.id)).collect();
    let more = if names.len() > NAMED { format!(" and {} more", names.len() - NAMED) } else { String::new() };
    names[..names.len().min(NAMED)].join(", ") + &more
}
