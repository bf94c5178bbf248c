//! How the cost follows the size of the input.

use std::fs::{self, File};
use std::process::Command;
use std::time::Instant;

use serde_json::json;

use super::corpus::{self, Descent, prose};
use super::team::Server;
use super::{Bench, median, time};

impl Bench {
    /// How time and memory grow when one input grows tenfold, up to its limit.
    pub fn growth(&self) {
        let file = |name: &str, content: String| {
            fs::write(self.project.join(name), content).unwrap();
            self.project.join(name).display().to_string()
        };
        type OfSize<'a> = &'a dyn Fn(usize) -> Command;
        let cases: [(&str, usize, OfSize); 6] = [
            ("a document", 250 << 10, &|bytes| {
                let mut command = self.command("okaeri", &["remember", "-", "--kind", "document"]);
                command.stdin(File::open(file("document", prose(bytes))).unwrap());
                command
            }),
            ("a source file", 60 << 20, &|bytes| {
                self.command(
                    "okaeri",
                    &[
                        "remember",
                        &prose(80),
                        "--source",
                        &file("source", prose(1_000).repeat(bytes / 1_100)),
                    ],
                )
            }),
            ("a list of notes", 500 << 10, &|bytes| {
                self.command(
                    "okaeri",
                    &[
                        "import",
                        &file(
                            &format!("{}.md", fastrand::u32(..)),
                            format!("- {}", prose(bytes).replace(". ", ".\n- ")),
                        ),
                    ],
                )
            }),
            ("a payload", 15 << 20, &|bytes| {
                self.hook(
                    "okaeri-first",
                    json!({"hook_event_name": "Stop", "last_assistant_message": prose(bytes)}),
                )(0)
            }),
            ("a query", 15 << 10, &|bytes| self.command("okaeri", &["search", &prose(bytes)])),
            ("a transcript", 100 << 20, &|bytes| {
                let transcript = self.transcript(&format!("{bytes}.jsonl"), bytes >> 20);
                self.hook(
                    "okaeri-pre-compact",
                    json!({"hook_event_name": "PreCompact", "transcript_path": transcript}),
                )(0)
            }),
        ];
        for (name, bytes, command) in cases {
            let cost = |bytes| {
                (
                    median((0..3).map(|_| time(command(bytes), "")).collect()),
                    self.peak_megabytes(|| command(bytes)),
                )
            };
            let small = cost(bytes / 10);
            let large = cost(bytes);
            println!(
                "{name}, to {} KB: time x{:.1} ({:.0} ms), memory x{:.1} ({:.0} MB)",
                bytes >> 10,
                large.0 / small.0,
                large.0,
                large.1 / small.1,
                large.1
            );
        }
        self.growth_of_versions();
        self.growth_of_records();
        compare("indexing 1,000 sessions", Self::indexing_of(100), Self::indexing_of(1_000));
    }

    fn growth_of_versions(&self) {
        for descent in [Descent::InOneLine, Descent::WithTwoHeads, Descent::WithoutItsStart] {
            let small = self.journey_of(&corpus::versions(1_600 << 10, descent));
            let large = self.journey_of(&corpus::versions(16_000 << 10, descent));
            for (at, step) in ["importing", "sending", "receiving"].iter().enumerate() {
                compare(&format!("{step} 16 MB of versions, {descent:?}"), small[at], large[at]);
            }
        }
    }

    /// The times of importing an archive, sending it to a team, and receiving it from there.
    fn journey_of(&self, archive: &str) -> [f64; 3] {
        let home = self.root.path().join(fastrand::u64(..).to_string());
        fs::write(self.project.join("archive"), archive).unwrap();
        let mut import = self.command("okaeri", &["import", "archive"]);
        import.env("HOME", &home);
        let importing = time(import, "1 new record");
        let server = Server::start(self, &home.join("team.db").display().to_string(), 1);
        let [sending, receiving] = server.first_syncs(self, &home);
        [importing, sending, receiving]
    }

    fn growth_of_records(&self) {
        let under_one_key = |count: usize| {
            let bench = Self::new(1);
            let lines = (0..count).map(|_| format!("{}\n", json!({"text": prose(60), "fact_key": "a.b.c"})));
            fs::write(bench.project.join("lines"), lines.collect::<String>()).unwrap();
            let saving = time(bench.command("okaeri", &["remember", "--jsonl", "lines"]), "conflict");
            saving + time(bench.command("okaeri", &["review"]), "disagree")
        };
        compare("saving and reviewing 1,000 records under one key", under_one_key(100), under_one_key(1_000));
        let review = |count: usize| time(Self::new(count).command("okaeri", &["review"]), "findings");
        compare("reviewing 100,000 records", review(10_000), review(100_000));
        let bench = Self::new(1_000);
        compare("the gate beside 500 snapshots", bench.gate_after(50), bench.gate_after(450));
    }

    /// The gate's time once this many more conversations have been compacted.
    fn gate_after(&self, compactions: usize) -> f64 {
        let transcript = self.root.path().join("compacted.jsonl");
        let compact = self.hook(
            "okaeri-pre-compact",
            json!({"hook_event_name": "PreCompact", "transcript_path": transcript}),
        );
        for round in 0..compactions {
            let turn =
                |_| json!({"type": "user", "origin": {"kind": "human"}, "message": {"content": prose(400)}});
            fs::write(&transcript, (0..80).map(turn).map(|turn| format!("{turn}\n")).collect::<String>())
                .unwrap();
            time(compact(round), "okaeri:");
        }
        let gate = self
            .hook("okaeri-first", json!({"hook_event_name": "Stop", "last_assistant_message": corpus::ASK}));
        median((0..31).map(|round| time(gate(round), "")).collect())
    }

    /// Exports everything, and imports it into an empty store.
    pub fn archive(&self) {
        let file = self.root.path().join("archive").display().to_string();
        let empty = self.root.path().join("empty");
        for (arguments, home) in
            [(&["export", &file, "--include-local"][..], self.root.path()), (&["import", &file], &empty)]
        {
            let start = Instant::now();
            let used = processor_seconds();
            let peak = self.peak_megabytes(|| {
                let mut command = self.command("okaeri", arguments);
                command.env("HOME", home);
                command
            });
            println!(
                "archive {}: {:.2} s, {:.2} s of CPU, {peak:.0} MB at its peak",
                arguments[0],
                start.elapsed().as_secs_f64(),
                processor_seconds() - used
            );
        }
        assert!(okaeri::internals::environment::default_home(&empty).join("memory.db").exists());
    }
}

fn compare(name: &str, small: f64, large: f64) {
    println!("{name}: time x{:.1} ({large:.1} ms)", large / small);
}

/// What all finished child processes have used.
fn processor_seconds() -> f64 {
    // SAFETY: zeros are a valid `rusage`, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}
