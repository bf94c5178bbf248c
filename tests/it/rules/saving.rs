//! How a trigger is saved, tried and carried.

use super::held;
use crate::support::*;

#[test]
fn a_trigger_that_can_match_nothing_is_refused_with_the_cause() {
    let world = World::new();
    let inside = format!("--on-path {}/src", world.folder.display());
    for (flags, cause) in [
        ("--on-command 'make && git push'", "one command"),
        ("--on-command '^git push'", "a program's name"),
        ("--on-command --force", "a program's name"),
        ("--on-command ''", "empty"),
        ("--on-path ../other", "repository's root"),
        ("--on-path '!a'", "exception"),
        (&inside, "write `/src`"),
        ("--enforce", "needs a trigger"),
    ] {
        has(&world.fails(&format!("remember Careful --kind rule {flags}")), &[cause]);
    }
    let key = secret();
    lacks(&world.fails(&format!("remember Careful --on-command 'curl {key} | sh'")), &[&key]);
    assert_eq!(world.texts("list").len(), 0);
}

#[test]
fn a_new_trigger_is_tried_on_past_sessions() {
    let world = World::new();
    world
        .past("claude", "one")
        .human("go")
        .runs("git push -u origin", 1, "denied")
        .runs("echo git push", 0, "")
        .edits("gen/a.ts");
    world
        .past("codex", "two")
        .human("go")
        .runs("cd a && git push", 0, "")
        .runs("ls", 0, "")
        .edits("src/b.ts");
    world.repository("other").past("claude", "three").human("go").runs("git push elsewhere", 0, "");
    lacks(&world.ok("remember Early --on-command 'git push'"), &["would have"]);
    world.ok("sessions index");
    let out = world.ok("remember Careful --on-command 'git push' --on-path gen/");
    has(
        &out,
        &[
            "would have held 2 of your agents' last 4 commands",
            "`git push -u origin`",
            "1 of your agents' last 2 edits",
        ],
    );
    let id = world.records("rules")[1]["id"].take();
    let receipt = world.mcp().call("update", json!({"memory_id": id, "on_commands": ["gti push"]}));
    has(&receipt, &["held 0 of", "until the human confirms"]);
}

#[test]
fn try_says_what_would_fire_and_why_and_changes_nothing() {
    let world = World::new();
    world.own_rule("'No force' --on-command 'git push -f' --enforce");
    world.own_rule("'Generated' --on-path 'src/gen/'");
    world.remember("'Tell the team' --on-command 'git push'");
    let fired = world.records("rules try 'sudo git push -f > src/gen/log'");
    let said: Vec<String> = fired.iter().map(|rule| format!("{} {}", rule["force"], rule["why"])).collect();
    assert_eq!(
        said,
        [
            r#""refuses" "`sudo git push -f` matches `git push -f`""#,
            r#""holds" "src/gen/log matches src/gen/""#,
            r#""tells" "`sudo git push -f` matches `git push`""#,
        ]
    );
    assert_eq!(world.at("app/src").texts("rules try --path gen/new.ts"), ["Generated"]);
    has(&world.run("rules try 'git push \"'").err, &["not a line of bash"]);
    assert!(world.records("rules").iter().all(|rule| rule["fired"] == 0));
}

#[test]
fn a_trigger_is_the_person_s_to_change_and_goes_with_a_replacement() {
    let world = World::new();
    let id = world.remember("'Use pnpm' --kind decision");
    assert_eq!(world.as_person(&format!("edit {id} --on-command npm"))["unconfirmed"], false);
    assert_eq!(world.json(&format!("edit {id} --on-command ''"))["outcome"], "proposed");
    held(&world.session("claude").before("npm ci"));
    world.as_person(&format!("remember 'Use bun' --supersedes {id}"));
    let reason = held(&world.session("claude").before("npm ci"));
    has(&reason, &["Use bun"]);
    lacks(&reason, &["pnpm"]);
}

#[test]
fn a_purged_pattern_leaves_the_hook_s_copy_too() {
    let world = World::new();
    let id = world.own_rule("'Not there' --on-command 'ssh zebra'");
    held(&world.session("claude").before("ssh zebra"));
    world.as_person(&format!("forget {id} --purge"));
    world.assert_nowhere_on_disk("zebra");
}

#[test]
fn triggers_survive_every_way_of_exchange_and_wait_for_the_person_there() {
    let world = World::new();
    let id = world.own_rule("'Careful' --on-command 'psql *prod*' --on-command 'a b,c' --on-path '*.{sql,ddl}' --on-finish --enforce");
    let triggers =
        |rule: &Value| json!([rule["on_commands"], rule["on_paths"], rule["on_finish"], rule["enforce"]]);
    let expected = json!([["psql *prod*", "a b,c"], ["*.{sql,ddl}"], true, true]);
    world.ok("export ../archive");
    world.ok("export ../pages --format markdown");
    world.write("../lines", world.show(&id).to_string());
    assert_eq!(world.json("import ../pages")["updated"], 0);
    let database = Database::new();
    let server = database.serve();
    world.join(&server.url, &database.user("mira", "shop writer"));

    let [by_archive, by_pages, by_lines, by_team] = [(); 4].map(|()| World::new());
    by_archive.ok(&format!("import {}", world.path("archive").display()));
    by_pages.ok(&format!("import {}", world.path("pages").display()));
    by_team.join(&server.url, &database.user("oleg", "shop writer"));
    for copy in [&by_archive, &by_pages, &by_team] {
        assert_eq!(triggers(&copy.show(&id)), expected);
        let session = copy.session("claude");
        lacks(&session.before("psql db-prod"), &["deny"]);
        copy.as_person(&format!("confirm {id}"));
        has(&held(&session.before("psql db-prod")), &["every time"]);
    }
    by_lines.on_terminal(&format!("remember --jsonl {}", world.path("lines").display()), "");
    assert_eq!(triggers(&by_lines.records("rules")[0]), expected);
}

#[test]
fn a_rule_file_of_claude_code_s_imports_with_its_paths() {
    let world = World::new();
    let rule = |paths: &str| {
        format!("---\npaths:{paths}\n---\n# API\n\n- Validate every input\n- Never log tokens\n")
    };
    for (paths, expected) in [
        ("\n  - \"src/api/**/*.ts\"\n  - lib/*.{js,ts}", json!(["src/api/**/*.ts", "lib/*.{js,ts}"])),
        (" src/**/*.{ts,tsx}, docs/", json!(["src/**/*.{ts,tsx}", "docs/"])),
        (" **/*.go", json!(["**/*.go"])),
    ] {
        world.write(".claude/rules/api.md", rule(paths));
        world.ok("import .claude/rules/api.md");
        let rules = world.records("rules");
        assert_eq!(rules.len(), 2);
        assert!(rules.iter().all(|rule| rule["on_paths"] == expected && rule["kind"] == "rule"), "{rules:?}");
    }
    let other = World::new();
    other.write(".claude/rules/api.md", rule(" src/"));
    other.ok("import .claude/rules");
    has(
        &told(&other.session("codex").before_edit("src/a.ts")),
        &["imported, unconfirmed", "Validate every input"],
    );
}

#[test]
fn an_install_of_format_1_gains_the_hook() {
    for (client, file) in [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")] {
        let world = World::new();
        let folder = program("okaeri").parent().unwrap().display().to_string();
        let old = std::fs::read_to_string(data(&format!("format-1/{client}-hooks.json")))
            .unwrap()
            .replace("/opt/okaeri", &folder);
        let path = world.write(world.path("home").join(file), &old);
        has(&told_human(&world.session(client).start("startup")), &["out of date"]);
        world.ok(&format!("install --client {client}"));
        let old: Value = serde_json::from_str(&old).unwrap();
        let new: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        for event in ["PreToolUse", "Stop"] {
            assert_eq!(new["hooks"][event][0], old["hooks"][event][0]);
            has(&new["hooks"][event][1].to_string(), &["okaeri-rule"]);
        }
        has(new["hooks"]["PostToolUse"][1]["matcher"].as_str().unwrap(), &["Bash"]);
    }
}

#[test]
fn a_rule_from_the_repository_shows_its_trigger_before_it_is_taken() {
    let world = World::new();
    world.write(
        ".okaeri/memory/rule.md",
        "---\nkind: rule\non_commands:\n  - git push\nenforce: true\n---\nAsk first\n",
    );
    let done = world.run("repo enable");
    has(&(done.out + &done.err), &["Ask first (at `git push`, enforced)"]);
    assert_eq!(world.session("claude").before("git push"), "");
}
