use std::fs;

use crate::support::*;

fn knows(world: &World) -> bool {
    let by_cli = world.texts("list").contains(&"The fact".to_owned());
    assert_eq!(world.brief().contains("The fact"), by_cli, "hooks agree with the CLI");
    assert_eq!(
        world.mcp().call("search", json!({"query": "fact"})).contains("The fact"),
        by_cli,
        "MCP agrees with the CLI"
    );
    by_cli
}

fn with_fact() -> World {
    let world = World::new();
    world.remember("'The fact'");
    world
}

fn clone_of(world: &World, name: &str, remote: &str) -> World {
    world.git(&format!("clone -q . ../{name}"));
    world.at(name).git(&format!("remote set-url origin {remote}"));
    world.at(name)
}

#[test]
fn namesakes_and_submodules_share_nothing() {
    let world = with_fact();
    let namesake = world.repository("b/app");
    assert!(!knows(&namesake));
    assert_eq!(namesake.json("remember other")["project_name"], "app-2");
    world.git("submodule -q add ../b/app vendor");
    assert!(!knows(&world.at("app/vendor")));
}

#[cfg(unix)]
#[test]
fn subfolders_symlinks_and_worktrees_share_a_project() {
    let world = World::new();
    world.git("worktree add -q ../tree");
    world.at("tree").remember("'The fact'");
    world.git("worktree remove ../tree");
    std::os::unix::fs::symlink(&world.folder, world.path("alias")).unwrap();
    assert!(knows(&world) && knows(&world.at("app/src/deep")) && knows(&world.at("alias")));
}

#[test]
fn worktrees_of_a_bare_repository_share_a_project() {
    let world = World::new();
    world.git("clone -q --bare . ../bare.git");
    world.git("-C ../bare.git worktree add -q ../one");
    world.git("-C ../bare.git worktree add -q ../two");
    world.at("one").remember("'The fact'");
    assert!(knows(&world.at("two")));
}

#[test]
fn a_moved_folder_keeps_its_memory_and_a_reused_path_gets_none() {
    let world = with_fact();
    fs::rename(&world.folder, world.path("moved")).unwrap();
    assert!(knows(&world.at("moved")) && !knows(&world.repository("app")));
    fs::remove_dir_all(world.path("moved")).unwrap();
    assert!(!knows(&world.repository("moved")));
}

#[test]
fn a_second_clone_shares_and_a_fork_does_not_until_linked() {
    let world = with_fact();
    world.git("remote add origin git@example.com:team/app.git");
    assert!(knows(&world) && knows(&clone_of(&world, "second", "https://example.com/team/app")));
    let fork = clone_of(&world, "fork", "https://example.com/me/app");
    assert!(!knows(&fork));
    fork.ok("project link app");
    assert!(knows(&fork));
    assert_eq!(world.records("project list").len(), 1);
}

#[test]
fn a_changed_remote_keeps_the_project_unless_another_checkout_uses_the_old_one() {
    let world = World::new();
    world.git("remote add origin https://example.com/template");
    world.remember("'The fact'");
    let copy = clone_of(&world, "copy", "https://example.com/template");
    copy.remember("more");
    copy.git("remote set-url origin https://example.com/mine");
    assert!(!knows(&copy) && knows(&world));
    copy.remember("own");
    world.git("remote set-url origin https://example.com/renamed");
    assert!(knows(&world) && !knows(&copy));
}

#[test]
fn disagreeing_aliases_merge_nothing_and_are_mentioned_once() {
    let world = World::new();
    world.git("remote add origin https://example.com/app");
    world.remember("'The fact'");
    let other = world.repository("other");
    other.remember("own");
    other.git("remote add origin https://example.com/app");
    has(&told_human(&other.session("claude").start("startup")), &["okaeri project merge app"]);
    assert_eq!(told_human(&other.session("claude").start("startup")), "");
    assert!(!knows(&other));
    other.ok("project merge app");
    assert!(knows(&other) && world.texts("search own") == ["own"]);
    has(&world.ok("doctor --rebuild"), &["already equal"]);
}

#[test]
fn outside_git_the_nearest_known_folder_counts_but_never_home() {
    let world = World::new();
    world.at("home").remember("'The fact'");
    assert!(!knows(&world.at("home/notes")));
    let plain = world.at("plain");
    plain.remember("'The fact'");
    assert!(knows(&world.at("plain/sub")) && !knows(&world.at("elsewhere")));
    plain.git("init -q");
    assert!(knows(&plain));
}

#[test]
fn repositories_that_libgit2_refuses_still_resolve() {
    let world = World::new();
    for (name, extension) in [
        ("empty", ""),
        ("sha256", "objectFormat = sha256"),
        ("reftable", "refStorage = reftable"),
        ("sparse", "worktreeConfig = true"),
    ] {
        let repository = world.at(name);
        repository.git("init -q");
        repository.write(
            ".git/config",
            format!("[core]\nrepositoryformatversion = 1\n[extensions]\n{extension}\n"),
        );
        repository.write(".git/index", "not an index that libgit2 reads");
        repository.write("a.md", "text");
        assert_eq!(
            world.at(&format!("{name}/sub")).json("remember 'The fact' --source a.md")["status"],
            "verified"
        );
        assert!(knows(&repository), "{name}");
    }
}

#[test]
fn a_session_keeps_its_project_when_the_agent_goes_elsewhere() {
    let world = with_fact();
    let elsewhere = world.repository("elsewhere");
    let launched = elsewhere.with("CLAUDE_PROJECT_DIR", world.folder.to_str().unwrap());
    has(&launched.brief(), &["The fact"]);
    has(&launched.mcp().call("brief", json!({})), &["The fact"]);
    lacks(&launched.session("codex").start("startup"), &["The fact"]);
    let mut session = world.session("codex");
    session.start("startup");
    session.world = elsewhere.clone();
    has(&session.start("compact"), &["The fact"]);
    has(
        &elsewhere.mcp().call("remember", json!({"text": "Sent over", "project": "app"})),
        &["in project app"],
    );
    assert_eq!((world.texts("list").len(), elsewhere.texts("list").len()), (2, 0));
}

#[test]
fn a_project_can_be_named_and_switched_off() {
    let world = with_fact();
    assert_eq!(world.json("project name shop")["name"], "shop");
    world.ok("project off");
    let session = world.session("claude");
    session.human("Keep this");
    assert_eq!(session.start("startup") + &session.stop("Tell me the fact.") + &session.pre_compact(), "");
    has(&world.mcp().try_call("search", json!({"query": "fact"})).unwrap_err(), &["project on"]);
    has(&world.fails("remember more"), &["project on"]);
    world.ok("project on");
    assert_eq!(world.texts("list"), ["The fact"]);
}

#[test]
fn repositories_that_git_itself_made_in_a_newer_format_resolve() {
    let world = World::new();
    // Git has had reftable since 2.45.
    let options = ["--object-format", "--ref-format"].into_iter().zip(["sha256", "reftable"]);
    let help = world
        .command("git".as_ref())
        .env("PATH", std::env::var_os("PATH").unwrap())
        .args(["init", "-h"])
        .output()
        .unwrap();
    let help = String::from_utf8([help.stdout, help.stderr].concat()).unwrap();
    for (option, format) in options.filter(|(option, _)| help.contains(option)) {
        let repository = world.at(format);
        repository.git(&format!("init -q {option}={format}"));
        repository.git("commit -q --allow-empty -m first");
        repository.git(&format!("worktree add -q ../{format}-linked"));
        repository.remember("'The fact'");
        assert!(knows(&world.at(&format!("{format}-linked"))), "{format}");
    }
    assert!(knows(&world.at("sha256")) && !knows(&world));
}

#[test]
fn a_session_outlives_the_worktree_that_it_started_in() {
    let world = with_fact();
    world.git("worktree add -q ../linked");
    let (session, mut mcp) = (world.at("linked").session("codex"), world.at("linked").mcp());
    session.start("startup");
    world.git("worktree remove ../linked");
    let answer = json!({"answers": {"q": {"answers": ["Postgres"]}}}).to_string();
    let asked = json!({"questions": [question("Which database should billing use?", &[])]});
    let payload = session
        .payload("PostToolUse-request_user_input", json!({"tool_input": asked, "tool_response": answer}));
    feed(world.at("home").command(&program("okaeri-answer")), payload.to_string().as_bytes());
    has(&mcp.call("remember", json!({"text": "Said later"})), &["in project app"]);
    assert_eq!(world.texts("list"), ["Said later", "Postgres", "The fact"]);
}

#[test]
fn a_write_says_where_it_went_and_a_call_can_name_the_project_by_its_path() {
    let world = World::new();
    has(&world.ok("remember 'The fact'"), &["in app"]);
    let arguments = json!({"text": "From afar", "project": world.folder});
    has(&world.repository("other").mcp().call("remember", arguments), &["in project app"]);
    assert_eq!(world.texts("list"), ["From afar", "The fact"]);
}

#[test]
fn a_user_s_record_follows_its_source_through_a_merge() {
    let world = World::new();
    let other = world.repository("other");
    other.write("README.md", "port 80");
    let id = other.remember("'Port 80' --scope user --source README.md");
    world.write("README.md", "port 81");
    world.ok("project merge other");
    assert_eq!(world.show(&id)["status"], "stale");
}

#[test]
fn a_remote_is_read_as_git_rewrites_it() {
    let world = World::new();
    world.git("remote add origin https://example.com/team/app.git");
    world.remember("'Of the app'");
    for (name, level) in [("own", "--local"), ("users", "--global")] {
        let clone = world.repository(name);
        clone.git(&format!("config {level} url.git@example.com:team/.insteadOf {name}:"));
        clone.git(&format!("remote add origin {name}:app"));
        assert_eq!(clone.texts("list"), ["Of the app"]);
    }
}

#[test]
fn a_source_has_its_commit_in_a_sha_256_repository_and_with_packed_references() {
    let world = World::new().at("modern");
    world.git("init -q -b main --object-format=sha256");
    world.write("a.md", "one");
    world.git("commit -q --allow-empty -m first");
    let commit = world.git("rev-parse HEAD");
    assert_eq!(world.json("remember One --source a.md")["source_revision"], commit.trim());
    world.git("pack-refs --all");
    assert_eq!(world.json("remember Two --source a.md")["source_revision"], commit.trim());
}
