use clap::Args;
use serde_json::json;

use super::Context;
use crate::error::Result;
use crate::memory::{Forgotten, Target};
use crate::render;
use crate::text::plain::{counted, one_line};

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri forget --source docs/old-deploy.md")]
pub struct Forget {
    /// An id, or the start of one
    #[arg(required_unless_present = "source", conflicts_with = "source")]
    id: Option<String>,
    /// Every record that has this source
    #[arg(long, value_name = "PATH|URL")]
    source: Option<String>,
    /// Erase the text of every version for good; without it, `restore` can undo this
    #[arg(long)]
    purge: bool,
}

impl Forget {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut memory = context.memory()?;
        let out = &context.out;
        let target =
            self.source.as_deref().map_or(Target::Id(self.id.as_deref().unwrap_or_default()), Target::Source);
        if self.purge {
            return report_purge(context, &memory.purge(&target)?);
        }
        let views = memory.write(|writer| writer.forget(&target))?;
        match (&views[..], target) {
            ([view], Target::Id(_)) if out.json => out.line(render::json(&memory, view)?),
            _ => out.views(&memory, &views, "")?,
        }
        if !out.json {
            let spared = views.iter().filter(|view| view.proposal.is_some()).count();
            if spared < views.len() {
                out.line(format!(
                    "Forgot {}; `okaeri restore ID` brings one back.",
                    counted(views.len() - spared, "record")
                ));
            }
            if spared > 0 {
                out.line(format!(
                    "Only proposed for {}: the human decides in `okaeri review`.",
                    counted(spared, "confirmed record")
                ));
            }
        }
        Ok(())
    }
}

fn report_purge(
    Context { out, .. }: &Context,
    Forgotten { ids, also_in, out_of_reach }: &Forgotten,
) -> Result<()> {
    let holders = also_in.iter().map(|(id, project)| json!({"id": id, "project_name": project}));
    out.either(
        || Ok(json!({"purged": ids, "also_in": holders.collect::<Vec<_>>(), "out_of_reach": out_of_reach})),
        || {
            out.line(format!(
                "Purged {} from every version, the index, the spool, the backups and past sessions.",
                ids.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(", ")
            ));
            also_in.iter().for_each(|(id, project)| {
                out.line(format!(
                    "Record {id} in {} holds the same text; purge it too if it must go.",
                    one_line(project)
                ))
            });
            out.line(format!("okaeri cannot reach: {}.", out_of_reach.join("; ")));
        },
    )
}
