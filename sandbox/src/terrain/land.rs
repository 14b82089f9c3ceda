//! The lie of the open world's land: water, and ground too rough to cross.

use fastrand::Rng;
use glam::Vec2;

use crate::any_direction;

/// The side of the world, in metres.
pub(super) const SIZE: f32 = 10_000.0;

pub(super) struct Land {
    seed: u64,
}

impl Land {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            seed: Rng::with_seed(seed).u64(..),
        }
    }

    /// Smooth noise from 0 to 1, with features about `scale` metres wide. Each `layer` is unrelated to the others.
    pub(super) fn noise(&self, layer: u64, place: Vec2, scale: f32) -> f32 {
        let at = place / scale + 1000.0;
        let corner = |right: u64, down: u64| {
            let key = layer << 48 | (at.x as u64 + right) << 24 | (at.y as u64 + down);
            Rng::with_seed(self.seed ^ key.wrapping_mul(0x9e37_79b9_7f4a_7c15)).f32()
        };
        let part = at - at.floor();
        let blend = part * part * (3.0 - 2.0 * part);
        let row = |down| corner(0, down) + (corner(1, down) - corner(0, down)) * blend.x;
        row(0) + (row(1) - row(0)) * blend.y
    }

    fn rough_noise(&self, layer: u64, place: Vec2, scale: f32) -> f32 {
        0.72 * self.noise(layer, place, scale) + 0.28 * self.noise(layer + 1, place, scale / 3.7)
    }

    /// A sea with islands in the west, a river from north to south, and lakes.
    pub(super) fn is_water(&self, place: Vec2) -> bool {
        let river = SIZE * (0.58 + 0.2 * self.rough_noise(0, Vec2::new(0.0, place.y), 2200.0));
        let coast = (1.0 - place.x / 1300.0).max(0.0) * 0.6;
        (place.x - river).abs() < 35.0 || self.rough_noise(2, place, 900.0) + coast > 0.8
    }

    /// Cliffs and thickets, which only a road crosses.
    pub(super) fn is_rough(&self, place: Vec2) -> bool {
        self.rough_noise(4, place, 700.0) > 0.62
    }

    /// A random place that is dry for `radius` all round.
    pub(super) fn dry_place(&self, random: &mut Rng, radius: f32) -> Vec2 {
        loop {
            let margin = radius + 100.0;
            let place = Vec2::new(random.f32(), random.f32()) * (SIZE - 2.0 * margin) + margin;
            if (0..96).all(|_| {
                !self.is_water(place + any_direction(random) * radius * random.f32().sqrt())
            }) {
                return place;
            }
        }
    }
}
