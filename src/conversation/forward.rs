//! Reading from an offset on.

use std::ops::Range;

use super::lines::Later;
use super::{Transcript, Turn, Want};

/// The turns of a range, oldest first. They have not passed the guard. That a turn was undone is
/// known only later, and a later turn says so in [`Turn::undoes_from`].
pub struct Forward<'a> {
    transcript: &'a Transcript,
    lines: Later<'a>,
    want: Want,
    ready: std::vec::IntoIter<Turn>,
}

impl Transcript {
    pub fn forward(&self, range: Range<u64>, want: Want) -> Forward<'_> {
        Forward {
            transcript: self,
            lines: Later::new(&self.source, range),
            want,
            ready: Vec::new().into_iter(),
        }
    }

    /// The turns of the one line that starts at `offset`.
    pub(super) fn turns_at(&self, offset: u64, want: Want) -> Vec<Turn> {
        let mut lines = Later::new(&self.source, offset..self.length());
        lines.next_line().map(|line| self.turns_of(&line, want)).unwrap_or_default()
    }

    /// Whether every line of a range is blank or passes `test`.
    pub fn has_only(&self, range: Range<u64>, test: impl Fn(&str) -> bool) -> bool {
        let mut lines = Later::new(&self.source, range);
        while let Some(line) = lines.next_line() {
            if !line.bytes.trim_ascii().is_empty() && !test(&String::from_utf8_lossy(line.bytes)) {
                return false;
            }
        }
        true
    }
}

impl Iterator for Forward<'_> {
    type Item = Turn;

    fn next(&mut self) -> Option<Turn> {
        loop {
            if let Some(turn) = self.ready.next() {
                return Some(turn);
            }
            let line = self.lines.next_line()?;
            self.ready = self.transcript.turns_of(&line, self.want).into_iter();
        }
    }
}
