//! What the readers need from a client in order to read its transcripts.

use std::cell::RefCell;

use memchr::memmem::{self, Finder};
use rustc_hash::FxHashMap;

use super::{Earlier, Turn};

/// What a read is after. Most of a transcript is tools' output, and is not parsed unless it is wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Want {
    /// What the person typed or chose.
    Person,
    /// That, and the agent's words and questions.
    Speech,
    /// Calls of okaeri's own tools, their results, and compactions.
    Memory,
    /// All of it, but the results of calls that went well.
    Everything,
}

pub trait Format {
    /// A quick look at the raw line. It may say yes to more than is wanted.
    fn may_hold(&self, line: &Line, want: Want) -> bool;

    /// The turns of one line, in their order. `earlier` has the lines before it, the nearest first.
    fn turns(&self, line: &str, want: Want, earlier: &mut Earlier) -> Vec<Turn>;
}

/// A searcher for each mark, as making one takes longer than a short line's search.
#[derive(Default)]
pub(super) struct Finders(RefCell<FxHashMap<&'static str, Finder<'static>>>);

/// A line that has not been parsed.
pub struct Line<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) finders: &'a Finders,
}

impl Line<'_> {
    pub fn has(&self, mark: &'static str) -> bool {
        let mut finders = self.finders.0.borrow_mut();
        finders.entry(mark).or_insert_with(|| Finder::new(mark)).find(self.bytes).is_some()
    }

    /// The keys at every depth, found in one pass. A tool's long output seldom holds what ends one.
    pub fn keys(&self) -> impl Iterator<Item = Key<'_>> {
        const END: &[u8] = b"\":";
        memmem::find_iter(self.bytes, END)
            .map(|at| Key { before: &self.bytes[..at], after: &self.bytes[at + END.len()..] })
    }
}

/// A line, cut where a key ends.
pub struct Key<'a> {
    before: &'a [u8],
    after: &'a [u8],
}

impl Key<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.before.strip_suffix(name.as_bytes()).is_some_and(|rest| rest.ends_with(b"\""))
    }

    pub fn is_true(&self) -> bool {
        self.after.trim_ascii_start().starts_with(b"true")
    }
}
