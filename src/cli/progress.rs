//! How far a long job has come.

use std::cell::Cell;
use std::time::{Duration, Instant};

use console::Term;

const REDRAWN_AFTER: Duration = Duration::from_millis(100);

/// One line on stderr, if that is a terminal. It clears itself when dropped.
pub struct Progress {
    label: &'static str,
    terminal: Option<Term>,
    started: Instant,
    drawn: Cell<Option<Instant>>,
}

impl Progress {
    pub fn new(label: &'static str) -> Self {
        let terminal = Some(Term::stderr()).filter(Term::is_term);
        Self { label, terminal, started: Instant::now(), drawn: Cell::new(None) }
    }

    pub fn show(&self, done: usize, total: usize) {
        let is_due = || self.drawn.get().is_none_or(|drawn| drawn.elapsed() >= REDRAWN_AFTER);
        if let Some(terminal) = self.terminal.as_ref().filter(|_| is_due()) {
            self.drawn.set(Some(Instant::now()));
            let line = format!("{} {}", self.label, state(done, total, self.started.elapsed()));
            let _ = terminal.clear_line().and_then(|()| terminal.write_str(&line));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(terminal) = self.terminal.as_ref().filter(|_| self.drawn.get().is_some()) {
            let _ = terminal.clear_line();
        }
    }
}

fn state(done: usize, total: usize, spent: Duration) -> String {
    let left = spent.as_secs_f64() * total.saturating_sub(done) as f64 / done.max(1) as f64;
    match left.ceil() as u64 {
        _ if done == 0 || spent < Duration::from_secs(1) => format!("{done}/{total}"),
        seconds @ ..100 => format!("{done}/{total}, {seconds} s left"),
        seconds => format!("{done}/{total}, {} min left", seconds.div_ceil(60)),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_time_left_follows_the_pace_so_far() {
        let state = |done, seconds| super::state(done, 400, std::time::Duration::from_secs(seconds));
        assert_eq!(
            [state(0, 5), state(9, 0), state(100, 10), state(100, 50)],
            ["0/400", "9/400", "100/400, 30 s left", "100/400, 3 min left"]
        );
    }
}
