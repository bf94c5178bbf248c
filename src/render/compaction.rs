//! What a compaction is told, and the agent after it.

use crate::record::Record;
use crate::text::plain::{clip_middle, inline};

const REQUEST: &str = "When writing the compaction summary, end it with a separate list, \"Still to save in memory\": the decisions with \
    their reasons, agreements, causes of bugs, failed checks and preferences from this conversation that are not saved yet.";
const COMPACTED: &str = "## The context was just compacted\n\
    If the summary holds a decision, agreement or finding that should last and is not in memory, `remember` it now.\n";
const MESSAGES: &str = "The human's last messages, said earlier and possibly done by now:\n";
/// With less room than this, a message that does not fit is not worth cutting.
const LEAST_QUOTE_BYTES: usize = 200;

/// `saved` are the records of this session, oldest first.
pub fn before_compaction(saved: &[Record], budget: usize) -> String {
    if saved.is_empty() {
        return format!("okaeri: nothing has been saved to memory since this session began.\n{REQUEST}");
    }
    let mut text =
        String::from("okaeri: these are already saved in memory, so the summary need only name their ids:\n");
    for record in saved.iter().rev() {
        let line = format!("- [{}] {}\n", record.id, inline(&record.body.quote(140)));
        if text.len() + line.len() + REQUEST.len() <= budget {
            text += &line;
        }
    }
    text + REQUEST
}

/// `messages` are the person's, newest first. They get `budget`.
pub fn after_compaction(checkpoint: Option<&Record>, messages: &[String], budget: usize) -> String {
    let mut text = COMPACTED.to_owned();
    if let Some(checkpoint) = checkpoint {
        text += &format!(
            "The conversation before it is kept as [{}]; `read` it if something is missing.\n",
            checkpoint.id
        );
    }
    let mut room = budget - MESSAGES.len();
    let mut lines = Vec::new();
    for message in messages.iter().map(|message| inline(message)) {
        if message.len() + 3 > room && room < LEAST_QUOTE_BYTES {
            break;
        }
        let line = format!("> {}\n", clip_middle(&message, room - 3));
        room -= line.len();
        lines.push(line);
    }
    if !lines.is_empty() {
        text += MESSAGES;
        text.extend(lines.into_iter().rev());
    }
    text
}
