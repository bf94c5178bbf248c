//! From a working directory to its project.

mod place;
mod remote;
mod resolve;

pub use place::Place;
pub use resolve::{Resolution, find, is_marked_off, register, resolve, unused_name};
