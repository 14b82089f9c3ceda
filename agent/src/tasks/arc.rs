//! Finding an arc along which something can be thrown.

use glam::Vec3;
use populace_core::Reason;
use populace_tactics::sight::LineKind;

use crate::{Agents, Scene};

/// The heights that are tried, and the straight pieces of each arc.
const TRIES: usize = 4;
const PIECES: usize = 8;
/// A throw lands this many metres above the floor.
const LANDS: f32 = 0.4;

/// What a `find_arc` task asks for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lob {
    /// The least and the most that the arc may rise above the straight line.
    pub(crate) heights: [f32; 2],
    /// No ally may be this near to where it lands, nor the thrower.
    pub(crate) spares: f32,
}

impl Agents {
    /// The height of the lowest parabola that nothing stops, from the eyes of the NPC `agent` to a `place`.
    pub(crate) fn find_arc(
        &self,
        scene: &Scene<'_>,
        population: &populace_meta::Population,
        agent: usize,
        active: &[u32],
        lob: Lob,
        place: Vec3,
    ) -> Result<f32, Reason> {
        let objects = &population.objects;
        let row = self.brains.object[agent].index();
        let is_endangered = |other: usize| {
            objects.position(other).distance(place) < lob.spares
                && objects.health[other] > 0.0
                && (other == row || scene.are_allies(population, row, other))
        };
        if active
            .iter()
            .any(|&other| is_endangered(self.brains.object[other as usize].index()))
        {
            return Err(Reason::Hazard);
        }
        let [low, high] = lob.heights;
        let from = scene.eye(objects, row);
        let to = place + Vec3::Y * LANDS;
        let is_clear = |height: &f32| {
            let point = |piece: usize| {
                let share = piece as f32 / PIECES as f32;
                from.lerp(to, share) + Vec3::Y * (4.0 * height * share * (1.0 - share))
            };
            let pieces = std::array::from_fn::<_, PIECES, _>(|nth| [point(nth), point(nth + 1)]);
            let mut clear = [true; PIECES];
            scene.test_lines(LineKind::Fire, &pieces, &mut clear);
            clear == [true; PIECES]
        };
        (0..TRIES)
            .map(|nth| low + (high - low) * nth as f32 / (TRIES - 1) as f32)
            .find(is_clear)
            .ok_or(Reason::Blocked)
    }
}
