//! The clients' question tools: what was asked, and what the human answered.

use serde_json::Value;

use crate::memory::question::{Choice, Question};

const REPLY_TAG: &str = "<send_user_message_question_reply>";
const MAX_QUESTIONS: usize = 20;

/// A question and what the human chose or typed.
pub type Answered = (Question, Vec<String>);

/// The questions of a tool call; none for any other tool.
pub fn asked(tool: &str, input: &Value) -> Vec<Question> {
    match tool {
        "AskUserQuestion" | "request_user_input" | "request_user_input_async" => listed(input),
        "send_message_to_user_async" | "send_user_message_async" => {
            Question::in_message(input["message"].as_str().unwrap_or_default())
        }
        _ => Vec::new(),
    }
}

/// The `questions` of an object, in any of the three shapes.
pub(super) fn listed(object: &Value) -> Vec<Question> {
    items(&object["questions"]).filter_map(question).collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten().take(MAX_QUESTIONS)
}

fn question(item: &Value) -> Option<Question> {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let choice = |option: &Value| {
        Some(Choice {
            label: text(option).or(text(&option["label"]))?,
            description: text(&option["description"]).unwrap_or_default(),
        })
    };
    Some(Question {
        text: text(&item["question"]).or(text(&item["title"]))?,
        header: text(&item["header"]),
        is_secret: item["isSecret"] == true,
        options: items(&item["options"]).filter_map(choice).collect(),
        ..Question::default()
    })
}

/// The answers in the result of AskUserQuestion or of Codex's Plan-mode tool.
pub fn answered(input: &Value, response: &Value) -> Vec<Answered> {
    // Codex sends the result as JSON inside a string.
    let parsed = response.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let answers = &parsed.as_ref().unwrap_or(response)["answers"];
    let answer = |item: &Value| {
        let question = question(item)?;
        let chosen =
            match item["id"].as_str().and_then(|id| answers.get(id)).or(answers.get(&question.text))? {
                Value::String(joined) if item["multiSelect"] == true => split_choices(joined, &question),
                Value::String(one) => vec![one.clone()],
                list => items(list.get("answers").unwrap_or(list))
                    .filter_map(Value::as_str)
                    .map(str::to_owned)
                    .collect(),
            };
        Some((question, chosen))
    };
    items(&input["questions"]).filter_map(answer).collect()
}

/// Claude Code joins the labels with `, `, which a label may hold too. What is left over was typed.
fn split_choices(mut joined: &str, question: &Question) -> Vec<String> {
    let mut chosen = Vec::new();
    while !joined.is_empty() {
        let leads = |label: &&str| {
            !label.is_empty()
                && joined.strip_prefix(*label).is_some_and(|rest| rest.is_empty() || rest.starts_with(", "))
        };
        let label = question
            .options
            .iter()
            .map(|option| option.label.as_str())
            .filter(leads)
            .max_by_key(|label| label.len())
            .unwrap_or(joined);
        chosen.push(label.to_owned());
        joined = joined[label.len()..].trim_start_matches(", ");
    }
    chosen
}

pub fn is_reply(prompt: &str) -> bool {
    prompt.trim_start().starts_with(REPLY_TAG)
}

/// The answers in the prompt by which Codex delivers replies to its async questions. It names
/// the questions without their options.
pub fn replies(prompt: &str) -> Vec<Answered> {
    let list = prompt
        .trim_start()
        .strip_prefix(REPLY_TAG)
        .and_then(|rest| serde_json::Deserializer::from_str(rest).into_iter::<Value>().next()?.ok());
    let reply = |item: &Value| Some((question(item)?, vec![item["answer"].as_str()?.to_owned()]));
    list.iter().flat_map(items).filter_map(reply).collect()
}
