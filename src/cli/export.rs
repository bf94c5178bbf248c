use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;

use super::progress::Progress;
use super::{Context, output};
use crate::error::{Error, Result};
use crate::exchange::driver::{self, Format};
use crate::exchange::{Selection, archive, folder};
use crate::text::plain::{counted, one_line};

#[derive(Args)]
#[command(
    after_help = "Example:\n  okaeri export memory.okaeri --all --include-local\n  okaeri export ~/notes/shop --format markdown"
)]
pub struct Export {
    /// The archive's file, or the folder for Markdown
    path: PathBuf,
    #[arg(long, default_value = "archive")]
    format: Form,
    /// Every project, and your user-scope records
    #[arg(long)]
    all: bool,
    /// Also local-scope records: preferences, imported notes, captured answers and checkpoints
    #[arg(long, alias = "local")]
    include_local: bool,
    /// Also your user-scope records
    #[arg(long)]
    include_user: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Archive,
    Markdown,
}

impl Export {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let memory = context.memory()?;
        let path = context.folder.join(&self.path);
        let progress = Progress::new("exporting");
        let path = dunce::canonicalize(&path).unwrap_or(path);
        let selection =
            Selection { all_projects: self.all, local: self.include_local, user: self.include_user };
        let show = &|done, total| progress.show(done, total);
        let is_other = || {
            path.metadata().is_ok_and(|file| file.len() > 0 || !file.is_file())
                && !matches!(driver::recognise(&path), Ok(Format::Archive))
        };
        let exported = match self.format {
            Form::Archive if is_other() => {
                return Err(Error::Invalid(format!(
                    "{} exists and is no archive; name a new file, or for a folder add --format markdown",
                    self.path.display()
                )));
            }
            Form::Archive => archive::export(&memory, &path, selection, show)?,
            Form::Markdown => folder::export(&memory, &path, selection, show)?,
        };
        drop(progress);
        exported.warnings.iter().for_each(|warning| output::warn(warning));
        context.out.either(
            || Ok(json!(exported)),
            || {
                context.out.line(format!(
                    "Exported {} to {}.",
                    counted(exported.records, "record"),
                    one_line(&self.path.to_string_lossy())
                ));
                if exported.left_out > 0 {
                    context.out.line(format!(
                        "Left out {}; --include-local takes those too.",
                        counted(exported.left_out, "local record")
                    ));
                }
            },
        )
    }
}
