//! What the archive keeps of a transcript's turns.

use std::iter::Peekable;
use std::ops::Range;
use std::path::Path;

use chrono::{DateTime, Utc};

use crate::conversation::{Act, Call, Guard, Speaker, Turn};
use crate::guard;
use crate::record::number_for;
use crate::store::sessions::{Exclusions, NewTurn};
use crate::text::plain::clip_middle;

const BATCH_BYTES: usize = 2 << 20;
const COMMAND_BYTES: usize = 2_000;
const ERROR_BYTES: usize = 600;
/// For each prompt and reply of a session that a program ran.
const UNATTENDED_BYTES: usize = 2_000;
/// How the prompt starts of a run that okaeri itself has asked of a client, or of a command that runs one.
const OWN_RUNS: [&str; 2] = ["<okaeri-", "{\"instructions\":\"<okaeri-"];

pub enum Step {
    Turn(Box<Kept>),
    /// Of a call from before this batch.
    Failed {
        call: i64,
        error: String,
    },
    Undone(Range<u64>),
    Compacted,
    /// Something happened that is not kept.
    Passed(DateTime<Utc>),
}

pub struct Kept {
    pub turn: NewTurn,
    pub branch: Option<String>,

    /// The most that is kept of its text.
    limit: usize,
    /// It has only a tool's name, and is kept only if it fails.
    is_bare: bool,
    error: Option<String>,
}

pub struct Keeper<'a> {
    pub session: &'a str,
    pub root: &'a Path,
    /// For turns that have no time of their own.
    pub usual_time: DateTime<Utc>,
}

pub fn starts_own_run(first: &Turn) -> bool {
    first.speaker != Speaker::Agent && OWN_RUNS.iter().any(|start| first.text.starts_with(start))
}

impl Keeper<'_> {
    /// Ends with a line, and is past the guard.
    pub fn next_batch(
        &self,
        turns: &mut Peekable<impl Iterator<Item = Turn>>,
        guard: &mut Guard,
        exclusions: &Exclusions,
        is_wanted: impl Fn(&Turn) -> bool,
    ) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut bytes = 0;
        let mut line = None;
        while let Some(mut turn) = turns.next_if(|turn| bytes < BATCH_BYTES || line == Some(turn.offset)) {
            line = Some(turn.offset);
            steps.extend(turn.undoes_from.map(|start| Step::Undone(start..turn.offset)));
            if turn.speaker == Speaker::Machine && matches!(turn.act, Act::Said) {
                continue;
            }
            guard.pass(&mut turn);
            if is_wanted(&turn) {
                bytes += size_of::<Kept>() + turn.text.len();
                bytes += self.take(turn, guard, &mut steps);
            }
        }
        let clean = |text: &mut String, limit: usize| {
            guard.remove_from(text);
            exclusions.remove_from(text);
            if text.len() > limit {
                *text = clip_middle(text, limit);
            }
        };
        steps.retain(|step| !matches!(step, Step::Turn(kept) if kept.is_bare && kept.error.is_none()));
        for step in &mut steps {
            match step {
                Step::Turn(kept) => kept.finish(clean),
                Step::Failed { error, .. } => clean(error, ERROR_BYTES),
                _ => {}
            }
        }
        steps
    }

    /// Returns the bytes of text that it made.
    fn take(&self, turn: Turn, guard: &Guard, steps: &mut Vec<Step>) -> usize {
        let at = turn.at.unwrap_or(self.usual_time);
        let step = match &turn.act {
            Act::Compacted => Step::Compacted,
            Act::Returned { call, is_failure: true } => {
                return note_failure(number_for(&[call]), turn.text, steps);
            }
            Act::Called(call) if !is_okaeris(call) => Step::Turn(self.of_call(&turn, call, guard)),
            Act::Called(_) | Act::Returned { .. } => Step::Passed(at),
            Act::Asked(questions) => {
                let texts: Vec<&str> = questions.iter().map(|question| question.text.as_str()).collect();
                Step::Turn(self.kept(&turn, guard::clean(&texts.join("\n")).into_owned(), guard))
            }
            Act::Said | Act::Chose { .. } | Act::Planned => {
                Step::Turn(self.kept(&turn, turn.text.clone(), guard))
            }
        };
        let bytes = if let Step::Turn(kept) = &step { kept.turn.text.len() } else { 0 };
        steps.push(step);
        bytes
    }

    fn of_call(&self, turn: &Turn, call: &Call, guard: &Guard) -> Box<Kept> {
        let folder = Path::new(turn.setting.folder.as_deref().unwrap_or_default());
        let paths: Vec<String> = call
            .paths
            .iter()
            .map(|path| from_root(&crate::files::without_dots(&folder.join(path)), self.root))
            .collect();
        let text = match &call.command {
            Some(command) => command.trim().to_owned(),
            None => format!("{} {}", guard::clean(&call.tool), paths.join(", ")).trim_end().to_owned(),
        };
        let mut kept = self.kept(turn, text, guard);
        kept.limit = COMMAND_BYTES;
        kept.turn.is_command = call.command.is_some();
        kept.is_bare = call.command.is_none() && paths.is_empty();
        kept.turn.call = Some(number_for(&[&call.id]));
        if call.is_edit {
            kept.turn.changed = paths;
        }
        kept
    }

    fn kept(&self, turn: &Turn, mut text: String, guard: &Guard) -> Box<Kept> {
        guard.remove_from(&mut text);
        let is_unattended = turn.setting.is_unattended;
        let speaker = match turn.speaker {
            Speaker::Human if is_unattended => Speaker::Machine,
            _ if matches!(turn.act, Act::Planned) => Speaker::Agent,
            speaker => speaker,
        };
        let digest = self.digest(turn, &text);
        let at = turn.at.unwrap_or(self.usual_time);
        let offset = turn.offset;
        Box::new(Kept {
            turn: NewTurn {
                speaker,
                at,
                text,
                digest,
                offset,
                call: None,
                is_failure: false,
                is_typed: turn.is_typed() && !is_unattended,
                is_command: false,
                changed: Vec::new(),
            },
            branch: turn.setting.branch.clone(),
            limit: if is_unattended { UNATTENDED_BYTES } else { usize::MAX },
            is_bare: false,
            error: None,
        })
    }

    /// The same for a turn in a fork, and in its file after a move or a rewrite.
    fn digest(&self, turn: &Turn, text: &str) -> i64 {
        let moment = turn.at.map_or(turn.offset as i64, |at| at.timestamp_millis()).to_string();
        let origin = turn.record.as_deref().unwrap_or(self.session);
        let folder = turn.setting.folder.as_deref().unwrap_or_default();
        let call = if let Act::Called(call) = &turn.act { call.id.as_str() } else { "" };
        number_for(&[origin, &moment, folder, turn.speaker.as_str(), call, text])
    }
}

impl Kept {
    fn finish(&mut self, clean: impl Fn(&mut String, usize)) {
        clean(&mut self.turn.text, self.limit);
        for text in self.turn.changed.iter_mut().chain(&mut self.branch) {
            clean(text, usize::MAX);
        }
        if let Some(error) = &mut self.error {
            clean(error, ERROR_BYTES);
            self.turn.text = with_failure(&self.turn.text, error);
            self.turn.is_failure = true;
            self.turn.changed.clear();
        }
    }
}

pub fn with_failure(call: &str, error: &str) -> String {
    let error = error.trim().trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
    if error.is_empty() { format!("{call}\nFailed.") } else { format!("{call}\nFailed: {error}") }
}

pub fn without_failure(text: &str) -> &str {
    text.split_once("\nFailed").map_or(text, |(call, _)| call)
}

fn note_failure(call: i64, error: String, steps: &mut Vec<Step>) -> usize {
    let own = steps.iter_mut().rev().find_map(|step| match step {
        Step::Turn(kept) if kept.turn.call == Some(call) => Some(kept),
        _ => None,
    });
    match own {
        Some(kept) => kept.error = Some(error),
        None => steps.push(Step::Failed { call, error }),
    }
    0
}

/// One of okaeri's tools, or a command line that runs okaeri.
fn is_okaeris(call: &Call) -> bool {
    let runs_it = |part: &str| {
        let program = part.split_whitespace().find(|word| !word.contains('='));
        program.is_some_and(|program| program.rsplit('/').next() == Some("okaeri"))
    };
    call.is_ours
        || call.command.as_ref().is_some_and(|line| line.split([';', '|', '&', '(', '\n']).any(runs_it))
}

/// The worktree that a path lies in, if it is under a folder of worktrees such as `.claude/worktrees`.
pub fn worktree_in(path: &Path) -> Option<&Path> {
    let holds_worktrees = |folder: &Path| {
        folder.file_name().is_some_and(|name| name == ".worktrees") || folder.ends_with(".claude/worktrees")
    };
    path.ancestors().find(|ancestor| ancestor.parent().is_some_and(holds_worktrees))
}

/// A file's name in its repository, whichever worktree it was reached in.
pub fn from_root(path: &Path, root: &Path) -> String {
    let inner = worktree_in(path).filter(|worktree| worktree.starts_with(root));
    let short = path.strip_prefix(inner.unwrap_or(root)).unwrap_or(path);
    short.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
