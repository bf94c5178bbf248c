//! What stays out of the archive, and what leaves it.

use std::fs;

use super::NONE;
use crate::support::*;

#[test]
fn nothing_is_read_until_the_person_starts_it() {
    let world = World::new();
    let past = world.past("claude", "old");
    past.human("The invoices need a checksum");
    past.session.start("startup");
    past.session.prompt("recall", "What of the checksum?");
    has(&world.mcp().call("sessions", json!({"query": "checksum"})), &["okaeri sessions index"]);
    let agent = world.with("CLAUDECODE", "1");
    has(&agent.fails("sessions search checksum"), &["own terminal"]);
    has(&agent.ok("install --client claude"), &["own terminal"]);
    for command in ["search checksum", "doctor", "install --client claude --dry-run"] {
        world.run(command);
    }
    assert!(!world.store().join("sessions.db").exists());

    has(&world.ok("install --client claude"), &["Read 1 past session", "keep_sessions false", "project off"]);
    assert_eq!(agent.sessions("search checksum"), ["old"]);
}

#[test]
fn secrets_and_replies_to_a_request_for_one_are_not_kept() {
    for client in CLIENTS {
        let world = World::new();
        let key = secret();
        let past = world.past(client, "keys");
        past.human(&format!("Use {key} for the upload"))
            .runs(&format!("curl -H 'Authorization: Bearer {key}' localhost"), 7, &format!("bad token {key}"))
            .agent("What is the password for the staging database?");
        world.ok("sessions index");
        past.human("walrus teapot marmalade").agent("Logged in with walrus teapot marmalade.");
        has(&world.turns("keys").concat(), &["for the upload", "bad token", "Logged in"]);
        for part in [&key[4..], "walrus", "marmalad"] {
            world.assert_nowhere_on_disk(part);
        }
    }
}

#[test]
fn the_switch_holds_and_starts_off_for_whoever_switched_a_capture_off() {
    for setting in ["keep_sessions", "capture_answers", "capture_compaction", "last_session"] {
        let world = World::new();
        world.past("claude", "old").human("The invoices need a checksum");
        world.ok(&format!("config {setting} false"));
        has(&world.ok("install --client claude"), &["not being kept"]);
        has(&world.run("sessions index --rebuild").err, &["keep_sessions true"]);
        has(&world.mcp().call("sessions", json!({"query": "checksum"})), &["switched off"]);
        assert_eq!(world.sessions(""), NONE);
        world.assert_nowhere_on_disk("checksum");
        world.ok("config keep_sessions true");
        assert_eq!(world.sessions(""), ["old"]);
    }
}

#[test]
fn what_is_said_while_a_project_is_off_stays_out() {
    let world = World::new();
    let past = world.past("claude", "long");
    past.at("2027-01-05").human("Said before");
    world.ok("sessions index");
    world.on("2027-01-06").ok("project off");
    past.at("2027-01-07").human("Said in confidence");
    let other = world.repository("other");
    other.ok("sessions index --rebuild");
    assert_eq!(other.sessions("--all-projects"), NONE);
    has(&world.fails("sessions"), &["project on"]);
    world.on("2027-01-08").ok("project on");
    past.at("2027-01-09").human("Said after");
    for command in ["sessions index", "sessions index --rebuild"] {
        world.ok(command);
        assert_eq!(world.turns("long"), ["human: Said before", "human: Said after"]);
    }
    world.assert_nowhere_on_disk("in confidence");
}

#[test]
fn a_forgotten_session_is_erased_and_never_read_again() {
    for client in CLIENTS {
        let world = World::new();
        let past = world.past(client, "private-1");
        past.human("The zebra is ill").edits("zebra.txt");
        world.past(client, "private-2").human("The invoices need a checksum");
        world.ok("sessions index");
        has(&world.fails("sessions forget private"), &["private-1", "private-2", "type more"]);
        has(&world.with("CLAUDECODE", "1").fails("sessions forget private-1"), &["own terminal"]);
        has(&world.ok("sessions forget private-1"), &["Erased", "still has its own transcript"]);
        world.assert_nowhere_on_disk("zebra");
        past.human("The zebra is better");
        world.ok("sessions index --rebuild");
        assert_eq!(world.sessions(""), ["private-2"]);
        fs::remove_file(world.store().join("sessions.db")).unwrap();
        assert_eq!(world.sessions(""), ["private-2"]);
        world.assert_nowhere_on_disk("zebra");
    }
}

#[test]
fn a_purged_text_leaves_the_archive_and_stays_out() {
    for is_started in [true, false] {
        let world = World::new();
        world.past("codex", "door").human("Mind: the zebra lives behind door 4417. Go on.");
        if is_started {
            world.ok("sessions index");
        }
        world.as_person(&format!("forget {} --purge", world.remember("'The zebra lives behind door 4417'")));
        world.assert_nowhere_on_disk("zebra");
        world.ok("sessions index --rebuild");
        assert_eq!(world.turns("door"), ["human: Mind: [REDACTED:purged]. Go on."]);
        world.assert_nowhere_on_disk("zebra");
    }
}

#[test]
fn sessions_are_kept_as_long_as_the_person_has_said() {
    let world = World::new();
    world.past("claude", "ancient").at("2025-01-01").human("The zebra is ill");
    world.past("codex", "old").at("2027-01-01").human("The giraffe is ill");
    world.past("claude", "new").human("The invoices need a checksum");
    let settings = world.path("home/.claude/settings.json");
    world.write(&settings, r#"{"cleanupPeriodDays": 60}"#);
    assert_eq!(world.sessions(""), ["new", "old", "ancient"]);
    world.ok("config session_days 90");
    world.write(&settings, r#"{"cleanupPeriodDays": 7}"#);
    assert_eq!(world.sessions(""), ["new", "old"]);
    world.assert_nowhere_on_disk("zebra");
    fs::remove_file(world.store().join("config.toml")).unwrap();
    world.ok("sessions index --rebuild");
    assert_eq!(world.sessions(""), ["new"]);
    has(&world.run("doctor").out, &["kept for 7 days"]);
    world.assert_nowhere_on_disk("giraffe");
}

#[test]
fn the_archive_is_private_and_is_in_no_export_or_repository() {
    use std::os::unix::fs::PermissionsExt;
    let world = World::new();
    world.past("claude", "old").human("The zebra is ill");
    world.ok("sessions index");
    world.remember("'Deploy from main'");
    world.ok("export out/archive --include-local --include-user");
    world.ok("repo enable");
    for path in files_under(&world.folder) {
        lacks(&String::from_utf8_lossy(&fs::read(path).unwrap()), &["zebra"]);
    }
    for path in files_under(&world.store()) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}
