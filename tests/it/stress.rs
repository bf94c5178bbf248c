//! Crowds, kills and hostile surroundings. `OKAERI_KILL_ROUNDS=1000` gives the long form, which
//! prints its figures under `--nocapture`.

use std::collections::HashSet;
use std::fs;
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use okaeri::internals::home::Home;
use okaeri::internals::store::Store;

use crate::support::*;

fn answer(session: &Session, text: &str) -> Value {
    let asked = format!("Which queue should worker {text} read from?");
    session.payload("PostToolUse-AskUserQuestion", json!({"tool_input": {"questions": [{"question": asked}]}, "tool_response": {"answers": {&asked: text}}}))
}

/// The store opens, is sound, equals its rebuild from the log, and holds each of `texts` once.
#[track_caller]
fn assert_whole(world: &World, texts: &[String]) {
    let mut store = Store::open_upgraded(&Home::new(world.store())).unwrap();
    assert_eq!(store.integrity_faults().unwrap(), [""; 0]);
    let live = store.derived_digest().unwrap();
    store.rehearse().unwrap();
    let lock = store.lock().unwrap();
    let copy = store.begin(&lock).unwrap();
    assert_eq!(copy.derive_all().and_then(|_| copy.derived_digest()).unwrap(), live);
    let stored = world.texts("list");
    let distinct: HashSet<&String> = stored.iter().collect();
    assert_eq!((distinct.len(), texts.iter().find(|text| !distinct.contains(text))), (stored.len(), None));
}

#[test]
fn sixty_four_first_writers_beside_readers_and_an_import_lose_nothing() {
    let world = World::new();
    let notes: Vec<String> = (0..300).map(|n| format!("imported {n}")).collect();
    world.write("../notes.md", notes.iter().map(|note| format!("- {note}\n")).collect::<String>());
    let written = at_once(73, |n| {
        let (text, session) = (format!("w{n}"), world.session("claude"));
        match (n, n % 3) {
            (64, _) => {
                return world.ok("import ../notes.md").contains("300 new").then(|| notes.clone()).unwrap();
            }
            (65.., _) => {
                return [world.ok("search imported"), world.ok("brief")].map(|_| Vec::new()).concat();
            }
            (_, 0) => drop(world.remember(&text)),
            (_, 1) => drop(world.mcp().remember(json!({"text": text}))),
            _ => drop(feed(
                world.command(&program("okaeri-answer")),
                answer(&session, &text).to_string().as_bytes(),
            )),
        }
        vec![text]
    });
    let (report, mut written) = (world.ok("doctor"), written);
    // In such a crowd an unoptimised hook can use up its second before it has read the answer.
    if cfg!(debug_assertions) && report.contains("ran out of time") {
        written.iter_mut().take(64).skip(2).step_by(3).for_each(Vec::clear);
    } else {
        lacks(&report, &["last error"]);
    }
    assert_whole(&world, &written.concat());
    assert_eq!(world.records("project list").len(), 1);
}

/// Runs `command` until it ends or `limit` has passed, and then kills it. Returns whether it
/// ended by itself, and what it had printed.
fn run_for(mut command: Command, input: &str, limit: Duration) -> (bool, String) {
    let (mut output, start) = (tempfile::tempfile().unwrap(), Instant::now());
    let mut child = command.stdin(Stdio::piped()).stdout(output.try_clone().unwrap()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    while start.elapsed() < limit && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    let (done, mut printed) = (finish(child), String::new());
    assert!(done.code <= 0, "{}", done.err);
    std::io::Seek::rewind(&mut output).and_then(|()| output.read_to_string(&mut printed)).unwrap();
    (done.code == 0, printed)
}

#[test]
fn a_kill_at_any_moment_loses_nothing_that_was_acknowledged() {
    const JOBS: [&str; 5] = ["write", "capture", "import", "migration", "sync"];
    let rounds: usize = std::env::var("OKAERI_KILL_ROUNDS").map_or(25, |rounds| rounds.parse().unwrap());
    let (mut rng, mut kills) = (fastrand::Rng::with_seed(9), [0; 5]);
    for _ in 0..rounds.div_ceil(25) {
        let (world, peer, database) = (World::new(), World::new(), Database::new());
        let (server, token, mut acknowledged, mut lengths) =
            (database.serve(), database.user("mira", "shop writer"), Vec::new(), [Duration::MAX; 5]);
        [&world, &peer].iter().for_each(|member| drop(member.join(&server.url, &token)));
        // The first run of each job goes to its end, and shows how long one takes.
        for round in 0..30 {
            let (job, texts): (_, Vec<String>) =
                (round % 5, (0..20).map(|n| format!("r{round}n{n}")).collect());
            let lines = |line: fn(&String) -> String| texts.iter().map(line).collect::<String>();
            let (command, input) = match JOBS[job] {
                "write" => {
                    (world.okaeri("remember --jsonl -"), lines(|text| format!("{}\n", json!({"text": text}))))
                }
                "capture" => (
                    world.command(&program("okaeri-answer")),
                    answer(&world.session("claude"), &texts[0]).to_string(),
                ),
                "import" => (
                    world.okaeri(&format!(
                        "import {}",
                        world.write(format!("../{round}.md"), lines(|text| format!("- {text}\n"))).display()
                    )),
                    String::new(),
                ),
                "migration" => {
                    world.sql("PRAGMA user_version = 1000");
                    (world.okaeri("board"), String::new())
                }
                _ => {
                    peer.remember_all(texts.iter().map(|text| json!({"text": text})));
                    peer.ok("team sync");
                    (world.okaeri("team sync"), String::new())
                }
            };
            let (start, limit) =
                (Instant::now(), if round < 5 { Duration::MAX } else { lengths[job].mul_f64(rng.f64()) });
            let (has_ended, printed) = run_for(command, &input, limit);
            lengths[job] = if round < 5 { start.elapsed() } else { lengths[job] };
            kills[job] += usize::from(!has_ended);
            acknowledged.extend(
                match JOBS[job] {
                    "write" => &texts[..printed.matches('\n').count()],
                    "capture" => &texts[..usize::from(has_ended)],
                    "import" | "sync" if has_ended => &texts[..],
                    _ => &[],
                }
                .to_vec(),
            );
            assert_whole(&world, &acknowledged);
        }
        [&world, &peer].iter().for_each(|member| drop(member.ok("team sync")));
        let shared =
            |member: &World| member.texts("list --scope project").into_iter().collect::<HashSet<_>>();
        assert_eq!((shared(&peer), server.length(&token) as usize), (shared(&world), shared(&world).len()));
    }
    println!("{rounds} rounds; killed before the end: {:?}", JOBS.iter().zip(kills).collect::<Vec<_>>());
    assert!(kills.iter().sum::<usize>() > 0);
}

/// Each hook with a payload that gives it work.
pub fn events(session: &Session) -> [(&'static str, Value); 6] {
    session.human("Keep the old API until March");
    [
        ("answer", answer(session, "kept")),
        ("pre-compact", session.payload("PreCompact-auto", json!({}))),
        ("post-compact", session.payload("PostCompact-auto", json!({}))),
        (
            "first",
            session.payload("Stop", json!({"last_assistant_message": "Tell me which port staging uses."})),
        ),
        ("recall", session.payload("UserPromptSubmit", json!({"prompt": "Change the staging port"}))),
        ("session-start", session.payload("SessionStart-startup", json!({}))),
    ]
}

#[cfg(unix)]
#[test]
fn every_hook_survives_hostile_surroundings_and_the_user_is_told_once() {
    // The fault, how many captures then wait in the spool, and how many of two starts say so.
    let faults = [
        ("held lock", 3, 1),
        ("truncated", 3, 1),
        ("garbage", 3, 1),
        ("store cannot grow", 3, 1),
        ("full disk", 0, 1),
        ("open stdin", 0, 0),
        ("clock", 0, 0),
    ];
    for (fault, spooled, told) in faults {
        let world = World::new();
        world.remember("'Staging uses port 8443'");
        let (file, _lock) =
            (world.store().join("memory.db"), (fault == "held lock").then(|| world.hold_lock()));
        match fault {
            "truncated" => fs::File::options().write(true).open(&file).unwrap().set_len(9_000).unwrap(),
            "garbage" => fs::write(&file, [0xab; 9_000]).unwrap(),
            _ => drop(world.brief()),
        }
        let world = if fault == "clock" { world.on("1999-12-31") } else { world };
        let blocks = [("store cannot grow", "16"), ("full disk", "0")]
            .iter()
            .find(|(own, _)| *own == fault)
            .map_or("unlimited", |found| found.1);
        let (mut slowest, mut said) = (Duration::ZERO, 0);
        let again = ("session-start", world.session("claude").payload("SessionStart-startup", json!({})));
        for (hook, payload) in events(&world.session("claude")).into_iter().chain([again]) {
            let (mut command, start) = (world.command("/bin/sh".as_ref()), Instant::now());
            command
                .args(["-c", &format!("ulimit -f {blocks}; exec \"$0\"")])
                .arg(program(&format!("okaeri-{hook}")));
            let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
            let mut stdin = child.stdin.take().unwrap();
            stdin.write_all(payload.to_string().as_bytes()).unwrap();
            let _open = (fault == "open stdin").then_some(stdin);
            let done = finish(child);
            assert_eq!((done.code, done.err.as_str()), (0, ""), "{hook} with {fault}");
            match hook {
                "pre-compact" => lacks(&done.out, &["\"decision\"", "\"continue\""]),
                "first" if fault == "full disk" => assert_eq!(done.out, "", "a stop that cannot be counted"),
                _ => {}
            }
            (slowest, said) =
                (slowest.max(start.elapsed()), said + usize::from(!told_human(&done.out).is_empty()));
        }
        println!("{fault}: the slowest hook took {slowest:.0?}");
        assert_eq!((files_under(&world.store().join("spool")).len(), said), (spooled, told), "{fault}");
        drop(_lock);
        world.ok(if ["truncated", "garbage"].contains(&fault) { "doctor --restore --fix" } else { "doctor" });
        assert_eq!(world.texts("list --kind answer").len(), usize::from(fault != "full disk"), "{fault}");
    }
}
