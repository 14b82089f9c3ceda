//! When each object is simulated: the meta tick, and skips of time.

pub mod skip;
pub mod tick;
pub mod turns;
