//! Whether an NPC could walk to its target.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::soundness::is_point;
use populace_core::{EventKind, Events, ObjectId, SECOND, Time, VolumeId, flat};
use populace_meta::Population;

use crate::{Agents, Scene, Volumes};

/// The NPCs take turns, in this many rounds of the coordinator.
const TURNS: u64 = 4;
/// A target is off the ground if it is this many metres above the nearest node, and the slope to it is steep.
const ABOVE: f32 = 2.0;
/// An NPC that a hazard has stopped tries again after this time, or once its target has moved this many metres.
const BARRIER_RETRY: Time = 30 * SECOND;
const BARRIER_RADIUS: f32 = 5.0;
/// An order to kill fails when its member has been cut off from the target, and has not acted, for this long.
const STALL_LIMIT: Time = 15 * SECOND;

/// The hazard that last stopped an NPC on its way to its target. All zeros is none.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Barrier {
    hazard: VolumeId,
    until: Time,
    /// Where the target was at that time.
    target_position: Vec3,
    padding: u32,
}

impl Barrier {
    pub(crate) fn new(hazard: VolumeId, target_position: Vec3, now: Time) -> Self {
        Self {
            hazard,
            until: now + BARRIER_RETRY,
            target_position,
            padding: 0,
        }
    }

    fn bars(&self, volumes: &Volumes, target_position: Vec3, now: Time) -> bool {
        now < self.until
            && self.target_position.distance(target_position) < BARRIER_RADIUS
            && volumes.get(self.hazard).is_some()
    }

    pub(crate) fn is_valid(&self) -> bool {
        is_point(self.target_position)
    }
}

/// An unbroken stretch of time in which an NPC could do nothing about the target of one order.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stall {
    order: u64,
    start: Time,
    end: Time,
}

impl Stall {
    /// Notes that the NPC is stalled now, and returns whether that has gone on too long. A gap of a second starts a new stretch.
    pub(crate) fn extend(&mut self, order: u64, now: Time) -> bool {
        if self.order != order || now.saturating_sub(self.end) > SECOND {
            self.order = order;
            self.start = now;
        }
        self.end = now;
        now.saturating_sub(self.start) >= STALL_LIMIT
    }
}

impl Scene<'_> {
    /// Whether the object in `row` could walk to one who is at `place`, and back.
    pub(crate) fn can_visit(&self, population: &Population, row: usize, place: Vec3) -> bool {
        let routing = self.setting.routing;
        let journey = &population.objects.journey[row];
        let node = routing.nearest(journey.own_profile, place);
        let offset = place - self.setting.network.positions()[node as usize];
        offset.y <= ABOVE.max(flat(offset).length() / 2.0)
            && routing.may_visit(
                &population.traveller(&self.setting, row),
                journey.shore(),
                node,
            )
    }

    /// Whether the object in `row` surely has no route to `place`, not even one with no way back.
    pub(crate) fn is_cut_off(&self, population: &Population, row: usize, place: Vec3) -> bool {
        let routing = self.setting.routing;
        let journey = &population.objects.journey[row];
        let node = routing.nearest(journey.own_profile, place);
        routing.reaches(
            &population.traveller(&self.setting, row),
            journey.shore(),
            node,
        ) == Some(false)
            && routing.profile(journey.own_profile).flight.is_none()
            && !self.host_moves(journey)
    }
}

impl Agents {
    /// Tells the host, and the tree, of each target that has got out of reach or come back into it.
    pub(crate) fn review_reach(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        seats: &[u32],
        events: &mut Events,
    ) {
        let turn = scene.setting.clocks.frame / 6;
        for seat in seats
            .iter()
            .filter(|&&seat| (u64::from(seat) + turn).is_multiple_of(TURNS))
            .map(|&seat| seat as usize)
        {
            let object = self.brains.object[seat];
            let duty = &mut self.squads.duties[seat];
            let known = &mut duty.unreachable;
            let Some(target) = self.brains.contacts[seat][0].if_known() else {
                *known = ObjectId::NULL;
                continue;
            };
            let journey = &population.objects.journey[object.index()];
            if scene.host_moves(journey)
                || !population.objects.riding[object.index()].parent.is_null()
            {
                continue;
            }
            let is_cut_off = duty
                .barrier
                .bars(&self.volumes, target.position, scene.now())
                || !scene.can_visit(population, object.index(), target.position);
            if is_cut_off != (*known == target.object) {
                *known = if is_cut_off {
                    target.object
                } else {
                    ObjectId::NULL
                };
                let kind = if is_cut_off {
                    EventKind::TargetUnreachable
                } else {
                    EventKind::TargetReachable
                };
                events.note_with(kind, object, target.object);
            }
        }
    }
}
