//! Saves and recordings.

pub mod replay;
pub mod save;
