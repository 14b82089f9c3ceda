//! The work that the benchmarks time: each module has one task, our way to do it, and its peers.
//!
//! `docs/performance.md` has the method and the figures.

pub mod cones;
pub mod cover;
pub mod race;
pub mod routes;

/// The targets of a cone, and the covers of a position query.
pub const BATCH: usize = 2048;
