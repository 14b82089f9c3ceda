//! Bulk objects in view pass beside each other, and beside bodies.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use populace_core::{Grid, flat};

use super::motion;
use super::spacing::{STOREY, radius, reach};
use super::traffic::SWERVE;
use crate::{Objects, Presence, Setting};

/// A walker looks this many seconds ahead, and for others within this many metres.
const HORIZON: f32 = 2.0;
const RANGE: f32 = 5.0;
/// The metres that two leave between them as they pass, and the farthest that one steps aside.
const ELBOW_ROOM: f32 = 0.15;
const WIDEST_STEP: f32 = 1.5;
/// The most of its speed that one gives up behind another, where there is no room to pass.
const QUEUEING: f32 = 0.95;
/// It stays behind only one who goes its way at this share of its speed, or more. It brushes past any slower one.
const SAME_PACE: f32 = 0.5;
/// It has room to pass if it has floor for this share of its step aside.
const ROOM_TO_PASS: f32 = 0.7;
/// A walker is back on its way by the end of that: it is no farther aside than this share of the metres that are left.
const HOMING: f32 = 0.6;
/// A walker looks for floor beside where it will be in this many seconds.
const GLANCE: f32 = 0.5;

/// A body, or a bulk object in view.
#[derive(Clone, Copy)]
struct Pedestrian {
    row: usize,
    /// Where it would be if it did not step aside.
    position: Vec3,
    offset: Vec2,
    velocity: Vec2,
    /// Where it will stand.
    end: Vec2,
    radius: f32,
    /// The seconds that it looks ahead, which end when it stops.
    horizon: f32,
    /// The row of the one whom it follows. That one does not wait behind it.
    follows: Option<usize>,
    /// Whether it is a bulk walker, and so steps aside here.
    steps_aside: bool,
    is_vehicle: bool,
    /// Whether it is a vehicle or a real body out of a slot. Those do not see a bulk object that stands, so that must make room.
    is_heedless: bool,
}

/// What a pedestrian wants to do about the others.
#[derive(Default)]
struct Evasion {
    /// How far it wants to be from its way.
    offset: Vec2,
    /// How hard it would have to brake behind one who goes the same way, from 0 to 1, and whether it is inside such a one.
    crowding: f32,
    is_touching: bool,
}

/// Scratch memory for working out who steps aside.
pub struct Pedestrians {
    all: Vec<Pedestrian>,
    grid: Grid,
}

impl Pedestrians {
    /// Room for this many real and bulk objects.
    pub fn new(most: usize) -> Self {
        Self {
            all: Vec::with_capacity(most),
            grid: Grid::with_capacity(most, 1),
        }
    }

    /// Works out the dodge of each of the `bulk` objects that is in view and is no vehicle.
    pub(crate) fn direct(
        &mut self,
        objects: &mut Objects,
        setting: &Setting<'_>,
        real: &[u32],
        bulk: &[u32],
    ) {
        let is_shown = |&&row: &&u32| {
            objects.visible[row as usize] == 1 || !objects.dodge[row as usize].is_zero()
        };
        let pedestrian = |&row: &u32| Pedestrian::of(setting, objects, row as usize);
        self.all.clear();
        self.all
            .extend(bulk.iter().filter(is_shown).filter_map(pedestrian));
        let bulk_count = self.all.len();
        if bulk_count == 0 {
            return;
        }
        self.all.extend(real.iter().filter_map(pedestrian));
        let all = &self.all;
        self.grid.sort(all.len(), |nth| flat(all[nth].position));
        for own in all[..bulk_count].iter().filter(|own| !own.is_heedless) {
            let spans = self.grid.spans(flat(own.position), RANGE);
            let near = spans.flat_map(|span| &self.grid.order()[span]);
            let others = near.map(|&other| &all[other as usize]).filter(|other| {
                other.row != own.row && (other.position.y - own.position.y).abs() < STOREY
            });
            let dodge = objects.dodge[own.row];
            let evasion = if own.is_walking() {
                own.evade(others)
            } else {
                // One that stands keeps its place, unless that is beside its slot.
                let keeps_place = !objects.routine[own.row].is_settled();
                own.make_room(dodge.wanted() * f32::from(keeps_place), others)
            };
            if own.is_walking() && objects.visible[own.row] == 0 {
                // It is moved too seldom to mind the walls beside its way.
                objects.dodge[own.row] = Zeroable::zeroed();
            } else if evasion.offset != Vec2::ZERO || evasion.crowding > 0.0 || !dodge.is_zero() {
                own.follow(setting, objects, &evasion);
            }
        }
    }
}

impl Pedestrian {
    /// The object in `row`, unless it is carried or is dead.
    #[inline]
    fn of(setting: &Setting<'_>, objects: &Objects, row: usize) -> Option<Self> {
        let journey = &objects.journey[row];
        let profile = setting.routing.profile(journey.traveller.profile);
        if objects.mover(row) != row || objects.health[row] <= 0.0 {
            return None;
        }
        let is_vehicle = profile.turn_radius.is_some();
        let is_bulk = objects.presence[row] == Presence::BULK;
        let position = objects.position(row);
        let offset = flat(objects.dodge[row].offset());
        let mut pedestrian = Self {
            row,
            position,
            offset,
            velocity: Vec2::ZERO,
            end: flat(position) + offset,
            radius: radius(setting, objects, row),
            horizon: HORIZON,
            follows: objects.ids.row(objects.routine[row].target),
            steps_aside: false,
            is_vehicle,
            is_heedless: is_vehicle || !(is_bulk || objects.routine[row].is_settled()),
        };
        if journey.has_route() {
            let speed = journey.speed(setting.routing, motion::own_speed(objects, row));
            pedestrian.velocity = flat(objects.facing[row]) * speed;
            pedestrian.end = flat(journey.end);
            pedestrian.steps_aside = is_bulk && !is_vehicle;
            pedestrian.horizon = HORIZON.min(position.distance(journey.end) / speed);
        }
        Some(pedestrian)
    }

    fn is_walking(&self) -> bool {
        self.velocity != Vec2::ZERO
    }

    /// The metres that a walker has to go, at the least.
    fn left(&self) -> f32 {
        flat(self.position).distance(self.end)
    }

    /// The share of the `wanted` offset for which a walker has floor, now and a moment later. For now, the floor reaches to `end`.
    fn share_of_room(
        &self,
        setting: &Setting<'_>,
        objects: &Objects,
        wanted: Vec2,
        end: Vec3,
    ) -> f32 {
        if objects.journey[self.row].is_in_lane(setting.routing) {
            return 0.0;
        }
        let onward = flat(self.position) + self.velocity * GLANCE;
        let [ahead] = reach(setting, objects, self.row, self.position, [onward]);
        let [beside] = reach(setting, objects, self.row, ahead, [flat(ahead) + wanted]);
        let room = flat(end - self.position).length();
        let share = (room.min(flat(beside - ahead).length()) / wanted.length()).min(1.0);
        // It needs time to get back to its way before a post that stands beside that.
        let seconds = GLANCE + room / SWERVE;
        let start = self
            .position
            .lerp(end, 0.9 * share * wanted.length() / room.max(1e-3));
        let along = self.velocity * seconds.min(self.horizon);
        let [stop] = reach(setting, objects, self.row, start, [flat(start) + along]);
        share * (flat(stop - start).length() / along.length().max(1e-3)).min(1.0)
    }

    /// Gives it the dodge for an `evasion`, as far as the floor has room for that.
    fn follow(&self, setting: &Setting<'_>, objects: &mut Objects, evasion: &Evasion) {
        let goals = [evasion.offset, self.offset].map(|offset| flat(self.position) + offset);
        let [end, shown] = reach(setting, objects, self.row, self.position, goals);
        let share = if evasion.offset == Vec2::ZERO {
            1.0
        } else if self.is_walking() {
            self.share_of_room(setting, objects, evasion.offset, end)
        } else if evasion.offset == objects.dodge[self.row].wanted() {
            1.0
        } else {
            (flat(end - self.position).length() / evasion.offset.length()).min(1.0)
        };
        let queues = (share < ROOM_TO_PASS || evasion.is_touching)
            && !objects.routine[self.row].is_escaping();
        let dodge = &mut objects.dodge[self.row];
        let allowed = flat(shown - self.position);
        if self.is_walking() && allowed.length() < self.offset.length() - self.radius {
            // Its way has turned a corner since it stepped aside. It comes back to that first, or it would be led through the wall.
            dodge.aim(Vec2::ZERO, 1.0);
        } else {
            let brake = QUEUEING * evasion.crowding * f32::from(queues);
            dodge.aim(evasion.offset * share, brake);
        }
        dodge.set_rise((shown.y - self.position.y) * f32::from(self.offset != Vec2::ZERO));
    }

    /// What one that would stand at `offset` must do to be missed by the heedless among the `others`.
    fn make_room<'a>(&self, mut offset: Vec2, others: impl Iterator<Item = &'a Self>) -> Evasion {
        for other in others.filter(|other| other.is_heedless) {
            let apart = flat(self.position - other.position) + offset - other.offset;
            let seconds = apart.dot(other.velocity) / other.velocity.length_squared().max(1e-3);
            let miss = apart - other.velocity * seconds.clamp(0.0, other.horizon);
            let touching = self.radius + other.radius;
            if miss.length() < touching {
                let away = miss.normalize_or(other.velocity.perp().normalize_or(Vec2::X));
                offset += away * (touching + ELBOW_ROOM - miss.length());
            }
        }
        Evasion {
            offset,
            ..Evasion::default()
        }
    }

    /// What a walker must do to miss the `others`.
    fn evade<'a>(&self, others: impl Iterator<Item = &'a Self>) -> Evasion {
        let mut evasion = Evasion::default();
        let mut is_end_taken = false;
        let mut push = Vec2::ZERO;
        // The metres by which it misses the nearest, beyond what it must.
        let mut slack = f32::INFINITY;
        for other in others {
            let apart = flat(other.position - self.position) + other.offset - self.offset;
            let closing = self.velocity - other.velocity;
            let seconds =
                (apart.dot(closing) / closing.length_squared().max(1e-3)).clamp(0.0, self.horizon);
            let miss = apart - closing * seconds;
            let touching = self.radius + other.radius;
            let shortfall = touching + ELBOW_ROOM - miss.length();
            slack = slack.min(-shortfall);
            is_end_taken |= other.end.distance(self.end) < touching
                && (!other.is_walking() || (other.left(), other.row) < (self.left(), self.row));
            if shortfall <= 0.0 {
                continue;
            }
            // Of two that would meet dead on, each bears right. Two on one spot part by their order.
            let order = if self.row < other.row { 1.0 } else { -1.0 };
            let tie = closing
                .perp()
                .normalize_or(self.velocity.perp().normalize_or(Vec2::X) * order);
            let away = if miss.length() < 0.02 {
                tie
            } else {
                -miss.normalize()
            };
            push += away * shortfall * if other.steps_aside { 0.5 } else { 1.0 };
            let lead = apart.dot(self.velocity + other.velocity);
            let keeps_pace =
                other.velocity.dot(self.velocity) > SAME_PACE * self.velocity.length_squared();
            let is_in_line =
                apart.perp_dot(self.velocity).abs() < touching * self.velocity.length();
            if (lead, other.row) > (0.0, self.row)
                && keeps_pace
                && is_in_line
                && !other.is_vehicle
                && other.follows != Some(self.row)
            {
                let crowding = (touching + ELBOW_ROOM - apart.length()) / ELBOW_ROOM;
                evasion.crowding = evasion.crowding.max(crowding.min(1.0));
                evasion.is_touching |= apart.length() < touching - ELBOW_ROOM;
            }
        }
        let beside_end = (2.0 * self.radius + ELBOW_ROOM) * f32::from(is_end_taken);
        let widest = WIDEST_STEP.min(HOMING * self.left() + beside_end);
        // It drifts back to its way, as far as the others leave it room.
        let drifted = self.offset.move_towards(Vec2::ZERO, slack.max(0.0) / 2.0);
        evasion.offset = (drifted + push).clamp_length_max(widest);
        evasion
    }
}
