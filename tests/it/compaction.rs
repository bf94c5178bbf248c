use crate::support::*;

fn from_recording(world: &World, client: &'static str, name: &str) -> Session {
    let session = world.session(client);
    std::fs::copy(data(&format!("transcripts/{name}.jsonl")), &session.transcript).unwrap();
    session
}

#[test]
fn recorded_transcripts_give_the_conversation_and_nothing_injected() {
    let mut snapshots = String::new();
    for path in okaeri::internals::files::entries(&data("transcripts")) {
        let (world, name) = (World::new(), path.file_stem().unwrap().to_str().unwrap());
        from_recording(&world, if name.starts_with("claude") { "claude" } else { "codex" }, name)
            .pre_compact();
        snapshots += &format!(
            "==== {name}\n{}\n",
            world.texts("list --kind checkpoint --layer cold --scope local").concat()
        );
    }
    lacks(&snapshots, &["MEMORY:", "[vendor text]", "<"]);
    insta::assert_snapshot!(snapshots);
}

#[test]
fn claude_code_s_compaction_is_told_what_is_saved_and_gets_the_human_s_words_back() {
    let world = World::new();
    world.remember("'From before the session'");
    let session = world.session("claude");
    session.start("startup");
    world.remember("'We chose Postgres' --kind decision");
    session.human("Мигрируй биллинг, но не трогай таблицу invoices.");
    session.agent("Working on it.");
    let before = session.pre_compact();
    let after = told(&session.start("compact"));
    assert_eq!(session.send("post-compact", "PostCompact-auto", json!({})), "");
    insta::assert_snapshot!(world.steady(&format!("{before}\n{after}")));
    assert_eq!(world.texts("list --tag summary"), ["The port is 8443."]);
}

#[test]
fn codex_s_summary_comes_from_the_rollout_or_the_snapshot_stands_in() {
    let world = World::new();
    let plain = from_recording(&world, "codex", "codex-session");
    assert_eq!(plain.pre_compact() + &plain.send("post-compact", "PostCompact-auto", json!({})), "");
    assert_eq!(world.texts("list --tag summary"), ["The user chose SQLite; the port is 8443."]);
    let after = told(&plain.start("compact"));
    has(&after, &["`remember` it now", "is kept as ["]);
    lacks(&after, &["last messages"]);

    let world = World::new();
    from_recording(&world, "codex", "codex-encrypted-compact").send(
        "post-compact",
        "PostCompact-auto",
        json!({}),
    );
    assert_eq!((world.texts("list --tag summary").len(), world.texts("list --tag snapshot").len()), (0, 1));
}

#[test]
fn compactions_in_a_row_capture_nothing_twice_and_nothing_of_ours() {
    let world = World::new();
    world.remember("'A fact in the brief'");
    let session = world.session("claude");
    session.human("The only instruction");
    for _ in 0..3 {
        at_once(2, |_| session.pre_compact());
        let brief = told(&session.start("compact"));
        has(&brief, &["The only instruction"]);
        session.human(&brief);
        at_once(2, |_| {
            session.send(
                "post-compact",
                "PostCompact-auto",
                json!({"compact_summary": format!("<summary>So far.{brief}</summary>")}),
            )
        });
    }
    assert_eq!(world.texts("list --kind checkpoint"), ["So far.", "[Human]\nThe only instruction"]);
}

#[test]
fn a_long_conversation_keeps_to_the_limits_and_the_human_s_words_come_first() {
    let (world, key) = (World::new(), secret());
    let session = world.session("claude");
    session.human("The first instruction");
    (0..60).for_each(|n| session.agent(&format!("step {n} {}", "подробно ".repeat(300))));
    session.human(&format!("Start {} {key} end", format!("я😀 {key} ").repeat(100)));
    session.pre_compact();
    let snapshot = world.texts("list").remove(0);
    assert!(snapshot.len() <= 32 * 1024);
    has(&snapshot, &["The first instruction", "step 59"]);
    let after = told(&session.start("compact"));
    let words = after.split_once("The human's last").unwrap().1;
    assert!(words.len() <= 1_500 && words.contains("Start") && words.contains("end\n"));
    lacks(&after, &["Zq7x"]);
    world.assert_nowhere_on_disk("Zq7x");
}

#[test]
fn a_damaged_transcript_gives_what_can_be_read() {
    let world = World::new();
    let session = world.session("claude");
    for path in [json!(""), json!(null), json!("/no/such/file"), json!(world.folder), json!(7)] {
        has(
            &session.next_turn().send("pre-compact", "PreCompact-auto", json!({"transcript_path": path})),
            &["Still to save"],
        );
    }
    session.human("Before the long line");
    session.append(format!(r#"{{"type":"user","message":{{"content":"{}"}}}}"#, "x".repeat(50 << 20)));
    session.append(b"\xff\xfe not JSON");
    session.append("{\"type\":\"user\",\"promptSource\":\"sdk\",\"mess");
    session.pre_compact();
    session.append(
        b"{\"type\":\"user\",\"promptSource\":\"sdk\",\"message\":{\"content\":\"odd \xff \\ud83d bytes\"}}",
    );
    session.pre_compact();
    assert_eq!(
        world.texts("list"),
        ["[Human]\nodd \u{fffd} \u{fffd} bytes", "[Human]\nBefore the long line"]
    );
}

#[test]
fn only_snapshots_are_removed_by_age() {
    let world = World::new();
    world.remember("'An old fact'");
    let session = world.session("claude");
    session.human("Passing chatter");
    session.pre_compact();
    session.send("post-compact", "PostCompact-auto", json!({}));
    world.on("2027-02-10").remember("one");
    assert_eq!(world.records("search chatter").len(), 1);
    world.on("2027-02-12").remember("two");
    assert_eq!(world.texts("list --all"), ["two", "one", "The port is 8443.", "An old fact"]);
    world.assert_nowhere_on_disk("chatter");
}

#[test]
fn a_last_line_that_is_half_written_is_taken_once_it_is_whole() {
    let world = World::new();
    let session = world.session("claude");
    session.human("First");
    session.human("Second");
    let whole = std::fs::read(&session.transcript).unwrap();
    for length in [whole.len() - 20, whole.len()] {
        std::fs::write(&session.transcript, &whole[..length]).unwrap();
        session.pre_compact();
    }
    assert_eq!(world.texts("list"), ["[Human]\nSecond", "[Human]\nFirst"]);
}

#[test]
fn a_mistake_in_the_settings_erases_no_snapshot_and_switches_no_capture_back_on() {
    let world = World::new();
    let compact = |world: &World| {
        let session = world.session("claude");
        session.human("Keep the ledger in euros");
        session.pre_compact();
        world.records("list --kind checkpoint").len()
    };
    assert_eq!(compact(&world), 1);
    world.write(world.store().join("config.toml"), "snapshot_days = never");
    world.on("2027-06-01").remember("x");
    assert_eq!(world.records("search euros").len(), 1);
    world.write(world.store().join("config.toml"), b"# \xed\xe5\xf2\ncapture_compaction = false");
    assert_eq!(compact(&world), 1);
    has(&world.run("list").err, &["line 1 is not UTF-8"]);
}

#[test]
fn an_expired_snapshot_goes_before_the_day_s_backup_even_if_nothing_is_written() {
    let world = World::new();
    let session = world.session("claude");
    session.human("The launch is called Marmalade");
    session.pre_compact();
    assert_eq!(world.records("search Marmalade").len(), 1);
    world.on("2027-06-01").ok("doctor --fix");
    world.assert_nowhere_on_disk("Marmalade");
}

#[test]
fn after_years_away_snapshots_expire_once_a_second_day_agrees_with_the_clock() {
    let world = World::new();
    let session = world.session("claude");
    session.human("Passing chatter");
    session.pre_compact();
    for (day, left) in [("2030-01-01", 1), ("2030-01-02", 0)] {
        world.on(day).ok("doctor --fix");
        assert_eq!(world.records("search chatter").len(), left);
    }
}

#[test]
fn a_snapshot_that_was_missed_or_failed_is_made_up_by_the_next_hook() {
    let world = World::new();
    let session = world.session("claude");
    session.human("Never ran");
    session.send("post-compact", "PostCompact-auto", json!({}));
    assert_eq!(world.texts("list --tag snapshot"), ["[Human]\nNever ran"]);

    let next_hooks: [fn(&Session) -> String; 2] =
        [|session| session.start("compact"), |session| session.prompt("answer", "Go on")];
    for (number, next_hook) in next_hooks.iter().enumerate() {
        session.human(&format!("Failed {number}"));
        let obstacle = world.write(world.store().join("spool"), "in the way");
        let lock = world.hold_lock();
        session.pre_compact();
        std::fs::remove_file(obstacle).unwrap();
        drop(lock);
        next_hook(&session);
        assert_eq!(world.texts("list --tag snapshot")[0], format!("[Human]\nFailed {number}"));
    }
}
