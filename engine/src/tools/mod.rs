//! What the command, the report and a game's own debug views read.

pub(crate) mod audit;
pub(crate) mod draw;
#[cfg(feature = "bake")]
pub(crate) mod graph;
pub(crate) mod observe;
pub(crate) mod plan;
pub(crate) mod report;
pub(crate) mod stats;
pub(crate) mod tables;
pub(crate) mod validate;
