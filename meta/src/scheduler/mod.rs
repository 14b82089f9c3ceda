//! When each object is simulated: the meta tick, and skips of time.

pub(crate) mod skip;
pub(crate) mod tick;
pub(crate) mod turns;
