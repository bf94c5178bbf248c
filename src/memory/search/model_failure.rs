//! A model that is installed and does not work. Search then goes by words, and the person hears of it once.

use serde::{Deserialize, Serialize};

use crate::home::Home;
use crate::home::bookkeeping::Page;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Channel {
    Session,
    Terminal,
}

#[derive(Default, Serialize, Deserialize)]
struct Failure {
    cause: Option<String>,
    told: Vec<Channel>,
}

fn page(home: &Home) -> Page<Failure> {
    Page::new(home, "model", &[], false)
}

pub fn note(home: &Home, cause: &str) {
    let _ = page(home).update(|failure| {
        if failure.cause.as_deref() != Some(cause) {
            *failure = Failure { cause: Some(cause.to_owned()), told: Vec::new() };
        }
    });
}

/// For when the models have been replaced or removed.
pub fn clear(home: &Home) {
    if page(home).read().cause.is_some() {
        let _ = page(home).update(|failure| *failure = Failure::default());
    }
}

/// What to say, the first time that this is asked for `channel`.
pub fn news(home: &Home, channel: Channel) -> Option<String> {
    let Failure { cause, told } = page(home).read();
    if told.contains(&channel) {
        return None;
    }
    let cause = cause?;
    page(home).update(|failure| failure.told.push(channel)).ok()?;
    Some(format!("a model does not load, so matching goes on without it: {cause}"))
}
