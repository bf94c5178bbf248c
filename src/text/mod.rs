//! Reading Russian and English: terms, passages, asks, and making text safe to show.

pub mod ask;
pub mod credential;
pub mod front_matter;
pub mod lead;
pub mod notes_index;
pub mod passage;
pub mod plain;
pub mod quality;
pub mod stance;
pub mod tokenizer;
pub mod variant;
mod words;
