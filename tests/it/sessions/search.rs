//! Finding a session.

use super::NONE;
use crate::support::*;

fn history() -> World {
    let world = World::new();
    world
        .past("claude", "russian")
        .at("2027-01-02")
        .human("Миграции падают на стенде")
        .agent("Исправил блокировку таблиц.");
    world
        .past("codex", "error")
        .at("2027-01-04")
        .human("The tests are failing")
        .runs("npm test", 1, "TypeError: Cannot read properties of undefined (reading 'map')")
        .edits("src/cart/total.ts");
    world
        .past("claude", "names")
        .at("2027-01-06")
        .human("Why is parseInvoiceDate slow?")
        .agent("It rereads config/locale_table.yaml; I cannot map undefined properties to a read.")
        .edits("src/invoice.ts");
    world.repository("other").past("claude", "elsewhere").human("The tests are failing here too");
    world
}

#[test]
fn words_names_paths_errors_and_phrases_are_found() {
    let world = history();
    for (query, expected) in [
        ("миграция упала", &["russian"][..]),
        ("исправление блокировок", &["russian"]),
        ("failed test", &["error"]),
        ("parseInvoiceDate", &["names"]),
        ("parse_invoice_date", &["names"]),
        ("parseOrderDate", &[]),
        ("locale_table.yaml", &["names"]),
        ("src/cart/total.ts", &["error"]),
        ("'Cannot read properties of undefined'", &["error", "names"]),
        ("'\"properties of undefined\"'", &["error"]),
        ("'«на стенде»'", &["russian"]),
        ("'\"undefined of properties\" tests'", &[]),
        ("'zebra* OR (NEAR'", &[]),
    ] {
        assert_eq!(world.sessions(&format!("search {query}")), expected, "{query}");
    }
    has(&world.fails("sessions search ?"), &["no words"]);
}

#[test]
fn filters_narrow_a_list_and_a_search() {
    let world = history();
    for (arguments, expected) in [
        ("", &["names", "error", "russian"][..]),
        ("list --all-projects --limit 2", &["elsewhere", "names"]),
        ("--client codex", &["error"]),
        ("--since 2027-01-04", &["names", "error"]),
        ("--since 1w", &["names"]),
        ("--file src/invoice.ts", &["names"]),
        ("--file src", &["names", "error"]),
        ("--file total.ts", &["error"]),
        ("--file config/locale_table.yaml", &[]),
        ("search undefined --speaker tool", &["error"]),
        ("search undefined --speaker agent", &["names"]),
        ("search undefined --file src/cart", &["error"]),
        ("search too here failing --all-projects --client claude", &["elsewhere"]),
    ] {
        assert_eq!(world.sessions(arguments), expected, "{arguments}");
    }
    assert_eq!(world.at("app/src").sessions("--file ./invoice.ts"), ["names"]);
    has(&world.fails("sessions --since someday"), &["someday"]);
    has(&world.run("sessions search zebra").err, &["--all-projects"]);
}

#[test]
fn a_hit_shows_its_words_in_context_and_how_to_resume() {
    let world = World::new();
    let long = format!(
        "{}The checksum was computed twice. {}",
        "Filler goes first. ".repeat(200),
        "More follows. ".repeat(200)
    );
    world.past("codex", "0199aaaa-bbbb").human("Look at the invoices").agent(&long);
    let out = world.ok("sessions search checksums");
    has(
        &out,
        &[
            "0199aaaa ",
            "2027-01-10",
            "codex",
            "main",
            "2 agent",
            "The checksum was computed twice",
            "codex resume 0199aaaa-bbbb",
        ],
    );
    assert!(out.len() < 500, "{out}");
    let found = world.json("sessions search checksums")[0]["matches"][0].take();
    assert_eq!((&found["turn"], &found["speaker"]), (&json!(2), &json!("agent")));
    has(found["text"].as_str().unwrap(), &["checksum"]);
}

#[test]
fn words_together_beat_words_apart_and_the_newer_of_equals_comes_first() {
    let world = World::new();
    for (id, day) in [("older", "2027-01-02"), ("newer", "2027-01-04")] {
        world
            .past("claude", id)
            .at(day)
            .human("Hello")
            .agent("Hi")
            .human("Hm")
            .agent("The webhook timeout is short");
    }
    world
        .past("claude", "apart")
        .human("The webhook is")
        .agent("Hi")
        .human("Hm")
        .agent("The timeout is short");
    assert_eq!(world.sessions("search webhook timeout"), ["newer", "older", "apart"]);
    assert_eq!(world.sessions("search webhook --limit 0"), NONE);
}
