//! The exchange that an agent is in while it searches. Its question would be the best match for itself.

use chrono::TimeDelta;
use rustc_hash::FxHashMap;

use super::Sessions;
use crate::conversation::Speaker;
use crate::error::Result;
use crate::home::session::Session;
use crate::store::sessions::{SessionRow, TurnId};

/// A session that was left in the middle of a turn is over once it has been silent this long,
const SILENCE: TimeDelta = TimeDelta::minutes(30);
/// or once another has gone on for this long without it.
const OVERTAKEN: TimeDelta = TimeDelta::minutes(2);

impl Sessions<'_> {
    /// For each session in the middle of a turn, where that turn starts. `rows` come newest first.
    pub(super) fn open_exchanges(&self, rows: &[SessionRow]) -> Result<FxHashMap<i64, u32>> {
        let mut starts = FxHashMap::default();
        let Some(newest) = rows.first() else { return Ok(starts) };
        let earliest = (self.memory.caller.now.to_utc() - SILENCE).max(newest.ended_at - OVERTAKEN);
        for row in rows.iter().take_while(|row| row.ended_at >= earliest) {
            if self.is_at_work(row)? {
                starts.insert(row.n, self.archive.last_prompt(row.n)?.unwrap_or(0));
            }
        }
        Ok(starts)
    }

    /// No client tells a server which session calls it. The hooks know, and without them the last turn shows it.
    fn is_at_work(&self, row: &SessionRow) -> Result<bool> {
        let noted = Session::page(self.memory.home(), &row.client, &row.id, true).read();
        if noted.prompts > 0 {
            return Ok(noted.is_at_work);
        }
        let last = self.archive.turn(TurnId::new(row.n, row.turns))?;
        Ok(last.is_some_and(|last| last.speaker != Speaker::Agent || last.at < row.ended_at))
    }
}
