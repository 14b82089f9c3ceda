//! Running a frame: its input and its output.

pub mod event;
pub mod input;
pub mod output;
pub mod step;
