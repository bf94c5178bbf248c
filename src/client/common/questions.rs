//! The `questions` of a question tool.

use crate::client::json::{Json, Object};
use crate::conversation::question::{Choice, Question};

/// The most questions, options or answers that are read.
pub const LISTED: usize = 20;

pub fn items<'a>(input: &Object<'a>) -> impl Iterator<Item = Object<'a>> + use<'a> {
    input.get("questions").objects().take(LISTED)
}

pub fn listed(input: &Object) -> Vec<Question> {
    items(input).filter_map(|item| question(&item)).collect()
}

pub fn question(item: &Object) -> Option<Question> {
    Some(Question {
        text: item.text("question").or_else(|| item.text("title"))?,
        header: item.text("header"),
        is_secret: item.is_true("isSecret"),
        options: item.get("options").items().into_iter().take(LISTED).filter_map(choice).collect(),
        ..Question::default()
    })
}

/// An option is its label, or an object with one.
fn choice(option: Json) -> Option<Choice> {
    let fields = option.object();
    Some(Choice {
        label: option.text().or_else(|| fields.text("label"))?,
        description: fields.text("description").unwrap_or_default(),
    })
}

pub fn strings(list: Json) -> Vec<String> {
    list.items().into_iter().take(LISTED).filter_map(Json::text).collect()
}
