//! Conventions of space: metres, Y up, right-handed.

use glam::{Vec2, Vec3};

use crate::Fault;

/// How far from the origin a position may lie on each axis, in metres. There an `f32` still resolves 2 mm.
pub const WORLD_RADIUS: f32 = 16_384.0;

/// A stored position, unless it makes no sense. A lane or a wander can lead a little way past [`WORLD_RADIUS`], and such
/// a position is brought back.
pub fn stored_position(position: Vec3) -> Option<Vec3> {
    let edge = Vec3::splat(WORLD_RADIUS);
    position
        .abs()
        .cmple(2.0 * edge)
        .all()
        .then(|| position.clamp(-edge, edge))
}

/// `position` as a vector, or why it cannot be used.
#[inline]
pub fn check_position(position: [f32; 3]) -> Result<Vec3, Fault> {
    if position.iter().all(|axis| axis.abs() <= WORLD_RADIUS) {
        Ok(Vec3::from(position))
    } else if position.iter().all(|axis| axis.is_finite()) {
        Err(Fault::TooFar)
    } else {
        Err(Fault::NotFinite)
    }
}

/// X and Z: the place on the map.
#[inline]
pub fn flat(position: Vec3) -> Vec2 {
    Vec2::new(position.x, position.z)
}

/// The level unit vector along `direction`, unless that is vertical, zero or not finite.
#[inline]
pub fn flat_direction(direction: Vec3) -> Option<Vec3> {
    let length = flat(direction).length();
    (length > 1e-4 && length.is_finite())
        .then(|| Vec3::new(direction.x / length, 0.0, direction.z / length))
}

/// A level direction in two bytes: the turn from +Z toward +X, in 65,536ths of a circle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Heading(u16);

impl Heading {
    const RADIANS_A_STEP: f32 = std::f32::consts::TAU / 65_536.0;
}

impl From<Vec3> for Heading {
    fn from(direction: Vec3) -> Self {
        let steps = libm::atan2f(direction.x, direction.z) / Self::RADIANS_A_STEP;
        Self(steps.round() as i32 as u16)
    }
}

impl From<Heading> for Vec3 {
    fn from(heading: Heading) -> Self {
        let (sine, cosine) = libm::sincosf(f32::from(heading.0 as i16) * Heading::RADIANS_A_STEP);
        Self::new(sine, 0.0, cosine)
    }
}
