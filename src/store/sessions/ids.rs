//! A turn's id holds its session, and a passage's its turn and speaker. So a session's rows lie
//! together, and a search ranks by what the index gives without looking anything up.

use std::ops::Range;

use crate::conversation::Speaker;
use crate::text::passage::{PASSAGE_BYTES, pack};

const NUMBER_BITS: u32 = 22;
const PIECE_BITS: u32 = 14;
const SPEAKER_BITS: u32 = 2;
pub const MOST_TURNS: u32 = (1 << NUMBER_BITS) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TurnId(pub(super) i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PassageId(pub(super) i64);

impl TurnId {
    /// Turns are numbered from 1.
    pub fn new(session: i64, number: u32) -> Self {
        Self(session << NUMBER_BITS | i64::from(number.min(MOST_TURNS)))
    }

    pub fn session(self) -> i64 {
        self.0 >> NUMBER_BITS
    }

    pub fn number(self) -> u32 {
        self.0 as u32 & MOST_TURNS
    }

    pub fn passage(self, piece: usize, speaker: Speaker) -> PassageId {
        PassageId((self.0 << PIECE_BITS | piece as i64) << SPEAKER_BITS | speaker as i64)
    }
}

impl PassageId {
    pub fn turn(self) -> TurnId {
        TurnId(self.0 >> (PIECE_BITS + SPEAKER_BITS))
    }

    /// Which of its turn's [`pieces`] it is.
    pub fn piece(self) -> usize {
        (self.0 >> SPEAKER_BITS) as usize % (1 << PIECE_BITS)
    }

    pub fn speaker(self) -> Speaker {
        speaker(self.0)
    }
}

pub(super) fn speaker(number: i64) -> Speaker {
    Speaker::ALL[number as usize % (1 << SPEAKER_BITS)]
}

/// The parts of a turn that are indexed on their own.
pub fn pieces(text: &str) -> Vec<Range<usize>> {
    let mut pieces = pack(text, PASSAGE_BYTES);
    pieces.truncate(1 << PIECE_BITS);
    pieces
}
