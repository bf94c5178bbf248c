//! The archive of past sessions: its cost on a folder of transcripts, and its aim on LoCoMo.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Bench, Case, HEADING, corpus, time};

const QUERIES: [(&str, &str); 4] = [
    ("sessions, a word", "timeout"),
    ("sessions, a question", "how did we fix the failing test in the pull request"),
    ("sessions, a phrase", "\"no such file or directory\""),
    ("sessions, a path", "docs/README.md"),
];

#[derive(Deserialize)]
struct Turn {
    id: String,
    project: String,
    text: String,
}

#[derive(Deserialize)]
struct Question {
    project: String,
    query: String,
    relevant: Vec<String>,
}

impl Bench {
    /// `folder` has Claude Code's and Codex's transcripts anywhere under it. They are copied, and only read.
    pub fn sessions(&self, folder: &Path) {
        let mut bytes = 0;
        for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
            if let Some(place) = place_of(entry.path()) {
                bytes += fs::copy(entry.path(), self.made(&place)).unwrap();
            }
        }
        let index = || self.command("okaeri", &["sessions", "index"]);
        let archive = self.home().join("sessions.db");
        let peak = self.peak_megabytes(index);
        fs::remove_file(&archive).unwrap();
        let seconds = time(index(), "Read") / 1e3;
        let size = archive.metadata().unwrap().len() as f64 / 1e6;
        println!(
            "{} MB of transcripts: {seconds:.1} s, {peak:.0} MB at the peak, {size:.1} MB on disk",
            bytes / 1_000_000
        );
        println!("{HEADING}");
        for (name, query) in QUERIES {
            let search = move |_| self.command("okaeri", &["sessions", "search", query, "--all-projects"]);
            self.measure(&Case { name, limit: 20.0, prints: "turn", command: Box::new(search) });
        }
        self.cases().iter().for_each(|case| self.measure(case));
    }

    /// The time of a first indexing of this many made-up sessions of half a megabyte.
    pub fn indexing_of(count: usize) -> f64 {
        let bench = Self::new(1);
        for session in 0..count {
            let said = |turn| bench.said(&bench.project, turn, &corpus::prose(300));
            let output = json!({"type": "user", "message": {"content": [{"type": "tool_result", "content": "x".repeat(5_000)}]}});
            let lines: String = (0..100).map(|turn| format!("{}\n{output}\n", said(turn))).collect();
            fs::write(bench.made(format!(".claude/projects/all/{session}.jsonl").as_ref()), lines).unwrap();
        }
        time(bench.command("okaeri", &["sessions", "index"]), "Read")
    }

    /// `set` has `records.jsonl`, with ids such as `conv-26/D3:7` for turn 7 of session 3, and `queries.jsonl`.
    pub fn locomo(&self, set: &Path) {
        self.models.replace(std::env::var_os("OKAERI_MODEL_DIR").map(PathBuf::from));
        let mut files: BTreeMap<PathBuf, String> = BTreeMap::new();
        for (number, turn) in lines::<Turn>(&set.join("records.jsonl")).iter().enumerate() {
            let folder = self.root.path().join(&turn.project);
            fs::create_dir_all(&folder).unwrap();
            let mut record = self.said(&folder, number, &turn.text);
            record["sessionId"] = json!(session_of(&turn.id));
            let path = format!(".claude/projects/{}/{}.jsonl", turn.project, session_of(&turn.id));
            *files.entry(path.into()).or_default() += &format!("{record}\n");
        }
        for (path, content) in files {
            fs::write(self.made(&path), content).unwrap();
        }
        let mut places: BTreeMap<String, Vec<Option<usize>>> = BTreeMap::new();
        for question in lines::<Question>(&set.join("queries.jsonl")) {
            if !question.relevant.is_empty() {
                places.entry(question.project.clone()).or_default().push(self.place_of_answer(&question));
            }
        }
        places.insert("all".to_owned(), places.values().flatten().copied().collect());
        for (project, places) in places {
            let within = |most| places.iter().flatten().filter(|place| **place < most).count();
            let percent = |most| 100.0 * within(most) as f64 / places.len() as f64;
            println!("{project:10} first {:.1}%, in five {:.1}% of {}", percent(1), percent(5), places.len());
        }
    }

    fn place_of_answer(&self, question: &Question) -> Option<usize> {
        let mut search = self.command("okaeri", &["--json", "sessions", "search", &question.query]);
        let output = search.current_dir(self.root.path().join(&question.project)).output().unwrap();
        let found: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
        found.iter().position(|hit| question.relevant.iter().any(|id| hit["session"] == session_of(id)))
    }

    /// The person and the agent speak in turn, a minute apart.
    fn said(&self, folder: &Path, number: usize, text: &str) -> Value {
        let role = if number.is_multiple_of(2) { "user" } else { "assistant" };
        let at = chrono::DateTime::from_timestamp(1_780_000_000 + 60 * number as i64, 0);
        json!({
            "type": role, "message": {"role": role, "content": [{"type": "text", "text": text}]},
            "uuid": fastrand::u64(..).to_string(), "cwd": folder, "timestamp": at,
        })
    }

    /// A path in the scratch home, whose folder is there.
    fn made(&self, relative: &Path) -> PathBuf {
        let path = self.root.path().join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

/// Where a file's client would keep it, if it is a transcript.
fn place_of(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str().filter(|name| name.ends_with(".jsonl"))?;
    let first = std::io::BufRead::lines(std::io::BufReader::new(fs::File::open(path).ok()?)).next()?.ok()?;
    match serde_json::from_str::<Value>(&first).ok()?["type"].as_str()? {
        "session_meta" => Some(format!(".codex/sessions/2026/01/01/rollout-{name}").into()),
        _ => Some(format!(".claude/projects/all/{name}").into()),
    }
}

fn session_of(id: &str) -> String {
    id.split(':').next().unwrap_or(id).replace('/', "-")
}

fn lines<T: serde::de::DeserializeOwned>(path: &Path) -> Vec<T> {
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
