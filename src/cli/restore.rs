use clap::Args;

use super::Context;
use crate::error::Result;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri restore k3f9 --version 1")]
pub struct Restore {
    /// An id, or the start of one
    id: String,
    /// The version to bring back, as a new one
    #[arg(long, value_name = "N")]
    version: Option<u32>,
}

impl Restore {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut memory = context.memory()?;
        let saved = memory.write(|writer| writer.restore(&self.id, self.version))?;
        context.out.changed(&memory, &saved, "Restored")
    }
}
