use std::path::PathBuf;

use crate::support::*;

fn auto_memory(world: &World) -> PathBuf {
    let slug = world.folder.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    world.path(&format!("home/.claude/projects/{slug}/memory"))
}

/// Each record's fields that an import sets, sorted.
fn imported(world: &World) -> Vec<String> {
    let line = |record: Value| {
        let fields = ["imported_from", "kind", "scope", "agent", "tags", "title", "context", "text"];
        fields
            .map(|field| record[field].to_string())
            .join(" ")
            .replace(auto_memory(world).parent().unwrap().file_name().unwrap().to_str().unwrap(), "SLUG")
    };
    let mut lines: Vec<String> = world.records("list").into_iter().map(line).collect();
    lines.sort();
    lines
}

fn with_samples() -> World {
    let world = World::new();
    world.copy("import-samples/auto-memory", auto_memory(&world));
    world.copy("import-samples/agent-memory", ".claude/agent-memory");
    world.copy("import-samples/agent-memory-local", ".claude/agent-memory-local");
    world.copy("import-samples/mcp-memory", ".");
    let codex = world.copy("import-samples/codex-memories", world.path("home/.codex/memories"));
    replace_in(&codex.join("MEMORY.md"), "/home/example/ferry", world.folder.to_str().unwrap());
    world
}

#[test]
fn the_samples_are_found_and_give_their_records_and_warnings() {
    let world = with_samples();
    has(
        &world.run("import --dry-run").out,
        &["/memory (notes)", "agent-memory (subagent-memory)", "would import 29 new records"],
    );
    assert!(!world.store().exists());
    let sources = || {
        files_under(&auto_memory(&world)).iter().map(|path| std::fs::read(path).unwrap()).collect::<Vec<_>>()
    };
    let (before, report) = (sources(), world.at("app/src").run("import --json"));
    assert_eq!(report.code, 1, "one line of the samples is broken");
    let report: Value = serde_json::from_str(&report.out).unwrap();
    let warnings = report["warnings"].as_array().unwrap().iter().map(|warning| {
        let (path, message) = warning.as_str().unwrap().split_once(':').unwrap();
        format!("{}:{message}", path.rsplit('/').next().unwrap())
    });
    insta::assert_snapshot!(imported(&world).into_iter().chain(warnings).collect::<Vec<_>>().join("\n"));
    assert_eq!(world.records("list --tag feedback")[0]["updated_at"], "2026-03-04T09:15:00Z");
    assert_eq!(world.texts("search 'акты осмотра'").len(), 2);
    has(&world.ok("review"), &["unconfirmed_rule", "Каждую миграцию"]);
    has(&world.run("import").out, &["0 new records, 0 new versions, 29 unchanged"]);
    assert_eq!(sources(), before);
}

#[test]
fn importing_again_follows_edits_and_leaves_the_forgotten_out() {
    let world = World::new();
    let list = world.write(
        "notes/MEMORY.md",
        "- Fares are kept in whole cents\n- The kiosk prints on 58 mm paper\n- Ferries leave hourly\n",
    );
    let note = world.write("notes/tides.md", "Tides come as CSV.");
    world.ok("import notes");
    let id = |words: &str| world.records(&format!("search {words}"))[0]["id"].as_str().unwrap().to_owned();
    let (fares, tides) = (id("fares"), id("tides"));
    world.ok(&format!("edit {tides} --tag harbour"));
    world.ok(&format!("forget {}", id("kiosk")));
    world.ok(&format!("forget {} --purge", id("ferries")));
    replace_in(&list, "whole cents", "whole cents, never floats");
    replace_in(&list, "58 mm", "80 mm");
    replace_in(&note, "Tides come as CSV.", "Приливы приходят в JSON.");
    has(&world.ok("import notes"), &["0 new records, 2 new versions, 0 unchanged, 2 forgotten here"]);
    assert_eq!(world.show(&fares)["text"], "Fares are kept in whole cents, never floats");
    assert_eq!(
        (&world.show(&tides)["version"], &world.show(&tides)["tags"]),
        (&json!(3), &json!(["harbour"]))
    );
    world.ok(&format!("forget {fares}"));
    world.write("moved.md", "- Fares are kept in whole cents, never floats\n");
    has(&world.ok("import moved.md"), &["0 new records", "1 forgotten here"]);
}

#[test]
fn notes_past_what_claude_code_loads_are_named_and_only_those_reach_it() {
    let world = World::new();
    let folder = world.path("home/my notes");
    world.write(world.path("home/.claude/settings.json"), r#"{"autoMemoryDirectory": "~/my notes"}"#);
    world.write(
        folder.join("MEMORY.md"),
        format!("- [a](early.md)\n- Loaded bullet\n{}- [b](late.md)\n- Dropped bullet\n", "\n".repeat(200)),
    );
    world.write(folder.join("early.md"), "---\ntype: feedback\n---\nRun the linter first");
    world.write(folder.join("late.md"), "Staging sleeps at night");
    has(
        &world.run("import").err,
        &["late.md: its line in MEMORY.md is past the 200 lines", "dropping `Dropped bullet`"],
    );
    let (early, late) = (["Run the linter first", "Loaded bullet"], ["Staging sleeps", "Dropped bullet"]);
    let brief = |client| world.session(client).start("startup");
    has(&brief("claude"), &late);
    lacks(&brief("claude"), &[early[0], early[1], "Left out"]);
    has(&brief("codex"), &[early, late].concat());
    let subagent = json!({"agent_id": "a1", "agent_type": "reviewer"});
    has(&world.session("claude").send("session-start", "SubagentStart", subagent), &early[..1]);
    world.write(".claude/settings.local.json", r#"{"autoMemoryEnabled": false}"#);
    has(&brief("claude"), &early);
}

#[test]
fn subagent_memory_takes_the_scope_of_its_place_unless_told_otherwise() {
    let world = World::new();
    world.write(world.path("home/.claude/agent-memory/scout/MEMORY.md"), "- everywhere");
    world.write(".claude/agent-memory/scout/MEMORY.md", "- shared");
    world.write(".claude/agent-memory-local/scout/MEMORY.md", "- private");
    world.write("list.md", "- chosen");
    world.ok("import");
    world.ok("import list.md --scope project");
    for (scope, text) in [("user", "everywhere"), ("project", "shared"), ("local", "private")] {
        assert_eq!(world.texts(&format!("list --agent scout --scope {scope}")), [text]);
    }
    assert_eq!(world.records("search chosen")[0]["scope"], "project");
    let start = || {
        world.session("claude").send(
            "session-start",
            "SubagentStart",
            json!({"agent_id": "a", "agent_type": "scout"}),
        )
    };
    world.write(".claude/agents/scout.md", "---\nname: scout\nmemory: project\n---\n");
    has(&start(), &["everywhere", "private"]);
    lacks(&start(), &["shared"]);
}

#[test]
fn long_notes_become_documents_and_a_bad_file_stops_nothing() {
    let world = World::new();
    world
        .write("notes/long.md", format!("---\ntype: feedback\n---\n{}", "Правило о выкатке. ".repeat(4_000)));
    world.write("notes/huge.md", "A line about tides.\n".repeat(15_000));
    world.write("notes/latin1.md", b"caf\xe9");
    world.write("notes/key.md", format!("The CI token is {}", secret()));
    #[cfg(unix)]
    std::os::unix::fs::symlink(
        world.write("../outside.md", "not a note"),
        world.folder.join("notes/link.md"),
    )
    .unwrap();
    let done = world.run("import notes");
    assert_eq!(done.code, 1);
    has(&done.out, &["4 new records", "1 refused"]);
    has(&done.err, &["latin1.md: line 1 is not UTF-8", "key.md:1: a secret was replaced"]);
    assert_eq!(world.records("list --kind document").len(), 3);
    world.assert_nowhere_on_disk(&secret());
    world.assert_nowhere_on_disk("not a note");
    for (name, content) in [("table.csv", "a,b"), ("empty", "")] {
        world.write(name, content);
        has(&world.fails(&format!("import {name}")), &["in no format that okaeri reads"]);
    }
    has(&world.fails("import nowhere"), &["nowhere", "check the path"]);
}

#[test]
fn notes_read_the_same_however_they_were_saved() {
    let clean = "---\nname: Tides\nmetadata:\n  type: feedback\n  modified: 2026-03-04\n---\nСначала приливы.\n\nThen fares.\n";
    let typed = "\n\n---  \nName:\tTides\nMETADATA:\n\tType: Feedback\n\tModified: 04.03.2026\n---\n\nСначала приливы.\n\nThen fares.";
    let read = |bytes: Vec<u8>| {
        let world = World::new();
        world.write("notes/a.md", bytes);
        world.ok("import notes");
        (imported(&world), world.records("list")[0]["updated_at"].clone())
    };
    let expected = read(clean.into());
    resaved(clean).into_iter().chain([typed.into()]).for_each(|bytes| assert_eq!(read(bytes), expected));
}

#[cfg(unix)]
#[test]
fn install_offers_the_import_and_leaves_auto_memory_on() {
    let world = with_samples();
    has(&world.ok("install --client claude"), &["`okaeri import` brings them in", "autoMemoryEnabled"]);
    assert!(world.records("list").is_empty());
    has(&world.on_terminal("install --client claude", "y\n").out, &["Imported 29 new records"]);
    lacks(&std::fs::read_to_string(world.path("home/.claude/settings.json")).unwrap(), &["autoMemory"]);
}

#[test]
fn a_renamed_heading_doubles_nothing_and_a_renamed_file_brings_back_nothing_purged() {
    let world = World::new();
    let list =
        world.write("a.md", (0..250).fold("## Old\n".to_owned(), |list, n| format!("{list}- item{n}\n")));
    world.ok("import a.md");
    replace_in(&list, "Old", "New");
    has(&world.ok("import a.md"), &["0 new records, 250 new versions"]);
    world.ok(&format!("forget {} --purge", world.records("list --limit 1")[0]["id"].as_str().unwrap()));
    std::fs::rename(&list, list.with_file_name("b.md")).unwrap();
    has(&world.ok("import b.md"), &["0 new records", "1 forgotten here"]);
}

#[cfg(unix)]
#[test]
fn only_this_project_s_own_subagent_memory_is_imported_as_shared() {
    let world = World::new();
    world.write(world.path("dotfiles/agent-memory/scout/MEMORY.md"), "- personal");
    world.write(world.path("home/.claude/settings.json"), "{}");
    std::os::unix::fs::symlink(world.path("dotfiles/agent-memory"), world.path("home/.claude/agent-memory"))
        .unwrap();
    world.write(world.path("other/.claude/agent-memory/scout/MEMORY.md"), "- foreign");
    let server = json!({"env": {"MEMORY_FILE_PATH": "../other/.claude/agent-memory"}});
    world.write(".mcp.json", json!({"mcpServers": {"memory": server}}).to_string());
    world.ok("import");
    assert_eq!([world.texts("list"), world.texts("list --scope user")], [["personal"], ["personal"]]);
    world.ok("import ../other/.claude/agent-memory");
    assert_eq!(world.texts("list --scope local"), ["foreign"]);
}

#[test]
fn codex_is_spared_only_the_memories_in_the_summary_that_it_loads() {
    let world = with_samples();
    world.ok(&format!("import {}", world.path("home/.codex/memories").display()));
    let note = world.texts("list --kind preference").remove(0);
    for (table, summary, is_shown) in
        [("features", &*note, false), ("features", "", true), ("profiles.work.features", &note, true)]
    {
        world.write(world.path("home/.codex/memories/memory_summary.md"), summary);
        world.write(world.path("home/.codex/config.toml"), format!("[{table}]\nmemories = true\n"));
        assert_eq!(told(&world.session("codex").start("startup")).contains(&note), is_shown, "{table}");
    }
}

#[test]
fn claude_code_s_limit_counts_characters_without_front_matter_and_comments() {
    let world = World::new();
    let items: String = (0..190).map(|n| format!("- {n} {}\n", "я".repeat(100))).collect();
    let unseen = format!("---\n{}---\n<!--\n{}-->\n", "key: value\n".repeat(20), "comment\n".repeat(20));
    world.write("notes/MEMORY.md", format!("{unseen}{items}- long {}\n- last\n", "ю ".repeat(2_600)));
    let warnings = world.json("import notes --dry-run")["warnings"].take();
    assert_eq!(warnings.as_array().unwrap().len(), 2, "{warnings}");
}

#[test]
fn a_relative_folder_for_auto_memory_is_ignored_as_claude_code_ignores_it() {
    let world = World::new();
    world.write(world.path("home/.claude/settings.json"), r#"{"autoMemoryDirectory": "docs"}"#);
    world.write("docs/MEMORY.md", "- Not a memory");
    world.write(auto_memory(&world).join("MEMORY.md"), "- A memory");
    world.ok("import");
    assert_eq!(world.texts("list"), ["A memory"]);
}

#[test]
fn a_codex_group_whose_folder_is_prose_is_found_by_its_rollouts_or_named() {
    let world = World::new();
    let here = world.folder.display();
    let group = |name: &str, stated: &str, rollout: &str| {
        format!(
            "# Task Group: {name}\n\napplies_to: cwd={stated}; reuse_rule=x\n\n### rollout_summary_files\n\n- a.md ({rollout}updated_at=1)\n\n## Reusable knowledge\n\n- Known in {name}\n\n"
        )
    };
    let groups = [
        group("one", &format!("{here} and its worktrees"), ""),
        group("two", "this repository", &format!("cwd={here}, ")),
        group("three", "anywhere", ""),
    ];
    world.write("../codex/MEMORY.md", groups.concat());
    has(&world.run("import ../codex").err, &["`Task Group: three` names no folder"]);
    assert_eq!(world.texts("list"), ["Known in two", "Known in one"]);
}
