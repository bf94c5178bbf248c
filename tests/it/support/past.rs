use std::cell::Cell;
use std::fs;
use std::path::PathBuf;

use chrono::{DateTime, TimeDelta, Utc};

use super::{Session, Value, World, json};

/// A transcript where its client keeps it, written a record at a time.
pub struct Past {
    pub session: Session,
    pub branch: &'static str,
    /// Set on every record of Claude Code's, and on the first of Codex's.
    pub fields: Value,
    clock: Cell<DateTime<Utc>>,
}

impl World {
    /// A session of two days ago.
    pub fn past(&self, client: &'static str, id: &str) -> Past {
        let mut session = self.session(client);
        session.id = id.to_owned();
        session.transcript = self.path(&match client {
            "claude" => {
                let folder = self.folder.to_str().unwrap().replace(|c: char| !c.is_alphanumeric(), "-");
                format!("home/.claude/projects/{folder}/{id}.jsonl")
            }
            _ => format!("home/.codex/sessions/2027/01/10/rollout-2027-01-10T09-00-00-{id}.jsonl"),
        });
        fs::create_dir_all(session.transcript.parent().unwrap()).unwrap();
        let clock = Cell::new("2027-01-10T09:00:00Z".parse().unwrap());
        Past { session, branch: "main", fields: json!({}), clock }
    }

    /// The ids that `okaeri sessions ARGUMENTS` gives.
    #[track_caller]
    pub fn sessions(&self, arguments: &str) -> Vec<String> {
        let sessions = self.records(&format!("sessions {arguments}"));
        sessions.iter().map(|session| session["session"].as_str().unwrap().to_owned()).collect()
    }

    /// A session's turns, each as `speaker: text`.
    #[track_caller]
    pub fn turns(&self, session: &str) -> Vec<String> {
        let line = |turn: &Value| {
            format!("{}: {}", turn["speaker"].as_str().unwrap(), turn["text"].as_str().unwrap())
        };
        self.json(&format!("sessions show {session}"))["turns"].as_array().unwrap().iter().map(line).collect()
    }
}

impl Past {
    pub fn file(&self) -> PathBuf {
        self.session.transcript.clone()
    }

    /// The next records are of this day, or of this time.
    pub fn at(&self, time: &str) -> &Self {
        let time = if time.contains('T') { time.to_owned() } else { format!("{time}T08:00:00Z") };
        self.clock.set(time.parse().unwrap());
        self
    }

    pub fn human(&self, text: &str) -> &Self {
        self.either(
            json!({"type": "user", "message": {"role": "user", "content": text}}),
            json!({"type": "UserMessage", "content": [{"text": text}]}),
        )
    }

    pub fn agent(&self, text: &str) -> &Self {
        self.either(
            of_assistant(json!({"type": "text", "text": text})),
            json!({"type": "AgentMessage", "content": [{"text": text}]}),
        )
    }

    pub fn runs(&self, command: &str, exit_code: i32, output: &str) -> &Self {
        if self.session.client == "claude" {
            return self.calls("Bash", json!({"command": command}), exit_code != 0, output);
        }
        self.item(json!({
            "type": "CommandExecution", "id": self.next_id(), "command": ["/bin/bash", "-lc", command],
            "exit_code": exit_code, "aggregated_output": output,
        }))
    }

    pub fn edits(&self, path: &str) -> &Self {
        let path = self.session.world.folder.join(path).display().to_string();
        if self.session.client == "claude" {
            return self.calls(
                "Edit",
                json!({"file_path": path, "new_string": "bulk content"}),
                false,
                "Done",
            );
        }
        self.item(json!({"type": "FileChange", "id": self.next_id(), "changes": {path: {"unified_diff": "bulk content"}}}))
    }

    pub fn asks_okaeri(&self, query: &str, result: &str) -> &Self {
        if self.session.client == "claude" {
            return self.calls("mcp__okaeri__sessions", json!({"query": query}), false, result);
        }
        self.item(json!({
            "type": "McpToolCall", "id": self.next_id(), "server": "okaeri", "tool": "sessions",
            "arguments": {"query": query}, "result": {"content": [{"type": "text", "text": result}]},
        }))
    }

    fn calls(&self, tool: &str, input: Value, is_error: bool, output: &str) -> &Self {
        let id = self.next_id();
        let result =
            json!({"type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": output});
        self.record(of_assistant(json!({"type": "tool_use", "id": id, "name": tool, "input": input})))
            .record(json!({"type": "user", "message": {"role": "user", "content": [result]}}))
    }

    fn next_id(&self) -> String {
        format!("{}-{}", self.session.id, self.clock.get().timestamp())
    }

    fn either(&self, claude: Value, codex: Value) -> &Self {
        if self.session.client == "claude" { self.record(claude) } else { self.item(codex) }
    }

    fn item(&self, item: Value) -> &Self {
        if !self.file().exists() {
            let about = json!({
                "id": self.session.id, "cwd": self.session.world.folder, "git": {"branch": self.branch},
                "source": "cli", "history_mode": "paginated",
            });
            self.record(json!({"type": "session_meta", "payload": merged(about, &self.fields)}));
        }
        self.record(json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}}))
    }

    pub fn record(&self, mut record: Value) -> &Self {
        if self.session.client == "claude" {
            let setting = json!({
                "sessionId": self.session.id, "uuid": self.next_id(), "cwd": self.session.world.folder, "gitBranch": self.branch,
            });
            record = merged(merged(record, &setting), &self.fields);
        }
        record["timestamp"] = json!(self.clock.get());
        self.clock.set(self.clock.get() + TimeDelta::seconds(1));
        self.session.append(record.to_string());
        self
    }
}

fn of_assistant(block: Value) -> Value {
    json!({"type": "assistant", "message": {"role": "assistant", "content": [block]}})
}

fn merged(mut object: Value, fields: &Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}
