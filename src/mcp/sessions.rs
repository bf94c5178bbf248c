//! The `sessions` tool.

use std::time::Duration;

use super::arguments::Arguments;
use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::render;
use crate::sessions::{Effort, Filter, Sessions};
use crate::text::plain::{counted, inline};

const CATCH_UP: Effort = Effort::NewsWithin(Duration::from_secs(3));
const USUAL_LIMIT: u32 = 5;
const MOST: u32 = 12;
const AROUND: u32 = 4;

fn filter() -> Filter {
    Filter { is_for_agent: true, ..Filter::default() }
}

pub fn call(memory: &Memory, arguments: &Arguments) -> Result<String> {
    let Some(sessions) = Sessions::if_kept(memory)? else {
        return Ok(if memory.config.keep_sessions {
            "No past sessions are kept yet. The user can start that with `okaeri sessions index`.".to_owned()
        } else {
            "The user has switched off the keeping of past sessions.".to_owned()
        });
    };
    let note = match sessions.catch_up(CATCH_UP, &|_, _| {}) {
        Ok(indexed) if indexed.unread == 0 => String::new(),
        Ok(indexed) => {
            format!("\nThis is partial: {} still being read.", counted(indexed.unread, "transcript"))
        }
        Err(error) => format!("\nThis may be partial: {}.", inline(&error.to_string())),
    };
    Ok(answer(memory, &sessions, arguments)? + &note)
}

fn answer(memory: &Memory, sessions: &Sessions, arguments: &Arguments) -> Result<String> {
    if let Some(id) = arguments.text("session") {
        let session = sessions.find(&id, false)?;
        let turn = arguments.number("turn")?.unwrap_or(1).max(1);
        let turns = sessions.turns(&session, Some(turn), AROUND)?;
        return Ok(render::sessions::turns_text(memory, &session, &turns, turn));
    }
    let filter = Filter { file: arguments.text("file"), ..filter() };
    let limit = arguments.number("limit")?.unwrap_or(USUAL_LIMIT).clamp(1, MOST) as usize;
    let project = inline(&memory.here.project.name);
    if let Some(query) = arguments.text("query") {
        let found = sessions.search(&query, &filter, limit)?;
        if found.is_empty() {
            return Ok(format!(
                "No past session of project {project} matches. Try other words, or the other language."
            ));
        }
        return Ok(render::sessions::found_text(memory, &found));
    }
    if filter.file.is_none() {
        return Err(Error::invalid("give a `query` or a `file`, or a `session` to read"));
    }
    let listed = sessions.list(&filter, limit)?;
    if listed.is_empty() {
        return Ok(format!("No past session of project {project} changed that file."));
    }
    Ok(render::sessions::listed_text(memory, &listed))
}

/// For a search of memory that found nothing. The archive's troubles are not that search's.
pub fn hint(memory: &Memory, query: &str) -> Option<String> {
    let sessions = Sessions::if_kept(memory).ok()??;
    let _ = sessions.catch_up(Effort::NewsWithin(Duration::from_millis(300)), &|_, _| {});
    let count = sessions.count_matching(query, &filter()).ok().filter(|count| *count > 0)?;
    Some(format!("There is a match in {}: call `sessions` with this query.", counted(count, "past session")))
}
