//! Segments that are scattered over a city.

use glam::{Vec2, Vec3};
use populace_core::Random;
use populace_core::lanes::Simd;
use populace_tactics::sight::{LineKind, test_segments};

use crate::city::{Scene, ground};

/// Segments of 5 to 60 m in a city of this `side`, with each end from half a metre to 8 m above the ground.
pub fn segments(side: f32, count: usize) -> Vec<[Vec3; 2]> {
    let random = &mut Random::new(6, 0);
    let segment = || {
        let from = Vec2::new(random.between(0.0, side), random.between(0.0, side));
        let to = from
            + Vec2::from_angle(random.between(0.0, std::f32::consts::TAU))
                * random.between(5.0, 60.0);
        [from, to].map(|at| Vec3::new(at.x, ground(at) + random.between(0.5, 8.0), at.y))
    };
    let is_inside = |[_, to]: &[Vec3; 2]| to.x.min(to.z) > 0.0 && to.x.max(to.z) < side;
    std::iter::repeat_with(segment)
        .filter(is_inside)
        .take(count)
        .collect()
}

/// The kernel that answers the queue of rays.
pub fn ours(scene: &Scene, simd: Simd, segments: &[[Vec3; 2]], clear: &mut [bool]) {
    test_segments(
        simd,
        scene.mesh.atlas(),
        &scene.trees,
        LineKind::Sight,
        segments,
        clear,
    );
}
