use clap::Args;

use super::Context;
use super::output::{BAD, GOOD, STRONG};
use crate::error::Result;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri history k3f9")]
pub struct History {
    /// An id, or the start of one
    id: String,
}

impl History {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (memory, out) = (context.memory()?, &context.out);
        let revisions = memory.history(&self.id)?;
        if out.json {
            return out.array(&revisions, |revision| memory.revision_json(revision));
        }
        for line in memory.history_text(&revisions).lines() {
            out.line(
                out.paint(
                    [("  +", GOOD), ("  -", BAD)]
                        .iter()
                        .find(|(sign, _)| line.starts_with(sign))
                        .map_or(STRONG, |found| found.1),
                    line,
                ),
            );
        }
        Ok(())
    }
}
