//! What a game's own debug views read.

pub mod draw;
pub mod explanation;
pub mod stats;
