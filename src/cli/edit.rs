use std::io::Write;
use std::process::Command;

use clap::Args;

use super::Context;
use super::flags::FieldFlags;
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::memory::{Memory, Saved};
use crate::record::{Fields, Record};
use crate::sessions::with_trial;

#[derive(Args)]
#[command(
    after_help = "Fields that you do not give stay as they are, and an empty value clears one.\n\nExample:\n  okaeri edit k3f9 --text \"Staging listens on 8443\" --due \"\""
)]
pub struct Edit {
    /// An id, or the start of one
    id: String,
    /// The new text
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Refuse if the record is no longer at this version
    #[arg(long, value_name = "N", aliases = ["if-version", "base", "base-version"])]
    version: Option<u32>,
    #[command(flatten)]
    fields: FieldFlags,
}

impl Edit {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut memory = context.memory()?;
        let fields = self.fields.with_text(self.text);
        let saved = if fields == Fields::default() {
            let record = memory.find(&self.id)?.record;
            in_editor(context, &mut memory, &record, self.version.unwrap_or(record.version))?
        } else {
            memory.write(|writer| writer.edit(&self.id, &fields, self.version))?
        };
        context.out.saved(&memory, &with_trial(&memory, &fields, saved))
    }
}

/// Edits the text in the user's editor. If the result is refused, the file is kept.
pub(super) fn in_editor(context: &Context, memory: &mut Memory, record: &Record, base: u32) -> Result<Saved> {
    let chosen = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| shlex::split(&std::env::var(name).ok()?).filter(|words| !words.is_empty()));
    let fallback =
        || context.is_interactive.then(|| vec![if cfg!(windows) { "notepad" } else { "vi" }.to_owned()]);
    let editor = chosen.or_else(fallback).filter(|_| !context.is_in_agent).ok_or_else(|| {
        Error::invalid("nothing to change; give --text or another field, or run this on a terminal")
    })?;
    let folder = context.environment.home.state();
    files::private_dir(&folder).at("create", &folder)?;
    let mut file = tempfile::Builder::new()
        .prefix(&format!("{}-", record.id))
        .suffix(".md")
        .tempfile_in(&folder)
        .at("write in", &folder)?;
    writeln!(file, "{}", record.body.text).at("write in", &folder)?;
    let path = file.into_temp_path();
    let status = Command::new(&editor[0])
        .args(&editor[1..])
        .arg(&path)
        .status()
        .at("start the editor", editor[0].as_ref())?;
    if !status.success() {
        return Err(Error::Invalid(format!("the editor ended with {status}; nothing was changed")));
    }
    let text = files::read_text(&path, 4 << 20)?.unwrap_or_default();
    let fields = Fields { text: Some(text.clone()), ..Fields::default() };
    memory.write(|writer| writer.edit(record.id.as_str(), &fields, Some(base))).or_else(|error| {
        let kept = path.with_extension("refused.md");
        files::replace(&kept, crate::guard::clean(&text).as_bytes())?;
        Err(Error::Invalid(format!("{error}\nYour text is kept in {}", kept.display())))
    })
}
