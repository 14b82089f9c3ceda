//! The ground that a stimulus covers.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::flat;

/// A circle round some point, or a slice of one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sector {
    /// The unit vector along the middle of a slice, or zero.
    facing: Vec2,
    /// The cosine of half of its opening.
    cosine: f32,
    pub(crate) radius: f32,
}

impl Sector {
    /// With no `facing` or no `degrees`, it is the whole circle.
    pub(crate) fn new(radius: f32, facing: Vec3, degrees: f32) -> Self {
        let facing = if degrees > 0.0 {
            flat(facing).normalize_or_zero()
        } else {
            Vec2::ZERO
        };
        Self {
            facing,
            cosine: libm::cosf(degrees.to_radians() / 2.0),
            radius,
        }
    }

    /// Whether it covers any of a body of this `radius`, which is at `offset` from its middle.
    pub(crate) fn covers(&self, offset: Vec3, radius: f32) -> bool {
        let along = flat(offset).dot(self.facing);
        let aside = flat(offset).perp_dot(self.facing).abs();
        let beyond_edge = aside * self.cosine - along * (1.0 - self.cosine * self.cosine).sqrt();
        offset.length() <= self.radius + radius
            && (self.facing == Vec2::ZERO
                || (beyond_edge <= radius && (along >= -radius || self.cosine < 0.0)))
    }
}
