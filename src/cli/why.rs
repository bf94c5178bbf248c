use clap::Args;
use serde_json::json;

use super::Context;
use crate::error::Result;
use crate::render;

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
            context.out.line(render::path_text(&memory, &steps).trim_end());
            return Ok(());
        }
        context.out.array(&steps, |step| {
            let uses = step.uses.iter().map(|used| {
                json!({"by": used.by, "relation": used.relation, "version": used.then.as_ref().map(|then| then.version), "changed_since": used.changed_since})
            });
            let uses: Vec<_> = uses.collect();
            match &step.view {
                Some(view) => render::json_with(&memory, view, json!({"used": uses})),
                None => Ok(json!({"id": step.id, "purged": true, "used": uses})),
            }
        })
    }
}
