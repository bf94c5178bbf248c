//! Codex's `memories/MEMORY.md`: task groups, each naming the folder that it applies to.

use std::collections::BTreeSet;
use std::path::Path;

use super::Report;
use super::outline::{self, Block};
use crate::memory::import::Note;
use crate::record::{Fields, Kind};

const GROUP: &str = "task group:";
const SECTIONS: [(&str, Kind); 3] = [
    ("user preferences", Kind::Preference),
    ("reusable knowledge", Kind::Observation),
    ("failures and how to do differently", Kind::Observation),
];

pub fn recognises(text: &str) -> bool {
    text.lines()
        .any(|line| line.starts_with('#') && outline::heading_text(line).to_lowercase().starts_with(GROUP))
}

pub fn read(path: &Path, text: &str, is_ours: impl Fn(&Path) -> bool, report: &mut Report) -> Vec<Note> {
    let blocks = outline::blocks(text);
    let mut notes = Vec::new();
    let mut others = BTreeSet::new();
    for group in blocks.chunk_by(|a, b| a.title == b.title) {
        let folders = folders_of(group);
        if folders.iter().any(|folder| is_ours(Path::new(folder))) {
            notes.extend(group.iter().filter_map(note_of));
        } else if let Some(folder) = folders.first() {
            others.insert(*folder);
        } else if group.iter().any(|block| note_of(block).is_some()) {
            let title = group[0].title.as_deref().unwrap_or_default();
            report.warn(path, group[0].line, format!("`{title}` names no folder, and was left out; if it is this project's, put the folder after its `cwd=`"));
        }
    }
    if notes.is_empty() && !others.is_empty() {
        let folders: Vec<&str> = others.into_iter().take(5).collect();
        report.warn(path, 0, format!("it has nothing for this project, only for {}; if the project has moved, name its old folder with --old-folder", folders.join(", ")));
    }
    notes
}

/// The folders that a group may apply to. A model writes `applies_to`, at times as prose; the
/// lines of the group's rollouts then have the real ones.
fn folders_of(group: &[Block]) -> Vec<&str> {
    let lines = || group.iter().flat_map(|block| block.text.lines());
    let is_stated = |line: &&str| line.trim().to_lowercase().starts_with("applies_to:");
    let stated = lines().find(is_stated).and_then(|line| folder_in(line, ';')).unwrap_or_default();
    let is_plain = Path::new(stated).is_absolute() && (!stated.contains(' ') || Path::new(stated).exists());
    if is_plain {
        return vec![stated];
    }
    let mut folders = vec![stated];
    folders.extend(stated.split_whitespace().map(|word| word.trim_matches(['`', '"', ',', '(', ')'])));
    folders.extend(lines().filter(|line| !is_stated(line)).filter_map(|line| folder_in(line, ',')));
    folders.retain(|folder| Path::new(folder).is_absolute());
    folders
}

fn folder_in(line: &str, end: char) -> Option<&str> {
    let (_, rest) = line.split_once("cwd=")?;
    Some(rest.split(end).next()?.trim().trim_matches(['`', '"', ')']))
}

fn note_of(block: &Block) -> Option<Note> {
    let heading = block.headings.first()?.to_lowercase();
    let (_, kind) = SECTIONS.iter().find(|(name, _)| heading == *name)?;
    let subject =
        block.title.as_deref().and_then(|title| title.split_once(':')).map_or("", |split| split.1.trim());
    let fields = Fields {
        text: Some(without_task_marks(&block.text).to_owned()),
        context: Some(format!("{subject} > {}", block.headings.join(" > "))),
        kind: Some(*kind),
        ..Fields::default()
    };
    Some(Note { fields, line: block.line, ..Note::default() })
}

/// Without a closing `[Task 1]` or `[Task 1][Task 2]`.
fn without_task_marks(mut text: &str) -> &str {
    while let Some((before, _)) =
        text.rsplit_once("[Task ").filter(|(_, mark)| mark.find(']').is_some_and(|at| at + 1 == mark.len()))
    {
        text = before.trim_end();
    }
    text
}
