//! The rule hook, with no trigger and with 200.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::{Bench, Case, time};

const PROGRAMS: [&str; 10] =
    ["git", "npm", "cargo", "docker", "kubectl", "gh", "make", "psql", "uv", "terraform"];
const LINE: &str = "cd web && git status --short && git SUBCOMMAND -u origin HEAD 2>&1 | tail -5";

impl Bench {
    pub fn rules(&self) {
        let case = |name, limit, prints, payload| Case {
            name,
            limit,
            prints,
            command: self.hook("okaeri-rule", payload),
        };
        let edit = |path: &str| before("Edit", json!({"file_path": path}));
        self.measure(&case("rule, no trigger", 2.5, "", shell(&LINE.replace("SUBCOMMAND", "push"))));
        self.save_triggers();
        for case in [
            case("rule, another program", 4.0, "", shell("ls -la src | wc -l")),
            case("rule, parsed, no match", 4.0, "", shell(&LINE.replace("SUBCOMMAND", "fetch"))),
            case("rule, command held", 4.0, "deny", shell(&LINE.replace("SUBCOMMAND", "push"))),
            case("rule, another file", 4.0, "", edit("src/main.rs")),
            case("rule, edit held", 4.0, "deny", edit("src/part7/client.rs")),
        ] {
            self.measure(&case);
        }
        if let Some(line) = std::env::var_os("OKAERI_BENCH_OTHER_HOOK") {
            self.other_hook(&line.to_string_lossy());
        }
    }

    /// `script` gives them a terminal, so that they are the person's.
    fn save_triggers(&self) {
        let rule = |number: usize| {
            let text = format!("Rule {number}: ask before you do that");
            match number {
                0 => json!({"text": text, "on_commands": ["git push"]}),
                _ if number % 4 == 3 => json!({"text": text, "on_paths": [format!("src/part{number}/**")]}),
                _ => {
                    json!({"text": text, "on_commands": [format!("{} verb{number} --force", PROGRAMS[number % 10])]})
                }
            }
        };
        let lines: String = (0..200).map(|number| format!("{}\n", rule(number))).collect();
        fs::write(self.root.path().join("rules.jsonl"), lines).unwrap();
        let mut save = Command::new("/usr/bin/script");
        save.args(["-qec", "../bin/okaeri remember --jsonl ../rules.jsonl", "/dev/null"]);
        save.env_clear().env("HOME", self.root.path()).current_dir(&self.project);
        time(save, "Rule 199");
    }

    /// Another tool's hook for the shell, by its command line, on a line that it refuses and one that it lets by.
    fn other_hook(&self, line: &str) {
        let words = shlex::split(line).unwrap();
        for (name, prints, subcommand) in
            [("other hook, passed", "", "fetch"), ("other hook, refused", "deny", "push --force")]
        {
            let path = self.root.path().join("other.json");
            let mut payload = shell(&LINE.replace("SUBCOMMAND", subcommand));
            payload["cwd"] = json!(self.project);
            fs::write(&path, payload.to_string()).unwrap();
            let command = |_| {
                let mut command = Command::new(&words[0]);
                command
                    .args(&words[1..])
                    .env_clear()
                    .env("HOME", self.root.path())
                    .current_dir(&self.project);
                command.stdin(fs::File::open(&path).unwrap());
                command
            };
            self.measure(&Case { name, limit: f64::NAN, prints, command: Box::new(command) });
        }
    }
}

fn shell(line: &str) -> Value {
    before("Bash", json!({"command": line}))
}

fn before(tool: &str, input: Value) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input})
}
