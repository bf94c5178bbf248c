//! Writing a batch of steps into a session, each turn once however many files repeat it.

use rustc_hash::FxHashSet;

use super::answers;
use super::keep::{self, Kept, Step};
use crate::conversation::Speaker;
use crate::error::Result;
use crate::guard;
use crate::record::number_for;
use crate::store::sessions::{Editor, Exclusions, MOST_TURNS, SessionRow, TurnId};

pub struct Target<'a> {
    pub editor: &'a Editor<'a>,
    pub exclusions: &'a Exclusions,
    pub session: SessionRow,
    /// The file is the session's own. Of a subagent's, only the files that it changed are kept.
    pub is_own: bool,
    /// The digests of its parent's texts, until a fork has said something of its own.
    pub inherited: FxHashSet<i64>,
}

/// Returns how many turns were added.
pub fn write(target: &mut Target, steps: Vec<Step>) -> Result<usize> {
    let before = target.session.turns;
    for step in steps {
        match step {
            Step::Turn(kept) if !target.is_own => target.note_changes(&kept)?,
            _ if !target.is_own => {}
            Step::Turn(kept) => target.add(&kept)?,
            Step::Failed { call, error } => target.note_failure(call, &error)?,
            Step::Undone(offsets) => target.editor.note_undone(target.session.n, &offsets)?,
            Step::Compacted => target.session.compacted_after = target.session.turns,
            Step::Passed(at) => target.session.ended_at = target.session.ended_at.max(at),
        }
    }
    if target.session.n > 0 {
        target.editor.save_session(&mut target.session)?;
    }
    Ok((target.session.turns - before) as usize)
}

impl Target<'_> {
    /// A session gets its row with the first thing that is kept of it.
    fn begin(&mut self, kept: &Kept) -> Result<()> {
        let session = &mut self.session;
        session.ended_at = session.ended_at.max(kept.turn.at);
        if session.turns == 0 {
            session.started_at = kept.turn.at;
        }
        if session.n == 0 { self.editor.save_session(session) } else { Ok(()) }
    }

    fn note_changes(&mut self, kept: &Kept) -> Result<()> {
        if kept.turn.changed.is_empty() {
            return Ok(());
        }
        self.begin(kept)?;
        self.editor.note_changes(TurnId::new(self.session.n, 0), &kept.turn.changed)
    }

    fn add(&mut self, kept: &Kept) -> Result<()> {
        if self.session.turns == MOST_TURNS || self.is_copy(kept)? {
            return Ok(());
        }
        self.begin(kept)?;
        if let Some(branch) =
            kept.branch.as_ref().filter(|branch| Some(*branch) != self.session.branch.as_ref())
        {
            self.session.branch = Some(guard::clean(branch).into_owned());
        }
        let previous = TurnId::new(self.session.n, self.session.turns);
        let id = self.editor.append(&mut self.session, &kept.turn)?;
        if kept.turn.is_typed
            && let Some(message) = self.editor.turn(previous)?.filter(|turn| turn.speaker == Speaker::Agent)
        {
            for question in answers::answered(&message.text, &kept.turn.text) {
                self.editor.note_answer(answers::key(&question), id)?;
            }
        }
        Ok(())
    }

    fn is_copy(&mut self, kept: &Kept) -> Result<bool> {
        let turn = &kept.turn;
        if !self.inherited.is_empty() {
            if turn.speaker == Speaker::Tool || self.inherited.contains(&number_for(&[&turn.text])) {
                return Ok(true);
            }
            self.inherited.clear();
        }
        let Some(copy) = self.editor.copies(turn.digest)?.pop() else {
            return Ok(self.exclusions.has_turn(turn.digest));
        };
        if self.session.turns == 0 && copy.session() != self.session.n {
            self.session.continues = Some(copy.session());
        }
        Ok(true)
    }

    /// A call that was not kept, such as one of okaeri's own, takes its error with it.
    fn note_failure(&self, call: i64, error: &str) -> Result<()> {
        match self.editor.recent_call(&self.session, call)? {
            Some(turn) if !turn.is_failure => {
                self.editor.note_failure(&turn, &keep::with_failure(&turn.text, error))
            }
            _ => Ok(()),
        }
    }
}
