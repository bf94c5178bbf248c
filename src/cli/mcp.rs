use std::path::PathBuf;

use super::Context;
use crate::environment::path_variable;
use crate::error::Result;

/// `folder` is what `-C` gave.
pub(super) fn run(context: &Context, folder: Option<PathBuf>) -> Result<()> {
    // Cursor leaves its variable as it is when no folder is open.
    let folder = folder
        .filter(|folder| *folder != *"${workspaceFolder}")
        .or_else(|| path_variable("CLAUDE_PROJECT_DIR"))
        .unwrap_or_else(|| ".".into());
    crate::mcp::serve(context.environment.clone(), folder)
}
