//! Parses every shell command of some transcripts, and compares patterns with a search for their text.
//! `cargo run --release --example commands -- FILE...` prints a JSON line for each difference, and the
//! counts on stderr.

use std::collections::BTreeMap;
use std::path::PathBuf;

use okaeri::internals::client::Client;
use okaeri::internals::conversation::{Act, Want};
use okaeri::internals::trigger::{Line, Triggers};
use serde_json::json;

const PATTERNS: [&str; 10] = [
    "git push",
    "git commit",
    "git rebase",
    "git reset --hard",
    "rm -rf",
    "npm install",
    "gh pr merge",
    "gh pr create",
    "go test",
    "pnpm test",
];

fn main() {
    let mut commands = BTreeMap::new();
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        for transcript in Client::adapters().filter_map(|adapter| adapter.transcript(&path)) {
            for turn in transcript.forward(0..transcript.length(), Want::Everything) {
                if let Act::Called(call) = turn.act {
                    commands.extend(call.command.map(|command| ((call.id, command.clone()), command)));
                }
            }
        }
    }
    let lines: Vec<Option<Line>> = commands.values().map(|command| Line::parse(command)).collect();
    eprintln!("{} of {} commands parse", lines.iter().flatten().count(), lines.len());
    for pattern in PATTERNS {
        let triggers = Triggers { commands: vec![pattern.to_owned()], ..Triggers::default() };
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for (command, line) in commands.values().zip(&lines) {
            let is_match = triggers.may_match(command)
                && line.as_ref().is_some_and(|line| triggers.command_cause(&line.commands).is_some());
            let sort = match (is_match, command.contains(pattern)) {
                (false, false) => continue,
                (true, true) => "both",
                (true, false) => "pattern only",
                (false, true) => "text only",
            };
            *counts.entry(sort).or_default() += 1;
            if sort != "both" {
                println!("{}", json!({"pattern": pattern, "sort": sort, "command": command}));
            }
        }
        eprintln!("{pattern:18}{counts:?}");
    }
}
