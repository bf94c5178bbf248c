use std::fs;

use crate::support::*;

const SETTINGS: &str = "{\n\t\"z\": 1.10, \"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"mine\"}]}]},\n\t\"permissions\": {\"allow\": []}, \"a\": \"я\"\n}";
const CODEX: &str = "# my settings\nmodel = \"x\" # why\n\n[mcp_servers.other]\ncommand = \"other\"\n";

fn configured() -> World {
    let home = World::new().at("home");
    home.write(".claude/settings.json", SETTINGS);
    home.write(".codex/config.toml", CODEX);
    home
}

fn contents(home: &World) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    files_under(&home.folder)
        .into_iter()
        .filter(|path| !path.starts_with(home.store()))
        .map(|path| (path.clone(), fs::read(path).unwrap()))
        .collect()
}

fn read(home: &World, name: &str) -> String {
    fs::read_to_string(home.folder.join(name)).unwrap()
}

#[test]
fn install_adds_ours_last_is_repeatable_and_uninstall_leaves_what_was_there() {
    let home = configured();
    let before = contents(&home);
    has(&home.ok("install --dry-run"), &["would add"]);
    assert_eq!(contents(&home), before);
    has(&home.ok("install"), &["/hooks", "capture_answers false", "backup:"]);
    let installed = contents(&home);
    let programs = program("okaeri").parent().unwrap().to_str().unwrap().to_owned();
    let files = [".claude/settings.json", ".claude.json", ".codex/config.toml"].map(|name| read(&home, name));
    insta::assert_snapshot!(files.join("\n").replace(&programs, "BIN"));
    assert_eq!(read(&home, ".claude/settings.json.okaeri-backup"), SETTINGS);
    home.ok("install");
    assert_eq!(contents(&home), installed);
    home.ok("uninstall");
    assert_eq!(contents(&home), before);
}

#[test]
fn uninstall_keeps_later_edits_and_says_when_another_hook_moves() {
    let home = configured();
    home.ok("install --client codex");
    assert_eq!(read(&home, ".claude/settings.json"), SETTINGS);
    let mut hooks: Value = serde_json::from_str(&read(&home, ".codex/hooks.json")).unwrap();
    let theirs = json!({"hooks": [{"type": "command", "command": "echo okaeri-first"}]});
    hooks["hooks"]["Stop"].as_array_mut().unwrap().push(theirs.clone());
    home.write(".codex/hooks.json", hooks.to_string());
    home.write(".codex/config.toml", read(&home, ".codex/config.toml") + "\n[later]\nkept = true\n");
    has(&home.ok("uninstall"), &["review them again"]);
    assert_eq!(
        serde_json::from_str::<Value>(&read(&home, ".codex/hooks.json")).unwrap(),
        json!({"hooks": {"Stop": [theirs]}})
    );
    assert_eq!(read(&home, ".codex/config.toml"), format!("{CODEX}\n[later]\nkept = true\n"));
}

#[test]
fn an_unreadable_file_is_refused_before_any_is_written() {
    for (name, content, cause) in [
        (".codex/hooks.json", "{\n\"a\": }", "line 2"),
        (".codex/config.toml", "a = 1\nb =", "line 2"),
        (".claude/settings.json", "{\"hooks\": []}", "`hooks`"),
    ] {
        let home = configured();
        home.write(name, content);
        let before = contents(&home);
        has(&home.fails("install"), &[name, cause, "untouched"]);
        assert_eq!(contents(&home), before);
    }
}

#[test]
fn with_no_client_it_succeeds_and_says_so() {
    let home = World::new().at("home");
    has(&home.ok("install"), &["No client"]);
    assert_eq!(contents(&home), []);
}

#[cfg(unix)]
#[test]
fn the_commands_run_from_an_awkward_path_and_carry_the_store_s_place() {
    let world = World::new();
    let (home, store) = (world.at("home"), world.path("моя память"));
    let programs = world.at("мой 'bin' $x").folder;
    for name in okaeri::internals::wiring::Hook::WORDS.iter().chain(&["okaeri"]) {
        // `cp` and not `fs::copy`: a descriptor open for writing here could leak into another test's child.
        assert!(
            std::process::Command::new("cp").arg(program(name)).arg(&programs).status().unwrap().success()
        );
    }
    home.write("dotfiles/settings.json", "\u{feff}{\r\n  \"a\": 1\r\n}\r\n");
    std::os::unix::fs::symlink(
        "../dotfiles/settings.json",
        world.at("home/.claude").folder.join("settings.json"),
    )
    .unwrap();
    let moved = world.with("OKAERI_HOME", store.to_str().unwrap());
    moved.remember("'The fact'");
    let mut install = moved.command(&programs.join("okaeri"));
    install.args(["install", "--client", "claude", "--client", "codex"]);
    assert_eq!(feed(install, b"").code, 0);
    assert!(home.folder.join(".claude/settings.json").is_symlink());
    has(&read(&home, ".codex/config.toml"), &["OKAERI_HOME", "моя память"]);
    for (client, file) in [("claude", "dotfiles/settings.json"), ("codex", ".codex/hooks.json")] {
        let settings: Value = serde_json::from_str(&read(&home, file)).unwrap();
        let mut shell = world.command("/bin/sh".as_ref());
        shell.args(["-c", settings["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap()]);
        has(
            &feed(
                shell,
                world.session(client).payload("SessionStart-startup", json!({})).to_string().as_bytes(),
            )
            .out,
            &["The fact"],
        );
    }
}

#[test]
fn cursor_gets_the_server_and_the_brief_once() {
    let world = World::new();
    world.remember("'Staging is on port 8443'");
    let hooks = world.write(
        world.path("home/.cursor/hooks.json"),
        r#"{"version": 1, "hooks": {"sessionStart": [{"command": "mine"}]}}"#,
    );
    let before = std::fs::read(&hooks).unwrap();
    world.ok("install --client cursor");
    has(&std::fs::read_to_string(&hooks).unwrap(), &["mine", "okaeri-session-start --client cursor"]);
    has(&std::fs::read_to_string(world.path("home/.cursor/mcp.json")).unwrap(), &["${workspaceFolder}"]);
    let payload = json!({"conversation_id": "c", "hook_event_name": "sessionStart", "cursor_version": "3.19.19", "workspace_roots": [world.folder]});
    let start = |client: &str| {
        let mut command = world.at("home").command(&program("okaeri-session-start"));
        command.args(["--client", client]);
        feed(command, payload.to_string().as_bytes()).out
    };
    has(
        serde_json::from_str::<Value>(&start("cursor")).unwrap()["additional_context"].as_str().unwrap(),
        &["port 8443"],
    );
    assert_eq!(start("claude"), "");
    world.ok("uninstall");
    assert_eq!(
        (files_under(&world.path("home/.cursor")), std::fs::read(&hooks).unwrap()),
        (vec![hooks], before)
    );
}

#[test]
fn a_project_install_touches_only_the_repository_and_leaves_no_trace() {
    let world = World::new();
    world
        .at("app/src")
        .ok("install --project --client claude --client codex --client cursor --client opencode");
    assert_eq!(world.git("status --short --untracked-files=all").lines().count(), 7);
    assert!(files_under(&world.path("home")).iter().all(|path| path.starts_with(world.store())));
    world.ok("uninstall --project");
    assert_eq!(world.git("status --short --ignored"), "");
    world.write(".opencode/plugins/okaeri.js", "// mine");
    has(&world.fails("install --project --client opencode"), &["left untouched"]);
}

#[test]
fn in_codex_ours_come_last_and_another_install_moves_and_changes_nothing() {
    let home = configured();
    let theirs = |command: &str| json!({"hooks": [{"type": "command", "command": command}]});
    home.write(".codex/hooks.json", json!({"hooks": {"Stop": [theirs("earlier")]}}).to_string());
    home.ok("install --client codex");
    let mut hooks: Value = serde_json::from_str(&read(&home, ".codex/hooks.json")).unwrap();
    assert_eq!(hooks["hooks"]["Stop"][0], theirs("earlier"));
    has(&hooks["hooks"]["Stop"][1].to_string(), &["okaeri-first"]);
    hooks["hooks"]["Stop"].as_array_mut().unwrap().push(theirs("later"));
    home.write(".codex/hooks.json", hooks.to_string());
    has(&home.ok("install --client codex"), &["trust"]);
    assert_eq!(read(&home, ".codex/hooks.json"), hooks.to_string());
    assert_eq!(read(&home, ".codex/config.toml").matches("trust").count(), 0);
    has(&home.run("doctor").out, &["never run so far"]);
}

#[test]
fn a_handler_of_ours_that_was_typed_outside_a_group_is_put_in_one() {
    let home = configured();
    let loose = json!({"hooks": {"Stop": [{"type": "command", "command": "okaeri-first"}]}});
    home.write(".claude/settings.json", loose.to_string());
    home.ok("install --client claude");
    let settings: Value = serde_json::from_str(&read(&home, ".claude/settings.json")).unwrap();
    assert_eq!(settings["hooks"]["Stop"].as_array().unwrap().len(), 2);
    has(
        settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap(),
        &["okaeri-first --client claude"],
    );
}

#[cfg(unix)]
#[test]
fn uninstall_keeps_a_symlink_and_refuses_a_file_that_has_become_unreadable() {
    let home = World::new().at("home");
    let real = home.write("dotfiles/settings.json", SETTINGS);
    let link = home.at("home/.claude").folder.join("settings.json");
    std::os::unix::fs::symlink(&real, &link).unwrap();
    home.ok("install --client claude");
    let installed = read(&home, "dotfiles/settings.json");
    fs::write(&real, format!("{installed},")).unwrap();
    let before = contents(&home);
    has(&home.fails("uninstall"), &["settings.json", "untouched"]);
    assert_eq!(contents(&home), before);
    fs::write(&real, installed).unwrap();
    home.ok("uninstall");
    assert!(link.is_symlink());
    assert_eq!(read(&home, "dotfiles/settings.json"), SETTINGS);
}

#[test]
fn uninstall_removes_the_folders_that_install_made_and_no_others() {
    let world = World::new();
    let world = world.with("OKAERI_HOME", world.path("store").to_str().unwrap());
    let own = world.at("home/.cursor").folder;
    let clients = "--client claude --client codex --client cursor --client opencode";
    for level in ["", "--project"] {
        world.ok(&format!("install {clients} {level}"));
        world.ok(&format!("uninstall {level}"));
    }
    assert_eq!(okaeri::internals::files::entries(&world.path("home")), [own]);
    assert_eq!(okaeri::internals::files::entries(&world.folder), [world.folder.join(".git")]);
}

#[cfg(unix)]
#[test]
fn the_settings_name_the_links_that_outlive_an_upgrade() {
    let world = World::new();
    let stable = world.at("bin").folder;
    for name in okaeri::internals::wiring::Hook::WORDS.iter().chain(&["okaeri"]) {
        std::os::unix::fs::symlink(program(name), stable.join(name)).unwrap();
    }
    let on_path = world.with("PATH", stable.to_str().unwrap());
    for mut install in [world.command(&stable.join("okaeri")), on_path.command(&program("okaeri"))] {
        install.args(["install", "--client", "claude"]);
        assert_eq!(feed(install, b"").code, 0);
        let written =
            [".claude/settings.json", ".claude.json"].map(|name| read(&world.at("home"), name)).concat();
        has(&written, &[stable.join("okaeri-first").to_str().unwrap()]);
        lacks(&written, &[program("okaeri").to_str().unwrap()]);
        world.ok("uninstall");
    }
}

#[test]
fn an_older_install_is_reported_once_and_brought_up_to_date_with_the_rest_left_alone() {
    for (client, file) in [("claude", "home/.claude/settings.json"), ("codex", "home/.codex/hooks.json")] {
        let world = World::new();
        let path = world.path(file);
        world.ok(&format!("install --client {client}"));
        assert_eq!(told_human(&world.session(client).start("startup")), "");
        let mut settings: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let stop = &mut settings["hooks"]["Stop"][0]["hooks"][0];
        stop["timeout"] = json!(9);
        stop["command"] = json!(stop["command"].as_str().unwrap().replace("--client", "\"--client\""));
        let current = format!("{settings:#}");
        settings["hooks"]["PostToolUse"][1]["matcher"] = json!("Edit");
        settings["hooks"]["SessionEnd"] = settings["hooks"]["Stop"].clone();
        world.write(&path, format!("{settings:#}"));

        has(&told_human(&world.session(client).start("startup")), &["out of date", "okaeri install"]);
        assert_eq!(told_human(&world.session(client).start("startup")), "");
        has(&world.run("doctor").out, &["okaeri-recall has another matcher", "no longer runs on SessionEnd"]);
        world.ok(&format!("install --client {client}"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), current);
    }
}

#[test]
fn a_matcher_that_is_somebody_else_s_too_is_not_changed() {
    let world = World::new();
    let handlers = json!([{"command": "/old/okaeri-recall"}, {"command": "lint"}]);
    let old = json!({"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": handlers}]}});
    let path = world.write(world.path("home/.claude/settings.json"), old.to_string());
    world.ok("install --client claude");
    let settings: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let groups = &settings["hooks"]["PostToolUse"];
    assert_eq!(groups[0], json!({"matcher": "Edit", "hooks": [{"command": "lint"}]}));
    has(&groups[2].to_string(), &["Read|Edit|Write", "okaeri-recall"]);
}

#[test]
fn a_hook_for_a_client_that_is_not_known_guesses_nothing() {
    let world = World::new();
    world.remember("'Staging listens on 8443'");
    let mut command = world.command(&program("okaeri-session-start"));
    command.args(["--client", "cobalt"]);
    let done = feed(
        command,
        world.session("claude").payload("SessionStart-startup", json!({})).to_string().as_bytes(),
    );
    assert_eq!((done.code, done.out.as_str()), (0, ""));
    has(&world.run("doctor").out, &["unknown client `cobalt`"]);
}
