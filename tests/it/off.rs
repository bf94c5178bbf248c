//! What was switched off stays off, whatever state the store and the settings are in.

use crate::support::*;

/// Every capture, of words that must not be kept.
fn converse(world: &World) {
    let session = world.session("claude");
    session.start("startup");
    session.human("The launch is called Marmalade");
    session.answer(&question("Which name does the launch have?", &["Marmalade"]), "Marmalade");
    session.pre_compact();
    session.send("post-compact", "PostCompact-auto", json!({"compact_summary": "It is Marmalade"}));
    let asked = json!({"tool_input": {"questions": [{"title": "Is it Marmalade?"}]}});
    world.session("codex").send("answer", "PostToolUse-request_user_input_async", asked);
}

#[test]
fn a_project_stays_off_while_the_store_is_damaged_outdated_newer_or_lost() {
    let damages: [fn(&World); 5] = [
        |world| drop(world.write(world.store().join("memory.db"), "garbage, and enough of it")),
        |world| world.sql("PRAGMA user_version = 99000"),
        |world| world.lose_store(),
        // As the first release left it, with no copy of the switch beside it.
        |world| {
            world.sql("PRAGMA user_version = 1001");
            let _ = std::fs::remove_dir_all(world.store().join("off"));
        },
        |world| {
            world.write(world.store().join("memory.db"), "garbage, and enough of it");
            let _ = std::fs::remove_dir_all(world.store().join("off"));
        },
    ];
    for damage in damages {
        for place in ["app", "plain"] {
            let world = World::new().at(place);
            world.ok("project off");
            damage(&world);
            converse(&world.at(&format!("{place}/src")));
            world.assert_nowhere_on_disk("Marmalade");
        }
    }
}

#[test]
fn a_project_that_is_on_again_is_captured_though_the_store_is_damaged() {
    let world = World::new();
    world.repository("other").ok("project off");
    world.ok("project off");
    world.ok("project on");
    world.write(world.store().join("memory.db"), "garbage, and enough of it");
    converse(&world);
    assert_eq!(files_under(&world.store().join("spool")).len(), 3);
}

#[test]
fn settings_that_are_not_understood_capture_nothing() {
    for settings in [
        &b"capture_compation = false"[..],
        b"[capture]\nanswers = false",
        b"snapshot_days = 1,5",
        b"\xff\xff",
    ] {
        let world = World::new();
        world.remember("x");
        world.write(world.store().join("config.toml"), settings);
        has(&world.run("list").err, &["nothing is captured until it is mended"]);
        converse(&world);
        world.assert_nowhere_on_disk("Marmalade");
        lacks(&world.brief(), &["Marmalade"]);
    }
}

#[test]
fn settings_that_are_not_toml_are_reported_with_their_line_and_capture_nothing() {
    for line in ["capture_compaction false", "brief_bytes = 7,000", "capture_answers = true", "[hooks]"] {
        let world = World::new();
        world.write(world.store().join("config.toml"), format!("capture_answers = false\n{line}\n"));
        let done = world.run("config --json");
        has(
            &done.out,
            &[r#""capture_compaction":false"#, r#""capture_answers":false"#, r#""last_session":false"#],
        );
        has(&done.err, &["config.toml:2", "nothing is captured"]);
    }
}
