//! What one perceives and where to stand: vision cones, lines of sight and cover.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod cone;
mod cover;
mod covers;
mod draw;
mod patch;
mod position_query;
mod scenery;
mod scoring;
pub mod sight;

pub use cone::{Cone, Eyes, Gaze, Targets, Zone};
pub use cover::{Cover, CoverBlock, CoverHeight, FiringPoints};
pub use covers::{Covers, Placed};
pub use patch::Patch;
pub use position_query::{Dropped, Lure, PositionQuery, Situation, Terms};
pub use scenery::Scenery;
pub use scoring::Best;

/// The cosine of an angle in degrees, the same on every platform.
fn cosine(degrees: f32) -> f32 {
    libm::cosf(degrees.to_radians())
}
