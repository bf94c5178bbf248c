use clap::Args;
use serde_json::json;

use super::Context;
use super::output::STRONG;
use crate::error::Result;
use crate::render;
use crate::text::plain::one_line;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri stats --json")]
pub struct Stats {}

impl Stats {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let memory = context.memory()?;
        let out = &context.out;
        let stats = memory.stats()?;
        out.either(
            || Ok(json!(stats)),
            || {
                let since = stats.since.map_or("no hook has run here yet".to_owned(), |since| {
                    format!("since {}", render::time(&memory, since))
                });
                out.line(out.paint(STRONG, format!("{}, {since}", one_line(&stats.project))));
                for (name, count) in [
                    ("questions seen", stats.questions_seen),
                    ("  passed", stats.questions_passed),
                    ("  stopped", stats.questions_stopped),
                    ("    went on without asking", stats.went_on_without_asking),
                    ("    asked anyway", stats.asked_anyway),
                    ("answers kept", stats.answers_kept),
                    ("briefs", stats.briefs),
                    ("recalls", stats.recalls),
                    ("bytes injected", stats.bytes_injected),
                ] {
                    out.line(format!("{name:28}{count:>9}"));
                }
                if !stats.repeats.is_empty() {
                    out.line(out.paint(
                        STRONG,
                        format!("{:28}{:>9}  okaeri held it already", "you said it again", "times"),
                    ));
                }
                for month in &stats.repeats {
                    out.line(format!("  {:26}{:>9}{:>24}", month.month, month.repeats, month.already_held));
                }
                if !stats.rules.is_empty() {
                    out.line(out.paint(STRONG, "rules with a trigger"));
                }
                for rule in &stats.rules {
                    out.line(format!("{}  {}", rule.id, rule.text));
                    out.line(format!("{:12}{}", "", render::rules::firings_text(&memory, rule.firings)));
                }
                for (heading, records) in [
                    ("most shown".to_owned(), &stats.most_shown),
                    (format!("never shown ({})", stats.never_shown_count), &stats.never_shown),
                ] {
                    if !records.is_empty() {
                        out.line(out.paint(STRONG, heading));
                        records.iter().for_each(|record| {
                            out.line(format!("{}  {:4}  {}", record.id, record.times, record.text))
                        });
                    }
                }
            },
        )
    }
}
