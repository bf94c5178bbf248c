//! Floors under the figures that the sets in `tests/data` give.

use crate::eval;
use crate::support::*;

#[test]
fn the_gate_and_recall_meet_their_targets_on_the_bundled_sets() {
    for set in ["fresh-asks", "second-asks"] {
        let figures = eval::json(&eval::figures(&eval::run(&data(set), &Default::default()).unwrap()));
        let percent = |name: &str| figures[name]["percent"].as_f64().unwrap();
        assert!(percent("catch") >= 30.0 && percent("false blocks") <= 10.0, "{figures}");
        assert!(percent("stopped: procedural") <= 5.0 && percent("stopped: not-an-ask") <= 5.0, "{figures}");
        assert!(
            set != "fresh-asks"
                || (percent("prompts: fired on unrelated") <= 3.0 && percent("prompts: recalled") >= 70.0),
            "{figures}"
        );
    }
}

#[test]
fn an_answered_question_is_caught_every_time_and_reworded_most_of_the_time() {
    let world = World::new();
    let lines = std::fs::read_to_string(data("fresh-asks/reworded.jsonl")).unwrap();
    let cases: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let asked = |case: &Value, wording: &str, with_options: bool| {
        let labels = case["options"].as_array().unwrap().iter().map(|label| label.as_str().unwrap());
        question(case[wording].as_str().unwrap(), &labels.filter(|_| with_options).collect::<Vec<_>>())
    };
    cases.iter().for_each(|case| {
        world.session("claude").answer(&asked(case, "question", true), case["answer"].as_str().unwrap())
    });
    let caught = |wording: &str, with_options: bool| {
        let stop = |case: &Value| told(&world.session("codex").ask(&[asked(case, wording, with_options)]));
        cases.iter().filter(|case| stop(case).contains(case["question"].as_str().unwrap())).count()
    };
    let counts = [
        caught("question", false),
        caught("reworded", true),
        caught("reworded", false),
        caught("different", false),
    ];
    println!("of {}: same, reworded with options, reworded bare, different: {counts:?}", cases.len());
    assert!(counts[0] == cases.len() && counts[1] * 2 > cases.len() && counts[3] == 0, "{counts:?}");
}
