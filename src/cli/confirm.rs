use clap::Args;

use super::Context;
use crate::client::shell;
use crate::error::{Error, Result};

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri confirm k3f9")]
pub struct Confirm {
    /// An id, or the start of one
    id: String,
}

impl Confirm {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        if let Some(variable) = shell::agent_variable() {
            return Err(Error::Invalid(format!(
                "only a human can confirm, and {variable} shows that this is an agent's shell; run it yourself in another terminal"
            )));
        }
        let mut memory = context.memory()?;
        let saved = memory.write(|writer| writer.confirm(&self.id))?;
        context.out.changed(&memory, &saved, "Confirmed")
    }
}
