use std::path::PathBuf;

use super::Context;
use crate::client::installation::server_folder;
use crate::error::Result;

/// `folder` is what `-C` gave.
pub(super) fn run(context: &Context, folder: Option<PathBuf>) -> Result<()> {
    crate::mcp::serve(context.environment.clone(), server_folder(folder).unwrap_or_else(|| ".".into()))
}
