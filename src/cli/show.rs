use clap::Args;
use serde_json::json;

use super::Context;
use super::output::{BAD, GOOD, STRONG};
use crate::error::Result;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri show k3f9 --at 2")]
pub struct Show {
    /// An id, or the start of one
    id: String,
    /// As it was at this version, time or date
    #[arg(long, value_name = "VERSION|TIME")]
    at: Option<String>,
}

impl Show {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let memory = context.memory()?;
        let view = self.at.map_or_else(|| memory.show(&self.id), |at| memory.show_at(&self.id, &at))?;
        context.out.line(if context.out.json {
            memory.json(&view)?.to_string()
        } else {
            memory.full_text(&view)?.trim_end().to_owned()
        });
        Ok(())
    }
}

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

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri why k3f9")]
pub struct Why {
    /// The conclusion's id, or the start of it
    id: String,
}

impl Why {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let memory = context.memory()?;
        let steps = memory.why(&self.id)?;
        if !context.out.json {
            context.out.line(memory.path_text(&steps).trim_end());
            return Ok(());
        }
        context.out.array(&steps, |step| {
            let uses = step.uses.iter().map(|used| {
                json!({"by": used.by, "relation": used.relation, "version": used.then.as_ref().map(|then| then.version), "changed_since": used.changed_since})
            });
            let uses: Vec<_> = uses.collect();
            match &step.view {
                Some(view) => memory.json_with(view, json!({"used": uses})),
                None => Ok(json!({"id": step.id, "purged": true, "used": uses})),
            }
        })
    }
}
