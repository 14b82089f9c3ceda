//! Move: where each real body should go and look.

use glam::Vec3;
use populace_core::{Jobs, ObjectId, Parts, flat, flat_direction, seconds};
use populace_meta::{ObjectsPart, Phase, Population};

use crate::brains::{Brains, GRAIN};
use crate::{Agents, Scene};

/// A body this many metres from its goal is there.
const ARRIVED: f32 = 0.15;
/// A body turns for the next node when it is this many metres from one, plus what it covers in `LEAD` seconds.
const CORNER: f32 = 0.25;
const LEAD: f32 = 0.1;
/// A body slows so as to stop in no less than this many seconds, since it lags behind its intent.
const BRAKING: f32 = 0.3;

/// How fast a body should go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
#[non_exhaustive]
pub enum Gait {
    /// Not at all.
    #[default]
    Stand,
    /// At its walking speed.
    Walk,
    /// At its running speed.
    Run,
}

/// What a real NPC wants of its body in this frame. The pose that the host gives back is the truth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct Intent {
    /// Whose body.
    pub object: ObjectId,
    /// Whom it is watching, or null.
    pub target: ObjectId,
    /// Metres a second.
    pub velocity: [f32; 3],
    /// A level unit vector.
    pub facing: [f32; 3],
    /// Where to look and aim: where it last saw its target's eyes, or else straight ahead.
    pub aim: [f32; 3],
    /// The next point of its route, or where it stands.
    pub corner: [f32; 3],
    /// Where it means to stop.
    pub destination: [f32; 3],
    /// How fast to go.
    pub gait: Gait,
}

impl Agents {
    /// Works out the intent of each real object, whose `rows` ascend, and wakes the routines that are due.
    pub fn steer(&mut self, scene: &Scene<'_>, population: &mut Population, rows: &[u32], jobs: &mut Jobs) {
        self.intents.resize(rows.len(), Intent::default());
        let brains = &self.brains;
        let runs = population.objects.part().deal(rows, GRAIN).zip(self.intents.chunks_mut(GRAIN));
        jobs.for_each("steer", runs, |((rows, mut objects), intents), _| {
            for (&row, intent) in rows.iter().zip(intents) {
                *intent = steer(scene, brains, &mut objects, row as usize);
            }
        });
        self.intents.retain(|intent| population.objects.hosted[intent.object.index()] == 0);
        for row in rows.iter().map(|&row| row as usize) {
            if population.objects.routine[row].is_due(&population.objects.journey[row], scene.setting.clocks) {
                population.wake(row, scene.now());
            }
        }
    }

    /// The intents of this frame.
    pub fn intents(&self) -> &[Intent] {
        &self.intents
    }
}

fn steer(scene: &Scene<'_>, brains: &Brains, objects: &mut ObjectsPart<'_>, row: usize) -> Intent {
    let (seat, position, routine) = (objects.seat[row] as usize, objects.position(row), objects.routine[row]);
    let (mind, step) = (&scene.library.minds[usize::from(objects.kind[row])], seconds(scene.setting.clocks.step));
    let (gait, speed) = match routine.phase {
        Phase::SUSPENDED => (Gait::Run, mind.run_speed),
        _ => (Gait::Walk, objects.pace[row]),
    };

    let journey = &mut objects.journey[row];
    let mut velocity = Vec3::ZERO;
    while journey.is_moving() {
        let (offset, stops) = (journey.waypoint - position, journey.stops_at_waypoint());
        let distance = flat(offset).length();
        if distance > if stops { ARRIVED } else { CORNER + speed * LEAD } {
            // Never so fast as to pass the waypoint within a frame, however long that is.
            let speed = speed.min(distance / if stops { step.max(BRAKING) } else { step });
            velocity = offset * (speed / offset.length());
            break;
        } else if !journey.pass_waypoint(scene.setting.network, &objects.window[row]) {
            break;
        }
    }

    let target = brains.contacts[seat][0].if_known();
    let facing = flat_direction(velocity)
        .or_else(|| routine.is_settled().then(|| scene.setting.statics.slots()[routine.slot as usize].facing()))
        .or_else(|| flat_direction(target?.position - position))
        .unwrap_or(objects.facing[row]);
    let (corner, destination) =
        if journey.is_moving() { (journey.waypoint, journey.goal) } else { (position, position) };
    Intent {
        object: brains.object[seat],
        target: target.map_or(ObjectId::NULL, |target| target.object),
        velocity: velocity.into(),
        facing: facing.into(),
        aim: target.map_or(position + Vec3::Y * mind.eye_height + facing, |target| target.eye).into(),
        corner: corner.into(),
        destination: destination.into(),
        gait: if velocity == Vec3::ZERO { Gait::Stand } else { gait },
    }
}
