//! NPCs that are shot by an enemy in plain view, and do nothing.

use glam::Vec3;
use populace::{Event, EventKind, LineKind, ObjectId, Presence};

use super::{AnomalyKind, Finding, Sample};

/// Seconds within which one who is hit must act, or move `FLIGHT` metres.
const REACTION_SECONDS: f32 = 10.0;
const FLIGHT: f32 = 1.5;
/// Any NPC that fights at all can answer an attacker who is within this many metres.
const ARMS_LENGTH: f32 = 2.0;
/// How high one who crouches is, in metres. An NPC that could hide by crouching is not in plain view.
const CROUCH: f32 = 0.7;

struct Hit {
    time: f32,
    place: Vec3,
    attacker: ObjectId,
}

impl Hit {
    /// Whether the attacker may be beyond what the NPC can answer without moving.
    fn is_out_of_range(&self, sample: &Sample<'_>) -> bool {
        sample
            .world
            .object(self.attacker)
            .is_some_and(|it| sample.position.distance(it.position.into()) > ARMS_LENGTH)
    }
}

/// The first hit that an NPC has not yet answered.
#[derive(Default)]
pub(super) struct UnderFire(Option<Hit>);

impl UnderFire {
    /// Notes that the NPC's body has been told to play an action.
    pub(super) fn note_action(&mut self) {
        self.0 = None;
    }

    pub(super) fn take_event(&mut self, sample: &Sample<'_>, event: &Event) {
        let is_hit = event.kind == EventKind::Sensed
            && sample.world.is_attack(sample.id, event.name, event.other);
        if is_hit && self.0.is_none() {
            self.0 = Some(Hit {
                time: sample.time,
                place: sample.position,
                attacker: event.other,
            });
        }
    }

    pub(super) fn look(&mut self, sample: &Sample<'_>) -> Finding {
        self.0.take_if(|hit| {
            sample.object.presence != Presence::Real
                || sample.position.distance(hit.place) > FLIGHT
                || (sample.holds_ordered_place() && hit.is_out_of_range(sample))
                || !is_in_plain_view(sample, hit.attacker)
        });
        let hit = self.0.as_ref()?;
        let seconds = sample.time - hit.time;
        let detail = || {
            format!(
                "has done nothing for {seconds:.0} s since {} shot it in plain view",
                hit.attacker
            )
        };
        (seconds >= REACTION_SECONDS).then(|| match sample.obstructor() {
            Some(_) => (AnomalyKind::HeldUp, detail()),
            None => (AnomalyKind::Passive, detail()),
        })
    }
}

fn is_in_plain_view(sample: &Sample<'_>, attacker: ObjectId) -> bool {
    let world = sample.world;
    let Some((object, assignment)) = world.object(attacker).zip(world.assignment(attacker)) else {
        return false;
    };
    let muzzle = Vec3::from(object.position) + Vec3::Y * assignment.eye_height;
    let is_clear = |height: f32| {
        let line = [muzzle, sample.position + Vec3::Y * height].map(<[f32; 3]>::from);
        sample
            .terrain
            .is_none_or(|terrain| terrain.is_clear(line[0], line[1]))
            && world
                .test_lines(LineKind::Sight, &[line])
                .is_ok_and(|clear| clear[0])
    };
    object.health > 0.0
        && object.presence == Presence::Real
        && is_clear(sample.assignment.eye_height)
        && is_clear(CROUCH)
}
