//! The archive of past sessions.

use super::{Context, Finding, Level};
use crate::error::Result;
use crate::home::learning::Learning;
use crate::memory::Memory;
use crate::sessions::{Health, Sessions};
use crate::text::plain::counted;

const SUBJECT: &str = "sessions";

/// A store that cannot be read has a finding of its own.
pub fn check(context: &Context) -> Vec<Finding> {
    let Ok(memory) = context.memory() else { return Vec::new() };
    findings(&memory).unwrap_or_else(|error| vec![Finding::of_error(SUBJECT, &error)])
}

fn findings(memory: &Memory) -> Result<Vec<Finding>> {
    let is_on = memory.config.keep_sessions;
    let Some(sessions) = Sessions::open(memory)? else {
        let step = if is_on {
            "`okaeri sessions index` starts that"
        } else {
            "`okaeri config keep_sessions true` allows that"
        };
        return Ok(vec![Finding::new(Level::Note, SUBJECT, "no past sessions are kept").then(step)]);
    };
    let Health { sessions: count, skipped } = sessions.health()?;
    let path = memory.home().sessions();
    let megabytes = path.metadata().map_or(0, |file| file.len()) as f64 / 1e6;
    let age = sessions
        .days()
        .map_or("for good".to_owned(), |days| format!("for {}", counted(days as usize, "day")));
    let state = format!("{} in {megabytes:.1} MB, kept {age}", counted(count, "session"));
    let mut findings = vec![if is_on {
        Finding::new(Level::Ok, SUBJECT, state)
    } else {
        Finding::new(Level::Note, SUBJECT, format!("{state}; no more are added, as keep_sessions is off"))
            .then(format!("to erase them all, delete {}*", path.display()))
    }];
    let learning = Learning::page(memory.home(), memory.place.main_folder()).read();
    if let Some(failure) = learning.failure
        && memory.config.learn_daily
    {
        let finding = Finding::new(Level::Problem, "learn", format!("its last daily run failed: {failure}"));
        findings.push(finding.then("run `okaeri learn` here"));
    }
    if let Some(first) = skipped.first() {
        let message = format!(
            "{} not read, such as {}: {}",
            counted(skipped.len(), "transcript"),
            first.path,
            first.reason
        );
        findings.push(
            Finding::new(Level::Note, SUBJECT, message)
                .then("`okaeri sessions index` lists them; a newer okaeri may read them"),
        );
    }
    Ok(findings)
}
