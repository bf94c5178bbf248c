//! Following transcripts as they grow, move, repeat each other and break.

use std::fs;
use std::io::{BufRead, BufReader, Write};

use super::NONE;
use crate::support::*;

#[test]
fn a_transcript_is_followed_from_where_it_stopped() {
    for client in CLIENTS {
        let world = World::new();
        let past = world.past(client, "grows");
        past.human("first").runs("make", 2, "no rule").agent("second");
        let whole = fs::read(past.file()).unwrap();
        // Every cut is inside a line, and one falls between a call and its result.
        for end in (7..whole.len()).step_by(90).chain([whole.len()]) {
            fs::write(past.file(), &whole[..end]).unwrap();
            assert_eq!(world.json("sessions index")["skipped"], json!([]));
        }
        assert_eq!(world.turns("grows"), ["human: first", "tool: make\nFailed: no rule", "agent: second"]);
    }
}

#[test]
fn a_transcript_that_is_rewritten_shorter_loses_and_doubles_nothing() {
    for client in CLIENTS {
        let world = World::new();
        let past = world.past(client, "cut");
        past.human("first");
        let start = fs::read(past.file()).unwrap();
        past.agent(&"second ".repeat(99));
        world.ok("sessions index");
        fs::write(past.file(), start).unwrap();
        past.human("third");
        for command in ["sessions index", "sessions index --rebuild"] {
            world.ok(command);
            let starts: Vec<String> = world.turns("cut").iter().map(|turn| turn[..12].to_owned()).collect();
            assert_eq!(starts, ["human: first", "agent: secon", "human: third"]);
        }
    }
}

#[test]
fn a_huge_line_and_a_broken_one_hide_nothing_around_them() {
    for client in CLIENTS {
        let world = World::new();
        let past = world.past(client, "huge");
        past.human("before").runs("cat dump", 0, &"x".repeat(12 << 20));
        past.session.append(b"{\"type\": \xff\xfe");
        past.agent("after");
        assert_eq!(world.turns("huge"), ["human: before", "tool: cat dump", "agent: after"]);
    }
}

#[test]
fn a_transcript_that_codex_archives_or_compresses_is_found_once() {
    let world = World::new();
    let past = world.past("codex", "moved");
    past.human("The invoices need a checksum");
    world.ok("sessions index");
    past.agent("Added one.");
    let archived = world.path("home/.codex/archived_sessions").join(past.file().file_name().unwrap());
    let content = fs::read(past.file()).unwrap();
    fs::remove_file(past.file()).unwrap();
    let expect = |world: &World| {
        assert_eq!(world.turns("moved"), ["human: The invoices need a checksum", "agent: Added one."]);
        assert_eq!(world.json("sessions")[0]["resume"], "codex resume moved");
        assert_eq!(world.sessions("search checksum"), ["moved"]);
    };
    world.write(&archived, &content);
    expect(&world);
    fs::remove_file(&archived).unwrap();
    let packed = ruzstd::encoding::compress_to_vec(&content[..], ruzstd::encoding::CompressionLevel::Fastest);
    world.write(archived.with_extension("jsonl.zst"), packed);
    expect(&world);
    expect(&world.with("OKAERI_HOME", world.path("another").to_str().unwrap()));
}

#[test]
fn a_transcript_that_moves_with_a_worktree_is_found_once() {
    let world = World::new();
    let past = world.past("claude", "moved");
    past.human("The invoices need a checksum");
    world.ok("sessions index");
    let later = world.at("app/.claude/worktrees/fix").past("claude", "moved");
    fs::rename(past.file(), later.file()).unwrap();
    later.at("2027-01-11").edits("src/invoice.rs");
    assert_eq!(world.turns("moved").len(), 2);
    assert_eq!(world.sessions("--file src/invoice.rs"), ["moved"]);
}

#[test]
fn a_session_lands_in_its_project_when_its_folder_is_gone() {
    let world = World::new();
    world.git("remote add origin https://example.com/team/app.git");
    world.git("worktree add -q ../elsewhere -b listed");
    world.git("branch pruned-work");
    world.past("claude", "main").human("Hello there");
    let leave = |client, folder: &str, id: &str, branch, fields: Value| {
        let mut past = world.at(folder).past(client, id);
        past.branch = branch;
        past.fields = fields;
        past.human("Hello there");
        fs::remove_dir_all(world.path(folder)).unwrap();
    };
    leave("claude", "elsewhere", "listed", "listed", json!({}));
    leave("claude", "app/.claude/worktrees/fix", "inner", "fix", json!({}));
    leave("claude", "app/packages/old", "subfolder", "main", json!({}));
    leave("claude", "app__worktrees/fix", "named", "fix", json!({}));
    leave("claude", "scratch", "by-branch", "pruned-work", json!({}));
    leave(
        "codex",
        "far/away",
        "by-remote",
        "main",
        json!({"git": {"repository_url": "git@example.com:team/app"}}),
    );
    leave("claude", "application", "stranger", "main", json!({}));

    let mut own = world.sessions("");
    own.sort();
    assert_eq!(own, ["by-branch", "by-remote", "inner", "listed", "main", "named", "subfolder"]);
    assert_eq!(world.json("sessions show stranger")["project"], "application");
}

#[test]
fn okaeri_s_own_words_are_never_hits() {
    for client in CLIENTS {
        let world = World::new();
        world
            .past(client, "ordinary")
            .human("Go on\n<okaeri-recall>zebra</okaeri-recall>")
            .agent("<okaeri-memory project=\"app\">zebra</okaeri-memory>Going on.")
            .asks_okaeri("zebra", "zebra")
            .runs("cd src && okaeri search zebra", 1, "no zebra");
        world.past(client, "own-run").human("<okaeri-learn>\nzebra").agent("zebra");
        assert_eq!(world.sessions("search zebra"), NONE);
        assert_eq!(world.sessions(""), ["ordinary"]);
        world.assert_nowhere_on_disk("zebra");
    }
}

#[test]
fn a_program_s_run_is_capped_and_is_not_the_person() {
    for (client, fields) in
        [("claude", json!({"entrypoint": "sdk-cli"})), ("codex", json!({"source": "exec"}))]
    {
        let world = World::new();
        let mut past = world.past(client, "headless");
        past.fields = fields;
        past.human(&"Summarise this diff. ".repeat(150_000)).agent("A summary.");
        let turns = world.turns("headless");
        assert!(turns[0].starts_with("machine: Summarise") && turns[0].len() < 2_100);
        assert_eq!(world.sessions("search diff"), ["headless"]);
        assert_eq!(world.sessions("search diff --speaker human"), NONE);
    }
}

#[test]
fn a_fork_and_a_subagent_that_repeat_a_session_make_one_hit() {
    for client in CLIENTS {
        let world = World::new();
        let parent = world.past(client, "a-parent");
        parent.human("The invoices need a checksum").agent("Added a checksum.");
        let mut fork = world.past(client, "b-fork");
        let mut helper = world.past(client, "c-helper");
        if client == "claude" {
            fs::copy(parent.file(), fork.file()).unwrap();
            helper.session.transcript = parent.file().with_extension("").join("subagents/agent-1.jsonl");
            fs::create_dir_all(helper.file().parent().unwrap()).unwrap();
            helper.fields = json!({"isSidechain": true});
        } else {
            fork.fields = json!({"forked_from_id": "a-parent"});
            fork.at("2027-01-11").human("The invoices need a checksum").agent("Added a checksum.");
            helper.fields =
                json!({"source": {"subagent": {"thread_spawn": {"parent_thread_id": "a-parent"}}}});
        }
        fork.at("2027-01-12").human("Now the receipts");
        helper.human("The invoices need a checksum").edits("src/sum.rs");

        for command in ["sessions index", "sessions index --rebuild"] {
            world.ok(command);
            assert_eq!(world.sessions("search checksum"), ["a-parent"]);
            assert_eq!(world.sessions("--file sum.rs"), ["a-parent"]);
            assert_eq!(world.turns("b-fork"), ["human: Now the receipts"]);
            assert_eq!(world.json("sessions")[0]["continues"], "a-parent");
        }
    }
}

fn many_sessions(world: &World) -> usize {
    for number in 0..40 {
        let past = world.past(CLIENTS[number % 2], &format!("s{number:02}"));
        for turn in 0..25 {
            past.human(&format!("Step {turn} of job {number} needs a checksum"));
        }
    }
    40 * 25
}

fn all_turns(world: &World) -> usize {
    world
        .records("sessions --limit 99")
        .iter()
        .map(|session| session["turns"].as_u64().unwrap() as usize)
        .sum()
}

#[test]
fn an_indexing_that_is_killed_goes_on_where_it_was() {
    let world = World::new();
    let turns = many_sessions(&world);
    let kept = || {
        let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY;
        let database =
            rusqlite::Connection::open_with_flags(world.store().join("sessions.db"), flags).ok()?;
        database.query_row("SELECT count(*) FROM turns", [], |row| row.get::<_, u32>(0)).ok()
    };
    for least in [1, 200, 500] {
        let mut child = world.okaeri("sessions index").spawn().unwrap();
        while kept().unwrap_or(0) < least && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_eq!(all_turns(&world), turns);
    has(&world.run("doctor").out, &["40 sessions in"]);
}

#[test]
fn indexings_at_once_read_each_turn_once() {
    let world = World::new();
    let turns = many_sessions(&world);
    let added = at_once(3, |_| world.json("sessions index")["turns"].as_u64().unwrap() as usize);
    assert_eq!((added.iter().sum::<usize>(), all_turns(&world)), (turns, turns));
}

#[test]
fn during_an_indexing_search_says_that_it_is_partial_and_nothing_else_waits() {
    let world = World::new();
    world.past("claude", "read").human("The invoices need a checksum");
    world.ok("sessions index");
    world.past("codex", "unread").human("The receipts need a checksum");
    let lock = fs::File::open(world.store().join("sessions.lock")).unwrap();
    lock.lock().unwrap();
    let writer = rusqlite::Connection::open(world.store().join("sessions.db")).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE; DELETE FROM turns").unwrap();

    let done = world.run("sessions search checksum");
    has(&done.out, &["invoices"]);
    has(&done.err, &["partial", "1 transcript"]);
    has(&world.mcp().call("sessions", json!({"query": "checksum"})), &["invoices", "partial"]);
    world.remember("'Deploy from main' --kind decision");
    has(&world.brief(), &["Deploy from main"]);
}

#[test]
fn the_mcp_server_reads_transcripts_with_no_call() {
    let world = World::new();
    world.ok("sessions index");
    world.past("codex", "new").human("The invoices need a checksum");
    let mut server = world.okaeri("mcp").stdin(std::process::Stdio::piped()).spawn().unwrap();
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello});
    writeln!(server.stdin.as_mut().unwrap(), "{request}").unwrap();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    // `doctor` reads no transcript.
    assert!((0..500).any(|_| world.run("doctor").out.contains("1 session in")));
    drop(server.stdin.take());
    server.wait().unwrap();
}

#[test]
fn a_format_that_is_not_known_is_reported() {
    for client in CLIENTS {
        let world = World::new();
        let strange = world.past(client, "strange");
        strange.session.append(r#"{"kind": "utterance", "body": "Hello"}"#);
        fs::write(world.past(client, "empty").file(), "").unwrap();
        let reason = "it is in a format that this version of okaeri does not know";
        assert_eq!(
            world.json("sessions index")["skipped"],
            json!([{"path": strange.file(), "reason": reason}])
        );
        assert_eq!(world.sessions(""), NONE);
        has(&world.run("doctor").out, &["1 transcript not read", reason]);
    }
}
