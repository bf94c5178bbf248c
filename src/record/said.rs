//! The times that the person said what a record says.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// These are pieces of conversations, so they are kept beside the log and never shared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saying {
    pub session: String,
    pub turn: u32,
    pub time: DateTime<Utc>,
    pub quote: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub times: u32,
    pub last: DateTime<Utc>,
}

impl Tally {
    pub fn of(sayings: &[Saying]) -> Option<Self> {
        let last = sayings.iter().map(|saying| saying.time).max()?;
        Some(Self { times: sayings.len() as u32, last })
    }

    /// Grows with the time of the last saying. Twice as many sayings count as half a year later.
    pub fn weight(self) -> i64 {
        const DOUBLING_SECONDS: f64 = 182.0 * 24.0 * 3_600.0;
        self.last.timestamp() + (DOUBLING_SECONDS * libm::log2(self.times.into())) as i64
    }
}
