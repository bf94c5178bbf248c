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

#[test]
fn a_credential_goes_from_every_capture_however_it_is_given_and_whoever_repeats_it() {
    let long = format!(
        "{} The password is Tr0ub4dor&3, as before.",
        "I had to ask the other team for it. ".repeat(15)
    );
    for client in CLIENTS {
        for (ask, reply, value) in [
            ("The database wants a password. What is it?", "Tr0ub4dor&3", "Tr0ub4dor&3"),
            ("What is the staging password?", &long, "Tr0ub4dor&3"),
            (
                "Please give me the passphrase of the key.",
                "correct horse battery staple",
                "correct horse battery staple",
            ),
            ("Скажи пароль от стенда.", "синий кит плывёт", "синий кит плывёт"),
            ("Done.", "The staging password is Tr0ub4dor&3", "Tr0ub4dor&3"),
        ] {
            let world = World::new();
            let session = world.session(client);
            session.start("startup");
            session.agent(ask);
            session.stop(ask);
            session.human(reply);
            session.agent(&format!("Connecting with {value} now."));
            let mut shown = session.pre_compact();
            let summary = format!("<summary>They gave {value} for staging.</summary>");
            session.send("post-compact", "PostCompact-auto", json!({"compact_summary": summary}));
            shown += &session.start("compact");

            // Far from the request, and after a snapshot has passed it.
            session.append(format!("{{\"padding\": \"{}\"}}", "x".repeat(600_000)));
            session.human(&format!("Try {value} on production too"));
            session.agent(&format!("{value} was refused."));
            session.answer(&question("Which database should billing use?", &["Postgres"]), "Postgres");
            session.pre_compact();
            shown += &(world.brief() + &world.ok("list --json"));
            has(
                &shown,
                &[
                    "Connecting with [REDACTED:credential] now",
                    "Last reply: [REDACTED:credential] was refused",
                ],
            );
            lacks(&shown, &[value]);
            world.assert_nowhere_on_disk(value);
        }
    }
}

/// Answers a question tool, in the hook and in the transcript.
fn answer_and_compact(world: &World, text: &str, answer: &str, then: &str) {
    let session = world.session("claude");
    let asked = question(text, &["Skip", "Other"]);
    session.answer(&asked, answer);
    let result = json!({"questions": [asked], "answers": {text: answer}});
    let content = json!([{"type": "tool_result", "tool_use_id": "t"}]);
    session.append(
        json!({"type": "user", "message": {"content": content}, "toolUseResult": result}).to_string(),
    );
    session.agent(then);
    session.pre_compact();
}

#[test]
fn an_answer_is_judged_with_its_question() {
    let world = World::new();
    let expired = "The staging password has expired. What is the new password?";
    answer_and_compact(&world, expired, "Tr0ub4dor&3", "Logging in with Tr0ub4dor&3.");
    world.assert_nowhere_on_disk("Tr0ub4dor");
    for (text, answer) in [
        ("Which Node version should I pin?", "22.11"),
        ("Which design tokens package do we use?", "style-dictionary4"),
        ("Which algorithm should hash the passwords?", "Argon2id"),
    ] {
        answer_and_compact(&world, text, answer, "Noted.");
        assert_eq!(world.texts("list --kind answer")[0], answer);
        has(&world.texts("list --tag snapshot")[0], &[&format!("→ {answer}")]);
    }
}

#[test]
fn the_shapes_of_configuration_and_commands_are_redacted_and_show_says_why() {
    let world = World::new();
    for text in ["DB_PASSWORD=correct.horse.battery", "redis-cli -a Zq7xmir9", "creds: admin / Zq7xmir9"] {
        let id = world.remember(&format!("'{text}'"));
        has(&world.ok(&format!("show {id}")), &["[REDACTED:password]", "redacted:", "where a password does"]);
    }
    for text in ["CACHE_KEY=deps-v2-linux", "Login by password: disabled."] {
        assert_eq!(world.json(&format!("remember '{text}'"))["text"], text);
    }
}

#[test]
fn doctor_finds_the_secrets_that_a_store_holds_and_one_command_erases_just_those() {
    let world = World::new();
    let id = world.remember("'The cache takes SOON as its login'");
    world.ok(&format!("edit {id} --text 'The cache is on port 6379'"));
    let session = world.session("claude");
    session.agent("The database wants a WORD. What is it?");
    session.human("marzipan");
    session.pre_compact();
    world.sql("UPDATE bodies SET body = replace(replace(body, 'SOON', 'redis-cli -a Zq7xmir9'), 'WORD', 'password')");
    world.run("doctor --rebuild --fix");
    let doctor = world.run("doctor");
    assert_eq!(doctor.code, 1);
    has(&doctor.out, &["2 records", &format!("{id} (password)"), "--purge-secrets"]);

    world.ok("doctor --purge-secrets");
    world.assert_nowhere_on_disk("Zq7xmir9");
    world.assert_nowhere_on_disk("marzipan");
    assert_eq!(
        world.texts(&format!("history {id}")),
        ["The cache takes redis-cli -a [REDACTED:password] as its login", "The cache is on port 6379"]
    );
    has(&world.ok("doctor --rebuild"), &["already equal"]);
    assert!(world.store().join("backups/daily-2027-01-12.db").exists());
}

#[test]
fn a_password_is_kept_out_whatever_was_asked_and_however_late_it_comes() {
    let world = World::new();
    let session = world.session("claude");
    session.agent("The archive is encrypted. How do I open it?");
    session.human("one sec");
    session.agent("Sure.");
    session.human("sorry, Kv7mq2Lp!x");
    session.agent("Kv7mq2Lp!x worked.");
    session.answer(&question("What should I use for Grafana?", &[]), "admin / Zr4tw8Nb!q");
    session.answer(&question("Which SSH key should I use?", &[]), "~/.ssh/id_ed25519");
    session.answer(&question("Which env var holds the token?", &[]), "GH_DEPLOY_TOKEN");
    session.pre_compact();
    world.remember("'Staging login works with Hd5pu3Wc!m'");
    let kept = world.ok("list --json");
    lacks(&kept, &["Kv7mq2Lp", "Zr4tw8Nb", "Hd5pu3Wc"]);
    has(&kept, &["one sec", "id_ed25519", "GH_DEPLOY_TOKEN"]);
}
