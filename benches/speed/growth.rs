//! How the cost follows the size of the input.

use std::fs::{self, File};
use std::process::Command;
use std::time::Instant;

use serde_json::json;

use super::corpus::{self, prose};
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
        let cases: [(&str, usize, OfSize); 7] = [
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
            ("an archive of one record's versions", 8 << 20, &|bytes| {
                let archive = file("archive", corpus::versions(bytes));
                let mut command = self.command("okaeri", &["import", &archive]);
                command.env("OKAERI_HOME", self.root.path().join(fastrand::u64(..).to_string()));
                command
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
            let (small, large) = (cost(bytes / 10), cost(bytes));
            println!(
                "{name}, to {} KB: time x{:.1} ({:.0} ms), memory x{:.1} ({:.0} MB)",
                bytes >> 10,
                large.0 / small.0,
                large.0,
                large.1 / small.1,
                large.1
            );
        }
        let [small, large] = [800 << 10, 8_000 << 10]
            .map(|bytes| self.sync_of_versions(&file("archive", corpus::versions(bytes))));
        for (at, step) in ["sending", "receiving"].iter().enumerate() {
            println!(
                "{step} one record's versions: time x{:.1} ({:.0} ms)",
                large[at] / small[at],
                large[at]
            );
        }
    }

    fn sync_of_versions(&self, archive: &str) -> [f64; 2] {
        let home = self.root.path().join(fastrand::u64(..).to_string());
        let mut import = self.command("okaeri", &["import", archive]);
        import.env("HOME", &home);
        time(import, "1 new record");
        Server::start(self, &home.join("team.db").display().to_string(), 1).first_syncs(self, &home)
    }

    /// Exports everything, and imports it into an empty store.
    pub fn archive(&self) {
        let (file, empty) =
            (self.root.path().join("archive").display().to_string(), self.root.path().join("empty"));
        for (arguments, home) in
            [(&["export", &file, "--include-local"][..], self.root.path()), (&["import", &file], &empty)]
        {
            let (start, used) = (Instant::now(), processor_seconds());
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
        assert!(okaeri::environment::default_home(&empty).join("memory.db").exists());
    }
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
