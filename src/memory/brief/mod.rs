//! The brief: what an agent is told at the start of a context, within a budget of bytes.

mod layout;

use std::collections::BTreeMap;

use layout::{RECENT, REMINDERS, RULES, TASKS};

use super::entry::{SHOWN_RIVALS, Style};
use super::{Memory, View};
use crate::error::Result;
use crate::record::{Record, RecordId, digest};
use crate::store::Shelf;
use crate::text::plain::{clip, counted, inline};

const GUIDE: &str = "\
Memory from earlier sessions, kept by okaeri. Use its `search` tool before you ask the human anything, start a task \
or propose a design.
`remember` what should outlast this session: decisions with their reason, agreements, how-tos, causes of bugs, failed \
checks, preferences. One fact a record. Never secrets, raw logs, passing state or what the code already says.
";
const CLOSE: &str = "</okaeri-memory>";
/// Room for the line that counts what was left out.
const COUNT_BYTES: usize = 120;
const SUBAGENT_BYTES: usize = 3_500;

#[derive(Default)]
pub struct Request<'a> {
    pub subagent: Option<Subagent<'a>>,
    /// Put after the records, inside the budget. It is already safe to inject.
    pub closing: String,
    /// Nobody watches the session. It has reminders for days of its own, which leave the person's alone.
    pub is_unattended: bool,
    /// Records that the client loads by itself.
    pub known: Option<&'a dyn Fn(&Record) -> bool>,
}

pub struct Subagent<'a> {
    pub name: &'a str,
    pub can_remember: bool,
}

#[derive(Default)]
pub struct Brief {
    pub text: String,
    pub budget: usize,
    pub entries: Vec<Entry>,
    /// How many records of each section did not fit.
    pub left_out: Vec<(&'static str, usize)>,
}

pub struct Entry {
    pub view: View,
    pub is_reminder: bool,
    text: String,
}

impl Entry {
    /// Changes whenever what the agent would read changes.
    pub fn stamp(&self) -> String {
        stamp(&self.view)
    }
}

pub fn stamp(view: &View) -> String {
    digest(&[view.record.change.as_str(), view.status.as_str()])[..6].to_owned()
}

impl Memory {
    pub fn brief(&self, request: &Request) -> Result<Brief> {
        let budget = if request.subagent.is_some() {
            self.config.brief_bytes.min(SUBAGENT_BYTES)
        } else {
            self.config.brief_bytes
        };
        let mut text = self.opening() + &request.subagent.as_ref().map_or(GUIDE.to_owned(), subagent_guide);
        let room = budget.saturating_sub(text.len() + request.closing.len() + CLOSE.len() + COUNT_BYTES);
        let (sections, mut left_out) = self.lay_out(request, room)?;
        for section in sections.iter().filter(|section| !section.entries.is_empty()) {
            text += &format!("## {}\n", section.heading);
            text.extend(section.entries.iter().map(|entry| entry.text.as_str()));
        }
        let mut accounted_for = BTreeMap::new();
        let mut entries = Vec::new();
        for section in sections {
            accounted_for.extend(section.passed_over);
            entries.extend(section.entries);
        }
        for Entry { view, .. } in &entries {
            for record in view.conflicts.iter().take(SHOWN_RIVALS).chain([&view.record]) {
                accounted_for.extend(Shelf::holding(record).map(|shelf| (record.id.clone(), shelf)));
            }
        }
        for shelf in accounted_for.into_values() {
            left_out
                .iter_mut()
                .filter(|(_, own, _)| *own == shelf)
                .for_each(|(.., count)| *count = count.saturating_sub(1));
        }
        let left_out: Vec<_> = left_out
            .into_iter()
            .filter(|(.., count)| *count > 0)
            .map(|(heading, _, count)| (heading, count))
            .collect();
        text += &count_line(&left_out);
        Ok(Brief { text: text + &request.closing + CLOSE, budget, entries, left_out })
    }

    /// For a context that has had a brief: what is new since log position `seq`, and what has
    /// become of the records in `shown`, which holds their stamps. The text is empty if nothing has.
    pub fn brief_changes(
        &self,
        shown: &BTreeMap<RecordId, String>,
        seq: i64,
        request: &Request,
    ) -> Result<Brief> {
        let (mut entries, full) = (Vec::new(), self.brief(request)?);
        for (id, old_stamp) in shown {
            let view = self.get(id)?.map(|stored| self.view(stored)).transpose()?;
            if let Some(view) = view.filter(|view| stamp(view) != *old_stamp) {
                let mut text = self.entry(&view, Style::injected(None));
                if !view.applies() {
                    let newer =
                        view.superseded_by.first().map_or(String::new(), |newer| format!(" by {newer}"));
                    text = format!("- [{id}] no longer holds ({}{newer})\n", view.status);
                }
                entries.push(Entry { view, is_reminder: false, text });
            }
        }
        for mut entry in full.entries.into_iter().filter(|entry| !shown.contains_key(entry.view.id())) {
            let is_timely =
                entry.is_reminder || entry.view.record.body.due.is_some_and(|due| due < self.today());
            if is_timely || self.store.record(entry.view.id())?.is_some_and(|stored| stored.seq > seq) {
                entry.text = self.entry(&entry.view, Style::injected(None));
                entries.push(entry);
            }
        }
        let mut text = self.opening() + "Changed in memory since this session's brief:\n";
        let changed = entries.len();
        entries.retain(|entry| {
            let fits = text.len() + entry.text.len() + COUNT_BYTES + CLOSE.len() <= full.budget;
            text += if fits { &entry.text } else { "" };
            fits
        });
        let left_out =
            Vec::from_iter(Some((RECENT, changed - entries.len())).filter(|(_, count)| *count > 0));
        let text = if changed == 0 { String::new() } else { text + &count_line(&left_out) + CLOSE };
        Ok(Brief { text, budget: full.budget, entries, left_out })
    }

    fn opening(&self) -> String {
        format!(
            "<okaeri-memory project=\"{}\">\n",
            clip(&inline(&self.here.project.name), 100).replace(['"', '>'], "'")
        )
    }
}

fn subagent_guide(subagent: &Subagent) -> String {
    let name = clip(&inline(subagent.name), 100).replace('"', "'");
    let saving = if subagent.can_remember {
        format!(
            "Save with okaeri's `remember` tool: project facts as they are, and notes for your own later runs with agent: \"{name}\"."
        )
    } else {
        format!(
            "You have no `remember` tool: end your report with a list of what to save for agent \"{name}\", one fact a line."
        )
    };
    format!(
        "Memory from earlier sessions, kept by okaeri. {saving} Never secrets, raw logs or passing state.\n"
    )
}

fn count_line(left_out: &[(&str, usize)]) -> String {
    let total: usize = left_out.iter().map(|(_, count)| count).sum();
    let among = [(RULES, "rule"), (TASKS, "task"), (REMINDERS, "reminder")].into_iter().filter_map(
        |(heading, noun)| {
            left_out.iter().find(|(own, _)| *own == heading).map(|(_, count)| counted(*count, noun))
        },
    );
    match (total, among.collect::<Vec<_>>().join(" and ")) {
        (0, _) => String::new(),
        (_, among) if among.is_empty() => {
            format!("Left out: {}. `search` finds them.\n", counted(total, "more record"))
        }
        (_, among) => {
            format!("Left out: {}, with {among}. `search` finds them.\n", counted(total, "more record"))
        }
    }
}
