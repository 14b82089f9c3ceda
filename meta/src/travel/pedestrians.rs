//! Bulk objects in view pass beside each other, and beside bodies.

use glam::{Vec2, Vec3};
use populace_core::{Grid, flat};

use super::motion;
use super::spacing::{STOREY, radius, reach};
use crate::{Objects, Presence, Setting};

/// A walker looks this many seconds ahead, and for others within this many metres.
const HORIZON: f32 = 2.0;
const RANGE: f32 = 5.0;
/// The metres that two leave between them as they pass, and the farthest that one steps aside.
const ELBOW_ROOM: f32 = 0.15;
const WIDEST_STEP: f32 = 1.5;
/// The farthest that those who stand together move one from its place.
const WIDEST_CROWD: f32 = 12.0;
/// The share of its speed that one gives up behind another, where there is no room to pass.
const QUEUEING: f32 = 0.5;
/// A walker is back on its way by the end of that: it is no farther aside than this share of the metres that are left.
const HOMING: f32 = 0.6;
/// One who stands, and has a wall where it would step, tries that step with each of these turns. The last leaves it where it is.
const TURNS: [Vec2; 6] = [
    Vec2::new(0.5, 0.87),
    Vec2::new(0.5, -0.87),
    Vec2::new(-0.5, 0.87),
    Vec2::new(-0.5, -0.87),
    Vec2::NEG_X,
    Vec2::ZERO,
];
/// It takes such a step only to gain this many metres of room.
const WORTH_A_STEP: f32 = 0.05;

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
    /// Whether it is bulk and free to move, and so steps aside here.
    steps_aside: bool,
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
        for own in &all[..bulk_count] {
            let others = || {
                let spans = self.grid.spans(flat(own.position), RANGE);
                let near = spans.flat_map(|span| &self.grid.order()[span]);
                near.map(|&other| &all[other as usize]).filter(|other| {
                    other.row != own.row && (other.position.y - own.position.y).abs() < STOREY
                })
            };
            let (wanted, is_behind) = if own.steps_aside {
                own.step_aside(others())
            } else {
                (Vec2::ZERO, false)
            };
            if wanted == Vec2::ZERO && objects.dodge[own.row].is_zero() {
                continue;
            }
            let goals = [wanted, own.offset].map(|offset| flat(own.position) + offset);
            let [end, shown] = reach(setting, objects, own.row, own.position, goals);
            let mut brake = 0.0;
            let wanted = if wanted == Vec2::ZERO {
                wanted
            } else if own.is_walking() {
                let share = own.share_of_room(setting, objects, wanted, end);
                brake = QUEUEING * f32::from(is_behind && share < 0.7);
                wanted * share
            } else if flat(end).distance(goals[0]) < WORTH_A_STEP {
                wanted
            } else {
                own.roomiest_offset(setting, objects, wanted, end, others)
            };
            let dodge = &mut objects.dodge[own.row];
            dodge.aim(wanted, brake);
            dodge.set_rise((shown.y - own.position.y) * f32::from(own.offset != Vec2::ZERO));
        }
    }
}

impl Pedestrian {
    /// The object in `row`, unless it is a vehicle, is carried or is dead.
    #[inline]
    fn of(setting: &Setting<'_>, objects: &Objects, row: usize) -> Option<Self> {
        let journey = &objects.journey[row];
        let profile = setting.routing.profile(journey.traveller.profile);
        if profile.turn_radius.is_some() || objects.mover(row) != row || objects.health[row] <= 0.0
        {
            return None;
        }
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
            steps_aside: objects.presence[row] == Presence::BULK
                && !objects.routine[row].is_settled(),
        };
        if journey.has_route() {
            let speed = journey.speed(setting.routing, motion::own_speed(objects, row));
            pedestrian.velocity = flat(objects.facing[row]) * speed;
            pedestrian.end = flat(journey.end);
            pedestrian.horizon = HORIZON.min(position.distance(journey.end) / speed);
        }
        Some(pedestrian)
    }

    fn is_walking(&self) -> bool {
        self.velocity != Vec2::ZERO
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
        let onward = flat(self.position) + self.velocity * 0.5;
        let [ahead] = reach(setting, objects, self.row, self.position, [onward]);
        let [beside] = reach(setting, objects, self.row, ahead, [flat(ahead) + wanted]);
        let room = flat(end - self.position).length();
        (room.min(flat(beside - ahead).length()) / wanted.length()).min(1.0)
    }

    /// Where one who stands has most room from the `others`, if a wall stops it at `end`, short of the offset that it `wanted`.
    fn roomiest_offset<'a, I: Iterator<Item = &'a Self>>(
        &self,
        setting: &Setting<'_>,
        objects: &Objects,
        wanted: Vec2,
        end: Vec3,
        others: impl Fn() -> I,
    ) -> Vec2 {
        let step = (wanted - self.offset).normalize_or_zero() * 2.0 * self.radius;
        let goals = TURNS.map(|turn| self.end + step.rotate(turn));
        let [turned @ .., here] = reach(setting, objects, self.row, self.position, goals);
        let room = |place: Vec3| {
            let standing = others().filter(|other| !other.is_walking());
            let gap = |other: &Self| other.end.distance(flat(place)) - self.radius - other.radius;
            standing.map(gap).fold(0.0, f32::min)
        };
        let mut best = here;
        let mut most_room = room(here);
        for place in std::iter::once(end).chain(turned) {
            if room(place) > most_room + WORTH_A_STEP {
                best = place;
                most_room = room(place);
            }
        }
        flat(best - self.position).clamp_length_max(WIDEST_CROWD)
    }

    /// How far it wants to be from its way so as to miss the `others`, and whether it is right behind one of them.
    fn step_aside<'a>(&self, others: impl Iterator<Item = &'a Self>) -> (Vec2, bool) {
        let is_walking = self.is_walking();
        let mut shares_end = false;
        let mut push = Vec2::ZERO;
        let mut is_behind = false;
        // The metres by which it misses the nearest, beyond what it must.
        let mut slack = f32::INFINITY;
        for other in others {
            let apart = flat(other.position - self.position) + other.offset - self.offset;
            let closing = self.velocity - other.velocity;
            let seconds =
                (apart.dot(closing) / closing.length_squared().max(1e-3)).clamp(0.0, self.horizon);
            let miss = apart - closing * seconds;
            let touching = self.radius + other.radius;
            let wanted = touching + ELBOW_ROOM * f32::from(is_walking);
            slack = slack.min(miss.length() - wanted);
            shares_end |= other.end.distance(self.end) < touching;
            let other_walks = other.is_walking();
            if miss.length() >= wanted || (other_walks && other.steps_aside && !is_walking) {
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
            let share = if other_walks == is_walking && other.steps_aside {
                0.5
            } else {
                1.0
            };
            push += away * (wanted - miss.length()) * share;
            is_behind |= apart.dot(self.velocity) > 0.0
                && apart.length() < wanted
                && other.velocity.dot(self.velocity) > 0.0;
        }
        // One that stands keeps its place. One that walks drifts back to its way, as far as the others leave it room.
        let wanted = if is_walking {
            let left = flat(self.position).distance(self.end);
            let widest = if shares_end {
                WIDEST_STEP
            } else {
                WIDEST_STEP.min(HOMING * left)
            };
            (self.offset.move_towards(Vec2::ZERO, slack.max(0.0) / 2.0) + push)
                .clamp_length_max(widest)
        } else {
            (self.offset + push).clamp_length_max(WIDEST_CROWD)
        };
        (wanted, is_behind)
    }
}
