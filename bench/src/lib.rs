//! The work that the benchmarks time: each module has one task, our way to do it, and its peers.
//!
//! `docs/performance.md` has the method and the figures.

pub mod avoidance;
pub mod city;
pub mod cones;
pub mod cover;
#[cfg(feature = "native-peers")]
pub mod crowd;
#[cfg(feature = "native-peers")]
pub mod native;
pub mod paths;
pub mod plans;
pub mod race;
pub mod routes;
pub mod sight;

/// The targets of a cone, and the covers of a position query.
pub const BATCH: usize = 2048;
pub mod trees;
