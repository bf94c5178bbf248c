//! Reading Russian and English: terms, passages, asks, and making text safe to show.

pub mod ask;
pub mod conversation;
pub mod credential;
pub mod decode;
pub mod diff;
pub mod lead;
pub mod passage;
pub mod plain;
pub mod quality;
pub mod tokenizer;
pub mod variant;
mod words;
