//! Reading from the end back, for a hook that has little time.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::{Earlier, Transcript, Turn, Want};

const PATIENCE: Duration = Duration::from_millis(250);

/// The turns of a range, newest first and without those that were undone. They have not passed the guard.
pub struct Backward<'a> {
    transcript: &'a Transcript,
    lines: Earlier<'a>,
    ready: Vec<Turn>,
    started: Instant,
}

impl Transcript {
    pub fn backward(&self, range: Range<u64>) -> Backward<'_> {
        Backward {
            transcript: self,
            lines: Earlier::new(&self.source, range),
            ready: Vec::new(),
            started: Instant::now(),
        }
    }
}

impl Backward<'_> {
    /// The next turn of a line that may hold what is wanted.
    pub fn next(&mut self, want: Want) -> Option<Turn> {
        self.next_where(want, |_| true)
    }

    /// The same, passing over the lines that `is_wanted` refuses.
    pub(super) fn next_where(&mut self, want: Want, is_wanted: impl Fn(&[u8]) -> bool) -> Option<Turn> {
        while self.ready.is_empty() {
            if self.started.elapsed() > PATIENCE {
                self.transcript.ran_out_of_time.set(true);
                return None;
            }
            let line = self.lines.next_line()?;
            if is_wanted(line.bytes) {
                self.ready = self.transcript.turns_of(&line, want);
            }
        }
        let turn = self.ready.pop()?;
        if let Some(offset) = turn.undoes_from {
            self.lines.skip_to(offset);
        }
        Some(turn)
    }
}
