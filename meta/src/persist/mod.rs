//! Keeping objects through a save, a reload of content or a swap of the level.

pub mod adjustment;
pub mod carry_over;
pub mod references;
pub mod reload;
pub mod relocate;
pub mod restore;
