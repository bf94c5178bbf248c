use clap::Args;

use super::flags::FilterFlags;
use super::{Context, output};
use crate::error::Result;
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri search \"как выкатываем staging?\" --kind decision")]
pub struct Search {
    /// Key words or a whole question, in Russian or English; it has no syntax
    #[arg(required = true)]
    query: Vec<String>,
    /// How many records at most
    #[arg(long, default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    filters: FilterFlags,
}

impl Search {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let memory = context.memory()?;
        let query = self.query.join(" ");
        let hits = memory.search(&query, &self.filters.filter(&memory), self.limit)?;
        if context.out.json {
            return context.out.array(&hits, |hit| render::hit_json(&memory, hit));
        } else if hits.is_empty() {
            let hint = super::sessions::hint(context, &memory, &query);
            let advice = hint.as_deref().unwrap_or("try other words");
            output::complain(&format!("Nothing in {} matches; {advice}.", memory.here.project.name));
        }
        hits.iter().for_each(|hit| context.out.row(&memory, &hit.view, Some(&hit.passage)));
        Ok(())
    }
}
