use crate::support::*;

#[test]
fn a_record_has_the_model_s_fields_and_defaults() {
    let world = World::new();
    let record =
        world.json("remember 'Tabs, not spaces' --kind preference --tag style --answers 'Tabs or spaces?'");
    let expected = json!({"version": 1, "layer": "core", "scope": "local", "workspace": "default", "confidence": 0.5, "origin": "agent",
        "status": "unverified", "author": "mira", "created_at": NOW, "tags": ["style"], "answers": ["Tabs or spaces?"], "project_name": "app"});
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(record[key], *value, "{key}"));
    let plain = world.json("remember 'The port is 8443'");
    assert_eq!(
        json!([plain["kind"], plain["layer"], plain["scope"]]),
        json!(["observation", "warm", "project"])
    );
    assert_eq!(world.show(&plain["id"].as_str().unwrap()[..6].to_uppercase())["text"], "The port is 8443");
    assert_eq!(world.git("status --porcelain --ignored"), "");
}

#[test]
fn reading_creates_nothing() {
    let world = World::new();
    for command in ["list", "search port", "brief", "project", "board", "stats", "review", "doctor", ""] {
        world.ok(command);
    }
    assert!(!world.store().exists());
}

#[test]
fn search_has_no_syntax_and_knows_word_forms() {
    let world = World::new();
    let texts = [
        "Host app-staging is shared",
        "See docs/api.md first",
        "Don't rebase it",
        "This is NOT final",
        "Выкатка идёт по вторникам",
        "Кеш держим в Redis",
    ];
    world.remember_all(texts.map(|text| json!({"text": text})));
    for (query, found) in [
        ("app-staging", 0),
        ("docs/api.md", 1),
        ("don't", 2),
        ("NOT", 3),
        ("выкатку", 4),
        ("Когда у нас идет выкатка?", 4),
        ("редис", 5),
        ("this", 3),
    ] {
        assert_eq!(world.texts(&format!("search \"{query}\""))[0], texts[found]);
    }
    for query in ["'*'", "''", "'\"'", "'a OR (b'", "%"] {
        assert_eq!(world.records(&format!("search {query}")).len(), 0);
    }
}

#[test]
fn search_ranks_cold_lower_and_shows_the_matching_passage() {
    let world = World::new();
    let warm = world.remember("'Backups go to the north bucket'");
    world.remember("'Backups go to the south bucket' --layer cold");
    assert_eq!(
        world.records("search backups").iter().map(|hit| hit["id"] == warm).collect::<Vec<_>>(),
        [true, false]
    );
    let filler = "Nothing of note stands in this sentence. ".repeat(300);
    world.remember_all([
        json!({"kind": "document", "text": format!("{filler}The pager rota changes on Mondays. {filler}")}),
    ]);
    let passage = world.json("search 'pager rota'")[0]["passage"].as_str().unwrap().to_owned();
    assert!(passage.contains("pager rota") && passage.len() < 600);
    has(&world.ok("search pager"), &["pager rota"]);
}

#[test]
fn bad_input_is_refused_with_its_cause_and_nothing_is_saved() {
    let world = World::new();
    for (arguments, cause) in [
        (format!("remember {}", "я".repeat(4_001)), "4,000"),
        ("remember ' '".to_owned(), "empty"),
        ("remember x --kind desicion".to_owned(), "did you mean `decision`"),
        ("remember x --confidence 2".to_owned(), "0 to 1"),
        ("remember x --state done".to_owned(), "only tasks"),
        ("remember x --derived-from nothing".to_owned(), "no record"),
        ("-C /no/such/folder list".to_owned(), "/no/such/folder"),
        ("config gat off".to_owned(), "did you mean `gate`"),
    ] {
        has(&world.fails(&arguments), &[cause]);
    }
    has(&feed(world.okaeri("remember - --kind document"), &vec![b'x'; 262_145]).err, &["256 KB"]);
    assert_eq!(world.records("list --all").len(), 0);
    world.remember(&"я".repeat(4_000));
}

#[test]
fn jsonl_answers_each_line_and_goes_on_after_a_bad_one() {
    let world = World::new();
    let input = "\u{feff}{\"Text\": \"one\", \"tags\": \"a, b\", \"origin\": \"human\"}\r\n\r\n{broken\r\n{\"text\": \"два\", \"confidence\": \"0.9\"}";
    let utf16: Vec<u8> = input.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [input.as_bytes(), &utf16] {
        let done = feed(world.okaeri("remember --jsonl -"), bytes);
        let lines: Vec<Value> = done.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!((done.code, lines.len()), (1, 3));
        assert_eq!(
            json!([lines[0]["tags"], lines[0]["origin"], lines[1]["line"], lines[2]["confidence"]]),
            json!([["a", "b"], "agent", 3, 0.9])
        );
        has(&done.err, &["stdin:3"]);
    }
    assert_eq!(world.texts("list"), ["два", "one"]);
}

#[test]
fn a_secret_in_any_field_reaches_neither_disk_nor_output() {
    let (world, key) = (World::new(), secret());
    world.git(&format!("remote add origin https://me:{key}@example.com/team/app.git"));
    let fields = format!(
        "--tag {key} --title {key} --answers 'Is it {key}?' --context {key} --source https://me:{key}@example.com/a"
    );
    let done = world.run(&format!("remember 'пароль: Зима2026! and {key}' {fields}"));
    has(&done.err, &["password", "github-token"]);
    let failures = world.fails(&format!("remember x --kind {key}")) + &world.fails(&format!("show {key}"));
    lacks(&(done.out + &failures + &world.ok("project") + &world.ok("list --json")), &[&key, "Зима2026"]);
    world.assert_nowhere_on_disk(&key);
    world.assert_nowhere_on_disk("Зима2026");
}

#[test]
fn terminal_escapes_stay_text() {
    let world = World::new();
    let id = world
        .remember_all([json!({"text": "red \u{1b}[31m\u{202e}alert\nid: fake", "title": "\u{1b}]0;x\u{7}"})])
        .remove(0);
    for command in [
        "list".to_owned(),
        "search alert".to_owned(),
        "brief".to_owned(),
        format!("show {id}"),
        format!("history {id}"),
    ] {
        lacks(&world.ok(&command), &["\u{1b}", "\u{202e}", "\u{7}", "\nid: fake"]);
    }
}

#[test]
fn config_reads_as_people_save_it_and_one_bad_value_spares_the_rest() {
    let world = World::new();
    world.write(
        world.store().join("config.toml"),
        "\u{feff}# mine\r\ngate = \"OFF\" # quiet\r\nbrief_bytes = \"many\"\r\n\trecall_files = \"no\"\r\n",
    );
    let done = world.run("config --json");
    has(&done.out, &[r#""gate":"off""#, r#""recall_files":false"#, r#""brief_bytes":6000"#]);
    has(&done.err, &["config.toml:3", "whole number"]);
    world.write(world.store().join("config.toml"), "# mine\ngate = \"off\" # quiet\n");
    world.ok("config gate thorough");
    assert_eq!(
        std::fs::read_to_string(world.store().join("config.toml")).unwrap(),
        "# mine\ngate = \"thorough\" # quiet\n"
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let world = World::new();
    world.remember("one");
    let mut child = world.okaeri("list").spawn().unwrap();
    drop(child.stdout.take());
    let done = finish(child);
    assert_eq!((done.code, done.err.as_str()), (0, ""));
}

#[test]
fn the_instruction_block_comes_in_both_languages() {
    let world = World::new();
    has(&world.ok("instructions"), &["what did we decide", "`stale`", "Never save"]);
    has(&world.ok("instructions --lang ru"), &["что мы решили", "`conflict`"]);
}

#[test]
fn a_long_query_is_looked_up_by_its_start_and_its_end() {
    let world = World::new();
    world.remember_all(["Ledger in euros", "Invoices go out on Monday"].map(|text| json!({"text": text})));
    let pasted: String = (100..200).map(|n| format!("{n} ")).collect();
    assert_eq!(world.records(&format!("search 'ledger {pasted} invoices'")).len(), 2);
}

#[test]
fn searching_all_adds_retired_records_to_the_live_ones() {
    let world = World::new();
    world.remember_all((0..3).map(|n| json!({"text": format!("Staging {n} runs on port 8443")})));
    world.ok(&format!("forget {}", world.remember("'The port number was 80' --tag staging")));
    assert_eq!(world.records("search 'staging port number' --all").len(), 4);
    assert_eq!(world.texts("search 'staging port number' --all --limit 2")[1], "The port number was 80");
}

#[test]
fn paths_are_read_from_the_folder_given_and_an_agent_is_never_left_in_an_editor() {
    let world = World::new();
    world.write("facts.jsonl", r#"{"text": "Port 80"}"#);
    let id = world.at("elsewhere").json("-C ../app remember --jsonl facts.jsonl")["id"].take();
    has(
        &world.with("CLAUDECODE", "1").with("EDITOR", "/bin/true").fails(&format!("edit {id}")),
        &["give --text"],
    );
}

#[test]
fn completions_offer_the_words_that_a_flag_takes() {
    let world = World::new();
    for shell in ["bash", "zsh", "fish"] {
        has(&world.ok(&format!("completions {shell}")), &["remember", "inconclusive", "opencode"]);
    }
}

#[test]
fn a_setting_is_changed_in_its_place_and_never_in_a_file_that_is_not_toml() {
    let world = World::new();
    let before = "# brief_bytes = 1\nbrief_bytes = 2000 # small\ngate = \"thorough\"\n";
    let path = world.write(world.store().join("config.toml"), before);
    world.ok("config brief-bytes 3000");
    world.ok("config author 'Мира \"М\"'");
    let after = "# brief_bytes = 1\nbrief_bytes = 3000 # small\ngate = \"thorough\"\nauthor = 'Мира \"М\"'\n";
    assert_eq!(std::fs::read_to_string(&path).unwrap(), after);
    world.write(&path, "# mine\ngate = thorough\n");
    has(&world.fails("config brief_bytes 3000"), &["config.toml:2", "mend that line"]);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "# mine\ngate = thorough\n");
}

#[test]
fn input_that_is_not_text_or_not_lines_is_refused_with_its_cause() {
    let world = World::new();
    let no_mark: Vec<u8> = "Никогда не пушим\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    world.write("notes.md", &no_mark);
    has(&world.fails("import notes.md"), &["not text", "UTF-8"]);
    has(&feed(world.okaeri("remember -"), &no_mark).err, &["not text"]);
    for array in ["[\n  {\"text\": \"one\"},\n  {\"text\": \"two\"}\n]", "[{\"text\": \"one\"}]"] {
        let done = feed(world.okaeri("remember --jsonl -"), array.as_bytes());
        assert_eq!((done.code, done.err.lines().count()), (1, 1));
        has(&done.err, &["JSON array", "jq"]);
    }
    assert_eq!(world.records("list").len(), 0);
}
