//! The calls that a game makes between frames.

pub mod combat;
pub mod navigation;
pub mod objects;
