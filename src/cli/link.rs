use clap::Args;

use super::Context;
use crate::error::Result;
use crate::record::Relation;
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri link k3f9 refutes m7qa")]
pub struct Link {
    #[command(flatten)]
    ends: Ends,
    /// Remove the link, as `okaeri unlink` does
    #[arg(long)]
    remove: bool,
}

#[derive(Args)]
pub struct Ends {
    /// The record that holds the link
    from: String,
    /// derived_from, supersedes, confirms, refutes, blocks, part_of or relates_to
    relation: Relation,
    /// The record that it points at
    to: String,
}

impl Link {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        self.ends.run(context, self.remove)
    }
}

impl Ends {
    pub(super) fn run(self, context: &Context, remove: bool) -> Result<()> {
        let (Self { from, relation, to }, mut memory) = (self, context.memory()?);
        let saved = memory.write(|writer| {
            if remove { writer.unlink(&from, relation, &to) } else { writer.link(&from, relation, &to) }
        })?;
        saved.notes().iter().for_each(|note| super::output::warn(note));
        context.out.either(
            || render::saved_json(&memory, &saved),
            || {
                context.out.row(&memory, &saved.view, None);
                context.out.line(format!("  {}{relation}", if remove { "no longer " } else { "" }));
                memory.show(&to).iter().for_each(|target| context.out.row(&memory, target, None));
            },
        )
    }
}
