//! What is known of sight from positions and of ways to them, until the world changes.
//!
//! An entry is a hash of a whole question, with the state of the world that it was asked in, above its answer. So a hit
//! gives just what working it out again would, and it does not matter which job wrote last.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use glam::Vec3;
use populace_core::hash_bytes;

use crate::Scene;

const ENTRIES: usize = 1 << 13;
/// Lines of sight end on a lattice with this many points to a metre, so that a target that barely moves asks nothing new.
const LATTICE: f32 = 4.0;

pub(crate) struct Cache {
    entries: Vec<AtomicU64>,
    rays: AtomicUsize,
}

impl Cache {
    pub(crate) fn new() -> Self {
        Self {
            entries: (0..ENTRIES).map(|_| AtomicU64::new(0)).collect(),
            rays: AtomicUsize::new(0),
        }
    }

    /// The answer to `question`, which `work_out` gives if it is not known.
    pub(crate) fn ask(
        &self,
        scene: &Scene<'_>,
        question: [u32; 6],
        work_out: impl FnOnce() -> bool,
    ) -> bool {
        let world = hash_bytes(
            bytemuck::bytes_of(&[scene.scenery.epoch, scene.setting.routing.changes().epoch]),
            0,
        );
        let key = hash_bytes(bytemuck::bytes_of(&question), world) | 1;
        let entry = &self.entries[(key >> 32) as usize % ENTRIES];
        match entry.load(Relaxed) {
            known if known | 1 == key => known & 1 == 1,
            _ => {
                let answer = work_out();
                entry.store(key - u64::from(!answer), Relaxed);
                answer
            }
        }
    }

    /// Whether the line from one point to about another is clear. One that leaves the tiles in memory is taken to be.
    pub(crate) fn sees(&self, scene: &Scene<'_>, from: Vec3, to: Vec3) -> bool {
        let segment = [from, (to * LATTICE).round() / LATTICE];
        self.ask(scene, bytemuck::cast(segment), || {
            let mut clear = [true];
            if scene.scenery.knows(segment[0], segment[1]) {
                scene.test_sight(&[segment], &mut clear);
                self.rays.fetch_add(1, Relaxed);
            }
            clear[0]
        })
    }

    /// How many rays it has cast since the last call.
    pub(crate) fn take_rays(&mut self) -> usize {
        std::mem::take(self.rays.get_mut())
    }
}
