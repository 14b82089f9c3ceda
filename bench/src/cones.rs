//! Vision cones over a batch of targets.

use std::hint::black_box;

use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Points, Random, flat};
use populace_tactics::{Cone, Eyes, Gaze};

use crate::BATCH;
use crate::race::{Runner, Times, compare, race};

/// Some gazes, each a forward cone, a peripheral one and a close sphere, and targets of which about a fifth lie in each.
pub struct Cones {
    /// The questions.
    pub cones: Vec<Gaze>,
    points: Points,
    structs: Vec<Vec3>,
}

impl Default for Cones {
    fn default() -> Self {
        let mut random = Random::new(1, 0);
        let mut point = |reach: f32| {
            Vec3::new(
                random.between(-reach, reach),
                random.between(0.0, 3.0),
                random.between(-reach, reach),
            )
        };
        let structs: Vec<Vec3> = (0..BATCH).map(|_| point(45.0)).collect();
        let eyes = Eyes {
            forward: Cone::new(40.0, 120.0),
            peripheral: Cone::new(15.0, 180.0),
            close: 3.0,
            ..Eyes::default()
        };
        let cone = |_| Gaze {
            eye: point(10.0),
            facing: flat(point(50.0)).normalize(),
            eyes,
        };
        Self {
            cones: (0..256).map(cone).collect(),
            points: structs.iter().copied().collect(),
            structs,
        }
    }
}

impl Cones {
    /// The kernel that the Sense phase calls. It gives a bit for each target.
    pub fn ours(&self, simd: Simd, cone: &Gaze, inside: &mut [u16; BATCH / 16]) {
        cone.test(simd, &self.points, 0..BATCH, inside);
    }

    /// The same test in `glam`, with no branch and no square root, over an array of structs.
    #[inline(never)]
    pub fn peer(&self, cone: &Gaze, inside: &mut [bool; BATCH]) {
        let eye = cone.eye;
        let (axis, ratio) = cone.edges();
        let Eyes {
            forward,
            peripheral,
            close,
            ..
        } = cone.eyes;
        for (inside, &target) in inside.iter_mut().zip(&self.structs) {
            let offset = target - eye;
            let edge = flat(offset).dot(axis);
            // These compile to one instruction each, and `f32::clamp` does not.
            let reach = if edge > close { edge } else { close };
            let reach = if reach < forward.range {
                reach
            } else {
                forward.range
            };
            let side = if edge * ratio < peripheral.range {
                edge * ratio
            } else {
                peripheral.range
            };
            let reach = if reach > side { reach } else { side };
            *inside = offset.length_squared() <= reach * reach;
        }
    }

    /// Compares the answers, and times one cone over the whole batch.
    pub fn race(&self, simd: Simd, rounds: usize) -> Result<Times, String> {
        let mut bits = [0; BATCH / 16];
        let mut flags = [false; BATCH];
        let ours = |cone: &Gaze| {
            self.ours(simd, cone, &mut bits);
            (0..BATCH)
                .filter(|target| bits[target / 16] >> (target % 16) & 1 == 1)
                .collect::<Vec<_>>()
        };
        compare(&self.cones, ours, |cone| {
            self.peer(cone, &mut flags);
            (0..BATCH).filter(|&target| flags[target]).collect()
        })?;
        let ours = |_| {
            self.cones
                .iter()
                .for_each(|cone| self.ours(simd, cone, black_box(&mut bits)))
        };
        let peer = |_| {
            self.cones
                .iter()
                .for_each(|cone| self.peer(cone, black_box(&mut flags)))
        };
        Ok(race(
            rounds,
            Runner(ours, self.cones.len()),
            Runner(peer, self.cones.len()),
        ))
    }
}
