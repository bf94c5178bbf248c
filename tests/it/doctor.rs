use std::fs;

use crate::support::*;

/// The problems, each as its message and its next step.
fn problems(world: &World, flags: &str) -> String {
    let done = world.run(&format!("doctor --json {flags}"));
    let report: Value = serde_json::from_str(&done.out).unwrap_or_else(|_| panic!("{}", done.err));
    let findings = report["findings"].as_array().unwrap().iter();
    assert!(
        findings.clone().all(|finding| finding["level"] == "ok" || finding["next_step"].is_string()),
        "{report}"
    );
    let text: String =
        findings.filter(|finding| finding["level"] == "problem").map(Value::to_string).collect();
    assert_eq!(done.code, i32::from(!text.is_empty()));
    text
}

#[test]
fn faulty_wiring_is_found_and_fixed() {
    let world = World::new();
    world.ok("install --client claude --client cursor --client opencode");
    assert_eq!(problems(&world, ""), "");
    let (settings, servers) = (world.path("home/.claude/settings.json"), world.path("home/.claude.json"));
    let edit = |path: &std::path::Path, change: fn(&mut Value)| {
        let mut value: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        change(&mut value);
        fs::write(path, value.to_string()).unwrap();
    };
    edit(&settings, |root| {
        root["hooks"]["Stop"] =
            json!([root["hooks"]["Stop"][0], root["hooks"]["Stop"][1], root["hooks"]["Stop"][0]]);
        root["hooks"]["PreCompact"][0]["hooks"][0]["command"] = json!("/gone/okaeri-pre-compact");
        root["hooks"]["PostCompact"] = json!([]);
    });
    edit(&servers, |root| root["mcpServers"]["okaeri"]["env"] = json!({"OKAERI_HOME": "/elsewhere"}));
    has(
        &problems(&world, ""),
        &["/gone/okaeri-pre-compact is missing", "registered twice", "only 12 of", "different stores"],
    );
    assert_eq!(problems(&world, "--fix"), "");
    has(
        &problems(&world.with("OKAERI_HOME", world.path("other").to_str().unwrap()), "--fix"),
        &["and this command another"],
    );
    world.ok("install --client claude --project");
    edit(&settings, |root| root["enabledPlugins"] = json!({"okaeri@okaeri": true}));
    has(&problems(&world, ""), &["through the plugin and the user's settings and this project's settings"]);
    fs::write(&settings, "{,}").unwrap();
    has(&problems(&world, "--fix"), &["not valid JSON"]);
}

#[test]
fn hooks_that_codex_has_not_trusted_are_a_problem() {
    let world = World::new();
    world.ok("install --client codex");
    let config = world.path("home/.codex/config.toml");
    has(&problems(&world, "--fix"), &["skips 12 hooks", "/hooks"]);
    let trust = format!(
        "[hooks.state.\"{}:session_start:0:0\"]\ntrusted_hash = \"sha256:0\"\n",
        world.path("home/.codex/hooks.json").display()
    );
    fs::write(&config, fs::read_to_string(&config).unwrap() + &trust).unwrap();
    has(&problems(&world, ""), &["skips 11 hooks"]);
}

#[cfg(unix)]
#[test]
fn open_permissions_and_a_bad_spool_file_are_found() {
    let world = World::new();
    world.remember("x");
    fs::set_permissions(world.store().join("memory.db"), std::os::unix::fs::PermissionsExt::from_mode(0o644))
        .unwrap();
    has(&problems(&world, ""), &["mode 644"]);
    assert_eq!(problems(&world, "--fix"), "");
    world.write(world.store().join("spool/1.json"), "garbage");
    has(&problems(&world, "--fix"), &["1.bad cannot be understood"]);
}

#[test]
fn the_mcp_server_keeps_three_daily_backups() {
    let world = World::new();
    world.remember("x");
    for day in 10..15 {
        let _mcp = world.on(&format!("2027-01-{day}")).mcp();
    }
    let names = files_under(&world.store().join("backups"))
        .into_iter()
        .filter(|path| path.extension().unwrap() == "db");
    assert_eq!(
        names.map(|path| path.file_stem().unwrap().to_owned()).collect::<Vec<_>>(),
        ["daily-2027-01-12", "daily-2027-01-13", "daily-2027-01-14"]
    );
}

/// Overwrites the first page of a table.
fn damage(world: &World, table: &str) {
    let path = world.store().join("memory.db");
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
    let page: u32 =
        rusqlite::Connection::open(&path).unwrap().query_row(sql, [table], |row| row.get(0)).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    bytes[(page as usize - 1) * 4096..][..4096].fill(0xab);
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_damaged_store_is_rebuilt_from_its_log_or_restored_and_the_file_is_kept() {
    let world = World::new();
    world.remember("'In the backup'");
    world.ok("repo enable");
    world.ok("doctor --fix");
    world.remember("'After the backup'");
    world.ok("repo disable");
    for (table, flag) in [("postings", "--rebuild"), ("checkouts", "--restore")] {
        damage(&world, table);
        has(&problems(&world, "--fix"), &["is damaged", "--restore"]);
        assert_eq!(problems(&world, flag), "");
        assert_eq!((world.texts("search backup").len(), world.run("repo sync").code), (2, 1));
    }
    world.write(world.store().join("memory.db"), "garbage, and enough of it");
    world
        .session("claude")
        .answer(&question("Which database should billing use?", &["Postgres"]), "Postgres");
    has(&world.fails("doctor --rebuild"), &["the change log itself is damaged"]);
    assert_eq!(problems(&world, "--restore"), "");
    assert_eq!(world.texts("list"), ["Postgres — about Postgres", "In the backup"]);
    assert_eq!(
        fs::read(world.store().join("backups/damaged-2027-01-12-3")).unwrap(),
        b"garbage, and enough of it"
    );
}

#[test]
fn a_fix_keeps_the_client_s_store_its_approval_mode_and_the_team_s_own_entry() {
    let world = World::new();
    world.with("OKAERI_HOME", world.path("data").to_str().unwrap()).ok("install --client codex");
    let config = world.path("home/.codex/config.toml");
    replace_in(&config, "\"approve\"", "\"prompt\"");
    replace_in(&config, program("okaeri").to_str().unwrap(), "/gone/okaeri");
    let committed = json!({"mcpServers": {"okaeri": {"command": "okaeri", "args": ["mcp"]}}}).to_string();
    let servers = world.write(".mcp.json", &committed);
    let left = problems(&world, "--fix");
    has(&left, &["and this command another"]);
    lacks(&left, &["is missing", "this project's settings"]);
    has(&fs::read_to_string(config).unwrap(), &["\"prompt\"", world.path("data").to_str().unwrap()]);
    assert_eq!(fs::read_to_string(servers).unwrap(), committed);
}

#[test]
fn the_backup_of_a_lost_store_outlives_those_of_the_new_one_and_is_restored_beside_it() {
    let world = World::new();
    world.git("remote add origin https://example.com/team/app");
    world.remember("'Before the loss'");
    world.ok("doctor --fix");
    world.lose_store();
    world.remember("'After the loss'");
    for day in 13..17 {
        has(
            &problems(&world.on(&format!("2027-01-{day}")), "--fix"),
            &["was begun anew", "daily-2027-01-12"],
        );
    }
    assert_eq!(problems(&world, "--restore"), "");
    assert_eq!(world.texts("list"), ["After the loss", "Before the loss"]);
}

#[test]
fn a_lost_store_is_restored_whole_whatever_the_new_one_has_taken_purged_or_switched_off() {
    let world = World::new();
    let other = world.repository("other");
    world.remember("'In the archive'");
    world.ok("export ../first.okaeri");
    world.remember("'Only in the backup' --scope local");
    other.remember("'In another project'");
    world.ok("doctor --fix");
    world.lose_store();
    world.ok("import ../first.okaeri");
    has(&problems(&world, ""), &["was begun anew"]);
    other.ok(&format!("forget {} --purge", other.remember("'A slip'")));
    other.ok("project off");
    world.ok("doctor --restore");
    assert_eq!(world.texts("list"), ["Only in the backup", "In the archive"]);
    has(&other.fails("remember x"), &["project on"]);
    other.ok("project on");
    assert_eq!(other.texts("list"), ["In another project"]);
}

#[test]
fn projects_that_came_back_in_an_archive_stay_apart_and_off_after_the_restore() {
    let world = World::new();
    let clients = ["a", "b"].map(|name| {
        let client = world.repository(name);
        client.git(&format!("remote add origin https://example.com/team/{name}"));
        client.remember(&format!("'Of client {name}'"));
        client
    });
    clients[0].ok("project off");
    world.remember("Earlier");
    world.ok("export ../all.okaeri --all");
    world.remember("Later");
    world.ok("doctor --fix");
    world.lose_store();
    world.ok("import ../all.okaeri");
    world.ok("doctor --restore");
    has(&clients[0].fails("remember x"), &["project on"]);
    assert_eq!(clients[1].texts("list"), ["Of client b"]);
    assert_eq!(world.texts("list"), ["Later", "Earlier"]);
}

#[test]
fn a_backup_of_an_older_format_is_restored_and_a_purge_keeps_the_backups_order() {
    let world = World::new();
    let slip = world.remember("'A slip'");
    world.remember("'The fact'");
    world.ok("doctor --fix");
    let backup = world.store().join("backups/daily-2027-01-12.db");
    let made = || backup.metadata().unwrap().modified().unwrap();
    let before = made();
    world.ok(&format!("forget {slip} --purge"));
    assert_eq!(made(), before);
    rusqlite::Connection::open(&backup).unwrap().execute_batch("PRAGMA user_version = 1000").unwrap();
    world.lose_store();
    world.ok("doctor --restore");
    assert_eq!(world.texts("search fact"), ["The fact"]);
}

#[cfg(unix)]
#[test]
fn a_purge_that_cannot_clean_a_backup_keeps_it_says_so_and_is_finished_later() {
    let world = World::new();
    let id = world.remember("'The launch is called Marmalade'");
    world.ok("doctor --fix");
    let backup = world.store().join("backups/daily-2027-01-12.db");
    fs::copy(&backup, backup.with_file_name("daily-2027-01-11.new")).unwrap();
    // A folder in the place of its write-ahead log keeps even root from opening it.
    let obstacle = backup.with_extension("db-wal");
    let _ = fs::remove_file(&obstacle);
    fs::create_dir(&obstacle).unwrap();
    has(&world.ok(&format!("forget {id} --purge")), &["daily-2027-01-12.db, until `okaeri doctor --fix`"]);
    has(&problems(&world, "--fix"), &["purged text may remain"]);
    fs::remove_dir(obstacle).unwrap();
    assert_eq!((problems(&world, "--fix").as_str(), backup.exists()), ("", true));
    world.assert_nowhere_on_disk("Marmalade");
}
