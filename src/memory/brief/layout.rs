//! Sharing the brief's bytes among its sections.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

use super::{Entry, Request};
use crate::error::Result;
use crate::memory::Memory;
use crate::memory::entry::{ENTRY_BYTES, Style};
use crate::record::{Layer, Record, RecordId};
use crate::store::{Mark, Row, Shelf};

const FIRST_LOOK: usize = 32;
const ALL_RANKS: Range<i64> = i64::MIN..i64::MAX;

/// Each heading's shelf, and how many records that holds.
type Totals = Vec<(&'static str, Shelf, usize)>;

/// How the bytes left after every section has had its share are handed out.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    /// Takes all it needs, in the order of the sections.
    First,
    /// Takes one entry at a time, in turn with the others.
    InTurn,
    /// The same, and its share is held back even while it is empty. Notes can then arrive
    /// without pushing out a rule that was shown before them.
    Reserved,
}

pub struct Section {
    pub heading: &'static str,
    claim: Claim,
    /// Its heading does not tell an entry's kind.
    mixes_kinds: bool,
    waiting: VecDeque<Row>,
    /// The next entry, once it has been read.
    next: Option<Entry>,
    pub entries: Vec<Entry>,
    used: usize,
    /// The shelves of the records that it passed over, as they do not apply or the agent has them already.
    pub passed_over: Vec<(RecordId, Shelf)>,
}

const OVERDUE: &str = "Overdue tasks";
pub const REMINDERS: &str = "Reminders";
pub const RULES: &str = "Rules and preferences";
pub const TASKS: &str = "Tasks";
pub const RECENT: &str = "Recent work";

impl Memory {
    pub(super) fn lay_out(&self, request: &Request, room: usize) -> Result<(Vec<Section>, Totals)> {
        let filled = |limit: usize| -> Result<_> {
            let (mut sections, totals) = self.sections(request, limit as u32)?;
            let lengths: Vec<usize> = sections.iter().map(|section| section.waiting.len()).collect();
            self.fill(&mut sections, room, request)?;
            let ran_short =
                sections.iter().zip(lengths).any(|(section, length)| length - section.waiting.len() >= limit);
            Ok((ran_short, sections, totals))
        };
        // Entries are seldom so short that a section needs more than the first few of its shelf.
        let (_, sections, totals) = match filled(FIRST_LOOK)? {
            (true, ..) => filled(room / 20 + FIRST_LOOK)?,
            enough => enough,
        };
        Ok((sections, totals))
    }

    /// The sections in the order they are read.
    fn sections(&self, request: &Request, limit: u32) -> Result<(Vec<Section>, Totals)> {
        let overdue = Shelf::rank_of_due_before(self.today());
        let plan = match &request.subagent {
            Some(subagent) => vec![
                (RULES, Claim::InTurn, Shelf::Rules, ALL_RANKS),
                ("Kept for you", Claim::InTurn, Shelf::Agent(subagent.name.to_lowercase()), ALL_RANKS),
            ],
            None => vec![
                (OVERDUE, Claim::InTurn, Shelf::Tasks, overdue..i64::MAX),
                (REMINDERS, Claim::InTurn, Shelf::Reminders, ALL_RANKS),
                (RULES, Claim::First, Shelf::Rules, ALL_RANKS),
                ("Core facts", Claim::First, Shelf::Core, ALL_RANKS),
                ("Decisions", Claim::Reserved, Shelf::Decisions, ALL_RANKS),
                (TASKS, Claim::InTurn, Shelf::Tasks, i64::MIN..overdue),
                ("Already tried", Claim::InTurn, Shelf::Tried, ALL_RANKS),
                ("Chains of reasoning", Claim::InTurn, Shelf::Chains, ALL_RANKS),
                (RECENT, Claim::Reserved, Shelf::Recent, ALL_RANKS),
            ],
        };
        let mut projects = Vec::new();
        for project in self.visible() {
            projects.push((self.store.out_of_season(&project, self.today())?, project));
        }
        let mut sections = Vec::new();
        let mut totals = Vec::new();
        for (heading, claim, shelf, ranks) in plan {
            let mut slots = Vec::new();
            let mut waiting = VecDeque::new();
            let mut total = 0;
            for (out_of_season, project) in &projects {
                let count = self.store.shelved(&shelf, project)?.saturating_sub(out_of_season.of(&shelf));
                total += count;
                if shelf == Shelf::Reminders {
                    waiting.extend(self.store.reminders(project, (self.today(), self.today()), limit)?);
                } else if count > 0 {
                    slots.extend(self.store.shelf(&shelf, project, &ranks, self.today(), limit)?);
                }
            }
            let mixes_kinds = matches!(shelf, Shelf::Core | Shelf::Recent | Shelf::Agent(_));
            slots.sort();
            waiting.extend(slots.iter().rev().map(|slot| slot.row));
            if heading != OVERDUE {
                totals.push((heading, shelf, total));
            }
            sections.push(Section {
                heading,
                claim,
                mixes_kinds,
                waiting,
                next: None,
                entries: Vec::new(),
                used: 0,
                passed_over: Vec::new(),
            });
        }
        Ok((sections, totals))
    }

    /// Every section first gets an equal share; what remains goes by [`Claim`].
    fn fill(&self, sections: &mut [Section], mut room: usize, request: &Request) -> Result<()> {
        let claimants = sections
            .iter()
            .filter(|section| section.claim == Claim::Reserved || !section.waiting.is_empty())
            .count();
        let share = (room / claimants.max(1)).min(ENTRY_BYTES + 30);
        let mut taken = HashSet::new();
        let mut take = |section: &mut Section, limit: usize, room: &mut usize| -> Result<bool> {
            let heading = if section.entries.is_empty() { section.heading.len() + 4 } else { 0 };
            // A section's first entry is made to fit its share, as an excerpt if need be.
            let bytes =
                if heading > 0 { share.saturating_sub(heading).clamp(200, ENTRY_BYTES) } else { ENTRY_BYTES };
            self.read_next(section, bytes, &taken, request)?;
            let limit = if heading > 0 && limit > 0 { *room } else { limit.min(*room) };
            let Some(entry) = section.next.take_if(|entry| heading + entry.text.len() <= limit) else {
                return Ok(false);
            };
            taken.insert(entry.view.id().clone());
            let rivals =
                entry.view.conflicts.iter().filter(|rival| entry.view.record.confirmed || !rival.confirmed);
            taken.extend(rivals.map(|rival| rival.id.clone()));
            section.used += heading + entry.text.len();
            *room -= heading + entry.text.len();
            section.entries.push(entry);
            Ok(true)
        };
        for section in sections.iter_mut() {
            take(section, share, &mut room)?;
        }
        for section in sections.iter_mut() {
            while take(section, share.saturating_sub(section.used), &mut room)? {}
        }
        let reserved = sections.iter().filter(|section| section.claim == Claim::Reserved);
        let held_back = reserved.map(|section| share.saturating_sub(section.used)).sum::<usize>();
        for section in sections.iter_mut().filter(|section| section.claim == Claim::First) {
            while take(section, room.saturating_sub(held_back), &mut room)? {}
        }
        let mut in_turn: VecDeque<&mut Section> =
            sections.iter_mut().filter(|section| section.claim != Claim::First).collect();
        while let Some(section) = in_turn.pop_front() {
            if take(section, room, &mut room)? {
                in_turn.push_back(section);
            }
        }
        Ok(())
    }

    fn is_over_unattended(&self, record: &Record) -> Result<bool> {
        let shown = self.store.reminder_mark(record, &Mark::FirstShownUnattended)?;
        Ok(shown.and_then(|shown| record.body.reminder_end(shown)).is_some_and(|end| end <= self.today()))
    }

    fn read_next(
        &self,
        section: &mut Section,
        bytes: usize,
        taken: &HashSet<RecordId>,
        request: &Request,
    ) -> Result<()> {
        section.next.take_if(|entry| taken.contains(entry.view.id()));
        while section.next.is_none()
            && let Some(row) = section.waiting.pop_front()
        {
            let Some(stored) = self.store.record_at(row)?.filter(|stored| !taken.contains(&stored.record.id))
            else {
                continue;
            };
            let passed_over = Shelf::holding(&stored.record).map(|shelf| (stored.record.id.clone(), shelf));
            if request.known.is_some_and(|known| known(&stored.record)) {
                section.passed_over.extend(passed_over);
                continue;
            }
            if section.heading == REMINDERS
                && request.is_unattended
                && self.is_over_unattended(&stored.record)?
            {
                section.passed_over.extend(passed_over.filter(|(_, shelf)| *shelf == Shelf::Reminders));
                continue;
            }
            let view = self.view(stored)?;
            if view.applies() && view.record.body.layer != Layer::Cold {
                let with_kind = section.mixes_kinds;
                let text = self.entry(&view, Style { passage: None, with_kind, bytes });
                section.next = Some(Entry { view, is_reminder: section.heading == REMINDERS, text });
            } else {
                section.passed_over.extend(passed_over);
            }
        }
        Ok(())
    }
}
