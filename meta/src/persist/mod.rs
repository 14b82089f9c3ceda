//! Keeping objects through a save, a reload of content or a swap of the level.

pub mod adjustment;
pub mod carry_over;
pub mod glossary;
pub mod reconnect;
pub mod references;
pub mod reload;
pub mod relocate;
