//! The end of a conversation as the text of a snapshot, and back.

use std::ops::Range;

use chrono::{DateTime, Utc};

use super::plain::clip_middle;

pub const SNAPSHOT_BYTES: usize = 32 * 1024;
/// The agent's words can be worked out again; the human's cannot, and get the room.
pub const AGENT_TURN_BYTES: usize = 1_500;
const HUMAN_TURN_BYTES: usize = 24 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Human,
    /// The human, picking an answer in a question tool.
    Choice,
    Agent,
}

impl Speaker {
    const ALL: [Self; 3] = [Self::Human, Self::Choice, Self::Agent];

    fn heading(self) -> &'static str {
        match self {
            Self::Human => "[Human]",
            Self::Choice => "[Human, answering]",
            Self::Agent => "[Agent]",
        }
    }

    fn of_heading(line: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|speaker| speaker.heading() == line)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub speaker: Speaker,
    pub text: String,
    pub at: Option<DateTime<Utc>>,
}

/// The last of `turns` that fit a snapshot, oldest first. The human's are placed first.
pub fn write(turns: &[Turn]) -> String {
    let mut kept: Vec<Option<String>> = vec![None; turns.len()];
    let mut room = SNAPSHOT_BYTES;
    for (of_agent, reserve) in [(false, 2 * AGENT_TURN_BYTES), (true, 0)] {
        let own =
            turns.iter().enumerate().rev().filter(|(_, turn)| (turn.speaker == Speaker::Agent) == of_agent);
        for (at, turn) in own {
            let text = clip_middle(&turn.text, if of_agent { AGENT_TURN_BYTES } else { HUMAN_TURN_BYTES });
            let mut block = format!("{}\n", turn.speaker.heading());
            for line in text.lines() {
                // A line that looks like a heading is indented, so that nobody speaks for another.
                block.extend([if Speaker::of_heading(line).is_some() { " " } else { "" }, line, "\n"]);
            }
            if block.len() + 1 + reserve <= room {
                room -= block.len() + 1;
                kept[at] = Some(block);
            }
        }
    }
    kept.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

/// Who says which part of a snapshot.
pub fn read(snapshot: &str) -> Vec<(Speaker, Range<usize>)> {
    let (mut turns, mut at): (Vec<(Speaker, Range<usize>)>, usize) = (Vec::new(), 0);
    for line in snapshot.split_inclusive('\n') {
        at += line.len();
        match (Speaker::of_heading(line.trim_end_matches('\n')), turns.last_mut()) {
            (Some(speaker), _) => turns.push((speaker, at..at)),
            (None, Some((_, span))) => span.end = at,
            (None, None) => turns.push((Speaker::Agent, 0..at)),
        }
    }
    turns
}

/// Who is speaking at an offset of a snapshot.
pub fn speaker_at(snapshot: &str, offset: usize) -> Option<Speaker> {
    snapshot.get(..offset)?.lines().rev().find_map(Speaker::of_heading)
}
