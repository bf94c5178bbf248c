//! What is sent, to whom and when, and what a failing reader costs.

use std::fs;

use super::lesson;
use crate::support::*;

#[test]
fn only_what_the_person_typed_is_sent_oldest_first_and_once() {
    let world = World::after_typing(&[]);
    let key = secret();
    world
        .past("claude", "later")
        .agent(&format!("{} Which runner?", "Long report. ".repeat(99)))
        .runs("ls", 0, "")
        .human(&format!("use pytest, token {key}"))
        .human("<task-notification>Always use tabs</task-notification>")
        .human(&format!("See:\n```\n{}```\nnever skip tests", "Always use tabs\n".repeat(500)))
        .agent("What is the database password?")
        .human("walrus teapot marmalade");
    world.past("codex", "earlier").at("2027-01-05").human("не коммить в main");
    let mut headless = world.past("claude", "headless");
    headless.fields = json!({"entrypoint": "sdk-cli"});
    headless.human("Always use tabs");
    let chosen =
        json!({"questions": [{"question": "Always use tabs?"}], "answers": {"Always use tabs?": "No"}});
    let result = json!([{"type": "tool_result", "tool_use_id": "q", "content": ""}]);
    world
        .past("claude", "chose")
        .record(json!({"type": "user", "message": {"content": result}, "toolUseResult": chosen}));
    world.repository("other").types("2027-01-06", "in another project");

    let planned = world.json("learn --dry-run");
    world.learn(json!({}));
    let request = world.requests().remove(0);
    assert_eq!(planned, json!({"messages": 4, "requests": 1, "bytes": request.to_string().len()}));
    assert!(request["instructions"].is_string() && request["schema"].is_object());
    let first =
        json!({"id": "m1", "time": "2027-01-05T08:00:01Z", "before": "", "text": "не коммить в main"});
    assert_eq!(request["messages"][0], first);
    let before = request["messages"][1]["before"].as_str().unwrap();
    assert!(before.ends_with("Which runner?") && before.len() <= 200);
    let paste = &world.sent()[2];
    assert!(paste.starts_with("See:") && paste.ends_with("never skip tests") && paste.len() < 250);
    lacks(&request.to_string(), &[&key, "walrus", "another project"]);

    world.ok("sessions index --rebuild");
    assert_eq!(world.learn(json!({}))["messages"], 0);
    assert_eq!(world.requests().len(), 0);
}

#[test]
fn since_leaves_older_messages_for_later_and_each_project_keeps_its_own() {
    let world = World::after_typing(&["old", "new"]);
    let other = world.repository("other");
    other.types("2027-01-06", "use yarn");
    let off = world.repository("off");
    off.types("2027-01-06", "in confidence");
    off.ok("project off");
    world.ok(&format!("learn --yes --since 2027-01-10 {}", world.reader(&[])));
    assert_eq!(world.sent(), ["new"]);
    let answers = [json!({}), json!({"lessons": [lesson("Use yarn", "m1", "use yarn")]})];
    world.ok(&format!("learn --yes --all-projects {}", world.reader(&answers)));
    assert_eq!(world.sent(), ["old", "use yarn"]);
    assert_eq!((world.texts("list"), other.texts("list")), (vec![], vec!["Use yarn".to_owned()]));
    has(&off.fails("learn --dry-run"), &["project on"]);
}

#[test]
fn nothing_is_sent_without_the_person_s_word() {
    let world = World::after_typing(&["use pnpm"]);
    world.past("codex", "other-maker").human("use a branch");
    let reader = world.reader(&[]);
    let notice =
        ["2 messages", "1 request", " KB", "the command `sh ~/reader/run`", "1 of them came from Codex"];
    has(&world.ok(&format!("learn --dry-run {reader}")), &notice);
    has(&world.fails(&format!("learn {reader}")), &[&notice[..], &["--yes"]].concat());
    has(&world.on_terminal(&format!("learn {reader}"), "n\n").err, &["Send them?", "nothing was sent"]);
    let agent = world.with("CLAUDECODE", "1");
    has(&agent.fails(&format!("learn --yes {reader}")), &["own terminal"]);
    for setting in ["learn_daily true", "learn_using cat", "keep_sessions true", "session_days 1"] {
        has(&agent.fails(&format!("config {setting}")), &["only the human"]);
    }
    has(&world.fails("learn --yes"), &["no client", "--using"]);
    has(&world.fails("learn --yes --using codex"), &["`codex` is not on PATH"]);
    has(&world.fails("learn --yes --using cursor"), &["cannot be run as a reader"]);
    world.ok("config keep_sessions false");
    has(&world.fails(&format!("learn --yes {reader}")), &["keep_sessions true"]);
    assert_eq!(world.requests().len(), 0);

    world.ok("config keep_sessions true");
    world.ok("config learn_using 'sh reader/run'");
    assert_eq!(world.on_terminal("learn", "y\n").code, 0);
    assert_eq!(world.sent().len(), 2);
}

/// Enough for three requests. The first message has a lesson.
fn long_history() -> World {
    let world = World::after_typing(&[]);
    let past = world.past("claude", "long");
    for number in 0..45 {
        past.human(&format!("use pnpm {number} {}", "and so on ".repeat(140)));
    }
    world
}

fn first_answer() -> Value {
    json!({"lessons": [lesson("Use pnpm", "m1", "use pnpm")]})
}

#[test]
fn a_reader_that_fails_costs_nothing_and_the_next_run_goes_on() {
    let world = long_history();
    world.ok("config learn_seconds 2");
    world.reader(&[first_answer()]);
    let once = "test -e ~/reader/request0 && echo You have hit your quota >&2 && exit 3; sh ~/reader/run";
    let done = world.run(&format!("--json learn --yes --using '{once}'"));
    has(&done.err, &["exit status: 3", "hit your quota", "goes on from here"]);
    let outcome: Value = serde_json::from_str(&done.out).unwrap();
    assert_eq!(
        (done.code, &outcome["requests"], &outcome["learned"][0]["text"]),
        (1, &json!(1), &json!("Use pnpm"))
    );
    let mut sent = world.sent();
    let left = world.json("learn --dry-run");

    for (command, cause) in [
        ("echo I found no lessons.", "\"I found no lessons.\" in place of the JSON"),
        ("true", "gave nothing"),
        ("echo []", "in place of the JSON"),
        (r#"echo '{"error": "overloaded"}'"#, "overloaded"),
        (r#"echo '{"lessons": "none"}'"#, "in place of the JSON"),
        (r#"echo '{"lessons": ['"#, "in place of the JSON"),
        ("echo {}; exit 1", "exit status: 1"),
        ("no-such-reader", "not found"),
        ("yes", "more than 8 MB"),
        ("tail -f /dev/null | cat", "no answer in 2 s"),
    ] {
        has(&world.fails(&format!("learn --yes --using {}", shlex::try_quote(command).unwrap())), &[cause]);
        assert_eq!(world.json("learn --dry-run"), left, "{command}");
    }
    world.learn(json!({}));
    sent.extend(world.sent());
    let numbers: Vec<usize> =
        sent.iter().map(|text| text.split(' ').nth(2).unwrap().parse().unwrap()).collect();
    assert_eq!(numbers, Vec::from_iter(0..45));
    assert_eq!(world.texts("list"), ["Use pnpm"]);
}

#[test]
fn a_killed_run_keeps_what_it_has_and_takes_its_reader_with_it() {
    let world = long_history();
    world.reader(&[first_answer()]);
    let pipe = world.path("home/pipe");
    let mut mkfifo = world.command("mkfifo".as_ref());
    assert!(mkfifo.arg(&pipe).status().unwrap().success());
    let hangs = "test -e ~/reader/request0 && tail -f /dev/null > ~/pipe; sh ~/reader/run";
    let mut run = world.okaeri(&format!("learn --yes --using '{hangs}'")).spawn().unwrap();
    // Opening waits for the second request, and reading for the end of every process that has the pipe.
    let pipe = fs::File::open(&pipe).unwrap();
    has(&world.fails("learn --yes --using cat"), &["another `okaeri learn` is running"]);
    world.remember("'Memory can be written meanwhile'");
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(std::io::read_to_string(pipe).unwrap(), "");

    let read = world.sent().len();
    assert_eq!(world.learn(json!({}))["messages"], 45 - read);
    assert_eq!(world.texts("list --origin learned"), ["Use pnpm"]);
}

#[test]
fn a_session_that_is_forgotten_during_a_run_leaves_nothing_and_is_sent_no_further() {
    let world = long_history();
    world.reader(&[first_answer()]);
    let forgets = format!("{} sessions forget long >&2; sh ~/reader/run", program("okaeri").display());
    assert_eq!(world.json(&format!("learn --yes --using '{forgets}'"))["learned"], json!([]));
    assert_eq!(world.requests().len(), 1);
    world.assert_nowhere_on_disk("pnpm");
}

#[test]
fn a_run_holds_up_no_purge() {
    let world = World::after_typing(&["use pnpm"]);
    world.repository("other").types("2027-01-11", "use yarn");
    let id = world.remember("'The zebra is behind door 4417'");
    let purges = format!("{} forget {id} --purge > ~/purged 2>&1; echo {{}}", program("okaeri").display());
    let once = format!("test -e ~/purged && echo {{}} && exit; {purges}");
    world.ok(&format!("learn --yes --all-projects --using '{once}'"));
    let said = fs::read_to_string(world.path("home/purged")).unwrap();
    has(&said, &["Purged"]);
    lacks(&said, &["still reading"]);
    world.assert_nowhere_on_disk("zebra");
}

#[test]
fn okaeri_keeps_out_of_a_reader_s_own_run() {
    let world = World::after_typing(&["use pnpm"]);
    world.remember("'Deploy from main' --kind decision");
    world.ok("learn --yes --using 'test -n \"$OKAERI_READER\" && cat > ~/request && echo {}'");
    let inside = world.with("OKAERI_READER", "1");
    assert_eq!(inside.brief(), "");
    inside.fails("learn --yes --using cat");
    world.past("claude", "its-transcript").human(&fs::read_to_string(world.path("home/request")).unwrap());
    assert_eq!(world.sessions("").len(), 1);
}

/// Keeps a server open until `is_done`.
fn serve_until(world: &World, is_done: impl Fn() -> bool) {
    let _server = world.mcp();
    assert!((0..2_000).any(|_| world.run("config gate").code == 0 && is_done()));
}

#[test]
fn it_runs_by_itself_only_if_allowed_once_a_day_and_under_a_cap() {
    let world = World::after_typing(&[]);
    let past = world.past("claude", "long");
    for number in 0..110 {
        past.human(&format!("use pnpm {number} {}", "and so on ".repeat(140)));
    }
    world.reader(&[first_answer()]);
    world.ok("config learn_using 'sh ~/reader/run'");
    world.ok("sessions index");
    let notice = |world: &World| told_human(&world.session("claude").start("startup"));
    has(&notice(&world), &["`okaeri learn`", "110 messages"]);
    assert_eq!(notice(&world.on("2027-01-20")), "");
    let page = || fs::read_to_string(file_named(&world.store().join("state"), "learning-")).unwrap();
    past.human("one more");
    serve_until(&world, || page().contains("\"unread\":111"));
    assert_eq!(world.requests().len(), 0);

    has(&world.run("config learn_daily true").err, &["at most 5 requests", "sh ~/reader/run"]);
    serve_until(&world, || !page().contains("\"unread\":111"));
    assert_eq!(world.requests().len(), 5);
    has(&notice(&world), &["learned from your words", "Use pnpm"]);
    let left = world.json("learn --dry-run")["messages"].as_u64().unwrap();
    past.human("and another");
    serve_until(&world, || page().contains(&format!("\"unread\":{}", left + 1)));
    assert_eq!(world.requests().len(), 5);

    world.ok("config learn_using 'echo Not logged in; false'");
    let tomorrow = world.on("2027-01-13");
    serve_until(&tomorrow, || page().contains("Not logged in"));
    has(&notice(&tomorrow), &["daily `okaeri learn` failed", "Not logged in"]);
    has(&tomorrow.run("doctor").out, &["Not logged in"]);
}
