//! Keeping objects through a save, a reload of content or a swap of the level.

pub(crate) mod adjustment;
pub(crate) mod carry_over;
pub(crate) mod references;
pub(crate) mod reload;
pub(crate) mod relocate;
