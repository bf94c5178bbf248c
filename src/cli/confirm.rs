use clap::Args;

use super::Context;
use crate::error::Result;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri confirm k3f9")]
pub struct Confirm {
    /// An id, or the start of one
    id: String,
}

impl Confirm {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut memory = context.memory()?;
        let saved = memory.write(|writer| writer.confirm(&self.id))?;
        context.out.changed(&memory, &saved, "Confirmed")
    }
}
