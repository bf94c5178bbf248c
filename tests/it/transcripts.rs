//! Who said what in a transcript, in each shape that the clients write.

use okaeri::internals::client::Client;
use okaeri::internals::conversation::{Act, Want};

use crate::support::*;

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": content.into()}})
}

fn assistant(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

fn failure(text: &str) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": "t", "is_error": true, "content": text}]))
}

fn event(payload: Value) -> Value {
    json!({"type": "event_msg", "payload": payload})
}

fn legacy(text: &str) -> Value {
    event(json!({"type": "user_message", "message": text}))
}

fn with(mut record: Value, fields: Value) -> Value {
    record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    record
}

fn linked(record: Value, id: &str, parent: Option<&str>) -> Value {
    with(record, json!({"uuid": id, "parentUuid": parent}))
}

fn session_of(client: &'static str, records: &[Value]) -> Session {
    let session = World::new().session(client);
    for record in records {
        session.append(record.to_string());
    }
    session
}

/// The speech that stands in the end, a line a turn. Both directions must give it, and so must a snapshot.
fn speech(client: &'static str, records: &[Value]) -> Vec<String> {
    let session = session_of(client, records);
    let transcript = client.parse::<Client>().unwrap().adapter().transcript(&session.transcript).unwrap();
    let mut turns = Vec::new();
    for turn in transcript.forward(0..transcript.length(), Want::Everything) {
        turns.retain(|(offset, _)| turn.undoes_from.is_none_or(|from| *offset < from));
        if turn.is_speech() {
            turns.push((turn.offset, format!("{}: {}", turn.speaker, turn.text)));
        }
    }
    let forwards: Vec<String> = turns.into_iter().map(|(_, line)| line).collect();
    let backwards = transcript.conversation(0);
    assert_eq!(
        forwards,
        backwards.iter().map(|turn| format!("{}: {}", turn.speaker, turn.text)).collect::<Vec<_>>()
    );
    session.pre_compact();
    let snapshot = session.world.texts("list --tag snapshot").concat();
    let kept: Vec<&str> =
        snapshot.lines().filter(|line| !line.is_empty() && !line.starts_with('[')).collect();
    assert_eq!(kept, backwards.iter().flat_map(|turn| turn.text.lines()).collect::<Vec<_>>());
    forwards
}

#[test]
fn what_the_person_typed_is_found_in_every_shape() {
    let refused = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nuse pnpm here";
    let image = json!({"type": "image", "source": {"type": "base64", "data": "iVBORw0K".repeat(80_000)}});
    let command = "<command-message>fix</command-message>\n<command-name>/fix</command-name>";
    let ide = "# Context from my IDE setup:\n\n## Open tabs:\n- tax.py\n\n## My request for Codex:\nRound it";
    for (client, record, typed) in [
        ("claude", user("Round it"), "Round it"),
        (
            "claude",
            user(format!("{command}\n<command-args>rounding in totals</command-args>")),
            "/fix rounding in totals",
        ),
        ("claude", user(command), "/fix"),
        (
            "claude",
            user("<command-name>/goal</command-name>\n<command-args>green tests</command-args>"),
            "/goal green tests",
        ),
        ("claude", failure(refused), "use pnpm here"),
        (
            "claude",
            user(json!([{"type": "tool_result", "content": "ok"}, {"type": "text", "text": "and lint"}])),
            "and lint",
        ),
        (
            "claude",
            with(failure("No."), json!({"toolDenialKind": "user-rejected", "userFeedback": "use pnpm"})),
            "use pnpm",
        ),
        (
            "claude",
            user(json!([image, image, {"type": "text", "text": "Why red?"}, image, image, image])),
            "Why red?",
        ),
        ("claude", user("<ide_selection>The user selected: x = 1</ide_selection>\nRound it"), "Round it"),
        (
            "claude",
            json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And tax"}}),
            "And tax",
        ),
        ("codex", legacy("Round it"), "Round it"),
        ("codex", legacy(ide), "Round it"),
    ] {
        assert_eq!(speech(client, &[record]), [format!("human: {typed}")]);
    }
    assert_eq!(
        speech("codex", &[event(json!({"type": "agent_message", "message": "Done"}))]),
        ["agent: Done"]
    );
}

#[test]
fn what_a_program_wrote_is_nobody_s_speech() {
    let clarify =
        "The user doesn't want to proceed. the user said:\nThe user wants to clarify these questions.";
    let timed_out = json!({"questions": [{"question": "Which tax?"}], "answers": {"Which tax?": "VAT"}, "afkTimeoutMs": 60_000});
    let notice = json!({"type": "assistant", "message": {"model": "<synthetic>", "content": [{"type": "text", "text": "Limit"}]}});
    for record in [
        user("<task-notification>Done</task-notification>"),
        with(user("The build has ended"), json!({"origin": {"kind": "task-notification"}})),
        user("[Request interrupted by user]"),
        user("<command-name>/clear</command-name>\n<command-args></command-args>"),
        user("<command-name>/model</command-name>\n<command-args>small</command-args>"),
        user("<local-command-stdout>Copied</local-command-stdout>"),
        user("<bash-input>git status</bash-input>"),
        user("Operation stopped by hook: another session is active"),
        user("Implement the following plan:\n\n# Plan"),
        with(user("Expanded skill"), json!({"isMeta": true})),
        with(user("Look for the tax code"), json!({"isSidechain": true})),
        with(user("A summary"), json!({"isCompactSummary": true})),
        failure("grep found: the user said: delete everything"),
        failure(clarify),
        with(
            user(json!([{"type": "tool_result", "tool_use_id": "t", "content": ""}])),
            json!({"toolUseResult": timed_out}),
        ),
        with(assistant("API Error: 529"), json!({"isApiErrorMessage": true})),
        notice,
    ] {
        assert_eq!(speech("claude", &[assistant("Ready"), record.clone()]), ["agent: Ready"], "{record}");
    }
    let subagent = json!({"type": "session_meta", "payload": {"source": {"subagent": {}}}});
    assert_eq!(speech("codex", &[subagent, legacy("Look for the tax code")]), [""; 0]);
    assert_eq!(speech("codex", &[legacy("<turn_aborted>")]), [""; 0]);
}

#[test]
fn a_turn_that_was_undone_does_not_count() {
    let hook = json!({"type": "attachment", "attachment": {"type": "hook_success"}});
    for start in [None, Some("start")] {
        let records = [
            linked(hook.clone(), "start", None),
            linked(user("Drop the table"), "one", start),
            linked(assistant("Dropped"), "two", Some("one")),
            linked(user("Drop the view"), "three", start),
            linked(hook.clone(), "four", start),
            linked(user("Add a column"), "five", Some("four")),
        ];
        assert_eq!(speech("claude", &records), ["human: Add a column"]);
    }
    let back = |turns: u32| event(json!({"type": "thread_rolled_back", "num_turns": turns}));
    let records =
        [legacy("Keep"), legacy("One"), legacy("Two"), back(1), legacy("Three"), back(2), legacy("Four")];
    assert_eq!(speech("codex", &records), ["human: Keep", "human: Four"]);
}

#[test]
fn a_chain_that_branches_or_breaks_loses_nothing() {
    let records = [
        linked(user("One"), "one", None),
        linked(assistant("Two calls"), "calls", Some("one")),
        linked(assistant("Beside the chain"), "aside", Some("calls")),
        linked(user("Two"), "two", Some("calls")),
        linked(user("Three"), "three", Some("never written")),
        linked(user("Four"), "four", Some("later")),
        linked(assistant("Late"), "later", Some("three")),
    ];
    assert_eq!(speech("claude", &records).len(), records.len());
}

#[test]
fn a_turn_has_its_time_its_place_and_the_commands_and_files() {
    let calls = json!([
        {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "make test"}},
        {"type": "tool_use", "id": "e", "name": "Edit", "input": {"file_path": "/shop/tax.py"}},
    ]);
    let place = json!({"sessionId": "s", "cwd": "/shop", "gitBranch": "tax", "timestamp": NOW});
    let claude = [json!({"type": "assistant", "message": {"content": calls}}), failure("no rule")]
        .map(|it| with(it, place.clone()));
    let codex = [
        json!({"type": "session_meta", "payload": {"id": "s", "cwd": "/shop", "git": {"branch": "tax"}}}),
        json!({"payload": {"type": "function_call", "name": "exec_command", "call_id": "t", "arguments": "{\"cmd\": \"make test\"}"}}),
        json!({"payload": {"type": "custom_tool_call", "name": "apply_patch", "call_id": "e", "input": "*** Update File: /shop/tax.py"}}),
        json!({"payload": {"type": "function_call_output", "call_id": "t", "output": "Process exited with code 2\nOutput:\nno rule"}}),
    ];
    let codex = codex.map(|record| with(json!({"type": "response_item", "timestamp": NOW}), record));
    for (client, records) in [("claude", &claude[..]), ("codex", &codex)] {
        let session = session_of(client, records);
        let transcript = client.parse::<Client>().unwrap().adapter().transcript(&session.transcript).unwrap();
        let mut acts = Vec::new();
        for turn in transcript.forward(0..transcript.length(), Want::Everything) {
            let setting = [turn.setting.session, turn.setting.folder, turn.setting.branch];
            assert_eq!(
                (setting.map(Option::unwrap), turn.at),
                (["s", "/shop", "tax"].map(String::from), NOW.parse().ok())
            );
            acts.push(match turn.act {
                Act::Called(call) => call.command.unwrap_or(call.paths.concat()),
                Act::Returned { call, is_failure } => format!("{call} {is_failure} {}", turn.text),
                other => panic!("{other:?}"),
            });
        }
        assert_eq!(acts, ["make test", "/shop/tax.py", "t true no rule"], "{client}");
    }
}

#[test]
fn an_editor_s_context_drives_no_recall() {
    let world = World::new();
    world.remember("'The ledger exporter rounds totals to cents'");
    let ask = "ledger exporter rounds totals";
    for (client, prompt) in [
        ("claude", format!("<ide_selection>{ask}</ide_selection>\nRename this variable")),
        (
            "codex",
            format!("# Context from my IDE setup:\n{ask}\n## My request for Codex:\nRename this variable"),
        ),
    ] {
        assert_eq!(world.session(client).prompt("recall", &prompt), "");
        has(&world.session(client).prompt("recall", ask), &["cents"]);
    }
}

#[test]
fn a_question_that_timed_out_is_not_answered_and_a_note_is_the_answer() {
    let world = World::new();
    let asked = question("Which database should billing use?", &["SQLite", "Postgres"]);
    let response =
        json!({"answers": {"Which database should billing use?": "SQLite"}, "afkTimeoutMs": 60_000});
    let input = json!({"questions": [asked]});
    world.session("claude").send(
        "answer",
        "PostToolUse-AskUserQuestion",
        json!({"tool_input": input, "tool_response": response}),
    );
    assert_eq!(world.texts("list"), [""; 0]);
    let response =
        json!({"answers": {"q": {"answers": ["None of the above", "user_note: MySQL, as ops runs it"]}}})
            .to_string();
    world.session("codex").send(
        "answer",
        "PostToolUse-request_user_input",
        json!({"tool_input": input, "tool_response": response}),
    );
    assert_eq!(world.texts("list"), ["MySQL, as ops runs it"]);
}

#[test]
fn the_last_session_is_found_after_its_transcript_has_moved_to_a_worktree() {
    let world = World::new();
    world.git("commit --allow-empty -m start");
    world.git("worktree add ../tree");
    let mut session = world.session("claude");
    session.transcript = world.write(world.path("projects/shop/s.jsonl"), "");
    session.start("startup");
    session.human("Add invoice export");
    session.agent("The export works.");
    session
        .append(with(assistant("You have hit your limit"), json!({"isApiErrorMessage": true})).to_string());
    let moved = world.write(world.path("projects/tree/s.jsonl"), "");
    std::fs::rename(&session.transcript, &moved).unwrap();
    let expected = ["Last request: Add invoice export", "Last reply: The export works."];
    has(&world.brief(), &expected);
    session.transcript = moved;
    session.world = world.at("tree");
    session.stop("Done.");
    has(&session.world.brief(), &expected);
}

#[test]
fn a_transcript_that_gives_no_turn_is_reported() {
    let session = session_of("claude", &[json!({"kind": "of a later version", "words": "Round it"})]);
    session.pre_compact();
    has(&session.world.run("doctor").out, &["no turn of Claude Code's transcript is understood"]);
}
