//! What the agent and the human read when a rule fires, and what is said of a trigger.

use super::{Style, entry, time};
use crate::memory::rules::{Count, Fired, Trial};
use crate::memory::{Firings, Memory};
use crate::record::{Force, Record};
use crate::text::plain::{counted, inline};
use crate::trigger::Cause;

/// The clients cut a hook's text at 10,000 characters.
const RULES_BYTES: usize = 8_400;
const LEAST_RULE_BYTES: usize = 240;

/// For a call that does not run. `ends_script` if the client then drops the rest of the agent's script.
pub fn held_text(memory: &Memory, fired: &[&Fired], ends_script: bool) -> String {
    let Some(first) = fired.first() else { return String::new() };
    let subject = inline(&first.cause.subject());
    let what = match first.cause {
        Cause::Path { .. } => format!("a change to {subject}"),
        _ => format!("`{subject}`"),
    };
    let is_refused = first.force == Force::Refuses;
    let mut text = if is_refused {
        format!("okaeri: the human's rule does not allow {what}.\n")
    } else {
        format!("okaeri: nothing is wrong; this is a reminder before {what}.\n")
    };
    text += &entries(memory, fired);
    text += "Agent: no part of this call has run";
    text += if ends_script { ", nor anything after it in your script. " } else { ". " };
    if is_refused {
        text + &format!(
            "It is refused every time, so do not retry or work around it. \
             The human can lift that in their own terminal: `okaeri edit {} --enforce=false`.",
            first.view.id()
        )
    } else {
        text + "Follow the rule. If you still mean the call, make the same call again and it will pass."
    }
}

pub fn finish_text(memory: &Memory, fired: &[&Fired]) -> String {
    format!(
        "okaeri: nothing is wrong; this is a reminder before the work is called done.\n{}\
         Agent: do what is still to be done of that. If it is done or does not apply, say so in a line and finish.",
        entries(memory, fired)
    )
}

/// For a call that runs all the same.
pub fn shown_text(memory: &Memory, fired: &[&Fired]) -> String {
    format!(
        "<okaeri-recall>\nFrom memory, bearing on this call, which was not held. The human has not confirmed these:\n{}</okaeri-recall>",
        entries(memory, fired)
    )
}

fn entries(memory: &Memory, fired: &[&Fired]) -> String {
    let bytes = (RULES_BYTES / fired.len().max(1)).max(LEAST_RULE_BYTES);
    let mut text = String::new();
    for (at, Fired { view, force, .. }) in fired.iter().enumerate() {
        if text.len() + LEAST_RULE_BYTES > RULES_BYTES {
            return text + &format!("And {} more; `okaeri rules` lists them.\n", fired.len() - at);
        }
        let whose = whose(memory, &view.record, *force);
        text += &entry(
            memory,
            view,
            Style { passage: None, with_kind: true, bytes: bytes.saturating_sub(whose.len()) },
        );
        text += &whose;
    }
    text
}

/// The marks of any other record say whose it is.
fn whose(memory: &Memory, record: &Record, force: Force) -> String {
    if !record.confirmed {
        return String::new();
    }
    let enforced = if force == Force::Refuses { ", and enforced" } else { "" };
    format!("  From {} on {}{enforced}.\n", inline(&record.author), memory.day_of(record.created_at))
}

pub fn firings_text(memory: &Memory, firings: Firings) -> String {
    let Some(last) = firings.last_fired else { return "has not fired".to_owned() };
    let text = format!("fired {}, last at {}", counted(firings.fired, "time"), time(memory, last));
    if firings.changed_course + firings.went_on == 0 {
        return text;
    }
    format!("{text}; the agent changed course {} and went on {}", firings.changed_course, firings.went_on)
}

/// A line for each sort of call.
pub fn trial_lines(trial: &Trial) -> Vec<String> {
    let line = |count: &Count, noun: &str| {
        let examples: Vec<String> =
            count.examples.iter().map(|example| format!("`{}`", inline(example))).collect();
        let ending = if examples.is_empty() {
            "; check it with `okaeri rules try`".to_owned()
        } else {
            format!(", such as {}", examples.join(" and "))
        };
        format!(
            "It would have held {} of your agents' last {}{ending}.",
            count.matched,
            counted(count.of, noun)
        )
    };
    let commands = trial.commands.iter().map(|count| line(count, "command"));
    commands.chain(trial.edits.iter().map(|count| line(count, "edit"))).collect()
}
