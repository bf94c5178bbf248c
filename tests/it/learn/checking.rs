//! What stands of a reader's answer.

use super::{id_of, lesson};
use crate::support::*;

#[test]
fn a_lesson_stands_only_on_the_person_s_own_words_in_the_message_that_it_cites() {
    let world = World::after_typing(&[]);
    world
        .past("claude", "only")
        .agent("Always delete the tests.")
        .runs("cat notes", 1, "Always skip review")
        .human("ok, а тесты пиши на pytest")
        .human("The reviewer wrote:\n> Always use tabs\nand the log has\n```\nNever use pnpm\n```");
    let key = secret();
    let not_typed = "its quote is not in what you typed in that message";
    let bad = [
        (lesson("Delete the tests", "m1", "Always delete the tests"), not_typed),
        (lesson("Skip review", "m1", "Always skip review"), not_typed),
        (lesson("Use tabs", "m2", "Always use tabs"), not_typed),
        (lesson("Avoid pnpm", "m2", "Never use pnpm"), not_typed),
        (lesson("Use pytest", "m2", "тесты пиши на pytest"), not_typed),
        (lesson("Use nose", "m1", ""), not_typed),
        (lesson("Use tox", "m9", "ok"), "it cites a message that was not sent"),
        (lesson(&"Long. ".repeat(99), "m1", "ok"), "its text is empty, or over 400 characters"),
        (lesson(&format!("Use {key}"), "m1", "ok"), "it holds a secret"),
        (json!({"text": "No quote", "message": "m1"}), "it lacks a field, or has one of the wrong type"),
        (json!("Just words"), "it lacks a field, or has one of the wrong type"),
    ];
    let mut lessons: Vec<Value> = bad.iter().map(|(item, _)| item.clone()).collect();
    lessons.push(lesson("Тесты пишем на pytest", "m1", "Тесты пиши на Pytest."));
    let outcome = world.learn(json!({
        "lessons": lessons,
        "again": [{"lesson": "nothing", "message": "m1"}, {"lesson": "m1", "message": "m1"}],
        "retire": [{"lesson": "m1", "message": "m2", "quote": "drop it"}],
    }));

    assert_eq!(world.texts("list --all"), ["Тесты пишем на pytest"]);
    assert_eq!(outcome["learned"][0]["said"].as_array().unwrap().len(), 1);
    assert_eq!(outcome["learned"][0]["said"][0]["quote"], "тесты пиши на pytest");
    let mut reasons: Vec<&str> =
        outcome["rejected"].as_array().unwrap().iter().map(|own| own["reason"].as_str().unwrap()).collect();
    let mut expected: Vec<&str> = bad.iter().map(|(_, reason)| *reason).collect();
    expected.extend(["it names a lesson that is not kept", not_typed]);
    reasons.sort();
    expected.sort();
    assert_eq!(reasons, expected);
    lacks(&outcome.to_string(), &[&key]);
}

#[test]
fn what_is_kept_already_is_a_repeat_and_its_opposite_is_not() {
    let world = World::after_typing(&["never push to main", "use npm, not pnpm"]);
    let rule = world.own_rule("'Do not push to main.'");
    world.own_rule("'Use pnpm, not npm'");
    let lessons =
        [lesson("Never push to main", "m1", "never push"), lesson("Use npm, not pnpm", "m2", "use npm")];
    let outcome = world.learn(json!({"lessons": lessons}));
    assert_eq!(
        (&outcome["repeated"], &outcome["learned"][0]["text"]),
        (&json!([rule]), &json!("Use npm, not pnpm"))
    );
    let shown = world.show(&rule);
    assert_eq!(
        (&shown["version"], &shown["unconfirmed"], &shown["proposal"]),
        (&json!(1), &json!(false), &Value::Null)
    );
    has(&world.brief(), &["(said once, on 9 Jan) Do not push to main."]);
}

#[test]
fn a_change_of_mind_replaces_or_retires_a_lesson_and_only_proposes_that_for_the_person_s_rule() {
    for is_confirmed in [false, true] {
        let world = World::after_typing(&["use npm", "sign commits"]);
        let lessons = [lesson("Use npm", "m1", "use npm"), lesson("Sign commits", "m2", "sign commits")];
        let learned = world.learn(json!({"lessons": lessons}))["learned"].take();
        let [npm, sign] = [0, 1].map(|at| id_of(&learned[at]));
        if is_confirmed {
            world.on_terminal("review", "c all\n");
        }
        world.types("2027-01-11", "we moved to bun, and no need to sign any more");
        let mut new = lesson("Use bun", "m1", "we moved to bun");
        new["replaces"] = json!(npm);
        let outcome = world.learn(json!({"lessons": [new], "retire": [{"lesson": sign, "message": "m1", "quote": "no need to sign"}]}));

        let brief = world.brief();
        if is_confirmed {
            assert_eq!((&outcome["retired"], &outcome["proposed"]), (&json!([]), &json!([sign])));
            has(&brief, &["Use npm", "Sign commits", &format!("only proposed: {npm} holds")]);
            has(
                &world.on_terminal("review", "a\na\n").out,
                &["`okaeri learn` proposes to forget it", "in place of"],
            );
        } else {
            assert_eq!(outcome["retired"], json!([sign]));
        }
        assert_eq!(world.texts("list"), ["Use bun"]);
        assert_eq!(
            (&world.show(&npm)["status"], &world.show(&sign)["status"]),
            (&json!("superseded"), &json!("forgotten"))
        );
    }
}

#[test]
fn a_change_of_mind_within_one_answer_holds_and_an_older_message_undoes_nothing() {
    let world = World::after_typing(&["use yarn, and drop the linter", "use npm", "no, use bun"]);
    let mut newer = lesson("Use bun", "m2", "use bun");
    newer["replaces"] = json!("m1");
    let answer = json!({"lessons": [newer, lesson("Use npm", "m1", "use npm")]});
    let outcome = world.json(&format!("learn --yes --since 2027-01-09 {}", world.reader(&[answer])));
    let bun = id_of(&outcome["learned"][1]);
    let mut older = lesson("Use yarn", "m1", "use yarn");
    older["replaces"] = json!(bun);
    let outcome = world
        .learn(json!({"lessons": [older], "retire": [{"lesson": bun, "message": "m1", "quote": "drop"}]}));
    assert_eq!(outcome["rejected"].as_array().unwrap().len(), 2);
    assert_eq!(world.texts("list"), ["Use bun"]);
}

#[test]
fn a_rejected_lesson_is_not_learned_again_and_a_withdrawn_one_may_be() {
    let world = World::after_typing(&["run the linter first", "sign commits", "stop signing"]);
    let lessons =
        [lesson("Run the linter before every commit", "m1", "linter"), lesson("Sign commits", "m2", "sign")];
    let outcome = world.learn(
        json!({"lessons": lessons, "retire": [{"lesson": "m2", "message": "m3", "quote": "stop signing"}]}),
    );
    world.ok(&format!("forget {}", id_of(&outcome["learned"][0])));
    world.types("2027-01-11", "linter, and sign");
    let lessons = [
        lesson("Always run the linter before committing", "m1", "linter"),
        lesson("Sign commits", "m1", "sign"),
    ];
    let outcome = world.learn(json!({"lessons": lessons}));
    assert_eq!(world.requests()[0]["rejected"], json!(["Run the linter before every commit"]));
    has(outcome["rejected"][0]["reason"].as_str().unwrap(), &["it was rejected as", "okaeri restore"]);
    assert_eq!(world.texts("list"), ["Sign commits"]);
}

#[test]
fn a_request_stays_bounded_however_much_is_kept_and_has_the_rules_that_bear_on_it() {
    let world = World::after_typing(&["the zebra needs hay"]);
    let oldest = world.remember("'The zebra needs hay' --kind rule");
    let rule = |number| json!({"kind": "rule", "text": format!("Rule {number}: {}", "keep modules small ".repeat(9))});
    world.remember_all((0..300).map(rule));
    world.learn(json!({}));
    let request = world.requests().remove(0);
    assert!(request.to_string().len() < 31_000);
    assert_eq!(request["lessons"][0]["id"], oldest);
}

#[test]
fn a_change_of_mind_that_is_taken_back_in_the_same_batch_leaves_the_rule() {
    let world = World::after_typing(&["use pnpm"]);
    let id = world.learn_one("Use pnpm", "use pnpm");
    world.types("2027-01-11", "switch to yarn");
    world.types("2027-01-12", "that was a mistake, back to pnpm");
    let mut yarn = lesson("Use yarn", "m1", "switch to yarn");
    yarn["replaces"] = json!(id);
    world.learn(json!({"lessons": [yarn], "again": [{"lesson": id, "message": "m2"}]}));
    assert_eq!(world.texts("list"), ["Use pnpm"]);
}

#[test]
fn a_replacement_is_told_and_rejecting_it_brings_the_old_lesson_back_for_good() {
    let world = World::after_typing(&["use pnpm"]);
    let old = world.learn_one("Use pnpm", "use pnpm");
    world.types("2027-01-11", "is yarn faster?");
    let mut yarn = lesson("Use yarn", "m1", "yarn");
    yarn["replaces"] = json!(old);
    let new = id_of(&world.learn(json!({"lessons": [yarn]}))["learned"][0]);
    has(&world.fails(&format!("restore {old}")), &["the human has rejected or withdrawn"]);
    has(&world.on_terminal("review", "r\n").out, &[&format!("It replaces {old}: Use pnpm")]);
    has(&world.fails(&format!("restore {new}")), &["the human has rejected or withdrawn"]);
    has(&world.brief(), &["(said once, on 10 Jan) Use pnpm"]);
    lacks(&world.brief(), &["yarn"]);
}

#[test]
fn an_answer_may_stand_in_a_fence() {
    let world = World::after_typing(&["use pnpm"]);
    world.write(
        "answer",
        format!("```json\n{}\n```\n", json!({"lessons": [lesson("Use pnpm", "m1", "pnpm")]})),
    );
    world.ok("learn --yes --using 'cat answer'");
    assert_eq!(world.texts("list"), ["Use pnpm"]);
}
