use clap::Args;

use super::Context;
use super::output::{BAD, GOOD, STRONG};
use crate::error::Result;
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri history k3f9")]
pub struct History {
    /// An id, or the start of one
    id: String,
}

impl History {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let memory = context.memory()?;
        let out = &context.out;
        let revisions = memory.history(&self.id)?;
        if out.json {
            return out.array(&revisions, |revision| render::revision_json(&memory, revision));
        }
        for line in render::history_text(&memory, &revisions).lines() {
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
