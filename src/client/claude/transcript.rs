//! Claude Code's transcript records. They are read by allowlist: it writes many others, and repeats
//! hooks' output in several of them.

use super::{payload, rewind, typed};
use crate::client::json::Object;
use crate::conversation::injected::without_injections;
use crate::conversation::{Act, Call, Earlier, Format, Key, Line, Setting, Speaker, Turn, Want};

pub struct Records {
    /// The file is a subagent's own. In any other, a subagent's records are passed over.
    pub is_subagent: bool,
}

impl Format for Records {
    fn may_hold(&self, line: &Line, want: Want) -> bool {
        match want {
            Want::Person => may_be_persons(line),
            Want::Speech => may_be_persons(line) || (line.has("\"assistant\"") && line.has("\"text\"")),
            Want::Memory => {
                line.has("\"tool_result\"") || line.has("okaeri__") || line.has("compact_boundary")
            }
            Want::Everything if line.has("\"tool_result\"") => {
                line.keys().any(|key| may_hold_words(&key) || marks_failure(&key))
            }
            Want::Everything => !line.has("\"type\":\"progress\""),
        }
    }

    fn turns(&self, line: &str, want: Want, earlier: &mut Earlier) -> Vec<Turn> {
        let is_own = |record: &Object| self.is_subagent || !record.is_true("isSidechain");
        let Some(record) = Object::parse(line).filter(is_own) else {
            return Vec::new();
        };
        let mut turns = match record.word("type") {
            "user" => of_user(&record, want, earlier),
            "assistant" => of_assistant(&record),
            "attachment" => Vec::from_iter(queued(&record.object("attachment"))),
            "system" if record.word("subtype") == "compact_boundary" => {
                vec![Turn::new(Speaker::Machine, Act::Compacted, String::new())]
            }
            _ => Vec::new(),
        };
        for turn in &mut turns {
            turn.at = record.word("timestamp").parse().ok();
            turn.setting = setting(&record);
            if want == Want::Everything {
                turn.record = record.text("uuid");
            }
        }
        turns
    }
}

fn may_be_persons(line: &Line) -> bool {
    if line.has("\"tool_result\"") {
        let is_refusal = |key: &Key| marks_failure(key) && line.has("the user said:");
        return line.keys().any(|key| may_hold_words(&key) || is_refusal(&key));
    }
    line.has("\"user\"") || line.has("queued_command")
}

/// Where the person's words stand beside a tool's result.
fn may_hold_words(key: &Key) -> bool {
    key.is("text") || key.is("answers") || key.is("userFeedback")
}

fn marks_failure(key: &Key) -> bool {
    key.is("is_error") && key.is_true()
}

fn setting(record: &Object) -> Setting {
    Setting {
        session: record.text("sessionId"),
        folder: record.text("cwd"),
        branch: record.text("gitBranch").filter(|branch| branch != "HEAD"),
        is_unattended: record.word("entrypoint") == "sdk-cli",
    }
}

fn of_user(record: &Object, want: Want, earlier: &mut Earlier) -> Vec<Turn> {
    let content = record.object("message").get("content");
    let blocks: Vec<Object> = content.objects().collect();
    let results: Vec<&Object> = blocks.iter().filter(|block| block.word("type") == "tool_result").collect();
    let texts: Vec<String> =
        blocks.iter().filter_map(|block| block.text("text")).chain(content.text()).collect();
    let text = texts.join("\n");
    if !results.is_empty() {
        let mut turns: Vec<Turn> =
            results.iter().filter_map(|result| of_result(result, record, want)).collect();
        // What the person typed as they allowed the call stands beside its result.
        turns.extend(message(record, &text));
        return turns;
    }
    if text.starts_with("<bash-input>") {
        let command = typed::between(&text, "bash-input").map(str::to_owned);
        return vec![Turn::called(Call { tool: "Bash".to_owned(), command, ..Call::default() })];
    }
    let Some(mut turn) = message(record, &text) else { return Vec::new() };
    if turn.speaker == Speaker::Human {
        turn.undoes_from = rewind::undone_from(record, earlier);
    }
    vec![turn]
}

/// A message in the person's place. `sent` is what says who sent it.
fn message(sent: &Object, text: &str) -> Option<Turn> {
    let is_marked = sent.is_true("isMeta")
        || sent.is_true("isCompactSummary")
        || sent.has("planContent")
        || sent.word("promptSource") == "system"
        || !["", "human"].contains(&sent.object("origin").word("kind"));
    if let Some(plan) = typed::plan(text) {
        return Some(Turn::new(Speaker::Machine, Act::Planned, plan));
    }
    match typed::words(text) {
        Some(words) if !is_marked => Turn::said(Speaker::Human, words),
        _ => Turn::said(Speaker::Machine, without_injections(text)),
    }
}

/// What was typed while the agent was at work is written only as an attachment.
fn queued(attachment: &Object) -> Option<Turn> {
    if attachment.word("type") != "queued_command" {
        return None;
    }
    message(attachment, &attachment.get("prompt").content())
}

fn of_result(result: &Object, record: &Object, want: Want) -> Option<Turn> {
    let is_failure = result.is_true("is_error");
    if let Some(said) = record.text("userFeedback") {
        return Turn::said(Speaker::Human, typed::feedback(&said)?);
    }
    let details = record.object("toolUseResult");
    if details.get("answers").is_object() {
        return Turn::chose(&payload::answers(&details, &details));
    }
    if !is_failure && want != Want::Memory {
        return None;
    }
    let text = result.get("content").content();
    if is_failure && let Some(said) = typed::refusal(&text) {
        return Turn::said(Speaker::Human, said);
    }
    // A hook's reason for a denial may be okaeri's own words.
    let is_denial = record.has("toolDenialKind") || (is_failure && text.starts_with("okaeri:"));
    let text = if is_denial { "The call was denied.".to_owned() } else { text };
    Some(Turn::returned(result.text("tool_use_id")?, is_failure, text))
}

fn of_assistant(record: &Object) -> Vec<Turn> {
    let message = record.object("message");
    let is_notice = record.is_true("isApiErrorMessage")
        || message.text("model").is_some_and(|model| model == "<synthetic>");
    let speaker = if is_notice { Speaker::Machine } else { Speaker::Agent };
    let content = message.get("content");
    let blocks: Vec<Object> = content.objects().collect();
    let texts: Vec<String> =
        blocks.iter().filter_map(|block| block.text("text")).chain(content.text()).collect();
    let mut turns = Vec::from_iter(Turn::said(speaker, without_injections(&texts.join("\n"))));
    for block in blocks.iter().filter(|block| block.word("type") == "tool_use") {
        turns.push(Turn::called(call(block)));
    }
    turns
}

fn call(block: &Object) -> Call {
    let name = block.word("name");
    let input = block.object("input");
    let ours = name.split_once("okaeri__").map(|(_, tool)| tool);
    Call {
        id: block.word("id").to_owned(),
        tool: ours.unwrap_or(name).to_owned(),
        is_ours: ours.is_some(),
        command: if name == "Bash" { input.text("command") } else { None },
        paths: payload::paths(&input),
        is_edit: payload::EDITORS.contains(&name),
    }
}
