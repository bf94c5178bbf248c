//! Codex's rollout records. They are read by allowlist: it writes many others, and repeats hooks'
//! output in several of them.

use memchr::memmem;

use super::payload;
use crate::client::Prompt;
use crate::client::common::questions;
use crate::client::json::Object;
use crate::conversation::injected::without_injections;
use crate::conversation::{Act, Call, Earlier, Format, Line, Setting, Source, Speaker, Turn, Want};

const SHELL_TOOLS: [&str; 3] = ["exec_command", "shell", "shell_command"];

/// What a rollout's first line says of it.
pub struct Rollout {
    pub setting: Setting,
    /// Its prompts are its parent's, and no person's.
    pub is_subagent: bool,
    /// Commands and patches have items of their own, which the model's calls only repeat.
    has_items: bool,
}

impl Rollout {
    pub fn of(source: &Source) -> Self {
        let line = source.first_line();
        let record = Object::parse(&line).filter(|record| record.word("type") == "session_meta");
        let about = record.unwrap_or_default().object("payload");
        Self {
            setting: Setting {
                session: about.text("id"),
                folder: about.text("cwd"),
                branch: about.object("git").text("branch"),
                is_unattended: about.word("source") == "exec" || about.word("originator") == "codex_exec",
            },
            is_subagent: about.object("source").has("subagent"),
            has_items: about.word("history_mode") == "paginated",
        }
    }

    fn message(&self, text: &str) -> Option<Turn> {
        match payload::prompt(text) {
            Prompt::Typed(words) if !self.is_subagent => Turn::said(Speaker::Human, words),
            Prompt::Answers(answers) => Turn::chose(&answers),
            Prompt::Typed(_) | Prompt::Machine => Turn::said(Speaker::Machine, without_injections(text)),
        }
    }

    fn of_event(&self, event: &Object, earlier: &mut Earlier) -> Vec<Turn> {
        match event.word("type") {
            "item_completed" => self.of_item(&event.object("item")),
            "user_message" => Vec::from_iter(self.message(&event.get("message").content())),
            "agent_message" => Vec::from_iter(reply(&event.get("message").content())),
            "mcp_tool_call_end" => {
                let result = event.object("result").object("Ok").get("content").content();
                of_server(event.word("call_id"), &event.object("invocation"), result)
            }
            "thread_rolled_back" => {
                let undoes_from = message_back(event.number("num_turns").unwrap_or(0), earlier);
                vec![Turn { undoes_from, ..Turn::new(Speaker::Machine, Act::Said, String::new()) }]
            }
            _ => Vec::new(),
        }
    }

    fn of_item(&self, item: &Object) -> Vec<Turn> {
        let id = item.word("id").to_owned();
        match item.word("type") {
            "UserMessage" => Vec::from_iter(self.message(&item.get("content").content())),
            "AgentMessage" if item.has("questions") => {
                vec![Turn::new(Speaker::Agent, Act::Asked(questions::listed(item)), String::new())]
            }
            "AgentMessage" => Vec::from_iter(reply(&item.get("content").content())),
            "McpToolCall" => of_server(&id, item, item.object("result").get("content").content()),
            "FileChange" => {
                let mut turns = vec![patch(id.clone(), item.object("changes").keys().collect())];
                if ["failed", "declined"].contains(&item.word("status")) {
                    turns.push(Turn::returned(id, true, item.text("stderr").unwrap_or_default()));
                }
                turns
            }
            "CommandExecution" => {
                let mut turns = vec![shell(id.clone(), item)];
                if item.number("exit_code").is_some_and(|code| code != 0) {
                    turns.push(Turn::returned(id, true, item.text("aggregated_output").unwrap_or_default()));
                }
                turns
            }
            _ => Vec::new(),
        }
    }

    fn of_response(&self, item: &Object, earlier: &mut Earlier) -> Option<Turn> {
        let id = item.word("call_id").to_owned();
        match item.word("type") {
            "function_call_output" | "custom_tool_call_output" => self.of_output(id, item, earlier),
            _ if self.has_items => None,
            "function_call" if SHELL_TOOLS.contains(&item.word("name")) => {
                Some(shell(id, &Object::parse(&item.text("arguments")?)?))
            }
            "custom_tool_call" if item.word("name") == "apply_patch" => {
                Some(patch(id, crate::trigger::patched(&item.text("input")?)))
            }
            _ => None,
        }
    }

    fn of_output(&self, id: String, item: &Object, earlier: &mut Earlier) -> Option<Turn> {
        let output = item.text("output")?;
        if output.starts_with('{') && output.contains("\"answers\"") {
            let arguments = arguments_of_question(&id, earlier)?;
            return Turn::chose(&payload::answers(&Object::parse(&arguments)?, item.get("output")));
        }
        if output.starts_with("apply_patch verification failed") && !self.has_items {
            return Some(Turn::returned(id, true, output));
        }
        let (head, text) = output.split_once("Output:\n")?;
        let code = head.lines().find_map(|line| {
            line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: "))
        })?;
        if self.has_items || code == "0" {
            return None;
        }
        Some(Turn::returned(id, true, text.to_owned()))
    }
}

impl Format for Rollout {
    fn may_hold(&self, line: &Line, want: Want) -> bool {
        let has_any = |marks: &[&'static str]| marks.iter().any(|mark| line.has(mark));
        let may_be_persons =
            || has_any(&["\"UserMessage\"", "\"user_message\"", "\\\"answers\\\"", "\"thread_rolled_back\""]);
        match want {
            Want::Person => may_be_persons(),
            Want::Speech => has_any(&["\"AgentMessage\"", "\"agent_message\""]) || may_be_persons(),
            Want::Memory => has_any(&["\"McpToolCall\"", "\"mcp_tool_call_end\"", "\"compacted\""]),
            Want::Everything => true,
        }
    }

    fn turns(&self, line: &str, _: Want, earlier: &mut Earlier) -> Vec<Turn> {
        let Some(record) = Object::parse(line) else { return Vec::new() };
        let mut turns = match record.word("type") {
            "event_msg" => self.of_event(&record.object("payload"), earlier),
            "response_item" => Vec::from_iter(self.of_response(&record.object("payload"), earlier)),
            "compacted" => vec![compaction(&record.object("payload"))],
            _ => Vec::new(),
        };
        for turn in &mut turns {
            turn.at = record.word("timestamp").parse().ok();
            turn.setting = self.setting.clone();
        }
        turns
    }
}

fn reply(text: &str) -> Option<Turn> {
    Turn::said(Speaker::Agent, without_injections(text))
}

/// The command is a line, or a shell with the line as its last argument.
fn shell(id: String, input: &Object) -> Turn {
    let mut words = questions::strings(input.get("command"));
    if words.len() == 3 && words[1].starts_with('-') && words[1].ends_with('c') {
        words.drain(..2);
    }
    let command = input.text("cmd").or_else(|| input.text("command")).unwrap_or_else(|| words.join(" "));
    Turn::called(Call { id, tool: "shell".to_owned(), command: Some(command), ..Call::default() })
}

fn patch(id: String, paths: Vec<String>) -> Turn {
    Turn::called(Call { id, tool: "apply_patch".to_owned(), paths, is_edit: true, ..Call::default() })
}

/// A call of an MCP server's tool, with its result if the server is okaeri.
fn of_server(id: &str, call: &Object, result: String) -> Vec<Turn> {
    let is_ours = call.word("server") == "okaeri";
    let mut turns = vec![Turn::called(Call {
        id: id.to_owned(),
        tool: call.word("tool").to_owned(),
        is_ours,
        ..Call::default()
    })];
    if is_ours {
        turns.push(Turn::returned(id.to_owned(), false, result));
    }
    turns
}

fn compaction(payload: &Object) -> Turn {
    let message = payload.text("message").unwrap_or_default();
    // The first line is Codex's own fixed introduction.
    let summary = message.split_once('\n').map_or(message.as_str(), |(_, summary)| summary);
    Turn::new(Speaker::Machine, Act::Compacted, without_injections(summary))
}

fn arguments_of_question(id: &str, earlier: &mut Earlier) -> Option<String> {
    loop {
        let line = earlier.next_line()?;
        if memmem::find(line.bytes, id.as_bytes()).is_none() {
            continue;
        }
        let text = String::from_utf8_lossy(line.bytes);
        let call = Object::parse(&text)?.object("payload");
        if call.word("type") == "function_call" {
            return if call.word("name") == "request_user_input" { call.text("arguments") } else { None };
        }
    }
}

/// The offset of the message that is `count` back, of those that have not been rolled back already.
fn message_back(mut count: i64, earlier: &mut Earlier) -> Option<u64> {
    let mut offset = None;
    while count > 0
        && let Some(line) = earlier.next_line()
    {
        let has = |mark: &str| memmem::find(line.bytes, mark.as_bytes()).is_some();
        if has("\"thread_rolled_back\"") {
            let text = String::from_utf8_lossy(line.bytes);
            count = count.saturating_add(Object::parse(&text)?.object("payload").number("num_turns")?);
        } else if has("\"user_message\"") || (has("\"UserMessage\"") && has("\"item_completed\"")) {
            offset = Some(line.offset);
            count -= 1;
        }
    }
    offset
}
