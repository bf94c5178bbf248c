use clap::Args;
use serde_json::json;

use super::Context;
use super::output::FAINT;
use crate::error::Result;
use crate::render;
use crate::text::plain::one_line;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri log --limit 100")]
pub struct Log {
    /// How many of the latest
    #[arg(long, default_value_t = 30)]
    limit: usize,
}

impl Log {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let memory = context.memory()?;
        let out = &context.out;
        let events = memory.events();
        let events = &events[events.len().saturating_sub(self.limit)..];
        if out.json {
            return out.array(events, |event| Ok(json!(event)));
        } else if events.is_empty() {
            super::output::complain(
                "No hook has decided anything here yet; `okaeri doctor` shows whether they run.",
            );
        }
        for event in events {
            let score = event.score.map(|score| format!(", score {score:.2}")).unwrap_or_default();
            let ids: Vec<&str> = event
                .records
                .iter()
                .take(3)
                .map(|id| id.as_str())
                .chain((event.records.len() > 3).then_some("…"))
                .collect();
            let time = out.paint(FAINT, render::time(&memory, event.at));
            let hook = event.hook.trim_start_matches("okaeri-");
            out.line(
                format!(
                    "{time}  {:6}  {hook:13}  {:12}  {}{score}  {}",
                    event.client,
                    event.outcome,
                    one_line(&event.reason),
                    ids.join(" ")
                )
                .trim_end(),
            );
        }
        Ok(())
    }
}
