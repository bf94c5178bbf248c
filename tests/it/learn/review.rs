//! The person's decisions on lessons.

use super::{id_of, lesson};
use crate::support::*;

const TEXTS: [&str; 6] =
    ["Use pnpm", "Squash commits", "Write docs", "Sign tags", "Answer in Russian", "Pin versions"];

/// With the lessons' ids in the order of a review.
fn learned() -> (World, Vec<String>) {
    let world = World::after_typing(&["so"; 6]);
    let lessons: Vec<Value> =
        TEXTS.iter().zip((1..=6).rev()).map(|(text, at)| lesson(text, &format!("m{at}"), "so")).collect();
    world.learn(json!({"lessons": lessons}));
    let ids = world.records("review").iter().map(id_of).collect();
    (world, ids)
}

fn standing(world: &World, id: &str) -> String {
    let record = world.show(id);
    let trust = if record["unconfirmed"] == true { "unconfirmed" } else { "confirmed" };
    let state = if record["status"] == "forgotten" { "forgotten" } else { trust };
    format!("{state} {} {}", record["scope"].as_str().unwrap(), record["text"].as_str().unwrap())
}

#[test]
fn each_lesson_takes_one_key() {
    let (world, ids) = learned();
    let done = world.on_terminal("review", "c\nw\n\nw\nSquash on merge\nr\nwhat\np\ne\ns\n");
    has(
        &done.out,
        &["6 lessons from your words", "You have said this once, on 10 Jan", "That was the last one"],
    );
    has(&done.err, &["the text is empty"]);
    assert_eq!(
        ids.iter().map(|id| standing(&world, id)).collect::<Vec<_>>(),
        [
            "confirmed local Use pnpm",
            "confirmed local Squash on merge",
            "forgotten local Write docs",
            "confirmed project Sign tags",
            "confirmed user Answer in Russian",
            "unconfirmed local Pin versions",
        ]
    );
    assert_eq!(world.show(&ids[4])["said"].as_array().unwrap().len(), 1);
    has(&world.repository("other").brief(), &["Answer in Russian"]);
    world.as_person(&format!("restore {}", ids[2]));
    has(&world.brief(), &["(said once, on 8 Jan) Write docs"]);
    assert_eq!(standing(&world, &ids[2]), "unconfirmed local Write docs");
    has(&world.ok("doctor --rebuild --fix"), &["already equal"]);
}

#[test]
fn many_lessons_take_one_line() {
    let (world, ids) = learned();
    world.on_terminal("review", "r 9\nr 2-3, 6\nc all\n");
    let states: Vec<String> = ids.iter().map(|id| standing(&world, id)[..9].to_owned()).collect();
    assert_eq!(states, ["confirmed", "forgotten", "forgotten", "confirmed", "confirmed", "forgotten"]);
    assert_eq!(world.json("review"), json!([]));
}

#[test]
fn a_lesson_of_two_projects_is_offered_for_all_and_then_stands_once() {
    let world = World::after_typing(&["по-русски"]);
    let id = world.learn_one("Отвечай по-русски", "по-русски");
    assert_eq!(world.json("review")[0]["also_in"], json!([]));
    let other = world.repository("other");
    other.types("2027-01-11", "по-русски!");
    other.learn_one("Всегда отвечай по-русски", "по-русски");
    assert_eq!(world.json("review")[0]["also_in"], json!(["other"]));

    has(&world.on_terminal("review", "e\n").out, &["You say it in other too"]);
    assert_eq!(other.texts("list"), ["Отвечай по-русски"]);
    assert_eq!(other.show(&id)["said"].as_array().unwrap().len(), 2);
}
