//! Upright boxes.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::flat;

/// A box that stands upright, and may be turned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Cuboid {
    /// The middle of its bottom.
    pub base: Vec3,
    /// A level unit vector.
    pub facing: Vec3,
    /// Its length along `facing`, its height and its width.
    pub size: Vec3,
}

impl Cuboid {
    /// One who stands on a floor is in a box if that has the point this far above.
    pub const KNEE: Vec3 = Vec3::new(0.0, 0.5, 0.0);

    /// Whether its numbers can be used.
    pub fn is_valid(&self) -> bool {
        let has_sides = self
            .size
            .to_array()
            .iter()
            .all(|side| (0.0..=2e5).contains(side));
        crate::storage::validity::is_point(self.base) && self.facing.length() < 1.1 && has_sides
    }

    /// The point that lies `along` its facing and `aside` from the middle of its bottom.
    #[inline]
    pub fn point(&self, along: f32, aside: f32) -> Vec3 {
        self.base + self.facing * along + self.facing.cross(Vec3::Y) * aside
    }

    /// Its corners on the map, `margin` farther out, in the order that has its inside to the positive side of each edge.
    pub fn corners(&self, margin: f32) -> [Vec2; 4] {
        let half = flat(self.size) / 2.0 + margin;
        [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]
            .map(|(x, z)| flat(self.point(half.x * x, half.y * z)))
    }

    /// How far its corners are from its middle on the map.
    #[inline]
    pub fn radius(&self) -> f32 {
        flat(self.size).length() / 2.0
    }

    /// How far `point` is from it. Inside, that is zero.
    #[inline]
    pub fn distance(&self, point: Vec3) -> f32 {
        let offset = point - self.base;
        let local = Vec3::new(
            offset.dot(self.facing),
            offset.y - self.size.y / 2.0,
            offset.dot(self.facing.cross(Vec3::Y)),
        );
        (local.abs() - self.size / 2.0).max(Vec3::ZERO).length()
    }

    /// Whether one who stands at `place` is in it, by the height of the knees.
    #[inline]
    pub fn holds(&self, place: Vec3) -> bool {
        self.distance(place + Self::KNEE) == 0.0
    }

    /// Whether a segment enters or leaves it. One that lies wholly inside does not.
    #[inline]
    pub fn stops(&self, from: Vec3, to: Vec3) -> bool {
        let local = |point: Vec3| {
            let offset = point - self.base;
            Vec3::new(
                offset.dot(self.facing),
                offset.y - self.size.y / 2.0,
                offset.dot(self.facing.cross(Vec3::Y)),
            )
        };
        let from = local(from);
        let to = local(to);
        let half = self.size / 2.0;
        let rate = Vec3::ONE
            / Vec3::select(
                (to - from).abs().cmplt(Vec3::splat(1e-9)),
                Vec3::splat(1e-9),
                to - from,
            );
        let a = (-half - from) * rate;
        let b = (half - from) * rate;
        let enters = a.min(b).max_element();
        let leaves = a.max(b).min_element();
        enters <= leaves && ((0.0..=1.0).contains(&enters) || (0.0..=1.0).contains(&leaves))
    }
}
