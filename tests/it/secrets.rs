//! A secret that comes in by any door is in no file and in no output.

use crate::support::*;

#[test]
fn a_secret_in_what_hooks_are_given_is_kept_nowhere() {
    let (world, key) = (World::new(), secret());
    world.remember("'The staging gateway listens on port 8443'");
    let asked = format!("Which port does the staging gateway listen on for {key}?");
    let mut output = String::new();
    for client in CLIENTS {
        let session = world.session(client);
        output += &session.stop(&asked);
        output += &session.next_turn().ask(&[question(&asked, &[&key, "443"])]);
        session.answer(&question(&asked, &[&key, "443"]), &key);
        output += &session.prompt("recall", &asked);
        output += &session.send(
            "answer",
            "UserPromptSubmit",
            json!({"cwd": format!("/{key}"), "session_id": null}),
        );
    }
    let summary = json!({"compact_summary": format!("<summary>We deploy with {key}</summary>")});
    world.session("claude").send("post-compact", "PostCompact-auto", summary);
    let input = json!({"tool_input": {"questions": [{"title": asked, "options": [key]}]}});
    output += &world.session("codex").send("answer", "PostToolUse-request_user_input_async", input);
    let broken = feed(world.command(&program("okaeri-first")), format!("{{\"a\": {key}}}").as_bytes());
    output += &(broken.out + &broken.err + &world.run("doctor").out + &world.ok("log") + &world.ok("list"));
    has(&output, &["8443", "We deploy with [REDACTED:github-token]"]);
    lacks(&output, &[&key]);
    world.assert_nowhere_on_disk(&key);
}

#[test]
fn an_import_repeats_no_secret_from_a_note_a_name_or_a_bad_line() {
    let (world, key) = (World::new(), secret());
    world.write(format!("../notes/{key}.md"), format!("---\ntags: [{key}\n---\nWe deploy with {key}\n"));
    world.write("../lines.jsonl", format!("{{\"text\": \"x\", \"kind\": \"{key}\", \"{key}\": 1}}\n{key}\n"));
    for command in [
        "import ../notes --dry-run",
        "import ../notes",
        "--json import ../notes",
        "remember --jsonl ../lines.jsonl",
    ] {
        let done = world.run(command);
        lacks(&(done.out + &done.err), &[&key]);
    }
    has(&world.ok("list"), &["We deploy with"]);
    world.assert_nowhere_on_disk(&key);
}

#[test]
fn a_password_typed_in_reply_to_a_request_for_one_is_kept_nowhere() {
    for client in CLIENTS {
        let world = World::new();
        let session = world.session(client);
        session.start("startup");
        for (said, reply) in [
            ("Which commit should I release?", "4f9a2c1"),
            ("Where is the database password stored?", "vault-eu-2"),
            ("Скажите пароль от стенда.", "Вот: Zq7x!mir, и начни с миграций"),
            ("The dump is ready. Can you type the password of the staging store?", "marzipan"),
        ] {
            session.agent(said);
            session.stop(said);
            session.human(reply);
        }
        assert_eq!(session.prompt("answer", "marzipan"), "", "the agent is not prompted to save it");
        session.pre_compact();
        let shown = session.start("compact") + &world.brief() + &world.texts("list").concat();
        has(
            &shown,
            &["4f9a2c1", "vault-eu-2", "Вот: [REDACTED:credential], и начни с миграций", "Last session"],
        );
        for password in ["Zq7x", "marzipan"] {
            lacks(&shown, &[password]);
            world.assert_nowhere_on_disk(password);
        }
    }
}
