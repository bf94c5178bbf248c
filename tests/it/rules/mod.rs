//! Rules at the action.

mod holding;
mod saving;

use crate::support::*;

impl Session {
    fn before(&self, command: &str) -> String {
        self.before_in("", command)
    }

    fn before_in(&self, subagent: &str, command: &str) -> String {
        let fields =
            json!({"tool_input": {"command": command}, "agent_id": subagent, "agent_type": subagent});
        self.send("rule", "PreToolUse-Bash", fields)
    }

    fn before_edit(&self, path: &str) -> String {
        if self.client == "claude" {
            let input = json!({"file_path": self.world.folder.join(path)});
            return self.send("rule", "PreToolUse-Edit", json!({"tool_name": "Write", "tool_input": input}));
        }
        let others: String =
            (0..30).map(|number| format!("*** Add File: /elsewhere/{number}\n+a\n")).collect();
        let patch = format!("*** Begin Patch\n{others}*** Add File: {path}\n+a\n*** End Patch");
        self.send("rule", "PreToolUse-apply_patch", json!({"tool_input": {"command": patch}}))
    }

    fn finish(&self) -> String {
        told(&self.send("rule", "Stop", json!({})))
    }
}

/// The reason of a denial.
#[track_caller]
fn held(output: &str) -> String {
    let decision =
        serde_json::from_str::<Value>(output).unwrap_or_default()["hookSpecificOutput"]["permissionDecision"]
            .take();
    assert_eq!(decision, "deny", "{output}");
    told(output)
}
