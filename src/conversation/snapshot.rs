//! The end of a conversation as the text of a snapshot, and back.

use std::ops::Range;

use super::{Speaker, Turn};
use crate::text::plain::clip_middle;

pub const SNAPSHOT_BYTES: usize = 32 * 1024;
/// The agent's words can be worked out again; the human's cannot, and get the room.
pub const AGENT_TURN_BYTES: usize = 1_500;
const HUMAN_TURN_BYTES: usize = 24 * 1024;

/// Who says a part of a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    Human,
    /// The human, picking an answer in a question tool.
    Choice,
    Agent,
}

impl Voice {
    const ALL: [Self; 3] = [Self::Human, Self::Choice, Self::Agent];

    fn of(turn: &Turn) -> Self {
        match turn.speaker {
            Speaker::Human if turn.is_typed() => Self::Human,
            Speaker::Human => Self::Choice,
            Speaker::Agent | Speaker::Tool | Speaker::Machine => Self::Agent,
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Human => "[Human]",
            Self::Choice => "[Human, answering]",
            Self::Agent => "[Agent]",
        }
    }

    fn of_heading(line: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|voice| voice.heading() == line)
    }
}

/// The last of `turns` that fit a snapshot, oldest first. The human's are placed first.
pub fn write(turns: &[Turn]) -> String {
    let mut kept: Vec<Option<String>> = vec![None; turns.len()];
    let mut room = SNAPSHOT_BYTES;
    for of_agent in [false, true] {
        let reserve = if of_agent { 0 } else { 2 * AGENT_TURN_BYTES };
        for (at, turn) in turns.iter().enumerate().rev() {
            if (Voice::of(turn) == Voice::Agent) != of_agent {
                continue;
            }
            let block = block_of(turn);
            if block.len() + 1 + reserve <= room {
                room -= block.len() + 1;
                kept[at] = Some(block);
            }
        }
    }
    kept.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn block_of(turn: &Turn) -> String {
    let voice = Voice::of(turn);
    let bytes = if voice == Voice::Agent { AGENT_TURN_BYTES } else { HUMAN_TURN_BYTES };
    let mut block = format!("{}\n", voice.heading());
    for line in clip_middle(&turn.text, bytes).lines() {
        // A line that looks like a heading is indented, so that nobody speaks for another.
        if Voice::of_heading(line).is_some() {
            block.push(' ');
        }
        block.extend([line, "\n"]);
    }
    block
}

/// Who says which part of a snapshot.
pub fn read(snapshot: &str) -> Vec<(Voice, Range<usize>)> {
    let mut turns: Vec<(Voice, Range<usize>)> = Vec::new();
    let mut at = 0;
    for line in snapshot.split_inclusive('\n') {
        at += line.len();
        if let Some(voice) = Voice::of_heading(line.trim_end_matches('\n')) {
            turns.push((voice, at..at));
        } else if let Some((_, span)) = turns.last_mut() {
            span.end = at;
        } else {
            turns.push((Voice::Agent, 0..at));
        }
    }
    turns
}

/// Who is speaking at an offset of a snapshot.
pub fn voice_at(snapshot: &str, offset: usize) -> Option<Voice> {
    snapshot.get(..offset)?.lines().rev().find_map(Voice::of_heading)
}
