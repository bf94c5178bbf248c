//! Looking memory over: a record's past and grounds, what needs a person's eye, and the store's health.

pub mod firings;
mod graph;
pub mod health;
pub(super) mod history;
pub(super) mod lessons;
mod projects;
pub mod review;
mod stats;
pub(super) mod why;
