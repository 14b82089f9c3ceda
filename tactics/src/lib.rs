//! What one perceives and where to stand: vision cones and cover.
//!
//! This crate is internal and may change in any release. Games depend on `populace`.

mod cone;
mod cover;
mod position_query;

pub use cone::{Cone, Sight, Targets};
pub use cover::{Cover, Covers};
pub use position_query::{Best, PositionQuery, Situation};

/// The cosine of an angle in degrees, the same on every platform.
fn cosine(degrees: f32) -> f32 {
    libm::cosf(degrees.to_radians())
}
