//! Avoidance for bodies that have no way over the navmesh: those that stand, and those that follow links.

use glam::{Vec2, Vec3};
use populace_core::flat;
use populace_nav::mesh::Escape;
use populace_nav::{WALLS, Wish};

use super::avoidance::Neighbourhood;
use super::shuffle::{self, Stander};
use super::wish::slide;
use super::{LocomotionState, Pace, touch};
use crate::locomotion::steer::{Intent, Motion};
use crate::locomotion::steering::Steering;

/// A body that steps aside is barred if it gets less than this share of its wish.
const BARRED: f32 = 0.4;
/// The most metres that it steps aside in one frame, however long that is.
const LONGEST_STEP: f32 = 0.4;
/// One that follows links looks for others within this many metres, and as far again as it goes in `FILE_SECONDS`.
const FILE_RANGE: f32 = 1.0;
const FILE_SECONDS: f32 = 0.3;

/// How a body that stood moves, now that the kernel has answered its `wish` with a `velocity`.
#[inline]
pub(super) fn settle_stander(
    wish: &Wish,
    velocity: Vec2,
    locomotion: &mut LocomotionState,
) -> Motion {
    // It pushes its way out, and those whom it then enters part from it in turn. So a heap spreads from within.
    let velocity = if locomotion.shuffle.is_parting() {
        slide(wish.velocity, &wish.walls.0[..wish.walls.1])
    } else {
        velocity
    };
    locomotion.asked = velocity;
    locomotion.bearing = wish.velocity.normalize_or_zero();
    locomotion.is_barred =
        u32::from(velocity.dot(wish.velocity) < BARRED * wish.velocity.length_squared());
    Motion {
        velocity: Vec3::new(velocity.x, 0.0, velocity.y),
        heading: velocity.normalize_or_zero(),
    }
}

impl Neighbourhood<'_> {
    /// Slows a body that follows links, if it would walk into one ahead.
    pub(super) fn keep_in_file(
        &self,
        pace: &Pace,
        locomotion: &mut LocomotionState,
        steering: &mut Steering,
        intent: Option<&mut Intent>,
    ) {
        let agent = pace.agent;
        let velocity = flat(steering.motion.velocity);
        let range = FILE_RANGE + self.discs[agent].radius + FILE_SECONDS * velocity.length();
        let (neighbours, count) = self.neighbours(agent, range);
        // A leader and a follower would else slow each other down.
        let others = neighbours[..count].iter().map(|&other| other as usize);
        let others = others.filter(|&other| !self.figures[other].keeps_place());
        let others = others.map(|other| &self.discs[other]);
        let share = touch::keep_behind(&self.discs[agent], others, velocity);
        steering.motion.velocity *= share;
        locomotion.asked = velocity * share;
        if let Some(intent) = intent {
            intent.velocity = steering.motion.velocity.into();
        }
    }

    /// What a body that stands asks of the avoidance kernel, if it should step aside.
    pub(super) fn wish_of_stander(
        &self,
        locomotion: &mut LocomotionState,
        pace: &Pace,
    ) -> Option<Wish> {
        let agent = pace.agent;
        let neighbours = self.neighbours(agent, shuffle::RANGE + self.discs[agent].radius);
        let stander = Stander {
            discs: self.discs,
            figures: self.figures,
            own: agent,
            neighbours: &neighbours.0[..neighbours.1],
            foes: pace.foes,
            footing: pace.footing,
            speed: pace.speed,
        };
        let step = locomotion.shuffle.review(&stander, pace.elapsed)?;
        let routing = self.scene.setting.routing;
        let gates = routing.open_gates();
        let corridor = &self.corridors[agent];
        let seconds = self.wall_seconds(locomotion);
        let walls = if corridor.is_on_mesh() {
            let passage = corridor.passage(routing, &gates);
            let mesh = self.scene.setting.mesh;
            let (mut walls, mut count) = corridor.walls(mesh, &passage, pace.speed, seconds);
            if let Some(escape) = Escape::find(mesh, &passage, corridor.at) {
                // It goes no deeper into a hazard.
                count = count.min(WALLS - 1) + 1;
                walls[count - 1] = (escape.outward(), 0.0);
            }
            (walls, count)
        } else {
            let verge = routing.verge(corridor.traveller.profile, self.positions[agent], seconds);
            ([verge.unwrap_or_default(); WALLS], verge.iter().count())
        };
        let speed = pace.speed.min(LONGEST_STEP / self.step.max(1e-3));
        Some(Wish {
            disc: agent as u32,
            velocity: step
                .velocity(speed, &walls.0[..walls.1])
                .clamp_length_max(speed),
            speed,
            neighbours,
            walls,
            ..Wish::default()
        })
    }
}
