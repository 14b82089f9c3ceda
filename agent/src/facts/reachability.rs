//! Whether an NPC could walk to its target, or to another subject.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::validity::is_point;
use populace_core::{EventKind, Events, ObjectId, SECOND, Time, VolumeId, flat};
use populace_meta::{Objects, travel};

use crate::facts::values::{FactContext, View};
use crate::perception::contact::Contact;
use crate::{Brains, Knowledge, Scene, Volumes};
use populace_nav::Routing;

/// The NPCs take turns, in this many rounds of the coordinator.
const TURNS: u64 = 4;
/// A target is off the ground if it is this many metres above the nearest node, and the slope to it is steep.
const ABOVE: f32 = 2.0;
/// A hazard bars the way once it has stopped this many tries. The first may have had a route that was found before it was there.
const BARRING_STOPS: u64 = 3;
/// After this many, it bars all that lies on its side. The NPC has then tried several targets, each by a way that bends into it.
const WALLING_STOPS: u64 = 5;
/// An NPC then tries again after this time, as another way may have opened.
const BARRIER_RETRY: Time = 45 * SECOND;
/// Places within this many metres of a goal that is barred are barred too.
const BARRIER_RADIUS: f32 = 5.0;
/// An NPC tries again for a goal beyond its leash once its player has come this many metres nearer.
const NEARER: f32 = 15.0;
/// An order to kill fails when its member has been cut off from the target, and has not acted, for this long.
const STALL_LIMIT: Time = 15 * SECOND;

/// What last stopped an NPC on its way to a subject: a hazard, or else its leash. All zeros is nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Barrier {
    hazard: VolumeId,
    /// How many tries in a row it has stopped, and when it stopped the last.
    stops: u64,
    stopped_at: Time,
    /// Where the NPC and the subject were at that time.
    position: Vec3,
    goal: Vec3,
}

impl Barrier {
    /// Notes that `hazard` has stopped the NPC at `position`, on its way to `goal`.
    pub(crate) fn note_stop(&mut self, hazard: VolumeId, position: Vec3, goal: Vec3, now: Time) {
        let earlier_stops = if self.hazard == hazard { self.stops } else { 0 };
        *self = Self {
            hazard,
            stops: earlier_stops.saturating_add(1),
            stopped_at: now,
            position,
            goal,
        };
    }

    /// Notes that the way to `goal` leads beyond the leash of an NPC, which is now back at `position`.
    pub(crate) fn note_leash(&mut self, position: Vec3, goal: Vec3, now: Time) {
        self.note_stop(VolumeId::NULL, position, goal, now);
        self.stops = BARRING_STOPS;
    }

    /// Forgets a goal beyond the leash, if the `player` has come well nearer to that.
    pub(crate) fn follow_player(&mut self, player: Vec3) {
        if self.hazard.is_null()
            && player.distance(self.goal) < self.position.distance(self.goal) - NEARER
        {
            self.stops = 0;
        }
    }

    /// Whether `place` is near the goal that was barred, or lies beyond the hazard.
    #[inline]
    fn bars(&self, volumes: &Volumes, place: Vec3, now: Time) -> bool {
        if self.stops < BARRING_STOPS || now.saturating_sub(self.stopped_at) >= BARRIER_RETRY {
            return false;
        }
        let is_near_goal =
            self.goal.distance(place) < BARRIER_RADIUS.min(self.position.distance(place));
        (is_near_goal && self.hazard.is_null())
            || volumes.get(self.hazard).is_some_and(|hazard| {
                let toward_hazard = flat(hazard.cuboid.base - self.position);
                let is_on_its_side = toward_hazard.dot(flat(place - self.position)) > 0.0;
                is_near_goal
                    || hazard.is_entered(self.position, place)
                    || (is_on_its_side && self.stops >= WALLING_STOPS)
            })
    }

    pub(crate) fn is_valid(&self) -> bool {
        is_point(self.position) && is_point(self.goal)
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

/// Whether the object in `row` is neither a rider nor moved by the host.
fn finds_own_way(scene: &Scene<'_>, objects: &Objects, row: usize) -> bool {
    !scene.host_moves(&objects.journey[row]) && objects.riding[row].parent.is_null()
}

/// Whether the object in `row` could walk to one who is at `place`, by the network's `node`, and back.
fn can_visit(scene: &Scene<'_>, objects: &Objects, row: usize, place: Vec3, node: u32) -> bool {
    let routing = scene.setting.routing;
    let journey = &objects.journey[row];
    let offset = place - scene.setting.network.positions()[node as usize];
    offset.y <= ABOVE.max(flat(offset).length() / 2.0)
        && routing.may_visit(
            &travel::traveller(&scene.setting, objects, row),
            journey.shore(),
            node,
        )
}

/// Whether the object in `row` surely has no route to `place`, not even one with no way back.
pub(crate) fn has_no_route(scene: &Scene<'_>, objects: &Objects, row: usize, place: Vec3) -> bool {
    let routing = scene.setting.routing;
    let journey = &objects.journey[row];
    let node = routing.nearest(journey.own_profile, place);
    routing.reaches(
        &travel::traveller(&scene.setting, objects, row),
        journey.shore(),
        node,
    ) == Some(false)
        && routing.profile(journey.own_profile).flight.is_none()
        && !scene.host_moves(journey)
}

/// Whether the NPC has no route to `place`, or a hazard bars its way there.
pub(crate) fn is_cut_off(view: &View<'_>, place: Vec3) -> bool {
    let FactContext {
        scene,
        objects,
        volumes,
        ..
    } = view.fact_context;
    view.barrier.bars(volumes, place, scene.now()) || has_no_route(scene, objects, view.row, place)
}

/// Whether the NPC has a way to `target`. The last review answers, unless the target has changed since.
pub(crate) fn can_reach(view: &View<'_>, target: &Contact) -> bool {
    let FactContext {
        scene,
        objects,
        volumes,
        squads,
        ..
    } = view.fact_context;
    let duty = &squads.duties[view.agent];
    if duty.reach_target == target.object {
        return duty.unreachable != target.object;
    }
    let profile = objects.journey[view.row].own_profile;
    let node = || scene.setting.routing.nearest(profile, target.position);
    !finds_own_way(scene, objects, view.row)
        || (!view.barrier.bars(volumes, target.position, scene.now())
            && can_visit(scene, objects, view.row, target.position, node()))
}

/// The nodes that were last looked up. Many NPCs know one target at one place.
#[derive(Default)]
struct NearestNodes([Option<(u8, Vec3, u32)>; 16]);

impl NearestNodes {
    fn find(&mut self, routing: &Routing, profile: u8, place: Vec3) -> u32 {
        let bits = place.x.to_bits() ^ place.z.to_bits().rotate_left(16);
        let entry = &mut self.0[(bits.wrapping_mul(0x9e37_79b9) >> 28) as usize];
        let known = entry.filter(|known| known.0 == profile && known.1 == place);
        let node = known.map_or_else(|| routing.nearest(profile, place), |known| known.2);
        *entry = Some((profile, place, node));
        node
    }
}

/// Tells the host, and the tree, of each target that has got out of reach or come back into it.
pub fn review_reach(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    knowledge: &mut Knowledge,
    active: &[u32],
    events: &mut Events,
) {
    let turn = scene.setting.clocks.frame / 6;
    let mut nodes = NearestNodes::default();
    for agent in active
        .iter()
        .filter(|&&agent| (u64::from(agent) + turn).is_multiple_of(TURNS))
        .map(|&agent| agent as usize)
    {
        let object = brains.object[agent];
        let duty = &mut knowledge.squads.duties[agent];
        let Some(target) = brains.contacts[agent][0].if_known() else {
            duty.unreachable = ObjectId::NULL;
            duty.reach_target = ObjectId::NULL;
            continue;
        };
        if !finds_own_way(scene, objects, object.index()) {
            continue;
        }
        duty.reach_target = target.object;
        let known = &mut duty.unreachable;
        let profile = objects.journey[object.index()].own_profile;
        let node = nodes.find(scene.setting.routing, profile, target.position);
        let is_cut_off =
            brains.barrier[agent].bars(&knowledge.volumes, target.position, scene.now())
                || !can_visit(scene, objects, object.index(), target.position, node);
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
