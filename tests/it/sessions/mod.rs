//! The archive of past sessions.

mod agent;
mod consent;
mod following;
mod search;

use std::fs;

use crate::support::*;

const NONE: [&str; 0] = [];

#[test]
fn a_session_keeps_what_was_said_and_done_and_no_bulk() {
    for client in CLIENTS {
        let world = World::new();
        let mut past = world.past(client, "3f2a91c0-aaaa");
        past.branch = "fix-upload";
        past.human("Why does the upload test flake?")
            .runs("cargo test upload", 101, &format!("connection refused{}", " noise".repeat(5_000)))
            .runs("ls", 0, "bulk output")
            .edits("src/upload.rs")
            .agent("The mock server starts late.");
        if client == "claude" {
            let blocks = json!([{"type": "thinking", "thinking": "bulk thought"}, {"type": "image", "source": {"data": "bulk"}}]);
            past.record(json!({"type": "assistant", "message": {"content": blocks}}));
        }

        assert_eq!(world.json("sessions index"), json!({"sessions": 1, "turns": 5, "skipped": []}));
        assert_eq!(world.json("sessions index"), json!({"sessions": 0, "turns": 0, "skipped": []}));
        let listed = world.json("sessions");
        let resume =
            if client == "claude" { "claude --resume 3f2a91c0-aaaa" } else { "codex resume 3f2a91c0-aaaa" };
        let expected = json!({
            "session": "3f2a91c0-aaaa", "client": client, "project": "app", "branch": "fix-upload",
            "title": "Why does the upload test flake?", "turns": 5, "resume": resume,
        });
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&listed[0][field], value, "{field}");
        }
        has(listed[0]["started_at"].as_str().unwrap(), &["2027-01-10T09:00:0"]);
        let turns = world.turns("3f2a");
        assert_eq!(turns[0], "human: Why does the upload test flake?");
        assert!(
            turns[1].starts_with("tool: cargo test upload\nFailed: connection refused")
                && turns[1].len() < 700
        );
        assert_eq!(turns[2], "tool: ls");
        assert!(turns[3].ends_with(" src/upload.rs"));
        assert_eq!(turns[4], "agent: The mock server starts late.");
        assert_eq!(world.turns("3f2a --turn 4 --around 1"), turns[2..]);
        has(&world.fails("sessions show 3f2a --turn 9"), &["from 1 to 5"]);
        world.assert_nowhere_on_disk("bulk");
    }
}

#[test]
fn a_session_outlives_its_transcript_and_a_rebuild() {
    for client in CLIENTS {
        let world = World::new();
        let past = world.past(client, "gone");
        past.human("The invoices need a checksum").agent("Added one.");
        world.ok("sessions index");
        fs::remove_file(past.file()).unwrap();
        for command in ["sessions index", "sessions index --rebuild"] {
            world.ok(command);
            assert_eq!(world.json("sessions search checksums")[0]["resume"], Value::Null);
            assert_eq!(world.turns("gone"), ["human: The invoices need a checksum", "agent: Added one."]);
        }
        has(&world.ok("sessions search checksum"), &["cannot be resumed"]);
    }
}

#[test]
fn the_archive_of_format_1_opens_whole() {
    let world = World::new();
    world.write(world.store().join("sessions.db"), fs::read(data("sessions-1.db")).unwrap());
    assert_eq!(world.sessions("--all-projects"), ["second", "first"]);
    assert_eq!(world.sessions("search выкатку --all-projects"), ["second"]);
    assert_eq!(world.sessions("--file src/upload.rs --all-projects"), ["first"]);
    assert_eq!(
        world.turns("first"),
        ["human: Fix the upload", "tool: make\nFailed: no rule", "tool: Edit src/upload.rs", "agent: Fixed."]
    );
}

#[test]
fn a_newer_archive_is_left_untouched() {
    let world = World::new();
    world.ok("sessions index");
    let path = world.store().join("sessions.db");
    rusqlite::Connection::open(&path).unwrap().execute_batch("PRAGMA user_version = 99001").unwrap();
    let before = fs::read(&path).unwrap();
    for command in ["sessions", "sessions index --rebuild"] {
        has(&world.fails(command), &["format 99", "upgrade"]);
    }
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn doctor_finds_a_damaged_archive_and_a_rebuild_keeps_what_can_be_read() {
    let world = World::new();
    let past = world.past("claude", "only-here");
    past.human("The invoices need a checksum");
    world.ok("sessions index");
    fs::remove_file(past.file()).unwrap();
    has(&world.run("doctor").out, &["1 session in", "kept for good"]);
    let path = world.store().join("sessions.db");
    let database = rusqlite::Connection::open(&path).unwrap();
    let root = "SELECT rootpage FROM sqlite_master WHERE name = 'passages_data'";
    let page: u32 = database.query_row(root, [], |row| row.get(0)).unwrap();
    drop(database);
    let mut bytes = fs::read(&path).unwrap();
    bytes[(page as usize - 1) * 4096..][..4096].fill(0xee);
    fs::write(&path, bytes).unwrap();

    has(&world.run("doctor").out, &["sessions.db is damaged", "sessions index --rebuild"]);
    has(&world.fails("sessions search checksum"), &["sessions index --rebuild"]);
    world.ok("remember 'Memory is apart from it'");
    has(&world.run("sessions index --rebuild").err, &["sessions-damaged-1.db"]);
    assert_eq!(world.sessions("search checksum"), ["only-here"]);
}

#[test]
fn a_session_s_text_cannot_drive_the_terminal() {
    let world = World::new();
    let mut past = world.past("claude", "loud");
    past.branch = "x\u{1b}[2J";
    past.human("The checksum \u{1b}]0;title\u{7} is \u{1b}[31m wrong\r").runs(
        "echo checksum \u{1b}[2J",
        1,
        "\u{1b}[H",
    );
    for command in ["sessions", "sessions search checksum", "sessions show loud"] {
        let out = world.ok(command);
        has(&out, &["checksum"]);
        lacks(&out, &["\u{1b}", "\u{7}", "\r"]);
    }
}
