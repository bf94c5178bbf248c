use clap::Args;

use super::Context;
use crate::error::Result;
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri dismiss k3f9")]
pub struct Dismiss {
    /// An id, or the start of one
    id: String,
}

impl Dismiss {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut memory = context.memory()?;
        let view = memory.write(|writer| writer.dismiss(&self.id))?;
        context.out.either(
            || render::json(&memory, &view),
            || context.out.line(format!("Dismissed {}; it stays in search.", view.id())),
        )
    }
}
