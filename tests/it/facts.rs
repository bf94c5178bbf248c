use okaeri::internals::record::sha256;

use crate::support::*;

#[test]
fn two_texts_under_one_key_conflict_everywhere_until_one_goes() {
    let world = World::new();
    has(&world.fails("remember x --key 'Review Rule'"), &["review.rule"]);
    let npm = world.remember("'Packages come from npm' --key Build.JS.Tool");
    assert_eq!(world.remember("'Packages  come from npm.' --key build.js.tool"), npm);
    let pnpm = world.remember("'We moved to pnpm' --key build.js.tool --workspace web");
    let gate = world.session("claude").stop("Where do packages come from?");
    let (recall, over_mcp) = (
        world.session("claude").prompt("recall", "packages npm"),
        world.mcp().call("search", json!({"query": "packages"})),
    );
    for seen in [
        world.brief(),
        world.ok("search packages"),
        world.ok(&format!("show {npm}")),
        world.ok("list --workspace web"),
        gate,
        recall,
        over_mcp,
    ] {
        has(&seen, &["from npm", "to pnpm", "do not choose"]);
    }
    world.ok(&format!("forget {npm}"));
    assert_eq!(world.show(&pnpm)["status"], "unverified");
    assert_eq!(world.json(&format!("restore {npm}"))["conflicts"][0]["id"], pnpm);
    world.ok(&format!("link {pnpm} supersedes {npm}"));
    assert_eq!(world.records("list --status conflict").len(), 0);
}

#[test]
fn saving_a_fact_again_keeps_what_is_new_about_it() {
    let world = World::new();
    let id = world.remember("'Port 8443' --answers 'Which port?'");
    let again = world.json("remember 'Port 8443' --answers 'Какой порт?'");
    assert_eq!(json!([again["id"], again["answers"]]), json!([id, ["Which port?", "Какой порт?"]]));
}

#[test]
fn a_project_s_fact_overrides_the_user_s_without_conflict() {
    let world = World::new();
    let other = world.repository("other");
    other.remember("'Indent with tabs' --key style.indent --scope user");
    other.remember("'Only there' --scope local");
    assert_eq!(world.json("remember 'Indent with spaces' --key style.indent")["status"], "unverified");
    assert_eq!(
        (world.texts("search indent"), other.texts("search indent")),
        (vec!["Indent with spaces".to_owned()], vec!["Indent with tabs".to_owned()])
    );
    assert_eq!(world.texts("search indent --all"), ["Indent with spaces", "Indent with tabs"]);
    lacks(&world.brief(), &["tabs", "Only there"]);
}

#[test]
fn a_fact_follows_its_source_in_each_worktree() {
    let world = World::new();
    world.write("docs/x.md", "one\ntwo\n");
    world.git("add .");
    world.git("commit -qm docs");
    world.git("worktree add -q ../tree");
    let record = world.at("app/docs").json("remember 'It says one' --source x.md");
    let expected =
        json!(["docs/x.md", sha256(b"one\ntwo\n"), world.git("rev-parse HEAD").trim(), "verified"]);
    assert_eq!(
        json!([record["source_id"], record["source_hash"], record["source_revision"], record["status"]]),
        expected
    );
    let (id, tree) = (record["id"].as_str().unwrap(), world.at("tree"));
    let statuses = || json!([world.show(id)["status"], tree.show(id)["status"]]);
    world.write("docs/x.md", "one\r\ntwo\r\n");
    tree.write("docs/x.md", "one\nsix\n");
    assert_eq!(statuses(), json!(["verified", "stale"]));
    has(&tree.brief(), &["stale: docs/x.md has changed"]);
    tree.ok(&format!("validate {id} --confirm"));
    assert_eq!(statuses(), json!(["verified", "verified"]));
    std::fs::remove_file(world.folder.join("docs/x.md")).unwrap();
    assert_eq!(world.json("validate")[0]["cause"], "docs/x.md is gone");
}

#[test]
fn a_large_source_is_not_hashed_again_while_its_size_and_time_stand() {
    let world = World::new();
    let write = |byte: u8, seconds: u64| {
        let file =
            std::fs::File::options().write(true).open(world.write("big.txt", vec![byte; 100_000])).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds)).unwrap();
    };
    write(b'a', 1_000);
    let id = world.remember("'All a' --source big.txt");
    write(b'b', 1_000);
    assert_eq!(world.show(&id)["status"], "verified");
    write(b'b', 2_000);
    assert_eq!(world.show(&id)["status"], "stale");
}

#[test]
fn a_source_that_cannot_be_checked_says_so_and_takes_the_caller_s_hash() {
    let (world, old, new) = (World::new(), sha256(b"old"), sha256(b"new"));
    has(&world.fails(&format!("remember x --source-hash {old}")), &["source_id"]);
    world.write("../outside.md", "x");
    std::fs::File::create(world.folder.join("huge.bin")).unwrap().set_len((64 << 20) + 1).unwrap();
    for (source, why) in [
        ("../outside.md", "outside the project"),
        ("huge.bin", "64 MB"),
        (".git", "regular file"),
        ("typo.md", "no such file"),
    ] {
        has(&world.run(&format!("remember {source} --source {source}")).err, &["not checked", why]);
    }
    let id =
        world.remember(&format!("'The limit is 5' --source https://example.com/limits --source-hash {old}"));
    let status = |flags: String| world.json(&format!("validate {id} {flags}"))[0]["status"].clone();
    assert_eq!(
        [String::new(), format!("--hash {old}"), format!("--hash {new}"), format!("--hash {new} --confirm")]
            .map(status),
        ["unverified", "verified", "stale", "verified"]
    );
}

#[test]
fn a_summary_inherits_stale_and_conflict_through_any_number_of_steps() {
    let world = World::new();
    world.write("a.md", "one");
    let fact = world.remember("'It says one' --source a.md --key doc.a.value");
    let middle = world.remember(&format!("Middle --derived-from {fact}"));
    let summary = world.remember(&format!("Top --kind summary --derived-from {middle}"));
    world.write("a.md", "two");
    assert_eq!(world.show(&summary)["cause"], format!("it rests on {fact}, and a.md has changed"));
    world.remember("'It says two' --key doc.a.value");
    assert_eq!(world.show(&summary)["status"], "conflict");
}

#[test]
fn forgetting_is_soft_and_touches_only_what_the_caller_sees() {
    let world = World::new();
    let other = world.repository("other");
    let (own, foreign) =
        (world.remember("One --source README.md"), other.remember("Theirs --source README.md"));
    has(&world.fails(&format!("forget {foreign}")), &["no record"]);
    assert_eq!(world.texts("forget --source ./README.md"), ["One"]);
    assert_eq!(
        (world.texts("list").len(), world.texts("search one").len(), other.texts("list").len()),
        (0, 0, 1)
    );
    assert_eq!(world.texts("search one --status forgotten"), ["One"]);
    world.ok(&format!("restore {own}"));
    assert_eq!(world.texts("search one"), ["One"]);
}

#[test]
fn a_purge_leaves_no_trace_in_store_spool_or_backups() {
    let world = World::new();
    let replaced = world.remember("'The old note'");
    let id = world.remember(&format!("'Mrs Quillfeather owes us' --tag zanzibar --supersedes {replaced}"));
    world.ok(&format!("edit {id} --text 'Mrs Marchbanks owes us'"));
    world.sql("PRAGMA user_version = 1000");
    let quoting = world.remember("'Quote: Mrs Marchbanks owes us, it said'");
    assert_eq!(files_under(&world.store().join("backups")).len(), 1);
    let report = world.ok(&format!("forget {id} --purge"));
    has(&report, &[&quoting, "exports", "git history", "transcripts"]);
    world.write(world.store().join("spool/1.json"), "{\"text\": \"Quote: Mrs Marchbanks owes us, it said\"");
    world.ok(&format!("forget {quoting} --purge"));
    ["Quillfeath", "Marchbank", "zanzibar"].iter().for_each(|text| world.assert_nowhere_on_disk(text));
    has(&world.fails(&format!("restore {id}")), &["purged"]);
    assert_eq!(world.show(&replaced)["status"], "superseded");
    has(&world.ok("doctor --rebuild"), &["already equal"]);
}

#[test]
fn an_idempotency_key_returns_the_same_record_or_refuses_other_input() {
    let world = World::new();
    let ids = at_once(6, |_| world.remember("One --idempotency-key k/1"));
    world.ok(&format!("edit {} --text Changed", ids[0]));
    assert!(ids.iter().all(|id| *id == world.remember("One --idempotency-key k/1")));
    has(&world.fails("remember Two --idempotency-key k/1"), &["used with different input"]);
    world.remember("Two --idempotency-key k/1 --workspace web");
    world.repository("other").remember("Two --idempotency-key k/1");
    for key in ["'a b'", "''", "ключ", &"k".repeat(257)] {
        has(&world.fails(&format!("remember x --idempotency-key {key}")), &["printable ASCII"]);
    }
}

#[test]
fn restoring_a_superseded_record_says_what_it_did() {
    let world = World::new();
    let old = world.remember("'Port 80'");
    let new = world.remember(&format!("'Port 8443' --supersedes {old}"));
    let done = world.run(&format!("restore {old}"));
    has(&(done.out + &done.err), &[&format!("Restored {old}"), &format!("{new} no longer supersedes it")]);
}

#[test]
fn saving_a_fact_again_applies_every_field_that_is_given() {
    let world = World::new();
    let id = world.remember("'Use pnpm' --key build.js.tool");
    let again =
        world.json("remember 'Use pnpm' --key build.js.tool --kind rule --confidence 0.9 --context CI");
    let fields = ["id", "outcome", "kind", "layer", "confidence", "context"].map(|field| &again[field]);
    assert_eq!(json!(fields), json!([id, "updated", "rule", "core", 0.9, "CI"]));
}

#[test]
fn restoring_a_version_brings_back_its_text_and_undoes_nothing_else() {
    let world = World::new();
    let old = world.remember("'Port 80'");
    let new = world.remember("'Port 8443'");
    world.ok(&format!("edit {new} --text 'Port 9443' --supersedes {old}"));
    assert_eq!(world.json(&format!("restore {new} --version 1"))["text"], "Port 8443");
    assert_eq!(world.show(&old)["status"], "superseded");

    let task = world.remember("'Rotate the key' --kind task");
    world.ok(&format!("edit {task} --text 'Rotate both keys'"));
    world.ok(&format!("task done {task} --result Rotated"));
    let restored = world.json(&format!("restore {task} --version 1"));
    assert_eq!(
        json!([restored["text"], restored["state"], restored["result"]]),
        json!(["Rotate the key", "done", "Rotated"])
    );
}

#[test]
fn a_purge_that_was_cut_off_says_so_until_it_is_finished() {
    let world = World::new();
    let id = world.remember("'The launch is called Marmalade'");
    world.ok(&format!("forget {id} --purge"));
    // As a process leaves the store that is killed after the purge's commit.
    world.sql(&format!("INSERT INTO marks VALUES ('', 'unscrubbed:{id}', '')"));
    has(&world.fails(&format!("show {id}")), &["has not finished", "doctor --fix"]);
    let doctor = world.run("doctor");
    assert!(doctor.code == 1 && doctor.out.contains(&id));
    world.ok("doctor --fix");
    has(&world.fails(&format!("show {id}")), &["nothing is left"]);
}

#[test]
fn of_many_records_under_one_key_each_names_a_few_and_review_lists_them_once() {
    let world = World::new();
    let ids = world.remember_all((0..40).map(|n| json!({"text": format!("n{n}"), "fact_key": "a.b"})));
    let record = world.show(&ids[0]);
    assert!(record["conflicts"].as_array().unwrap().len() <= 10);
    has(record["cause"].as_str().unwrap(), &["and more under this key"]);
    assert_eq!(world.records("review").len(), 1);
}
