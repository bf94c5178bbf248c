//! The closed sets of words that describe a record.

use crate::error::Error;

/// Defines an enum that reads from and prints as lower-case words.
#[macro_export]
macro_rules! words {
    ($(#[$doc:meta])* $name:ident, $what:literal, { $($variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            fn from_str(given: &str) -> Result<Self, Self::Err> {
                let word = given.trim().to_lowercase().replace(['-', ' '], "_");
                let found = Self::WORDS.iter().position(|known| known.replace('-', "_") == word);
                found.map(|at| Self::ALL[at]).ok_or_else(|| $crate::record::unknown_word($what, given, Self::WORDS))
            }
        }
    };
}

/// The refusal of a word outside `known`, with the nearest one as a suggestion.
pub fn unknown_word(what: &str, given: &str, known: &[&str]) -> Error {
    let lower = given.to_lowercase();
    let nearest = known.iter().map(|word| (strsim::jaro_winkler(&lower, word), word));
    let guess = match nearest.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, word)) if likeness > 0.8 => format!("did you mean `{word}`? Use"),
        _ => "use".to_owned(),
    };
    Error::Invalid(format!("unknown {what} `{given}`; {guess} one of: {}", known.join(", ")))
}

words!(Kind, "kind", {
    Observation = "observation", Rule = "rule", Preference = "preference", Decision = "decision",
    Hypothesis = "hypothesis", Task = "task", Reminder = "reminder", Document = "document",
    Summary = "summary", Chain = "chain", Answer = "answer", Checkpoint = "checkpoint",
});
words!(Layer, "layer", { Core = "core", Warm = "warm", Cold = "cold" });
words!(
    /// From the narrowest to the widest.
    Scope, "scope", { Local = "local", Project = "project", User = "user" }
);
words!(Origin, "origin", {
    Human = "human", Agent = "agent", Capture = "capture", Import = "import", Team = "team", Learned = "learned",
});
words!(
    /// From the most serious to the least.
    Status, "status", {
    Forgotten = "forgotten", Superseded = "superseded", Conflict = "conflict", Stale = "stale",
    Verified = "verified", Unverified = "unverified",
});
words!(State, "state", {
    Open = "open", Active = "active", Done = "done",
    Confirmed = "confirmed", Refuted = "refuted", Inconclusive = "inconclusive",
});
words!(Relation, "relation", {
    DerivedFrom = "derived_from", Supersedes = "supersedes", Confirms = "confirms", Refutes = "refutes",
    Blocks = "blocks", PartOf = "part_of", RelatesTo = "relates_to",
});

impl Kind {
    pub fn default_layer(self) -> Layer {
        match self {
            Self::Rule | Self::Preference => Layer::Core,
            Self::Answer | Self::Checkpoint => Layer::Cold,
            _ => Layer::Warm,
        }
    }

    pub fn default_scope(self) -> Scope {
        match self {
            Self::Preference | Self::Answer | Self::Checkpoint => Scope::Local,
            _ => Scope::Project,
        }
    }

    /// The states that a record of this kind can be in; it starts in the first.
    pub fn states(self) -> &'static [State] {
        match self {
            Self::Task => &[State::Open, State::Active, State::Done],
            Self::Hypothesis => &[State::Open, State::Confirmed, State::Refuted, State::Inconclusive],
            _ => &[],
        }
    }

    /// Whether records of this kind hold pieces of conversations, which are never shared.
    pub fn is_conversation(self) -> bool {
        matches!(self, Self::Answer | Self::Checkpoint)
    }
}

impl Status {
    /// Forgotten or superseded.
    pub fn is_retired(self) -> bool {
        self <= Self::Superseded
    }
}

impl Relation {
    pub fn forbids_cycles(self) -> bool {
        matches!(self, Self::Supersedes | Self::DerivedFrom | Self::PartOf | Self::Blocks)
    }

    /// The state that this link gives to the hypothesis that it points at.
    pub fn verdict(self) -> Option<State> {
        match self {
            Self::Confirms => Some(State::Confirmed),
            Self::Refutes => Some(State::Refuted),
            _ => None,
        }
    }
}
