//! The shapes that several clients share.

pub mod payload;
pub mod questions;
pub mod reply;
